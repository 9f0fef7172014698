#include "net/outlook.h"

enum {
    RINGS = 3, /* The last stands for all beyond it too. */
    /* These give the sectors of any 4x4 square different steps out of 16, and scatter them over the
     * longer periods, so that bytes come evenly. */
    STAGGER_X = 49,
    STAGGER_Y = 68,
};

_Static_assert(OWED_SIDE > 2 * RADIUS_SECTORS_MAX, "no two sectors of a view share a bit");

/* In the last, a change of sector quickens only the new one. That makes it the refuge of a viewer
 * who paces along a border, and who in the others is sent several catch-ups each time. */
static const uint8_t paces[TIERS][RINGS] = {
    {0, 0, 0}, {0, 0, 1}, {0, 1, 2}, {0, 2, 3}, {0, 3, 4}, {0, 4, 4},
};

int32_t outlook_ring(const struct outlook *outlook, struct cell sector)
{
    return MAX(abs(sector.x - outlook->centre.x), abs(sector.y - outlook->centre.y));
}

uint32_t outlook_pace(const struct outlook *outlook, struct cell sector)
{
    return paces[outlook->tier][MIN(outlook_ring(outlook, sector), RINGS - 1)];
}

void outlook_owe(struct outlook *outlook, struct cell sector)
{
    outlook->owed[(uint32_t)sector.y % OWED_SIDE] |= 1U << (uint32_t)sector.x % OWED_SIDE;
    outlook->partial = true;
}

static uint32_t period_steps(uint32_t pace, uint32_t tick_hz)
{
    if (pace == PACE_LIVE) return 1;
    uint32_t within_a_second = 1U << (31 - __builtin_clz(tick_hz));
    return within_a_second << (pace - 1);
}

uint64_t pace_last_due(uint32_t pace, struct cell sector, uint64_t step, uint32_t tick_hz)
{
    uint32_t stagger = (uint32_t)sector.x * STAGGER_X + (uint32_t)sector.y * STAGGER_Y;
    uint64_t ago = 1 + ((step - 1 + stagger) & (period_steps(pace, tick_hz) - 1));
    return step - MIN(step, ago);
}
