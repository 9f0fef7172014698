/* The format of a whole store, which its server record holds, and the way from each to the next. */
#pragma once

#include "storage/refuse.h"
#include "storage/store.h"

enum { STORE_FORMAT = 1, MIGRATION_OPS_PER_ROW_MAX = 7 };

/* How a store comes to one format from the one before. */
struct migration {
    const char *prefix; /* Of the keys to visit; "" is all. */
    /* Adds to `commit` what becomes of one sound row. Rows share a commit, so no two may touch the
     * same key. A row that is put under a later key of the prefix may be visited in its turn. NULL
     * if no row changes, as when a format only adds a kind of record. */
    void (*rewrite)(const struct record *row, struct store_request *commit);
};

/* This release's steps, each at the number of the format that it leads to. */
extern const struct migration migrations[STORE_FORMAT + 1];

enum server_state { SERVER_SOUND, SERVER_ABSENT, SERVER_DAMAGED, SERVER_UNREAD, SERVER_NEWER };

/* Reads the server record, as a release whose format is `format`. If there is no sound one,
 * `server` is a new store's, at VERSION_ABSENT. */
enum server_state server_read(struct store *store, uint16_t format, struct record *server);

/* Whether a server can start in that state. */
bool server_accept(enum server_state state, struct refusal why);

/* Says that `what` is from a later release. */
bool refuse_newer(struct refusal why, const char *what);

/* Brings the store, and `server` as it was read, to `format`. Each page of rows is one commit
 * together with the progress, so after a crash or a refusal the next call goes on from there. */
bool migrate(struct store *store, struct record *server, const struct migration *steps,
             uint16_t format, struct refusal why);
