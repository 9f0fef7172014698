/* Values on their way to and from PostgreSQL, all in its binary form. None ever joins the text of a
 * statement. */
#pragma once

#include <libpq-fe.h>

#include "core/base/buffer.h"
#include "storage/record_format.h"

enum { PARAMETERS_MAX = 16 };

/* A statement's $1, $2 and so on. Zero is none. Bytes and text are only lent. */
struct parameters {
    int count;
    const char *values[PARAMETERS_MAX];
    int sizes[PARAMETERS_MAX];
    uint64_t numbers[PARAMETERS_MAX];
};

void parameter_number(struct parameters *parameters, uint64_t number); /* A bigint. */
void parameter_text(struct parameters *parameters, const char *text);
void parameter_bytes(struct parameters *parameters, struct raw bytes); /* No address is NULL. */

/* A bytea[]. Zero is empty. */
struct column {
    struct buffer encoded;
    uint32_t count;
};

/* Copies the bytes. No address is NULL. */
void column_add(struct column *column, struct raw bytes);
void column_clear(struct column *column);
void column_free(struct column *column);
void parameter_column(struct parameters *parameters, struct column *column);

/* These last as long as the result. A boolean is a number, and NULL is 0 or empty. */
uint64_t result_number(const PGresult *result, int row, int field);
struct raw result_bytes(const PGresult *result, int row, int field);
const char *result_text(const PGresult *result, int row, int field);
