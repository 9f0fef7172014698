/* Limits on connections, entities and belongings: what happens past each, and what counts it. */
#include "tests/game/stage.h"

/* Three rats live in the sector where players start, which ends at column 31. */
/* clang-format off */
static const char WORLD[] = JSON({
    "default_map": "moor", "bag_slots": 3, "bank_slots": 1,
    "item_types": {"coin": {}, "tail": {}},
    "starting_items": [{"type": "coin"}, {"type": "coin"}, {"type": "coin"}],
    "loot_tables": {"tails": [{"item": "tail"}]},
    "creatures": {
        "rat": {"health": 5, "corpse_seconds": 1, "loot": "tails"},
        "bear": {"health": 50}},
    "maps": {
        "moor": {"kind": "open", "width": 128, "height": 32, "start": {"x": 30, "y": 10},
            "spawns": [{"creature": "rat", "x": 5, "y": 5, "width": 4, "height": 4, "count": 3,
                "respawn_seconds": 5}]}}
});
/* clang-format on */

static struct bot *greet_from(struct rig *rig, uint64_t address)
{
    struct bot *bot = bot_new(rig, "Caller");
    bot->address = address;
    bot_connect(bot);
    rig_run(rig, 50);
    return bot;
}

TEST(a_request_longer_than_the_setting_closes_its_sender_before_its_body_comes)
{
    struct rig *rig = rig_new(SCENE);
    rig->net.request_bytes = REQUEST_BYTES_MIN;
    rig_start(rig);
    char ticket[TICKET_BYTES_MAX + 1] = {0};
    memset(ticket, 'x', TICKET_BYTES_MAX);
    struct bot *bot = greet_from(rig, 1);
    assert_int_equal(bot_ask(bot, wr_login_ticket(bot->client, ticket), WR_EVENT_LOGGED_IN),
                     WR_NOT_ALLOWED);
    bot_send_raw(bot, "\x83\x02", 2);
    assert_int_equal(bot_await_close(bot), WR_CLOSE_OVERSIZED);
    assert_int_equal(rig_net_stats(rig).closes[CLOSE_OVERSIZED], 1);
    rig_free(rig);
}

TEST(an_addresses_share_holds_across_cores_and_comes_back_wherever_a_connection_ends)
{
    struct rig *rig = rig_new(SCENE);
    rig->shard_count = 4;
    rig->net.connections_per_address = 4;
    rig_start(rig);
    for (int i = 0; i < 4; i++) {
        struct bot *bot = bot_new(rig, (char[]){'x', (char)('a' + i), '\0'});
        bot->address = 7;
        bot_play(bot);
    }
    assert_int_equal(rig_net_stats(rig).handovers_in, 3);
    for (int i = 0; i < 4; i++)
        assert_int_equal(greet_from(rig, 7)->close_reason, WR_CLOSE_ADDRESS_FULL);
    assert_int_equal(greet_from(rig, 8)->close_reason, BOT_OPEN);

    for (int i = 0; i < 4; i++) bot_log_out(rig->bots.items[i]);
    rig_run(rig, 100);
    for (int i = 0; i < 4; i++) assert_int_equal(greet_from(rig, 7)->close_reason, BOT_OPEN);
    assert_int_equal(rig_net_stats(rig).closes[CLOSE_ADDRESS_FULL], 4);
    rig_free(rig);
}

TEST(too_many_pending_logins_turn_the_newest_away_until_the_oldest_has_had_its_time)
{
    struct rig *rig = rig_new(SCENE);
    rig->shard_count = 1;
    rig->net.pending_logins_per_core = 2;
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann");
    struct bot *oldest = greet_from(rig, 2), *older = greet_from(rig, 3);
    assert_int_equal(greet_from(rig, 4)->close_reason, WR_CLOSE_BUSY);
    assert_int_equal(rig_net_stats(rig).pending_logins, 2);

    rig_run(rig, 5 * SECOND_MS);
    bot_join(rig, "Bob");
    assert_int_equal(oldest->close_reason, WR_CLOSE_BUSY);
    assert_int_equal(older->close_reason, BOT_OPEN);
    assert_int_equal(ann->close_reason, BOT_OPEN);
    assert_int_equal(rig_net_stats(rig).closes[CLOSE_BUSY], 2);
    assert_int_equal(rig_net_stats(rig).pending_logins, 1);
    rig_free(rig);
}

/* A client in the world that reads nothing, and asks for `pings` answers. */
static struct net_stats fate_of_a_deaf_client(int pings)
{
    struct rig *rig = rig_new(SCENE);
    rig->net.lag_bytes = 1024;
    rig->net.send_queue_bytes = 2048;
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann");
    ann->deaf = true;
    ann->wire->window = 8;
    for (int i = 0; i < pings; i++) {
        wr_ping(ann->client, 0);
        rig_run(rig, 10);
    }
    rig_run(rig, 12 * SECOND_MS);
    struct net_stats stats = rig_net_stats(rig);
    assert_int_equal(stats.closes[CLOSE_SLOW_READER], 1);
    assert_int_equal(rig_stats(rig).players, 0);
    rig_free(rig);
    return stats;
}

TEST(a_slow_reader_is_closed_by_bytes_or_by_time_and_each_has_its_counter)
{
    struct net_stats by_bytes = fate_of_a_deaf_client(200), by_time = fate_of_a_deaf_client(100);
    assert_true(by_bytes.send_queues_full == 1 && by_bytes.readers_timed_out == 0);
    assert_true(by_time.send_queues_full == 0 && by_time.readers_timed_out == 1);
    assert_true(by_bytes.lags == 1 && by_time.lags == 1);
}

static struct bot *start_with(uint32_t sector_entities, uint32_t instance_entities)
{
    struct rig *rig = stage_new(WORLD, "");
    rig->game.sector_entities = sector_entities;
    rig->game.instance_entities = instance_entities;
    rig_start(rig);
    return bot_join(rig, "Ada");
}

/* Drops all three coins at once, so that those still being stored must count. */
static size_t drop_all(struct bot *bot)
{
    fake_faults(bot->rig->store)->commit_delay_ms = 50;
    for (size_t i = 0; i < 3; i++) wr_drop(bot->client, bot_item(bot, i));
    rig_run(bot->rig, 200);
    return 3 - bot_item_count(bot);
}

TEST(a_full_sector_takes_no_drop_or_creature_but_lets_players_come_and_go)
{
    struct bot *ada = start_with(5, 1000);
    struct rig *rig = ada->rig;
    assert_int_equal(drop_all(ada), 1);
    assert_int_equal(rig_stats(rig).sector_entities_full, 2);
    assert_int_equal(bot_drop(ada, bot_item(ada, 0)), WR_FULL);
    assert_int_equal(stage_order(ada, "instance spawn_persistent bear 5 5"), WR_FULL);
    stage_order(ada, "instance spawn bear 5 5");
    assert_int_equal(seen_count(ada, "bear"), 0);

    uint64_t bear = stage_spawn(ada, "spawn", "bear", 34, 10);
    stage_order(ada, ENTITY " move_to 20 10", bear);
    rig_run(rig, 5 * SECOND_MS);
    assert_tile(seen_tile(ada, bear), 32, 10);

    struct bot *bob = bot_join(rig, "Bob");
    bot_go(bob, 40, 10);
    assert_int_equal(bot_drop(bob, bot_item(bob, 0)), WR_OK);
    bot_go(bob, 25, 10);
    assert_at(bob, "moor", 25, 10);
    assert_int_equal(bot_check(ada) + bot_check(bob), 0);
    assert_int_equal(rig_stats(rig).instance_entities_full, 0);
    stage_free(rig);
}

TEST(a_full_sector_still_gets_its_loot_and_its_dens_fill_again_once_there_is_room)
{
    struct bot *ada = start_with(4, 1000);
    struct rig *rig = ada->rig;
    stage_order(ada, ENTITY " damage 5", seen_newest(ada, "rat"));
    rig_run(rig, 10 * SECOND_MS);
    assert_int_equal(seen_count(ada, "tail"), 1);
    assert_int_equal(seen_count(ada, "rat"), 2);
    bot_go(ada, 40, 10);
    rig_run(rig, 2 * SECOND_MS);
    assert_int_equal(seen_count(ada, "rat"), 3);
    stage_free(rig);
}

TEST(a_full_instance_takes_no_drop_or_creature_in_any_sector_and_shows_all_that_is_stored)
{
    struct bot *ada = start_with(1000, 6);
    struct rig *rig = ada->rig;
    assert_int_equal(drop_all(ada), 2);
    bot_go(ada, 40, 10);
    assert_int_equal(bot_drop(ada, bot_item(ada, 0)), WR_FULL);
    stage_order(ada, "instance spawn bear 100 5");
    assert_int_equal(rig_stats(rig).entities, 6);
    assert_int_equal(rig_stats(rig).instance_entities_full, 3);

    rig_stop(rig);
    rig->game.instance_entities = rig->game.sector_entities = 1;
    rig_start(rig);
    bot_play(ada);
    rig_run(rig, SECOND_MS);
    assert_int_equal(seen_count(ada, "coin"), 2);
    stage_free(rig);
}

TEST(an_instance_seats_no_more_players_than_it_may_have_entities)
{
    struct rig *rig = rig_new(SCENE);
    rig->game.instance_entities = 2;
    rig_start(rig);
    crowd_join(rig, 0, 3);
    struct bot **bots = rig->bots.items;
    assert_false(bot_instance(bots[0]) == bot_instance(bots[1]) &&
                 bot_instance(bots[1]) == bot_instance(bots[2]));
    for (int i = 0; i < 3; i++)
        assert_int_equal(bot_enter(bots[i], "field"), i < 2 ? WR_OK : WR_FULL);
    assert_int_equal(rig_stats(rig).maps_full, 1);
    assert_at(bots[2], "town", 10, 10);
    rig_free(rig);
}

TEST(what_a_bag_or_a_bank_cannot_take_stays_where_it_was)
{
    struct bot *ada = start_with(1000, 1000);
    struct rig *rig = ada->rig;
    struct bot *bob = bot_join(rig, "Bob");
    uint64_t coin = bot_item(bob, 0);
    assert_int_equal(bot_drop(bob, coin), WR_OK);
    assert_int_equal(bot_pick_up(ada, coin), WR_FULL);
    rig_run(rig, 100);
    assert_true(bot_sees(ada, coin));

    stage_order(ada, "me open_bank");
    for (size_t i = 0; i < 2; i++) {
        uint64_t item = 0;
        for (size_t at = 0, count; !item; at++) {
            const struct wr_item *each = &wr_client_items(ada->client, &count)[at];
            if (strcmp(each->container, "bag") == 0) item = each->id;
        }
        assert_int_equal(bot_ask(ada, wr_move_item(ada->client, item, "bank"), WR_EVENT_OUTCOME),
                         i == 0 ? WR_OK : WR_FULL);
    }
    assert_int_equal(bot_item_count(ada), 3);
    assert_int_equal(rig_stats(rig).containers_full, 2);
    stage_free(rig);
}

TEST(a_batch_that_is_too_large_or_makes_too_many_variables_is_refused_and_counted)
{
    struct rig *rig = stage_new(WORLD, "worldring.on('message', 'note', function(p, from) "
                                       "for i = 1, 100 do p:set(from .. i, 1) end end)");
    rig_start(rig);
    struct bot *ada = bot_join(rig, "Ada");
    assert_int_equal(stage_order(ada, "instance drop coin 5 5 129"), WR_FULL);
    assert_int_equal(rig_stats(rig).deals_oversized, 1);
    for (char from = 'a'; rig_stats(rig).variables_full == 0; from++) {
        unsigned result = bot_ask(ada, wr_game(ada->client, "note", &from, 1), WR_EVENT_OUTCOME);
        assert_int_equal(result, from < 'g' ? WR_OK : WR_FULL);
    }
    stage_free(rig);
}

TEST(searches_and_reads_that_meet_their_limits_are_counted)
{
    struct rig *rig = rig_new(SCENE);
    rig->game.path_nodes = rig->game.path_nodes_per_tick = 64;
    rig->game.loads_per_core = 1;
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann");
    assert_true(rig_stats(rig).sector_read_waits > 0);
    bot_go(ann, 19, 1);
    stage_set_out(ann, 120, 1);
    rig_run(rig, SECOND_MS);
    assert_true(rig_stats(rig).path_waits > 0);
    assert_true(rig_stats(rig).paths_cut > 0);
    rig_free(rig);
}

TEST(a_full_account_and_a_full_disk_are_counted)
{
    struct rig *rig = rig_new(SCENE);
    rig->game.characters_per_account = 1;
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_new(rig, "Bob");
    bot_enter_lobby(bob);
    assert_int_equal(bot_ask(bob, wr_create_character(bob->client, "Rob"), WR_EVENT_CREATED),
                     WR_FULL);
    assert_int_equal(rig_stats(rig).characters_full, 1);
    fake_faults(rig->store)->commit_status = STORE_DISK_FULL;
    assert_int_equal(bot_drop(ann, bot_item(ann, 0)), WR_DISK_FULL);
    assert_int_equal(rig_stats(rig).commits_disk_full, 1);
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_longer_than_the_setting_closes_its_sender_before_its_body_comes),
        cmocka_unit_test(
            an_addresses_share_holds_across_cores_and_comes_back_wherever_a_connection_ends),
        cmocka_unit_test(
            too_many_pending_logins_turn_the_newest_away_until_the_oldest_has_had_its_time),
        cmocka_unit_test(a_slow_reader_is_closed_by_bytes_or_by_time_and_each_has_its_counter),
        cmocka_unit_test(a_full_sector_takes_no_drop_or_creature_but_lets_players_come_and_go),
        cmocka_unit_test(
            a_full_sector_still_gets_its_loot_and_its_dens_fill_again_once_there_is_room),
        cmocka_unit_test(
            a_full_instance_takes_no_drop_or_creature_in_any_sector_and_shows_all_that_is_stored),
        cmocka_unit_test(an_instance_seats_no_more_players_than_it_may_have_entities),
        cmocka_unit_test(what_a_bag_or_a_bank_cannot_take_stays_where_it_was),
        cmocka_unit_test(
            a_batch_that_is_too_large_or_makes_too_many_variables_is_refused_and_counted),
        cmocka_unit_test(searches_and_reads_that_meet_their_limits_are_counted),
        cmocka_unit_test(a_full_account_and_a_full_disk_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
