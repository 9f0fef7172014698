/* Byte budgets, the tiers that keep to them, and snapshots that come in parts. */
#include "core/instance/broadcast.h"
#include "net/conn.h"
#include "tests/game/scene.h"

enum { TICK_MS = 50, KIB = 1024, AMPLE_BYTES = 1 << 20, STARVING_BYTES = 1, COINS = 225 };

/* In the square everyone sees everyone. The plain is 7x5 sectors, and its portal, which reaches
 * all of it, leads back to the start. */
static const char *const SQUARE =
    JSON({"maps" : {"square" : {"kind" : "open", "width" : 128, "height" : 128}}});
/* clang-format off */
static const char *const PLAIN = JSON({
    "walk_speed": 40, "item_types": {"coin": {}},
    "maps": {"plain": {"kind": "open", "width": 224, "height": 160, "origin": [-96, -64],
        "start": {"x": 16, "y": 16},
        "portals": [{"to": "plain", "x": 16, "y": 16, "radius": 200}]}}});
/* clang-format on */

static struct rig *start(const char *world, uint32_t view_radius, uint32_t budget_bytes)
{
    struct rig *rig = rig_new(world);
    rig->shard_count = 1;
    rig->game.view_radius = view_radius;
    rig->net.budget_bytes = budget_bytes;
    rig_start(rig);
    return rig;
}

static struct player *player_of_bot(const struct bot *bot)
{
    return &session_of(bot, NULL)->player;
}

static uint64_t bytes_of(const struct bot *bot)
{
    return wr_client_stats(bot->client)->bytes_received;
}

static void put(struct bot *bot, int32_t tile_x, int32_t tile_y)
{
    struct realm *realm;
    struct player *player = &session_of(bot, &realm)->player;
    player_hop(realm, player, tile_centre((struct cell){tile_x, tile_y}, 0));
    effects_apply(bot->rig->shards[realm->shard].shard);
}

/* Until the instance's next step has reached the clients. */
static void run_step(struct rig *rig, const struct instance *instance)
{
    uint64_t tick = instance->tick;
    RIG_UNTIL(rig, instance->tick > tick);
    rig_run(rig, 2 * (uint64_t)SLICE_MS);
}

static bool sees_exactly(const struct bot *bot, const struct entity *entity, uint64_t tick)
{
    const struct wr_entity *seen = wr_view_find(bot->client, entity->id);
    struct wr_position at = wr_entity_position(seen, (uint32_t)tick);
    if (!position_equal((struct position){at.x, at.y, at.z}, entity->at) ||
        seen->heading != entity->heading || seen->speed != entity->speed ||
        seen->health != entity->vitals.health)
        return false;

    uint32_t unexplained = 0;
    for (const struct wr_field *field = seen->fields; field; field = field->next) unexplained++;
    for (uint32_t i = 0; i < entity->fields.count; i++) {
        const struct field *field = &entity->fields.items[i];
        if (field->size == 0) continue;
        const struct wr_field *copy = wr_entity_field(seen, field->number);
        if (!copy || copy->size != field->size ||
            memcmp(copy->value, field->bytes, copy->size) != 0)
            return false;
        unexplained--;
    }
    return unexplained == 0;
}

/* Budgets. */

static struct rig *crowded_square(uint32_t count, uint32_t budget_bytes, uint32_t side_tiles)
{
    struct rig *rig = start(SQUARE, 3, budget_bytes);
    crowd_join(rig, 0, count);
    struct random random = {1};
    for (uint32_t i = 0; i < count; i++)
        put(rig->bots.items[i], (int32_t)random_below(&random, side_tiles),
            (int32_t)random_below(&random, side_tiles));
    return rig;
}

/* Everyone takes a new heading ten times a second. */
static void mill_about(struct rig *rig, uint32_t ms)
{
    struct random random = {rig->network.now.ms};
    for (uint32_t tick = 0; tick < ms / TICK_MS; tick++) {
        for (uint32_t i = tick % 2; i < rig->bots.count; i += 2)
            wr_walk(rig->bots.items[i]->client, (uint8_t)random_next(&random));
        rig_run(rig, TICK_MS);
    }
}

/* The most that any bot gets in a second, on average over 15. */
static uint64_t greatest_rate(struct rig *rig)
{
    uint64_t *before = memory_new(rig->bots.count, sizeof *before), most = 0;
    for (uint32_t i = 0; i < rig->bots.count; i++) before[i] = bytes_of(rig->bots.items[i]);
    mill_about(rig, 15 * SECOND_MS);
    for (uint32_t i = 0; i < rig->bots.count; i++)
        most = MAX(most, bytes_of(rig->bots.items[i]) - before[i]);
    free(before);
    return most / 15;
}

TEST(without_a_budget_nobody_is_thinned)
{
    struct rig *rig = crowded_square(60, 0, 128);
    mill_about(rig, 3 * SECOND_MS);
    assert_int_equal(rig_net_stats(rig).tiers_slowed, 0);
    assert_int_equal(wr_view_tier(rig->bots.items[0]->client), 0);
    rig_free(rig);
}

TEST(a_crowd_keeps_to_its_budget_from_the_start_and_is_live_again_once_it_stands_still)
{
    enum { BOTS = 200, BUDGET_BYTES = 4 * KIB };
    struct rig *rig = crowded_square(BOTS, BUDGET_BYTES, 128);
    rig_run(rig, 5 * SECOND_MS);
    assert_in_range(greatest_rate(rig), BUDGET_BYTES / 2, BUDGET_BYTES);
    assert_int_equal(rig_net_stats(rig).clients_thinned, BOTS);
    assert_int_equal(rig_net_stats(rig).frames_over_budget, 0);

    /* Tiers are shared, so there are far fewer bodies than frames. */
    struct net_stats before = rig_net_stats(rig);
    mill_about(rig, SECOND_MS);
    assert_in_range(rig_net_stats(rig).frame_bodies - before.frame_bodies, 16 * 20, BOTS * 20 / 3);

    bot_hang_up(rig->bots.items[0]);
    for (uint32_t i = 1; i < BOTS; i++) wr_stop(rig->bots.items[i]->client);
    rig_run(rig, 20 * SECOND_MS);
    assert_int_equal(rig_net_stats(rig).clients_thinned, 0);
    assert_int_equal(wr_view_tier(rig->bots.items[1]->client), 0);
    assert_int_equal(bot_check(rig->bots.items[1]), 0);
    rig_free(rig);
}

TEST(a_crowd_in_one_sector_stays_live_and_is_counted_as_over_its_budget)
{
    struct rig *rig = crowded_square(60, KIB / 2, 4);
    mill_about(rig, 3 * SECOND_MS);
    struct bot *bot = rig->bots.items[0];
    assert_int_equal(wr_view_tier(bot->client), TIER_SLOWEST);
    assert_true(rig_net_stats(rig).frames_over_budget > 0);

    const struct unit *other = &player_of_bot(rig->bots.items[1])->unit;
    run_step(rig, other->instance);
    assert_true(sees_exactly(bot, &other->entity, other->instance->tick));
    rig_free(rig);
}

TEST(a_thinned_client_is_counted_on_the_core_that_has_it_and_a_new_map_is_tried_live)
{
    struct rig *rig = rig_new(SCENE);
    rig->net.budget_bytes = STARVING_BYTES;
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann");
    mill_about(rig, SECOND_MS);
    bot_go(ann, 10, 10);
    uint64_t handovers = rig_net_stats(rig).handovers_in;
    bot_enter(ann, "field");
    assert_true(rig_net_stats(rig).handovers_in > handovers);
    assert_int_equal(wr_view_tier(ann->client), TIER_SLOWEST);
    struct realm *realm;
    session_of(ann, &realm);
    assert_int_equal(shard_stats(rig->shards[realm->shard].shard).clients_thinned, 1);
    assert_int_equal(rig_net_stats(rig).clients_thinned, 1);

    rig->net.budget_bytes = AMPLE_BYTES;
    bot_enter(ann, "town");
    assert_int_equal(wr_view_tier(ann->client), 0);
    assert_int_equal(rig_net_stats(rig).clients_thinned, 0);
    rig_free(rig);
}

/* A watcher in the slowest tier, and one bot in each of the rings 0, 1 and 2 round it. */
static struct rig *starved_row(void)
{
    struct rig *rig = start(SQUARE, 3, STARVING_BYTES);
    crowd_join(rig, 0, 4);
    for (int32_t i = 0; i < 4; i++) put(rig->bots.items[i], 16 + SECTOR_TILES * MAX(i - 1, 0), 16);
    mill_about(rig, 2 * TICK_MS);
    for (uint32_t i = 0; i < 4; i++) wr_stop(rig->bots.items[i]->client);
    rig_run(rig, 200);
    assert_int_equal(wr_view_tier(rig->bots.items[0]->client), TIER_SLOWEST);
    return rig;
}

TEST(the_slowest_tier_refreshes_each_ring_as_often_as_the_protocol_says)
{
    struct rig *rig = starved_row();
    const struct instance *square = player_of_bot(rig->bots.items[0])->unit.instance;
    uint32_t exact[4] = {0};
    for (uint32_t tick = 0; tick < 256; tick++) {
        for (uint32_t i = 1; i < 4; i++) wr_walk(rig->bots.items[i]->client, (uint8_t)(tick * 67));
        run_step(rig, square);
        for (uint32_t i = 1; i < 4; i++)
            exact[i] += sees_exactly(rig->bots.items[0],
                                     &player_of_bot(rig->bots.items[i])->unit.entity, square->tick);
    }
    assert_int_equal(exact[1], 256);
    assert_int_equal(exact[2], 256 / 128);
    assert_int_equal(exact[3], 256 / 128);
    rig_free(rig);
}

/* Whether the first bot gets a message about what happened where another stands. */
static bool reaches(struct rig *rig, uint32_t scene, struct message message,
                    enum wr_event_type type)
{
    struct bot *watcher = rig->bots.items[0];
    uint32_t before = watcher->events[type];
    struct realm *realm;
    const struct unit *unit = &session_of(rig->bots.items[scene], &realm)->player.unit;
    broadcast_view(realm, unit->instance, unit->entity.at, &message, NULL);
    effects_apply(rig->shards[0].shard);
    rig_run(rig, 2 * (uint64_t)TICK_MS);
    return watcher->events[type] > before;
}

TEST(a_show_in_a_slow_sector_reaches_only_its_parties_and_a_games_message_reaches_all)
{
    struct rig *rig = starved_row();
    uint64_t self = bot_id(rig->bots.items[0]), other = bot_id(rig->bots.items[2]);
    const struct {
        struct message message;
        enum wr_event_type type;
        bool from_afar;
    } cases[] = {
        {{MESSAGE_EMOTED, .emoted = {other, 1}}, WR_EVENT_EMOTED, false},
        {{MESSAGE_CASTING, .casting = {.caster = other}}, WR_EVENT_CASTING, false},
        {{MESSAGE_CASTING, .casting = {.caster = other, .target = self}}, WR_EVENT_CASTING, true},
        {{MESSAGE_CAST_ENDED, .cast_ended = {.caster = other}}, WR_EVENT_CAST_ENDED, false},
        {{MESSAGE_HIT, .hit = {.target = other}}, WR_EVENT_HIT, false},
        {{MESSAGE_HIT, .hit = {.source = self, .target = other}}, WR_EVENT_HIT, true},
        {{.type = MESSAGE_GAME}, WR_EVENT_GAME, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(reaches(rig, 1, cases[i].message, cases[i].type));
        assert_int_equal(reaches(rig, 2, cases[i].message, cases[i].type), cases[i].from_afar);
    }
    assert_true(rig_net_stats(rig).broadcasts_thinned > 0);
    rig_free(rig);
}

/* Snapshots. */

/* Each sector in view of the start holds over 4 KiB of coins, so two make more than a part. The
 * coins of a sector have consecutive ids. */
static struct rig *littered_plain(void)
{
    struct rig *rig = rig_new(PLAIN);
    rig->shard_count = 1;
    rig->game.view_radius = 2;
    uint64_t id = 1;
    RECT_EACH (sector, rect_around((struct cell){0, 0}, 2)) {
        struct cell tile = {sector.x * SECTOR_TILES, sector.y * SECTOR_TILES};
        store_coins(rig, "plain", tile, id, COINS);
        id += COINS;
    }
    rig_start(rig);
    struct bot *resident = bot_join(rig, "Resident");
    RIG_UNTIL(rig, wr_view_count(resident->client) == id);
    return rig;
}

static void expect_nearest_first(struct bot *bot, const struct wr_event *event)
{
    int32_t *ring = bot->context;
    if (event->type != WR_EVENT_SPAWN) return;
    struct wr_position at = event->update.entity->origin;
    struct cell sector = position_sector((struct position){at.x, at.y, at.z});
    assert_true(MAX(abs(sector.x), abs(sector.y)) >= *ring);
    *ring = MAX(abs(sector.x), abs(sector.y));
}

TEST(a_large_snapshot_comes_in_parts_nearest_first_and_a_check_waits_for_the_last)
{
    struct rig *rig = littered_plain();
    uint64_t spread = rig_net_stats(rig).snapshots_spread;
    struct bot *ann = bot_join(rig, "Ann");
    assert_false(wr_view_complete(ann->client));
    assert_int_equal(rig_net_stats(rig).snapshots_spread, spread + 1);

    int32_t ring = 0;
    ann->context = &ring;
    ann->observe = expect_nearest_first;
    assert_int_equal(bot_check(ann), 0);
    assert_true(wr_view_complete(ann->client));
    assert_int_equal(ann->events[WR_EVENT_FRAME], 25);
    assert_int_equal(ann->events[WR_EVENT_SPAWN], wr_view_count(rig->bots.items[0]->client));
    assert_int_equal(ann->events[WR_EVENT_DESPAWN], 0);
    assert_int_equal(ann->resets, 1);
    rig_free(rig);
}

TEST(the_parts_of_a_snapshot_wait_for_a_slow_reader_and_count_against_no_limit)
{
    struct rig *rig = littered_plain();
    rig->net.lag_bytes = 2 * KIB;
    rig->net.budget_bytes = KIB;
    struct bot *ann = bot_join(rig, "Ann");
    ann->deaf = true;
    ann->wire->window = 256;
    rig_run(rig, 2 * SECOND_MS);
    assert_in_range(conn_backlog(session_of(ann, NULL)->conn), KIB, 8 * KIB);

    /* The sector that she walks into does not wait. */
    const struct outlook *outlook = &session_of(ann, NULL)->conn->outlook;
    assert_true(outlook_owes(outlook, (struct cell){1, 0}));
    wr_go_to(ann->client, SECTOR_UNITS + TILE_UNITS, 16 * TILE_UNITS);
    rig_run(rig, SECOND_MS);
    assert_false(outlook_owes(outlook, (struct cell){1, 0}));

    ann->deaf = false;
    assert_int_equal(bot_check(ann), 0);
    assert_int_equal(ann->resets, 1);
    assert_int_equal(rig_net_stats(rig).tiers_slowed, 0);
    rig_free(rig);
}

TEST(a_client_that_holds_entities_gets_its_snapshot_whole)
{
    struct rig *rig = littered_plain();
    struct bot *resident = rig->bots.items[0];
    uint32_t frames = resident->events[WR_EVENT_FRAME];
    player_of_bot(resident)->viewer.crossed = true;
    player_of_bot(resident)->stepped = false;
    assert_int_equal(bot_check(resident), 0);
    assert_int_equal(resident->resets, 2);
    assert_int_equal(resident->events[WR_EVENT_FRAME], frames + 1);
    assert_int_equal(resident->events[WR_EVENT_DESPAWN], 0);
    rig_free(rig);
}

/* Everything at once. */

struct witness {
    ARRAY(uint64_t) despawned; /* Since the last step, or the last transition. */
    bool in_step;              /* It had read everything after the last step. */
    uint64_t positions, stale, steps_in_tier[TIERS], partial_steps;
};

static void take_notes(struct bot *bot, const struct wr_event *event)
{
    struct witness *witness = bot->context;
    if (event->type == WR_EVENT_DESPAWN)
        *ARRAY_PUSH(&witness->despawned) = event->update.entity->id;
    if (event->type == WR_EVENT_TRANSITION) witness->despawned.count = 0;
    if (event->type == WR_EVENT_VIEW_CHECKED) {
        witness->positions += event->check.positions;
        witness->stale += event->check.entities - event->check.positions;
    }
    if (event->type == WR_EVENT_LOGGED_IN) wr_select_character(bot->client, bot->created);
}

static void change_fields(struct unit *unit, struct random *random)
{
    struct entity *entity = &unit->entity;
    if (random_below(random, 60) == 0) {
        entity->vitals.health = 1 + random_below(random, entity->vitals.health_max);
        view_touch_vitals(&unit->instance->view, entity);
    }
    if (random_below(random, 60) == 0) {
        uint64_t value = random_next(random);
        view_set_field(&unit->instance->view, entity,
                       (uint16_t)(FIELD_GAME_MIN + random_below(random, 3)), &value,
                       random_below(random, 3));
    }
}

static void set_deaf(struct bot *bot, bool deaf)
{
    bot->deaf = deaf;
    if (bot->wire) bot->wire->window = deaf ? 16 : AMPLE_BYTES;
}

static void act(struct bot *bot, struct random *random)
{
    uint32_t roll = random_below(random, 1000);
    if (!bot->wire && roll < 50) {
        bot_connect(bot);
        bot_send_login(bot);
    }
    if (!bot->wire || wr_client_state(bot->client) != WR_STATE_WORLD) return;
    struct unit *unit = &player_of_bot(bot)->unit;
    if (unit->instance) change_fields(unit, random);

    if (roll < 1 || (bot->deaf && roll < 40)) {
        set_deaf(bot, !bot->deaf);
    } else if (roll < 3) {
        set_deaf(bot, false);
        bot_hang_up(bot);
    } else if (roll < 10) {
        wr_enter_map(bot->client, "plain");
    } else if (roll < 30) {
        wr_stop(bot->client);
    } else if (roll < 130) {
        wr_walk(bot->client, (uint8_t)random_next(random));
    } else if (roll < 400) {
        wr_check_view(bot->client);
    }
}

static void compare_view(const struct bot *bot, const struct player *player, bool at_rest)
{
    struct witness *witness = bot->context;
    const struct instance *instance = player->unit.instance;
    struct outlook outlook = {.tier = (uint8_t)wr_view_tier(bot->client),
                              .centre = position_sector(player->unit.entity.at)};
    bool complete = wr_view_complete(bot->client);
    witness->steps_in_tier[outlook.tier]++;
    witness->partial_steps += !complete;

    const struct entity *entity;
    TABLE_EACH (entity, &instance->grid.entities) {
        struct cell sector = position_sector(entity->at);
        int32_t ring = outlook_ring(&outlook, sector);
        if (list_linked(&entity->touched) || ring > instance->view_radius) continue;
        for (uint32_t i = 0; i < witness->despawned.count; i++)
            assert_int_not_equal(witness->despawned.items[i], entity->id);
        if (!complete && ring > 0) continue;
        assert_true(bot_sees(bot, entity->id));
        if (at_rest || pace_due(outlook_pace(&outlook, sector), sector, instance->view.step,
                                bot->rig->game.tick_hz))
            assert_true(sees_exactly(bot, entity, instance->tick));
    }
}

static void compare_views(struct rig *rig, bool at_rest)
{
    for (uint32_t i = 0; i < rig->bots.count; i++) {
        const struct bot *bot = rig->bots.items[i];
        struct witness *witness = bot->context;
        bool was_in_step = witness->in_step;
        witness->in_step = bot->wire && !bot->deaf && wr_view_self(bot->client) &&
                           !session_of(bot, NULL)->conn->needs_snapshot &&
                           player_of_bot(bot)->stepped;
        if (was_in_step && witness->in_step) compare_view(bot, player_of_bot(bot), at_rest);
        witness->despawned.count = 0;
        assert_int_equal(bot->differences + wr_client_stats(bot->client)->anomalies, 0);
    }
}

static void assert_eventful(struct rig *rig, const struct witness *witness)
{
    for (int tier = 0; tier < TIERS; tier++) assert_true(witness->steps_in_tier[tier] > 0);
    assert_true(witness->partial_steps > 0 && witness->positions > 0 && witness->stale > 0);
    assert_true(rig_net_stats(rig).lags > 0 && rig_net_stats(rig).tiers_quickened > 0);
}

/* The first bot stands still, so that the plain keeps stepping. The budget swings between what
 * starves everyone and what starves nobody. */
static void play_at_random(uint64_t seed, uint32_t view_radius)
{
    enum { BOTS = 24, STEPS = 2400, STEPS_PER_BUDGET = 300 };
    struct rig *rig = start(PLAIN, view_radius, AMPLE_BYTES);
    rig->net.lag_bytes = 256;
    crowd_join(rig, 0, BOTS);
    struct witness witnesses[BOTS] = {0};
    for (uint32_t i = 0; i < BOTS; i++) {
        rig->bots.items[i]->context = &witnesses[i];
        rig->bots.items[i]->observe = take_notes;
    }
    const struct instance *plain = player_of_bot(rig->bots.items[0])->unit.instance;
    struct random random = {seed};
    for (uint32_t step = 0; step < STEPS; step++) {
        if (step % STEPS_PER_BUDGET == 0)
            rig->net.budget_bytes =
                step / STEPS_PER_BUDGET % 3 == 2 ? 4 * KIB : 200 + random_below(&random, 800);
        for (uint32_t i = 1; i < BOTS; i++) act(rig->bots.items[i], &random);
        run_step(rig, plain);
        compare_views(rig, false);
    }

    rig->net.budget_bytes = STARVING_BYTES;
    for (uint32_t i = 0; i < BOTS; i++) {
        set_deaf(rig->bots.items[i], false);
        wr_stop(rig->bots.items[i]->client);
    }
    for (uint32_t step = 0; step < 200; step++) {
        run_step(rig, plain);
        compare_views(rig, step > 150);
    }
    assert_eventful(rig, &witnesses[1]);
    rig_free(rig);
    for (uint32_t i = 0; i < BOTS; i++) free(witnesses[i].despawned.items);
}

TEST(whatever_happens_each_sector_is_exact_when_it_is_due_and_nothing_in_view_despawns)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        play_at_random(seed, 2);
        play_at_random(seed, RADIUS_SECTORS_MAX); /* A change of sector leaves the view as it is. */
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_budget_nobody_is_thinned),
        cmocka_unit_test(
            a_crowd_keeps_to_its_budget_from_the_start_and_is_live_again_once_it_stands_still),
        cmocka_unit_test(a_crowd_in_one_sector_stays_live_and_is_counted_as_over_its_budget),
        cmocka_unit_test(
            a_thinned_client_is_counted_on_the_core_that_has_it_and_a_new_map_is_tried_live),
        cmocka_unit_test(the_slowest_tier_refreshes_each_ring_as_often_as_the_protocol_says),
        cmocka_unit_test(
            a_show_in_a_slow_sector_reaches_only_its_parties_and_a_games_message_reaches_all),
        cmocka_unit_test(
            a_large_snapshot_comes_in_parts_nearest_first_and_a_check_waits_for_the_last),
        cmocka_unit_test(the_parts_of_a_snapshot_wait_for_a_slow_reader_and_count_against_no_limit),
        cmocka_unit_test(a_client_that_holds_entities_gets_its_snapshot_whole),
        cmocka_unit_test(
            whatever_happens_each_sector_is_exact_when_it_is_due_and_nothing_in_view_despawns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
