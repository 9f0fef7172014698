/* Players roam, teleport, fight and come and go among creatures and NPCs, on sectors that are
 * evicted a second after they are left. */
#include <stdio.h>

#include "tests/game/stage.h"

/* clang-format off */
static const char WORLD[] = JSON({
    "default_map": "wilds", "regeneration": 5, "loot_seconds": 5, "walk_speed": 25,
    "item_types": {"pelt": {"stack": 5}},
    "loot_tables": {"beast": [{"item": "pelt", "chance": 0.5}, {"gold": [1, 3]}]},
    "spells": {
        "bite": {"damage": [5, 25], "cooldown_seconds": 0.5},
        "spit": {"damage": 15, "range": 8, "cast_seconds": 0.3, "projectile_speed": 6, "fragile": true},
        "blast": {"damage": [10, 30], "range": 40, "radius": 6, "projectile_speed": 40, "line_of_sight": false},
        "beam": {"damage": 40, "range": 40, "cast_seconds": 0.4, "while_moving": true},
        "hymn": {"target": "self", "healing": 10, "radius": 8}},
    "player_spells": ["blast", "beam", "hymn"],
    "levels": [{"health": 60}, {"experience": 30, "health": 70}, {"experience": 100, "health": 80}],
    "creatures": {
        "wolf": {"health": 30, "experience": 10, "spell": "bite", "aggro": 12, "wander": 10,
            "leash": 40, "walk_speed": 15, "loot": "beast", "corpse_seconds": 0},
        "toad": {"health": 40, "spell": "spit", "aggro": 8, "walk_speed": 0},
        "nomad": {"wander": 40, "walk_speed": 20, "think_seconds": 0.2},
        "brigand": {"health": 60, "spell": "spit", "aggro": 10, "wander": 20, "leash": 60,
            "walk_speed": 12, "loot": "beast"}},
    "maps": {
        "wilds": {"kind": "open", "width": 256, "height": 128, "origin": [-128, -64], "pvp": true,
            "view_radius": 1, "start": {"x": -2, "y": -2, "width": 4, "height": 4},
            "walls": [{"x": -33, "y": -41, "height": 60}, {"x": 31, "y": -21, "height": 60},
                {"x": -91, "y": 31, "width": 100}, {"x": 61, "y": -33, "width": 50}],
            "spawns": [
                {"creature": "wolf", "x": -128, "y": -64, "width": 256, "height": 128, "count": 50, "respawn_seconds": 2},
                {"creature": "toad", "x": -64, "y": -32, "width": 128, "height": 64, "count": 10, "respawn_seconds": 0}]},
        "cave": {"kind": "private", "width": 64, "height": 64, "expiry_seconds": 1, "revival_map": "wilds",
            "spawns": [{"creature": "wolf", "x": 0, "y": 0, "width": 64, "height": 64, "count": 6}]}}
});
/* clang-format on */

/* Fields change as entities cross sectors and are hurt, often in the same step. */
static const char MARKS[] =
    "local function mark(it)\n"
    "  local value = math.random(3) > 1 and ('x'):rep(math.random(9)) or nil\n"
    "  it:set_field(31 + math.random(4), value)\n"
    "end\n"
    "for _, event in ipairs{'hurt', 'sector_changed', 'mobile_added', 'item_added'} do\n"
    "  worldring.on(event, mark)\n"
    "end\n";

enum { BOTS = 6, NOMADS = 10, BRIGANDS = 10, ROUNDS = 300, ROUND_MS = 100, SEEDS = 3 };

struct wilds {
    struct rig *rig;
    struct random random;
    uint32_t comparisons;
};

static uint32_t draw(struct wilds *wilds, uint32_t bound)
{
    return random_below(&wilds->random, bound);
}

/* Walls are on odd rows and columns. */
static struct cell open_tile(struct wilds *wilds)
{
    int32_t x = (int32_t)draw(wilds, 128) * 2 - 128;
    return (struct cell){x, (int32_t)draw(wilds, 64) * 2 - 64};
}

static void compare(const struct wr_entity *seen, const struct entity *entity)
{
    assert_non_null(entity);
    assert_int_equal(seen->health, entity->vitals.health);
    assert_int_equal(seen->health_max, entity->vitals.health_max);
    if (seen->health_max > 0) assert_int_equal(seen->level, entity->vitals.level);

    uint32_t unmatched = 0;
    for (const struct wr_field *field = seen->fields; field; field = field->next) unmatched++;
    for (uint32_t i = 0; i < entity->fields.count; i++) {
        const struct field *field = &entity->fields.items[i];
        if (field->size == 0) continue;
        const struct wr_field *shown = wr_entity_field(seen, field->number);
        assert_non_null(shown);
        assert_int_equal(shown->size, field->size);
        assert_memory_equal(shown->value, field->bytes, field->size);
        unmatched--;
    }
    assert_int_equal(unmatched, 0);
}

/* Leaves out what has changed since the last step, which no client can know yet. */
static void check_view(struct wilds *wilds, struct bot *bot)
{
    assert_int_equal(bot_check(bot), 0);
    const struct instance *instance = stage_unit(bot)->instance;
    uint32_t cursor = 0;
    for (const struct wr_entity *seen; (seen = wr_view_next(bot->client, &cursor));) {
        const struct entity *entity = grid_find(&instance->grid, seen->id);
        if (!entity || list_linked(&entity->touched)) continue;
        compare(seen, entity);
        wilds->comparisons++;
    }
}

static void check_instance(const struct instance *instance)
{
    struct entity *entity;
    TABLE_EACH (entity, &instance->grid.entities) {
        assert_false(terrain_blocked(&instance->terrain, position_tile(entity->at)));
        const struct creature *creature = creature_of(entity);
        if (!creature) continue;
        assert_int_equal(creature->life == LIFE_CORPSE, unit_dead(&creature->unit));
        if (creature->life == LIFE_LIVING && entity->sector->viewers > 0)
            assert_int_not_equal(creature->awake_index, ASLEEP);
    }
}

struct census {
    uint64_t ids[NOMADS + BRIGANDS];
    uint32_t count, nomads;
};

static void count_row(void *context, const struct record *row)
{
    struct census *census = context;
    if (row->kind != RECORD_NPC) return;
    for (uint32_t i = 0; i < census->count; i++) assert_int_not_equal(census->ids[i], row->npc.id);
    assert_true(census->count < COUNT_OF(census->ids));
    census->ids[census->count++] = row->npc.id;
    census->nomads += strcmp(row->npc.type, "nomad") == 0;
}

/* Nomads cannot die. */
static void check_rows(struct rig *rig)
{
    struct census census = {0};
    rig_each_row(rig, key_place(&(struct place){.kind = PLACE_MAP, .label = "wilds"}), count_row,
                 &census);
    assert_int_equal(census.nomads, NOMADS);
}

static uint64_t someone_seen(struct wilds *wilds, const struct bot *bot)
{
    uint32_t cursor = 0, skipped = draw(wilds, (uint32_t)wr_view_count(bot->client));
    while (skipped-- > 0) wr_view_next(bot->client, &cursor);
    const struct wr_entity *entity = wr_view_next(bot->client, &cursor);
    return entity ? entity->id : 0;
}

static void send_teleport(struct bot *bot, const char *map, struct cell tile)
{
    char text[64];
    int size = snprintf(text, sizeof text, "me teleport %s %d %d", map, tile.x, tile.y);
    wr_game(bot->client, "order", text, (size_t)size);
}

static void act(struct wilds *wilds, struct bot *bot)
{
    static const char *const spells[] = {"blast", "blast", "beam", "hymn"};
    const struct wr_entity *self = wr_view_self(bot->client);
    struct cell tile = open_tile(wilds);
    uint32_t choice = draw(wilds, 100);
    if (!self) return;
    if (choice < 1) {
        bot_log_out(bot);
        bot_play(bot);
    } else if (choice < 2) {
        send_teleport(bot, "cave", (struct cell){30, 30});
    } else if (choice < 7) {
        send_teleport(bot, "wilds", tile);
    } else if (choice < 22 && self->health == 0) {
        wr_revive(bot->client);
    } else if (choice < 22) {
        stage_set_out(bot, tile.x + 1, tile.y + 1);
    } else if (choice < 27) {
        wr_walk(bot->client, (uint8_t)draw(wilds, 256));
    } else if (choice < 50) {
        const char *spell = spells[draw(wilds, COUNT_OF(spells))];
        wr_cast(bot->client, someone_seen(wilds, bot), spell);
    }
}

static bool is_settled(const struct bot *bot)
{
    for (uint32_t i = 0; i < bot->rig->shard_count; i++) {
        const struct session *session;
        TABLE_EACH (session, &shard_realm(bot->rig->shards[i].shard)->sessions)
            if (session->account == wr_client_session(bot->client)->account)
                return !session->journey.stage && session->player.stepped &&
                       session->epoch == wr_client_map(bot->client)->epoch;
    }
    return false;
}

static void play_round(struct wilds *wilds, uint32_t round)
{
    struct rig *rig = wilds->rig;
    struct fake_faults *faults = fake_faults(rig->store);
    faults->read_delay_ms = draw(wilds, 300);
    faults->commit_delay_ms = draw(wilds, 20) == 0 ? 1500 : draw(wilds, 100);
    for (uint32_t i = 0; i < BOTS; i++) act(wilds, rig->bots.items[i]);
    faults->commit_status = draw(wilds, 15) == 0 ? STORE_FAILED : STORE_OK;
    rig_run(rig, ROUND_MS);
    faults->commit_status = STORE_OK;

    /* A transition would cancel the check. */
    struct bot *bot = rig->bots.items[round % BOTS];
    RIG_UNTIL(rig, is_settled(bot));
    check_view(wilds, bot);
    check_instance(stage_unit(bot)->instance);
    check_rows(rig);
}

static void check_rest(struct rig *rig)
{
    struct realm_stats stats = rig_stats(rig);
    assert_int_equal(stats.players + stats.deals + stats.store_requests, 0);
    assert_int_equal(stats.sectors + stats.entities + stats.creatures_awake, 0);
    for (uint32_t i = 0; i < rig->shard_count; i++) {
        const struct realm *realm = shard_realm(rig->shards[i].shard);
        assert_int_equal(realm->sites.casts.used + realm->sites.ground_items.used, 0);
        assert_int_equal(realm->sites.sectors.used + realm->routes.pool.used, 0);
        assert_true(list_empty(&realm->routes.quick.queue) &&
                    list_empty(&realm->routes.slow.queue));
    }
}

static void play(uint64_t seed)
{
    struct rig *rig = stage_new(WORLD, MARKS);
    struct wilds wilds = {.rig = rig, .random = {seed}};
    rig->seed = seed;
    rig->game.evict_s = 1;
    rig->game.autosave_s = 3;
    rig->game.load_radius = 1 + seed % 2;
    rig->game.path_nodes_per_tick = 2000;
    rig->game.tick_hz = seed % 3 ? 20 : 4;
    rig_start(rig);
    crowd_join(rig, 0, BOTS);
    for (uint32_t i = 0; i < NOMADS + BRIGANDS; i++) {
        struct cell tile = open_tile(&wilds);
        assert_int_equal(stage_order(rig->bots.items[0], "instance spawn_persistent %s %d %d",
                                     i < NOMADS ? "nomad" : "brigand", tile.x, tile.y),
                         WR_OK);
    }
    for (uint32_t round = 0; round < ROUNDS; round++) play_round(&wilds, round);

    struct realm_stats stats = rig_stats(rig);
    assert_true(stats.kills > 10 && stats.player_deaths > 3 && stats.sector_evictions > 20);
    assert_true(wilds.comparisons > 5 * ROUNDS);
    for (uint32_t i = 0; i < BOTS; i++) bot_log_out(rig->bots.items[i]);
    rig_run(rig, 10 * SECOND_MS);
    check_rows(rig);
    check_rest(rig);
    stage_free(rig);
}

TEST(views_health_fields_walls_and_rows_hold_and_everything_comes_to_rest)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) play(seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_health_fields_walls_and_rows_hold_and_everything_comes_to_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
