/* A zone's reflections are what their owners have had since the mail's horizon, and it has one of
 * whatever has been in its band since then. At rest they are what their owners have now. */
#include <stdio.h>

#include "core/zone/reflection.h"
#include "tests/sim/checks.h"
#include "tests/sim/mail.h"
#include "tests/sim/past.h"
#include "tests/sim/patchwork.h"

static uint64_t horizon_ms;

static const char *blame(const struct instance *zone, uint64_t id, const char *fault)
{
    static char reason[128];
    snprintf(reason, sizeof reason, "zone %u of \"%s\" %s entity %" PRIu64, zone->zone->number,
             zone->map->label, fault, id);
    return reason;
}

static int32_t clamp(int32_t units, int32_t first_tile, int32_t end_tile)
{
    return MIN(MAX(units, first_tile * TILE_UNITS), end_tile * TILE_UNITS - 1);
}

/* A zone that does not step carries nothing forward. */
static bool mirrors(const struct reflection *reflection, const struct episode *episode)
{
    const struct instance *zone = reflection->unit.instance;
    const struct entity *entity = &reflection->unit.entity;
    if (episode->instance != zone->id || episode->heading != entity->heading ||
        episode->speed != entity->speed)
        return false;
    if (instance_deserted(zone))
        return position_equal(episode_at(episode, reflection->tick), reflection->origin);
    struct position at = episode_at(episode, zone->tick);
    struct rect tiles = zone->map->terrain.bounds;
    at.x = clamp(at.x, tiles.left, tiles.right);
    at.y = clamp(at.y, tiles.top, tiles.bottom);
    return position_equal(at, entity->at);
}

static bool is_in_band(const struct instance *zone, const struct episode *episode)
{
    return episode->instance == zone->id &&
           rect_contains(zone->zone->band, position_sector(episode->at));
}

/* A late word from an old owner can bring back what the next has already taken away. That lasts
 * until its time between owners is up. */
static uint64_t horizon_for(const struct rig *server, const struct reflection *reflection)
{
    bool may_linger = timer_armed(&reflection->expiry) &&
                      mail_delayed_ms(server) + BETWEEN_OWNERS_MS_MAX + CENSUS_MS >= horizon_ms;
    return may_linger ? 0 : horizon_ms;
}

static const char *judge(const struct rig *server, const struct reflection *reflection)
{
    const struct instance *zone = reflection->unit.instance;
    const struct entity *entity = &reflection->unit.entity;
    const struct past *past = past_of(server, entity->id);
    uint64_t looks = past_looks(entity), since_ms = horizon_for(server, reflection);
    bool belongs = false, is_true = false;
    for (uint32_t i = past ? past->episodes.count : 0; i-- > 0;) {
        const struct episode *episode = &past->episodes.items[i];
        belongs |= is_in_band(zone, episode);
        is_true |= episode->looks == looks && mirrors(reflection, episode);
        if (belongs && is_true) return NULL;
        if (episode->ms < since_ms) break;
    }
    return blame(zone, entity->id, belongs ? "has a wrong reflection of" : "keeps a ghost of");
}

static bool is_prompt(void)
{
    return horizon_ms + mail_lateness_ms() >= sim_now_ms();
}

/* Whether it has been in the band ever since the horizon. While mail is late, one that changes zone
 * may be missed until its next owner speaks. So may a creature that has been put far away. */
static bool is_owed(const struct instance *zone, const struct past *past)
{
    if (!is_prompt() && past_moved_since(past, horizon_ms)) return false;
    for (uint32_t i = past->episodes.count; i-- > 0;) {
        const struct episode *episode = &past->episodes.items[i];
        if (!is_in_band(zone, episode) ||
            !rect_contains(zone_range(zone, episode->zone), position_sector(episode->at)))
            return false;
        if (episode->ms < horizon_ms) return true;
    }
    return false;
}

static const char *find_unreflected(const struct patchwork *patchwork, const struct instance *owner)
{
    const struct entity *entity;
    TABLE_EACH (entity, &owner->grid.entities) {
        if (entity->reflected) continue;
        const struct past *past = past_of(patchwork->server, entity->id);
        for (uint32_t i = 0; i < patchwork->count; i++) {
            const struct instance *zone = patchwork->zones[i];
            if (is_owed(zone, past) && !grid_find(&zone->grid, entity->id))
                return blame(zone, entity->id, "has no reflection of");
        }
    }
    return NULL;
}

/* However late other zones are, one whose every word has arrived still has what it last said it
 * had. */
static bool names_wrong_owner(const struct patchwork *patchwork,
                              const struct reflection *reflection)
{
    if (timer_armed(&reflection->expiry) ||
        instance_own(patchwork->zones[reflection->owner], reflection->unit.entity.id))
        return false;
    for (uint32_t i = 0; i < patchwork->parcels.count; i++) {
        const struct parcel *parcel = patchwork->parcels.items[i];
        if (parcel->from == reflection->owner &&
            parcel->to == reflection->unit.instance->zone->number)
            return false;
    }
    return true;
}

static const char *find_wrong(const struct patchwork *patchwork, const struct instance *zone)
{
    struct entity *entity;
    TABLE_EACH (entity, &zone->grid.entities) {
        if (!entity->reflected) continue;
        const char *amiss = judge(patchwork->server, reflection_of(entity));
        if (amiss) return amiss;
        if (names_wrong_owner(patchwork, reflection_of(entity)))
            return blame(zone, entity->id, "has not been told of the going of");
        if (is_prompt()) TALLY(reflections_checked);
    }
    return NULL;
}

static const char *inspect(const struct patchwork *patchwork)
{
    for (uint32_t i = 0; i < patchwork->count; i++)
        past_note_zone(patchwork->server, patchwork->zones[i]);
    const char *amiss = NULL;
    for (uint32_t i = 0; !amiss && i < patchwork->count; i++) {
        amiss = find_wrong(patchwork, patchwork->zones[i]);
        if (!amiss) amiss = find_unreflected(patchwork, patchwork->zones[i]);
    }
    return amiss;
}

static void take_census(const struct census *census)
{
    if (!census->regular) return;
    horizon_ms = mail_horizon_ms(census->server);
    const char *amiss = patchworks_inspect(census->server, inspect);
    REQUIRE(!amiss, "%s", amiss);
}

static const char *inspect_at_rest(const struct rig *server)
{
    horizon_ms = UINT64_MAX / 2;
    return patchworks_inspect(server, inspect);
}

const struct check reflections_check = {.census = take_census, .unrested = inspect_at_rest};
