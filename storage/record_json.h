/* A record as a JSON object, in a form that survives tools whose numbers are doubles.
 * docs/backup.md has it. */
#pragma once

#include <jansson.h>

#include "storage/record_format.h"
#include "storage/refuse.h"

/* Takes a valid record. The caller releases the result. */
json_t *record_to_json(const struct record *record);

/* Takes any object, and gives a valid record or names the field at fault. */
bool record_from_json(json_t *object, struct record *record, struct refusal why);

json_t *json_hex(struct raw bytes);
