/* Where a character is stored, and where that puts it at its next login. A save always holds the
 * place to come back to, so a crash and a logout end alike. It never writes items or gold. */
#include <inttypes.h>
#include <string.h>

#include "core/session/flow.h"

static bool is_returnable(const struct map *map)
{
    return map && (map->login == LOGIN_AT_LAST || map->login == LOGIN_AT_START);
}

struct location location_of(struct whereabouts whereabouts)
{
    struct location location = {.at = whereabouts.at, .heading = whereabouts.heading};
    TEXT_COPY(location.map, whereabouts.map->label);
    return location;
}

static bool progress_equal(const struct character_record *a, const struct character_record *b)
{
    return position_equal(a->location.at, b->location.at) &&
           a->location.heading == b->location.heading &&
           strcmp(a->location.map, b->location.map) == 0 && a->level == b->level &&
           a->health == b->health && a->experience == b->experience;
}

static struct location comeback(const struct realm *realm, struct whereabouts here,
                                const struct location *previous)
{
    const struct map *map = here.map;
    switch (map->login) {
    case LOGIN_AT_LAST: return location_of(here);
    case LOGIN_AT_START: break;
    case LOGIN_AT_RETURN_MAP: map = map->return_map; break;
    case LOGIN_AT_PREVIOUS:
        if (previous->map[0]) return *previous;
        map = realm->world->default_map;
        break;
    }
    return location_of((struct whereabouts){.map = map, .at = map->safe_start});
}

/* The world may have changed since the save, so nothing stored is taken on trust. */
struct whereabouts save_placement(struct realm *realm, const struct character_record *character)
{
    const struct location *stored = &character->location;
    const struct map *map = world_map(realm->world, stored->map);
    if (map && map->login == LOGIN_AT_LAST) {
        if (!terrain_blocked(&map->terrain, position_tile(stored->at)))
            return (struct whereabouts){map, stored->at, stored->heading};
        map = NULL;
    }
    if (map && map->login == LOGIN_AT_RETURN_MAP) {
        map = map->return_map;
    } else if (!is_returnable(map)) {
        map = world_map(realm->world, character->previous.map);
        if (!is_returnable(map)) map = realm->world->default_map;
    }
    return (struct whereabouts){.map = map, .at = map_spawn(map, &realm->random)};
}

static void saved(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    session->saving = false;
    if (request->status == STORE_OK) {
        session->character = request->ops.items[0].record.character;
        session->character_version = request->ops.items[0].record.version;
        if (request->ops.count > 1) {
            const struct record *hold = &request->ops.items[1].record;
            session->hold = (struct hold){hold->version, hold->hold.incarnation};
        }
        realm->stats.saves++;
    } else if (request->status == STORE_CONFLICT && session->stage == STAGE_ENTERING &&
               session->journey.stage == JOURNEY_SEATED) {
        /* Another server or an operator has been at the account since its rows were read. */
        sanction_review(realm, session);
        journey_abandon(realm, session);
        inventory_free(&session->player.inventory);
        hold_await(realm, session);
    } else {
        realm_log(realm, LOG_WARNING, "cannot save character %" PRIu64 ": %s",
                  session->character.id, store_status_name(request->status));
    }
    if (session->journey.stage == JOURNEY_SEATED)
        journey_stored(realm, session, result_of(request->status));
    session_answered(realm, session);
}

struct record save_record(const struct realm *realm, const struct session *session,
                          enum save_kind kind)
{
    struct record record = {.kind = RECORD_CHARACTER,
                            .version = session->character_version + 1,
                            .character = session->character};
    struct character_record *character = &record.character;

    struct whereabouts here = session_whereabouts(session);
    if (kind == SAVE_JOURNEY) {
        const struct whereabouts *to = &session->journey.to;
        if (session->stage == STAGE_WORLD && is_returnable(here.map) && here.map != to->map)
            character->previous = location_of(here);
        here = *to;
    }
    character->location = comeback(realm, here, &character->previous);
    struct vitals vitals = session->player.unit.entity.vitals;
    character->level = vitals.level;
    character->health =
        kind == SAVE_JOURNEY && session->journey.revives ? vitals.health_max : vitals.health;
    character->experience = session->player.experience - session->player.rewards;
    character->owner_incarnation = kind == SAVE_LAST ? 0 : realm->incarnation;
    return record;
}

void save_character(struct realm *realm, struct session *session, enum save_kind kind)
{
    CHECK(!session->saving);
    session->save_due = false;
    struct record record = save_record(realm, session, kind);
    if (kind == SAVE_PROGRESS && progress_equal(&record.character, &session->character)) return;

    struct store_request *batch = realm_batch(realm);
    batch->uses_reserve = kind == SAVE_LAST;
    store_put(batch, &record, session->character_version);
    if (kind == SAVE_LAST || !session->owns_character)
        hold_put(batch, session->account, session->hold, record.character.owner_incarnation);
    if (!session->owns_character)
        store_expect(batch, key_sanction(session->account), session->clearance.version);

    /* The last save is tried once. If it fails, the hold is released when it is next wanted. */
    if (kind == SAVE_LAST) session->owns_character = false;
    session->saving = true;
    session_store(realm, session, batch, saved);
}
