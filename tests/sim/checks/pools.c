/* With the clients gone, every pool, table and counter empties. What may stay is the standing
 * copies, and the sectors that hold something which is only in memory or is always loaded.
 * reflections.c judges what zones keep of each other. */
#include "core/creature/npc.h"
#include "core/directory/copy.h"
#include "core/zone/zone.h"
#include "net/state.h"
#include "tests/sim/checks.h"
#include "tests/sim/mail.h"
#include "tests/sim/sim.h"

#define EMPTY(count)                                                                               \
    if ((count) != 0) return #count " is not 0"

static bool may_stay(const struct sector *sector)
{
    if (sector->instance->ground_mode != GROUND_LAZY &&
        sector_population(sector) + sector->rows > 0)
        return true;
    LIST_EACH (link, &sector->entities[ENTITY_CREATURE]) {
        const struct creature *creature = creature_of(CONTAINER_OF(link, struct entity, in_sector));
        if (!creature || (!creature->npc && creature->den == DEN_NONE)) return true;
    }
    return !instance_owns(sector->instance, sector->cell) && sector_population(sector) > 0;
}

static const char *inspect_sites(const struct realm *realm)
{
    uint32_t sectors = 0, items = 0, creatures = 0, reflections = 0;
    const struct instance *instance;
    const struct sector *sector;
    INSTANCE_EACH (instance, realm) {
        if (instance->ground.kind != PLACE_MAP) return "an instance has outlived its expiry";
        EMPTY(instance->audience + instance->players.count + instance->awake.count +
              instance->incoming);
        if (instance->zone && !zone_is_still(instance->zone)) return "a zone is still at work";
        creatures += instance->creature_count;
        const struct entity *entity;
        TABLE_EACH (entity, &instance->grid.entities) {
            reflections += entity->reflected;
            items += !entity->reflected && entity->kind == ENTITY_ITEM;
        }
        TABLE_EACH (sector, &instance->grid.sectors) {
            EMPTY(sector->watchers + sector->viewers + sector->holds + sector->incoming);
            EMPTY(sector->counts[ENTITY_PLAYER]);
            if (!may_stay(sector)) return "an idle sector is not evicted";
            sectors++;
        }
    }
    const struct sites *sites = &realm->sites;
    EMPTY(sites->sectors.used - sectors);
    EMPTY(sites->ground_items.used - items);
    EMPTY(sites->creatures.used - creatures);
    EMPTY(sites->reflections.used - reflections);
    EMPTY(sites->casts.used + sites->reads_in_flight);
    EMPTY(realm->routes.pool.used);
    if (!list_empty(&sites->near_reads) || !list_empty(&sites->far_reads))
        return "sectors wait to be read";
    if (!list_empty(&realm->routes.quick.queue) || !list_empty(&realm->routes.slow.queue))
        return "searches for ways wait";
    return NULL;
}

static const char *inspect_directory(const struct directory *directory)
{
    EMPTY(directory->accounts.count + directory->unseated);
    EMPTY(directory->queue.by_account.count + directory->queue.seats);
    if (directory->door_shut || directory->queue.shut) return "logins are still held back";
    EMPTY(directory->throttles.count);
    EMPTY(directory->claims_sought);
    EMPTY(directory->sweep_count + directory->sweeps_running_count);
    if (!list_empty(&directory->ending)) return "a copy is for ever ending";
    const struct copy *copy;
    TABLE_EACH (copy, &directory->copies) {
        if (copy->seat.ground != PLACE_MAP) return "a copy has outlived its expiry";
        EMPTY(copy->seats_taken);
    }
    return NULL;
}

static const char *inspect_shard(const struct shard *shard)
{
    const struct realm *realm = shard->realm;
    EMPTY(realm->sessions.count);
    EMPTY(realm->password_logins);
    EMPTY(realm->stats.players);
    EMPTY(realm->stats.deals);
    EMPTY(realm->stats.store_requests);
    EMPTY(realm->stats.creatures_awake);
    EMPTY(realm->stats.overloaded);
    EMPTY(realm->bands.count);
    EMPTY(realm->hearing.by_character.count);
    EMPTY(realm->hearing.circles[0].count + realm->hearing.circles[1].count);
    EMPTY(realm->bus.out + realm->bus.owes_gap + realm->bus.cut_off);
    EMPTY(realm->departures.choosers.count);
    EMPTY(shard->stats.connections + shard->stats.pending_logins);
    if (!list_empty(&shard->conns)) return "a connection stays";
    const char *amiss = inspect_directory(&realm->directory);
    return amiss ? amiss : inspect_sites(realm);
}

static const char *inspect(const struct rig *server)
{
    uint32_t seats_free = 0;
    for (uint32_t i = 0; i < server->shard_count; i++) {
        const char *amiss = inspect_shard(server->shards[i].shard);
        if (amiss) return amiss;
        seats_free += sim_realm(server, i)->directory.seats_free;
        EMPTY(sim_realm(server, i)->bus.position - sim_realm(server, 0)->bus.position);
    }
    EMPTY(server->game.players - seats_free);
    EMPTY(server->admission.connections + server->admission.sockets);
    EMPTY(server->network.sockets_open);
    return mail_is_empty(server) ? NULL : "mail is on its way";
}

const struct check pools_check = {.unrested = inspect};
