/* Reading a whole store, a page at a time, past whatever is damaged. Nothing may write to it
 * meanwhile. */
#pragma once

#include "storage/store.h"

struct walker {
    void (*record)(struct walker *walker, const struct record *record); /* In key order. */
    /* These two may be NULL. An empty key is the store's start or end. */
    void (*damaged)(struct walker *walker, const struct key *key);
    void (*unreadable)(struct walker *walker, const struct key *after, const struct key *before);
    bool stop; /* Set it to end the walk with the page. */
};

void walk_store(struct store *store, struct walker *walker);

struct gap_text {
    char text[4 * KEY_BYTES_MAX + 64];
};

/* Such as "the rows between the keys 41 and 53". */
struct gap_text gap_text(const struct key *after, const struct key *before);
