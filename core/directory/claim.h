/* In a pool, the right to a copy whose ground another server could want too: an open map, a town's
 * standing copy, a house, or a run. A server on its own has every right, and no claims. */
#pragma once

#include "core/directory/copy.h"

enum claim_state {
    CLAIM_ABROAD,  /* Not this server's. */
    CLAIM_SEEKING, /* It is being read or taken, or its runs are being read. */
    CLAIM_HELD,    /* It has its copy. */
    CLAIM_CLOSING, /* That has ended. A next one begins with a new claim, and so with the store. */
};

/* A reservation that waits for a claim. */
struct applicant {
    struct mail mail;
    uint64_t since_ms;
    bool delayed; /* By another server. */
};

/* At the home of its copy. One for a standing copy lasts as long as the realm. */
struct claim {
    const struct group *group;
    uint64_t owner; /* As in its record. */
    enum claim_state state;
    uint64_t version; /* Of the record, while that names this server. */
    struct copy *copy;
    uint32_t loose_ends; /* While closing: the copy's last commit, and its instances. */
    ARRAY(struct applicant) applicants; /* A session has one at most. */
    struct timer retry;
    bool troubled; /* A failure has been logged, and nothing has worked since. */

    /* For a standing copy. */
    uint32_t holder;      /* Another server, as last read; or 0. */
    uint32_t vacant_for;  /* Reads in a row that found none. */
    bool heir, may_yield; /* See heirs.c. */
};

static inline bool claims_needed(const struct realm *realm)
{
    return realm->directory.claims != NULL;
}

/* NULL if there is none. */
struct claim *claim_find(const struct realm *realm, const struct group *group, uint64_t owner);
struct claim *claim_new(struct realm *realm, const struct group *group, uint64_t owner);

/* Reads one that is abroad, and takes it if it is free and wanted. */
void claim_seek(struct realm *realm, struct claim *claim);

/* Keeps a reservation until it is known where its copy is. False if it can have a seat now. */
bool claims_detain(struct realm *realm, const struct mail *mail);

/* Its copy has been retired, and later freed. */
void claim_close(struct claim *claim);
void claim_loosen(struct realm *realm, struct claim *claim);

void claims_stop(struct realm *realm);
