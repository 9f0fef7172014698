/* One copy of a group at its home: its seats, its expiry, and its stored run. For copies.c. */
#pragma once

#include "core/state.h"

/* The copies of one group for one owner. It exists while it has any. */
struct venue {
    struct list copies; /* Oldest first. */
};

struct copy {
    struct list link; /* In its venue, or once it has ended in the directory's `ending`. */
    struct seat seat; /* What each seat in it says. */
    uint32_t seats_taken;
    bool ended, writing;
    struct timer expiry;

    /* For PLACE_RUN. No seat is granted until the store knows that the run is occupied, so its
     * items are never without a record, and never expire early. */
    int64_t expires_wall_ms;
    int64_t stored_expires_wall_ms;
    uint64_t stored_version;
    ARRAY(struct session_ref) waiters; /* Counted in `seats_taken`. */
    struct mail reset;                 /* The answer to one that is under way. */
};

/* NULL if the owner has no copy of the group. */
struct venue *venue_find(const struct realm *realm, const struct group *group, uint64_t owner);

struct copy *copy_new(struct realm *realm, struct seat seat);
void copy_free(struct copy *copy);

/* Answers the session with MAIL_RESERVED, now or when the store has. */
void copy_take_seat(struct realm *realm, struct copy *copy, struct session_ref session);

/* Ends an empty copy once the store knows, and then posts `answer` with how that went. */
void copy_reset(struct realm *realm, struct copy *copy, const struct mail *answer);

/* Each of these may free the copy. */
void copy_give_seats(struct realm *realm, struct copy *copy, uint32_t seats);
void copy_expire_at(struct realm *realm, struct copy *copy, int64_t wall_ms);
