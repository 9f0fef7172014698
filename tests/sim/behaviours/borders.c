/* Keeping near the borders of a map that is cut, so that all else happens across them. Clients
 * learn the cut outside the game. */
#include "core/zone/zone.h"
#include "tests/sim/behaviour.h"

enum { SPREAD_TILES = 10, PACE_STEPS = 3 };

/* NULL unless the client's map is cut. */
static const struct map *cut_map_of(const struct client *client)
{
    const struct map *map = world_map(sim.world, bot_map(client->bot));
    return cut_zones(map->cut) > 0 ? map : NULL;
}

/* Along one axis: the nearer of the edges `low` and `high` that are not the map's, or else `at`. */
static int32_t nearer_border(int32_t at, int32_t low, int32_t high, int32_t first, int32_t last)
{
    bool low_is_nearer = at - low * SECTOR_UNITS < high * SECTOR_UNITS - at;
    if (low > first && (low_is_nearer || high == last)) return low * SECTOR_UNITS;
    return high < last ? high * SECTOR_UNITS : at;
}

/* On a map of one row or column, the nearest point of a border. */
static struct position nearest_corner(const struct map *map, struct position at)
{
    struct rect all = rect_sectors(map->terrain.bounds);
    struct rect home = cut_rect(map->cut, all, zone_at(map, at));
    return (struct position){nearer_border(at.x, home.left, home.right, all.left, all.right),
                             nearer_border(at.y, home.top, home.bottom, all.top, all.bottom), at.z};
}

static void go_near(struct client *client, struct position goal)
{
    int32_t spread = (int32_t)(1 + draw(SPREAD_TILES)) * TILE_UNITS;
    goal.x += (int32_t)draw(2 * (size_t)spread) - spread;
    goal.y += (int32_t)draw(2 * (size_t)spread) - spread;
    STEER(client, wr_go_to, goal.x, goal.y);
}

/* At the corner that is nearest to the start, where the others come too. */
enum progress borders_gather(struct client *client)
{
    const struct map *map = cut_map_of(client);
    if (!map) return CANNOT;
    struct position corner = nearest_corner(map, map->safe_start);
    if (!behaviour_approach(client, corner, SPREAD_TILES * TILE_UNITS)) return GOES_ON;
    go_near(client, corner);
    return DONE;
}

/* It does not wait to arrive, so its next actions fall into its crossing. */
enum progress borders_pace(struct client *client)
{
    const struct map *map = cut_map_of(client);
    if (!map) return CANNOT;
    if (client->steps % PACE_STEPS == 0)
        go_near(client, nearest_corner(map, bot_position(client->bot)));
    return one_in(PACE_STEPS) ? DONE : GOES_ON;
}

enum progress borders_cross(struct client *client)
{
    const struct map *map = cut_map_of(client);
    if (!map) return CANNOT;
    struct position here = bot_position(client->bot);
    STEER(client, wr_walk, motion_heading(here, nearest_corner(map, here)));
    return DONE;
}
