/* Logging in, characters, one session to an account, and resuming. */
#include <stdio.h>

#include "net/ticket.h"
#include "tests/game/scene.h"

#define KEY "0123456789abcdef0123456789abcdef"

static unsigned try_register(struct bot *bot, const char *name, const char *password)
{
    bot_connect(bot);
    return bot_ask(bot, wr_register(bot->client, name, password), WR_EVENT_LOGGED_IN);
}

static unsigned try_login(struct bot *bot, const char *name, const char *password)
{
    bot_connect(bot);
    return bot_ask(bot, wr_login(bot->client, name, password), WR_EVENT_LOGGED_IN);
}

static unsigned try_ticket(struct bot *bot, const char *key, const char *account, int64_t life_s)
{
    char ticket[TICKET_BYTES_MAX + 1];
    assert_true(ticket_mint(ticket, key, account, bot->rig->network.now.wall_ms / 1000 + life_s));
    bot_connect(bot);
    return bot_ask(bot, wr_login_ticket(bot->client, ticket), WR_EVENT_LOGGED_IN);
}

static unsigned try_guest(struct bot *bot)
{
    bot_connect(bot);
    return bot_ask(bot, bot_send_login(bot), WR_EVENT_LOGGED_IN);
}

static unsigned try_create(struct bot *bot, const char *name)
{
    return bot_ask(bot, wr_create_character(bot->client, name), WR_EVENT_CREATED);
}

static uint64_t account_of(const struct bot *bot)
{
    return wr_client_session(bot->client)->account;
}

TEST(an_account_is_registered_once_and_opened_only_by_its_password)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_new(rig, "Ann");
    assert_int_equal(try_register(ann, "a b", "long enough"), WR_BAD_NAME);
    assert_int_equal(try_register(ann, "ann@example.org", "7 bytes"), WR_WEAK_PASSWORD);
    assert_int_equal(try_register(ann, "ann@example.org", "long enough"), WR_OK);
    uint64_t account = account_of(ann);
    assert_int_equal(try_register(ann, "ANN@example.org", "another one"), WR_NAME_TAKEN);
    assert_int_equal(try_login(ann, "ann@example.org", "another one"), WR_BAD_CREDENTIALS);
    assert_int_equal(try_login(ann, "nobody", "long enough"), WR_BAD_CREDENTIALS);
    assert_int_equal(try_login(ann, "Ann@Example.org", "long enough"), WR_OK);
    assert_int_equal(account_of(ann), account);
    rig_free(rig);
}

TEST(of_two_who_register_one_name_at_once_one_gets_it)
{
    struct rig *rig = scene_start();
    struct bot *bots[] = {bot_new(rig, "Ann"), bot_new(rig, "Bob")};
    fake_faults(rig->store)->commit_delay_ms = 100;
    for (int i = 0; i < 2; i++) {
        bot_connect(bots[i]);
        wr_register(bots[i]->client, "same", "password");
    }
    rig_run(rig, SECOND_MS);
    assert_int_equal(bots[0]->results[WR_EVENT_LOGGED_IN] + bots[1]->results[WR_EVENT_LOGGED_IN],
                     WR_OK + WR_NAME_TAKEN);
    rig_free(rig);
}

TEST(guesses_at_one_name_are_throttled_from_any_address_and_in_parallel)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_new(rig, "Ann");
    try_register(ann, "ann", "the right one");
    for (int i = 0; i < 20; i++) assert_int_equal(try_login(ann, "ann", "the right one"), WR_OK);

    for (int i = 0; i < 12; i++) {
        struct bot *guesser = bot_new(rig, "Guesser");
        bot_connect(guesser);
        wr_login(guesser->client, "ann", "a guess");
    }
    rig_run(rig, SECOND_MS);
    assert_int_equal(rig_stats(rig).logins_throttled, 12 - 5);
    assert_int_equal(try_login(ann, "ann", "the right one"), WR_THROTTLED);
    rig_run(rig, 12 * SECOND_MS);
    assert_int_equal(try_login(ann, "ann", "the right one"), WR_OK);
    rig_free(rig);
}

TEST(failures_from_one_address_are_throttled_whatever_the_names)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_new(rig, "Ann"), *bob = bot_new(rig, "Bob");
    for (int i = 0; i <= 30; i++) {
        char name[32];
        snprintf(name, sizeof name, "name%d", i);
        assert_int_equal(try_login(ann, name, "a guess"),
                         i < 30 ? WR_BAD_CREDENTIALS : WR_THROTTLED);
    }
    assert_int_equal(try_register(bob, "bob", "password"), WR_OK);
    rig_free(rig);
}

TEST(one_address_cannot_fill_the_hashing_queue_but_successes_cost_it_nothing)
{
    struct rig *rig = scene_start();
    char name[32];
    fake_faults(rig->store)->read_delay_ms = 100;
    for (int i = 0; i < 100; i++) {
        struct bot *bot = bot_new(rig, "Crowd");
        bot->address = 1000;
        snprintf(name, sizeof name, "crowd%d", i);
        bot_connect(bot);
        wr_register(bot->client, name, "password");
    }
    rig_run(rig, SECOND_MS);
    assert_int_equal(rig_stats(rig).logins, 30);
    assert_int_equal(rig_stats(rig).logins_throttled, 70);

    for (int i = 0; i < 100; i++) {
        snprintf(name, sizeof name, "patient%d", i);
        assert_int_equal(try_register(rig->bots.items[0], name, "password"), WR_OK);
    }
    rig_free(rig);
}

TEST(a_password_whose_client_has_left_is_not_hashed_and_makes_no_account)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_new(rig, "Ann");
    rig->hasher_stalled = true;
    bot_connect(ann);
    wr_register(ann->client, "ann", "password");
    rig_run(rig, 200);
    assert_false(rig->shards[0].jobs.items[0]->abandoned);
    bot_hang_up(ann);
    rig_run(rig, 200);
    assert_true(rig->shards[0].jobs.items[0]->abandoned);
    rig->hasher_stalled = false;
    rig_run(rig, 200);
    assert_int_equal(try_register(ann, "ann", "another one"), WR_OK);
    rig_free(rig);
}

TEST(password_checks_beyond_the_limit_are_told_to_try_again)
{
    struct rig *rig = rig_new(SCENE);
    rig->shard_count = 1;
    rig->game.hashes_per_core = 1;
    rig_start(rig);
    struct bot *ann = bot_new(rig, "Ann"), *bob = bot_new(rig, "Bob");
    bot_connect(ann);
    wr_register(ann->client, "ann", "password");
    assert_int_equal(try_register(bob, "bob", "password"), WR_BUSY);
    assert_int_equal(rig_stats(rig).logins_busy, 1);
    bot_hang_up(ann);
    rig_run(rig, 100);
    assert_int_equal(try_register(bob, "bob", "password"), WR_OK);
    rig_free(rig);
}

TEST(a_ticket_opens_its_own_account_and_not_a_registered_namesake)
{
    struct rig *rig = rig_new(SCENE);
    TEXT_COPY(rig->net.ticket_key, KEY);
    rig_start(rig);
    struct bot *ann = bot_new(rig, "Ann");
    try_register(ann, "ann", "password");
    uint64_t registered = account_of(ann);
    assert_int_equal(try_ticket(ann, KEY "x", "ann", 60), WR_BAD_CREDENTIALS);
    assert_int_equal(try_ticket(ann, KEY, "ann", 3600), WR_NOT_ALLOWED);
    assert_int_equal(try_ticket(ann, KEY, "ann", -1), WR_EXPIRED);
    assert_int_equal(try_ticket(ann, KEY, "ann", 60), WR_OK);
    uint64_t vouched = account_of(ann);
    assert_int_not_equal(vouched, registered);
    assert_int_equal(try_ticket(ann, KEY, "ann", 60), WR_OK);
    assert_int_equal(account_of(ann), vouched);
    rig_free(rig);
}

TEST(a_way_in_that_is_off_is_neither_offered_nor_allowed)
{
    struct rig *rig = rig_new(SCENE);
    rig->game.guests = rig->game.registration = false;
    rig_start(rig);
    struct bot *ann = bot_new(rig, "Ann");
    assert_int_equal(try_guest(ann), WR_NOT_ALLOWED);
    assert_int_equal(try_register(ann, "ann", "password"), WR_NOT_ALLOWED);
    assert_int_equal(try_ticket(ann, KEY, "ann", 60), WR_NOT_ALLOWED);
    assert_int_equal(wr_client_server(ann->client)->methods, WR_METHOD_LOGIN);
    rig_free(rig);
}

TEST(character_names_are_unique_whatever_their_case_and_an_account_has_only_so_many)
{
    struct rig *rig = rig_new(SCENE);
    rig->game.characters_per_account = 2;
    rig_start(rig);
    struct bot *ann = bot_new(rig, "Åsa"), *bob = bot_new(rig, "Bob");
    uint64_t asa = bot_enter_lobby(ann);
    bot_enter_lobby(bob);
    assert_int_equal(try_create(bob, "åSA"), WR_NAME_TAKEN);
    assert_int_equal(try_create(bob, "no!mark"), WR_BAD_NAME);
    assert_int_equal(try_create(bob, "Asa"), WR_OK);
    assert_int_equal(try_create(bob, "Third"), WR_FULL);
    assert_int_equal(fake_count(rig->store, rig_items()), 3 * 3);

    bot_ask(bob, wr_list_characters(bob->client), WR_EVENT_LISTED);
    assert_int_equal(bob->events[WR_EVENT_CHARACTER], 2);
    assert_int_equal(bot_ask(bob, wr_select_character(bob->client, asa), WR_EVENT_SELECTED),
                     WR_NOT_FOUND);
    rig_free(rig);
}

TEST(a_damaged_character_is_reported_and_not_taken_for_a_missing_one)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_new(rig, "Ann");
    uint64_t character = bot_enter_lobby(ann);
    assert_true(fake_damage(rig->store, key_character(account_of(ann), character)));
    assert_int_equal(bot_ask(ann, wr_list_characters(ann->client), WR_EVENT_LISTED), WR_DAMAGED);
    assert_int_equal(bot_ask(ann, wr_select_character(ann->client, character), WR_EVENT_SELECTED),
                     WR_DAMAGED);
    assert_int_equal(rig_stats(rig).damaged_rows, 2);
    rig_free(rig);
}

TEST(a_second_login_saves_and_closes_the_first)
{
    struct rig *rig = scene_start();
    struct bot *first = bot_join(rig, "Ann"), *second = bot_new(rig, "Ann");
    struct bot *bob = bot_join(rig, "Bob");
    bot_go(first, 15, 15);
    bot_play(second);
    assert_int_equal(first->close_reason, WR_CLOSE_REPLACED);
    assert_at(second, "town", 15, 15);
    assert_int_equal(bot_check(bob), 0);
    assert_int_equal(wr_view_count(bob->client), 2);
    assert_int_equal(bot_resume(first), WR_EXPIRED);
    rig_free(rig);
}

TEST(of_three_logins_at_once_the_last_wins)
{
    struct rig *rig = scene_start();
    struct bot *first = bot_join(rig, "Ann"), *second = bot_new(rig, "Ann"),
               *third = bot_new(rig, "Ann");
    /* Away from the first one's shard, whose reads wait for its last save. */
    struct realm *realm;
    session_of(first, &realm);
    second->shard = third->shard = realm->shard + 1;
    fake_faults(rig->store)->commit_delay_ms = SECOND_MS;
    bot_connect(second);
    bot_send_login(second);
    rig_run(rig, 200);
    assert_int_equal(try_guest(third), WR_OK);
    assert_int_equal(bot_await_close(first), WR_CLOSE_REPLACED);
    assert_int_equal(bot_await_close(second), WR_CLOSE_REPLACED);
    assert_int_equal(second->events[WR_EVENT_LOGGED_IN], 0);
    rig_free(rig);
}

static void hop_for_ever(struct bot *bot, const struct wr_event *event)
{
    if (event->type == WR_EVENT_TRANSITION)
        wr_enter_map(bot->client, strcmp(bot_map(bot), "town") == 0 ? "dungeon" : "town");
}

TEST(a_second_login_catches_a_session_that_keeps_changing_shard)
{
    for (uint64_t delay_ms = 0; delay_ms < 150; delay_ms += SLICE_MS) {
        struct rig *rig = rig_new(SCENE);
        rig->shard_count = 5;
        rig_start(rig);
        struct bot *first = bot_join(rig, "Ann"), *second = bot_new(rig, "Ann");
        rig_run(rig, 2 * SECOND_MS);
        first->observe = hop_for_ever;
        wr_enter_map(first->client, "dungeon");
        rig_run(rig, 200 + delay_ms);
        uint64_t handovers = rig_net_stats(rig).handovers_in;
        assert_true(handovers >= 2);
        bot_play(second);
        assert_int_equal(first->close_reason, WR_CLOSE_REPLACED);
        assert_in_range(rig_net_stats(rig).handovers_in, handovers, handovers + 3);
        assert_int_equal(rig_stats(rig).players, 1);
        rig_free(rig);
    }
}

TEST(a_dropped_client_resumes_in_the_same_instance_and_position_within_thirty_seconds)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    bot_enter(ann, "arena");
    uint64_t arena = bot_instance(ann);
    bot_go(ann, 20, 25);
    for (ann->shard = 0; ann->shard < 2; ann->shard++) {
        bot_hang_up(ann);
        rig_run(rig, 29 * SECOND_MS);
        assert_int_equal(bot_resume(ann), WR_OK);
        assert_int_equal(bot_instance(ann), arena);
        assert_at(ann, "arena", 20, 25);
        assert_int_equal(bot_item_count(ann), 3);
    }
    bot_hang_up(ann);
    rig_run(rig, 31 * SECOND_MS);
    assert_int_equal(bot_resume(ann), WR_EXPIRED);
    assert_int_equal(rig_stats(rig).accounts, 0);
    assert_int_equal(rig_stats(rig).copies, 6);
    rig_free(rig);
}

TEST(a_resume_needs_the_secret_and_takes_over_from_a_connection_that_still_looks_open)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann"), *again = bot_new(rig, "Again");
    bot_enter(ann, "dungeon");
    struct wr_session session = *wr_client_session(ann->client);
    session.secret[15] ^= 1;
    bot_connect(again);
    assert_int_equal(bot_ask(again, wr_resume(again->client, &session), WR_EVENT_LOGGED_IN),
                     WR_EXPIRED);
    assert_int_equal(bot_check(ann), 0);

    session.secret[15] ^= 1;
    wr_resume(again->client, &session);
    bot_await_arrival(again);
    assert_int_equal(bot_instance(again), bot_instance(ann));
    assert_int_equal(ann->close_reason, WR_CLOSE_REPLACED);
    rig_free(rig);
}

TEST(a_client_that_drops_at_any_moment_of_a_journey_or_a_resume_can_still_resume)
{
    for (uint64_t delay_ms = SLICE_MS; delay_ms < 100; delay_ms += SLICE_MS) {
        struct rig *rig = rig_new(SCENE);
        rig->shard_count = 3;
        rig_start(rig);
        struct bot *ann = bot_join(rig, "Ann");
        rig_run(rig, 2 * SECOND_MS);
        wr_enter_map(ann->client, "dungeon");
        rig_run(rig, delay_ms);
        bot_connect(ann);
        wr_resume(ann->client, NULL);
        rig_run(rig, delay_ms);
        bot_hang_up(ann);
        rig_run(rig, SECOND_MS);
        assert_int_equal(rig_stats(rig).players, 0);
        assert_int_equal(bot_resume(ann), WR_OK);
        assert_int_equal(rig_stats(rig).sessions, 1);
        rig_free(rig);
    }
}

TEST(a_session_that_was_thrown_out_cannot_be_resumed_during_its_last_save)
{
    struct rig *rig = scene_start();
    struct bot *ann = bot_join(rig, "Ann");
    bot_enter(ann, "arena");
    fake_faults(rig->store)->commit_delay_ms = SECOND_MS;
    bot_send_raw(ann, "", 1);
    assert_int_equal(bot_await_close(ann), WR_CLOSE_MALFORMED);
    assert_int_equal(bot_resume(ann), WR_EXPIRED);
    rig_run(rig, 100);
    assert_int_equal(rig_stats(rig).accounts, 0);
    assert_int_equal(rig_stats(rig).copies, 6);
    rig_free(rig);
}

TEST(the_servers_seats_are_exact_however_accounts_hash_and_a_resume_keeps_its_own)
{
    struct rig *rig = rig_new(SCENE);
    rig->shard_count = 7;
    rig->game.players = 5;
    rig->game.login_queue = 0;
    rig_start(rig);
    crowd_join(rig, 0, 5);
    struct bot *late = bot_new(rig, "Late"), *first = rig->bots.items[0];
    bot_hang_up(first);
    assert_int_equal(try_guest(late), WR_FULL);
    assert_int_equal(bot_resume(first), WR_OK);
    bot_play(first);
    bot_log_out(first);
    assert_int_equal(try_guest(late), WR_OK);
    assert_int_equal(try_guest(first), WR_FULL);
    assert_int_equal(rig_stats(rig).logins_full, 2);
    rig_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_account_is_registered_once_and_opened_only_by_its_password),
        cmocka_unit_test(of_two_who_register_one_name_at_once_one_gets_it),
        cmocka_unit_test(guesses_at_one_name_are_throttled_from_any_address_and_in_parallel),
        cmocka_unit_test(failures_from_one_address_are_throttled_whatever_the_names),
        cmocka_unit_test(one_address_cannot_fill_the_hashing_queue_but_successes_cost_it_nothing),
        cmocka_unit_test(a_password_whose_client_has_left_is_not_hashed_and_makes_no_account),
        cmocka_unit_test(password_checks_beyond_the_limit_are_told_to_try_again),
        cmocka_unit_test(a_ticket_opens_its_own_account_and_not_a_registered_namesake),
        cmocka_unit_test(a_way_in_that_is_off_is_neither_offered_nor_allowed),
        cmocka_unit_test(
            character_names_are_unique_whatever_their_case_and_an_account_has_only_so_many),
        cmocka_unit_test(a_damaged_character_is_reported_and_not_taken_for_a_missing_one),
        cmocka_unit_test(a_second_login_saves_and_closes_the_first),
        cmocka_unit_test(of_three_logins_at_once_the_last_wins),
        cmocka_unit_test(a_second_login_catches_a_session_that_keeps_changing_shard),
        cmocka_unit_test(
            a_dropped_client_resumes_in_the_same_instance_and_position_within_thirty_seconds),
        cmocka_unit_test(
            a_resume_needs_the_secret_and_takes_over_from_a_connection_that_still_looks_open),
        cmocka_unit_test(
            a_client_that_drops_at_any_moment_of_a_journey_or_a_resume_can_still_resume),
        cmocka_unit_test(a_session_that_was_thrown_out_cannot_be_resumed_during_its_last_save),
        cmocka_unit_test(
            the_servers_seats_are_exact_however_accounts_hash_and_a_resume_keeps_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
