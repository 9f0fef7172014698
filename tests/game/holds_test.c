/* One live copy of a character, however many servers want it. */
#include "tests/game/fleet.h"

static void run_with_one_copy(struct fleet fleet, uint64_t account, uint32_t ms)
{
    for (uint32_t passed = 0; passed < ms; passed += SLICE_MS) {
        rig_run(fleet.login, SLICE_MS);
        assert_in_range(fleet_copies(fleet, account), 0, 1);
    }
}

static void race(uint32_t second_game, uint32_t lead_ms)
{
    struct fleet fleet = fleet_start(2);
    struct rig *games[] = {fleet.games[0], fleet.games[second_game]};
    struct bot *bots[] = {bot_new(fleet.login, "Ann"), bot_new(fleet.login, "Ann")};
    struct wr_handoff tokens[2];
    for (int i = 0; i < 2; i++) {
        tokens[i] = fleet_take_token_for(fleet, bots[i], games[i]);
        *fake_faults(games[i]->store) =
            (struct fake_faults){.read_delay_ms = 5, .commit_delay_ms = 20};
    }
    uint64_t account = bot_account(bots[0]);
    bot_show_token(bots[0], games[0], &tokens[0]);
    run_with_one_copy(fleet, account, lead_ms);
    bot_show_token(bots[1], games[1], &tokens[1]);
    run_with_one_copy(fleet, account, 2 * SECOND_MS);

    int winner = bots[1]->close_reason == BOT_OPEN;
    assert_int_equal(bots[!winner]->close_reason, WR_CLOSE_REPLACED);
    assert_int_equal(wr_client_state(bots[winner]->client), WR_STATE_WORLD);
    assert_int_equal(stored_hold(bots[winner]).hold.incarnation, games[winner]->incarnation);
    assert_int_equal(bot_drop(bots[winner], bot_item(bots[winner], 0)), WR_OK);
    assert_int_equal(games[0]->complaints + games[1]->complaints, 0);
    cluster_free(fleet.cluster);
}

TEST(c1_of_two_tokens_redeemed_together_one_plays_and_the_other_is_told_why)
{
    for (uint32_t lead_ms = 0; lead_ms <= 120; lead_ms += 10) {
        race(0, lead_ms);
        race(1, lead_ms);
    }
}

TEST(c1_rows_that_were_read_before_another_server_had_the_account_are_read_again)
{
    struct fleet fleet = fleet_start(2);
    struct bot *slow = bot_new(fleet.login, "Ann"), *quick = bot_new(fleet.login, "Ann");
    struct wr_handoff first = fleet_take_token_for(fleet, slow, fleet.games[0]);
    struct wr_handoff second = fleet_take_token_for(fleet, quick, fleet.games[1]);
    fake_faults(fleet.games[0]->store)->read_delay_ms = 20;
    assert_int_equal(bot_redeem(slow, fleet.games[0], &first), WR_OK);
    fake_faults(fleet.games[0]->store)->commit_delay_ms = 2 * SECOND_MS;
    rig_run(fleet.login, 500);
    fake_faults(fleet.games[0]->store)->commit_delay_ms = 0;

    assert_int_equal(bot_redeem(quick, fleet.games[1], &second), WR_OK);
    bot_await_arrival(quick);
    assert_int_equal(bot_drop(quick, bot_item(quick, 0)), WR_OK);
    bot_log_out(quick);
    bot_await_arrival(slow);
    assert_int_equal(bot_item_count(slow), 2);
    cluster_free(fleet.cluster);
}

TEST(c1_two_characters_of_one_account_are_not_in_play_together)
{
    struct fleet fleet = fleet_start(2);
    struct bot *ann = bot_new(fleet.login, "Ann"), *alt = bot_new(fleet.login, "Ann");
    fleet_play_on(fleet, ann, fleet.games[0]);
    alt->shard = ann->shard; /* So that the new character is listed last. */
    bot_enter_lobby(alt);
    assert_int_equal(bot_ask(alt, wr_create_character(alt->client, "Alt"), WR_EVENT_CREATED),
                     WR_OK);
    fleet_play_on(fleet, alt, fleet.games[1]);
    assert_int_not_equal(bot_id(alt), bot_id(ann));
    assert_int_equal(ann->close_reason, WR_CLOSE_REPLACED);
    cluster_free(fleet.cluster);
}

TEST(c2_a_restarted_login_server_sends_a_second_login_to_the_first)
{
    struct fleet fleet = fleet_start(2);
    struct bot *ann = fleet_join(fleet, "Ann"), *again = bot_new(fleet.login, "Ann");
    bot_go(ann, 15, 12);
    rig_run(fleet.login, 2 * CLUSTER_BEAT_MS);
    rig_crash(fleet.login);
    rig_start(fleet.login);
    switchboard_set_down(fleet.cluster->board, true);

    uint64_t character = bot_enter_lobby(again);
    assert_int_equal(wr_select_character(again->client, character), 0);
    run_with_one_copy(fleet, bot_account(ann), SECOND_MS);
    assert_ptr_equal(again->rig, ann->rig);
    assert_int_equal(ann->close_reason, WR_CLOSE_REPLACED);
    assert_at(again, "town", 15, 12);
    cluster_free(fleet.cluster);
}

TEST(c3_an_unused_token_keeps_nobody_out)
{
    struct fleet fleet = fleet_start(2);
    struct bot *ann = bot_new(fleet.login, "Ann");
    fleet_take_token(fleet, ann);
    uint64_t began_ms = fleet.cluster->now_ms;
    fleet_play(fleet, ann);
    assert_in_range(fleet.cluster->now_ms - began_ms, 0, 500);
    cluster_free(fleet.cluster);
}

TEST(c3_a_killed_servers_player_is_back_when_the_lease_ends_with_all_that_was_confirmed)
{
    struct fleet fleet = fleet_start(1);
    struct rig *game = fleet.games[0];
    struct bot *ann = fleet_join(fleet, "Ann");
    uint64_t dropped = bot_item(ann, 0);
    assert_int_equal(bot_drop(ann, dropped), WR_OK);
    uint32_t killed = game->incarnation;
    rig_crash(game);
    uint64_t killed_ms = fleet.cluster->now_ms;
    cluster_start(fleet.cluster);

    fleet_play(fleet, ann);
    assert_false(cluster_leased(fleet.cluster, killed));
    assert_in_range(fleet.cluster->now_ms - killed_ms, 0,
                    fleet.cluster->lease_ms + 2 * CLUSTER_BEAT_MS);
    assert_int_equal(bot_item_count(ann), 2);
    assert_false(bot_carries(ann, dropped));
    cluster_free(fleet.cluster);
}

TEST(a_paused_server_that_has_lost_a_player_cannot_save_it)
{
    struct fleet fleet = fleet_start(2);
    struct bot *ann = bot_new(fleet.login, "Ann"), *again = bot_new(fleet.login, "Ann");
    fleet_play_on(fleet, ann, fleet.games[0]);
    uint64_t item = bot_item(ann, 0);
    fleet.games[0]->paused = true;
    assert_true(wr_drop(ann->client, item) > 0);
    rig_run(fleet.login, 2 * CLUSTER_BEAT_MS);
    fleet_play(fleet, again);

    fleet.games[0]->paused = false;
    bot_await_close(ann);
    struct item_record row;
    assert_int_equal(rig_find_item(again->rig, item, &row), 1);
    assert_int_equal(row.place.kind, PLACE_CHARACTER);
    assert_int_equal(stored_hold(again).hold.incarnation, fleet.games[1]->incarnation);
    cluster_free(fleet.cluster);
}

TEST(a_holder_that_cannot_be_asked_keeps_the_account)
{
    struct fleet fleet = fleet_start(2);
    struct bot *ann = bot_new(fleet.login, "Ann"), *again = bot_new(fleet.login, "Ann");
    fleet_play_on(fleet, ann, fleet.games[0]);
    struct wr_handoff handoff = fleet_take_token_for(fleet, again, fleet.games[1]);
    switchboard_set_down(fleet.cluster->board, true);
    assert_int_equal(bot_redeem(again, fleet.games[1], &handoff), WR_OK);
    uint64_t began_ms = fleet.cluster->now_ms;
    assert_int_equal(bot_await(again, WR_EVENT_SELECTED), WR_IN_PLAY);
    assert_in_range(fleet.cluster->now_ms - began_ms, 12 * SECOND_MS, 14 * SECOND_MS);
    assert_int_equal(ann->close_reason, BOT_OPEN);

    switchboard_set_down(fleet.cluster->board, false);
    assert_int_equal(
        bot_ask(again, wr_select_character(again->client, bot_id(ann)), WR_EVENT_SELECTED), WR_OK);
    assert_int_equal(ann->close_reason, WR_CLOSE_REPLACED);
    cluster_free(fleet.cluster);
}

TEST(a_failed_last_save_does_not_lock_the_account)
{
    struct fleet fleet = fleet_start(2);
    struct bot *ann = bot_new(fleet.login, "Ann");
    fleet_play_on(fleet, ann, fleet.games[0]);
    fake_faults(fleet.games[0]->store)->commit_status = STORE_FAILED;
    bot_log_out(ann);
    fake_faults(fleet.games[0]->store)->commit_status = STORE_OK;
    assert_int_equal(stored_hold(ann).hold.incarnation, fleet.games[0]->incarnation);
    fleet_play_on(fleet, ann, fleet.games[1]);
    assert_int_equal(stored_hold(ann).hold.incarnation, fleet.games[1]->incarnation);
    cluster_free(fleet.cluster);
}

static void want(struct rig *asker, const struct record *hold)
{
    struct shard *shard = asker->shards[0].shard;
    struct realm *realm = shard_realm(shard);
    assert_true(
        bus_publish(realm, &(struct bulletin){.kind = BULLETIN_WANTED,
                                              .audience = hold->hold.account,
                                              .values = {hold->hold.incarnation, hold->version}}));
    asker->network.endpoints[0].woken = true; /* Which has the shard carry its effects out. */
    rig_run(asker, SECOND_MS);
}

TEST(a_late_request_does_not_end_a_later_session)
{
    struct fleet fleet = fleet_start(2);
    struct bot *ann = bot_new(fleet.login, "Ann");
    fleet_play_on(fleet, ann, fleet.games[0]);
    struct record old = stored_hold(ann);
    bot_log_out(ann);
    fleet_play_on(fleet, ann, fleet.games[0]);
    want(fleet.games[1], &old);
    assert_int_equal(ann->close_reason, BOT_OPEN);
    struct record current = stored_hold(ann);
    want(fleet.games[1], &current);
    assert_int_equal(ann->close_reason, WR_CLOSE_REPLACED);
    cluster_free(fleet.cluster);
}

TEST(a_server_that_wakes_without_its_lease_cannot_end_a_session)
{
    struct fleet fleet = fleet_start(2);
    struct bot *ann = bot_new(fleet.login, "Ann");
    fleet_play_on(fleet, ann, fleet.games[0]);
    fleet.games[1]->paused = true;
    cluster_revoke(fleet.games[1]);
    cluster_beat(fleet.cluster);
    rig_run(fleet.login, SLICE_MS);
    fleet.games[1]->paused = false;
    struct record current = stored_hold(ann);
    want(fleet.games[1], &current);
    assert_int_equal(ann->close_reason, BOT_OPEN);
    cluster_free(fleet.cluster);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(c1_of_two_tokens_redeemed_together_one_plays_and_the_other_is_told_why),
        cmocka_unit_test(
            c1_rows_that_were_read_before_another_server_had_the_account_are_read_again),
        cmocka_unit_test(c1_two_characters_of_one_account_are_not_in_play_together),
        cmocka_unit_test(c2_a_restarted_login_server_sends_a_second_login_to_the_first),
        cmocka_unit_test(c3_an_unused_token_keeps_nobody_out),
        cmocka_unit_test(
            c3_a_killed_servers_player_is_back_when_the_lease_ends_with_all_that_was_confirmed),
        cmocka_unit_test(a_paused_server_that_has_lost_a_player_cannot_save_it),
        cmocka_unit_test(a_holder_that_cannot_be_asked_keeps_the_account),
        cmocka_unit_test(a_failed_last_save_does_not_lock_the_account),
        cmocka_unit_test(a_late_request_does_not_end_a_later_session),
        cmocka_unit_test(a_server_that_wakes_without_its_lease_cannot_end_a_session),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
