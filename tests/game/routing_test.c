/* Portals, and which copy of a map they lead to. */
#include "core/base/id.h"
#include "tests/game/scene.h"

static uint32_t players_in(const struct rig *rig, uint64_t instance)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < rig->bots.count; i++) {
        const struct bot *bot = rig->bots.items[i];
        count += wr_client_state(bot->client) == WR_STATE_WORLD && bot_instance(bot) == instance;
    }
    return count;
}

TEST(every_standing_map_has_an_instance_at_start_up)
{
    struct rig *rig = scene_start();
    rig_run(rig, 50);
    /* town, duo, field, summit, nursery and lobby; not the arena or a private map. */
    assert_int_equal(rig_stats(rig).instances, 6);
    assert_int_equal(rig_stats(rig).copies, 6);
    rig_free(rig);
}

TEST(a_selected_character_lands_in_the_standing_town_on_the_shard_of_its_id)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    assert_at(ann, "town", 10, 10);
    assert_int_equal(bot_instance(ann), bot_instance(bob));
    assert_int_equal(rig_stats(rig).instances, 6);

    struct realm *realm;
    assert_int_equal(session_of(bob, &realm)->player.unit.instance->id, bot_instance(bob));
    assert_int_equal(realm->shard, id_shard(bot_instance(bob), rig->shard_count));
    assert_true(rig_net_stats(rig).handovers_in > 0);
    rig_free(rig);
}

TEST(a_portal_opens_a_private_instance_and_describes_it)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    uint64_t town = bot_instance(ann);
    assert_int_equal(bot_enter(ann, "dungeon"), WR_OK);

    const struct wr_map *map = wr_client_map(ann->client);
    assert_int_not_equal(map->instance, town);
    assert_int_equal(map->kind, WR_MAP_PRIVATE);
    assert_string_equal(map->title, "The Deep");
    assert_string_equal(map->description, "Dark.");
    assert_int_equal(map->arrival.z, -2 * TILE_UNITS);
    assert_at(ann, "dungeon", 5, 6);

    assert_int_equal(bot_enter(bob, "dungeon"), WR_OK);
    assert_int_not_equal(bot_instance(bob), bot_instance(ann));
    rig_free(rig);
}

TEST(each_failed_portal_check_has_its_own_result_and_moves_nobody)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    assert_int_equal(bot_enter(ann, "nowhere"), WR_MAP_NOT_FOUND);
    assert_int_equal(bot_enter(ann, "cellar"), WR_MAP_NOT_FOUND);
    assert_int_equal(bot_enter(ann, "summit"), WR_LEVEL_TOO_LOW);
    assert_int_equal(bot_enter(ann, "nursery"), WR_LEVEL_TOO_HIGH);
    bot_go(ann, 13, 10);
    assert_int_equal(bot_enter(ann, "dungeon"), WR_NOT_NEAR_PORTAL);
    assert_int_equal(bot_enter(ann, "summit"), WR_NOT_NEAR_PORTAL);
    assert_at(ann, "town", 13, 10);
    assert_int_equal(rig_stats(rig).copies, 6);

    bot_go(ann, 12, 10); /* Exactly at the radius. */
    assert_int_equal(bot_enter(ann, "dungeon"), WR_OK);
    rig_free(rig);
}

TEST(third_player_opens_a_second_town)
{
    struct rig *rig = scene_start();
    crowd_join(rig, 0, 3);
    struct bot **bots = rig->bots.items;
    for (int i = 0; i < 3; i++) assert_int_equal(bot_enter(bots[i], "duo"), WR_OK);
    assert_int_equal(players_in(rig, bot_instance(bots[0])), 2);
    assert_int_equal(players_in(rig, bot_instance(bots[2])), 1);
    assert_false(bot_sees(bots[2], bot_id(bots[0])));
    rig_free(rig);
}

TEST(a_newcomer_goes_to_the_least_populated_copy)
{
    struct rig *rig = scene_start();
    crowd_join(rig, 0, 5);
    struct bot **bots = rig->bots.items;
    for (int i = 0; i < 4; i++) bot_enter(bots[i], "duo");
    uint64_t second = bot_instance(bots[3]);
    for (int i = 1; i < 4; i++) bot_enter(bots[i], "town");
    bot_enter(bots[4], "duo");
    assert_int_equal(bot_instance(bots[4]), second);
    rig_free(rig);
}

/* Five characters whose next login is in the town for two, all in the lobby. */
static struct rig *five_at_the_gate(uint64_t characters[5])
{
    struct rig *rig = scene_start();
    crowd_join(rig, 0, 5);
    for (int i = 0; i < 5; i++) {
        bot_enter(rig->bots.items[i], "duo");
        bot_log_out(rig->bots.items[i]);
    }
    for (int i = 0; i < 5; i++) characters[i] = bot_enter_lobby(rig->bots.items[i]);
    *fake_faults(rig->store) = (struct fake_faults){.read_delay_ms = 500, .commit_delay_ms = 500};
    for (int i = 0; i < 5; i++) wr_select_character(rig->bots.items[i]->client, characters[i]);
    return rig;
}

TEST(five_who_load_slowly_at_once_fill_towns_of_two_exactly)
{
    uint64_t characters[5];
    struct rig *rig = five_at_the_gate(characters);
    uint32_t sizes[6] = {0};
    for (int i = 0; i < 5; i++) bot_await_arrival(rig->bots.items[i]);
    for (int i = 0; i < 5; i++) {
        assert_string_equal(bot_map(rig->bots.items[i]), "duo");
        sizes[players_in(rig, bot_instance(rig->bots.items[i]))]++;
    }
    assert_int_equal(sizes[2], 4);
    assert_int_equal(sizes[1], 1);
    rig_free(rig);
}

TEST(a_seat_abandoned_at_any_point_of_a_load_is_freed)
{
    for (uint64_t leave_ms = 100; leave_ms < 2200; leave_ms += 300) {
        uint64_t characters[5];
        struct rig *rig = five_at_the_gate(characters);
        struct bot **bots = rig->bots.items;
        rig_run(rig, leave_ms);
        bot_hang_up(bots[0]);
        for (int i = 1; i < 5; i++) bot_await_arrival(bots[i]);
        for (int i = 1; i < 5; i++) assert_in_range(players_in(rig, bot_instance(bots[i])), 1, 2);

        /* Three copies hold six: if the seat had leaked, the second newcomer would open a fourth.
         */
        rig_run(rig, 35 * SECOND_MS);
        bot_enter(bot_join(rig, "Fay"), "duo");
        bot_enter(bot_join(rig, "Gus"), "duo");
        assert_int_equal(rig_stats(rig).copies, 6 + 2);
        rig_free(rig);
    }
}

TEST(a_full_map_refuses_a_traveller_and_sends_a_login_to_the_default_map)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    assert_int_equal(bot_enter(ann, "lobby"), WR_OK);
    assert_int_equal(bot_enter(bob, "lobby"), WR_FULL);
    bot_log_out(ann);
    assert_int_equal(bot_enter(bob, "lobby"), WR_OK);
    bot_play(ann);
    assert_at(ann, "town", 10, 10);
    rig_free(rig);
}

TEST(the_limit_on_instances_refuses_a_new_copy)
{
    struct rig *rig = rig_new(SCENE);
    rig->shard_count = 1;
    rig->game.instances_per_core = 7;
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    assert_int_equal(bot_enter(ann, "dungeon"), WR_OK);
    assert_int_equal(bot_enter(bob, "dungeon"), WR_FULL);
    assert_int_equal(rig_stats(rig).copies_refused, 1);
    rig_free(rig);
}

TEST(floors_share_one_instance_id_and_see_nothing_of_each_other)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    bot_enter(ann, "dungeon");
    uint64_t run = bot_instance(ann), sword = bot_item(ann, 0);
    bot_drop(ann, sword);
    bot_enter(ann, "cellar");
    assert_int_equal(bot_instance(ann), run);
    assert_false(bot_sees(ann, sword));
    assert_int_equal(bot_pick_up(ann, sword), WR_NOT_FOUND);
    bot_enter(ann, "dungeon");
    assert_true(bot_sees(ann, sword));
    rig_free(rig);
}

TEST(new_instances_spread_over_the_shards)
{
    struct rig *rig = rig_new(SCENE);
    rig->shard_count = 4;
    rig_start(rig);
    crowd_join(rig, 0, 40);
    for (uint32_t i = 0; i < 40; i++) {
        bot_enter(rig->bots.items[i], "dungeon");
        rig_run(rig, SECOND_MS);
    }
    /* A shard is passed over only while it has the town's crowd. */
    for (uint32_t i = 0; i < 4; i++)
        assert_in_range(realm_stats(shard_realm(rig->shards[i].shard)).players, 7, 12);
    rig_free(rig);
}

TEST(a_portal_that_lands_on_a_portal_is_one_hop)
{
    /* clang-format off */
    struct rig *rig = rig_new(JSON({"default_map": "a", "maps": {
        "a": {"kind": "open", "width": 9, "height": 9, "portals": [
            {"to": "b", "x": 4, "y": 4, "arrival": {"x": 2, "y": 2}},
            {"to": "a", "x": 4, "y": 4, "arrival": {"x": 4, "y": 4}}]},
        "b": {"kind": "open", "width": 9, "height": 9, "portals": [
            {"to": "a", "x": 2, "y": 2, "arrival": {"x": 4, "y": 4}}]}}}));
    /* clang-format on */
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann");

    /* Repeats of a request that was meant for the place just left do nothing either. */
    for (int i = 0; i < 3; i++) wr_enter_map(ann->client, "a");
    rig_run(rig, SECOND_MS);
    assert_int_equal(ann->events[WR_EVENT_TRANSITION], 2);
    assert_at(ann, "a", 4, 4);

    bot_enter(ann, "b");
    rig_run(rig, SECOND_MS);
    assert_int_equal(ann->events[WR_EVENT_TRANSITION], 3);
    assert_at(ann, "b", 2, 2);
    assert_int_equal(bot_check(ann), 0);
    rig_free(rig);
}

TEST(requests_meant_for_the_last_instance_do_not_land_in_the_next)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    uint64_t sword = bot_item(ann, 0);
    wr_enter_map(ann->client, "field");
    ann->deaf = true;
    rig_run(rig, SECOND_MS);
    wr_walk(ann->client, 0);
    wr_enter_map(ann->client, "town");
    wr_drop(ann->client, sword);
    rig_run(rig, SECOND_MS);
    ann->deaf = false;

    assert_int_equal(bot_await(ann, WR_EVENT_OUTCOME), WR_STALE);
    rig_run(rig, SECOND_MS);
    assert_int_equal(bot_check(ann), 0);
    assert_at(ann, "field", 0, 0);
    assert_true(bot_carries(ann, sword));
    rig_free(rig);
}

TEST(a_transition_that_cannot_be_stored_is_refused_and_leaks_nothing)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    fake_faults(rig->store)->commit_status = STORE_DISK_FULL;
    assert_int_equal(bot_enter(ann, "dungeon"), WR_DISK_FULL);
    assert_int_equal(bot_enter(ann, "lobby"), WR_DISK_FULL);
    assert_at(ann, "town", 10, 10);
    assert_int_equal(rig_stats(rig).copies, 6);

    fake_faults(rig->store)->commit_status = STORE_OK;
    assert_int_equal(bot_enter(ann, "lobby"), WR_OK);
    rig_free(rig);
}

TEST(a_portal_works_only_inside_the_rectangle_that_clients_are_told)
{
    /* clang-format off */
    struct rig *rig = rig_new(JSON({"maps": {"a": {"kind": "open", "width": 40, "height": 40,
        "start": {"x": 20, "y": 2}, "portals": [{"to": "a", "x": 20, "y": 0, "radius": 21}]}}}));
    /* clang-format on */
    rig->world->maps->portals->tiles = (struct rect){-1, -2, 41, 2};
    rig_start(rig);
    struct bot *ann = bot_join(rig, "Ann");

    size_t count;
    const struct wr_portal *told = wr_client_portals(ann->client, &count);
    assert_true(rect_equal((struct rect){told->left, told->top, told->right, told->bottom},
                           (struct rect){-1, -2, 41, 2}));
    assert_int_equal(bot_enter(ann, "a"), WR_NOT_NEAR_PORTAL);
    bot_go(ann, 18, 1);
    assert_int_equal(bot_enter(ann, "a"), WR_OK);
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_standing_map_has_an_instance_at_start_up),
        cmocka_unit_test(a_selected_character_lands_in_the_standing_town_on_the_shard_of_its_id),
        cmocka_unit_test(a_portal_opens_a_private_instance_and_describes_it),
        cmocka_unit_test(each_failed_portal_check_has_its_own_result_and_moves_nobody),
        cmocka_unit_test(third_player_opens_a_second_town),
        cmocka_unit_test(a_newcomer_goes_to_the_least_populated_copy),
        cmocka_unit_test(five_who_load_slowly_at_once_fill_towns_of_two_exactly),
        cmocka_unit_test(a_seat_abandoned_at_any_point_of_a_load_is_freed),
        cmocka_unit_test(a_full_map_refuses_a_traveller_and_sends_a_login_to_the_default_map),
        cmocka_unit_test(the_limit_on_instances_refuses_a_new_copy),
        cmocka_unit_test(floors_share_one_instance_id_and_see_nothing_of_each_other),
        cmocka_unit_test(new_instances_spread_over_the_shards),
        cmocka_unit_test(a_portal_that_lands_on_a_portal_is_one_hop),
        cmocka_unit_test(requests_meant_for_the_last_instance_do_not_land_in_the_next),
        cmocka_unit_test(a_transition_that_cannot_be_stored_is_refused_and_leaks_nothing),
        cmocka_unit_test(a_portal_works_only_inside_the_rectangle_that_clients_are_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
