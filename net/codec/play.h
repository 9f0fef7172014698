/* The bodies of the messages of play: belongings, surroundings, combat, trade and scripts. */
#pragma once

#include "net/codec/fields.h"

/* Returns false for any other type. */
bool play_read(struct reader *r, struct message *m);

/* Any other type fails the writer. */
void play_write(struct writer *w, const struct message *m);
