/* Where scripts, loot and sessions meet overload, damage and hasty departures. */
#include "tests/game/script_scene.h"

TEST(the_last_player_can_log_out_while_a_timer_moves_an_npc)
{
    struct bot *ann = script_start(
        "worldring.on('creature_spawn', 'wolf', function(w) local function patrol() "
        "  w:place(w.x == 9 and 8 or 9, 7) instance:after(0.02, patrol) end patrol() end)");
    struct rig *rig = ann->rig;
    assert_int_equal(bot_enter(ann, "field"), WR_OK);
    assert_runs(ann, "instance:spawn_persistent('wolf', 7, 7)");
    fake_faults(rig->store)->commit_delay_ms = 30;
    rig_run(rig, 1000);
    wr_logout(ann->client);
    rig_run(rig, 5000);
    assert_int_equal(rig_stats(rig).sessions, 0);
    rig_free(rig);
}

/* An endless loop spends 200,000 instructions, so a second's allowance is 500 of them. */
enum { ENDLESS_CALLS_PER_S_MAX = 550 };

TEST(timers_that_breed_and_never_end_keep_to_the_allowance)
{
    struct bot *ann = script_start("");
    struct rig *rig = ann->rig;
    assert_runs(ann, "local function f() instance:after(0, f) instance:after(0, f) while true do "
                     "end end instance:after(0, f)");
    rig_run(rig, 600);
    assert_in_range(rig_stats(rig).script_errors, 100, ENDLESS_CALLS_PER_S_MAX);
    rig_free(rig);
}

TEST(endless_thinking_keeps_to_the_allowance_spares_other_instances_and_ends_with_a_reload)
{
    struct rig *rig = rig_new(SCRIPT_SCENE);
    rig->shard_count = 1;
    struct bot *ann = script_start_on(
        rig, "worldring.on('creature_think', 'wolf', function() while true do end end)");
    struct bot *bob = bot_join(rig, "Bob");
    assert_int_equal(bot_enter(bob, "field"), WR_OK);
    assert_runs(ann, "for i = 1, 600 do instance:spawn('wolf', 30, 30) end");
    uint64_t before = rig_stats(rig).script_errors;
    rig_run(rig, 1000);
    assert_in_range(rig_stats(rig).script_errors - before, 100, ENDLESS_CALLS_PER_S_MAX);
    assert_true(rig_stats(rig).script_events_skipped > 0 && rig_stats(rig).script_delays > 0);
    assert_int_equal(rig_stats(rig).script_overruns, rig_stats(rig).script_errors);
    assert_runs(bob, "p:give_gold(1)");

    assert_true(rig_set_script(rig, "worldring.on('message', 'ping', function() end)"));
    rig_run(rig, 100);
    assert_int_equal(bot_ask(ann, wr_game(ann->client, "ping", NULL, 0), WR_EVENT_OUTCOME), WR_OK);
    rig_free(rig);
}

struct wanted {
    const char *name;
    struct key key;
    int items, npcs;
};

static void look(void *context, const struct record *row)
{
    struct wanted *w = context;
    if (row->kind == RECORD_VARIABLE && !strcmp(row->variable.name, w->name)) w->key = key_of(row);
    w->items += row->kind == RECORD_ITEM && !strcmp(row->item.type, "gem");
    w->npcs += row->kind == RECORD_NPC;
}

static struct wanted survey(struct rig *rig, const char *name)
{
    struct wanted w = {.name = name};
    rig_each_row(rig, rig_items(), look, &w);
    return w;
}

TEST(a_damaged_variable_is_not_taken_for_a_missing_one)
{
    struct bot *ann = script_start("");
    struct rig *rig = ann->rig;
    assert_runs(ann, "instance:set('boss_dead', true) p:set('banned', true)");
    rig_stop(rig);
    assert_true(fake_damage(rig->store, survey(rig, "boss_dead").key));
    assert_true(fake_damage(rig->store, survey(rig, "banned").key));
    rig_start(rig);
    bot_play(ann);
    script_journal(rig);
    assert_int_equal(script_run(ann, "instance:get('boss_dead')"), WR_SCRIPT_FAILED);
    assert_int_equal(script_run(ann, "p:get('banned')"), WR_SCRIPT_FAILED);
    assert_non_null(strstr(rig->complaint, "'banned' is damaged"));
    assert_runs(ann, "note(p:get('other'))");
    assert_journal(rig, "nil;");
    rig_free(rig);
}

TEST(a_damaged_purse_does_not_cancel_a_persistent_creatures_death)
{
    struct bot *ann = script_start("");
    struct rig *rig = ann->rig;
    rig_stop(rig);
    assert_true(fake_damage(rig->store, survey(rig, VARIABLE_GOLD).key));
    rig_start(rig);
    bot_play(ann);
    assert_runs(ann, "instance:spawn_persistent('rat', 30, 30)");
    assert_runs(ann, "instance:near(30, 30, 8, 'creature')[1]:damage(100, p)");
    rig_run(rig, 2000);
    struct wanted w = survey(rig, "");
    assert_int_equal(w.npcs, 0);
    rig_free(rig);
}

TEST(logging_out_does_not_skip_an_items_handler)
{
    struct bot *ann =
        script_start("worldring.on('item_equip', function(p) p:set('buff', true) end) "
                     "worldring.on('item_unequip', function(p) p:set('buff', nil) end)");
    struct rig *rig = ann->rig;
    assert_runs(ann, "p:give('sword')");
    size_t count;
    uint64_t sword = 0;
    const struct wr_item *items = wr_client_items(ann->client, &count);
    for (size_t i = 0; i < count; i++)
        if (!strcmp(items[i].type, "sword")) sword = items[i].id;
    assert_int_equal(bot_ask(ann, wr_move_item(ann->client, sword, "equipment"), WR_EVENT_OUTCOME),
                     WR_OK);
    rig_run(rig, 200);
    wr_move_item(ann->client, sword, "bag");
    bot_log_out(ann);
    bot_play(ann);
    script_journal(rig);
    assert_runs(ann, "for _, i in ipairs(p:items()) do if i.type == 'sword' then "
                     "note(i.container, p:get('buff')) end end");
    assert_journal(rig, "bag nil;");
    rig_free(rig);
}

TEST(a_refused_portal_costs_no_toll)
{
    struct bot *ann =
        script_start("worldring.on('portal', 'field', function(p) p:take_gold(3) end) "
                     "worldring.on('portal', function(p) return false end)");
    assert_int_equal(bot_enter(ann, "field"), WR_NOT_ALLOWED);
    rig_run(ann->rig, 200);
    assert_int_equal(wr_client_gold(ann->client, "bag"), 10);
    rig_free(ann->rig);
}

TEST(litter_does_not_destroy_a_persistent_creatures_loot)
{
    struct rig *rig = rig_new(SCRIPT_SCENE);
    rig->game.sector_items = 2;
    struct bot *ann = script_start_on(rig, "");
    assert_runs(ann, "instance:spawn_persistent('rat', 30, 30)");
    assert_int_equal(bot_drop(ann, bot_item(ann, 0)), WR_OK);
    assert_runs(ann, "instance:near(30, 30, 8, 'creature')[1]:damage(100, p)");
    rig_run(rig, 2000);
    struct wanted w = survey(rig, "");
    assert_int_equal(w.items, 1);
    rig_free(rig);
}

TEST(loot_on_unread_ground_is_not_lost)
{
    struct bot *ann = script_start("");
    struct rig *rig = ann->rig;
    fake_faults(rig->store)->read_delay_ms = 100;
    assert_int_equal(bot_enter(ann, "field"), WR_OK);
    rig_run(rig, 500);
    assert_runs(ann, "for i = 1, 3 do instance:spawn('rat', 200, 200):damage(100, p) end");
    rig_run(rig, 2000);
    assert_int_equal(survey(rig, "").items, 3);
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_player_can_log_out_while_a_timer_moves_an_npc),
        cmocka_unit_test(timers_that_breed_and_never_end_keep_to_the_allowance),
        cmocka_unit_test(
            endless_thinking_keeps_to_the_allowance_spares_other_instances_and_ends_with_a_reload),
        cmocka_unit_test(a_damaged_variable_is_not_taken_for_a_missing_one),
        cmocka_unit_test(a_damaged_purse_does_not_cancel_a_persistent_creatures_death),
        cmocka_unit_test(logging_out_does_not_skip_an_items_handler),
        cmocka_unit_test(a_refused_portal_costs_no_toll),
        cmocka_unit_test(litter_does_not_destroy_a_persistent_creatures_loot),
        cmocka_unit_test(loot_on_unread_ground_is_not_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
