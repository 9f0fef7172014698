/* No limit is ever passed. Each is counted here afresh, where it can be, and not read from the
 * counter that the server enforces it by. */
#include "core/creature/creature.h"
#include "core/directory/copy.h"
#include "net/conn.h"
#include "tests/sim/checks.h"
#include "tests/sim/sim.h"

enum { LOOT_ROWS_SPARE = 64 };

#define CAP(count, limit, what)                                                                    \
    REQUIRE((count) <= (limit), "%" PRIu64 " %s, over the limit of %" PRIu64, (uint64_t)(count),   \
            what, (uint64_t)(limit))

/* A start restores every stored run, which may be more than the limit. They must not grow. */
static struct {
    bool known;
    uint32_t most[SIM_SHARDS_MAX];
} copies[SIM_SERVERS_MAX];

/* The rows that the rules have stored in zones: loot, and creatures that have moved. */
struct upkeep_row {
    uint64_t ms;
    struct record row;
};

static ARRAY(struct upkeep_row) upkeep;

/* In a pool, a server may at any time take over runs and standing copies that others have left. */
static uint32_t count_copies(const struct realm *realm)
{
    uint32_t count = 0;
    const struct copy *copy;
    TABLE_EACH (copy, &realm->directory.copies)
        count += !sim.cluster || (copy->seat.ground != PLACE_MAP &&
                                  id_incarnation(copy->seat.instance) == realm->incarnation);
    return count;
}

/* A zone never turns away a creature that comes from another. */
static uint32_t count_natives(const struct instance *instance)
{
    uint32_t count = instance->creature_count;
    if (count <= sim.rig->game.instance_creatures) return count;
    LIST_EACH (link, &instance->creatures)
        count -= CONTAINER_OF(link, struct creature, in_instance)->unit.arrived_ms > 0;
    return count;
}

static void check_shard(const struct rig *server, const struct realm *realm)
{
    const struct settings *game = &sim.rig->game;
    uint32_t *most = &copies[server->number].most[realm->shard], count = count_copies(realm);
    if (copies[server->number].known) CAP(count, *most, "copies at one home");
    *most = MAX(count, game->instances_per_core);
    CAP(server->shards[realm->shard].jobs.count, game->hashes_per_core, "passwords to hash");
    CAP(realm->directory.queue.by_account.count, game->login_queue, "logins in the queue");
    CAP(shard_stats(server->shards[realm->shard].shard).pending_logins,
        sim.rig->net.pending_logins_per_core, "pending logins");
    CAP(realm->sites.reads_in_flight, game->loads_per_core, "sector reads");

    uint32_t deals = 0;
    const struct instance *instance;
    INSTANCE_EACH (instance, realm) {
        CAP(count_natives(instance), game->instance_creatures, "creatures in an instance");
        CAP(instance->players.count, game->instance_entities, "players in an instance");
        LIST_EACH (link, &instance->deals) deals += !CONTAINER_OF(link, struct deal, link)->upkeep;
    }
    CAP(deals, game->deals_per_core, "deals on one shard");
}

static void check_seat(const struct census *census, const struct seat *seat)
{
    uint32_t seated = 0;
    for (uint32_t i = 0; i < census->sessions.count; i++) {
        const struct session *other = census->sessions.items[i];
        seated += other->seat.group && other->seat.instance == seat->instance;
    }
    const struct realm *home = sim_realm(
        census->server, copies_home(sim_realm(census->server, 0), seat->group->label, seat->owner));
    const struct copy *copy = table_get(&home->directory.copies, seat->instance);
    REQUIRE(copy, "a seat is held in instance %" PRIu64 ", which has ended", seat->instance);
    CAP(seated, copy->seats_taken, "sessions in a copy's reserved seats");
    CAP(copy->seats_taken, seat->group->max_players, "seats taken in a copy");
}

static void check_conns(const struct census *census)
{
    uint32_t admitted = 0, per_address = sim.rig->net.connections_per_address;
    for (uint32_t i = 0; i < census->conns.count; i++) {
        const struct conn *conn = census->conns.items[i];
        uint32_t alike = 0;
        admitted += conn->admitted;
        for (uint32_t k = 0; per_address > 0 && per_address <= i && k <= i; k++)
            alike += census->conns.items[k]->admitted &&
                     census->conns.items[k]->address == conn->address;
        CAP(alike, per_address, "connections from one address");
    }
    CAP(admitted, sim.rig->net.connections, "connections");
}

static void take_census(const struct census *census)
{
    uint32_t accounts = 0;
    for (uint32_t i = 0; i < census->sessions.count; i++) {
        const struct session *session = census->sessions.items[i];
        const struct instance *instance = session->player.unit.instance;
        accounts += session->account != 0;
        REQUIRE(!instance || (session->seat.group && session->seat.instance == instance->id),
                "character %" PRIu64 " is in an instance without a seat", session->character.id);
        if (session->seat.group) check_seat(census, &session->seat);
    }
    check_conns(census);
    const struct rig *server = census->server;
    CAP(accounts, server->game.players, "accounts logged in");
    CAP(server->network.sockets_open, server->sockets_max + server->shard_count * ACCEPTS_MAX,
        "sockets");
    for (uint32_t i = 0; i < server->shard_count; i++) check_shard(server, sim_realm(server, i));
    copies[server->number].known = true;
}

static void check_equipment(const struct item_record *worn, const struct item_type *type)
{
    REQUIRE(type->slot[0], "item %" PRIu64 " is worn, and has no slot", worn->id);
    const struct row *row;
    TABLE_EACH (row, ledger_rows()) {
        const struct item_record *other = &row->record.item;
        if (row->record.kind != RECORD_ITEM || other->place.owner != worn->place.owner ||
            other->id == worn->id || strcmp(other->place.label, worn->place.label) != 0)
            continue;
        REQUIRE(strcmp(world_item_type(sim.world, other->type)->slot, type->slot) != 0,
                "character %" PRIu64 " wears two items as \"%s\"", worn->place.owner, type->slot);
    }
}

static bool lies_with(const struct record *record, const struct item_record *item)
{
    if (record->kind != RECORD_ITEM && record->kind != RECORD_NPC) return false;
    struct position at = record->kind == RECORD_ITEM ? record->item.at : record->npc.at;
    return ledger_place(record_place(record)) == ledger_place(&item->place) &&
           cell_equal(position_sector(at), position_sector(item->at));
}

/* One row may be swapped for another in a sector that loot has taken past its limit. */
static bool grows_sector(const struct commit *commit, const struct item_record *item)
{
    int32_t growth = 0;
    for (const struct rewrite *each = commit->rewrites; each < commit->rewrites + commit->count;
         each++)
        growth += lies_with(&each->after, item) - lies_with(&each->before, item);
    return growth > 0;
}

/* Room is found before a commit. On a cut map, another shard's upkeep may then be stored first. */
static uint32_t rows_overtaking(const struct commit *commit, const struct item_record *item)
{
    const struct deal *deal = commit->request->owner;
    uint32_t count = 0;
    for (uint32_t i = upkeep.count; commit->plan && deal->instance->zone && i-- > 0;) {
        if (upkeep.items[i].ms < commit->plan->made_ms) break;
        count += lies_with(&upkeep.items[i].row, item);
    }
    return count;
}

static void check_item(const struct commit *commit, const struct item_record *item)
{
    const struct item_type *type = world_item_type(sim.world, item->type);
    struct holding holding = ledger_holding(ledger_place(&item->place), position_sector(item->at));
    uint32_t spare = commit->plan && commit->plan->upkeep ? LOOT_ROWS_SPARE : 0;
    CAP(item->count, type->stack_max, "in a stack");
    if (place_is_ground(&item->place)) {
        bool grown = grows_sector(commit, item);
        uint32_t overtaking = spare ? 0 : rows_overtaking(commit, item);
        if (grown && !spare)
            CAP(holding.items, sim.rig->game.sector_entities + overtaking, "entities in a sector");
        if (grown)
            CAP(holding.items + holding.creatures, sim.rig->game.sector_items + spare + overtaking,
                "rows in a sector");
    } else if (item->place.kind == PLACE_ACCOUNT) {
        CAP(holding.items, sim.world->bank_slots, "items in a bank");
    } else if (strcmp(item->place.label, container_name(CONTAINER_BAG)) == 0) {
        CAP(holding.items, sim.world->bag_slots, "items in a bag");
    } else {
        check_equipment(item, type);
    }
}

static uint32_t count_characters(uint64_t account)
{
    uint32_t count = 0;
    const struct row *row;
    TABLE_EACH (row, ledger_rows())
        count += row->record.kind == RECORD_CHARACTER && row->record.character.account == account;
    return count;
}

static void check_commit(const struct commit *commit)
{
    const struct deal *deal = commit->request->owner;
    bool is_upkeep = commit->plan && commit->plan->upkeep && deal->instance->zone;
    for (uint32_t i = 0; i < commit->count; i++) {
        const struct record *after = &commit->rewrites[i].after;
        bool is_new = !commit->rewrites[i].before.kind;
        if (is_upkeep) *ARRAY_PUSH(&upkeep) = (struct upkeep_row){sim_now_ms(), *after};
        if (after->kind == RECORD_ITEM) check_item(commit, &after->item);
        if (record_is_gold(after))
            CAP((uint64_t)after->variable.value.integer, (uint64_t)AMOUNT_MAX, "gold in a purse");
        if (after->kind == RECORD_CHARACTER && is_new)
            CAP(count_characters(after->character.account), sim.rig->game.characters_per_account,
                "characters of one account");
    }
}

static void forget(const struct rig *server)
{
    copies[server->number].known = false;
}

static void free_upkeep(void)
{
    free(upkeep.items);
}

const struct check caps_check = {
    .census = take_census, .durable = check_commit, .forget = forget, .free = free_upkeep};
