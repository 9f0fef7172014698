/* WebSocket, TLS and the PROXY protocol, on the rig. */
#include <openssl/ssl.h>
#include <stdio.h>

#include "net/transport/upgrade.h"
#include "tests/game/scene.h"

#define BYTES(literal) literal, sizeof(literal) - 1
#define HELLO "\x09\x01WRNG\x01\x00\x01\x00"
#define PING "\x05\x02\x07\0\0\0"
#define KIND_EACH(kind) for (enum tunnel_kind kind = TUNNEL_TCP; (kind) < TUNNEL_KINDS; (kind)++)

static struct rig *rig_with_tls(void)
{
    struct rig *rig = rig_new(SCENE);
    rig_certify(rig);
    return rig;
}

static struct rig *started(struct rig *rig)
{
    rig_start(rig);
    return rig;
}

static struct bot *bot_over(struct rig *rig, enum tunnel_kind kind)
{
    char name[] = {'V', 'i', (char)('a' + rig->bots.count % 26), '\0'};
    struct bot *bot = bot_new(rig, name);
    bot->transport = kind;
    return bot;
}

static struct bot *join_over(struct rig *rig, enum tunnel_kind kind)
{
    struct bot *bot = bot_over(rig, kind);
    bot_play(bot);
    return bot;
}

static struct bot *greet_over(struct rig *rig, enum tunnel_kind kind)
{
    struct bot *bot = bot_over(rig, kind);
    bot_connect(bot);
    rig_run(rig, 100);
    return bot;
}

/* Returns all that the server answers, good until the next call. */
static const char *answer_to(struct rig *rig, uint64_t address, const void *bytes, size_t size)
{
    static char text[1024];
    struct wire *wire = network_connect(&rig->network, 0, address);
    buffer_append(&wire->to_server, bytes, size);
    rig_run(rig, 200);
    buffer_append(&wire->to_client, "", 1);
    snprintf(text, sizeof text, "%s%s", wire->to_client.bytes, wire->ended ? "<end>" : "");
    wire_hang_up(wire);
    return text;
}

static void assert_has(const char *text, const char *part)
{
    if (!strstr(text, part)) fail_msg("no '%s' in '%s'", part, text);
}

#define ASSERT_ANSWERS(rig, request, part) assert_has(answer_to(rig, 1, BYTES(request)), part)

TEST(players_on_every_transport_see_each_other_and_change_shard_over_a_rough_network)
{
    struct rig *rig = started(rig_with_tls());
    rig->network.rough = true;
    KIND_EACH (kind) join_over(rig, kind);
    for (int round = 0; round < 8; round++) {
        KIND_EACH (kind) {
            struct bot *bot = rig->bots.items[kind];
            wr_enter_map(bot->client, round % 2 ? "town" : round % 4 ? "field" : "dungeon");
            uint32_t pongs = bot->events[WR_EVENT_PONG];
            for (uint32_t i = 0; i < 20; i++, rig_run(rig, SLICE_MS)) wr_ping(bot->client, i);
            RIG_UNTIL(rig, bot->events[WR_EVENT_PONG] == pongs + 20);
        }
        rig_run(rig, 300);
        KIND_EACH (kind) assert_int_equal(bot_check(rig->bots.items[kind]), 0);
    }
    KIND_EACH (kind) assert_int_equal(wr_view_count(rig->bots.items[kind]->client), TUNNEL_KINDS);
    assert_true(rig_net_stats(rig).handovers_in >= 8);
    assert_int_equal(rig_net_stats(rig).websockets_opened, 2);
    assert_int_equal(rig_net_stats(rig).tls_handshakes, 2);
    rig_free(rig);
}

TEST(the_close_message_is_followed_by_a_close_frame_and_a_close_notify)
{
    struct rig *rig = started(rig_with_tls());
    struct bot *bot = join_over(rig, TUNNEL_WSS);
    rig_stop(rig);
    assert_int_equal(bot_await_close(bot), WR_CLOSE_SHUTDOWN);
    assert_int_equal(bot->tunnel->close_code, 1000);
    assert_true(bot->tunnel->notified);
    rig_free(rig);
}

TEST(a_newcomer_to_a_full_server_is_told_so_over_its_own_transport)
{
    struct rig *rig = rig_with_tls();
    rig->net.connections = 1;
    bot_join(started(rig), "Ann");
    KIND_EACH (kind) assert_int_equal(greet_over(rig, kind)->close_reason, WR_CLOSE_SERVER_FULL);
    struct bot *silent = bot_over(rig, TUNNEL_TCP);
    silent->mute = true;
    bot_connect(silent);
    assert_int_equal(bot_await_close(silent), WR_CLOSE_SERVER_FULL);
    rig_free(rig);
}

TEST(a_request_may_be_fragmented_around_a_ping_which_is_answered)
{
    struct rig *rig = scene_start();
    struct bot *bot = join_over(rig, TUNNEL_WS);
    tunnel_send_frame(bot->tunnel, WS_BINARY, PING, 2);
    tunnel_send_frame(bot->tunnel, WS_FINAL | WS_PING, BYTES("knock"));
    tunnel_send_frame(bot->tunnel, 0, "", 0);
    tunnel_send_frame(bot->tunnel, WS_FINAL, &PING[2], 4);
    bot_await(bot, WR_EVENT_PONG);
    assert_int_equal(bot->tunnel->pong.size, 5);
    assert_memory_equal(bot->tunnel->pong.bytes, "knock", 5);
    rig_free(rig);
}

TEST(a_close_frame_is_answered_and_leaves_the_session_to_be_resumed)
{
    struct rig *rig = scene_start();
    struct bot *bot = join_over(rig, TUNNEL_WS);
    tunnel_send_frame(bot->tunnel, WS_FINAL | WS_CLOSE, BYTES("\x0f\xa0 adi\xc3\xb3s"));
    bot_await_close(bot);
    assert_int_equal(bot->tunnel->close_code, 1000);
    assert_int_equal(bot_resume(bot), WR_OK);
    rig_free(rig);
}

TEST(each_broken_frame_closes_its_sender_with_its_code)
{
    static const struct {
        const char *bytes;
        size_t size;
        uint16_t code;
    } cases[] = {
        {BYTES("\x82\x01x"), 1002},                    /* No mask. */
        {BYTES("\xc2\x80mask"), 1002},                 /* A reserved bit. */
        {BYTES("\x83\x80mask"), 1002},                 /* No such opcode. */
        {BYTES("\x80\x80mask"), 1002},                 /* Nothing to continue. */
        {BYTES("\x02\x80mask\x82\x80mask"), 1002},     /* A message within another. */
        {BYTES("\x09\x80mask"), 1002},                 /* A fragment of a ping. */
        {BYTES("\x89\xfe"), 1002},                     /* A long ping. */
        {BYTES("\x88\x81maskx"), 1002},                /* Half of a close code. */
        {BYTES("\x88\x82\0\0\0\0\x03\xe7"), 1002},     /* No such close code. */
        {BYTES("\x88\x82\0\0\0\0\x03\xed"), 1002},     /* One that may not be sent. */
        {BYTES("\x88\x83\0\0\0\0\x03\xe8\xff"), 1007}, /* A reason that is not UTF-8. */
        {BYTES("\x82\xfe\0\x01mask"), 1002},           /* Not the shortest length. */
        {BYTES("\x81\x80mask"), 1003},                 /* Text. */
        {BYTES("\x82\xff\0\0\0\0\0\x10\0\x01mask"), 1009},
    };
    struct rig *rig = scene_start();
    struct bot *bob = bot_join(rig, "Bob");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bot *bad = join_over(rig, TUNNEL_WS);
        tunnel_send_unframed(bad->tunnel, cases[i].bytes, cases[i].size);
        assert_int_equal(bot_await_close(bad), WR_CLOSE_MALFORMED);
        assert_int_equal(bad->tunnel->close_code, cases[i].code);
    }
    assert_int_equal(rig_net_stats(rig).websocket_errors, COUNT_OF(cases));
    assert_int_equal(bot_check(bob), 0);
    rig_free(rig);
}

TEST(a_flood_of_pings_is_a_flood)
{
    struct rig *rig = rig_new(SCENE);
    rig->net.message_burst = 20;
    struct bot *bot = join_over(started(rig), TUNNEL_WS);
    for (int i = 0; i < 10000; i++) tunnel_send_frame(bot->tunnel, WS_FINAL | WS_PING, "", 0);
    assert_int_equal(bot_await_close(bot), WR_CLOSE_FLOODING);
    rig_free(rig);
}

TEST(an_upgrade_is_read_as_http_says_and_its_subprotocol_is_echoed_only_if_offered)
{
    struct rig *rig = scene_start();
    ASSERT_ANSWERS(rig, WS_REQUEST "\r\n", WS_PROOF "\r\n");
    ASSERT_ANSWERS(rig, WS_REQUEST "Sec-WebSocket-Protocol: chat, worldring\r\n\r\n",
                   "Sec-WebSocket-Protocol: worldring\r\n");
    ASSERT_ANSWERS(rig,
                   "GET /?a HTTP/1.1\r\nhost:h\r\nconnection: keep-alive, upgrade\r\n"
                   "UPGRADE: WebSocket\r\nsec-websocket-version:\t13 \r\n"
                   "sec-websocket-key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n",
                   WS_PROOF);
    rig_free(rig);
}

TEST(any_other_http_request_is_told_why_it_is_refused)
{
    struct rig *rig = scene_start();
    ASSERT_ANSWERS(rig, "GET / HTTP/1.1\r\nHost: h\r\n\r\n", "WebSocket or TCP.\n<end>");
    ASSERT_ANSWERS(rig, "POST / HTTP/1.1\r\n\r\n", "HTTP/1.1 426 ");
    ASSERT_ANSWERS(rig, "GET / HTTP/1.1\r\nUpgrade: websocket\r\nConnection: upgrade\r\n\r\n",
                   "Sec-WebSocket-Version: 13\r\n");
    ASSERT_ANSWERS(rig, WS_REQUEST "Origin : null\r\n\r\n", "HTTP/1.1 400 ");
    ASSERT_ANSWERS(rig, WS_REQUEST "A: b\nOrigin: null\r\n\r\n", "HTTP/1.1 400 ");
    ASSERT_ANSWERS(rig, WS_REQUEST "Origin: null\r\nOrigin: http://localhost\r\n\r\n", " 400 ");
    static char endless[UPGRADE_BYTES_MAX];
    memset(endless, 'A', sizeof endless);
    assert_has(answer_to(rig, 1, endless, sizeof endless), "HTTP/1.1 431 ");
    assert_int_equal(rig_net_stats(rig).http_errors, 7);
    rig_free(rig);
}

#define FROM(origin) WS_REQUEST "Origin: " origin "\r\n\r\n"

TEST(only_pages_on_loopback_may_connect_until_others_are_listed)
{
    struct rig *rig = scene_start();
    ASSERT_ANSWERS(rig, FROM("http://localhost:8080"), " 101 ");
    ASSERT_ANSWERS(rig, FROM("https://[::1]"), " 101 ");
    ASSERT_ANSWERS(rig, FROM("http://127.0.0.1.example.com"), " 403 ");
    ASSERT_ANSWERS(rig, FROM("null"), " 403 ");
    ASSERT_ANSWERS(rig, FROM("loopback"), " 403 ");
    TEXT_COPY(rig->net.origins, "https://a.example, https://b.example");
    ASSERT_ANSWERS(rig, FROM("https://B.example"), " 101 ");
    ASSERT_ANSWERS(rig, FROM("https://b.example:1"), " 403 ");
    ASSERT_ANSWERS(rig, FROM("http://localhost"), " 403 ");
    assert_int_equal(rig_net_stats(rig).origins_refused, 5);
    rig_free(rig);
}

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
    struct rig *rig = started(rig_with_tls());
    struct bot *bad = join_over(rig, TUNNEL_TLS), *bob = join_over(rig, TUNNEL_WSS);
    ASSERT_ANSWERS(rig, "\x16\x03\x01\0\x04junk", "<end>");
    tunnel_send(bad->tunnel, BYTES(PING));
    bad->tunnel->to_server.bytes[8] ^= 1;
    bot_await_close(bad);
    assert_int_equal(rig_net_stats(rig).tls_errors, 2);
    assert_int_equal(bot_check(bob), 0);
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

TEST(a_rush_of_handshakes_takes_turns)
{
    struct rig *rig = rig_with_tls();
    rig->shard_count = 1;
    rig_start(rig);
    for (int i = 0; i < 40; i++) bot_over(rig, TUNNEL_TLS)->mute = true;
    for (int i = 0; i < 40; i++) bot_connect(rig->bots.items[i]);
    rig_run(rig, 100);
    for (int i = 0; i < 40; i++) rig->bots.items[i]->mute = false;
    RIG_UNTIL(rig, rig_net_stats(rig).tls_handshakes == 40);
    assert_true(rig_net_stats(rig).tls_handshake_waits >= 2);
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

static uint64_t ipv4(uint8_t a, uint8_t b, uint8_t c, uint8_t d)
{
    return address_of_ipv4((uint8_t[]){a, b, c, d});
}

static struct bot *greet_by_proxy(struct rig *rig, enum tunnel_kind kind, const char *header,
                                  size_t size)
{
    struct bot *bot = bot_over(rig, kind);
    bot->address = ipv4(10, 0, 3, 4);
    bot_connect(bot);
    buffer_append(&bot->wire->to_server, header, size);
    rig_run(rig, 500);
    return bot;
}

#define V2 "\r\n\r\n\0\r\nQUIT\n"
#define FATE(kind, header) greet_by_proxy(rig, kind, BYTES(header))->close_reason

TEST(behind_a_trusted_proxy_the_source_in_the_header_is_the_address_that_counts)
{
    struct rig *rig = rig_with_tls();
    rig->net.connections_per_address = 1;
    assert_true(proxies_parse(&rig->net.proxies, "10.0.0.0/22"));
    started(rig)->network.rough = true;
    assert_int_equal(FATE(TUNNEL_TCP, "PROXY TCP4 192.0.2.1 10.0.0.1 1 2\r\n"), BOT_OPEN);
    assert_int_equal(FATE(TUNNEL_WS, "PROXY TCP6 2001:db8::1 ::1 1 2\r\n"), BOT_OPEN);
    assert_int_equal(FATE(TUNNEL_WSS, V2 "\x21\x11\0\x0f\xc0\0\2\2destportTLV"), BOT_OPEN);
    assert_int_equal(FATE(TUNNEL_TLS, V2 "\x20\0\0\0"), BOT_OPEN);
    KIND_EACH (kind) assert_int_equal(rig->bots.items[kind]->events[WR_EVENT_WELCOME], 1);

    assert_int_equal(FATE(TUNNEL_WSS, V2 "\x21\x11\0\x0c\xc0\0\2\1destport"),
                     WR_CLOSE_ADDRESS_FULL);
    assert_int_equal(FATE(TUNNEL_TCP, "PROXY TCP6 2001:db8::2 ::1 1 2\r\n"), WR_CLOSE_ADDRESS_FULL);
    assert_int_equal(FATE(TUNNEL_WS, "PROXY UNKNOWN\r\n"), WR_CLOSE_ADDRESS_FULL);
    rig_free(rig);
}

TEST(a_header_is_required_of_a_trusted_proxy_and_refused_from_anyone_else)
{
    struct rig *rig = rig_new(SCENE);
    assert_true(proxies_parse(&rig->net.proxies, "127.0.0.0/8"));
    rig_start(rig);
    assert_string_equal(answer_to(rig, ADDRESS_LOCAL, BYTES(HELLO)), "<end>");
    assert_string_equal(answer_to(rig, ADDRESS_LOCAL, BYTES("PROXY TCP4 ::1 ::1 1 2\r\n")),
                        "<end>");
    assert_string_equal(answer_to(rig, ADDRESS_LOCAL, BYTES(V2 "\x21\x11\0\1x")), "<end>");
    assert_string_equal(answer_to(rig, ADDRESS_LOCAL, BYTES(V2 "\x21\x11\xff\xff")), "<end>");
    assert_int_equal(rig_net_stats(rig).proxy_errors, 4);
    assert_int_equal(FATE(TUNNEL_TCP, V2 "\x20\0\0\0"), WR_CLOSE_MALFORMED);
    ASSERT_ANSWERS(rig, "PROXY UNKNOWN\r\n" WS_REQUEST "\r\n", " 400 ");
    rig_free(rig);
}

TEST(a_list_of_proxies_means_its_networks_and_no_more)
{
    struct proxies proxies;
    assert_true(proxies_parse(&proxies, "10.0.0.0/22, 192.0.2.7 2001:db8::/32,::1"));
    assert_true(proxies_include(&proxies, ipv4(10, 0, 3, 255)));
    assert_false(proxies_include(&proxies, ipv4(10, 0, 4, 0)));
    assert_false(proxies_include(&proxies, ipv4(192, 0, 2, 6)));
    assert_true(proxies_include(&proxies, address_of_ipv6((uint8_t[16]){0x20, 1, 0xd, 0xb8, 9})));
    assert_false(proxies_include(&proxies, address_of_ipv6((uint8_t[16]){0x20, 1, 0, 0, 10})));
    assert_true(proxies_include(&proxies, ADDRESS_LOCAL));
    static const char *const wrong[] = {"10.0.0.0/33", "10.0.0.0/", "2001:db8::1", "::/0", "host"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) assert_false(proxies_parse(&proxies, wrong[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            players_on_every_transport_see_each_other_and_change_shard_over_a_rough_network),
        cmocka_unit_test(the_close_message_is_followed_by_a_close_frame_and_a_close_notify),
        cmocka_unit_test(a_newcomer_to_a_full_server_is_told_so_over_its_own_transport),
        cmocka_unit_test(a_request_may_be_fragmented_around_a_ping_which_is_answered),
        cmocka_unit_test(a_close_frame_is_answered_and_leaves_the_session_to_be_resumed),
        cmocka_unit_test(each_broken_frame_closes_its_sender_with_its_code),
        cmocka_unit_test(a_flood_of_pings_is_a_flood),
        cmocka_unit_test(
            an_upgrade_is_read_as_http_says_and_its_subprotocol_is_echoed_only_if_offered),
        cmocka_unit_test(any_other_http_request_is_told_why_it_is_refused),
        cmocka_unit_test(only_pages_on_loopback_may_connect_until_others_are_listed),
        cmocka_unit_test(a_server_that_requires_tls_says_so_in_the_clear_and_takes_nothing_else),
        cmocka_unit_test(a_server_without_a_certificate_ends_a_handshake_with_an_alert),
        cmocka_unit_test(a_broken_record_closes_only_its_sender),
        cmocka_unit_test(tls_1_2_is_the_oldest_and_is_never_renegotiated),
        cmocka_unit_test(a_client_cannot_choose_a_costly_key_exchange),
        cmocka_unit_test(keys_may_be_updated_now_and_then_but_not_in_a_flood),
        cmocka_unit_test(records_that_end_no_request_are_a_flood_long_before_their_bytes_are),
        cmocka_unit_test(an_opening_has_only_so_many_records),
        cmocka_unit_test(those_refused_at_the_door_do_not_keep_others_waiting_for_a_handshake),
        cmocka_unit_test(a_rush_of_handshakes_takes_turns),
        cmocka_unit_test(a_handshake_that_stalls_ends_with_the_time_to_log_in),
        cmocka_unit_test(
            behind_a_trusted_proxy_the_source_in_the_header_is_the_address_that_counts),
        cmocka_unit_test(a_header_is_required_of_a_trusted_proxy_and_refused_from_anyone_else),
        cmocka_unit_test(a_list_of_proxies_means_its_networks_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
