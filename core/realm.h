/* One shard's part of the game, as a state machine: its sessions, its instances and its share of
 * the directory. Touched by one thread. Every call may add to the effects given at creation. */
#pragma once

#include "core/effects.h"
#include "core/pool.h"
#include "core/settings.h"
#include "core/stats.h"

struct realm;

/* The pointers must outlive the realm. */
struct realm_options {
    const struct world *world;
    const struct settings *settings;
    uint32_t shard, shards, incarnation;
    uint64_t seed;
    const struct record *runs; /* Every stored run. A realm re-arms those whose home it is. */
    uint32_t run_count;
    enum server_role role;
    const struct server_pool *pool; /* The first, which is copied. NULL for a server on its own. */
};

struct realm *realm_new(const struct realm_options *options, struct moment now,
                        struct effects *effects);

/* Saves nothing. The store and the hashing threads must be done with what they were lent. */
void realm_free(struct realm *realm);

/* The time of the calls that follow. Its `ms` never goes back. */
void realm_set_time(struct realm *realm, struct moment now);

/* How near the shard is to letting its tick slip, from 0 to LOAD_FULL. Call it often: while the
 * shard has players, several times a second. */
enum { LOAD_FULL = 1000 };
void realm_set_load(struct realm *realm, uint32_t permille);

/* Copies the pool. Each must have been read after the one before it. */
void realm_set_pool(struct realm *realm, const struct server_pool *pool);

/* Runs one thing that is due, such as an instance's step. Returns false when nothing is. */
bool realm_run_timer(struct realm *realm);
uint64_t realm_next_timer_ms(const struct realm *realm);

/* Whether it must be woken every slice: an instance is stepping, or an overload has yet to end. */
bool realm_active(const struct realm *realm);

void realm_mail(struct realm *realm, const struct mail *mail);

/* The next of the server's stream. Give all that there are before a MAIL_TRAVELLER, and before the
 * store's answers, so that no session is ahead of its realm. */
void realm_bulletin(struct realm *realm, const struct bulletin *bulletin);

void realm_stored(struct realm *realm, struct store_request *request);
void realm_hashed(struct realm *realm, struct hash_job *job);

/* Replaces the scripts, with players connected. The sources are only borrowed. If they fail to
 * load, that is logged and the old ones stay. */
bool realm_reload(struct realm *realm, const struct sources *sources);

/* Ends every session, now and as it arrives. Go on feeding the realm until all are drained. */
void realm_stop(struct realm *realm);

/* As realm_stop(), but players are handed to other servers, a few at a time, if there are any. A
 * later realm_stop() ends those that are left. */
void realm_drain(struct realm *realm);
bool realm_drained(const struct realm *realm);

/* The accounts whose home it is that have a seat or wait for one. */
uint32_t realm_population(const struct realm *realm);

/* Both walk every sector. On a cut map each counts in its home zone, with all that is in it. */
struct realm_stats realm_stats(const struct realm *realm);
void realm_each_sector(const struct realm *realm,
                       void (*visit)(void *context, const struct sector_stats *sector),
                       void *context);
