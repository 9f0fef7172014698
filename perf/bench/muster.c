#include "perf/bench/muster.h"

#include "perf/bench/observer.h"
#include "perf/bench/roll.h"
#include "perf/bench/say.h"
#include "perf/bench/units.h"

/* Many times what news takes to cross a border. */
#define QUIET_US (500 * MS)

struct muster {
    struct swarm *swarm;
    uint16_t *stops; /* The sequence of each bot's. */
    struct stand *stands;
    ARRAY(struct testimony) testimonies;
};

/* The store does not say where in a dungeon a character was. */
static bool takes_part(const struct bot *bot)
{
    const struct wr_client *client = bot->link.client;
    return wr_client_state(client) == WR_STATE_WORLD && !bot->stalls &&
           wr_client_map(client)->kind != WR_MAP_PRIVATE;
}

struct muster *muster_call(struct swarm *swarm)
{
    struct muster *muster = NEW(struct muster);
    muster->swarm = swarm;
    muster->stops = memory_new(swarm->count, sizeof *muster->stops);
    muster->stands = memory_new(swarm->count, sizeof *muster->stands);
    swarm->halted = true;
    for (struct bot *bot = swarm->bots; bot < swarm->bots + swarm->count; bot++) {
        bot_cancel_chores(bot);
        if (!takes_part(bot)) continue;
        muster->stops[bot->index] = (uint16_t)wr_stop(bot->link.client);
        wire_send(swarm->wire, &bot->link);
    }
    swarm->stirred_us = wr_now_us();
    return muster;
}

bool muster_has_halted(const struct muster *muster)
{
    const struct swarm *swarm = muster->swarm;
    for (const struct bot *bot = swarm->bots; bot < swarm->bots + swarm->count; bot++) {
        const struct wr_ack *ack = wr_client_ack(bot->link.client);
        if (takes_part(bot) && !(ack && ack->sequence == muster->stops[bot->index])) return false;
    }
    return true;
}

/* In a slow sector, one that is shown standing may have walked since. */
static bool has_seen_stop(const struct bot *bot, const struct bot *other,
                          const struct wr_entity *entity)
{
    uint32_t last_step = wr_client_ack(other->link.client)->tick - 1;
    return entity->speed == 0 &&
           (wr_view_tier(bot->link.client) == 0 || (int32_t)(entity->origin_tick - last_step) >= 0);
}

static bool sees_a_walker(const struct bot *bot)
{
    const struct wr_entity *entity;
    for (uint32_t cursor = 0; (entity = wr_view_next(bot->link.client, &cursor));) {
        const struct bot *other = table_get(&bot->swarm->by_id, entity->id);
        if (other && takes_part(other) && !has_seen_stop(bot, other, entity)) return true;
    }
    return false;
}

bool muster_is_still(const struct muster *muster)
{
    const struct swarm *swarm = muster->swarm;
    if (wr_now_us() - swarm->stirred_us < QUIET_US || !muster_has_halted(muster)) return false;
    for (const struct bot *bot = swarm->bots; bot < swarm->bots + swarm->count; bot++)
        if (bot->observer && takes_part(bot) && sees_a_walker(bot)) return false;
    return true;
}

static struct testimony testimony_of(const struct bot *bot)
{
    const struct wr_client *client = bot->link.client;
    struct testimony testimony = {.bot = bot->index,
                                  .radius_sectors = wr_client_map(client)->view_radius};
    const struct wr_entity *entity;
    for (uint32_t cursor = 0; (entity = wr_view_next(client, &cursor));) {
        const struct bot *other = table_get(&bot->swarm->by_id, entity->id);
        if (!other) continue;
        *ARRAY_PUSH(&testimony.sightings) = (struct sighting){
            other->index, observer_reckon(entity, wr_view_tick(client)), entity->speed > 0};
    }
    return testimony;
}

void muster_testify(struct muster *muster)
{
    const struct swarm *swarm = muster->swarm;
    for (const struct bot *bot = swarm->bots; bot < swarm->bots + swarm->count; bot++) {
        if (!takes_part(bot)) continue;
        muster->stands[bot->index].instance = wr_client_map(bot->link.client)->instance;
        if (bot->observer) *ARRAY_PUSH(&muster->testimonies) = testimony_of(bot);
    }
}

static bool read_position(struct store *store, const struct bot *bot, struct position *at)
{
    uint64_t account = wr_client_session(bot->link.client)->account;
    struct store_request *get = store_get(key_character(account, bot->character));
    store->call(store, get);
    enum store_status status = get->status;
    if (status == STORE_OK) *at = get->rows.items[0].character.location.at;
    store_request_free(get);
    return status == STORE_OK ||
           FAIL("cannot read the character of bot %u: %s", bot->index, store_status_name(status));
}

static void count_roll(struct tally *tally, uint32_t bot, struct roll roll)
{
    uint32_t errors = roll.missing + roll.misplaced + roll.ghosts;
    if (errors > 0 && tally->rest_errors < TROUBLES_SAID_MAX)
        say("bot %u, at rest: of %u bots, %u are missing and %u misplaced; %u are ghosts", bot,
            roll.expected, roll.missing, roll.misplaced, roll.ghosts);
    tally->rest_sightings += roll.expected;
    tally->rest_errors += errors;
    tally->view_errors += errors;
}

bool muster_judge(struct muster *muster, struct store *store)
{
    struct swarm *swarm = muster->swarm;
    for (uint32_t i = 0; i < swarm->count; i++) {
        struct stand *stand = &muster->stands[i];
        if (stand->instance && !read_position(store, &swarm->bots[i], &stand->at)) return false;
    }
    for (uint32_t i = 0; i < muster->testimonies.count; i++) {
        const struct testimony *testimony = &muster->testimonies.items[i];
        count_roll(&swarm->tally, testimony->bot,
                   roll_call(testimony, muster->stands, swarm->count));
    }
    return true;
}

void muster_free(struct muster *muster)
{
    if (!muster) return;
    for (uint32_t i = 0; i < muster->testimonies.count; i++)
        free(muster->testimonies.items[i].sightings.items);
    free(muster->testimonies.items);
    free(muster->stands);
    free(muster->stops);
    free(muster);
}
