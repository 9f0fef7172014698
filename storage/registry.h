/* Which servers there are: their leases, in PostgreSQL. A server can commit for as long as its
 * lease's row exists, and never after. Leases run on the database's clock.
 *
 * A server starts with registry_join(), postgres_open() and boot_joined(). It then calls
 * registry_renew() and registry_poll() at least four times a lease, and ends by closing its store
 * and calling registry_leave().
 *
 * One thread at a time may use a registry. Calls block, for a few seconds at most once it has
 * joined, and reconnect by themselves. */
#pragma once

#include "core/pool.h"
#include "storage/postgres.h"

struct registry;

struct registry_options {
    struct postgres_address address;
    bool is_login;    /* It has a lease, but is no member. Only its lease and protocol count. */
    const char *name; /* Printable, and not empty. */
    const char *host; /* With `port`, where clients reach it. */
    uint16_t port;
    uint32_t capacity;    /* In players. */
    uint32_t servers_max; /* Game servers in the pool, with this one. */
    uint32_t protocol;    /* PROTOCOL_VERSION. */
    uint32_t lease_ms;
    struct log_port *log; /* May be NULL. */
};

/* Makes the tables in a new database. Then takes the next incarnation and a lease, as a member that
 * is starting. A server with the same name and address is replaced at once if it has no connection
 * to the database. Any other lease that is in the way is given its time to run out, unless it is
 * renewed. NULL, with one plain line in `error`. */
struct registry *registry_join(const struct registry_options *options, char *error,
                               size_t error_size);

uint32_t registry_incarnation(const struct registry *registry);

enum registry_result {
    REGISTRY_OK,
    REGISTRY_UNREACHABLE, /* Nothing is known. Go on, and try again. */
    REGISTRY_FENCED,      /* This server's lease is gone: the process must stop. */
};

enum registry_result registry_renew(struct registry *registry, enum member_status status,
                                    uint32_t players);

/* Revokes the leases that have run out, and reads what is left, in order of incarnation. Status and
 * players are as last renewed, and those with half their lease left are healthy. `pool` is written
 * only for REGISTRY_OK. After a restart of the database, or half of the longest lease in which
 * nobody polled, every server has a full lease in which to renew. */
enum registry_result registry_poll(struct registry *registry, struct server_pool *pool);

/* Gives up the lease, and frees the registry. False if the lease has to run out instead. */
bool registry_leave(struct registry *registry);
