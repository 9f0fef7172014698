#include "tests/pool/servers.h"

#include <libpq-fe.h>

struct fleet fleet;
struct node *login, *north, *south;

static const char *const common_arguments[] = {
    "--world",
    server.world,
    "--cores=2",
    "--set=accounts.guests=on",
    "--set=server.view_checks=on",
    "--set=limits.overload_percent=0",
    "--set=chat.line_burst=100",
    "--set=pool.beat_seconds=0.05",
    "--set=pool.lease_seconds=3600",
    "--set=pool.query_timeout_seconds=3600",
    NULL,
};

static void idle(void *context __attribute__((unused)))
{
    players_pump();
}

int pool_open(void **state __attribute__((unused)))
{
    fleet = (struct fleet){.arguments = common_arguments, .idle = idle};
    service_init(&fleet.postgres, SERVICE_POSTGRES);
    service_init(&fleet.nats, SERVICE_NATS);
    return 0;
}

int pool_close(void **state __attribute__((unused)))
{
    return fleet_close(&fleet) ? 0 : -1;
}

#define PORTAL(to) "{'to': '" to "', 'x': 0, 'y': 0, 'radius': 200}"
#define GROUND                                                                                     \
    "'width': 48, 'height': 48, 'start': {'x': 8, 'y': 8}, 'portals': [" PORTAL(                   \
        "town") "," PORTAL("field") "," PORTAL("%2$s") "," PORTAL("dungeon") "]"

void pool_write_world(const char *title, const char *second_map)
{
    char json[4 * PATH_BYTES];
    snprintf(json, sizeof json,
             "{'title': '%1$s', 'default_map': 'town', 'walk_speed': 60,"
             " 'item_types': {'sword': {}, 'rope': {}, 'torch': {}},"
             " 'starting_items': [{'type': 'sword'}, {'type': 'rope'}, {'type': 'torch'}],"
             " 'maps': {'town': {'kind': 'town', " GROUND "},"
             "          'field': {'kind': 'open', " GROUND "},"
             "          '%2$s': {'kind': 'open', " GROUND "},"
             "          'dungeon': {'kind': 'private', " GROUND "}}}",
             title, second_map);
    server_write_world(json);
}

void pool_query(const char *statements)
{
    PGconn *connection = PQconnectdb(fleet.postgres.url);
    PGresult *result = PQexec(connection, statements);
    if (PQerrorMessage(connection)[0]) fail_msg("%s", PQerrorMessage(connection));
    PQclear(result);
    PQfinish(connection);
}

/* A crash of PostgreSQL alone loses nothing that it has written, synced or not. */
void pool_start_postgres(void)
{
    service_start(&fleet.postgres, WORDS("--fsync=off"));
}

int pool_set_up(void **state)
{
    if (!fleet.postgres.pid) pool_start_postgres();
    if (!fleet.nats.pid) service_start(&fleet.nats, NULL);
    pool_query("SET client_min_messages = error; DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    login = fleet_add(&fleet, ROLE_LOGIN, "login");
    north = fleet_add(&fleet, ROLE_GAME, "north");
    south = fleet_add(&fleet, ROLE_GAME, "south");
    int status = server_set_up(state);
    pool_write_world("First", "marsh");
    return status;
}

int pool_tear_down(void **state)
{
    players_free();
    bool clean = fleet_clear(&fleet);
    process_free(&server.other);
    process_start(&server.other, WORDS("verify", "--postgres", fleet.postgres.url),
                  server.surroundings);
    if (process_wait(&server.other) != 0) {
        fprintf(stderr, "%s%s", stream_text(&server.other.out), stream_text(&server.other.err));
        clean = false;
    }
    return server_tear_down(state) == 0 && clean ? 0 : -1;
}

void pool_start(struct node *node, const char *const *arguments)
{
    assert_true(node_start(node, arguments) && fleet_settle(&fleet));
}

bool node_is_linked(struct node *node)
{
    return json_is_true(node_figure(node, "bus", "linked"));
}

void pool_start_all(void)
{
    struct node *const nodes[] = {north, south, login};
    for (size_t i = 0; i < COUNT_OF(nodes); i++)
        assert_true(nodes[i]->child.pid || node_start(nodes[i], NULL));
    assert_true(fleet_settle(&fleet));
    AWAIT(node_is_linked(north) && node_is_linked(south) && node_is_linked(login));
    AWAIT(node_said(north, "now has \"field\"") && node_said(south, "now has \"marsh\""));
}

void assert_refused(struct node *node, const char *const *arguments, const char *cause)
{
    size_t before = strlen(node_log(node));
    assert_true(node_launch(node, arguments));
    AWAIT(!node_poll(node) || node->listening);
    assert_includes(node_log(node) + before, cause);
    assert_false(node->listening);
    assert_int_equal(node_reap(node), 1);
    assert_false(node_said(node, fleet.postgres.password));
}

void node_kill(struct node *node)
{
    node_signal(node, SIGKILL);
    assert_int_equal(node_reap(node), -SIGKILL);
}

bool node_said(struct node *node, const char *part)
{
    return strstr(node_log(node), part) != NULL;
}

const json_t *node_figure(struct node *node, const char *part, const char *name)
{
    const json_t *report = node_report(node);
    const json_t *figure = json_object_get(part ? json_object_get(report, part) : report, name);
    assert_non_null(figure);
    return figure;
}

int64_t node_total(struct node *node, const char *name)
{
    return json_integer_value(node_figure(node, "total", name));
}

struct player *pool_join_at(const struct node *door, const char *name)
{
    struct player *player = player_connect_following(door->address);
    assert_int_equal(player_log_in(player, name), WR_OK);
    player_play(player, name);
    return player;
}

struct player *pool_join(const char *name)
{
    return pool_join_at(login, name);
}

struct player *pool_join_in(const char *name, const char *map)
{
    struct player *player = pool_join(name);
    player_enter(player, map);
    return player;
}

static struct player *connect_to(const struct node *node)
{
    server.port = node->port;
    return player_connect();
}

struct player *pool_select(const char *name)
{
    struct player *player = connect_to(login);
    struct wr_client *client = player->client;
    assert_int_equal(player_log_in(player, name), WR_OK);
    player_answer(player, wr_list_characters(client), WR_EVENT_LISTED);
    if (!player->offered)
        player_answer(player, wr_create_character(client, name), WR_EVENT_CREATED);
    assert_int_equal(wr_select_character(client, player->offered), 0);
    return player;
}

struct wr_handoff pool_take_token(const char *name)
{
    struct player *player = pool_select(name);
    AWAIT(player->events[WR_EVENT_HANDOFF]);
    return player->handoff;
}

struct player *pool_show_token(const struct node *node, const struct wr_handoff *handoff)
{
    struct player *player = connect_to(node);
    assert_int_equal(wr_login_token(player->client, handoff->token), 0);
    return player;
}

struct node *player_server(const struct player *player)
{
    assert_true(player->socket >= 0);
    return fleet_find(&fleet, player->handoff.port);
}

void player_succeed(struct player *player, int sequence)
{
    assert_string_equal(wr_result_name(player_answer(player, sequence, WR_EVENT_OUTCOME)), "ok");
}

uint64_t player_first_item(const struct player *player)
{
    size_t count;
    const struct wr_item *items = wr_client_items(player->client, &count);
    assert_true(count > 0);
    return items->id;
}
