#include "perf/bench/observer.h"

#include <inttypes.h>

#include "core/base/cursor.h"
#include "core/base/memory.h"
#include "net/codec/codec.h"
#include "perf/bench/horizon.h"
#include "perf/bench/say.h"
#include "perf/bench/swarm.h"

enum { ERRORS_SAID_MAX = 5 };

struct observer {
    struct bot *bot;
    struct horizon *horizon; /* NULL unless it explores. */
    uint64_t anomalies;
    uint32_t seen[]; /* For each bot in view, the number of its first input not yet seen. */
};

struct observer *observer_new(struct bot *bot)
{
    size_t seen_bytes = bot->swarm->count * sizeof(uint32_t);
    struct observer *observer = memory_new(1, sizeof *observer + seen_bytes);
    observer->bot = bot;
    if (bot->swarm->options->workload->plot == PLOT_EXPLORE)
        observer->horizon = NEW(struct horizon);
    return observer;
}

void observer_free(struct observer *observer)
{
    if (observer) free(observer->horizon);
    free(observer);
}

/* NULL for the observer itself, and for whatever is not a bot of this run. */
static const struct bot *other_bot(const struct observer *observer, const struct wr_entity *entity)
{
    const struct bot *bot = table_get(&observer->bot->swarm->by_id, entity->id);
    return bot == observer->bot ? NULL : bot;
}

/* Times every input before `until`: one that was superseded has waited for its successor. */
static void time_inputs(struct observer *observer, const struct bot *other, uint32_t until)
{
    struct swarm *swarm = observer->bot->swarm;
    for (uint32_t *seen = &observer->seen[other->index]; *seen < until; ++*seen) {
        uint64_t due_us = inputs_at(&other->inputs, *seen)->due_us;
        if (!window_contains(swarm->window, due_us)) continue;
        uint64_t waited_us = wr_now_us() - due_us;
        histogram_add(&swarm->tally.latency_us, waited_us);
        if (window_contains(swarm->rush, due_us)) histogram_add(&swarm->tally.rush_us, waited_us);
    }
}

/* Only inputs made from now on are timed, so being chosen does not depend on being fast. */
static void on_spawn(struct observer *observer, const struct wr_entity *entity)
{
    const struct bot *other = other_bot(observer, entity);
    if (other) observer->seen[other->index] = other->inputs.count;
    if (observer->horizon && entity->kind == WR_ENTITY_ITEM)
        horizon_see_item(observer->horizon, entity);
}

static void on_change(struct observer *observer, const struct wr_entity *entity)
{
    const struct bot *other = other_bot(observer, entity);
    if (!other) return;
    uint32_t seen = observer->seen[other->index];
    time_inputs(observer, other, inputs_shown_by(&other->inputs, seen, entity->heading));
}

void observer_time_unseen(struct observer *observer)
{
    const struct wr_client *client = observer->bot->link.client;
    struct tally *tally = &observer->bot->swarm->tally;
    if (wr_client_state(client) != WR_STATE_WORLD) return;
    if (observer->horizon)
        horizon_time_awaited(observer->horizon, observer->bot->swarm->window, &tally->load_us);
    uint64_t samples = tally->latency_us.count;
    const struct wr_entity *entity;
    for (uint32_t cursor = 0; (entity = wr_view_next(client, &cursor));) {
        const struct bot *other = other_bot(observer, entity);
        if (other) time_inputs(observer, other, other->inputs.count);
    }
    tally->latency_unseen += tally->latency_us.count - samples;
}

static void count_anomalies(struct observer *observer)
{
    const struct bot *bot = observer->bot;
    uint64_t fresh = wr_client_stats(bot->link.client)->anomalies - observer->anomalies;
    if (fresh == 0) return;
    if (bot->swarm->tally.view_errors < ERRORS_SAID_MAX)
        say("bot %u, tick %u: %" PRIu64 " records contradict its view", bot->index,
            wr_view_tick(bot->link.client), fresh);
    observer->anomalies += fresh;
    bot->swarm->tally.view_errors += fresh;
}

static void on_frame(struct observer *observer)
{
    const struct bot *bot = observer->bot;
    count_anomalies(observer);
    if (observer->horizon)
        horizon_update(observer->horizon, bot->link.client, bot->swarm->window,
                       &bot->swarm->tally.load_us);
}

static void count_walkers(const struct bot *bot)
{
    struct swarm *swarm = bot->swarm;
    const struct wr_entity *entity;
    for (uint32_t cursor = 0; (entity = wr_view_next(bot->link.client, &cursor));) {
        if (!table_get(&swarm->by_id, entity->id)) continue;
        swarm->tally.view_bots++;
        swarm->tally.view_bots_walking += entity->speed > 0;
    }
}

static uint32_t with_length(uint32_t size)
{
    uint8_t bytes[VARINT_BYTES_MAX];
    struct writer length = {.bytes = bytes, .capacity = sizeof bytes};
    write_varint(&length, size);
    return (uint32_t)length.size + size;
}

static uint32_t truth_message_bytes(uint32_t entities)
{
    enum { TYPE_AND_TICK_BYTES = 5 };
    return with_length(TYPE_AND_TICK_BYTES + with_length(entities * TRUTH_ENTITY_BYTES));
}

static void on_check(const struct bot *bot, const struct wr_event *event)
{
    struct tally *tally = &bot->swarm->tally;
    if (event->check.differences > 0 && tally->view_errors < ERRORS_SAID_MAX)
        say("bot %u, tick %u: of %u entities, %u are missing and %u misplaced; %u are ghosts",
            bot->index, event->check.tick, event->check.entities, event->check.missing,
            event->check.misplaced, event->check.extra);
    tally->views_checked++;
    tally->views_silent += event->check.tick != wr_view_tick(bot->link.client);
    tally->view_errors += event->check.differences;
    tally->view_entities += event->check.entities;
    tally->check_bytes += truth_message_bytes(event->check.entities);
    count_walkers(bot);
}

void observer_see(struct observer *observer, const struct wr_event *event)
{
    switch (event->type) {
    case WR_EVENT_SPAWN: on_spawn(observer, event->update.entity); break;
    case WR_EVENT_CHANGE: on_change(observer, event->update.entity); break;
    case WR_EVENT_FRAME: on_frame(observer); break;
    case WR_EVENT_VIEW_CHECKED: on_check(observer->bot, event); break;
    default: break;
    }
}
