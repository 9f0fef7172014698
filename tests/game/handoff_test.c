/* Journeys that lead to another server, and the drain. */
#include <stdio.h>

#include "tests/game/bands.h"
#include "tests/game/fleet.h"

/* Two game servers. `far` has the field, and Ann stands in the other's town. */
struct setting {
    struct fleet fleet;
    struct rig *near, *far;
    struct bot *ann;
};

static void copy_incarnation(void *context, const struct record *row)
{
    *(uint32_t *)context = row->claim.incarnation;
}

static uint32_t claimant(struct fleet fleet, const char *group)
{
    uint32_t incarnation = 0;
    rig_each_row(fleet.login, key_claim(group, 0), copy_incarnation, &incarnation);
    return incarnation;
}

static struct setting set_up_from(struct fleet fleet)
{
    cluster_start(fleet.cluster);
    rig_run(fleet.login, 3 * CLUSTER_BEAT_MS);
    bool first_is_far = claimant(fleet, "field") == fleet.games[0]->incarnation;
    struct setting s = {fleet, fleet.games[first_is_far], fleet.games[!first_is_far],
                        bot_new(fleet.login, "Ann")};
    fleet_play_on(fleet, s.ann, s.near);
    return s;
}

static struct setting set_up(void)
{
    return set_up_from(fleet_new(2));
}

static void await_move(struct bot *bot, const struct rig *from)
{
    RIG_UNTIL(bot->rig, bot->rig != from);
    bot_await_arrival(bot);
}

TEST(a_portal_to_another_servers_map_is_a_handoff_with_all_belongings)
{
    struct setting s = set_up();
    struct bot *bob = bot_new(s.fleet.login, "Bob");
    fleet_play_on(s.fleet, bob, s.near);
    assert_true(wr_drop(s.ann->client, bot_item(s.ann, 0)) > 0);
    assert_int_equal(bot_enter(s.ann, "field"), WR_OK);
    assert_ptr_equal(s.ann->rig, s.far);
    assert_at(s.ann, "field", 0, 0);
    assert_int_equal(s.ann->events[WR_EVENT_OUTCOME], 1);
    assert_int_equal(bot_item_count(s.ann), 2);
    assert_string_equal(stored_character(s.ann).previous.map, "town");
    assert_int_equal(bot_check(s.ann) + bot_check(bob), 0);
    assert_false(bot_sees(bob, bot_id(s.ann)));
    assert_int_equal(rig_stats(s.near).accounts, 1);
    cluster_free(s.fleet.cluster);
}

TEST(the_character_is_stored_and_released_before_the_client_has_its_token)
{
    struct setting s = set_up();
    s.ann->stays_behind = true;
    fake_faults(s.near->store)->commit_delay_ms = 100;
    bot_ask(s.ann, wr_enter_map(s.ann->client, "field"), WR_EVENT_HANDOFF);
    rig_crash(s.near);
    assert_string_equal(stored_character(s.ann).location.map, "field");
    assert_int_equal(stored_hold(s.ann).hold.incarnation, 0);
    assert_int_equal(bot_redeem(s.ann, s.far, &s.ann->handoff), WR_OK);
    bot_await_arrival(s.ann);
    cluster_free(s.fleet.cluster);
}

TEST(what_leaving_begins_is_stored_before_the_other_server_reads)
{
    struct fleet fleet = fleet_new(2);
    for (int i = 0; i < 2; i++)
        rig_set_script(fleet.games[i],
                       "worldring.on('player_leave', function(player) player:give('coin', 1) end)");
    struct setting s = set_up_from(fleet);
    fake_faults(s.near->store)->commit_delay_ms = 100;
    assert_int_equal(bot_enter(s.ann, "field"), WR_OK);
    assert_int_equal(bot_item_count(s.ann), 4);
    cluster_free(s.fleet.cluster);
}

TEST(a_handoff_that_cannot_be_stored_leaves_the_player_where_it_stood)
{
    struct setting s = set_up();
    bot_go(s.ann, 11, 10);
    fake_faults(s.near->store)->commit_status = STORE_FAILED;
    uint32_t transitions = s.ann->events[WR_EVENT_TRANSITION];
    assert_int_equal(wr_enter_map(s.ann->client, "field"), 0);
    rig_run(s.near, SECOND_MS);
    fake_faults(s.near->store)->commit_status = STORE_OK;
    assert_int_equal(s.ann->events[WR_EVENT_TRANSITION], transitions + 2);
    assert_int_equal(rig_stats(s.near).handoffs_failed, 1);
    assert_at(s.ann, "town", 11, 10);
    assert_int_equal(bot_drop(s.ann, bot_item(s.ann, 0)), WR_OK);
    assert_int_equal(bot_enter(s.ann, "field"), WR_OK);
    cluster_free(s.fleet.cluster);
}

TEST(nobody_is_sent_to_a_server_that_does_not_answer)
{
    struct fleet fleet = fleet_new(2);
    fleet.cluster->lease_ms = MINUTE_MS;
    struct setting s = set_up_from(fleet);
    s.far->paused = true;
    cluster_beat(s.fleet.cluster);
    assert_int_equal(bot_enter(s.ann, "field"), WR_NO_SERVER);
    assert_int_equal(bot_check(s.ann), 0);
    s.far->paused = false;
    cluster_beat(s.fleet.cluster);
    assert_int_equal(bot_enter(s.ann, "field"), WR_OK);
    cluster_free(s.fleet.cluster);
}

TEST(a_login_goes_straight_to_the_server_that_has_its_map)
{
    struct setting s = set_up();
    fleet_play_on(s.fleet, bot_new(s.fleet.login, "Bob"), s.far);
    assert_int_equal(bot_enter(s.ann, "field"), WR_OK);
    bot_go(s.ann, 4, -3);
    bot_log_out(s.ann);
    rig_run(s.near, 2 * CLUSTER_BEAT_MS);
    uint32_t handoffs = s.ann->events[WR_EVENT_HANDOFF];
    fleet_play(s.fleet, s.ann);
    assert_int_equal(s.ann->events[WR_EVENT_HANDOFF], handoffs + 1);
    assert_at(s.ann, "field", 4, -3);

    bot_log_out(s.ann);
    fleet_play_on(s.fleet, s.ann, s.near);
    assert_ptr_equal(s.ann->rig, s.far);
    assert_at(s.ann, "field", 4, -3);
    cluster_free(s.fleet.cluster);
}

static void exhaust_bounces(void *context, const struct record *row)
{
    *(struct record *)context = *row;
    ((struct record *)context)->token.bounces = BOUNCES_MAX;
}

TEST(one_who_has_been_sent_on_too_often_enters_the_default_map)
{
    struct setting s = set_up();
    assert_int_equal(bot_enter(s.ann, "field"), WR_OK);
    bot_log_out(s.ann);
    struct wr_handoff handoff = fleet_take_token_for(s.fleet, s.ann, s.near);
    struct record token;
    rig_each_row(s.near, key_tokens(), exhaust_bounces, &token);
    token.version++;
    struct store_request *batch = store_commit(1);
    store_put(batch, &token, token.version - 1);
    s.near->store->call(s.near->store, batch);
    store_request_free(batch);

    assert_int_equal(bot_redeem(s.ann, s.near, &handoff), WR_OK);
    bot_await_arrival(s.ann);
    assert_ptr_equal(s.ann->rig, s.near);
    assert_string_equal(bot_map(s.ann), "town");
    cluster_free(s.fleet.cluster);
}

TEST(one_who_finds_the_map_full_is_back_where_it_came_from)
{
    struct setting s = set_up();
    struct rig *host = claimant(s.fleet, "lobby") == s.near->incarnation ? s.near : s.far;
    struct bot *bob = bot_new(s.fleet.login, "Bob");
    fleet_play_on(s.fleet, bob, host == s.near ? s.far : s.near);
    assert_int_equal(bot_enter(s.ann, "lobby"), WR_OK);
    bot_go(bob, 11, 10);
    bot_enter(bob, "lobby");
    rig_run(host, SECOND_MS);
    assert_ptr_equal(bob->rig, host);
    assert_at(bob, "town", 11, 10);
    assert_int_equal(bob->results[WR_EVENT_TRANSITION], WR_FULL);
    cluster_free(s.fleet.cluster);
}

TEST(a_map_on_a_full_server_is_refused_at_a_portal_and_passed_over_at_login)
{
    struct fleet fleet = fleet_new(2);
    for (int i = 0; i < 2; i++) fleet.games[i]->game.players = 2;
    struct setting s = set_up_from(fleet);
    assert_int_equal(bot_enter(s.ann, "field"), WR_OK);
    bot_log_out(s.ann);
    struct bot *bob = bot_new(fleet.login, "Bob");
    fleet_play_on(fleet, bob, s.near);
    fleet_play_on(fleet, bot_new(fleet.login, "Cy"), s.far);
    fleet_play_on(fleet, bot_new(fleet.login, "Di"), s.far);
    cluster_beat(fleet.cluster);

    assert_int_equal(bot_enter(bob, "field"), WR_FULL);
    assert_int_equal(bot_check(bob), 0);
    fleet_play(fleet, s.ann);
    assert_ptr_equal(s.ann->rig, s.near);
    assert_string_equal(bot_map(s.ann), "town");
    cluster_free(fleet.cluster);
}

TEST(a_drain_keeps_an_arena_together_and_a_member_in_its_own_run)
{
    struct setting s = set_up();
    struct bot *bob = bot_new(s.fleet.login, "Bob"), *cy = bot_new(s.fleet.login, "Cy"),
               *di = bot_new(s.fleet.login, "Di");
    struct bot *const leavers[] = {bob, cy, di};
    for (size_t i = 0; i < COUNT_OF(leavers); i++) fleet_play_on(s.fleet, leavers[i], s.far);
    assert_int_equal(bot_enter(s.ann, "arena") + bot_enter(bob, "arena") + bot_enter(cy, "arena"),
                     WR_OK);
    assert_int_equal(bot_enter(di, "dungeon"), WR_OK);
    uint64_t run = bot_instance(di);
    band_recruit(bob, WR_PARTY, di);

    rig_drain(s.far);
    for (size_t i = 0; i < COUNT_OF(leavers); i++)
        RIG_UNTIL(s.near, leavers[i]->rig == s.near && wr_view_self(leavers[i]->client));
    rig_run(s.near, SECOND_MS);
    assert_int_equal(bot_instance(bob), bot_instance(cy));
    assert_int_not_equal(bot_instance(bob), bot_instance(s.ann));
    assert_int_equal(bot_instance(di), run);
    cluster_free(s.fleet.cluster);
}

TEST(a_token_that_is_kept_while_its_character_plays_on_leads_nowhere)
{
    struct setting s = set_up();
    s.ann->stays_behind = true;
    bot_ask(s.ann, wr_enter_map(s.ann->client, "field"), WR_EVENT_HANDOFF);
    struct wr_handoff kept = s.ann->handoff;
    bot_hang_up(s.ann);
    s.ann->stays_behind = false;
    fleet_play(s.fleet, s.ann);
    assert_int_equal(bot_enter(s.ann, "town"), WR_OK);
    assert_int_equal(bot_redeem(s.ann, s.far, &kept), WR_OK);
    bot_await_arrival(s.ann);
    assert_string_equal(bot_map(s.ann), "town");
    cluster_free(s.fleet.cluster);
}

TEST(a_client_that_drops_or_logs_out_at_any_moment_of_a_handoff_can_log_in_again_at_once)
{
    struct setting s = set_up();
    for (int i = 0; i < 2; i++)
        *fake_faults(s.fleet.games[i]->store) =
            (struct fake_faults){.read_delay_ms = 5, .commit_delay_ms = 15};
    for (uint32_t round = 0; round < 60; round++) {
        assert_int_equal(wr_enter_map(s.ann->client, "field"), 0);
        rig_run(s.near, round / 2 * SLICE_MS);
        if (round % 2) wr_logout(s.ann->client);
        bot_hang_up(s.ann);

        uint64_t began_ms = s.fleet.cluster->now_ms;
        fleet_play(s.fleet, s.ann);
        assert_in_range(s.fleet.cluster->now_ms - began_ms, 0, SECOND_MS);
        assert_int_equal(bot_item_count(s.ann), 3);
        if (strcmp(bot_map(s.ann), "field") == 0) bot_enter(s.ann, "town");
        fleet_play_on(s.fleet, s.ann, s.near);
    }
    assert_int_equal(s.near->complaints + s.far->complaints, 0);
    cluster_free(s.fleet.cluster);
}

TEST(a_drain_moves_everyone_to_the_same_place_dungeons_and_open_maps_too)
{
    struct setting s = set_up();
    struct bot *ann = s.ann, *bob = bot_new(s.fleet.login, "Bob"),
               *cat = bot_new(s.fleet.login, "Cat");
    fleet_play_on(s.fleet, bob, s.far);
    fleet_play_on(s.fleet, cat, s.far);
    assert_int_equal(bot_enter(ann, "field") + bot_enter(bob, "dungeon"), WR_OK);
    assert_int_equal(bot_enter(bob, "cellar"), WR_OK);
    bot_go(ann, -7, 3);
    bot_go(bob, 9, 9);
    bot_go(cat, 15, 15);
    uint64_t item = bot_item(bob, 0);
    assert_int_equal(bot_drop(bob, item), WR_OK);

    assert_in_range(rig_drain(s.far), 0, 3 * SECOND_MS);
    await_move(ann, s.far);
    await_move(bob, s.far);
    await_move(cat, s.far);
    assert_at(ann, "field", -7, 3);
    assert_at(bob, "cellar", 9, 9);
    assert_at(cat, "town", 15, 15);
    RIG_UNTIL(s.near, bot_sees(bob, item));
    assert_int_equal(bot_pick_up(bob, item), WR_OK);
    assert_int_equal(ann->events[WR_EVENT_HANDOFF], 3);
    cluster_free(s.fleet.cluster);
}

TEST(a_drain_sends_a_few_at_a_time)
{
    struct fleet fleet = fleet_new(2);
    rig_start(fleet.login);
    rig_start(fleet.games[0]);
    cluster_beat(fleet.cluster);
    crowd_join(fleet.login, 0, 30);
    cluster_start(fleet.cluster);
    rig_begin_drain(fleet.games[0]);
    rig_run(fleet.login, 90);
    assert_in_range(rig_stats(fleet.games[0]).handoffs, 1, 20);
    cluster_free(fleet.cluster);
}

TEST(a_drain_takes_those_who_are_between_shards_or_entering)
{
    enum { CROWD = 60 };
    struct fleet fleet = fleet_new(2);
    fleet.games[0]->shard_count = 4;
    rig_start(fleet.login);
    rig_start(fleet.games[0]);
    cluster_beat(fleet.cluster);
    crowd_join(fleet.login, 0, CROWD);
    cluster_start(fleet.cluster);
    struct bot *late = bot_new(fleet.login, "Late");
    struct wr_handoff handoff = fleet_take_token_for(fleet, late, fleet.games[0]);
    fake_faults(fleet.games[0]->store)->read_delay_ms = 20;
    bot_show_token(late, fleet.games[0], &handoff);
    struct bot **bots = fleet.login->bots.items;
    for (uint32_t i = 0; i < CROWD / 2; i++) {
        wr_enter_map(bots[i]->client, "duo");
        if (i % 3 == 0) rig_run(fleet.login, SLICE_MS);
    }

    rig_drain(fleet.games[0]);
    for (uint32_t i = 0; i <= CROWD; i++) {
        await_move(bots[i], fleet.games[0]);
        assert_int_equal(bots[i]->events[WR_EVENT_CLOSED], i == CROWD);
        assert_int_equal(bot_item_count(bots[i]), 3);
    }
    assert_int_equal(rig_stats(fleet.games[1]).players, CROWD + 1);
    cluster_free(fleet.cluster);
}

TEST(a_drain_to_a_changed_world_finds_each_player_a_safe_place)
{
    struct fleet fleet = fleet_new(2);
    /* clang-format off */
    rig_set_world(fleet.games[1], JSON({
        "default_map": "town", "starting_level": 5, "item_types": {"coin": {}, "sword": {}},
        "maps": {"town": {"kind": "town", "width": 64, "height": 64, "start": {"x": 2, "y": 2},
                          "walls": [{"x": 15, "y": 15, "width": 1, "height": 1}]}}}));
    /* clang-format on */
    cluster_start(fleet.cluster);
    struct bot *ann = bot_new(fleet.login, "Ann"), *bob = bot_new(fleet.login, "Bob");
    fleet_play_on(fleet, ann, fleet.games[0]);
    fleet_play_on(fleet, bob, fleet.games[0]);
    bot_go(ann, 15, 15);
    assert_int_equal(bot_enter(bob, "duo"), WR_OK);
    rig_drain(fleet.games[0]);
    await_move(ann, fleet.games[0]);
    await_move(bob, fleet.games[0]);
    assert_at(ann, "town", 2, 2);
    assert_at(bob, "town", 2, 2);
    cluster_free(fleet.cluster);
}

TEST(with_no_other_server_or_no_store_a_drain_is_a_stop)
{
    struct setting s = set_up();
    fake_faults(s.near->store)->commit_status = STORE_FAILED;
    rig_drain(s.near);
    assert_int_equal(bot_await_close(s.ann), WR_CLOSE_SHUTDOWN);

    rig_run(s.far, 2 * CLUSTER_BEAT_MS);
    fleet_play(s.fleet, s.ann);
    bot_go(s.ann, 13, 13);
    rig_drain(s.far);
    assert_int_equal(bot_await_close(s.ann), WR_CLOSE_SHUTDOWN);
    assert_int_equal(position_tile(stored_character(s.ann).location.at).x, 13);
    assert_int_equal(stored_hold(s.ann).hold.incarnation, 0);
    cluster_free(s.fleet.cluster);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_portal_to_another_servers_map_is_a_handoff_with_all_belongings),
        cmocka_unit_test(the_character_is_stored_and_released_before_the_client_has_its_token),
        cmocka_unit_test(what_leaving_begins_is_stored_before_the_other_server_reads),
        cmocka_unit_test(a_handoff_that_cannot_be_stored_leaves_the_player_where_it_stood),
        cmocka_unit_test(nobody_is_sent_to_a_server_that_does_not_answer),
        cmocka_unit_test(a_login_goes_straight_to_the_server_that_has_its_map),
        cmocka_unit_test(one_who_has_been_sent_on_too_often_enters_the_default_map),
        cmocka_unit_test(one_who_finds_the_map_full_is_back_where_it_came_from),
        cmocka_unit_test(a_map_on_a_full_server_is_refused_at_a_portal_and_passed_over_at_login),
        cmocka_unit_test(a_drain_keeps_an_arena_together_and_a_member_in_its_own_run),
        cmocka_unit_test(a_token_that_is_kept_while_its_character_plays_on_leads_nowhere),
        cmocka_unit_test(
            a_client_that_drops_or_logs_out_at_any_moment_of_a_handoff_can_log_in_again_at_once),
        cmocka_unit_test(a_drain_moves_everyone_to_the_same_place_dungeons_and_open_maps_too),
        cmocka_unit_test(a_drain_sends_a_few_at_a_time),
        cmocka_unit_test(a_drain_takes_those_who_are_between_shards_or_entering),
        cmocka_unit_test(a_drain_to_a_changed_world_finds_each_player_a_safe_place),
        cmocka_unit_test(with_no_other_server_or_no_store_a_drain_is_a_stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
