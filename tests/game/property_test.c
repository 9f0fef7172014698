/* Seeded play on a rough network. Throughout, every view must equal the server's table of
 * entities. At the end it must equal what the other clients and the store imply, and each item must
 * be in one place. WORLDRING_SEEDS sets how many seeds run. */
#include <stdio.h>

#include "tests/game/scene.h"

enum { SEEDS_DEFAULT = 24, BOTS = 12, ITEMS_EACH = 2, PLAY_MS = 40 * SECOND_MS };

/* Fast walkers and narrow views, so that sectors are crossed, entered and evicted all the time. */
/* clang-format off */
static const char *const WORLD = JSON({
    "default_map": "plain", "walk_speed": 45, "reach": 40,
    "item_types": {"coin": {}}, "starting_items": [{"type": "coin"}, {"type": "coin"}],
    "maps": {
        "plain": {"kind": "open", "width": 200, "height": 200, "origin": [-100, -100],
            "view_radius": 1, "start": {"x": -40, "y": -40, "width": 80, "height": 80},
            "walls": [{"x": 31, "y": -20, "width": 2, "height": 40}],
            "portals": [
                {"to": "plain", "x": 0, "y": 0, "radius": 200},
                {"to": "village", "x": 0, "y": 0, "radius": 200},
                {"to": "den", "x": 0, "y": 0, "radius": 200}]},
        "village": {"kind": "town", "width": 96, "height": 64, "max_players": 3, "view_radius": 0,
            "portals": [
                {"to": "plain", "x": 0, "y": 0, "radius": 200},
                {"to": "village", "x": 0, "y": 0, "radius": 200}]},
        "den": {"kind": "private", "keep": true, "expiry_seconds": 1, "width": 40, "height": 40,
            "portals": [{"to": "plain", "x": 0, "y": 0, "radius": 200}]}
    }
});
/* clang-format on */

/* Gets back into the world by itself, by resuming if it can. */
static void find_the_way_in(struct bot *bot, const struct wr_event *event)
{
    bool ok = event->result == WR_OK;
    if (event->type == WR_EVENT_LOGGED_IN && !ok)
        bot_send_login(bot);
    else if ((event->type == WR_EVENT_LOGGED_IN && !event->logged_in.character) ||
             (event->type == WR_EVENT_SELECTED && !ok))
        wr_select_character(bot->client, bot->created);
    else if (event->type == WR_EVENT_CLOSED)
        assert_true(event->closed.reason == WR_CLOSE_LOST ||
                    event->closed.reason == WR_CLOSE_LOGGED_OUT ||
                    event->closed.reason == WR_CLOSE_REPLACED ||
                    event->closed.reason == WR_CLOSE_SLOW_READER);
}

static void reconnect(struct bot *bot, struct random *random)
{
    bot->deaf = false;
    bot->shard = random_below(random, 8);
    bot_connect(bot);
    if (random_below(random, 2))
        wr_resume(bot->client, NULL);
    else
        bot_send_login(bot);
}

static void grab_something(struct bot *bot)
{
    uint32_t cursor = 0;
    for (const struct wr_entity *entity; (entity = wr_view_next(bot->client, &cursor));)
        if (entity->kind == WR_ENTITY_ITEM) wr_pick_up(bot->client, entity->id);
}

static void act(struct bot *bot, struct random *random)
{
    static const char *const maps[] = {"plain", "plain", "village", "den"};
    uint32_t roll = random_below(random, 200);
    uint32_t a = random_below(random, 1 << 18), b = random_below(random, 1 << 18);
    if (!bot->wire || roll < 1) {
        reconnect(bot, random);
    } else if (roll < 2) {
        wr_logout(bot->client);
    } else if (roll < 4) {
        bot->deaf = true;
        bot->wire->window = 16;
    } else if (roll < 10) {
        bot->deaf = false;
        bot->wire->window = 1 << 16;
    } else if (roll < 14) {
        wr_enter_map(bot->client, maps[a % COUNT_OF(maps)]);
    } else if (roll < 20 && bot_item_count(bot) > 0) {
        wr_drop(bot->client, bot_item(bot, a % bot_item_count(bot)));
    } else if (roll < 26) {
        grab_something(bot);
    } else if (roll < 30) {
        wr_stop(bot->client);
    } else if (roll < 45) {
        wr_go_to(bot->client, (int32_t)a - (1 << 17), (int32_t)b - (1 << 17));
    } else if (roll < 70) {
        wr_walk(bot->client, (uint8_t)a);
    }
    wr_check_view(bot->client);
}

static void make_trouble(struct rig *rig, struct random *random)
{
    if (random_below(random, 10) == 0)
        *fake_faults(rig->store) = (struct fake_faults){
            .read_delay_ms = random_below(random, 300),
            .commit_delay_ms = random_below(random, 100),
            .read_status = random_below(random, 20) ? STORE_OK : STORE_FAILED,
            .commit_status = random_below(random, 20) ? STORE_OK : STORE_DISK_FULL};
    for (uint32_t i = 0; i < rig->shard_count; i++)
        rig->shards[i].frozen = random_below(random, rig->shards[i].frozen ? 2 : 50) == 0;
    if (random_below(random, 1000) == 0) {
        struct fake_faults faults = *fake_faults(rig->store);
        *fake_faults(rig->store) = (struct fake_faults){0};
        rig_crash(rig);
        rig_start(rig);
        *fake_faults(rig->store) = faults;
    }
}

static void calm_down(struct rig *rig, struct random *random)
{
    *fake_faults(rig->store) = (struct fake_faults){0};
    for (uint32_t i = 0; i < rig->shard_count; i++) rig->shards[i].frozen = false;
    for (int round = 0; round < 4; round++) {
        for (uint32_t i = 0; i < BOTS; i++) {
            struct bot *bot = rig->bots.items[i];
            if (!bot->wire) reconnect(bot, random);
            bot->deaf = false;
            bot->wire->window = 1 << 16;
            wr_stop(bot->client);
        }
        rig_run(rig, 2 * SECOND_MS);
    }
}

static bool in_view(const struct bot *bot, struct position at)
{
    struct cell own = position_sector(bot_position(bot)), other = position_sector(at);
    int radius = wr_client_map(bot->client)->view_radius;
    return abs(own.x - other.x) <= radius && abs(own.y - other.y) <= radius;
}

struct expectation {
    const struct bot *bot;
    size_t entities, carried;
};

static void expect_entity(struct expectation *expected, uint64_t id, struct position at)
{
    if (!in_view(expected->bot, at)) return;
    const struct wr_entity *seen = wr_view_find(expected->bot->client, id);
    assert_non_null(seen);
    struct wr_position shown = wr_entity_position(seen, wr_view_tick(expected->bot->client));
    assert_true(position_equal((struct position){shown.x, shown.y, shown.z}, at));
    expected->entities++;
}

static void expect_item(void *context, const struct record *row)
{
    struct expectation *expected = context;
    const struct bot *bot = expected->bot;
    const struct place *place = &row->item.place;
    const struct place *ground = &session_of(bot, NULL)->player.unit.instance->ground;
    if (place->kind == PLACE_CHARACTER && place->owner == bot_id(bot)) {
        assert_true(bot_carries(bot, row->item.id));
        expected->carried++;
    } else if (place->kind == ground->kind && place->owner == ground->owner &&
               strcmp(place->label, bot_map(bot)) == 0) {
        expect_entity(expected, row->item.id, row->item.at);
    }
}

static void assert_view_follows(struct rig *rig, const struct bot *bot)
{
    struct expectation expected = {.bot = bot};
    for (uint32_t i = 0; i < BOTS; i++) {
        const struct bot *other = rig->bots.items[i];
        assert_int_equal(wr_client_state(other->client), WR_STATE_WORLD);
        if (bot_instance(other) == bot_instance(bot))
            expect_entity(&expected, bot_id(other), bot_position(other));
    }
    rig_each_row(rig, rig_items(), expect_item, &expected);
    assert_int_equal(wr_view_count(bot->client), expected.entities);
    assert_int_equal(bot_item_count(bot), expected.carried);
}

struct coverage {
    uint64_t checks, lags, handovers, moves, evictions, resumes;
};

static struct rig *set_up(uint64_t seed, struct random *random, uint64_t items[BOTS * ITEMS_EACH])
{
    struct rig *rig = rig_new(WORLD);
    rig->seed = seed;
    rig->shard_count = 1 + seed % 4;
    rig->ring_capacity = 1U << random_below(random, 5);
    rig->game.tick_hz = seed % 3 ? 20 : 30;
    rig->game.lazy_load = seed % 5 != 0;
    rig->game.evict_s = 1;
    rig->game.autosave_s = 2;
    rig->game.load_radius = random_below(random, 3);
    rig->game.loads_per_core = 1 + random_below(random, 8);
    rig->game.players = BOTS;
    rig->net.send_hz = random_below(random, 3) ? 0 : 10;
    rig->net.lag_bytes = 256;
    rig->net.messages_per_s = 1000;
    rig_start(rig);
    crowd_join(rig, 0, BOTS);
    for (uint32_t i = 0; i < BOTS * ITEMS_EACH; i++) {
        struct bot *bot = rig->bots.items[i / ITEMS_EACH];
        bot->observe = find_the_way_in;
        items[i] = bot_item(bot, i % ITEMS_EACH);
    }
    rig->network.rough = true;
    return rig;
}

static void play(uint64_t seed, struct coverage *coverage)
{
    struct random random = {seed};
    uint64_t items[BOTS * ITEMS_EACH];
    struct rig *rig = set_up(seed, &random, items);
    for (uint32_t ms = 0; ms < PLAY_MS; ms += 50) {
        for (uint32_t i = 0; i < BOTS; i++) act(rig->bots.items[i], &random);
        make_trouble(rig, &random);
        rig_run(rig, 50);
    }
    calm_down(rig, &random);

    for (uint32_t i = 0; i < BOTS; i++) {
        struct bot *bot = rig->bots.items[i];
        assert_view_follows(rig, bot);
        assert_int_equal(bot_check(bot), 0);
        coverage->checks += bot->events[WR_EVENT_VIEW_CHECKED];
        bot->observe = NULL;
    }
    for (uint32_t i = 0; i < COUNT_OF(items); i++)
        assert_int_equal(rig_find_item(rig, items[i], NULL), 1);

    struct realm_stats stats = rig_stats(rig);
    assert_int_equal(stats.sessions, BOTS);
    coverage->lags += rig_net_stats(rig).lags;
    coverage->handovers += rig_net_stats(rig).handovers_in;
    coverage->moves += stats.item_moves;
    coverage->evictions += stats.sector_evictions;
    coverage->resumes += stats.resumes;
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

TEST(every_view_equals_a_brute_force_recomputation)
{
    const char *setting = getenv("WORLDRING_SEEDS");
    uint64_t seeds = MAX(setting ? strtoull(setting, NULL, 10) : 0, SEEDS_DEFAULT);
    struct coverage coverage = {0};
    for (current_seed = 1; current_seed <= seeds; current_seed++) play(current_seed, &coverage);
    current_seed = seeds;

    /* The play must really have gone everywhere. */
    assert_true(coverage.checks > 3000 * seeds);
    assert_true(coverage.lags > 5 * seeds && coverage.handovers > 5 * seeds);
    assert_true(coverage.moves > 20 * seeds && coverage.evictions > 20 * seeds);
    assert_true(coverage.resumes > seeds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(every_view_equals_a_brute_force_recomputation, name_the_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
