/* Spells, creatures, items, trades and speech over a border. */
#include "core/creature/npc.h"
#include "tests/game/moor.h"
#include "tests/game/talk.h"

#define ASK(bot, request, ...) bot_ask(bot, request((bot)->client, __VA_ARGS__), WR_EVENT_OUTCOME)

static uint64_t gold(const struct bot *bot)
{
    return wr_client_gold(bot->client, "bag");
}

static uint64_t experience(const struct bot *bot)
{
    return wr_client_progress(bot->client)->experience;
}

static void count_npc(void *context, const struct record *row)
{
    struct cell *tile = context;
    if (row->kind != RECORD_NPC) return;
    assert_int_equal(tile->x, INT32_MAX);
    *tile = position_tile(row->npc.at);
}

/* Of the one that is stored. */
static struct cell npc_row_tile(struct rig *rig)
{
    struct cell tile = {INT32_MAX, 0};
    rig_each_row(rig, key_places_of(PLACE_MAP, 0), count_npc, &tile);
    return tile;
}

TEST(a_spell_over_a_border_is_decided_by_the_targets_zone_and_shown_once_to_all)
{
    struct rig *rig = moor_start("");
    struct bot *bots[] = {moor_join(rig, "Ann", -5, -5), moor_join(rig, "Bob", 5, -5),
                          moor_join(rig, "Cy", 5, 5)};
    struct diary diaries[COUNT_OF(bots)];
    for (size_t i = 0; i < COUNT_OF(bots); i++)
        diary_keep(&diaries[i], bots[i], NOTE(CASTING) | NOTE(HIT));
    assert_int_equal(stage_cast(bots[0], bot_id(bots[1]), "dart"), WR_OK);
    rig_run(rig, 200);
    for (size_t i = 0; i < COUNT_OF(bots); i++) {
        assert_diary(&diaries[i], "dart in 0; -10 to 90; ");
        assert_int_equal(seen_health(bots[i], bot_id(bots[1])), 90);
    }
    assert_int_equal(rig_stats(rig).crossings, 0);
    stage_free(rig);
}

TEST(an_area_spell_at_a_corner_strikes_in_all_four_zones)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -1, -1);
    struct bot *others[] = {moor_join(rig, "Bob", -3, -3), moor_join(rig, "Cy", 3, -3),
                            moor_join(rig, "Di", -3, 3), moor_join(rig, "Ed", 3, 3)};
    assert_int_equal(stage_cast(ann, 0, "nova"), WR_OK);
    rig_run(rig, 200);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_int_equal(seen_health(ann, bot_id(others[i])), 90);
    stage_free(rig);
}

TEST(an_arrow_finds_a_target_that_crosses_while_it_flies)
{
    for (uint64_t head_start_ms = 0; head_start_ms <= 400; head_start_ms += 25) {
        struct rig *rig = moor_start("");
        struct bot *ann = moor_join(rig, "Ann", -3, -20), *bob = moor_join(rig, "Bob", -2, -20);
        stage_set_out(bob, 12, -20);
        rig_run(rig, head_start_ms);
        assert_int_equal(stage_cast(ann, bot_id(bob), "arrow"), WR_OK);
        rig_run(rig, 3 * SECOND_MS);
        assert_int_equal(zone_of(rig, bot_id(bob)), 1);
        assert_int_equal(seen_health(bob, bot_id(bob)), 90);
        stage_free(rig);
    }
}

TEST(the_owner_voids_a_strike_at_where_its_target_no_longer_is)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -5, -20), *bob = moor_join(rig, "Bob", 5, -20);
    zone_shard_of(rig, 0)->frozen = true;
    bot_go(bob, 25, -20);
    assert_true(wr_cast(ann->client, bot_id(bob), "dart") >= 0);
    zone_shard_of(rig, 0)->frozen = false;
    assert_int_equal(bot_await(ann, WR_EVENT_OUTCOME), WR_OK);
    rig_run(rig, 200);
    assert_int_equal(seen_health(bob, bot_id(bob)), 100);
    stage_free(rig);
}

TEST(a_wolf_notices_a_player_over_a_border_follows_and_bites)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -20, -20), *bob = moor_join(rig, "Bob", 30, -10);
    uint64_t wolf = stage_spawn(bob, "spawn", "wolf", 2, -20);
    bot_go(ann, -8, -20);
    rig_run(rig, 3 * SECOND_MS);
    assert_int_equal(zone_of(rig, wolf), 0);
    assert_true(seen_health(ann, bot_id(ann)) < 100);
    assert_seen_throughout(ann, wolf);
    assert_seen_throughout(bob, wolf);
    stage_free(rig);
}

TEST(a_wolf_bites_from_its_own_side)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -1, -20), *bob = moor_join(rig, "Bob", 30, -10);
    uint64_t wolf = stage_spawn(bob, "spawn", "wolf", 8, -20);
    bot_log_out(bob);
    rig_run(rig, 3 * SECOND_MS);
    assert_int_equal(zone_of(rig, wolf), 1);
    assert_true(seen_health(ann, bot_id(ann)) < 100);
    stage_free(rig);
}

TEST(a_kill_over_a_border_pays_once)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -40, -20), *bob = moor_join(rig, "Bob", 9, -10);
    uint64_t deer = stage_spawn(bob, "spawn", "deer", 2, -20);
    rig_run(rig, 100);
    assert_int_equal(stage_cast(ann, deer, "snipe"), WR_OK);
    rig_run(rig, 500);
    assert_int_equal(experience(ann), 30);
    assert_int_equal(gold(ann), 56);
    assert_int_equal(seen_count(bob, "pelt"), 1);
    assert_int_equal(rig_stats(rig).crossings, 0);
    stage_free(rig);
}

TEST(a_killer_is_fetched_for_the_handlers_of_the_death)
{
    struct rig *rig =
        moor_start("worldring.on('creature_death', function(_, killer) killer:give('pelt') end)");
    struct bot *ann = moor_join(rig, "Ann", -9, -20), *bob = moor_join(rig, "Bob", 9, -10);
    uint64_t deer = stage_spawn(bob, "spawn", "deer", 2, -20);
    rig_run(rig, 100);
    assert_int_equal(stage_cast(ann, deer, "dart"), WR_OK);
    rig_run(rig, 500);
    assert_int_equal(bot_item_count(ann), 3);
    assert_int_equal(gold(ann), 56);
    rig_run(rig, 2 * SECOND_MS);
    assert_int_equal(zone_of(rig, bot_id(ann)), 0);
    assert_int_equal(rig_stats(rig).crossings, 2);
    stage_free(rig);
}

TEST(a_death_is_handled_even_if_the_killer_leaves_and_nobody_is_left_to_watch)
{
    for (uint64_t delay_ms = 0; delay_ms <= 70; delay_ms += SLICE_MS) {
        struct rig *rig = moor_start(
            "worldring.on('creature_death', function() instance:drop('coin', 9, -9) end)");
        struct bot *ann = moor_join(rig, "Ann", -9, -20), *bob = moor_join(rig, "Bob", 9, -10);
        uint64_t deer = stage_spawn(bob, "spawn", "deer", 2, -20);
        bot_log_out(bob);
        assert_true(wr_cast(ann->client, deer, "dart") >= 0);
        RIG_UNTIL(rig, rig_stats(rig).kills == 1);
        rig_run(rig, delay_ms);
        bot_hang_up(ann);
        rig_run(rig, 2 * SECOND_MS);
        bot_play(bob);
        rig_run(rig, 200);
        assert_int_equal(seen_count(bob, "coin"), 1);
        stage_free(rig);
    }
}

TEST(loot_of_one_that_dies_in_the_margin_lies_where_it_fell)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -5, -20);
    uint64_t deer = stage_spawn(ann, "spawn", "deer", 2, -20);
    assert_int_equal(zone_of(rig, deer), 0);
    assert_int_equal(stage_cast(ann, deer, "dart"), WR_OK);
    rig_run(rig, 500);
    uint64_t pelt = seen_newest(ann, "pelt");
    assert_tile(seen_tile(ann, pelt), 2, -20);
    assert_int_equal(zone_of(rig, pelt), 1);
    assert_int_equal(gold(ann), 56);
    stage_free(rig);
}

TEST(a_den_has_one_creature_whichever_zone_that_is_in)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -2, -145);
    uint64_t boar = seen_newest(ann, "boar");
    assert_int_equal(stage_order(ann, ENTITY " move_to 8 -150", boar), WR_OK);
    rig_run(rig, 10 * SECOND_MS);
    assert_int_equal(zone_of(rig, boar), 1);
    assert_int_equal(seen_count(ann, "boar"), 1);

    assert_int_equal(stage_cast(ann, boar, "dart"), WR_OK);
    rig_run(rig, SECOND_MS);
    assert_int_equal(seen_count(ann, "boar"), 0);
    rig_run(rig, 2 * SECOND_MS);
    assert_int_equal(seen_count(ann, "boar"), 1);
    assert_tile(seen_tile(ann, seen_newest(ann, "boar")), -8, -150);
    stage_free(rig);
}

TEST(a_player_wakes_and_loads_the_next_zone_by_looking_into_it)
{
    struct rig *rig = moor_new("");
    store_coins(rig, "moor", (struct cell){-10, -140}, 7, 1);
    rig_start(rig);
    struct bot *ann = moor_join(rig, "Ann", 20, -140);
    assert_int_equal(zone_instance(rig, 0)->players.count, 0);
    assert_true(bot_sees(ann, 7));
    assert_int_equal(seen_count(ann, "boar"), 1);
    assert_int_equal(rig_stats(rig).creatures_awake, 1);
    bot_go(ann, 40, -140);
    rig_run(rig, 200);
    assert_int_equal(rig_stats(rig).creatures_awake, 0);
    stage_free(rig);
}

TEST(an_item_dropped_in_the_margin_is_the_other_zones)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -5, -20), *bob = moor_join(rig, "Bob", 9, -20);
    uint64_t sword = bot_item(ann, 0);
    bot_go(ann, 2, -20);
    assert_int_equal(bot_drop(ann, sword), WR_OK);
    rig_run(rig, 150);
    assert_int_equal(zone_of(rig, bot_id(ann)), 0);
    assert_int_equal(zone_of(rig, sword), 1);
    assert_seen_throughout(bob, sword);

    assert_int_equal(bot_pick_up(ann, sword), WR_OK);
    rig_run(rig, 150);
    assert_true(bot_carries(ann, sword));
    assert_false(bot_sees(bob, sword));
    assert_int_equal(rig_find_item(rig, sword, NULL), 1);
    stage_free(rig);
}

TEST(a_drop_that_the_other_zone_or_the_store_refuses_changes_nothing)
{
    struct rig *rig = moor_new("");
    rig->game.sector_items = 1;
    rig_start(rig);
    struct bot *ann = moor_join(rig, "Ann", -5, -20);
    bot_go(ann, 2, -20);
    fake_faults(rig->store)->commit_status = STORE_DISK_FULL;
    assert_int_equal(bot_drop(ann, bot_item(ann, 0)), WR_DISK_FULL);
    fake_faults(rig->store)->commit_status = STORE_OK;
    assert_int_equal(bot_drop(ann, bot_item(ann, 0)), WR_OK);
    assert_int_equal(bot_drop(ann, bot_item(ann, 0)), WR_FULL);
    assert_int_equal(bot_item_count(ann), 1);
    stage_free(rig);
}

TEST(of_two_who_reach_for_one_item_from_both_sides_one_gets_it)
{
    for (uint64_t head_start_ms = 0; head_start_ms <= 60; head_start_ms += 10) {
        struct rig *rig = moor_start("");
        struct bot *ann = moor_join(rig, "Ann", -1, -20), *bob = moor_join(rig, "Bob", 1, -20);
        uint64_t sword = bot_item(bob, 0);
        assert_int_equal(bot_drop(bob, sword), WR_OK);
        rig_run(rig, 150);
        fake_faults(rig->store)->commit_delay_ms = 20;
        uint32_t outcomes = ann->events[WR_EVENT_OUTCOME];
        assert_true(wr_pick_up(ann->client, sword) >= 0);
        rig_run(rig, head_start_ms);
        assert_true(wr_pick_up(bob->client, sword) >= 0);
        rig_run(rig, 500);
        assert_int_equal(ann->events[WR_EVENT_OUTCOME], outcomes + 1);
        assert_int_equal(bot_carries(ann, sword) + bot_carries(bob, sword), 1);
        assert_int_equal(bot_carries(ann, sword), ann->results[WR_EVENT_OUTCOME] == WR_OK);
        assert_int_equal(rig_find_item(rig, sword, NULL), 1);
        stage_free(rig);
    }
}

TEST(pick_ups_on_both_sides_that_are_sent_together_all_succeed)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -1, -1);
    static const struct cell tiles[] = {{0, 0}, {-2, -2}, {0, -2}, {-2, 0}, {1, 0}};
    uint64_t pelts[COUNT_OF(tiles)];
    for (size_t i = 0; i < COUNT_OF(tiles); i++)
        pelts[i] = stage_spawn(ann, "drop", "pelt", tiles[i].x, tiles[i].y);
    for (size_t i = 0; i < COUNT_OF(tiles); i++)
        assert_true(wr_pick_up(ann->client, pelts[i]) >= 0);
    rig_run(rig, SECOND_MS);
    for (size_t i = 0; i < COUNT_OF(tiles); i++) assert_true(bot_carries(ann, pelts[i]));
    stage_free(rig);
}

TEST(a_pick_up_over_a_border_is_refused_from_afar_or_while_the_owner_is_stalled)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -9, -20);
    uint64_t pelt = stage_spawn(ann, "drop", "pelt", 1, -20);
    assert_int_equal(bot_pick_up(ann, pelt), WR_TOO_FAR);

    zone_shard_of(rig, 1)->frozen = true;
    for (int i = 0; i < 20; i++) bot_go(ann, -1 - i % 2, -20);
    assert_int_equal(bot_pick_up(ann, pelt), WR_BUSY);
    assert_true(wr_pick_up(ann->client, pelt) >= 0);
    rig_run(rig, 100);
    uint32_t outcomes = ann->events[WR_EVENT_OUTCOME];
    assert_true(wr_logout(ann->client) >= 0);
    rig_run(rig, 100);
    assert_int_equal(ann->events[WR_EVENT_OUTCOME], outcomes + 1);
    stage_free(rig);
}

static void trade_swords(struct bot *ann, struct bot *bob)
{
    uint64_t anns = bot_item(ann, 0), bobs = bot_item(bob, 0);
    RIG_UNTIL(ann->rig, wr_client_trade(ann->client) && wr_client_trade(bob->client) &&
                            wr_client_trade(ann->client)->state == WR_TRADE_OPEN);
    rig_run(ann->rig, 3 * SECOND_MS);
    assert_int_equal(ASK(ann, wr_trade_offer, 10, &anns, 1), WR_OK);
    assert_int_equal(ASK(bob, wr_trade_offer, 0, &bobs, 1), WR_OK);
    assert_int_equal(ASK(ann, wr_trade_accept, 2), WR_OK);
    assert_int_equal(ASK(bob, wr_trade_accept, 2), WR_OK);
    rig_run(ann->rig, 100);
    assert_true(bot_carries(ann, bobs) && bot_carries(bob, anns));
    assert_int_equal(gold(bob), 60);
}

TEST(two_trade_over_a_border_and_keep_one_zone_meanwhile)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -1, -20), *bob = moor_join(rig, "Bob", 1, -20);
    assert_int_equal(ASK(ann, wr_trade_open, bot_id(bob)), WR_OK);
    assert_int_equal(ASK(bob, wr_trade_open, bot_id(ann)), WR_OK);
    bot_go(ann, -10, -20);
    bot_go(bob, -9, -20);
    trade_swords(ann, bob);
    rig_run(rig, 100);
    assert_int_equal(zone_of(rig, bot_id(ann)), 0);
    stage_free(rig);
}

TEST(two_who_ask_each_other_at_once_do_not_go_on_changing_places)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -1, -20), *bob = moor_join(rig, "Bob", 1, -20);
    zone_instance(rig, 1)->phase_ms = zone_instance(rig, 0)->phase_ms;
    assert_true(wr_trade_open(ann->client, bot_id(bob)) >= 0);
    assert_true(wr_trade_open(bob->client, bot_id(ann)) >= 0);
    trade_swords(ann, bob);
    assert_in_range(rig_stats(rig).crossings, 1, 3);
    stage_free(rig);
}

TEST(a_line_is_heard_once_on_both_sides_and_by_one_who_is_crossing)
{
    for (uint64_t delay_ms = 0; delay_ms <= 100; delay_ms += SLICE_MS) {
        struct rig *rig = moor_start("");
        struct bot *ann = moor_join(rig, "Ann", -5, -20), *bob = moor_join(rig, "Bob", 9, -20),
                   *cy = moor_join(rig, "Cy", -1, -20), *far = moor_join(rig, "Di", 30, -20);
        for (uint32_t i = 0; i < rig->bots.count; i++) talk_listen(rig->bots.items[i]);
        assert_int_equal(talk_say(ann, WR_CHANNEL_SAY, "one"), WR_OK);
        assert_int_equal(talk_say(bob, WR_CHANNEL_SAY, "two"), WR_OK);
        assert_heard(far, "");
        for (uint32_t i = 0; i < rig->bots.count; i++) talk_heard(rig->bots.items[i]);

        stage_set_out(cy, 6, -20);
        RIG_UNTIL(rig, position_tile(stage_unit(cy)->entity.at).x == 3);
        rig_run(rig, 40 + delay_ms);
        struct bot *speaker = delay_ms % 10 ? ann : bob;
        assert_int_equal(talk_say(speaker, WR_CHANNEL_SAY, "hi"), WR_OK);
        const char *line = speaker == ann ? "say Ann: hi; " : "say Bob: hi; ";
        assert_heard(ann, line);
        assert_heard(bob, line);
        assert_heard(cy, line);
        assert_int_equal(rig_stats(rig).crossings, 1);
        stage_free(rig);
        talk_forget();
    }
}

TEST(a_stored_creature_takes_its_row_over_a_border)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -9, -20);
    uint64_t mule = stage_spawn(ann, "spawn_persistent", "mule", -5, -20);
    assert_int_equal(stage_order(ann, ENTITY " move_to 9 -20", mule), WR_OK);
    rig_run(rig, 3 * SECOND_MS);
    assert_int_equal(zone_of(rig, mule), 1);
    assert_in_range(npc_row_tile(rig).x, 4, 9);
    assert_seen_throughout(ann, mule);
    const struct sector *left = grid_sector(&zone_instance(rig, 0)->grid, (struct cell){-1, -1});
    assert_int_equal(left->rows + left->holds, 0);
    stage_free(rig);
}

TEST(a_stored_creature_whose_row_cannot_follow_goes_back_to_it)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -9, -20);
    uint64_t mule = stage_spawn(ann, "spawn_persistent", "mule", -9, -22);
    assert_int_equal(stage_order(ann, ENTITY " move_to 9 -22", mule), WR_OK);
    fake_faults(rig->store)->commit_status = STORE_DISK_FULL;
    rig_run(rig, 5 * SECOND_MS);
    assert_int_equal(rig_stats(rig).creature_crossings, 2);
    assert_int_equal(zone_of(rig, mule), 0);
    assert_tile(seen_tile(ann, mule), -9, -22);
    assert_int_equal(grid_sector(&zone_instance(rig, 0)->grid, (struct cell){-1, -1})->holds, 0);
    stage_free(rig);
}

TEST(the_sector_of_a_row_is_not_read_again_while_its_creature_is_abroad)
{
    struct rig *rig = moor_new("");
    rig->game.evict_s = 1;
    rig_start(rig);
    struct bot *ann = moor_join(rig, "Ann", -9, -20), *bob = moor_join(rig, "Bob", 40, -20);
    uint64_t mule = stage_spawn(ann, "spawn_persistent", "mule", -5, -20);
    assert_int_equal(stage_order(ann, ENTITY " move_to 2 -20", mule), WR_OK);
    rig_run(rig, SECOND_MS);
    stage_warp(ann, "moor", -150, -20);
    rig_run(rig, 5 * SECOND_MS);
    assert_int_equal(zone_of(rig, mule), 0);
    assert_int_equal(npc_row_tile(rig).x, -5);

    uint32_t complaints = rig->complaints;
    bot_go(bob, 20, -20);
    assert_int_equal(rig->complaints, complaints);
    assert_int_equal(rig_stats(rig).creatures, 1);
    rig_stop(rig);
    assert_int_equal(npc_row_tile(rig).x, 2);
    rig_start(rig);
    stage_free(rig);
}

TEST(a_world_restarts_with_other_zones_and_other_cores)
{
    static const struct {
        int columns, rows;
        uint32_t shards;
        bool lazy;
    } restarts[] = {{1, 1, 2, true}, {12, 3, 3, true}, {3, 2, 1, false}, {2, 2, 5, false}};
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -1, -1);
    uint64_t ids[] = {stage_spawn(ann, "drop", "pelt", -2, -2),
                      stage_spawn(ann, "drop", "pelt", 0, 0),
                      stage_spawn(ann, "drop", "pelt", 20, -30),
                      stage_spawn(ann, "spawn_persistent", "clerk", -30, 20)};
    for (size_t i = 0; i < COUNT_OF(restarts); i++) {
        rig_crash(rig);
        moor_cut(rig, "", restarts[i].columns, restarts[i].rows);
        rig->shard_count = restarts[i].shards;
        rig->game.lazy_load = restarts[i].lazy;
        rig_start(rig);
        bot_play(ann);
        rig_run(rig, 300);
        assert_int_equal(wr_view_count(ann->client), COUNT_OF(ids) + 1);
        for (size_t each = 0; each < COUNT_OF(ids); each++) assert_true(bot_sees(ann, ids[each]));
        assert_int_equal(rig_stats(rig).entities, COUNT_OF(ids) + 1);
    }
    stage_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_spell_over_a_border_is_decided_by_the_targets_zone_and_shown_once_to_all),
        cmocka_unit_test(an_area_spell_at_a_corner_strikes_in_all_four_zones),
        cmocka_unit_test(an_arrow_finds_a_target_that_crosses_while_it_flies),
        cmocka_unit_test(the_owner_voids_a_strike_at_where_its_target_no_longer_is),
        cmocka_unit_test(a_wolf_notices_a_player_over_a_border_follows_and_bites),
        cmocka_unit_test(a_wolf_bites_from_its_own_side),
        cmocka_unit_test(a_kill_over_a_border_pays_once),
        cmocka_unit_test(a_killer_is_fetched_for_the_handlers_of_the_death),
        cmocka_unit_test(a_death_is_handled_even_if_the_killer_leaves_and_nobody_is_left_to_watch),
        cmocka_unit_test(loot_of_one_that_dies_in_the_margin_lies_where_it_fell),
        cmocka_unit_test(a_den_has_one_creature_whichever_zone_that_is_in),
        cmocka_unit_test(a_player_wakes_and_loads_the_next_zone_by_looking_into_it),
        cmocka_unit_test(an_item_dropped_in_the_margin_is_the_other_zones),
        cmocka_unit_test(a_drop_that_the_other_zone_or_the_store_refuses_changes_nothing),
        cmocka_unit_test(of_two_who_reach_for_one_item_from_both_sides_one_gets_it),
        cmocka_unit_test(pick_ups_on_both_sides_that_are_sent_together_all_succeed),
        cmocka_unit_test(
            a_pick_up_over_a_border_is_refused_from_afar_or_while_the_owner_is_stalled),
        cmocka_unit_test(two_trade_over_a_border_and_keep_one_zone_meanwhile),
        cmocka_unit_test(two_who_ask_each_other_at_once_do_not_go_on_changing_places),
        cmocka_unit_test(a_line_is_heard_once_on_both_sides_and_by_one_who_is_crossing),
        cmocka_unit_test(a_stored_creature_takes_its_row_over_a_border),
        cmocka_unit_test(a_stored_creature_whose_row_cannot_follow_goes_back_to_it),
        cmocka_unit_test(the_sector_of_a_row_is_not_read_again_while_its_creature_is_abroad),
        cmocka_unit_test(a_world_restarts_with_other_zones_and_other_cores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
