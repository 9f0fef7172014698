/* worldring inspect: shows what the server reads from one Tiled map. */
#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

#include "app/commands.h"
#include "storage/world_survey.h"

static const char usage[] =
    "Usage: worldring inspect MAP_FILE [--collision-layer GLOB] [--walkable ID,ID]\n"
    "                         [--collision-property NAME] [--world DIR] [--at X,Y]... [--json]\n"
    "\n"
    "Shows what the server reads from a Tiled map, in TMX or JSON. Exits with 1 if it is broken.\n"
    "\n"
    "  --collision-layer GLOB     The tile layers that block, in any case (*collision*)\n"
    "  --walkable ID,ID           Local ids of the tiles in those layers that do not block\n"
    "  --collision-property NAME  The boolean property of tiles that block in any layer\n"
    "                             (collides, collision or blocked)\n"
    "  --world DIR                Start from this world's \"tiled\" names, not the defaults\n"
    "  --at X,Y                   Also show this tile's sector, region and whether it is blocked\n"
    "  --json                     Print one line of JSON\n"
    "\n"
    "docs/maps.md has the rules.\n";

enum { ARGUMENTS_READY = -1 };

struct arguments {
    const char *path, *world;
    struct tiled_settings given; /* Only what the options say. */
    bool has_walkable;
    ARRAY(struct cell) tiles;
    bool json;
};

/* Takes one number, and then a comma if another follows. */
static bool take_number(const char **text, long min, long max, long *number)
{
    char *end;
    *number = strtol(*text, &end, 10);
    if (end == *text || *number < min || *number > max) return false;
    while (isspace((uint8_t)*end)) end++;
    *text = end + (*end == ',');
    return *end == '\0' || (*end == ',' && end[1]);
}

/* Each of these returns NULL, or what the option takes. */
static const char *add_tile(struct arguments *arguments, const char *text)
{
    long x, y;
    if (!take_number(&text, INT32_MIN, INT32_MAX, &x) ||
        !take_number(&text, INT32_MIN, INT32_MAX, &y) || *text)
        return "a tile, such as 12,-3";
    *ARRAY_PUSH(&arguments->tiles) = (struct cell){(int32_t)x, (int32_t)y};
    return NULL;
}

static const char *add_walkable(struct arguments *arguments, const char *text)
{
    _Static_assert(TILED_WALKABLE_MAX == 256, "as in the message");
    arguments->has_walkable = true;
    for (long id; *text;)
        if (!take_number(&text, 0, TILED_ID_MAX, &id) ||
            !tiled_walkable_add(&arguments->given, (uint32_t)id))
            return "up to 256 local tile ids, such as 0,4";
    return NULL;
}

static const char *add_name(struct tiled_names *names, const char *name)
{
    _Static_assert(TILED_NAMES_MAX == 8, "as in the message");
    for (size_t i = 0; i < TILED_NAMES_MAX; i++) {
        if (names->items[i]) continue;
        names->items[i] = name;
        return NULL;
    }
    return "up to 8 names";
}

/* Returns ARGUMENTS_READY or an exit status. */
static int read_arguments(struct arguments *arguments, int argc, char **argv)
{
    static const struct option options[] = {
        {"collision-layer", required_argument, NULL, 'l'},
        {"collision-property", required_argument, NULL, 'p'},
        {"walkable", required_argument, NULL, 'w'},
        {"world", required_argument, NULL, 'd'},
        {"at", required_argument, NULL, 'a'},
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    uint32_t paths = 0;
    for (int option, index = 0; (option = getopt_long(argc, argv, "-h", options, &index)) != -1;) {
        const char *wanted = NULL;
        switch (option) {
        case 1: arguments->path = optarg, paths++; break;
        case 'l': wanted = add_name(&arguments->given.collision_layers, optarg); break;
        case 'p': wanted = add_name(&arguments->given.collision_property, optarg); break;
        case 'w': wanted = add_walkable(arguments, optarg); break;
        case 'd': arguments->world = optarg; break;
        case 'a': wanted = add_tile(arguments, optarg); break;
        case 'j': arguments->json = true; break;
        case 'h': fputs(usage, stdout); return 0;
        default: fputs(usage, stderr); return EXIT_USAGE;
        }
        if (wanted) {
            fprintf(stderr, "worldring: --%s: takes %s, not '%s'\n", options[index].name, wanted,
                    optarg);
            return EXIT_USAGE;
        }
    }
    for (; optind < argc; paths++) arguments->path = argv[optind++];
    if (paths == 1) return ARGUMENTS_READY;
    fputs(usage, stderr);
    return EXIT_USAGE;
}

static json_t *portal_json(const struct destination *portal)
{
    if (!portal->has_tile) return json_pack("{sssnsn}", "to", portal->name, "x", "y");
    return json_pack("{sssisi}", "to", portal->name, "x", portal->tile.x, "y", portal->tile.y);
}

static json_t *region_json(const struct region *region)
{
    return json_pack("{sssiss?sI}", "name", region->label, "priority", region->priority, "parent",
                     region->parent ? region->parent->label : NULL, "tiles",
                     (json_int_t)region->area_tiles);
}

static json_t *door_json(const struct door *door)
{
    struct rect tiles = door->tiles;
    return json_pack("{sssisisisisb}", "name", door->label, "x", tiles.left, "y", tiles.top,
                     "width", tiles.right - tiles.left, "height", tiles.bottom - tiles.top, "open",
                     door->open);
}

static json_t *tile_json(const struct map *map, struct cell tile)
{
    struct cell sector = tile_sector(tile);
    const struct region *region = regions_at(&map->regions, tile);
    return json_pack("{sisis[ii]sbss?}", "x", tile.x, "y", tile.y, "sector", sector.x, sector.y,
                     "blocked", terrain_blocked(&map->terrain, tile), "region",
                     region ? region->label : NULL);
}

/* A name that was cut short may not be UTF-8, and one with controls must not reach a terminal. */
static const char *shown(const char *name)
{
    return text_printable(name) ? name : "(unprintable)";
}

static json_t *layers_json(const struct census *census, const struct tiled_settings *settings)
{
    json_t *layers = json_array(), *count;
    const char *name;
    json_object_foreach(census->lists[CENSUS_TILE_LAYERS], name, count)
    {
        json_array_append_new(
            layers, json_pack("{sssOsb}", "name", shown(name), "count", count, "collision",
                              tiled_globs_match(&settings->collision_layers, name)));
    }
    return layers;
}

static json_t *skipped_json(const struct census *census)
{
    json_t *types = json_array(), *count;
    const char *type;
    json_object_foreach(census->lists[CENSUS_SKIPPED_TYPES], type, count)
    {
        json_array_append_new(types, json_pack("{sssO}", "type", shown(type), "count", count));
    }
    return types;
}

static void print_json(const struct survey *survey, const struct tiled_settings *settings,
                       const struct arguments *arguments)
{
    const struct map *map = &survey->map;
    json_t *portals = json_array(), *regions = json_array(), *doors = json_array();
    json_t *at = json_array();
    for (uint32_t i = 0; i < survey->portals.count; i++)
        json_array_append_new(portals, portal_json(&survey->portals.items[i]));
    for (uint32_t i = 0; i < map->regions.all.count; i++)
        json_array_append_new(regions, region_json(&map->regions.all.items[i]));
    for (uint32_t i = 0; i < map->doors.count; i++)
        json_array_append_new(doors, door_json(&map->doors.items[i]));
    for (uint32_t i = 0; i < arguments->tiles.count; i++)
        json_array_append_new(at, tile_json(map, arguments->tiles.items[i]));

    struct rect bounds = map->terrain.bounds;
    json_t *json =
        json_pack("{sisis[ii]sIsisosososo}", "width", bounds.right - bounds.left, "height",
                  bounds.bottom - bounds.top, "origin", bounds.left, bounds.top, "blocked",
                  (json_int_t)survey_count_blocked(survey), "spawns", (int)survey->spawn_count,
                  "portals", portals, "regions", regions, "doors", doors, "at", at);
    const struct census *census = &survey->source.drawn.census;
    json_object_set_new(json, "tile_layers", layers_json(census, settings));
    json_object_set_new(json, "skipped_types", skipped_json(census));
    json_dumpf(json, stdout, 0);
    putchar('\n');
    json_decref(json);
}

static void print_objects(const struct survey *survey)
{
    const struct map *map = &survey->map;
    for (uint32_t i = 0; i < survey->portals.count; i++) {
        const struct destination *portal = &survey->portals.items[i];
        printf("portal   to %s", portal->name);
        if (portal->has_tile) printf(" at %d,%d", portal->tile.x, portal->tile.y);
        putchar('\n');
    }
    for (uint32_t i = 0; i < map->regions.all.count; i++) {
        const struct region *region = &map->regions.all.items[i];
        printf("region   %s: %" PRIu64 " tiles, priority %d%s%s\n", region->label,
               region->area_tiles, region->priority, region->parent ? ", in " : "",
               region->parent ? region->parent->label : "");
    }
    for (uint32_t i = 0; i < map->doors.count; i++) {
        const struct door *door = &map->doors.items[i];
        printf("door     %s: %s, at %d,%d\n", door->label, door->open ? "open" : "shut",
               door->tiles.left, door->tiles.top);
    }
}

static void print_census(const struct census *census, const struct tiled_settings *settings)
{
    const char *name;
    json_t *count;
    json_object_foreach(census->lists[CENSUS_TILE_LAYERS], name, count)
    {
        printf("layer    %s", shown(name));
        if (json_integer_value(count) > 1) printf(" (%lld layers)", json_integer_value(count));
        puts(tiled_globs_match(&settings->collision_layers, name) ? ": collision" : "");
    }
    json_object_foreach(census->lists[CENSUS_SKIPPED_TYPES], name, count)
    {
        printf("skipped  %lld of type %s\n", json_integer_value(count), shown(name));
    }
}

static void print_text(const struct survey *survey, const struct tiled_settings *settings,
                       const struct arguments *arguments)
{
    const struct map *map = &survey->map;
    struct rect bounds = map->terrain.bounds;
    printf("size     %dx%d tiles, from %d,%d\n", bounds.right - bounds.left,
           bounds.bottom - bounds.top, bounds.left, bounds.top);
    printf("blocked  %" PRIu64 "\nspawns   %u\n", survey_count_blocked(survey),
           survey->spawn_count);
    print_objects(survey);
    print_census(&survey->source.drawn.census, settings);
    for (uint32_t i = 0; i < arguments->tiles.count; i++) {
        struct cell tile = arguments->tiles.items[i], sector = tile_sector(tile);
        const struct region *region = regions_at(&map->regions, tile);
        printf("at       %d,%d: %s, sector %d,%d, %s%s\n", tile.x, tile.y,
               terrain_blocked(&map->terrain, tile) ? "blocked" : "open", sector.x, sector.y,
               region ? "region " : "no region", region ? region->label : "");
    }
}

static void apply_options(struct tiled_settings *settings, const struct arguments *arguments)
{
    const struct tiled_settings *given = &arguments->given;
    if (given->collision_layers.items[0]) settings->collision_layers = given->collision_layers;
    if (given->collision_property.items[0])
        settings->collision_property = given->collision_property;
    if (!arguments->has_walkable) return;
    memcpy(settings->walkable, given->walkable, sizeof given->walkable);
    settings->walkable_count = given->walkable_count;
}

static int inspect(const struct arguments *arguments)
{
    struct problems problems = {.report = problem_print, .context = stderr};
    struct tiled_settings settings = tiled_settings_default();
    json_t *names = arguments->world
                        ? survey_read_names(&settings, arguments->world, arguments->path, &problems)
                        : NULL;
    apply_options(&settings, arguments);

    struct survey survey = {0};
    bool sound = problems.count == 0 && survey_read(&survey, arguments->path, &settings, &problems);
    if (sound) (arguments->json ? print_json : print_text)(&survey, &settings, arguments);
    survey_free(&survey);
    json_decref(names);
    return sound ? 0 : EXIT_BAD_INPUT;
}

int command_inspect(int argc, char **argv)
{
    struct arguments arguments = {0};
    int status = read_arguments(&arguments, argc, argv);
    if (status == ARGUMENTS_READY) status = inspect(&arguments);
    free(arguments.tiles.items);
    return status;
}
