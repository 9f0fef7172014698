#include "core/instance/sites.h"

#include "core/combat/casts.h"
#include "core/creature/creature.h"
#include "core/instance/ground.h"
#include "core/script/scripts.h"

void sites_init(struct sites *sites)
{
    sites->sectors = POOL_OF(struct sector);
    sites->ground_items = POOL_OF(struct ground_item);
    sites->creatures = POOL_OF(struct creature);
    sites->casts = POOL_OF(struct cast);
    list_init(&sites->near_reads);
    list_init(&sites->far_reads);
}

static void free_floors(struct realm *realm, struct instance *instance)
{
    while (instance) {
        struct instance *next = instance->next_floor;
        instance_free(realm, instance);
        instance = next;
    }
}

void sites_free(struct realm *realm)
{
    struct sites *sites = &realm->sites;
    struct instance *first;
    TABLE_EACH (first, &sites->by_id) free_floors(realm, first);
    table_free(&sites->by_id);
    pool_free(&sites->sectors);
    pool_free(&sites->ground_items);
    pool_free(&sites->creatures);
    pool_free(&sites->casts);
}

struct instance *sites_open(struct realm *realm, const struct seat *seat, const struct map *map)
{
    CHECK(id_shard(seat->instance, realm->shards) == realm->shard && map->group == seat->group);
    struct instance *first = table_get(&realm->sites.by_id, seat->instance);
    for (struct instance *floor = first; floor; floor = floor->next_floor)
        if (floor->map == map) return floor;

    struct instance *instance = instance_new(realm, seat, map, first);
    if (first) {
        instance->next_floor = first->next_floor;
        first->next_floor = instance;
    } else {
        table_put(&realm->sites.by_id, seat->instance, instance);
    }
    balance_changed(realm);
    return instance;
}

void sites_close(struct realm *realm, uint64_t id)
{
    struct instance *first = table_remove(&realm->sites.by_id, id);
    for (const struct instance *floor = first; floor; floor = floor->next_floor) {
        CHECK(floor->players.count == 0 && list_empty(&floor->deals));
        ground_disown_reads(floor);
        if (floor->scripts.read) floor->scripts.read->owner = NULL;
    }
    free_floors(realm, first);
    balance_changed(realm);
}
