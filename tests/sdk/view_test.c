/* Section 8 of proto.txt, rule by rule. */
#include "tests/sdk/stage.h"
#include "tests/support/test.h"

#define HOME .sector = {0, 0}
#define WEST .sector = {-1, 0}

enum { BOB = 2, COIN = 3, EAST = 0, SOUTH = 64, SPEED = 100 };

static void assert_at(uint64_t id, uint32_t tick, int32_t x, int32_t y)
{
    const struct wr_entity *entity = wr_view_find(stage.client, id);
    assert_non_null(entity);
    assert_int_equal(wr_entity_position(entity, tick).x, x);
    assert_int_equal(wr_entity_position(entity, tick).y, y);
}

static uint64_t anomalies(void)
{
    return wr_client_stats(stage.client)->anomalies;
}

/* At tick 10 the player stands in slot 0 of the home sector, and Bob walks east in slot 1. */
static int meet_bob(void **state)
{
    (void)state;
    stage_enter(false);
    BLOCK(HOME, .refresh = true);
    UPDATE(SPAWN, .slot = 0, .id = SELF, .at = {5, 5, 0});
    UPDATE(SPAWN, .slot = 1, .id = BOB, .at = {1000, 0, 0}, .speed = SPEED, .name = TEXT("Bob"));
    FRAME(.tick = 10, .reset = true);
    assert_events("spawn 1@10, spawn 2@10, frame");
    return 0;
}

TEST(a_spawn_describes_its_entity_as_of_its_blocks_tick)
{
    BLOCK(WEST, .age = 2);
    UPDATE(SPAWN, .id = COIN, .at = {-7, 8, -9}, .kind = 200, .count = 4, .type = TEXT("coin"));
    FRAME(.tick = 13);
    assert_events("spawn 3@11, frame");
    const struct wr_entity *coin = wr_view_find(stage.client, COIN);
    assert_true(coin->kind == 200 && coin->count == 4 && coin->origin.z == -9);
    assert_string_equal(coin->type, "coin");
    assert_at(COIN, 99, -7, 8);
}

TEST(the_view_lists_each_entity_once_and_knows_the_player)
{
    uint64_t ids = 0;
    uint32_t cursor = 0;
    for (const struct wr_entity *each; (each = wr_view_next(stage.client, &cursor));)
        ids += 1U << each->id;
    assert_int_equal(ids, 1U << SELF | 1U << BOB);
    assert_int_equal(wr_view_count(stage.client), 2);
    assert_int_equal(wr_view_self(stage.client)->id, SELF);
    assert_int_equal(wr_view_tick(stage.client), 10);
}

TEST(a_turn_bends_the_step_into_its_tick)
{
    BLOCK(HOME);
    UPDATE(TURN, .slot = 1, .heading = SOUTH);
    FRAME(.tick = 14);
    assert_events("change 2@14, frame");
    assert_at(BOB, 14, 1300, 100);
    assert_at(BOB, 20, 1300, 700);
}

TEST(a_pace_of_zero_stands_where_the_tick_before_ended)
{
    BLOCK(HOME);
    UPDATE(PACE, .slot = 1, .heading = EAST, .speed = 0);
    FRAME(.tick = 14);
    assert_at(BOB, 500, 1300, 0);
}

TEST(a_place_puts_the_entity_there_at_its_tick)
{
    BLOCK(HOME);
    UPDATE(PLACE, .slot = 1, .at = {7, 7, 0}, .heading = SOUTH, .speed = 10);
    FRAME(.tick = 14);
    assert_events("change 2@14, frame");
    assert_at(BOB, 15, 7, 17);
}

TEST(an_arrival_keeps_the_name_and_frees_the_old_slot)
{
    BLOCK(WEST);
    UPDATE(ARRIVE, .slot = 4, .id = BOB, .at = {-1, 0, 0});
    BLOCK(HOME);
    UPDATE(SPAWN, .slot = 1, .id = COIN);
    FRAME(.tick = 11);
    assert_events("change 2@11, spawn 3@11, frame");
    assert_string_equal(wr_view_find(stage.client, BOB)->name, "Bob");
    assert_at(BOB, 11, -1, 0);
    assert_int_equal(anomalies(), 0);
}

TEST(a_despawn_is_announced_once_after_the_blocks)
{
    BLOCK(HOME);
    UPDATE(DESPAWN, .slot = 1);
    UPDATE(SPAWN, .slot = 2, .id = COIN);
    FRAME(.tick = 11);
    FRAME(.tick = 12);
    assert_events("spawn 3@11, despawn 2@11, frame, frame");
    assert_null(wr_view_find(stage.client, BOB));
}

TEST(a_despawn_and_a_spawn_in_one_frame_are_a_move_in_either_order)
{
    BLOCK(HOME);
    UPDATE(DESPAWN, .slot = 1);
    BLOCK(WEST);
    UPDATE(SPAWN, .slot = 0, .id = BOB, .at = {-1, 0, 0});
    FRAME(.tick = 11);
    BLOCK(HOME);
    UPDATE(SPAWN, .slot = 1, .id = BOB, .at = {1, 0, 0});
    BLOCK(WEST);
    UPDATE(DESPAWN, .slot = 0);
    FRAME(.tick = 12);
    assert_events("change 2@11, frame, change 2@12, frame");
    assert_int_equal(anomalies(), 0);
}

TEST(a_refresh_drops_what_it_omits_and_is_silent_about_what_it_repeats)
{
    BLOCK(WEST);
    UPDATE(SPAWN, .id = COIN, .at = {-1, 0, 0});
    BLOCK(HOME, .refresh = true);
    UPDATE(SPAWN, .slot = 0, .id = BOB, .at = {1200, 0, 0}, .speed = SPEED, .name = TEXT("Bob"));
    FRAME(.tick = 12);
    assert_events("spawn 3@12, despawn 1@12, frame");
    assert_int_equal(anomalies(), 0);
}

TEST(a_spawn_of_a_known_id_replaces_what_is_known)
{
    BLOCK(HOME);
    UPDATE(SPAWN, .slot = 1, .id = BOB, .at = {1100, 0, 0}, .speed = SPEED, .name = TEXT("Bo"));
    FRAME(.tick = 11);
    assert_events("change 2@11, frame");
    assert_string_equal(wr_view_find(stage.client, BOB)->name, "Bo");
}

TEST(a_reset_drops_what_it_omits_from_every_sector)
{
    BLOCK(WEST, .refresh = true);
    UPDATE(SPAWN, .id = SELF, .at = {-5, 5, 0});
    FRAME(.tick = 50, .reset = true);
    assert_events("change 1@50, despawn 2@50, frame");
}

TEST(an_older_spawn_only_unbinds_its_slot)
{
    BLOCK(WEST);
    UPDATE(SPAWN, .slot = 0, .id = COIN, .at = {-1, 0, 0});
    FRAME(.tick = 11);
    BLOCK(WEST, .age = 3);
    UPDATE(SPAWN, .slot = 0, .id = BOB, .at = {-1, 0, 0});
    FRAME(.tick = 12);
    assert_events("spawn 3@11, frame, despawn 3@12, frame");
    assert_at(BOB, 12, 1200, 0);
}

TEST(ticks_are_compared_and_reckoned_across_their_wrap)
{
    BLOCK(HOME);
    UPDATE(SPAWN, .slot = 2, .id = COIN, .speed = SPEED);
    FRAME(.tick = UINT32_MAX);
    assert_at(COIN, 1, 200, 0);
    BLOCK(WEST);
    UPDATE(ARRIVE, .id = COIN, .at = {-1, 0, 0});
    FRAME(.tick = 1);
    assert_at(COIN, 1, -1, 0);
}

TEST(records_for_an_unbound_slot_or_an_unknown_id_are_counted_and_ignored)
{
    BLOCK(WEST);
    UPDATE(TURN, .slot = 1);
    UPDATE(PACE, .slot = 1);
    UPDATE(PLACE, .slot = 1);
    UPDATE(FIELD, .slot = 1);
    UPDATE(ARRIVE, .slot = 1, .id = COIN);
    FRAME(.tick = 11);
    assert_events("frame");
    assert_int_equal(anomalies(), 5);
}

TEST(a_spawn_into_anothers_slot_is_counted_and_evicts_it)
{
    BLOCK(HOME);
    UPDATE(SPAWN, .slot = 1, .id = COIN);
    FRAME(.tick = 11);
    assert_events("spawn 3@11, despawn 2@11, frame");
    assert_int_equal(anomalies(), 1);
}

TEST(a_transition_despawns_everything_and_a_refused_one_nothing)
{
    SEND(MESSAGE_TRANSITION, .result = RESULT_FULL);
    assert_events("transition full");
    SEND(MESSAGE_TRANSITION, .result = RESULT_OK);
    assert_non_null(strstr(stage.log, "despawn 1@10"));
    assert_non_null(strstr(stage.log, "despawn 2@10"));
    assert_int_equal(stage.last.type, WR_EVENT_TRANSITION);
    assert_int_equal(wr_view_count(stage.client), 0);
}

static uint32_t differences(uint64_t second_id, int32_t second_x, uint32_t stale)
{
    uint8_t bytes[2 * TRUTH_ENTITY_BYTES];
    struct writer writer = {.bytes = bytes, .capacity = sizeof bytes};
    truth_write(&writer, SELF, (struct position){5, 5, 0});
    truth_write(&writer, second_id, (struct position){second_x, 0, 0});
    SEND(MESSAGE_VIEW_TRUTH, .truth = {30, {bytes, sizeof bytes}, stale});
    assert_events("checked");
    return stage.last.check.differences;
}

TEST(a_view_check_counts_the_missing_the_extra_and_the_misplaced)
{
    assert_int_equal(differences(BOB, 3000, 0), 0);
    assert_int_equal(differences(BOB, 3001, 0), 1);
    assert_int_equal(stage.last.check.misplaced, 1);
    assert_int_equal(differences(COIN, 3000, 0), 2);
    assert_int_equal(differences(SELF, 3000, 0), 2);
    assert_true(stage.last.check.missing == 1 && stage.last.check.extra == 1);
}

TEST(a_view_check_compares_only_the_ids_of_the_stale)
{
    assert_int_equal(differences(BOB, 3001, 1), 0);
    assert_true(stage.last.check.entities == 2 && stage.last.check.positions == 1);
    assert_int_equal(differences(COIN, 3000, 1), 2);
}

TEST(the_view_has_the_tier_of_its_last_frame_and_is_complete_once_a_frame_is_not_partial)
{
    FRAME(.tick = 11, .tier = 3);
    assert_int_equal(wr_view_tier(stage.client), 3);
    SEND(MESSAGE_TRANSITION, .result = RESULT_OK);
    assert_int_equal(wr_view_tier(stage.client), 0);
    assert_false(wr_view_complete(stage.client));
    FRAME(.tick = 12, .reset = true, .partial = true);
    assert_false(wr_view_complete(stage.client));
    FRAME(.tick = 13);
    assert_true(wr_view_complete(stage.client));
}

TEST(a_malformed_record_or_block_ends_the_connection)
{
    BLOCK(HOME);
    stage_update((struct update){.op = UPDATE_FIELD + 1});
    FRAME(.tick = 11);
    assert_events("closed bad_server");

    stage_enter(false);
    SEND(MESSAGE_FRAME, .frame.blocks = TEXT("\x01"));
    assert_events("closed bad_server");
}

TEST(a_server_cannot_spawn_without_bound)
{
    for (uint32_t i = 0; i < WR_ENTITIES_MAX; i++) {
        if (i % SLOTS_MAX == 0) BLOCK(.sector = {1, (int32_t)(i / SLOTS_MAX)});
        UPDATE(SPAWN, .slot = i % SLOTS_MAX, .id = COIN + i);
    }
    FRAME(.tick = 11);
    assert_int_equal(wr_client_state(stage.client), WR_STATE_CLOSED);
    assert_int_equal(wr_view_count(stage.client), WR_ENTITIES_MAX);
}

#define WITH_BOB(test) cmocka_unit_test_setup_teardown(test, meet_bob, stage_free)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_BOB(a_spawn_describes_its_entity_as_of_its_blocks_tick),
        WITH_BOB(the_view_lists_each_entity_once_and_knows_the_player),
        WITH_BOB(a_turn_bends_the_step_into_its_tick),
        WITH_BOB(a_pace_of_zero_stands_where_the_tick_before_ended),
        WITH_BOB(a_place_puts_the_entity_there_at_its_tick),
        WITH_BOB(an_arrival_keeps_the_name_and_frees_the_old_slot),
        WITH_BOB(a_despawn_is_announced_once_after_the_blocks),
        WITH_BOB(a_despawn_and_a_spawn_in_one_frame_are_a_move_in_either_order),
        WITH_BOB(a_refresh_drops_what_it_omits_and_is_silent_about_what_it_repeats),
        WITH_BOB(a_spawn_of_a_known_id_replaces_what_is_known),
        WITH_BOB(a_reset_drops_what_it_omits_from_every_sector),
        WITH_BOB(an_older_spawn_only_unbinds_its_slot),
        WITH_BOB(ticks_are_compared_and_reckoned_across_their_wrap),
        WITH_BOB(records_for_an_unbound_slot_or_an_unknown_id_are_counted_and_ignored),
        WITH_BOB(a_spawn_into_anothers_slot_is_counted_and_evicts_it),
        WITH_BOB(a_transition_despawns_everything_and_a_refused_one_nothing),
        WITH_BOB(a_view_check_counts_the_missing_the_extra_and_the_misplaced),
        WITH_BOB(a_view_check_compares_only_the_ids_of_the_stale),
        WITH_BOB(
            the_view_has_the_tier_of_its_last_frame_and_is_complete_once_a_frame_is_not_partial),
        WITH_BOB(a_malformed_record_or_block_ends_the_connection),
        WITH_BOB(a_server_cannot_spawn_without_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
