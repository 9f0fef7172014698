/* Seeing over a border, and walking over it. */
#include "core/zone/border.h"
#include "tests/game/moor.h"

enum { EAST = 0, SOUTH = 64, WEST = 128, STRIDE_UNITS = 512 };

/* One entity as a bot's frames show it. */
struct trail {
    uint64_t id;
    uint32_t tick, frames;
    struct position at;
    uint32_t jumps;      /* Frames in which it was not where it had been heading. */
    uint32_t repeats;    /* Frames whose tick was not after the last. */
    struct wr_entity as; /* In the last frame. */
};

static void follow_trail(struct bot *bot, const struct wr_event *event)
{
    struct trail *trail = bot->context;
    const struct wr_entity *entity = wr_view_find(bot->client, trail->id);
    if (event->type != WR_EVENT_FRAME || !entity) return;
    struct wr_position now = wr_entity_position(entity, event->frame.tick),
                       expected = wr_entity_position(&trail->as, event->frame.tick);
    if (trail->frames++ > 0) {
        trail->jumps += now.x != expected.x || now.y != expected.y;
        trail->repeats += (int32_t)(event->frame.tick - trail->tick) <= 0;
    }
    trail->tick = event->frame.tick;
    trail->as = *entity;
}

static void keep_trail(struct trail *trail, struct bot *bot, uint64_t id)
{
    *trail = (struct trail){.id = id};
    bot->observe = follow_trail;
    bot->context = trail;
}

static void walk(struct bot *bot, uint8_t heading, uint64_t ms)
{
    assert_true(wr_walk(bot->client, heading) >= 0);
    rig_run(bot->rig, ms);
}

static void halt(struct bot *bot)
{
    assert_true(wr_stop(bot->client) >= 0);
    rig_run(bot->rig, 300);
}

static void assert_agree(struct bot *watcher, const struct bot *other)
{
    struct cell tile = bot_tile(other);
    assert_tile(seen_tile(watcher, bot_id(other)), tile.x, tile.y);
    assert_int_equal(bot_check(watcher), 0);
}

TEST(zones_are_dealt_round_the_shards_and_share_one_id)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -5, -5), *bob = moor_join(rig, "Bob", 5, 5);
    for (uint32_t zone = 1; zone < 4; zone++)
        assert_ptr_not_equal(zone_shard_of(rig, zone), zone_shard_of(rig, 0));
    assert_int_equal(zone_of(rig, bot_id(ann)), 0);
    assert_int_equal(zone_of(rig, bot_id(bob)), 3);
    assert_int_equal(bot_instance(ann), bot_instance(bob));
    stage_free(rig);
}

TEST(four_at_a_corner_see_each_other_within_two_ticks)
{
    struct rig *rig = moor_start("");
    struct bot *bots[] = {moor_join(rig, "Ann", -9, -9), moor_join(rig, "Bob", 9, -9),
                          moor_join(rig, "Cy", -9, 9), moor_join(rig, "Di", 9, 9)};
    for (size_t mover = 0; mover < COUNT_OF(bots); mover++) {
        uint64_t id = bot_id(bots[mover]);
        assert_true(wr_walk(bots[mover]->client, EAST) >= 0);
        RIG_UNTIL(rig, wr_view_self(bots[mover]->client)->speed > 0);
        rig_run(rig, 100);
        for (size_t i = 0; i < COUNT_OF(bots); i++)
            assert_int_equal(wr_view_find(bots[i]->client, id)->speed, STRIDE_UNITS);
        halt(bots[mover]);
        for (size_t i = 0; i < COUNT_OF(bots); i++) assert_agree(bots[i], bots[mover]);
    }
    stage_free(rig);
}

TEST(what_leaves_the_view_or_the_world_over_a_border_is_gone)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -5, -20), *bob = moor_join(rig, "Bob", 20, -20),
               *cy = moor_join(rig, "Cy", 20, -10);
    uint64_t cy_id = bot_id(cy);
    bot_log_out(cy);
    rig_run(rig, 100);
    assert_false(bot_sees(ann, cy_id));

    bot_go(bob, 33, -20);
    assert_false(bot_sees(ann, bot_id(bob)));
    assert_non_null(grid_find(&zone_instance(rig, 0)->grid, bot_id(bob)));
    bot_go(bob, 70, -20);
    assert_null(grid_find(&zone_instance(rig, 0)->grid, bot_id(bob)));
    stage_free(rig);
}

static void cross_unseen(uint32_t shards)
{
    struct rig *rig = moor_new("");
    rig->shard_count = shards;
    rig_start(rig);
    struct bot *bots[] = {moor_join(rig, "Ann", -16, -9), moor_join(rig, "Bob", -20, -20),
                          moor_join(rig, "Cy", 20, -20), moor_join(rig, "Di", 9, 9)};
    struct bot *ann = bots[0];
    uint32_t transitions = ann->events[WR_EVENT_TRANSITION];
    uint64_t saves = rig_stats(rig).saves;
    struct sighting bob_before = bot_sighting(ann, bot_id(bots[1]));
    struct trail trails[COUNT_OF(bots)];
    struct sighting before[COUNT_OF(bots)];
    walk(ann, EAST, 300);
    for (size_t i = 0; i < COUNT_OF(bots); i++) {
        keep_trail(&trails[i], bots[i], bot_id(ann));
        before[i] = bot_sighting(bots[i], bot_id(ann));
    }
    rig_run(rig, 3500);

    assert_int_equal(zone_of(rig, bot_id(ann)), 1);
    assert_int_equal(rig_stats(rig).crossings, 1);
    assert_int_equal(ann->events[WR_EVENT_TRANSITION], transitions);
    assert_int_equal(rig_stats(rig).saves, saves);
    assert_int_equal(bot_sighting(ann, bot_id(bots[1])).despawns, bob_before.despawns);
    for (size_t i = 0; i < COUNT_OF(bots); i++) {
        struct sighting after = bot_sighting(bots[i], bot_id(ann));
        assert_memory_equal(&after, &before[i], sizeof after);
        assert_true(trails[i].frames > 0);
        assert_int_equal(trails[i].jumps + trails[i].repeats, 0);
        assert_int_equal(bot_check(bots[i]), 0);
    }
    stage_free(rig);
}

TEST(nobody_sees_a_player_change_zone)
{
    cross_unseen(4);
    cross_unseen(1);
}

/* Each zone steps in a slice of its own, and a stall makes the next one miss ticks. */
TEST(a_crossing_loses_no_tick_and_repeats_none_whichever_zone_steps_first)
{
    for (uint32_t run = 0; run < 20; run++) {
        struct rig *rig = moor_start("");
        struct bot *ann = moor_join(rig, "Ann", -3, -20);
        zone_instance(rig, 1)->phase_ms = run % 10 * SLICE_MS;
        struct trail trail;
        walk(ann, EAST, 300);
        keep_trail(&trail, ann, bot_id(ann));
        walk(ann, EAST, 100);
        RIG_UNTIL(rig, rig_stats(rig).crossings == 1);
        zone_shard_of(rig, 1)->frozen = run >= 10;
        rig_run(rig, 200);
        zone_shard_of(rig, 1)->frozen = false;
        walk(ann, EAST, 300);
        assert_true(trail.frames >= 2);
        assert_int_equal(trail.jumps + trail.repeats, 0);
        stage_free(rig);
    }
}

TEST(an_input_sent_in_the_middle_of_a_crossing_is_applied)
{
    for (uint64_t delay_ms = 0; delay_ms <= 20; delay_ms += SLICE_MS) {
        struct rig *rig = moor_start("");
        struct bot *ann = moor_join(rig, "Ann", -3, -20);
        walk(ann, EAST, 0);
        RIG_UNTIL(rig, rig_stats(rig).crossings == 1);
        rig_run(rig, delay_ms);
        int sequence = wr_walk(ann->client, SOUTH);
        rig_run(rig, 150);
        assert_int_equal(wr_client_ack(ann->client)->sequence, sequence);
        assert_int_equal(wr_view_self(ann->client)->heading, SOUTH);
        stage_free(rig);
    }
}

static void count_ack(struct bot *bot, const struct wr_event *event)
{
    uint32_t *acks = bot->context;
    *acks += event->type == WR_EVENT_FRAME && event->frame.has_ack;
}

TEST(the_last_input_before_a_crossing_is_acknowledged_once)
{
    for (uint32_t phase_ms = 0; phase_ms < 50; phase_ms += SLICE_MS) {
        struct rig *rig = moor_start("");
        struct bot *ann = moor_join(rig, "Ann", -3, -20);
        zone_instance(rig, 1)->phase_ms = phase_ms;
        uint32_t inputs = 0, acks = 0;
        ann->observe = count_ack;
        ann->context = &acks;
        for (; rig_stats(rig).crossings == 0; inputs++) {
            walk(ann, EAST, 0);
            RIG_UNTIL(rig, acks > inputs || rig_stats(rig).crossings > 0);
        }
        rig_run(rig, 300);
        assert_int_equal(acks, inputs);
        stage_free(rig);
    }
}

TEST(pacing_on_a_border_changes_no_owner)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -3, -20);
    for (int i = 0; i < 10; i++) {
        bot_go(ann, 3, -20);
        bot_go(ann, -4, -20);
    }
    assert_int_equal(rig_stats(rig).crossings, 0);
    bot_go(ann, 5, -20);
    rig_run(rig, 100);
    assert_int_equal(rig_stats(rig).crossings, 1);
    stage_free(rig);
}

TEST(a_way_round_a_wall_a_cast_and_a_field_go_along)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -2, -48);
    uint64_t post = stage_spawn(ann, "spawn", "post", -2, -40);
    assert_int_equal(stage_order(ann, "me set_field 40 red"), WR_OK);
    assert_int_equal(stage_cast(ann, post, "hex"), WR_OK);
    uint64_t paths = rig_stats(rig).paths;
    bot_go(ann, 9, -52);
    assert_tile(bot_tile(ann), 9, -52);
    assert_int_equal(zone_of(rig, bot_id(ann)), 1);
    assert_int_equal(rig_stats(rig).paths, paths + 1);
    assert_memory_equal(wr_view_self(ann->client)->fields->value, "red", 3);

    bot_go(ann, 9, -48);
    assert_int_equal(stage_cast(ann, post, "hex"), WR_OK);
    uint32_t health = seen_health(ann, post);
    bot_go(ann, -6, -48);
    assert_int_equal(zone_of(rig, bot_id(ann)), 0);
    assert_int_equal(seen_health(ann, post), health);
    rig_run(rig, SECOND_MS);
    assert_int_equal(seen_health(ann, post), health - 10);
    stage_free(rig);
}

TEST(health_and_fields_are_seen_over_a_border)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -5, -20), *bob = moor_join(rig, "Bob", 9, -20);
    assert_int_equal(stage_order(ann, "me damage 30"), WR_OK);
    assert_int_equal(stage_order(ann, "me set_field 40 red"), WR_OK);
    rig_run(rig, 150);
    assert_int_equal(seen_health(bob, bot_id(ann)), 70);
    assert_memory_equal(wr_view_find(bob->client, bot_id(ann))->fields->value, "red", 3);
    assert_int_equal(stage_order(ann, "me set_field 40"), WR_OK);
    rig_run(rig, 150);
    assert_null(wr_view_find(bob->client, bot_id(ann))->fields);
    stage_free(rig);
}

TEST(one_whose_commit_is_slow_waits_at_the_end_of_the_range_and_then_walks_on)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -3, -20);
    fake_faults(rig->store)->commit_delay_ms = 6 * SECOND_MS;
    assert_true(wr_drop(ann->client, bot_item(ann, 0)) >= 0);
    walk(ann, EAST, 5 * SECOND_MS);
    assert_int_equal(zone_of(rig, bot_id(ann)), 0);
    assert_int_equal(bot_tile(ann).x, SECTOR_TILES - 1);
    fake_faults(rig->store)->commit_delay_ms = 0;
    rig_run(rig, 2 * SECOND_MS);
    assert_int_equal(zone_of(rig, bot_id(ann)), 1);
    halt(ann);
    assert_true(bot_tile(ann).x > SECTOR_TILES + 4);
    stage_free(rig);
}

TEST(a_long_stride_does_not_end_beyond_the_range)
{
    struct rig *rig = moor_new("");
    rig->game.tick_hz = 2;
    rig_start(rig);
    struct bot *ann = moor_join(rig, "Ann", -3, -20);
    fake_faults(rig->store)->commit_delay_ms = 6 * SECOND_MS;
    assert_true(wr_drop(ann->client, bot_item(ann, 0)) >= 0);
    walk(ann, EAST, 5 * SECOND_MS);
    assert_int_equal(bot_tile(ann).x, 27);
    fake_faults(rig->store)->commit_delay_ms = 0;
    rig_run(rig, 3 * SECOND_MS);
    assert_int_equal(zone_of(rig, bot_id(ann)), 1);
    stage_free(rig);
}

TEST(a_zone_that_wakes_has_its_reflections_where_they_have_got_to)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -70, -20), *bob = moor_join(rig, "Bob", -150, -20);
    uint64_t mule = stage_spawn(ann, "spawn", "mule", -40, -31);
    assert_int_equal(stage_order(ann, ENTITY " move_to -40 -1", mule), WR_OK);
    rig_run(rig, SECOND_MS);
    const struct instance *zone = zone_instance(rig, 1);
    assert_true(instance_deserted(zone));
    const char order[] = "me teleport moor 20 -20";
    assert_true(wr_game(bob->client, "order", order, sizeof order - 1) >= 0);
    RIG_UNTIL(rig, !instance_deserted(zone));
    assert_true(position_within(grid_find(&zone->grid, mule)->at,
                                grid_find(&zone_instance(rig, 0)->grid, mule)->at, STRIDE_UNITS));
    stage_free(rig);
}

TEST(a_creature_that_is_handed_over_before_any_report_leaves_no_ghost)
{
    struct rig *rig = moor_start(
        "worldring.on('zone_enter', 'mule', function(mule) mule:remove() end)"
        "worldring.on('message', 'go', function(player)"
        "  instance:spawn('mule', -5, -20):place(40, -20)"
        "  for _, other in ipairs(player:near(40, 'player')) do other:signal('hello') end "
        "end)");
    struct bot *ann = moor_join(rig, "Ann", -5, -20);
    moor_join(rig, "Bob", -5, 9);
    bot_go(ann, 2, -20);
    for (int slice = 0; slice < 10; slice++) {
        assert_true(wr_game(ann->client, "go", "", 0) >= 0);
        rig_run(rig, 300 + SLICE_MS);
        assert_int_equal(rig_stats(rig).creature_crossings, slice + 1);
        assert_int_equal(seen_count(ann, "mule"), 0);
    }
    stage_free(rig);
}

/* A shard reads its mail in the order of the senders, so one of the two ways has the heir first. */
TEST(the_heirs_word_that_one_has_gone_outweighs_the_old_owners_later_one)
{
    for (int side = -1; side <= 1; side += 2) {
        struct rig *rig = moor_start("");
        struct bot *ann = moor_join(rig, "Ann", 9 * side, -9), *bob = moor_join(rig, "Bob", 9, 9);
        zone_shard_of(rig, 3)->frozen = true;
        assert_int_equal(stage_order(ann, "me set_field 40 red"), WR_OK);
        stage_set_out(ann, -9 * side, -9);
        RIG_UNTIL(rig, rig_stats(rig).crossings == 1);
        rig_run(rig, 100);
        uint64_t id = bot_id(ann);
        wr_logout(ann->client);
        rig_run(rig, 100);
        zone_shard_of(rig, 3)->frozen = false;
        rig_run(rig, 200);
        assert_false(bot_sees(bob, id));
        stage_free(rig);
    }
}

TEST(a_stalled_neighbour_gets_a_few_parcels_and_then_a_refresh)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -9, -20), *bob = moor_join(rig, "Bob", 9, -20);
    uint64_t early = stage_spawn(ann, "spawn", "post", -9, -25);
    rig_run(rig, 100);
    assert_true(bot_sees(bob, early));

    zone_shard_of(rig, 1)->frozen = true;
    for (int i = 0; i < 3 * BORDER_PARCELS_MAX; i++) walk(ann, (uint8_t)(i % 2 ? EAST : WEST), 50);
    assert_int_equal(stage_order(ann, ENTITY " remove", early), WR_OK);
    uint64_t late = stage_spawn(ann, "spawn", "clerk", -9, -15);
    bot_go(ann, 12, -20);
    assert_int_equal(zone_instance(rig, 0)->zone->borders[1].parcels_out, BORDER_PARCELS_MAX);
    assert_int_equal(zone_of(rig, bot_id(ann)), 0);

    zone_shard_of(rig, 1)->frozen = false;
    rig_run(rig, 300);
    assert_int_equal(rig_stats(rig).border_refreshes, 1);
    assert_int_equal(zone_of(rig, bot_id(ann)), 1);
    assert_false(bot_sees(bob, early));
    assert_true(bot_sees(bob, late));
    assert_agree(bob, ann);
    stage_free(rig);
}

TEST(a_teleport_to_another_zone_does_not_leave_the_map)
{
    struct rig *rig = moor_start("worldring.on('player_leave', function() error('left') end)");
    struct bot *ann = moor_join(rig, "Ann", -5, -20), *bob = moor_join(rig, "Bob", -9, -20),
               *cy = moor_join(rig, "Cy", 150, 150);
    assert_int_equal(stage_order(ann, "me set_field 40 red"), WR_OK);
    stage_warp(ann, "moor", 151, 151);
    rig_run(rig, 150);
    assert_int_equal(zone_of(rig, bot_id(ann)), 3);
    assert_false(bot_sees(bob, bot_id(ann)));
    assert_memory_equal(wr_view_find(cy->client, bot_id(ann))->fields->value, "red", 3);
    stage_free(rig);
}

TEST(a_door_is_the_same_in_every_zone)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -150, 150), *bob = moor_join(rig, "Bob", 6, -60);
    struct diary diary;
    diary_keep(&diary, bob, NOTE(DOOR));
    assert_int_equal(stage_order(ann, "instance open_door gate"), WR_OK);
    rig_run(rig, 100);
    assert_diary(&diary, "gate open; ");

    assert_true(wr_game(ann->client, "order", "instance shut_door gate", 23) >= 0);
    rig_run(rig, SLICE_MS);
    assert_true(wr_game(bob->client, "order", "instance shut_door gate", 23) >= 0);
    assert_true(wr_game(bob->client, "order", "instance open_door gate", 23) >= 0);
    rig_run(rig, 100);
    for (uint32_t zone = 0; zone < 4; zone++) assert_true(zone_instance(rig, zone)->doors_open[0]);
    stage_free(rig);
}

TEST(crossings_put_off_no_autosave)
{
    struct rig *rig = moor_new("");
    rig->game.autosave_s = 10;
    rig_start(rig);
    struct bot *ann = moor_join(rig, "Ann", -9, -20);
    uint64_t saves = rig_stats(rig).saves;
    for (int i = 0; i < 30; i++) walk(ann, (uint8_t)(i % 2 ? WEST : EAST), 2 * SECOND_MS);
    assert_int_equal(rig_stats(rig).crossings, 30);
    assert_in_range(rig_stats(rig).saves - saves, 1, 7);
    stage_free(rig);
}

TEST(zones_that_nobody_watches_fall_silent_and_free_their_sectors)
{
    struct rig *rig = moor_start("");
    struct bot *ann = moor_join(rig, "Ann", -9, -9);
    assert_int_equal(bot_drop(ann, bot_item(ann, 0)), WR_OK);
    bot_go(ann, 9, 9);
    bot_log_out(ann);
    rig_run(rig, 3 * rig->game.evict_s * SECOND_MS);
    struct realm_stats stats = rig_stats(rig);
    assert_int_equal(stats.reflections, 0);
    for (uint32_t zone = 0; zone < 4; zone++)
        assert_int_equal(zone_instance(rig, zone)->grid.sectors.count, 0);
    uint64_t steps = rig_net_stats(rig).steps;
    rig_run(rig, SECOND_MS);
    assert_int_equal(rig_net_stats(rig).steps, steps);
    assert_int_equal(rig_stats(rig).border_parcels, stats.border_parcels);
    stage_free(rig);
}

TEST(a_shutdown_in_the_middle_of_a_crossing_saves_the_player)
{
    for (uint64_t delay_ms = 0; delay_ms <= 15; delay_ms += SLICE_MS) {
        struct rig *rig =
            moor_start("worldring.on('player_leave', function(me) me:give('pelt') end)");
        struct bot *ann = moor_join(rig, "Ann", -3, -20);
        walk(ann, EAST, 0);
        RIG_UNTIL(rig, rig_stats(rig).crossings == 1);
        rig_run(rig, delay_ms);
        rig_stop(rig);
        rig_start(rig);
        bot_play(ann);
        assert_tile(bot_tile(ann), 4, -20);
        assert_int_equal(bot_item_count(ann), 3);
        stage_free(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zones_are_dealt_round_the_shards_and_share_one_id),
        cmocka_unit_test(four_at_a_corner_see_each_other_within_two_ticks),
        cmocka_unit_test(what_leaves_the_view_or_the_world_over_a_border_is_gone),
        cmocka_unit_test(nobody_sees_a_player_change_zone),
        cmocka_unit_test(a_crossing_loses_no_tick_and_repeats_none_whichever_zone_steps_first),
        cmocka_unit_test(an_input_sent_in_the_middle_of_a_crossing_is_applied),
        cmocka_unit_test(the_last_input_before_a_crossing_is_acknowledged_once),
        cmocka_unit_test(pacing_on_a_border_changes_no_owner),
        cmocka_unit_test(a_way_round_a_wall_a_cast_and_a_field_go_along),
        cmocka_unit_test(health_and_fields_are_seen_over_a_border),
        cmocka_unit_test(one_whose_commit_is_slow_waits_at_the_end_of_the_range_and_then_walks_on),
        cmocka_unit_test(a_long_stride_does_not_end_beyond_the_range),
        cmocka_unit_test(a_zone_that_wakes_has_its_reflections_where_they_have_got_to),
        cmocka_unit_test(a_creature_that_is_handed_over_before_any_report_leaves_no_ghost),
        cmocka_unit_test(the_heirs_word_that_one_has_gone_outweighs_the_old_owners_later_one),
        cmocka_unit_test(a_stalled_neighbour_gets_a_few_parcels_and_then_a_refresh),
        cmocka_unit_test(a_teleport_to_another_zone_does_not_leave_the_map),
        cmocka_unit_test(a_door_is_the_same_in_every_zone),
        cmocka_unit_test(crossings_put_off_no_autosave),
        cmocka_unit_test(zones_that_nobody_watches_fall_silent_and_free_their_sectors),
        cmocka_unit_test(a_shutdown_in_the_middle_of_a_crossing_saves_the_player),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
