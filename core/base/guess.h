/* Finds what a misspelt name was meant to be. */
#pragma once

#include <stdint.h>

#include "core/base/text.h"

/* Set `given`, and offer each right name. */
struct guess {
    const char *given;
    const char *nearest; /* As it was offered. NULL if no name is near. */
    uint32_t offers, edits;
    char hint[LABEL_BYTES_MAX + 32]; /* To end a message with. Empty if no name is near. */
};

enum { GUESS_OFFERS_MAX = 500 };

/* Returns false once it has had GUESS_OFFERS_MAX. */
bool guess_offer(struct guess *guess, const char *name);
