/* TLS, and the bounds on the work that it can cause. */
#include <openssl/ssl.h>

#include "net/transport/transport.h"
#include "tests/game/transports.h"

TEST(a_server_that_requires_tls_says_so_in_the_clear_and_takes_nothing_else)
{
    struct rig *rig = rig_with_tls();
    rig->net.require_tls = true;
    assert_int_equal(greet_over(started(rig), TUNNEL_TCP)->close_reason, WR_CLOSE_BAD_VERSION);
    ASSERT_ANSWERS(rig, WS_REQUEST "\r\n", "wss://.\n<end>");
    assert_int_equal(rig_net_stats(rig).cleartext_refused, 2);
    assert_int_equal(rig_net_stats(rig).requests, 0);
    join_over(rig, TUNNEL_TLS);
    join_over(rig, TUNNEL_WSS);
    rig_free(rig);
}

TEST(a_server_without_a_certificate_ends_a_handshake_with_an_alert)
{
    struct rig *rig = scene_start();
    struct bot *bot = greet_over(rig, TUNNEL_TLS);
    assert_null(bot->wire);
    assert_true(SSL_get_shutdown(bot->tunnel->ssl) & SSL_RECEIVED_SHUTDOWN);
    assert_int_equal(rig_net_stats(rig).tls_errors, 1);
    rig_free(rig);
}

TEST(a_broken_record_closes_only_its_sender)
{
    struct rig *rig = rig_with_tls();
    rig->shard_count = 1;
    struct bot *bad = join_over(started(rig), TUNNEL_TLS), *bob = join_over(rig, TUNNEL_WSS);
    ASSERT_ANSWERS(rig, "\x16\x03\x01\0\x04junk", "<end>");
    tunnel_send(bad->tunnel, BYTES(PING));
    bad->tunnel->to_server.bytes[8] ^= 1;
    static const char padding[125]; /* So that a read of Bob's, in the same wake, falls short. */
    for (size_t i = 0; i < 2; i++)
        tunnel_send_frame(bob->tunnel, WS_FINAL | WS_PONG, padding, sizeof padding);
    bot_await_close(bad);
    assert_int_equal(rig_net_stats(rig).tls_errors, 2);
    assert_int_equal(bot_check(bob), 0);
    rig_free(rig);
}

TEST(a_close_notify_leaves_the_session_to_be_resumed)
{
    struct rig *rig = started(rig_with_tls());
    struct bot *bot = join_over(rig, TUNNEL_TLS);
    SSL_shutdown(bot->tunnel->ssl);
    bot_await_close(bot);
    assert_int_equal(bot_resume(bot), WR_OK);
    rig_free(rig);
}

TEST(a_request_at_the_end_of_a_long_record_is_read_at_once)
{
    struct rig *rig = started(rig_with_tls());
    struct bot *bot = greet_over(rig, TUNNEL_WSS);
    struct buffer frames = {0};
    for (int i = 0; i < 1000; i++) buffer_append(&frames, BYTES("\x82\x80\0\0\0\0"));
    buffer_append(&frames, BYTES("\x82\x86\0\0\0\0" PING));
    tunnel_send_unframed(bot->tunnel, frames.bytes, frames.size);
    rig_run(rig, 100);
    assert_int_equal(bot->events[WR_EVENT_PONG], 1);
    buffer_free(&frames);
    rig_free(rig);
}

TEST(a_refusal_inside_tls_ends_with_a_close_notify)
{
    struct rig *rig = started(rig_with_tls());
    struct bot *bot = bot_over(rig, TUNNEL_TLS);
    bot_connect(bot);
    bot->tunnel->is_websocket = true;
    tunnel_send_unframed(bot->tunnel, BYTES("GET / HTTP/1.1\r\n\r\n"));
    bot_await_close(bot);
    assert_int_equal(rig_net_stats(rig).http_errors, 1);
    assert_true(bot->tunnel->notified);
    rig_free(rig);
}

static struct bot *greet_with_version(struct rig *rig, int version)
{
    struct bot *bot = bot_over(rig, TUNNEL_TLS);
    bot_connect(bot);
    SSL_set_security_level(bot->tunnel->ssl, 0);
    SSL_set_min_proto_version(bot->tunnel->ssl, version);
    SSL_set_max_proto_version(bot->tunnel->ssl, version);
    rig_run(rig, 100);
    return bot;
}

TEST(tls_1_2_is_the_oldest_and_is_never_renegotiated)
{
    struct rig *rig = started(rig_with_tls());
    assert_null(greet_with_version(rig, TLS1_1_VERSION)->wire);
    struct bot *bot = greet_with_version(rig, TLS1_2_VERSION);
    assert_int_equal(bot->events[WR_EVENT_WELCOME], 1);
    assert_true(SSL_renegotiate(bot->tunnel->ssl));
    rig_run(rig, 100);
    assert_null(bot->wire);
    assert_int_equal(rig_net_stats(rig).tls_errors, 2);
    rig_free(rig);
}

static struct bot *greet_with_groups(struct rig *rig, const char *groups)
{
    struct bot *bot = bot_over(rig, TUNNEL_TLS);
    bot_connect(bot);
    assert_true(SSL_set1_groups_list(bot->tunnel->ssl, groups));
    rig_run(rig, 100);
    return bot;
}

TEST(a_client_cannot_choose_a_costly_key_exchange)
{
    struct rig *rig = started(rig_with_tls());
    assert_null(greet_with_groups(rig, "P-384:P-521")->wire);
    struct bot *bot = greet_with_groups(rig, "P-384:P-256");
    assert_int_equal(bot->events[WR_EVENT_WELCOME], 1);
    assert_int_equal(SSL_get_negotiated_group(bot->tunnel->ssl), NID_X9_62_prime256v1);
    rig_free(rig);
}

static void update_keys(struct bot *bot, int times)
{
    for (int i = 0; i < times; i++) {
        assert_true(SSL_key_update(bot->tunnel->ssl, SSL_KEY_UPDATE_REQUESTED));
        tunnel_send_unframed(bot->tunnel, "", 0);
    }
}

TEST(keys_may_be_updated_now_and_then_but_not_in_a_flood)
{
    struct rig *rig = started(rig_with_tls());
    struct bot *bot = join_over(rig, TUNNEL_TLS);
    for (int i = 0; i < 50; i++, rig_run(rig, 200)) update_keys(bot, 1);
    assert_int_equal(bot_check(bot), 0);
    for (int i = 0; i < 50; i++, rig_run(rig, SLICE_MS))
        if (bot->wire) update_keys(bot, 1);
    assert_int_equal(bot->close_reason, WR_CLOSE_FLOODING);
    rig_free(rig);
}

TEST(records_that_end_no_request_are_a_flood_long_before_their_bytes_are)
{
    struct rig *rig = started(rig_with_tls());
    struct bot *bot = join_over(rig, TUNNEL_WSS);
    for (int i = 0; i < 250; i++) tunnel_send(bot->tunnel, BYTES(PING));
    RIG_UNTIL(rig, bot->events[WR_EVENT_PONG] == 250 || !bot->wire);
    assert_int_equal(bot->close_reason, BOT_OPEN);
    for (int i = 0; i < 250; i++) tunnel_send_frame(bot->tunnel, WS_FINAL | WS_BINARY, "", 0);
    rig_run(rig, 200);
    assert_int_equal(bot->close_reason, WR_CLOSE_FLOODING);
    rig_free(rig);
}

TEST(an_opening_has_only_so_many_records)
{
    struct rig *rig = started(rig_with_tls());
    struct tunnel *tunnel = tunnel_new(TUNNEL_TLS);
    struct wire *wire = network_connect(&rig->network, 0, 1);
    for (int i = 0; i < 300 && !wire->ended; i++, rig_run(rig, SLICE_MS)) {
        tunnel_receive(tunnel, wire->to_client.bytes, wire->to_client.size);
        tunnel_send_unframed(tunnel, BYTES("A"));
        buffer_append(&wire->to_server, tunnel->to_server.bytes, tunnel->to_server.size);
        wire->to_client.size = tunnel->to_server.size = 0;
    }
    assert_int_equal(rig_net_stats(rig).tls_handshakes, 1);
    assert_true(wire->ended);
    wire_hang_up(wire);
    tunnel_free(tunnel);
    rig_free(rig);
}

TEST(an_opening_has_only_so_many_bytes)
{
    static const char endless[2 * TRANSPORT_OPENING_BYTES_MAX] = "\x16\x03";
    struct rig *rig = started(rig_with_tls());
    answer_to(rig, 1, endless, sizeof endless);
    assert_int_equal(rig_net_stats(rig).openings_oversized, 1);
    rig_free(rig);
}

TEST(those_refused_at_the_door_do_not_keep_others_waiting_for_a_handshake)
{
    enum { REFUSED = 1000 };
    struct rig *rig = rig_with_tls();
    rig->shard_count = 1;
    rig->net.connections_per_address = 1;
    bot_join(started(rig), "Ann");
    struct tunnel *tunnel = tunnel_new(TUNNEL_TLS);
    tunnel_send_unframed(tunnel, "", 0);
    struct wire *wires[REFUSED];
    for (int i = 0; i < REFUSED; i++) {
        wires[i] = network_connect(&rig->network, 0, 77);
        buffer_append(&wires[i]->to_server, tunnel->to_server.bytes, tunnel->to_server.size);
    }
    rig_run(rig, 20);
    struct bot *bot = bot_over(rig, TUNNEL_TLS);
    bot->address = 78;
    bot_connect(bot);
    rig_run(rig, 150);
    assert_int_equal(bot->events[WR_EVENT_WELCOME], 1);
    for (int i = 0; i < REFUSED; i++) wire_hang_up(wires[i]);
    tunnel_free(tunnel);
    rig_free(rig);
}

enum { RUSH = 40 };

/* Returns once all are accepted, and about to send their first bytes together. */
static struct rig *rig_before_rush(void)
{
    struct rig *rig = rig_with_tls();
    rig->shard_count = 1;
    rig_start(rig);
    for (int i = 0; i < RUSH; i++) bot_over(rig, TUNNEL_TLS)->mute = true;
    for (int i = 0; i < RUSH; i++) bot_connect(rig->bots.items[i]);
    rig_run(rig, 100);
    for (int i = 0; i < RUSH; i++) rig->bots.items[i]->mute = false;
    return rig;
}

TEST(a_rush_of_handshakes_takes_turns)
{
    struct rig *rig = rig_before_rush();
    RIG_UNTIL(rig, rig_net_stats(rig).tls_handshakes == RUSH);
    assert_in_range(rig_net_stats(rig).tls_handshake_waits, 2, RUSH / 2);
    rig_free(rig);
}

static uint64_t a_millisecond_later(struct io *io)
{
    static uint64_t readings;
    return (io->now(io).ms + ++readings) * 1000 * 1000;
}

TEST(turns_that_are_slow_get_a_wake_each)
{
    struct rig *rig = rig_before_rush();
    rig->network.endpoints[0].io.now_ns = a_millisecond_later;
    RIG_UNTIL(rig, rig_net_stats(rig).tls_handshakes == RUSH);
    assert_true(rig_net_stats(rig).tls_handshake_waits >= RUSH);
    rig_free(rig);
}

TEST(those_who_hang_up_while_they_wait_for_a_turn_are_forgotten)
{
    enum { STAYING = 10 };
    struct rig *rig = rig_before_rush();
    rig->network.endpoints[0].io.now_ns = a_millisecond_later;
    RIG_UNTIL(rig, rig_net_stats(rig).tls_handshake_waits > 0);
    for (int i = STAYING; i < RUSH; i++) bot_hang_up(rig->bots.items[i]);
    RIG_UNTIL(rig, rig_net_stats(rig).tls_handshakes == STAYING);
    assert_int_equal(rig->network.sockets_open, STAYING);
    rig_free(rig);
}

TEST(a_handshake_that_stalls_ends_with_the_time_to_log_in)
{
    struct rig *rig = started(rig_with_tls());
    struct wire *wire = network_connect(&rig->network, 0, 1);
    buffer_append(&wire->to_server, BYTES("\x16\x03\x01\x02\0\x01"));
    RIG_UNTIL(rig, wire->closed);
    assert_int_equal(rig_net_stats(rig).closes[CLOSE_LOGIN_TIMEOUT], 1);
    wire_hang_up(wire);
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_server_that_requires_tls_says_so_in_the_clear_and_takes_nothing_else),
        cmocka_unit_test(a_server_without_a_certificate_ends_a_handshake_with_an_alert),
        cmocka_unit_test(a_broken_record_closes_only_its_sender),
        cmocka_unit_test(a_close_notify_leaves_the_session_to_be_resumed),
        cmocka_unit_test(a_request_at_the_end_of_a_long_record_is_read_at_once),
        cmocka_unit_test(a_refusal_inside_tls_ends_with_a_close_notify),
        cmocka_unit_test(tls_1_2_is_the_oldest_and_is_never_renegotiated),
        cmocka_unit_test(a_client_cannot_choose_a_costly_key_exchange),
        cmocka_unit_test(keys_may_be_updated_now_and_then_but_not_in_a_flood),
        cmocka_unit_test(records_that_end_no_request_are_a_flood_long_before_their_bytes_are),
        cmocka_unit_test(an_opening_has_only_so_many_records),
        cmocka_unit_test(an_opening_has_only_so_many_bytes),
        cmocka_unit_test(those_refused_at_the_door_do_not_keep_others_waiting_for_a_handshake),
        cmocka_unit_test(a_rush_of_handshakes_takes_turns),
        cmocka_unit_test(turns_that_are_slow_get_a_wake_each),
        cmocka_unit_test(those_who_hang_up_while_they_wait_for_a_turn_are_forgotten),
        cmocka_unit_test(a_handshake_that_stalls_ends_with_the_time_to_log_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
