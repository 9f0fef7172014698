/* WebSocket's frames and its upgrade. */
#include "net/transport/upgrade.h"
#include "net/transport/websocket.h"
#include "tests/game/transports.h"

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

TEST(of_pings_that_come_together_the_newest_is_answered_though_nothing_else_is_sent)
{
    struct rig *rig = scene_start();
    struct bot *bot = greet_over(rig, TUNNEL_WS);
    tunnel_send_frame(bot->tunnel, WS_FINAL | WS_PING, BYTES("first"));
    tunnel_send_frame(bot->tunnel, WS_FINAL | WS_PING, BYTES("last"));
    uint64_t bytes_out = rig_net_stats(rig).bytes_out;
    rig_run(rig, 100);
    assert_int_equal(rig_net_stats(rig).bytes_out - bytes_out, 2 + 4);
    assert_int_equal(bot->tunnel->pong.size, 4);
    assert_memory_equal(bot->tunnel->pong.bytes, "last", 4);
    rig_free(rig);
}

TEST(a_message_has_the_shortest_header_that_can_give_its_length)
{
    static const struct {
        uint32_t size;
        const char *header;
        size_t header_size;
    } cases[] = {
        {125, BYTES("\x82\x7d")},
        {126, BYTES("\x82\x7e\0\x7e")},
        {65535, BYTES("\x82\x7e\xff\xff")},
        {65536, BYTES("\x82\x7f\0\0\0\0\0\x01\0\0")},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer bytes = {0};
        memset(buffer_reserve(&bytes, cases[i].size), 'x', cases[i].size);
        bytes.size = cases[i].size;
        websocket_wrap(&(struct websocket){0}, &bytes, false);
        assert_int_equal(bytes.size, cases[i].header_size + cases[i].size);
        assert_memory_equal(bytes.bytes, cases[i].header, cases[i].header_size);
        buffer_free(&bytes);
    }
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
    struct rig *rig = rig_with_tls();
    rig->net.message_burst = 20;
    join_over(started(rig), TUNNEL_WSS); /* Whose handshake is not one. */
    struct bot *bot = join_over(rig, TUNNEL_WS);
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

#define GET "GET / HTTP/1.1\r\n"
#define HOST "Host: h\r\n"
#define UPGRADE "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
#define CONNECTION "Connection: Upgrade\r\n"
#define KEY "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n"

TEST(an_upgrade_needs_every_one_of_its_parts)
{
    struct rig *rig = scene_start();
    ASSERT_ANSWERS(rig, GET HOST UPGRADE CONNECTION KEY, " 101 ");
    ASSERT_ANSWERS(rig, "PUT / HTTP/1.1\r\n" HOST UPGRADE CONNECTION KEY, " 426 ");
    ASSERT_ANSWERS(rig, "GET / HTTP/1.0\r\n" HOST UPGRADE CONNECTION KEY, " 426 ");
    ASSERT_ANSWERS(rig, GET HOST UPGRADE KEY, " 426 ");
    ASSERT_ANSWERS(rig, GET UPGRADE CONNECTION KEY, " 400 ");
    ASSERT_ANSWERS(rig, GET HOST UPGRADE CONNECTION "\r\n", " 400 ");
    ASSERT_ANSWERS(rig, GET HOST UPGRADE CONNECTION "Sec-WebSocket-Key: dGhl\r\n\r\n", " 400 ");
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
    TEXT_COPY(rig->net.origins, "*");
    ASSERT_ANSWERS(rig, FROM("https://c.example"), " 101 ");
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_may_be_fragmented_around_a_ping_which_is_answered),
        cmocka_unit_test(
            of_pings_that_come_together_the_newest_is_answered_though_nothing_else_is_sent),
        cmocka_unit_test(a_message_has_the_shortest_header_that_can_give_its_length),
        cmocka_unit_test(a_close_frame_is_answered_and_leaves_the_session_to_be_resumed),
        cmocka_unit_test(each_broken_frame_closes_its_sender_with_its_code),
        cmocka_unit_test(a_flood_of_pings_is_a_flood),
        cmocka_unit_test(
            an_upgrade_is_read_as_http_says_and_its_subprotocol_is_echoed_only_if_offered),
        cmocka_unit_test(an_upgrade_needs_every_one_of_its_parts),
        cmocka_unit_test(any_other_http_request_is_told_why_it_is_refused),
        cmocka_unit_test(only_pages_on_loopback_may_connect_until_others_are_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
