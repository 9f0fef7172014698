/* Unless mail is late, what is said on a cut map is heard by all who stay within earshot, whichever
 * zones have them meanwhile. chat.c sees to it that nobody hears it twice. */
#include "core/base/tick.h"
#include "core/instance/broadcast.h"
#include "core/zone/zone.h"
#include "tests/sim/checks.h"
#include "tests/sim/lines.h"
#include "tests/sim/mail.h"
#include "tests/sim/past.h"

TAP(broadcast_tiles);

enum { BEFORE_TICKS = 3, AFTER_TICKS = 4 };

struct saying {
    uint32_t line, zone;
    uint64_t instance, tick;
    struct rect tiles; /* A square that is all within earshot. */
};

static ARRAY(struct saying) sayings[SIM_SERVERS_MAX];

void tap_broadcast_tiles(struct realm *realm, const struct instance *instance,
                         struct position centre, uint32_t range_tiles,
                         const struct message *message, const struct player *except)
{
    const struct line *line =
        message->type == MESSAGE_HEARD ? lines_read(message->heard.text) : NULL;
    if (line && instance->zone && instance->tick >= BEFORE_TICKS) {
        struct rect tiles = rect_around(position_tile(centre), (int32_t)range_tiles * 7 / 10 - 1);
        *ARRAY_PUSH(&sayings[sim_running()->number]) = (struct saying){
            line->number, instance->zone->number, instance->id, instance->tick, tiles};
    }
    real_broadcast_tiles(realm, instance, centre, range_tiles, message, except);
}

static void check_heard(const struct census *census, const struct saying *saying, uint64_t tick)
{
    uint64_t first = saying->tick - BEFORE_TICKS;
    if (!mail_prompt_since(census->server, first)) return;
    for (uint32_t i = 0; i < census->sessions.count; i++) {
        const struct session *session = census->sessions.items[i];
        const struct past *past = past_of(census->server, session->character.id);
        if (session_is_leaving(session) || session->stage != STAGE_WORLD ||
            !past_stayed(past, saying->instance, saying->tiles, first, tick))
            continue;
        REQUIRE(chat_has_heard(past->id, saying->line),
                "character %" PRIu64 " misses line %u, which was said within earshot", past->id,
                saying->line);
        if (past_latest(past)->zone != saying->zone) TALLY(lines_over_borders);
    }
}

static void take_census(const struct census *census)
{
    __typeof__(*sayings) *all = &sayings[census->server->number];
    uint64_t tick = tick_at(census->server->network.now.ms, sim.rig->game.tick_hz);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        if (tick < all->items[i].tick + AFTER_TICKS)
            all->items[kept++] = all->items[i];
        else
            check_heard(census, &all->items[i], tick);
    }
    all->count = kept;
}

static void forget(const struct rig *server)
{
    free(sayings[server->number].items);
    memset(&sayings[server->number], 0, sizeof *sayings);
}

const struct check earshot_check = {.census = take_census, .forget = forget};
