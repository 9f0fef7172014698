/* The login role: which server it picks, and the life of a token. */
#include <stdio.h>

#include "tests/game/fleet.h"

static uint32_t stored_tokens(struct fleet fleet)
{
    return fake_count(fleet.login->store, key_tokens());
}

static struct bot *numbered_bot(struct rig *login, uint32_t number)
{
    char name[32];
    snprintf(name, sizeof name, "Bot %u", number);
    return bot_new(login, name);
}

TEST(the_login_server_sends_a_player_on_and_keeps_nothing)
{
    struct fleet fleet = fleet_start(1);
    struct bot *ann = fleet_join(fleet, "Ann");
    assert_ptr_equal(ann->rig, fleet.games[0]);
    assert_at(ann, "town", 10, 10);
    assert_int_equal(bot_item_count(ann), 3);
    assert_int_equal(ann->events[WR_EVENT_CLOSED], 0);
    assert_int_equal(stored_hold(ann).hold.incarnation, fleet.games[0]->incarnation);
    assert_int_equal(stored_tokens(fleet), 0);

    struct realm_stats login = rig_stats(fleet.login);
    assert_int_equal(login.sessions + login.accounts + login.instances, 0);
    assert_int_equal(rig_net_stats(fleet.login).closes[CLOSE_HANDED_OFF], 1);

    bot_hang_up(ann);
    assert_int_equal(bot_resume(ann), WR_OK);
    bot_log_out(ann);
    assert_int_equal(stored_hold(ann).hold.incarnation, 0);
    cluster_free(fleet.cluster);
}

TEST(a_game_server_takes_no_credentials)
{
    struct fleet fleet = fleet_start(1);
    struct bot *ann = bot_new(fleet.games[0], "Ann");
    bot_connect(ann);
    assert_int_equal(bot_ask(ann, bot_send_login(ann), WR_EVENT_LOGGED_IN), WR_NOT_ALLOWED);
    assert_int_equal(bot_ask(ann, wr_register(ann->client, "ann", "password"), WR_EVENT_LOGGED_IN),
                     WR_NOT_ALLOWED);
    assert_int_equal(wr_client_server(ann->client)->methods, 0);
    cluster_free(fleet.cluster);
}

TEST(without_a_game_server_the_player_stays_in_the_lobby)
{
    struct fleet fleet = fleet_new(1);
    rig_start(fleet.login);
    struct bot *ann = bot_new(fleet.login, "Ann");
    uint64_t character = bot_enter_lobby(ann);
    assert_int_equal(bot_ask(ann, wr_select_character(ann->client, character), WR_EVENT_SELECTED),
                     WR_NO_SERVER);
    cluster_start(fleet.cluster);
    assert_int_equal(
        bot_ask(ann, wr_select_character(ann->client, character + 1), WR_EVENT_SELECTED),
        WR_NOT_FOUND);
    assert_int_equal(bot_ask(ann, wr_select_character(ann->client, character), WR_EVENT_SELECTED),
                     WR_OK);
    cluster_free(fleet.cluster);
}

TEST(unredeemed_tokens_of_any_login_server_count_as_seats_until_they_expire)
{
    struct fleet fleet = fleet_start(2);
    struct fleet other = fleet;
    other.login = cluster_add(fleet.cluster, rig_new(SCENE));
    other.login->role = ROLE_LOGIN;
    cluster_start(fleet.cluster);

    fleet_play_on(fleet, bot_new(fleet.login, "Ann"), fleet.games[1]);
    for (uint32_t i = 0; i < 5; i++)
        fleet_take_token_for(fleet, numbered_bot(fleet.login, i), fleet.games[0]);
    for (uint32_t i = 5; i < 9; i++)
        assert_int_equal(fleet_take_token(other, numbered_bot(other.login, i)).port,
                         fleet.games[1]->port);

    rig_run(fleet.login, TOKEN_LIFE_MS);
    assert_int_equal(fleet_take_token(other, numbered_bot(other.login, 9)).port,
                     fleet.games[0]->port);
    cluster_free(fleet.cluster);
}

TEST(logins_between_two_readings_of_the_pool_are_spread_evenly)
{
    struct fleet fleet = fleet_new(2);
    fleet.login->shard_count = 1;
    cluster_start(fleet.cluster);
    fleet_play_on(fleet, bot_new(fleet.login, "Ann"), fleet.games[1]);
    struct bot *bots[5];
    uint64_t characters[COUNT_OF(bots)];
    for (uint32_t i = 0; i < COUNT_OF(bots); i++)
        characters[i] = bot_enter_lobby(bots[i] = numbered_bot(fleet.login, i));
    rig_run(fleet.login, 2 * CLUSTER_BEAT_MS - fleet.cluster->now_ms % CLUSTER_BEAT_MS);
    for (uint32_t i = 0; i < COUNT_OF(bots); i++)
        bot_ask(bots[i], wr_select_character(bots[i]->client, characters[i]), WR_EVENT_SELECTED);
    assert_int_equal(rig_stats(fleet.games[0]).accounts, 3);
    assert_int_equal(rig_stats(fleet.games[1]).accounts, 3);
    cluster_free(fleet.cluster);
}

TEST(when_all_are_full_the_player_waits_in_a_queue_past_its_tokens_life)
{
    struct fleet fleet = fleet_new(2);
    fleet.games[0]->game.players = fleet.games[1]->game.players = 1;
    cluster_start(fleet.cluster);
    struct bot *ann = fleet_join(fleet, "Ann");
    rig_run(fleet.login, 2 * CLUSTER_BEAT_MS);
    struct bot *bob = fleet_join(fleet, "Bob"), *cat = bot_new(fleet.login, "Cat");
    assert_ptr_not_equal(ann->rig, bob->rig);

    uint64_t character = bot_enter_lobby(cat);
    bot_ask(cat, wr_select_character(cat->client, character), WR_EVENT_QUEUED);
    rig_run(fleet.login, 2 * TOKEN_LIFE_MS);
    assert_int_equal(rig_stats(cat->rig).players, 1);
    bot_log_out(cat->rig == ann->rig ? ann : bob);
    bot_await_arrival(cat);
    cluster_free(fleet.cluster);
}

TEST(c4_only_the_first_use_of_a_token_on_its_own_server_passes)
{
    struct fleet fleet = fleet_start(2);
    struct bot *ann = bot_new(fleet.login, "Ann"), *twin = bot_new(fleet.login, "Twin");
    struct wr_handoff handoff = fleet_take_token_for(fleet, ann, fleet.games[0]), wrong = handoff;
    wrong.token[0] ^= 1;
    assert_int_equal(bot_redeem(twin, fleet.games[0], &wrong), WR_EXPIRED);
    assert_int_equal(bot_redeem(twin, fleet.games[1], &handoff), WR_EXPIRED);
    assert_int_equal(bot_redeem(twin, fleet.login, &handoff), WR_EXPIRED);
    assert_int_equal(bot_redeem(ann, fleet.games[0], &handoff), WR_OK);
    bot_await_arrival(ann);
    assert_int_equal(bot_redeem(twin, fleet.games[0], &handoff), WR_EXPIRED);
    assert_int_equal(bot_check(ann), 0);
    cluster_free(fleet.cluster);
}

TEST(c4_of_two_uses_at_once_one_passes)
{
    struct fleet fleet = fleet_start(1);
    struct bot *ann = bot_new(fleet.login, "Ann"), *twin = bot_new(fleet.login, "Twin");
    struct wr_handoff handoff = fleet_take_token(fleet, ann);
    fake_faults(fleet.games[0]->store)->commit_delay_ms = 50;
    bot_show_token(ann, fleet.games[0], &handoff);
    bot_show_token(twin, fleet.games[0], &handoff);
    rig_run(fleet.login, SECOND_MS);
    uint8_t first = ann->results[WR_EVENT_LOGGED_IN], second = twin->results[WR_EVENT_LOGGED_IN];
    assert_int_equal(MIN(first, second), WR_OK);
    assert_int_equal(MAX(first, second), WR_EXPIRED);
    cluster_free(fleet.cluster);
}

TEST(c4_a_token_lasts_ten_seconds_and_no_restart)
{
    struct fleet fleet = fleet_start(1);
    struct rig *game = fleet.games[0];
    struct bot *ann = bot_new(fleet.login, "Ann");
    struct wr_handoff handoff = fleet_take_token(fleet, ann);
    rig_run(game, 9900);
    assert_int_equal(bot_redeem(ann, game, &handoff), WR_OK);

    handoff = fleet_take_token(fleet, ann);
    rig_run(game, 10000);
    assert_int_equal(bot_redeem(ann, game, &handoff), WR_EXPIRED);

    handoff = fleet_take_token(fleet, ann);
    rig_crash(game);
    rig_start(game);
    assert_int_equal(bot_redeem(ann, game, &handoff), WR_EXPIRED);
    cluster_free(fleet.cluster);
}

static void copy_token(void *context, const struct record *row)
{
    *(struct token_record *)context = row->token;
}

TEST(a_token_is_stored_hashed_before_it_is_sent_and_swept_if_unused)
{
    struct fleet fleet = fleet_start(1);
    struct bot *ann = bot_new(fleet.login, "Ann");
    uint64_t character = bot_enter_lobby(ann);
    fake_faults(fleet.login->store)->commit_status = STORE_FAILED;
    assert_int_equal(bot_ask(ann, wr_select_character(ann->client, character), WR_EVENT_SELECTED),
                     WR_STORE_FAILED);
    assert_int_equal(ann->events[WR_EVENT_HANDOFF], 0);
    fake_faults(fleet.login->store)->commit_status = STORE_OK;

    struct wr_handoff handoff = fleet_take_token(fleet, ann);
    struct token_record token = {0};
    rig_each_row(fleet.login, key_tokens(), copy_token, &token);
    assert_int_equal(token.character, character);
    assert_memory_not_equal(token.digest, handoff.token, sizeof token.digest);
    assert_memory_not_equal(fleet_take_token(fleet, ann).token, handoff.token,
                            sizeof handoff.token);

    assert_int_equal(stored_tokens(fleet), 2);
    rig_run(fleet.login, MINUTE_MS);
    assert_int_equal(stored_tokens(fleet), 0);
    assert_int_equal(rig_stats(fleet.games[0]).tokens_swept, 2);
    cluster_free(fleet.cluster);
}

TEST(a_stall_of_the_store_does_not_use_up_a_token)
{
    struct fleet fleet = fleet_start(1);
    struct bot *ann = bot_new(fleet.login, "Ann");
    uint64_t character = bot_enter_lobby(ann);
    fake_faults(fleet.login->store)->commit_delay_ms = 15 * SECOND_MS;
    assert_int_equal(wr_select_character(ann->client, character), 0);
    rig_run(fleet.login, SECOND_MS);
    fake_faults(fleet.login->store)->commit_delay_ms = 0;
    assert_int_equal(bot_await(ann, WR_EVENT_LOGGED_IN), WR_OK);
    cluster_free(fleet.cluster);
}

static struct pool_member member(uint32_t incarnation, uint32_t players)
{
    return (struct pool_member){.incarnation = incarnation,
                                .status = MEMBER_OPEN,
                                .healthy = true,
                                .players = players,
                                .capacity = 10};
}

/* A bit for each incarnation that is ever chosen. */
static unsigned choices(const struct server_pool *pool, const uint32_t *expected, uint32_t except)
{
    struct random random = {1};
    unsigned chosen = 0;
    for (int i = 0; i < 100; i++) {
        const struct pool_member *choice = pool_choose(pool, expected, except, &random);
        chosen |= choice ? 1U << choice->incarnation : 0;
    }
    return chosen;
}

TEST(the_least_populated_fit_server_is_chosen_or_else_any_fit_one)
{
    struct server_pool pool = {5, 4, {member(1, 7), member(2, 3), member(3, 0), member(4, 0)}};
    pool.members[2].healthy = false;
    pool.members[3].status = MEMBER_DRAINING;
    assert_int_equal(choices(&pool, NULL, 0), 1 << 2);
    assert_int_equal(choices(&pool, NULL, 2), 1 << 1);
    assert_int_equal(choices(&pool, (uint32_t[]){0, 5, 0, 0}, 0), 1 << 1);
    pool.members[1].capacity = 3;
    assert_int_equal(choices(&pool, NULL, 0), 1 << 1);
    pool.members[0].players = 10;
    assert_int_equal(choices(&pool, NULL, 0), 1 << 1 | 1 << 2);
    pool.members[0].status = pool.members[1].status = MEMBER_STARTING;
    assert_int_equal(choices(&pool, NULL, 0), 0);

    assert_false(pool_is_gone(&pool, 3));
    assert_true(pool_is_gone(&pool, 5));
    assert_false(pool_is_gone(&pool, 6));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_login_server_sends_a_player_on_and_keeps_nothing),
        cmocka_unit_test(a_game_server_takes_no_credentials),
        cmocka_unit_test(without_a_game_server_the_player_stays_in_the_lobby),
        cmocka_unit_test(unredeemed_tokens_of_any_login_server_count_as_seats_until_they_expire),
        cmocka_unit_test(logins_between_two_readings_of_the_pool_are_spread_evenly),
        cmocka_unit_test(when_all_are_full_the_player_waits_in_a_queue_past_its_tokens_life),
        cmocka_unit_test(c4_only_the_first_use_of_a_token_on_its_own_server_passes),
        cmocka_unit_test(c4_of_two_uses_at_once_one_passes),
        cmocka_unit_test(c4_a_token_lasts_ten_seconds_and_no_restart),
        cmocka_unit_test(a_token_is_stored_hashed_before_it_is_sent_and_swept_if_unused),
        cmocka_unit_test(a_stall_of_the_store_does_not_use_up_a_token),
        cmocka_unit_test(the_least_populated_fit_server_is_chosen_or_else_any_fit_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
