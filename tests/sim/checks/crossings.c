/* On a cut map each entity has exactly one owner, which is a zone or the mail, and each den at most
 * one creature. Nobody changes zone with a commit pending, and what is between zones is bounded. */
#include "core/creature/npc.h"
#include "core/zone/luggage.h"
#include "tests/sim/checks.h"
#include "tests/sim/mail.h"
#include "tests/sim/past.h"
#include "tests/sim/patchwork.h"

TAP(instance_add);
TAP(instance_put);
TAP(luggage_hand_over);

static const struct census *current;

/* A server that wakes without its lease may read a row that another has moved since, and so show
 * its entity twice. It can store nothing, and soon stops. */
static void check_unowned(const struct instance *instance, const struct entity *entity)
{
    if (!sim_leased(sim_running()->incarnation)) return;
    for (uint32_t i = 0; !entity->reflected && i < cut_zones(instance->map->cut); i++) {
        const struct instance *zone = patchwork_zone(sim_running(), instance->id, i);
        REQUIRE(!zone || !instance_own(zone, entity->id),
                "zone %u takes entity %" PRIu64 ", which zone %u has", instance->zone->number,
                entity->id, i);
    }
}

void tap_instance_add(struct realm *realm, struct instance *instance, struct entity *entity)
{
    check_unowned(instance, entity);
    real_instance_add(realm, instance, entity);
}

void tap_instance_put(struct realm *realm, struct instance *instance, struct entity *entity)
{
    check_unowned(instance, entity);
    real_instance_put(realm, instance, entity);
}

void tap_luggage_hand_over(struct realm *realm, struct unit *unit, uint32_t heir,
                           struct span luggage)
{
    const struct player *player = player_of(&unit->entity);
    LIST_EACH (link, &unit->instance->deals) {
        const struct deal *deal = CONTAINER_OF(link, struct deal, link);
        bool takes_part = deal->npcs.count > 0 && deal->npcs.items[0].before.id == unit->entity.id;
        for (uint32_t i = 0; i < deal->parties.count; i++)
            takes_part |= deal->parties.items[i].player == player;
        REQUIRE(!takes_part, "entity %" PRIu64 " changes zone with a commit pending",
                unit->entity.id);
    }
    if (!player && creature_of(&unit->entity)->npc) TALLY(npc_crossings);
    real_luggage_hand_over(realm, unit, heir, luggage);
}

static void count_owner(uint64_t id)
{
    struct past *past = past_of(current->server, id);
    if (!past) return;
    REQUIRE(past->census != current->number, "entity %" PRIu64 " has two owners", id);
    past->census = current->number;
}

/* A creature may be put back at its home or its row, however far that is, and then awaits its turn.
 */
static bool may_own(const struct zone *zone, struct entity *entity)
{
    const struct creature *creature = creature_of(entity);
    struct cell sector = position_sector(entity->at);
    if (!creature)
        return rect_contains(entity->kind == ENTITY_ITEM ? zone->home : zone->range, sector);
    return rect_contains(zone->home, sector) || list_linked(&creature->in_strays) ||
           creature->life != LIFE_LIVING;
}

static void check_owners(const struct patchwork *patchwork)
{
    if (!sim_leased(patchwork->server->incarnation)) return;
    for (uint32_t i = 0; i < patchwork->count; i++) {
        const struct instance *zone = patchwork->zones[i];
        struct entity *entity;
        TABLE_EACH (entity, &zone->grid.entities) {
            if (entity->reflected) continue;
            count_owner(entity->id);
            REQUIRE(may_own(zone->zone, entity),
                    "zone %u owns entity %" PRIu64 ", which is too far away", i, entity->id);
        }
    }
    for (uint32_t i = 0; i < patchwork->parcels.count; i++)
        ERRAND_EACH(errand, patchwork->parcels.items[i])
    if (errand->kind == ERRAND_MIGRANT)
        count_owner(patchwork_migrant(patchwork->parcels.items[i], errand)->unit.entity.id);
    for (uint32_t i = 0; i < current->sessions.count; i++) {
        const struct session *session = current->sessions.items[i];
        if (session->crossing.seamless && session->seat.instance == patchwork->id)
            count_owner(session->character.id);
    }
    const struct past *past;
    TABLE_EACH (past, past_all(patchwork->server))
        REQUIRE(past_latest(past)->instance != patchwork->id || past->census == current->number,
                "entity %" PRIu64 " has no owner", past->id);
}

static void count_tenant(const struct patchwork *patchwork, struct table *tenanted, uint32_t den)
{
    if (den == DEN_NONE) return;
    const struct map *map = patchwork->map;
    uint32_t home = zone_at(map, tile_centre(map->spawners.dens.items[den].tile, 0));
    REQUIRE(!table_get(tenanted, den) && table_get(&patchwork->zones[home]->dens, den),
            "den %u of \"%s\" has two creatures, or one and is free", den, map->label);
    table_put(tenanted, den, tenanted);
}

/* A dead creature keeps its den until the den's zone hears that it has ended. */
static void check_dens(const struct patchwork *patchwork)
{
    struct table tenanted = {0};
    uint32_t taken = 0;
    for (uint32_t i = 0; i < patchwork->count; i++) {
        taken += patchwork->zones[i]->dens.count;
        LIST_EACH (link, &patchwork->zones[i]->creatures)
            count_tenant(patchwork, &tenanted,
                         CONTAINER_OF(link, struct creature, in_instance)->den);
    }
    for (uint32_t i = 0; i < patchwork->parcels.count; i++) {
        const struct parcel *parcel = patchwork->parcels.items[i];
        ERRAND_EACH(errand, parcel)
        {
            if (errand->kind == ERRAND_DEN_FREED) count_tenant(patchwork, &tenanted, errand->den);
            if (errand->kind == ERRAND_MIGRANT)
                count_tenant(patchwork, &tenanted, patchwork_migrant(parcel, errand)->den);
        }
    }
    REQUIRE(taken == tenanted.count, "a den of \"%s\" is taken, and has no creature",
            patchwork->map->label);
    table_free(&tenanted);
}

static void check_mail(const struct patchwork *patchwork)
{
    uint32_t *out = memory_new((size_t)patchwork->count * patchwork->count, sizeof *out);
    const struct mail *mail;
    for (uint32_t i = 0; (mail = mail_parcel(patchwork->server, i)); i++) {
        const struct parcel *parcel = mail->parcel;
        if (parcel->seat.instance != patchwork->id) continue;
        REQUIRE(++out[parcel->from * patchwork->count + parcel->to] <= BORDER_PARCELS_MAX,
                "zone %u has too many parcels out to zone %u", parcel->from, parcel->to);
    }
    free(out);
}

static const char *inspect(const struct patchwork *patchwork)
{
    check_owners(patchwork);
    check_dens(patchwork);
    check_mail(patchwork);
    return NULL;
}

static void take_census(const struct census *census)
{
    current = census;
    if (census->regular) patchworks_inspect(census->server, inspect);
}

const struct check crossings_check = {.census = take_census};
