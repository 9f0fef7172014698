/* States, requests, the stream, the bag and the clock. */
#include "tests/sdk/stage.h"
#include "tests/support/test.h"

enum { TICK_US = 1000000 / TICK_HZ };

static size_t unsent(void)
{
    size_t size;
    wr_client_output(stage.client, &size);
    return size;
}

TEST(before_the_world_requests_go_one_at_a_time_and_in_their_state)
{
    stage_open(false);
    assert_int_equal(wr_list_characters(stage.client), WR_ERROR_STATE);
    assert_int_equal(wr_login(stage.client, "ada", "wrong"), 0);
    assert_int_equal(wr_login(stage.client, "ada", "again"), WR_ERROR_STATE);
    assert_int_equal(wr_ping(stage.client, 0), 0);
    SEND(MESSAGE_LOGGED_IN, .result = RESULT_BAD_CREDENTIALS);
    assert_int_equal(wr_register(stage.client, "ada", "right"), 0);
    SEND(MESSAGE_QUEUED, .place = 2);
    assert_int_equal(wr_login(stage.client, "ada", "again"), WR_ERROR_STATE);
    SEND(MESSAGE_LOGGED_IN, .logged_in.account = ACCOUNT);

    assert_int_equal(wr_list_characters(stage.client), 0);
    SEND(MESSAGE_CHARACTER, .character.id = SELF);
    assert_int_equal(wr_create_character(stage.client, "Ada"), WR_ERROR_STATE);
    SEND(MESSAGE_LISTED, .result = RESULT_OK);
    assert_int_equal(wr_create_character(stage.client, "Ada"), 0);
    SEND(MESSAGE_CREATED, .character.id = SELF);
    assert_int_equal(wr_select_character(stage.client, SELF), 0);
    SEND(MESSAGE_SELECTED, .character.id = SELF);
    assert_int_equal(wr_list_characters(stage.client), WR_ERROR_STATE);
    assert_int_equal(wr_stop(stage.client), WR_ERROR_STATE);
    assert_events(
        "logged_in bad_credentials, queued, logged_in, character, listed, created, selected");
}

TEST(a_bad_argument_queues_nothing_and_uses_no_sequence)
{
    char map[WR_LABEL_BYTES_MAX + 2] = {0};
    memset(map, 'a', WR_LABEL_BYTES_MAX + 1);
    stage_enter(false);
    assert_int_equal(wr_enter_map(stage.client, map), WR_ERROR_ARGUMENT);
    assert_int_equal(wr_reset_map(stage.client, "\xff"), WR_ERROR_ARGUMENT);
    assert_int_equal(wr_go_to(stage.client, 0, UNITS_LIMIT), WR_ERROR_ARGUMENT);
    assert_int_equal(unsent(), 0);
    assert_int_equal(wr_reset_map(stage.client, map + 1), 1);
}

TEST(requests_carry_the_latest_epoch_and_inputs_and_actions_count_apart)
{
    stage_enter(false);
    assert_int_equal(wr_walk(stage.client, 64), 1);
    assert_int_equal(wr_drop(stage.client, 8), 1);
    SEND(MESSAGE_TRANSITION, .transition.epoch = EPOCH + 1);
    assert_int_equal(wr_stop(stage.client), 2);

    struct request walk = stage_request(), drop = stage_request(), stop = stage_request();
    assert_true(walk.type == REQUEST_WALK && walk.epoch == EPOCH && walk.heading == 64);
    assert_true(drop.type == REQUEST_DROP && drop.sequence == 1 && drop.item == 8);
    assert_true(stop.type == REQUEST_STOP && stop.epoch == EPOCH + 1 && stop.sequence == 2);
}

TEST(a_transition_forgets_the_ack_and_the_portals_but_not_the_bag)
{
    size_t count;
    stage_enter(false);
    SEND(MESSAGE_PORTAL, .portal.map = "crypt");
    SEND(MESSAGE_ITEM, .item.id = 8);
    FRAME(.tick = 3, .has_ack = true, .ack = 7);
    FRAME(.tick = 4);
    assert_int_equal(wr_client_ack(stage.client)->tick, 3);
    assert_string_equal(wr_client_portals(stage.client, &count)->map, "crypt");

    SEND(MESSAGE_TRANSITION, .transition.instance = 10);
    assert_int_equal(wr_client_map(stage.client)->instance, 10);
    assert_null(wr_client_ack(stage.client));
    assert_null(wr_client_portals(stage.client, &count));
    assert_non_null(wr_client_items(stage.client, &count));
}

TEST(the_bag_holds_each_id_once_in_the_order_of_coming)
{
    stage_enter(false);
    for (uint64_t id = 1; id <= 3; id++) SEND(MESSAGE_ITEM, .item = {.id = id, 1, "bag", "coin"});
    SEND(MESSAGE_ITEM, .item = {.id = 2, 1, "bank", "coin"});
    SEND(MESSAGE_ITEM_GONE, .item_gone = 1);
    SEND(MESSAGE_ITEM_GONE, .item_gone = 9);
    size_t count;
    const struct wr_item *items = wr_client_items(stage.client, &count);
    assert_true(count == 2 && items[0].id == 2 && items[1].id == 3);
    assert_string_equal(items[0].container, "bank");
}

TEST(a_load_generator_skips_blocks_but_reads_acks)
{
    stage_enter(true);
    BLOCK(.refresh = true);
    UPDATE(SPAWN, .id = SELF);
    FRAME(.tick = 3, .has_ack = true, .ack = 7);
    assert_events("frame");
    assert_int_equal(wr_client_ack(stage.client)->sequence, 7);
    assert_int_equal(wr_check_view(stage.client), WR_ERROR_STATE);
}

TEST(a_lost_connection_is_announced_once_and_resumed_with_the_kept_session)
{
    stage_enter(false);
    BLOCK(.refresh = true);
    UPDATE(SPAWN, .id = SELF);
    FRAME(.tick = 3);
    wr_client_receive(stage.client, "\x09\xa4", 2, 0);
    wr_stop(stage.client);
    wr_client_lost(stage.client, NULL);
    wr_client_open(stage.client);
    assert_events("spawn 1@3, frame, closed lost, despawn 1@3");

    assert_int_equal(wr_resume(stage.client, NULL), 0);
    assert_int_equal(stage_request().type, REQUEST_HELLO);
    struct request request = stage_request();
    assert_int_equal(request.resume.account, ACCOUNT);
    assert_memory_equal(request.resume.secret.bytes, "fifteen letters", SECRET_BYTES);
    SEND(MESSAGE_LOGGED_IN, .logged_in = {.account = ACCOUNT, .character = SELF});
    assert_events("logged_in");
    assert_int_equal(wr_list_characters(stage.client), WR_ERROR_STATE);
}

TEST(bytes_may_come_one_at_a_time_and_unknown_messages_are_skipped)
{
    static const uint8_t stream[] = {3, 0xf0, 1, 2, 3, 0x92, 200, 0, 3, 0x82, 11, 0, 1, 0x84};
    stage_open(false);
    for (size_t i = 0; i < sizeof stream; i++)
        assert_int_equal(wr_client_receive(stage.client, &stream[i], 1, 0), i < 11);
    assert_events("listed unknown, closed shutdown");
}

TEST(a_pong_sets_the_clock_and_a_frame_only_moves_it_on)
{
    stage_enter(false);
    wr_ping(stage.client, 5000000);
    stage.now_us = 5020000;
    SEND(MESSAGE_PONG, .pong = {stage_request().ping, 100, 30});
    assert_int_equal(stage.last.pong.round_trip_us, 20000);
    struct wr_time time = wr_client_time(stage.client, stage.now_us + TICK_US + 15000);
    assert_true(time.tick == 102 && time.into_tick_us == 5000);

    FRAME(.tick = 90);
    assert_int_equal(wr_client_time(stage.client, stage.now_us).tick, 100);
    FRAME(.tick = 110);
    assert_int_equal(wr_client_time(stage.client, stage.now_us).tick, 110);
}

TEST(probes_are_answered_until_the_output_is_full)
{
    stage_open(false);
    SEND(.type = MESSAGE_PROBE);
    assert_int_equal(stage_request().type, REQUEST_PING);
    for (int i = 0; i < WR_OUTPUT_BYTES_MAX; i++) SEND(.type = MESSAGE_PROBE);
    assert_in_range(unsent(), WR_OUTPUT_BYTES_MAX, WR_OUTPUT_BYTES_MAX + ENCODED_BYTES_MAX);
    assert_int_equal(wr_logout(stage.client), WR_ERROR_BACKLOG);
}

TEST(a_server_that_breaks_a_limit_or_the_handshake_is_dropped)
{
    stage_enter(false);
    for (int i = 0; i <= WR_PORTALS_MAX; i++) SEND(.type = MESSAGE_PORTAL);
    assert_int_equal(wr_client_state(stage.client), WR_STATE_CLOSED);

    stage_enter(false);
    for (uint64_t id = 0; id <= WR_ITEMS_MAX; id++) SEND(MESSAGE_ITEM, .item.id = id);
    assert_int_equal(wr_client_state(stage.client), WR_STATE_CLOSED);

    stage_open(false);
    wr_client_receive(stage.client, "\x81\x80\x80\x10", 4, 0);
    assert_events("closed bad_server");

    stage_open(false);
    SEND(MESSAGE_WELCOME, .welcome = {.version = PROTOCOL_VERSION + 1, .tick_hz = TICK_HZ});
    assert_events("closed bad_server");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(before_the_world_requests_go_one_at_a_time_and_in_their_state),
        cmocka_unit_test(a_bad_argument_queues_nothing_and_uses_no_sequence),
        cmocka_unit_test(requests_carry_the_latest_epoch_and_inputs_and_actions_count_apart),
        cmocka_unit_test(a_transition_forgets_the_ack_and_the_portals_but_not_the_bag),
        cmocka_unit_test(the_bag_holds_each_id_once_in_the_order_of_coming),
        cmocka_unit_test(a_load_generator_skips_blocks_but_reads_acks),
        cmocka_unit_test(a_lost_connection_is_announced_once_and_resumed_with_the_kept_session),
        cmocka_unit_test(bytes_may_come_one_at_a_time_and_unknown_messages_are_skipped),
        cmocka_unit_test(a_pong_sets_the_clock_and_a_frame_only_moves_it_on),
        cmocka_unit_test(probes_are_answered_until_the_output_is_full),
        cmocka_unit_test(a_server_that_breaks_a_limit_or_the_handshake_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, stage_free);
}
