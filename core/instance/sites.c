#include "core/instance/sites.h"

#include "core/combat/casts.h"
#include "core/creature/creature.h"
#include "core/instance/ground.h"
#include "core/script/scripts.h"
#include "core/zone/reflection.h"

struct ending {
    struct list link;
    struct timer timer;
    struct mail mail;
};

void sites_init(struct realm *realm)
{
    struct sites *sites = &realm->sites;
    sites->ended_ids = memory_new(realm->world->map_count, sizeof *sites->ended_ids);
    list_init(&sites->endings);
    sites->reflections = POOL_OF(struct reflection);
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
    pool_free(&sites->reflections);
    free(sites->ended_ids);
    LIST_EACH_SAFE (link, &sites->endings) {
        struct ending *ending = CONTAINER_OF(link, struct ending, link);
        timer_cancel(&ending->timer);
        free(ending);
    }
}

static struct instance *find(const struct realm *realm, uint64_t id, const struct map *map,
                             uint32_t zone)
{
    struct instance *floor = table_get(&realm->sites.by_id, id);
    while (floor && (floor->map != map || (floor->zone && floor->zone->number != zone)))
        floor = floor->next_floor;
    return floor;
}

static void add_floor(struct realm *realm, const struct seat *seat, const struct map *map,
                      uint32_t zone)
{
    struct instance *first = table_get(&realm->sites.by_id, seat->instance);
    struct instance *instance = instance_new(realm, seat, map, zone, first);
    if (first) {
        instance->next_floor = first->next_floor;
        first->next_floor = instance;
    } else {
        table_put(&realm->sites.by_id, seat->instance, instance);
    }
}

struct instance *sites_open(struct realm *realm, const struct seat *seat, const struct map *map,
                            uint32_t zone)
{
    CHECK(zone_shard(seat->instance, zone, realm->shards) == realm->shard &&
          map->group == seat->group);
    struct instance *instance = find(realm, seat->instance, map, zone);
    if (instance || seat->instance <= realm->sites.ended_ids[map - realm->world->maps])
        return instance;
    for (uint32_t each = zone % realm->shards; each < MAX(cut_zones(map->cut), 1);
         each += realm->shards)
        add_floor(realm, seat, map, each);
    balance_changed(realm);
    return find(realm, seat->instance, map, zone);
}

/* The lowest that this shard has. */
static uint32_t first_zone(const struct realm *realm, const struct seat *seat)
{
    return (realm->shard + realm->shards - id_shard(seat->instance, realm->shards)) % realm->shards;
}

/* NULL unless the group is one map, which is cut. */
static const struct map *cut_map(const struct realm *realm, const struct group *group)
{
    const struct map *map = group->kind == MAP_OPEN ? world_map(realm->world, group->label) : NULL;
    return map && cut_zones(map->cut) > 0 ? map : NULL;
}

/* False if this shard is the last. */
static bool pass_on(struct realm *realm, const struct mail *mail)
{
    const struct map *map = cut_map(realm, mail->seat.group);
    if (!map || first_zone(realm, &mail->seat) + 1 == MIN(cut_zones(map->cut), realm->shards))
        return false;
    realm_post(realm, (realm->shard + 1) % realm->shards, *mail);
    return true;
}

void sites_open_standing(struct realm *realm, const struct mail *mail)
{
    const struct seat *seat = &mail->seat;
    sites_open(realm, seat, world_map(realm->world, seat->group->label), first_zone(realm, seat));
    pass_on(realm, mail);
}

static bool is_still(const struct instance *first)
{
    for (const struct instance *floor = first; floor && floor->zone; floor = floor->next_floor)
        if (!zone_is_still(floor->zone)) return false;
    return true;
}

bool sites_are_still(const struct realm *realm)
{
    const struct instance *first;
    TABLE_EACH (first, &realm->sites.by_id)
        if (!is_still(first)) return false;
    return list_empty(&realm->sites.endings);
}

static void close_again(void *context, struct timer *timer)
{
    struct ending *ending = CONTAINER_OF(timer, struct ending, timer);
    list_remove(&ending->link);
    sites_close(context, &ending->mail);
    free(ending);
}

static void close_later(struct realm *realm, const struct mail *mail)
{
    struct ending *ending = NEW(struct ending);
    ending->mail = *mail;
    list_append(&realm->sites.endings, &ending->link);
    realm_arm(realm, &ending->timer, SLICE_MS, close_again);
}

void sites_close(struct realm *realm, const struct mail *mail)
{
    const struct seat *seat = &mail->seat;
    if (!is_still(table_get(&realm->sites.by_id, seat->instance))) {
        close_later(realm, mail);
        return;
    }
    struct instance *first = table_remove(&realm->sites.by_id, seat->instance);
    for (const struct instance *floor = first; floor; floor = floor->next_floor) {
        CHECK(floor->players.count == 0 && list_empty(&floor->deals));
        ground_disown_reads(floor);
        if (floor->scripts.read) floor->scripts.read->owner = NULL;
    }
    free_floors(realm, first);
    balance_changed(realm);
    const struct map *map = cut_map(realm, seat->group);
    if (map) realm->sites.ended_ids[map - realm->world->maps] = seat->instance;

    /* A claim waits for this, since the same run may come back here and must find its id free. */
    if (!pass_on(realm, mail) && mail->server)
        realm_post(realm, copies_home(realm, seat->group->label, seat->owner),
                   (struct mail){.type = MAIL_CLOSED, .seat = *seat});
}
