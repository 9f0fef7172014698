/* What a zone's sector counts is what there is cause for, in any zone or in the mail: its watchers
 * and viewers, its holds, and the entities to come. A row is written only while its sector's owner
 * holds the sector. */
#include "core/creature/npc.h"
#include "tests/sim/checks.h"
#include "tests/sim/patchwork.h"

struct counts {
    uint32_t watchers, viewers, holds, incoming;
};

struct reckoning {
    const struct patchwork *patchwork;
    struct table counts; /* By the sector's address. */
};

static struct counts *counts_of(struct reckoning *reckoning, uint32_t zone, struct cell cell)
{
    const struct patchwork *patchwork = reckoning->patchwork;
    const struct sector *sector = grid_sector(&patchwork->zones[zone]->grid, cell);
    REQUIRE(sector, "sector %d,%d of \"%s\" is needed, and zone %u has let it go", cell.x, cell.y,
            patchwork->map->label, zone);
    struct counts *counts = table_get(&reckoning->counts, (uintptr_t)sector);
    if (!counts) table_put(&reckoning->counts, (uintptr_t)sector, counts = NEW(struct counts));
    return counts;
}

static struct counts *at_home(struct reckoning *reckoning, struct cell cell)
{
    return counts_of(reckoning, zone_of_sector(reckoning->patchwork->zones[0], cell), cell);
}

static void count_players(struct reckoning *reckoning, const struct instance *zone)
{
    const struct entity *entity;
    TABLE_EACH (entity, &zone->grid.entities) {
        if (entity->kind != ENTITY_PLAYER) continue;
        struct cell centre = position_sector(entity->at);
        struct rect loaded = rect_clip(rect_around(centre, zone->load_radius),
                                       entity->reflected ? zone->zone->range : zone->sectors);
        RECT_EACH (cell, loaded) {
            struct counts *counts = counts_of(reckoning, zone->zone->number, cell);
            counts->watchers++;
            counts->viewers += rect_contains(rect_around(centre, zone->view_radius), cell);
        }
    }
}

static void count_booking(struct reckoning *reckoning, struct cell cell, uint32_t rows)
{
    at_home(reckoning, cell)->holds++;
    at_home(reckoning, cell)->incoming += rows;
}

static void count_deal(struct reckoning *reckoning, const struct deal *deal)
{
    uint32_t zone = deal->instance->zone->number;
    bool committed = !list_linked(&deal->waiter.link) && deal->booked == deal->abroad.count;
    for (uint32_t i = 0; i < deal->plots.count; i++) {
        struct plot plot = deal->plots.items[i];
        counts_of(reckoning, zone, plot.sector->cell)->holds++;
        if (committed)
            at_home(reckoning, plot.sector->cell)->incoming += (uint32_t)MAX(plot.growth, 0);
    }
    for (uint32_t i = 0; i < deal->abroad.count; i++) {
        struct plot plot = deal->abroad.items[i];
        counts_of(reckoning, zone, plot.sector->cell)->holds++;
        if (i < deal->booked) count_booking(reckoning, plot.sector->cell, (uint32_t)plot.growth);
    }
}

/* A row is held for a creature that is outside the home of the row's zone, or is another's. */
static void count_npc(struct reckoning *reckoning, const struct creature *creature,
                      const struct npc *npc, uint32_t owner)
{
    const struct map *map = reckoning->patchwork->map;
    if (!npc || npc->version == VERSION_ABSENT) return;
    uint32_t home = zone_at(map, npc->stored.at);
    if (owner != home || zone_at(map, creature->unit.entity.at) != home)
        at_home(reckoning, position_sector(npc->stored.at))->holds++;
}

static void count_zone(struct reckoning *reckoning, const struct instance *zone)
{
    count_players(reckoning, zone);
    LIST_EACH (link, &zone->deals) count_deal(reckoning, CONTAINER_OF(link, struct deal, link));
    LIST_EACH (link, &zone->creatures) {
        const struct creature *creature = CONTAINER_OF(link, struct creature, in_instance);
        count_npc(reckoning, creature, creature->npc, zone->zone->number);
    }
}

static void count_parcel(struct reckoning *reckoning, const struct parcel *parcel)
{
    ERRAND_EACH(errand, parcel)
    {
        if (errand->kind == ERRAND_MIGRANT)
            count_npc(reckoning, patchwork_migrant(parcel, errand),
                      patchwork_migrant_npc(parcel, errand), ZONE_NONE);
        if (errand->kind == ERRAND_UNANCHOR) at_home(reckoning, errand->anchor.sector)->holds++;
        if (errand->kind == ERRAND_CHECK_OUT ||
            (errand->kind == ERRAND_BOOKED && errand->booking.result == RESULT_OK))
            count_booking(reckoning, errand->booking.sector, errand->booking.rows);
    }
}

/* Whatever waits for a sector and is not a deal. */
static uint32_t bookings_waiting(const struct sector *sector)
{
    uint32_t count = 0;
    LIST_EACH (waiter, &sector->waiters) {
        count++;
        LIST_EACH (link, &sector->instance->deals)
            count -= waiter == &CONTAINER_OF(link, struct deal, link)->waiter.link;
    }
    return count;
}

static void compare(const struct reckoning *reckoning, const struct instance *zone)
{
    const struct sector *sector;
    TABLE_EACH (sector, &zone->grid.sectors) {
        struct cell cell = sector->cell;
        struct counts has = {sector->watchers, sector->viewers, sector->holds, sector->incoming};
        const struct counts *found = table_get(&reckoning->counts, (uintptr_t)sector);
        struct counts due = found ? *found : (struct counts){0};
        due.holds += bookings_waiting(sector);
        REQUIRE(memcmp(&has, &due, sizeof due) == 0,
                "sector %d,%d of \"%s\" in zone %u has %u of %u watchers, %u of %u viewers, "
                "%u of %u holds and %u of %u incoming",
                cell.x, cell.y, zone->map->label, zone->zone->number, has.watchers, due.watchers,
                has.viewers, due.viewers, has.holds, due.holds, has.incoming, due.incoming);
    }
}

static const char *inspect(const struct patchwork *patchwork)
{
    struct reckoning reckoning = {.patchwork = patchwork};
    for (uint32_t i = 0; i < patchwork->count; i++) count_zone(&reckoning, patchwork->zones[i]);
    for (uint32_t i = 0; i < patchwork->parcels.count; i++)
        count_parcel(&reckoning, patchwork->parcels.items[i]);
    for (uint32_t i = 0; i < patchwork->count; i++) compare(&reckoning, patchwork->zones[i]);
    struct counts *counts;
    TABLE_EACH (counts, &reckoning.counts) free(counts);
    table_free(&reckoning.counts);
    return NULL;
}

static void take_census(const struct census *census)
{
    if (census->regular) patchworks_inspect(census->server, inspect);
}

static void check_held(const struct commit *commit, const struct record *row)
{
    if (row->kind != RECORD_ITEM && row->kind != RECORD_NPC) return;
    if (!place_is_ground(record_place(row))) return;
    struct cell cell = position_sector(row->kind == RECORD_NPC ? row->npc.at : row->item.at);
    const struct deal *deal = commit->request->owner;
    const struct instance *owner =
        patchwork_zone(commit->server, deal->instance->id, zone_of_sector(deal->instance, cell));
    /* In a pool, a map that is being given up ends zone by zone. One that has ended reads nothing.
     */
    if (!owner) return;
    const struct sector *sector = grid_sector(&owner->grid, cell);
    REQUIRE(sector && sector->holds > 0, "written while its zone does not hold its sector: %s",
            record_describe(row));
}

static void check_commit(const struct commit *commit)
{
    const struct deal *deal = commit->request->owner;
    for (uint32_t i = 0; commit->plan && deal->instance->zone && i < commit->count; i++)
        check_held(commit, rewrite_either(&commit->rewrites[i]));
}

const struct check sectors_check = {.census = take_census, .durable = check_commit};
