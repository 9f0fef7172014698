/* Bad clients, timeouts, admission, and sockets that change shard. */
#include "tests/game/scene.h"

/* Sends the bytes from a client in the world, beside one who must notice only that it left. */
static void assert_closes(const char *bytes, size_t size, int reason)
{
    struct rig *rig = scene_start();
    struct bot *bad = bot_join(rig, "Bad"), *bob = bot_join(rig, "Bob");
    bot_go(bad, 15, 15);
    bot_send_raw(bad, bytes, size);
    assert_int_equal(bot_await_close(bad), reason);
    rig_run(rig, 200);
    assert_int_equal(bot_check(bob), 0);
    assert_int_equal(wr_view_count(bob->client), 1);
    assert_int_equal(position_tile(stored_character(bad).location.at).x, 15);
    assert_int_equal(bot_resume(bad), WR_EXPIRED);
    rig_free(rig);
}

#define ASSERT_CLOSES(literal, reason) assert_closes(literal, sizeof(literal) - 1, reason)

TEST(each_bad_request_closes_its_sender_with_its_reason)
{
    ASSERT_CLOSES("\x00", WR_CLOSE_MALFORMED);
    ASSERT_CLOSES("\x01\x7f", WR_CLOSE_MALFORMED);
    ASSERT_CLOSES("\x02\x03\x00", WR_CLOSE_MALFORMED);
    ASSERT_CLOSES("\x81\x08", WR_CLOSE_OVERSIZED);
    ASSERT_CLOSES("\x01\x18", WR_CLOSE_OUT_OF_ORDER);
    ASSERT_CLOSES("\x09\x01WRNG\x01\x00\x01\x00", WR_CLOSE_OUT_OF_ORDER);
}

static int fate_of_greeting(struct rig *rig, const char *bytes, size_t size)
{
    struct bot *bot = bot_new(rig, "Raw");
    bot->mute = true;
    bot_connect(bot);
    bot_send_raw(bot, bytes, size);
    return bot_await_close(bot);
}

#define FATE(rig, literal) fate_of_greeting(rig, literal, sizeof(literal) - 1)

TEST(a_connection_must_greet_agree_on_a_version_and_wait_for_each_answer)
{
#define HELLO "\x09\x01WRNG\x01\x00\x09\x00"
#define GUEST "\x11\x13ghijklmnopqrstuv"
    struct rig *rig = scene_start();
    assert_int_equal(FATE(rig, "\x01\x03"), WR_CLOSE_OUT_OF_ORDER);
    assert_int_equal(FATE(rig, "\x09\x01WRNG\x02\x00\x09\x00"), WR_CLOSE_BAD_VERSION);
    assert_int_equal(FATE(rig, HELLO "\x01\x18"), WR_CLOSE_OUT_OF_ORDER);
    assert_int_equal(FATE(rig, HELLO GUEST GUEST), WR_CLOSE_OUT_OF_ORDER);
    assert_int_equal(FATE(rig, HELLO GUEST "\x01\x03"), WR_CLOSE_LOGGED_OUT);
    rig_run(rig, 100);
    assert_int_equal(rig_stats(rig).sessions + rig_net_stats(rig).connections, 0);
    rig_free(rig);
}

TEST(a_burst_is_allowed_and_a_flood_is_not)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    rig_run(rig, 10 * SECOND_MS);
    for (int i = 0; i < 300; i++) wr_stop(ann->client);
    for (int i = 0; i < 1000; i++) {
        rig_run(rig, 10);
        wr_stop(ann->client);
    }
    rig_run(rig, 10 * SECOND_MS);
    assert_int_equal(ann->close_reason, BOT_OPEN);

    for (int i = 0; i < 301; i++) wr_stop(ann->client);
    assert_int_equal(bot_await_close(ann), WR_CLOSE_FLOODING);
    assert_int_equal(rig_net_stats(rig).closes[CLOSE_FLOODING], 1);
    rig_free(rig);
}

TEST(a_connection_that_never_logs_in_times_out_even_if_it_pings)
{
    struct rig *rig = scene_start();
    struct bot *silent = bot_new(rig, "Silent"), *chatty = bot_new(rig, "Chatty");
    silent->mute = true;
    bot_connect(silent);
    bot_connect(chatty);
    rig_run(rig, 29 * SECOND_MS);
    assert_int_equal(bot_ask(chatty, wr_ping(chatty->client, 0), WR_EVENT_PONG), WR_OK);
    assert_int_equal(silent->close_reason, BOT_OPEN);
    rig_run(rig, 2 * SECOND_MS);
    assert_int_equal(silent->close_reason, WR_CLOSE_LOGIN_TIMEOUT);
    assert_int_equal(chatty->close_reason, WR_CLOSE_LOGIN_TIMEOUT);
    assert_int_equal(rig_net_stats(rig).closes[CLOSE_LOGIN_TIMEOUT], 2);
    rig_free(rig);
}

TEST(a_silent_client_is_probed_then_closed_and_may_resume)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    ann->mute = true;
    rig_run(rig, 29 * SECOND_MS);
    assert_int_equal(ann->events[WR_EVENT_PROBE], 1);
    assert_int_equal(ann->close_reason, BOT_OPEN);
    rig_run(rig, 3 * SECOND_MS);
    assert_int_equal(ann->close_reason, WR_CLOSE_IDLE_TIMEOUT);
    assert_int_equal(rig_net_stats(rig).closes[CLOSE_IDLE_TIMEOUT], 1);
    assert_int_equal(bob->close_reason, BOT_OPEN);
    ann->mute = false;
    assert_int_equal(bot_resume(ann), WR_OK);
    rig_free(rig);
}

TEST(view_checks_are_ignored_unless_the_setting_is_on)
{
    struct rig *rig = rig_new(SCENE);
    rig->net.view_checks = false;
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann");
    wr_check_view(ann->client);
    rig_run(rig, SECOND_MS);
    assert_int_equal(ann->events[WR_EVENT_VIEW_CHECKED], 0);
    assert_int_equal(ann->close_reason, BOT_OPEN);
    rig_free(rig);
}

TEST(past_the_limit_newcomers_are_told_and_never_take_the_stores_descriptors)
{
    struct rig *rig = rig_new(SCENE);
    rig->net.connections = 3;
    rig->sockets_max = 6;
    rig_start(rig);
    crowd_join(rig, 0, 3);
    for (int i = 0; i < 200; i++) bot_connect(bot_new(rig, "Late"));
    for (int i = 3; i < 203; i++)
        assert_int_equal(bot_await_close(rig->bots.items[i]), WR_CLOSE_SERVER_FULL);
    assert_int_equal(rig_net_stats(rig).closes[CLOSE_SERVER_FULL], 200);
    assert_in_range(rig->network.sockets_open_max, 4, 6 + 2 * ACCEPTS_MAX);
    assert_int_equal(bot_drop(rig->bots.items[0], bot_item(rig->bots.items[0], 0)), WR_OK);

    bot_log_out(rig->bots.items[0]);
    rig_run(rig, 100);
    assert_string_equal(bot_map(bot_join(rig, "Next")), "town");
    rig_free(rig);
}

TEST(a_rush_of_newcomers_is_greeted_a_few_at_a_time)
{
    struct rig *rig = rig_new(SCENE);
    rig->shard_count = 1;
    rig_start(rig);
    for (int i = 0; i < 160; i++) bot_connect(bot_new(rig, "Newcomer"));
    RIG_UNTIL(rig, rig_stats(rig).sessions > 0);
    assert_int_equal(rig_stats(rig).sessions, 16);
    rig_run(rig, 9 * SLICE_MS);
    assert_int_equal(rig_stats(rig).sessions, 160);
    assert_int_equal(rig_net_stats(rig).newcomer_waits, 9);
    rig_free(rig);
}

TEST(a_multishot_accept_gives_way_to_single_ones_near_the_limit_and_comes_back)
{
    struct rig *rig = rig_new(SCENE);
    rig->shard_count = 1;
    rig->sockets_max = 128 + 1024 + 5;
    rig_start(rig);
    const struct endpoint *endpoint = &rig->network.endpoints[0];
    crowd_join(rig, 0, 4);
    assert_true(endpoint->multishot);
    crowd_join(rig, 4, 2);
    assert_false(endpoint->multishot);

    for (int i = 0; i < 6; i++) bot_log_out(rig->bots.items[i]);
    for (int i = 0; i < ACCEPTS_MAX; i++) bot_play(rig->bots.items[0]);
    assert_true(endpoint->multishot);
    rig_free(rig);
}

TEST(a_socket_that_changes_shard_on_a_rough_network_loses_no_byte)
{
    struct rig *rig = rig_new(SCENE);
    rig->shard_count = 3;
    rig->net.messages_per_s = 10000;
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann");
    rig_run(rig, 2 * SECOND_MS);
    rig->network.rough = true;
    ann->wire->window = 200;

    uint32_t pings = 0;
    for (int slice = 0; slice < 10000; slice++, pings++) {
        wr_ping(ann->client, 0);
        if (slice % 20 == 0)
            wr_enter_map(ann->client, strcmp(bot_map(ann), "town") == 0 ? "dungeon" : "town");
        rig_run(rig, SLICE_MS);
    }
    rig_run(rig, SECOND_MS);
    assert_int_equal(ann->events[WR_EVENT_PONG], pings);
    assert_true(rig_net_stats(rig).handovers_in > 100);
    assert_int_equal(bot_check(ann), 0);
    rig_free(rig);
}

TEST(a_shard_with_nobody_on_it_sleeps_and_its_instances_do_not_step)
{
    struct rig *rig = scene_start();
    bot_log_out(bot_join(rig, "Ann"));
    rig_run(rig, 70 * SECOND_MS);
    struct net_stats before = rig_net_stats(rig);
    rig_run(rig, 10 * SECOND_MS);
    assert_in_range(rig_net_stats(rig).wakes - before.wakes, 0, 2 * 10);
    assert_int_equal(rig_net_stats(rig).steps, before.steps);
    rig_free(rig);
}

TEST(steady_play_sends_no_mail_between_shards)
{
    struct rig *rig = scene_start();
    crowd_join(rig, 0, 10);
    rig_run(rig, 2 * SECOND_MS);
    uint64_t mail = rig_net_stats(rig).mail_out;
    assert_true(mail > 0);
    for (int second = 0; second < 60; second++) {
        for (int i = 0; i < 10; i++)
            wr_walk(rig->bots.items[i]->client, (uint8_t)(second * 20 + i));
        rig_run(rig, SECOND_MS);
    }
    assert_int_equal(rig_net_stats(rig).mail_out, mail);
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_bad_request_closes_its_sender_with_its_reason),
        cmocka_unit_test(a_connection_must_greet_agree_on_a_version_and_wait_for_each_answer),
        cmocka_unit_test(a_burst_is_allowed_and_a_flood_is_not),
        cmocka_unit_test(a_connection_that_never_logs_in_times_out_even_if_it_pings),
        cmocka_unit_test(a_silent_client_is_probed_then_closed_and_may_resume),
        cmocka_unit_test(view_checks_are_ignored_unless_the_setting_is_on),
        cmocka_unit_test(past_the_limit_newcomers_are_told_and_never_take_the_stores_descriptors),
        cmocka_unit_test(a_rush_of_newcomers_is_greeted_a_few_at_a_time),
        cmocka_unit_test(a_multishot_accept_gives_way_to_single_ones_near_the_limit_and_comes_back),
        cmocka_unit_test(a_socket_that_changes_shard_on_a_rough_network_loses_no_byte),
        cmocka_unit_test(a_shard_with_nobody_on_it_sleeps_and_its_instances_do_not_step),
        cmocka_unit_test(steady_play_sends_no_mail_between_shards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
