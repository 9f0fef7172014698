#include "storage/world_advice.h"

#include "storage/text_file.h"

struct adviser {
    const struct world *world;
    char path[PATH_MAX]; /* Of world.json. */
    struct problems problems;
};

/* A walk over the maps that players can get to. */
struct tour {
    const struct world *world;
    bool *reached; /* By index. */
    ARRAY(const struct map *) waiting;
};

static void warn_of_door(struct adviser *adviser, const struct map *map, const struct door *door,
                         const char *what, struct cell tile)
{
    problems_warn(&adviser->problems, "%s: maps.%s: %s at %d,%d is under the shut door '%s'",
                  adviser->path, map->label, what, tile.x, tile.y, door->label);
}

static const struct den *den_within(const struct spawners *spawners, struct rect tiles)
{
    struct rect sectors = rect_sectors(tiles);
    RECT_EACH (sector, sectors) {
        uint32_t first, end = spawners_dens_in(spawners, sector, &first);
        for (uint32_t i = first; i < end; i++)
            if (rect_contains(tiles, spawners->dens.items[i].tile)) return &spawners->dens.items[i];
    }
    return NULL;
}

static void check_door(struct adviser *adviser, const struct map *map, const struct door *door)
{
    struct rect shared = rect_clip(door->tiles, map->start);
    if (shared.left < shared.right && shared.top < shared.bottom)
        warn_of_door(adviser, map, door, "the start", (struct cell){shared.left, shared.top});
    const struct den *den = den_within(&map->spawners, door->tiles);
    if (den) warn_of_door(adviser, map, door, "a spawn", den->tile);
}

static void check_arrival(struct adviser *adviser, const struct portal *portal)
{
    struct cell tile = position_tile(portal->arrival);
    for (uint32_t i = 0; i < portal->to->doors.count; i++) {
        const struct door *door = &portal->to->doors.items[i];
        if (!door->open && rect_contains(door->tiles, tile))
            warn_of_door(adviser, portal->to, door, "a portal's arrival", tile);
    }
}

static void check_doors(struct adviser *adviser, const struct map *map)
{
    for (uint32_t i = 0; i < map->doors.count; i++)
        if (!map->doors.items[i].open) check_door(adviser, map, &map->doors.items[i]);
    for (uint32_t i = 0; i < map->portal_count; i++)
        if (map->portals[i].has_arrival) check_arrival(adviser, &map->portals[i]);
}

/* Takes NULL. */
static void reach(struct tour *tour, const struct map *map)
{
    if (!map || tour->reached[map - tour->world->maps]) return;
    tour->reached[map - tour->world->maps] = true;
    *ARRAY_PUSH(&tour->waiting) = map;
}

/* A script may teleport players to any map whose label it has in quotes. */
static void reach_quoted(struct tour *tour, const char *text)
{
    for (; (text = strpbrk(text, "\"'")); text++) {
        char label[LABEL_BYTES_MAX + 1] = "";
        const char *end = memchr(text + 1, *text, strnlen(text + 1, sizeof label));
        if (!end) continue;
        memcpy(label, text + 1, (size_t)(end - text - 1));
        reach(tour, world_map(tour->world, label));
    }
}

static void check_ways(struct adviser *adviser)
{
    const struct world *world = adviser->world;
    struct tour tour = {.world = world, .reached = memory_new(world->map_count, sizeof(bool))};
    reach(&tour, world->default_map);
    for (uint32_t i = 0; i < world->scripts.files.count; i++)
        reach_quoted(&tour, world->scripts.files.items[i].text);
    while (tour.waiting.count > 0) {
        const struct map *map = tour.waiting.items[--tour.waiting.count];
        for (uint32_t i = 0; i < map->portal_count; i++) reach(&tour, map->portals[i].to);
        reach(&tour, map->revival_map);
        reach(&tour, map->return_map);
    }

    for (uint32_t i = 0; i < world->map_count; i++)
        if (!tour.reached[i])
            problems_warn(&adviser->problems,
                          "%s: maps.%s: no portal, revival or return leads here from '%s', and no "
                          "script names it",
                          adviser->path, world->maps[i].label, world->default_map->label);
    free(tour.reached);
    free(tour.waiting.items);
}

void world_advise(const struct world *world, const char *folder, problem_reporter *report,
                  void *context)
{
    struct adviser adviser = {.world = world, .problems = {.report = report, .context = context}};
    text_file_path(adviser.path, folder, "world.json");
    for (uint32_t i = 0; i < world->map_count; i++) check_doors(&adviser, &world->maps[i]);
    check_ways(&adviser);
}
