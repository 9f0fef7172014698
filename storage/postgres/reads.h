/* Gets and scans as statements. */
#pragma once

#include "storage/postgres/sql.h"

/* Adds the one statement that a get or a scan needs. */
void read_add(struct sql *sql, const struct store_request *read);

/* Fills in its reply from that statement's rows. `log` may be NULL. */
void read_answer(struct store_request *read, const PGresult *rows, struct log_port *log);

/* A connection as a store that can only be read, on the caller's thread. It has no ports, needs no
 * closing, and never reconnects. */
struct reading {
    struct store store;
    struct sql *sql;
};

struct reading reading_make(struct sql *sql);
