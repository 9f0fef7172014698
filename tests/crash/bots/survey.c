/* What clients see after logging in. Each bot counts what it owns, looks into its dungeon, and goes
 * to one of the shared maps, where the first to be sent there counts the ground. */
#include <string.h>

#include "perf/bench/units.h"
#include "tests/crash/bots/bot.h"
#include "tests/crash/bots/world.h"

/* An item that has not appeared by then is lost. */
#define LOAD_US_MAX (30 * SECOND)

static void count_belongings(struct bot *bot, census *seen)
{
    static const char *const containers[] = {"bag", "bank"};
    size_t count;
    const struct wr_item *items = wr_client_items(bot->client, &count);
    for (size_t i = 0; i < count; i++)
        *ARRAY_PUSH(seen) =
            (struct holding){items[i].id, items[i].count, bot_container(bot, items[i].container)};
    for (size_t i = 0; i < 2; i++) {
        struct place purse = bot_purse(bot, containers[i]);
        *ARRAY_PUSH(seen) =
            (struct holding){purse.owner, wr_client_gold(bot->client, containers[i]), purse};
    }
}

/* The ids are the server's to choose, but not the amounts. */
static void open_accounts(struct bot *bot)
{
    struct ledger *ledger = &bot->troupe->ledger;
    struct place bag = bot_container(bot, "bag");
    struct place purse = bot_purse(bot, "bag"), bank_purse = bot_purse(bot, "bank");
    size_t count;
    const struct wr_item *items = wr_client_items(bot->client, &count);
    if (count != WORLD_RELICS + 1) bot_complain(bot, "a new character", "the wrong starting items");
    for (size_t i = 0; i < count; i++) {
        bool stack = strcmp(items[i].type, WORLD_STACK) == 0;
        ledger_enter(ledger, (struct holding){items[i].id, stack ? WORLD_STACK_COUNT : 1, bag},
                     stack ? HOLDING_STACK : HOLDING_RELIC);
    }
    ledger_enter(ledger, (struct holding){purse.owner, WORLD_GOLD, purse}, HOLDING_PURSE);
    ledger_enter(ledger, (struct holding){bank_purse.owner, 0, bank_purse}, HOLDING_PURSE);
}

/* Nothing tells a client that a sector has been read, except that its items appear. */
static bool ground_has_loaded(const struct bot *bot, const struct place *ground)
{
    if (wr_now_us() - bot->arrived_us > LOAD_US_MAX) return true;
    const struct entry *entry;
    TABLE_EACH (entry, &bot->troupe->ledger.entries)
        if (place_equal(&entry->holding.place, ground) &&
            !wr_view_find(bot->client, entry->holding.id))
            return false;
    return true;
}

static bool count_ground(struct bot *bot, census *seen)
{
    struct place ground = bot_ground(bot);
    if (!ground_has_loaded(bot, &ground)) return false;
    uint32_t cursor = 0;
    for (const struct wr_entity *entity; (entity = wr_view_next(bot->client, &cursor));)
        if (entity->kind == WR_ENTITY_ITEM)
            *ARRAY_PUSH(seen) = (struct holding){entity->id, entity->count, ground};
    return true;
}

/* If not, it sets out. */
static bool is_on(struct bot *bot, const char *map)
{
    bool there = strcmp(wr_client_map(bot->client)->name, map) == 0;
    if (!there) bot_travel(bot, map);
    return there;
}

void survey_step(struct bot *bot)
{
    struct troupe *troupe = bot->troupe;
    size_t index = (size_t)(bot - troupe->bots);
    switch (bot->stop) {
    case STOP_LOGIN:
        if (!ledger_find(&troupe->ledger, bot->character)) open_accounts(bot);
        count_belongings(bot, &troupe->seen);
        break;
    case STOP_DUNGEON:
        if (!is_on(bot, world_maps[WORLD_DUNGEON]) || !count_ground(bot, &troupe->seen)) return;
        break;
    case STOP_SHARED:
        if (!is_on(bot, world_maps[index % WORLD_SHARED_MAPS])) return;
        if (index < WORLD_SHARED_MAPS && !count_ground(bot, &troupe->seen)) return;
        break;
    case STOP_DONE: return;
    }
    bot->stop++;
}
