#include "perf/bench/stock.h"

#include <limits.h>
#include <unistd.h>

#include "core/base/random.h"
#include "perf/bench/host.h"
#include "perf/bench/say.h"
#include "perf/bench/world.h"
#include "storage/rocks.h"

enum { CACHE_MIB = 32, ERROR_BYTES = 512 };

static void wake_nobody(void *context, uint32_t shard)
{
    (void)context, (void)shard;
}

static void give_up(void *context, const char *cause)
{
    (void)context;
    say("the store failed: %s", cause);
    _exit(EXIT_FAILURE);
}

struct store *stock_open(const char *server_folder)
{
    char folder[PATH_MAX + sizeof "/" STOCK_FOLDER], error[ERROR_BYTES];
    snprintf(folder, sizeof folder, "%s/" STOCK_FOLDER, server_folder);
    struct rocks_options options = {.folder = folder,
                                    .shards = 1,
                                    .cache_mib = CACHE_MIB,
                                    .wake = wake_nobody,
                                    .fail = give_up};
    struct store *store = rocks_open(&options, error, sizeof error);
    if (!store) say("cannot open the store: %s", error);
    return store;
}

/* The ids are those of incarnation 0, which no server has. */
static struct record make_item(const struct options *options, uint32_t number)
{
    uint64_t across = (uint64_t)world_side_tiles(options) / SECTOR_TILES;
    uint64_t sector = number * across * across / options->items;
    struct random random = {number};
    uint64_t x = random_below(&random, SECTOR_TILES), y = random_below(&random, SECTOR_TILES);
    struct cell tile = {
        (int32_t)(sector % across * SECTOR_TILES + x),
        (int32_t)(sector / across * SECTOR_TILES + y),
    };
    struct record record = {
        .kind = RECORD_ITEM,
        .version = 1,
        .item = {.id = number + 1,
                 .place.kind = PLACE_MAP,
                 .at = tile_centre(tile, 0),
                 .type = WORLD_ITEM_TYPE,
                 .count = 1},
    };
    TEXT_COPY(record.item.place.label, options->workload->name);
    return record;
}

static bool put_batch(struct store *store, const struct options *options, uint32_t first)
{
    struct store_request *commit = store_commit(first + 1);
    for (uint32_t i = first; i < MIN(first + STORE_BATCH_OPS_MAX, options->items); i++) {
        struct record record = make_item(options, i);
        store_put(commit, &record, VERSION_ABSENT);
    }
    store->call(store, commit);
    enum store_status status = commit->status;
    store_request_free(commit);
    if (host_interrupted()) return FAIL("interrupted");
    return status == STORE_OK || FAIL("cannot store the items: %s", store_status_name(status));
}

bool stock_fill(const char *server_folder, const struct options *options)
{
    say("storing %u items", options->items);
    struct store *store = stock_open(server_folder);
    if (!store) return false;
    bool filled = true;
    for (uint32_t first = 0; filled && first < options->items; first += STORE_BATCH_OPS_MAX)
        filled = put_batch(store, options, first);
    store->close(store);
    return filled;
}
