/* How maps are copied, owned and freed: their kinds, and the groups that dungeons declare. */
#include <string.h>

#include "core/base/memory.h"
#include "storage/world_parts.h"

enum { EXPIRY_S = 15 * 60, EXPIRY_S_MAX = 365 * 24 * 60 * 60, KIND_UNKNOWN = -1 };
enum { FOR_TOWN = 1 << MAP_TOWN, FOR_PRIVATE = 1 << MAP_PRIVATE, FOR_OPEN = 1 << MAP_OPEN };

static const char *const kind_names[] = {
    [MAP_TOWN] = "town", [MAP_PRIVATE] = "private", [MAP_OPEN] = "open", NULL};

static const uint32_t kind_players[] = {
    [MAP_TOWN] = 30, [MAP_PRIVATE] = 5, [MAP_OPEN] = MAP_PLAYERS_MAX};

static const struct rule {
    const char *key;
    unsigned kinds;
    bool of_group;
} rules[] = {
    {"max_players", FOR_TOWN | FOR_PRIVATE | FOR_OPEN, true},
    {"expiry_seconds", FOR_TOWN | FOR_PRIVATE, true},
    {"standing", FOR_TOWN, false},
    {"keep", FOR_PRIVATE, true},
    {"resettable", FOR_PRIVATE, true},
    {"group", FOR_PRIVATE, false},
};

/* What people call a map, and how the format says it. */
static const struct {
    const char *name, *advice;
} nicknames[] = {
    {"dungeon", "\"private\""},
    {"house", "\"private\" with \"keep\": true"},
    {"arena", "\"town\" with \"standing\": false"},
};

static int read_kind(struct node kind)
{
    const char *given = json_string_value(kind.json);
    for (size_t i = 0; given && i < COUNT_OF(nicknames); i++) {
        if (strcasecmp(given, nicknames[i].name) != 0) continue;
        node_problem(kind, "\"%s\" is not a kind; use %s", given, nicknames[i].advice);
        return KIND_UNKNOWN;
    }
    return node_choice(kind, kind_names, KIND_UNKNOWN);
}

static void check_rules_apply(const struct node *map, enum map_kind kind)
{
    bool grouped = node_member(map, "group").json;
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        struct node rule = node_member(map, rules[i].key);
        if (!rule.json) continue;
        if (!(rules[i].kinds & 1U << kind))
            node_problem(rule, "means nothing for a map of kind \"%s\"", kind_names[kind]);
        else if (kind == MAP_PRIVATE && grouped && rules[i].of_group)
            node_problem(rule, "is the same for a whole group, so set it under \"groups\"");
    }
}

static void read_rules(struct group *group, enum map_kind kind, const struct node *node)
{
    group->kind = kind;
    group->max_players = (uint32_t)node_integer(node_member(node, "max_players"), 1,
                                                MAP_PLAYERS_MAX, kind_players[kind]);
    group->expiry_s =
        (uint32_t)node_integer(node_member(node, "expiry_seconds"), 0, EXPIRY_S_MAX, EXPIRY_S);
    if (kind != MAP_PRIVATE) {
        group->standing = kind == MAP_OPEN || node_flag(node_member(node, "standing"), true);
        return;
    }
    struct node resettable = node_member(node, "resettable");
    group->keep = node_flag(node_member(node, "keep"), false);
    group->resettable = node_flag(resettable, false);
    if (group->keep && group->resettable)
        node_problem(resettable, "cannot go with \"keep\": what is kept is never reset");
}

static struct labelled read_declared(struct node groups)
{
    struct labelled declared = node_labels(groups, WORLD_MAPS_MAX, sizeof(struct group));
    for (uint32_t i = 0; i < declared.count; i++) {
        struct group *group = (struct group *)declared.items + i;
        struct node node = node_member(&groups, group->label);
        node_object(node, NAMES("max_players", "expiry_seconds", "keep", "resettable"));
        read_rules(group, MAP_PRIVATE, &node);
    }
    return declared;
}

/* Gives the map a group from `declared`, or adds one of its own to the world and leaves it NULL.
 * False if the map's kind is left in doubt. */
static bool read_map_group(struct world *world, struct labelled declared, struct map *map,
                           struct node node)
{
    int kind = read_kind(node_required(&node, "kind"));
    if (kind != KIND_UNKNOWN) check_rules_apply(&node, (enum map_kind)kind);

    struct node named = node_member(&node, "group");
    if (kind == MAP_PRIVATE) map->group = node_reference(named, declared, "group");
    if (map->group) return true;

    struct labelled copies = {world->groups, declared.count, sizeof *world->groups};
    struct group *clash = labelled_find(copies, map->label);
    if (clash && !named.json)
        node_problem(node, "has the label of a group that it is not in; rename one of them");
    struct group *own = clash ? clash : &world->groups[world->group_count++];
    TEXT_COPY(own->label, map->label);
    read_rules(own, kind == KIND_UNKNOWN ? MAP_TOWN : (enum map_kind)kind, &node);
    return kind != KIND_UNKNOWN && !clash;
}

bool world_read_groups(struct world *world, const struct node *root, const struct node *maps)
{
    struct labelled declared = read_declared(node_member(root, "groups"));
    world->groups = memory_new((size_t)declared.count + world->map_count, sizeof *world->groups);
    world->group_count = declared.count;
    memcpy(world->groups, declared.items, declared.count * sizeof *world->groups);

    bool kinds_known = true;
    for (struct map *map = world->maps; map < world->maps + world->map_count; map++)
        kinds_known &= read_map_group(world, declared, map, node_member(maps, map->label));

    /* Only after sorting does a group have the address that its maps can keep. */
    labelled_sort((struct labelled){world->groups, world->group_count, sizeof *world->groups});
    for (struct map *map = world->maps; map < world->maps + world->map_count; map++)
        map->group = world_group(world, map->group ? map->group->label : map->label);
    free(declared.items);
    return kinds_known;
}
