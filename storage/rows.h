/* What a get, a scan and a commit mean, over any sorted map from bytes to bytes. The stores add
 * order, time and durability. */
#pragma once

#include "core/base/log.h"
#include "storage/record_format.h"
#include "storage/store.h"

/* Used by one thread at a time. */
struct rows {
    /* STORE_OK, NOT_FOUND, DAMAGED or FAILED. `value` lasts until the next call. */
    enum store_status (*read)(struct rows *rows, const struct key *key, struct raw *value);
    /* Gives rows_visit() each row from `start` upwards, until that returns false. */
    enum store_status (*walk)(struct rows *rows, const struct key *start,
                              struct store_request *scan);
    void (*put)(struct rows *rows, const struct key *key, struct raw value);
    void (*erase)(struct rows *rows, const struct key *key);
    struct log_port *log; /* May be NULL. */
};

/* Fills in the request's reply, and applies it if it is a commit that may be. */
void rows_answer(struct rows *rows, struct store_request *request);

/* Fills in a reply that is only a status. */
void rows_refuse(struct store_request *request, enum store_status status);

/* For `walk`. Returns whether the scan wants another row. */
bool rows_visit(struct rows *rows, struct store_request *scan, struct raw key, struct raw value);

bool rows_peek(struct rows *rows, const struct key *key, struct buffer *value);

/* Whether a record that was read is sound, and whether one that is to be put is valid. These log
 * the reason if not, and use no other member of `rows`. */
bool rows_accept(struct rows *rows, const struct key *key, enum record_health health);
bool rows_accept_op(struct rows *rows, const struct store_op *op);

/* Logs an error about one row, with its key in hex. */
void rows_report(struct rows *rows, const struct key *key, const char *trouble);
