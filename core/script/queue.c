/* Notices on their way to scripts, and the instructions that a shard can spare for them. */
#include <string.h>

#include "core/script/orders.h"

enum {
    NOTICES_MAX = 1 << 17,
    QUEUED_ORDER_BYTES_MAX = 4 << 20,
    DEPTH_MAX = 16,
    CHAINED_CALLS_MAX = 32,
    /* Scripts that answer each deal with another must not hold up the last player for ever. */
    RUNS_WHILE_EMPTY_MAX = 64,
};

#define RUNAWAY "an event is dropped: handlers go on causing each other's events"

/* An instance that asks for little is served even so, or a greedy neighbour could starve it. */
bool queue_has_allowance(struct realm *realm, struct instance *instance)
{
    const struct settings *settings = realm->settings;
    struct scripts *scripts = realm->scripts;
    struct playbook *playbook = &instance->scripts;
    if (scripts->allowance_ms != realm->now.ms) {
        int64_t most = settings->script_tick_instructions;
        int64_t ms = (int64_t)MIN(realm->now.ms - scripts->allowance_ms, 1000);
        scripts->allowance =
            MIN(MAX(scripts->allowance, -most) + most * settings->tick_hz * ms / 1000, most);
        scripts->allowance_ms = realm->now.ms;
    }
    if (playbook->second != realm->now.ms / 1000) playbook->spent_in_second = 0;
    playbook->second = realm->now.ms / 1000;
    return scripts->allowance > 0 || playbook->spent_in_second < settings->script_instructions;
}

void queue_charge(struct realm *realm, struct instance *instance, uint32_t instructions)
{
    realm->scripts->allowance -= instructions;
    instance->scripts.spent_in_second += instructions;
}

static size_t order_bytes(const struct notice *notice)
{
    return notice->order ? sizeof *notice->order + notice->order->size : 0;
}

void queue_release(struct realm *realm, struct playbook *playbook, struct notice *notice)
{
    scripts_unref(realm->scripts, &notice->function);
    playbook->order_bytes -= order_bytes(notice);
    free(notice->order);
}

static void count_drop(struct realm *realm, const char *complaint)
{
    realm->stats.script_events_dropped++;
    scripts_log(realm->scripts, LOG_ERROR, complaint);
}

static bool recurs(enum hook hook)
{
    return hook == HOOK_CREATURE_THINK || hook == HOOK_POSITION_CHANGED ||
           hook == HOOK_INSTANCE_TICK;
}

/* Timers and deals have limits of their own. */
static bool is_too_many(const struct playbook *playbook, const struct notice *notice)
{
    if (notice->order && playbook->order_bytes > QUEUED_ORDER_BYTES_MAX) return true;
    return !notice->function && playbook->queue.count - playbook->delivered >= NOTICES_MAX;
}

bool scripts_queue(struct realm *realm, struct instance *instance, struct notice notice)
{
    struct scripts *scripts = realm->scripts;
    struct playbook *playbook = &instance->scripts;
    if (scripts->call.instance) notice.depth = scripts->call.notice.depth + 1;
    playbook->order_bytes += order_bytes(&notice);

    if (playbook->behind && recurs(notice.hook)) {
        realm->stats.script_events_skipped++;
    } else if (is_too_many(playbook, &notice)) {
        count_drop(realm, "an event is dropped: the instance has too many waiting for scripts");
    } else if (notice.depth > DEPTH_MAX) {
        count_drop(realm, RUNAWAY);
    } else {
        *ARRAY_PUSH(&playbook->queue) = notice;
        return true;
    }
    queue_release(realm, playbook, &notice);
    return false;
}

static void forget_delivered(struct playbook *playbook)
{
    uint32_t left = playbook->queue.count - playbook->delivered;
    if (left > playbook->delivered) return;
    memmove(playbook->queue.items, playbook->queue.items + playbook->delivered,
            left * sizeof(struct notice));
    playbook->queue.count = left;
    playbook->delivered = 0;
}

/* So a handler owns the entity that its event is about. The new owner raises some events itself. */
static void deliver(struct realm *realm, const struct call *call)
{
    const struct notice *notice = &call->notice;
    struct entity *entity = notice->first ? grid_find(&call->instance->grid, notice->first) : NULL;
    if (entity && entity->reflected) {
        if (!recurs(notice->hook) && notice->hook != HOOK_ZONE_ENTER)
            orders_pass_on(realm, entity, notice);
    } else if (notice->hook != HOOK_ORDER) {
        calls_notify(realm, call);
    } else if (entity) {
        calls_run(realm, realm->scripts->call_method, call);
    }
}

/* A limit on depth alone would let a handler that causes several events run millions of times. So
 * the events that handlers cause share one budget. */
void scripts_run_queue(struct realm *realm, struct instance *instance)
{
    struct playbook *playbook = &instance->scripts;
    if (playbook->queue.count == 0 || !playbook_ready(realm, instance)) return;
    if (instance_deserted(instance) && playbook->runs_while_empty++ >= RUNS_WHILE_EMPTY_MAX) return;

    uint64_t chained_max = (uint64_t)realm->settings->script_instructions * CHAINED_CALLS_MAX;
    while (playbook->delivered < playbook->queue.count && queue_has_allowance(realm, instance)) {
        uint64_t before = playbook->spent_in_second;
        struct call call = {.instance = instance,
                            .notice = playbook->queue.items[playbook->delivered++]};
        playbook->timer_count -= call.notice.hook == HOOK_TIMER;
        if (call.notice.function)
            calls_run(realm, call.notice.function, &call);
        else if (call.notice.depth > 0 && playbook->chained >= chained_max)
            count_drop(realm, RUNAWAY);
        else
            deliver(realm, &call);
        queue_release(realm, playbook, &call.notice);
        if (call.notice.depth > 0) playbook->chained += playbook->spent_in_second - before;
    }

    bool behind = playbook->delivered < playbook->queue.count;
    realm->stats.script_delays += behind;
    if (behind && !playbook->behind)
        scripts_log(realm->scripts, LOG_WARNING,
                    "scripts have fallen behind: they need more than tick_instructions");
    if (!behind) playbook->chained = 0;
    playbook->behind = behind;
    forget_delivered(playbook);
}
