#include "core/directory/copy.h"

#include <inttypes.h>

#include "core/directory/claim.h"

static void sync_run(struct realm *realm, struct copy *copy);
static void retire(struct realm *realm, struct copy *copy);

static struct table *venues_of(const struct realm *realm, const struct group *group)
{
    return &realm->directory.venues[group - realm->world->groups];
}

struct venue *venue_find(const struct realm *realm, const struct group *group, uint64_t owner)
{
    return table_get(venues_of(realm, group), owner);
}

struct copy *copy_new(struct realm *realm, struct seat seat)
{
    struct venue *venue = venue_find(realm, seat.group, seat.owner);
    if (!venue) {
        venue = NEW(struct venue);
        list_init(&venue->copies);
        table_put(venues_of(realm, seat.group), seat.owner, venue);
    }
    struct copy *copy = NEW(struct copy);
    copy->seat = seat;
    list_append(&venue->copies, &copy->link);
    table_put(&realm->directory.copies, seat.instance, copy);
    realm->stats.copies_made++;
    return copy;
}

void copy_free(struct copy *copy)
{
    list_remove(&copy->link);
    free(copy->waiters.items);
    free(copy->parties.items);
    free(copy);
}

static struct record run_record(const struct copy *copy)
{
    struct record record = {
        .kind = RECORD_RUN,
        .version = copy->stored_version,
        .run = {.owner = copy->seat.owner,
                .instance = copy->seat.instance,
                .expires_wall_ms = copy->expires_wall_ms},
    };
    TEXT_COPY(record.run.group, copy->seat.group->label);
    return record;
}

static struct party_seats *find_party(const struct copy *copy, uint64_t party)
{
    for (uint32_t i = 0; i < copy->parties.count; i++)
        if (copy->parties.items[i].party == party) return &copy->parties.items[i];
    return NULL;
}

void copy_count_party(struct copy *copy, uint64_t party, int32_t seats)
{
    if (!party || copy->seat.group->kind != MAP_TOWN) return;
    struct party_seats *found = find_party(copy, party);
    if (!found)
        *ARRAY_PUSH(&copy->parties) = (struct party_seats){party, seats};
    else if ((found->seats += seats) == 0)
        *found = copy->parties.items[--copy->parties.count];
}

int32_t copy_party_seats(const struct copy *copy, uint64_t party)
{
    const struct party_seats *found = find_party(copy, party);
    return found ? found->seats : 0;
}

static void answer_waiters(struct realm *realm, struct copy *copy, enum result result)
{
    for (uint32_t i = 0; i < copy->waiters.count; i++) {
        const struct mail *asked = &copy->waiters.items[i];
        struct mail answer = {
            .type = MAIL_RESERVED, .session = asked->session, .result = result, .seat = copy->seat};
        answer.seat.party = asked->seat.party;
        if (result != RESULT_OK) copy_count_party(copy, asked->seat.party, -1);
        realm_post(realm, answer.session.shard, answer);
    }
    copy->waiters.count = 0;
}

static void answer_reset(struct realm *realm, struct copy *copy, enum result result)
{
    if (!copy->reset.session.id) return;
    copy->reset.result = result;
    realm_post(realm, copy->reset.session.shard, copy->reset);
    copy->reset.session.id = 0;
}

static void bury(struct realm *realm, struct copy *copy)
{
    if (copy->stored_version != VERSION_ABSENT) {
        struct record run = run_record(copy);
        sweeps_add(realm, &run);
    }
    if (copy->claim) claim_loosen(realm, copy->claim);
    copy_free(copy);
}

/* Leaves the run as it is stored. */
static void forget(struct realm *realm, struct copy *copy)
{
    if (!copy->ended) retire(realm, copy);
    copy->stored_version = VERSION_ABSENT;
    bury(realm, copy);
}

/* Another server has reset the run. Those who were about to enter ask again. */
static void overtaken(struct realm *realm, struct copy *copy)
{
    for (uint32_t i = 0; i < copy->waiters.count; i++)
        realm_post(realm, realm->shard, copy->waiters.items[i]);
    copy->seats_taken = 0;
    answer_reset(realm, copy, RESULT_OK);
    forget(realm, copy);
}

static void run_stored(struct realm *realm, struct store_request *request)
{
    struct copy *copy = request->owner;
    copy->writing = false;
    if (request->status == STORE_OK) {
        const struct record *run = &request->ops.items[0].record;
        copy->stored_version = run->version;
        copy->stored_expires_wall_ms = run->run.expires_wall_ms;
        sync_run(realm, copy);
        return;
    }
    if (request->status == STORE_CONFLICT && copy->claim &&
        copy->seats_taken == copy->waiters.count) {
        overtaken(realm, copy);
        return;
    }

    /* No retry: the next change of seats tries again. */
    realm_log(realm, LOG_WARNING, "cannot store instance %" PRIu64 " of \"%s\": %s",
              copy->seat.instance, copy->seat.group->label, store_status_name(request->status));
    uint32_t refused = copy->waiters.count;
    answer_reset(realm, copy, result_of(request->status));
    answer_waiters(realm, copy, result_of(request->status));
    if (copy->ended)
        bury(realm, copy);
    else if (refused > 0)
        copy_give_seats(realm, copy, refused);
}

/* Brings the stored run up to date, one commit at a time, then lets whatever waited go on. */
static void sync_run(struct realm *realm, struct copy *copy)
{
    if (copy->writing) return;
    bool stale = copy->stored_version == VERSION_ABSENT
                     ? !copy->ended
                     : copy->stored_expires_wall_ms != copy->expires_wall_ms;
    if (copy->seat.ground == PLACE_RUN && stale) {
        struct record run = run_record(copy);
        run.version++;
        struct store_request *batch = realm_batch(realm);
        batch->uses_reserve = copy->seats_taken == 0;
        store_put(batch, &run, copy->stored_version);
        realm_store(realm, batch, run_stored, copy);
        copy->writing = true;
    } else if (copy->ended || copy->reset.session.id) {
        if (!copy->ended) retire(realm, copy);
        answer_reset(realm, copy, RESULT_OK);
        bury(realm, copy);
    } else if (copy->let_go && copy->seats_taken == 0) {
        forget(realm, copy);
    } else {
        answer_waiters(realm, copy, RESULT_OK);
    }
}

/* Takes the copy out of the directory, and has its instances freed. */
static void retire(struct realm *realm, struct copy *copy)
{
    const struct seat *seat = &copy->seat;
    CHECK(copy->seats_taken == 0);
    timer_cancel(&copy->expiry);
    table_remove(&realm->directory.copies, seat->instance);
    list_remove(&copy->link);
    if (list_empty(&venue_find(realm, seat->group, seat->owner)->copies))
        free(table_remove(venues_of(realm, seat->group), seat->owner));
    list_append(&realm->directory.ending, &copy->link);
    copy->ended = true;
    if (copy->claim) claim_close(copy->claim);

    realm->stats.copies_ended++;
    realm_log(realm, LOG_DEBUG, "instance %" PRIu64 " of \"%s\" is freed", seat->instance,
              seat->group->label);
    realm_post(realm, id_shard(seat->instance, realm->shards),
               (struct mail){.type = MAIL_CLOSE,
                             .server = copy->claim ? realm->incarnation : 0,
                             .seat = *seat});
}

static void end(struct realm *realm, struct copy *copy)
{
    retire(realm, copy);
    sync_run(realm, copy);
}

static void expire(void *context, struct timer *timer)
{
    end(context, CONTAINER_OF(timer, struct copy, expiry));
}

void copy_expire_at(struct realm *realm, struct copy *copy, int64_t wall_ms)
{
    copy->expires_wall_ms = wall_ms;
    if (wall_ms <= realm->now.wall_ms) {
        end(realm, copy);
        return;
    }
    realm_arm(realm, &copy->expiry, (uint64_t)(wall_ms - realm->now.wall_ms), expire);
    sync_run(realm, copy);
}

void copy_let_go(struct realm *realm, struct copy *copy)
{
    copy->let_go = true;
    sync_run(realm, copy);
}

void copy_reset(struct realm *realm, struct copy *copy, const struct mail *answer)
{
    copy->reset = *answer;
    copy->expires_wall_ms = RUN_RESET_WALL_MS;
    sync_run(realm, copy);
}

void copy_take_seat(struct realm *realm, struct copy *copy, const struct mail *reservation)
{
    CHECK(copy->seats_taken < copy->seat.group->max_players);
    copy->seats_taken++;
    copy_count_party(copy, reservation->seat.party, 1);
    answer_reset(realm, copy, RESULT_BUSY);
    timer_cancel(&copy->expiry);
    copy->expires_wall_ms = 0;
    *ARRAY_PUSH(&copy->waiters) = *reservation;
    sync_run(realm, copy);
}

void copy_give_seats(struct realm *realm, struct copy *copy, uint32_t seats)
{
    CHECK(copy->seats_taken >= seats);
    copy->seats_taken -= seats;
    if (copy->seats_taken > 0) return;
    if (copy->seat.ground == PLACE_MAP) {
        sync_run(realm, copy);
        return;
    }
    bool never_stored = copy->seat.ground == PLACE_RUN && copy->stored_version == VERSION_ABSENT;
    int64_t life_ms =
        MAX((int64_t)copy->seat.group->expiry_s * 1000, copy->let_go ? RUN_HANDOVER_MS : 0);
    copy_expire_at(realm, copy, realm->now.wall_ms + (never_stored ? 0 : life_ms));
}
