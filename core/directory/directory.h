/* One shard's share of the directory. Each account, throttle and set of copies has one home shard,
 * by the hash of its key, which decides for it alone. The `*_tell` functions post to
 * that home from anywhere; those that take mail run there. */
#pragma once

#include "core/base/timer.h"
#include "core/mail.h"
#include "core/store/key.h"

struct bulletin;
struct realm;

enum { QUEUE_SHARD = 0, PACE_PER_S_MAX = 1000 };

struct queue {
    bool shut;
    uint32_t seats;      /* Free, while the door is shut. */
    struct list waiters; /* The front first. The setting `login_queue` bounds them. */
    struct table by_account;
    uint64_t numbers;
    struct timer beat;

    uint32_t *paces_per_s;      /* Each shard's, as last heard. */
    uint64_t credit, credit_ms; /* Thousandths of a login. */

    bool moved; /* Since the last round of telling places began. */
    uint64_t round_ms;
    struct waiter *next_told; /* NULL between rounds. */
    uint32_t next_place;
};

struct overload {
    bool *shards;                    /* Which are overloaded, as last heard. */
    uint64_t strained_ms;            /* When the load was last too high for an overload to end. */
    uint64_t players[2], counted_ms; /* At the last two counts, the older first. */
};

struct patrol {
    struct timer timer;
    struct key after;
    bool at_runs;        /* The claims come first. */
    bool resting, again; /* Between rounds; and whether another is due at once. */
};

struct directory {
    struct table accounts; /* By id. */
    uint32_t unseated;     /* Those of them that seek a seat. */
    uint32_t seats_free;   /* This home's share of the server's seats. */
    bool door_shut;        /* As last heard from the queue. */

    struct queue queue; /* Used on QUEUE_SHARD alone. */
    struct overload overload;

    struct table throttles;

    struct table *venues; /* For each group of the world, by owner. */
    struct table copies;  /* By instance id. */
    struct list ending;   /* Copies that have ended, until the store knows. */

    struct table *claims; /* As `venues`. NULL for a server on its own. */
    uint32_t claims_sought;
    uint64_t pool_fingerprint;
    struct patrol patrol;
    struct list resets;

    struct list sweeps_waiting, sweeps_running;
    uint32_t sweep_count, sweeps_running_count;

    uint32_t *weights; /* Each shard's load, as last heard plus what was sent there since. */
    struct timer report;
};

/* accounts.c: one live session for each account, and the server's seats. */
void accounts_init(struct realm *realm);
void accounts_free(struct realm *realm);
void accounts_tell(struct realm *realm, struct mail mail);
void accounts_claim(struct realm *realm, const struct mail *mail);
void accounts_moved(struct realm *realm, const struct mail *mail);
void accounts_release(struct realm *realm, const struct mail *mail);
void accounts_wanted(struct realm *realm, const struct bulletin *bulletin);
void accounts_sanctioned(struct realm *realm, const struct bulletin *bulletin);
void accounts_seek(struct realm *realm, const struct mail *mail);
void accounts_borrow(struct realm *realm, const struct mail *mail);
void accounts_lent(struct realm *realm, const struct mail *mail);
void accounts_place(struct realm *realm, const struct mail *mail);
void accounts_withdraw(struct realm *realm, const struct mail *mail);
void accounts_shut(struct realm *realm);
void accounts_reopened(struct realm *realm, const struct mail *mail);

static inline uint32_t accounts_share(uint32_t seats, uint32_t shard, uint32_t shards)
{
    return seats / shards + (shard < seats % shards);
}

/* queue.c: the accounts that wait for a seat, or for an overload to end. */
void queue_init(struct realm *realm);
void queue_free(struct realm *realm);
void queue_join(struct realm *realm, const struct mail *mail);
void queue_leave(struct realm *realm, const struct mail *mail);
void queue_seats(struct realm *realm, const struct mail *mail);
void queue_pace(struct realm *realm, const struct mail *mail);

/* overload.c: whether this shard can take more players, and how fast. It has realm_set_load(). */
void overload_init(struct realm *realm);
void overload_free(struct realm *realm);
void overload_report(struct realm *realm);
void overload_heard(struct realm *realm, const struct mail *mail);

/* throttles.c: failed logins, by name and by address. */
void throttles_free(struct realm *realm);
void throttles_tell(struct realm *realm, struct mail mail);
void throttles_attempt(struct realm *realm, const struct mail *mail);
void throttles_charge(struct realm *realm, const struct mail *mail);

/* copies.c: which copies of each group exist, who has a seat in them, and when they end. */
void copies_init(struct realm *realm, const struct record *runs, uint32_t run_count);
void copies_free(struct realm *realm);
uint32_t copies_home(const struct realm *realm, const char *group, uint64_t owner);
void copies_reserve(struct realm *realm, const struct mail *mail);
void copies_vacate(struct realm *realm, const struct mail *mail);
void copies_reset(struct realm *realm, const struct mail *mail);
void copies_reparty(struct realm *realm, const struct mail *mail);

/* From now on each copy that is empty is left to other servers. */
void copies_stop(struct realm *realm);

/* Gives a seat back, from any shard, and clears it. Does nothing to one that is clear. */
void seat_vacate(struct realm *realm, struct seat *seat);

/* From any shard, so that the rest of a party can follow its player into a town. */
void seat_set_party(struct realm *realm, struct seat *seat, uint64_t party);

/* claims.c: which server of a pool has a copy. */
void claims_free(struct realm *realm);
void claims_adopt(struct realm *realm, const struct mail *mail);
void claims_closed(struct realm *realm, const struct mail *mail);
void claims_heard(struct realm *realm, const struct bulletin *bulletin);

/* heirs.c: which server takes what nobody is asking for. */
struct share {
    uint32_t rank, heirs; /* This server's turn, out of so many. */
};

struct share heirs_share(const struct realm *realm);
void heirs_review(struct realm *realm); /* With each look at the pool. */

/* patrol.c: finds what servers that are gone have left. */
void patrol_init(struct realm *realm);
void patrol_begin(struct realm *realm);

/* resets.c: resets a run that is not on this server, and then posts `answer`. */
void resets_begin(struct realm *realm, const struct mail *answer);
void resets_free(struct realm *realm);

/* sweeps.c: deletes an ended run's items, and last its record. */
void sweeps_init(struct realm *realm);
void sweeps_free(struct realm *realm);
void sweeps_add(struct realm *realm, const struct record *run);

/* balance.c: which shard a new copy goes to. */
void balance_init(struct realm *realm);
void balance_free(struct realm *realm);
void balance_changed(struct realm *realm);
void balance_heard(struct realm *realm, const struct mail *mail);
uint64_t balance_new_id(struct realm *realm);
void balance_expect_player(struct realm *realm, uint64_t instance);
