/* The faults of a pool. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cluster;

struct mishap {
    const char *name, *summary;

    /* Takes a pool in play, and leaves all of it running. `turn` counts its earlier rounds. */
    bool (*strike)(struct cluster *cluster, uint32_t turn);
};

extern const struct mishap mishaps[];
extern const size_t mishap_count;
