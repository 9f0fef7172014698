/* What a client sees is exactly what is in its view. Clients keep asking for the server's list of
 * ids and positions. As each list is made, all else that they should see is summed up here. */
#include <xxhash.h>

#include "net/conn.h"
#include "tests/sim/checks.h"
#include "tests/sim/client.h"

TAP(frames_truth);

struct truth {
    uint64_t sum;
};

static struct table truths; /* By socket, epoch and tick. They can arrive after a crash. */

static uint64_t key_for(int socket, uint16_t epoch, uint64_t tick)
{
    return (uint64_t)socket << 40 ^ (uint64_t)epoch << 24 ^ tick * 0x9e3779b97f4a7c15U;
}

static uint64_t sum_entity(uint64_t id, const char *type, uint32_t count, struct vitals vitals)
{
    uint32_t numbers[] = {count, vitals.health, vitals.health_max,
                          vitals.health_max ? vitals.level : 0U};
    return XXH3_64bits_withSeed(numbers, sizeof numbers, id ^ XXH3_64bits(type, strlen(type)));
}

static uint64_t sum_field(uint64_t id, uint16_t number, const uint8_t *bytes, size_t size)
{
    return size ? XXH3_64bits_withSeed(bytes, size, id << 16 ^ number) : 0;
}

static bool in_view(struct position viewer, int32_t radius, struct position at)
{
    return rect_contains(rect_around(position_sector(viewer), radius), position_sector(at));
}

struct span tap_frames_truth(struct frames *frames, const struct player *player)
{
    const struct instance *instance = player->unit.instance;
    uint64_t key =
        key_for(player->viewer.conn->socket, session_of_player(player)->epoch, instance->tick);
    struct truth *truth = NEW(struct truth);
    const struct entity *entity;
    TABLE_EACH (entity, &instance->grid.entities) {
        if (!in_view(player->unit.entity.at, instance->view_radius, entity->at)) continue;
        truth->sum += sum_entity(entity->id, entity->type, entity->count, entity->vitals);
        for (uint32_t i = 0; i < entity->fields.count; i++) {
            const struct field *field = &entity->fields.items[i];
            truth->sum += sum_field(entity->id, field->number, field->bytes, field->size);
        }
    }
    table_put(&truths, key, truth);
    return real_frames_truth(frames, player);
}

static uint64_t sum_view(const struct wr_client *sdk)
{
    uint64_t sum = 0;
    uint32_t cursor = 0;
    for (const struct wr_entity *seen; (seen = wr_view_next(sdk, &cursor));) {
        sum += sum_entity(seen->id, seen->type, seen->count,
                          (struct vitals){seen->health, seen->health_max, seen->level});
        for (const struct wr_field *field = seen->fields; field; field = field->next)
            sum += sum_field(seen->id, field->number, field->value, field->size);
    }
    return sum;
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
    REQUIRE(truth && truth->sum == sum_view(client->sdk),
            "client %u sees a wrong type, count, health or field at tick %u", client->number,
            event->check.tick);
    free(truth);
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
    TABLE_EACH (truth, &truths) free(truth);
    table_free(&truths);
}

const struct check views_check = {
    .heard = check_event, .unsettled = compare_with_others, .free = free_truths};
