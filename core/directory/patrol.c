/* Finds what servers that are gone have left in the store: it deletes their claims, and has their
 * runs adopted, so that those expire. Each server sees to its share, from one shard, whenever the
 * pool changes and once a minute. What a round fails to do is left for the next. */
#include <xxhash.h>

#include "core/directory/claim.h"

enum {
    PATROL_SHARD = 0,
    ROUND_MS = 60000,
    PAGE_ROWS = 256,
    PAGE_MS = 50,
    CLOCK_SKEW_MS_MAX = 60000,
};

static void read_page(void *context, struct timer *timer);

static bool is_ours(struct share share, const struct record *record)
{
    struct key key = key_of(record);
    return XXH3_64bits(key.bytes, key.size) % share.heirs == share.rank;
}

/* The server that made a run has it until that server is gone. */
static void inspect_run(struct realm *realm, const struct record *record)
{
    const struct run_record *run = &record->run;
    const struct group *group = world_group(realm->world, run->group);
    if (!realm_is_gone(realm, id_incarnation(run->instance))) return;
    if (copies_have_runs(group, run->owner))
        realm_post(realm, copies_home(realm, run->group, run->owner),
                   (struct mail){
                       .type = MAIL_ADOPT,
                       .seat = {.group = group, .owner = run->owner, .instance = run->instance}});
    else if (run->expires_wall_ms != 0 &&
             run->expires_wall_ms + CLOCK_SKEW_MS_MAX < realm->now.wall_ms &&
             copies_have_room(realm))
        sweeps_add(realm, record);
}

static void turn_page(struct realm *realm, struct store_request *request)
{
    (void)request;
    struct patrol *patrol = &realm->directory.patrol;
    if (patrol->after.size == 0) patrol->at_runs = !patrol->at_runs;
    patrol->resting = patrol->after.size == 0 && !patrol->at_runs && !patrol->again;
    realm_arm(realm, &patrol->timer, patrol->resting ? ROUND_MS : PAGE_MS, read_page);
}

static void page_read(struct realm *realm, struct store_request *request)
{
    struct patrol *patrol = &realm->directory.patrol;
    patrol->after = request->more ? request->last : (struct key){0};
    struct share share = heirs_share(realm);
    struct store_request *batch = NULL;
    for (uint32_t i = 0; i < request->rows.count && !realm->stopping; i++) {
        const struct record *row = &request->rows.items[i];
        if (!is_ours(share, row)) continue;
        if (row->kind == RECORD_RUN) {
            inspect_run(realm, row);
        } else if (realm_is_gone(realm, row->claim.incarnation)) {
            if (!batch) batch = realm_batch(realm);
            batch->uses_reserve = true;
            store_delete(batch, key_of(row), row->version);
        }
    }
    if (batch)
        realm_store(realm, batch, turn_page, NULL);
    else
        turn_page(realm, NULL);
}

static void read_page(void *context, struct timer *timer)
{
    struct realm *realm = context;
    struct patrol *patrol = CONTAINER_OF(timer, struct patrol, timer);
    if (realm->stopping) return;
    if (!patrol->at_runs && patrol->after.size == 0) patrol->resting = patrol->again = false;
    struct store_request *scan = store_scan(patrol->at_runs ? key_runs() : key_claims(), PAGE_ROWS);
    scan->after = patrol->after;
    realm_store(realm, scan, page_read, NULL);
}

void patrol_init(struct realm *realm)
{
    realm->directory.patrol.resting = true;
}

void patrol_begin(struct realm *realm)
{
    struct patrol *patrol = &realm->directory.patrol;
    if (realm->shard != PATROL_SHARD) return;
    patrol->again = true;
    if (patrol->resting) realm_arm(realm, &patrol->timer, 0, read_page);
}
