/* Routes players to copies. A seat is taken here before anyone travels, so caps hold under races.
 */
#include <string.h>
#include <xxhash.h>

#include "core/directory/claim.h"

uint32_t copies_home(const struct realm *realm, const char *group, uint64_t owner)
{
    return id_shard(XXH3_64bits(group, strlen(group)) ^ owner, realm->shards);
}

struct copy *copies_open_standing(struct realm *realm, const struct group *group)
{
    struct seat seat = {.group = group, .instance = balance_new_id(realm), .ground = PLACE_MAP};
    realm_post(realm, id_shard(seat.instance, realm->shards),
               (struct mail){.type = MAIL_OPEN, .seat = seat});
    return copy_new(realm, seat);
}

bool copies_have_runs(const struct group *group, uint64_t owner)
{
    if (!group) return false;
    return owner ? group->kind == MAP_PRIVATE && !group->keep : group->kind == MAP_TOWN;
}

void copies_restore(struct realm *realm, const struct record *record)
{
    const struct run_record *run = &record->run;
    const struct group *group = world_group(realm->world, run->group);
    bool occupied = run->expires_wall_ms == 0;
    if (!occupied && run->expires_wall_ms <= realm->now.wall_ms) {
        sweeps_add(realm, record);
        return;
    }
    /* A run that this world has no place for is left for one that has. */
    if (!copies_have_runs(group, run->owner) || table_get(&realm->directory.copies, run->instance))
        return;

    /* An owner's runs come oldest first. The store missed the end of any but the last. */
    struct venue *venue = venue_find(realm, group, run->owner);
    if (venue && group->kind == MAP_PRIVATE)
        copy_expire_at(realm, venue_oldest(venue), realm->now.wall_ms);

    struct copy *copy = copy_new(realm, (struct seat){.group = group,
                                                      .owner = run->owner,
                                                      .instance = run->instance,
                                                      .ground = PLACE_RUN});
    copy->stored_version = record->version;
    copy->stored_expires_wall_ms = run->expires_wall_ms;
    int64_t latest = realm->now.wall_ms + (int64_t)group->expiry_s * 1000;
    if (claims_needed(realm)) {
        /* A new version before any seat stops a sweep that its last server may have begun. */
        if (occupied) copy->stored_expires_wall_ms = -1;
        latest = MAX(latest, realm->now.wall_ms + RUN_HANDOVER_MS);
    }
    copy_expire_at(realm, copy, occupied ? latest : MIN(run->expires_wall_ms, latest));
}

void copies_init(struct realm *realm, const struct record *runs, uint32_t run_count)
{
    const struct world *world = realm->world;
    realm->directory.venues = memory_new(world->group_count, sizeof(struct table));
    list_init(&realm->directory.ending);
    list_init(&realm->directory.resets);
    if (realm->role == ROLE_LOGIN) return;
    if (realm->pooled) {
        realm->directory.claims = memory_new(world->group_count, sizeof(struct table));
        patrol_init(realm);
        heirs_review(realm);
        return;
    }

    for (const struct group *group = world->groups; group < world->groups + world->group_count;
         group++)
        if (group->standing && copies_home(realm, group->label, 0) == realm->shard)
            copies_open_standing(realm, group);
    for (uint32_t i = 0; i < run_count; i++)
        if (copies_home(realm, runs[i].run.group, runs[i].run.owner) == realm->shard)
            copies_restore(realm, &runs[i]);
}

void copies_free(struct realm *realm)
{
    struct directory *directory = &realm->directory;
    struct copy *copy;
    TABLE_EACH (copy, &directory->copies) copy_free(copy);
    table_free(&directory->copies);
    LIST_EACH_SAFE (link, &directory->ending) copy_free(CONTAINER_OF(link, struct copy, link));

    for (uint32_t i = 0; i < realm->world->group_count; i++) {
        struct venue *venue;
        TABLE_EACH (venue, &directory->venues[i]) free(venue);
        table_free(&directory->venues[i]);
    }
    free(directory->venues);
    claims_free(realm);
    resets_free(realm);
}

void copies_stop(struct realm *realm)
{
    if (claims_needed(realm)) claims_stop(realm);
}

/* Where most of the party is, or else the least populated; the oldest among equals. NULL if all are
 * full. */
static struct copy *choose(const struct venue *venue, uint32_t max_players, uint64_t party)
{
    struct copy *best = NULL;
    int32_t most = 0;
    LIST_EACH (link, &venue->copies) {
        struct copy *copy = CONTAINER_OF(link, struct copy, link);
        if (copy->seats_taken >= max_players) continue;
        int32_t members = party ? MAX(copy_party_seats(copy, party), 0) : 0;
        if (best && (members != most ? members < most : copy->seats_taken >= best->seats_taken))
            continue;
        best = copy;
        most = members;
    }
    return best;
}

/* Which of these a server of a pool has is not up to it, so they must not crowd out the rest. */
static uint32_t count_standing_claims(const struct realm *realm)
{
    uint32_t count = 0;
    for (uint32_t i = 0; claims_needed(realm) && i < realm->world->group_count; i++) {
        const struct claim *claim = claim_find(realm, &realm->world->groups[i], 0);
        count += claim && (claim->state == CLAIM_SEEKING || claim->state == CLAIM_HELD);
    }
    return count;
}

bool copies_have_room(const struct realm *realm)
{
    const struct directory *directory = &realm->directory;
    uint32_t used = directory->copies.count + directory->sweep_count + directory->claims_sought;
    uint32_t limit = realm->settings->instances_per_core;
    return used < limit || used < limit + count_standing_claims(realm);
}

static struct copy *make_copy(struct realm *realm, const struct group *group, uint64_t owner)
{
    if (!copies_have_room(realm)) {
        realm->stats.copies_refused++;
        return NULL;
    }
    return copy_new(realm, (struct seat){.group = group,
                                         .owner = owner,
                                         .instance = balance_new_id(realm),
                                         .ground = group->keep ? PLACE_HOUSE : PLACE_RUN,
                                         .blank = !group->keep});
}

/* NULL if it is full, or cannot be made. */
static struct copy *successor_of(struct realm *realm, const struct venue *venue,
                                 const struct seat *old, uint32_t max_players)
{
    if (venue) {
        LIST_EACH (link, &venue->copies) {
            struct copy *copy = CONTAINER_OF(link, struct copy, link);
            if (copy->forerunner == old->instance)
                return copy->seats_taken < max_players ? copy : NULL;
        }
    }
    struct copy *copy = copies_have_room(realm) ? make_copy(realm, old->group, 0) : NULL;
    if (copy) copy->forerunner = old->instance;
    return copy;
}

void copies_seat(struct realm *realm, const struct mail *mail)
{
    const struct group *group = mail->seat.group;
    const struct venue *venue = venue_find(realm, group, mail->seat.owner);
    uint32_t seats = MIN(group->max_players, realm->settings->instance_entities);
    struct copy *copy = mail->seat.instance ? successor_of(realm, venue, &mail->seat, seats) : NULL;
    if (!copy && venue) copy = choose(venue, seats, mail->seat.party);
    if (!copy && (!venue || group->kind == MAP_TOWN))
        copy = make_copy(realm, group, mail->seat.owner);
    else if (!copy)
        realm->stats.maps_full++;
    if (!copy) {
        realm_post(
            realm, mail->session.shard,
            (struct mail){.type = MAIL_RESERVED, .session = mail->session, .result = RESULT_FULL});
        return;
    }
    balance_expect_player(realm, copy->seat.instance);
    copy_take_seat(realm, copy, mail);
}

void copies_reserve(struct realm *realm, const struct mail *mail)
{
    if (!claims_needed(realm) || !claims_detain(realm, mail)) copies_seat(realm, mail);
}

void seat_set_party(struct realm *realm, struct seat *seat, uint64_t party)
{
    if (!seat->group || seat->group->kind != MAP_TOWN || seat->party == party) return;
    realm_post(realm, copies_home(realm, seat->group->label, seat->owner),
               (struct mail){.type = MAIL_REPARTY, .account = party, .seat = *seat});
    seat->party = party;
}

void copies_reparty(struct realm *realm, const struct mail *mail)
{
    struct copy *copy = table_get(&realm->directory.copies, mail->seat.instance);
    if (!copy) return;
    copy_count_party(copy, mail->seat.party, -1);
    copy_count_party(copy, mail->account, 1);
}

void seat_vacate(struct realm *realm, struct seat *seat)
{
    if (!seat->group) return;
    realm_post(realm, copies_home(realm, seat->group->label, seat->owner),
               (struct mail){.type = MAIL_VACATE, .seat = *seat});
    *seat = (struct seat){0};
}

void copies_vacate(struct realm *realm, const struct mail *mail)
{
    struct copy *copy = table_get(&realm->directory.copies, mail->seat.instance);
    CHECK(copy);
    copy_count_party(copy, mail->seat.party, -1);
    copy_give_seats(realm, copy, 1);
}

void copies_reset(struct realm *realm, const struct mail *mail)
{
    struct mail answer = *mail;
    answer.type = MAIL_RESET_DONE;
    const struct venue *venue = venue_find(realm, mail->reset.group, mail->reset.owner);
    struct copy *copy = venue ? venue_oldest(venue) : NULL;
    if (!copy && claims_needed(realm)) {
        resets_begin(realm, &answer);
        return;
    }
    if (copy && copy->seats_taken == 0 && !copy->reset.session.id) {
        copy_reset(realm, copy, &answer);
        return;
    }
    answer.result = copy ? RESULT_BUSY : RESULT_OK;
    realm_post(realm, mail->session.shard, answer);
}
