/* Scripts on a map that is cut, as docs/scripting.md tells it. Each test runs on one shard and on
 * several. */
#include <stdio.h>

#include "tests/game/script_scene.h"
#include "tests/game/stage.h"

/* The borders are at x = 128 and y = 128. Zone 0 is the north-west, and 1 the north-east. */
/* clang-format off */
static const char *const WORLD = JSON({
    "default_map": "town", "starting_gold": 10, "regeneration": 0,
    "item_types": {"gem": {}, "wand": {}},
    "starting_items": [{"type": "wand"}],
    "spells": {"zap": {"damage": 4, "range": 16}, "bite": {"damage": 1, "cooldown_seconds": 1}},
    "player_spells": ["zap"],
    "creatures": {
        "merchant": {"name": "Mo"},
        "wolf": {"health": 8, "level": 3, "spell": "bite", "experience": 10}},
    "maps": {
        "town": {"kind": "town", "width": 32, "height": 32, "start": {"x": 10, "y": 10}},
        "field": {"kind": "open", "width": 256, "height": 256, "start": {"x": 120, "y": 120},
            "zones": {"columns": 2, "rows": 2}}
    }
});
/* clang-format on */

/* say() tells Ann its arguments, from any zone that sees her. */
static const char HELPERS[] =
    "function named(name) for _, e in ipairs(instance:near(128, 120, 200)) do "
    "  if e.name == name or e.type == name then return e end end end "
    "function say(...) local words = table.pack(...) "
    "  for i = 1, words.n do words[i] = tostring(words[i]) end "
    "  named('Ann'):tell(table.concat(words, ' ')) end ";

static uint32_t shard_count;
static uint64_t errors_expected;
static struct rig *rig;
static struct bot *ann, *bob;

static void warp(struct bot *bot, int32_t x, int32_t y)
{
    char body[64];
    snprintf(body, sizeof body, "p:teleport('field', %d, %d)", x, y);
    uint32_t resets = bot->resets;
    assert_runs(bot, body);
    RIG_UNTIL(rig, bot->resets > resets);
}

static void settle(void)
{
    rig_run(rig, SECOND_MS / 2);
}

static void enter(void)
{
    warp(ann, 120, 120);
    warp(bob, 136, 120);
    settle();
}

static void start_in_town(const char *lua)
{
    static char script[4096];
    snprintf(script, sizeof script, "%s%s", HELPERS, lua);
    ann = script_start_on(rig, script);
    bob = bot_join(rig, "Bob");
}

/* Ann is in zone 0 and Bob in zone 1, each 8 tiles from the border. */
static void start(const char *lua)
{
    start_in_town(lua);
    enter();
}

static int set_up(void **state)
{
    (void)state;
    rig = rig_new(WORLD);
    rig->shard_count = shard_count;
    errors_expected = 0;
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    uint64_t errors = rig_stats(rig).script_errors;
    if (errors > errors_expected) fprintf(stderr, "logged: %s\n", rig->complaint);
    rig_free(rig);
    return errors == errors_expected ? 0 : -1;
}

/* Long enough for word to cross a border and come back. */
#define assert_told(text) (settle(), assert_journal(rig, text))

static void run(struct bot *bot, const char *body)
{
    assert_runs(bot, body);
    settle();
}

TEST(the_instance_is_the_zone_and_owns_only_its_own_tiles)
{
    start_in_town("");
    assert_runs(ann, "assert(instance.zone == nil and p.remote == false)"
                     "assert(instance:owns(31, 31) and not instance:owns(32, 31))");
    enter();
    assert_runs(ann, "assert(instance.zone == 0 and #instance:players() == 1)"
                     "assert(instance:owns(127, 127) and not instance:owns(128, 127))"
                     "assert(instance:spawn('wolf', 159, 9) and not instance:spawn('wolf', 160, 9))"
                     "instance.state.mark = true");
    assert_runs(bob, "assert(instance.zone == 1 and not instance.state.mark)"
                     "assert(instance:owns(128, 127) and not instance:owns(256, 0))");
}

TEST(a_remote_entity_shows_what_clients_see_and_nothing_private)
{
    start("");
    run(bob,
        "p.state.secret = 1 p:set('v', 1) p:set_field(40, 'hat') instance:drop('gem', 137, 120)"
        "instance:spawn('wolf', 138, 120):damage(3)");
    assert_runs(ann,
                "local b, w, g = named('Bob'), named('wolf'), named('gem')"
                "assert(b.remote and b.exists and b.alive and b.x == 136 and b.kind == 'player')"
                "assert(b:get_field(40) == 'hat' and b:distance(p) == 16 and b:sees(p))"
                "assert(not (b.state or b.experience or b:party() or b:guild() or w.target))"
                "assert(#b:items() + #b:party_members() + b:count('wand') == 0)"
                "assert(w.remote and w.health == 5 and w.level == 3 and w.experience == 10)"
                "assert(g.remote and g.quantity == 1 and instance:find(g.id) == g)"
                "b:menu('Well?', {{'Yes'}})");
}

TEST(a_batch_that_involves_a_remote_entity_is_too_far)
{
    static const char *const calls[] = {
        "b:give('gem')",         "b:take('wand')",         "b:give_gold(1)",
        "assert(b:gold() == 0)", "b:set('v', 1)",          "b:take_item(1)",
        "b:give_experience(1)",  "assert(not b:get('v'))", "b:teleport('town')",
        "named('gem'):remove()",
    };
    start("");
    run(bob, "instance:drop('gem', 137, 120)");
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        char body[128];
        snprintf(body, sizeof body, "local b = named('Bob') p:take_gold(1) %s", calls[i]);
        assert_int_equal(script_run(ann, body), WR_TOO_FAR);
    }
    assert_non_null(strstr(rig->complaint, "another zone has this entity: send a signal"));
    assert_int_equal(wr_client_gold(ann->client, "bag"), 10);
}

TEST(the_owner_carries_out_orders_to_a_remote_player_in_turn)
{
    start(
        "worldring.on('player_death', function(dead, killer) say(instance.zone, killer.name) end)");
    run(bob, "local a = named('Ann') a:tell('one') a:send('two', 2) a:broadcast('three')"
             "a:damage(30) a:heal(10) a:set_field(40, 'hat') a:move_to(118, 118)");
    assert_told("one;two=2;three=;");
    assert_runs(ann, "assert(p.health == 80 and p:get_field(40) == 'hat' and p.x == 118)");
    run(bob, "named('Ann'):damage(999, p)");
    assert_told("0 Bob;");
    run(bob, "named('Ann'):revive(7) named('Ann'):open_bank()");
    assert_int_equal(seen_health(ann, bot_id(ann)), 7);
    assert_int_equal(bot_ask(ann, wr_move_gold(ann->client, 1, "bank"), WR_EVENT_OUTCOME), WR_OK);
}

TEST(the_owner_carries_out_orders_to_a_remote_creature)
{
    start("");
    run(bob, "instance:spawn('wolf', 150, 120)");
    run(ann, "named('wolf'):place(140, 125) named('wolf'):cast('zap', named('Bob'))");
    assert_runs(bob, "assert(named('wolf').y == 125 and p.health == 96)");
    run(ann, "named('wolf'):attack(named('Bob'))");
    assert_runs(bob, "assert(named('wolf').target == p)");
    run(ann, "named('wolf'):retreat()");
    assert_runs(bob, "assert(not named('wolf').target)");
    run(ann, "named('wolf'):move_to(200, 120) named('wolf'):stop()");
    assert_runs(bob, "assert(not named('wolf').moving)");
    run(ann, "named('wolf'):remove()");
    assert_int_equal(seen_count(ann, "wolf") + seen_count(bob, "wolf"), 0);
}

TEST(a_bad_order_to_a_remote_entity_fails_where_it_is_given)
{
    start("");
    run(bob, "instance:spawn('wolf', 150, 120)");
    assert_runs(ann, "local b, w = named('Bob'), named('wolf')"
                     "fails('is not from', b.damage, b, -1) fails('no spell', w.cast, w, 'zip')"
                     "fails('not a player', w.tell, w, 'hi') fails('not a creature', b.retreat, b)"
                     "fails('cannot be removed', b.remove, b) fails('UTF-8', b.tell, b, '\\xff')"
                     "fails('cannot carry a function', b.signal, b, 'k', {print})"
                     "fails('at most 4000 bytes', b.signal, b, 'k', ('x'):rep(4000))"
                     "b:tell('extra arguments stay here', print)");
    settle();
}

TEST(a_signal_is_handled_by_the_owner_with_a_copy_of_its_data)
{
    start_in_town("worldring.on('signal', 'pay', function(e, data)"
                  "  e:give_gold(data.gold) data.gold = 0 end)"
                  "worldring.on('signal', function(e, data)"
                  "  instance.state.last = {e.remote, data.gold, data.from} end)");
    const char *pay = "local data = {gold = 5, from = p} assert(named('Bob'):signal('pay', data))"
                      "data.gold = 1";
    const char *check = "local last = instance.state.last "
                        "assert(last[1] == false and last[2] == 5 and last[3].name == 'Ann')";
    run(ann, pay);
    assert_runs(bob, check);
    enter();
    run(ann, pay);
    assert_runs(bob, check);
    assert_runs(ann, "assert(not instance.state.last)");
    assert_int_equal(wr_client_gold(bob->client, "bag"), 20);
}

TEST(handlers_that_answer_each_other_over_a_border_come_to_an_end)
{
    start("worldring.on('signal', function(e, from) for i = 1, 3 do from:signal('ping', e) end end)"
          "worldring.on('hurt', function(victim, attacker) attacker:damage(1, victim) end)");
    run(ann, "named('Bob'):damage(1, p)");
    rig_run(rig, 5 * SECOND_MS);
    assert_int_equal(seen_health(ann, bot_id(ann)) + seen_health(bob, bot_id(bob)), 200 - 17);

    run(ann, "named('Bob'):signal('ping', p)");
    rig_run(rig, 20 * SECOND_MS);
    uint64_t calls = rig_stats(rig).script_calls;
    rig_run(rig, SECOND_MS);
    assert_int_equal(rig_stats(rig).script_calls, calls);
}

TEST(a_handler_runs_out_of_instructions_before_it_floods_a_border)
{
    start("");
    script_run(ann, "local b = named('Bob') for i = 1, 5000 do b:heal(1) end");
    assert_int_equal(rig_stats(rig).script_overruns, 1);
    errors_expected = 1;
}

TEST(state_goes_along_and_a_crossing_raises_only_zone_enter)
{
    start("for _, event in ipairs{'player_enter', 'player_leave', 'mobile_added', 'zone_enter'} do "
          "  worldring.on(event, function(e) if e.state.trail then "
          "    table.insert(e.state.trail, instance.zone) say(event, e.kind) end end) end");
    run(ann, "local w = instance:spawn('wolf', 124, 122)"
             "p.state.trail, p.state.friend, p.state.pet = {}, named('Bob'), w "
             "p.state.loop, p.state[p] = p.state, 'me'");
    run(ann, "named('wolf').state.trail = {'cub'} named('wolf'):move_to(140, 122)");
    rig_run(rig, 5 * SECOND_MS);
    bot_go(ann, 140, 120);
    bot_go(ann, 140, 140);
    bot_go(ann, 140, 120);
    assert_told("zone_enter creature;zone_enter player;zone_enter player;zone_enter player;");
    assert_runs(ann, "local s = p.state assert(table.concat(s.trail) == '131' and s.loop == s)"
                     "assert(s[p] == 'me' and s.friend == named('Bob') and not s.friend.remote)"
                     "assert(table.concat(s.pet.state.trail) == 'cub1')");
    assert_int_equal(rig_stats(rig).script_states_cut, 0);
}

TEST(what_a_state_cannot_take_along_is_logged_and_counted)
{
    start("");
    run(ann, "p.state.n, p.state.f = 1, print");
    bot_go(ann, 140, 120);
    assert_string_equal(rig->complaint,
                        "the state of 'Ann' crosses to another zone without a function");
    run(ann, "assert(p.state.n == 1 and not p.state.f) p.state.big = ('x'):rep(65536)");
    bot_go(ann, 116, 120);
    assert_non_null(strstr(rig->complaint, "over 64 KiB"));
    assert_runs(ann, "assert(next(p.state) == nil)");
    assert_int_equal(rig_stats(rig).script_states_cut, 2);
}

TEST(a_timer_stays_behind_and_still_reaches_the_player)
{
    start("");
    run(ann, "instance:after(5, function() say(instance.zone, p.remote, p.state) end)");
    bot_go(ann, 140, 120);
    rig_run(rig, 5 * SECOND_MS);
    assert_told("0 true nil;");
}

TEST(notices_that_still_wait_follow_the_player_over_the_border)
{
    rig->game.script_tick_instructions = rig->game.script_instructions = 100000;
    start("worldring.on('hurt', function(p, by, n) say(instance.zone, p.state.n, by.name, n) end)"
          "worldring.on('signal', function(p, n) say(instance.zone, p.state.n, n) end)");
    run(ann, "p.state.n = 7 "
             "instance:after(0, function() p:damage(2, named('Bob')) p:signal('k', 3) end)"
             "for i = 1, 100 do instance:after(0, function() for j = 1, 90000 do end end) end");
    bot_go(ann, 140, 120);
    assert_journal(rig, "");
    rig_run(rig, 10 * SECOND_MS);
    assert_told("1 7 Bob 2;1 7 3;");
}

TEST(an_item_over_a_border_takes_orders_and_signals)
{
    start("worldring.on('signal', function(item) say(item:get_field(40)) item:remove() end)");
    run(bob, "instance:drop('gem', 137, 120)");
    run(ann, "named('gem'):set_field(40, 'shiny') named('gem'):signal('vanish')");
    assert_told("shiny;");
    assert_int_equal(seen_count(ann, "gem"), 0);
}

TEST(a_zone_keeps_only_so_many_bytes_of_signals_waiting)
{
    rig->game.script_instructions = 20000000;
    rig->game.script_call_kib = 8192;
    start("");
    assert_runs(ann, "local data, sent = ('x'):rep(3900), 0 "
                     "while p:signal('k', data) do sent = sent + 1 end assert(sent // 100 == 10)");
    assert_int_equal(rig_stats(rig).script_events_dropped, 1);
    assert_runs(ann, "assert(p:signal('k'))");
}

TEST(a_state_is_lost_where_the_scripts_are_out_of_memory)
{
    rig->game.script_memory_mib = 4;
    start("worldring.on('message', 'hoard', function() local hoard = instance.state "
          "  for i = 1, 8 do hoard[#hoard + 1] = ('x'):rep(30000) end end)");
    if (shard_count == 1) return; /* A state then frees as much as it takes. */
    run(ann, "for y = 1, 2 do instance:spawn('wolf', 110, 120 + y).state.n = ('x'):rep(65000) end "
             "instance:after(20, function() for _, wolf in ipairs(p:near(20, 'creature')) do "
             "  wolf:move_to(140, wolf.y) end end)");
    while (script_send(bob, "hoard", "") == WR_OK) rig_run(rig, 100);
    errors_expected = 1;
    rig_run(rig, 40 * SECOND_MS);
    assert_non_null(strstr(rig->complaint, "without anything: the scripts there hold too much"));
    assert_int_equal(rig_stats(rig).script_states_cut, 1);
}

static unsigned choose_first(void)
{
    return bot_ask(ann, wr_choose(ann->client, wr_client_menu(ann->client)->id, 0),
                   WR_EVENT_OUTCOME);
}

TEST(an_open_menu_holds_a_player_in_its_zone)
{
    start("");
    run(ann, "p:menu('Well?', {{'Yes', function() say(instance.zone) end}})");
    bot_go(ann, 140, 120);
    assert_int_equal(choose_first(), WR_OK);
    assert_told("0;");
    assert_runs(ann, "assert(instance.zone == 1)");
}

TEST(a_creature_over_a_border_is_talked_to_in_its_own_zone)
{
    start("worldring.on('interact', 'merchant', function(m, p)"
          "  p:menu('Well?', {{'Buy', function() p:take_gold(1) say(m.remote, m.state.n) end}}) "
          "end)");
    run(bob, "instance:spawn('merchant', 128, 120).state.n = 7");
    bot_go(ann, 127, 120);
    uint64_t merchant = script_find(ann, "merchant");
    assert_int_equal(bot_ask(ann, wr_interact(ann->client, merchant), WR_EVENT_OUTCOME), WR_OK);
    assert_int_equal(choose_first(), WR_OK);
    assert_told("false 7;");
}

TEST(a_speaker_that_has_become_remote_can_still_be_answered)
{
    start("worldring.on('interact', 'merchant', function(m, p)"
          "  p:menu('Well?', {{'Bye', function() say(m.remote) end}}) m:move_to(133, 120) end)");
    run(ann, "instance:spawn('merchant', 122, 120)");
    uint64_t merchant = script_find(ann, "merchant");
    assert_int_equal(bot_ask(ann, wr_interact(ann->client, merchant), WR_EVENT_OUTCOME), WR_OK);
    rig_run(rig, 5 * SECOND_MS);
    bot_go(ann, 131, 120);
    assert_int_equal(choose_first(), WR_OK);
    assert_told("true;");
}

TEST(each_zone_starts_and_ticks_while_it_is_seen)
{
    start("worldring.on('instance_start', 'field', function() instance:set('z' .. instance.zone, 0)"
          "  instance:after(1, function() instance:set('t' .. instance.zone, true) end) end)"
          "worldring.on('instance_tick', 'field', function() local name = 'z' .. instance.zone "
          "  instance:set(name, instance:get(name) + 1) end)");
    rig_run(rig, 3 * SECOND_MS);
    assert_runs(
        ann, "for z = 0, 3 do assert(instance:get('z' .. z) > 1 and instance:get('t' .. z)) end");
}

static void count_row(void *count, const struct record *row)
{
    *(uint32_t *)count += row->kind == RECORD_NPC;
}

TEST(what_every_zone_does_once_for_the_map_is_done_once)
{
    start_in_town(
        "worldring.on('instance_start', 'field', function()"
        "  if instance:get('made') then return end "
        "  instance:set('made', true) instance:spawn_persistent('merchant', 140, 140) end)");
    fake_faults(rig->store)->commit_delay_ms = 200;
    enter();
    rig_run(rig, 2 * SECOND_MS);
    uint32_t stored = 0;
    rig_each_row(rig, (struct key){0}, count_row, &stored);
    assert_int_equal(stored, 1);
    assert_int_equal(seen_count(ann, "merchant"), 1);
}

TEST(a_variable_that_one_zone_sets_or_deletes_is_soon_seen_by_the_others)
{
    start("");
    run(ann, "instance:set('n', 1)");
    run(bob, "assert(instance:get('n') == 1) instance:set('n', 2)");
    run(ann, "assert(instance:get('n') == 2) instance:set('n', nil)");
    run(bob, "assert(instance:get('n') == nil)");
}

static void send_both(const char *kind)
{
    wr_game(ann->client, kind, "", 0);
    wr_game(bob->client, kind, "", 0);
}

static uint64_t gold_of_both(void)
{
    return wr_client_gold(ann->client, "bag") + wr_client_gold(bob->client, "bag");
}

TEST(a_prize_that_two_zones_reach_for_is_paid_once_each_time_it_is_put_up)
{
    start("worldring.on('message', 'grab', function(p) local prize = instance:get('prize')"
          "  if prize then instance:set('prize', nil) p:give_gold(prize) end end)");
    fake_faults(rig->store)->commit_delay_ms = 100;
    for (uint64_t round = 1; round <= 3; round++) {
        run(round % 2 ? ann : bob, "instance:set('prize', 100)");
        send_both("grab");
        rig_run(rig, SECOND_MS);
        assert_int_equal(gold_of_both(), 20 + 100 * round);
    }
}

TEST(a_tally_that_two_zones_keep_loses_no_update_that_was_stored)
{
    start("worldring.on('message', 'add', function(p)"
          "  instance:set('sum', (instance:get('sum') or 0) + 1) p:give_gold(1) end)");
    for (uint32_t i = 0; i < 100; i++) {
        fake_faults(rig->store)->commit_delay_ms = i * 7 % 60;
        fake_faults(rig->store)->read_delay_ms = i * 13 % 90;
        send_both("add");
        rig_run(rig, 100 + i % 3 * 50);
    }
    rig_run(rig, SECOND_MS);
    assert_in_range(gold_of_both() - 20, 50, 200);
    char body[64];
    snprintf(body, sizeof body, "assert(instance:get('sum') == %" PRIu64 ")", gold_of_both() - 20);
    assert_runs(ann, body);
    assert_runs(bob, body);
}

TEST(setting_a_variable_to_its_stale_value_is_never_taken_as_done)
{
    start("");
    run(ann, "instance:set('lit', false)");
    fake_faults(rig->store)->read_delay_ms = 2 * SECOND_MS;
    run(bob, "instance:set('lit', true)");
    assert_int_equal(script_run(ann, "instance:set('lit', false)"),
                     shard_count > 1 ? WR_BUSY : WR_OK);
    rig_run(rig, 5 * SECOND_MS);
    assert_runs(ann, "instance:set('lit', false)");
}

TEST(a_conflict_has_the_variables_read_again_before_any_word_of_the_write)
{
    start("worldring.on('message', 'write', function() instance:set('n', 1) end)");
    if (shard_count == 1) return; /* There is one copy of them. */
    struct realm *realm;
    session_of(bob, &realm);
    rig->shards[realm->shard].answers_held = true;
    wr_game(bob->client, "write", "", 0);
    settle();
    assert_int_equal(script_run(ann, "assert(not instance:get('n')) instance:set('n', 9)"),
                     WR_BUSY);
    settle();
    assert_runs(ann, "assert(instance:get('n') == 1)");
}

TEST(a_failed_read_of_the_variables_is_tried_again_while_handlers_go_on)
{
    start("");
    fake_faults(rig->store)->read_status = STORE_FAILED;
    run(bob, "instance:set('n', 1)");
    run(ann, "p:give_gold(1)");
    fake_faults(rig->store)->read_status = STORE_OK;
    rig_run(rig, SECOND_MS);
    assert_runs(ann, "assert(instance:get('n') == 1)");
}

#define ZONE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ZONE_TEST(the_instance_is_the_zone_and_owns_only_its_own_tiles),
        ZONE_TEST(a_remote_entity_shows_what_clients_see_and_nothing_private),
        ZONE_TEST(a_batch_that_involves_a_remote_entity_is_too_far),
        ZONE_TEST(the_owner_carries_out_orders_to_a_remote_player_in_turn),
        ZONE_TEST(the_owner_carries_out_orders_to_a_remote_creature),
        ZONE_TEST(a_bad_order_to_a_remote_entity_fails_where_it_is_given),
        ZONE_TEST(a_signal_is_handled_by_the_owner_with_a_copy_of_its_data),
        ZONE_TEST(handlers_that_answer_each_other_over_a_border_come_to_an_end),
        ZONE_TEST(a_handler_runs_out_of_instructions_before_it_floods_a_border),
        ZONE_TEST(state_goes_along_and_a_crossing_raises_only_zone_enter),
        ZONE_TEST(what_a_state_cannot_take_along_is_logged_and_counted),
        ZONE_TEST(a_timer_stays_behind_and_still_reaches_the_player),
        ZONE_TEST(notices_that_still_wait_follow_the_player_over_the_border),
        ZONE_TEST(an_item_over_a_border_takes_orders_and_signals),
        ZONE_TEST(a_zone_keeps_only_so_many_bytes_of_signals_waiting),
        ZONE_TEST(a_state_is_lost_where_the_scripts_are_out_of_memory),
        ZONE_TEST(an_open_menu_holds_a_player_in_its_zone),
        ZONE_TEST(a_creature_over_a_border_is_talked_to_in_its_own_zone),
        ZONE_TEST(a_speaker_that_has_become_remote_can_still_be_answered),
        ZONE_TEST(each_zone_starts_and_ticks_while_it_is_seen),
        ZONE_TEST(what_every_zone_does_once_for_the_map_is_done_once),
        ZONE_TEST(a_variable_that_one_zone_sets_or_deletes_is_soon_seen_by_the_others),
        ZONE_TEST(a_prize_that_two_zones_reach_for_is_paid_once_each_time_it_is_put_up),
        ZONE_TEST(a_tally_that_two_zones_keep_loses_no_update_that_was_stored),
        ZONE_TEST(setting_a_variable_to_its_stale_value_is_never_taken_as_done),
        ZONE_TEST(a_conflict_has_the_variables_read_again_before_any_word_of_the_write),
        ZONE_TEST(a_failed_read_of_the_variables_is_tried_again_while_handlers_go_on),
    };
    static const uint32_t shard_counts[] = {1, 2, 4};
    int failed = 0;
    for (size_t i = 0; i < COUNT_OF(shard_counts); i++) {
        shard_count = shard_counts[i];
        failed += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failed;
}
