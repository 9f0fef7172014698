/* Creatures that are stored in their sectors. */
#include "tests/game/stage.h"

/* clang-format off */
#define WORLD_WITH(creatures) "{\"creatures\": {" creatures "}, " JSON(                            \
    "item_types": {"coin": {}, "crown": {}}, "loot_tables": {"royal": [{"item": "crown"}]},        \
    "maps": {"land": {"kind": "open", "width": 512, "height": 64, "view_radius": 1,                \
        "start": {"x": 10, "y": 10}}}) "}"
/* clang-format on */

static const char WORLD[] = WORLD_WITH(JSON("king" : {"health" : 50, "loot" : "royal"}));

enum { EVICT_MS = 1000, AUTOSAVE_MS = 10000, FAR = 500, SLOW_MS = 3000 };

struct court {
    struct rig *rig;
    struct bot *ada;
    uint64_t king;
};

/* The king stands at 31,10, at the edge of his sector. */
static struct court start(void)
{
    struct rig *rig = stage_new(WORLD, "");
    rig->game.evict_s = EVICT_MS / SECOND_MS;
    rig->game.autosave_s = AUTOSAVE_MS / SECOND_MS;
    rig->game.load_radius = 1;
    rig_start(rig);
    struct bot *ada = bot_join(rig, "Ada");
    return (struct court){rig, ada, stage_spawn(ada, "spawn_persistent", "king", 31, 10)};
}

struct rows {
    uint32_t npcs, items;
    struct npc_record npc;
};

static void count_row(void *context, const struct record *row)
{
    struct rows *rows = context;
    rows->items += row->kind == RECORD_ITEM;
    rows->npcs += row->kind == RECORD_NPC;
    if (row->kind == RECORD_NPC) rows->npc = row->npc;
}

static struct rows stored(struct rig *rig)
{
    struct rows rows = {0};
    rig_each_row(rig, key_place(&(struct place){.kind = PLACE_MAP, .label = "land"}), count_row,
                 &rows);
    return rows;
}

static void assert_king_at(const struct court *court, int32_t tile_x)
{
    struct rows rows = stored(court->rig);
    assert_int_equal(rows.npcs, 1);
    assert_int_equal(rows.npc.id, court->king);
    assert_int_equal(position_tile(rows.npc.at).x, tile_x);
    assert_int_equal(seen_count(court->ada, "king"), 1);
    assert_int_equal(seen_tile(court->ada, court->king).x, tile_x);
    assert_int_equal(bot_check(court->ada), 0);
}

static void come_back(const struct court *court)
{
    stage_warp(court->ada, "land", 10, 10);
    rig_run(court->rig, 200);
}

static void restart(const struct court *court)
{
    *fake_faults(court->rig->store) = (struct fake_faults){0};
    rig_start(court->rig);
    bot_play(court->ada);
    rig_run(court->rig, 200);
}

TEST(an_npc_is_in_memory_only_while_its_sector_is_and_keeps_its_id_place_and_wounds)
{
    struct court court = start();
    stage_order(court.ada, ENTITY " move_to 28 10", court.king);
    stage_order(court.ada, ENTITY " damage 20", court.king);
    rig_run(court.rig, SECOND_MS);
    stage_warp(court.ada, "land", FAR, 10);
    rig_run(court.rig, 2 * EVICT_MS);
    assert_int_equal(rig_stats(court.rig).creatures, 0);

    rig_crash(court.rig);
    restart(&court);
    assert_int_equal(rig_stats(court.rig).creatures, 0);
    come_back(&court);
    assert_king_at(&court, 28);
    assert_int_equal(seen_health(court.ada, court.king), 30);
    stage_free(court.rig);
}

TEST(a_watched_npc_is_stored_on_crossing_at_each_autosave_and_at_a_shutdown)
{
    struct court court = start();
    stage_order(court.ada, ENTITY " move_to 40 10", court.king);
    rig_run(court.rig, 3 * SECOND_MS);
    assert_int_equal(position_tile(stored(court.rig).npc.at).x, 32);
    rig_run(court.rig, AUTOSAVE_MS);
    assert_king_at(&court, 40);

    stage_order(court.ada, ENTITY " place 45 10", court.king);
    rig_stop(court.rig);
    restart(&court);
    assert_king_at(&court, 45);
    stage_free(court.rig);
}

TEST(an_npc_that_crosses_as_its_old_sector_unloads_exists_once_at_its_last_place)
{
    for (uint64_t delay_ms = 0; delay_ms <= 300; delay_ms += 50) {
        struct court court = start();
        stage_warp(court.ada, "land", 63, 10);
        fake_faults(court.rig->store)->commit_delay_ms = SLOW_MS;
        stage_order(court.ada, ENTITY " move_to 34 10", court.king);
        rig_run(court.rig, 100 + delay_ms);
        bot_go(court.ada, 65, 10);
        rig_run(court.rig, 2 * SLOW_MS + 2 * EVICT_MS);
        assert_null(grid_sector(&stage_unit(court.ada)->instance->grid, (struct cell){0, 0}));

        fake_faults(court.rig->store)->commit_delay_ms = 0;
        come_back(&court);
        rig_run(court.rig, 3 * AUTOSAVE_MS);
        assert_king_at(&court, 34);
        assert_int_equal(court.rig->complaints, 0);
        stage_free(court.rig);
    }
}

TEST(an_item_put_in_an_unloaded_sector_joins_those_that_are_stored_there)
{
    struct court court = start();
    store_coins(court.rig, "land", (struct cell){FAR, 10}, 7000, 3);
    fake_faults(court.rig->store)->read_delay_ms = SLOW_MS;
    assert_int_equal(stage_order(court.ada, "instance drop crown %d 10", FAR), WR_OK);
    fake_faults(court.rig->store)->read_delay_ms = 0;
    assert_int_equal(stored(court.rig).items, 4);

    for (int visit = 0; visit < 2; visit++) {
        stage_warp(court.ada, "land", FAR, 10);
        rig_run(court.rig, 200);
        assert_int_equal(seen_count(court.ada, "coin"), 3);
        assert_int_equal(seen_count(court.ada, "crown"), 1);
        come_back(&court);
        rig_run(court.rig, 2 * EVICT_MS);
    }
    assert_int_equal(court.rig->complaints, 0);
    stage_free(court.rig);
}

TEST(a_player_who_returns_while_the_unload_is_being_written_finds_everything_once)
{
    for (uint64_t away_ms = 0; away_ms <= SLOW_MS + 2 * EVICT_MS; away_ms += 500) {
        struct court court = start();
        stage_order(court.ada, "instance drop coin 30 10");
        stage_warp(court.ada, "land", 63, 10);
        stage_order(court.ada, ENTITY " place 25 10", court.king);
        fake_faults(court.rig->store)->commit_delay_ms = SLOW_MS;
        bot_go(court.ada, 64, 10);
        assert_int_equal(rig_stats(court.rig).deals, 1);
        rig_run(court.rig, away_ms);

        bot_go(court.ada, 63, 10);
        rig_run(court.rig, 100);
        assert_int_equal(seen_tile(court.ada, court.king).x, 25);
        rig_run(court.rig, SLOW_MS);
        assert_king_at(&court, 25);
        assert_int_equal(seen_count(court.ada, "coin"), 1);
        assert_int_equal(court.rig->complaints, 0);
        stage_free(court.rig);
    }
}

TEST(a_crash_at_any_moment_of_a_crossing_leaves_one_row)
{
    unsigned sides = 0;
    for (uint64_t ms = 0; ms <= 400; ms += 40) {
        struct court court = start();
        fake_faults(court.rig->store)->commit_delay_ms = 100;
        stage_order(court.ada, ENTITY " move_to 32 10", court.king);
        rig_run(court.rig, ms);
        rig_crash(court.rig);
        struct rows rows = stored(court.rig);
        assert_int_equal(rows.npcs, 1);
        sides |= 1U << position_sector(rows.npc.at).x;
        restart(&court);
        assert_int_equal(seen_count(court.ada, "king"), 1);
        stage_free(court.rig);
    }
    assert_int_equal(sides, 3);
}

TEST(a_crash_at_any_moment_of_a_death_leaves_the_npc_or_its_loot)
{
    unsigned deaths = 0, runs = 0;
    for (uint64_t ms = 0; ms <= 400; ms += 40, runs++) {
        struct court court = start();
        fake_faults(court.rig->store)->commit_delay_ms = 100;
        stage_order(court.ada, ENTITY " place 40 10", court.king);
        stage_order(court.ada, ENTITY " damage 50", court.king);
        rig_run(court.rig, ms);
        rig_crash(court.rig);
        restart(&court);
        assert_int_equal(seen_count(court.ada, "king") + seen_count(court.ada, "crown"), 1);
        deaths += seen_count(court.ada, "crown");
        stage_free(court.rig);
    }
    assert_in_range(deaths, 1, runs - 1);
}

TEST(a_removed_npc_loses_its_row_and_drops_nothing)
{
    struct court court = start();
    stage_order(court.ada, ENTITY " remove", court.king);
    rig_run(court.rig, 200);
    assert_int_equal(stored(court.rig).npcs + stored(court.rig).items, 0);
    assert_int_equal(rig_stats(court.rig).creatures, 0);
    stage_free(court.rig);
}

TEST(a_crossing_that_cannot_be_stored_is_taken_back)
{
    struct court court = start();
    fake_faults(court.rig->store)->commit_status = STORE_FAILED;
    assert_int_equal(stage_order(court.ada, "instance spawn_persistent king 5 5"), WR_STORE_FAILED);
    stage_order(court.ada, ENTITY " move_to 40 10", court.king);
    rig_run(court.rig, 5 * SECOND_MS);
    assert_king_at(&court, 31);
    assert_non_null(strstr(court.rig->complaint, "cannot store creature"));

    fake_faults(court.rig->store)->commit_status = STORE_OK;
    stage_order(court.ada, ENTITY " place 40 10", court.king);
    rig_run(court.rig, 200);
    assert_king_at(&court, 40);
    stage_free(court.rig);
}

TEST(a_failed_autosave_neither_moves_nor_heals_a_watched_npc)
{
    struct court court = start();
    fake_faults(court.rig->store)->commit_status = STORE_FAILED;
    stage_order(court.ada, ENTITY " place 20 10", court.king);
    stage_order(court.ada, ENTITY " damage 20", court.king);
    rig_run(court.rig, 2 * AUTOSAVE_MS);
    assert_int_equal(seen_health(court.ada, court.king), 30);

    fake_faults(court.rig->store)->commit_status = STORE_OK;
    rig_run(court.rig, 2 * AUTOSAVE_MS);
    assert_king_at(&court, 20);
    stage_free(court.rig);
}

TEST(an_npc_whose_death_cannot_be_stored_drops_nothing_and_returns_with_its_sector)
{
    struct court court = start();
    fake_faults(court.rig->store)->commit_status = STORE_FAILED;
    stage_order(court.ada, ENTITY " damage 50", court.king);
    rig_run(court.rig, 5 * SECOND_MS);
    assert_int_equal(seen_count(court.ada, "king") + seen_count(court.ada, "crown"), 0);

    fake_faults(court.rig->store)->commit_status = STORE_OK;
    stage_warp(court.ada, "land", FAR, 10);
    rig_run(court.rig, 2 * EVICT_MS);
    come_back(&court);
    assert_king_at(&court, 31);
    stage_free(court.rig);
}

TEST(an_npc_whose_type_left_the_world_is_kept_for_its_return)
{
    struct court court = start();
    rig_stop(court.rig);
    rig_set_world(court.rig, WORLD_WITH(""));
    restart(&court);
    assert_int_equal(rig_stats(court.rig).creatures, 0);
    assert_int_equal(rig_stats(court.rig).unknown_creatures, 1);
    assert_non_null(strstr(court.rig->complaint, "no type \"king\""));

    rig_stop(court.rig);
    rig_set_world(court.rig, WORLD_WITH("\"king\": {\"health\": 20}"));
    restart(&court);
    assert_king_at(&court, 31);
    assert_int_equal(seen_health(court.ada, court.king), 20);
    stage_free(court.rig);
}

TEST(a_map_that_is_all_in_memory_frees_an_unwatched_sector_once_its_last_creature_has_gone)
{
    struct rig *rig = stage_new(WORLD, "");
    rig->game.evict_s = EVICT_MS / SECOND_MS;
    rig->game.lazy_load = false;
    rig_start(rig);
    struct bot *ada = bot_join(rig, "Ada");
    uint64_t watched = rig_stats(rig).sectors;
    uint64_t moved = stage_spawn(ada, "spawn", "king", 12, 10);
    uint64_t removed = stage_spawn(ada, "spawn", "king", 40, 10);
    stage_warp(ada, "land", FAR, 10);
    rig_run(rig, 3 * EVICT_MS);
    assert_int_equal(rig_stats(rig).sectors, watched + 2);

    assert_int_equal(stage_order(ada, ENTITY " place %d 12", moved, FAR), WR_OK);
    rig_run(rig, 3 * EVICT_MS);
    assert_int_equal(rig_stats(rig).sectors, watched + 1);
    assert_int_equal(stage_order(ada, ENTITY " remove", removed), WR_OK);
    rig_run(rig, 3 * EVICT_MS);
    assert_int_equal(rig_stats(rig).sectors, watched);
    stage_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            an_npc_is_in_memory_only_while_its_sector_is_and_keeps_its_id_place_and_wounds),
        cmocka_unit_test(a_watched_npc_is_stored_on_crossing_at_each_autosave_and_at_a_shutdown),
        cmocka_unit_test(
            an_npc_that_crosses_as_its_old_sector_unloads_exists_once_at_its_last_place),
        cmocka_unit_test(an_item_put_in_an_unloaded_sector_joins_those_that_are_stored_there),
        cmocka_unit_test(
            a_player_who_returns_while_the_unload_is_being_written_finds_everything_once),
        cmocka_unit_test(a_crash_at_any_moment_of_a_crossing_leaves_one_row),
        cmocka_unit_test(a_crash_at_any_moment_of_a_death_leaves_the_npc_or_its_loot),
        cmocka_unit_test(a_removed_npc_loses_its_row_and_drops_nothing),
        cmocka_unit_test(a_crossing_that_cannot_be_stored_is_taken_back),
        cmocka_unit_test(a_failed_autosave_neither_moves_nor_heals_a_watched_npc),
        cmocka_unit_test(
            an_npc_whose_death_cannot_be_stored_drops_nothing_and_returns_with_its_sector),
        cmocka_unit_test(an_npc_whose_type_left_the_world_is_kept_for_its_return),
        cmocka_unit_test(
            a_map_that_is_all_in_memory_frees_an_unwatched_sector_once_its_last_creature_has_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
