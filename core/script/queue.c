/* Notices on their way to scripts, and the instructions that a shard can spare for them. */
#include <string.h>

#include "core/script/host.h"

enum {
    NOTICES_MAX = 1 << 17,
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

static void drop(struct realm *realm, struct notice *notice, const char *complaint)
{
    realm->stats.script_events_dropped++;
    scripts_unref(realm->scripts, &notice->function);
    scripts_log(realm->scripts, LOG_ERROR, complaint);
}

static bool recurs(enum hook hook)
{
    return hook == HOOK_CREATURE_THINK || hook == HOOK_POSITION_CHANGED ||
           hook == HOOK_INSTANCE_TICK;
}

void scripts_queue(struct realm *realm, struct instance *instance, struct notice notice)
{
    struct scripts *scripts = realm->scripts;
    struct playbook *playbook = &instance->scripts;
    if (scripts->call.instance) notice.depth = scripts->call.notice.depth + 1;

    /* Timers and deals have limits of their own. */
    if (playbook->behind && recurs(notice.hook))
        realm->stats.script_events_skipped++;
    else if (!notice.function && playbook->queue.count - playbook->delivered >= NOTICES_MAX)
        drop(realm, &notice, "an event is dropped: the instance has too many waiting for scripts");
    else if (notice.depth > DEPTH_MAX)
        drop(realm, &notice, RUNAWAY);
    else
        *ARRAY_PUSH(&playbook->queue) = notice;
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
        else if (call.notice.depth == 0 || playbook->chained < chained_max)
            calls_notify(realm, &call);
        else
            drop(realm, &call.notice, RUNAWAY);
        scripts_unref(realm->scripts, &call.notice.function);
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
