/* The world that most game tests play in, and ways to look inside the rig. */
#pragma once

#include "core/session/flow.h"
#include "tests/rig/bot.h"
#include "tests/support/test.h"

#define JSON(...) #__VA_ARGS__

enum { SECOND_MS = 1000, MINUTE_MS = 60000 };

/* Each map's start is within reach of all its portals, and every character starts with 3 items.
 *
 *   town     128x128, starts at 10,10. Portals to all the others but `cellar`.
 *   field    open, 1024x1024 around the origin, starts at 0,0. Its portal to itself leads to
 *            300,300, where a portal leads to town.
 *   dungeon  private, 2 players, with a second floor, `cellar`
 *   duo      a town for 2
 *   arena    a town for 2 with no standing copy and no expiry; logins return to the previous map
 *   house    private, with `keep`
 *   summit   from level 10;  nursery  up to level 4;  lobby  open, for 1; logins start afresh
 */
extern const char *const SCENE;

/* A started rig on SCENE. */
struct rig *scene_start(void);

/* Adds bots named from `first` on, who log in all at once, and runs until all have arrived. */
void crowd_join(struct rig *rig, uint32_t first, uint32_t count);

/* Sends every bot through a portal at once, and runs until all have arrived. */
void crowd_enter(struct rig *rig, const char *map);

/* The bot's session, and the realm that has it. */
struct session *session_of(const struct bot *bot, struct realm **realm);

struct character_record stored_character(const struct bot *bot);

/* Stores items of type "coin" in a map's lasting ground, with ids from `first_id` on. */
void store_coins(struct rig *rig, const char *map, struct cell tile, uint64_t first_id,
                 uint32_t count);

void assert_at(const struct bot *bot, const char *map, int32_t tile_x, int32_t tile_y);
