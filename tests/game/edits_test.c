/* Grants, teleports, renames and deletions, of characters in play, out of it and in between. */
#include "tests/game/bands.h"
#include "tests/game/fleet.h"
#include "tests/game/market.h"
#include "tests/game/operator.h"

static const struct fake_faults slow_store = {.read_delay_ms = 10, .commit_delay_ms = 30};

static int accept_trade(struct bot *bot)
{
    const struct wr_trade *trade = wr_client_trade(bot->client);
    return trade ? wr_trade_accept(bot->client, trade->revision) : WR_ERROR_STATE;
}

static void grant_until_full(struct rig *rig)
{
    assert_int_equal(ENACT(rig, DECREE_GRANT, "Ann", .text = "coin", .amount = 15), RESULT_OK);
    assert_int_equal(operator_last()->stack_count, 3);
    assert_int_equal(rig_find_item(rig, operator_last()->stacks[2].id, NULL), 1);
    assert_int_equal(ENACT(rig, DECREE_GRANT, "Ann", .text = "axe", .amount = 3), RESULT_FULL);
    assert_int_equal(ENACT(rig, DECREE_GRANT, "Ann", .text = "axe", .amount = 2), RESULT_OK);
    assert_int_equal(ENACT(rig, DECREE_GRANT, "Ann", .text = "coin", .amount = 9), RESULT_FULL);
    assert_int_equal(ENACT(rig, DECREE_GRANT, "Ann", .text = "coin", .amount = 8), RESULT_OK);
    assert_int_equal(ENACT(rig, DECREE_GRANT, "Ann", .text = "moon", .amount = 1),
                     RESULT_NOT_FOUND);
    assert_int_equal(ENACT(rig, DECREE_GRANT, "Ann", .text = "coin"), RESULT_NOT_ALLOWED);
    assert_int_equal(ENACT(rig, DECREE_GRANT, "Ann", .text = "coin", .amount = UINT32_MAX),
                     RESULT_NOT_ALLOWED);
    assert_int_equal(stored_count(rig, "coin"), 30);
    assert_int_equal(stored_count(rig, "axe"), 2);
}

TEST(a_grant_fills_stacks_and_is_whole_or_nothing_in_play_out_of_it_and_while_lingering)
{
    for (int way = 0; way < 3; way++) {
        struct rig *rig = market_start("");
        struct bot *ann = bot_join(rig, "Ann");
        if (way == 1) bot_log_out(ann);
        if (way == 2) bot_hang_up(ann);
        grant_until_full(rig);
        if (way > 0) bot_play(ann);
        rig_run(rig, 100);
        assert_int_equal(owned_count(ann, "bag", "coin"), 30);
        market_close(rig);
    }
}

TEST(a_grant_that_races_with_an_entry_a_journey_or_a_resume_arrives_once)
{
    for (uint32_t step = 0; step < 3 * 40; step++) {
        struct rig *rig = market_start("");
        struct bot *ann = step % 3 ? bot_join(rig, "Ann") : bot_new(rig, "Ann");
        uint64_t character = step % 3 ? bot_id(ann) : bot_enter_lobby(ann);
        *fake_faults(rig->store) = slow_store;
        uint32_t lead_ms = step / 3 * SLICE_MS, arrivals = ann->events[WR_EVENT_TRANSITION];
        struct decree *grant = NULL;
        for (uint32_t ms = 0; ms <= 200; ms += SLICE_MS) {
            if (ms == lead_ms) grant = DECREE(rig, DECREE_GRANT, "Ann", .text = "axe", .amount = 1);
            if (ms == 60 && step % 3 == 0) wr_select_character(ann->client, character);
            if (ms == 60 && step % 3 == 1) wr_enter_map(ann->client, "cave");
            if (ms == 60 && step % 3 == 2) {
                struct wr_session session = *wr_client_session(ann->client);
                bot_connect(ann);
                wr_resume(ann->client, &session);
            }
            rig_run(rig, SLICE_MS);
        }
        assert_int_equal(operator_await(rig, grant)->result, RESULT_OK);
        rig_run(rig, SECOND_MS);
        /* A grant ends a session that it finds lingering. */
        if (ann->events[WR_EVENT_TRANSITION] == arrivals && step % 3 == 2) bot_play(ann);
        assert_int_equal(owned_count(ann, "bag", "axe"), 1);
        assert_int_equal(stored_count(rig, "axe"), 1);
        market_close(rig);
    }
}

TEST(a_grant_that_the_store_refuses_is_refused_and_not_shown)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann");
    fake_faults(rig->store)->commit_status = STORE_DISK_FULL;
    assert_int_equal(ENACT(rig, DECREE_GRANT, "Ann", .text = "axe", .amount = 1), RESULT_DISK_FULL);
    assert_int_equal(ENACT(rig, DECREE_TELEPORT, "Ann", .text = "house"), RESULT_DISK_FULL);
    fake_faults(rig->store)->commit_status = STORE_OK;
    assert_int_equal(owned_count(ann, "bag", "axe"), 0);
    assert_string_equal(bot_map(ann), "town");
    market_close(rig);
}

TEST(a_grant_to_a_stack_on_offer_ends_the_trade_with_nothing_moved)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    uint64_t coins = owned(ann, "bag", "coin");
    assert_int_equal(ACT(ann, wr_trade_open, bot_id(bob)), WR_OK);
    assert_int_equal(ACT(bob, wr_trade_open, bot_id(ann)), WR_OK);
    assert_int_equal(ACT(ann, wr_trade_offer, 0, &coins, 1), WR_OK);
    assert_int_equal(ENACT(rig, DECREE_GRANT, "Ann", .text = "coin", .amount = 2), RESULT_OK);
    accept_trade(ann);
    accept_trade(bob);
    rig_run(rig, SECOND_MS);
    assert_null(wr_client_trade(ann->client));
    assert_int_equal(owned_count(ann, "bag", "coin"), 9);
    assert_int_equal(owned_count(bob, "bag", "coin"), 7);
    market_close(rig);
}

TEST(a_teleport_is_answered_once_it_is_stored_and_works_out_of_play)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    *fake_faults(rig->store) = slow_store;
    const struct cell far = {200, -300}, near = {5, 6}, outside = {INT32_MAX, 0};
    assert_int_equal(ENACT(rig, DECREE_TELEPORT, "Ann", .text = "field", .tile = &far), RESULT_OK);
    rig_crash(rig);
    rig_start(rig);
    bot_play(ann);
    assert_at(ann, "field", 200, -300);
    assert_int_equal(ENACT(rig, DECREE_TELEPORT, "Ann", .text = "dungeon"), RESULT_OK);
    RIG_UNTIL(rig, strcmp(bot_map(ann), "dungeon") == 0);

    bot_log_out(ann);
    assert_int_equal(ENACT(rig, DECREE_TELEPORT, "Ann", .text = "moon"), RESULT_MAP_NOT_FOUND);
    assert_int_equal(ENACT(rig, DECREE_TELEPORT, "Ann", .text = "dungeon"), RESULT_OFFLINE);
    assert_int_equal(ENACT(rig, DECREE_TELEPORT, "Ann", .text = "field", .tile = &outside),
                     RESULT_BAD_TARGET);
    assert_int_equal(ENACT(rig, DECREE_TELEPORT, "Ann", .text = "field", .tile = &near), RESULT_OK);
    bot_play(ann);
    assert_at(ann, "field", 5, 6);
    rig_free(rig);
}

TEST(a_resume_does_not_undo_a_teleport_that_came_between_its_two_sessions)
{
    const struct cell there = {5, 6};
    for (uint32_t lead_ms = 0; lead_ms < 150; lead_ms += SLICE_MS) {
        struct rig *rig = scene_start();
        struct bot *ann = bot_join(rig, "Ann"), *heir = bot_new(rig, "Ann");
        *fake_faults(rig->store) = slow_store;
        bot_connect(heir);
        wr_resume(heir->client, wr_client_session(ann->client));
        rig_run(rig, lead_ms);
        assert_int_equal(ENACT(rig, DECREE_TELEPORT, "Ann", .text = "field", .tile = &there),
                         RESULT_OK);
        rig_run(rig, SECOND_MS);
        assert_at(heir, "field", 5, 6);
        rig_free(rig);
    }
}

TEST(a_rename_frees_the_old_name_and_shows_in_its_bands)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    assert_int_equal(BAND_ASK(ann, found, WR_GUILD, "Owls"), WR_OK);
    band_recruit(ann, WR_GUILD, bob);
    band_recruit(bob, WR_PARTY, ann);
    assert_int_equal(ENACT(rig, DECREE_RENAME, "Ann", .text = "BOB"), RESULT_NAME_TAKEN);
    assert_int_equal(ENACT(rig, DECREE_RENAME, "Ann", .text = "<b>"), RESULT_BAD_NAME);
    assert_int_equal(bot_check(ann), 0);

    assert_int_equal(ENACT(rig, DECREE_RENAME, "Ann", .text = "Abby"), RESULT_OK);
    assert_int_equal(bot_await_close(ann), WR_CLOSE_KICKED);
    rig_run(rig, 3 * SECOND_MS);
    assert_int_equal(ENACT(rig, DECREE_RENAME, "abby", .text = "ABBY"), RESULT_OK);
    rig_run(rig, 200);
    assert_roster(bob, WR_GUILD, "ABBY:3- Bob:1 ");
    assert_roster(bob, WR_PARTY, "ABBY:1- Bob:3 ");
    assert_int_equal(ENACT(rig, DECREE_RENAME, "Bob", .text = "Ann"), RESULT_OK);
    bot_play(ann);
    assert_string_equal(wr_view_self(ann->client)->name, "ABBY");
    assert_sound(rig->store);
    rig_free(rig);
}

TEST(of_two_renames_to_one_name_one_is_refused)
{
    struct rig *rig = scene_start();
    bot_log_out(bot_join(rig, "Ann"));
    bot_log_out(bot_join(rig, "Bob"));
    *fake_faults(rig->store) = slow_store;
    struct decree *first = DECREE(rig, DECREE_RENAME, "Ann", .text = "Cy");
    struct decree *second = DECREE(rig, DECREE_RENAME, "Bob", .text = "CY");
    assert_int_equal(operator_await(rig, first)->result + operator_await(rig, second)->result,
                     RESULT_NAME_TAKEN);
    assert_sound(rig->store);
    rig_free(rig);
}

TEST(a_deletion_takes_what_is_carried_and_leaves_the_bank_the_house_and_the_bands)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    uint64_t old = bot_id(ann);
    assert_int_equal(BAND_ASK(ann, found, WR_GUILD, "Owls"), WR_OK);
    band_recruit(ann, WR_PARTY, bob);
    assert_int_equal(market_ask(ann, "give", "axe 1"), WR_OK);
    assert_int_equal(market_ask(ann, "bank", ""), WR_OK);
    assert_int_equal(ACT(ann, wr_move_item, owned(ann, "bag", "axe"), "bank"), WR_OK);
    assert_int_equal(bot_enter(ann, "house"), WR_OK);
    assert_int_equal(bot_drop(ann, owned(ann, "bag", "sword")), WR_OK);

    assert_int_equal(ENACT(rig, DECREE_DELETE, "Ann"), RESULT_OK);
    assert_int_equal(operator_last()->stack_count, 1);
    assert_string_equal(operator_last()->stacks[0].type, "coin");
    assert_sound(rig->store);
    assert_int_equal(stored_count(rig, "coin") + stored_count(rig, "sword"), 7 + 2);
    assert_int_equal(stored_sum(rig, "gold"), MARKET_GOLD);
    rig_run(rig, 200);
    assert_roster(bob, WR_PARTY, "Bob:3 ");
    assert_int_equal(BAND_ASK(bob, found, WR_GUILD, "Owls"), WR_OK);
    assert_int_equal(ENACT(rig, DECREE_DELETE, "Ann"), RESULT_NOT_FOUND);

    bot_play(ann);
    assert_int_not_equal(bot_id(ann), old);
    assert_int_equal(owned_count(ann, "bank", "axe"), 1);
    market_close(rig);
}

TEST(a_deletion_during_a_trade_leaves_the_other_with_all_of_it_or_none)
{
    uint32_t traded = 0, runs = 0;
    for (uint32_t lead_ms = 0; lead_ms < 200; lead_ms += SLICE_MS, runs++) {
        struct rig *rig = market_start("");
        struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
        uint64_t sword = owned(ann, "bag", "sword");
        assert_int_equal(ACT(ann, wr_trade_open, bot_id(bob)), WR_OK);
        assert_int_equal(ACT(bob, wr_trade_open, bot_id(ann)), WR_OK);
        assert_int_equal(ACT(ann, wr_trade_offer, 0, &sword, 1), WR_OK);
        assert_int_equal(ACT(bob, wr_trade_offer, 10, NULL, 0), WR_OK);
        rig_run(rig, 100);
        assert_int_equal(market_await(ann, accept_trade(ann)), WR_OK);
        *fake_faults(rig->store) = slow_store;
        struct decree *deletion = DECREE(rig, DECREE_DELETE, "Ann");
        rig_run(rig, lead_ms);
        accept_trade(bob);
        assert_int_equal(operator_await(rig, deletion)->result, RESULT_OK);
        rig_run(rig, 200);
        bool has_it = bot_carries(bob, sword);
        traded += has_it;
        assert_int_equal(rig_find_item(rig, sword, NULL), has_it);
        assert_int_equal(stored_sum(rig, "gold"), MARKET_GOLD - 10 * has_it);
        assert_sound(rig->store);
        market_close(rig);
    }
    assert_in_range(traded, 1, runs - 1);
}

TEST(a_character_with_a_damaged_row_is_not_deleted)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann");
    struct record sword = {.kind = RECORD_ITEM};
    rig_find_item(rig, owned(ann, "bag", "sword"), &sword.item);
    bot_log_out(ann);
    assert_true(fake_damage(rig->store, key_of(&sword)));
    assert_int_equal(ENACT(rig, DECREE_DELETE, "Ann"), RESULT_DAMAGED);
    assert_int_equal(stored_count(rig, "coin"), 7);
    rig_free(rig);
}

TEST(a_character_with_more_rows_than_a_batch_holds_is_deleted)
{
    struct rig *rig = market_start("");
    struct bot *ann = bot_join(rig, "Ann");
    struct record row = {RECORD_ITEM, 1, .item = {.type = "retired", .count = 1}};
    row.item.place = (struct place){PLACE_CHARACTER, bot_id(ann), "bag"};
    bot_log_out(ann);
    for (row.item.id = 1; row.item.id <= 2 * STORE_BATCH_OPS_MAX; row.item.id++) {
        struct store_request *batch = store_commit(1);
        store_put(batch, &row, VERSION_ABSENT);
        rig->store->call(rig->store, batch);
        assert_int_equal(batch->status, STORE_OK);
        store_request_free(batch);
    }
    assert_int_equal(ENACT(rig, DECREE_DELETE, "Ann"), RESULT_OK);
    assert_non_null(strstr(operator_last()->remark, "several commits"));
    assert_int_equal(fake_count(rig->store, key_places()), 0);
    assert_int_equal(fake_count(rig->store, key_characters()), 0);
    assert_sound(rig->store);
    rig_free(rig);
}

TEST(another_servers_player_is_renamed_and_deleted_but_not_granted_to)
{
    struct fleet fleet = fleet_start(2);
    struct bot *ann = bot_new(fleet.login, "Ann");
    fleet_play_on(fleet, ann, fleet.games[0]);
    assert_int_equal(ENACT(fleet.games[1], DECREE_GRANT, "Ann", .text = "coin", .amount = 1),
                     RESULT_IN_PLAY);
    assert_true(operator_last()->server[0]);
    assert_non_null(strstr(operator_last()->remark, operator_last()->server));
    assert_int_equal(ENACT(fleet.games[1], DECREE_RENAME, "Ann", .text = "Abby"), RESULT_OK);
    assert_int_equal(bot_await_close(ann), WR_CLOSE_KICKED);

    struct wr_handoff token = fleet_take_token_for(fleet, ann, fleet.games[0]);
    assert_int_equal(ENACT(fleet.login, DECREE_DELETE, "Abby"), RESULT_OK);
    assert_sound(fleet.login->store);
    assert_int_equal(bot_redeem(ann, fleet.games[0], &token), WR_OK);
    RIG_UNTIL(fleet.login, ann->results[WR_EVENT_SELECTED] == WR_NOT_FOUND);
    cluster_free(fleet.cluster);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_grant_fills_stacks_and_is_whole_or_nothing_in_play_out_of_it_and_while_lingering),
        cmocka_unit_test(a_grant_that_races_with_an_entry_a_journey_or_a_resume_arrives_once),
        cmocka_unit_test(a_grant_that_the_store_refuses_is_refused_and_not_shown),
        cmocka_unit_test(a_grant_to_a_stack_on_offer_ends_the_trade_with_nothing_moved),
        cmocka_unit_test(a_teleport_is_answered_once_it_is_stored_and_works_out_of_play),
        cmocka_unit_test(a_resume_does_not_undo_a_teleport_that_came_between_its_two_sessions),
        cmocka_unit_test(a_rename_frees_the_old_name_and_shows_in_its_bands),
        cmocka_unit_test(of_two_renames_to_one_name_one_is_refused),
        cmocka_unit_test(
            a_deletion_takes_what_is_carried_and_leaves_the_bank_the_house_and_the_bands),
        cmocka_unit_test(a_deletion_during_a_trade_leaves_the_other_with_all_of_it_or_none),
        cmocka_unit_test(a_character_with_a_damaged_row_is_not_deleted),
        cmocka_unit_test(a_character_with_more_rows_than_a_batch_holds_is_deleted),
        cmocka_unit_test(another_servers_player_is_renamed_and_deleted_but_not_granted_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
