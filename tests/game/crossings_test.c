/* Rare turns of events in a pool, most of them while a player is on its way into a server. */
#include "core/band/band.h"
#include "core/session/flow.h"
#include "tests/game/bands.h"
#include "tests/game/fleet.h"
#include "tests/game/talk.h"

enum { SLOW_MS = 1000 };

/* The field is on the server `far`. */
static struct fleet fleet;
static struct rig *far, *near;

static int set_up(void **state __attribute__((unused)))
{
    fleet = fleet_new(2);
    far = fleet.games[0], near = fleet.games[1];
    talk_freely(near);
    return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
    cluster_free(fleet.cluster);
    talk_forget();
    return 0;
}

static void start(void)
{
    cluster_start(fleet.cluster);
    rig_run(fleet.login, 3 * CLUSTER_BEAT_MS);
}

static struct bot *join_on(const char *name, struct rig *game)
{
    struct bot *bot = bot_new(fleet.login, name);
    talk_listen(bot);
    fleet_play_on(fleet, bot, game);
    return bot;
}

/* The bot has just logged in. Runs until all its rows are read, and keeps it waiting there. */
static void hold_at_the_door(const struct bot *bot)
{
    fake_faults(bot->rig->store)->commit_delay_ms = SLOW_MS;
    rig_run(bot->rig, SLOW_MS / 5);
    fake_faults(bot->rig->store)->commit_delay_ms = 0;
    assert_int_not_equal(wr_client_state(bot->client), WR_STATE_WORLD);
}

static void set_out_for_the_field(struct bot *bot)
{
    assert_int_equal(bot_ask(bot, wr_enter_map(bot->client, "field"), WR_EVENT_LOGGED_IN), WR_OK);
    assert_ptr_equal(bot->rig, far);
    hold_at_the_door(bot);
}

TEST(one_who_resumes_in_the_middle_of_a_handoff_hears_each_line_once)
{
    start();
    struct bot *ann = join_on("Ann", near), *bob = join_on("Bob", near);
    talk_say(ann, WR_CHANNEL_GLOBAL, "before");
    assert_heard(bob, "global Ann: before; ");
    set_out_for_the_field(bob);
    bot_hang_up(bob);
    talk_say(ann, WR_CHANNEL_GLOBAL, "meanwhile");
    rig_run(far, 2 * SLOW_MS);
    assert_int_equal(bot_resume(bob), WR_OK);
    assert_heard(bob, "global Ann: meanwhile; ");
}

TEST(an_outage_from_before_a_handoff_costs_no_line)
{
    start();
    struct bot *ann = join_on("Ann", near), *bob = join_on("Bob", near), *cy = join_on("Cy", near);
    band_recruit(ann, WR_PARTY, bob);
    band_recruit(ann, WR_PARTY, cy);
    switchboard_set_down(fleet.cluster->board, true);
    rig_run(far, SECOND_MS);
    switchboard_set_down(fleet.cluster->board, false);
    rig_run(far, 3 * SECOND_MS);

    set_out_for_the_field(bob);
    assert_int_equal(BAND_ASK(cy, leave, WR_PARTY), WR_OK);
    talk_say(ann, WR_CHANNEL_PARTY, "just us");
    bot_await_arrival(bob);
    assert_heard(bob, "party Ann: just us; ");
}

TEST(one_who_is_kicked_while_it_logs_in_hears_no_more)
{
    start();
    struct bot *ann = join_on("Ann", near), *bob = join_on("Bob", near);
    uint64_t character = bot_id(bob);
    band_recruit(ann, WR_PARTY, bob);
    bot_log_out(bob);
    struct wr_handoff handoff = fleet_take_token_for(fleet, bob, far);
    assert_int_equal(bot_redeem(bob, far, &handoff), WR_OK);
    hold_at_the_door(bob);

    assert_int_equal(BAND_ASK(ann, kick, WR_PARTY, character), WR_OK);
    fake_faults(far->store)->read_delay_ms = SLOW_MS;
    RIG_UNTIL(far, wr_client_state(bob->client) == WR_STATE_WORLD);
    assert_int_equal(talk_say(ann, WR_CHANNEL_PARTY, "secret"), WR_OK);
    assert_heard(bob, "");
}

/* The next server might have read its memberships already. */
TEST(nobody_joins_a_band_once_its_handoff_is_being_stored)
{
    start();
    struct bot *ann = join_on("Ann", near);
    fake_faults(near->store)->commit_delay_ms = SLOW_MS;
    wr_enter_map(ann->client, "field");
    rig_run(near, SLOW_MS / 2);
    wr_band_found(ann->client, WR_GUILD, "Latecomers");
    bot_await(ann, WR_EVENT_TRANSITION);
    rig_run(near, 2 * SLOW_MS);
    assert_ptr_equal(ann->rig, far);
    assert_int_equal(fake_count(far->store, key_memberships_of(bot_id(ann))), 0);
    assert_int_equal(ann->results[WR_EVENT_OUTCOME], WR_BUSY);
}

TEST(standing_copies_leave_room_for_a_town)
{
    for (int i = 0; i < 2; i++)
        fleet.games[i]->shard_count = fleet.games[i]->game.instances_per_core = 1;
    start();
    assert_string_equal(bot_map(join_on("Ann", far)), "town");
    assert_string_equal(bot_map(join_on("Bob", near)), "town");
}

/* It takes the address sanitizer to see a fault. */
TEST(a_server_is_freed_with_a_band_and_a_session_due_together)
{
    near->shard_count = 1;
    start();
    struct bot *ann = join_on("Ann", near);
    assert_int_equal(BAND_ASK(ann, found, WR_PARTY, ""), WR_OK);
    struct realm *realm = shard_realm(near->shards[0].shard);
    struct band *band = table_get(&realm->bands, band_of(ann, WR_PARTY));
    struct session *session = hearing_find(realm, bot_id(ann));
    wheel_arm(&realm->wheel, &session->timer, band->check.due_ms);
    assert_ptr_equal(band->check.link.next, &session->timer.link);
    rig_crash(near);
}

#define CROSSING_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CROSSING_TEST(one_who_resumes_in_the_middle_of_a_handoff_hears_each_line_once),
        CROSSING_TEST(an_outage_from_before_a_handoff_costs_no_line),
        CROSSING_TEST(one_who_is_kicked_while_it_logs_in_hears_no_more),
        CROSSING_TEST(nobody_joins_a_band_once_its_handoff_is_being_stored),
        CROSSING_TEST(standing_copies_leave_room_for_a_town),
        CROSSING_TEST(a_server_is_freed_with_a_band_and_a_session_due_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
