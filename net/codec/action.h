/* The bodies of the requests that an OUTCOME answers, after their epoch and sequence. */
#pragma once

#include "net/codec/fields.h"

/* Any other type fails the cursor. */
void action_read(struct reader *r, struct request *request);
void action_write(struct writer *w, const struct request *request);
