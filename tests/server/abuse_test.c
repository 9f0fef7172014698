/* Clients that break the rules or come in too great a number, while a bystander plays. */
#include <netinet/in.h>
#include <unistd.h>

#include "tests/server/player.h"
#include "tests/server/wire.h"

#define BYTES(literal) literal, sizeof(literal) - 1
#define HELLO "\x09\x01WRNG\x01\0\x01\0"

static struct player *start_with_bystander(const char *const *settings)
{
    server_start(2, settings);
    return player_join("Bystander");
}

static void assert_refused(const char *bytes, size_t size, enum wr_close_reason reason)
{
    struct wire *wire = wire_connect();
    wire_send(wire, bytes, size);
    assert_wire_closed(wire, reason);
}

static void assert_noticed_nothing(struct player *bystander)
{
    assert_view_exact(bystander);
    assert_int_equal(bystander->events[WR_EVENT_FRAME], 1);
    assert_plays_on(bystander);
}

TEST(a_malformed_request_closes_only_its_sender)
{
    struct player *bystander = start_with_bystander(NULL);
    assert_refused(BYTES(HELLO "\0"), WR_CLOSE_MALFORMED);
    assert_refused(BYTES(HELLO "\x01\x7f"), WR_CLOSE_MALFORMED);
    assert_refused(BYTES(HELLO "\x02\x02\0"), WR_CLOSE_MALFORMED);
    assert_noticed_nothing(bystander);
}

TEST(an_oversized_request_is_refused_before_its_body_comes)
{
    struct player *bystander = start_with_bystander(NULL);
    assert_refused(BYTES(HELLO "\x81\x08"), WR_CLOSE_OVERSIZED);
    assert_noticed_nothing(bystander);
}

TEST(a_request_out_of_order_closes_only_its_sender)
{
    struct player *bystander = start_with_bystander(NULL);
    assert_refused(BYTES("\x05\x02ping"), WR_CLOSE_OUT_OF_ORDER);
    assert_refused(BYTES(HELLO HELLO), WR_CLOSE_OUT_OF_ORDER);
    assert_refused(BYTES(HELLO "\x06\x20\0\0\0\0\0"), WR_CLOSE_OUT_OF_ORDER);
    assert_noticed_nothing(bystander);
}

TEST(a_client_of_another_version_is_told_so)
{
    struct player *bystander = start_with_bystander(NULL);
    assert_refused(BYTES("\x09\x01WRNG\xf0\xff\xff\xff"), WR_CLOSE_BAD_VERSION);
    assert_noticed_nothing(bystander);
}

TEST(a_flood_is_told_why_it_ends_although_most_of_it_is_unread)
{
    struct player *bystander = start_with_bystander(NULL);
    static char flood[4000][sizeof "\x05\x02ping" - 1];
    for (size_t i = 0; i < COUNT_OF(flood); i++) memcpy(flood[i], "\x05\x02ping", sizeof *flood);
    struct wire *wire = wire_connect();
    wire_hello(wire);
    wire_send(wire, flood, sizeof flood);
    assert_wire_closed(wire, WR_CLOSE_FLOODING);
    assert_noticed_nothing(bystander);
}

TEST(a_player_who_sends_nonsense_leaves_the_view_of_others)
{
    struct player *bystander = start_with_bystander(NULL);
    struct wire *wire = wire_join("Ada");
    AWAIT(wr_view_count(bystander->client) == 2);
    wire_send(wire, BYTES("\x01\x7f"));
    assert_wire_closed(wire, WR_CLOSE_MALFORMED);
    AWAIT(wr_view_count(bystander->client) == 1);
    assert_plays_on(bystander);
}

TEST(connections_that_never_log_in_time_out)
{
    struct player *bystander = start_with_bystander(WORDS("sessions.login_timeout_seconds=3"));
    struct wire *silent = wire_connect(), *halting = wire_connect(), *greeted = wire_connect();
    wire_send(halting, HELLO, 3);
    wire_hello(greeted);
    assert_wire_closed(silent, WR_CLOSE_LOGIN_TIMEOUT);
    assert_wire_closed(halting, WR_CLOSE_LOGIN_TIMEOUT);
    assert_wire_closed(greeted, WR_CLOSE_LOGIN_TIMEOUT);
    assert_noticed_nothing(bystander);
}

enum { DESCRIPTORS = 424, CROWD = 400 };

struct crowd {
    struct wire *wires[CROWD];
    unsigned welcomed, refused;
};

/* Those refused hang up, which lets the server get to the rest. */
static bool all_answered(struct crowd *crowd)
{
    for (size_t i = 0; i < CROWD; i++) {
        struct message message;
        if (crowd->wires[i]->socket < 0 || !wire_poll(crowd->wires[i], &message)) continue;
        crowd->welcomed += message.type == MESSAGE_WELCOME;
        if (message.type != MESSAGE_CLOSE) continue;
        assert_int_equal(message.close.reason, CLOSE_SERVER_FULL);
        crowd->refused++;
        wire_close(crowd->wires[i]);
    }
    return crowd->welcomed + crowd->refused == CROWD;
}

TEST(running_out_of_descriptors_refuses_newcomers_and_harms_nobody_inside)
{
    server.surroundings.descriptors = DESCRIPTORS;
    struct player *bystander = start_with_bystander(NULL);
    struct crowd crowd = {0};
    for (size_t i = 0; i < CROWD; i++) wire_hello(crowd.wires[i] = wire_connect());
    AWAIT(server_figure("closes_server_full") > 0);
    assert_noticed_nothing(bystander);
    player_enter(bystander, "dungeon");

    AWAIT(all_answered(&crowd));
    assert_in_range(crowd.welcomed, 1, DESCRIPTORS);
    assert_int_equal(server_figure("accept_errors"), 0);

    wires_free();
    AWAIT(server_figure("connections") == 1);
    assert_plays_on(player_join("Ada"));
}

static struct wire *greet_from_another_loopback_address(void)
{
    struct wire *wire = wire_connect();
    close(wire->socket);
    wire->socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in name = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK + 1)}};
    assert_int_equal(bind(wire->socket, (struct sockaddr *)&name, sizeof name), 0);
    name.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    name.sin_port = htons(server.port);
    assert_int_equal(connect(wire->socket, (struct sockaddr *)&name, sizeof name), 0);
    wire_hello(wire);
    return wire;
}

TEST(an_address_gets_its_share_of_connections_and_this_machine_any_number)
{
    struct player *bystander = start_with_bystander(WORDS("limits.connections_per_address=2"));
    for (int i = 0; i < 2; i++) wire_await(greet_from_another_loopback_address(), MESSAGE_WELCOME);
    for (int i = 0; i < 8; i++)
        assert_wire_closed(greet_from_another_loopback_address(), WR_CLOSE_ADDRESS_FULL);
    assert_int_equal(server_figure("closes_address_full"), 8);
    for (int i = 0; i < 8; i++) {
        struct wire *local = wire_connect();
        wire_hello(local);
        wire_await(local, MESSAGE_WELCOME);
    }
    assert_noticed_nothing(bystander);
}

TEST(a_connection_past_the_limit_is_refused_until_another_ends)
{
    struct player *bystander = start_with_bystander(WORDS("limits.connections=2"));
    struct wire *second = wire_connect();
    wire_hello(second);
    wire_await(second, MESSAGE_WELCOME);
    assert_refused(BYTES(HELLO), WR_CLOSE_SERVER_FULL);
    assert_noticed_nothing(bystander);

    wire_close(second);
    AWAIT(server_figure("connections") == 1);
    assert_plays_on(player_join("Ada"));
}

TEST(with_no_queue_a_login_past_the_limit_is_refused_until_a_player_leaves)
{
    struct player *bystander =
        start_with_bystander(WORDS("limits.players=2", "limits.login_queue=0"));
    struct player *ada = player_connect(), *bob = player_connect();
    assert_int_equal(player_log_in(ada, "Ada"), WR_OK);
    assert_int_equal(player_log_in(bob, "Bob"), WR_FULL);
    assert_noticed_nothing(bystander);

    player_log_out(ada);
    AWAIT(server_figure("accounts") == 1);
    assert_int_equal(player_log_in(bob, "Bob"), WR_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(a_malformed_request_closes_only_its_sender),
        SERVER_TEST(an_oversized_request_is_refused_before_its_body_comes),
        SERVER_TEST(a_request_out_of_order_closes_only_its_sender),
        SERVER_TEST(a_client_of_another_version_is_told_so),
        SERVER_TEST(a_flood_is_told_why_it_ends_although_most_of_it_is_unread),
        SERVER_TEST(a_player_who_sends_nonsense_leaves_the_view_of_others),
        SERVER_TEST(connections_that_never_log_in_time_out),
        SERVER_TEST(running_out_of_descriptors_refuses_newcomers_and_harms_nobody_inside),
        SERVER_TEST(an_address_gets_its_share_of_connections_and_this_machine_any_number),
        SERVER_TEST(a_connection_past_the_limit_is_refused_until_another_ends),
        SERVER_TEST(with_no_queue_a_login_past_the_limit_is_refused_until_a_player_leaves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
