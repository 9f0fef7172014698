/* Microbenchmarks of the server's own libraries.
 *
 * Each makes passes over seeded, varied inputs, and aborts if a result is wrong. A figure is the
 * median of several timed repeats after one to warm up. The caches are warm and nothing else runs
 * between passes, so the same call costs more inside a server. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct micro {
    bool json, quick;
    uint32_t printed;
};

struct trial {
    const char *name;
    uint32_t entities; /* 0 if it has none. */
    uint32_t ops;      /* In one pass. */
    void (*pass)(void *context);
    void (*after)(void *context); /* Optional, and not timed. */
};

/* Times a trial and prints its figure. */
void micro_measure(struct micro *micro, struct trial trial, void *context);

void micro_codec(struct micro *micro);
void micro_grid(struct micro *micro);
void micro_ring(struct micro *micro);
