/* Listing, creating and selecting characters. */
#include "core/combat/health.h"
#include "core/item/handling.h"
#include "core/session/flow.h"
#include "core/session/name.h"

static void send_character(struct realm *realm, const struct session *session,
                           enum message_type type, const struct character_record *character)
{
    struct message message = {.type = type,
                              .character = {.id = character->id, .level = character->level}};
    TEXT_COPY(message.character.name, character->name);
    TEXT_COPY(message.character.map, character->location.map);
    session_send(realm, session, &message);
}

static void scan_characters(struct realm *realm, struct session *session,
                            void (*done)(struct realm *realm, struct store_request *request))
{
    session->stage = STAGE_ANSWERING;
    session_store(realm, session, store_scan(key_characters_of(session->account), CHARACTERS_MAX),
                  done);
}

static void answer(struct realm *realm, struct session *session, enum message_type type,
                   enum result result)
{
    session->stage = STAGE_LOBBY;
    session_reply(realm, session, type, result);
}

static void listed(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    for (uint32_t i = 0; i < request->rows.count; i++)
        send_character(realm, session, MESSAGE_CHARACTER, &request->rows.items[i].character);
    answer(realm, session, MESSAGE_LISTED,
           request->damaged.count > 0 ? RESULT_DAMAGED : result_of(request->status));
    session_answered(realm, session);
}

void lobby_list(struct realm *realm, struct session *session)
{
    scan_characters(realm, session, listed);
}

static void created(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    if (request->status == STORE_OK) {
        session->stage = STAGE_LOBBY;
        send_character(realm, session, MESSAGE_CREATED, &session->character);
    } else {
        answer(realm, session, MESSAGE_CREATED,
               request->status == STORE_CONFLICT ? RESULT_NAME_TAKEN : result_of(request->status));
    }
    session_answered(realm, session);
}

/* The name, the character and its first items exist together or not at all. */
static void commit_character(struct realm *realm, struct session *session)
{
    struct character_record *character = &session->character;
    character->id = id_next(&realm->ids);
    struct store_request *batch = realm_batch(realm);

    struct record record = {.kind = RECORD_NAME,
                            .version = 1,
                            .name = {.account = character->account, .character = character->id}};
    CHECK(name_fold(NAME_OF_CHARACTER, character->name, record.name.folded));
    store_put(batch, &record, VERSION_ABSENT);

    record = (struct record){.kind = RECORD_CHARACTER, .version = 1, .character = *character};
    store_put(batch, &record, VERSION_ABSENT);

    struct inventory inventory;
    inventory_init(&inventory, character->id, character->account);
    record = (struct record){
        .kind = RECORD_VARIABLE,
        .version = 1,
        .variable = {inventory.purse.place,
                     VARIABLE_GOLD,
                     {.kind = VALUE_INTEGER, .integer = realm->world->starting_gold}}};
    if (realm->world->starting_gold > 0) store_put(batch, &record, VERSION_ABSENT);

    struct place bag = inventory_place(&inventory, CONTAINER_BAG);
    for (uint32_t i = 0; i < realm->world->starting_item_count; i++) {
        const struct starting_item *gift = &realm->world->starting_items[i];
        struct item item = {
            .id = id_next(&realm->ids), .version = 1, .type = gift->type, .count = gift->count};
        record = item_record(&item, &bag, (struct position){0});
        store_put(batch, &record, VERSION_ABSENT);
    }
    session_store(realm, session, batch, created);
}

/* The commit would find a taken name too, but only after using up ids. */
static void name_read(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    if (request->status == STORE_NOT_FOUND)
        commit_character(realm, session);
    else
        answer(realm, session, MESSAGE_CREATED,
               request->status == STORE_OK ? RESULT_NAME_TAKEN : result_of(request->status));
    session_answered(realm, session);
}

static void read_name(struct realm *realm, struct session *session)
{
    char folded[FOLDED_BYTES_MAX + 1];
    CHECK(name_fold(NAME_OF_CHARACTER, session->character.name, folded));
    session_store(realm, session, store_get(key_name(folded)), name_read);
}

static void counted(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    if (request->status != STORE_OK) {
        answer(realm, session, MESSAGE_CREATED, result_of(request->status));
    } else if (request->rows.count + request->damaged.count >=
               realm->settings->characters_per_account) {
        realm->stats.characters_full++;
        answer(realm, session, MESSAGE_CREATED, RESULT_FULL);
    } else {
        read_name(realm, session);
    }
    session_answered(realm, session);
}

void lobby_create(struct realm *realm, struct session *session, const char *name)
{
    char folded[FOLDED_BYTES_MAX + 1];
    if (!name_fold(NAME_OF_CHARACTER, name, folded)) {
        answer(realm, session, MESSAGE_CREATED, RESULT_BAD_NAME);
        return;
    }
    const struct map *map = realm->world->default_map;
    const struct level *level = world_level(realm->world, realm->world->starting_level);
    session->character = (struct character_record){
        .account = session->account,
        .level = realm->world->starting_level,
        .health = level->health,
        .experience = level->experience,
        .location.at = map_spawn(map, &realm->random),
    };
    TEXT_COPY(session->character.name, name);
    TEXT_COPY(session->character.location.map, map->label);
    scan_characters(realm, session, counted);
}

void lobby_refuse_entry(struct realm *realm, struct session *session, enum result result)
{
    seat_vacate(realm, &session->seat);
    inventory_free(&session->player.inventory);
    token_forget(session);
    hearing_forget(session);
    answer(realm, session, MESSAGE_SELECTED, result);
}

void lobby_announce_entry(struct realm *realm, struct session *session)
{
    send_character(realm, session, MESSAGE_SELECTED, &session->character);
    handling_announce_all(realm, &session->player);
    health_announce_progress(realm, &session->player);
}

static void set_out(struct realm *realm, struct session *session)
{
    const struct character_record *character = &session->character;
    struct player *player = &session->player;
    player->unit.entity =
        (struct entity){.id = character->id,
                        .kind = ENTITY_PLAYER,
                        .vitals = {.health = character->health, .level = character->level},
                        .type = "",
                        .name = character->name};
    health_load_player(realm, player, character->experience);
    /* Only a resumed session has a seat already. */
    if (session->seat.group)
        journey_plan(session, session->last);
    else if (!token_lead(realm, session))
        journey_plan(session, save_placement(realm, character));
}

/* The character's rows, and then the account's. Rows that the world has no use for take no slot, so
 * there can be more than one page. */
static void belongings_read(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    struct key bank = key_places_of(PLACE_ACCOUNT, session->account);
    for (uint32_t i = 0; i < request->rows.count; i++)
        inventory_load(realm, &session->player.inventory, &request->rows.items[i]);
    for (uint32_t i = 0; i < request->damaged.count; i++)
        inventory_load_damaged(&session->player.inventory, &request->damaged.items[i]);

    if (request->status != STORE_OK) {
        lobby_refuse_entry(realm, session, result_of(request->status));
    } else if (request->more || key_compare(&request->key, &bank) != 0) {
        struct store_request *next =
            store_scan(request->more ? request->key : bank, STORE_SCAN_ROWS_MAX);
        if (request->more) next->after = request->last;
        session_store(realm, session, next, belongings_read);
    } else {
        set_out(realm, session);
    }
    session_answered(realm, session);
}

static void read_belongings(struct realm *realm, struct session *session)
{
    inventory_init(&session->player.inventory, session->character.id, session->account);
    session_store(
        realm, session,
        store_scan(key_places_of(PLACE_CHARACTER, session->character.id), STORE_SCAN_ROWS_MAX),
        belongings_read);
}

static void character_read(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    if (request->status != STORE_OK) {
        lobby_refuse_entry(realm, session, result_of(request->status));
    } else {
        /* A session is resumed in its place only if nobody has written the character since. */
        if (request->rows.items[0].version != session->character_version)
            seat_vacate(realm, &session->seat);
        session->character = request->rows.items[0].character;
        session->character_version = request->rows.items[0].version;
        if (realm->role == ROLE_LOGIN)
            usher_in(realm, session);
        else
            read_belongings(realm, session);
    }
    session_answered(realm, session);
}

void lobby_read_character(struct realm *realm, struct session *session)
{
    session_store(realm, session, store_get(key_character(session->account, session->character.id)),
                  character_read);
}

void lobby_select(struct realm *realm, struct session *session, uint64_t character)
{
    session->stage = STAGE_ENTERING;
    session->character.id = character;
    session->paused_ms = 0;
    hold_read(realm, session);
}
