#include "tests/sim/patchwork.h"

#include "core/zone/migration.h"
#include "tests/sim/checks.h"
#include "tests/sim/mail.h"

struct instance *patchwork_zone(const struct rig *server, uint64_t id, uint32_t number)
{
    const struct realm *realm = sim_realm(server, zone_shard(id, number, server->shard_count));
    struct instance *floor = table_get(&realm->sites.by_id, id);
    while (floor && floor->zone->number != number) floor = floor->next_floor;
    return floor;
}

static bool gather_zones(struct patchwork *patchwork)
{
    for (uint32_t i = 0; i < patchwork->count; i++)
        if (!(patchwork->zones[i] = patchwork_zone(patchwork->server, patchwork->id, i)))
            return false;
    return true;
}

static void gather_parcels(struct patchwork *patchwork)
{
    for (uint32_t i = 0; i < patchwork->count; i++)
        LIST_EACH (link, &patchwork->zones[i]->zone->borders_due)
            *ARRAY_PUSH(&patchwork->parcels) = CONTAINER_OF(link, struct border, in_due)->draft;
    const struct mail *mail;
    for (uint32_t i = 0; (mail = mail_parcel(patchwork->server, i)); i++)
        if (mail->type == MAIL_PARCEL && mail->parcel->seat.instance == patchwork->id)
            *ARRAY_PUSH(&patchwork->parcels) = mail->parcel;
}

const char *patchworks_inspect(const struct rig *server,
                               const char *(*inspect)(const struct patchwork *patchwork))
{
    const char *amiss = NULL;
    for (uint32_t shard = 0; shard < server->shard_count; shard++) {
        const struct instance *first;
        TABLE_EACH (first, &sim_realm(server, shard)->sites.by_id) {
            if (amiss || !first->zone || first->zone->number != 0) continue;
            struct patchwork patchwork = {.server = server,
                                          .map = first->map,
                                          .id = first->id,
                                          .count = cut_zones(first->map->cut)};
            if (!gather_zones(&patchwork)) continue;
            gather_parcels(&patchwork);
            amiss = inspect(&patchwork);
            free(patchwork.parcels.items);
        }
    }
    return amiss;
}

static const struct migrant *unpack(const struct parcel *parcel, const struct errand *errand)
{
    return (const void *)parcel_cargo(parcel, errand->cargo).bytes;
}

const struct creature *patchwork_migrant(const struct parcel *parcel, const struct errand *errand)
{
    return &unpack(parcel, errand)->creature;
}

const struct npc *patchwork_migrant_npc(const struct parcel *parcel, const struct errand *errand)
{
    return patchwork_migrant(parcel, errand)->npc ? &unpack(parcel, errand)->npc : NULL;
}
