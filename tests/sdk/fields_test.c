/* The vitals and the game's fields of an entity in view. */
#include "tests/sdk/stage.h"
#include "tests/support/test.h"

#define HOME .sector = {0, 0}
#define HURT TEXT("\x64\xac\x02\x03")
#define SET(number, text) UPDATE(FIELD, .field = (number), .value = TEXT(text))

enum { WOLF = 2 };

static const struct wr_entity *wolf(void)
{
    return wr_view_find(stage.client, WOLF);
}

static int meet_wolf(void **state)
{
    (void)state;
    stage_enter(false);
    BLOCK(HOME, .refresh = true);
    UPDATE(SPAWN, .id = WOLF);
    UPDATE(FIELD, .field = FIELD_VITALS, .value = HURT);
    SET(50, "grey");
    SET(40, "angry");
    FRAME(.tick = 10);
    assert_events("spawn 2@10, vitals 2@10, field 50=grey, field 40=angry, frame");
    return 0;
}

TEST(an_entity_keeps_its_vitals_and_its_fields_in_order_of_number)
{
    assert_true(wolf()->health == 100 && wolf()->health_max == 300 && wolf()->level == 3);
    const struct wr_field *first = wolf()->fields;
    assert_true(first->number == 40 && first->size == 5 && first->next->next == NULL);
    assert_memory_equal(wr_entity_field(wolf(), 50)->value, "grey", 4);
    assert_null(wr_entity_field(wolf(), 45));
}

TEST(a_value_replaces_the_last_and_an_empty_one_unsets)
{
    BLOCK(HOME);
    SET(50, "gray");
    SET(40, "");
    SET(41, "");
    SET(FIELD_VITALS, "");
    FRAME(.tick = 11);
    assert_events("field 50=gray, field 40=, vitals 2@11, frame");
    assert_true(wolf()->health_max == 0 && wolf()->fields->number == 50 && !wolf()->fields->next);
}

TEST(a_refresh_is_silent_about_the_fields_that_it_repeats_and_unsets_the_rest)
{
    BLOCK(HOME, .refresh = true);
    UPDATE(SPAWN, .id = WOLF);
    UPDATE(FIELD, .field = FIELD_VITALS, .value = HURT);
    SET(50, "grey");
    FRAME(.tick = 11);
    assert_events("field 40=, frame");

    BLOCK(HOME, .refresh = true);
    UPDATE(SPAWN, .id = WOLF);
    FRAME(.tick = 12);
    assert_events("vitals 2@12, field 50=, frame");
    assert_true(wolf()->health == 0 && !wolf()->fields);
}

TEST(an_arrival_keeps_the_fields)
{
    BLOCK(.sector = {1, 0});
    UPDATE(ARRIVE, .id = WOLF);
    FRAME(.tick = 11);
    assert_events("change 2@11, frame");
    assert_true(wolf()->health == 100 && wr_entity_field(wolf(), 40));
}

TEST(what_a_later_server_adds_is_skipped_but_cut_vitals_are_a_fault)
{
    BLOCK(HOME);
    SET(FIELD_GAME_MIN - 1, "new");
    SET(FIELD_VITALS, "\x63\xac\x02\x03more");
    FRAME(.tick = 11);
    assert_events("vitals 2@11, frame");
    assert_int_equal(wolf()->health, 99);

    BLOCK(HOME);
    SET(FIELD_VITALS, "\x63\xac\x02");
    FRAME(.tick = 12);
    assert_events("closed bad_server");
}

TEST(a_spawn_may_replace_every_field_but_not_pass_the_bound)
{
    for (uint32_t first = 100; first <= 200; first += 100) {
        BLOCK(HOME);
        UPDATE(SPAWN, .id = WOLF);
        for (uint32_t i = 0; i < WR_ENTITY_FIELDS_MAX; i++) SET(first + i, "x");
        FRAME(.tick = 11);
        assert_int_equal(wolf()->fields->number, first);
    }
    stage_events();
    BLOCK(HOME);
    SET(200, "y");
    SET(300, "x");
    FRAME(.tick = 12);
    assert_events("field 200=y, closed bad_server");
}

TEST(a_server_cannot_fill_the_view_with_fields)
{
    BLOCK(.sector = {1, 0});
    for (uint32_t i = 0; i < WR_VIEW_FIELDS_MAX; i++) {
        uint32_t slot = i / WR_ENTITY_FIELDS_MAX, nth = i % WR_ENTITY_FIELDS_MAX;
        if (nth == 0) UPDATE(SPAWN, .slot = slot, .id = WOLF + 1 + slot);
        UPDATE(FIELD, .slot = slot, .field = FIELD_GAME_MIN + nth, .value = TEXT("x"));
    }
    FRAME(.tick = 11);
    assert_int_equal(wr_client_state(stage.client), WR_STATE_CLOSED);
}

#define STAGED(test) cmocka_unit_test_setup_teardown(test, meet_wolf, stage_free)

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGED(an_entity_keeps_its_vitals_and_its_fields_in_order_of_number),
        STAGED(a_value_replaces_the_last_and_an_empty_one_unsets),
        STAGED(a_refresh_is_silent_about_the_fields_that_it_repeats_and_unsets_the_rest),
        STAGED(an_arrival_keeps_the_fields),
        STAGED(what_a_later_server_adds_is_skipped_but_cut_vitals_are_a_fault),
        STAGED(a_spawn_may_replace_every_field_but_not_pass_the_bound),
        STAGED(a_server_cannot_fill_the_view_with_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
