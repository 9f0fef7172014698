/* A decree under way. It stays on the shard that took it, and awaits one answer at a time.
 *
 * It locks nothing. An attempt reads, and commits on condition that what it read still stands. If
 * it does not, or the player is in no state to be dealt with, another attempt follows a pause. */
#pragma once

#include "core/admin/decree.h"
#include "core/session/flow.h"

struct proceeding {
    struct list link;
    struct decree *decree;
    uint32_t shard;
    uint64_t deadline_ms;
    struct timer pause;
    uint32_t pause_ms;

    /* What the decree's text stands for. */
    struct whereabouts to;
    const struct item_type *item_type;
    char folded[FOLDED_BYTES_MAX + 1];

    /* As this attempt has read them. The row is the account if the decree names that, and else the
     * character. */
    struct record row;
    struct hold hold;

    /* For an edit. */
    struct store_request *batch;
    uint64_t bands[BAND_KINDS]; /* Still to be read. */
    struct bulletin news[BAND_KINDS];
    uint32_t band_count, news_count;
};

/* decree.c. Each of the first three frees the proceeding, but for a conflict, which is retried. */
void decree_done(struct realm *realm, struct proceeding *proceeding);
__attribute__((format(printf, 4, 5))) void decree_answer(struct realm *realm,
                                                         struct proceeding *proceeding,
                                                         enum result result, const char *remark,
                                                         ...);
void decree_fail(struct realm *realm, struct proceeding *proceeding, enum store_status status);

/* Calls `fire` a little later. False if the decree has waited long enough. */
bool decree_pause(struct realm *realm, struct proceeding *proceeding,
                  void (*fire)(void *realm, struct timer *timer));

/* Begins another attempt after a pause, or else refuses. */
void decree_retry(struct realm *realm, struct proceeding *proceeding);

/* A session's word on a visit. */
void decree_reported(struct realm *realm, const struct mail *mail);

void decrees_free(struct realm *realm);

/* Says in the answer who has the player in play. 0 is nobody. */
void decree_note_server(const struct realm *realm, struct decree *decree, uint32_t incarnation);

static inline bool hold_is_live(const struct realm *realm, struct hold hold)
{
    return hold.incarnation && !realm_is_gone(realm, hold.incarnation);
}

/* terms.c: checks what needs no store, and works out what the text stands for. Returns false,
 * having answered, if the decree is refused. */
bool terms_accept(struct realm *realm, struct proceeding *proceeding);

/* ousting.c: stores a sanction, and waits until the account is out of play. Then a decree of an
 * account is answered, and one of a character is tried again. */
void ousting_begin(struct realm *realm, struct proceeding *proceeding);

/* edit.c: changes a character that no session has. */
void edit_begin(struct realm *realm, struct proceeding *proceeding);
void edit_forget(struct proceeding *proceeding);

/* visit.c: on the shard of the session that has the account. */
void visit_session(struct realm *realm, const struct mail *mail);

/* The session's journey has been stored, or has come to nothing. */
void visit_journey_ended(struct realm *realm, struct session *session, enum result result);

/* grant.c: what a grant does to a bag. Note it once its stacks have their ids. */
struct deal *grant_plan(const struct proceeding *proceeding, struct player *player);
void grant_note(struct decree *decree, const struct deal *deal);
void grant_refuse_full(struct realm *realm, struct proceeding *proceeding);
