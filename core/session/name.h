/* Which names are allowed, and when two are the same. proto.txt has the rules. */
#pragma once

#include "core/base/text.h"

enum name_kind { NAME_OF_ACCOUNT, NAME_OF_CHARACTER };

/* Writes the form under which the name is unique. False if the name is not allowed. */
bool name_fold(enum name_kind kind, const char *name, char folded[FOLDED_BYTES_MAX + 1]);
