#include <string.h>

#include "core/base/id.h"
#include "core/world/rules.h"
#include "storage/record_format.h"

static bool terminated_text(const char *text, size_t capacity)
{
    size_t size = strnlen(text, capacity);
    return size < capacity && text_valid(text, size);
}

#define OPTIONAL_TEXT(array) terminated_text(array, sizeof(array))
#define REQUIRED_TEXT(array) ((array)[0] != '\0' && OPTIONAL_TEXT(array))

static bool wall_time_valid(int64_t wall_ms)
{
    return wall_ms >= 0 && wall_ms <= RECORD_WALL_MS_MAX;
}

static bool server_valid(const struct server_record *server)
{
    return server->incarnation >= 1 && server->incarnation <= INCARNATION_MAX;
}

static bool account_valid(const struct account_record *account)
{
    return account->kind >= ACCOUNT_PASSWORD && account->kind <= ACCOUNT_GUEST &&
           REQUIRED_TEXT(account->name) && account->id != 0 &&
           wall_time_valid(account->created_wall_ms) && OPTIONAL_TEXT(account->password_hash) &&
           (account->kind == ACCOUNT_PASSWORD || account->password_hash[0] == '\0');
}

static bool name_valid(const struct name_record *name)
{
    return REQUIRED_TEXT(name->folded) && name->account != 0 && name->character != 0;
}

static bool location_valid(const struct location *location)
{
    return OPTIONAL_TEXT(location->map) && position_valid(location->at);
}

static bool character_valid(const struct character_record *character)
{
    return character->account != 0 && character->id != 0 && REQUIRED_TEXT(character->name) &&
           character->level >= 1 && character->health <= POINTS_MAX &&
           character->experience <= AMOUNT_MAX && character->owner_incarnation <= INCARNATION_MAX &&
           location_valid(&character->location) && location_valid(&character->previous);
}

static bool place_valid(const struct place *place)
{
    return place->kind >= PLACE_CHARACTER && place->kind <= PLACE_RUN &&
           (place->owner == 0) == (place->kind == PLACE_MAP) && REQUIRED_TEXT(place->label);
}

static bool item_valid(const struct item_record *item)
{
    return item->id != 0 && place_valid(&item->place) && position_valid(item->at) &&
           (place_is_ground(&item->place) || position_equal(item->at, (struct position){0})) &&
           REQUIRED_TEXT(item->type) && item->count >= 1 && wall_time_valid(item->decays_wall_ms) &&
           item->extra_size <= ITEM_EXTRA_BYTES_MAX;
}

static bool run_valid(const struct run_record *run)
{
    return REQUIRED_TEXT(run->group) && run->instance != 0 && wall_time_valid(run->expires_wall_ms);
}

static bool value_valid(const struct value *value)
{
    if (value->kind == VALUE_BOOLEAN) return value->integer == 0 || value->integer == 1;
    return value->kind == VALUE_INTEGER || value->kind == VALUE_BYTES;
}

static bool amount_valid(const struct variable_record *amount)
{
    return (strcmp(amount->name, VARIABLE_GOLD) == 0 ||
            strcmp(amount->name, VARIABLE_REWARDS) == 0) &&
           amount->value.kind == VALUE_INTEGER && amount->value.integer >= 0 &&
           amount->value.integer <= AMOUNT_MAX;
}

static bool variable_valid(const struct variable_record *variable)
{
    const struct place *place = &variable->place;
    if (!place_valid(place) || !REQUIRED_TEXT(variable->name) || !value_valid(&variable->value))
        return false;
    if (place_is_ground(place) || strcmp(place->label, PLACE_SCRIPT) == 0) return true;
    return strcmp(place->label, PLACE_PURSE) == 0 && amount_valid(variable);
}

static bool npc_valid(const struct npc_record *npc)
{
    return npc->id != 0 && place_valid(&npc->place) && place_is_ground(&npc->place) &&
           position_valid(npc->at) && position_valid(npc->home) && REQUIRED_TEXT(npc->type) &&
           npc->health <= POINTS_MAX;
}

bool record_valid(const struct record *record)
{
    if (record->version < 1 || record->version > RECORD_VERSION_MAX) return false;
    switch (record->kind) {
    case RECORD_SERVER: return server_valid(&record->server);
    case RECORD_ACCOUNT: return account_valid(&record->account);
    case RECORD_NAME: return name_valid(&record->name);
    case RECORD_CHARACTER: return character_valid(&record->character);
    case RECORD_ITEM: return item_valid(&record->item);
    case RECORD_RUN: return run_valid(&record->run);
    case RECORD_VARIABLE: return variable_valid(&record->variable);
    case RECORD_NPC: return npc_valid(&record->npc);
    }
    return false;
}
