/* What scripts can ask and do, and the batch. */
#include <stdio.h>

#include "tests/game/script_scene.h"

#define OUTCOME " worldring.on_outcome(note)"

TEST(properties_describe_players_creatures_and_items)
{
    struct bot *ann = script_start("");
    assert_runs(ann,
                "instance:drop('potion', 14, 10, 3) local w = instance:spawn('wolf', 12, 15) "
                "w:attack(p) "
                "note(p.kind, p.name, p.x, p.y, p.health, p.health_max, p.level, p.experience, "
                "p.alive, p.moving, p.region, p.target, #p.type, instance.map) "
                "note(w.kind, w.type, w.level, w.health, w.region, w.target) w:remove()");
    assert_runs(ann, "local i = p:near(9, 'item')[1] note(i.kind, i.quantity, i.alive, i.region) "
                     "assert(instance:find(i.id) == i and not instance:find(0) and i ~= p) "
                     "local held = p:items()[1] note(held.type, held.count, held.container) "
                     "local hour, minute = worldring.time_of_day() "
                     "assert(hour < 24 and minute < 60 and worldring.time() > 0) i:remove()");
    assert_journal(ann->rig, "player Ann 10 10 100 100 1 0 true false nil nil 0 town;"
                             "creature wolf 3 8 market Ann;item 3 false inn;potion 5 bag;");
    assert_runs(ann, "assert(#p:near(9, 'item') == 0)");
    rig_free(ann->rig);
}

TEST(queries_find_the_nearest_first_and_respect_walls_and_doors)
{
    struct bot *ann = script_start("");
    assert_runs(
        ann,
        "local a, b = instance:spawn('wolf', 18, 8), instance:spawn('wolf', 22, 8) "
        "note(table.unpack(a:near(256))) note(#a:near(4), #a:near(3.9), a:distance(b)) "
        "note(#instance:near(18, 8, 99, 'creature'), instance:players()[1]) "
        "note(a:sees(b), instance:blocked(20, 8), instance:is_door_open('gate')) "
        "instance:open_door('gate') "
        "note(a:sees(b), instance:blocked(20, 8), instance:is_door_open('gate')) "
        "note(instance:blocked(-1, 0), instance:region_at(15, 11), instance:region_at(-9, 0))");
    assert_journal(ann->rig, "wolf merchant Ann;1 0 4.0;3 Ann;false true false;true false true;"
                             "true inn nil;");
    size_t count;
    assert_true(wr_client_doors(ann->client, &count)->open);
    assert_runs(ann, "instance:shut_door('gate')");
    assert_false(wr_client_doors(ann->client, &count)->open);
    rig_free(ann->rig);
}

TEST(orders_move_and_command_players_and_creatures)
{
    struct bot *ann = script_start("");
    assert_runs(ann, "local w = instance:spawn('wolf', 18, 2) instance.state.w = w "
                     "w:move_to(22, 2) p:move_to(10, 14) p:open_bank() note(w:cast('bite', p)) "
                     "note(w:place(20, 2), p:near(2)[1]:attack(p))");
    assert_non_null(wr_client_bank(ann->client));
    rig_run(ann->rig, 8 * SECOND_MS);
    assert_at(ann, "town", 10, 14);
    assert_runs(ann, "local w = instance.state.w note(w.x, w:place(10, 15), w:cast('zap', p)) "
                     "w:stop() w:damage(5) w:heal(1) note(w.health, w:attack(p), w.target) "
                     "w:retreat() note(w.target)");
    rig_run(ann->rig, SECOND_MS);
    assert_runs(ann, "note(instance.state.w.health, p.health)");
    assert_journal(ann->rig, "false too_far;false false;22 true true ok;4 true Ann;nil;8 100;");
    rig_free(ann->rig);
}

TEST(no_spell_begins_in_an_instance_that_has_emptied)
{
    struct bot *ann =
        script_start("worldring.on('player_leave', 'town', function(p) p:give_gold(1) "
                     "worldring.on_outcome(function() local s = instance.state "
                     "s.began, s.why = s.a:cast('zap', s.b) end) end)");
    assert_runs(ann, "instance.state.a = instance:spawn('wolf', 30, 30) "
                     "instance.state.b = instance:spawn('wolf', 30, 31)");
    assert_int_equal(bot_enter(ann, "field"), WR_OK);
    assert_int_equal(bot_enter(ann, "town"), WR_OK);
    assert_runs(ann, "note(instance.state.began, instance.state.why)");
    assert_journal(ann->rig, "false interrupted;");
    rig_free(ann->rig);
}

TEST(an_entity_that_has_gone_reads_as_nil_takes_no_orders_and_refuses_a_batch)
{
    struct bot *ann = script_start(""), *bob = bot_join(ann->rig, "Bob");
    assert_runs(bob, "instance.state.bob = p p.state.mood = 1");
    bot_enter(bob, "field");
    assert_runs(ann,
                "local b = instance.state.bob b:damage(1) b:tell('x') b:move_to(1, 1) b:revive() "
                "b:menu('x', {{'x'}}) b:set_field(32, 'x') b:broadcast('x') b:retreat() "
                "note(b.exists, b.id > 0, b.name, b.state, #b:near(9), b:distance(p), "
                "b:sees(p), b:count('potion'), #b:items(), p:cast('zap', b))");
    assert_int_equal(script_run(ann, "p:take_gold(1) instance.state.bob:give_gold(1)" OUTCOME),
                     WR_NOT_FOUND);
    bot_enter(bob, "town");
    assert_runs(bob, "note(instance.state.bob == p, instance.state.bob.name, p.state.mood)");
    assert_journal(ann->rig, "false true nil nil 0 nil false 0 0 false not_found;false not_found;"
                             "true Bob nil;");
    assert_int_equal(wr_client_gold(ann->client, "bag"), 10);
    rig_free(ann->rig);
}

TEST(a_bad_argument_is_an_error_that_says_why)
{
    static const char *const cases[] = {
        "fails(\"no item type 'potoin'\", p.give, p, 'potoin')",
        "fails('0 is not from 1 to', p.take, p, 'gem', 0)",
        "fails('no integer representation', p.give_gold, p, 1.5)",
        "fails('-1 is not from 0', p.take_gold, p, -1)",
        "fails('over 256 bytes', p.give, p, 'gem', 1, ('x'):rep(257))",
        "fails('over 255 bytes', p.set, p, 'v', ('x'):rep(256))",
        "fails('nil, boolean, integer or string', p.set, p, 'v', {})",
        "fails('an empty name', p.get, p, '')",
        "fails('control character', instance.set, instance, 'a\\n', 1)",
        "fails('not UTF-8', p.tell, p, '\\xff') fails('not UTF-8', p.tell, p, 'a\\0')",
        "fails('over 512 bytes', p.send, p, 'k', ('x'):rep(513))",
        "fails('31 is not from 32', p.set_field, p, 31, 'x')",
        "fails('a range is from', p.near, p, 0/0) fails('invalid option', p.near, p, 1, 'orc')",
        "fails('a delay is from', instance.after, instance, -1, note)",
        "fails('is a wall', instance.spawn, instance, 'wolf', 20, 0)",
        "fails('is a wall, or outside', p.teleport, p, 'crypt', 32, 0)",
        "fails(\"no door 'hatch'\", instance.open_door, instance, 'hatch')",
        "fails('1 to 32 choices', p.menu, p, 'x', {})",
        "fails('choice 2 is not', p.menu, p, 'x', {{'a'}, {'b', 7}})",
        "fails('cannot be removed', p.remove, p) fails('not a creature', p.retreat, p)",
        "fails('not a player', p.give, p:near(2)[1], 'gem')",
        "fails('entity expected', p.tell, instance, 'x')",
        "fails('instance expected', instance.players)",
        "fails(\"an entity has no 'helth'\", function() return p.helth end)",
        "fails('cannot be assigned', function() p.health = 1 end)",
        "fails('only while the scripts load', worldring.on, 'hurt', note)",
        "worldring.on_outcome(type) fails('already', worldring.on_outcome, type)",
    };
    struct bot *ann = script_start("");
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_runs(ann, cases[i]);
    rig_free(ann->rig);
}

TEST(a_mistake_in_registering_fails_the_load)
{
    static const char *const cases[][2] = {
        {"worldring.on('hurts', print)", "there is no event 'hurts'; did you mean 'hurt'?"},
        {"worldring.on('hurt', 'wlof', print)", "no creature 'wlof'"},
        {"worldring.on('region_exit', 'pub', print)", "no map has a region 'pub'"},
        {"worldring.on('region_exit', 'markt', print)", "did you mean 'market'?"},
        {"worldring.on('hurt', 'wolf')", "function expected"},
        {"worldring.on('message', print)", "must name what it is for"},
        {"for i = 1, 2 do worldring.on('item_use', 'gem', print) end", "already has a handler"},
        {"while true do worldring.on('hurt', print) end", "over 65536 handlers"},
        {"instance:players()", "only in a handler"},
        {"worldring.time()", "only in a handler"},
    };
    struct rig *rig = script_start("")->rig;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(rig_set_script(rig, cases[i][0]));
        assert_non_null(strstr(rig->complaint, "scripts/test.lua:1: "));
        assert_non_null(strstr(rig->complaint, cases[i][1]));
    }
    rig_free(rig);
}

TEST(a_batch_sees_its_own_changes_and_nobody_else_does_until_it_is_stored)
{
    struct bot *ann =
        script_start("worldring.on('message', 'buy', function(p) "
                     "p:give('potion', 8) p:take('potion', 1) p:take_gold(4) "
                     "p:give_experience(60) p:set('v', 'x') "
                     "note(p:count('potion'), p:gold(), p:get('v'), p.level) "
                     "worldring.on_outcome(function(...) note(p.level, ...) end) end)");
    fake_faults(ann->rig->store)->commit_delay_ms = SECOND_MS;
    wr_game(ann->client, "buy", "", 0);
    assert_int_equal(script_send(ann, "buy", ""), WR_BUSY);
    assert_journal(ann->rig, "12 6 x 1;");
    assert_int_equal(wr_client_gold(ann->client, "bag"), 10);
    assert_int_equal(bot_await(ann, WR_EVENT_OUTCOME), WR_OK);
    assert_journal(ann->rig, "3 true ok;");
    assert_int_equal(wr_client_gold(ann->client, "bag"), 6);
    assert_int_equal(bot_item_count(ann), 2);
    rig_free(ann->rig);
}

#define SPREE                                                                                      \
    "p:take_gold(1) p:take('potion') p:set('v', 1) instance:set('v', 1) p:give_experience(5) "     \
    "instance:drop('gem', 9, 9) instance:spawn_persistent('wolf', 9, 9) "                          \
    "p:teleport('field')" OUTCOME

TEST(a_batch_that_is_refused_or_abandoned_changes_nothing)
{
    static const struct {
        const char *body, *journal;
        unsigned result;
    } cases[] = {
        {SPREE "p:give('gem', 3)", "false full;", WR_FULL},
        {SPREE "p:give('gem', 4000000000)", "false full;", WR_FULL},
        {SPREE "p:give_gold(2^53 - 1)", "false full;", WR_FULL},
        {SPREE "for i = 1, 128 do p:set('n' .. i, i) end", "false full;", WR_FULL},
        {SPREE "p:take_gold(10)", "false not_enough;", WR_NOT_ENOUGH},
        {SPREE "p:take('potion', 5)", "false not_enough;", WR_NOT_ENOUGH},
        {SPREE "return false", "", WR_NOT_ALLOWED},
        {SPREE "error('no')", "", WR_SCRIPT_FAILED},
        {SPREE "while true do p:gold() end", "", WR_SCRIPT_FAILED},
        {SPREE, "false disk_full;", WR_DISK_FULL},
    };
    struct bot *ann = script_start("");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (cases[i].result == WR_DISK_FULL)
            fake_faults(ann->rig->store)->commit_status = STORE_DISK_FULL;
        assert_int_equal(script_run(ann, cases[i].body), cases[i].result);
        assert_journal(ann->rig, cases[i].journal);
        assert_runs(ann, "note(p:gold(), p:count('potion'), p:get('v'), instance:get('v'), "
                         "p.experience, #p:near(9), instance.map)");
        assert_journal(ann->rig, "10 5 nil nil 0 1 town;");
    }
    fake_faults(ann->rig->store)->commit_status = STORE_OK;
    assert_runs(ann, SPREE);
    assert_journal(ann->rig, "true ok;");
    assert_at(ann, "field", 5, 5);
    rig_free(ann->rig);
}

static void restart(struct bot *bot)
{
    rig_crash(bot->rig);
    rig_start(bot->rig);
    bot_play(bot);
}

TEST(a_characters_variables_are_its_own_and_outlast_a_crash)
{
    struct bot *ann = script_start("");
    assert_runs(ann, "p:set('b', false) p:set('i', math.mininteger) p:set('s', 'a\\0b') "
                     "p:set('gold', 99) p:set('gone', 1) p.state.x = 1 instance.state.x = 1");
    assert_runs(ann, "p:set('gone', nil)");
    restart(ann);
    assert_runs(ann, "note(p:get('b'), p:get('i') == math.mininteger, #p:get('s'), p:get('gone'), "
                     "p:gold(), p.state.x, instance.state.x)");
    assert_runs(bot_join(ann->rig, "Bob"), "note(p:get('b'))");
    assert_journal(ann->rig, "false true 3 nil 10 nil nil;nil;");
    rig_free(ann->rig);
}

TEST(a_dungeons_variables_span_floors_and_restarts_until_it_is_reset)
{
    struct bot *ann = script_start("worldring.on('player_enter', function() "
                                   "note(instance.map, instance:get('lever')) end)");
    struct rig *rig = ann->rig;
    bot_enter(ann, "crypt");
    bot_enter(ann, "vault");
    assert_runs(ann, "instance:set('lever', true) p:teleport('crypt')");
    assert_non_null(strstr(script_journal(rig), "crypt true;"));
    struct bot *bob = bot_join(rig, "Bob");
    bot_enter(bob, "crypt");
    assert_runs(bob, "assert(instance:get('lever') == nil)");

    restart(ann);
    fake_faults(rig->store)->read_delay_ms = 100;
    bot_enter(ann, "crypt");
    assert_journal(rig, "town nil;crypt true;");
    bot_enter(ann, "town");
    assert_int_equal(bot_ask(ann, wr_reset_map(ann->client, "crypt"), WR_EVENT_OUTCOME), WR_OK);
    bot_enter(ann, "crypt");
    assert_journal(rig, "town nil;crypt nil;");
    rig_free(rig);
}

TEST(no_handler_runs_until_the_instances_variables_are_read)
{
    struct bot *ann = script_start("worldring.on('instance_start', 'crypt', function() "
                                   "note(instance:get('v')) instance:set('v', 1) end)");
    struct rig *rig = ann->rig;
    bot_enter(ann, "crypt");
    assert_journal(rig, "nil;");
    bot_enter(ann, "town");
    restart(ann);
    rig_run(rig, SECOND_MS);
    fake_faults(rig->store)->read_status = STORE_FAILED;
    assert_int_equal(bot_enter(ann, "crypt"), WR_OK);
    assert_int_equal(script_run(ann, ""), WR_BUSY);
    assert_journal(rig, "");
    fake_faults(rig->store)->read_status = STORE_OK;
    rig_run(rig, SECOND_MS);
    assert_journal(rig, "1;");
    rig_free(rig);
}

TEST(kills_in_one_tick_all_count_and_so_does_the_last_players_farewell)
{
    struct bot *ann = script_start(
        "worldring.on('creature_death', function(_, p) p:set('n', (p:get('n') or 0) + 1) end) "
        "worldring.on('player_leave', function(p) p:give_gold(1) "
        "worldring.on_outcome(function() instance:set('left', true) end) end)");
    assert_runs(ann, "for i = 1, 5 do instance:spawn('wolf', 9, 9):damage(8, p) end");
    bot_log_out(ann);
    rig_run(ann->rig, SECOND_MS);
    restart(ann);
    assert_runs(ann, "note(p:get('n'), p:gold(), instance:get('left'))");
    assert_journal(ann->rig, "5 11 true;");
    rig_free(ann->rig);
}

TEST(a_script_does_the_same_on_one_shard_and_on_three)
{
    for (uint32_t shards = 1; shards <= 3; shards += 2) {
        struct rig *rig = rig_new(SCRIPT_SCENE);
        rig->shard_count = shards;
        struct bot *ann = script_start_on(
            rig, "seen = {} worldring.on('player_enter', function(p) local s = instance.state "
                 "s.n = (s.n or 0) + 1 p:set('n', (p:get('n') or 0) + 1) "
                 "note(s.n, p:get('n'), p.state.n, (pcall(function() seen.n = 1 end))) "
                 "p.state.n = 1 end)");
        static const char *const maps[] = {"field", "town", "crypt", "vault", "town"};
        for (size_t i = 0; i < COUNT_OF(maps); i++) {
            rig_run(rig, 200);
            assert_int_equal(bot_enter(ann, maps[i]), WR_OK);
        }
        assert_journal(rig, "1 1 nil false;1 2 nil false;2 3 nil false;1 4 nil false;"
                            "1 5 nil false;3 6 nil false;");
        rig_free(rig);
    }
}

TEST(a_second_handler_of_an_action_is_told_where_the_first_is)
{
    struct rig *rig = script_start("")->rig;
    assert_false(rig_set_script(rig, "\nworldring.on('item_use', 'gem', print)\n"
                                     "worldring.on('item_use', 'gem', print)"));
    assert_non_null(strstr(rig->complaint, "scripts/test.lua:3: 'gem' already has a handler of "
                                           "'item_use', at scripts/test.lua:2"));
    rig_free(rig);
}

TEST(a_misspelt_name_is_told_the_nearest)
{
    static const char *const cases[] = {
        "fails(\"mean 'potion'?\", p.give, p, 'potoin')",
        "fails(\"mean 'crypt'?\", p.teleport, p, 'Crypt')",
        "fails(\"mean 'wolf'?\", instance.spawn, instance, 'wlof', 1, 1)",
        "fails(\"mean 'bite'?\", p.cast, p, 'byte')",
        "fails(\"mean 'gate'?\", instance.open_door, instance, 'north GATE')",
        "fails(\"mean 'health'?\", function() return p.helth end)",
        "fails(\"mean 'players'?\", function() return instance:player() end)",
        "assert(not select(2, pcall(p.give, p, 'xylophone')):find('mean', 1, true))",
    };
    struct bot *ann = script_start("");
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_runs(ann, cases[i]);
    rig_free(ann->rig);
}

TEST(a_dot_for_a_colon_is_named_as_the_mistake_in_every_method)
{
    static const char *const calls[] = {
        "p.near(1)",
        "p.distance(p)",
        "p.sees(p)",
        "p.set_field(32, 'x')",
        "p.get_field(32)",
        "p.broadcast('k')",
        "p.remove()",
        "p.damage(1, p)",
        "p.heal(1)",
        "p.cast('zap', p)",
        "p.move_to(1, 1)",
        "p.stop()",
        "p.attack(p)",
        "p.retreat()",
        "p.place(1, 1)",
        "p.give('gem')",
        "p.take('gem')",
        "p.take_item(1)",
        "p.count('gem')",
        "p.items()",
        "p.gold()",
        "p.give_gold(1)",
        "p.take_gold(1)",
        "p.get('v')",
        "p.set('v', 1)",
        "p.give_experience(1)",
        "p.teleport('town')",
        "p.revive()",
        "p.tell('hi')",
        "p.send('k')",
        "p.open_bank()",
        "p.menu('x', {})",
        "i.players()",
        "i.find(1)",
        "i.near(1, 1, 1)",
        "i.blocked(1, 1)",
        "i.region_at(1, 1)",
        "i.spawn('wolf', 1, 1)",
        "i.spawn_persistent('wolf', 1, 1)",
        "i.drop('gem', 1, 1)",
        "i.get('v')",
        "i.set('v', 1)",
        "i.open_door('gate')",
        "i.shut_door('gate')",
        "i.is_door_open('gate')",
        "i.after(1, note)",
        "i.tell('hi')",
        "i.broadcast('k')",
    };
    struct bot *ann = script_start("");
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        char body[128];
        snprintf(body, sizeof body, "local i = instance fails('with a colon', function() %s end)",
                 calls[i]);
        assert_runs(ann, body);
    }
    assert_runs(ann, "fails('entity expected', function() p:distance() end)");
    rig_free(ann->rig);
}

TEST(take_item_takes_from_that_stack_of_the_bag_and_no_other)
{
    struct bot *ann = script_start("");
    assert_runs(ann, "p:give('sword', 2)");
    uint64_t first = bot_item(ann, 1), second = bot_item(ann, 2);
    assert_runs(ann, "local all = p:items() p:take_item(all[3].id) p:take_item(all[1].id, 2) "
                     "p:take_item(all[1].id) note(p:count('potion'))");
    assert_true(bot_carries(ann, first) && !bot_carries(ann, second));
    assert_int_equal(
        script_run(ann, "local id = p:items()[1].id p:take_item(id, 2) p:take_item(id)"),
        WR_NOT_ENOUGH);
    assert_int_equal(script_run(ann, "p:take_item(-1)"), WR_NOT_FOUND);
    bot_ask(ann, wr_move_item(ann->client, first, "equipment"), WR_EVENT_OUTCOME);
    assert_int_equal(
        script_run(ann, "for _, item in ipairs(p:items()) do p:take_item(item.id) end"),
        WR_NOT_FOUND);
    assert_int_equal(script_run(ann, "p:take_gold(11) note(p:count('potion'), p:gold())"),
                     WR_NOT_ENOUGH);
    assert_journal(ann->rig, "2;2 10;");
    rig_free(ann->rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(properties_describe_players_creatures_and_items),
        cmocka_unit_test(queries_find_the_nearest_first_and_respect_walls_and_doors),
        cmocka_unit_test(orders_move_and_command_players_and_creatures),
        cmocka_unit_test(no_spell_begins_in_an_instance_that_has_emptied),
        cmocka_unit_test(an_entity_that_has_gone_reads_as_nil_takes_no_orders_and_refuses_a_batch),
        cmocka_unit_test(a_bad_argument_is_an_error_that_says_why),
        cmocka_unit_test(a_mistake_in_registering_fails_the_load),
        cmocka_unit_test(a_batch_sees_its_own_changes_and_nobody_else_does_until_it_is_stored),
        cmocka_unit_test(a_batch_that_is_refused_or_abandoned_changes_nothing),
        cmocka_unit_test(a_characters_variables_are_its_own_and_outlast_a_crash),
        cmocka_unit_test(a_dungeons_variables_span_floors_and_restarts_until_it_is_reset),
        cmocka_unit_test(no_handler_runs_until_the_instances_variables_are_read),
        cmocka_unit_test(kills_in_one_tick_all_count_and_so_does_the_last_players_farewell),
        cmocka_unit_test(a_script_does_the_same_on_one_shard_and_on_three),
        cmocka_unit_test(a_second_handler_of_an_action_is_told_where_the_first_is),
        cmocka_unit_test(a_misspelt_name_is_told_the_nearest),
        cmocka_unit_test(a_dot_for_a_colon_is_named_as_the_mistake_in_every_method),
        cmocka_unit_test(take_item_takes_from_that_stack_of_the_bag_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
