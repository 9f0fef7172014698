/* An edit is one batch, which replaces or deletes the character's row at the version that was read.
 * So does every entry into the world, and the character's other rows change only while it is there.
 * Whichever of the two comes second is refused, and reads everything again.
 *
 *   TELEPORT  commit
 *   GRANT     the belongings; commit
 *   RENAME    the name; the memberships; each roster; commit
 *   DELETE    the belongings; the name; the memberships; each roster; commit
 *
 * Only a DELETE of more belongings than a batch holds takes several, each of them guarded so.
 */
#include <string.h>

#include "core/admin/proceeding.h"
#include "core/band/band.h"
#include "core/item/deal.h"
#include "core/session/name.h"

/* The rest of a batch is room for the character, its name, and its leaving two bands. */
enum { BELONGINGS_MAX = STORE_BATCH_OPS_MAX - 2 - 4 * BAND_KINDS };

void edit_forget(struct proceeding *proceeding)
{
    if (proceeding->batch) store_request_free(proceeding->batch);
    proceeding->batch = NULL;
    proceeding->band_count = proceeding->news_count = 0;
}

static void committed(struct realm *realm, struct store_request *request)
{
    struct proceeding *proceeding = request->owner;
    if (request->status != STORE_OK) {
        decree_fail(realm, proceeding, request->status);
        return;
    }
    for (uint32_t i = 0; i < proceeding->news_count; i++) bus_publish(realm, &proceeding->news[i]);
    decree_done(realm, proceeding);
}

static void put_character(struct proceeding *proceeding)
{
    struct record row = proceeding->row;
    row.version++;
    row.character.owner_incarnation = 0;
    store_put(proceeding->batch, &row, proceeding->row.version);
}

static void submit(struct realm *realm, struct proceeding *proceeding,
                   void (*done)(struct realm *realm, struct store_request *request))
{
    struct store_request *batch = proceeding->batch;
    batch->uses_reserve = proceeding->decree->type == DECREE_DELETE;
    proceeding->batch = NULL;
    realm_store(realm, batch, done, proceeding);
}

static void commit(struct realm *realm, struct proceeding *proceeding)
{
    if (proceeding->decree->type == DECREE_DELETE)
        store_delete(proceeding->batch, key_of(&proceeding->row), proceeding->row.version);
    else
        put_character(proceeding);
    submit(realm, proceeding, committed);
}

static void teleport(struct realm *realm, struct proceeding *proceeding)
{
    const struct map *map = proceeding->to.map;
    struct character_record *character = &proceeding->row.character;
    if (map->login != LOGIN_AT_LAST &&
        (map->login != LOGIN_AT_START || proceeding->decree->has_tile)) {
        decree_answer(realm, proceeding, RESULT_OFFLINE,
                      "%s is not in the world, and nobody logs in %s \"%s\"", character->name,
                      map->login == LOGIN_AT_START ? "away from the start of" : "to", map->label);
        return;
    }
    if (strcmp(character->location.map, map->label) != 0) character->previous = character->location;
    character->location = location_of(proceeding->to);
    commit(realm, proceeding);
}

static void read_next_roster(struct realm *realm, struct proceeding *proceeding);

/* To the band's home this is as another server's commit. */
static void amend_roster(struct realm *realm, struct proceeding *proceeding,
                         const struct roster *roster, struct member_record row)
{
    struct roster next = roster_copy(roster);
    next.revision++;
    if (proceeding->decree->type == DECREE_RENAME) {
        TEXT_COPY(row.name, proceeding->decree->text);
        roster_put(&next, row);
    } else {
        struct petition leave = {.type = REQUEST_LEAVE, .actor = row.character};
        CHECK(petition_apply(&leave, &next, realm->settings, 0) == RESULT_OK);
    }
    roster_write(proceeding->batch, roster, &next);
    proceeding->news[proceeding->news_count++] = news_of(roster, &next);
    roster_free(&next);
}

static void roster_read(struct realm *realm, struct store_request *scan)
{
    struct proceeding *proceeding = scan->owner;
    struct roster roster;
    if (scan->status != STORE_OK || !roster_load(&roster, scan)) {
        decree_fail(realm, proceeding, scan->status == STORE_OK ? STORE_DAMAGED : scan->status);
        return;
    }
    /* It may have been put out since its memberships were read. */
    const struct member *member = roster_find(&roster, proceeding->decree->character);
    if (member) amend_roster(realm, proceeding, &roster, member->row);
    roster_free(&roster);
    read_next_roster(realm, proceeding);
}

static void read_next_roster(struct realm *realm, struct proceeding *proceeding)
{
    if (proceeding->band_count == 0) {
        commit(realm, proceeding);
        return;
    }
    struct key band = key_band(proceeding->bands[--proceeding->band_count]);
    realm_store(realm, store_scan(band, 1 + BAND_MEMBERS_MAX), roster_read, proceeding);
}

/* False, having answered, unless every row was sound. */
static bool is_sound(struct realm *realm, const struct store_request *scan)
{
    if (scan->status == STORE_OK && scan->damaged.count == 0) return true;
    decree_fail(realm, scan->owner, scan->status == STORE_OK ? STORE_DAMAGED : scan->status);
    return false;
}

static void memberships_read(struct realm *realm, struct store_request *scan)
{
    struct proceeding *proceeding = scan->owner;
    if (!is_sound(realm, scan)) return;
    for (uint32_t i = 0; i < scan->rows.count; i++)
        proceeding->bands[proceeding->band_count++] = scan->rows.items[i].membership.band;
    read_next_roster(realm, proceeding);
}

/* A change of case keeps the row that it has. */
static void old_name_read(struct realm *realm, struct store_request *request)
{
    struct proceeding *proceeding = request->owner;
    const struct decree *decree = proceeding->decree;
    const struct record *old = request->status == STORE_OK ? request->rows.items : NULL;
    if (!old || old->name.character != decree->character) {
        bool was_renamed = old || request->status == STORE_NOT_FOUND;
        decree_fail(realm, proceeding, was_renamed ? STORE_CONFLICT : request->status);
        return;
    }
    bool renames = decree->type == DECREE_RENAME;
    bool keeps_row = renames && strcmp(old->name.folded, proceeding->folded) == 0;
    if (!keeps_row) store_delete(proceeding->batch, request->key, old->version);
    if (renames && !keeps_row) {
        struct record name = {RECORD_NAME, 1, .name = old->name};
        TEXT_COPY(name.name.folded, proceeding->folded);
        store_put(proceeding->batch, &name, VERSION_ABSENT);
    }
    if (renames) TEXT_COPY(proceeding->row.character.name, decree->text);
    realm_store(realm, store_scan(key_memberships_of(decree->character), BAND_KINDS),
                memberships_read, proceeding);
}

static void read_old_name(struct realm *realm, struct proceeding *proceeding)
{
    char folded[FOLDED_BYTES_MAX + 1];
    if (name_fold(NAME_OF_CHARACTER, proceeding->row.character.name, folded))
        realm_store(realm, store_get(key_name(folded)), old_name_read, proceeding);
    else
        decree_fail(realm, proceeding, STORE_DAMAGED);
}

static void lightened(struct realm *realm, struct store_request *request)
{
    struct proceeding *proceeding = request->owner;
    if (request->status != STORE_OK) {
        decree_fail(realm, proceeding, request->status);
        return;
    }
    TEXT_COPY(proceeding->decree->remark,
              "it took several commits, and only the items of the last are listed");
    decree_retry(realm, proceeding);
}

static void destroy(struct realm *realm, struct proceeding *proceeding,
                    const struct store_request *belongings)
{
    if (!is_sound(realm, belongings)) return;
    for (uint32_t i = 0; i < belongings->rows.count; i++) {
        const struct record *row = &belongings->rows.items[i];
        store_delete(proceeding->batch, key_of(row), row->version);
        if (row->kind != RECORD_ITEM) continue;
        struct stack *stack = &proceeding->decree->stacks[proceeding->decree->stack_count++];
        *stack = (struct stack){.id = row->item.id, .count = row->item.count};
        TEXT_COPY(stack->type, row->item.type);
    }
    if (belongings->more) {
        put_character(proceeding);
        submit(realm, proceeding, lightened);
    } else {
        read_old_name(realm, proceeding);
    }
}

/* False if the bag has no room. */
static bool write_grant(struct realm *realm, struct proceeding *proceeding, struct deal *deal,
                        const struct inventory *inventory)
{
    uint32_t slots = 0;
    for (uint32_t i = 0; i < deal->items.count; i++)
        slots += deal->items.items[i].item.version == VERSION_ABSENT;
    if (deal->refusal != RESULT_OK ||
        (slots > 0 && !inventory_has_room(inventory, realm->world, CONTAINER_BAG, slots)))
        return false;

    struct place bag = inventory_place(inventory, CONTAINER_BAG);
    for (uint32_t i = 0; i < deal->items.count; i++) {
        struct item *item = &deal->items.items[i].item;
        if (item->version == VERSION_ABSENT) item->id = id_next(&realm->ids);
        struct record row = item_record(item, &bag, (struct position){0});
        row.version++;
        store_put(proceeding->batch, &row, item->version);
    }
    grant_note(proceeding->decree, deal);
    return true;
}

/* It is planned as for one who plays, on a player that has nothing but its inventory. */
static void grant(struct realm *realm, struct proceeding *proceeding,
                  const struct store_request *belongings)
{
    struct player player = {0};
    inventory_init(&player.inventory, proceeding->decree->character, proceeding->decree->account);
    for (uint32_t i = 0; i < belongings->rows.count; i++)
        inventory_load(realm, &player.inventory, &belongings->rows.items[i]);
    struct deal *deal = grant_plan(proceeding, &player);
    bool fits = write_grant(realm, proceeding, deal, &player.inventory);
    deal_free(deal);
    inventory_free(&player.inventory);
    if (fits)
        commit(realm, proceeding);
    else
        grant_refuse_full(realm, proceeding);
}

static void belongings_read(struct realm *realm, struct store_request *scan)
{
    struct proceeding *proceeding = scan->owner;
    if (scan->status != STORE_OK)
        decree_fail(realm, proceeding, scan->status);
    else if (proceeding->decree->type == DECREE_DELETE)
        destroy(realm, proceeding, scan);
    else if (scan->more)
        decree_answer(
            realm, proceeding, RESULT_FULL,
            "the character has over %d items and variables: grant this while it is in play",
            BELONGINGS_MAX);
    else
        grant(realm, proceeding, scan);
}

void edit_begin(struct realm *realm, struct proceeding *proceeding)
{
    struct key belongings = key_places_of(PLACE_CHARACTER, proceeding->decree->character);
    proceeding->batch = realm_batch(realm);
    switch (proceeding->decree->type) {
    case DECREE_TELEPORT: teleport(realm, proceeding); break;
    case DECREE_RENAME: read_old_name(realm, proceeding); break;
    default:
        realm_store(realm, store_scan(belongings, BELONGINGS_MAX), belongings_read, proceeding);
    }
}
