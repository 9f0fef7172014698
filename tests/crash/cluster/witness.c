#include "tests/crash/cluster/witness.h"

#include <libpq-fe.h>
#include <stdio.h>
#include <string.h>

#include "app/embedded.h"
#include "perf/bench/say.h"
#include "tests/crash/census.h"

enum { TRESPASSES_SHOWN_MAX = 20 };
enum { AS_TEXT, AS_BINARY };

extern const struct embedded_file witness_files[];

void witness_hang_up(struct witness *witness)
{
    PQfinish(witness->connection);
    witness->connection = NULL;
}

static PGconn *connection_of(struct witness *witness)
{
    static const char *const keys[] = {"dbname", "connect_timeout", "options", NULL};
    const char *const values[] = {witness->url, "60", "-c statement_timeout=60s", NULL};
    if (!witness->connection) witness->connection = PQconnectdbParams(keys, values, true);
    return witness->connection;
}

/* Returns `result`, or NULL if that is a failure. */
static PGresult *vet(const struct witness *witness, PGresult *result)
{
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) return result;
    const char *cause = PQerrorMessage(witness->connection);
    say("cannot ask PostgreSQL: %.*s", (int)strcspn(cause, "\n"), cause);
    PQclear(result);
    return NULL;
}

static bool run(struct witness *witness, const char *script)
{
    PGresult *result = vet(witness, PQexec(connection_of(witness), script));
    PQclear(result);
    return result != NULL;
}

/* `parameter` may be NULL. */
static PGresult *ask(struct witness *witness, const char *query, const char *parameter, int format)
{
    return vet(witness, PQexecParams(connection_of(witness), query, parameter != NULL, NULL,
                                     &parameter, NULL, NULL, format));
}

bool witness_install(struct witness *witness)
{
    return run(witness, witness_files[0].bytes);
}

bool witness_hear(struct witness *witness)
{
    PGresult *rows =
        ask(witness, "DELETE FROM witness_writes RETURNING writer, key, trespass", NULL, AS_TEXT);
    if (!rows) return false;
    for (int row = 0; row < PQntuples(rows); row++) {
        witness->writes++;
        if (PQgetisnull(rows, row, 2) || ++witness->trespasses > TRESPASSES_SHOWN_MAX) continue;
        say("trespass: incarnation %s wrote %s, and %s", PQgetvalue(rows, row, 0),
            PQgetvalue(rows, row, 1), PQgetvalue(rows, row, 2));
    }
    PQclear(rows);
    return witness->trespasses == 0;
}

static struct raw bytes_at(const PGresult *rows, int row, int column)
{
    return (struct raw){(const uint8_t *)PQgetvalue(rows, row, column),
                        (size_t)PQgetlength(rows, row, column)};
}

bool witness_read_rows(struct witness *witness, census *found)
{
    PGresult *rows = ask(witness, "SELECT key, value FROM worldring_records", NULL, AS_BINARY);
    bool sound = rows != NULL;
    for (int row = 0; sound && row < PQntuples(rows); row++)
        sound = census_add_row(found, bytes_at(rows, row, 0), bytes_at(rows, row, 1));
    PQclear(rows);
    return sound;
}

bool witness_count_leases(struct witness *witness, const char *name, uint32_t *count)
{
    PGresult *rows = ask(witness, "SELECT FROM worldring_leases WHERE name = $1", name, AS_TEXT);
    if (!rows) return false;
    *count = (uint32_t)PQntuples(rows);
    PQclear(rows);
    return true;
}

bool witness_hold_leases(struct witness *witness)
{
    return run(witness, "BEGIN; LOCK TABLE worldring_leases IN SHARE MODE");
}
