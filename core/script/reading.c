/* Reads a group's variables: once, or on a map that is cut, whenever they may have changed. */
#include "core/script/host.h"

enum { READ_RETRY_MS = 1000, REREAD_PAUSE_MS = 50 };

static void page_read(struct realm *realm, struct store_request *request);

static void read_page(struct realm *realm, struct playbook *playbook, struct key after)
{
    playbook->read = store_scan(key_variables_of(&playbook->variables.place), STORE_SCAN_ROWS_MAX);
    playbook->read->after = after;
    realm_store(realm, playbook->read, page_read, playbook);
}

static void begin_read(struct realm *realm, struct playbook *playbook)
{
    timer_cancel(&playbook->reread);
    playbook->doubted = false;
    variables_begin_scan(&playbook->variables);
    read_page(realm, playbook, (struct key){0});
}

/* A shard that has no session left may already have said that its shutdown is done. */
static void reread(void *context, struct timer *timer)
{
    struct realm *realm = context;
    if (realm->stopping && realm->sessions.count == 0) return;
    begin_read(realm, CONTAINER_OF(timer, struct playbook, reread));
}

static void plan_reread(struct realm *realm, struct playbook *playbook)
{
    if (!playbook->ready || !playbook->doubted || playbook->read || timer_armed(&playbook->reread))
        return;
    uint64_t due_ms = MAX(playbook->next_read_ms, realm->now.ms);
    realm_arm(realm, &playbook->reread, due_ms - realm->now.ms, reread);
}

static void end_read(struct realm *realm, struct playbook *playbook, enum store_status status)
{
    bool whole = status == STORE_OK;
    if (!whole)
        realm_log(realm, LOG_ERROR, "cannot read the variables of \"%s\": %s",
                  playbook->variables.place.label, store_status_name(status));
    variables_end_scan(&playbook->variables, whole);
    playbook->read = NULL;
    playbook->ready |= whole;
    playbook->doubted |= !whole;
    playbook->next_read_ms = realm->now.ms + (whole ? REREAD_PAUSE_MS : READ_RETRY_MS);
    plan_reread(realm, playbook);
}

/* There is a second page only if several shards each made new variables at once. */
static void page_read(struct realm *realm, struct store_request *request)
{
    struct playbook *playbook = request->owner;
    if (!playbook) return;
    bool answered = request->status == STORE_OK;
    for (uint32_t i = 0; answered && i < request->rows.count; i++)
        variables_load(&playbook->variables, &request->rows.items[i]);
    for (uint32_t i = 0; answered && i < request->damaged.count; i++)
        variables_load_damaged(&playbook->variables, &request->damaged.items[i]);
    if (answered && request->more)
        read_page(realm, playbook, request->last);
    else
        end_read(realm, playbook, request->status);
}

bool playbook_ready(struct realm *realm, struct instance *instance)
{
    struct playbook *playbook = &instance->first_floor->scripts;
    if (playbook->ready || playbook->read || realm->now.ms < playbook->next_read_ms)
        return playbook->ready;
    if (cut_zones(instance->map->cut) > 0) playbook->variables.clock = &realm->scripts->versions;
    begin_read(realm, playbook);
    return false;
}

void playbook_doubt(struct realm *realm, struct instance *instance)
{
    struct playbook *playbook = &instance->first_floor->scripts;
    playbook->doubted = true;
    plan_reread(realm, playbook);
}
