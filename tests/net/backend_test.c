/* One contract for both back ends, on real sockets. */
#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "core/base/buffer.h"
#include "core/base/check.h"
#include "net/epoll.h"
#include "net/listener.h"
#include "net/uring.h"
#include "tests/support/test.h"

enum { SHARDS = 2, WIRES_MAX = 64, BRIEF_MS = 20, PATIENCE_MS = 10000, BULK_BYTES = 64 * 1024 };

/* Both ends of a connection. Its address stands for the `struct conn`. */
struct wire {
    int near, far;
    struct buffer input;
    int32_t results[IO_SEND + 1]; /* Of the last operation of each kind to end. */
    bool ended[IO_SEND + 1];
};

static struct backend *(*open_backend)(const struct backend_options *, char *, size_t);
static const uint8_t bulk[BULK_BYTES];

static struct scene {
    struct listener_options listening;
    int listener;
    struct backend_address addresses[SHARDS];
    struct backend *shards[SHARDS];
    struct wire wires[WIRES_MAX];
    uint32_t wire_count, accepted, accepts_ended, accepts_cancelled;
} scene;

static struct io *here, *there;

static int set_up(void **state)
{
    (void)state;
    char error[256];
    struct sockaddr_in any = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    scene = (struct scene){
        .listening = {.address_size = sizeof any, .count = 1, .kernel_send_bytes = 4096}};
    memcpy(&scene.listening.address, &any, sizeof any);
    CHECK(listener_open(&scene.listening, &scene.listener, error, sizeof error));

    struct backend_options options = {
        .shards = SHARDS, .listener = scene.listener, .addresses = scene.addresses};
    for (; options.shard < SHARDS; options.shard++) {
        scene.addresses[options.shard].bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
        scene.shards[options.shard] = open_backend(&options, error, sizeof error);
        if (!scene.shards[options.shard]) fail_msg("%s", error);
    }
    here = &scene.shards[0]->io;
    there = &scene.shards[1]->io;
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    for (int i = 0; i < SHARDS; i++) {
        scene.shards[i]->close(scene.shards[i]);
        close(scene.addresses[i].bell);
    }
    for (struct wire *wire = scene.wires; wire < scene.wires + scene.wire_count; wire++) {
        close(wire->near);
        close(wire->far);
        buffer_free(&wire->input);
    }
    return close(scene.listener);
}

static struct conn *conn_of(struct wire *wire)
{
    return (struct conn *)wire;
}

static struct wire *dial(void)
{
    CHECK(scene.wire_count < WIRES_MAX);
    struct wire *wire = &scene.wires[scene.wire_count++];
    *wire = (struct wire){.near = -1, .far = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    CHECK(connect(wire->far, (struct sockaddr *)&scene.listening.address,
                  scene.listening.address_size) == 0);
    return wire;
}

static void take(const struct completion *completion)
{
    if (completion->op == IO_ACCEPT) {
        if (completion->result >= 0) scene.wires[scene.accepted++].near = completion->result;
        scene.accepts_ended += !completion->more;
        scene.accepts_cancelled += completion->result == -ECANCELED;
        return;
    }
    struct wire *wire = (struct wire *)completion->conn;
    assert_false(wire->ended[completion->op]);
    if (completion->op == IO_RECEIVE && completion->result > 0) {
        assert_in_range(completion->result, 1, BACKEND_CHUNK_BYTES);
        buffer_append(&wire->input, completion->bytes, (uint32_t)completion->result);
    }
    wire->ended[completion->op] = !completion->more;
    wire->results[completion->op] = completion->result;
}

/* Returns whether the wait lasted its whole time. */
static bool wake(struct io *io, uint32_t within_ms, bool or_activity)
{
    uint64_t until_ms = io->now(io).ms + within_ms;
    backend_wait(CONTAINER_OF(io, struct backend, io), until_ms, or_activity);
    for (struct completion completion; io->next(io, &completion);) take(&completion);
    return io->now(io).ms >= until_ms;
}

#define AWAIT(io, condition)                                                                       \
    while (!(condition)) assert_false(wake(io, PATIENCE_MS, true))

/* The first wake may be for what is left over, such as a ring's own completions. */
static void assert_sleeps(struct io *io)
{
    wake(io, 0, true);
    assert_true(wake(io, BRIEF_MS, true));
}

static struct wire *connect_wire(void)
{
    struct wire *wire = dial();
    here->accept(here, false);
    AWAIT(here, wire->near >= 0);
    return wire;
}

static void receive(struct io *io, struct wire *wire)
{
    wire->ended[IO_RECEIVE] = false;
    io->receive(io, conn_of(wire), wire->near);
}

static void send_bulk(struct io *io, struct wire *wire)
{
    wire->ended[IO_SEND] = false;
    io->send(io, conn_of(wire), wire->near, bulk, sizeof bulk);
}

static void say(const struct wire *wire, const char *text)
{
    assert_int_equal(write(wire->far, text, strlen(text)), strlen(text));
}

/* Sends until one has to wait, and leaves that one under way. Returns the bytes sent before it. */
static size_t fill_up(struct wire *wire)
{
    for (size_t sent = 0;; sent += (size_t)wire->results[IO_SEND]) {
        send_bulk(here, wire);
        wake(here, BRIEF_MS, true);
        if (!wire->ended[IO_SEND]) return sent;
        assert_true(wire->results[IO_SEND] > 0);
    }
}

static size_t read_some(const struct wire *wire)
{
    static uint8_t bytes[BULK_BYTES];
    ssize_t size = recv(wire->far, bytes, sizeof bytes, 0);
    assert_true(size >= 0);
    return (size_t)size;
}

TEST(a_multishot_accept_goes_on_until_it_is_cancelled)
{
    here->accept(here, true);
    for (int i = 0; i < 3; i++) dial();
    AWAIT(here, scene.accepted == 3);
    assert_int_equal(scene.accepts_ended, 0);
    here->cancel(here, IO_ACCEPT, NULL);
    AWAIT(here, scene.accepts_cancelled == 1);
    dial();
    assert_sleeps(here);
    assert_int_equal(scene.accepted, 3);
}

TEST(single_accepts_take_one_each_and_are_cancelled_together)
{
    for (int i = 0; i < 3; i++) dial();
    for (int i = 0; i < 2; i++) here->accept(here, false);
    AWAIT(here, scene.accepts_ended == 2);
    assert_sleeps(here);
    assert_int_equal(scene.accepted, 2);

    for (int i = 0; i < 3; i++) here->accept(here, false);
    AWAIT(here, scene.accepted == 3);
    here->cancel(here, IO_ACCEPT, NULL);
    AWAIT(here, scene.accepts_ended == 5);
    assert_int_equal(scene.accepts_cancelled, 2);
}

TEST(a_receive_brings_every_byte_in_order_and_then_the_end)
{
    struct wire *wire = connect_wire();
    char text[5 * BACKEND_CHUNK_BYTES] = "";
    for (size_t i = 0; i < sizeof text - 1; i++) text[i] = (char)('a' + i % 23);
    receive(here, wire);
    say(wire, text);
    shutdown(wire->far, SHUT_WR);
    AWAIT(here, wire->ended[IO_RECEIVE]);
    assert_int_equal(wire->results[IO_RECEIVE], 0);
    assert_int_equal(wire->input.size, strlen(text));
    assert_memory_equal(wire->input.bytes, text, strlen(text));
    assert_sleeps(here);
}

TEST(a_send_without_room_sleeps_until_the_peer_reads)
{
    struct wire *wire = connect_wire();
    size_t sent = fill_up(wire), taken = 0;
    while (taken < sent) taken += read_some(wire);
    AWAIT(here, wire->ended[IO_SEND]);
    assert_true(wire->results[IO_SEND] > 0);
    assert_sleeps(here);

    here->finish(here, wire->near);
    for (size_t size; (size = read_some(wire)) > 0;) taken += size;
    assert_int_equal(taken, sent + (size_t)wire->results[IO_SEND]);
}

TEST(a_send_that_has_room_is_not_undone_by_a_cancellation_behind_it)
{
    struct wire *wire = connect_wire();
    here->send(here, conn_of(wire), wire->near, bulk, 3);
    here->cancel(here, IO_SEND, conn_of(wire));
    AWAIT(here, wire->ended[IO_SEND]);
    assert_int_equal(wire->results[IO_SEND], 3);
    here->cancel(here, IO_SEND, conn_of(wire));
    assert_sleeps(here);
}

TEST(a_socket_changes_shard_once_its_operations_are_cancelled)
{
    struct wire *wire = connect_wire();
    receive(here, wire);
    say(wire, "one");
    AWAIT(here, wire->input.size == 3);
    fill_up(wire);
    here->cancel(here, IO_RECEIVE, conn_of(wire));
    here->cancel(here, IO_SEND, conn_of(wire));
    AWAIT(here, wire->ended[IO_RECEIVE] && wire->ended[IO_SEND]);
    assert_int_equal(wire->results[IO_RECEIVE], -ECANCELED);
    assert_int_equal(wire->results[IO_SEND], -ECANCELED);

    say(wire, "two");
    assert_sleeps(here);
    receive(there, wire);
    AWAIT(there, wire->input.size == 6);
    assert_memory_equal(wire->input.bytes, "onetwo", 6);
}

TEST(a_reset_ends_a_receive_and_a_waiting_send)
{
    struct wire *wire = connect_wire();
    receive(here, wire);
    fill_up(wire);
    close(wire->far);
    wire->far = -1;
    AWAIT(here, wire->ended[IO_RECEIVE] && wire->ended[IO_SEND]);
    assert_true(wire->results[IO_RECEIVE] <= 0 && wire->results[IO_SEND] < 0);
    assert_sleeps(here);
}

TEST(a_wait_for_the_slice_lets_activity_gather)
{
    struct wire *wire = connect_wire();
    receive(here, wire);
    say(wire, "early");
    backend_ring_bell(&scene.addresses[0]);
    assert_true(wake(here, BRIEF_MS, false));
    AWAIT(here, wire->input.size == 5);
}

TEST(each_ring_of_the_bell_and_each_wake_from_another_shard_ends_one_wait)
{
    for (int i = 0; i < 2; i++) {
        backend_ring_bell(&scene.addresses[0]);
        assert_false(wake(here, PATIENCE_MS, true));
        assert_sleeps(here);
        there->wake(there, 0);
        wake(there, 0, true);
        assert_false(wake(here, PATIENCE_MS, true));
        assert_sleeps(here);
    }
}

TEST(floods_share_a_bounded_wake_and_starve_nobody)
{
    enum { WAKE_BYTES_MAX = 1024 * 1024, FLOOD_BYTES = 32 * 1024 };
    while (scene.wire_count < WIRES_MAX) connect_wire();
    for (struct wire *wire = scene.wires; wire < scene.wires + WIRES_MAX; wire++) {
        receive(here, wire);
        assert_int_equal(write(wire->far, bulk, FLOOD_BYTES), FLOOD_BYTES);
    }
    wake(here, BRIEF_MS, false);
    size_t total = 0;
    for (struct wire *wire = scene.wires; wire < scene.wires + WIRES_MAX; wire++) {
        assert_true(wire->input.size > 0);
        total += wire->input.size;
        assert_true(total <= WAKE_BYTES_MAX);
    }
    for (struct wire *wire = scene.wires; wire < scene.wires + WIRES_MAX; wire++)
        AWAIT(here, wire->input.size == FLOOD_BYTES);
}

#define BACKEND_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest contract[] = {
        BACKEND_TEST(a_multishot_accept_goes_on_until_it_is_cancelled),
        BACKEND_TEST(single_accepts_take_one_each_and_are_cancelled_together),
        BACKEND_TEST(a_receive_brings_every_byte_in_order_and_then_the_end),
        BACKEND_TEST(a_send_without_room_sleeps_until_the_peer_reads),
        BACKEND_TEST(a_send_that_has_room_is_not_undone_by_a_cancellation_behind_it),
        BACKEND_TEST(a_socket_changes_shard_once_its_operations_are_cancelled),
        BACKEND_TEST(a_reset_ends_a_receive_and_a_waiting_send),
        BACKEND_TEST(a_wait_for_the_slice_lets_activity_gather),
        BACKEND_TEST(each_ring_of_the_bell_and_each_wake_from_another_shard_ends_one_wait),
    };
    const struct CMUnitTest epoll_only[] = {
        BACKEND_TEST(floods_share_a_bounded_wake_and_starve_nobody),
    };
    open_backend = epoll_open;
    int failed = cmocka_run_group_tests_name("epoll", contract, NULL, NULL);
    failed += cmocka_run_group_tests(epoll_only, NULL, NULL);
    open_backend = uring_open;
    return failed + cmocka_run_group_tests_name("io_uring", contract, NULL, NULL);
}
