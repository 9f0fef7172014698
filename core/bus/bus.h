/* A realm's end of the bus: publishing, and a short history for sessions that were away. */
#pragma once

#include "core/base/list.h"
#include "core/bus/bookmark.h"

enum { HISTORY_BULLETINS_MAX = 4096 };

struct realm;
struct session;

struct bus {
    uint32_t out;  /* Published, and not yet back. */
    bool owes_gap; /* One was refused. */
    bool cut_off;  /* The link to the other servers is down. */
    uint64_t position;
    struct tracker tracker;
    struct list history; /* Oldest first. */
    uint32_t history_count;
    struct bulletin forgotten; /* The last to leave the history. */
};

void bus_init(struct realm *realm);
void bus_free(struct realm *realm);

/* It comes back to this realm too, later. Returns false if too many are out; every realm then gets
 * a BULLETIN_GAP in its stead. */
bool bus_publish(struct realm *realm, const struct bulletin *bulletin);

/* Whether there is room for a line of chat. Some is kept back for the other kinds. */
bool bus_takes_chat(const struct realm *realm);

/* Replays to one session what is at or after `position` and, unless that is NULL, not covered by
 * `bookmark`. If some of that is forgotten, a BULLETIN_GAP comes first. */
void bus_catch_up(struct realm *realm, struct session *session, uint64_t position,
                  const struct bookmark *bookmark);

/* Covers what came before `position`. */
struct bookmark bus_bookmark(const struct realm *realm, uint64_t position);

/* kinds.c says who acts on each kind. */
void bulletin_deliver(struct realm *realm, const struct bulletin *bulletin);
void bulletin_replay(struct realm *realm, struct session *session, const struct bulletin *bulletin);
