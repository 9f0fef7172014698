/* Keeps a bot walking inside its map without decoding its view: acknowledgements give the tick of
 * each turn, and the reckoning formula gives the rest. */
#pragma once

#include <worldring/client.h>

#include "core/base/random.h"
#include "core/space/motion.h"
#include "perf/bench/inputs.h"

struct course {
    struct position origin;
    uint32_t tick; /* When it was there. */
    struct velocity velocity;
};

struct walker {
    struct rect bounds; /* In units. */
    uint16_t speed;
    uint8_t tick_hz;
    struct course course; /* As last acknowledged. */
};

struct turn {
    uint8_t heading;
    uint64_t good_for_us; /* Until the edge calls for another. */
};

/* Standing where it came in. */
struct walker walker_make(const struct wr_map *map, uint8_t tick_hz);

/* The server has turned it, in the step into `tick`. */
void walker_confirm(struct walker *walker, uint8_t heading, uint32_t tick);

/* Where its acknowledged course has it. A frame with reset does not say when the input that it
 * acknowledges took effect, so this may drift by a few steps. */
struct position walker_position(const struct walker *walker, uint32_t tick);

/* Draws a heading that no recent input has, and that leaves room to walk. `tick` is the server's
 * at `now_us`. */
struct turn walker_turn(const struct walker *walker, const struct inputs *inputs, uint32_t tick,
                        uint64_t now_us, struct random *random);
