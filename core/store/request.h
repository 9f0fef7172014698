/* Calls to the store and their replies. One object carries both. storage/store.h has the contract.
 */
#pragma once

#include "core/base/memory.h"
#include "core/store/key.h"

enum {
    STORE_BATCH_OPS_MAX = 1024,
    STORE_SCAN_ROWS_MAX = 1024,
    VERSION_ABSENT = 0,
};

enum store_call { STORE_GET, STORE_SCAN, STORE_COMMIT };

enum store_status {
    STORE_OK,
    STORE_NOT_FOUND, /* Get. */
    STORE_CONFLICT,  /* Commit: a key was not at its expected version. */
    STORE_DAMAGED,   /* Get or commit: a record is unreadable, and stays as it is. */
    STORE_DISK_FULL, /* Commit: free space is below the reserve. */
    STORE_FAILED,    /* Any: the store could not do it. A commit that says so was not applied. */
};

enum store_op_kind { STORE_PUT, STORE_DELETE, STORE_EXPECT };

/* Every op is also a precondition: its key is at version `expected`, or VERSION_ABSENT. */
struct store_op {
    enum store_op_kind kind;
    uint64_t expected;
    struct key key;
    struct record record; /* Put. */
};

struct realm;

struct store_request {
    /* Written by the caller. */
    enum store_call call;
    struct key key;    /* Get: the key. Scan: the prefix. */
    struct key after;  /* Scan: only keys above this one. Empty starts at the beginning. */
    uint32_t rows_max; /* Scan: visit at most this many rows, damaged ones included. */
    uint64_t batch_id; /* Commit: unique within an incarnation. */
    bool uses_reserve; /* Commit: a final save or a deletion, let through when space is short. */
    ARRAY(struct store_op) ops; /* Commit. No key twice. */

    /* Written by the store. */
    enum store_status status;
    ARRAY(struct record) rows; /* Get: one. Scan: the sound rows, in key order. */
    ARRAY(struct key) damaged; /* Scan: the rows passed over. */
    bool more;                 /* Scan: rows remain above `last`. */
    struct key last;           /* Scan: the last key visited. */

    struct store_request *next; /* For whoever holds the request, to queue it. */

    /* The store never touches these. */
    void (*done)(struct realm *realm, struct store_request *request);
    void *owner;
    uint64_t submitted_ns; /* For whoever times the store. */
};

/* One shard's end of a store. Only that shard's thread calls it, and no call blocks. */
struct store_port {
    /* Lends the request to the store. The core's limits bound how many are out. */
    void (*submit)(struct store_port *port, struct store_request *request);
    /* Starts what was submitted. Called once a wake, so that a slice's commits form one group. */
    void (*flush)(struct store_port *port);
    /* Returns an answered request, or NULL. */
    struct store_request *(*poll)(struct store_port *port);
};

struct store_request *store_get(struct key key);
struct store_request *store_scan(struct key prefix, uint32_t rows_max);
struct store_request *store_commit(uint64_t batch_id);

void store_put(struct store_request *commit, const struct record *record, uint64_t expected);
void store_delete(struct store_request *commit, struct key key, uint64_t expected);
void store_expect(struct store_request *commit, struct key key, uint64_t expected);

void store_request_free(struct store_request *request);
const char *store_status_name(enum store_status status);
