/* Memberships are read from the store on the way into the world, and again on the way into a
 * party's dungeon. So whoever has been kicked stays out, whatever news was lost. */
#include "core/band/ties.h"
#include "core/session/flow.h"

enum { EVICTION_RETRY_MS = 1000 };

static bool is_dungeon(const struct group *group)
{
    return group && group->kind == MAP_PRIVATE && !group->keep;
}

/* A player may finish a run of its own after joining a party. */
static bool trespasses(const struct session *session)
{
    const struct seat *seat = &session->seat;
    return is_dungeon(seat->group) && seat->owner != session->account &&
           seat->owner != session->party;
}

static struct whereabouts way_out(struct realm *realm, const struct map *dungeon)
{
    const struct map *map = dungeon->return_map;
    return (struct whereabouts){.map = map, .at = map_spawn(map, &realm->random)};
}

static void evict_again(void *context, struct timer *timer)
{
    passage_enforce(context, CONTAINER_OF(timer, struct session, ties.eviction));
}

/* The way out may be refused, or another journey be under way, so it insists. */
void passage_enforce(struct realm *realm, struct session *session)
{
    struct player *player = &session->player;
    if (!trespasses(session) || session_is_leaving(session) || !player->unit.instance) return;
    realm_arm(realm, &session->ties.eviction, EVICTION_RETRY_MS, evict_again);
    if (!player_may_teleport(player)) return;
    realm->stats.party_evictions++;
    player_teleport(realm, player, way_out(realm, player->unit.instance->map));
}

static void read_row(struct realm *realm, struct session *session, struct store_request *request,
                     void (*done)(struct realm *realm, struct store_request *request))
{
    session->ties.reads_out++;
    session_store(realm, session, request, done);
}

/* Damage costs a player its band, and not its login. */
static void conclude(struct realm *realm, struct session *session, enum store_status status)
{
    struct ties *ties = &session->ties;
    if (status == STORE_FAILED) ties->read_result = RESULT_STORE_FAILED;
    if (--ties->reads_out == 0 && ties->read_result != RESULT_OK)
        journey_stored(realm, session, ties->read_result);
    session_answered(realm, session);
}

static void member_read(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    for (unsigned i = 0; request->status == STORE_OK && i < BAND_KINDS; i++) {
        const struct member_record *row = &request->rows.items[0].member;
        struct tie *tie = &session->ties.of[i];
        if (tie->band.id == row->band && tie->rank != RANK_LEADER) tie->rank = row->rank;
    }
    conclude(realm, session, request->status);
}

/* This much is known before the roster is, for the scripts that greet the player. */
static void band_row_read(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    if (request->status == STORE_OK) {
        const struct record *record = &request->rows.items[0];
        uint64_t character = session->character.id;
        enum rank rank = record->band.leader == character ? RANK_LEADER : RANK_MEMBER;
        tie_set(realm, session, record->band.kind,
                &(struct standing){record->version, record->band, rank});
        if (rank != RANK_LEADER && record->band.kind == BAND_GUILD)
            read_row(realm, session, store_get(key_member(record->band.id, character)),
                     member_read);
    }
    conclude(realm, session, request->status);
}

static void memberships_read(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    for (enum band_kind kind = BAND_PARTY; request->status == STORE_OK && kind <= BAND_GUILD;
         kind++) {
        uint64_t band = 0;
        for (uint32_t i = 0; i < request->rows.count; i++)
            if (request->rows.items[i].membership.kind == kind)
                band = request->rows.items[i].membership.band;
        if (band == tie_of(session, kind)->band.id && session->stage == STAGE_WORLD) continue;
        tie_set(realm, session, kind, NULL);
        if (band) read_row(realm, session, store_get(key_band(band)), band_row_read);
    }
    conclude(realm, session, request->status);
}

bool passage_vet(struct realm *realm, struct session *session)
{
    struct journey *journey = &session->journey;
    const struct group *group = journey->to.map->group;
    bool in_party = tie_of(session, BAND_PARTY)->band.id != 0;
    if (!journey->vetted && (session->stage == STAGE_ENTERING || (in_party && is_dungeon(group)))) {
        journey->vetted = true;
        session->ties.read_result = RESULT_OK;
        if (session->stage == STAGE_ENTERING) {
            /* What is read now holds all the news so far. The rest must be replayed. */
            session->ties.read_at_position = realm->bus.position;
            hearing_expect(realm, session);
        }
        read_row(realm, session, store_scan(key_memberships_of(session->character.id), BAND_KINDS),
                 memberships_read);
        return false;
    }
    if (group == session->seat.group && trespasses(session)) {
        realm->stats.party_evictions++;
        journey->to = way_out(realm, journey->to.map);
    }
    return true;
}
