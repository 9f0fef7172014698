/* A guess at a misspelt name that may be any text, and that may only look like the right one. */
#pragma once

#include "core/base/guess.h"

/* Set `guess.given`, and offer each right name. */
struct suggestion {
    struct guess guess;
    char text[LABEL_BYTES_MAX + 128]; /* To end a message with. Empty if no name is near. */
};

/* Returns false once it wants no more. */
bool suggestion_offer(struct suggestion *suggestion, const char *name);
