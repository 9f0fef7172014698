/* Resets a run that this server does not have, by ending it in the store. The server that has it
 * gives no seat without first writing that record, so exactly one of the two succeeds, and it need
 * not be told. */
#include "core/directory/copy.h"

struct reset {
    struct list link;
    struct mail answer;
};

static void finish(struct realm *realm, struct reset *reset, enum result result)
{
    reset->answer.result = result;
    realm_post(realm, reset->answer.session.shard, reset->answer);
    list_remove(&reset->link);
    free(reset);
}

static void runs_ended(struct realm *realm, struct store_request *request)
{
    for (uint32_t i = 0; request->status == STORE_OK && i < request->ops.count; i++)
        sweeps_add(realm, &request->ops.items[i].record);
    finish(realm, request->owner,
           request->status == STORE_CONFLICT ? RESULT_BUSY : result_of(request->status));
}

static void runs_read(struct realm *realm, struct store_request *request)
{
    enum result result = request->more ? RESULT_BUSY : result_of(request->status);
    struct store_request *batch = realm_batch(realm);
    batch->uses_reserve = true;
    for (uint32_t i = 0; i < request->rows.count; i++) {
        struct record run = request->rows.items[i];
        if (run.run.expires_wall_ms == 0) result = RESULT_BUSY;
        if (run.run.expires_wall_ms <= RUN_RESET_WALL_MS) continue;
        run.run.expires_wall_ms = RUN_RESET_WALL_MS;
        run.version++;
        store_put(batch, &run, run.version - 1);
    }
    if (result == RESULT_OK && batch->ops.count > 0) {
        realm_store(realm, batch, runs_ended, request->owner);
        return;
    }
    store_request_free(batch);
    finish(realm, request->owner, result);
}

void resets_begin(struct realm *realm, const struct mail *answer)
{
    struct reset *reset = NEW(struct reset);
    reset->answer = *answer;
    list_append(&realm->directory.resets, &reset->link);
    struct key prefix = key_runs_of(answer->reset.group->label, answer->reset.owner);
    realm_store(realm, store_scan(prefix, STORE_BATCH_OPS_MAX), runs_read, reset);
}

void resets_free(struct realm *realm)
{
    LIST_EACH_SAFE (link, &realm->directory.resets) free(CONTAINER_OF(link, struct reset, link));
}
