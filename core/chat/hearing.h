/* Who hears which lines. A session is *present* while it is connected, in the world and on this
 * shard. Otherwise it remembers where it stopped, and catches up when it is present again. */
#pragma once

#include "core/base/list.h"
#include "core/base/table.h"
#include "core/bus/bookmark.h"

struct realm;
struct session;

enum { TUNINGS = 2 }; /* The party's channel, and the guild's. */

/* A session's part. */
struct hearer {
    bool present;
    uint64_t position;         /* While away, the first that it has not had. 0 is none. */
    struct bookmark *bookmark; /* What it had on the server that it came from, or NULL. */
    struct tuning {
        uint64_t audience;
        struct list in_circle;
        struct session *session;
    } tunings[TUNINGS];
};

/* A realm's part: those who are present. */
struct hearing {
    struct table by_character;
    struct table circles[TUNINGS]; /* By party, and by guild. */
};

void hearing_free(struct realm *realm);

/* Each does nothing if the session already is as it would make it. */
void hearing_begin(struct realm *realm, struct session *session);
void hearing_pause(struct realm *realm, struct session *session);

/* Pauses, for a session that leaves for another server and awaits nothing. It takes no more lines
 * from its client either. If it stays after all, hearing_begin() undoes this. */
struct bookmark hearing_depart(struct realm *realm, struct session *session);

/* For a session that comes from another server, before it enters the world. */
void hearing_inherit(struct realm *realm, struct session *session, const struct bookmark *bookmark);

/* For a session that is entering the world. Unless it has further back to catch up from, it will
 * catch up from now. If it does not get in, hearing_forget() undoes either. */
void hearing_expect(const struct realm *realm, struct session *session);
void hearing_forget(struct session *session);

/* From now on the session hears, and speaks on, this party's or this guild's channel. 0 is none.
 * It may be present or not. */
void hearing_tune(struct realm *realm, struct session *session, enum channel channel,
                  uint64_t audience);
uint64_t hearing_tuned(const struct session *session, enum channel channel);

/* NULL unless it is present. */
struct session *hearing_find(const struct realm *realm, uint64_t character);

/* Calls `visit` with each present session that is tuned to the audience. It may retune that one. */
void hearing_each(struct realm *realm, enum channel channel, uint64_t audience,
                  void (*visit)(struct realm *realm, struct session *session, void *context),
                  void *context);

void hearing_deliver(struct realm *realm, const struct bulletin *line);
void hearing_replay(struct realm *realm, struct session *session, const struct bulletin *line);
