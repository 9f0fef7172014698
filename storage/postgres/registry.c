#include "storage/registry.h"

#include <unistd.h>

#include "core/base/id.h"
#include "storage/migration.h"
#include "storage/postgres/group.h"
#include "storage/postgres/reads.h"
#include "storage/postgres/schema.h"
#include "storage/problems.h"

enum {
    TIMEOUT_MS_MIN = 2000,
    JOIN_PAUSE_MS = 100,
    JOIN_TRIES_MAX = 2 * 3600 * 1000 / JOIN_PAUSE_MS, /* Twice the longest lease. */
};

_Static_assert(MEMBER_STARTING == 0 && MEMBER_DRAINING == 2, "as in schema.sql");

struct registry {
    struct sql sql;
    struct log_port *log;
    uint32_t incarnation;
    bool unreachable; /* As last logged. */
};

/* What one try at joining starts from. */
struct joining {
    const struct registry_options *options;
    uint64_t began; /* The database's time at the first try, in its own form. */
    struct record server;
    uint64_t replaced; /* The server record's version. */
};

static void tell(struct registry *registry, enum log_level level, const char *news,
                 const char *cause)
{
    char line[2 * SQL_ERROR_BYTES];
    snprintf(line, sizeof line, "%s%s", news, cause);
    if (registry->log) registry->log->write(registry->log, level, line);
}

static bool fits(const char *text, size_t size_max)
{
    return text && text[0] && strlen(text) <= size_max && text_printable(text);
}

static bool check_options(const struct registry_options *options, struct refusal why)
{
    if (options->lease_ms == 0) return refuse(why, "a lease must last some time");
    if (options->is_login) return true;
    if (!fits(options->name, SERVER_NAME_BYTES_MAX))
        return refuse(why, "a server's name must be 1 to %d printable bytes",
                      SERVER_NAME_BYTES_MAX);
    if (!fits(options->host, HOST_BYTES_MAX) || options->port == 0)
        return refuse(why, "a game server needs a host of 1 to %d printable bytes, and a port",
                      HOST_BYTES_MAX);
    if (options->servers_max < 1 || options->servers_max > POOL_MEMBERS_MAX)
        return refuse(why, "a pool must allow 1 to %d game servers", POOL_MEMBERS_MAX);
    return true;
}

/* Makes the server record that holds the next incarnation. */
static bool draft_server(struct sql *sql, struct joining *joining, struct refusal why)
{
    static const struct statement look = {NULL, "SELECT horizon, now() FROM worldring_pool"};
    if (sql_ask(sql, &look, NULL) != SQL_DONE) return sql_refuse(sql, "read the pool", why);
    uint64_t horizon = result_number(sql_rows(sql, 0), 0, 0);
    if (!joining->began) joining->began = result_number(sql_rows(sql, 0), 0, 1);

    struct record *server = &joining->server;
    struct reading reading = reading_make(sql);
    enum server_state state = server_read(&reading.store, STORE_FORMAT, server);
    if (!sql->connection) return sql_refuse(sql, "read the server record", why);
    if (state == SERVER_DAMAGED)
        return refuse(why, "the database's server record is damaged: restore a backup");
    if (!server_accept(state, why)) return false;

    uint64_t last = MAX(horizon, server->server.incarnation);
    if (last >= INCARNATION_MAX)
        return refuse(why, "the store has been started %d times, and has no new ids left",
                      INCARNATION_MAX);
    server->server.incarnation = (uint32_t)last + 1;
    joining->replaced = server->version++;
    return true;
}

static bool ask_to_join(struct sql *sql, const struct joining *joining, struct refusal why)
{
    static const struct statement join = {
        NULL, "SELECT verdict, cause FROM worldring_join("
              "  ROW($1::bigint, $2::bigint <> 0, $3::text, $4::text, $5::bigint, $6::bigint,"
              "      $7::bigint, $8::bigint, 0, 0, $9::bigint * interval '1 ms', now(), now()"
              "  )::worldring_leases,"
              "  $10, $11, $12, $13, $14)"};
    const struct registry_options *options = joining->options;
    struct key key = key_server();
    uint8_t value[RECORD_BYTES_MAX];
    uint64_t version;

    struct parameters parameters = {0};
    parameter_number(&parameters, joining->server.server.incarnation);
    parameter_number(&parameters, options->is_login);
    parameter_text(&parameters, options->is_login ? "" : options->name);
    parameter_text(&parameters, options->is_login ? "" : options->host);
    parameter_number(&parameters, options->port);
    parameter_number(&parameters, options->capacity);
    parameter_number(&parameters, options->protocol);
    parameter_number(&parameters, STORE_FORMAT);
    parameter_number(&parameters, options->lease_ms);
    parameter_number(&parameters, options->is_login ? POOL_MEMBERS_MAX : options->servers_max);
    parameter_number(&parameters, joining->began);
    parameter_bytes(&parameters, raw_key(&key));
    parameter_bytes(&parameters, version_bytes(joining->replaced, &version));
    parameter_bytes(&parameters, (struct raw){value, record_encode(&joining->server, value)});
    return sql_ask(sql, &join, &parameters) == SQL_DONE || sql_refuse(sql, "join the pool", why);
}

static bool take_lease(struct registry *registry, const struct registry_options *options,
                       struct refusal why)
{
    struct sql *sql = &registry->sql;
    struct joining joining = {.options = options};
    bool waiting = false;
    for (unsigned tries = 1;; tries++) {
        if (!draft_server(sql, &joining, why) || !ask_to_join(sql, &joining, why)) return false;
        const char *verdict = result_text(sql_rows(sql, 0), 0, 0);
        const char *cause = result_text(sql_rows(sql, 0), 0, 1);
        if (!text_printable(cause)) cause = "another server is in the way";
        if (strcmp(verdict, "joined") == 0) break;
        if (strcmp(verdict, "refused") == 0 || tries == JOIN_TRIES_MAX)
            return refuse(why, "cannot join the pool: %s", cause);
        if (strcmp(verdict, "raced") == 0) continue;

        if (!waiting) tell(registry, LOG_INFO, "waiting to see if a lease runs out: ", cause);
        waiting = true;
        usleep(JOIN_PAUSE_MS * 1000);
    }
    registry->incarnation = joining.server.server.incarnation;
    return true;
}

static void registry_free(struct registry *registry)
{
    sql_free(&registry->sql);
    free(registry);
}

struct registry *registry_join(const struct registry_options *options, char *error,
                               size_t error_size)
{
    struct refusal why = {error, error_size};
    struct registry *registry = NEW(struct registry);
    struct sql *sql = &registry->sql;
    sql_init(sql, &options->address);
    registry->log = options->log;
    if (!check_options(options, why) || !schema_establish(sql, why) ||
        !take_lease(registry, options, why)) {
        registry_free(registry);
        return NULL;
    }
    snprintf(sql->name, sizeof sql->name, "worldring %u registry", registry->incarnation);
    /* A connection that has gone silent must be given up while the lease can still be saved. */
    sql->address.timeout_ms =
        MIN(sql->address.timeout_ms, MAX(options->lease_ms / 4, TIMEOUT_MS_MIN));
    return registry;
}

uint32_t registry_incarnation(const struct registry *registry)
{
    return registry->incarnation;
}

/* Runs `first`, unless it is NULL, and then `statement`. Returns the
 * rows of the latter, or NULL. */
static const PGresult *ask(struct registry *registry, const struct statement *first,
                           const struct statement *statement, const struct parameters *parameters)
{
    struct sql *sql = &registry->sql;
    bool done = sql_connected(sql) || sql_connect(sql);
    if (done && first) sql_add(sql, first, NULL);
    done = done && sql_ask(sql, statement, parameters) == SQL_DONE;

    if (!done && !registry->unreachable)
        tell(registry, LOG_ERROR, "cannot reach the leases in PostgreSQL: ", sql->error);
    if (done && registry->unreachable)
        tell(registry, LOG_INFO, "the leases can be reached again", "");
    registry->unreachable = !done;
    return done ? sql_rows(sql, first ? 1 : 0) : NULL;
}

enum registry_result registry_renew(struct registry *registry, enum member_status status,
                                    uint32_t players)
{
    static const struct statement renew = {"renew", "SELECT worldring_renew($1, $2, $3)"};
    struct parameters parameters = {0};
    parameter_number(&parameters, registry->incarnation);
    parameter_number(&parameters, status);
    parameter_number(&parameters, players);
    const PGresult *rows = ask(registry, NULL, &renew, &parameters);
    if (!rows) return REGISTRY_UNREACHABLE;
    return result_number(rows, 0, 0) ? REGISTRY_OK : REGISTRY_FENCED;
}

enum { OWN, HORIZON, INCARNATION, NAME, HOST, PORT, STATUS, PLAYERS, CAPACITY, RENEWING };

/* A row that was edited by hand is still a member, since to leave it out would be to call it gone.
 * But it is never chosen. */
static struct pool_member member_of(const PGresult *rows, int row)
{
    const char *name = result_text(rows, row, NAME), *host = result_text(rows, row, HOST);
    uint64_t status = result_number(rows, row, STATUS);
    struct pool_member member = {
        .incarnation = (uint32_t)result_number(rows, row, INCARNATION),
        .port = (uint16_t)result_number(rows, row, PORT),
        .players = (uint32_t)result_number(rows, row, PLAYERS),
        .capacity = (uint32_t)result_number(rows, row, CAPACITY),
        .healthy = result_number(rows, row, RENEWING),
    };
    if (!fits(name, SERVER_NAME_BYTES_MAX) || !fits(host, HOST_BYTES_MAX) ||
        status > MEMBER_DRAINING)
        return member;
    TEXT_COPY(member.name, name);
    TEXT_COPY(member.host, host);
    member.status = (enum member_status)status;
    return member;
}

enum registry_result registry_poll(struct registry *registry, struct server_pool *pool)
{
    static const struct statement revoke = {"poll", "SELECT worldring_poll()"};
    static const struct statement list = {
        "list", "SELECT EXISTS (SELECT FROM worldring_leases WHERE incarnation = $1), horizon,"
                "  incarnation, name, host, port, status, players, capacity,"
                "  expires > now() + term / 2"
                " FROM worldring_pool LEFT JOIN worldring_leases ON NOT is_login"
                " ORDER BY incarnation"};
    struct parameters parameters = {0};
    parameter_number(&parameters, registry->incarnation);
    const PGresult *rows = ask(registry, &revoke, &list, &parameters);
    if (!rows || PQntuples(rows) > POOL_MEMBERS_MAX) return REGISTRY_UNREACHABLE;
    if (!result_number(rows, 0, OWN)) return REGISTRY_FENCED;

    pool->horizon = (uint32_t)result_number(rows, 0, HORIZON);
    pool->count = 0;
    for (int row = 0; row < PQntuples(rows) && !PQgetisnull(rows, row, INCARNATION); row++)
        pool->members[pool->count++] = member_of(rows, row);
    return REGISTRY_OK;
}

bool registry_leave(struct registry *registry)
{
    static const struct statement leave = {
        NULL, "DELETE FROM worldring_leases WHERE incarnation = $1 RETURNING incarnation"};
    struct parameters parameters = {0};
    parameter_number(&parameters, registry->incarnation);
    bool left = ask(registry, NULL, &leave, &parameters) != NULL;
    registry_free(registry);
    return left;
}
