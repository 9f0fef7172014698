/* What scripts are told of, and what they may refuse. */
#include "tests/game/script_scene.h"

/* Notes each of these events, with its arguments. */
#define NOTING(events)                                                                             \
    "for event in ('" events "'):gmatch('%S+') do "                                                \
    "worldring.on(event, function(...) note(event, ...) end) end "

TEST(an_instance_starts_once_and_tells_of_players_and_seconds)
{
    struct bot *ann = script_start(NOTING("instance_start player_enter player_leave mobile_added"));
    struct rig *rig = ann->rig;
    assert_journal(rig, "instance_start;mobile_added merchant;mobile_added Ann;player_enter Ann;");
    assert_int_equal(bot_enter(bot_join(rig, "Bob"), "field"), WR_OK);
    assert_journal(rig, "mobile_added Bob;player_enter Bob;player_leave Bob;");
    bot_enter(ann, "field");
    script_journal(rig);
    bot_enter(ann, "town");
    assert_null(strstr(script_journal(rig), "instance_start"));

    script_load(rig, NOTING("instance_tick"));
    rig_run(rig, 2 * SECOND_MS - 200);
    assert_journal(rig, "instance_tick;instance_tick;");
    rig_free(rig);
}

TEST(handlers_of_the_subject_come_first_and_others_subjects_stay_out)
{
    struct bot *ann = script_start("worldring.on('player_enter', function() note(3) end) "
                                   "worldring.on('player_enter', 'town', function() note(1) end) "
                                   "worldring.on('player_enter', 'field', function() note(0) end) "
                                   "worldring.on('player_enter', 'town', function() note(2) end)");
    assert_journal(ann->rig, "1;2;3;");
    rig_free(ann->rig);
}

TEST(a_fight_is_told_in_order)
{
    struct bot *ann = script_start(NOTING("creature_spawn spell_cast spell_hit hurt creature_aggro "
                                          "creature_death player_level"));
    assert_journal(ann->rig, "creature_spawn merchant;");
    assert_runs(ann, "instance:spawn('wolf', 10, 16)");
    uint64_t wolf = script_find(ann, "wolf");
    assert_int_equal(bot_ask(ann, wr_cast(ann->client, wolf, "zap"), WR_EVENT_OUTCOME), WR_OK);
    assert_journal(ann->rig, "creature_spawn wolf;spell_cast Ann wolf zap;spell_hit Ann wolf zap;"
                             "hurt wolf Ann 4;creature_aggro wolf Ann;");
    assert_runs(ann, "p:near(9, 'creature')[2]:damage(50, p)");
    assert_journal(ann->rig, "hurt wolf Ann 50;creature_death wolf Ann;player_level Ann 2;");
    rig_free(ann->rig);
}

TEST(a_player_dies_and_is_revived_by_request_or_by_script)
{
    struct bot *ann = script_start(NOTING("player_death player_revive"));
    assert_runs(ann, "p:damage(100) assert(not p.alive) p:heal(5) assert(p.health == 0)");
    assert_int_equal(bot_ask(ann, wr_revive(ann->client), WR_EVENT_OUTCOME), WR_OK);
    assert_journal(ann->rig, "player_death Ann nil;player_revive Ann;");
    assert_runs(ann, "p:revive(1) p:damage(100, p:near(2)[1]) p:revive(7) assert(p.health == 7)");
    assert_journal(ann->rig, "player_death Ann merchant;player_revive Ann;");
    rig_free(ann->rig);
}

TEST(a_creature_thinks_only_while_someone_sees_it)
{
    struct bot *ann = script_start("worldring.on('creature_think', 'wolf', note)");
    assert_runs(ann, "instance:spawn('wolf', 250, 10) instance:spawn('wolf', 10, 12)");
    rig_run(ann->rig, SECOND_MS - 180);
    assert_journal(ann->rig, "wolf;wolf;");
    rig_free(ann->rig);
}

TEST(items_are_told_of_as_they_are_worn_dropped_picked_up_and_used)
{
    struct bot *ann = script_start(NOTING("item_equip item_unequip item_added item_pick_up") //
                                   "worldring.on('item_use', 'sword', note)");
    assert_runs(ann, "p:give('sword', 1, 'rune')");
    uint64_t sword = bot_item(ann, 1), merchant = script_find(ann, "merchant");
    bot_ask(ann, wr_move_item(ann->client, sword, "equipment"), WR_EVENT_OUTCOME);
    bot_ask(ann, wr_move_item(ann->client, sword, "bag"), WR_EVENT_OUTCOME);
    bot_drop(ann, sword);
    bot_pick_up(ann, sword);
    assert_int_equal(bot_ask(ann, wr_use(ann->client, sword, merchant), WR_EVENT_OUTCOME), WR_OK);
    assert_journal(ann->rig, "item_equip Ann sword;item_unequip Ann sword;item_added sword;"
                             "item_pick_up Ann sword;Ann merchant rune;");
    assert_true(bot_carries(ann, sword));
    rig_free(ann->rig);
}

TEST(a_handler_of_use_takes_the_very_item_that_was_used)
{
    struct bot *ann =
        script_start("worldring.on('item_use', 'gem', function(p) p:take('gem') end)");
    assert_runs(ann, "p:give('gem', 2)");
    uint64_t first = bot_item(ann, 1), second = bot_item(ann, 2);
    assert_int_equal(bot_ask(ann, wr_use(ann->client, second, 0), WR_EVENT_OUTCOME), WR_OK);
    assert_true(bot_carries(ann, first) && !bot_carries(ann, second));
    rig_free(ann->rig);
}

TEST(walking_tells_of_regions_sectors_and_positions)
{
    struct bot *ann = script_start(NOTING("region_enter region_exit sector_changed"));
    bot_go(ann, 14, 10);
    assert_journal(ann->rig, "region_enter Ann market;region_enter Ann inn;");
    bot_go(ann, 40, 10);
    assert_non_null(strstr(script_journal(ann->rig), "region_exit Ann inn;"));
    script_load(ann->rig, NOTING("sector_changed position_changed"));
    assert_runs(ann, "instance:near(11, 10, 0)[1]:place(40, 11)");
    assert_journal(ann->rig, "sector_changed merchant 0 0;position_changed merchant;");
    rig_free(ann->rig);
}

TEST(a_persistent_creature_is_spawned_once_and_loaded_until_it_is_removed)
{
    struct bot *ann =
        script_start("worldring.on('creature_spawn', 'wolf', function(w) note('spawned', w.x) end) "
                     "worldring.on('npc_loaded', function(w) note('loaded', w.x) w:remove() end)");
    struct rig *rig = ann->rig;
    assert_runs(ann, "instance:spawn_persistent('wolf', 7, 7)");
    assert_journal(rig, "spawned 7;");
    for (int restart = 0; restart < 2; restart++) {
        rig_stop(rig);
        rig_start(rig);
        bot_play(ann);
        assert_journal(rig, restart == 0 ? "loaded 7;" : "");
    }
    rig_free(rig);
}

TEST(an_event_is_not_delivered_once_its_entity_has_gone)
{
    struct bot *ann =
        script_start("worldring.on('creature_spawn', 'wolf', function(w) w:remove() note(1) end) "
                     "worldring.on('creature_spawn', 'wolf', function(w) note(2) end)");
    assert_runs(ann, "instance:spawn('wolf', 9, 9):remove() instance:spawn('wolf', 9, 9)");
    assert_journal(ann->rig, "1;");
    rig_free(ann->rig);
}

TEST(a_portal_is_refused_by_false_by_an_error_and_by_a_toll_that_cannot_be_paid)
{
    static const char *const vetoes[] = {
        "worldring.on('portal', 'field', function() return false end)",
        "worldring.on('portal', function(p, map) assert(map ~= 'field') end)",
        "worldring.on('portal', 'field', function(p) p:take_gold(11) end)",
    };
    struct bot *ann = script_start("");
    for (size_t i = 0; i < COUNT_OF(vetoes); i++) {
        script_load(ann->rig, vetoes[i]);
        assert_int_equal(bot_enter(ann, "field"), WR_NOT_ALLOWED);
    }
    assert_int_equal(bot_enter(ann, "crypt"), WR_OK);
    script_load(ann->rig, "worldring.on('portal', function(p) p:take_gold(4) end)");
    assert_int_equal(bot_enter(ann, "town"), WR_OK);
    assert_int_equal(wr_client_gold(ann->client, "bag"), 6);

    script_load(ann->rig, "worldring.on('portal', function(p) p:teleport('vault', 3, 4) end)");
    wr_enter_map(ann->client, "field");
    rig_run(ann->rig, SECOND_MS);
    assert_at(ann, "vault", 3, 4);
    rig_free(ann->rig);
}

TEST(a_cast_is_refused_by_a_veto_or_by_what_the_veto_did)
{
    struct bot *ann =
        script_start("worldring.on('spell_cast', 'zap', function() return false end)");
    assert_runs(ann, "instance:spawn('wolf', 10, 12)");
    uint64_t wolf = script_find(ann, "wolf");
    assert_int_equal(bot_ask(ann, wr_cast(ann->client, wolf, "zap"), WR_EVENT_OUTCOME),
                     WR_NOT_ALLOWED);
    script_load(ann->rig, "worldring.on('spell_cast', function(p, target) target:remove() end)");
    assert_int_equal(bot_ask(ann, wr_cast(ann->client, wolf, "zap"), WR_EVENT_OUTCOME),
                     WR_NOT_FOUND);
    assert_int_equal(rig_stats(ann->rig).casts, 0);
    rig_free(ann->rig);
}

static const char shop[] =
    "local function buy(p) p:take_gold(3) p:give('gem') end "
    "worldring.on('interact', 'merchant', function(m, p) "
    "p:menu('Well?', {{'Buy', buy}, {'More', function(p) p:menu('So?', {{'Buy', buy}}) end}, "
    "{'Bye'}}) end)";

static uint16_t talk(struct bot *bot)
{
    uint64_t merchant = script_find(bot, "merchant");
    assert_int_equal(bot_ask(bot, wr_interact(bot->client, merchant), WR_EVENT_OUTCOME), WR_OK);
    return wr_client_menu(bot->client)->id;
}

static unsigned choose(struct bot *bot, uint16_t menu, uint8_t choice)
{
    return bot_ask(bot, wr_choose(bot->client, menu, choice), WR_EVENT_OUTCOME);
}

TEST(a_menu_is_chosen_from_once_and_may_lead_to_another)
{
    struct bot *ann = script_start(shop);
    uint16_t menu = talk(ann);
    assert_string_equal(wr_client_menu(ann->client)->text, "Well?");
    assert_string_equal(wr_client_menu(ann->client)->choices[2], "Bye");
    assert_int_equal(choose(ann, menu, 3), WR_NOT_FOUND);
    assert_int_equal(choose(ann, menu, 1), WR_OK);
    assert_int_equal(wr_client_menu(ann->client)->speaker, script_find(ann, "merchant"));
    uint16_t next = wr_client_menu(ann->client)->id;
    assert_int_equal(choose(ann, menu, 0), WR_EXPIRED);
    assert_int_equal(choose(ann, next, 0), WR_OK);
    assert_int_equal(choose(ann, next, 0), WR_EXPIRED);
    assert_int_equal(choose(ann, talk(ann), 2), WR_OK);
    assert_int_equal(choose(ann, menu = talk(ann), WR_CHOICE_CLOSE), WR_OK);
    assert_int_equal(choose(ann, menu, 0), WR_EXPIRED);
    assert_int_equal(wr_client_gold(ann->client, "bag"), 7);
    talk(ann); /* The server goes down with it open. */
    rig_free(ann->rig);
}

TEST(a_menu_needs_its_speaker_outlasts_a_reload_and_closes_on_death_or_a_journey)
{
    struct bot *ann = script_start(shop);
    uint16_t menu = talk(ann);
    bot_go(ann, 5, 10);
    assert_int_equal(choose(ann, menu, 0), WR_TOO_FAR);
    assert_int_equal(
        bot_ask(ann, wr_interact(ann->client, script_find(ann, "merchant")), WR_EVENT_OUTCOME),
        WR_TOO_FAR);
    bot_go(ann, 10, 10);
    script_load(ann->rig, "");
    assert_int_equal(choose(ann, menu, 0), WR_OK);
    assert_int_equal(wr_client_gold(ann->client, "bag"), 7);

    script_load(ann->rig, shop);
    menu = talk(ann);
    assert_runs(ann, "p:damage(100) p:revive()");
    assert_int_equal(choose(ann, menu, 0), WR_EXPIRED);
    menu = talk(ann);
    bot_enter(ann, "field");
    bot_enter(ann, "town");
    assert_int_equal(choose(ann, menu, 0), WR_EXPIRED);
    menu = talk(ann);
    assert_runs(ann, "p:near(2)[1]:remove()");
    assert_int_equal(choose(ann, menu, 0), WR_NOT_FOUND);
    rig_free(ann->rig);
}

TEST(timers_fire_once_in_order_outlast_a_reload_and_wait_in_an_empty_instance)
{
    struct bot *ann = script_start("");
    struct rig *rig = ann->rig;
    assert_runs(ann, "for _, s in ipairs{1.5, 0, 0.5, 30} do "
                     "instance:after(s, function() note(s, p.exists) end) end note('set')");
    assert_journal(rig, "set;0 true;");
    script_load(rig, "");
    rig_run(rig, 2 * SECOND_MS);
    assert_journal(rig, "0.5 true;1.5 true;");
    bot_enter(ann, "field");
    rig_run(rig, 30 * SECOND_MS);
    assert_journal(rig, "");
    bot_enter(ann, "town");
    assert_journal(rig, "30 true;");
    rig_free(rig);
}

TEST(game_messages_go_to_one_player_to_those_in_view_or_to_all)
{
    struct bot *ann = script_start(
        "worldring.on('message', 'say', function(p, data) "
        "p:send('own', data) p:broadcast('near', #data) instance:broadcast('all') end)");
    struct rig *rig = ann->rig;
    struct bot *bob = bot_join(rig, "Bob");
    assert_int_equal(script_send(ann, "say", "\xff!"), WR_OK);
    assert_journal(rig, "own=\xff!;near=2;all=;");
    assert_int_equal(script_send(bob, "say", ""), WR_OK);
    assert_journal(rig, "near=0;all=;");
    assert_runs(bob, "p:teleport('town', 250, 10)");
    rig_run(rig, SECOND_MS);
    assert_int_equal(script_send(bob, "say", ""), WR_OK);
    assert_journal(rig, "all=;");
    assert_int_equal(script_send(ann, "shout", ""), WR_NOT_ALLOWED);
    rig_free(rig);
}

TEST(a_field_reaches_those_who_see_the_entity_now_or_later)
{
    struct bot *ann = script_start("");
    assert_runs(ann, "p:set_field(40, 'red') assert(p:get_field(40) == 'red')");
    struct bot *bob = bot_join(ann->rig, "Bob");
    const struct wr_entity *seen = wr_view_find(bob->client, bot_id(ann));
    assert_memory_equal(wr_entity_field(seen, 40)->value, "red", 3);
    assert_runs(ann, "p:set_field(40) assert(p:get_field(40) == nil)");
    RIG_UNTIL(ann->rig, !wr_entity_field(seen, 40));
    assert_runs(ann, "for n = 50, 65 do p:set_field(n, 'x') end "
                     "fails('at most 16 fields', p.set_field, p, 66, 'x')");
    RIG_UNTIL(ann->rig, wr_entity_field(seen, 65));
    rig_free(ann->rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_instance_starts_once_and_tells_of_players_and_seconds),
        cmocka_unit_test(handlers_of_the_subject_come_first_and_others_subjects_stay_out),
        cmocka_unit_test(a_fight_is_told_in_order),
        cmocka_unit_test(a_player_dies_and_is_revived_by_request_or_by_script),
        cmocka_unit_test(a_creature_thinks_only_while_someone_sees_it),
        cmocka_unit_test(items_are_told_of_as_they_are_worn_dropped_picked_up_and_used),
        cmocka_unit_test(a_handler_of_use_takes_the_very_item_that_was_used),
        cmocka_unit_test(walking_tells_of_regions_sectors_and_positions),
        cmocka_unit_test(a_persistent_creature_is_spawned_once_and_loaded_until_it_is_removed),
        cmocka_unit_test(an_event_is_not_delivered_once_its_entity_has_gone),
        cmocka_unit_test(
            a_portal_is_refused_by_false_by_an_error_and_by_a_toll_that_cannot_be_paid),
        cmocka_unit_test(a_cast_is_refused_by_a_veto_or_by_what_the_veto_did),
        cmocka_unit_test(a_menu_is_chosen_from_once_and_may_lead_to_another),
        cmocka_unit_test(
            a_menu_needs_its_speaker_outlasts_a_reload_and_closes_on_death_or_a_journey),
        cmocka_unit_test(timers_fire_once_in_order_outlast_a_reload_and_wait_in_an_empty_instance),
        cmocka_unit_test(game_messages_go_to_one_player_to_those_in_view_or_to_all),
        cmocka_unit_test(a_field_reaches_those_who_see_the_entity_now_or_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
