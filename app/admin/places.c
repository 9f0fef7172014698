/* The verbs `instances` and `sectors`. The shards only copy figures; the JSON is made here. */
#include <string.h>

#include "app/admin/table.h"
#include "app/admin/verbs.h"
#include "app/server.h"
#include "core/survey.h"

enum { INSTANCES_SHOWN = 200, INSTANCES_SHOWN_MAX = 10000, SECTORS_SHOWN_MAX = 4096 };

struct placed_instance {
    struct instance_survey survey;
    uint32_t shard;
};

struct placed_sector {
    struct sector_stats stats;
    uint32_t shard;
};

/* One shard's part of an answer. The limits on its instances and sectors bound it. */
struct finds {
    uint32_t shard;
    uint64_t id;     /* Of the one instance that is wanted, with its sectors; or 0 for all. */
    const char *map; /* Its floor, or NULL for the first. */
    ARRAY(struct placed_instance) instances;
    ARRAY(struct placed_sector) sectors;
};

static void add_instance(void *context, const struct instance_survey *instance)
{
    struct finds *finds = context;
    if (finds->id) {
        if (instance->id != finds->id) return;
        if (!finds->map) finds->map = instance->map->label;
        if (strcmp(finds->map, instance->map->label) != 0) return;
    }
    *ARRAY_PUSH(&finds->instances) = (struct placed_instance){*instance, finds->shard};
}

static void add_sector(void *context, const struct sector_stats *sector)
{
    struct finds *finds = context;
    if (sector->instance == finds->id && strcmp(sector->map, finds->map) == 0)
        *ARRAY_PUSH(&finds->sectors) = (struct placed_sector){*sector, finds->shard};
}

static void search(void *context, struct shard *shard, uint32_t index)
{
    struct finds *finds = (struct finds *)context + index;
    survey_instances(shard_realm(shard), add_instance, finds);
    if (finds->id && finds->instances.count > 0)
        realm_each_sector(shard_realm(shard), add_sector, finds);
}

static void finds_free(struct finds *finds)
{
    free(finds->instances.items);
    free(finds->sectors.items);
}

/* Fills `all`, which says what is wanted, from every shard. False if some did not answer. */
static bool gather(struct server *server, struct finds *all)
{
    uint32_t shards = server->config.cores;
    struct finds *each = memory_new(shards, sizeof *each);
    for (uint32_t i = 0; i < shards; i++)
        each[i] = (struct finds){.shard = i, .id = all->id, .map = all->map};
    bool answered =
        visits_pay(cores_visits(server->cores), VISIT_EVERY_SHARD, search, each, CALL_TIMEOUT_MS);
    for (struct finds *finds = each; finds < each + shards; finds++) {
        for (uint32_t i = 0; answered && i < finds->instances.count; i++)
            *ARRAY_PUSH(&all->instances) = finds->instances.items[i];
        for (uint32_t i = 0; answered && i < finds->sectors.count; i++)
            *ARRAY_PUSH(&all->sectors) = finds->sectors.items[i];
        finds_free(finds);
    }
    free(each);
    return answered;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static uint32_t entities(const uint32_t counts[ENTITY_KINDS])
{
    return counts[ENTITY_PLAYER] + counts[ENTITY_CREATURE] + counts[ENTITY_ITEM];
}

static int busier(const uint32_t a[ENTITY_KINDS], const uint32_t b[ENTITY_KINDS])
{
    int order = ORDER(b[ENTITY_PLAYER], a[ENTITY_PLAYER]);
    return order ? order : ORDER(entities(b), entities(a));
}

static int compare_instances(const void *left, const void *right)
{
    const struct instance_survey *a = left, *b = right;
    int order = busier(a->counts, b->counts);
    if (!order) order = ORDER(a->id, b->id);
    if (!order) order = strcmp(a->map->label, b->map->label);
    return order ? order : ORDER(a->zone, b->zone);
}

static int compare_sectors(const void *left, const void *right)
{
    const struct sector_stats *a = left, *b = right;
    int order = busier(a->counts, b->counts);
    if (!order) order = ORDER(a->sector.y, b->sector.y);
    return order ? order : ORDER(a->sector.x, b->sector.x);
}

static json_t *instance_json(const struct placed_instance *placed)
{
    static const char *const kinds[] = {
        [MAP_TOWN] = "town", [MAP_PRIVATE] = "private", [MAP_OPEN] = "open"};
    const struct instance_survey *found = &placed->survey;
    return json_pack("{so ss ss so si si si si si}", "id", json_of_id(found->id), "map",
                     found->map->label, "kind", kinds[found->map->group->kind], "zone",
                     found->zone < 0 ? json_null() : json_integer(found->zone), "shard",
                     placed->shard, "players", found->counts[ENTITY_PLAYER], "creatures",
                     found->counts[ENTITY_CREATURE], "entities", entities(found->counts), "sectors",
                     found->sectors);
}

static json_t *list_instances(struct call *call)
{
    struct finds all = {0};
    if (!gather(call->server, &all)) return call_fail_unanswered(call);
    uint32_t count = all.instances.count;
    int64_t limit = call_number(call, "limit", INSTANCES_SHOWN);
    if (count > 0)
        qsort(all.instances.items, count, sizeof *all.instances.items, compare_instances);
    json_t *rows = json_array();
    for (uint32_t i = 0; i < count && i < limit; i++)
        json_array_append_new(rows, instance_json(&all.instances.items[i]));
    finds_free(&all);
    return json_pack("{so sb}", "instances", rows, "truncated", count > limit);
}

static json_t *rect_json(struct rect rect)
{
    return json_pack("[iiii]", rect.left, rect.top, rect.right, rect.bottom);
}

static json_t *zones_json(const struct instance_survey *found)
{
    json_t *zones = json_array();
    for (uint32_t i = 0; found->zone >= 0 && i < cut_zones(found->map->cut); i++)
        json_array_append_new(zones, rect_json(cut_rect(found->map->cut, found->bounds, i)));
    return zones;
}

static json_t *sectors_json(struct finds *all)
{
    uint32_t count = all->sectors.count;
    if (count > 0) qsort(all->sectors.items, count, sizeof *all->sectors.items, compare_sectors);
    json_t *rows = json_array();
    for (uint32_t i = 0; i < MIN(count, SECTORS_SHOWN_MAX); i++) {
        const struct placed_sector *placed = &all->sectors.items[i];
        json_array_append_new(rows, report_sector(&placed->stats, placed->shard));
    }
    const struct instance_survey *found = &all->instances.items[0].survey;
    return json_pack("{ss so so so sb}", "map", found->map->label, "bounds",
                     rect_json(found->bounds), "zones", zones_json(found), "sectors", rows,
                     "truncated", count > SECTORS_SHOWN_MAX);
}

static json_t *list_sectors(struct call *call)
{
    struct finds all = {.id = call_id(call, "instance"), .map = call_text(call, "map")};
    if (all.id && !gather(call->server, &all)) return call_fail_unanswered(call);
    json_t *result =
        all.instances.count > 0
            ? sectors_json(&all)
            : call_fail(call, HTTP_NOT_FOUND, "no_instance", "this server has no instance %s%s%s",
                        call_text(call, "instance"), all.map ? " of the map " : "",
                        all.map ? all.map : "");
    finds_free(&all);
    return result;
}

static void print_sectors(FILE *out, const json_t *result)
{
    static const char *const repeated[] = {"event", "instance", "map", "tiles"};
    json_t *shown = json_deep_copy(result), *rows = json_object_get(shown, "sectors");
    json_object_del(shown, "zones");
    for (size_t row = 0; row < json_array_size(rows); row++)
        for (size_t i = 0; i < COUNT_OF(repeated); i++)
            json_object_del(json_array_get(rows, row), repeated[i]);
    table_print(out, shown);
    json_decref(shown);
}

const struct verb verb_instances = {
    .name = "instances",
    .summary = "List the instances in memory, busiest first",
    .run = list_instances,
    .arguments = {{"limit", ARGUMENT_NUMBER, "The most to list; 200 unless given", .optional = true,
                   .min = 1, .max = INSTANCES_SHOWN_MAX}},
};

const struct verb verb_sectors = {
    .name = "sectors",
    .summary = "List an instance's sectors in memory, busiest first",
    .run = list_sectors,
    .print = print_sectors,
    .arguments = {{.name = "instance", ARGUMENT_ID, "Its id, as `instances` lists it"},
                  {"map", ARGUMENT_TEXT, "Which floor of a dungeon; the first unless given",
                   .optional = true, .min = 1, .max = LABEL_BYTES_MAX}},
};
