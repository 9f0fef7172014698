/* How a client has the sectors in its view: which are live, which are slow, and which its snapshot
 * has yet to bring. docs/crowds.md has the design, and proto.txt the table of tiers.
 *
 * A slow sector is brought up to date on its *due* steps. Those of a longer period are among those
 * of every shorter one, so a client that has a sector at some pace has it as of that pace's last
 * due step or later, whatever came before. That is why nothing here names a step, and why it can
 * move with the connection from one instance to another. */
#pragma once

#include "core/space/sector.h"

enum {
    PACE_LIVE = 0, /* The first of the slow ones is due about once a second, and each doubles. */
    TIER_SLOWEST = TIERS - 1,
    OWED_SIDE = 16,
};

/* Zero has everything live. */
struct outlook {
    uint8_t tier;
    bool partial;             /* Some sector is owed. */
    struct cell centre;       /* The viewer's sector. It is not kept up while all is live. */
    uint16_t owed[OWED_SIDE]; /* A bit a sector, by its coordinates modulo the side. */
};

static inline bool outlook_all_live(const struct outlook *outlook)
{
    return outlook->tier == 0 && !outlook->partial;
}

/* 0 for the centre, 1 for the eight round it, and so on. */
int32_t outlook_ring(const struct outlook *outlook, struct cell sector);

uint32_t outlook_pace(const struct outlook *outlook, struct cell sector);

/* For a sector in view. */
static inline bool outlook_owes(const struct outlook *outlook, struct cell sector)
{
    return outlook->owed[(uint32_t)sector.y % OWED_SIDE] >> (uint32_t)sector.x % OWED_SIDE & 1;
}

void outlook_owe(struct outlook *outlook, struct cell sector);

/* The last step before `step` on which the sector was due at that pace, or 0. */
uint64_t pace_last_due(uint32_t pace, struct cell sector, uint64_t step, uint32_t tick_hz);

static inline bool pace_due(uint32_t pace, struct cell sector, uint64_t step, uint32_t tick_hz)
{
    return pace == PACE_LIVE || pace_last_due(pace, sector, step + 1, tick_hz) == step;
}
