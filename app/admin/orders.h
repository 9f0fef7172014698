/* The verbs that act on players and on stored characters. docs/support.md has them. */
#pragma once

#include "app/admin/verb.h"
#include "core/admin/decree.h"

/* Ends with NULL. */
extern const struct verb *const orders_verbs[];

/* The rest is for the files of these verbs. */

extern const struct verb verb_players, verb_kick, verb_ban, verb_unban, verb_reset_password,
    verb_character, verb_item;

#define ARGUMENT_CHARACTER                                                                         \
    {                                                                                              \
        "character", ARGUMENT_TEXT, "The character's name", .min = 1, .max = NAME_BYTES_MAX        \
    }

/* orders_decree.c */

/* For the call's `character`, if it has one. Fill it in, and pass it to decree_issue(). */
struct decree *decree_new(const struct call *call, enum decree_type type);

/* Takes the decree, and waits. Returns its answer, which the caller frees, if that is a success. */
struct decree *decree_issue(struct call *call, struct decree *decree);

/* Frees the decree, and returns `result` with what every answer says. */
json_t *decree_conclude(struct decree *decree, json_t *result);

/* Adds "map" and "tile". */
void json_add_location(json_t *object, const struct location *location);

/* In UTC, or "never" for BAN_FOR_GOOD. */
json_t *json_of_time(int64_t wall_ms);

/* orders_players.c */
json_t *json_of_player(const struct player_report *player);

/* orders_reading.c: the store as of one moment, read on the caller's thread. Neither the shards nor
 * their commits wait for it. Once the call has failed, nothing more is found. */
struct reading {
    struct call *call;
    struct store *store;
    struct snapshot *snapshot; /* Of PostgreSQL. */
    uint32_t damaged;          /* Rows that scans have passed over. */
};

bool reading_open(struct reading *reading, struct call *call);

/* Returns whether the call is still sound. */
bool reading_close(struct reading *reading);

bool reading_get(struct reading *reading, struct key key, struct record *row);

/* Visits the rows under a prefix, a page at a time, until `visit` returns false. */
void reading_scan(struct reading *reading, struct key prefix,
                  bool (*visit)(void *context, const struct record *row), void *context);

/* Accounts, items and characters are not keyed by their ids alone, so this scans. */
bool reading_seek(struct reading *reading, enum record_kind kind, uint64_t id, struct record *row);

/* Fails the call if there is none. */
bool reading_character(struct reading *reading, const char *name, struct record *row);
