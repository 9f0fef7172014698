#include "tests/rig/rig.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "storage/boot.h"
#include "storage/world_reader.h"
#include "tests/rig/bot.h"
#include "tests/rig/cluster.h"

#define FIRST_WALL_MS INT64_C(1800000000000)

static void note_line(struct log_port *port, enum log_level level, const char *line)
{
    struct rig *rig = CONTAINER_OF(port, struct rig, log);
    if (level <= LOG_WARNING) {
        rig->complaints++;
        TEXT_COPY(rig->complaint, line);
    }
    if (!getenv("RIG_LOG")) return;
    if (rig->cluster) fprintf(stderr, "[%u] ", rig->incarnation);
    fprintf(stderr, "%s\n", line);
}

static void print_problem(void *context, const char *problem)
{
    (void)context;
    fprintf(stderr, "%s\n", problem);
}

void rig_certify(struct rig *rig)
{
    struct buffer certificate = {0}, key = {0};
    tunnel_make_pair("rig", 1, &certificate, &key);
    rig->identity = tls_identity_new();
    CHECK(!tls_identity_set(rig->identity, &certificate, &key));
    buffer_free(&certificate);
    buffer_free(&key);
}

void rig_set_world(struct rig *rig, const char *world_json)
{
    CHECK(!rig->shards);
    world_free(rig->world);
    rig->world = world_parse("world.json", world_json, strlen(world_json), print_problem, NULL);
    CHECK(rig->world);
}

bool rig_set_script(struct rig *rig, const char *lua)
{
    struct sources sources = {0};
    *ARRAY_PUSH(&sources.files) =
        (struct source){strdup("scripts/test.lua"), strdup(lua), strlen(lua)};
    bool loaded = true;
    for (uint32_t i = 0; rig->shards && i < rig->shard_count; i++)
        loaded &= shard_reload(rig->shards[i].shard, &sources);
    if (loaded) sources_free(&rig->world->scripts);
    if (loaded)
        rig->world->scripts = sources;
    else
        sources_free(&sources);
    return loaded;
}

struct rig *rig_new(const char *world_json)
{
    struct rig *rig = NEW(struct rig);
    *rig = (struct rig){
        .shard_count = 2,
        .ring_capacity = 64,
        .sockets_max = 100000,
        .game = settings_default(),
        .net = net_settings_default(),
        .store = fake_open(1),
        .network.now.wall_ms = FIRST_WALL_MS,
        .log = {note_line},
    };
    rig->game.guests = rig->net.view_checks = true;
    if (world_json) rig_set_world(rig, world_json);
    return rig;
}

void rig_free_bots(struct rig *rig)
{
    for (uint32_t i = 0; i < rig->bots.count; i++) bot_free(rig->bots.items[i]);
    rig->bots.count = 0;
}

void rig_free(struct rig *rig)
{
    rig_free_bots(rig);
    if (rig->shards) rig_crash(rig);
    network_close(&rig->network);
    rig->store->close(rig->store);
    world_free(rig->world);
    free(rig->network.wires.items);
    free(rig->bots.items);
    tls_identity_free(rig->identity);
    free(rig);
}

static void submit_job(struct hash_port *port, struct hash_job *job)
{
    *ARRAY_PUSH(&CONTAINER_OF(port, struct rig_shard, hasher)->jobs) = job;
}

static struct hash_job *poll_job(struct hash_port *port)
{
    struct rig_shard *shard = CONTAINER_OF(port, struct rig_shard, hasher);
    if (shard->jobs.count == 0 || shard->rig->hasher_stalled) return NULL;
    struct hash_job *job = shard->jobs.items[--shard->jobs.count];
    char hash[sizeof job->hash];
    snprintf(hash, sizeof hash, "$fake$%" PRIx64,
             (uint64_t)XXH3_64bits(job->password, strlen(job->password)));
    job->result = job->compare && strcmp(hash, job->hash) != 0 ? RESULT_BAD_CREDENTIALS : RESULT_OK;
    TEXT_COPY(job->hash, hash);
    return job;
}

/* The fake store rings no bell, so its port is wrapped to know when a shard may have answers. */
static void submit_request(struct store_port *port, struct store_request *request)
{
    struct rig_shard *shard = CONTAINER_OF(port, struct rig_shard, store);
    shard->requests_out++;
    shard->real_store->submit(shard->real_store, request);
}

static void flush_requests(struct store_port *port)
{
    struct store_port *real = CONTAINER_OF(port, struct rig_shard, store)->real_store;
    real->flush(real);
}

static struct store_request *poll_request(struct store_port *port)
{
    struct rig_shard *shard = CONTAINER_OF(port, struct rig_shard, store);
    if (shard->answers_held) return NULL;
    struct store_request *request = shard->real_store->poll(shard->real_store);
    shard->requests_out -= request != NULL;
    return request;
}

static void start_shard(struct rig *rig, uint32_t index, const struct boot *boot,
                        const struct server_pool *pool)
{
    struct rig_shard *shard = &rig->shards[index];
    shard->rig = rig;
    shard->hasher = (struct hash_port){submit_job, poll_job};
    shard->store = (struct store_port){submit_request, flush_requests, poll_request};
    shard->real_store = rig->store->port(rig->store, index);
    struct shard_options options = {
        .realm = {rig->world, &rig->game, index, rig->shard_count, boot->incarnation,
                  rig->seed * 1000 + index, boot->runs.items, boot->runs.count, .role = rig->role,
                  .pool = pool},
        .settings = &rig->net,
        .io = &rig->network.endpoints[index].io,
        .store = &shard->store,
        .hasher = &shard->hasher,
        .log = &rig->log,
        .post = rig->post,
        .hub = rig->hub,
        .admission = &rig->admission,
        .identity = rig->identity,
        .secret_seed = {(uint8_t)index, (uint8_t)boot->incarnation},
    };
    shard->shard = shard_new(&options);
}

static void wake_shard(void *context, uint32_t shard)
{
    ((struct rig *)context)->network.endpoints[shard].woken = true;
}

void rig_turn_to(struct rig *rig)
{
    if (rig->cluster) rig->cluster->running = rig;
}

void rig_decree(struct rig *rig, uint32_t shard, struct decree *decree)
{
    rig_turn_to(rig);
    rig->running = shard;
    shard_decree(rig->shards[shard].shard, decree);
    wake_shard(rig, shard);
}

void rig_start(struct rig *rig)
{
    CHECK(!rig->shards);
    rig_turn_to(rig);
    fake_crash(rig->store, rig->shard_count);
    struct boot boot = {0};
    char error[256];
    CHECK(boot_store(rig->store, &boot, error, sizeof error));

    rig->incarnation = boot.incarnation;
    rig->network.now.ms = 0;
    rig->network.random.state = rig->seed;
    network_open(&rig->network, rig->shard_count);
    rig->admission = (struct admission){
        .connections_max = rig->net.connections,
        .sockets_max = rig->sockets_max,
        .backlog = 128,
        .addresses = addresses_new(rig->net.connections, rig->net.connections_per_address)};
    rig->post = post_new(rig->shard_count, rig->ring_capacity);
    rig->link = rig->cluster ? switchboard_link(rig->cluster->board) : NULL;
    rig->hub = hub_new(&(struct hub_options){rig->shard_count, rig->incarnation, rig->link, rig,
                                             .wake_shard = wake_shard});
    rig->shards = memory_new(rig->shard_count, sizeof *rig->shards);
    struct server_pool pool;
    if (rig->cluster) cluster_register(rig, &pool);
    for (uint32_t i = 0; i < rig->shard_count; i++)
        start_shard(rig, i, &boot, rig->cluster ? &pool : NULL);
    free(boot.runs.items);
}

void rig_crash(struct rig *rig)
{
    rig_turn_to(rig);
    fake_crash(rig->store, 1);
    for (uint32_t i = 0; i < rig->network.shards; i++) {
        shard_free(rig->shards[i].shard);
        free(rig->shards[i].jobs.items);
    }
    free(rig->shards);
    rig->shards = NULL;
    rig->paused = rig->leaving = false;
    hub_free(rig->hub);
    if (rig->link) rig->link->close(rig->link);
    post_free(rig->post, shard_discard);
    free(rig->admission.addresses);
    network_close(&rig->network);
}

static void begin_leaving(struct rig *rig, void (*tell)(struct shard *shard))
{
    rig_turn_to(rig);
    rig->leaving = true;
    for (uint32_t i = 0; i < rig->network.shards; i++) {
        tell(rig->shards[i].shard);
        rig->network.endpoints[i].woken = true;
    }
}

void rig_begin_stop(struct rig *rig)
{
    begin_leaving(rig, shard_stop);
}

void rig_begin_drain(struct rig *rig)
{
    begin_leaving(rig, shard_drain);
}

static uint64_t finish_leaving(struct rig *rig)
{
    uint64_t began_ms = rig->network.now.ms;
    RIG_UNTIL(rig, post_quiet(rig->post));
    struct realm_stats stats = rig_stats(rig);
    CHECK(stats.sessions == 0 && stats.accounts == 0 && rig->network.sockets_open == 0);
    rig_crash(rig);
    if (rig->cluster) cluster_revoke(rig);
    return rig->network.now.ms - began_ms;
}

uint64_t rig_stop(struct rig *rig)
{
    rig_begin_stop(rig);
    return finish_leaving(rig);
}

uint64_t rig_drain(struct rig *rig)
{
    rig_begin_drain(rig);
    return finish_leaving(rig);
}

/* A shard runs only when it asked to, so one that oversleeps is caught. */
static void run_shard(struct rig *rig, uint32_t index)
{
    struct rig_shard *shard = &rig->shards[index];
    if (shard->frozen) return;
    bool activity =
        network_gather(&rig->network, index) || shard->jobs.count > 0 || shard->requests_out > 0;
    if (rig->network.now.ms < shard->wait.until_ms && !(activity && shard->wait.or_activity))
        return;
    rig->network.endpoints[index].woken = false;
    rig->running = index;
    shard->wait = shard_run(shard->shard);
}

void rig_wake(struct rig *rig)
{
    uint32_t shards = rig->network.shards;
    uint32_t first = rig->network.rough ? random_below(&rig->network.random, shards) : 0;
    for (uint32_t i = 0; i < shards; i++) run_shard(rig, (first + i) % shards);
    hub_run(rig->hub, rig->network.now);
}

void rig_skip(struct rig *rig, uint64_t ms)
{
    if (rig->cluster)
        cluster_skip(rig->cluster, ms);
    else
        network_pass(&rig->network, ms);
}

void rig_run(struct rig *rig, uint64_t ms)
{
    for (uint64_t passed = 0; passed < ms; passed += SLICE_MS) {
        rig_skip(rig, SLICE_MS);
        if (rig->cluster) {
            cluster_step(rig->cluster);
            continue;
        }
        for (uint32_t i = 0; i < rig->bots.count; i++) bot_pump(rig->bots.items[i]);
        if (!rig->shards) continue;
        fake_advance(rig->store, rig->network.now.ms);
        rig_wake(rig);
    }
}

struct realm_stats rig_stats(const struct rig *rig)
{
    struct realm_stats total = {0};
    for (uint32_t i = 0; i < rig->network.shards; i++) {
        struct realm_stats stats = realm_stats(shard_realm(rig->shards[i].shard));
        uint64_t most = MAX(total.sector_entities_max, stats.sector_entities_max);
#define X(name) total.name += stats.name;
        REALM_COUNTERS(X)
        REALM_GAUGES(X)
        total.sector_entities_max = most;
    }
    return total;
}

struct net_stats rig_net_stats(const struct rig *rig)
{
    struct net_stats total = {0};
    for (uint32_t i = 0; i < rig->network.shards; i++) {
        struct net_stats stats = shard_stats(rig->shards[i].shard);
        NET_COUNTERS(X)
        NET_GAUGES(X)
#undef X
        for (int reason = 0; reason < CLOSE_REASON_COUNT; reason++)
            total.closes[reason] += stats.closes[reason];
    }
    return total;
}

void rig_each_row(struct rig *rig, struct key prefix,
                  void (*visit)(void *context, const struct record *row), void *context)
{
    struct key after = {0};
    for (bool more = true; more;) {
        struct store_request *scan = store_scan(prefix, STORE_SCAN_ROWS_MAX);
        scan->after = after;
        rig->store->call(rig->store, scan);
        CHECK(scan->status == STORE_OK);
        for (uint32_t i = 0; i < scan->rows.count; i++) visit(context, &scan->rows.items[i]);
        after = scan->last;
        more = scan->more;
        store_request_free(scan);
    }
}

struct search {
    uint64_t id;
    uint32_t count;
    struct item_record *row;
};

static void match_item(void *context, const struct record *row)
{
    struct search *search = context;
    if (row->item.id != search->id) return;
    search->count++;
    if (search->row) *search->row = row->item;
}

uint32_t rig_find_item(struct rig *rig, uint64_t id, struct item_record *row)
{
    struct search search = {.id = id, .row = row};
    rig_each_row(rig, rig_items(), match_item, &search);
    return search.count;
}

struct key rig_items(void)
{
    struct key key = key_places_of(PLACE_MAP, 0);
    key.size = 1;
    return key;
}
