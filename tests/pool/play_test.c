/* A pool in good health. */
#include "tests/pool/servers.h"

TEST(a_player_is_handed_from_the_login_server_to_whichever_has_its_map)
{
    pool_start_all();
    struct player *ada = pool_join("Ada");
    assert_int_equal(ada->events[WR_EVENT_HANDOFF], 1);
    AWAIT(node_total(login, "sessions") == 0);

    player_enter(ada, "field");
    assert_ptr_equal(player_server(ada), north);
    uint64_t left = player_drop(ada), carried = player_first_item(ada);
    player_enter(ada, "marsh");
    assert_ptr_equal(player_server(ada), south);
    assert_true(player_carries(ada, carried) && !player_carries(ada, left));
    player_go_to(ada, 12, 9);
    assert_plays_on(ada);
    player_log_out(ada);

    ada = pool_join("Ada");
    assert_int_equal(ada->events[WR_EVENT_HANDOFF], 1);
    assert_stands(ada, "marsh", 12, 9);
    player_enter(ada, "field");
    player_pick_up(ada, left);
}

TEST(players_are_spread_and_wait_in_a_queue_when_every_server_is_full)
{
    pool_start(login, NULL);
    struct player *early = pool_select("Ada");
    AWAIT(early->events[WR_EVENT_SELECTED]);
    assert_int_equal(early->results[WR_EVENT_SELECTED], WR_NO_SERVER);

    pool_start(north, WORDS("--set=pool.players_per_server=1"));
    pool_start(south, WORDS("--set=pool.players_per_server=1"));
    struct wr_handoff tokens[] = {pool_take_token("Ada"), pool_take_token("Bob")};
    assert_int_not_equal(tokens[0].port, tokens[1].port);
    struct player *seated[2];
    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        seated[i] = pool_show_token(fleet_find(&fleet, tokens[i].port), &tokens[i]);
        AWAIT(seated[i]->snapshot_size > 0);
    }
    struct wr_handoff token = pool_take_token("Cat");
    struct player *cat = pool_show_token(fleet_find(&fleet, token.port), &token);
    AWAIT(cat->events[WR_EVENT_QUEUED]);
    player_log_out(seated[token.port == tokens[1].port]);
    AWAIT(cat->snapshot_size > 0);
}

static void say(struct player *player, enum wr_channel channel, const char *line)
{
    player_succeed(player, wr_chat(player->client, channel, line));
}

static void assert_hears(const struct player *player, const char *lines)
{
    AWAIT(strlen(player->heard) >= strlen(lines));
    assert_string_equal(player->heard, lines);
}

static size_t online_in(const struct player *player, enum wr_band_kind kind)
{
    const struct wr_band *band = wr_client_band(player->client, kind);
    size_t count = 0;
    for (size_t i = 0; band && i < band->member_count; i++) count += band->members[i].online;
    return count;
}

static void recruit(struct player *leader, enum wr_band_kind kind, struct player *other)
{
    unsigned before = other->events[WR_EVENT_INVITED];
    const char *name = wr_client_character(other->client)->name;
    player_succeed(leader, wr_band_invite(leader->client, kind, name));
    AWAIT(other->events[WR_EVENT_INVITED] > before);
    player_succeed(other, wr_band_accept(other->client, kind, other->invited_to));
    AWAIT(online_in(leader, kind) == 2 && online_in(other, kind) == 2);
}

TEST(chat_a_party_and_a_guild_reach_across_servers)
{
    pool_start_all();
    struct player *ada = pool_join_in("Ada", "field"), *bob = pool_join_in("Bob", "marsh");
    struct player *cat = pool_join_in("Cat", "marsh");
    recruit(ada, WR_PARTY, bob);
    player_succeed(ada, wr_band_found(ada->client, WR_GUILD, "Owls"));
    recruit(ada, WR_GUILD, cat);

    say(ada, WR_CHANNEL_SAY, "say");
    say(ada, WR_CHANNEL_PARTY, "party");
    say(ada, WR_CHANNEL_GUILD, "guild");
    player_succeed(ada, wr_whisper(ada->client, "Bob", "whisper"));
    say(ada, WR_CHANNEL_GLOBAL, "global");
    assert_hears(bob, "party\nwhisper\nglobal\n");
    assert_hears(cat, "guild\nglobal\n");

    player_log_out(cat);
    AWAIT(online_in(ada, WR_GUILD) == 1);
    player_enter(ada, "dungeon");
    player_enter(bob, "dungeon");
    assert_ptr_equal(player_server(bob), north);
    AWAIT(player_sees(ada, player_id(bob)));
}

static void count_aloud(struct player *player, unsigned number)
{
    char line[sizeof "4294967295"];
    snprintf(line, sizeof line, "%u", number);
    say(player, WR_CHANNEL_PARTY, line);
}

static bool is_on(const struct player *player, const char *map)
{
    return strcmp(player_map(player)->name, map) == 0;
}

TEST(a_member_who_changes_server_hears_each_line_once_and_in_order)
{
    pool_start_all();
    struct player *ada = pool_join_in("Ada", "field"), *bob = pool_join_in("Bob", "field");
    recruit(ada, WR_PARTY, bob);
    unsigned lines = 0;
    for (unsigned hop = 0; hop < 3; hop++) {
        const char *map = hop % 2 ? "field" : "marsh";
        assert_true(wr_enter_map(bob->client, map) >= 0);
        for (unsigned i = 0; i < 30 && !is_on(bob, map); i++) count_aloud(ada, ++lines);
        AWAIT(is_on(bob, map));
        count_aloud(ada, ++lines);
        assert_hears(bob, ada->heard);
    }
    assert_int_equal(bob->events[WR_EVENT_CHAT], lines);
}

TEST(a_login_at_a_second_login_server_replaces_one_at_the_first)
{
    struct node *door = fleet_add(&fleet, ROLE_LOGIN, "door");
    pool_start(door, NULL);
    pool_start_all();
    struct player *old = pool_join_in("Ada", "marsh");
    uint64_t item = player_drop(old);
    struct player *new = pool_join_at(door, "Ada");
    assert_closed(old, WR_CLOSE_REPLACED);
    player_pick_up(new, item);
}

TEST(a_server_that_cannot_register_says_why_and_harms_nobody)
{
    pool_start(north, NULL);
    pool_start(login, NULL);
    struct player *ada = pool_join("Ada");
    assert_refused(south, WORDS("--name=north"), "the name north is taken");
    assert_refused(south, WORDS("--advertise", north->address), "is taken, by the server north");
    assert_refused(south, WORDS("--set=pool.max_game_servers=1"), "it is full");
    assert_refused(south, WORDS("--set=postgres.password=wrong"), "authentication failed");
    assert_refused(south, WORDS("--nats="), "needs both postgres.url and nats.url");
    assert_plays_on(ada);
}

TEST(a_migrated_world_can_be_played)
{
    use_format_1();
    server_start(1, NULL);
    struct player *ada = format_1_player();
    uint64_t id = player_id(ada), item = player_drop(ada);
    size_t items = player_item_count(ada);
    server_stop();
    RUN_TOOL(0, "migrate", server.data, "--postgres", fleet.postgres.url);

    pool_start(north, NULL);
    pool_start(login, NULL);
    ada = player_connect_following(login->address);
    int status = wr_login(ada->client, "ada", "correct-horse");
    assert_int_equal(player_answer(ada, status, WR_EVENT_LOGGED_IN), WR_OK);
    player_play(ada, "Ada");
    assert_int_equal(player_id(ada), id);
    assert_int_equal(player_item_count(ada), items);
    player_pick_up(ada, item);
    assert_plays_on(pool_join("Bob"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(a_player_is_handed_from_the_login_server_to_whichever_has_its_map),
        POOL_TEST(players_are_spread_and_wait_in_a_queue_when_every_server_is_full),
        POOL_TEST(chat_a_party_and_a_guild_reach_across_servers),
        POOL_TEST(a_member_who_changes_server_hears_each_line_once_and_in_order),
        POOL_TEST(a_login_at_a_second_login_server_replaces_one_at_the_first),
        POOL_TEST(a_server_that_cannot_register_says_why_and_harms_nobody),
        POOL_TEST(a_migrated_world_can_be_played),
    };
    return POOL_RUN(tests);
}
