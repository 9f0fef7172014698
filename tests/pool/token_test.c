/* Tokens, and one live copy of a character. */
#include "tests/pool/servers.h"

enum { TOKEN_LIFE_US = 10 * 1000 * 1000 };

static struct player *show(const struct wr_handoff *token)
{
    return pool_show_token(fleet_find(&fleet, token->port), token);
}

static void assert_login(struct player *player, enum wr_result result)
{
    AWAIT(player->events[WR_EVENT_LOGGED_IN]);
    assert_string_equal(wr_result_name(player->results[WR_EVENT_LOGGED_IN]),
                        wr_result_name(result));
}

/* What is stored afterwards is the winner's alone. */
static void race(bool on_two_servers)
{
    struct wr_handoff tokens[] = {pool_take_token("Ada"), pool_take_token("Ada")};
    assert_int_equal(tokens[0].port != tokens[1].port, on_two_servers);
    struct player *copies[] = {show(&tokens[0]), show(&tokens[1])};
    AWAIT(copies[0]->socket < 0 || copies[1]->socket < 0);
    bool first_lost = copies[0]->socket < 0;
    struct player *winner = copies[first_lost], *loser = copies[!first_lost];
    assert_closed(loser, WR_CLOSE_REPLACED);

    AWAIT(winner->snapshot_size > 0);
    assert_int_equal(
        node_total(north, "players") + (on_two_servers ? node_total(south, "players") : 0), 1);
    uint64_t item = player_drop(winner);
    player_go_to(winner, 12, 9);
    player_log_out(winner);
    struct player *again = pool_join("Ada");
    assert_stands(again, "town", 12, 9);
    assert_false(player_carries(again, item));
    player_log_out(again);
}

TEST(two_tokens_for_one_character_on_one_server_leave_one_copy)
{
    pool_start(north, NULL);
    pool_start(login, NULL);
    race(false);
}

TEST(two_tokens_for_one_character_on_two_servers_leave_one_copy)
{
    pool_start_all();
    race(true);
}

TEST(a_restarted_login_server_finds_the_pool_and_who_is_playing)
{
    pool_start_all();
    struct player *old = pool_join_in("Ada", "marsh");
    node_kill(login);
    uint64_t item = player_drop(old);
    player_enter(old, "field");
    player_go_to(old, 12, 9);

    assert_true(node_start(login, NULL));
    struct player *new = pool_join("Ada");
    assert_closed(old, WR_CLOSE_REPLACED);
    assert_stands(new, "field", 12, 9);
    assert_false(player_carries(new, item));
    assert_int_equal(node_total(north, "players") + node_total(south, "players"), 1);
}

/* Both well within the hour of the lease and of the health timeout. */
TEST(neither_an_unused_token_nor_a_quick_restart_keeps_a_player_out)
{
    pool_start(north, NULL);
    pool_start(login, NULL);
    pool_take_token("Ada");
    struct player *ada = pool_join_in("Ada", "field");
    uint64_t item = player_drop(ada);
    node_kill(north);
    pool_start(north, NULL);

    ada = pool_join("Ada");
    assert_string_equal(player_map(ada)->name, "field");
    assert_int_equal(player_item_count(ada), STARTING_ITEMS - 1);
    player_pick_up(ada, item);
}

TEST(a_token_passes_once_in_time_and_only_at_the_run_of_the_server_that_it_is_for)
{
    pool_start_all();
    struct wr_handoff late = pool_take_token("Ada");
    uint64_t late_us = wr_now_us() + TOKEN_LIFE_US + 1000;
    struct wr_handoff token = pool_take_token("Bob");
    struct node *steady = fleet_find(&fleet, late.port), *other = fleet_find(&fleet, token.port);
    assert_ptr_not_equal(steady, other);

    assert_login(pool_show_token(steady, &token), WR_EXPIRED);
    struct player *bob = show(&token);
    AWAIT(bob->snapshot_size > 0);
    assert_login(show(&token), WR_EXPIRED);
    assert_plays_on(bob);

    struct wr_handoff unused = pool_take_token("Bob");
    assert_int_equal(unused.port, other->port);
    node_kill(other);
    pool_start(other, NULL);
    assert_login(show(&token), WR_EXPIRED);
    assert_login(show(&unused), WR_EXPIRED);

    AWAIT(wr_now_us() > late_us);
    assert_login(show(&late), WR_EXPIRED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(two_tokens_for_one_character_on_one_server_leave_one_copy),
        POOL_TEST(two_tokens_for_one_character_on_two_servers_leave_one_copy),
        POOL_TEST(a_restarted_login_server_finds_the_pool_and_who_is_playing),
        POOL_TEST(neither_an_unused_token_nor_a_quick_restart_keeps_a_player_out),
        POOL_TEST(a_token_passes_once_in_time_and_only_at_the_run_of_the_server_that_it_is_for),
    };
    return POOL_RUN(tests);
}
