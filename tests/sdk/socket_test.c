/* The TCP layer, against a listener of the test's own. */
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/sdk/stage.h"
#include "tests/support/test.h"

enum { PATIENCE_MS = 10000, TEXT_BYTES_MAX = 128 };

static char error[TEXT_BYTES_MAX];

/* A bound socket that does not listen yet. */
static int reserve_port(char address[TEXT_BYTES_MAX])
{
    int descriptor = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in name = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof name;
    assert_int_equal(bind(descriptor, (struct sockaddr *)&name, size), 0);
    assert_int_equal(getsockname(descriptor, (struct sockaddr *)&name, &size), 0);
    snprintf(address, TEXT_BYTES_MAX, "127.0.0.1:%u", ntohs(name.sin_port));
    return descriptor;
}

static struct wr_socket *connect_to(const char *address)
{
    stage_open(false);
    return wr_socket_connect(stage.client, address, PATIENCE_MS, error, sizeof error);
}

TEST(a_failure_to_connect_says_why)
{
    static const char *const malformed[] = {"", "host", ":1", "host:", "host:65536", "host:1x"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++) {
        assert_null(connect_to(malformed[i]));
        assert_non_null(strstr(error, "expected HOST:PORT"));
    }
    char address[TEXT_BYTES_MAX];
    int reserved = reserve_port(address);
    assert_null(connect_to(address));
    assert_non_null(strstr(error, "refused"));
    close(reserved);
}

TEST(pumping_moves_bytes_both_ways_until_the_server_hangs_up)
{
    char address[TEXT_BYTES_MAX], bytes[16];
    int listener = reserve_port(address);
    assert_int_equal(listen(listener, 1), 0);
    struct wr_socket *connection = connect_to(address);
    assert_non_null(connection);
    int server = accept(listener, NULL, NULL);
    stage_events();

    assert_true(wr_socket_pump(connection, 0));
    assert_int_equal(recv(server, bytes, 10, MSG_WAITALL), 10);
    assert_int_equal(bytes[1], REQUEST_HELLO);
    assert_int_equal(send(server, "\x01\x84", 2, 0), 2);
    assert_true(wr_socket_pump(connection, PATIENCE_MS));
    assert_int_equal(recv(server, bytes, 6, MSG_WAITALL), 6);
    assert_int_equal(bytes[1], REQUEST_PING);

    close(server);
    assert_false(wr_socket_pump(connection, PATIENCE_MS));
    wr_socket_close(connection);
    assert_events("probe, closed lost");
    close(listener);
}

static void send_handoff(int server, const char *address)
{
    struct message message = {.type = MESSAGE_HANDOFF,
                              .handoff = {.host = "127.0.0.1", .token = {"fifteen letters"}}};
    message.handoff.port = (uint16_t)strtoul(strchr(address, ':') + 1, NULL, 10);
    uint8_t bytes[ENCODED_BYTES_MAX];
    struct writer writer = {.bytes = bytes, .capacity = sizeof bytes};
    message_encode(&writer, &message);
    message_encode(&writer,
                   &(struct message){.type = MESSAGE_CLOSE, .close.reason = CLOSE_HANDED_OFF});
    assert_int_equal(send(server, bytes, writer.size, 0), writer.size);
}

TEST(a_handoff_is_followed_unaided_and_one_to_nowhere_is_a_lost_connection)
{
    char addresses[3][TEXT_BYTES_MAX], bytes[32];
    int listeners[3];
    for (int i = 0; i < 3; i++) listeners[i] = reserve_port(addresses[i]);
    for (int i = 0; i < 2; i++) assert_int_equal(listen(listeners[i], 1), 0);
    struct wr_socket *connection = connect_to(addresses[0]);
    int first = accept(listeners[0], NULL, NULL);
    stage_events();

    send_handoff(first, addresses[1]);
    assert_true(wr_socket_pump(connection, PATIENCE_MS));
    assert_events("handoff");
    assert_string_equal(wr_socket_address(connection), addresses[1]);
    int second = accept(listeners[1], NULL, NULL);
    assert_int_equal(recv(second, bytes, 28, MSG_WAITALL), 28);
    assert_int_equal(bytes[1], REQUEST_HELLO);
    assert_int_equal(bytes[11], REQUEST_LOGIN_TOKEN);
    assert_string_equal(bytes + 12, "fifteen letters");

    send_handoff(second, addresses[2]);
    assert_false(wr_socket_pump(connection, PATIENCE_MS));
    assert_events("handoff, closed lost");
    wr_socket_close(connection);
    close(first);
    close(second);
    for (int i = 0; i < 3; i++) close(listeners[i]);
}

TEST(a_handoff_to_a_server_that_stays_silent_is_given_up)
{
    char addresses[2][TEXT_BYTES_MAX];
    int listeners[2];
    for (int i = 0; i < 2; i++) {
        listeners[i] = reserve_port(addresses[i]);
        assert_int_equal(listen(listeners[i], 1), 0);
    }
    stage_open(false);
    struct wr_socket *connection =
        wr_socket_connect(stage.client, addresses[0], 200, error, sizeof error);
    int first = accept(listeners[0], NULL, NULL);
    stage_events();
    send_handoff(first, addresses[1]);
    for (int pumps = 0; wr_socket_pump(connection, PATIENCE_MS); pumps++) assert_true(pumps < 4);
    assert_events("handoff, closed lost");
    wr_socket_close(connection);
    close(first);
    for (int i = 0; i < 2; i++) close(listeners[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failure_to_connect_says_why),
        cmocka_unit_test(pumping_moves_bytes_both_ways_until_the_server_hangs_up),
        cmocka_unit_test(a_handoff_is_followed_unaided_and_one_to_nowhere_is_a_lost_connection),
        cmocka_unit_test(a_handoff_to_a_server_that_stays_silent_is_given_up),
    };
    return cmocka_run_group_tests(tests, NULL, stage_free);
}
