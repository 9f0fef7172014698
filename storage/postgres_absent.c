/* Stands in for storage/postgres/ in a build without libpq. */
#include "storage/registry.h"
#include "storage/snapshot.h"

static void *refuse_absent(struct refusal why)
{
    refuse(why, "this build has no PostgreSQL support: install libpq-dev, and build it again with "
                "-DWORLDRING_POSTGRES=ON");
    return NULL;
}

struct store *postgres_open(const struct postgres_options *options, char *error, size_t error_size)
{
    (void)options;
    return refuse_absent((struct refusal){error, error_size});
}

struct registry *registry_join(const struct registry_options *options, char *error,
                               size_t error_size)
{
    (void)options;
    return refuse_absent((struct refusal){error, error_size});
}

struct snapshot *snapshot_open(const struct postgres_address *address, struct refusal why)
{
    (void)address;
    return refuse_absent(why);
}

struct snapshot *snapshot_begin(const struct postgres_address *address, struct refusal why)
{
    (void)address;
    return refuse_absent(why);
}

/* The rest take what could not be opened. */

struct postgres_stats postgres_stats(struct store *store)
{
    (void)store;
    abort();
}

uint32_t registry_incarnation(const struct registry *registry)
{
    (void)registry;
    abort();
}

enum registry_result registry_renew(struct registry *registry, enum member_status status,
                                    uint32_t players)
{
    (void)registry, (void)status, (void)players;
    abort();
}

enum registry_result registry_poll(struct registry *registry, struct server_pool *pool)
{
    (void)registry, (void)pool;
    abort();
}

bool registry_leave(struct registry *registry)
{
    (void)registry;
    abort();
}

struct store *snapshot_store(struct snapshot *snapshot)
{
    (void)snapshot;
    abort();
}

bool snapshot_held(const struct snapshot *snapshot, struct refusal why)
{
    (void)snapshot, (void)why;
    abort();
}

bool snapshot_fill(struct snapshot *snapshot, struct store *from, struct refusal why)
{
    (void)snapshot, (void)from, (void)why;
    abort();
}

bool snapshot_keep(struct snapshot *snapshot, uint32_t incarnation, struct refusal why)
{
    (void)snapshot, (void)incarnation, (void)why;
    abort();
}

void snapshot_close(struct snapshot *snapshot)
{
    (void)snapshot;
    abort();
}
