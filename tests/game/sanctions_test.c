/* Kicks, bans and resets of passwords, against every way of being in the game or getting into it.
 */
#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "tests/game/fleet.h"
#include "tests/game/operator.h"

static int knock(struct bot *bot)
{
    bot_connect(bot);
    bot_send_login(bot);
    return bot_await_close(bot);
}

static unsigned try_password(struct bot *bot, const char *password)
{
    bot_connect(bot);
    return bot_ask(bot, wr_login(bot->client, "ann", password), WR_EVENT_LOGGED_IN);
}

/* As the rig's hasher has it. */
static const char *hash_of(const char *password)
{
    static char hash[32];
    snprintf(hash, sizeof hash, "$fake$%" PRIx64,
             (uint64_t)XXH3_64bits(password, strlen(password)));
    return hash;
}

TEST(a_kicked_player_is_saved_and_told_why_and_can_log_in_but_not_resume)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    keep_farewell(ann);
    assert_int_equal(bot_enter(ann, "field"), WR_OK);
    bot_go(ann, 4, 3);
    assert_int_equal(ENACT(rig, DECREE_KICK, "aNN", .text = "calm down"), RESULT_OK);
    assert_true(operator_last()->online);
    assert_int_equal(rig_stats(rig).players, 0);
    assert_int_equal(bot_await_close(ann), WR_CLOSE_KICKED);
    assert_string_equal(farewell(), "calm down");
    assert_int_equal(bot_resume(ann), WR_EXPIRED);
    bot_play(ann);
    assert_at(ann, "field", 4, 3);
    assert_int_equal(ENACT(rig, DECREE_KICK, "Nobody"), RESULT_NOT_FOUND);
    assert_int_equal(ENACT(rig, DECREE_KICK, "Ann", .text = "\x1b[2J"), RESULT_NOT_ALLOWED);
    assert_int_equal(bot_check(ann), 0);
    rig_free(rig);
}

TEST(a_kick_reaches_the_lobby_the_queue_and_one_who_lingers)
{
    struct rig *rig = rig_new(SCENE);
    rig->game.players = 2;
    rig_start(rig);
    struct bot *cy = bot_join(rig, "Cy");
    bot_log_out(cy);
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_new(rig, "Bob");
    bot_enter_lobby(bob);
    bot_hang_up(ann);
    bot_connect(cy);
    bot_ask(cy, bot_send_login(cy), WR_EVENT_QUEUED);

    assert_int_equal(ENACT(rig, DECREE_KICK, "Cy"), RESULT_OK);
    assert_int_equal(bot_await_close(cy), WR_CLOSE_KICKED);
    assert_int_equal(ENACT(rig, DECREE_KICK, "Bob"), RESULT_OK);
    assert_int_equal(bot_await_close(bob), WR_CLOSE_KICKED);
    assert_int_equal(ENACT(rig, DECREE_KICK, "Ann"), RESULT_OK);
    assert_int_equal(bot_resume(ann), WR_EXPIRED);
    assert_int_equal(rig_stats(rig).accounts + rig_stats(rig).queued, 0);
    rig_free(rig);
}

TEST(a_ban_outlasts_a_crash_and_a_kick_and_ends_on_time_or_when_lifted)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    keep_farewell(ann);
    assert_int_equal(ENACT(rig, DECREE_BAN, "Ann", .text = "spam", .amount = 600), RESULT_OK);
    assert_int_equal(bot_await_close(ann), WR_CLOSE_BANNED);
    assert_string_equal(farewell(), "banned for another 10 min: spam");
    assert_int_equal(ENACT(rig, DECREE_KICK, "Ann", .text = "again"), RESULT_OK);
    rig_crash(rig);
    rig_start(rig);
    rig_skip(rig, 9 * MINUTE_MS);
    assert_int_equal(knock(ann), WR_CLOSE_BANNED);
    assert_string_equal(farewell(), "banned for another 60 s: spam");
    rig_skip(rig, MINUTE_MS);
    bot_play(ann);
    assert_int_equal(ENACT(rig, DECREE_UNBAN, "Ann"), RESULT_NOT_FOUND);
    assert_int_equal(bot_check(ann), 0);

    assert_int_equal(ENACT(rig, DECREE_BAN, "Ann"), RESULT_OK);
    assert_int_equal(knock(ann), WR_CLOSE_BANNED);
    assert_string_equal(farewell(), "banned for good");
    assert_int_equal(ENACT(rig, DECREE_UNBAN, "Ann"), RESULT_OK);
    bot_play(ann);
    assert_sound(rig->store);
    rig_free(rig);
}

TEST(a_damaged_sanction_is_not_taken_for_none)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    assert_int_equal(ENACT(rig, DECREE_BAN, "Ann"), RESULT_OK);
    assert_true(fake_damage(rig->store, key_sanction(operator_last()->account)));
    bot_connect(ann);
    assert_int_equal(bot_ask(ann, bot_send_login(ann), WR_EVENT_LOGGED_IN), WR_DAMAGED);
    assert_int_equal(ENACT(rig, DECREE_UNBAN, "Ann"), RESULT_DAMAGED);
    rig_free(rig);
}

TEST(a_ban_catches_a_player_at_any_moment_of_entering_or_travelling)
{
    for (uint32_t lead_ms = 0; lead_ms < 400; lead_ms += SLICE_MS) {
        struct rig *rig = scene_start();
        struct bot *ann = bot_new(rig, "Ann");
        uint64_t character = bot_enter_lobby(ann);
        *fake_faults(rig->store) = (struct fake_faults){.read_delay_ms = 10, .commit_delay_ms = 30};
        wr_select_character(ann->client, character);
        for (uint32_t ms = 0; ms < lead_ms; ms += SLICE_MS) {
            rig_run(rig, SLICE_MS);
            wr_enter_map(ann->client, "dungeon");
        }
        assert_int_equal(ENACT(rig, DECREE_BAN, "Ann"), RESULT_OK);
        assert_string_equal(operator_last()->remark, "");
        assert_int_equal(rig_stats(rig).players, 0);
        assert_int_equal(bot_await_close(ann), WR_CLOSE_BANNED);
        rig_stop(rig);
        rig_free(rig);
    }
}

TEST(a_reset_ends_the_session_and_refuses_an_old_password_that_was_being_checked)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_new(rig, "Ann"), *thief = bot_new(rig, "Thief");
    bot_connect(ann);
    assert_int_equal(bot_ask(ann, wr_register(ann->client, "ann", "old word"), WR_EVENT_LOGGED_IN),
                     WR_OK);
    rig->hasher_stalled = true;
    bot_connect(thief);
    wr_login(thief->client, "ann", "old word");
    rig_run(rig, 200);

    assert_int_equal(
        ENACT(rig, DECREE_PASSWORD, "ann", .login = ACCOUNT_PASSWORD, .text = hash_of("new word")),
        RESULT_OK);
    assert_int_equal(bot_await_close(ann), WR_CLOSE_KICKED);
    rig->hasher_stalled = false;
    assert_int_equal(bot_await(thief, WR_EVENT_LOGGED_IN), WR_BAD_CREDENTIALS);
    assert_int_equal(bot_resume(ann), WR_EXPIRED);
    assert_int_equal(try_password(ann, "old word"), WR_BAD_CREDENTIALS);
    assert_int_equal(try_password(ann, "new word"), WR_OK);
    rig_free(rig);
}

TEST(a_kick_from_any_server_ends_the_session_and_voids_its_tokens)
{
    struct fleet fleet = fleet_start(2);
    struct bot *ann = bot_new(fleet.login, "Ann"), *hoarder = bot_new(fleet.login, "Ann");
    struct wr_handoff token = fleet_take_token_for(fleet, hoarder, fleet.games[1]);
    fleet_play_on(fleet, ann, fleet.games[0]);
    assert_int_equal(ENACT(fleet.login, DECREE_KICK, "Ann"), RESULT_OK);
    assert_int_equal(fleet_copies(fleet, operator_last()->account), 0);
    assert_int_equal(bot_await_close(ann), WR_CLOSE_KICKED);

    fleet_play_on(fleet, ann, fleet.games[0]);
    bot_show_token(hoarder, fleet.games[1], &token);
    assert_int_equal(bot_await_close(hoarder), WR_CLOSE_KICKED);
    assert_int_equal(hoarder->events[WR_EVENT_TRANSITION], 0);
    rig_run(fleet.login, SECOND_MS);
    assert_int_equal(ann->close_reason, BOT_OPEN);
    cluster_free(fleet.cluster);
}

TEST(without_the_bus_a_ban_says_who_still_has_the_player_and_holds_by_the_next_autosave)
{
    struct fleet fleet = fleet_start(2);
    struct bot *ann = bot_new(fleet.login, "Ann");
    fleet_play_on(fleet, ann, fleet.games[0]);
    uint64_t autosave_ms = (uint64_t)fleet.games[0]->game.autosave_s * SECOND_MS;
    uint64_t first_ms = session_of(ann, NULL)->timer.due_ms;
    RIG_UNTIL(fleet.login, fleet.games[0]->network.now.ms > first_ms);
    switchboard_set_down(fleet.cluster->board, true);

    assert_int_equal(ENACT(fleet.games[1], DECREE_BAN, "Ann"), RESULT_OK);
    assert_non_null(strstr(operator_last()->remark, "still has the player"));
    assert_int_equal(ann->close_reason, BOT_OPEN);
    rig_run(fleet.login, autosave_ms);
    assert_int_equal(ann->close_reason, WR_CLOSE_BANNED);
    cluster_free(fleet.cluster);
}

TEST(a_sanction_that_no_bulletin_told_of_still_bars_the_way_in)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_new(rig, "Ann");
    uint64_t character = bot_enter_lobby(ann);
    struct record row = {RECORD_SANCTION, 1,
                         .sanction.account = wr_client_session(ann->client)->account};
    struct store_request *batch = store_commit(1);
    store_put(batch, &row, VERSION_ABSENT);
    rig->store->call(rig->store, batch);
    store_request_free(batch);

    wr_select_character(ann->client, character);
    assert_int_equal(bot_await_close(ann), WR_CLOSE_KICKED);
    assert_int_equal(ann->events[WR_EVENT_TRANSITION], 0);
    rig_free(rig);
}

TEST(a_server_that_stops_first_answers_a_decree_that_waits_for_another)
{
    struct fleet fleet = fleet_start(2);
    fleet_play_on(fleet, bot_new(fleet.login, "Ann"), fleet.games[0]);
    switchboard_set_down(fleet.cluster->board, true);
    struct decree *ban = DECREE(fleet.games[1], DECREE_BAN, "Ann");
    rig_run(fleet.login, SECOND_MS);
    assert_false(operator_has_answer(ban));
    rig_stop(fleet.games[1]);
    assert_true(operator_has_answer(ban));
    cluster_free(fleet.cluster);
}

TEST(a_shard_takes_only_so_many_decrees_and_answers_them_before_it_stops)
{
    struct rig *rig = rig_new(SCENE);
    rig->shard_count = 1;
    rig_start(rig);
    bot_join(rig, "Ann");
    struct decree *given[DECREES_MAX];
    for (int i = 0; i < DECREES_MAX; i++) given[i] = DECREE(rig, DECREE_KICK, "Ann");
    assert_int_equal(ENACT(rig, DECREE_KICK, "Ann"), RESULT_BUSY);
    rig_stop(rig);
    for (int i = 0; i < DECREES_MAX; i++) assert_true(operator_has_answer(given[i]));
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kicked_player_is_saved_and_told_why_and_can_log_in_but_not_resume),
        cmocka_unit_test(a_kick_reaches_the_lobby_the_queue_and_one_who_lingers),
        cmocka_unit_test(a_ban_outlasts_a_crash_and_a_kick_and_ends_on_time_or_when_lifted),
        cmocka_unit_test(a_damaged_sanction_is_not_taken_for_none),
        cmocka_unit_test(a_ban_catches_a_player_at_any_moment_of_entering_or_travelling),
        cmocka_unit_test(
            a_reset_ends_the_session_and_refuses_an_old_password_that_was_being_checked),
        cmocka_unit_test(a_kick_from_any_server_ends_the_session_and_voids_its_tokens),
        cmocka_unit_test(
            without_the_bus_a_ban_says_who_still_has_the_player_and_holds_by_the_next_autosave),
        cmocka_unit_test(a_sanction_that_no_bulletin_told_of_still_bars_the_way_in),
        cmocka_unit_test(a_server_that_stops_first_answers_a_decree_that_waits_for_another),
        cmocka_unit_test(a_shard_takes_only_so_many_decrees_and_answers_them_before_it_stops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
