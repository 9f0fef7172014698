/* The tables and functions that Worldring keeps in a database, which schema.sql defines. */
#pragma once

#include "storage/postgres/sql.h"

enum { SCHEMA_LAYOUT = 1 };

/* Connects, and refuses a database that has no tables of this layout. */
bool schema_open(struct sql *sql, struct refusal why);

/* The same, but makes the tables if there are none. */
bool schema_establish(struct sql *sql, struct refusal why);
