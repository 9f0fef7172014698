/* The overload guard. The rig's shards take no time, so each test says what they cost. */
#include "tests/game/callers.h"

enum { NS_PER_PERCENT = SLICE_MS * 10000 };

static uint64_t players_on(const struct rig *rig, uint32_t shard)
{
    return realm_stats(shard_realm(rig->shards[shard].shard)).players;
}

/* Each player costs its own shard this many thousandths of its time. */
static void run_costing(struct rig *rig, uint64_t permille_each, uint64_t ms)
{
    for (uint64_t passed = 0; passed < ms; passed += SLICE_MS) {
        for (uint32_t i = 0; i < rig->shard_count; i++)
            shard_charge_kernel(rig->shards[i].shard,
                                players_on(rig, i) * permille_each * NS_PER_PERCENT / 10);
        rig_run(rig, SLICE_MS);
    }
}

static struct rig_shard *shard_of(const struct bot *bot)
{
    struct realm *realm;
    session_of(bot, &realm);
    return &bot->rig->shards[realm->shard];
}

TEST(logins_wait_from_before_any_step_is_late_until_the_load_is_well_down)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    run_costing(rig, 740, 3 * SECOND_MS);
    assert_int_equal(rig_stats(rig).load_permille, 740);
    assert_int_equal(rig_stats(rig).overloads, 0);

    run_costing(rig, 760, 400);
    assert_int_equal(rig_stats(rig).overloaded, 1);
    assert_non_null(strstr(rig->complaint, "is overloaded, at 75% load"));
    struct caller callers[4] = {0};
    for (int i = 0; i < 4; i++) caller_call(&callers[i], rig);
    for (int i = 0; i < 10; i++) {
        run_costing(rig, 690, 2 * SECOND_MS);
        run_costing(rig, 600, 600);
    }
    assert_int_equal(rig_stats(rig).queued, 4);
    assert_int_equal(rig_net_stats(rig).steps_late, 0);

    run_costing(rig, 100, 5 * SECOND_MS);
    assert_int_equal(rig_stats(rig).accounts, 5);
    assert_int_equal(rig_stats(rig).overloaded, 0);
    assert_int_equal(rig_stats(rig).overloads, 1);
    assert_int_equal(rig->complaints, 1);
    assert_int_equal(bot_check(ann), 0);
    rig_free(rig);
}

TEST(an_overload_ends_promptly_on_a_core_that_everybody_has_left)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    run_costing(rig, 900, 2 * SECOND_MS);
    assert_int_equal(rig_stats(rig).overloaded, 1);
    bot_log_out(ann);
    rig_run(rig, 1500);
    assert_int_equal(rig_stats(rig).overloaded, 0);
    rig_free(rig);
}

static void stall(struct rig_shard *shard, uint64_t ms)
{
    shard->frozen = true;
    rig_run(shard->rig, ms);
    shard->frozen = false;
}

TEST(one_stall_of_any_length_is_no_overload_but_steps_that_keep_running_late_are)
{
    struct rig *rig = scene_start();
    struct rig_shard *shard = shard_of(bot_join(rig, "Ann"));
    for (uint64_t ms = 30; ms < 10 * SECOND_MS; ms *= 2) {
        stall(shard, ms);
        shard_charge_kernel(shard->shard, ms * 1000000);
        rig_run(rig, SECOND_MS);
    }
    assert_int_equal(rig_stats(rig).overloads, 0);

    for (int i = 0; i < 10; i++) {
        stall(shard, 70);
        rig_run(rig, SLICE_MS);
    }
    assert_int_equal(rig_stats(rig).overloaded, 1);
    rig_free(rig);
}

TEST(the_load_is_the_same_share_at_any_tick_rate)
{
    static const uint32_t rates_hz[] = {1, 7, 30, 100};
    for (size_t i = 0; i < COUNT_OF(rates_hz); i++) {
        struct rig *rig = rig_new(SCENE);
        rig->game.tick_hz = rates_hz[i];
        rig_start(rig);
        bot_join(rig, "Ann");
        run_costing(rig, 500, 10 * SECOND_MS);
        assert_in_range(rig_stats(rig).load_permille, 460, 540);
        rig_free(rig);
    }
}

/* 180 call at once on a server that has just been overloaded. All go to one town, and so to one of
 * the three cores, which has room for 75. Returns the most that played. */
static uint64_t peak_of_a_rush(uint32_t overload_percent)
{
    struct rig *rig = rig_new(SCENE);
    rig->shard_count = 3;
    rig->game.overload_percent = overload_percent;
    rig_start(rig);
    bot_join(rig, "Ann");
    run_costing(rig, 900, SECOND_MS);
    struct caller callers[180];
    for (size_t i = 0; i < COUNT_OF(callers); i++) {
        callers[i].plays = true;
        caller_call(&callers[i], rig);
    }
    run_costing(rig, 10, 30 * SECOND_MS);
    struct realm_stats stats = rig_stats(rig);
    assert_int_equal(stats.players + stats.queued, 181);
    rig_free(rig);
    return stats.players;
}

TEST(those_who_waited_come_in_at_a_pace_that_stops_at_what_the_busiest_core_holds)
{
    assert_in_range(peak_of_a_rush(75), 75, 77);
    assert_int_equal(peak_of_a_rush(0), 181);
}

TEST(with_no_queue_an_overloaded_server_refuses_newcomers_but_not_its_own_players)
{
    struct rig *rig = rig_new(SCENE);
    rig->game.login_queue = 0;
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann");
    run_costing(rig, 900, SECOND_MS);
    struct caller bob = {0};
    caller_call(&bob, rig);
    assert_int_equal(bot_await(bob.bot, WR_EVENT_LOGGED_IN), WR_FULL);
    bot_hang_up(ann);
    assert_int_equal(bot_resume(ann), WR_OK);
    assert_int_equal(rig_stats(rig).overloaded, 1);

    rig_run(rig, 2 * SECOND_MS);
    caller_call_as(&bob, bob.bot);
    assert_int_equal(bot_await(bob.bot, WR_EVENT_LOGGED_IN), WR_OK);
    rig_free(rig);
}

TEST(new_copies_keep_off_an_overloaded_core_though_it_has_the_fewest_players)
{
    struct rig *rig = scene_start();
    crowd_join(rig, 0, 9);
    struct bot *ann = rig->bots.items[0];
    struct rig_shard *town = shard_of(ann);
    rig_run(rig, 2 * SECOND_MS);
    assert_int_equal(bot_enter(ann, "dungeon"), WR_OK);
    struct rig_shard *strained = shard_of(ann);
    assert_ptr_not_equal(strained, town);
    for (int slice = 0; slice < 400; slice++) {
        shard_charge_kernel(strained->shard, 90 * NS_PER_PERCENT);
        if (slice == 200)
            for (int i = 1; i < 9; i++) wr_enter_map(rig->bots.items[i]->client, "dungeon");
        rig_run(rig, SLICE_MS);
    }
    for (int i = 1; i < 9; i++) {
        assert_string_equal(bot_map(rig->bots.items[i]), "dungeon");
        assert_ptr_equal(shard_of(rig->bots.items[i]), town);
    }
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_overload_ends_promptly_on_a_core_that_everybody_has_left),
        cmocka_unit_test(logins_wait_from_before_any_step_is_late_until_the_load_is_well_down),
        cmocka_unit_test(
            one_stall_of_any_length_is_no_overload_but_steps_that_keep_running_late_are),
        cmocka_unit_test(the_load_is_the_same_share_at_any_tick_rate),
        cmocka_unit_test(
            those_who_waited_come_in_at_a_pace_that_stops_at_what_the_busiest_core_holds),
        cmocka_unit_test(
            with_no_queue_an_overloaded_server_refuses_newcomers_but_not_its_own_players),
        cmocka_unit_test(new_copies_keep_off_an_overloaded_core_though_it_has_the_fewest_players),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
