/* One connection to PostgreSQL, in pipeline mode, for one thread at a time. Statements are added,
 * and then run together in one round trip, as one transaction unless one of them begins its own. */
#pragma once

#include <stdatomic.h>

#include "storage/postgres.h"
#include "storage/postgres/values.h"

enum { SQL_ERROR_BYTES = 512, SQL_NAME_BYTES = 64, SQL_PREPARED_MAX = 8 };

struct statement {
    const char *name; /* Under which it is prepared on first use. NULL for one that is rare. */
    const char *text;
};

/* All but the first close the connection. */
enum sql_outcome {
    SQL_DONE,
    SQL_BUSY,    /* Rolled back, for a reason that passes, such as a lock. */
    SQL_FULL,    /* Rolled back, for lack of disk. */
    SQL_REFUSED, /* Rolled back, for any other reason. */
    SQL_LOST,    /* Whether it was committed is unknown. */
};

struct sql {
    /* These three may be set after sql_init(). */
    char name[SQL_NAME_BYTES]; /* What pg_stat_activity shows. */
    bool only_reads;           /* So a standby will do. */
    const atomic_bool *cancel; /* Once true, waits end as SQL_LOST. */

    struct postgres_address address; /* Its strings are copies. */
    PGconn *connection;              /* NULL while there is none. */
    const struct statement *prepared[SQL_PREPARED_MAX];
    ARRAY(PGresult *) results;
    bool unsent;                 /* A statement could not be added. */
    char error[SQL_ERROR_BYTES]; /* The last failure, as one printable line. */
};

void sql_init(struct sql *sql, const struct postgres_address *address);
void sql_free(struct sql *sql);

/* Whether there is a connection, and nothing has been heard of its end. */
bool sql_connected(struct sql *sql);

/* Replaces any connection. */
bool sql_connect(struct sql *sql);
void sql_disconnect(struct sql *sql);

/* Needs a connection. `parameters` may be NULL. */
void sql_add(struct sql *sql, const struct statement *statement,
             const struct parameters *parameters);
enum sql_outcome sql_run(struct sql *sql);

/* Adds one statement, and runs. */
enum sql_outcome sql_ask(struct sql *sql, const struct statement *statement,
                         const struct parameters *parameters);

/* The rows of the last run's `index`th statement that gives rows, until the next run. NULL if the
 * run failed before that. */
const PGresult *sql_rows(const struct sql *sql, uint32_t index);

/* Says `what` could not be done, and why. Returns false. */
bool sql_refuse(const struct sql *sql, const char *what, struct refusal why);
