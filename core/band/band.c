#include "core/band/band.h"

#include <inttypes.h>

#include "core/band/ties.h"
#include "core/state.h"

enum {
    /* How long an unused copy stays. In a pool, also how long any news can go unnoticed. */
    CHECK_MS = 30000,
    RETRY_MS = 1000,
    DOUBT_SPREAD_MS = 1000,
};

static void band_free(struct band *band)
{
    timer_cancel(&band->check);
    home_free(&band->home);
    roster_free(&band->roster);
    free(band);
}

void bands_free(struct realm *realm)
{
    struct band *band;
    TABLE_EACH (band, &realm->bands) band_free(band);
    table_free(&realm->bands);
}

static bool is_reading(const struct band *band)
{
    return band->reads_begun != band->reads_done;
}

static void check(void *context, struct timer *timer)
{
    struct realm *realm = context;
    struct band *band = CONTAINER_OF(timer, struct band, check);
    if (list_empty(&band->ties) && home_idle(&band->home) && !is_reading(band)) {
        band_free(table_remove(&realm->bands, band->id));
        return;
    }
    realm_arm(realm, &band->check, CHECK_MS, check);
    if ((band->read_again || realm->pooled) && !realm->stopping) band_read(realm, band);
}

static void read_within(struct realm *realm, struct band *band, uint64_t delay_ms)
{
    band->read_again = true;
    if (realm->now.ms + delay_ms < band->check.due_ms)
        realm_arm(realm, &band->check, delay_ms, check);
}

void band_doubt(struct realm *realm, struct band *band)
{
    band->doubted_until_read = band->reads_begun + 1;
    read_within(realm, band, random_below(&realm->random, DOUBT_SPREAD_MS));
}

void bands_doubt(struct realm *realm)
{
    struct band *band;
    TABLE_EACH (band, &realm->bands) band_doubt(realm, band);
}

void bands_pool_changed(struct realm *realm)
{
    struct band *band;
    TABLE_EACH (band, &realm->bands) {
        struct roster same = roster_copy(&band->roster);
        if (same.revision) band_adopt(realm, band, &same);
    }
}

struct band *band_open(struct realm *realm, uint64_t id)
{
    struct band *band = table_get(&realm->bands, id);
    if (band) return band;
    band = NEW(struct band);
    band->id = id;
    list_init(&band->ties);
    list_init(&band->home.petitions);
    table_put(&realm->bands, id, band);
    realm_arm(realm, &band->check, CHECK_MS, check);
    band_read(realm, band);
    return band;
}

static void reckon_online(const struct realm *realm, struct roster *roster)
{
    roster->online_count = 0;
    for (uint32_t i = 0; i < roster->members.count; i++) {
        struct member *member = &roster->members.items[i];
        member->online = member->row.server && !realm_is_gone(realm, member->row.server);
        roster->online_count += member->online;
    }
}

/* A band that has ended never comes back, so that is the newest of all. */
static bool is_outdated(const struct roster *roster, const struct band *band)
{
    uint64_t revision = band->roster.revision;
    return band->known && roster->revision && (!revision || roster->revision < revision);
}

void band_adopt(struct realm *realm, struct band *band, struct roster *roster)
{
    if (!is_outdated(roster, band)) {
        reckon_online(realm, roster);
        struct roster old = band->roster;
        band->roster = *roster;
        *roster = old;
        band->known = true;
        ties_update(realm, band, &old);
        presence_review(realm, band);
    }
    roster_free(roster);
}

static void read_done(struct realm *realm, struct store_request *scan)
{
    struct band *band = scan->owner;
    struct roster roster;
    band->reads_done++;
    if (scan->status != STORE_OK) {
        home_refuse_all(realm, band, result_of(scan->status));
        read_within(realm, band, RETRY_MS);
    } else if (!roster_load(&roster, scan)) {
        realm_log(realm, LOG_WARNING, "the roster of band %" PRIu64 " is damaged", band->id);
        home_refuse_all(realm, band, RESULT_DAMAGED);
        read_within(realm, band, CHECK_MS);
    } else {
        if (band->reads_done >= band->doubted_until_read) band->doubted_until_read = 0;
        band_adopt(realm, band, &roster);
        if (band->read_again) band_read(realm, band);
        home_advance(realm, band);
    }
}

void band_read(struct realm *realm, struct band *band)
{
    band->read_again = is_reading(band);
    if (band->read_again) return;
    band->reads_begun++;
    realm->stats.roster_reads++;
    realm_store(realm, store_scan(key_band(band->id), 1 + BAND_MEMBERS_MAX), read_done, band);
}
