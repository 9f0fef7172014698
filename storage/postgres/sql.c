#include "storage/postgres/sql.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { SLICE_MS = 100, CONNECT_S_MIN = 2, BINARY = 1 };

/* Whatever the database's defaults: commits are durable, each statement sees the latest, and plans
 * that were made while the table was empty still use its index. */
static const struct statement settings = {
    NULL,
    "SELECT set_config(name, value, false) FROM (VALUES"
    "  ('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on')),"
    "  ('default_transaction_isolation', 'read committed'), ('lock_timeout', $1::bigint::text),"
    "  ('plan_cache_mode', 'force_generic_plan'), ('jit', 'off'), ('enable_seqscan', 'off'),"
    "  ('enable_bitmapscan', 'off'), ('enable_hashjoin', 'off'), ('enable_mergejoin', 'off')"
    ") AS each (name, value)"};

static char *copy_of(const char *text)
{
    size_t size = text ? strlen(text) : 0;
    return size > 0 ? memcpy(memory_new(size + 1, 1), text, size) : NULL;
}

void sql_init(struct sql *sql, const struct postgres_address *address)
{
    *sql = (struct sql){.name = "worldring"};
    sql->address = (struct postgres_address){
        .url = copy_of(address->url),
        .user = copy_of(address->user),
        .password = copy_of(address->password),
        .ca_file = copy_of(address->ca_file),
        .certificate_file = copy_of(address->certificate_file),
        .key_file = copy_of(address->key_file),
        .timeout_ms = address->timeout_ms ? address->timeout_ms : POSTGRES_TIMEOUT_MS,
    };
}

static void clear_results(struct sql *sql)
{
    while (sql->results.count > 0) PQclear(sql->results.items[--sql->results.count]);
}

void sql_free(struct sql *sql)
{
    sql_disconnect(sql);
    clear_results(sql);
    free(sql->results.items);
    const struct postgres_address *address = &sql->address;
    const char *copies[] = {address->url,     address->user,     address->password,
                            address->ca_file, address->key_file, address->certificate_file};
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        if (copies[i]) memory_wipe((char *)copies[i], strlen(copies[i]));
        free((char *)copies[i]);
    }
}

void sql_disconnect(struct sql *sql)
{
    PQfinish(sql->connection);
    sql->connection = NULL;
    sql->unsent = false;
    memset(sql->prepared, 0, sizeof sql->prepared);
}

/* Keeps the first line. Returns false. */
static bool note_error(struct sql *sql, const char *text)
{
    size_t size = MIN(strcspn(text, "\n"), sizeof sql->error - 1);
    for (size_t i = 0; i < size; i++)
        sql->error[i] = (char)(text[i] >= ' ' && text[i] <= '~' ? text[i] : '?');
    sql->error[size] = '\0';
    return false;
}

static bool note_connection_error(struct sql *sql)
{
    const char *text = PQerrorMessage(sql->connection);
    return note_error(sql, text[0] ? text : "the connection was lost");
}

bool sql_refuse(const struct sql *sql, const char *what, struct refusal why)
{
    return refuse(why, "cannot %s: %s", what, sql->error);
}

/* libpq's messages quote a URL that it cannot read. They also quote the host, port and database,
 * where parts of a password land if it has a '/' or an '@' that is not escaped. */
static bool is_well_formed(const char *url)
{
    PQconninfoOption *options = url ? PQconninfoParse(url, NULL) : NULL;
    bool sound = options != NULL;
    for (const PQconninfoOption *each = options; sound && each->keyword; each++) {
        if (!each->val) continue;
        if (strcmp(each->keyword, "port") == 0)
            sound = !each->val[strspn(each->val, "0123456789,")];
        else if (strcmp(each->keyword, "host") == 0 || strcmp(each->keyword, "dbname") == 0)
            sound = !strchr(each->val, '@');
    }
    PQconninfoFree(options);
    return sound;
}

static PGconn *dial(const struct sql *sql)
{
    const struct postgres_address *address = &sql->address;
    char timeout_s[16];
    snprintf(timeout_s, sizeof timeout_s, "%u", MAX(address->timeout_ms / 1000, CONNECT_S_MIN));
    /* The URL overrides what is before it, and is overridden by what follows. */
    const char *const pairs[][2] = {
        {"connect_timeout", timeout_s},
        {"target_session_attrs", sql->only_reads ? "any" : "read-write"},
        {"dbname", address->url},
        {"application_name", sql->name},
        {"client_encoding", "UTF8"},
        {"user", address->user},
        {"password", address->password},
        {"sslmode", address->ca_file ? "verify-full" : NULL},
        {"sslrootcert", address->ca_file},
        {"sslcert", address->certificate_file},
        {"sslkey", address->key_file},
    };
    const char *keys[COUNT_OF(pairs) + 1] = {0}, *values[COUNT_OF(pairs) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) keys[i] = pairs[i][0], values[i] = pairs[i][1];
    return PQconnectdbParams(keys, values, true);
}

static void ignore_notice(void *context, const char *notice)
{
    (void)context, (void)notice;
}

static bool set_up(struct sql *sql)
{
    PGconn *connection = sql->connection;
    if (PQstatus(connection) != CONNECTION_OK || PQsetnonblocking(connection, true) != 0 ||
        !PQenterPipelineMode(connection))
        return note_connection_error(sql);
    PQsetNoticeProcessor(connection, ignore_notice, NULL);

    /* A wait for a lock ends with an answer, well before it would be taken for silence. */
    struct parameters parameters = {0};
    parameter_number(&parameters, sql->address.timeout_ms / 2);
    return sql_ask(sql, &settings, &parameters) == SQL_DONE;
}

bool sql_connect(struct sql *sql)
{
    sql_disconnect(sql);
    if (!is_well_formed(sql->address.url))
        return note_error(sql, "the URL is not like postgresql://USER@HOST:PORT/DATABASE. A "
                               "password in it must be percent-encoded");
    const char *files[] = {sql->address.ca_file, sql->address.certificate_file,
                           sql->address.key_file};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i] && access(files[i], R_OK) != 0)
            return note_error(sql, "a file that a postgres.tls_ setting names cannot be read");
    sql->connection = dial(sql);
    if (set_up(sql)) return true;
    sql_disconnect(sql);
    return false;
}

/* Without this look, a commit sent to a database that has long been down would be in doubt. */
bool sql_connected(struct sql *sql)
{
    if (!sql->connection) return false;
    struct pollfd socket = {.fd = PQsocket(sql->connection), .events = POLLRDHUP};
    if (poll(&socket, 1, 0) <= 0) return true;
    sql_disconnect(sql);
    return note_error(sql, "the database closed the connection");
}

static bool prepare(struct sql *sql, const struct statement *statement)
{
    size_t i = 0;
    while (sql->prepared[i] && sql->prepared[i] != statement) CHECK(++i < SQL_PREPARED_MAX);
    if (sql->prepared[i]) return true;
    sql->prepared[i] = statement;
    return PQsendPrepare(sql->connection, statement->name, statement->text, 0, NULL);
}

void sql_add(struct sql *sql, const struct statement *statement,
             const struct parameters *parameters)
{
    static const struct parameters none;
    const struct parameters *given = parameters ? parameters : &none;
    int formats[PARAMETERS_MAX];
    for (size_t i = 0; i < PARAMETERS_MAX; i++) formats[i] = BINARY;

    bool sent = statement->name
                    ? prepare(sql, statement) &&
                          PQsendQueryPrepared(sql->connection, statement->name, given->count,
                                              given->values, given->sizes, formats, BINARY)
                    : PQsendQueryParams(sql->connection, statement->text, given->count, NULL,
                                        given->values, given->sizes, formats, BINARY);
    sql->unsent |= !sent;
}

/* Sends and receives until a result is whole. Silence is counted in slices and not by a clock, so
 * the time for which this process was stopped does not count. */
static bool await_result(struct sql *sql)
{
    for (uint32_t silent_ms = 0; PQisBusy(sql->connection);) {
        int unflushed = PQflush(sql->connection);
        if (unflushed < 0) return note_connection_error(sql);
        if (!PQisBusy(sql->connection)) break; /* Flushing reads too. */
        if (sql->cancel && atomic_load(sql->cancel)) return note_error(sql, "the store is closing");
        if (silent_ms >= sql->address.timeout_ms)
            return note_error(sql, "the database does not answer");

        struct pollfd socket = {.fd = PQsocket(sql->connection),
                                .events = unflushed ? POLLIN | POLLOUT : POLLIN};
        silent_ms = TEMP_FAILURE_RETRY(poll(&socket, 1, SLICE_MS)) > 0 ? 0 : silent_ms + SLICE_MS;
        if (!PQconsumeInput(sql->connection)) return note_connection_error(sql);
    }
    return true;
}

static enum sql_outcome note_refusal(struct sql *sql, const PGresult *result)
{
    /* A conflict, a deadlock, a lock's timeout, a cancellation, and a primary turned standby. */
    static const char passing[] = "40001 40P01 55P03 57014 25006";
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    note_error(sql, message ? message : PQresultErrorMessage(result));
    if (!state) return SQL_LOST; /* It is libpq's own. */
    if (strstr(passing, state)) return SQL_BUSY;
    return strcmp(state, "53100") == 0 ? SQL_FULL : SQL_REFUSED;
}

/* An error proves a rollback only if the end of the pipeline follows it. */
static enum sql_outcome collect(struct sql *sql)
{
    enum sql_outcome outcome = SQL_DONE;
    for (unsigned gaps = 0; gaps < 2 && outcome != SQL_LOST;) {
        if (!await_result(sql)) return SQL_LOST;
        PGresult *result = PQgetResult(sql->connection);
        gaps = result ? 0 : gaps + 1; /* One follows each statement. */
        if (!result) continue;

        ExecStatusType status = PQresultStatus(result);
        if (status == PGRES_FATAL_ERROR) outcome = note_refusal(sql, result);
        if (status == PGRES_TUPLES_OK)
            *ARRAY_PUSH(&sql->results) = result;
        else
            PQclear(result);
        if (status == PGRES_PIPELINE_SYNC) return outcome;
    }
    if (outcome == SQL_DONE) note_connection_error(sql);
    return SQL_LOST;
}

enum sql_outcome sql_run(struct sql *sql)
{
    clear_results(sql);
    enum sql_outcome outcome = SQL_LOST;
    if (!sql->unsent && PQpipelineSync(sql->connection))
        outcome = collect(sql);
    else
        note_connection_error(sql);
    /* After an error too: it may have kept a statement from being prepared, or have come from a
     * server that is no longer the primary. */
    if (outcome != SQL_DONE) sql_disconnect(sql);
    return outcome;
}

enum sql_outcome sql_ask(struct sql *sql, const struct statement *statement,
                         const struct parameters *parameters)
{
    sql_add(sql, statement, parameters);
    return sql_run(sql);
}

const PGresult *sql_rows(const struct sql *sql, uint32_t index)
{
    return index < sql->results.count ? sql->results.items[index] : NULL;
}
