/* Filling an empty store with records, in large commits. Fastest in key order. */
#pragma once

#include "storage/store.h"

struct loader {
    struct store *store;
    /* The rest starts as zero. */
    enum store_status status;     /* Of the first call that failed. Then nothing more is stored. */
    uint32_t latest_incarnation;  /* That the records show. */
    struct store_request *commit; /* Not yet made. */
    struct key highest;
};

/* Takes a valid record. False if one with its key was added before. */
bool loader_add(struct loader *loader, const struct record *record);

/* Commits what is left, and frees the loader's memory. */
enum store_status loader_flush(struct loader *loader);
