/* Seeded dealing of every kind, under slow and failing commits and crashes. The scripts only ever
 * exchange things of equal worth, so the worth of all that is stored must never change, but for
 * loot. WORLDRING_SEEDS sets how many seeds run. */
#include <stdio.h>

#include "tests/game/market.h"

enum { SEEDS_DEFAULT = 16, BOTS = 6, PLAY_MS = 40 * SECOND_MS, SEQUENCES = 1 << 16 };

/* A rat's gold is more than all the rest together, so that it can be told apart. */
enum { COIN_WORTH = 3, HELM_WORTH = 20, BOUNTY = 1000000, POTIONS_EACH = 5 };
enum { WORTH_EACH = 200 + 7 * COIN_WORTH + HELM_WORTH };

/* clang-format off */
static const char *const WORLD = JSON({
    "default_map": "plain", "walk_speed": 20, "reach": 30, "bag_slots": 10, "bank_slots": 3,
    "starting_gold": 200, "loot_seconds": 3,
    "item_types": {
        "coin": {"stack": 10}, "potion": {"stack": 5, "heals": 30}, "pelt": {"stack": 4},
        "sword": {"slot": "hand", "power": 4}, "helm": {"slot": "head", "armor": 2}},
    "starting_items": [{"type": "coin", "count": 7}, {"type": "potion", "count": 5},
                       {"type": "sword"}, {"type": "sword"}, {"type": "helm"}],
    "spells": {"zap": {"damage": 40, "range": 60}}, "player_spells": ["zap"],
    "loot_tables": {"rat": [{"item": "pelt"}, {"gold": 1000000}]},
    "creatures": {"rat": {"health": 1, "wander": 5, "loot": "rat", "corpse_seconds": 0.2}},
    "maps": {
        "plain": {"kind": "open", "width": 96, "height": 20, "view_radius": 1, "pvp": true,
            "start": {"x": 25, "y": 5, "width": 14, "height": 10},
            "spawns": [{"creature": "rat", "x": 20, "y": 0, "width": 24, "height": 20, "count": 3,
                        "respawn_seconds": 1}],
            "portals": [{"to": "den", "x": 0, "y": 0, "radius": 200},
                        {"to": "plain", "x": 0, "y": 0, "radius": 200}]},
        "den": {"kind": "private", "keep": true, "expiry_seconds": 0, "width": 9, "height": 9,
            "spawns": [{"creature": "rat", "x": 1, "y": 1}],
            "portals": [{"to": "plain", "x": 0, "y": 0, "radius": 200}]}}
});

/* "pot" and "tab" hold gold, and have no row while they are 0. */
static const char *const SCRIPT = LUA(
    local function on(kind, handler) worldring.on("message", kind, handler) end
    local function add(owner, name, amount)
        local total = (owner:get(name) or 0) + amount
        owner:set(name, total ~= 0 and total or nil)
    end
    local function pay_in(player, owner, name) player:take_gold(2) add(owner, name, 2) end
    local function pay_out(player, owner, name)
        player:give_gold(owner:get(name) or 0)
        owner:set(name, nil)
    end

    on("bank", function(player) player:open_bank() end)
    on("buy", function(player) player:take_gold(12) player:give("coin", 4) end)
    on("sell", function(player) player:take("coin", 3) player:give_gold(9) end)
    on("forge", function(player)
        player:take("coin", 5) player:take_gold(5) player:give("helm", 1, "new")
    end)
    on("stake", function(player) pay_in(player, instance, "pot") end)
    on("win", function(player) pay_out(player, instance, "pot") end)
    on("owe", function(player) pay_in(player, player, "tab") end)
    on("settle", function(player) pay_out(player, player, "tab") end)
    on("ferry", function(player) pay_in(player, instance, "pot") player:teleport("den") end)
    on("treat", function(player)
        for _, other in ipairs(instance:players()) do
            player:take("coin", 1) other:give("coin", 1)
        end
    end)
    on("waver", function(player) player:give_gold(7) return false end)
    worldring.on("item_use", "helm", function(player)
        player:take("helm", 1) player:give_gold(20)
    end)
    worldring.on("item_pick_up", function(player) pay_in(player, instance, "pot") end)
    worldring.on("item_equip", function(player) pay_out(player, instance, "pot") end)
    worldring.on("instance_tick", function()
        for _, player in ipairs(instance:players()) do pay_in(player, instance, "pot") end
    end)
    worldring.on("player_leave", function(player)
        pay_in(player, instance, "pot")
        worldring.on_outcome(function()
            add(instance, "visits", 1)
        end)
    end));
/* clang-format on */

struct dealer {
    bool awaits[SEQUENCES];
    uint32_t awaited;
    uint64_t inviter;
    bool leaving; /* Requests after a LOGOUT get no answer. */
};

struct play {
    struct rig *rig;
    struct random random;
    struct dealer dealers[BOTS];
    uint64_t potions_tried;
    uint64_t kills, trades, moves, deaths, crashes; /* Of the servers that have ended. */
};

static void follow(struct bot *bot, const struct wr_event *event)
{
    struct dealer *dealer = bot->context;
    bool ok = event->result == WR_OK;
    if (event->type == WR_EVENT_LOGGED_IN && !ok) {
        bot_send_login(bot);
    } else if ((event->type == WR_EVENT_LOGGED_IN && !event->logged_in.character) ||
               (event->type == WR_EVENT_SELECTED && !ok)) {
        wr_select_character(bot->client, bot->created);
    } else if (event->type == WR_EVENT_TRADE && event->trade->state == WR_TRADE_INVITED) {
        dealer->inviter = event->trade->partner;
    } else if (event->type == WR_EVENT_OUTCOME) {
        assert_true(dealer->awaits[event->sequence]);
        dealer->awaits[event->sequence] = false;
        dealer->awaited--;
    } else if (event->type == WR_EVENT_CLOSED && event->closed.reason != WR_CLOSE_LOST) {
        assert_int_equal(event->closed.reason, WR_CLOSE_LOGGED_OUT);
        assert_int_equal(dealer->awaited, 0);
    }
}

static uint32_t draw(struct play *play, size_t below)
{
    return random_below(&play->random, (uint32_t)below);
}

static void reconnect(struct play *play, struct bot *bot)
{
    bot->shard = draw(play, 8);
    bot_connect(bot);
    memset(bot->context, 0, sizeof(struct dealer));
    if (draw(play, 2))
        wr_resume(bot->client, NULL);
    else
        bot_send_login(bot);
}

static uint64_t any_item(struct play *play, const struct bot *bot)
{
    return bot_item_count(bot) > 0 ? bot_item(bot, draw(play, bot_item_count(bot))) : 0;
}

static uint64_t any_entity(struct play *play, const struct bot *bot, unsigned kind)
{
    uint64_t id = 0;
    uint32_t cursor = 0, met = 0;
    for (const struct wr_entity *entity; (entity = wr_view_next(bot->client, &cursor));)
        if (entity->kind == kind && draw(play, ++met) == 0) id = entity->id;
    return id;
}

/* Each of these three returns an action's sequence, or less than 0 if it made none. */

static int haggle(struct play *play, struct bot *bot)
{
    const struct wr_trade *trade = wr_client_trade(bot->client);
    struct dealer *dealer = bot->context;
    if (!trade) {
        uint64_t partner = dealer->inviter;
        dealer->inviter = 0;
        return wr_trade_open(bot->client,
                             partner ? partner : any_entity(play, bot, WR_ENTITY_PLAYER));
    }
    uint64_t items[2];
    for (size_t i = 0; i < COUNT_OF(items); i++) items[i] = any_item(play, bot);
    if (trade->mine.gold == 0)
        return wr_trade_offer(bot->client, 1 + draw(play, 30), items, draw(play, 3));
    return draw(play, 20) ? wr_trade_accept(bot->client, trade->revision)
                          : wr_trade_cancel(bot->client);
}

static int handle(struct play *play, struct bot *bot)
{
    static const char *const containers[] = {"bag", "bank", "equipment"};
    struct wr_client *client = bot->client;
    uint64_t item = any_item(play, bot);
    const char *type = item ? owned_item(bot, item)->type : "";
    switch (draw(play, 9)) {
    case 0: return wr_drop(client, item);
    case 1:
    case 2: return wr_pick_up(client, any_entity(play, bot, WR_ENTITY_ITEM));
    case 3: return wr_split(client, item, 1 + draw(play, 3));
    case 4: return wr_merge(client, item, owned(bot, containers[draw(play, 2)], type));
    case 5: return wr_move_gold(client, 25, containers[draw(play, 2)]);
    case 6: play->potions_tried += strcmp(type, "potion") == 0; return wr_use(client, item, 0);
    default: return wr_move_item(client, item, containers[draw(play, 3)]);
    }
}

static int choose_action(struct play *play, struct bot *bot)
{
    static const char *const kinds[] = {"bank", "bank", "buy",    "sell",  "forge", "stake",
                                        "win",  "owe",  "settle", "treat", "waver"};
    struct wr_client *client = bot->client;
    uint32_t roll = draw(play, 400);
    if (roll < 150) return handle(play, bot);
    if (roll < 230) return haggle(play, bot);
    if (roll < 310) return market_send(bot, kinds[draw(play, COUNT_OF(kinds))], "");
    if (roll < 325) return wr_cast(client, any_entity(play, bot, WR_ENTITY_CREATURE), "zap");
    if (roll < 330) return wr_cast(client, any_entity(play, bot, WR_ENTITY_PLAYER), "zap");
    if (roll < 355) return wr_revive(client);
    if (roll < 356) return market_send(bot, "ferry", "");
    if (roll < 366) wr_enter_map(client, roll < 357 ? "den" : "plain");
    if (roll >= 390) wr_go_to(client, (int32_t)draw(play, 64 << 10), 10 << 10);
    return -1;
}

static void act(struct play *play, struct bot *bot)
{
    struct dealer *dealer = bot->context;
    uint32_t roll = draw(play, 400);
    if (!bot->wire || roll == 0) reconnect(play, bot);
    if (roll == 1) wr_logout(bot->client);
    dealer->leaving |= roll == 1;
    if (dealer->leaving || wr_client_state(bot->client) != WR_STATE_WORLD) return;

    for (uint32_t left = draw(play, 3); left > 0; left--) {
        int sequence = choose_action(play, bot);
        if (sequence < 0) continue;
        dealer->awaits[sequence] = true;
        dealer->awaited++;
    }
}

static void assert_stored_once(void *context, const struct record *row)
{
    struct table *ids = context;
    if (row->kind != RECORD_ITEM) return;
    assert_null(table_get(ids, row->item.id));
    table_put(ids, row->item.id, ids);
}

/* It holds at every moment, since each change is one batch. */
static void assert_conserved(const struct play *play)
{
    struct rig *rig = play->rig;
    struct fake_faults faults = *fake_faults(rig->store);
    *fake_faults(rig->store) = (struct fake_faults){0};
    struct table ids = {0};
    rig_each_row(rig, rig_items(), assert_stored_once, &ids);
    table_free(&ids);

    uint64_t worth =
        (uint64_t)(stored_sum(rig, "gold") + stored_sum(rig, "pot") + stored_sum(rig, "tab")) +
        COIN_WORTH * stored_count(rig, "coin") + HELM_WORTH * stored_count(rig, "helm");
    uint64_t kills = play->kills + rig_stats(rig).kills, pelts = stored_count(rig, "pelt");
    uint64_t potions = stored_count(rig, "potion");
    assert_int_equal(worth % BOUNTY, BOTS * WORTH_EACH);
    assert_int_equal(stored_count(rig, "sword"), 2 * BOTS);
    assert_true(worth / BOUNTY <= kills && pelts <= kills);
    assert_true(rig->world->loot_s > 0 || pelts >= worth / BOUNTY);
    assert_true(potions <= BOTS * POTIONS_EACH);
    assert_true(potions + play->potions_tried >= BOTS * POTIONS_EACH);
    *fake_faults(rig->store) = faults;
}

static void take_stock(struct play *play)
{
    struct realm_stats stats = rig_stats(play->rig);
    assert_int_equal(stats.script_errors, 0);
    play->kills += stats.kills;
    play->trades += stats.trades;
    play->moves += stats.item_moves;
    play->deaths += stats.player_deaths;
}

static void make_trouble(struct play *play)
{
    struct rig *rig = play->rig;
    struct fake_faults *faults = fake_faults(rig->store);
    if (draw(play, 10) == 0)
        *faults = (struct fake_faults){.read_delay_ms = draw(play, 100),
                                       .commit_delay_ms = draw(play, 200),
                                       .read_status = draw(play, 20) ? STORE_OK : STORE_FAILED};
    faults->commit_status = draw(play, 12) ? STORE_OK : STORE_FAILED;
    if (draw(play, 400) > 0) return;
    *faults = (struct fake_faults){0};
    take_stock(play);
    rig_crash(rig);
    rig_start(rig);
    play->crashes++;
}

/* Without its scripts the world comes to rest. */
static void assert_drains(struct play *play)
{
    struct rig *rig = play->rig;
    *fake_faults(rig->store) = (struct fake_faults){0};
    assert_true(rig_set_script(rig, ""));
    for (int round = 0; round < 3; round++) {
        for (uint32_t i = 0; i < BOTS; i++)
            if (!rig->bots.items[i]->wire) reconnect(play, rig->bots.items[i]);
        rig_run(rig, 2 * SECOND_MS);
    }
    RIG_UNTIL(rig, rig_stats(rig).store_requests == 0);
    assert_int_equal(rig_stats(rig).deals, 0);
    for (uint32_t i = 0; i < BOTS; i++) {
        struct bot *bot = rig->bots.items[i];
        const struct player *player = &session_of(bot, NULL)->player;
        assert_int_equal(play->dealers[i].awaited, 0);
        assert_mirrors_store(bot);
        assert_int_equal(bot_check(bot), 0);
        assert_int_equal(player->bank_open, wr_client_bank(bot->client) != NULL);
        assert_int_equal(player->trade != NULL, wr_client_trade(bot->client) != NULL);
        assert_true(owned_count(bot, "equipment", "sword") <= 1);
        for (int each = 0; each < CONTAINERS; each++) {
            assert_int_equal(player->inventory.incoming[each], 0);
            assert_true(
                inventory_has_room(&player->inventory, rig->world, (enum container)each, 0));
        }
        for (uint32_t k = 0; k < player->inventory.items.count; k++)
            assert_false(player->inventory.items.items[k].held);
    }
}

static void set_up(struct play *play, uint64_t seed)
{
    struct rig *rig = play->rig = rig_new(WORLD);
    play->random.state = rig->seed = seed;
    rig->shard_count = 1 + (uint32_t)(seed % 3);
    rig->game.lazy_load = seed % 5 != 0;
    rig->game.evict_s = 1;
    rig->game.autosave_s = 2;
    rig->game.sector_items = SECTOR_ITEMS_MAX;
    rig->game.deals_per_core = seed % 4 ? 1000 : 6;
    rig->net.messages_per_s = 1000;
    if (seed % 2) rig->world->loot_s = 0;
    assert_true(rig_set_script(rig, SCRIPT));
    rig_start(rig);
    crowd_join(rig, 0, BOTS);
    for (uint32_t i = 0; i < BOTS; i++) {
        rig->bots.items[i]->observe = follow;
        rig->bots.items[i]->context = &play->dealers[i];
    }
    rig->network.rough = true;
}

static void play_out(struct play *play)
{
    struct rig *rig = play->rig;
    for (uint32_t ms = 0; ms < PLAY_MS; ms += 50) {
        for (uint32_t i = 0; i < BOTS; i++) act(play, rig->bots.items[i]);
        make_trouble(play);
        rig_run(rig, 50);
        if (ms % (2 * SECOND_MS) == 0) assert_conserved(play);
    }
    assert_drains(play);
    assert_conserved(play);
    take_stock(play);
    for (uint32_t i = 0; i < BOTS; i++) rig->bots.items[i]->observe = NULL;
    rig_stop(rig);
    rig_free(rig);
}

static uint64_t current_seed;

static int name_the_seed(void **state)
{
    (void)state;
    fprintf(stderr, "last seed played: %llu\n", (unsigned long long)current_seed);
    return 0;
}

TEST(no_item_or_gold_is_ever_lost_or_doubled)
{
    const char *setting = getenv("WORLDRING_SEEDS");
    uint64_t seeds = MAX(setting ? strtoull(setting, NULL, 10) : 0, SEEDS_DEFAULT);
    uint64_t kills = 0, trades = 0, moves = 0, deaths = 0, crashes = 0;
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        struct play *play = NEW(struct play);
        set_up(play, current_seed = seed);
        play_out(play);
        kills += play->kills;
        trades += play->trades;
        moves += play->moves;
        deaths += play->deaths;
        crashes += play->crashes;
        free(play);
    }

    /* The play must really have gone everywhere. */
    assert_true(kills > 10 * seeds && trades > 5 * seeds && moves > 200 * seeds);
    assert_true(deaths > seeds && crashes > seeds / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(no_item_or_gold_is_ever_lost_or_doubled, name_the_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
