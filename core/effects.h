/* What the core wants done. The caller carries the effects out in order and empties the list after
 * every call into the core, and makes no such call meanwhile. */
#pragma once

#include <stdatomic.h>

#include "core/base/log.h"
#include "core/bus/bulletin.h"
#include "core/mail.h"
#include "core/protocol/message.h"
#include "core/store/request.h"

enum { LOG_LINE_BYTES_MAX = 511 };

struct conn; /* The caller's. The core only hands it back. */

/* A password to hash, or to compare with `hash`. Lent out like a store request. */
struct hash_job {
    bool compare;
    atomic_bool abandoned; /* Set while the job is out. Then RESULT_BUSY will do, with no work. */
    char password[PASSWORD_BYTES_MAX + 1];
    char hash[PASSWORD_HASH_BYTES_MAX + 1]; /* Empty matches nothing, and takes as long. */
    enum result result; /* RESULT_OK, RESULT_BAD_CREDENTIALS, or RESULT_BUSY if out of memory. */
};

/* One shard's end of the hashing threads. Neither call blocks. */
struct hash_port {
    void (*submit)(struct hash_port *port, struct hash_job *job);
    struct hash_job *(*poll)(struct hash_port *port);
};

enum effect_type {
    EFFECT_SEND,       /* `message` to `conn`. */
    EFFECT_BROADCAST,  /* `message` to some of `recipients`, with their next frames. */
    EFFECT_MULTICAST,  /* The same, and to those that are behind too. */
    EFFECT_STEPPED,    /* `instance` has published a step: its viewers are due their frames. */
    EFFECT_IDENTIFIED, /* `conn` has logged in, or waits in the login queue. */
    EFFECT_CLOSE,      /* `conn`, for `reason`. Its session is gone. */
    EFFECT_MAIL,       /* `mail` to `shard`. With a `conn`, the connection goes along. */
    EFFECT_PUBLISH,    /* `bulletin`. It must come back through realm_bulletin(). */
    EFFECT_ANSWER,     /* `decree` has its answer, and is the caller's again. */
    EFFECT_STORE,
    EFFECT_HASH,
    EFFECT_LOG,
};

struct effect {
    enum effect_type type;
    struct conn *conn;
    union {
        struct {
            struct message message;
            uint32_t first_recipient, recipient_count;
            bool has_scene; /* It only shows something that happened in the sector `scene`. */
            struct cell scene;
        };
        struct instance *instance;
        struct {
            enum close_reason reason;
            char detail[TITLE_BYTES_MAX + 1]; /* Empty for the reason's usual one. */
        };
        struct decree *decree;
        struct {
            uint32_t shard;
            struct mail mail;
        };
        struct bulletin bulletin;
        struct store_request *store;
        struct hash_job *hash;
        struct {
            enum log_level level;
            char line[LOG_LINE_BYTES_MAX + 1];
        };
    };
};

/* Bounded by what one call can cause: a few effects for each entity or stored run, and what the
 * budgets of scripts allow. */
struct effects {
    ARRAY(struct effect) list;
    ARRAY(struct conn *) recipients;
};
