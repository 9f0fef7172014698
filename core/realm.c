#include "core/realm.h"

#include "core/admin/proceeding.h"
#include "core/band/band.h"
#include "core/instance/instance.h"
#include "core/script/scripts.h"
#include "core/session/flow.h"
#include "core/state.h"
#include "core/zone/border.h"

struct realm *realm_new(const struct realm_options *options, struct moment now,
                        struct effects *effects)
{
    struct realm *realm = NEW(struct realm);
    realm->world = options->world;
    realm->settings = options->settings;
    realm->shard = options->shard;
    realm->shards = options->shards;
    realm->incarnation = options->incarnation;
    realm->role = options->role;
    realm->pooled = options->pool != NULL;
    if (options->pool) realm->pool = *options->pool;
    realm->now = now;
    realm->effects = effects;
    realm->ids = id_source_make(options->incarnation, options->shard, options->shards);
    realm->random = (struct random){options->seed};
    wheel_init(&realm->wheel, now.ms);
    list_init(&realm->decrees);
    bus_init(realm);
    mutes_init(realm);
    sites_init(realm);
    routes_init(&realm->routes, realm->settings);
    if (realm->role != ROLE_LOGIN && realm->world->scripts.files.count > 0)
        scripts_load(realm, &realm->world->scripts);

    accounts_init(realm);
    queue_init(realm);
    overload_init(realm);
    balance_init(realm);
    sweeps_init(realm);
    copies_init(realm, options->runs, options->run_count);
    return realm;
}

void realm_free(struct realm *realm)
{
    /* These three first: their lists and their timers' run through the sessions. */
    decrees_free(realm);
    bands_free(realm);
    struct session *session;
    TABLE_EACH (session, &realm->sessions) routes_drop(realm, &session->player.unit);
    sites_free(realm);
    TABLE_EACH (session, &realm->sessions) session_free(session);
    table_free(&realm->sessions);
    hearing_free(realm);
    bus_free(realm);
    mutes_free(realm);
    routes_free(&realm->routes);
    scripts_free(realm->scripts);

    copies_free(realm);
    sweeps_free(realm);
    balance_free(realm);
    throttles_free(realm);
    overload_free(realm);
    queue_free(realm);
    accounts_free(realm);
    free(realm->departures.choosers.items);
    free(realm);
}

void realm_set_time(struct realm *realm, struct moment now)
{
    CHECK(now.ms >= realm->now.ms);
    realm->now = now;
}

void realm_set_pool(struct realm *realm, const struct server_pool *pool)
{
    CHECK(pool->count <= POOL_MEMBERS_MAX);
    bool changed = pool->horizon != realm->pool.horizon || pool->count != realm->pool.count;
    realm->pooled = true;
    realm->pool = *pool;
    if (changed) bands_pool_changed(realm);
    heirs_review(realm);
    departures_pool_changed(realm);
}

bool realm_run_timer(struct realm *realm)
{
    return wheel_fire(&realm->wheel, realm->now.ms, realm);
}

uint64_t realm_next_timer_ms(const struct realm *realm)
{
    return wheel_next_ms(&realm->wheel);
}

bool realm_active(const struct realm *realm)
{
    return realm->stats.players > 0 || realm->stats.overloaded;
}

static struct session *asker(struct realm *realm, const struct mail *mail)
{
    struct session *session = table_get(&realm->sessions, mail->session.id);
    CHECK(session);
    return session;
}

/* A session that is not here has ended, or is moving and will be asked again where it lands. */
static void evict(struct realm *realm, const struct mail *mail)
{
    struct session *session = table_get(&realm->sessions, mail->session.id);
    if (session) session_end(realm, session, CLOSE_REPLACED);
}

static void review(struct realm *realm, const struct mail *mail)
{
    struct session *session = table_get(&realm->sessions, mail->session.id);
    if (session) sanction_review(realm, session);
}

void realm_mail(struct realm *realm, const struct mail *mail)
{
    switch (mail->type) {
    case MAIL_CLAIM: accounts_claim(realm, mail); break;
    case MAIL_MOVED: accounts_moved(realm, mail); break;
    case MAIL_RELEASE: accounts_release(realm, mail); break;
    case MAIL_BORROW: accounts_borrow(realm, mail); break;
    case MAIL_LENT: accounts_lent(realm, mail); break;
    case MAIL_PLACE: accounts_place(realm, mail); break;
    case MAIL_WITHDRAW: accounts_withdraw(realm, mail); break;
    case MAIL_SEEK: accounts_seek(realm, mail); break;
    case MAIL_JOIN: queue_join(realm, mail); break;
    case MAIL_LEAVE: queue_leave(realm, mail); break;
    case MAIL_SEATS: queue_seats(realm, mail); break;
    case MAIL_PACE: queue_pace(realm, mail); break;
    case MAIL_ATTEMPT: throttles_attempt(realm, mail); break;
    case MAIL_CHARGE: throttles_charge(realm, mail); break;
    case MAIL_RESERVE: copies_reserve(realm, mail); break;
    case MAIL_VACATE: copies_vacate(realm, mail); break;
    case MAIL_RESET: copies_reset(realm, mail); break;
    case MAIL_REPARTY: copies_reparty(realm, mail); break;
    case MAIL_ADOPT: claims_adopt(realm, mail); break;
    case MAIL_CLOSED: claims_closed(realm, mail); break;
    case MAIL_PETITION: home_petition(realm, mail); break;
    case MAIL_PRESENCE: presence_heard(realm, mail); break;
    case MAIL_OPEN: sites_open_standing(realm, mail); break;
    case MAIL_CLOSE: sites_close(realm, mail); break;
    case MAIL_PARCEL: border_receive(realm, mail->parcel); break;
    case MAIL_PARCEL_BACK: border_take_back(realm, mail->parcel); break;
    case MAIL_TRAVELLER: journey_land(realm, mail->traveller); break;
    case MAIL_CLAIMED: login_claimed(realm, asker(realm, mail), mail); break;
    case MAIL_QUEUED: login_queued(realm, asker(realm, mail), mail); break;
    case MAIL_EVICT: evict(realm, mail); break;
    case MAIL_WANTED: hold_wanted(realm, mail); break;
    case MAIL_NOTED: session_answered(realm, asker(realm, mail)); break;
    case MAIL_ATTEMPTED: login_attempted(realm, asker(realm, mail), mail); break;
    case MAIL_RESERVED: journey_reserved(realm, asker(realm, mail), mail); break;
    case MAIL_RESET_DONE: action_reset_done(realm, asker(realm, mail), mail); break;
    case MAIL_RULING: asking_ruled(realm, asker(realm, mail), mail); break;
    case MAIL_REVIEW: review(realm, mail); break;
    case MAIL_VISIT: visit_session(realm, mail); break;
    case MAIL_REPORT: decree_reported(realm, mail); break;
    case MAIL_LOAD: balance_heard(realm, mail); break;
    case MAIL_OVERLOAD: overload_heard(realm, mail); break;
    case MAIL_SHUT: accounts_shut(realm); break;
    case MAIL_REOPENED: accounts_reopened(realm, mail); break;
    }
}

void mail_discard(const struct mail *mail)
{
    if (mail->type == MAIL_TRAVELLER) session_free(mail->traveller);
    if (mail->type == MAIL_PARCEL || mail->type == MAIL_PARCEL_BACK) parcel_free(mail->parcel);
    if (mail->type == MAIL_RELEASE || mail->type == MAIL_CLAIMED) free(mail->bequest.bookmark);
}

void realm_stored(struct realm *realm, struct store_request *request)
{
    realm->stats.store_requests--;
    realm->stats.damaged_rows += request->damaged.count + (request->status == STORE_DAMAGED);
    realm->stats.commits_refused += request->call == STORE_COMMIT && request->status != STORE_OK &&
                                    request->status != STORE_CONFLICT;
    realm->stats.commits_disk_full += request->status == STORE_DISK_FULL;
    request->done(realm, request);
    store_request_free(request);
}

void realm_hashed(struct realm *realm, struct hash_job *job)
{
    login_hashed(realm, job);
}

bool realm_reload(struct realm *realm, const struct sources *sources)
{
    return realm->role == ROLE_LOGIN || scripts_load(realm, sources);
}

void realm_stop(struct realm *realm)
{
    realm->stopping = true;
    copies_stop(realm);
    realm->draining = false;
    timer_cancel(&realm->departures.drain_beat);

    /* Ending a session may take it out of the table. */
    struct session **sessions = memory_new(realm->sessions.count, sizeof(struct session *));
    struct session *session;
    uint32_t count = 0;
    TABLE_EACH (session, &realm->sessions) sessions[count++] = session;
    for (uint32_t i = 0; i < count; i++) session_end(realm, sessions[i], CLOSE_SHUTDOWN);
    free(sessions);
}

bool realm_drained(const struct realm *realm)
{
    return realm->stopping && realm->sessions.count == 0 && realm->stats.store_requests == 0 &&
           realm->decree_count == 0 && sites_are_still(realm);
}

void realm_each_sector(const struct realm *realm,
                       void (*visit)(void *context, const struct sector_stats *sector),
                       void *context)
{
    const struct instance *instance;
    const struct sector *sector;
    TABLE_EACH (instance, &realm->sites.by_id)
        for (; instance; instance = instance->next_floor)
            TABLE_EACH (sector, &instance->grid.sectors) {
                if (!instance_owns(instance, sector->cell)) continue;
                struct sector_stats stats = instance_sector_stats(instance, sector);
                visit(context, &stats);
            }
}

static void add_sector(void *context, const struct sector_stats *sector)
{
    struct realm_stats *stats = context;
    uint64_t entities = 0;
    for (int kind = 0; kind < ENTITY_KINDS; kind++) entities += sector->counts[kind];
    stats->sectors++;
    stats->sectors_loading += sector->state == SECTOR_LOADING;
    stats->entities += entities;
    stats->sector_entities_max = MAX(stats->sector_entities_max, entities);
}

uint32_t realm_population(const struct realm *realm)
{
    const struct directory *directory = &realm->directory;
    return directory->accounts.count - directory->unseated + directory->queue.by_account.count;
}

struct realm_stats realm_stats(const struct realm *realm)
{
    struct realm_stats stats = realm->stats;
    stats.sessions = realm->sessions.count;
    stats.accounts = realm->directory.accounts.count - realm->directory.unseated;
    stats.queued = realm->directory.queue.by_account.count;
    stats.script_bytes = scripts_bytes(realm->scripts);
    stats.bands = realm->bands.count;
    stats.copies = realm->directory.copies.count;
    realm_each_sector(realm, add_sector, &stats);
    return stats;
}
