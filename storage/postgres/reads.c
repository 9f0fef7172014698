#include "storage/postgres/reads.h"

#include "storage/rows.h"

_Static_assert(STORE_PEEK_BYTES_MAX == 16384, "as in the statements");

static const struct statement get = {
    "get", "SELECT key, substr(value, 1, 16384) FROM worldring_records WHERE key = $1"};

static const struct statement scan = {
    "scan", "SELECT key, substr(value, 1, 16384) FROM worldring_records"
            " WHERE key >= $1 AND key <= $2 ORDER BY key LIMIT $3::bigint"};

struct result_rows {
    struct rows rows;
    const PGresult *result;
};

static void add_get(struct sql *sql, const struct key *key)
{
    struct parameters parameters = {0};
    parameter_bytes(&parameters, raw_key(key));
    sql_add(sql, &get, &parameters);
}

static void add_scan(struct sql *sql, const struct store_request *read)
{
    struct key highest = read->key;
    memset(highest.bytes + highest.size, UINT8_MAX, KEY_BYTES_MAX - highest.size);
    highest.size = KEY_BYTES_MAX;
    bool resumed = key_compare(&read->after, &read->key) > 0;

    struct parameters parameters = {0};
    parameter_bytes(&parameters, raw_key(resumed ? &read->after : &read->key));
    parameter_bytes(&parameters, raw_key(&highest));
    /* The first row may be `after` itself, and one beyond the page shows that there are more. */
    parameter_number(&parameters, read->rows_max + 2);
    sql_add(sql, &scan, &parameters);
}

void read_add(struct sql *sql, const struct store_request *read)
{
    CHECK(read->call != STORE_COMMIT);
    if (read->call == STORE_GET)
        add_get(sql, &read->key);
    else
        add_scan(sql, read);
}

static enum store_status result_read(struct rows *rows, const struct key *key, struct raw *value)
{
    (void)key;
    const PGresult *result = CONTAINER_OF(rows, struct result_rows, rows)->result;
    if (PQntuples(result) == 0) return STORE_NOT_FOUND;
    *value = result_bytes(result, 0, 1);
    return STORE_OK;
}

static enum store_status result_walk(struct rows *rows, const struct key *start,
                                     struct store_request *read)
{
    (void)start;
    const PGresult *result = CONTAINER_OF(rows, struct result_rows, rows)->result;
    for (int row = 0; row < PQntuples(result); row++)
        if (!rows_visit(rows, read, result_bytes(result, row, 0), result_bytes(result, row, 1)))
            break;
    return STORE_OK;
}

static struct result_rows rows_of(const PGresult *result, struct log_port *log)
{
    return (struct result_rows){{.read = result_read, .walk = result_walk, .log = log}, result};
}

void read_answer(struct store_request *read, const PGresult *rows, struct log_port *log)
{
    struct result_rows found = rows_of(rows, log);
    rows_answer(&found.rows, read);
}

static void reading_call(struct store *store, struct store_request *request)
{
    struct sql *sql = CONTAINER_OF(store, struct reading, store)->sql;
    rows_refuse(request, STORE_FAILED);
    if (!sql->connection || request->call == STORE_COMMIT) return;
    read_add(sql, request);
    if (sql_run(sql) == SQL_DONE) read_answer(request, sql_rows(sql, 0), NULL);
}

static bool reading_peek(struct store *store, struct key key, struct buffer *value)
{
    struct sql *sql = CONTAINER_OF(store, struct reading, store)->sql;
    if (!sql->connection) return false;
    add_get(sql, &key);
    if (sql_run(sql) != SQL_DONE) return false;
    struct result_rows found = rows_of(sql_rows(sql, 0), NULL);
    return rows_peek(&found.rows, &key, value);
}

struct reading reading_make(struct sql *sql)
{
    return (struct reading){{.call = reading_call, .peek = reading_peek}, sql};
}
