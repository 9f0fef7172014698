/* The code blocks of a Markdown page, so that a test can do what the page says. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

enum { BLOCK_BYTES_MAX = 4096 };

struct code_block {
    char language[16];
    char path[128]; /* The last code span with a slash since the block before, or empty. */
    char text[BLOCK_BYTES_MAX];
};

/* False at the end of the page. */
bool manual_next_block(FILE *page, struct code_block *block);

/* Takes a block whose first line starts the client, and pipes the rest to the real one, but for the
 * indented lines, which it must print in that order. Returns all that it printed. */
const char *manual_play(const struct code_block *block);
