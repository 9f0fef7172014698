#include "storage/postgres/schema.h"

#include "storage/migration.h"

_Static_assert(KEY_BYTES_MAX == 143, "as in schema.sql");

/* schema.sql, as one statement. The build makes it. */
extern const char schema_text[];

enum { POSTGRES_VERSION_MIN = 14 };

enum schema_state { SCHEMA_SOUND, SCHEMA_ABSENT, SCHEMA_UNUSABLE };

static bool connect_to_database(struct sql *sql, struct refusal why)
{
    if (!sql_connect(sql)) return sql_refuse(sql, "connect to PostgreSQL", why);
    int version = PQserverVersion(sql->connection) / 10000;
    return version >= POSTGRES_VERSION_MIN ||
           refuse(why, "PostgreSQL %d is too old: it must be %d or later", version,
                  POSTGRES_VERSION_MIN);
}

/* Leaves `why` alone if the tables are absent. */
static enum schema_state look(struct sql *sql, struct refusal why)
{
    static const struct statement find = {NULL, "SELECT to_regclass('worldring_pool') IS NOT NULL"};
    static const struct statement read = {NULL, "SELECT layout FROM worldring_pool"};
    if (!connect_to_database(sql, why)) return SCHEMA_UNUSABLE;
    bool asked = sql_ask(sql, &find, NULL) == SQL_DONE;
    if (asked && !result_number(sql_rows(sql, 0), 0, 0)) return SCHEMA_ABSENT;
    if (!asked || sql_ask(sql, &read, NULL) != SQL_DONE) {
        sql_refuse(sql, "read the database", why);
        return SCHEMA_UNUSABLE;
    }
    uint64_t layout = result_number(sql_rows(sql, 0), 0, 0);
    if (layout == SCHEMA_LAYOUT) return SCHEMA_SOUND;
    if (layout > SCHEMA_LAYOUT)
        refuse_newer(why, "the database");
    else
        refuse(why, "the table worldring_pool is damaged: restore the database from a backup");
    return SCHEMA_UNUSABLE;
}

bool schema_open(struct sql *sql, struct refusal why)
{
    enum schema_state state = look(sql, why);
    if (state == SCHEMA_ABSENT) return refuse(why, "the database holds no Worldring store");
    return state == SCHEMA_SOUND;
}

bool schema_establish(struct sql *sql, struct refusal why)
{
    enum schema_state state = look(sql, why);
    if (state != SCHEMA_ABSENT) return state == SCHEMA_SOUND;
    if (sql_ask(sql, &(struct statement){NULL, schema_text}, NULL) == SQL_DONE) return true;

    /* Another server may have made them first. */
    sql_refuse(sql, "make the tables in PostgreSQL", why);
    return look(sql, why) == SCHEMA_SOUND;
}
