/* Chat on one server. */
#include "tests/game/bands.h"
#include "tests/game/talk.h"

static const char SCRIPT[] =
    "worldring.on('message', 'mute', function(_, data)\n"
    "  local name, seconds = data:match('(.*) (%d+)')\n"
    "  return worldring.mute(name, tonumber(seconds))\n"
    "end)\n"
    "worldring.on('message', 'announce', function(_, text) return worldring.announce(text) end)\n";

static struct rig *start(const char *lua)
{
    struct rig *rig = rig_new(SCENE);
    talk_freely(rig);
    if (lua) rig_set_script(rig, lua);
    rig_start(rig);
    return rig;
}

static void finish(struct rig *rig)
{
    rig_free(rig);
    talk_forget();
}

static unsigned order(struct bot *bot, const char *kind, const char *data)
{
    unsigned result =
        bot_ask(bot, wr_game(bot->client, kind, data, strlen(data)), WR_EVENT_OUTCOME);
    rig_run(bot->rig, 200);
    return result;
}

static uint32_t shard_of(const struct bot *bot)
{
    return id_shard(bot_instance(bot), bot->rig->shard_count);
}

/* Returns a map that is not on the town's shard, and leaves the bot there. */
static const char *cross_shards(struct bot *bot)
{
    static const char *const maps[] = {"field", "duo", "house", "dungeon", "lobby"};
    uint32_t town = shard_of(bot);
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        assert_int_equal(bot_enter(bot, maps[i]), WR_OK);
        if (shard_of(bot) != town) return maps[i];
        assert_int_equal(bot_enter(bot, "town"), WR_OK);
    }
    fail_msg("every map is on one shard");
    return "";
}

TEST(say_carries_as_far_as_its_range_and_not_out_of_the_instance)
{
    struct rig *rig = start(NULL);
    struct bot *ann = talk_join(rig, "Ann"), *near = talk_join(rig, "Bob");
    struct bot *far = talk_join(rig, "Cy"), *away = talk_join(rig, "Di");
    bot_go(near, 29, 10);
    bot_go(far, 32, 10);
    bot_enter(away, "duo");
    assert_int_equal(talk_say(ann, WR_CHANNEL_SAY, "h\xc3\xa9llo"), WR_OK);
    assert_int_equal(ann->events[WR_EVENT_CHAT], 1);
    assert_heard(near, "say Ann: h\xc3\xa9llo; ");
    assert_heard(far, "");
    assert_heard(away, "");
    assert_int_equal(rig_stats(rig).bulletins_out, 0);
    finish(rig);
}

TEST(a_global_line_and_an_announcement_reach_every_player_on_every_core)
{
    struct rig *rig = start(SCRIPT);
    struct bot *ann = talk_join(rig, "Ann"), *bob = talk_join(rig, "Bob");
    struct bot *lobbyist = bot_new(rig, "Cy");
    bot_enter_lobby(lobbyist);
    cross_shards(bob);
    assert_int_equal(talk_say(ann, WR_CHANNEL_GLOBAL, "all"), WR_OK);
    assert_int_equal(order(bob, "announce", "noon"), WR_OK);
    assert_heard(ann, "global Ann: all; system : noon; ");
    assert_heard(bob, "global Ann: all; system : noon; ");
    assert_int_equal(lobbyist->events[WR_EVENT_CHAT], 0);
    assert_heard(talk_join(rig, "Di"), "");

    assert_int_equal(order(bob, "announce", "two\nlines"), WR_SCRIPT_FAILED);
    assert_non_null(strstr(rig->complaint, "control character"));
    finish(rig);
}

TEST(a_global_line_is_one_effect_on_a_core_however_many_hear_it)
{
    struct rig *rig = start(NULL);
    crowd_join(rig, 0, 10);
    struct realm *realm;
    session_of(rig->bots.items[0], &realm);
    hearing_deliver(realm, &(struct bulletin){BULLETIN_LINE, CHANNEL_GLOBAL, .text = "once"});
    assert_int_equal(realm->effects->list.count, 1);
    assert_int_equal(realm->effects->list.items[0].recipient_count, 10);
    finish(rig);
}

TEST(a_whisper_finds_its_one_addressee_by_name_or_says_why_not)
{
    struct rig *rig = start(NULL);
    struct bot *ann = talk_join(rig, "Ann"), *bob = talk_join(rig, "Bob");
    struct bot *cy = talk_join(rig, "Cy");
    cross_shards(bob);
    assert_int_equal(talk_whisper(ann, "bOB", "psst"), WR_OK);
    assert_heard(bob, "whisper Ann: psst; ");
    assert_heard(ann, "");
    assert_heard(cy, "");

    assert_int_equal(talk_whisper(ann, "Nobody", "psst"), WR_NOT_FOUND);
    assert_int_equal(talk_whisper(ann, "!", "psst"), WR_NOT_FOUND);
    bot_log_out(bob);
    assert_int_equal(talk_whisper(ann, "Bob", "psst"), WR_OFFLINE);

    rig_crash(rig);
    rig_start(rig);
    bot_hang_up(ann);
    bot_play(ann);
    assert_int_equal(talk_whisper(ann, "Cy", "psst"), WR_OFFLINE);
    finish(rig);
}

TEST(party_and_guild_lines_reach_only_their_members)
{
    struct rig *rig = start(NULL);
    struct bot *ann = talk_join(rig, "Ann"), *bob = talk_join(rig, "Bob");
    struct bot *cy = talk_join(rig, "Cy");
    cross_shards(bob);
    assert_int_equal(talk_say(ann, WR_CHANNEL_PARTY, "alone"), WR_NOT_MEMBER);
    band_recruit(ann, WR_PARTY, bob);
    assert_int_equal(band_outcome(ann, wr_band_found(ann->client, WR_GUILD, "Owls")), WR_OK);
    band_recruit(ann, WR_GUILD, cy);
    assert_int_equal(talk_say(ann, WR_CHANNEL_PARTY, "p"), WR_OK);
    assert_int_equal(talk_say(ann, WR_CHANNEL_GUILD, "g"), WR_OK);
    assert_heard(ann, "party Ann: p; guild Ann: g; ");
    assert_heard(bob, "party Ann: p; ");
    assert_heard(cy, "guild Ann: g; ");

    assert_int_equal(band_outcome(bob, wr_band_leave(bob->client, WR_PARTY)), WR_OK);
    assert_int_equal(talk_say(ann, WR_CHANNEL_PARTY, "without"), WR_OK);
    assert_heard(bob, "");
    finish(rig);
}

TEST(lines_come_once_and_in_order_while_speakers_and_hearers_change_core)
{
    struct rig *rig = rig_new(SCENE);
    talk_freely(rig);
    rig->network.rough = true;
    rig_start(rig);
    struct bot *bots[] = {talk_join(rig, "Ann"), talk_join(rig, "Bob"), talk_join(rig, "Cy")};
    const char *other = cross_shards(bots[1]);
    uint64_t handovers = rig_net_stats(rig).handovers_in;
    for (uint32_t slice = 0; slice < 1200; slice++) {
        for (uint32_t i = 0; i < COUNT_OF(bots); i++) {
            if ((slice + i) % 3 == 0) talk_count(bots[i], WR_CHANNEL_GLOBAL);
            if (i > 0 && (slice + 7 * i) % 40 == 0)
                wr_enter_map(bots[i]->client, strcmp(bot_map(bots[i]), "town") ? "town" : other);
        }
        rig_run(rig, SLICE_MS);
    }
    rig_run(rig, 2 * SECOND_MS);
    for (size_t i = 0; i < COUNT_OF(bots) * COUNT_OF(bots); i++)
        talk_assert_counted(bots[i / COUNT_OF(bots)], bots[i % COUNT_OF(bots)], 200);
    assert_true(rig_net_stats(rig).handovers_in >= handovers + 10);
    assert_true(rig_stats(rig).lines_caught_up > 0);
    finish(rig);
}

TEST(a_resumed_player_hears_what_it_missed_and_a_new_login_does_not)
{
    struct rig *rig = start(NULL);
    struct bot *ann = talk_join(rig, "Ann"), *bob = talk_join(rig, "Bob");
    talk_join(rig, "Cy");
    talk_say(ann, WR_CHANNEL_GLOBAL, "before");
    assert_heard(bob, "global Ann: before; ");
    bot_hang_up(bob);
    rig_run(rig, SECOND_MS);
    talk_say(ann, WR_CHANNEL_GLOBAL, "during");
    assert_int_equal(talk_whisper(ann, "Bob", "there?"), WR_OK);
    assert_int_equal(talk_whisper(ann, "Cy", "secret"), WR_OK);
    rig_run(rig, 25 * SECOND_MS);
    assert_int_equal(bot_resume(bob), WR_OK);
    assert_heard(bob, "global Ann: during; whisper Ann: there?; ");

    bot_hang_up(bob);
    rig_run(rig, SECOND_MS);
    talk_say(ann, WR_CHANNEL_GLOBAL, "unheard");
    bot_play(bob);
    assert_heard(bob, "");
    assert_int_equal(rig_stats(rig).catch_ups_short, 0);
    finish(rig);
}

TEST(a_player_away_for_longer_than_the_history_gets_the_newest_lines)
{
    struct rig *rig = start("worldring.on('message', 'flood', function()\n"
                            "  for i = 1, 30 do assert(worldring.announce('x')) end\n"
                            "end)");
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    bot_hang_up(bob);
    rig_run(rig, SECOND_MS);
    while (rig_stats(rig).bulletins_out <= HISTORY_BULLETINS_MAX) {
        assert_int_equal(bot_ask(ann, wr_game(ann->client, "flood", "", 0), WR_EVENT_OUTCOME),
                         WR_OK);
        rig_run(rig, 50);
    }
    assert_int_equal(bot_resume(bob), WR_OK);
    rig_run(rig, SECOND_MS);
    assert_int_equal(bob->events[WR_EVENT_CHAT], HISTORY_BULLETINS_MAX);
    assert_int_equal(rig_stats(rig).catch_ups_short, 1);
    finish(rig);
}

TEST(lines_beyond_the_rate_are_refused_and_global_ones_sooner)
{
    struct rig *rig = scene_start();
    struct bot *ann = talk_join(rig, "Ann");
    for (int i = 0; i < 5; i++) assert_int_equal(talk_say(ann, WR_CHANNEL_GLOBAL, "x"), WR_OK);
    assert_int_equal(talk_say(ann, WR_CHANNEL_SAY, "x"), WR_THROTTLED);
    rig_run(rig, SECOND_MS);
    assert_int_equal(talk_say(ann, WR_CHANNEL_GLOBAL, "x"), WR_THROTTLED);
    assert_int_equal(talk_say(ann, WR_CHANNEL_SAY, "x"), WR_OK);
    assert_int_equal(talk_say(ann, WR_CHANNEL_SAY, "x"), WR_THROTTLED);
    rig_run(rig, 9 * SECOND_MS);
    assert_int_equal(talk_say(ann, WR_CHANNEL_GLOBAL, "x"), WR_OK);
    assert_int_equal(talk_say(ann, WR_CHANNEL_GLOBAL, "x"), WR_THROTTLED);
    assert_int_equal(rig_stats(rig).lines_throttled, 4);

    rig->game.global_lines_per_minute = 0;
    assert_int_equal(talk_say(ann, WR_CHANNEL_GLOBAL, "x"), WR_NOT_ALLOWED);
    finish(rig);
}

TEST(a_ninth_line_at_once_is_refused_and_a_last_word_before_logging_out_is_heard)
{
    struct rig *rig = start(NULL);
    struct bot *ann = talk_join(rig, "Ann"), *bob = talk_join(rig, "Bob");
    for (int i = 0; i < 9; i++) talk_count(ann, WR_CHANNEL_GLOBAL);
    bot_log_out(ann);
    rig_run(rig, SECOND_MS);
    talk_assert_counted(bob, ann, 8);
    assert_int_equal(rig_stats(rig).lines_busy, 1);
    finish(rig);
}

TEST(while_a_core_is_stalled_chat_is_refused_at_its_source_and_none_is_lost)
{
    struct rig *rig = start(SCRIPT);
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    cross_shards(bob);
    rig->shards[shard_of(bob)].frozen = true;
    uint32_t accepted = 0;
    while (bot_ask(ann, wr_game(ann->client, "announce", "x", 1), WR_EVENT_OUTCOME) == WR_OK)
        assert_true(++accepted < 2 * HUB_STREAM_BULLETINS);
    assert_int_equal(talk_say(ann, WR_CHANNEL_GLOBAL, "full"), WR_BUSY);
    assert_int_equal(talk_say(ann, WR_CHANNEL_SAY, "near"), WR_OK);

    rig->shards[shard_of(bob)].frozen = false;
    RIG_UNTIL(rig, bob->events[WR_EVENT_CHAT] == accepted);
    assert_int_equal(talk_say(ann, WR_CHANNEL_GLOBAL, "room"), WR_OK);
    finish(rig);
}

TEST(a_bulletin_that_is_refused_is_owned_up_to_with_a_gap)
{
    struct rig *rig = start(NULL);
    struct realm *realm = shard_realm(rig->shards[0].shard);
    struct realm *other = shard_realm(rig->shards[1].shard);
    bot_join(rig, "Ann");
    uint64_t revision = other->mutes.revision;
    for (int i = 0; i <= BULLETINS_OUT_MAX; i++)
        assert_int_equal(bus_publish(realm, &(struct bulletin){.kind = 200}),
                         i < BULLETINS_OUT_MAX);
    shard_reload(rig->shards[0].shard, &(struct sources){0}); /* It applies the effects. */
    rig_run(rig, 3 * SECOND_MS);
    assert_int_equal(other->mutes.revision, revision + 1);
    assert_int_equal(rig_stats(rig).bulletins_refused, 1);
    finish(rig);
}

TEST(a_client_that_is_behind_still_gets_every_line)
{
    struct rig *rig = rig_new(SCENE);
    talk_freely(rig);
    rig->net.lag_bytes = 1024;
    rig_start(rig);
    struct bot *ann = talk_join(rig, "Ann"), *bob = talk_join(rig, "Bob");
    bob->deaf = true;
    bob->wire->window = 64;
    for (int i = 0; i < 300; i++) {
        talk_count(ann, WR_CHANNEL_GLOBAL);
        rig_run(rig, 15);
    }
    assert_true(rig_net_stats(rig).lags > 0);
    bob->deaf = false;
    rig_run(rig, 3 * SECOND_MS);
    talk_assert_counted(bob, ann, 300);
    finish(rig);
}

TEST(a_mute_holds_on_any_core_and_over_a_crash_until_it_ends_or_is_lifted)
{
    struct rig *rig = start(SCRIPT);
    struct bot *ann = talk_join(rig, "Ann"), *bob = talk_join(rig, "Bob");
    cross_shards(bob);
    assert_int_equal(talk_say(bob, WR_CHANNEL_GLOBAL, "free"), WR_OK);
    assert_int_equal(order(ann, "mute", "BOB 20"), WR_OK);
    assert_int_equal(talk_say(bob, WR_CHANNEL_GLOBAL, "x"), WR_MUTED);
    assert_int_equal(talk_say(bob, WR_CHANNEL_SAY, "x"), WR_MUTED);
    assert_int_equal(talk_whisper(bob, "Ann", "x"), WR_MUTED);
    assert_heard(ann, "global Bob: free; ");

    rig_crash(rig);
    rig_start(rig);
    bot_hang_up(bob);
    bot_play(bob);
    assert_int_equal(talk_say(bob, WR_CHANNEL_SAY, "x"), WR_MUTED);
    rig_run(rig, 20 * SECOND_MS);
    assert_int_equal(talk_say(bob, WR_CHANNEL_SAY, "x"), WR_OK);

    assert_int_equal(order(bob, "mute", "Ann 1000"), WR_OK);
    bot_hang_up(ann);
    bot_play(ann);
    assert_int_equal(talk_say(ann, WR_CHANNEL_SAY, "x"), WR_MUTED);
    assert_int_equal(order(bob, "mute", "Ann 0"), WR_OK);
    assert_int_equal(talk_say(ann, WR_CHANNEL_SAY, "x"), WR_OK);
    assert_int_equal(order(bob, "mute", "! 5"), WR_NOT_ALLOWED);
    finish(rig);
}

TEST(a_filter_that_mutes_stops_the_very_next_line)
{
    struct rig *rig = start("worldring.on('chat', function(player, _, text)\n"
                            "  return text ~= 'gold' or not worldring.mute(player.name, 60)\n"
                            "end)");
    struct bot *ann = talk_join(rig, "Ann");
    assert_int_equal(talk_say(ann, WR_CHANNEL_SAY, "hello"), WR_OK);
    fake_faults(rig->store)->commit_delay_ms = SECOND_MS;
    assert_int_equal(talk_say(ann, WR_CHANNEL_SAY, "gold"), WR_NOT_ALLOWED);
    assert_int_equal(talk_say(ann, WR_CHANNEL_SAY, "and more"), WR_MUTED);
    finish(rig);
}

TEST(mutes_given_at_once_on_two_cores_are_both_stored)
{
    struct rig *rig = start(SCRIPT);
    struct bot *ann = bot_join(rig, "Ann"), *bob = bot_join(rig, "Bob");
    cross_shards(bob);
    wr_game(ann->client, "mute", "Ann 50", 6);
    order(bob, "mute", "Ann 60");
    struct store_request *get = store_get(key_mute(wr_client_session(ann->client)->account));
    rig->store->call(rig->store, get);
    assert_int_equal(get->status, STORE_OK);
    assert_int_equal(get->rows.items[0].version, 2);
    assert_int_equal(rig->complaints, 0);
    store_request_free(get);
    finish(rig);
}

TEST(scripts_refuse_and_rewrite_lines_each_seeing_what_the_last_left)
{
    struct rig *rig = start("worldring.on('chat', 'global', function(player, channel, text)\n"
                            "  if text:find('gold') then return false end\n"
                            "  return player.name .. '/' .. channel .. '/' .. text\n"
                            "end)\n"
                            "worldring.on('chat', function(_, _, text)\n"
                            "  if text == 'grow' then return ('x'):rep(256) end\n"
                            "  if text == 'break' then return 'a\\nb' end\n"
                            "  if text == 'cut' then return '\\xc3' end\n"
                            "  return text:gsub('darn', '****')\n"
                            "end)");
    struct bot *ann = talk_join(rig, "Ann"), *bob = talk_join(rig, "Bob");
    assert_int_equal(talk_say(ann, WR_CHANNEL_GLOBAL, "buy gold"), WR_NOT_ALLOWED);
    assert_int_equal(talk_say(ann, WR_CHANNEL_GLOBAL, "darn it"), WR_OK);
    assert_int_equal(talk_whisper(ann, "Bob", "darn gold"), WR_OK);
    assert_heard(bob, "global Ann: Ann/global/**** it; whisper Ann: **** gold; ");

    static const char *const bad[] = {"grow", "break", "cut"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(talk_say(ann, WR_CHANNEL_SAY, bad[i]), WR_NOT_ALLOWED);
    assert_int_equal(rig->complaints, COUNT_OF(bad));
    assert_non_null(strstr(rig->complaint, "not a line of 1 to 255 bytes"));
    assert_heard(bob, "");

    assert_false(rig_set_script(rig, "worldring.on('chat', 'globl', function() end)"));
    assert_non_null(strstr(rig->complaint, "'global'"));
    finish(rig);
}

TEST(what_is_no_line_is_refused_by_the_sdk_and_by_the_server)
{
    static const char *const texts[] = {"",         "a\x1b[2J",     "a\n", "\x7f",
                                        "\xc2\x9b", "\xe2\x80\xa8", "\xff"};
    struct rig *rig = start(NULL);
    struct bot *bob = talk_join(rig, "Bob"), *ann = bot_new(rig, "Ann");
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        bot_play(ann);
        assert_int_equal(wr_chat(ann->client, WR_CHANNEL_GLOBAL, texts[i]), WR_ERROR_ARGUMENT);
        uint8_t size = (uint8_t)strlen(texts[i]);
        uint8_t bytes[16] = {(uint8_t)(6 + size), REQUEST_CHAT, 1, 0, CHANNEL_GLOBAL, 0, size};
        memcpy(bytes + 7, texts[i], size);
        bot_send_raw(ann, bytes, 7U + size);
        assert_int_equal(bot_await_close(ann), WR_CLOSE_MALFORMED);
    }
    bot_play(ann);
    assert_int_equal(wr_chat(ann->client, WR_CHANNEL_SYSTEM, "x"), WR_ERROR_ARGUMENT);
    bot_send_raw(ann, (uint8_t[]){7, REQUEST_CHAT, 1, 0, CHANNEL_SYSTEM, 0, 1, 'x'}, 8);
    assert_int_equal(bot_await_close(ann), WR_CLOSE_MALFORMED);
    assert_heard(bob, "");
    finish(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(say_carries_as_far_as_its_range_and_not_out_of_the_instance),
        cmocka_unit_test(a_global_line_and_an_announcement_reach_every_player_on_every_core),
        cmocka_unit_test(a_global_line_is_one_effect_on_a_core_however_many_hear_it),
        cmocka_unit_test(a_whisper_finds_its_one_addressee_by_name_or_says_why_not),
        cmocka_unit_test(party_and_guild_lines_reach_only_their_members),
        cmocka_unit_test(lines_come_once_and_in_order_while_speakers_and_hearers_change_core),
        cmocka_unit_test(a_resumed_player_hears_what_it_missed_and_a_new_login_does_not),
        cmocka_unit_test(a_player_away_for_longer_than_the_history_gets_the_newest_lines),
        cmocka_unit_test(lines_beyond_the_rate_are_refused_and_global_ones_sooner),
        cmocka_unit_test(
            a_ninth_line_at_once_is_refused_and_a_last_word_before_logging_out_is_heard),
        cmocka_unit_test(while_a_core_is_stalled_chat_is_refused_at_its_source_and_none_is_lost),
        cmocka_unit_test(a_bulletin_that_is_refused_is_owned_up_to_with_a_gap),
        cmocka_unit_test(a_client_that_is_behind_still_gets_every_line),
        cmocka_unit_test(a_mute_holds_on_any_core_and_over_a_crash_until_it_ends_or_is_lifted),
        cmocka_unit_test(a_filter_that_mutes_stops_the_very_next_line),
        cmocka_unit_test(mutes_given_at_once_on_two_cores_are_both_stored),
        cmocka_unit_test(scripts_refuse_and_rewrite_lines_each_seeing_what_the_last_left),
        cmocka_unit_test(what_is_no_line_is_refused_by_the_sdk_and_by_the_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
