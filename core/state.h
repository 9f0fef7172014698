/* The inside of a realm, and the ways out of it. For core/ alone. */
#pragma once

#include "core/base/id.h"
#include "core/base/pool.h"
#include "core/bus/bus.h"
#include "core/chat/hearing.h"
#include "core/chat/mutes.h"
#include "core/chat/speech.h"
#include "core/directory/directory.h"
#include "core/instance/routes.h"
#include "core/instance/sites.h"
#include "core/realm.h"
#include "core/session/departures.h"

struct realm {
    const struct world *world;
    const struct settings *settings;
    uint32_t shard, shards, incarnation;
    struct moment now;
    bool stopping; /* Also while draining. */
    bool draining; /* Its players are being handed to other servers. */

    enum server_role role;
    bool pooled;             /* It has been given a pool. Until then every other server is gone. */
    struct server_pool pool; /* It need not have this server in it. */
    struct departures departures;

    struct effects *effects;
    struct id_source ids;
    uint64_t serials;
    struct random random;
    struct realm_stats stats;

    struct table sessions; /* By id. */
    uint32_t password_logins;
    struct sites sites;
    struct routes routes;
    struct scripts *scripts; /* NULL while the world has none. */
    uint64_t hooks;          /* A bit for each that has a handler. */
    struct directory directory;
    struct table bands; /* By id. */
    struct bus bus;
    struct hearing hearing;
    struct mutes mutes;
    struct list decrees; /* Their proceedings. */
    uint32_t decree_count;
    struct wheel wheel; /* Its timers are called with the realm. */
};

/* As pool_is_gone(). A server is never gone to itself. */
static inline bool realm_is_gone(const struct realm *realm, uint32_t incarnation)
{
    return incarnation != realm->incarnation &&
           (!realm->pooled || pool_is_gone(&realm->pool, incarnation));
}

/* Returns a zeroed effect to fill in, good until the next. */
struct effect *realm_emit(struct realm *realm, enum effect_type type, struct conn *conn);

void realm_post(struct realm *realm, uint32_t shard, struct mail mail);

/* `done` is called with the answer, after which the request is freed. */
void realm_store(struct realm *realm, struct store_request *request,
                 void (*done)(struct realm *realm, struct store_request *request), void *owner);

/* Numbers a session or a batch, uniquely within this incarnation, without using up an id. */
uint64_t realm_serial(struct realm *realm);

struct store_request *realm_batch(struct realm *realm);

__attribute__((format(printf, 3, 4))) void realm_log(struct realm *realm, enum log_level level,
                                                     const char *format, ...);

static inline void realm_arm(struct realm *realm, struct timer *timer, uint64_t delay_ms,
                             void (*fire)(void *realm, struct timer *timer))
{
    timer->fire = fire;
    wheel_arm(&realm->wheel, timer, realm->now.ms + delay_ms);
}

/* What a client is told of a store's answer. */
enum result result_of(enum store_status status);
