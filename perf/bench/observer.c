#include "perf/bench/observer.h"

#include <inttypes.h>

#include "core/base/cursor.h"
#include "core/base/memory.h"
#include "net/codec/codec.h"
#include "perf/bench/horizon.h"
#include "perf/bench/say.h"
#include "perf/bench/swarm.h"
#include "perf/bench/vanishing.h"
#include "perf/bench/world.h"

enum { ERRORS_SAID_MAX = 5 };

/* In place of an input's number, for a bot whose inputs are not being timed. */
#define UNTIMED UINT32_MAX

struct observer {
    struct bot *bot;
    struct horizon *horizon; /* NULL unless it explores. */
    uint64_t anomalies;
    /* NULL unless it times only its own sector, since a budget makes the others late by design.
     * Each bot's course, as it was last shown. */
    struct course *courses;
    struct cut cut;          /* Of the workload's own map. */
    struct rect map_sectors; /* The same. */
    struct cell sector;      /* Its own, as of its last frame. */
    uint32_t seen[];         /* For each bot in view, the number of its first input not yet seen. */
};

struct observer *observer_new(struct bot *bot)
{
    size_t seen_bytes = bot->swarm->count * sizeof(uint32_t);
    struct observer *observer = memory_new(1, sizeof *observer + seen_bytes);
    const struct options *options = bot->swarm->options;
    int32_t side = world_side_tiles(options);
    observer->bot = bot;
    if (options->budget_bytes && !bot->in_town)
        observer->courses = memory_new(bot->swarm->count, sizeof *observer->courses);
    observer->cut = options->cut;
    observer->map_sectors = rect_sectors((struct rect){0, 0, side, side});
    if (options->workload->plot == PLOT_EXPLORE) observer->horizon = NEW(struct horizon);
    return observer;
}

void observer_free(struct observer *observer)
{
    if (!observer) return;
    free(observer->courses);
    free(observer->horizon);
    free(observer);
}

/* NULL for the observer itself, and for whatever is not a bot of this run. */
static const struct bot *other_bot(const struct observer *observer, const struct wr_entity *entity)
{
    const struct bot *bot = table_get(&observer->bot->swarm->by_id, entity->id);
    return bot == observer->bot ? NULL : bot;
}

struct position observer_reckon(const struct wr_entity *entity, uint32_t tick)
{
    struct wr_position at = wr_entity_position(entity, tick);
    return (struct position){at.x, at.y, at.z};
}

/* Each move to another sector comes with a new origin. */
static struct cell sector_of(const struct wr_entity *entity)
{
    return position_sector((struct position){entity->origin.x, entity->origin.y, 0});
}

static bool is_timed(const struct observer *observer, struct cell sector)
{
    return !observer->courses || cell_equal(sector, observer->sector);
}

/* Notes its new course. No event tells of a bot that walks straight out of a sector, so only its
 * old course can say that it has been away. */
static bool has_been_away(struct observer *observer, const struct bot *other,
                          const struct wr_entity *entity, uint32_t tick)
{
    if (!observer->courses) return false;
    struct course old = observer->courses[other->index];
    observer->courses[other->index] = (struct course){
        observer_reckon(entity, tick), tick, motion_velocity(entity->heading, entity->speed)};
    struct position was = motion_reckon(old.origin, old.velocity, (int32_t)(tick - 1 - old.tick));
    return !is_timed(observer, position_sector(was));
}

static bool is_over_a_border(const struct observer *observer, const struct wr_entity *entity)
{
    return cut_zones(observer->cut) > 1 && !observer->bot->in_town &&
           cut_zone_at(observer->cut, observer->map_sectors, sector_of(entity)) !=
               cut_zone_at(observer->cut, observer->map_sectors, observer->sector);
}

/* Times every input before `until`: one that was superseded has waited for its successor. */
static void time_inputs(struct observer *observer, const struct bot *other,
                        const struct wr_entity *entity, uint32_t until)
{
    struct swarm *swarm = observer->bot->swarm;
    struct tally *tally = &swarm->tally;
    for (uint32_t *seen = &observer->seen[other->index]; *seen < until; ++*seen) {
        uint64_t due_us = inputs_at(&other->inputs, *seen)->due_us;
        if (!window_contains(swarm->window, due_us)) continue;
        uint64_t waited_us = wr_now_us() - due_us;
        histogram_add(observer->bot->in_town ? &tally->town_us : &tally->latency_us, waited_us);
        if (is_over_a_border(observer, entity)) histogram_add(&tally->across_us, waited_us);
        if (window_contains(swarm->rush, due_us)) histogram_add(&tally->rush_us, waited_us);
    }
}

/* Only inputs made from now on are timed, so being chosen does not depend on being fast. */
static void on_spawn(struct observer *observer, const struct wr_entity *entity)
{
    const struct bot *other = other_bot(observer, entity);
    if (other) observer->seen[other->index] = observer->courses ? UNTIMED : other->inputs.count;
    if (observer->horizon && entity->kind == WR_ENTITY_ITEM)
        horizon_see_item(observer->horizon, entity);
}

static void on_change(struct observer *observer, const struct wr_entity *entity, uint32_t tick)
{
    const struct bot *other = other_bot(observer, entity);
    if (!other) return;
    uint32_t *seen = &observer->seen[other->index];
    bool returns = has_been_away(observer, other, entity, tick);
    if (!is_timed(observer, sector_of(entity)))
        *seen = UNTIMED;
    else if (returns || *seen == UNTIMED)
        *seen = other->inputs.count;
    else
        time_inputs(observer, other, entity,
                    inputs_shown_by(&other->inputs, *seen, entity->heading));
}

static void on_despawn(const struct bot *bot, const struct wr_entity *entity)
{
    struct tally *tally = &bot->swarm->tally;
    const struct bot *other = table_get(&bot->swarm->by_id, entity->id);
    if (!other || !vanishing_is_false(bot, other, entity)) return;
    if (tally->false_despawns++ < ERRORS_SAID_MAX)
        say("bot %u, tick %u: bot %u vanished from well inside its view", bot->index,
            wr_view_tick(bot->link.client), other->index);
    tally->view_errors++;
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
        if (other && is_timed(observer, sector_of(entity)))
            time_inputs(observer, other, entity, other->inputs.count);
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

static void follow_self(struct observer *observer)
{
    const struct wr_entity *self = wr_view_self(observer->bot->link.client);
    if (!self || cell_equal(sector_of(self), observer->sector)) return;
    observer->sector = sector_of(self);
    if (!observer->courses) return;
    for (uint32_t i = 0; i < observer->bot->swarm->count; i++) observer->seen[i] = UNTIMED;
}

static void on_frame(struct observer *observer)
{
    const struct bot *bot = observer->bot;
    follow_self(observer);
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

static uint32_t varint_bytes(uint32_t number)
{
    uint8_t bytes[VARINT_BYTES_MAX];
    struct writer writer = {.bytes = bytes, .capacity = sizeof bytes};
    write_varint(&writer, number);
    return (uint32_t)writer.size;
}

static uint32_t with_length(uint32_t size)
{
    return varint_bytes(size) + size;
}

static uint32_t truth_message_bytes(uint32_t entities, uint32_t stale)
{
    enum { TYPE_AND_TICK_BYTES = 5 };
    return with_length(TYPE_AND_TICK_BYTES + with_length(entities * TRUTH_ENTITY_BYTES) +
                       varint_bytes(stale));
}

static void on_check(struct bot *bot, const struct wr_event *event)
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
    tally->view_positions += event->check.positions;
    bot->bytes.checks +=
        truth_message_bytes(event->check.entities, event->check.entities - event->check.positions);
    count_walkers(bot);
}

static bool is_news_of_a_bot(const struct swarm *swarm, const struct wr_event *event)
{
    bool is_news = event->type == WR_EVENT_SPAWN || event->type == WR_EVENT_CHANGE ||
                   event->type == WR_EVENT_DESPAWN;
    return is_news && table_get(&swarm->by_id, event->update.entity->id);
}

void observer_see(struct observer *observer, const struct wr_event *event)
{
    struct swarm *swarm = observer->bot->swarm;
    if (swarm->halted && is_news_of_a_bot(swarm, event)) swarm->stirred_us = wr_now_us();
    switch (event->type) {
    case WR_EVENT_SPAWN: on_spawn(observer, event->update.entity); break;
    case WR_EVENT_CHANGE: on_change(observer, event->update.entity, event->update.tick); break;
    case WR_EVENT_DESPAWN: on_despawn(observer->bot, event->update.entity); break;
    case WR_EVENT_FRAME: on_frame(observer); break;
    case WR_EVENT_VIEW_CHECKED: on_check(observer->bot, event); break;
    default: break;
    }
}
