/* A session's ties to its party and its guild. Only its own requests put a character into a band,
 * so a tie may outlast its membership for a moment, but never lags behind a new one. */
#pragma once

#include "core/band/invitation.h"
#include "core/base/timer.h"
#include "core/mail.h"

struct band;

/* Where a character stands in a band, as of a revision. */
struct standing {
    uint64_t revision;
    struct band_record band;
    enum rank rank;
};

struct tie {
    struct band_record band; /* Its id is 0 for none. These three are as last known. */
    uint64_t revision;
    enum rank rank;

    struct band *copy; /* While the session is connected, in the world and on this shard. */
    struct list in_copy;
    struct session *session;
    bool counted; /* As online, by the band's home. */
    bool doubted; /* Its last copy was in doubt when it left. */

    /* The roster that the client has. Within a revision, members can only go offline. */
    uint64_t told_revision;
    uint32_t told_online_count;

    struct invitation invitation;
};

struct ties {
    struct tie of[BAND_KINDS];
    struct timer eviction;

    /* Before a journey. */
    uint32_t reads_out;
    enum result read_result;
    uint64_t read_at_position; /* Of the bus, on the way into the world. */

    bool asking;
    uint16_t sequence;
    enum band_kind kind;
    struct petition petition;
    uint64_t rested_ms; /* When its allowance of requests is whole again. */
};

/* ties.c */
struct tie *tie_of(struct session *session, enum band_kind kind);

/* Puts the session into a band, or with NULL out of it. */
void tie_set(struct realm *realm, struct session *session, enum band_kind kind,
             const struct standing *standing);

/* The session is in the world on this shard; is about to leave the shard; has lost its client. */
void ties_attach(struct realm *realm, struct session *session);
void ties_detach(struct session *session);
void ties_end(struct realm *realm, struct session *session);

/* The band's copy has a new roster. */
void ties_update(struct realm *realm, struct band *band, const struct roster *old);

/* The session has missed bulletins, from before that position. */
void ties_doubt(struct realm *realm, struct session *session, uint64_t position);

/* Nobody hears what is said after they are out. A band's line bears its speaker's revision, and
 * travels behind the news of that. Where news may have been lost, a line of a later revision than
 * the hearer's is withheld. Lines of other channels are left alone. */
void ties_mark(const struct realm *realm, const struct session *session, struct bulletin *line);
bool ties_withhold(struct realm *realm, const struct session *session, const struct bulletin *line);

/* telling.c: rosters, to the clients of the ties that are attached to a copy. */
void telling_changes(struct realm *realm, struct band *band, const struct roster *old);

/* Tells those who have another roster, or only `one` if that is not NULL. */
void telling_whole(struct realm *realm, struct band *band, struct tie *one);

/* passage.c: what the ties mean for journeys. */

/* For a planned journey. Returns false if it must wait for memberships to be read, after which it
 * is taken up again or refused. It may change the destination. */
bool passage_vet(struct realm *realm, struct session *session);

/* Sends the player out if it is in the dungeon of a party that it is not in. */
void passage_enforce(struct realm *realm, struct session *session);

/* asking.c: a client's requests. */
void asking_request(struct realm *realm, struct session *session, const struct request *request);

/* May free or move the session. */
void asking_ruled(struct realm *realm, struct session *session, const struct mail *mail);
