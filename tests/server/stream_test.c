/* Streams of bytes that change core, stall, or go unread. */
#include <sys/wait.h>

#include "core/base/random.h"
#include "tests/server/player.h"
#include "tests/server/wire.h"

enum { HOPS = 60, PINGS_AHEAD = 200, PIECE_BYTES_MAX = 23 };

static struct hopper {
    struct wire *wire;
    struct buffer unsent;
    struct random random;
    uint32_t pings, pongs;
    uint16_t asked, epoch;
} hopper;

static void hopper_read(void)
{
    for (struct message message; wire_poll(hopper.wire, &message);) {
        assert_int_not_equal(message.type, MESSAGE_CLOSE);
        if (message.type == MESSAGE_PONG) assert_int_equal(message.pong.ping, hopper.pongs++);
        if (message.type != MESSAGE_TRANSITION) continue;
        assert_int_equal(message.result, RESULT_OK);
        assert_int_equal(message.transition.epoch, ++hopper.epoch);
    }
}

/* Sends pieces that end anywhere, so that a socket mostly moves with part of a request read. */
static void hopper_write(void)
{
    static const char *const maps[] = {"town", "field", "dungeon", "house"};
    if (hopper.asked < hopper.epoch) {
        struct request enter = {.type = REQUEST_ENTER_MAP, .epoch = hopper.asked = hopper.epoch};
        TEXT_COPY(enter.map, maps[hopper.epoch % COUNT_OF(maps)]);
        append_request(&hopper.unsent, enter);
    }
    while (hopper.pings - hopper.pongs < PINGS_AHEAD) {
        while (hopper.unsent.size < PIECE_BYTES_MAX)
            append_request(&hopper.unsent,
                           (struct request){.type = REQUEST_PING, .ping = hopper.pings++});
        size_t size = 1 + random_below(&hopper.random, PIECE_BYTES_MAX);
        wire_send(hopper.wire, hopper.unsent.bytes, size);
        buffer_consume(&hopper.unsent, size);
    }
}

static bool hop(void)
{
    hopper_read();
    if (hopper.epoch > HOPS) return true;
    hopper_write();
    return false;
}

static bool all_answered(void)
{
    hopper_read();
    return hopper.pongs == hopper.pings;
}

TEST(a_socket_follows_its_player_between_cores_without_losing_a_byte)
{
    server_start(7, WORDS("limits.messages_per_second=1000000", "limits.message_burst=1000000"));
    hopper = (struct hopper){.wire = wire_join("Ada"), .epoch = 1};
    for (int epoch = 1; epoch <= HOPS; epoch++) AWAIT(hop() || hopper.epoch > epoch);
    wire_send(hopper.wire, hopper.unsent.bytes, hopper.unsent.size);
    buffer_free(&hopper.unsent);
    AWAIT(all_answered());

    assert_true(server_figure("handovers_in") >= HOPS / 4);
    assert_int_equal(server_figure("handovers_in"), server_figure("handovers_out"));
    assert_int_equal(server_figure("connections"), 1);
}

enum { INPUT_GAP_US = 25000, INPUTS_IN_A_STALL = 20 };

/* Walks east, saying so 40 times a second. Returns the last sequence. */
static int keep_walking(struct player *player, int inputs)
{
    int sequence = -1;
    for (int i = 0; i < inputs; i++) {
        sequence = wr_walk(player->client, 0);
        player_flush(player);
        uint64_t sent_us = wr_now_us();
        AWAIT(wr_now_us() - sent_us >= INPUT_GAP_US);
    }
    return sequence;
}

static bool acknowledged(const struct player *player, int sequence)
{
    assert_true(player->socket >= 0);
    const struct wr_ack *ack = wr_client_ack(player->client);
    return ack && ack->sequence == sequence;
}

TEST(a_stalled_server_drops_nobody_and_moves_nobody_too_fast)
{
    /* More inputs pile up in the stall than a burst allows. */
    server_start(2, WORDS("limits.message_burst=10"));
    struct player *ada = player_join("Ada");
    player_enter(ada, "field");
    uint32_t first_tick = wr_view_tick(ada->client);
    keep_walking(ada, 4);

    server_signal(SIGSTOP);
    assert_int_equal(waitpid(server.process.pid, NULL, WUNTRACED), server.process.pid);
    keep_walking(ada, INPUTS_IN_A_STALL);
    server_signal(SIGCONT);
    int last = keep_walking(ada, 4);
    AWAIT(acknowledged(ada, last));

    uint32_t tick = wr_view_tick(ada->client);
    const struct wr_map *map = player_map(ada);
    int32_t walked = wr_entity_position(wr_view_self(ada->client), tick).x - map->arrival.x;
    assert_in_range(walked, 1, (uint64_t)map->speed * (tick - first_tick));
    assert_view_exact(ada);
}

enum { CROWD = 50, PINGS_PAST_THE_LIMIT = 250 };

/* Each turns about once its last turn is acknowledged. Returns whether anyone is behind. */
static bool mill(struct player **crowd, int *sequences)
{
    for (size_t i = 0; i < CROWD; i++) {
        if (sequences[i] && !acknowledged(crowd[i], sequences[i])) continue;
        sequences[i] = wr_walk(crowd[i]->client, (uint8_t)(sequences[i] % 2 * 128));
    }
    return server_figure("lags") > 0;
}

static void gather(struct player **crowd)
{
    for (size_t i = 0; i < CROWD; i++) {
        char name[32];
        snprintf(name, sizeof name, "Member %zu of the crowd", i);
        crowd[i] = player_join(name);
        while (player_item_count(crowd[i]) > 0) player_drop(crowd[i]);
    }
}

/* Asks for one more message while most of its snapshot of the town is still with the server. */
static struct player *arrive_slowly(struct player *witness)
{
    struct player *newcomer = player_join_narrowly("Bob");
    player_enter(newcomer, "house");
    AWAIT(!player_sees(witness, player_id(newcomer)));
    newcomer->deaf = true;
    assert_int_equal(wr_enter_map(newcomer->client, "town"), 0);
    AWAIT(player_sees(witness, player_id(newcomer)));
    int status = wr_ping(newcomer->client, wr_now_us());
    assert_view_exact(witness);
    newcomer->deaf = false;
    player_answer(newcomer, status, WR_EVENT_PONG);
    return newcomer;
}

TEST(one_who_stops_reading_is_saved_and_dropped_and_a_newcomer_gets_its_whole_snapshot)
{
    /* The crowd and its items make a snapshot of three times the limit on a backlog. */
    server_start(1, WORDS("server.tick_hz=100", "limits.messages_per_second=1000",
                          "limits.lag_bytes=1024", "limits.send_queue_bytes=2048",
                          "limits.kernel_send_bytes=1024", "sessions.slow_reader_seconds=3600",
                          "sessions.autosave_seconds=86400"));
    struct player *crowd[CROWD];
    int sequences[CROWD] = {0};
    gather(crowd);
    struct player *deaf = player_join_narrowly("Ada");
    player_go_to(deaf, 20, 21);
    deaf->deaf = true;
    AWAIT(mill(crowd, sequences));
    for (int i = 0; i < PINGS_PAST_THE_LIMIT; i++) wr_ping(deaf->client, 0);
    AWAIT(!player_sees(crowd[0], player_id(deaf)));

    struct player *newcomer = arrive_slowly(crowd[0]);
    assert_int_equal(newcomer->snapshot_size, 1 + CROWD * (1 + STARTING_ITEMS));
    assert_view_exact(newcomer);
    for (size_t i = 0; i < CROWD; i++) assert_view_exact(crowd[i]);
    assert_int_equal(server_figure("closes_slow_reader"), 1);

    AWAIT(server_figure("store_requests") == 0);
    server_kill();
    server_start(1, NULL);
    assert_stands(player_join("Ada"), "town", 20, 21);
}

TEST(a_send_that_the_kernel_cannot_finish_in_time_ends_the_connection)
{
    server_start(1, WORDS("sessions.slow_reader_seconds=1", "limits.kernel_send_bytes=1024",
                          "limits.message_burst=10000"));
    struct player *deaf = player_join_narrowly("Ada");
    deaf->deaf = true;
    for (int i = 0; i < 5000; i++) wr_ping(deaf->client, 0);
    AWAIT(server_figure("connections") == 0);
    assert_int_equal(server_figure("closes_slow_reader"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(a_socket_follows_its_player_between_cores_without_losing_a_byte),
        SERVER_TEST(a_stalled_server_drops_nobody_and_moves_nobody_too_fast),
        SERVER_TEST(
            one_who_stops_reading_is_saved_and_dropped_and_a_newcomer_gets_its_whole_snapshot),
        SERVER_TEST(a_send_that_the_kernel_cannot_finish_in_time_ends_the_connection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
