/* A script's mistakes cost little, and reloading loses nothing. */
#include <stdio.h>

#include "tests/game/script_scene.h"

TEST(a_failure_is_logged_with_its_line_counted_and_costs_one_call)
{
    static const char *const cases[][2] = {
        {"\nlocal x = nil + 1", "scripts/test.lua:2: attempt to perform arithmetic"},
        {"\n\np:give('potoin')", "scripts/test.lua:3: the world has no item type 'potoin'"},
        {"\np:give_gold('x')", "scripts/test.lua:2: bad argument #1 to 'give_gold'"},
        {"\nwhile true do pcall(p.near, p, 9) end", "scripts/test.lua:2: out of instructions"},
        {"\nlocal t, s = {}, ('x'):rep(60000) for i = 1, 999 do t[i] = s .. i end",
         "scripts/test.lua:2: out of memory"},
    };
    struct bot *ann = script_start("");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(script_run(ann, cases[i][0]), WR_SCRIPT_FAILED);
        assert_memory_equal(ann->rig->complaint, cases[i][1], strlen(cases[i][1]));
        assert_int_equal(rig_stats(ann->rig).script_errors, i + 1);
        assert_runs(ann, "p:give_gold(1)");
    }
    script_load(ann->rig, "worldring.on('hurt', error) worldring.on('hurt', note)");
    assert_runs(ann, "p:damage(1)");
    assert_journal(ann->rig, "Ann nil 1;");
    rig_free(ann->rig);
}

TEST(running_out_of_memory_at_any_point_of_the_api_stores_all_or_nothing)
{
    struct rig *rig = rig_new(SCRIPT_SCENE);
    rig->game.script_call_kib = 64;
    struct bot *ann = script_start_on(
        rig, "worldring.on('message', 'try', function(p, size) local hog = ('x'):rep(size) "
             "p:give_gold(1) local w = instance:spawn('wolf', 9, 9) w.state.all = p:near(9) "
             "w:remove() p:menu('x', {{'a', function() end}}) p:items() "
             "instance:after(0, function() end) p:set('n', p:gold()) "
             "worldring.on_outcome(function() end) end)");
    uint64_t gold = 10, failures = 0;
    for (int size = 62000; size < 65536; size += 24) {
        char text[16];
        snprintf(text, sizeof text, "%d", size);
        if (script_send(ann, "try", text) == WR_OK)
            gold++;
        else
            failures++;
        assert_int_equal(wr_client_gold(ann->client, "bag"), gold);
        rig_run(rig, 50);
    }
    assert_true(gold > 10 && failures > 10);
    assert_int_equal(rig_stats(rig).script_errors, failures);
    assert_int_equal(rig_stats(rig).script_overruns, failures);
    assert_runs(ann, "assert(p:get('n') == p:gold())");
    rig_free(rig);
}

TEST(a_chain_of_events_ends_whether_it_is_long_or_wide)
{
    struct bot *ann = script_start("worldring.on('hurt', function(p) p:damage(1) end)");
    struct rig *rig = ann->rig;
    assert_runs(ann, "p:damage(1)");
    assert_runs(ann, "assert(p.health == 100 - 17)");
    assert_int_equal(rig_stats(rig).script_events_dropped, 1);
    assert_non_null(strstr(rig->complaint, "causing each other's events"));

    script_load(rig, "worldring.on('hurt', function(w) for i = 1, 400 do w:heal(1) w:damage(1) end "
                     "end)");
    assert_runs(ann, "instance:spawn('wolf', 250, 10):damage(1)");
    assert_in_range(rig_stats(rig).script_calls, 32, 100);

    script_load(rig, "function again() worldring.on_outcome(again) end");
    uint64_t calls = rig_stats(rig).script_calls;
    assert_runs(ann, "again()");
    assert_int_equal(rig_stats(rig).script_calls - calls, 17);
    rig_free(rig);
}

TEST(timers_that_multiply_stop_at_their_limit)
{
    struct bot *ann = script_start("function breed() if instance.state.over then return end "
                                   "for i = 1, 200 do instance:after(0.1, breed) end end");
    assert_runs(ann, "breed()");
    RIG_UNTIL(ann->rig, rig_stats(ann->rig).script_errors > 0);
    assert_runs(ann, "instance.state.over = true");
    rig_run(ann->rig, SECOND_MS);
    assert_in_range(rig_stats(ann->rig).script_calls, 16384, 16384 + 300);
    rig_free(ann->rig);
}

TEST(a_flood_of_errors_is_counted_but_not_logged_and_printing_hides_none)
{
    struct bot *ann = script_start("function chatter() for i = 1, 16 do print(i) end end "
                                   "worldring.on('creature_spawn', 'wolf', function() "
                                   "chatter() chatter() error('oops') end)");
    rig_run(ann->rig, 2 * SECOND_MS);
    assert_runs(ann, "for i = 1, 300 do instance:spawn('wolf', 9, 9) end");
    assert_int_equal(rig_stats(ann->rig).script_errors, 300);
    assert_int_equal(ann->rig->complaints, 21);
    rig_run(ann->rig, SECOND_MS);
    assert_runs(ann, "instance:spawn('wolf', 9, 9)");
    assert_string_equal(ann->rig->complaint, "scripts/test.lua:1: oops");
    rig_free(ann->rig);
}

/* How often the statement runs before the budget is spent. */
static long repeats(struct bot *bot, const char *statement)
{
    char body[256];
    snprintf(body, sizeof body, "local s = instance.state for i = 1, 1e9 do s.n = i %s end",
             statement);
    assert_int_equal(script_run(bot, body), WR_SCRIPT_FAILED);
    assert_non_null(strstr(bot->rig->complaint, "out of instructions"));
    rig_run(bot->rig, SECOND_MS);
    script_journal(bot->rig);
    assert_runs(bot, "note(instance.state.n)");
    return strtol(script_journal(bot->rig), NULL, 10);
}

TEST(a_function_costs_more_when_it_has_more_to_do)
{
    static const char *const statements[] = {"p:heal(1)",        "p:near(9)",
                                             "p:broadcast('x')", "p:count('gem')",
                                             "p:get('last')",    "instance:players()"};
    struct rig *rig = rig_new(SCRIPT_SCENE);
    rig->world->bag_slots = 200;
    struct bot *ann = script_start_on(rig, "");
    long before[COUNT_OF(statements)];
    for (size_t i = 0; i < COUNT_OF(statements); i++) before[i] = repeats(ann, statements[i]);

    crowd_join(rig, 0, 25);
    assert_runs(ann, "p:give('gem', 120) for i = 1, 128 do p:set('a' .. i, 1) end");
    assert_runs(ann, "for i = 1, 128 do p:set('b' .. i, 1) end");
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        assert_in_range(repeats(ann, statements[i]), 1, before[i] * 3 / 4);
    rig_free(rig);
}

TEST(a_reload_replaces_handlers_and_keeps_state_and_a_failed_one_changes_nothing)
{
    struct bot *ann = script_start(NULL);
    struct rig *rig = ann->rig;
    assert_int_equal(script_send(ann, "hi", ""), WR_NOT_ALLOWED);
    assert_false(rig_set_script(rig, "?"));
    rig_run(rig, 100);
    assert_int_equal(script_send(ann, "hi", ""), WR_NOT_ALLOWED);

    script_load(rig, "worldring.on('message', 'hi', function(p) p.state.n = 1 note('old') end)");
    assert_int_equal(script_send(ann, "hi", ""), WR_OK);
    assert_false(rig_set_script(rig, "worldring.on('message', 'hi', print)\nerror('broken')"));
    assert_string_equal(rig->complaint, "the scripts did not load: scripts/test.lua:2: broken");
    assert_int_equal(script_send(ann, "hi", ""), WR_OK);

    script_load(rig, "worldring.on('message', 'ho', function(p) note('new', p.state.n) end)");
    assert_int_equal(script_send(ann, "hi", ""), WR_NOT_ALLOWED);
    assert_int_equal(script_send(ann, "ho", ""), WR_OK);
    assert_journal(rig, "old;old;new 1;");
    rig_free(rig);
}

TEST(the_first_action_after_a_first_load_by_reload_is_served)
{
    struct bot *ann = script_start(NULL);
    script_load(ann->rig, "");
    rig_run(ann->rig, 200);
    assert_int_equal(script_send(ann, "run", ""), WR_OK);
    rig_free(ann->rig);
}

static void churn(struct bot *bot)
{
    bot_enter(bot, "crypt");
    assert_runs(bot, "instance.state.hog = ('x'):rep(999) instance:after(999, function() end) "
                     "instance:drop('gem', 9, 9, 20) p:menu('x', {{'a', function() end}}) "
                     "worldring.on_outcome(function() "
                     "for _, e in ipairs(p:near(20)) do e.state.hog = {} end end)");
    bot_enter(bot, "town");
    assert_int_equal(bot_ask(bot, wr_reset_map(bot->client, "crypt"), WR_EVENT_OUTCOME), WR_OK);
    assert_runs(bot, "for i = 1, 20 do local w = instance:spawn('wolf', 9, 9) "
                     "w.state.elder = instance.state.last instance.state.last = w w:remove() end");
    script_run(bot, "worldring.on_outcome(function() end) error()");
    rig_run(bot->rig, SECOND_MS);
    script_load(bot->rig, ""); /* Which collects the garbage. */
}

TEST(memory_stays_level_over_entities_instances_menus_and_reloads)
{
    struct rig *rig = rig_new(SCRIPT_SCENE);
    rig->shard_count = 1;
    struct bot *ann = script_start_on(rig, "");
    for (int i = 0; i < 5; i++) churn(ann);
    uint64_t bytes = rig_stats(rig).script_bytes;
    for (int i = 0; i < 40; i++) churn(ann);
    assert_in_range(rig_stats(rig).script_bytes, 1, bytes + 512);
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failure_is_logged_with_its_line_counted_and_costs_one_call),
        cmocka_unit_test(running_out_of_memory_at_any_point_of_the_api_stores_all_or_nothing),
        cmocka_unit_test(a_chain_of_events_ends_whether_it_is_long_or_wide),
        cmocka_unit_test(timers_that_multiply_stop_at_their_limit),
        cmocka_unit_test(a_flood_of_errors_is_counted_but_not_logged_and_printing_hides_none),
        cmocka_unit_test(a_function_costs_more_when_it_has_more_to_do),
        cmocka_unit_test(
            a_reload_replaces_handlers_and_keeps_state_and_a_failed_one_changes_nothing),
        cmocka_unit_test(the_first_action_after_a_first_load_by_reload_is_served),
        cmocka_unit_test(memory_stays_level_over_entities_instances_menus_and_reloads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
