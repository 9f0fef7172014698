/* Spells, health, death, experience and loot. */
#include "tests/game/stage.h"

/* clang-format off */
static const char WORLD[] = JSON({
    "default_map": "field", "regeneration": 4, "loot_seconds": 20,
    "item_types": {"pelt": {"stack": 9}, "fang": {},
        "sword": {"slot": "hand", "power": 7}},
    "starting_items": [{"type": "sword"}],
    "spells": {
        "jab": {"damage": 10}, "dice": {"damage": [3, 5]},
        "slam": {"damage": 10, "cooldown_seconds": 3},
        "bolt": {"damage": 20, "range": 10, "cast_seconds": 1, "cooldown_seconds": 5},
        "hex": {"damage": 20, "range": 10, "cast_seconds": 1, "fragile": true, "while_moving": true},
        "arrow": {"damage": 30, "range": 30, "projectile_speed": 5},
        "blast": {"damage": 10, "range": 10, "radius": 3},
        "nova": {"target": "self", "damage": 10, "radius": 3},
        "mend": {"target": "friend", "healing": 15, "range": 10},
        "hymn": {"target": "self", "healing": 5, "radius": 5},
        "doom": {"damage": 1, "min_level": 2}, "taboo": {"damage": 1}, "bite": {"damage": 1}},
    "player_spells": ["jab", "dice", "slam", "bolt", "hex", "arrow", "blast", "nova", "mend", "hymn",
        "doom", "taboo"],
    "loot_tables": {
        "deer": [{"item": "pelt", "count": [2, 4]}, {"item": "fang", "chance": 0.25}, {"gold": 6}]},
    "creatures": {
        "post": {"health": 1000}, "golem": {"health": 1000, "armor": 12}, "clerk": {},
        "deer": {"health": 10, "experience": 30, "loot": "deer"},
        "ogre": {"health": 10, "experience": 500}},
    "levels": [{"health": 100}, {"experience": 50, "health": 120, "power": 2},
        {"experience": 100, "health": 150}, {"experience": 400, "health": 200}],
    "maps": {
        "field": {"kind": "open", "width": 64, "height": 64, "start": {"x": 10, "y": 10},
            "walls": [{"x": 10, "y": 13, "width": 3}]},
        "pit": {"kind": "open", "width": 64, "height": 64, "pvp": true, "revival_map": "field"}}
});
/* clang-format on */

struct fight {
    struct rig *rig;
    struct bot *ada, *bob;
    uint64_t post;      /* Beside them. */
    struct diary diary; /* Bob's. */
};

static uint64_t spawn(struct fight *fight, const char *type, int32_t tile_x, int32_t tile_y)
{
    return stage_spawn(fight->ada, "spawn", type, tile_x, tile_y);
}

static void start(struct fight *fight)
{
    fight->rig =
        stage_new(WORLD, "worldring.on('spell_cast', 'taboo', function() return false end)");
    rig_start(fight->rig);
    fight->ada = bot_join(fight->rig, "Ada");
    fight->bob = bot_join(fight->rig, "Bob");
    fight->post = spawn(fight, "post", 11, 10);
    diary_keep(&fight->diary, fight->bob, NOTE(CASTING) | NOTE(CAST_ENDED) | NOTE(HIT));
}

static uint32_t health(const struct bot *bot)
{
    return seen_health(bot, bot_id(bot));
}

/* Ada casts, and there is time for a spell without delay to land. */
static void hit(struct fight *fight, uint64_t target, const char *spell)
{
    assert_int_equal(stage_cast(fight->ada, target, spell), WR_OK);
    rig_run(fight->rig, 100);
}

static void enter_pit(struct fight *fight)
{
    stage_warp(fight->ada, "pit", 10, 10);
    stage_warp(fight->bob, "pit", 11, 10);
}

TEST(a_cast_is_refused_for_each_reason_in_the_protocols_order)
{
    struct fight fight;
    start(&fight);
    struct bot *ada = fight.ada;
    uint64_t hidden = spawn(&fight, "post", 11, 15), far = spawn(&fight, "post", 12, 40);
    uint64_t corpse = spawn(&fight, "ogre", 40, 40), clerk = spawn(&fight, "clerk", 40, 40);
    stage_order(ada, ENTITY " damage 10", corpse);
    stage_order(ada, "instance drop fang 10 10");
    rig_run(fight.rig, 100);

    assert_int_equal(stage_cast(ada, fight.post, "nonsense"), WR_NOT_FOUND);
    assert_int_equal(stage_cast(ada, fight.post, "bite"), WR_NOT_FOUND);
    assert_int_equal(stage_cast(ada, 0, "doom"), WR_LEVEL_TOO_LOW);
    assert_int_equal(stage_cast(ada, 0, "jab"), WR_NOT_FOUND);
    assert_int_equal(stage_cast(ada, seen_newest(ada, "fang"), "jab"), WR_NOT_FOUND);
    const uint64_t unfit[] = {corpse, clerk, bot_id(ada), bot_id(fight.bob)};
    for (size_t i = 0; i < COUNT_OF(unfit); i++)
        assert_int_equal(stage_cast(ada, unfit[i], "jab"), WR_BAD_TARGET);
    assert_int_equal(stage_cast(ada, fight.post, "mend"), WR_BAD_TARGET);
    assert_int_equal(stage_cast(ada, far, "bolt"), WR_TOO_FAR);
    assert_int_equal(stage_cast(ada, hidden, "bolt"), WR_OUT_OF_SIGHT);
    assert_int_equal(stage_cast(ada, far, "taboo"), WR_TOO_FAR);
    assert_int_equal(stage_cast(ada, fight.post, "taboo"), WR_NOT_ALLOWED);
    assert_int_equal(rig_stats(fight.rig).casts, 0);

    hit(&fight, fight.post, "slam");
    assert_int_equal(stage_cast(ada, 0, "slam"), WR_COOLING_DOWN);
    hit(&fight, fight.post, "bolt");
    assert_int_equal(stage_cast(ada, 0, "slam"), WR_BUSY);
    stage_order(ada, "me damage 100");
    assert_int_equal(stage_cast(ada, 0, "nonsense"), WR_DEAD);
    stage_free(fight.rig);
}

TEST(a_spell_lands_after_its_cast_time_and_cools_down_from_then)
{
    struct fight fight;
    start(&fight);
    stage_cast(fight.ada, fight.post, "bolt");
    rig_run(fight.rig, 950);
    assert_diary(&fight.diary, "bolt in 20; ");
    rig_run(fight.rig, 150);
    assert_diary(&fight.diary, "ok, flies 0; -20 to 980; ");
    assert_int_equal(seen_health(fight.bob, fight.post), 980);

    hit(&fight, fight.post, "slam");
    rig_run(fight.rig, 4600);
    assert_int_equal(stage_cast(fight.ada, fight.post, "bolt"), WR_COOLING_DOWN);
    rig_run(fight.rig, 300);
    assert_int_equal(stage_cast(fight.ada, fight.post, "bolt"), WR_OK);
    stage_free(fight.rig);
}

TEST(casting_stops_a_walker_and_walking_interrupts_it_at_no_cost)
{
    struct fight fight;
    start(&fight);
    wr_walk(fight.ada->client, 0);
    rig_run(fight.rig, 100);
    wr_walk(fight.ada->client, 1);
    hit(&fight, fight.post, "bolt");
    assert_int_equal(wr_view_self(fight.ada->client)->speed, 0);
    wr_stop(fight.ada->client);
    stage_order(fight.ada, "me damage 1");
    rig_run(fight.rig, 100);
    assert_diary(&fight.diary, "bolt in 20; -1 to 99; ");

    bot_go(fight.ada, 10, 10);
    rig_run(fight.rig, 2 * SECOND_MS);
    assert_diary(&fight.diary, "interrupted, flies 0; ");
    assert_int_equal(stage_cast(fight.ada, fight.post, "bolt"), WR_OK);
    stage_free(fight.rig);
}

TEST(a_blow_with_no_cast_time_lands_though_its_caster_walks_on_at_once)
{
    struct fight fight;
    start(&fight);
    wr_cast(fight.ada->client, fight.post, "jab");
    wr_walk(fight.ada->client, 0);
    rig_run(fight.rig, 200);
    assert_diary(&fight.diary, "jab in 0; -10 to 990; ");
    assert_int_not_equal(wr_view_self(fight.ada->client)->speed, 0);
    stage_free(fight.rig);
}

TEST(a_spell_may_allow_walking_and_be_broken_by_damage)
{
    struct fight fight;
    start(&fight);
    hit(&fight, fight.post, "hex");
    bot_go(fight.ada, 14, 10);
    rig_run(fight.rig, SECOND_MS);
    assert_diary(&fight.diary, "hex in 20; ok, flies 0; -20 to 980; ");
    hit(&fight, fight.post, "hex");
    stage_order(fight.ada, "me damage 1");
    rig_run(fight.rig, 2 * SECOND_MS);
    assert_diary(&fight.diary, "hex in 20; -1 to 99; interrupted, flies 0; ");
    stage_free(fight.rig);
}

TEST(the_target_is_checked_again_at_the_release)
{
    static const char *const cases[][2] = {
        {"place 40 10", "bolt in 20; too_far, flies 0; "},
        {"place 11 15", "bolt in 20; out_of_sight, flies 0; "},
        {"remove", "bolt in 20; not_found, flies 0; "},
        {"damage 1000", "bolt in 20; -1000 to 0; bad_target, flies 0; "},
    };
    struct fight fight;
    start(&fight);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t post = spawn(&fight, "post", 12, 10);
        hit(&fight, post, "bolt");
        stage_order(fight.ada, ENTITY " %s", post, cases[i][0]);
        rig_run(fight.rig, 2 * SECOND_MS);
        assert_diary(&fight.diary, cases[i][1]);
    }
    stage_free(fight.rig);
}

TEST(death_a_teleport_and_a_logout_each_interrupt_a_cast)
{
    struct fight fight;
    start(&fight);
    hit(&fight, fight.post, "bolt");
    stage_warp(fight.ada, "field", 10, 11);
    hit(&fight, fight.post, "bolt");
    bot_log_out(fight.ada);
    stage_cast(fight.bob, fight.post, "bolt");
    stage_order(fight.bob, "me damage 100");
    rig_run(fight.rig, 2 * SECOND_MS);
    assert_diary(&fight.diary,
                 "bolt in 20; interrupted, flies 0; bolt in 20; interrupted, flies 0; "
                 "bolt in 20; -100 to 0; interrupted, flies 0; ");
    stage_free(fight.rig);
}

TEST(a_projectile_flies_by_the_distance_and_lands_though_its_caster_has_left)
{
    struct fight fight;
    start(&fight);
    hit(&fight, spawn(&fight, "post", 20, 10), "arrow");
    bot_log_out(fight.ada);
    rig_run(fight.rig, 1700);
    assert_diary(&fight.diary, "arrow in 0; ok, flies 40; ");
    rig_run(fight.rig, 300);
    assert_diary(&fight.diary, "-30 to 970; ");
    stage_free(fight.rig);
}

TEST(a_projectile_misses_one_who_has_teleported_or_left_and_come_back)
{
    struct fight fight;
    start(&fight);
    enter_pit(&fight);
    stage_warp(fight.bob, "pit", 30, 10);
    hit(&fight, bot_id(fight.bob), "arrow");
    stage_warp(fight.bob, "pit", 31, 10);
    hit(&fight, bot_id(fight.bob), "arrow");
    bot_log_out(fight.bob);
    bot_play(fight.bob);
    rig_run(fight.rig, 6 * SECOND_MS);
    assert_int_equal(rig_stats(fight.rig).hits, 0);
    stage_free(fight.rig);
}

TEST(no_projectile_hangs_in_an_empty_instance)
{
    struct fight fight;
    start(&fight);
    bot_log_out(fight.bob);
    uint64_t post = spawn(&fight, "post", 30, 10);
    hit(&fight, post, "arrow");
    bot_log_out(fight.ada);
    rig_run(fight.rig, 10 * SECOND_MS);
    bot_play(fight.ada);
    rig_run(fight.rig, SECOND_MS);
    assert_int_equal(seen_health(fight.ada, post), 1000);
    stage_free(fight.rig);
}

TEST(an_area_spell_strikes_each_enemy_in_its_radius_and_in_sight_once)
{
    struct fight fight;
    start(&fight);
    uint64_t centre = spawn(&fight, "post", 11, 12), edge = spawn(&fight, "post", 14, 12),
             beyond = spawn(&fight, "post", 15, 12), hidden = spawn(&fight, "post", 11, 14);
    hit(&fight, centre, "blast");
    hit(&fight, 0, "nova");
    assert_int_equal(seen_health(fight.bob, centre), 980);
    assert_int_equal(seen_health(fight.bob, fight.post), 980);
    assert_int_equal(seen_health(fight.bob, edge), 990);
    assert_int_equal(seen_health(fight.bob, beyond) + seen_health(fight.bob, hidden), 2000);
    assert_int_equal(health(fight.ada) + health(fight.bob), 200);
    stage_free(fight.rig);
}

TEST(where_there_is_pvp_players_hurt_each_other_but_not_themselves)
{
    struct fight fight;
    start(&fight);
    enter_pit(&fight);
    hit(&fight, bot_id(fight.bob), "blast");
    hit(&fight, 0, "nova");
    assert_int_equal(health(fight.bob), 80);
    assert_int_equal(health(fight.ada), 100);
    assert_int_equal(stage_cast(fight.ada, bot_id(fight.ada), "jab"), WR_BAD_TARGET);
    stage_free(fight.rig);
}

TEST(healing_reaches_friends_stops_at_full_health_and_raises_nobody)
{
    struct fight fight;
    start(&fight);
    stage_order(fight.ada, "me damage 10");
    stage_order(fight.bob, "me damage 50");
    hit(&fight, fight.post, "jab");
    hit(&fight, 0, "mend");
    hit(&fight, bot_id(fight.bob), "mend");
    hit(&fight, 0, "hymn");
    assert_int_equal(health(fight.ada), 100);
    assert_int_equal(health(fight.bob), 70);
    assert_int_equal(seen_health(fight.bob, fight.post), 990);

    stage_order(fight.bob, "me damage 70");
    assert_int_equal(stage_cast(fight.ada, bot_id(fight.bob), "mend"), WR_BAD_TARGET);
    hit(&fight, 0, "hymn");
    assert_int_equal(health(fight.bob), 0);
    stage_free(fight.rig);
}

TEST(damage_is_the_roll_plus_power_less_armor_and_at_least_one)
{
    struct fight fight;
    start(&fight);
    unsigned rolled = 0;
    for (int i = 0; i < 30; i++) {
        uint32_t before = seen_health(fight.ada, fight.post);
        hit(&fight, fight.post, "dice");
        rolled |= 1U << (before - seen_health(fight.ada, fight.post));
    }
    assert_int_equal(rolled, 1 << 3 | 1 << 4 | 1 << 5);

    uint64_t golem = spawn(&fight, "golem", 11, 10);
    hit(&fight, golem, "jab");
    assert_int_equal(seen_health(fight.ada, golem), 999);
    bot_ask(fight.ada, wr_move_item(fight.ada->client, bot_item(fight.ada, 0), "equipment"),
            WR_EVENT_OUTCOME);
    stage_order(fight.ada, "me give_experience 50");
    hit(&fight, golem, "jab");
    assert_int_equal(seen_health(fight.ada, golem), 999 - (10 + 7 + 2 - 12));
    stage_free(fight.rig);
}

TEST(health_returns_five_seconds_after_the_last_blow_given_or_taken)
{
    struct fight fight;
    start(&fight);
    stage_order(fight.ada, "me damage 50");
    rig_run(fight.rig, 4 * SECOND_MS);
    hit(&fight, fight.post, "jab");
    rig_run(fight.rig, 4800);
    assert_int_equal(health(fight.ada), 50);
    RIG_UNTIL(fight.rig, health(fight.ada) == 54);
    rig_run(fight.rig, 3500);
    assert_int_equal(health(fight.ada), 66);
    rig_run(fight.rig, 20 * SECOND_MS);
    assert_int_equal(seen_health(fight.bob, bot_id(fight.ada)), 100);
    stage_free(fight.rig);
}

static void revive(struct bot *bot)
{
    uint32_t resets = bot->resets;
    assert_int_equal(bot_ask(bot, wr_revive(bot->client), WR_EVENT_OUTCOME), WR_OK);
    RIG_UNTIL(bot->rig, bot->resets > resets);
}

TEST(the_dead_lie_still_until_they_revive_even_across_a_crash)
{
    struct fight fight;
    start(&fight);
    struct bot *ada = fight.ada;
    enter_pit(&fight);
    assert_int_equal(bot_ask(ada, wr_revive(ada->client), WR_EVENT_OUTCOME), WR_NOT_ALLOWED);
    wr_walk(ada->client, 0);
    stage_order(ada, "me damage 100");
    rig_run(fight.rig, 100);
    assert_int_equal(stored_character(ada).health, 0);
    bot_go(ada, 30, 30);
    rig_run(fight.rig, 10 * SECOND_MS);
    assert_at(ada, "pit", 10, 10);
    assert_int_equal(seen_health(fight.bob, bot_id(ada)), 0);

    rig_crash(fight.rig);
    rig_start(fight.rig);
    bot_play(ada);
    assert_int_equal(health(ada), 0);
    revive(ada);
    assert_at(ada, "field", 10, 10);
    assert_int_equal(health(ada), 100);
    assert_int_equal(stored_character(ada).health, 100);
    stage_free(fight.rig);
}

TEST(a_revival_on_the_same_map_is_seen_and_one_that_cannot_be_stored_changes_nothing)
{
    struct fight fight;
    start(&fight);
    struct bot *ada = fight.ada;
    stage_warp(ada, "field", 20, 20);
    stage_order(ada, "me damage 100");
    rig_run(fight.rig, 100);
    fake_faults(fight.rig->store)->commit_status = STORE_FAILED;
    assert_int_equal(bot_ask(ada, wr_revive(ada->client), WR_EVENT_TRANSITION), WR_STORE_FAILED);
    rig_run(fight.rig, 100);
    assert_int_equal(health(ada), 0);

    fake_faults(fight.rig->store)->commit_status = STORE_OK;
    revive(ada);
    assert_int_equal(bot_check(fight.bob), 0);
    assert_int_equal(seen_health(fight.bob, bot_id(ada)), 100);
    assert_tile(seen_tile(fight.bob, bot_id(ada)), 10, 10);
    stage_free(fight.rig);
}

TEST(the_last_blow_earns_the_experience_and_a_level_survives_a_crash)
{
    struct fight fight;
    start(&fight);
    struct bot *ada = fight.ada;
    struct diary diary;
    diary_keep(&diary, ada, NOTE(PROGRESS));
    stage_order(ada, "me damage 30");
    for (int i = 0; i < 2; i++) {
        uint64_t deer = spawn(&fight, "deer", 11, 10);
        stage_cast(fight.bob, deer, "dice");
        hit(&fight, deer, "jab");
    }
    assert_diary(&diary, "level 1, 30 of 50; level 2, 60 of 100; ");
    assert_int_equal(wr_client_progress(fight.bob->client)->experience, 0);
    assert_int_equal(wr_view_find(fight.bob->client, bot_id(ada))->level, 2);
    assert_int_equal(health(ada), 120);

    rig_crash(fight.rig);
    rig_start(fight.rig);
    bot_play(ada);
    hit(&fight, spawn(&fight, "ogre", 11, 10), "jab");
    assert_diary(&diary, "level 2, 60 of 100; level 4, 560 of 0; ");

    stage_order(ada, "me give_experience 1");
    stage_order(ada, "me damage 30");
    rig_stop(fight.rig);
    rig_start(fight.rig);
    bot_play(ada);
    assert_diary(&diary, "level 4, 561 of 0; level 4, 561 of 0; ");
    assert_int_equal(health(ada), 170);
    stage_free(fight.rig);
}

TEST(loot_falls_by_its_table_pays_the_killer_and_decays)
{
    enum { KILLS = 60 };
    struct fight fight;
    start(&fight);
    for (int i = 0; i < KILLS; i++) {
        hit(&fight, spawn(&fight, "deer", 11, 10), "jab");
        uint64_t pelt = seen_newest(fight.bob, "pelt");
        assert_in_range(wr_view_find(fight.bob->client, pelt)->count, 2, 4);
        assert_int_equal(rig_find_item(fight.rig, pelt, NULL), 1);
    }
    assert_int_equal(seen_count(fight.bob, "pelt"), KILLS);
    assert_in_range(seen_count(fight.bob, "fang"), 5, 27);
    assert_int_equal(wr_client_gold(fight.ada->client, "bag"), 6 * KILLS);

    uint64_t kept = seen_newest(fight.bob, "pelt");
    assert_int_equal(bot_pick_up(fight.bob, kept), WR_OK);
    assert_int_equal(bot_drop(fight.bob, kept), WR_OK);
    rig_run(fight.rig, 22 * SECOND_MS);
    assert_int_equal(seen_count(fight.bob, "pelt") + seen_count(fight.bob, "fang"), 1);
    assert_int_equal(rig_find_item(fight.rig, kept, NULL), 1);
    stage_free(fight.rig);
}

TEST(loot_that_cannot_be_stored_never_appears_and_a_full_sector_still_pays_gold)
{
    struct rig *rig = stage_new(WORLD, "");
    rig->game.sector_items = 1;
    rig_start(rig);
    struct fight fight = {.rig = rig, .ada = bot_join(rig, "Ada")};
    fake_faults(rig->store)->commit_status = STORE_FAILED;
    hit(&fight, spawn(&fight, "deer", 11, 10), "jab");
    assert_int_equal(seen_count(fight.ada, "pelt") + wr_client_gold(fight.ada->client, "bag"), 0);

    fake_faults(rig->store)->commit_status = STORE_OK;
    for (int i = 0; i < 70; i++) hit(&fight, spawn(&fight, "deer", 11, 10), "jab");
    assert_int_equal(seen_count(fight.ada, "pelt") + seen_count(fight.ada, "fang"), 1 + 64);
    assert_int_equal(wr_client_gold(fight.ada->client, "bag"), 70 * 6);
    stage_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cast_is_refused_for_each_reason_in_the_protocols_order),
        cmocka_unit_test(a_spell_lands_after_its_cast_time_and_cools_down_from_then),
        cmocka_unit_test(casting_stops_a_walker_and_walking_interrupts_it_at_no_cost),
        cmocka_unit_test(a_blow_with_no_cast_time_lands_though_its_caster_walks_on_at_once),
        cmocka_unit_test(a_spell_may_allow_walking_and_be_broken_by_damage),
        cmocka_unit_test(the_target_is_checked_again_at_the_release),
        cmocka_unit_test(death_a_teleport_and_a_logout_each_interrupt_a_cast),
        cmocka_unit_test(a_projectile_flies_by_the_distance_and_lands_though_its_caster_has_left),
        cmocka_unit_test(a_projectile_misses_one_who_has_teleported_or_left_and_come_back),
        cmocka_unit_test(no_projectile_hangs_in_an_empty_instance),
        cmocka_unit_test(an_area_spell_strikes_each_enemy_in_its_radius_and_in_sight_once),
        cmocka_unit_test(where_there_is_pvp_players_hurt_each_other_but_not_themselves),
        cmocka_unit_test(healing_reaches_friends_stops_at_full_health_and_raises_nobody),
        cmocka_unit_test(damage_is_the_roll_plus_power_less_armor_and_at_least_one),
        cmocka_unit_test(health_returns_five_seconds_after_the_last_blow_given_or_taken),
        cmocka_unit_test(the_dead_lie_still_until_they_revive_even_across_a_crash),
        cmocka_unit_test(
            a_revival_on_the_same_map_is_seen_and_one_that_cannot_be_stored_changes_nothing),
        cmocka_unit_test(the_last_blow_earns_the_experience_and_a_level_survives_a_crash),
        cmocka_unit_test(loot_falls_by_its_table_pays_the_killer_and_decays),
        cmocka_unit_test(
            loot_that_cannot_be_stored_never_appears_and_a_full_sector_still_pays_gold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
