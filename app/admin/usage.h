/* The help of `worldring admin`, from the verbs. */
#pragma once

#include "app/admin/verb.h"

enum { OPTION_BYTES = 64 };

/* Of one verb, or with NULL of them all. */
void usage_print(FILE *out, const struct verb *verb);

/* Whether the command line gives it by its place, rather than by a name or on standard input. */
bool usage_is_operand(const struct argument *argument);

/* How the command line spells it: NAME or --name. */
void usage_spell(const struct argument *argument, char out[OPTION_BYTES]);
