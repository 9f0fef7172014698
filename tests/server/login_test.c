/* The ways in, with real hashes, signatures and clocks. */
#include <string.h>
#include <time.h>

#include "net/ticket.h"
#include "tests/server/player.h"

#define KEY "0123456789abcdef0123456789abcdef"

static const char key_setting[] = "accounts.ticket_key=" KEY;

static unsigned log_in(struct player *player, const char *name, const char *password)
{
    return player_answer(player, wr_login(player->client, name, password), WR_EVENT_LOGGED_IN);
}

static unsigned sign_up(struct player *player, const char *name, const char *password)
{
    return player_answer(player, wr_register(player->client, name, password), WR_EVENT_LOGGED_IN);
}

static unsigned show_ticket(struct player *player, const char *ticket)
{
    return player_answer(player, wr_login_ticket(player->client, ticket), WR_EVENT_LOGGED_IN);
}

static unsigned resume(struct player *player, const struct wr_session *session)
{
    return player_answer(player, wr_resume(player->client, session), WR_EVENT_LOGGED_IN);
}

static uint64_t account_of(const struct player *player)
{
    return wr_client_session(player->client)->account;
}

TEST(only_the_right_password_opens_an_account)
{
    server_start(2, NULL);
    struct player *first = player_connect(), *second = player_connect();
    assert_int_equal(sign_up(first, "ada", "open sesame"), WR_OK);
    assert_int_equal(sign_up(second, "ADA", "open barley"), WR_NAME_TAKEN);
    assert_int_equal(log_in(second, "ada", "open barley"), WR_BAD_CREDENTIALS);
    assert_int_equal(log_in(second, "nobody", "open sesame"), WR_BAD_CREDENTIALS);
    assert_int_equal(log_in(second, "Ada", "open sesame"), WR_OK);
    assert_int_equal(account_of(second), account_of(first));
}

TEST(wrong_passwords_throttle_that_name_and_no_other)
{
    server_start(2, WORDS("accounts.account_failures_per_minute=1"));
    assert_int_equal(sign_up(player_connect(), "ada", "open sesame"), WR_OK);
    assert_int_equal(sign_up(player_connect(), "bob", "open barley"), WR_OK);
    assert_int_equal(log_in(player_connect(), "ada", "open wheat"), WR_BAD_CREDENTIALS);
    assert_int_equal(log_in(player_connect(), "ada", "open sesame"), WR_THROTTLED);
    assert_int_equal(log_in(player_connect(), "bob", "open barley"), WR_OK);
}

TEST(failures_throttle_an_address_across_its_connections)
{
    server_start(2, WORDS("accounts.address_failures_per_minute=1"));
    struct player *first = player_connect();
    assert_int_equal(log_in(first, "ada", "open sesame"), WR_BAD_CREDENTIALS);
    assert_int_equal(log_in(first, "bob", "open sesame"), WR_THROTTLED);
    assert_int_equal(log_in(player_connect(), "cyd", "open sesame"), WR_THROTTLED);
}

TEST(a_ticket_from_the_command_logs_in)
{
    server_start(2, WORDS(key_setting));
    char ticket[TICKET_BYTES_MAX + 1];
    const char *printed = run_expecting(0, WORDS("ticket", "ada", "--set", key_setting));
    assert_int_equal(sscanf(printed, "%255s", ticket), 1);
    struct player *ada = player_connect();
    assert_int_equal(show_ticket(ada, ticket), WR_OK);
    player_play(ada, "Ada");
}

TEST(an_expired_or_forged_ticket_is_refused)
{
    server_start(1, WORDS(key_setting));
    struct player *player = player_connect();
    char ticket[TICKET_BYTES_MAX + 1];
    assert_true(ticket_mint(ticket, KEY, "ada", time(NULL) - 60));
    assert_int_equal(show_ticket(player, ticket), WR_EXPIRED);
    assert_true(ticket_mint(ticket, "not " KEY, "ada", time(NULL) + 60));
    assert_int_equal(show_ticket(player, ticket), WR_BAD_CREDENTIALS);
}

TEST(a_guest_key_is_one_account_while_guests_are_on)
{
    server_start(1, NULL);
    struct player *ada = player_join("Ada"), *bob = player_join("Bob");
    assert_true(wr_client_server(ada->client)->methods & WR_METHOD_GUEST);
    assert_int_not_equal(account_of(ada), account_of(bob));
    assert_int_equal(account_of(player_join("Ada")), account_of(ada));
    server_stop();

    server_start(1, WORDS("accounts.guests=off"));
    ada = player_connect();
    assert_int_equal(player_log_in(ada, "Ada"), WR_NOT_ALLOWED);
    assert_false(wr_client_server(ada->client)->methods & WR_METHOD_GUEST);
}

TEST(a_second_login_replaces_the_first_and_finds_it_saved)
{
    server_start(3, NULL);
    struct player *first = player_join("Ada"), *bob = player_join("Bob");
    player_go_to(first, 12, 14);
    struct player *second = player_join("Ada");
    assert_closed(first, WR_CLOSE_REPLACED);
    assert_stands(second, "town", 12, 14);
    assert_view_exact(bob);
    assert_int_equal(wr_view_count(bob->client), 2);
}

TEST(a_dropped_player_resumes_in_the_same_dungeon_with_the_right_secret)
{
    server_start(3, NULL);
    struct player *ada = player_join("Ada");
    player_enter(ada, "dungeon");
    player_go_to(ada, 12, 14);
    player_hang_up(ada);
    AWAIT(server_figure("players") == 0);

    struct player *back = player_connect();
    struct wr_session wrong = *wr_client_session(ada->client);
    wrong.secret[WR_SECRET_BYTES - 1] ^= 1;
    assert_int_equal(resume(back, &wrong), WR_EXPIRED);
    assert_int_equal(resume(back, wr_client_session(ada->client)), WR_OK);
    AWAIT(back->snapshot_size > 0);
    assert_stands(back, "dungeon", 12, 14);
    assert_int_equal(player_map(back)->instance, player_map(ada)->instance);
    assert_plays_on(back);
}

TEST(the_client_shows_its_place_and_waits_in_the_queue_of_a_full_server)
{
    server_start(2, WORDS("limits.players=1"));
    struct player *ada = player_join("Ada");
    process_start(&server.other, WORDS("client", server.address),
                  (struct surroundings){.input = "guest\nplay Bob\n"});
    AWAIT(strstr(stream_text(&server.other.out), "queued place=1\n"));
    assert_int_equal(server_figure("queued"), 1);
    assert_null(strstr(stream_text(&server.other.out), "logged_in"));
    wr_logout(ada->client);
    AWAIT(process_ended(&server.other));
    assert_exits(&server.other, 0);
    assert_non_null(strstr(stream_text(&server.other.out), "transition result=ok"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(only_the_right_password_opens_an_account),
        SERVER_TEST(wrong_passwords_throttle_that_name_and_no_other),
        SERVER_TEST(failures_throttle_an_address_across_its_connections),
        SERVER_TEST(a_ticket_from_the_command_logs_in),
        SERVER_TEST(an_expired_or_forged_ticket_is_refused),
        SERVER_TEST(a_guest_key_is_one_account_while_guests_are_on),
        SERVER_TEST(a_second_login_replaces_the_first_and_finds_it_saved),
        SERVER_TEST(the_client_shows_its_place_and_waits_in_the_queue_of_a_full_server),
        SERVER_TEST(a_dropped_player_resumes_in_the_same_dungeon_with_the_right_secret),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
