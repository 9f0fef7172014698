#include "tests/game/scene.h"

#include <stdio.h>

/* clang-format off */
const char *const SCENE = JSON({
    "default_map": "town", "starting_level": 5, "bag_slots": 5,
    "item_types": {"coin": {}, "sword": {}},
    "starting_items": [{"type": "sword"}, {"type": "coin", "count": 7}, {"type": "coin"}],
    "groups": {"dungeon": {"max_players": 2, "resettable": true}},
    "maps": {
        "town": {"kind": "town", "title": "Town", "width": 128, "height": 128, "max_players": 200,
            "start": {"x": 10, "y": 10},
            "walls": [{"x": 20, "y": 0, "width": 1, "height": 8}],
            "portals": [
                {"to": "field", "x": 10, "y": 10}, {"to": "dungeon", "x": 10, "y": 10},
                {"to": "duo", "x": 10, "y": 10}, {"to": "arena", "x": 10, "y": 10},
                {"to": "house", "x": 10, "y": 10}, {"to": "summit", "x": 10, "y": 10},
                {"to": "nursery", "x": 10, "y": 10}, {"to": "lobby", "x": 10, "y": 10}]},
        "field": {"kind": "open", "width": 1024, "height": 1024, "origin": [-512, -512],
            "start": {"x": 0, "y": 0},
            "portals": [
                {"to": "town", "x": 0, "y": 0}, {"to": "town", "x": 300, "y": 300},
                {"to": "field", "x": 0, "y": 0, "arrival": {"x": 300, "y": 300}}]},
        "dungeon": {"kind": "private", "group": "dungeon", "width": 64, "height": 64,
            "title": "The Deep", "description": "Dark.", "start": {"x": 5, "y": 6, "z": -2},
            "portals": [
                {"to": "town", "x": 5, "y": 6, "z": -2}, {"to": "cellar", "x": 5, "y": 6, "z": -2}]},
        "cellar": {"kind": "private", "group": "dungeon", "width": 64, "height": 64,
            "start": {"x": 7, "y": 7},
            "portals": [{"to": "town", "x": 7, "y": 7}, {"to": "dungeon", "x": 7, "y": 7}]},
        "duo": {"kind": "town", "width": 32, "height": 32, "max_players": 2, "expiry_seconds": 60,
            "start": {"x": 3, "y": 3}, "portals": [{"to": "town", "x": 3, "y": 3}]},
        "arena": {"kind": "town", "width": 32, "height": 32, "max_players": 2, "standing": false,
            "expiry_seconds": 0, "login": "previous", "start": {"x": 4, "y": 4},
            "portals": [{"to": "town", "x": 4, "y": 4}]},
        "house": {"kind": "private", "keep": true, "expiry_seconds": 10, "width": 16, "height": 16,
            "start": {"x": 2, "y": 2}, "portals": [{"to": "town", "x": 2, "y": 2}]},
        "summit": {"kind": "open", "width": 8, "height": 8, "min_level": 10},
        "nursery": {"kind": "open", "width": 8, "height": 8, "max_level": 4},
        "lobby": {"kind": "open", "width": 32, "height": 32, "max_players": 1, "login": "start",
            "start": {"x": 1, "y": 1}, "portals": [{"to": "town", "x": 1, "y": 1}]}
    }
});
/* clang-format on */

struct rig *scene_start(void)
{
    struct rig *rig = rig_new(SCENE);
    rig_start(rig);
    return rig;
}

static void log_in_unaided(struct bot *bot, const struct wr_event *event)
{
    if (event->type == WR_EVENT_LOGGED_IN) wr_create_character(bot->client, bot->name);
    if (event->type == WR_EVENT_CREATED) wr_select_character(bot->client, bot->created);
    if (event->type == WR_EVENT_SELECTED) bot->observe = NULL;
}

void crowd_join(struct rig *rig, uint32_t first, uint32_t count)
{
    uint32_t before = rig->bots.count;
    for (uint32_t i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "Bot %u", first + i);
        struct bot *bot = bot_new(rig, name);
        bot->observe = log_in_unaided;
        bot_connect(bot);
        bot_send_login(bot);
    }
    for (uint32_t i = before; i < rig->bots.count; i++) bot_await_arrival(rig->bots.items[i]);
}

void crowd_enter(struct rig *rig, const char *map)
{
    for (uint32_t i = 0; i < rig->bots.count; i++) wr_enter_map(rig->bots.items[i]->client, map);
    for (uint32_t i = 0; i < rig->bots.count; i++) {
        struct bot *bot = rig->bots.items[i];
        RIG_UNTIL(rig, strcmp(bot_map(bot), map) == 0);
        bot_await_arrival(bot);
    }
}

struct session *session_of(const struct bot *bot, struct realm **realm)
{
    for (uint32_t i = 0; i < bot->rig->shard_count; i++) {
        struct realm *candidate = shard_realm(bot->rig->shards[i].shard);
        struct session *session;
        TABLE_EACH (session, &candidate->sessions) {
            if (session->account != wr_client_session(bot->client)->account) continue;
            if (realm) *realm = candidate;
            return session;
        }
    }
    check_failed("the bot has a session", __FILE__, __LINE__);
}

static void copy_character(void *context, const struct record *row)
{
    *(struct character_record *)context = row->character;
}

struct character_record stored_character(const struct bot *bot)
{
    struct character_record character = {0};
    rig_each_row(bot->rig, key_characters_of(wr_client_session(bot->client)->account),
                 copy_character, &character);
    return character;
}

void store_coins(struct rig *rig, const char *map, struct cell tile, uint64_t first_id,
                 uint32_t count)
{
    struct record record = {
        .kind = RECORD_ITEM,
        .version = 1,
        .item = {.place.kind = PLACE_MAP, .at = tile_centre(tile, 0), .type = "coin", .count = 1}};
    TEXT_COPY(record.item.place.label, map);
    struct store_request *batch = store_commit(first_id);
    for (record.item.id = first_id; record.item.id < first_id + count; record.item.id++)
        store_put(batch, &record, VERSION_ABSENT);
    rig->store->call(rig->store, batch);
    assert_int_equal(batch->status, STORE_OK);
    store_request_free(batch);
}

void assert_at(const struct bot *bot, const char *map, int32_t tile_x, int32_t tile_y)
{
    assert_string_equal(bot_map(bot), map);
    assert_int_equal(bot_tile(bot).x, tile_x);
    assert_int_equal(bot_tile(bot).y, tile_y);
}
