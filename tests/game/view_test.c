/* What clients see of each other's movement, and what it costs. */
#include "net/conn.h"
#include "tests/game/scene.h"

static void assert_sighting(const struct bot *watcher, uint64_t id, uint32_t spawns,
                            uint32_t despawns)
{
    assert_int_equal(bot_sighting(watcher, id).spawns, spawns);
    assert_int_equal(bot_sighting(watcher, id).despawns, despawns);
}

static uint64_t bytes_of(const struct bot *bot)
{
    return wr_client_stats(bot->client)->bytes_received;
}

TEST(a_teleport_is_one_despawn_at_the_origin_and_one_spawn_at_the_destination)
{
    struct rig *rig = scene_start();
    struct bot *near = bot_join(rig, "Near"), *far = bot_join(rig, "Far");
    bot_enter(near, "field");
    bot_enter(far, "field");
    bot_enter(far, "field");
    struct bot *home = bot_join(rig, "Home"), *ann = bot_join(rig, "Ann");

    bot_enter(ann, "field");
    rig_run(rig, 200);
    assert_sighting(home, bot_id(ann), 1, 1);
    assert_sighting(near, bot_id(ann), 1, 0);
    assert_sighting(far, bot_id(ann), 0, 0);

    bot_enter(ann, "field"); /* Within one instance. */
    rig_run(rig, 200);
    assert_sighting(near, bot_id(ann), 1, 1);
    assert_sighting(far, bot_id(ann), 1, 0);
    for (int i = 0; i < 4; i++) assert_int_equal(bot_check(rig->bots.items[i]), 0);

    bot_hang_up(ann);
    rig_run(rig, 200);
    assert_sighting(far, bot_id(ann), 1, 1);
    for (int i = 0; i < 3; i++) assert_int_equal(bot_check(rig->bots.items[i]), 0);
    rig_free(rig);
}

TEST(walking_out_of_view_and_back_is_one_despawn_and_one_spawn_for_both)
{
    struct rig *rig = scene_start();
    crowd_join(rig, 0, 2);
    struct bot *ann = rig->bots.items[0], *bob = rig->bots.items[1];
    crowd_enter(rig, "field");
    bot_go(ann, 127, 0);
    assert_sighting(bob, bot_id(ann), 2, 1); /* Town accounts for one of each. */
    bot_go(ann, 128, 0);
    assert_sighting(bob, bot_id(ann), 2, 2);
    assert_sighting(ann, bot_id(bob), 2, 2);
    bot_go(ann, 0, 0);
    assert_sighting(bob, bot_id(ann), 3, 2);
    assert_sighting(ann, bot_id(bob), 3, 2);
    assert_string_equal(wr_view_find(bob->client, bot_id(ann))->name, "Bot 0");
    rig_free(rig);
}

TEST(walking_straight_costs_no_bytes_and_a_turn_costs_two)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    rig_run(rig, 7 * SECOND_MS);
    wr_walk(ann->client, 40);
    rig_run(rig, 100);
    uint64_t bytes = bytes_of(bob);
    rig_run(rig, SECOND_MS);
    assert_int_equal(bytes_of(bob), bytes);

    wr_walk(ann->client, 41);
    rig_run(rig, 100);
    enum { FRAME_BYTES = 8, BLOCK_BYTES = 4 };
    assert_int_equal(bytes_of(bob) - bytes, FRAME_BYTES + BLOCK_BYTES + 2);
    assert_int_equal(bot_check(bob), 0);
    rig_free(rig);
}

TEST(everyone_with_the_same_view_shares_one_frame_body)
{
    struct rig *rig = scene_start();
    crowd_join(rig, 0, 60);
    for (uint32_t i = 0; i < 60; i++) wr_walk(rig->bots.items[i]->client, (uint8_t)(16 + i / 2));
    rig_run(rig, 6 * SECOND_MS);

    struct net_stats before = rig_net_stats(rig);
    for (uint32_t i = 0; i < 60; i++) wr_stop(rig->bots.items[i]->client);
    rig_run(rig, 200);
    struct net_stats after = rig_net_stats(rig);
    assert_in_range(after.frames - before.frames, 60, 120);
    assert_int_equal((after.frame_bodies - before.frame_bodies) * 60, after.frames - before.frames);
    rig_free(rig);
}

TEST(a_walker_stops_at_a_wall_and_at_the_edge_and_exactly_on_a_goal)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    bot_go(ann, 17, 3);
    assert_true(position_equal(bot_position(ann), tile_centre((struct cell){17, 3}, 0)));
    wr_walk(ann->client, 0);
    rig_run(rig, SECOND_MS);
    assert_at(ann, "town", 19, 3);
    wr_walk(ann->client, 192);
    rig_run(rig, SECOND_MS);
    assert_at(ann, "town", 19, 0);
    assert_int_equal(wr_view_self(ann->client)->speed, 0);
    assert_int_equal(bot_check(ann), 0);
    rig_free(rig);
}

TEST(an_input_is_acknowledged_at_the_tick_it_first_moves_the_player)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    struct position start = bot_position(ann);
    wr_walk(ann->client, 64);
    int last = wr_walk(ann->client, 0);
    bot_await(ann, WR_EVENT_FRAME);
    assert_int_equal(wr_client_ack(ann->client)->sequence, last);
    assert_int_equal(bot_position(ann).x, start.x + 512);
    assert_int_equal(bot_position(ann).y, start.y);

    /* So is one that changes nothing. */
    last = wr_walk(ann->client, 0);
    bot_await(ann, WR_EVENT_FRAME);
    assert_int_equal(wr_client_ack(ann->client)->sequence, last);
    rig_free(rig);
}

static void freeze(struct rig *rig, bool frozen)
{
    for (uint32_t i = 0; i < rig->shard_count; i++) rig->shards[i].frozen = frozen;
}

TEST(bursts_stalls_and_hasty_clients_disconnect_nobody_and_speed_nobody_up)
{
    struct rig *rig = scene_start();
    crowd_join(rig, 0, 3);
    crowd_enter(rig, "field");
    struct bot *steady = rig->bots.items[0], *bursty = rig->bots.items[1],
               *hasty = rig->bots.items[2];
    uint32_t first_tick = wr_client_time(steady->client, rig->network.now.ms * 1000).tick;
    for (uint32_t ms = 0; ms < 10 * SECOND_MS; ms += 25) {
        if (ms % 50 == 0) {
            wr_walk(steady->client, 0);
            wr_walk(bursty->client, 0);
        }
        wr_walk(hasty->client, 0);
        bursty->mute = ms % 400 != 0;
        freeze(rig, ms % 3000 >= 1000 && ms % 3000 < 1500);
        rig_run(rig, 25);
    }
    bursty->mute = false;
    for (int i = 0; i < 3; i++) {
        struct bot *bot = rig->bots.items[i];
        assert_int_equal(bot_check(bot), 0);
        int32_t ticks = (int32_t)(wr_view_tick(bot->client) - first_tick);
        assert_in_range(bot_position(bot).x - TILE_UNITS / 2, (ticks - 2) * 512, ticks * 512);
    }
    assert_true(rig_net_stats(rig).steps_late >= 3 * 9);
    rig_free(rig);
}

TEST(after_a_long_stall_ticks_are_skipped_and_views_stay_exact)
{
    struct rig *rig = scene_start();
    crowd_join(rig, 0, 2);
    crowd_enter(rig, "field");
    struct bot *ann = rig->bots.items[0], *bob = rig->bots.items[1];
    wr_walk(ann->client, 10);
    rig_run(rig, 200);
    freeze(rig, true);
    for (int i = 0; i < 800; i++) {
        wr_stop(bob->client);
        rig_run(rig, 50);
    }
    freeze(rig, false);
    assert_int_equal(bot_check(ann), 0);
    assert_int_equal(bot_check(bob), 0);
    assert_in_range(rig_stats(rig).ticks_skipped, 795, 805);
    assert_in_range(bot_tile(ann).x, 1, 10);
    rig_free(rig);
}

TEST(a_lower_send_rate_sends_less_often_and_loses_nothing)
{
    struct rig *rig = rig_new(SCENE);
    rig->net.send_hz = 5;
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann");
    struct net_stats before = rig_net_stats(rig);
    for (int i = 0; i < 40; i++) {
        wr_walk(ann->client, (uint8_t)(32 + i));
        rig_run(rig, 50);
    }
    rig_run(rig, 300);
    assert_int_equal(rig_net_stats(rig).frames - before.frames, 40);
    assert_in_range(rig_net_stats(rig).sends - before.sends, 10, 11);
    assert_int_equal(wr_client_ack(ann->client)->sequence, 40);
    rig_free(rig);
}

TEST(a_large_instance_spreads_its_sends_over_slices)
{
    struct rig *rig = rig_new("{\"maps\": {\"square\": {\"kind\": \"open\", \"width\": 64, "
                              "\"height\": 64}}}");
    rig->shard_count = 1;
    rig_start(rig);
    crowd_join(rig, 0, 450);
    rig_run(rig, 200);
    wr_walk(rig->bots.items[0]->client, 0);
    uint64_t sends = rig_net_stats(rig).sends;
    RIG_UNTIL(rig, rig_net_stats(rig).sends > sends);
    assert_int_equal(rig_net_stats(rig).sends - sends, 400);
    rig_run(rig, SLICE_MS);
    assert_int_equal(rig_net_stats(rig).sends - sends, 450);
    rig_free(rig);
}

TEST(a_rush_of_arrivals_gets_its_snapshots_over_several_ticks)
{
    struct rig *rig = scene_start();
    store_coins(rig, "field", (struct cell){1, 1}, 1, 1000);
    crowd_join(rig, 0, 100);
    uint64_t snapshots = rig_net_stats(rig).snapshots;
    bot_enter(rig->bots.items[0], "field");
    RIG_UNTIL(rig, bot_sees(rig->bots.items[0], 1));
    for (int i = 1; i < 100; i++) wr_enter_map(rig->bots.items[i]->client, "field");
    RIG_UNTIL(rig, rig_net_stats(rig).snapshots > snapshots + 1);
    assert_in_range(rig_net_stats(rig).snapshots - snapshots, 30, 60);

    rig_run(rig, 200);
    for (int i = 0; i < 100; i++) assert_int_equal(wr_view_count(rig->bots.items[i]->client), 1100);
    assert_int_equal(bot_check(rig->bots.items[99]), 0);
    rig_free(rig);
}

/* Thirty who turn every tick in town, where the first has stopped reading. */
static struct rig *busy_town(void)
{
    struct rig *rig = rig_new(SCENE);
    rig->net.lag_bytes = 1024;
    rig->net.send_queue_bytes = 4096;
    rig->game.sector_items = SECTOR_ITEMS_MAX;
    store_coins(rig, "town", (struct cell){10, 10}, 1, 1000);
    rig_start(rig);
    crowd_join(rig, 0, 30);
    bot_go(rig->bots.items[0], 30, 30);
    rig->bots.items[0]->deaf = true;
    rig->bots.items[0]->wire->window = 256;
    return rig;
}

static void mill_about(struct rig *rig, uint32_t ms)
{
    for (uint32_t tick = 0; tick < ms / 50; tick++) {
        for (uint32_t i = 1; i < 30; i++)
            wr_walk(rig->bots.items[i]->client, (uint8_t)(tick * 16 + i));
        rig_run(rig, 50);
    }
}

TEST(a_client_that_falls_behind_gets_one_fresh_snapshot_when_it_catches_up)
{
    struct rig *rig = busy_town();
    struct bot *slow = rig->bots.items[0], *gone = rig->bots.items[29];
    mill_about(rig, 3 * SECOND_MS);
    assert_int_equal(rig_net_stats(rig).lags, 1);
    bot_hang_up(gone);
    int sequence = wr_stop(slow->client);
    mill_about(rig, SECOND_MS);

    slow->deaf = false;
    slow->wire->window = 2048;
    mill_about(rig, 3 * SECOND_MS);
    assert_int_equal(slow->resets, 2);
    assert_int_equal(wr_client_ack(slow->client)->sequence, sequence);
    assert_sighting(slow, bot_id(gone), 1, 1);
    assert_sighting(slow, bot_id(rig->bots.items[1]), 1, 0);
    assert_int_equal(wr_view_count(slow->client), 1029);
    rig_free(rig);
}

TEST(a_client_that_always_has_an_answer_queued_still_catches_up)
{
    struct rig *rig = busy_town();
    struct bot *slow = rig->bots.items[0];
    mill_about(rig, 3 * SECOND_MS);
    slow->deaf = false;
    slow->wire->window = 1 << 20;
    for (int slice = 0; slice < 250; slice++) {
        wr_ping(slow->client, 0);
        rig_run(rig, SLICE_MS);
    }
    assert_int_equal(slow->resets, 2);
    rig_free(rig);
}

TEST(the_servers_own_burst_does_not_make_a_slow_reader)
{
    struct rig *rig = rig_new(SCENE);
    rig->net.lag_bytes = 32;
    rig->net.send_queue_bytes = 64;
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann");
    assert_int_equal(bot_check(ann), 0);
    rig_free(rig);
}

TEST(one_who_stops_reading_is_saved_and_dropped_while_a_newcomer_gets_its_whole_snapshot)
{
    struct rig *rig = busy_town();
    struct bot *stuck = rig->bots.items[0];
    mill_about(rig, 5 * SECOND_MS);
    uint64_t frames = rig_net_stats(rig).frames;
    mill_about(rig, SECOND_MS);
    assert_in_range(rig_net_stats(rig).frames - frames, 29 * 19, 29 * 20);
    assert_in_range(conn_backlog(session_of(stuck, NULL)->conn), 1024, 1024 + 256);

    /* Its snapshot is several times the byte limit. */
    struct bot *ann = bot_join(rig, "Ann");
    assert_int_equal(wr_view_count(ann->client), 1031);

    mill_about(rig, 6 * SECOND_MS);
    assert_int_equal(rig_net_stats(rig).closes[CLOSE_SLOW_READER], 1);
    assert_int_equal(rig_net_stats(rig).steps_late, 0);
    assert_false(bot_sees(ann, bot_id(stuck)));
    assert_int_equal(position_tile(stored_character(stuck).location.at).x, 30);
    mill_about(rig, 4 * SECOND_MS);
    assert_int_equal(rig_net_stats(rig).connections, 30);
    assert_int_equal(ann->close_reason, BOT_OPEN);
    rig_free(rig);
}

TEST(one_who_keeps_asking_without_reading_is_dropped_at_the_byte_limit)
{
    struct rig *rig = busy_town();
    struct bot *stuck = rig->bots.items[0];
    for (int i = 0; i < 100; i++) {
        for (int j = 0; j < 4; j++) wr_ping(stuck->client, 0);
        rig_run(rig, 50);
    }
    assert_int_equal(rig_net_stats(rig).closes[CLOSE_SLOW_READER], 1);
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_teleport_is_one_despawn_at_the_origin_and_one_spawn_at_the_destination),
        cmocka_unit_test(walking_out_of_view_and_back_is_one_despawn_and_one_spawn_for_both),
        cmocka_unit_test(walking_straight_costs_no_bytes_and_a_turn_costs_two),
        cmocka_unit_test(everyone_with_the_same_view_shares_one_frame_body),
        cmocka_unit_test(a_walker_stops_at_a_wall_and_at_the_edge_and_exactly_on_a_goal),
        cmocka_unit_test(an_input_is_acknowledged_at_the_tick_it_first_moves_the_player),
        cmocka_unit_test(bursts_stalls_and_hasty_clients_disconnect_nobody_and_speed_nobody_up),
        cmocka_unit_test(after_a_long_stall_ticks_are_skipped_and_views_stay_exact),
        cmocka_unit_test(a_lower_send_rate_sends_less_often_and_loses_nothing),
        cmocka_unit_test(a_large_instance_spreads_its_sends_over_slices),
        cmocka_unit_test(a_rush_of_arrivals_gets_its_snapshots_over_several_ticks),
        cmocka_unit_test(a_client_that_falls_behind_gets_one_fresh_snapshot_when_it_catches_up),
        cmocka_unit_test(a_client_that_always_has_an_answer_queued_still_catches_up),
        cmocka_unit_test(the_servers_own_burst_does_not_make_a_slow_reader),
        cmocka_unit_test(
            one_who_stops_reading_is_saved_and_dropped_while_a_newcomer_gets_its_whole_snapshot),
        cmocka_unit_test(one_who_keeps_asking_without_reading_is_dropped_at_the_byte_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
