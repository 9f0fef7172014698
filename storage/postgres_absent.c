/* Stands in for storage/postgres/ in a build without libpq. */
#include "storage/registry.h"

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
