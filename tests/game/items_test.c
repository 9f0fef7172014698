/* Dropping and picking up: once, and only when durable. */
#include "tests/game/scene.h"

TEST(an_item_passes_from_one_player_to_another_with_its_id_and_count)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    uint64_t coins = bot_item(ann, 1);
    assert_int_equal(bot_drop(ann, coins), WR_OK);
    assert_false(bot_carries(ann, coins));
    RIG_UNTIL(rig, bot_sees(bob, coins));
    assert_string_equal(wr_view_find(bob->client, coins)->type, "coin");
    assert_int_equal(wr_view_find(bob->client, coins)->count, 7);

    assert_int_equal(bot_pick_up(bob, coins), WR_OK);
    assert_true(bot_carries(bob, coins));
    RIG_UNTIL(rig, !bot_sees(ann, coins));
    struct item_record row;
    assert_int_equal(rig_find_item(rig, coins, &row), 1);
    assert_int_equal(row.place.owner, bot_id(bob));
    assert_int_equal(row.count, 7);
    rig_free(rig);
}

TEST(nobody_sees_a_move_before_it_is_durable_and_the_item_refuses_other_uses)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    uint64_t sword = bot_item(ann, 0);
    fake_faults(rig->store)->commit_delay_ms = 2 * SECOND_MS;
    wr_drop(ann->client, sword);
    assert_int_equal(bot_drop(ann, sword), WR_BUSY);
    rig_run(rig, SECOND_MS);
    assert_true(bot_carries(ann, sword));
    assert_false(bot_sees(bob, sword));
    assert_int_equal(bot_pick_up(bob, sword), WR_NOT_FOUND);
    assert_int_equal(bot_await(ann, WR_EVENT_OUTCOME), WR_OK);

    wr_pick_up(ann->client, sword);
    rig_run(rig, SECOND_MS);
    assert_true(bot_sees(bob, sword));
    assert_int_equal(bot_pick_up(bob, sword), WR_BUSY);
    assert_int_equal(bot_await(ann, WR_EVENT_OUTCOME), WR_OK);
    rig_free(rig);
}

TEST(of_twenty_who_grab_at_once_one_gets_it)
{
    struct rig *rig = scene_start();
    store_coins(rig, "town", (struct cell){10, 10}, 1, 1);
    crowd_join(rig, 0, 20);
    for (int i = 0; i < 20; i++) wr_pick_up(rig->bots.items[i]->client, 1);
    rig_run(rig, SECOND_MS);
    int holders = 0;
    for (int i = 0; i < 20; i++) {
        assert_int_equal(rig->bots.items[i]->events[WR_EVENT_OUTCOME], 1);
        holders += bot_carries(rig->bots.items[i], 1);
    }
    assert_int_equal(holders, 1);
    assert_int_equal(rig->bots.items[19]->results[WR_EVENT_OUTCOME], WR_BUSY);
    rig_free(rig);
}

TEST(a_move_is_refused_for_the_wrong_thing_or_from_too_far)
{
    struct rig *rig = scene_start();
    store_coins(rig, "town", (struct cell){13, 10}, 1, 1);
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    assert_int_equal(bot_drop(ann, bot_item(bob, 0)), WR_NOT_FOUND);
    assert_int_equal(bot_pick_up(ann, bot_id(bob)), WR_NOT_FOUND);
    assert_int_equal(bot_pick_up(ann, 1), WR_TOO_FAR);
    bot_go(ann, 11, 10);
    assert_int_equal(bot_pick_up(ann, 1), WR_OK);
    rig_free(rig);
}

TEST(moves_under_way_count_against_the_bag_and_the_sector)
{
    struct rig *rig = rig_new(SCENE);
    rig->game.sector_items = 4;
    store_coins(rig, "town", (struct cell){10, 10}, 1, 4);
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann");
    for (uint64_t id = 1; id <= 4; id++) wr_pick_up(ann->client, id);
    rig_run(rig, SECOND_MS);
    assert_int_equal(bot_item_count(ann), 5);

    for (size_t i = 0; i < 5; i++) wr_drop(ann->client, bot_item(ann, i));
    rig_run(rig, SECOND_MS);
    assert_int_equal(bot_item_count(ann), 3);
    assert_int_equal(bot_drop(ann, bot_item(ann, 0)), WR_FULL);
    assert_int_equal(rig_stats(rig).sectors_full, 4);
    rig_free(rig);
}

TEST(a_ninth_action_at_once_is_refused)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    for (int i = 0; i < 9; i++) wr_reset_map(ann->client, "dungeon");
    rig_run(rig, SECOND_MS);
    assert_int_equal(ann->events[WR_EVENT_OUTCOME], 9);
    assert_int_equal(rig_stats(rig).actions_busy, 1);
    rig_free(rig);
}

TEST(a_refused_commit_leaves_the_item_where_it_was_and_usable)
{
    struct rig *rig = scene_start();
    store_coins(rig, "town", (struct cell){10, 10}, 1, 1);
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t sword = bot_item(ann, 0);
    fake_faults(rig->store)->commit_status = STORE_DISK_FULL;
    assert_int_equal(bot_drop(ann, sword), WR_DISK_FULL);
    assert_int_equal(bot_pick_up(ann, 1), WR_DISK_FULL);
    assert_int_equal(bot_check(ann), 0);
    assert_true(bot_carries(ann, sword) && bot_sees(ann, 1) && !bot_sees(ann, sword));

    fake_faults(rig->store)->commit_status = STORE_OK;
    assert_int_equal(bot_drop(ann, sword), WR_OK);
    assert_int_equal(bot_pick_up(ann, 1), WR_OK);
    rig_free(rig);
}

TEST(a_crash_at_any_moment_of_a_hand_over_keeps_the_item_once_and_what_was_confirmed)
{
    for (int slices = 0; slices < 30; slices++) {
        struct rig *rig = scene_start();
        struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
        uint64_t sword = bot_item(ann, 0);
        fake_faults(rig->store)->commit_delay_ms = 20;
        wr_drop(ann->client, sword);
        for (int i = 0; i < slices; i++) {
            rig_run(rig, SLICE_MS);
            wr_pick_up(bob->client, sword);
        }
        bool dropped = !bot_carries(ann, sword), taken = bot_carries(bob, sword);
        assert_true(slices < 29 || taken);
        rig_crash(rig);

        struct item_record row;
        assert_int_equal(rig_find_item(rig, sword, &row), 1);
        assert_true(!dropped || row.place.owner != bot_id(ann));
        assert_true(!taken || row.place.owner == bot_id(bob));
        rig_free(rig);
    }
}

TEST(a_login_right_after_a_disconnect_waits_for_slow_writes_and_shows_them)
{
    struct rig *rig = rig_new(SCENE);
    rig->shard_count = 4;
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann");
    for (ann->shard = 0; ann->shard < 3; ann->shard++) {
        uint64_t item = bot_item(ann, 0);
        int32_t tile = 30 + (int32_t)ann->shard;
        bot_go(ann, tile, 30);
        fake_faults(rig->store)->commit_delay_ms = 2 * SECOND_MS;
        wr_drop(ann->client, item);
        bot_hang_up(ann);
        rig_run(rig, 10);
        /* The new session's writes are quick, so an older one could land after them. */
        fake_faults(rig->store)->commit_delay_ms = 0;
        bot_play(ann);
        assert_false(bot_carries(ann, item));
        assert_true(bot_sees(ann, item));
        assert_at(ann, "town", tile, 30);
        assert_int_equal(rig_find_item(rig, item, NULL), 1);
    }
    rig_run(rig, 5 * SECOND_MS);
    assert_int_not_equal(stored_character(ann).owner_incarnation, 0);
    assert_int_equal(rig->complaints, 0);
    rig_free(rig);
}

TEST(a_journey_waits_for_the_moves_before_it_and_refuses_those_after)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t sword = bot_item(ann, 0), coins = bot_item(ann, 1);
    fake_faults(rig->store)->commit_delay_ms = SECOND_MS;
    wr_drop(ann->client, sword);
    wr_enter_map(ann->client, "field");
    assert_int_equal(bot_drop(ann, coins), WR_BUSY);
    assert_int_equal(bot_await(ann, WR_EVENT_OUTCOME), WR_OK);
    assert_string_equal(bot_map(ann), "town");
    assert_int_equal(bot_await(ann, WR_EVENT_TRANSITION), WR_OK);
    rig_free(rig);
}

TEST(the_games_own_fields_travel_with_an_item)
{
    struct rig *rig = scene_start();
    struct record record = {.kind = RECORD_ITEM,
                            .version = 1,
                            .item = {.id = 1,
                                     .place = {.kind = PLACE_MAP, .label = "town"},
                                     .at = tile_centre((struct cell){10, 10}, 0),
                                     .type = "sword",
                                     .count = 1,
                                     .extra_size = 5,
                                     .extra = "runes"}};
    struct store_request *batch = store_commit(1);
    store_put(batch, &record, VERSION_ABSENT);
    rig->store->call(rig->store, batch);
    store_request_free(batch);

    struct bot *ann = bot_join(rig, "Ann");
    assert_int_equal(bot_pick_up(ann, 1), WR_OK);
    bot_play(ann);
    bot_enter(ann, "field");
    assert_int_equal(bot_drop(ann, 1), WR_OK);
    struct item_record row;
    rig_find_item(rig, 1, &row);
    assert_string_equal(row.place.label, "field");
    assert_int_equal(row.extra_size, 5);
    assert_memory_equal(row.extra, "runes", 5);
    rig_free(rig);
}

TEST(an_item_whose_type_left_the_world_is_kept_for_its_return)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    rig_stop(rig);
    rig_set_world(rig, "{\"item_types\": {\"coin\": {}}, \"maps\": {\"town\": "
                       "{\"kind\": \"town\", \"width\": 64, \"height\": 64}}}");
    rig_start(rig);
    bot_play(ann);
    assert_int_equal(bot_item_count(ann), 2);
    assert_int_equal(rig->complaints, 1);

    rig_stop(rig);
    rig_set_world(rig, SCENE);
    rig_start(rig);
    bot_play(ann);
    assert_int_equal(bot_item_count(ann), 3);
    rig_free(rig);
}

TEST(rows_that_cannot_be_shown_still_count_against_their_sector)
{
    struct rig *rig =
        rig_new("{\"item_types\": {\"gem\": {}}, \"starting_items\": [{\"type\": \"gem\"}], "
                "\"maps\": {\"town\": {\"kind\": \"town\", \"width\": 9, \"height\": 9}}}");
    store_coins(rig, "town", (struct cell){1, 1}, 1, SECTOR_ITEMS_MAX);
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann");
    assert_int_equal(bot_drop(ann, bot_item(ann, 0)), WR_FULL);
    rig_free(rig);
}

TEST(a_shutdown_at_any_moment_of_a_transfer_saves_everyone_and_ends_in_time)
{
    for (uint64_t into_ms = 0; into_ms <= 120; into_ms += SLICE_MS) {
        struct rig *rig = rig_new(SCENE);
        rig->shard_count = 3;
        rig_start(rig);
        crowd_join(rig, 0, 6);
        struct bot **bots = rig->bots.items;
        bot_go(bots[0], 30, 30);
        bot_enter(bots[1], "dungeon");
        uint64_t run = bot_instance(bots[1]), sword = bot_item(bots[1], 0);
        bots[2]->deaf = true;
        bots[2]->wire->window = 1;
        fake_faults(rig->store)->commit_delay_ms = 30;
        wr_drop(bots[1]->client, sword);
        for (int i = 2; i < 6; i++) wr_enter_map(bots[i]->client, i % 2 ? "field" : "dungeon");
        rig_run(rig, SLICE_MS + into_ms);

        assert_in_range(rig_stop(rig), 0, 5 * SECOND_MS);
        bots[2]->deaf = false;
        for (int i = 0; i < 6; i++) {
            if (i != 2) assert_int_equal(bot_await_close(bots[i]), WR_CLOSE_SHUTDOWN);
            assert_int_equal(stored_character(bots[i]).owner_incarnation, 0);
        }
        assert_int_equal(fake_count(rig->store, rig_items()), 18);

        rig_start(rig);
        bot_play(bots[0]);
        assert_at(bots[0], "town", 30, 30);
        bot_play(bots[1]);
        bot_enter(bots[1], "dungeon");
        assert_int_equal(bot_instance(bots[1]), run);
        RIG_UNTIL(rig, bot_sees(bots[1], sword));
        rig_free(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_item_passes_from_one_player_to_another_with_its_id_and_count),
        cmocka_unit_test(nobody_sees_a_move_before_it_is_durable_and_the_item_refuses_other_uses),
        cmocka_unit_test(of_twenty_who_grab_at_once_one_gets_it),
        cmocka_unit_test(a_move_is_refused_for_the_wrong_thing_or_from_too_far),
        cmocka_unit_test(moves_under_way_count_against_the_bag_and_the_sector),
        cmocka_unit_test(a_ninth_action_at_once_is_refused),
        cmocka_unit_test(a_refused_commit_leaves_the_item_where_it_was_and_usable),
        cmocka_unit_test(
            a_crash_at_any_moment_of_a_hand_over_keeps_the_item_once_and_what_was_confirmed),
        cmocka_unit_test(a_login_right_after_a_disconnect_waits_for_slow_writes_and_shows_them),
        cmocka_unit_test(a_journey_waits_for_the_moves_before_it_and_refuses_those_after),
        cmocka_unit_test(the_games_own_fields_travel_with_an_item),
        cmocka_unit_test(an_item_whose_type_left_the_world_is_kept_for_its_return),
        cmocka_unit_test(rows_that_cannot_be_shown_still_count_against_their_sector),
        cmocka_unit_test(a_shutdown_at_any_moment_of_a_transfer_saves_everyone_and_ends_in_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
