/* The lines that `worldring client` reads, and the words in them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PARSE_LINE_BYTES_MAX = 1023 };

/* Returns the line without a byte order mark, a comment and the white space around it. */
char *parse_strip(char *line);

/* Cuts the first word off `*text`, and leaves `*text` at the next. Double quotes around some
 * text make it one word. */
char *parse_word(char **text);

/* Returns the text without the double quotes around it, if it has them. */
char *parse_unquote(char *text);

/* Each returns false unless the whole text is such a value. */
bool parse_unsigned(const char *text, uint64_t max, uint64_t *value);
bool parse_decimal(const char *text, double min, double max, double *value);
bool parse_hex(const char *text, uint8_t *bytes, size_t size);

/* 0 to 255, or a compass point with north at -y. */
bool parse_heading(const char *text, uint8_t *heading);

/* Tiles to units. A whole number is the centre of that tile. */
bool parse_coordinate(const char *text, int32_t *units);
