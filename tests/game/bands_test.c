/* Parties and guilds on one server. */
#include "tests/game/bands.h"
#include "tests/game/script_scene.h"

enum { OFFLINE_SHOWS_MS = 3 * SECOND_MS };

static struct rig *rig;
static struct bot *ann, *bob, *cy;

static int set_up(void **state __attribute__((unused)))
{
    rig = rig_new(SCENE);
    rig->game.party_members = 3;
    rig_start(rig);
    ann = bot_join(rig, "Ann"), bob = bot_join(rig, "Bob"), cy = bot_join(rig, "Cy");
    return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
    rig_free(rig);
    return 0;
}

static void found_owls(void)
{
    assert_int_equal(BAND_ASK(ann, found, WR_GUILD, "Owls"), WR_OK);
    band_recruit(ann, WR_GUILD, bob);
    band_recruit(ann, WR_GUILD, cy);
}

static void crash_and_return(void)
{
    rig_crash(rig);
    rig->shard_count = rig->shard_count % 3 + 1;
    rig_start(rig);
    for (uint32_t i = 0; i < rig->bots.count; i++) {
        bot_hang_up(rig->bots.items[i]);
        rig->bots.items[i]->shard = 0;
        bot_play(rig->bots.items[i]);
    }
    rig_run(rig, SECOND_MS);
}

static uint64_t visit(struct bot *bot)
{
    assert_int_equal(bot_enter(bot, "dungeon"), WR_OK);
    uint64_t run = bot_instance(bot);
    assert_int_equal(bot_enter(bot, "town"), WR_OK);
    return run;
}

TEST(an_invitation_founds_a_party_and_reaches_any_map)
{
    bot_enter(bob, "field");
    band_recruit(ann, WR_PARTY, bob);
    assert_roster(ann, WR_PARTY, "Ann:3 Bob:1 ");
    assert_roster(bob, WR_PARTY, "Ann:3 Bob:1 ");
    assert_int_equal(cy->events[WR_EVENT_INVITED] + band_of(cy, WR_PARTY), 0);
    assert_int_equal(band_of(ann, WR_GUILD), 0);
}

TEST(an_invitation_says_why_it_cannot_be_made)
{
    struct bot *di = bot_join(rig, "Di"), *ed = bot_join(rig, "Ed");
    bot_log_out(ed);
    assert_int_equal(BAND_ASK(ann, invite, WR_PARTY, "Nobody"), WR_NOT_FOUND);
    assert_int_equal(BAND_ASK(ann, invite, WR_PARTY, "ann"), WR_BAD_TARGET);
    assert_int_equal(BAND_ASK(ann, invite, WR_PARTY, "Ed"), WR_OFFLINE);
    assert_int_equal(BAND_ASK(ann, invite, WR_GUILD, "Bob"), WR_NOT_MEMBER);
    assert_int_equal(band_of(ann, WR_PARTY), 0);
    band_recruit(ann, WR_PARTY, bob);
    assert_int_equal(BAND_ASK(cy, invite, WR_PARTY, "Bob"), WR_ALREADY_MEMBER);
    assert_int_equal(BAND_ASK(bob, invite, WR_PARTY, "Cy"), WR_NOT_ALLOWED);
    band_recruit(ann, WR_PARTY, cy);
    assert_int_equal(BAND_ASK(ann, invite, WR_PARTY, di->name), WR_FULL);
}

TEST(nobody_joins_without_a_live_invitation)
{
    assert_int_equal(BAND_ASK(ann, invite, WR_PARTY, "Bob"), WR_OK);
    uint64_t party = band_of(ann, WR_PARTY);
    assert_int_equal(BAND_ASK(cy, accept, WR_PARTY, party), WR_NOT_FOUND);
    assert_int_equal(BAND_ASK(bob, accept, WR_GUILD, party), WR_NOT_FOUND);
    assert_int_equal(BAND_ASK(bob, decline, WR_PARTY, party), WR_OK);
    assert_int_equal(ann->events[WR_EVENT_DECLINED], 1);
    assert_int_equal(BAND_ASK(bob, accept, WR_PARTY, party), WR_NOT_FOUND);

    BAND_ASK(ann, invite, WR_PARTY, "Bob");
    rig_run(rig, MINUTE_MS);
    assert_int_equal(BAND_ASK(bob, accept, WR_PARTY, party), WR_EXPIRED);
    BAND_ASK(ann, invite, WR_PARTY, "Bob");
    assert_int_equal(BAND_ASK(ann, leave, WR_PARTY), WR_OK);
    assert_int_equal(BAND_ASK(bob, accept, WR_PARTY, party), WR_EXPIRED);
}

TEST(of_two_who_accept_the_last_place_at_once_one_gets_it)
{
    struct bot *di = bot_join(rig, "Di");
    band_recruit(ann, WR_PARTY, bob);
    BAND_ASK(ann, invite, WR_PARTY, "Cy");
    BAND_ASK(ann, invite, WR_PARTY, "Di");
    wr_band_accept(cy->client, WR_PARTY, band_of(ann, WR_PARTY));
    assert_int_equal(BAND_ASK(di, accept, WR_PARTY, band_of(ann, WR_PARTY)), WR_FULL);
    assert_roster(bob, WR_PARTY, "Ann:3 Bob:1 Cy:1 ");
}

TEST(each_rank_may_do_only_its_part)
{
    found_owls();
    assert_int_equal(BAND_ASK(bob, kick, WR_GUILD, bot_id(cy)), WR_NOT_ALLOWED);
    assert_int_equal(BAND_ASK(ann, rank, WR_GUILD, bot_id(bob), WR_RANK_OFFICER), WR_OK);
    assert_int_equal(BAND_ASK(bob, rank, WR_GUILD, bot_id(cy), WR_RANK_OFFICER), WR_NOT_ALLOWED);
    assert_int_equal(BAND_ASK(bob, kick, WR_GUILD, bot_id(ann)), WR_NOT_ALLOWED);
    assert_int_equal(BAND_ASK(bob, kick, WR_GUILD, bot_id(bob)), WR_BAD_TARGET);
    assert_int_equal(BAND_ASK(bob, disband, WR_GUILD), WR_NOT_ALLOWED);
    assert_int_equal(BAND_ASK(bob, kick, WR_GUILD, bot_id(cy)), WR_OK);
    assert_int_equal(BAND_ASK(cy, leave, WR_GUILD), WR_NOT_MEMBER);
    band_recruit(bob, WR_GUILD, cy);
    assert_int_equal(BAND_ASK(ann, rank, WR_GUILD, bot_id(cy), WR_RANK_LEADER), WR_OK);
    assert_roster(bob, WR_GUILD, "Ann:2 Bob:2 Cy:3 ");
}

TEST(a_leader_who_leaves_is_followed_by_rank_and_then_by_seniority)
{
    found_owls();
    band_recruit(ann, WR_PARTY, cy);
    band_recruit(ann, WR_PARTY, bob);
    BAND_ASK(ann, rank, WR_GUILD, bot_id(cy), WR_RANK_OFFICER);
    BAND_ASK(ann, leave, WR_GUILD);
    BAND_ASK(ann, leave, WR_PARTY);
    assert_roster(bob, WR_GUILD, "Bob:1 Cy:3 ");
    assert_roster(bob, WR_PARTY, "Bob:1 Cy:3 ");
    assert_roster(ann, WR_PARTY, "");
}

TEST(a_guilds_name_is_its_own_until_it_ends_and_then_nothing_is_left)
{
    uint32_t rows = fake_count(rig->store, (struct key){0});
    assert_int_equal(BAND_ASK(ann, found, WR_GUILD, " x"), WR_BAD_NAME);
    assert_int_equal(BAND_ASK(ann, found, WR_GUILD, "Owls"), WR_OK);
    assert_int_equal(BAND_ASK(bob, found, WR_GUILD, "OWLS"), WR_NAME_TAKEN);
    assert_int_equal(BAND_ASK(ann, found, WR_GUILD, "Larks"), WR_ALREADY_MEMBER);
    band_recruit(ann, WR_GUILD, bob);
    assert_int_equal(BAND_ASK(ann, disband, WR_GUILD), WR_OK);
    assert_int_equal(BAND_ASK(bob, found, WR_GUILD, "OWLS"), WR_OK);
    assert_int_equal(BAND_ASK(bob, leave, WR_GUILD), WR_OK);
    rig_run(rig, MINUTE_MS);
    assert_int_equal(fake_count(rig->store, (struct key){0}), rows);
    assert_int_equal(rig_stats(rig).bands, 0);
}

TEST(presence_follows_logins_and_hides_a_quick_resumption)
{
    found_owls();
    uint32_t changes = ann->events[WR_EVENT_MEMBER];
    bot_hang_up(bob);
    rig_run(rig, SECOND_MS / 2);
    assert_int_equal(bot_resume(bob), WR_OK);
    bot_enter(cy, "field");
    rig_run(rig, OFFLINE_SHOWS_MS);
    assert_int_equal(ann->events[WR_EVENT_MEMBER], changes);

    bot_log_out(bob);
    rig_run(rig, OFFLINE_SHOWS_MS);
    assert_roster(cy, WR_GUILD, "Ann:3 Bob:1- Cy:1 ");
    bot_play(bob);
    rig_run(rig, SECOND_MS);
    assert_roster(cy, WR_GUILD, "Ann:3 Bob:1 Cy:1 ");
    assert_roster(bob, WR_GUILD, "Ann:3 Bob:1 Cy:1 ");
}

TEST(one_who_is_kicked_while_away_comes_back_to_no_guild)
{
    found_owls();
    uint64_t away = bot_id(bob);
    bot_log_out(bob);
    assert_int_equal(BAND_ASK(ann, kick, WR_GUILD, away), WR_OK);
    bot_play(bob);
    assert_int_equal(BAND_ASK(bob, found, WR_GUILD, "Larks"), WR_OK);
    assert_roster(cy, WR_GUILD, "Ann:3 Cy:1 ");
}

TEST(a_party_and_its_dungeon_survive_a_crash)
{
    band_recruit(ann, WR_PARTY, bob);
    uint64_t run = visit(ann);
    crash_and_return();
    assert_roster(bob, WR_PARTY, "Ann:3 Bob:1 ");
    assert_int_equal(visit(bob), run);
}

TEST(i4_members_reach_one_dungeon_whoever_leads_and_the_kicked_cannot)
{
    uint64_t own = visit(bob);
    band_recruit(ann, WR_PARTY, bob);
    uint64_t shared = visit(bob);
    assert_int_not_equal(shared, own);
    assert_int_equal(visit(ann), shared);

    assert_int_equal(BAND_ASK(ann, rank, WR_PARTY, bot_id(bob), WR_RANK_LEADER), WR_OK);
    assert_int_equal(visit(bob), shared);
    assert_int_equal(BAND_ASK(ann, leave, WR_PARTY), WR_OK);
    assert_int_not_equal(visit(ann), shared);
    band_recruit(bob, WR_PARTY, ann);
    assert_int_equal(bot_enter(ann, "dungeon"), WR_OK);
    assert_int_equal(bot_instance(ann), shared);

    assert_int_equal(BAND_ASK(bob, kick, WR_PARTY, bot_id(ann)), WR_OK);
    assert_string_equal(bot_map(ann), "town");
    assert_int_not_equal(visit(ann), shared);
    assert_int_equal(visit(bob), shared);
    BAND_ASK(bob, leave, WR_PARTY);
    assert_int_equal(visit(bob), own);
}

TEST(one_who_is_kicked_on_the_way_in_or_while_disconnected_does_not_stay)
{
    band_recruit(ann, WR_PARTY, bob);
    band_recruit(ann, WR_PARTY, cy);
    uint64_t run = visit(ann), away = bot_id(cy);
    bot_enter(cy, "dungeon");
    bot_hang_up(cy);
    fake_faults(rig->store)->commit_delay_ms = 100;
    wr_enter_map(bob->client, "dungeon");
    assert_int_equal(BAND_ASK(ann, kick, WR_PARTY, bot_id(bob)), WR_OK);
    assert_int_equal(BAND_ASK(ann, kick, WR_PARTY, away), WR_OK);
    assert_int_equal(bot_resume(cy), WR_OK);
    rig_run(rig, 2 * SECOND_MS);
    assert_int_not_equal(bot_instance(bob), run);
    assert_string_equal(bot_map(cy), "town");
}

static void count_member(void *context, const struct record *row)
{
    if (row->kind != RECORD_MEMBER) return;
    ++*(uint32_t *)context;
    assert_int_equal(fake_count(rig->store, key_membership(row->member.character, BAND_GUILD)), 1);
}

static void assert_after_a_crash(const char *roster, uint32_t members)
{
    crash_and_return();
    uint32_t stored = 0, claiming = 0;
    struct bot *const bots[] = {ann, bob, cy};
    for (size_t i = 0; i < COUNT_OF(bots); i++) {
        bool listed = strstr(roster, bots[i]->name) != NULL;
        assert_roster(bots[i], WR_GUILD, listed ? roster : "");
        claiming += fake_count(rig->store, key_memberships_of(bot_id(bots[i])));
    }
    rig_each_row(rig, (struct key){0}, count_member, &stored);
    assert_int_equal(stored, members);
    assert_int_equal(claiming, members);
}

#define ACKNOWLEDGED(bot, verb, ...)                                                               \
    assert_int_equal(bot_ask(bot, wr_band_##verb((bot)->client, __VA_ARGS__), WR_EVENT_OUTCOME),   \
                     WR_OK)

TEST(c6_a_guild_has_one_leader_and_agrees_with_its_characters_after_a_crash_at_each_step)
{
    fake_faults(rig->store)->commit_delay_ms = 50;
    ACKNOWLEDGED(ann, found, WR_GUILD, "Owls");
    assert_after_a_crash("Ann:3 ", 1);
    BAND_ASK(ann, invite, WR_GUILD, "Bob");
    ACKNOWLEDGED(bob, accept, WR_GUILD, band_of(ann, WR_GUILD));
    assert_after_a_crash("Ann:3 Bob:1 ", 2);
    ACKNOWLEDGED(ann, rank, WR_GUILD, bot_id(bob), WR_RANK_OFFICER);
    assert_after_a_crash("Ann:3 Bob:2 ", 2);
    ACKNOWLEDGED(ann, leave, WR_GUILD);
    assert_after_a_crash("Bob:3 ", 1);
    ACKNOWLEDGED(bob, leave, WR_GUILD);
    assert_after_a_crash("", 0);
}

TEST(a_change_that_cannot_be_stored_is_refused_and_changes_nothing)
{
    found_owls();
    fake_faults(rig->store)->commit_status = STORE_FAILED;
    assert_int_equal(BAND_ASK(ann, kick, WR_GUILD, bot_id(bob)), WR_STORE_FAILED);
    assert_int_equal(BAND_ASK(ann, invite, WR_PARTY, "Bob"), WR_STORE_FAILED);
    fake_faults(rig->store)->commit_status = STORE_OK;
    assert_roster(bob, WR_GUILD, "Ann:3 Bob:1 Cy:1 ");
    assert_int_equal(BAND_ASK(ann, kick, WR_GUILD, bot_id(bob)), WR_OK);
}

TEST(requests_take_turns_and_have_a_rate)
{
    wr_band_found(ann->client, WR_GUILD, "Owls");
    assert_int_equal(bot_ask(ann, wr_band_leave(ann->client, WR_GUILD), WR_EVENT_OUTCOME), WR_BUSY);
    unsigned asked = 0;
    while (bot_ask(bob, wr_band_leave(bob->client, WR_PARTY), WR_EVENT_OUTCOME) == WR_NOT_MEMBER)
        assert_true(++asked < 30);
    assert_int_equal(bob->results[WR_EVENT_OUTCOME], WR_THROTTLED);
    assert_true(asked >= 20);
}

TEST(scripts_see_a_players_party_and_guild)
{
    struct bot *me =
        script_start("worldring.on('player_enter', 'field', function(p) note(p:guild().name) end)");
    struct bot *mate = bot_join(me->rig, "Bob");
    assert_runs(me, "assert(not p:party() and not p:guild() and #p:guild_members() == 0)");
    BAND_ASK(mate, found, WR_GUILD, "Owls");
    band_recruit(mate, WR_GUILD, me);
    band_recruit(me, WR_PARTY, mate);
    assert_runs(me, "local party, guild = p:party(), p:guild()\n"
                    "note(party.rank, party.leader == p.id, guild.rank, party.id ~= guild.id)");
    assert_journal(me->rig, "leader true member true;");

    bot_log_out(mate);
    rig_run(me->rig, OFFLINE_SHOWS_MS);
    assert_runs(me,
                "for _, m in ipairs(p:guild_members()) do\n"
                "  if m.id ~= p.id then note(m.name, m.rank, m.online, #p:party_members()) end\n"
                "end");
    bot_enter(me, "field");
    assert_journal(me->rig, "Bob leader false 2;Owls;");
    rig_free(me->rig);
}

#define BAND_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        BAND_TEST(an_invitation_founds_a_party_and_reaches_any_map),
        BAND_TEST(an_invitation_says_why_it_cannot_be_made),
        BAND_TEST(nobody_joins_without_a_live_invitation),
        BAND_TEST(of_two_who_accept_the_last_place_at_once_one_gets_it),
        BAND_TEST(each_rank_may_do_only_its_part),
        BAND_TEST(a_leader_who_leaves_is_followed_by_rank_and_then_by_seniority),
        BAND_TEST(a_guilds_name_is_its_own_until_it_ends_and_then_nothing_is_left),
        BAND_TEST(presence_follows_logins_and_hides_a_quick_resumption),
        BAND_TEST(one_who_is_kicked_while_away_comes_back_to_no_guild),
        BAND_TEST(a_party_and_its_dungeon_survive_a_crash),
        BAND_TEST(i4_members_reach_one_dungeon_whoever_leads_and_the_kicked_cannot),
        BAND_TEST(one_who_is_kicked_on_the_way_in_or_while_disconnected_does_not_stay),
        BAND_TEST(
            c6_a_guild_has_one_leader_and_agrees_with_its_characters_after_a_crash_at_each_step),
        BAND_TEST(a_change_that_cannot_be_stored_is_refused_and_changes_nothing),
        BAND_TEST(requests_take_turns_and_have_a_rate),
        BAND_TEST(scripts_see_a_players_party_and_guild),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
