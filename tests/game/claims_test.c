/* Which server of a pool has a map, and what becomes of it when that server goes. */
#include "tests/game/bands.h"
#include "tests/rig/cluster.h"

enum { LEASE_MS = 8 * SECOND_MS };

static const char *const open_maps[] = {"field", "lobby", "nursery", "summit"};

struct pair {
    struct cluster *cluster;
    struct rig *east, *west; /* The first is the heir of `field`, and the second of `town`. */
};

static struct pair pair_start(void)
{
    struct cluster *cluster = cluster_new(SCENE, 2);
    cluster_start(cluster);
    return (struct pair){cluster, cluster->servers[0], cluster->servers[1]};
}

static void note_holder(void *context, const struct record *row)
{
    *(uint32_t *)context = row->claim.incarnation;
}

static uint32_t holder_of(struct rig *rig, const char *group, uint64_t owner)
{
    uint32_t holder = 0;
    rig_each_row(rig, key_claim(group, owner), note_holder, &holder);
    return holder;
}

static uint32_t open_maps_of(struct rig *server)
{
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(open_maps); i++)
        count += holder_of(server, open_maps[i], 0) == server->incarnation;
    return count;
}

static uint64_t account_of(const struct bot *bot)
{
    return wr_client_session(bot->client)->account;
}

static uint64_t drop_in(struct bot *bot, const char *map)
{
    uint64_t item = bot_item(bot, 0);
    assert_int_equal(bot_enter(bot, map), WR_OK);
    assert_int_equal(bot_drop(bot, item), WR_OK);
    return item;
}

static void come_back_on(struct bot *bot, struct rig *server)
{
    bot_hang_up(bot);
    bot->rig = server;
    bot_play(bot);
}

static void assert_recovers(struct bot *bot, uint64_t item)
{
    RIG_UNTIL(bot->rig, bot_sees(bot, item));
    assert_int_equal(bot_pick_up(bot, item), WR_OK);
    assert_int_equal(rig_find_item(bot->rig, item, NULL), 1);
}

static unsigned reset(struct bot *bot)
{
    return bot_ask(bot, wr_reset_map(bot->client, "dungeon"), WR_EVENT_OUTCOME);
}

TEST(a_server_on_its_own_stores_no_claim)
{
    struct rig *rig = scene_start();
    drop_in(bot_join(rig, "Ann"), "dungeon");
    assert_int_equal(fake_count(rig->store, key_claims()), 0);
    rig_free(rig);
}

TEST(open_maps_are_dealt_round_and_each_standing_copy_exists_once)
{
    struct pair pair = pair_start();
    assert_int_equal(open_maps_of(pair.east), 2);
    assert_int_equal(open_maps_of(pair.west), 2);
    assert_int_equal(rig_stats(pair.east).instances + rig_stats(pair.west).instances, 6);
    assert_int_equal(rig_stats(pair.east).claims + rig_stats(pair.west).claims, 6);
    cluster_free(pair.cluster);
}

TEST(a_login_server_has_no_map)
{
    struct cluster *cluster = cluster_new(SCENE, 2);
    cluster->servers[0]->role = ROLE_LOGIN;
    cluster_start(cluster);
    assert_int_equal(rig_stats(cluster->servers[0]).instances, 0);
    assert_int_equal(rig_stats(cluster->servers[1]).instances, 6);
    cluster_free(cluster);
}

TEST(a_newcomer_gets_its_share_of_the_open_maps_as_they_empty)
{
    struct cluster *cluster = cluster_new(SCENE, 2);
    struct rig *east = cluster->servers[0], *west = cluster->servers[1];
    rig_start(east);
    struct bot *ann = bot_join(east, "Ann");
    uint64_t sword = drop_in(ann, "lobby");
    rig_start(west);
    rig_run(east, 5 * SECOND_MS);
    assert_int_equal(open_maps_of(west), 1);
    assert_int_equal(holder_of(east, "lobby", 0), east->incarnation);

    bot_enter(ann, "town");
    rig_run(east, 3 * SECOND_MS);
    assert_int_equal(open_maps_of(west), 2);
    assert_int_equal(bot_enter(ann, "lobby"), WR_OK);
    assert_ptr_equal(ann->rig, west);
    assert_recovers(ann, sword);
    cluster_free(cluster);
}

TEST(a_map_that_its_heir_lacks_is_offered_only_once)
{
    struct cluster *cluster = cluster_new(SCENE, 2);
    struct rig *east = cluster->servers[0];
    rig_set_world(cluster->servers[1], JSON({
                      "default_map" : "town",
                      "maps" : {"town" : {"kind" : "town", "width" : 8, "height" : 8}}
                  }));
    rig_start(east);
    rig_run(east, SECOND_MS);
    cluster_start(cluster);
    rig_run(east, 10 * SECOND_MS);
    uint64_t taken = rig_stats(east).claims_taken;
    assert_int_equal(open_maps_of(east), 4);
    rig_run(east, MINUTE_MS);
    assert_int_equal(rig_stats(east).claims_taken, taken);
    cluster_free(cluster);
}

TEST(a_dead_servers_maps_are_taken_when_its_lease_ends_and_no_sooner)
{
    struct pair pair = pair_start();
    struct bot *ann = bot_join(pair.east, "Ann");
    uint64_t sword = drop_in(ann, "field");
    rig_crash(pair.east);
    rig_run(pair.west, LEASE_MS - 2 * SECOND_MS);
    assert_int_equal(open_maps_of(pair.west), 2);
    rig_run(pair.west, 4 * SECOND_MS);
    assert_int_equal(open_maps_of(pair.west), 4);
    assert_int_equal(rig_stats(pair.west).instances, 6);
    come_back_on(ann, pair.west);
    assert_recovers(ann, sword);
    cluster_free(pair.cluster);
}

TEST(a_paused_server_that_has_lost_its_map_can_write_nothing_there)
{
    struct pair pair = pair_start();
    struct bot *ann = bot_join(pair.east, "Ann"), *bob = bot_join(pair.west, "Bob");
    uint64_t sword = drop_in(ann, "field");
    pair.east->paused = true;
    cluster_beat(pair.cluster);
    wr_pick_up(ann->client, sword);
    assert_int_equal(bot_enter(bob, "field"), WR_OK);
    assert_int_equal(rig_stats(pair.west).claim_waits + rig_stats(pair.west).maps_elsewhere, 1);
    RIG_UNTIL(pair.west, bot_sees(bob, sword));

    pair.east->paused = false;
    RIG_UNTIL(pair.west, pair.cluster->fenced_stops == 1);
    assert_false(bot_carries(ann, sword));
    assert_recovers(bob, sword);
    cluster_free(pair.cluster);
}

TEST(a_party_that_enters_from_two_servers_at_once_meets_in_one_run)
{
    struct pair pair = pair_start();
    struct bot *ann = bot_join(pair.east, "Ann"), *bob = bot_join(pair.west, "Bob");
    band_recruit(ann, WR_PARTY, bob);
    fake_faults(pair.east->store)->commit_delay_ms = 50;
    fake_faults(pair.west->store)->commit_delay_ms = 50;
    wr_enter_map(ann->client, "dungeon");
    wr_enter_map(bob->client, "dungeon");
    RIG_UNTIL(pair.east, bot_sees(ann, bot_id(bob)) && bot_sees(bob, bot_id(ann)));
    assert_string_equal(bot_map(ann), "dungeon");
    assert_int_equal(fake_count(pair.east->store, key_runs_of("dungeon", band_of(ann, WR_PARTY))),
                     1);
    cluster_free(pair.cluster);
}

TEST(a_private_instance_is_found_on_the_server_that_has_it_until_it_expires)
{
    static const char *const maps[] = {"house", "dungeon"};
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        struct pair pair = pair_start();
        struct bot *ann = bot_join(pair.east, "Ann");
        uint64_t sword = drop_in(ann, maps[i]), instance = bot_instance(ann);
        bot_enter(ann, "town");
        bot_log_out(ann);
        come_back_on(ann, pair.west);
        assert_int_equal(bot_enter(ann, maps[i]), WR_OK);
        assert_ptr_equal(ann->rig, pair.east);
        assert_int_equal(bot_instance(ann), instance);
        assert_recovers(ann, sword);

        bot_enter(ann, "town");
        rig_run(pair.east, 16 * MINUTE_MS);
        assert_int_equal(holder_of(pair.east, maps[i], account_of(ann)), 0);
        cluster_free(pair.cluster);
    }
}

TEST(a_server_that_starts_leaves_the_runs_of_a_live_one_alone)
{
    struct pair pair = pair_start();
    struct bot *ann = bot_join(pair.east, "Ann"), *bob = bot_join(pair.east, "Bob");
    uint64_t sword = drop_in(ann, "dungeon"), other = drop_in(bob, "arena");
    rig_stop(pair.west);
    rig_start(pair.west);
    rig_run(pair.west, 20 * MINUTE_MS);
    assert_int_equal(rig_stats(pair.west).copies, rig_stats(pair.west).instances);
    assert_recovers(ann, sword);
    assert_recovers(bob, other);
    cluster_free(pair.cluster);
}

TEST(a_dead_servers_run_goes_on_elsewhere)
{
    struct pair pair = pair_start();
    struct bot *ann = bot_join(pair.east, "Ann");
    uint64_t sword = drop_in(ann, "dungeon"), run = bot_instance(ann);
    rig_crash(pair.east);
    rig_run(pair.west, 14 * MINUTE_MS);
    come_back_on(ann, pair.west);
    assert_int_equal(bot_enter(ann, "dungeon"), WR_OK);
    assert_int_equal(bot_instance(ann), run);
    assert_recovers(ann, sword);
    cluster_free(pair.cluster);
}

TEST(what_a_dead_server_leaves_expires_with_no_visitor)
{
    struct cluster *cluster = cluster_new(SCENE, 3);
    cluster_start(cluster);
    struct rig *doomed = cluster->servers[0], *survivor = cluster->servers[1];
    crowd_join(doomed, 0, 12);
    static const char *const maps[] = {"dungeon", "arena", "house"};
    uint64_t items[12];
    for (size_t i = 0; i < COUNT_OF(items); i++)
        items[i] = drop_in(doomed->bots.items[i], maps[i % 3]);
    rig_crash(doomed);
    rig_run(survivor, 16 * MINUTE_MS);
    for (size_t i = 0; i < COUNT_OF(items); i++)
        assert_int_equal(rig_find_item(survivor, items[i], NULL), i % 3 == 2);
    assert_int_equal(fake_count(survivor->store, key_runs()), 0);
    assert_int_equal(fake_count(survivor->store, key_claims()), 6);
    cluster_free(cluster);
}

TEST(a_reservation_waits_until_a_leaving_server_has_stored_everything)
{
    struct pair pair = pair_start();
    struct bot *ann = bot_join(pair.east, "Ann"), *bob = bot_join(pair.west, "Bob");
    uint64_t sword = bot_item(ann, 0);
    bot_enter(ann, "field");
    rig_run(pair.east, SECOND_MS);
    fake_faults(pair.east->store)->commit_delay_ms = 3 * SECOND_MS;
    wr_drop(ann->client, sword);
    rig_run(pair.east, 100);
    fake_faults(pair.east->store)->commit_delay_ms = 0;
    rig_begin_stop(pair.east);
    cluster_beat(pair.cluster);

    assert_int_equal(bot_enter(bob, "field"), WR_OK);
    assert_ptr_equal(bob->rig, pair.west);
    assert_true(cluster_leased(pair.cluster, pair.east->incarnation));
    assert_int_equal(rig_stats(pair.west).claim_waits, 1);
    assert_recovers(bob, sword);
    cluster_free(pair.cluster);
}

TEST(that_wait_is_bounded)
{
    struct pair pair = pair_start();
    struct bot *bob = bot_join(pair.west, "Bob");
    fake_faults(pair.east->store)->commit_delay_ms = 2 * MINUTE_MS;
    rig_begin_stop(pair.east);
    cluster_beat(pair.cluster);
    assert_int_equal(bot_enter(bob, "field"), WR_BUSY);
    assert_int_equal(rig_stats(pair.west).claim_waits_expired, 1);
    assert_int_equal(bot_enter(bob, "dungeon"), WR_OK);
    cluster_free(pair.cluster);
}

TEST(a_server_that_stops_gives_up_every_claim_and_keeps_every_run)
{
    struct pair pair = pair_start();
    struct bot *ann = bot_join(pair.east, "Ann"), *bob = bot_join(pair.east, "Bob");
    uint64_t sword = drop_in(ann, "dungeon");
    drop_in(bob, "house");
    rig_begin_stop(pair.east);
    RIG_UNTIL(pair.east, post_quiet(pair.east->post));
    assert_int_equal(rig_stats(pair.east).claims, 0);
    assert_int_equal(holder_of(pair.east, "house", account_of(bob)), 0);

    come_back_on(ann, pair.west);
    assert_int_equal(bot_enter(ann, "dungeon"), WR_OK);
    assert_recovers(ann, sword);
    cluster_free(pair.cluster);
}

TEST(a_reset_reaches_a_run_on_another_server_unless_someone_is_inside)
{
    struct pair pair = pair_start();
    struct bot *ann = bot_join(pair.east, "Ann"), *bob = bot_join(pair.west, "Bob");
    band_recruit(ann, WR_PARTY, bob);
    uint64_t sword = drop_in(ann, "dungeon"), run = bot_instance(ann);
    assert_int_equal(reset(bob), WR_BUSY);
    bot_enter(ann, "town");
    rig_run(pair.east, 100);
    assert_int_equal(reset(bob), WR_OK);

    assert_int_equal(bot_enter(ann, "dungeon"), WR_OK);
    assert_int_not_equal(bot_instance(ann), run);
    rig_run(pair.east, SECOND_MS);
    assert_int_equal(rig_find_item(pair.east, sword, NULL), 0);
    assert_int_equal(pair.east->complaints + pair.west->complaints, 0);
    cluster_free(pair.cluster);
}

TEST(a_store_that_fails_refuses_the_journey_and_leaves_no_claim_behind)
{
    struct pair pair = pair_start();
    struct bot *ann = bot_join(pair.east, "Ann");
    struct fake_faults *faults = fake_faults(pair.east->store);
    faults->commit_status = STORE_FAILED;
    assert_int_equal(bot_enter(ann, "house"), WR_STORE_FAILED);
    faults->commit_status = STORE_OK;
    assert_int_equal(bot_enter(ann, "house"), WR_OK);
    bot_enter(ann, "town");

    faults->commit_status = STORE_FAILED;
    rig_run(pair.east, 15 * SECOND_MS);
    assert_int_equal(holder_of(pair.east, "house", account_of(ann)), pair.east->incarnation);
    faults->commit_status = STORE_OK;
    rig_run(pair.east, 2 * SECOND_MS);
    assert_int_equal(holder_of(pair.east, "house", account_of(ann)), 0);
    cluster_free(pair.cluster);
}

TEST(a_damaged_claim_is_not_taken_for_a_free_one)
{
    struct pair pair = pair_start();
    struct bot *bob = bot_join(pair.west, "Bob");
    assert_true(fake_damage(pair.west->store, key_claim("field", 0)));
    assert_int_equal(bot_enter(bob, "field"), WR_DAMAGED);
    rig_run(pair.west, 10 * SECOND_MS);
    assert_int_equal(pair.west->complaints, 1);
    cluster_free(pair.cluster);
}

TEST(a_party_prefers_one_copy_of_a_town_while_it_has_room)
{
    struct rig *rig = scene_start();
    crowd_join(rig, 0, 5);
    struct bot **bots = rig->bots.items;
    for (int i = 0; i < 3; i++) bot_enter(bots[i], "duo");
    bot_enter(bots[1], "town");

    /* Each copy has one, and a stranger would go to the older. */
    band_recruit(bots[2], WR_PARTY, bots[3]);
    band_recruit(bots[2], WR_PARTY, bots[4]);
    bot_enter(bots[3], "duo");
    assert_int_equal(bot_instance(bots[3]), bot_instance(bots[2]));
    bot_enter(bots[4], "duo");
    assert_int_equal(bot_instance(bots[4]), bot_instance(bots[0]));
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_server_on_its_own_stores_no_claim),
        cmocka_unit_test(open_maps_are_dealt_round_and_each_standing_copy_exists_once),
        cmocka_unit_test(a_login_server_has_no_map),
        cmocka_unit_test(a_newcomer_gets_its_share_of_the_open_maps_as_they_empty),
        cmocka_unit_test(a_map_that_its_heir_lacks_is_offered_only_once),
        cmocka_unit_test(a_dead_servers_maps_are_taken_when_its_lease_ends_and_no_sooner),
        cmocka_unit_test(a_paused_server_that_has_lost_its_map_can_write_nothing_there),
        cmocka_unit_test(a_party_that_enters_from_two_servers_at_once_meets_in_one_run),
        cmocka_unit_test(a_private_instance_is_found_on_the_server_that_has_it_until_it_expires),
        cmocka_unit_test(a_server_that_starts_leaves_the_runs_of_a_live_one_alone),
        cmocka_unit_test(a_dead_servers_run_goes_on_elsewhere),
        cmocka_unit_test(what_a_dead_server_leaves_expires_with_no_visitor),
        cmocka_unit_test(a_reservation_waits_until_a_leaving_server_has_stored_everything),
        cmocka_unit_test(that_wait_is_bounded),
        cmocka_unit_test(a_server_that_stops_gives_up_every_claim_and_keeps_every_run),
        cmocka_unit_test(a_reset_reaches_a_run_on_another_server_unless_someone_is_inside),
        cmocka_unit_test(a_store_that_fails_refuses_the_journey_and_leaves_no_claim_behind),
        cmocka_unit_test(a_damaged_claim_is_not_taken_for_a_free_one),
        cmocka_unit_test(a_party_prefers_one_copy_of_a_town_while_it_has_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
