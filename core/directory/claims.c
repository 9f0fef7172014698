/* A claim is committed before anything of its copy is read, and deleted only when the copy can
 * commit no more. One that names a server that is gone is as good as none. */
#include <inttypes.h>

#include "core/directory/claim.h"

enum {
    APPLICANT_MS_MAX = 20000,
    SILENCE_MS_MAX = 10000, /* A server that is still there by then has only lost the bus. */
    LOOK_AGAIN_MS = 200,
    RELEASE_AGAIN_MS = 1000,
    VACANT_READS_MAX = 3, /* Then a standing copy is taken, whoever its heir is. */
};

static struct table *claims_of(const struct realm *realm, const struct group *group)
{
    return &realm->directory.claims[group - realm->world->groups];
}

struct claim *claim_find(const struct realm *realm, const struct group *group, uint64_t owner)
{
    return table_get(claims_of(realm, group), owner);
}

struct claim *claim_new(struct realm *realm, const struct group *group, uint64_t owner)
{
    struct claim *claim = NEW(struct claim);
    claim->group = group;
    claim->owner = owner;
    table_put(claims_of(realm, group), owner, claim);
    return claim;
}

static void claim_free(struct claim *claim)
{
    free(claim->applicants.items);
    free(claim);
}

void claims_free(struct realm *realm)
{
    for (uint32_t i = 0; claims_needed(realm) && i < realm->world->group_count; i++) {
        struct claim *claim;
        TABLE_EACH (claim, &realm->directory.claims[i]) claim_free(claim);
        table_free(&realm->directory.claims[i]);
    }
    free(realm->directory.claims);
}

static bool is_standing(const struct claim *claim)
{
    return claim->owner == 0;
}

static struct key key_for(const struct claim *claim)
{
    return key_claim(claim->group->label, claim->owner);
}

/* Every server has copies of a town, so nobody is sent away for the standing one. */
static void dismiss(struct realm *realm, const struct mail *mail, enum result result,
                    uint32_t server)
{
    if (!group_is_claimed(mail->seat.group)) {
        copies_seat(realm, mail);
        return;
    }
    realm->stats.maps_elsewhere += server != 0;
    realm_post(
        realm, mail->session.shard,
        (struct mail){
            .type = MAIL_RESERVED, .session = mail->session, .result = result, .server = server});
}

static void dismiss_all(struct realm *realm, struct claim *claim, enum result result)
{
    for (uint32_t i = 0; i < claim->applicants.count; i++)
        dismiss(realm, &claim->applicants.items[i].mail, result, 0);
    claim->applicants.count = 0;
}

static void look_again(void *context, struct timer *timer)
{
    claim_seek(context, CONTAINER_OF(timer, struct claim, retry));
}

/* May free the claim. */
static void rest(struct realm *realm, struct claim *claim, uint64_t delay_ms)
{
    realm->directory.claims_sought -= claim->state == CLAIM_SEEKING;
    claim->state = CLAIM_ABROAD;
    if (claim->applicants.count > 0)
        realm_arm(realm, &claim->retry, delay_ms, look_again);
    else if (!is_standing(claim))
        claim_free(table_remove(claims_of(realm, claim->group), claim->owner));
}

static void complain(struct realm *realm, struct claim *claim, const char *verb,
                     enum store_status status)
{
    if (!claim->troubled)
        realm_log(realm, LOG_WARNING, "cannot %s the claim to \"%s\" of %" PRIu64 ": %s", verb,
                  claim->group->label, claim->owner, store_status_name(status));
    claim->troubled = true;
    dismiss_all(realm, claim, result_of(status));
}

/* This only saves time: whoever wants the claim looks again anyway. */
static void announce(struct realm *realm, const struct claim *claim)
{
    struct bulletin bulletin = {.kind = BULLETIN_RELEASED, .audience = claim->owner};
    TEXT_COPY(bulletin.text, claim->group->label);
    if (bus_takes_chat(realm)) bus_publish(realm, &bulletin);
}

void claims_heard(struct realm *realm, const struct bulletin *bulletin)
{
    const struct group *group = world_group(realm->world, bulletin->text);
    struct claim *claim =
        group && claims_needed(realm) ? claim_find(realm, group, bulletin->audience) : NULL;
    if (claim) claim_seek(realm, claim);
}

static void release(struct realm *realm, struct claim *claim);

static void release_again(void *context, struct timer *timer)
{
    release(context, CONTAINER_OF(timer, struct claim, retry));
}

/* Others would go on sending players here for it. If this server stops, its lease ends it. */
static void released(struct realm *realm, struct store_request *request)
{
    struct claim *claim = request->owner;
    if (request->status == STORE_OK || request->status == STORE_CONFLICT) {
        if (realm->stopping || is_standing(claim)) announce(realm, claim);
        realm->stats.claims--;
        claim->troubled = false;
        claim->vacant_for = 0;
        rest(realm, claim, 0);
        return;
    }
    complain(realm, claim, "give up", request->status);
    if (!realm->stopping) realm_arm(realm, &claim->retry, RELEASE_AGAIN_MS, release_again);
}

static void release(struct realm *realm, struct claim *claim)
{
    struct store_request *batch = realm_batch(realm);
    batch->uses_reserve = true;
    store_delete(batch, key_for(claim), claim->version);
    realm_store(realm, batch, released, claim);
}

void claim_close(struct claim *claim)
{
    claim->state = CLAIM_CLOSING;
    claim->copy = NULL;
    claim->loose_ends = 2;
}

void claim_loosen(struct realm *realm, struct claim *claim)
{
    CHECK(claim->state == CLAIM_CLOSING && claim->loose_ends > 0);
    if (--claim->loose_ends == 0) release(realm, claim);
}

void claims_closed(struct realm *realm, const struct mail *mail)
{
    const struct seat *seat = &mail->seat;
    bool town_run = seat->ground == PLACE_RUN && !seat->owner;
    claim_loosen(realm, claim_find(realm, seat->group, town_run ? seat->instance : seat->owner));
}

static struct copy *find_copy(const struct realm *realm, const struct claim *claim)
{
    if (claim->group->kind == MAP_TOWN) return table_get(&realm->directory.copies, claim->owner);
    const struct venue *venue = venue_find(realm, claim->group, claim->owner);
    return venue ? venue_oldest(venue) : NULL;
}

/* The claim is this server's, and its runs are restored. */
static void move_in(struct realm *realm, struct claim *claim)
{
    realm->directory.claims_sought--;
    struct copy *copy =
        is_standing(claim) && !realm->stopping ? copies_open_standing(realm, claim->group) : NULL;
    for (uint32_t i = 0; i < claim->applicants.count; i++)
        copies_seat(realm, &claim->applicants.items[i].mail);
    claim->applicants.count = 0;

    claim->copy = is_standing(claim) ? copy : find_copy(realm, claim);
    if (!claim->copy) {
        claim->state = CLAIM_CLOSING;
        release(realm, claim);
        return;
    }
    claim->state = CLAIM_HELD;
    claim->copy->claim = claim;
    if (realm->stopping) copy_let_go(realm, claim->copy);
}

static void runs_read(struct realm *realm, struct store_request *request)
{
    struct claim *claim = request->owner;
    if (request->status != STORE_OK) complain(realm, claim, "read the runs of", request->status);
    for (uint32_t i = 0; i < request->rows.count && !realm->stopping; i++)
        copies_restore(realm, &request->rows.items[i]);
    if (!request->more) {
        move_in(realm, claim);
        return;
    }
    struct store_request *scan = store_scan(request->key, STORE_SCAN_ROWS_MAX);
    scan->after = request->last;
    realm_store(realm, scan, runs_read, claim);
}

static void taken(struct realm *realm, struct store_request *request)
{
    struct claim *claim = request->owner;
    const struct group *group = claim->group;
    if (request->status != STORE_OK) {
        if (request->status != STORE_CONFLICT) complain(realm, claim, "take", request->status);
        rest(realm, claim, 0);
        return;
    }
    claim->version = request->ops.items[0].record.version;
    claim->troubled = false;
    realm->stats.claims++;
    realm->stats.claims_taken++;
    if (is_standing(claim)) realm_log(realm, LOG_INFO, "this server now has \"%s\"", group->label);
    if (is_standing(claim) || group->keep) {
        move_in(realm, claim);
        return;
    }
    struct key prefix = group->kind == MAP_TOWN ? key_run(group->label, 0, claim->owner)
                                                : key_runs_of(group->label, claim->owner);
    realm_store(realm, store_scan(prefix, STORE_SCAN_ROWS_MAX), runs_read, claim);
}

/* Claims are deleted, so a count alone could come round again while a read is on its way. A version
 * also names its holder: one that is gone never comes back. */
static void take(struct realm *realm, struct claim *claim, uint64_t replaced)
{
    struct record record = {.kind = RECORD_CLAIM,
                            .version = (replaced | INCARNATION_MAX) + 1 + realm->incarnation,
                            .claim = {.owner = claim->owner, .incarnation = realm->incarnation}};
    TEXT_COPY(record.claim.group, claim->group->label);
    struct store_request *batch = realm_batch(realm);
    store_put(batch, &record, replaced);
    realm_store(realm, batch, taken, claim);
}

/* Nobody is sent to a server that is leaving or may be dead, or back to where it came from. */
static bool must_wait(const struct realm *realm, const struct applicant *applicant, uint32_t holder)
{
    const struct pool_member *member = pool_find(&realm->pool, holder);
    if (!group_is_claimed(applicant->mail.seat.group)) return false;
    return !member || member->status == MEMBER_DRAINING || holder == applicant->mail.server ||
           (!member->healthy && realm->now.ms < applicant->since_ms + SILENCE_MS_MAX);
}

static void refer(struct realm *realm, struct claim *claim)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < claim->applicants.count; i++) {
        struct applicant applicant = claim->applicants.items[i];
        if (!must_wait(realm, &applicant, claim->holder)) {
            dismiss(realm, &applicant.mail, RESULT_BUSY, claim->holder);
        } else if (realm->now.ms >= applicant.since_ms + APPLICANT_MS_MAX) {
            realm->stats.claim_waits_expired++;
            dismiss(realm, &applicant.mail, RESULT_BUSY, 0);
        } else {
            realm->stats.claim_waits += !applicant.delayed;
            applicant.delayed = true;
            claim->applicants.items[kept++] = applicant;
        }
    }
    claim->applicants.count = kept;
}

static bool is_wanted(const struct realm *realm, const struct claim *claim)
{
    return !realm->stopping && (!is_standing(claim) || claim->heir || claim->applicants.count > 0 ||
                                claim->vacant_for > VACANT_READS_MAX);
}

static void read_back(struct realm *realm, struct store_request *request)
{
    struct claim *claim = request->owner;
    const struct record *row = request->status == STORE_OK ? &request->rows.items[0] : NULL;
    if (!row && request->status != STORE_NOT_FOUND) {
        complain(realm, claim, "read", request->status);
        rest(realm, claim, 0);
        return;
    }
    uint32_t holder = row ? row->claim.incarnation : 0;
    claim->holder = holder == realm->incarnation || realm_is_gone(realm, holder) ? 0 : holder;
    claim->vacant_for = claim->holder ? 0 : claim->vacant_for + 1;
    if (!claim->holder && is_wanted(realm, claim)) {
        take(realm, claim, row ? row->version : VERSION_ABSENT);
        return;
    }
    refer(realm, claim);
    rest(realm, claim, LOOK_AGAIN_MS);
}

void claim_seek(struct realm *realm, struct claim *claim)
{
    if (claim->state != CLAIM_ABROAD || realm->stopping) return;
    timer_cancel(&claim->retry);
    claim->state = CLAIM_SEEKING;
    realm->directory.claims_sought++;
    realm_store(realm, store_get(key_for(claim)), read_back, claim);
}

bool claims_detain(struct realm *realm, const struct mail *mail)
{
    const struct group *group = mail->seat.group;
    struct claim *claim = claim_find(realm, group, mail->seat.owner);
    if (claim && claim->state == CLAIM_HELD) return false;

    /* A town's first visitor waits only for an answer that is already on its way. */
    if (!group_is_claimed(group) &&
        (!claim || claim->state != CLAIM_SEEKING || venue_find(realm, group, 0)))
        return false;
    if (realm->stopping) {
        dismiss(realm, mail, RESULT_BUSY, 0);
        return true;
    }
    if (!claim) claim = claim_new(realm, group, mail->seat.owner);
    *ARRAY_PUSH(&claim->applicants) = (struct applicant){.mail = *mail, .since_ms = realm->now.ms};
    claim_seek(realm, claim);
    return true;
}

void claims_adopt(struct realm *realm, const struct mail *mail)
{
    const struct seat *seat = &mail->seat;
    uint64_t owner = seat->owner ? seat->owner : seat->instance;
    if (!realm->stopping && !claim_find(realm, seat->group, owner) && copies_have_room(realm))
        claim_seek(realm, claim_new(realm, seat->group, owner));
}

/* Nothing here frees a claim at once. */
void claims_stop(struct realm *realm)
{
    for (uint32_t i = 0; i < realm->world->group_count; i++) {
        struct claim *claim;
        TABLE_EACH (claim, &realm->directory.claims[i]) {
            dismiss_all(realm, claim, RESULT_BUSY);
            if (claim->state == CLAIM_HELD) copy_let_go(realm, claim->copy);
        }
    }
}
