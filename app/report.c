#include "app/report.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "app/allocator.h"
#include "app/membership.h"
#include "storage/rocks.h"

static void add_sector(void *context, const struct sector_stats *sector)
{
    struct report *report = context;
    *ARRAY_PUSH(&report->sectors) = *sector;
}

void report_take(struct report *report, const struct shard *shard,
                 const struct stopwatch *stopwatch, bool with_sectors)
{
    *report = (struct report){.game = realm_stats(shard_realm(shard)),
                              .net = shard_stats(shard),
                              .phases = *shard_phases(shard),
                              .store = stopwatch->latency};
    if (with_sectors) realm_each_sector(shard_realm(shard), add_sector, report);
}

static void print_line(FILE *out, json_t *line)
{
    json_dumpf(line, out, JSON_COMPACT | JSON_REAL_PRECISION(6));
    fputc('\n', out);
    json_decref(line);
}

json_t *report_sector(const struct sector_stats *sector, uint32_t shard)
{
    static const char *const states[] = {
        [SECTOR_UNLOADED] = "unloaded", [SECTOR_LOADING] = "loading", [SECTOR_READY] = "ready"};
    const uint32_t *counts = sector->counts;
    struct rect tiles = sector->tiles;
    char instance[sizeof "18446744073709551615"];
    snprintf(instance, sizeof instance, "%" PRIu64, sector->instance);
    return json_pack(
        "{ss si ss ss so s[ii] s[iiii] ss si si si si si}", "event", "sector", "shard", shard,
        "instance", instance, "map", sector->map, "zone",
        sector->zone < 0 ? json_null() : json_integer(sector->zone), "sector", sector->sector.x,
        sector->sector.y, "tiles", tiles.left, tiles.top, tiles.right, tiles.bottom, "state",
        states[sector->state], "watchers", sector->watchers, "entities",
        counts[ENTITY_PLAYER] + counts[ENTITY_CREATURE] + counts[ENTITY_ITEM], "players",
        counts[ENTITY_PLAYER], "creatures", counts[ENTITY_CREATURE], "items", counts[ENTITY_ITEM]);
}

static json_int_t figure(const json_t *figures, const char *name)
{
    return json_integer_value(json_object_get(figures, name));
}

static void add_figure(json_t *figures, const char *name, uint64_t value)
{
    json_int_t so_far = figure(figures, name), added = (json_int_t)value;
    bool is_max = strcmp(name, "sector_entities_max") == 0 || strcmp(name, "load_permille") == 0;
    json_object_set_new(figures, name, json_integer(is_max ? MAX(so_far, added) : so_far + added));
}

static json_t *figures_of(const struct report *reports, uint32_t count)
{
    json_t *figures = json_object();
    for (const struct report *report = reports; report < reports + count; report++) {
#define X(name) add_figure(figures, #name, report->game.name);
        REALM_GAUGES(X)
        REALM_COUNTERS(X)
#undef X
#define X(name) add_figure(figures, #name, report->net.name);
        NET_GAUGES(X)
        NET_COUNTERS(X)
#undef X
#define X(name, value, text) add_figure(figures, "closes_" text, report->net.closes[value]);
        CLOSE_REASONS(X)
#undef X
    }
    double sectors = (double)MAX(figure(figures, "sectors"), 1);
    json_object_set_new(figures, "sector_entities_mean",
                        json_real((double)figure(figures, "entities") / sectors));
    return figures;
}

static json_t *histogram_json(const struct phase_histogram *all, const char *counted)
{
    json_t *buckets = json_array();
    for (uint32_t i = 0; i < PHASE_BUCKETS; i++)
        if (all->counts[i] > 0)
            json_array_append_new(buckets, json_pack("[II]", (json_int_t)phase_bucket_us(i),
                                                     (json_int_t)all->counts[i]));
    return json_pack("{sI sI sI sI sI so}", counted, (json_int_t)all->ticks, "sum_us",
                     (json_int_t)all->sum_us, "p50_us", (json_int_t)phase_percentile_us(all, 50),
                     "p99_us", (json_int_t)phase_percentile_us(all, 99), "max_us",
                     (json_int_t)all->max_us, "buckets", buckets);
}

static json_t *phase_json(const struct report *reports, uint32_t count, enum phase phase)
{
    struct phase_histogram all = {0};
    for (uint32_t i = 0; i < count; i++) phase_merge(&all, &reports[i].phases.histograms[phase]);
    return histogram_json(&all, "ticks");
}

static json_t *latency_json(const struct report *reports, uint32_t count)
{
    struct store_latency all = {0};
    for (uint32_t i = 0; i < count; i++) {
        phase_merge(&all.reads, &reports[i].store.reads);
        phase_merge(&all.commits, &reports[i].store.commits);
    }
    return json_pack("{so so}", "reads", histogram_json(&all.reads, "count"), "commits",
                     histogram_json(&all.commits, "count"));
}

static json_t *phases_of(const struct report *reports, uint32_t count)
{
    json_t *phases = json_object();
#define X(name, text) json_object_set_new(phases, text, phase_json(reports, count, PHASE_##name));
    PHASES(X)
#undef X
    return phases;
}

static void set_count(json_t *object, const char *name, uint64_t value)
{
    json_object_set_new(object, name, json_integer((json_int_t)value));
}

const char *report_health(struct report_sources sources)
{
    static const char *const healths[] = {
        [DISK_OK] = "ok", [DISK_LOW] = "disk_low", [DISK_FULL] = "disk_full"};
    if (!sources.membership) return healths[rocks_health(sources.store).state];
    /* The store would know only when it is used, and a server that is not ready is not used. */
    struct membership_view view;
    membership_view(sources.membership, &view);
    return view.cut_off ? "database_down" : "ok";
}

static void add_rocks(json_t *line, struct store *store)
{
    set_count(line, "disk_free_bytes", rocks_health(store).free_bytes);
    set_count(line, "store_bytes", rocks_memory_bytes(store));
}

static void add_postgres(json_t *line, struct store *store)
{
    struct postgres_stats stats = postgres_stats(store);
    json_t *figures = json_pack("{sb}", "connected", stats.connected);
    set_count(figures, "commits", stats.commits);
    set_count(figures, "groups", stats.groups);
    set_count(figures, "regroups", stats.regroups);
    set_count(figures, "lost_replies", stats.lost_replies);
    set_count(figures, "outages", stats.outages);
    set_count(figures, "given_up", stats.given_up);
    json_object_set_new(line, "postgres", figures);
}

static json_t *bus_json(const struct hub *hub)
{
    struct hub_stats stats = hub_stats(hub);
    json_t *figures = json_pack("{sb}", "linked", hub_linked(hub));
#define X(name) set_count(figures, #name, stats.name);
    HUB_COUNTERS(X)
#undef X
    return figures;
}

static json_t *pool_json(struct membership *membership)
{
    static const char *const statuses[] = {
        [MEMBER_STARTING] = "starting", [MEMBER_OPEN] = "open", [MEMBER_DRAINING] = "draining"};
    struct membership_view view;
    membership_view(membership, &view);
    json_t *members = json_array();
    for (const struct pool_member *member = view.pool.members;
         member < view.pool.members + view.pool.count; member++)
        json_array_append_new(
            members, json_pack("{ss si ss si ss sb si si}", "name", member->name, "incarnation",
                               member->incarnation, "host", member->host, "port", member->port,
                               "status", statuses[member->status], "healthy", member->healthy,
                               "players", member->players, "capacity", member->capacity));
    json_t *pool = json_pack("{ss ss si ss so}", "role", view.is_login ? "login" : "game", "name",
                             view.name, "incarnation", view.incarnation, "status",
                             statuses[view.status], "members", members);
#define X(name) set_count(pool, #name, view.name);
    MEMBERSHIP_COUNTERS(X)
#undef X
    return pool;
}

json_t *report_json(const struct report *reports, uint32_t shards, struct report_sources sources)
{
    json_t *each = json_array();
    for (const struct report *report = reports; report < reports + shards; report++) {
        json_t *figures = figures_of(report, 1);
        json_object_set_new(figures, "phases", phases_of(report, 1));
        json_array_append_new(each, figures);
    }
    json_t *line = json_pack("{ss ss}", "event", "stats", "health", report_health(sources));
    if (sources.membership) {
        add_postgres(line, sources.store);
        json_object_set_new(line, "pool", pool_json(sources.membership));
    } else {
        add_rocks(line, sources.store);
    }
    set_count(line, "heap_bytes", allocator_live_bytes());
    set_count(line, "log_lines_dropped", log_dropped(sources.log));
    json_object_set_new(line, "bus", bus_json(sources.hub));
    json_object_set_new(line, "total", figures_of(reports, shards));
    json_object_set_new(line, "phases", phases_of(reports, shards));
    json_object_set_new(line, "store_latency", latency_json(reports, shards));
    json_object_set_new(line, "shards", each);
    return line;
}

void report_print(FILE *out, struct report *reports, uint32_t shards, struct report_sources sources)
{
    for (uint32_t shard = 0; shard < shards; shard++) {
        struct report *report = &reports[shard];
        for (uint32_t i = 0; i < report->sectors.count; i++)
            print_line(out, report_sector(&report->sectors.items[i], shard));
        free(report->sectors.items);
    }
    print_line(out, report_json(reports, shards, sources));
    fflush(out);
}
