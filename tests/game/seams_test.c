/* What a cut must not change, and the bounds that hold across its borders. */
#include "tests/game/moor.h"

enum { EAST = 0, WEST = 128, NO_SUCH_ITEM = 12345 };

static uint64_t bytes_received(const struct bot *bot)
{
    return wr_client_stats(bot->client)->bytes_received;
}

static struct rig *start_littered(uint32_t budget_bytes)
{
    struct rig *rig = moor_new("worldring.on('item_use', 'sword', function() end)"
                               "worldring.on('item_use', 'ring', function() end)");
    rig->net.budget_bytes = budget_bytes;
    store_coins(rig, "moor", (struct cell){-20, -10}, 1000, 250);
    store_coins(rig, "moor", (struct cell){20, -10}, 2000, 250);
    store_coins(rig, "moor", (struct cell){-20, 10}, 3000, 250);
    store_coins(rig, "moor", (struct cell){20, 10}, 4000, 250);
    rig_start(rig);
    return rig;
}

/* Tries for 15 s, at every tick, to use the item on something over the border. */
static uint64_t crossings_by_using(bool has_item)
{
    struct rig *rig = start_littered(0);
    struct bot *ann = moor_join(rig, "Ann", -1, -20);
    for (int i = 0; i < 300; i++) {
        uint64_t target = zone_of(rig, bot_id(ann)) == 0 ? 2000 : 1000;
        assert_true(wr_use(ann->client, has_item ? bot_item(ann, 0) : NO_SUCH_ITEM, target) >= 0);
        rig_run(rig, 50);
    }
    uint64_t crossings = rig_stats(rig).crossings;
    stage_free(rig);
    return crossings;
}

TEST(actions_change_a_players_zone_about_once_a_second_at_most)
{
    assert_in_range(crossings_by_using(true), 10, 19);
    assert_int_equal(crossings_by_using(false), 0);
}

TEST(one_who_walks_to_and_fro_over_a_border_keeps_to_the_budget)
{
    struct rig *rig = start_littered(4096);
    struct bot *ann = moor_join(rig, "Ann", -7, -20);
    rig_run(rig, 5 * SECOND_MS);
    uint64_t bytes = bytes_received(ann);
    for (int i = 0; i < 10; i++) {
        assert_true(wr_walk(ann->client, (uint8_t)(i % 2 ? WEST : EAST)) >= 0);
        rig_run(rig, 1500);
    }
    assert_in_range((bytes_received(ann) - bytes) / 15, 0, 4096);
    stage_free(rig);
}

TEST(nobody_is_handed_to_a_zone_that_has_stalled)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -20, -20), *bob = moor_join(rig, "Bob", -9, -25);
    uint32_t despawns = bot_sighting(bob, bot_id(ann)).despawns;
    zone_shard_of(rig, 1)->frozen = true;
    rig_run(rig, 5 * SECOND_MS);
    assert_true(wr_walk(ann->client, EAST) >= 0);
    rig_run(rig, 4800);
    assert_int_equal(rig_stats(rig).crossings, 0);
    assert_int_equal(bot_sighting(bob, bot_id(ann)).despawns, despawns);
    stage_free(rig);
}

TEST(creatures_that_cross_do_not_take_a_zone_past_its_limit)
{
    struct rig *rig = moor_new("");
    rig->game.instance_creatures = 8;
    rig_start(rig);
    struct bot *ann = moor_join(rig, "Ann", -9, -20);
    for (int i = 0; i < 100; i++) {
        assert_int_equal(stage_order(ann, "instance spawn post 9 -20"), WR_OK);
        rig_run(rig, 100);
    }
    assert_in_range(rig_stats(rig).creatures, 0, 4 * 8);
    stage_free(rig);
}

static uint64_t gold_after_kill(int columns, bool stops)
{
    struct rig *rig = moor_new("");
    moor_cut(rig, "", columns, columns);
    rig_start(rig);
    struct bot *ann = moor_join(rig, "Ann", -9, -20), *bob = moor_join(rig, "Bob", 9, -10);
    uint64_t deer = stage_spawn(bob, "spawn", "deer", 2, -20);
    rig_run(rig, 100);
    fake_faults(rig->store)->commit_delay_ms = 200;
    assert_true(wr_cast(ann->client, deer, "dart") >= 0);
    RIG_UNTIL(rig, wr_client_progress(ann->client)->experience > 0);
    if (stops) {
        rig_stop(rig);
        rig_start(rig);
    } else {
        bot_log_out(ann);
    }
    bot_play(ann);
    uint64_t gold = wr_client_gold(ann->client, "bag");
    stage_free(rig);
    return gold;
}

TEST(the_gold_of_a_kill_over_a_border_survives_a_clean_stop)
{
    assert_int_equal(gold_after_kill(1, true), 56);
    assert_int_equal(gold_after_kill(2, true), 56);
}

TEST(the_gold_of_a_kill_over_a_border_survives_a_logout)
{
    assert_int_equal(gold_after_kill(1, false), 56);
    assert_int_equal(gold_after_kill(2, false), 56);
}

TEST(the_ground_is_read_once_a_core_however_the_map_is_cut)
{
    struct rig *rig = moor_new("");
    moor_cut(rig, "", 12, 12);
    rig->game.lazy_load = false;
    for (int i = 0; i < 40; i++)
        store_coins(rig, "moor", (struct cell){i % 10 * 32 - 160, i / 10 * 32},
                    1000 + 250U * (unsigned)i, 250);
    rig_start(rig);
    rig_run(rig, 5 * SECOND_MS);
    assert_in_range(rig_stats(rig).sector_reads, 10, 10 * rig->shard_count);
    assert_int_equal(rig_stats(rig).entities, 40 * 250);
    stage_free(rig);
}

TEST(a_stored_creature_in_the_margin_is_autosaved)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -9, -20);
    uint64_t mule = stage_spawn(ann, "spawn_persistent", "mule", -5, -20);
    assert_int_equal(stage_order(ann, ENTITY " move_to 2 -20", mule), WR_OK);
    rig_run(rig, 2 * SECOND_MS);
    assert_int_equal(stage_order(ann, ENTITY " damage 40", mule), WR_OK);
    rig_run(rig, 10 * MINUTE_MS);
    rig_crash(rig);
    rig_start(rig);
    bot_play(ann);
    rig_run(rig, 500);
    assert_int_equal(seen_health(ann, mule), 60);
    stage_free(rig);
}

TEST(an_arrow_misses_a_target_of_another_zone_that_has_teleported)
{
    for (int columns = 1; columns <= 2; columns++) {
        struct rig *rig = moor_new("");
        moor_cut(rig, "", columns, columns);
        rig_start(rig);
        struct bot *ann = moor_join(rig, "Ann", -9, -20), *bob = moor_join(rig, "Bob", 9, -20);
        assert_int_equal(stage_cast(ann, bot_id(bob), "arrow"), WR_OK);
        rig_run(rig, 300);
        stage_warp(bob, "moor", 50, -50);
        rig_run(rig, 5 * SECOND_MS);
        assert_int_equal(seen_health(bob, bot_id(bob)), 100);
        stage_free(rig);
    }
}

TEST(a_kill_in_a_sector_with_no_room_for_loot_still_pays_its_gold)
{
    for (int columns = 1; columns <= 2; columns++) {
        struct rig *rig = moor_new("");
        moor_cut(rig, "", columns, columns);
        rig->game.sector_items = 1;
        store_coins(rig, "moor", (struct cell){20, -10}, 1000, 65);
        rig_start(rig);
        struct bot *ann = moor_join(rig, "Ann", -5, -20);
        uint64_t deer = stage_spawn(ann, "spawn", "deer", 2, -20);
        assert_int_equal(stage_cast(ann, deer, "dart"), WR_OK);
        rig_run(rig, SECOND_MS);
        assert_int_equal(wr_client_gold(ann->client, "bag"), 56);
        stage_free(rig);
    }
}

TEST(a_teleport_to_another_zone_raises_the_events_of_a_move)
{
    for (int columns = 1; columns <= 2; columns++) {
        static const char LUA[] = "worldring.on('sector_changed', function(e) e:tell('moved') end)";
        struct rig *rig = moor_new(LUA);
        moor_cut(rig, LUA, columns, columns);
        rig_start(rig);
        struct bot *ann = moor_join(rig, "Ann", -5, -20);
        struct diary diary;
        diary_keep(&diary, ann, NOTE(NOTICE));
        stage_warp(ann, "moor", 100, 100);
        rig_run(rig, 200);
        assert_diary(&diary, "moved; ");
        stage_free(rig);
    }
}

TEST(an_open_menu_does_not_keep_a_killer_from_its_credit)
{
    struct rig *rig =
        moor_start("worldring.on('message', 'menu', function(me) me:menu('Well?', {{'Yes'}}) end)"
                   "worldring.on('creature_death', function(_, killer) killer:give('pelt') end)");
    struct bot *ann = moor_join(rig, "Ann", -9, -20), *bob = moor_join(rig, "Bob", 9, -10);
    uint64_t deer = stage_spawn(bob, "spawn", "deer", 2, -20);
    bot_ask(ann, wr_game(ann->client, "menu", "", 0), WR_EVENT_MENU);
    rig_run(rig, 100);
    assert_int_equal(stage_cast(ann, deer, "dart"), WR_OK);
    rig_run(rig, 500);
    assert_int_equal(bot_item_count(ann), 3);
    stage_free(rig);
}

TEST(a_creature_that_is_stored_in_two_zones_stops_nothing_when_the_two_meet)
{
    struct rig *rig = moor_new("");
    struct store_request *batch = store_commit(1);
    for (int32_t x = -5; x <= 20; x += 25) {
        struct position at = tile_centre((struct cell){x, -20}, 0);
        struct npc_record mule = {
            .id = 7, .place = {PLACE_MAP, 0, "moor"}, .at = at, .home = at, .type = "mule"};
        store_put(batch, &(struct record){.kind = RECORD_NPC, .version = 1, .npc = mule},
                  VERSION_ABSENT);
    }
    rig->store->call(rig->store, batch);
    store_request_free(batch);
    rig_start(rig);
    struct bot *ann = moor_join(rig, "Ann", -9, -20);
    assert_int_equal(stage_order(ann, "#7 move_to 9 -20"), WR_OK);
    rig_run(rig, 5 * SECOND_MS);
    assert_int_equal(zone_of(rig, 7), 1);
    assert_non_null(strstr(rig->complaint, "creature 7 is stored twice"));
    stage_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(actions_change_a_players_zone_about_once_a_second_at_most),
        cmocka_unit_test(one_who_walks_to_and_fro_over_a_border_keeps_to_the_budget),
        cmocka_unit_test(nobody_is_handed_to_a_zone_that_has_stalled),
        cmocka_unit_test(creatures_that_cross_do_not_take_a_zone_past_its_limit),
        cmocka_unit_test(the_gold_of_a_kill_over_a_border_survives_a_clean_stop),
        cmocka_unit_test(the_gold_of_a_kill_over_a_border_survives_a_logout),
        cmocka_unit_test(the_ground_is_read_once_a_core_however_the_map_is_cut),
        cmocka_unit_test(a_stored_creature_in_the_margin_is_autosaved),
        cmocka_unit_test(an_arrow_misses_a_target_of_another_zone_that_has_teleported),
        cmocka_unit_test(a_kill_in_a_sector_with_no_room_for_loot_still_pays_its_gold),
        cmocka_unit_test(a_teleport_to_another_zone_raises_the_events_of_a_move),
        cmocka_unit_test(an_open_menu_does_not_keep_a_killer_from_its_credit),
        cmocka_unit_test(a_creature_that_is_stored_in_two_zones_stops_nothing_when_the_two_meet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
