#include "tests/postgres/database.h"

#include "core/protocol/codes.h"
#include "storage/postgres/values.h"

struct service database;

static void database_free(void)
{
    service_free(&database);
}

void database_start(void)
{
    if (database.port == 0) {
        service_init(&database, SERVICE_POSTGRES);
        atexit(database_free);
    }
    /* A crash of PostgreSQL alone loses nothing that it has written, synced or not. */
    if (database.pid == 0) service_start(&database, (const char *[]){"-c", "fsync=off", NULL});
}

int database_reset(void **state __attribute__((unused)))
{
    database_start();
    service_resume(&database);
    query("SET client_min_messages = error;"
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
          " WHERE backend_type = 'client backend' AND pid <> pg_backend_pid();"
          "DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    return 0;
}

PGconn *database_connect(void)
{
    PGconn *connection = PQconnectdb(database.url);
    if (PQstatus(connection) != CONNECTION_OK) fail_msg("%s", PQerrorMessage(connection));
    return connection;
}

long query_on(PGconn *connection, const char *statements)
{
    PGresult *result = PQexec(connection, statements);
    if (PQresultErrorMessage(result)[0]) fail_msg("%s", PQresultErrorMessage(result));
    long number = PQntuples(result) > 0 ? strtol(PQgetvalue(result, 0, 0), NULL, 10) : 0;
    PQclear(result);
    return number;
}

long query(const char *format, ...)
{
    char statements[4 * RIG_LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(statements, sizeof statements, format, arguments);
    va_end(arguments);
    PGconn *connection = database_connect();
    long number = query_on(connection, statements);
    PQfinish(connection);
    return number;
}

struct registry_options game_server(const char *name, uint16_t port)
{
    return (struct registry_options){
        .address.url = database.url,
        .name = name,
        .host = "127.0.0.1",
        .port = port,
        .capacity = 100,
        .servers_max = 10,
        .protocol = PROTOCOL_VERSION,
        .lease_ms = LONG_LEASE_MS,
    };
}

struct registry *join(struct registry_options options)
{
    char error[RIG_LINE_BYTES];
    struct registry *registry = registry_join(&options, error, sizeof error);
    if (!registry) fail_msg("%s", error);
    return registry;
}

static void note_failure(void *context, const char *cause)
{
    NODE_OF(context)->failure = cause;
}

/* The contract's tests begin with no record at all, so the server record that joining writes is
 * put back as it was. */
static void node_open(struct rig *rig)
{
    struct node *node = NODE_OF(rig);
    PGconn *connection = database_connect();
    query_on(
        connection,
        "DO $$ BEGIN CREATE TEMP TABLE kept AS SELECT * FROM worldring_records WHERE key = 'S';"
        " EXCEPTION WHEN undefined_table THEN CREATE TEMP TABLE kept (key bytea); END $$");
    if (node->registry) registry_leave(node->registry);
    struct registry_options options = game_server(NULL, 0);
    options.is_login = true;
    node->registry = join(options);
    query_on(connection, "DELETE FROM worldring_records WHERE key = 'S';"
                         "INSERT INTO worldring_records SELECT * FROM kept");
    PQfinish(connection);

    char error[RIG_LINE_BYTES];
    node->options.incarnation = registry_incarnation(node->registry);
    rig->store = postgres_open(&node->options, error, sizeof error);
    if (!rig->store) fail_msg("%s", error);
}

static void node_plant(struct rig *rig __attribute__((unused)), struct raw key, struct raw value)
{
    struct parameters parameters = {0};
    parameter_bytes(&parameters, key);
    parameter_bytes(&parameters, value);
    PGconn *connection = database_connect();
    PGresult *result = PQexecParams(connection,
                                    "INSERT INTO worldring_records VALUES ($1, $2)"
                                    " ON CONFLICT (key) DO UPDATE SET value = $2",
                                    2, NULL, parameters.values, parameters.sizes, (int[]){1, 1}, 0);
    assert_int_equal(PQresultStatus(result), PGRES_COMMAND_OK);
    PQclear(result);
    PQfinish(connection);
}

struct node *node_new(struct postgres_options options)
{
    static const struct rig_database own_ways = {node_open, node_plant};
    struct node *node = NEW(struct node);
    rig_init(&node->rig);
    node->rig.database = &own_ways;
    node->options = options;
    if (!options.address.url) node->options.address.url = database.url;
    node->options.shards = RIG_SHARDS;
    node->options.log = &node->rig.log;
    node->options.context = &node->rig;
    node->options.wake = node->rig.options.wake;
    node->options.fail = note_failure;
    rig_open(&node->rig);
    return node;
}

void node_free(struct node *node)
{
    rig_close(&node->rig);
    registry_leave(node->registry);
    free(node);
}

int rig_on_postgres(void **state)
{
    database_reset(state);
    *state = &node_new((struct postgres_options){0})->rig;
    return 0;
}

int rig_off_postgres(void **state)
{
    node_free(NODE_OF(*state));
    return 0;
}

struct store_request *gold_commit(uint64_t version, int64_t amount)
{
    return commit_of(at_version(sample_gold(amount), version));
}

void assert_gold_stored(uint64_t version, int64_t amount)
{
    struct node *reader = node_new((struct postgres_options){0});
    struct record gold = sample_gold(0);
    struct store_request *get = rig_ask(&reader->rig, store_get(key_of(&gold)));
    assert_int_equal(get->status, STORE_OK);
    assert_int_equal(get->rows.items[0].version, version);
    assert_int_equal(get->rows.items[0].variable.value.integer, amount);
    store_request_free(get);
    node_free(reader);
}

void assert_unanswered(struct node *node)
{
    struct store_port *port = rig_port(&node->rig, 0);
    assert_null(port->poll(port));
}
