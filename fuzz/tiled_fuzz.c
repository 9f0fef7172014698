/* Any map is refused with printable reasons, or keeps what world.h promises. The input is up to
 * four files, parted by form feeds: the map, and then those that it may call "b", "c" and "d". */
#include <errno.h>

#include "fuzz/fuzz.h"
#include "storage/world_map_parts.h"

static const char world_json[] =
    "{\"tiled\": {\"walkable\": [4]}, \"maps\": {\"a\": {\"kind\": \"town\", \"file\": \"a\"}}}";

struct input {
    const uint8_t *bytes;
    size_t size;
};

static int read_part(const void *context, const char *path, size_t bytes_max, struct buffer *out)
{
    struct input rest = *(const struct input *)context;
    if (path[0] < 'a' || path[0] > 'd' || path[1]) return ENOENT;
    for (char name = 'a';; name++) {
        const uint8_t *end = rest.size ? memchr(rest.bytes, '\f', rest.size) : NULL;
        size_t size = end ? (size_t)(end - rest.bytes) : rest.size;
        if (name == path[0]) {
            buffer_append(out, rest.bytes, MIN(size, bytes_max + 1));
            return 0;
        }
        if (!end) return ENOENT;
        rest = (struct input){end + 1, rest.size - size - 1};
    }
}

static void check_line(void *context, const char *line)
{
    (void)context;
    CHECK(text_printable(line));
}

static void check_inside(struct rect inner, struct rect outer)
{
    CHECK(inner.left < inner.right && inner.top < inner.bottom);
    CHECK(rect_equal(rect_clip(inner, outer), inner));
}

static void check_open(const struct map *map, struct position at)
{
    CHECK(position_valid(at) && !terrain_blocked(&map->terrain, position_tile(at)));
}

static void check_spawners(const struct map *map)
{
    const struct spawners *spawners = &map->spawners;
    for (uint32_t i = 0; i < spawners->all.count; i++) {
        const struct spawner *spawner = &spawners->all.items[i];
        check_inside(spawner->tiles, map->terrain.bounds);
        CHECK(spawner->type && spawner->count >= 1);
        CHECK(spawner->respawn_ms <= DURATION_MS_MAX || spawner->respawn_ms == RESPAWN_NEVER);
    }
    for (uint32_t i = 0; i < spawners->dens.count; i++)
        CHECK(!terrain_blocked(&map->terrain, spawners->dens.items[i].tile));
}

static void check_map(const struct map *map)
{
    static const struct rect space = {-TILES_LIMIT, -TILES_LIMIT, TILES_LIMIT, TILES_LIMIT};
    struct rect bounds = map->terrain.bounds;
    check_inside(bounds, space);
    CHECK(MAX(bounds.right - bounds.left, bounds.bottom - bounds.top) <= TERRAIN_SIDE_TILES_MAX);
    check_inside(map->start, bounds);
    check_open(map, map->safe_start);
    check_spawners(map);

    for (const struct portal *portal = map->portals; portal < map->portals + map->portal_count;
         portal++) {
        CHECK(portal->to == map && rect_contains(bounds, position_tile(portal->at)));
        CHECK(rect_contains(portal->tiles, position_tile(portal->at)));
        if (portal->has_arrival) check_open(map, portal->arrival);
    }
    for (uint32_t i = 0; i < map->doors.count; i++) {
        check_inside(map->doors.items[i].tiles, bounds);
        CHECK(text_printable(map->doors.items[i].label));
    }
    for (uint32_t i = 0; i < map->regions.patches.count; i++) {
        struct rect tiles = map->regions.patches.items[i].tiles;
        check_inside(tiles, space);
        CHECK(regions_at(&map->regions, (struct cell){tiles.left, tiles.top}));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct world *world = NEW(struct world);
    world->creature_types = NEW(struct creature_type);
    world->creature_type_count = 1;
    TEXT_COPY(world->creature_types[0].label, "wolf");

    struct problems problems = {.report = check_line};
    struct node root = node_parse(&problems, "world.json", world_json, strlen(world_json));
    struct tiled_files files = {read_part, &(struct input){data, size}};
    world_read_maps_from(world, &root, &files);
    if (problems.count == 0) check_map(&world->maps[0]);
    json_decref(root.json);
    world_free(world);
    return 0;
}
