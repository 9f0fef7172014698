/* Chat, parties and guilds across the servers of a pool. */
#include "tests/game/bands.h"
#include "tests/game/fleet.h"
#include "tests/game/talk.h"

/* A party of Ann and Bob, who are on the first server, and Cy and Di, on the second. The first has
 * the field, and the second the lobby. */
static struct fleet fleet;
static struct bot *ann, *bob, *cy, *di;

static struct bot *join_on(const char *name, struct rig *game)
{
    struct bot *bot = bot_new(fleet.login, name);
    talk_listen(bot);
    fleet_play_on(fleet, bot, game);
    return bot;
}

static int set_up(void **state __attribute__((unused)))
{
    fleet = fleet_new(2);
    for (int i = 0; i < 2; i++) talk_freely(fleet.games[i]);
    cluster_start(fleet.cluster);
    rig_run(fleet.login, 3 * CLUSTER_BEAT_MS);
    ann = join_on("Ann", fleet.games[0]), bob = join_on("Bob", fleet.games[0]);
    cy = join_on("Cy", fleet.games[1]), di = join_on("Di", fleet.games[1]);
    band_recruit(ann, WR_PARTY, bob);
    band_recruit(ann, WR_PARTY, cy);
    band_recruit(ann, WR_PARTY, di);
    return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
    cluster_free(fleet.cluster);
    talk_forget();
    return 0;
}

TEST(every_channel_but_say_crosses_servers)
{
    talk_say(ann, WR_CHANNEL_SAY, "s");
    talk_say(ann, WR_CHANNEL_PARTY, "p");
    talk_say(ann, WR_CHANNEL_GLOBAL, "g");
    assert_int_equal(talk_whisper(ann, "Cy", "w"), WR_OK);
    assert_heard(cy, "party Ann: p; global Ann: g; whisper Ann: w; ");
    assert_roster(di, WR_PARTY, "Ann:3 Bob:1 Cy:1 Di:1 ");
}

TEST(a_line_that_follows_its_hearer_to_another_server_is_not_repeated_however_late)
{
    switchboard_delay(fleet.games[1]->link, 40 * SECOND_MS, 40 * SECOND_MS);
    talk_say(di, WR_CHANNEL_GLOBAL, "g");
    assert_heard(cy, "global Di: g; ");
    assert_int_equal(bot_enter(cy, "field"), WR_OK);
    assert_ptr_equal(cy->rig, fleet.games[0]);
    rig_run(fleet.login, 41 * SECOND_MS);
    assert_heard(ann, "global Di: g; ");
    assert_heard(cy, "");
}

static void count_for(uint32_t ms, struct bot *const *speakers)
{
    for (uint32_t slice = 0; slice < ms / SLICE_MS; slice++) {
        for (struct bot *const *each = speakers; slice % 4 == 0 && *each; each++)
            talk_count(*each, WR_CHANNEL_PARTY);
        rig_run(fleet.login, SLICE_MS);
    }
}

TEST(c5_members_get_each_line_once_and_in_order_and_the_kicked_gets_no_more)
{
    switchboard_delay(fleet.games[0]->link, 0, 40);
    switchboard_delay(fleet.games[1]->link, 100, 300);
    struct bot *const speakers[] = {ann, cy, NULL};
    count_for(SECOND_MS, speakers);
    wr_enter_map(cy->client, "field");
    count_for(SECOND_MS, speakers);
    assert_ptr_equal(cy->rig, fleet.games[0]);

    /* What was sent to a connection that then broke is not sent again, so nothing is on its way. */
    rig_run(fleet.login, SECOND_MS);
    bot_hang_up(bob);
    count_for(SECOND_MS, speakers);
    assert_int_equal(bot_resume(bob), WR_OK);
    count_for(SECOND_MS, speakers);
    rig_run(fleet.login, SECOND_MS);
    for (size_t i = 0; speakers[i]; i++) talk_assert_counted(di, speakers[i], 150);

    uint32_t heard = di->events[WR_EVENT_CHAT];
    assert_int_equal(
        bot_ask(ann, wr_band_kick(ann->client, WR_PARTY, bot_id(di)), WR_EVENT_OUTCOME), WR_OK);
    count_for(SECOND_MS, speakers);
    rig_run(fleet.login, SECOND_MS);
    assert_int_equal(di->events[WR_EVENT_CHAT], heard);
    assert_int_equal(talk_say(di, WR_CHANNEL_PARTY, "hello?"), WR_NOT_MEMBER);
    struct bot *const members[] = {ann, bob, cy};
    for (size_t i = 0; i < COUNT_OF(members); i++)
        for (size_t j = 0; speakers[j]; j++) talk_assert_counted(members[i], speakers[j], 200);
}

TEST(a_kick_during_an_outage_keeps_the_dungeon_and_later_lines_from_the_kicked)
{
    assert_int_equal(bot_enter(di, "dungeon"), WR_OK);
    uint64_t run = bot_instance(di);
    assert_int_equal(bot_enter(di, "town"), WR_OK);
    switchboard_set_down(fleet.cluster->board, true);
    assert_int_equal(BAND_ASK(ann, kick, WR_PARTY, bot_id(cy)), WR_OK);
    assert_int_equal(BAND_ASK(ann, kick, WR_PARTY, bot_id(di)), WR_OK);
    assert_int_equal(bot_enter(cy, "dungeon"), WR_OK);
    assert_int_not_equal(bot_instance(cy), run);

    assert_int_not_equal(band_of(di, WR_PARTY), 0);
    fake_faults(di->rig->store)->read_delay_ms = 500;
    switchboard_set_down(fleet.cluster->board, false);
    assert_int_equal(talk_say(ann, WR_CHANNEL_PARTY, "secret"), WR_OK);
    assert_heard(di, "");
    assert_int_equal(rig_stats(di->rig).lines_withheld, 1);
    rig_run(fleet.login, 2 * SECOND_MS);
    assert_int_equal(band_of(di, WR_PARTY), 0);
}

TEST(without_the_bus_lines_stay_on_their_server_and_chat_recovers_by_itself)
{
    switchboard_set_down(fleet.cluster->board, true);
    rig_run(fleet.login, SECOND_MS);
    assert_int_equal(talk_say(ann, WR_CHANNEL_PARTY, "near"), WR_OK);
    assert_int_equal(talk_whisper(ann, "Cy", "far"), WR_BUSY);
    assert_int_equal(BAND_ASK(ann, found, WR_GUILD, "Owls"), WR_OK);
    assert_int_equal(BAND_ASK(ann, invite, WR_GUILD, "Cy"), WR_BUSY);
    band_recruit(ann, WR_GUILD, bob);
    assert_heard(bob, "party Ann: near; ");
    switchboard_set_down(fleet.cluster->board, false);
    assert_int_equal(talk_say(ann, WR_CHANNEL_PARTY, "back"), WR_OK);
    assert_heard(cy, "party Ann: back; ");
}

TEST(changes_made_on_two_servers_at_once_are_both_kept)
{
    for (int i = 0; i < 2; i++) fake_faults(fleet.games[i]->store)->commit_delay_ms = 50;
    wr_band_leave(ann->client, WR_PARTY);
    assert_int_equal(BAND_ASK(cy, leave, WR_PARTY), WR_OK);
    assert_int_equal(rig_stats(ann->rig).band_conflicts + rig_stats(cy->rig).band_conflicts, 1);
    assert_roster(bob, WR_PARTY, "Bob:3 Di:1 ");
    assert_roster(di, WR_PARTY, "Bob:3 Di:1 ");
}

TEST(a_handoff_does_not_show_in_presence_and_a_dead_servers_members_go_offline)
{
    uint32_t changes = bob->events[WR_EVENT_MEMBER];
    assert_int_equal(bot_enter(cy, "field"), WR_OK);
    rig_run(fleet.login, 4 * SECOND_MS);
    assert_int_equal(bob->events[WR_EVENT_MEMBER], changes);
    rig_crash(fleet.games[1]);
    rig_run(fleet.login, fleet.cluster->lease_ms + 2 * CLUSTER_BEAT_MS);
    assert_roster(bob, WR_PARTY, "Ann:3 Bob:1 Cy:1 Di:1- ");
    assert_roster(cy, WR_PARTY, "Ann:3 Bob:1 Cy:1 Di:1- ");
}

#define FAR_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAR_TEST(every_channel_but_say_crosses_servers),
        FAR_TEST(a_line_that_follows_its_hearer_to_another_server_is_not_repeated_however_late),
        FAR_TEST(c5_members_get_each_line_once_and_in_order_and_the_kicked_gets_no_more),
        FAR_TEST(a_kick_during_an_outage_keeps_the_dungeon_and_later_lines_from_the_kicked),
        FAR_TEST(without_the_bus_lines_stay_on_their_server_and_chat_recovers_by_itself),
        FAR_TEST(changes_made_on_two_servers_at_once_are_both_kept),
        FAR_TEST(a_handoff_does_not_show_in_presence_and_a_dead_servers_members_go_offline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
