/* One copy of a group at its home: its seats, its expiry, and its stored run. For this folder. */
#pragma once

#include "core/state.h"

/* The expiry of a run that has been reset: past, by any server's clock. */
enum { RUN_RESET_WALL_MS = 1 };

/* How long a run outlasts a server that hands its players on, whatever its expiry. */
enum { RUN_HANDOVER_MS = 30000 };

/* The copies of one group for one owner. It exists while it has any. */
struct venue {
    struct list copies; /* Oldest first. */
};

/* Word of a seat may come from two shards, out of order, so this can be below zero for a moment. */
struct party_seats {
    uint64_t party;
    int32_t seats;
};

struct copy {
    struct list link; /* In its venue, or once it has ended in the directory's `ending`. */
    struct seat seat; /* What each seat in it says. */
    uint32_t seats_taken;
    ARRAY(struct party_seats) parties; /* In a town. */
    struct claim *claim;               /* May be NULL. */
    uint64_t forerunner; /* The copy of a draining server whose players it was made for, or 0. */
    bool ended, writing;
    bool let_go; /* It ends once it is empty and stored, and its run stays. */
    struct timer expiry;

    /* For PLACE_RUN. No seat is granted until the store knows that the run is occupied, so its
     * items are never without a record, and never expire early. */
    int64_t expires_wall_ms;
    int64_t stored_expires_wall_ms;
    uint64_t stored_version;
    ARRAY(struct mail) waiters; /* Reservations. Counted in `seats_taken`. */
    struct mail reset;          /* The answer to one that is under way. */
};

/* NULL if the owner has no copy of the group. */
struct venue *venue_find(const struct realm *realm, const struct group *group, uint64_t owner);

static inline struct copy *venue_oldest(const struct venue *venue)
{
    return CONTAINER_OF(venue->copies.next, struct copy, link);
}

/* Of copies.c. These ask no claim. */
struct copy *copies_open_standing(struct realm *realm, const struct group *group);
void copies_restore(struct realm *realm, const struct record *record);
void copies_seat(struct realm *realm, const struct mail *mail);
bool copies_have_runs(const struct group *group, uint64_t owner); /* Takes NULL. */
bool copies_have_room(const struct realm *realm);

struct copy *copy_new(struct realm *realm, struct seat seat);
void copy_free(struct copy *copy);

/* Answers the session with MAIL_RESERVED, now or when the store has. */
void copy_take_seat(struct realm *realm, struct copy *copy, const struct mail *reservation);

void copy_count_party(struct copy *copy, uint64_t party, int32_t seats);
int32_t copy_party_seats(const struct copy *copy, uint64_t party);

/* Ends an empty copy once the store knows, and then posts `answer` with how that went. */
void copy_reset(struct realm *realm, struct copy *copy, const struct mail *answer);

/* Each of these may free the copy. */
void copy_give_seats(struct realm *realm, struct copy *copy, uint32_t seats);
void copy_let_go(struct realm *realm, struct copy *copy);
void copy_expire_at(struct realm *realm, struct copy *copy, int64_t wall_ms);
