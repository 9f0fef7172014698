#include "tests/game/market.h"

#include <stdio.h>

/* clang-format off */
#define WORLD JSON({                                                                               \
    "default_map": "town", "bag_slots": %d, "bank_slots": %d, "starting_gold": %d,                 \
    "loot_seconds": %d,                                                                            \
    "item_types": {                                                                                \
        "coin": {"stack": 10}, "potion": {"stack": 5, "heals": 30}, "pelt": {"stack": 20},         \
        "sword": {"slot": "hand", "power": 4}, "axe": {"slot": "hand", "power": 7},                \
        "helm": {"slot": "head", "armor": 2}, "%s": {"stack": 3}, "%s": {"slot": "head"}},         \
    "starting_items": [{"type": "sword"}, {"type": "coin", "count": 7}],                           \
    "spells": {"zap": {"damage": 50, "range": 20}}, "player_spells": ["zap"],                      \
    "loot_tables": {"rat": [{"item": "pelt", "count": 2}, {"gold": 5}]},                           \
    "creatures": {"rat": {"health": 1, "walk_speed": 0, "loot": "rat"}},                           \
    "maps": {                                                                                      \
        "town": {"kind": "open", "width": 256, "height": 32, "view_radius": 0,                     \
            "start": {"x": 10, "y": 10},                                                           \
            "portals": [{"to": "house", "x": 10, "y": 10}, {"to": "cave", "x": 10, "y": 10}]},     \
        "house": {"kind": "private", "keep": true, "expiry_seconds": 0, "width": 16, "height": 16, \
            "start": {"x": 2, "y": 2}, "portals": [{"to": "town", "x": 2, "y": 2}]},               \
        "cave": {"kind": "private", "expiry_seconds": 0, "width": 16, "height": 16,                \
            "start": {"x": 2, "y": 2}, "portals": [{"to": "town", "x": 2, "y": 2}]}}})

static const char *const SCRIPT = LUA(
    worldring.on("message", "bank", function(player) player:open_bank() end)
    worldring.on("message", "gold", function(player, n) player:give_gold(tonumber(n)) end)
    worldring.on("message", "hurt", function(player, n) player:damage(tonumber(n)) end)
    worldring.on("message", "give", function(player, text)
        local kind, count, data = string.match(text, "(%a+) (%d+) ?(.*)")
        player:give(kind, tonumber(count), data)
    end));
/* clang-format on */

void market_set_world(struct rig *rig, const char *lua, bool has_relics)
{
    char text[8192];
    snprintf(text, sizeof text, WORLD, MARKET_BAG_SLOTS, MARKET_BANK_SLOTS, MARKET_GOLD,
             MARKET_LOOT_MS / SECOND_MS, has_relics ? "relic" : "dust",
             has_relics ? "crown" : "hat");
    rig_set_world(rig, text);
    assert_true(snprintf(text, sizeof text, "%s\n%s", SCRIPT, lua) < (int)sizeof text);
    assert_true(rig_set_script(rig, text));
}

struct rig *market_new(const char *lua)
{
    struct rig *rig = rig_new(SCENE);
    market_set_world(rig, lua, true);
    return rig;
}

struct rig *market_start(const char *lua)
{
    struct rig *rig = market_new(lua);
    rig_start(rig);
    return rig;
}

struct awaited {
    int sequence, result;
};

static void note_outcome(struct bot *bot, const struct wr_event *event)
{
    struct awaited *awaited = bot->context;
    if (event->type == WR_EVENT_OUTCOME && event->sequence == awaited->sequence)
        awaited->result = event->result;
}

unsigned market_await(struct bot *bot, int sequence)
{
    struct awaited awaited = {sequence, -1};
    assert_true(sequence >= 0 && !bot->observe);
    bot->observe = note_outcome;
    bot->context = &awaited;
    RIG_UNTIL(bot->rig, awaited.result >= 0);
    bot->observe = NULL;
    bot->context = NULL;
    return (unsigned)awaited.result;
}

int market_send(struct bot *bot, const char *kind, const char *text)
{
    return wr_game(bot->client, kind, text, strlen(text));
}

unsigned market_ask(struct bot *bot, const char *kind, const char *text)
{
    return market_await(bot, market_send(bot, kind, text));
}

static bool is_of(const struct wr_item *item, const char *container, const char *type)
{
    return strcmp(item->container, container) == 0 && strcmp(item->type, type) == 0;
}

uint64_t owned(const struct bot *bot, const char *container, const char *type)
{
    size_t count;
    const struct wr_item *items = wr_client_items(bot->client, &count);
    uint64_t newest = 0;
    for (size_t i = 0; i < count; i++)
        if (is_of(&items[i], container, type)) newest = items[i].id;
    return newest;
}

uint64_t owned_count(const struct bot *bot, const char *container, const char *type)
{
    size_t count;
    const struct wr_item *items = wr_client_items(bot->client, &count);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        if (is_of(&items[i], container, type)) total += items[i].count;
    return total;
}

const struct wr_item *owned_item(const struct bot *bot, uint64_t id)
{
    size_t count;
    const struct wr_item *items = wr_client_items(bot->client, &count);
    for (size_t i = 0; i < count; i++)
        if (items[i].id == id) return &items[i];
    check_failed("the bot has the item", __FILE__, __LINE__);
}

uint64_t owned_gold(const struct bot *bot)
{
    return wr_client_gold(bot->client, "bag");
}

uint64_t seen(const struct bot *bot, const char *type)
{
    uint32_t cursor = 0;
    for (const struct wr_entity *entity; (entity = wr_view_next(bot->client, &cursor));)
        if (strcmp(entity->type, type) == 0) return entity->id;
    return 0;
}

struct sum {
    const char *item, *variable;
    int64_t total;
};

static void add_row(void *context, const struct record *row)
{
    struct sum *sum = context;
    if (row->kind == RECORD_ITEM && strcmp(row->item.type, sum->item) == 0)
        sum->total += row->item.count;
    if (row->kind == RECORD_VARIABLE && strcmp(row->variable.name, sum->variable) == 0)
        sum->total += row->variable.value.integer;
}

uint64_t stored_count(struct rig *rig, const char *type)
{
    struct sum sum = {type, "", 0};
    rig_each_row(rig, rig_items(), add_row, &sum);
    return (uint64_t)sum.total;
}

int64_t stored_sum(struct rig *rig, const char *variable)
{
    struct sum sum = {"", variable, 0};
    rig_each_row(rig, rig_items(), add_row, &sum);
    return sum.total;
}

struct mirror {
    const struct bot *bot;
    size_t items;
    int64_t gold;
};

static void compare_row(void *context, const struct record *row)
{
    struct mirror *mirror = context;
    if (row->kind == RECORD_VARIABLE && strcmp(row->variable.name, VARIABLE_GOLD) == 0)
        mirror->gold = row->variable.value.integer;
    if (row->kind != RECORD_ITEM || !world_item_type(mirror->bot->rig->world, row->item.type))
        return;
    const struct wr_item *item = owned_item(mirror->bot, row->item.id);
    assert_true(is_of(item, row->item.place.label, row->item.type));
    assert_int_equal(item->count, row->item.count);
    assert_int_equal(item->data_size, row->item.extra_size);
    assert_memory_equal(item->data, row->item.extra, item->data_size);
    mirror->items++;
}

void assert_mirrors_store(const struct bot *bot)
{
    struct mirror own = {.bot = bot}, bank = {.bot = bot};
    rig_each_row(bot->rig, key_places_of(PLACE_CHARACTER, bot_id(bot)), compare_row, &own);
    rig_each_row(bot->rig, key_places_of(PLACE_ACCOUNT, wr_client_session(bot->client)->account),
                 compare_row, &bank);
    assert_int_equal(bot_item_count(bot), own.items + bank.items);
    assert_int_equal(owned_gold(bot), own.gold);
    assert_int_equal(wr_client_gold(bot->client, "bank"), bank.gold);
}

void market_close(struct rig *rig)
{
    *fake_faults(rig->store) = (struct fake_faults){0};
    RIG_UNTIL(rig, rig_stats(rig).deals == 0);
    rig_run(rig, 100);
    assert_int_equal(rig_stats(rig).script_errors, 0);
    for (uint32_t i = 0; i < rig->bots.count; i++)
        if (rig->bots.items[i]->wire) assert_mirrors_store(rig->bots.items[i]);
    rig_crash(rig);
    rig_start(rig);
    for (uint32_t i = 0; i < rig->bots.count; i++) {
        bot_play(rig->bots.items[i]);
        assert_mirrors_store(rig->bots.items[i]);
    }
    rig_stop(rig);
    rig_free(rig);
}
