/* What a game page must know and the protocol does not carry, as JSON: walls, zones, and the rules
 * that a player can see. Spawns, loot and scripts stay secret. docs/browser.md has the format. */
#pragma once

#include "core/world/world.h"

/* Walls come in square blocks, so that no answer grows with the size of a map. */
enum { ATLAS_BLOCK_TILES = 128 };

/* Borrows all that it names and changes nothing, so any thread may read it. */
struct atlas {
    const struct world *world;
    const char *host; /* Of the game port. NULL for whichever host the page came from. */
    uint16_t port;
    bool tls;
};

/* The JSON text at a URL's decoded path, for free(). NULL for any path but these:
 *
 *   /play/world.json
 *   /play/maps/NAME.json
 *   /play/maps/NAME/COLUMN/ROW.json    A block of walls, counted from the map's top left. */
char *atlas_read(const struct atlas *atlas, const char *path);
