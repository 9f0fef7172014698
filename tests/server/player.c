#include "tests/server/player.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/space/position.h"

enum { PLAYERS_MAX = 128, PAUSE_MS = 1, NARROW_BYTES = 2048 };

static struct player players[PLAYERS_MAX];
static size_t player_count;

static void note_line(struct player *player, const char *line)
{
    size_t size = strlen(player->heard);
    snprintf(player->heard + size, sizeof player->heard - size, "%s\n", line);
}

static void note_event(void *context, struct wr_client *client, const struct wr_event *event)
{
    struct player *player = context;
    player->events[event->type]++;
    player->results[event->type] = event->result;
    if (event->result != WR_OK) return;
    switch (event->type) {
    case WR_EVENT_CHARACTER:
    case WR_EVENT_CREATED: player->offered = event->character->id; break;
    case WR_EVENT_CLOSED: player->close_reason = event->closed.reason; break;
    case WR_EVENT_VIEW_CHECKED: player->differences = event->check.differences; break;
    case WR_EVENT_TRANSITION: player->snapshot_size = 0; break;
    case WR_EVENT_HANDOFF: player->handoff = *event->handoff; break;
    case WR_EVENT_INVITED: player->invited_to = event->invitation.band; break;
    case WR_EVENT_CHAT: note_line(player, event->chat.text); break;
    case WR_EVENT_FRAME:
        if (!player->snapshot_size) player->snapshot_size = wr_view_count(client);
        break;
    default: break;
    }
}

static struct player *player_new(int socket)
{
    CHECK(player_count < PLAYERS_MAX);
    struct player *player = &players[player_count++];
    *player = (struct player){.socket = socket};
    player->client = wr_client_new(&(struct wr_options){.on_event = note_event, .context = player});
    return player;
}

static struct player *connect_with(int receive_bytes)
{
    struct player *player = player_new(server_dial(receive_bytes));
    wr_client_open(player->client);
    return player;
}

struct player *player_connect(void)
{
    return connect_with(0);
}

struct player *player_connect_following(const char *address)
{
    char error[PATH_BYTES];
    struct player *player = player_new(-1);
    player->follower =
        wr_socket_connect(player->client, address, PATIENCE_US / 1000, error, sizeof error);
    if (!player->follower) fail_msg("%s", error);
    player->socket = wr_socket_descriptor(player->follower);
    return player;
}

void player_hang_up(struct player *player)
{
    if (player->follower)
        wr_socket_close(player->follower);
    else if (player->socket >= 0)
        close(player->socket);
    player->follower = NULL;
    player->socket = -1;
    wr_client_lost(player->client, "hung up");
}

void players_free(void)
{
    for (; player_count > 0; player_count--) {
        player_hang_up(&players[player_count - 1]);
        wr_client_free(players[player_count - 1].client);
    }
}

void player_flush(struct player *player)
{
    size_t size;
    const uint8_t *bytes = wr_client_output(player->client, &size);
    if (player->socket < 0 || size == 0) return;
    ssize_t sent = send(player->socket, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent > 0) wr_client_sent(player->client, (size_t)sent);
}

static void receive(struct player *player)
{
    uint8_t bytes[16 << 10];
    ssize_t size = recv(player->socket, bytes, sizeof bytes, MSG_DONTWAIT);
    if (size < 0 && errno == EAGAIN) return;
    if (size <= 0 || !wr_client_receive(player->client, bytes, (size_t)size, wr_now_us()))
        player_hang_up(player);
}

static void follow(struct player *player)
{
    if (wr_socket_pump(player->follower, 0))
        player->socket = wr_socket_descriptor(player->follower);
    else
        player_hang_up(player);
}

void players_pump(void)
{
    struct pollfd waiters[PLAYERS_MAX];
    size_t count = player_count;
    for (size_t i = 0; i < count; i++) {
        player_flush(&players[i]);
        waiters[i] = (struct pollfd){players[i].deaf ? -1 : players[i].socket, POLLIN, 0};
    }
    poll(waiters, count, PAUSE_MS);
    for (size_t i = 0; i < count; i++)
        if (waiters[i].revents) (players[i].follower ? follow : receive)(&players[i]);
}

unsigned player_answer(struct player *player, int status, enum wr_event_type type)
{
    assert_true(status >= 0);
    unsigned before = player->events[type];
    AWAIT(player->events[type] > before || player->socket < 0);
    if (player->events[type] == before)
        fail_msg("closed with %s instead of an answer", wr_close_reason_name(player->close_reason));
    return player->results[type];
}

static void expect_ok(struct player *player, int status, enum wr_event_type type)
{
    assert_string_equal(wr_result_name(player_answer(player, status, type)), "ok");
}

unsigned player_log_in(struct player *player, const char *name)
{
    uint8_t key[WR_SECRET_BYTES] = {0};
    for (size_t i = 0; name[i]; i++) key[i % sizeof key] ^= (uint8_t)name[i];
    return player_answer(player, wr_login_guest(player->client, key), WR_EVENT_LOGGED_IN);
}

void player_play(struct player *player, const char *name)
{
    struct wr_client *client = player->client;
    expect_ok(player, wr_list_characters(client), WR_EVENT_LISTED);
    if (!player->offered) expect_ok(player, wr_create_character(client, name), WR_EVENT_CREATED);
    expect_ok(player, wr_select_character(client, player->offered), WR_EVENT_SELECTED);
    AWAIT(player->snapshot_size > 0);
}

static struct player *join(struct player *player, const char *name)
{
    assert_int_equal(player_log_in(player, name), WR_OK);
    player_play(player, name);
    return player;
}

struct player *player_join(const char *name)
{
    return join(player_connect(), name);
}

struct player *player_join_narrowly(const char *name)
{
    return join(connect_with(NARROW_BYTES), name);
}

void player_enter(struct player *player, const char *map)
{
    expect_ok(player, wr_enter_map(player->client, map), WR_EVENT_TRANSITION);
    assert_string_equal(player_map(player)->name, map);
    AWAIT(player->snapshot_size > 0);
}

void player_go_to(struct player *player, int32_t tile_x, int32_t tile_y)
{
    struct position to = tile_centre((struct cell){tile_x, tile_y}, 0);
    assert_true(wr_go_to(player->client, to.x, to.y) >= 0);
    AWAIT(player_sees_at(player, player_id(player), tile_x, tile_y));
}

uint64_t player_drop(struct player *player)
{
    size_t count;
    const struct wr_item *items = wr_client_items(player->client, &count);
    assert_true(count > 0);
    uint64_t item = items[0].id;
    expect_ok(player, wr_drop(player->client, item), WR_EVENT_OUTCOME);
    assert_false(player_carries(player, item));
    return item;
}

void player_pick_up(struct player *player, uint64_t item)
{
    AWAIT(player_sees(player, item));
    expect_ok(player, wr_pick_up(player->client, item), WR_EVENT_OUTCOME);
    assert_true(player_carries(player, item));
}

void player_log_out(struct player *player)
{
    assert_int_equal(wr_logout(player->client), 0);
    assert_closed(player, WR_CLOSE_LOGGED_OUT);
}

uint64_t player_id(const struct player *player)
{
    return wr_client_character(player->client)->id;
}

const struct wr_map *player_map(const struct player *player)
{
    return wr_client_map(player->client);
}

bool player_sees(const struct player *player, uint64_t entity)
{
    return wr_view_find(player->client, entity) != NULL;
}

bool player_sees_at(const struct player *player, uint64_t entity, int32_t tile_x, int32_t tile_y)
{
    const struct wr_entity *seen = wr_view_find(player->client, entity);
    struct position at = tile_centre((struct cell){tile_x, tile_y}, 0);
    return seen && seen->speed == 0 && seen->origin.x == at.x && seen->origin.y == at.y;
}

bool player_carries(const struct player *player, uint64_t item)
{
    size_t count;
    const struct wr_item *items = wr_client_items(player->client, &count);
    for (size_t i = 0; i < count; i++)
        if (items[i].id == item) return true;
    return false;
}

size_t player_item_count(const struct player *player)
{
    size_t count;
    wr_client_items(player->client, &count);
    return count;
}

void assert_stands(const struct player *player, const char *map, int32_t tile_x, int32_t tile_y)
{
    assert_string_equal(player_map(player)->name, map);
    assert_true(player_sees_at(player, player_id(player), tile_x, tile_y));
}

void assert_view_exact(struct player *player)
{
    expect_ok(player, wr_check_view(player->client), WR_EVENT_VIEW_CHECKED);
    assert_int_equal(player->differences, 0);
    assert_int_equal(wr_client_stats(player->client)->anomalies, 0);
}

void assert_closed(const struct player *player, enum wr_close_reason reason)
{
    AWAIT(player->socket < 0);
    assert_string_equal(wr_close_reason_name(player->close_reason), wr_close_reason_name(reason));
}

void assert_plays_on(struct player *player)
{
    player_pick_up(player, player_drop(player));
    assert_view_exact(player);
}
