#include "storage/world_layout.h"

/* As far as spawners_add() looks. */
enum { SPAWNER_SEARCH_TILES = 1 << 16 };

static const char outside[] = "is outside the map";
static const char too_many_walls[] = "makes the world's walls touch too many sectors";

static bool is_empty(struct rect rect)
{
    return rect.left >= rect.right || rect.top >= rect.bottom;
}

static bool is_inside(struct rect inner, struct rect outer)
{
    return !is_empty(inner) && rect_equal(rect_clip(inner, outer), inner);
}

const char *layout_bounds(struct map *map, struct rect tiles)
{
    static const struct rect space = {-TILES_LIMIT, -TILES_LIMIT, TILES_LIMIT, TILES_LIMIT};
    _Static_assert(TILES_LIMIT == 524288 && TERRAIN_SIDE_TILES_MAX == 65536, "as in the messages");

    if (!is_inside(tiles, space)) return "must lie within the tiles -524288 to 524287";
    if (MAX(tiles.right - tiles.left, tiles.bottom - tiles.top) > TERRAIN_SIDE_TILES_MAX)
        return "has a side of more than 65536 tiles";
    map->terrain.bounds = tiles;
    return NULL;
}

const char *layout_terrain(struct layout *layout, struct map *map, struct terrain *terrain)
{
    if (terrain->walled.count > LAYOUT_WALL_SECTORS_MAX - layout->wall_sectors) {
        terrain_free(terrain);
        return too_many_walls;
    }
    layout->wall_sectors += terrain->walled.count;
    map->terrain = *terrain;
    *terrain = (struct terrain){0};
    return NULL;
}

const char *layout_wall(struct layout *layout, struct map *map, struct rect tiles)
{
    tiles = rect_clip(tiles, map->terrain.bounds);
    if (is_empty(tiles)) return outside;

    struct rect sectors = rect_sectors(tiles);
    uint64_t cost =
        (uint64_t)(sectors.right - sectors.left) * (uint64_t)(sectors.bottom - sectors.top);
    if (cost > LAYOUT_WALL_SECTORS_MAX - layout->wall_sectors) return too_many_walls;
    layout->wall_sectors += cost;
    return terrain_block(&map->terrain, tiles) ? NULL
                                               : "makes the map's walls touch too many sectors";
}

const char *layout_start(struct layout *layout, struct map *map, struct rect tiles, int32_t z)
{
    if (!is_inside(tiles, map->terrain.bounds)) return "is not wholly inside the map";
    map->start = tiles;
    RECT_EACH (tile, tiles) {
        if (!terrain_blocked(&map->terrain, tile)) {
            map->safe_start = tile_centre(tile, z);
            return NULL;
        }
        if (++layout->start_tiles > LAYOUT_START_TILES_MAX) return "has too many tiles of wall";
    }
    return "is covered by walls";
}

const char *layout_spawner(struct layout *layout, struct map *map, struct spawner spawner,
                           bool *walled_in)
{
    _Static_assert(MAP_SPAWNERS_MAX == 65536 && MAP_DENS_MAX == 1048576 &&
                       LAYOUT_DENS_MAX == 4194304,
                   "as in the messages");
    struct spawners *spawners = &map->spawners;
    struct rect tiles = spawner.tiles;
    *walled_in = false;
    if (spawners->all.count == MAP_SPAWNERS_MAX) return "takes the map past 65536 spawns";
    if (spawner.count > MAP_DENS_MAX - spawners->dens.count)
        return "takes the map past 1048576 creatures";
    if (spawner.count > LAYOUT_DENS_MAX - layout->dens)
        return "takes the world past 4194304 creatures";

    uint64_t area = (uint64_t)(tiles.right - tiles.left) * (uint64_t)(tiles.bottom - tiles.top);
    if (terrain_blocked(&map->terrain, (struct cell){tiles.left, tiles.top}))
        layout->searched_tiles += MIN(area, SPAWNER_SEARCH_TILES);
    if (layout->searched_tiles > LAYOUT_SEARCHED_TILES_MAX)
        return "gives the world's spawns too many tiles of wall";

    *walled_in = !spawners_add(spawners, &map->terrain, spawner);
    if (*walled_in) return "is covered by walls";
    layout->dens += spawner.count;
    return NULL;
}

const char *layout_portal(struct map *map, struct portal portal)
{
    _Static_assert(MAP_PORTALS_MAX == 256, "as in the message");
    if (map->portal_count == MAP_PORTALS_MAX) return "takes the map past 256 portals";
    if (!rect_contains(map->terrain.bounds, position_tile(portal.at))) return outside;
    map->portals[map->portal_count++] = portal;
    return NULL;
}

const char *layout_arrival(struct portal *portal, struct position arrival)
{
    const struct terrain *terrain = &portal->to->terrain;
    struct cell tile = position_tile(arrival);
    if (!rect_contains(terrain->bounds, tile)) return outside;
    if (terrain_blocked(terrain, tile)) return "is in a wall of the map";
    portal->has_arrival = true;
    portal->arrival = arrival;
    return NULL;
}

bool layout_nearest_open(struct layout *layout, const struct map *map, int32_t range_tiles,
                         struct cell *tile)
{
    struct cell centre = *tile;
    struct rect bounds = map->terrain.bounds;
    int32_t best = INT32_MAX; /* A distance, squared. */
    range_tiles = MIN(range_tiles, MAX(bounds.right - bounds.left, bounds.bottom - bounds.top));

    /* Square rings, until even the nearest point of one is further than the best. */
    for (int32_t ring = 0; ring <= range_tiles && ring * ring < best; ring++) {
        layout->searched_tiles += 8 * (uint64_t)ring;
        if (layout->searched_tiles > LAYOUT_SEARCHED_TILES_MAX) break;
        for (int32_t dy = -ring; dy <= ring; dy++) {
            for (int32_t dx = -ring; dx <= ring; dx += abs(dy) == ring ? 1 : 2 * ring) {
                struct cell near = {centre.x + dx, centre.y + dy};
                if (dx * dx + dy * dy >= best || terrain_blocked(&map->terrain, near)) continue;
                best = dx * dx + dy * dy;
                *tile = near;
            }
        }
    }
    return best < INT32_MAX;
}
