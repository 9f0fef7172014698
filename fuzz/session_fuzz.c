/* Whole sessions against the real shards. Two clients do what the input says, beside a third who
 * must not notice, and at the end the server must stop cleanly with no item lost or doubled.
 *
 * The first byte is the set-up. Then come steps: a byte whose top bit picks the client and whose
 * low four bits pick a `step`, and a byte of argument. Raw steps are followed by that many bytes.
 */
#include "fuzz/fuzz.h"

#include "core/base/cursor.h"
#include "tests/rig/bot.h"

enum { STEPS_MAX = 200, ITEMS_EACH = 2, SECONDS_MAX = 70 };

enum { SETUP_LOGGED_IN = 1, SETUP_TWO_SHARDS = 2, SETUP_ROUGH = 4, SETUP_EAGER = 8 };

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
};

#define JSON(...) #__VA_ARGS__

/* clang-format off */
static const char *const WORLD = JSON({
    "default_map": "town", "walk_speed": 60, "reach": 100, "bag_slots": 3,
    "item_types": {"coin": {}}, "starting_items": [{"type": "coin"}, {"type": "coin"}],
    "maps": {
        "town": {"kind": "town", "width": 70, "height": 40, "origin": [-35, -5], "max_players": 2,
            "view_radius": 1, "walls": [{"x": 5, "y": 0, "width": 1, "height": 30}],
            "portals": [
                {"to": "town", "x": 0, "y": 15, "radius": 20},
                {"to": "cave", "x": 0, "y": 15, "radius": 20},
                {"to": "home", "x": 0, "y": 15, "radius": 20}]},
        "cave": {"kind": "private", "resettable": true, "expiry_seconds": 3600, "width": 9,
            "height": 9, "portals": [{"to": "town", "x": 4, "y": 4, "radius": 9}]},
        "home": {"kind": "private", "keep": true, "expiry_seconds": 0, "width": 9, "height": 9,
            "portals": [{"to": "town", "x": 4, "y": 4, "radius": 9}]}
    }
});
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

static void pick_up_nth(struct bot *bot, uint8_t n)
{
    uint32_t cursor = 0;
    for (const struct wr_entity *entity; (entity = wr_view_next(bot->client, &cursor));)
        if (n-- == 0) wr_pick_up(bot->client, entity->id);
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
    case STEP_DROP:
        if (argument < bot_item_count(bot)) wr_drop(bot->client, bot_item(bot, argument));
        break;
    case STEP_PICK_UP: pick_up_nth(bot, argument); break;
    case STEP_WALK: wr_walk(bot->client, argument); break;
    case STEP_RESET: wr_reset_map(bot->client, "cave"); break;
    }
}

static struct rig *start(uint8_t setup)
{
    struct rig *rig = rig_new(WORLD);
    rig->shard_count = setup & SETUP_TWO_SHARDS ? 2 : 1;
    rig->ring_capacity = 2;
    rig->game.lazy_load = !(setup & SETUP_EAGER);
    rig->game.resume_s = rig->game.evict_s = rig->game.autosave_s = 2;
    rig->game.sector_items = 3;
    rig->game.characters_per_account = 2;
    rig->game.account_failures_per_minute = 2;
    rig->net.login_timeout_s = rig->net.idle_timeout_s = 4;
    rig->net.slow_reader_s = 2;
    rig->net.message_burst = 40;
    rig->net.lag_bytes = 64;
    rig->net.send_queue_bytes = 1024;
    TEXT_COPY(rig->net.ticket_key, "a key that the fuzzer is not told");
    rig_start(rig);
    return rig;
}

struct census {
    struct rig *rig;
    uint32_t characters, items;
};

static void count_character(void *context, const struct record *row)
{
    (void)row;
    struct census *census = context;
    census->characters++;
}

static void count_item(void *context, const struct record *row)
{
    struct census *census = context;
    census->items++;
    CHECK(rig_find_item(census->rig, row->item.id, NULL) == 1);
}

/* Items vanish only with a copy that has ended: an overflow town, or a cave that was reset. */
static void check_items(struct rig *rig, bool may_have_vanished)
{
    struct census census = {.rig = rig};
    struct key characters = key_characters_of(0);
    characters.size = 1;
    rig_each_row(rig, characters, count_character, &census);
    rig_each_row(rig, rig_items(), count_item, &census);
    CHECK(census.items <= census.characters * ITEMS_EACH);
    CHECK(census.items == census.characters * ITEMS_EACH || may_have_vanished);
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
        (setup & SETUP_LOGGED_IN ? bot_play : bot_connect)(bots[i]);
    rig->network.rough = setup & SETUP_ROUGH;

    for (int i = 0; i < STEPS_MAX && input.at < input.size; i++) {
        uint8_t head = read_u8(&input), argument = read_u8(&input);
        take_step(bots[head >> 7], (enum step)(head & 0x0f), argument, &input);
    }
    *fake_faults(rig->store) = (struct fake_faults){0};
    rig_run(rig, 500);
    /* The fuzzer can see compared bytes, so it may learn the bystander's credentials. */
    if (bystander->close_reason != WR_CLOSE_REPLACED) CHECK(bot_check(bystander) == 0);

    for (size_t i = 0; i < COUNT_OF(bots); i++) bot_hang_up(bots[i]);
    rig_stop(rig);
    check_items(rig, run_deleted);
    rig_free(rig);
    return 0;
}
