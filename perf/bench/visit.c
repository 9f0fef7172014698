#include "perf/bench/visit.h"

#include "core/base/id.h"
#include "perf/bench/loot.h"
#include "perf/bench/swarm.h"
#include "perf/bench/units.h"

#define STALL_RETRY_US (100 * MS)

void visit_begin(struct bot *bot)
{
    struct visit *visit = &bot->visit;
    visit->resumes = visit->ending == ENDING_HANG_UP || visit->ending == ENDING_STALL;
    visit->ending = (enum ending)((bot->index + visit->number++) % ENDINGS);
    bot->link.narrow = visit->ending == ENDING_STALL;
}

void visit_arrive(struct bot *bot, const struct wr_map *map)
{
    struct swarm *swarm = bot->swarm;
    uint32_t shard = id_shard(map->instance, swarm->options->cores);
    swarm->tally.soak.crossings += bot->journey.begun && shard != bot->visit.shard;
    bot->visit.shard = shard;
    if (bot->churn != CHURN_RETURNING) return;
    swarm->tally.soak.resumes += bot->visit.resumes;
    loot_reconcile(bot);
}

bool visit_is_at_home(const struct bot *bot)
{
    return wr_client_map(bot->link.client)->kind == WR_MAP_OPEN;
}

static void begin_leaving(struct bot *bot)
{
    bot->swarm->churning += bot->churn == CHURN_NONE;
    bot->churn = CHURN_LEAVING;
}

/* Alone in a dungeon, it would be sent too little to fall behind. */
static void stall(struct bot *bot)
{
    if (bot->journey.begun || !visit_is_at_home(bot)) {
        bot_schedule(bot, CHORE_STEP_OUT, wr_now_us() + STALL_RETRY_US);
        return;
    }
    begin_leaving(bot);
    bot_schedule(bot, CHORE_TRAVEL, NEVER);
    wire_stop_reading(bot->swarm->wire, &bot->link);
}

void visit_end(struct bot *bot)
{
    enum ending ending = bot->visit.ending;
    if (ending == ENDING_STALL) {
        stall(bot);
        return;
    }
    begin_leaving(bot);
    bot_rest(bot);
    if (ending == ENDING_LOGOUT) {
        wr_logout(bot->link.client);
        return;
    }
    wire_send(bot->swarm->wire, &bot->link);
    wire_drop(&bot->link, ending == ENDING_RESET);
}

static bool is_as_planned(const struct bot *bot, uint16_t reason)
{
    enum ending ending = bot->visit.ending;
    if (bot->churn != CHURN_LEAVING) return false;
    if (ending == ENDING_STALL && reason == WR_CLOSE_SLOW_READER) return true;
    return reason == (ending == ENDING_LOGOUT ? WR_CLOSE_LOGGED_OUT : WR_CLOSE_LOST);
}

bool visit_take_close(struct bot *bot, uint16_t reason)
{
    struct swarm *swarm = bot->swarm;
    /* The server's patience is so short that on a busy machine any bot can be too slow. */
    if (is_as_planned(bot, reason))
        swarm->tally.soak.endings[bot->visit.ending]++;
    else if (reason == WR_CLOSE_SLOW_READER)
        swarm->tally.soak.fell_behind++;
    else
        return false;
    begin_leaving(bot);
    bot_rest(bot);
    swarm->travelling -= bot->journey.begun;
    bot->journey.begun = false;
    return true;
}
