/* What a client sees is exactly what is in its view. Clients keep asking for the server's list of
 * ids and positions. As each list is made, all else that they should see is summed up here. */
#include <xxhash.h>

#include "net/conn.h"
#include "tests/sim/checks.h"
#include "tests/sim/client.h"

TAP(frames_truth);

struct likeness {
    uint64_t id, identity, state;
    struct cell sector;
    bool due; /* Under a byte budget, `state` may be late in the others. */
};

struct truth {
    struct cell centre;
    ARRAY(struct likeness) entities;
};

static struct table truths; /* By socket, epoch and tick. They can arrive after a crash. */

static uint64_t key_for(int socket, uint16_t epoch, uint64_t tick)
{
    return (uint64_t)socket << 40 ^ (uint64_t)epoch << 24 ^ tick * 0x9e3779b97f4a7c15U;
}

static uint64_t sum_identity(const char *type, uint32_t count)
{
    return XXH3_64bits_withSeed(type, strlen(type), count);
}

static uint64_t sum_vitals(struct vitals vitals)
{
    uint32_t numbers[] = {vitals.health, vitals.health_max, vitals.health_max ? vitals.level : 0U};
    return XXH3_64bits(numbers, sizeof numbers);
}

static uint64_t sum_field(uint32_t number, const uint8_t *bytes, size_t size)
{
    return size ? XXH3_64bits_withSeed(bytes, size, number) : 0;
}

static bool in_view(struct position viewer, int32_t radius, struct position at)
{
    return rect_contains(rect_around(position_sector(viewer), radius), position_sector(at));
}

static struct likeness likeness_of(const struct entity *entity)
{
    struct likeness likeness = {.id = entity->id,
                                .sector = position_sector(entity->at),
                                .identity = sum_identity(entity->type, entity->count),
                                .state = sum_vitals(entity->vitals)};
    for (uint32_t i = 0; i < entity->fields.count; i++) {
        const struct field *field = &entity->fields.items[i];
        likeness.state += sum_field(field->number, field->bytes, field->size);
    }
    return likeness;
}

struct span tap_frames_truth(struct frames *frames, const struct player *player)
{
    const struct instance *instance = player->unit.instance;
    const struct conn *conn = player->viewer.conn;
    struct truth *truth = NEW(struct truth);
    truth->centre = position_sector(player->unit.entity.at);
    const struct entity *entity;
    TABLE_EACH (entity, &instance->grid.entities) {
        if (!in_view(player->unit.entity.at, instance->view_radius, entity->at)) continue;
        struct likeness likeness = likeness_of(entity);
        likeness.due = pace_due(outlook_pace(&conn->outlook, likeness.sector), likeness.sector,
                                instance->view.step, sim.rig->game.tick_hz);
        *ARRAY_PUSH(&truth->entities) = likeness;
    }
    table_put(&truths, key_for(conn->socket, session_of_player(player)->epoch, instance->tick),
              truth);
    return real_frames_truth(frames, player);
}

static uint64_t sum_state(const struct wr_entity *seen)
{
    uint64_t sum = sum_vitals((struct vitals){seen->health, seen->health_max, seen->level});
    for (const struct wr_field *field = seen->fields; field; field = field->next)
        sum += sum_field(field->number, field->value, field->size);
    return sum;
}

/* By the table in proto.txt. */
static bool is_live(unsigned tier, struct cell centre, struct cell sector)
{
    return tier == 0 || rect_contains(rect_around(centre, tier == 1 ? 1 : 0), sector);
}

/* Returns how many positions the client must have compared. */
static uint32_t compare_with_truth(const struct client *client, const struct truth *truth,
                                   uint32_t tick)
{
    uint32_t exact = 0;
    for (uint32_t i = 0; i < truth->entities.count; i++) {
        const struct likeness *likeness = &truth->entities.items[i];
        const struct wr_entity *seen = wr_view_find(client->sdk, likeness->id);
        bool live = is_live(wr_view_tier(client->sdk), truth->centre, likeness->sector);
        REQUIRE(
            seen && likeness->identity == sum_identity(seen->type, seen->count) &&
                (!(live || likeness->due) || likeness->state == sum_state(seen)),
            "client %u sees a wrong type, count, health or field at tick %u, of entity %" PRIu64,
            client->number, tick, likeness->id);
        exact += live || likeness->due;
        if (!live && likeness->due) TALLY(catch_ups_checked);
    }
    return exact;
}

static void truth_free(struct truth *truth)
{
    free(truth->entities.items);
    free(truth);
}

static void check_event(struct client *client, const struct wr_event *event)
{
    if (event->type == WR_EVENT_FRAME)
        REQUIRE(wr_client_stats(client->sdk)->anomalies == 0,
                "client %u got a frame that contradicts its view", client->number);
    if (event->type != WR_EVENT_VIEW_CHECKED) return;
    REQUIRE(event->check.differences == 0,
            "the view of client %u is wrong at tick %u: %u missing, %u ghosts, %u misplaced",
            client->number, event->check.tick, event->check.missing, event->check.extra,
            event->check.misplaced);
    struct truth *truth =
        table_remove(&truths, key_for(client->bot->wire->socket, wr_client_map(client->sdk)->epoch,
                                      event->check.tick));
    REQUIRE(truth && compare_with_truth(client, truth, event->check.tick) == event->check.positions,
            "client %u is given the wrong positions to check at tick %u", client->number,
            event->check.tick);
    truth_free(truth);
    TALLY(views_checked);
}

static bool sees_at(const struct client *client, uint64_t id, struct position at)
{
    const struct wr_entity *seen = wr_view_find(client->sdk, id);
    return seen && position_equal(client_locate(client, seen), at);
}

/* This asks the other clients and the store, and not the server's table. */
static const char *compare_with_others(const struct client *client)
{
    struct position here = bot_position(client->bot);
    int32_t radius = wr_client_map(client->sdk)->view_radius;
    uint32_t unexplained = 0, cursor = 0;
    for (const struct wr_entity *seen; (seen = wr_view_next(client->sdk, &cursor));)
        unexplained += seen->kind != WR_ENTITY_CREATURE;

    for (const struct client *other = clients; other < clients + sim.options->clients; other++) {
        if (!client_self(other) || bot_instance(other->bot) != bot_instance(client->bot) ||
            strcmp(bot_map(other->bot), bot_map(client->bot)) != 0 ||
            !in_view(here, radius, bot_position(other->bot)))
            continue;
        if (!sees_at(client, bot_id(other->bot), bot_position(other->bot)))
            return "it does not see another player where that one sees itself";
        unexplained--;
    }
    uint64_t ground = ledger_place(&session_of_client(client)->player.unit.instance->ground);
    const struct row *row;
    TABLE_EACH (row, ledger_rows()) {
        const struct item_record *item = &row->record.item;
        if (row->record.kind != RECORD_ITEM || !place_is_ground(&item->place) ||
            !in_view(here, radius, item->at) || ledger_place(&item->place) != ground)
            continue;
        if (!sees_at(client, item->id, item->at)) return "it does not see a stored item";
        unexplained--;
    }
    return unexplained ? "it sees a player or an item that is not there" : NULL;
}

static void free_truths(void)
{
    struct truth *truth;
    TABLE_EACH (truth, &truths) truth_free(truth);
    table_free(&truths);
}

const struct check views_check = {
    .heard = check_event, .unsettled = compare_with_others, .free = free_truths};
