/* A map that is cut into zones, and ways to see who has what. */
#pragma once

#include "tests/game/stage.h"

/* Not yet started. It has four shards, so that each zone has its own. `lua` is as in stage_new().
 *
 *   moor  open, 384x384 around the origin, with a view radius of 1. Cut 2x2, its borders are the
 *         axes, and its zones 0 1 above 2 3. Characters start at -20,-20. A wall runs from -10,-50
 *         to 10,-50, the door "gate" is at 3,-60, and a boar's den at -8,-150.
 *
 * Players walk 10 tiles a second, reach 3, and start with a sword, a ring and 50 gold. */
struct rig *moor_new(const char *lua);
struct rig *moor_start(const char *lua);

/* While the server is down. */
void moor_cut(struct rig *rig, const char *lua, int columns, int rows);

/* Joins, and is teleported to the tile. */
struct bot *moor_join(struct rig *rig, const char *name, int32_t tile_x, int32_t tile_y);

/* The zone that owns the entity, or -1. Fails if there are two. */
int zone_of(const struct rig *rig, uint64_t id);

struct instance *zone_instance(const struct rig *rig, uint32_t zone);
struct rig_shard *zone_shard_of(const struct rig *rig, uint32_t zone);

/* Fails unless the bot has seen it appear once and never go. */
#define assert_seen_throughout(bot, id)                                                            \
    do {                                                                                           \
        assert_int_equal(bot_sighting(bot, id).spawns, 1);                                         \
        assert_int_equal(bot_sighting(bot, id).despawns, 0);                                       \
    } while (0)
