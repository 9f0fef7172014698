#include "storage/world_layout.h"

static const char outside[] = "is outside the map";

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

const char *layout_wall(struct layout *layout, struct map *map, struct rect tiles)
{
    tiles = rect_clip(tiles, map->terrain.bounds);
    if (is_empty(tiles)) return outside;

    struct rect sectors = rect_sectors(tiles);
    uint64_t cost =
        (uint64_t)(sectors.right - sectors.left) * (uint64_t)(sectors.bottom - sectors.top);
    if (cost > LAYOUT_WALL_SECTORS_MAX - layout->wall_sectors)
        return "makes the world's walls touch too many sectors";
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

const char *layout_portal(struct map *map, struct portal portal)
{
    CHECK(map->portal_count < MAP_PORTALS_MAX);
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
