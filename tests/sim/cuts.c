#include "tests/sim/cuts.h"

#include "core/directory/copy.h"
#include "tests/sim/checks.h"

enum { ZONES_DRAWN_MAX = 16 };

static bool cutting;

static uint16_t draw_parts(int32_t sectors, uint32_t most)
{
    return (uint16_t)(1 + draw(MIN((uint32_t)sectors, most)));
}

/* Most have few zones, and some have zones that are one sector wide. */
static struct cut draw_cut(const struct map *map)
{
    struct rect sectors = rect_sectors(map->terrain.bounds);
    uint32_t most = one_in(2) ? 3 : ZONES_DRAWN_MAX / 2;
    struct cut cut = {draw_parts(sectors.right - sectors.left, most), 0};
    cut.rows = draw_parts(sectors.bottom - sectors.top, MIN(most, ZONES_DRAWN_MAX / cut.columns));
    if (cut_zones(cut) == 1 && sectors.right - sectors.left > 1) cut.columns = 2;
    return cut_zones(cut) > 1 ? cut : (struct cut){0};
}

static void cut_map(struct map *map, bool into_zones)
{
    map->cut = into_zones ? draw_cut(map) : (struct cut){0};
    TRACE("\"%s\" is cut %ux%u", map->label, map->cut.columns, map->cut.rows);
}

void cuts_choose(void)
{
    struct world *world = sim.playground->world;
    bool built_in = sim.playground->built_in, any = false;
    cutting = built_in && !one_in(3);
    for (struct map *map = world->maps; map < world->maps + world->map_count; map++) {
        if (built_in && map->group->kind == MAP_OPEN) cut_map(map, cutting);
        if (cut_zones(map->cut) == 0) continue;
        /* Or in some worlds few would come there. */
        if (cutting && !any && one_in(2)) world->default_map = map;
        any = true;
    }
    if (any) TALLY(worlds_cut);
}

static bool has_map(const struct realm *realm, const struct map *map)
{
    const struct instance *instance;
    INSTANCE_EACH (instance, realm)
        if (instance->map == map) return true;
    return venue_find(realm, map->group, 0) != NULL;
}

static bool is_in_use(const struct map *map)
{
    SERVER_EACH (server)
        for (uint32_t i = 0; i < server->network.shards; i++)
            if (has_map(sim_realm(server, i), map)) return true;
    return false;
}

void cuts_change(void)
{
    struct world *world = sim.playground->world;
    for (struct map *map = world->maps; cutting && map < world->maps + world->map_count; map++) {
        if (map->group->kind != MAP_OPEN || is_in_use(map) || one_in(2)) continue;
        cut_map(map, !one_in(6));
        TALLY(recuts);
    }
}

bool cuts_are_possible(void)
{
    return sim.outcome->tallies[TALLY_worlds_cut] > 0;
}
