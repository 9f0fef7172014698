/* Each item is in one place. The ledger sees to that for the store; here, memory must have each
 * item once and exactly as it is stored, and so must a client. */
#include "core/zone/zone.h"
#include "tests/sim/checks.h"
#include "tests/sim/client.h"

static bool same_extra(const struct item_record *row, const uint8_t *bytes, size_t size)
{
    return row->extra_size == size && (size == 0 || memcmp(row->extra, bytes, size) == 0);
}

static bool is_at(const struct item_record *row, const struct place *place)
{
    return row->place.kind == place->kind && row->place.owner == place->owner &&
           strcmp(row->place.label, place->label) == 0;
}

/* The row of a held item may be ahead of it. */
static void check_item(const struct census *census, const struct item *item,
                       const struct place *place, struct position at)
{
    struct row *row = ledger_find(item->id);
    REQUIRE(row || item->held, "item %" PRIu64 " is in \"%s\" and not in the store", item->id,
            place->label);
    if (!row) return;
    const struct item_record *stored = &row->record.item;
    REQUIRE(row->census != census->number, "in memory twice: %s", record_describe(&row->record));
    row->census = census->number;
    if (item->held && row->record.version == item->version + 1) return;
    REQUIRE(row->record.version == item->version && stored->count == item->count &&
                is_at(stored, place) && position_equal(stored->at, at) &&
                strcmp(stored->type, item->type->label) == 0 &&
                same_extra(stored, item->extra, item->extra_size),
            "memory has %u %s of version %" PRIu64 " in \"%s\" of %" PRIu64 ", and the store %s",
            item->count, item->type->label, item->version, place->label, place->owner,
            record_describe(&row->record));
}

static int64_t stored_gold(enum place_kind kind, uint64_t owner)
{
    const struct row *row = ledger_purse(kind, owner);
    return row ? row->record.variable.value.integer : 0;
}

static void check_inventory(const struct census *census, struct player *player)
{
    struct inventory *inventory = &player->inventory;
    struct place places[CONTAINERS];
    uint32_t stored = 0;
    for (int each = 0; each < CONTAINERS; each++) {
        places[each] = inventory_place(inventory, (enum container)each);
        stored += ledger_holding(ledger_place(&places[each]), (struct cell){0}).items;
        REQUIRE(player->deals > 0 || inventory->incoming[each] == 0,
                "character %" PRIu64 " has slots promised to no deal", inventory->character);
    }
    for (uint32_t i = 0; i < inventory->items.count; i++) {
        const struct item *item = &inventory->items.items[i];
        check_item(census, item, &places[item->container], (struct position){0});
        REQUIRE(player->deals > 0 || !item->held, "no deal holds held item %" PRIu64, item->id);
    }
    if (player->deals > 0) return;
    REQUIRE(stored == inventory->items.count, "character %" PRIu64 " has %u of its %u stored items",
            inventory->character, inventory->items.count, stored);
    REQUIRE(inventory_gold(inventory, CONTAINER_BAG) ==
                    stored_gold(PLACE_CHARACTER, inventory->character) &&
                inventory_gold(inventory, CONTAINER_BANK) ==
                    stored_gold(PLACE_ACCOUNT, inventory->account),
            "character %" PRIu64 " has other gold than is stored", inventory->character);
}

static void check_ground(const struct census *census, const struct instance *instance)
{
    uint64_t place = ledger_place(&instance->ground);
    const struct sector *sector;
    TABLE_EACH (sector, &instance->grid.sectors) {
        LIST_EACH (link, &sector->entities[ENTITY_ITEM]) {
            if (CONTAINER_OF(link, struct entity, in_sector)->reflected) continue;
            const struct ground_item *lying =
                CONTAINER_OF(link, struct ground_item, entity.in_sector);
            check_item(census, &lying->item, &instance->ground, lying->entity.at);
            REQUIRE(sector->holds > 0 || !lying->item.held, "no deal holds held item %" PRIu64,
                    lying->item.id);
        }
        if (sector->state != SECTOR_READY || sector->holds > 0 ||
            !instance_owns(instance, sector->cell))
            continue;
        struct holding stored = ledger_holding(place, sector->cell);
        REQUIRE(sector->counts[ENTITY_ITEM] == stored.items &&
                    sector->rows == stored.items + stored.creatures,
                "sector %d,%d of \"%s\" has %u of its %u stored items, and counts %u of %u rows",
                sector->cell.x, sector->cell.y, instance->map->label, sector->counts[ENTITY_ITEM],
                stored.items, sector->rows, stored.items + stored.creatures);
    }
}

static void take_census(const struct census *census)
{
    for (uint32_t i = 0; i < census->sessions.count; i++) {
        struct session *session = census->sessions.items[i];
        /* One that has let its account go may not have been answered yet. */
        if (session->stage == STAGE_WORLD &&
            ledger_holder(session->account) == census->server->incarnation)
            check_inventory(census, &session->player);
    }
    for (uint32_t i = 0; i < census->instances.count; i++)
        check_ground(census, census->instances.items[i]);
}

/* A move may change an item's place and count, and nothing else. */
static void check_identity(const struct commit *commit)
{
    for (uint32_t i = 0; i < commit->count; i++) {
        const struct record *before = &commit->rewrites[i].before;
        const struct row *row = before->kind == RECORD_ITEM ? ledger_find(before->item.id) : NULL;
        REQUIRE(!row ||
                    (strcmp(row->record.item.type, before->item.type) == 0 &&
                     same_extra(&row->record.item, before->item.extra, before->item.extra_size)),
                "a commit changed the type or data of %s", record_describe(before));
    }
}

static const char *compare_client(const struct client *client)
{
    const struct session *session = session_of_client(client);
    const struct player *player = &session->player;
    size_t count;
    const struct wr_item *items = wr_client_items(client->sdk, &count);
    if (player->deals > 0) return "its deals never end";
    if (count != player->inventory.items.count) return "it has more or fewer items than are stored";
    for (size_t i = 0; i < count; i++) {
        const struct wr_item *item = &items[i];
        const struct item *own = inventory_find(&player->inventory, item->id);
        if (!own || own->count != item->count || strcmp(own->type->label, item->type) != 0 ||
            strcmp(container_name(own->container), item->container) != 0)
            return "one of its items is not as stored";
    }
    if ((int64_t)wr_client_gold(client->sdk, "bag") !=
            stored_gold(PLACE_CHARACTER, session->character.id) ||
        (int64_t)wr_client_gold(client->sdk, "bank") !=
            stored_gold(PLACE_ACCOUNT, session->account))
        return "its gold is not as stored";
    if (player->bank_open != (wr_client_bank(client->sdk) != NULL))
        return "it is wrong about whether its bank is open";
    if ((player->trade != NULL) != (wr_client_trade(client->sdk) != NULL))
        return "it is wrong about whether it is trading";
    return NULL;
}

const struct check items_check = {
    .census = take_census, .durable = check_identity, .unsettled = compare_client};
