/* Compares what one bot saw of the others, once all were at rest, with where they were. */
#pragma once

#include "core/base/memory.h"
#include "core/space/position.h"

struct stand {
    uint64_t instance; /* 0 for a bot that takes no part. */
    struct position at;
};

struct sighting {
    uint32_t bot;
    struct position at;
    bool walking;
};

/* No bot is sighted twice. */
struct testimony {
    uint32_t bot;
    int32_t radius_sectors;
    ARRAY(struct sighting) sightings;
};

struct roll {
    uint32_t expected, missing, misplaced, ghosts;
};

/* `stands` has one for each bot. */
struct roll roll_call(const struct testimony *testimony, const struct stand *stands,
                      uint32_t count);
