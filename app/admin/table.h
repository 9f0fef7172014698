/* Answers of the API, laid out for people. */
#pragma once

#include <jansson.h>
#include <stdio.h>

/* Writes any bytes, with whatever could steer a terminal escaped. */
void terminal_print(FILE *out, const char *text);

/* An object's plain fields as lines of a name and a value, then each list of objects as a table. */
void table_print(FILE *out, const json_t *object);
