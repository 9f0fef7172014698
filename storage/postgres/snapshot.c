#include "storage/snapshot.h"

#include "storage/migration.h"
#include "storage/postgres/reads.h"
#include "storage/postgres/schema.h"
#include "storage/walk.h"

/* A command waits for a slow disk, where a server would rather try another connection. */
enum { PAGE_ROWS = 4096, COMMAND_TIMEOUT_MS = 120 * 1000 };

struct snapshot {
    struct sql sql; /* In one transaction, from first to last. */
    struct reading reading;
    struct walker filler;
    struct column keys, values; /* Not yet sent. */
};

static struct snapshot *snapshot_new(const struct postgres_address *address)
{
    struct snapshot *snapshot = NEW(struct snapshot);
    sql_init(&snapshot->sql, address);
    if (address->timeout_ms == 0) snapshot->sql.address.timeout_ms = COMMAND_TIMEOUT_MS;
    snapshot->reading = reading_make(&snapshot->sql);
    return snapshot;
}

static bool hold_still(struct snapshot *snapshot, struct refusal why)
{
    static const struct statement begin = {NULL, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"};
    sql_ask(&snapshot->sql, &begin, NULL);
    struct record server;
    enum server_state state = server_read(snapshot_store(snapshot), STORE_FORMAT, &server);
    return snapshot_held(snapshot, why) && (state != SERVER_NEWER || server_accept(state, why));
}

struct snapshot *snapshot_open(const struct postgres_address *address, struct refusal why)
{
    struct snapshot *snapshot = snapshot_new(address);
    snapshot->sql.only_reads = true;
    if (schema_open(&snapshot->sql, why) && hold_still(snapshot, why)) return snapshot;
    snapshot_close(snapshot);
    return NULL;
}

static bool take_unused(struct sql *sql, struct refusal why)
{
    static const struct statement steps[] = {
        {NULL, "BEGIN"},
        {NULL, "SELECT horizon FROM worldring_pool FOR UPDATE"},
        {NULL, "SELECT FROM worldring_records LIMIT 1"},
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++) sql_add(sql, &steps[i], NULL);
    if (sql_run(sql) != SQL_DONE) return sql_refuse(sql, "lock the database", why);
    if (result_number(sql_rows(sql, 0), 0, 0) == 0 && PQntuples(sql_rows(sql, 1)) == 0) return true;
    return refuse(why, "the database already holds a world: give one that no server has used");
}

struct snapshot *snapshot_begin(const struct postgres_address *address, struct refusal why)
{
    struct snapshot *snapshot = snapshot_new(address);
    if (schema_establish(&snapshot->sql, why) && take_unused(&snapshot->sql, why)) return snapshot;
    snapshot_close(snapshot);
    return NULL;
}

struct store *snapshot_store(struct snapshot *snapshot)
{
    return &snapshot->reading.store;
}

bool snapshot_held(const struct snapshot *snapshot, struct refusal why)
{
    return snapshot->sql.connection || sql_refuse(&snapshot->sql, "read the database", why);
}

static void send_page(struct snapshot *snapshot)
{
    static const struct statement insert = {
        "insert", "INSERT INTO worldring_records SELECT key, value, worldring_seal(key, value)"
                  " FROM unnest($1::bytea[], $2::bytea[]) AS page (key, value)"};
    struct parameters parameters = {0};
    parameter_column(&parameters, &snapshot->keys);
    parameter_column(&parameters, &snapshot->values);
    if (!snapshot->filler.stop)
        snapshot->filler.stop = sql_ask(&snapshot->sql, &insert, &parameters) != SQL_DONE;
    column_clear(&snapshot->keys);
    column_clear(&snapshot->values);
}

static void add_record(struct walker *walker, const struct record *record)
{
    struct snapshot *snapshot = CONTAINER_OF(walker, struct snapshot, filler);
    struct key key = key_of(record);
    uint8_t value[RECORD_BYTES_MAX];
    column_add(&snapshot->keys, raw_key(&key));
    column_add(&snapshot->values, (struct raw){value, record_encode(record, value)});
    if (snapshot->keys.count == PAGE_ROWS) send_page(snapshot);
}

bool snapshot_fill(struct snapshot *snapshot, struct store *from, struct refusal why)
{
    snapshot->filler = (struct walker){.record = add_record};
    walk_store(from, &snapshot->filler);
    send_page(snapshot);
    return !snapshot->filler.stop || sql_refuse(&snapshot->sql, "store the records", why);
}

bool snapshot_keep(struct snapshot *snapshot, uint32_t incarnation, struct refusal why)
{
    static const struct statement mark = {NULL, "UPDATE worldring_pool SET horizon = $1"};
    static const struct statement commit = {NULL, "COMMIT"};
    struct sql *sql = &snapshot->sql;
    if (!snapshot_held(snapshot, why)) return false;
    struct parameters parameters = {0};
    parameter_number(&parameters, incarnation);
    sql_add(sql, &mark, &parameters);
    enum sql_outcome outcome = sql_ask(sql, &commit, NULL);
    if (outcome == SQL_LOST)
        return refuse(why,
                      "the database has either all of the records or none, as worldring verify "
                      "will show: %s",
                      sql->error);
    return outcome == SQL_DONE || sql_refuse(sql, "commit the records", why);
}

void snapshot_close(struct snapshot *snapshot)
{
    sql_free(&snapshot->sql);
    column_free(&snapshot->keys);
    column_free(&snapshot->values);
    free(snapshot);
}
