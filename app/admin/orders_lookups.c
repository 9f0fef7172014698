/* The verbs `character` and `item`. Both tell what is stored, which for items, gold and variables
 * is all that anyone has been shown. */
#include <string.h>
#include <time.h>

#include "app/admin/orders.h"
#include "app/admin/table.h"
#include "core/store/key.h"
#include "storage/record_json.h"

enum { BELONGINGS_SHOWN_MAX = 10000 };

/* A field of the row's line in an export. */
static json_t *exported(const struct record *row, const char *field)
{
    json_t *all = record_to_json(row), *value = json_incref(json_object_get(all, field));
    json_decref(all);
    return value;
}

static json_t *json_of_item(const struct item_record *item)
{
    return json_pack("{so ss sI so}", "id", json_of_id(item->id), "type", item->type, "count",
                     (json_int_t)item->count, "data",
                     json_hex((struct raw){item->extra, item->extra_size}));
}

struct belongings {
    json_t *items, *variables;
    int64_t gold, bank_gold, rewards;
    bool truncated;
};

static bool add_belonging(void *context, const struct record *row)
{
    struct belongings *all = context;
    const struct variable_record *variable = &row->variable;
    all->truncated =
        json_array_size(all->items) + json_array_size(all->variables) == BELONGINGS_SHOWN_MAX;
    if (all->truncated) return false;
    if (row->kind == RECORD_ITEM) {
        json_t *item = json_of_item(&row->item);
        json_object_set_new(item, "container", json_string(row->item.place.label));
        json_array_append_new(all->items, item);
    } else if (strcmp(variable->place.label, PLACE_PURSE) != 0) {
        json_array_append_new(all->variables, json_pack("{ss so}", "variable", variable->name,
                                                        "value", exported(row, "value")));
    } else if (strcmp(variable->name, VARIABLE_GOLD) != 0) {
        all->rewards += variable->value.integer;
    } else {
        *(variable->place.kind == PLACE_ACCOUNT ? &all->bank_gold : &all->gold) =
            variable->value.integer;
    }
    return true;
}

static void add_belongings(json_t *result, struct reading *reading,
                           const struct character_record *character)
{
    struct belongings all = {.items = json_array(), .variables = json_array()};
    reading_scan(reading, key_places_of(PLACE_CHARACTER, character->id), add_belonging, &all);
    reading_scan(reading, key_places_of(PLACE_ACCOUNT, character->account), add_belonging, &all);
    json_object_update_new(
        result, json_pack("{sI sI sI so so sb}", "experience",
                          (json_int_t)character->experience + all.rewards, "gold",
                          (json_int_t)all.gold, "bank_gold", (json_int_t)all.bank_gold, "items",
                          all.items, "variables", all.variables, "truncated", all.truncated));
}

static bool add_name(void *context, const struct record *row)
{
    json_array_append_new(context, json_string(row->character.name));
    return true;
}

static void add_account(json_t *result, struct reading *reading, uint64_t id)
{
    struct record row;
    json_t *account = json_pack("{so}", "id", json_of_id(id)), *names = json_array();
    if (reading_seek(reading, RECORD_ACCOUNT, id, &row))
        json_object_update_new(account, json_pack("{so ss so}", "login", exported(&row, "login"),
                                                  "name", row.account.name, "created",
                                                  json_of_time(row.account.created_wall_ms)));
    reading_scan(reading, key_characters_of(id), add_name, names);
    json_object_set_new(account, "characters", names);
    json_object_set_new(result, "account", account);

    int64_t now_wall_ms = (int64_t)time(NULL) * 1000;
    bool banned =
        reading_get(reading, key_sanction(id), &row) && sanction_bans(&row.sanction, now_wall_ms);
    json_object_set_new(result, "ban",
                        banned
                            ? json_pack("{so ss}", "ends", json_of_time(row.sanction.until_wall_ms),
                                        "reason", row.sanction.reason)
                            : json_null());
    bool muted = reading_get(reading, key_mute(id), &row) && row.mute.until_wall_ms > now_wall_ms;
    json_object_set_new(result, "mute_ends",
                        muted ? json_of_time(row.mute.until_wall_ms) : json_null());
}

/* Null if it is in none. */
static json_t *json_of_band(struct reading *reading, uint64_t character, enum band_kind kind)
{
    struct record membership, band, member;
    if (!reading_get(reading, key_membership(character, kind), &membership) ||
        !reading_get(reading, key_band(membership.membership.band), &band) ||
        !reading_get(reading, key_member(band.band.id, character), &member))
        return json_null();
    return json_pack("{so ss* ss}", "id", json_of_id(band.band.id), "name",
                     kind == BAND_GUILD ? band.band.name : NULL, "rank",
                     rank_name(band.band.leader == character ? RANK_LEADER : member.member.rank));
}

static json_t *describe_character(struct reading *reading, const struct character_record *character)
{
    json_t *saved = json_object();
    json_add_location(saved, &character->location);
    json_t *result =
        json_pack("{ss so sb sn sn si sI so}", "name", character->name, "id",
                  json_of_id(character->id), "online", false, "server", "session", "level",
                  character->level, "health", (json_int_t)character->health, "saved_at", saved);
    add_account(result, reading, character->account);
    json_object_set_new(result, "party", json_of_band(reading, character->id, BAND_PARTY));
    json_object_set_new(result, "guild", json_of_band(reading, character->id, BAND_GUILD));
    add_belongings(result, reading, character);
    json_object_set_new(result, "damaged_rows", json_integer(reading->damaged));
    return result;
}

static bool add_whereabouts(struct call *call, json_t *result)
{
    struct decree *decree = decree_issue(call, decree_new(call, DECREE_LOCATE));
    if (!decree) return false;
    json_object_set_new(result, "online", json_boolean(decree->online));
    if (decree->server[0]) json_object_set_new(result, "server", json_of_text(decree->server));
    if (decree->player.account)
        json_object_set_new(result, "session", json_of_player(&decree->player));
    free(decree);
    return true;
}

static json_t *inspect(struct call *call)
{
    struct reading reading;
    struct record row;
    if (!reading_open(&reading, call)) return NULL;
    json_t *result = reading_character(&reading, call_text(call, "character"), &row)
                         ? describe_character(&reading, &row.character)
                         : NULL;
    if (reading_close(&reading) && add_whereabouts(call, result)) return result;
    json_decref(result);
    return NULL;
}

static json_t *describe_item(struct reading *reading, const struct record *row)
{
    const struct item_record *item = &row->item;
    const struct place *place = &item->place;
    json_t *result = json_of_item(item), *where = exported(row, "place");
    json_object_set(result, "place", json_object_get(where, "kind"));
    json_decref(where);
    json_object_set_new(result, "owner", place->owner ? json_of_id(place->owner) : json_null());

    struct record owner;
    if (place->kind == PLACE_CHARACTER) {
        if (reading_seek(reading, RECORD_CHARACTER, place->owner, &owner))
            json_object_set_new(result, "owner_name", json_string(owner.character.name));
    } else if (place->kind == PLACE_ACCOUNT || place->kind == PLACE_HOUSE) {
        if (reading_seek(reading, RECORD_ACCOUNT, place->owner, &owner))
            json_object_set_new(result, "owner_name", json_string(owner.account.name));
    }
    if (place_is_ground(place)) {
        struct location location = {.at = item->at};
        TEXT_COPY(location.map, place->label);
        json_add_location(result, &location);
    } else {
        json_object_set_new(result, "container", json_string(place->label));
    }
    if (item->decays_wall_ms)
        json_object_set_new(result, "decays", json_of_time(item->decays_wall_ms));
    return result;
}

/* A move is one batch and a reading one moment, so an item that exists is found. */
static json_t *find_item(struct call *call)
{
    struct reading reading;
    struct record row;
    if (!reading_open(&reading, call)) return NULL;
    json_t *result = reading_seek(&reading, RECORD_ITEM, call_id(call, "id"), &row)
                         ? describe_item(&reading, &row)
                         : NULL;
    if (!reading_close(&reading)) {
        json_decref(result);
        return NULL;
    }
    if (result) return result;
    if (reading.damaged > 0)
        return call_fail(call, HTTP_FAILED, "damaged",
                         "no sound row has that item (damaged rows: %u): run worldring verify",
                         reading.damaged);
    return call_fail(call, HTTP_NOT_FOUND, "not_found",
                     "no item has that id. One that was used up, merged, decayed or deleted leaves "
                     "no trace");
}

/* A table has no room for objects within it, so their fields come out as "account.name". */
static void print_character(FILE *out, const json_t *result)
{
    json_t *flat = json_object(), *value, *inner;
    const char *name, *inner_name;
    json_object_foreach((json_t *)result, name, value)
    {
        if (!json_is_object(value)) json_object_set(flat, name, value);
        json_object_foreach(value, inner_name, inner)
        {
            char path[64];
            snprintf(path, sizeof path, "%s.%s", name, inner_name);
            json_object_set(flat, path, inner);
        }
    }
    table_print(out, flat);
    json_decref(flat);
}

const struct verb verb_character = {
    .name = "character",
    .summary = "Show a character, its account and all that it has",
    .run = inspect,
    .print = print_character,
    .arguments = {ARGUMENT_CHARACTER},
};

const struct verb verb_item = {
    .name = "item",
    .summary = "Find an item by its id, wherever it is",
    .run = find_item,
    .arguments = {{.name = "id", ARGUMENT_ID, "The item's id"}},
};
