/* Whole sessions against the real shards. Two clients do what the input says, beside a third who
 * must not notice, and at the end the server must stop cleanly with no item or gold lost or
 * doubled.
 *
 * The first byte is the set-up. Then come steps: a byte whose top bit picks the client and whose
 * low five bits pick a `step`, and a byte of argument. Raw steps are followed by that many bytes.
 * With both of the other bits set, the step is a `social_step`.
 */
#include "fuzz/fuzz.h"

#include "core/base/cursor.h"
#include "tests/rig/bot.h"

/* Loading the scripts costs as much as dozens of other steps. */
enum { STEPS_MAX = 200, SECONDS_MAX = 70, RELOADS_MAX = 2 };

/* The scripts exchange a coin for one gold. A rat's gold is told apart by its size. */
enum { SWORDS_EACH = 1, WORTH_EACH = 13, BOUNTY = 1 << 24 };

enum {
    SETUP_LOGGED_IN = 1,
    SETUP_TWO_SHARDS = 2,
    SETUP_ROUGH = 4,
    SETUP_EAGER = 8,
    SETUP_SMALL_TOWN = 16,
    SETUP_ONE_SEAT = 32, /* Beside the bystander's. Then neither client starts logged in. */
    SETUP_CROWDED = 64,
    SETUP_BUDGET = 128,
};

enum step {
    STEP_RAW,
    STEP_FRAMED, /* Raw, behind a correct length. */
    STEP_WAIT,
    STEP_WAIT_SECONDS,
    STEP_CONNECT,
    STEP_HANG_UP,
    STEP_DEAF,
    STEP_STORE,
    /* Requests that need something the server said. */
    STEP_LOG_IN,
    STEP_RESUME,
    STEP_SELECT,
    STEP_ENTER,
    STEP_DROP,
    STEP_PICK_UP,
    STEP_WALK,
    STEP_RESET,
    /* In these, the argument's low half picks an item or an entity, and its high half the rest. */
    STEP_CAST,
    STEP_REVIVE,
    STEP_INTERACT,
    STEP_CHOOSE,
    STEP_USE,
    STEP_MOVE_ITEM,
    STEP_SPLIT,
    STEP_MERGE,
    STEP_MOVE_GOLD,
    STEP_TRADE_OPEN,
    STEP_TRADE_OFFER,
    STEP_TRADE_ACCEPT,
    STEP_TRADE_CANCEL,
    STEP_GAME,
    STEP_GO_TO,
    STEP_RELOAD,
};

enum social_step {
    SOCIAL_CHAT,
    SOCIAL_WHISPER,
    SOCIAL_FOUND,
    SOCIAL_INVITE,
    SOCIAL_ACCEPT,
    SOCIAL_DECLINE,
    SOCIAL_LEAVE,
    SOCIAL_KICK,
    SOCIAL_RANK,
    SOCIAL_DISBAND,
    SOCIAL_STEPS,
    SOCIAL_BITS = 0x60,
};

#define JSON(...) #__VA_ARGS__
#define LUA(...) #__VA_ARGS__

/* clang-format off */
static const char *const WORLD = JSON({
    "default_map": "town", "walk_speed": 60, "reach": 100, "bag_slots": 4, "bank_slots": 1,
    "starting_gold": 10, "loot_seconds": 2,
    "item_types": {"coin": {"stack": 4}, "sword": {"slot": "hand", "power": 9},
                   "potion": {"stack": 2, "heals": 30}},
    "starting_items": [{"type": "coin", "count": 3}, {"type": "sword"}, {"type": "potion"}],
    "spells": {"zap": {"damage": 60, "range": 99},
               "bolt": {"damage": 60, "range": 99, "cast_seconds": 0.2, "projectile_speed": 40,
                        "radius": 3, "fragile": true},
               "mend": {"target": "friend", "healing": 20, "cooldown_seconds": 1}},
    "player_spells": ["zap", "bolt", "mend"],
    "loot_tables": {"rat": [{"item": "potion"}, {"gold": 16777216}]},
    "creatures": {"clerk": {"walk_speed": 0},
                  "rat": {"health": 50, "experience": 5, "wander": 3, "spell": "zap", "loot": "rat"}},
    "levels": [{"health": 100}, {"experience": 5, "health": 150}],
    "maps": {
        "town": {"kind": "town", "width": 70, "height": 40, "origin": [-35, -5], "max_players": 3,
            "view_radius": 1, "walls": [{"x": 5, "y": 0, "width": 1, "height": 30}],
            "pvp": true, "start": {"x": 0, "y": 15},
            "spawns": [{"creature": "clerk", "x": 1, "y": 15},
                       {"creature": "rat", "x": -3, "y": 15, "respawn_seconds": 1}],
            "portals": [
                {"to": "town", "x": 0, "y": 15, "radius": 20},
                {"to": "cave", "x": 0, "y": 15, "radius": 20},
                {"to": "home", "x": 0, "y": 15, "radius": 20}]},
        "cave": {"kind": "private", "resettable": true, "expiry_seconds": 3600, "width": 9,
            "height": 9, "portals": [{"to": "town", "x": 4, "y": 4, "radius": 9}]},
        "home": {"kind": "private", "keep": true, "expiry_seconds": 0, "width": 9, "height": 9,
            "spawns": [{"creature": "rat", "x": 1, "y": 1}],
            "portals": [{"to": "town", "x": 4, "y": 4, "radius": 9}]}
    }
});

static const char *const SCRIPT = LUA(
    local function bank(player) player:open_bank() end
    local function buy(player) player:take_gold(2) player:give("coin", 2) end
    local function sell(player) player:take("coin", 1) player:give_gold(1) end
    local function ferry(player) sell(player) player:teleport("home") end
    local function count() instance:set("n", (instance:get("n") or 0) + 1) end

    worldring.on("interact", "clerk", function(_, player)
        player:menu("Yes?", {{"Bank", bank}, {"Buy", buy}, {"Ferry", ferry}, {"Nothing"}})
    end)
    worldring.on("message", "bank", bank)
    worldring.on("message", "buy", buy)
    worldring.on("message", "die", function(player) player:damage(1000) end)
    worldring.on("message", "pet", function() instance:spawn_persistent("rat", 2, 2) end)
    worldring.on("message", "note", function(player, text)
        player:set("note", text ~= "" and text or nil)
        player:set_field(32, text)
    end)
    worldring.on("item_use", "coin", sell)
    worldring.on("item_equip", buy)
    worldring.on("creature_death", count)
    worldring.on("player_leave", function(player) sell(player) worldring.on_outcome(count) end));
/* clang-format on */

static void send_raw(struct bot *bot, struct reader *input, uint8_t size, bool framed)
{
    size = (uint8_t)MIN(size, input->size - input->at);
    uint8_t prefix[VARINT_BYTES_MAX];
    struct writer writer = {.bytes = prefix, .capacity = sizeof prefix};
    if (framed) write_varint(&writer, size);
    const uint8_t *bytes = read_span(input, size);
    if (!bot->wire) return;
    bot_send_raw(bot, prefix, writer.size);
    bot_send_raw(bot, bytes, size);
}

/* Each is 0 if there are too few. */
static uint64_t nth_entity(const struct bot *bot, unsigned n)
{
    uint32_t cursor = 0;
    for (const struct wr_entity *entity; (entity = wr_view_next(bot->client, &cursor));)
        if (n-- == 0) return entity->id;
    return 0;
}

static uint64_t nth_item(const struct bot *bot, unsigned n)
{
    return n < bot_item_count(bot) ? bot_item(bot, n) : 0;
}

static uint64_t nth_player(const struct rig *rig, unsigned n)
{
    return n < rig->bots.count ? rig->bots.items[n]->created : 0;
}

/* Each bit of `chosen` offers an item. */
static void offer(struct bot *bot, unsigned chosen, unsigned gold)
{
    uint64_t items[4];
    size_t count = 0;
    for (unsigned i = 0; i < COUNT_OF(items); i++)
        if (chosen >> i & 1) items[count++] = nth_item(bot, i);
    wr_trade_offer(bot->client, gold, items, count);
}

static void play_step(struct bot *bot, enum step step, uint8_t low, uint8_t high)
{
    static const char *const spells[] = {"zap", "bolt", "mend", "none"};
    static const char *const containers[] = {"bag", "bank", "equipment", "none"};
    static const char *const kinds[] = {"bank", "buy", "die", "pet", "note", "none"};
    struct wr_client *client = bot->client;
    const struct wr_menu *menu = wr_client_menu(client);
    const struct wr_trade *trade = wr_client_trade(client);
    uint64_t item = nth_item(bot, low), entity = nth_entity(bot, low);
    switch (step) {
    case STEP_CAST: wr_cast(client, entity, spells[high % COUNT_OF(spells)]); break;
    case STEP_REVIVE: wr_revive(client); break;
    case STEP_INTERACT: wr_interact(client, entity); break;
    case STEP_CHOOSE: wr_choose(client, menu ? menu->id : 0, high ? WR_CHOICE_CLOSE : low); break;
    case STEP_USE: wr_use(client, item, nth_entity(bot, high)); break;
    case STEP_MOVE_ITEM: wr_move_item(client, item, containers[high % COUNT_OF(containers)]); break;
    case STEP_SPLIT: wr_split(client, item, high); break;
    case STEP_MERGE: wr_merge(client, item, nth_item(bot, high)); break;
    case STEP_MOVE_GOLD: wr_move_gold(client, low, containers[high % COUNT_OF(containers)]); break;
    case STEP_TRADE_OPEN: wr_trade_open(client, high ? entity : nth_player(bot->rig, low)); break;
    case STEP_TRADE_OFFER: offer(bot, low, high); break;
    case STEP_TRADE_ACCEPT: wr_trade_accept(client, trade ? trade->revision + high : 0); break;
    case STEP_TRADE_CANCEL: wr_trade_cancel(client); break;
    case STEP_GAME: wr_game(client, kinds[high % COUNT_OF(kinds)], "sixteen letters.", low); break;
    case STEP_GO_TO: wr_go_to(client, (low - 8) * 4096, high * 2048); break;
    default: CHECK(step == STEP_RELOAD && rig_set_script(bot->rig, low ? "" : SCRIPT));
    }
}

/* The argument's low bit picks the kind of band, its next two the other player, and the rest a
 * channel or a rank. */
static void social_step(struct bot *bot, enum social_step step, uint8_t argument)
{
    struct wr_client *client = bot->client;
    enum wr_band_kind kind = argument & 1 ? WR_GUILD : WR_PARTY;
    const struct bot *other = bot->rig->bots.items[(argument >> 1 & 3) % bot->rig->bots.count];
    const struct wr_band *band = wr_client_band(other->client, kind);
    switch (step) {
    case SOCIAL_CHAT: wr_chat(client, argument >> 3 & 7, "line"); break;
    case SOCIAL_WHISPER: wr_whisper(client, other->name, "psst"); break;
    case SOCIAL_FOUND: wr_band_found(client, kind, argument >> 3 ? other->name : ""); break;
    case SOCIAL_INVITE: wr_band_invite(client, kind, other->name); break;
    case SOCIAL_ACCEPT: wr_band_accept(client, kind, band ? band->id : 0); break;
    case SOCIAL_DECLINE: wr_band_decline(client, kind, band ? band->id : 0); break;
    case SOCIAL_LEAVE: wr_band_leave(client, kind); break;
    case SOCIAL_KICK: wr_band_kick(client, kind, other->created); break;
    case SOCIAL_RANK: wr_band_rank(client, kind, other->created, argument >> 3 & 3); break;
    default: wr_band_disband(client, kind);
    }
}

static void take_step(struct bot *bot, enum step step, uint8_t argument, struct reader *input)
{
    static const char *const maps[] = {"town", "cave", "home"};
    struct rig *rig = bot->rig;
    switch (step) {
    case STEP_RAW:
    case STEP_FRAMED: send_raw(bot, input, argument, step == STEP_FRAMED); break;
    case STEP_WAIT: rig_run(rig, argument); break;
    case STEP_WAIT_SECONDS:
        if (rig->network.now.ms < SECONDS_MAX * 1000) rig_run(rig, argument % 4 * 1000U);
        break;
    case STEP_CONNECT:
        bot->shard = argument;
        bot->mute = argument & 0x80; /* Then it sends no HELLO of its own. */
        bot_connect(bot);
        break;
    case STEP_HANG_UP: bot_hang_up(bot); break;
    case STEP_DEAF:
        bot->deaf = argument & 1;
        if (bot->wire) bot->wire->window = 1 + argument * 4U;
        break;
    case STEP_STORE:
        *fake_faults(rig->store) =
            (struct fake_faults){.read_delay_ms = (argument & 7) * 20U,
                                 .commit_delay_ms = (argument >> 3 & 7) * 20U,
                                 .read_status = argument & 0x40 ? STORE_FAILED : STORE_OK,
                                 .commit_status = argument & 0x80 ? STORE_DISK_FULL : STORE_OK};
        break;
    case STEP_LOG_IN:
        TEXT_COPY(bot->name, argument & 1 ? "Bob" : "Ann");
        bot_send_login(bot);
        break;
    case STEP_RESUME: wr_resume(bot->client, NULL); break;
    case STEP_SELECT:
        wr_select_character(bot->client, argument & 1 ? bot->listed : bot->created);
        break;
    case STEP_ENTER: wr_enter_map(bot->client, maps[argument % COUNT_OF(maps)]); break;
    case STEP_DROP: wr_drop(bot->client, nth_item(bot, argument)); break;
    case STEP_PICK_UP: wr_pick_up(bot->client, nth_entity(bot, argument)); break;
    case STEP_WALK: wr_walk(bot->client, argument); break;
    case STEP_RESET: wr_reset_map(bot->client, "cave"); break;
    default: play_step(bot, step, argument & 0x0f, argument >> 4);
    }
}

/* The world is read once, and lent to each rig. */
static struct rig *start(uint8_t setup)
{
    static struct world *world;
    struct rig *rig = rig_new(world ? NULL : WORLD);
    if (!world) world = rig->world;
    rig->world = world;
    rig->shard_count = setup & SETUP_TWO_SHARDS ? 2 : 1;
    rig->ring_capacity = 2;
    world->groups[world->default_map->group - world->groups].max_players =
        setup & SETUP_SMALL_TOWN ? 2 : 3;
    rig->game.lazy_load = !(setup & SETUP_EAGER);
    rig->game.resume_s = rig->game.evict_s = rig->game.autosave_s = 2;
    if (setup & SETUP_ONE_SEAT) rig->game.players = 2;
    if (setup & SETUP_CROWDED) rig->game.sector_entities = rig->game.instance_entities = 6;
    if (setup & SETUP_BUDGET) rig->net.budget_bytes = 32;
    rig->game.sector_items = 3;
    rig->game.characters_per_account = 2;
    rig->game.account_failures_per_minute = 2;
    rig->net.login_timeout_s = rig->net.idle_timeout_s = 4;
    rig->net.slow_reader_s = 2;
    rig->net.message_burst = 40;
    rig->net.lag_bytes = 64;
    rig->net.send_queue_bytes = 1024;
    TEXT_COPY(rig->net.ticket_key, "a key that the fuzzer is not told");
    rig->game.deals_per_core = 6;
    CHECK(rig_set_script(rig, SCRIPT));
    rig_start(rig);
    return rig;
}

struct census {
    struct rig *rig;
    uint64_t characters, swords, worth;
};

static void count_character(void *context, const struct record *row)
{
    (void)row;
    struct census *census = context;
    census->characters++;
}

static void count_belonging(void *context, const struct record *row)
{
    struct census *census = context;
    if (row->kind == RECORD_VARIABLE && strcmp(row->variable.name, VARIABLE_GOLD) == 0)
        census->worth += (uint64_t)row->variable.value.integer;
    if (row->kind != RECORD_ITEM) return;
    if (strcmp(row->item.type, "coin") == 0) census->worth += row->item.count;
    if (strcmp(row->item.type, "sword") == 0) census->swords += row->item.count;
    CHECK(rig_find_item(census->rig, row->item.id, NULL) == 1);
}

/* Items vanish only with a copy that has ended: an overflow town, or a cave that was reset. */
static void check_belongings(struct rig *rig, bool may_have_vanished)
{
    struct census census = {.rig = rig};
    struct key characters = key_characters_of(0);
    characters.size = 1;
    rig_each_row(rig, characters, count_character, &census);
    rig_each_row(rig, rig_items(), count_belonging, &census);
    uint64_t swords = census.characters * SWORDS_EACH, worth = census.characters * WORTH_EACH;
    CHECK(census.swords <= swords && census.worth % BOUNTY <= worth);
    CHECK((census.swords == swords && census.worth % BOUNTY == worth) || may_have_vanished);
}

static void note_run_deletion(void *context, uint32_t shard, const struct store_request *request)
{
    (void)shard;
    struct key runs = key_runs();
    for (uint32_t i = 0; i < request->ops.count; i++)
        if (request->ops.items[i].kind == STORE_DELETE &&
            key_starts_with(&request->ops.items[i].key, &runs))
            *(bool *)context = true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader input = {.bytes = data, .size = size};
    uint8_t setup = read_u8(&input);
    struct rig *rig = start(setup);
    bool run_deleted = false;
    fake_observe(rig->store, note_run_deletion, &run_deleted);

    struct bot *bystander = bot_join(rig, "Bystander");
    struct bot *bots[] = {bot_new(rig, "Ann"), bot_new(rig, "Bob")};
    for (size_t i = 0; i < COUNT_OF(bots); i++)
        (setup & SETUP_LOGGED_IN && !(setup & SETUP_ONE_SEAT) ? bot_play : bot_connect)(bots[i]);
    rig->network.rough = setup & SETUP_ROUGH;

    for (int i = 0, reloads = 0; i < STEPS_MAX && input.at < input.size; i++) {
        uint8_t head = read_u8(&input), argument = read_u8(&input);
        enum step step = (enum step)(head & 0x1f);
        if ((head & SOCIAL_BITS) == SOCIAL_BITS)
            social_step(bots[head >> 7], (head & 0x1f) % SOCIAL_STEPS, argument);
        else if (step != STEP_RELOAD || reloads++ < RELOADS_MAX)
            take_step(bots[head >> 7], step, argument, &input);
    }
    *fake_faults(rig->store) = (struct fake_faults){0};
    rig_run(rig, 500);
    /* The fuzzer can see compared bytes, so it may learn the bystander's credentials. */
    if (bystander->close_reason != WR_CLOSE_REPLACED) CHECK(bot_check(bystander) == 0);

    for (size_t i = 0; i < COUNT_OF(bots); i++) bot_hang_up(bots[i]);
    rig_stop(rig);
    check_belongings(rig, run_deleted);
    rig->world = NULL;
    rig_free(rig);
    return 0;
}
