#include "storage/postgres/reads.h"
#include "storage/postgres/schema.h"
#include "storage/postgres/state.h"

static struct postgres *postgres_of(struct store *store)
{
    return CONTAINER_OF(store, struct postgres, store);
}

static struct store_port *postgres_port(struct store *store, uint32_t shard)
{
    return ports_of_shard(&postgres_of(store)->ports, shard);
}

static void postgres_call(struct store *store, struct store_request *request)
{
    ports_call(&postgres_of(store)->ports, request);
}

static bool postgres_peek(struct store *store, struct key key, struct buffer *value)
{
    struct postgres *postgres = postgres_of(store);
    struct reading reading = reading_make(&postgres->peeker);
    pthread_mutex_lock(&postgres->peek_lock);
    bool found = sql_connect(&postgres->peeker) && reading.store.peek(&reading.store, key, value);
    sql_disconnect(&postgres->peeker);
    pthread_mutex_unlock(&postgres->peek_lock);
    return found;
}

static void postgres_close(struct store *store)
{
    struct postgres *postgres = postgres_of(store);
    ports_close(&postgres->ports);
    sql_free(&postgres->writer.sql);
    sql_free(&postgres->reader.sql);
    sql_free(&postgres->peeker);
    pthread_mutex_destroy(&postgres->peek_lock);
    free(postgres);
}

static struct postgres *postgres_new(const struct postgres_options *options)
{
    struct postgres *postgres = NEW(struct postgres);
    postgres->store = (struct store){postgres_port, postgres_call, postgres_peek, postgres_close};
    postgres->options = *options;
    postgres->options.address = (struct postgres_address){0};
    if (options->patience_ms == 0) postgres->options.patience_ms = POSTGRES_PATIENCE_MS;
    ports_init(&postgres->ports, options->shards, options->wake, options->context);
    line_init(&postgres->writer, postgres, &options->address, "writer");
    line_init(&postgres->reader, postgres, &options->address, "reader");
    sql_init(&postgres->peeker, &options->address);
    pthread_mutex_init(&postgres->peek_lock, NULL);
    return postgres;
}

/* Attempts are numbered from 1, so a second store would take the first one's for its own. */
static bool check_lease(struct postgres *postgres, struct refusal why)
{
    static const struct statement look = {
        NULL, "SELECT tried, current_setting('fsync')::boolean FROM worldring_writers"
              " WHERE incarnation = $1"};
    const struct postgres_options *options = &postgres->options;
    struct sql *sql = &postgres->writer.sql;
    struct parameters parameters = {0};
    parameter_number(&parameters, options->incarnation);
    if (sql_ask(sql, &look, &parameters) != SQL_DONE) return sql_refuse(sql, "read the lease", why);

    const PGresult *lease = sql_rows(sql, 0);
    if (PQntuples(lease) == 0)
        return refuse(why, "incarnation %u has no lease", options->incarnation);
    if (result_number(lease, 0, 0) > 0)
        return refuse(why, "incarnation %u has had a store before", options->incarnation);
    if (!result_number(lease, 0, 1) && options->log)
        options->log->write(options->log, LOG_WARNING,
                            "PostgreSQL runs with fsync off: a power cut can lose the world");
    return true;
}

struct store *postgres_open(const struct postgres_options *options, char *error, size_t error_size)
{
    struct refusal why = {error, error_size};
    struct postgres *postgres = postgres_new(options);
    if (schema_open(&postgres->writer.sql, why) && check_lease(postgres, why) &&
        ports_start(&postgres->ports, postgres_run_writer, postgres_run_reader, postgres, why))
        return &postgres->store;
    postgres_close(&postgres->store);
    return NULL;
}

struct postgres_stats postgres_stats(struct store *store)
{
    const struct postgres *postgres = postgres_of(store);
    return (struct postgres_stats){
        .connected = !postgres->writer.troubled && !postgres->reader.troubled,
        .commits = postgres->commits,
        .groups = postgres->groups,
        .regroups = postgres->regroups,
        .lost_replies = postgres->lost_replies,
        .outages = postgres->outages,
        .given_up = postgres->given_up,
    };
}
