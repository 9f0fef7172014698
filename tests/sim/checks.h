/* What must hold. Each file of checks/ is one `struct check`, and checks.c lists them. A check that
 * finds a fault ends the run with REQUIRE(). */
#pragma once

#include "core/session/flow.h"
#include "tests/sim/ledger.h"
#include "tests/sim/plans.h"
#include "tests/sim/sim.h"

enum { CENSUS_MS = 100 };

struct client;
struct wr_event;

struct commit {
    const struct rig *server;
    uint32_t shard;
    const struct store_request *request;
    struct plan *plan;              /* NULL unless it is a deal's. */
    const struct rewrite *rewrites; /* Once it is durable. The ledger already has them. */
    uint32_t count;
};

/* The session that this commit lets into the world by taking its account's hold, or NULL. */
const struct session *commit_entrant(const struct commit *commit);

/* All that a live server has in memory, between two slices. */
struct census {
    const struct rig *server;
    uint64_t number;                    /* From 1. The servers share it within a slice. */
    bool regular;                       /* It is one of the ten a second. */
    ARRAY(struct session *) sessions;   /* Those on their way to another shard included. */
    ARRAY(struct conn *) conns;         /* Likewise. */
    ARRAY(struct instance *) instances; /* Zones, and those with players or deals. */
};

/* Any member may be NULL. */
struct check {
    void (*submitted)(const struct commit *commit);
    void (*durable)(const struct commit *commit);
    void (*refused)(const struct commit *commit);

    /* After each slice in which mail or an answer arrived, and ten times a second. */
    void (*census)(const struct census *census);

    /* As the core makes a message for one session, and as the session's client gets any. */
    void (*told)(const struct realm *realm, const struct session *session,
                 const struct message *message);
    void (*heard)(struct client *client, const struct wr_event *event);

    /* Once the faults have stopped, of a client in the world that stands still: NULL if it knows
     * what it should, or else what is amiss. It is asked until the answer is NULL, or time is up.
     */
    const char *(*unsettled)(const struct client *client);

    /* Likewise of each server, once the clients have gone and every timer has had its time. */
    const char *(*unrested)(const struct rig *server);

    void (*forget)(const struct rig *server); /* It has ended. */
    void (*free)(void);                       /* So has the run. */
};

extern const struct check owners_check, items_check, goods_check, promises_check, views_check,
    creatures_check, caps_check, pools_check, leases_check, tokens_check, bands_check, chat_check,
    crossings_check, reflections_check, sectors_check, seams_check, earshot_check, decrees_check;

/* In its present stay. */
bool chat_has_heard(uint64_t character, uint32_t line);

void checks_submitted(const struct commit *commit);
void checks_durable(const struct commit *commit);
void checks_refused(const struct commit *commit);
void checks_take_census(void); /* Of the servers that are due one. */
void checks_heard(struct client *client, const struct wr_event *event);
const char *checks_unsettled(const struct client *client);
const char *checks_unrested(void);
void checks_forget(const struct rig *server);
void checks_free(void);

/* Sets `instance`, a declared pointer, to each of a realm's. */
#define INSTANCE_EACH(instance, realm)                                                             \
    TABLE_EACH (instance, &(realm)->sites.by_id)                                                   \
        for (; instance; (instance) = (instance)->next_floor)

/* The session that plays a client's character, or NULL. */
const struct session *session_of_client(const struct client *client);
