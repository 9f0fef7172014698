/* What holds on every transport, and the PROXY protocol. */
#include "tests/game/transports.h"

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

static uint64_t tiers_slowed_by_pongs_over(enum tunnel_kind kind)
{
    struct rig *rig = rig_with_tls();
    rig->net.budget_bytes = 1000;
    struct bot *bot = join_over(started(rig), kind);
    for (uint32_t i = 0; i < 500; i++, rig_run(rig, 20)) wr_ping(bot->client, i);
    uint64_t slowed = rig_net_stats(rig).tiers_slowed;
    rig_free(rig);
    return slowed;
}

TEST(framing_counts_towards_the_budget)
{
    assert_int_equal(tiers_slowed_by_pongs_over(TUNNEL_TCP), 0);
    assert_true(tiers_slowed_by_pongs_over(TUNNEL_WSS) > 0);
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

static unsigned guess_by_proxy(struct rig *rig, const char *header, const char *name)
{
    struct bot *bot = greet_by_proxy(rig, TUNNEL_TCP, header, strlen(header));
    return bot_ask(bot, wr_login(bot->client, name, "a guess"), WR_EVENT_LOGGED_IN);
}

TEST(failed_logins_count_against_the_source_and_not_the_proxy)
{
    static const char one[] = "PROXY TCP4 192.0.2.1 10.0.0.1 1 2\r\n";
    static const char other[] = "PROXY TCP4 192.0.2.2 10.0.0.1 1 2\r\n";
    struct rig *rig = rig_new(SCENE);
    rig->game.address_failures_per_minute = 1;
    assert_true(proxies_parse(&rig->net.proxies, "10.0.0.0/22"));
    assert_int_equal(guess_by_proxy(started(rig), one, "ann"), WR_BAD_CREDENTIALS);
    assert_int_equal(guess_by_proxy(rig, one, "bob"), WR_THROTTLED);
    assert_int_equal(guess_by_proxy(rig, other, "cat"), WR_BAD_CREDENTIALS);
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
    static const char endless[107] = "PROXY UNKNOWN";
    assert_string_equal(answer_to(rig, ADDRESS_LOCAL, endless, sizeof endless), "<end>");
    assert_int_equal(rig_net_stats(rig).proxy_errors, 5);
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
        cmocka_unit_test(framing_counts_towards_the_budget),
        cmocka_unit_test(
            behind_a_trusted_proxy_the_source_in_the_header_is_the_address_that_counts),
        cmocka_unit_test(failed_logins_count_against_the_source_and_not_the_proxy),
        cmocka_unit_test(a_header_is_required_of_a_trusted_proxy_and_refused_from_anyone_else),
        cmocka_unit_test(a_list_of_proxies_means_its_networks_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
