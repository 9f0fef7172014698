/* The world that the bots play in. Each map is all within reach, with portals to the others. The
 * first three are shared, and the next is each account's own. The open ones lie on the corner of
 * four sectors, so that they can be cut into zones. */
#pragma once

#include "core/world/cut.h"

#define WORLD_RELIC "relic" /* Never stacks, so it keeps its id on the ground. */
#define WORLD_STACK "arrow"
#define WORLD_OPEN_BANK "bank"  /* A game message. */
#define WORLD_BALLAST "ballast" /* Another, which rewrites 32 KB of the sender's variables. */

enum { WORLD_SHARED_MAPS = 3, WORLD_DUNGEON = WORLD_SHARED_MAPS, WORLD_INN, WORLD_MAPS };
enum { WORLD_RELICS = 6, WORLD_STACK_COUNT = 400, WORLD_GOLD = 1000 }; /* Each character's. */

enum { WORLD_STACK_MAX = 1000 };

/* The finest. */
#define WORLD_CUT ((struct cut){2, 2})

extern const char *const world_maps[WORLD_MAPS];

/* Makes the folder. Each server of a pool has its own copies of a town, and a client cannot tell
 * which is the standing one. So there the first map is open instead, and the bots also visit the
 * inn, a town where they drop nothing. */
bool world_write(const char *folder, bool pooled);

/* For the next start of a server outside a pool. It is WORLD_CUT at first. */
bool world_recut(const char *folder, struct cut cut);
