/* What a bot does in play. It chooses from the ledger, and never from what it has been shown. */
#include <string.h>

#include "core/base/check.h"
#include "tests/crash/bots/bot.h"
#include "tests/crash/bots/world.h"

enum { STACKS_KEPT_MAX = 3, PORTAL_ODDS = 3, STROLL_ODDS = 4 };

static uint32_t roll(struct bot *bot, uint64_t bound)
{
    return random_below(&bot->troupe->random, (uint32_t)bound);
}

static struct move *open_move(struct bot *bot, enum move_kind kind)
{
    return ledger_open(&bot->troupe->ledger, kind);
}

/* Also counts those that it chose among. */
static struct entry *pick(struct bot *bot, struct place place, enum holding_kind kind,
                          uint32_t *count)
{
    struct entry *entry, *chosen = NULL;
    *count = 0;
    TABLE_EACH (entry, &bot->troupe->ledger.entries)
        if (entry->kind == kind && entry->claims == 0 &&
            place_equal(&entry->holding.place, &place) && roll(bot, ++*count) == 0)
            chosen = entry;
    return chosen;
}

struct entry *errands_pick(struct bot *bot, struct place place, enum holding_kind kind)
{
    return pick(bot, place, kind, &(uint32_t){0});
}

static bool can_act(const struct bot *bot)
{
    return bot->socket && bot->settled && !bot->stranded && bot->request_count < BOT_REQUESTS_MAX;
}

/* Another bot on the same ground that is free to act, or NULL. */
static struct bot *find_neighbour(struct bot *bot)
{
    uint64_t instance = wr_client_map(bot->client)->instance;
    uint32_t first = roll(bot, TROUPE_BOTS);
    for (uint32_t i = 0; i < TROUPE_BOTS; i++) {
        struct bot *other = &bot->troupe->bots[(first + i) % TROUPE_BOTS];
        if (other != bot && can_act(other) && !other->partner &&
            wr_client_map(other->client)->instance == instance)
            return other;
    }
    return NULL;
}

struct entry *errands_pick_to_drop(struct bot *bot)
{
    if (strcmp(wr_client_map(bot->client)->name, world_maps[WORLD_INN]) == 0) return NULL;
    return errands_pick(bot, bot_container(bot, "bag"), HOLDING_RELIC);
}

static void drop(struct bot *bot)
{
    struct entry *relic = errands_pick_to_drop(bot);
    if (!relic) return;
    struct move *move = open_move(bot, MOVE_DROP);
    move_change(move, relic, bot_ground(bot), 1);
    bot_await(bot, wr_drop(bot->client, relic->holding.id), move);
}

static void reach_for(struct bot *bot, struct entry *relic)
{
    struct move *move = open_move(bot, MOVE_PICK_UP);
    move_change(move, relic, bot_container(bot, "bag"), 1);
    bot_await(bot, wr_pick_up(bot->client, relic->holding.id), move);
}

static void loot(struct bot *bot)
{
    struct entry *relic = errands_pick(bot, bot_ground(bot), HOLDING_RELIC);
    if (!relic) return;
    struct bot *rival = roll(bot, 2) ? find_neighbour(bot) : NULL;
    reach_for(bot, relic);
    if (rival) reach_for(rival, relic);
    bot->troupe->contests += rival != NULL;
}

static void bank_item(struct bot *bot, const char *from, const char *to)
{
    struct entry *item =
        errands_pick(bot, bot_container(bot, from), roll(bot, 2) ? HOLDING_RELIC : HOLDING_STACK);
    if (!item) return;
    struct move *move = open_move(bot, MOVE_BANK);
    move_change(move, item, bot_container(bot, to), item->holding.count);
    bot_await(bot, wr_move_item(bot->client, item->holding.id, to), move);
}

static void bank_gold(struct bot *bot, const char *from, const char *to)
{
    struct entry *payer = errands_pick(bot, bot_purse(bot, from), HOLDING_PURSE);
    struct entry *payee = errands_pick(bot, bot_purse(bot, to), HOLDING_PURSE);
    if (!payer || !payee || payer->holding.count == 0) return;
    uint64_t amount = 1 + roll(bot, payer->holding.count);
    struct move *move = open_move(bot, MOVE_GOLD);
    move_change(move, payer, payer->holding.place, payer->holding.count - amount);
    move_change(move, payee, payee->holding.place, payee->holding.count + amount);
    bot_await(bot, wr_move_gold(bot->client, amount, to), move);
}

static void bank(struct bot *bot)
{
    bool pays_in = roll(bot, 2);
    if (wr_client_bank(bot->client))
        (roll(bot, 2) ? bank_item : bank_gold)(bot, pays_in ? "bag" : "bank",
                                               pays_in ? "bank" : "bag");
    else
        bot_await(bot, wr_game(bot->client, WORLD_OPEN_BANK, NULL, 0), NULL);
}

static void split(struct bot *bot, struct entry *stack)
{
    struct holding whole = stack->holding;
    if (whole.count < 2) return;
    uint32_t part = 1 + roll(bot, whole.count - 1);
    struct move *move = open_move(bot, MOVE_SPLIT);
    move_change(move, stack, whole.place, whole.count - part);
    move_change(move, NULL, whole.place, part);
    bot_await(bot, wr_split(bot->client, whole.id, part), move);
}

static void merge(struct bot *bot, struct entry *stack, struct entry *into)
{
    uint64_t moved = MIN(stack->holding.count, WORLD_STACK_MAX - into->holding.count);
    if (stack == into || moved == 0) return;
    struct move *move = open_move(bot, MOVE_MERGE);
    move_change(move, stack, stack->holding.place, stack->holding.count - moved);
    move_change(move, into, into->holding.place, into->holding.count + moved);
    bot_await(bot, wr_merge(bot->client, stack->holding.id, into->holding.id), move);
}

static void restack(struct bot *bot)
{
    uint32_t stacks;
    struct place bag = bot_container(bot, "bag");
    struct entry *stack = pick(bot, bag, HOLDING_STACK, &stacks);
    if (!stack) return;
    if (roll(bot, STACKS_KEPT_MAX) + 1 >= stacks)
        split(bot, stack);
    else
        merge(bot, stack, errands_pick(bot, bag, HOLDING_STACK));
}

static bool sees(const struct bot *bot, const struct bot *other)
{
    return wr_view_find(bot->client, other->character) != NULL;
}

static void trade(struct bot *bot)
{
    struct bot *partner = bot->partner ? NULL : find_neighbour(bot);
    /* One who has just arrived is not yet known over a border. */
    if (partner && sees(bot, partner) && sees(partner, bot)) barter_begin(bot, partner);
}

static void stroll(struct bot *bot)
{
    const struct wr_map *map = wr_client_map(bot->client);
    if (map->kind != WR_MAP_OPEN || roll(bot, STROLL_ODDS) != 0) return;
    struct cell tile = {map->left + (int32_t)roll(bot, (uint64_t)(map->right - map->left)),
                        map->top + (int32_t)roll(bot, (uint64_t)(map->bottom - map->top))};
    struct position goal = tile_centre(tile, 0);
    wr_go_to(bot->client, goal.x, goal.y);
}

static void travel(struct bot *bot)
{
    const char *map = world_maps[roll(bot, bot->troupe->login ? WORLD_MAPS : WORLD_INN)];
    if (!bot->partner && roll(bot, PORTAL_ODDS) == 0 &&
        strcmp(map, wr_client_map(bot->client)->name) != 0)
        bot_travel(bot, map);
}

static void send_ballast(struct bot *bot)
{
    uint64_t noise[VALUE_BYTES_MAX / sizeof(uint64_t)];
    for (size_t i = 0; i < COUNT_OF(noise); i++) noise[i] = random_next(&bot->troupe->random);
    bot_await(bot, wr_game(bot->client, WORLD_BALLAST, noise, sizeof noise), NULL);
}

void errands_insist(struct bot *bot)
{
    drop(bot);
    restack(bot);
}

void errands_step(struct bot *bot)
{
    static void (*const errands[])(struct bot *) = {drop, drop,    loot,  loot,   loot,  bank,
                                                    bank, restack, trade, travel, stroll};
    if (!can_act(bot)) return;
    if (bot->troupe->ballast && bot->request_count == 0)
        send_ballast(bot);
    else
        errands[roll(bot, COUNT_OF(errands))](bot);
}
