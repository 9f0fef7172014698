/* The login queue of a full server. */
#include "tests/game/callers.h"

static struct rig *start_full(uint32_t seats, uint32_t queue)
{
    struct rig *rig = rig_new(SCENE);
    rig->shard_count = 4;
    rig->game.players = seats;
    rig->game.login_queue = queue;
    rig_start(rig);
    crowd_join(rig, 0, seats);
    return rig;
}

static void line_up(struct rig *rig, struct caller *callers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        caller_call(&callers[i], rig);
        RIG_UNTIL(rig, callers[i].place > 0);
    }
}

TEST(those_who_wait_are_told_their_places_and_come_in_in_order_whatever_their_cores)
{
    struct rig *rig = start_full(3, 100);
    struct caller callers[12] = {0};
    line_up(rig, callers, 12);
    assert_int_equal(rig_stats(rig).queued, 12);
    for (uint32_t next = 0; next < 12; next++) {
        for (uint32_t i = next; i < 12; i++) {
            assert_int_equal(callers[i].place, i - next + 1);
            assert_false(caller_is_in(&callers[i]));
        }
        assert_int_equal(rig_stats(rig).accounts, 3);
        bot_log_out(rig->bots.items[next]);
        rig_run(rig, 1100);
        assert_true(caller_is_in(&callers[next]));
    }
    assert_int_equal(rig_stats(rig).logins_queued, 12);
    rig_stop(rig);
    rig_free(rig);
}

TEST(a_newcomer_cannot_take_a_freed_seat_from_one_who_waits)
{
    for (uint64_t head_start_ms = 0; head_start_ms < 60; head_start_ms += SLICE_MS) {
        struct rig *rig = start_full(1, 100);
        struct caller first = {0}, later[8] = {0};
        line_up(rig, &first, 1);
        wr_logout(rig->bots.items[0]->client);
        rig_run(rig, head_start_ms);
        for (int i = 0; i < 8; i++) caller_call(&later[i], rig);
        rig_run(rig, 200);
        assert_true(caller_is_in(&first));
        assert_int_equal(rig_stats(rig).queued, 8);
        rig_free(rig);
    }
}

TEST(past_the_queues_limit_logins_get_full_and_one_who_leaves_frees_a_place)
{
    struct rig *rig = start_full(1, 3);
    struct caller callers[3] = {0}, late = {0};
    line_up(rig, callers, 3);
    caller_call(&late, rig);
    assert_int_equal(bot_await(late.bot, WR_EVENT_LOGGED_IN), WR_FULL);
    assert_int_equal(rig_stats(rig).logins_full, 1);

    bot_hang_up(callers[0].bot);
    bot_log_out(callers[1].bot);
    RIG_UNTIL(rig, callers[2].place == 1);
    caller_call_as(&late, late.bot);
    RIG_UNTIL(rig, late.place == 2);
    assert_int_equal(rig_stats(rig).logins_abandoned, 2);
    rig_stop(rig);
    rig_free(rig);
}

TEST(one_who_waits_is_not_pending_and_times_out_only_by_silence)
{
    struct rig *rig = start_full(1, 100);
    struct caller callers[2] = {0};
    line_up(rig, callers, 2);
    assert_int_equal(rig_net_stats(rig).pending_logins, 0);
    callers[0].bot->mute = true;
    rig_run(rig, 3 * MINUTE_MS);
    assert_int_equal(callers[0].bot->close_reason, WR_CLOSE_IDLE_TIMEOUT);
    assert_int_equal(callers[1].bot->close_reason, BOT_OPEN);
    assert_int_equal(callers[1].place, 1);
    rig_free(rig);
}

TEST(an_account_with_a_seat_never_queues_and_one_with_a_place_keeps_it)
{
    struct rig *rig = start_full(1, 100);
    struct bot *seated = rig->bots.items[0];
    struct caller callers[3] = {0}, twin = {0};
    line_up(rig, callers, 3);
    bot_hang_up(seated);
    assert_int_equal(bot_resume(seated), WR_OK);
    bot_play(bot_new(rig, seated->name));
    assert_int_equal(rig_stats(rig).logins_queued, 3);

    caller_call_as(&twin, bot_new(rig, callers[1].bot->name));
    assert_int_equal(bot_await_close(callers[1].bot), WR_CLOSE_REPLACED);
    rig_run(rig, 2 * SECOND_MS);
    assert_int_equal(twin.place, 2);
    assert_int_equal(callers[2].place, 3);
    rig_free(rig);
}

TEST(a_login_that_comes_while_its_account_is_leaving_the_queue_joins_afresh)
{
    struct rig *rig = start_full(1, 100);
    struct caller callers[8] = {0};
    line_up(rig, callers, 8);
    rig->shards[QUEUE_SHARD].frozen = true;
    for (int i = 0; i < 8; i++) bot_hang_up(callers[i].bot);
    rig_run(rig, 100);
    for (int i = 0; i < 8; i++) caller_call_as(&callers[i], callers[i].bot);
    rig_run(rig, 100);
    rig->shards[QUEUE_SHARD].frozen = false;
    rig_run(rig, 100);
    assert_true(rig_stats(rig).logins_abandoned > 0);
    assert_int_equal(rig_stats(rig).queued, 8);
    for (int i = 0; i < 8; i++) assert_true(callers[i].place > 0);
    rig_free(rig);
}

TEST(a_place_is_right_when_it_is_told_though_others_leave_while_places_go_out)
{
    enum { WAITERS = 400 };
    struct rig *rig = start_full(1, WAITERS);
    struct caller callers[WAITERS] = {0};
    line_up(rig, callers, WAITERS);
    bot_hang_up(callers[0].bot);
    RIG_UNTIL(rig, callers[1].place == 1);
    for (int i = 1; i < 10; i++) bot_hang_up(callers[i].bot);
    RIG_UNTIL(rig, callers[WAITERS - 1].place < WAITERS);
    assert_int_equal(callers[WAITERS - 1].place, WAITERS - 10);
    rig_free(rig);
}

TEST(a_password_login_that_waits_takes_no_room_from_password_checks)
{
    struct rig *rig = rig_new(SCENE);
    rig->shard_count = rig->game.players = rig->game.hashes_per_core = 1;
    rig_start(rig);
    bot_join(rig, "Ann");
    for (int i = 0; i < 3; i++) {
        char name[] = {'x', (char)('a' + i), '\0'};
        struct bot *bot = bot_new(rig, name);
        bot_connect(bot);
        bot_ask(bot, wr_register(bot->client, name, "password"), WR_EVENT_QUEUED);
    }
    assert_int_equal(rig_stats(rig).queued, 3);
    rig_free(rig);
}

TEST(places_are_told_once_a_second_however_fast_a_long_queue_moves)
{
    enum { LEAVERS = 100, WAITERS = 400 };
    struct rig *rig = start_full(LEAVERS, WAITERS);
    struct caller callers[WAITERS] = {0};
    line_up(rig, callers, WAITERS);
    for (uint32_t i = 0; i < LEAVERS; i++) {
        wr_logout(rig->bots.items[i]->client);
        rig_run(rig, 20);
    }
    rig_run(rig, 2 * SECOND_MS);
    for (uint32_t i = LEAVERS; i < WAITERS; i++) {
        assert_int_equal(callers[i].place, i - LEAVERS + 1);
        assert_in_range(callers[i].bot->events[WR_EVENT_QUEUED], 2, 5);
    }
    rig_free(rig);
}

TEST(once_the_queue_is_empty_logins_no_longer_need_its_core)
{
    struct rig *rig = start_full(40, 100);
    struct caller waiter = {0}, callers[12] = {0};
    line_up(rig, &waiter, 1);
    for (int i = 0; i < 40; i++) wr_logout(rig->bots.items[i]->client);
    rig_run(rig, SECOND_MS);

    rig->shards[QUEUE_SHARD].frozen = true;
    for (int i = 0; i < 12; i++) caller_call(&callers[i], rig);
    rig_run(rig, SECOND_MS);
    assert_true(rig_stats(rig).accounts > 1);
    rig->shards[QUEUE_SHARD].frozen = false;
    rig_run(rig, SECOND_MS);
    assert_int_equal(rig_stats(rig).accounts, 13);
    assert_int_equal(rig_stats(rig).logins_queued, 1);
    rig_free(rig);
}

enum { SEATS = 4, RIVALS = 16 };

/* Two bots share each account. Shards stall, and some of the time claim to be overloaded. */
static void jostle(struct rig *rig, struct caller *callers, struct random *random)
{
    for (int turn = 0; turn < 1500; turn++) {
        struct caller *caller = &callers[random_below(random, RIVALS)];
        struct rig_shard *shard = &rig->shards[random_below(random, rig->shard_count)];
        switch (random_below(random, 12)) {
        case 0:
        case 1: caller_call_as(caller, caller->bot); break;
        case 2: bot_hang_up(caller->bot); break;
        case 3: wr_logout(caller->bot->client); break;
        case 4: shard->frozen = true; break;
        default: shard->frozen = false;
        }
        if (turn / 150 % 5 == 1) shard_charge_kernel(rig->shards[0].shard, 5000000);
        rig_run(rig, SLICE_MS);
        assert_in_range(rig_stats(rig).accounts, 0, SEATS);
    }
}

TEST(no_seat_is_lost_or_made_however_logins_and_departures_race)
{
    for (uint64_t seed = 1; seed <= 60; seed++) {
        struct random random = {seed};
        struct rig *rig = rig_new(SCENE);
        rig->seed = seed;
        rig->shard_count = 1 + (uint32_t)seed % 5;
        rig->ring_capacity = 1U << seed % 3;
        rig->game.players = SEATS;
        rig->game.login_queue = seed % 2 ? RIVALS : 2;
        rig_start(rig);
        struct caller callers[RIVALS] = {0};
        for (int i = 0; i < RIVALS; i++)
            if (i < RIVALS / 2)
                caller_call(&callers[i], rig);
            else
                caller_call_as(&callers[i], bot_new(rig, callers[i - RIVALS / 2].bot->name));
        jostle(rig, callers, &random);

        for (uint32_t i = 0; i < rig->shard_count; i++) rig->shards[i].frozen = false;
        for (int i = 0; i < RIVALS; i++) bot_hang_up(callers[i].bot);
        rig_run(rig, 10 * SECOND_MS);
        assert_int_equal(rig_stats(rig).sessions + rig_stats(rig).queued, 0);
        for (int i = 0; i < SEATS + 1; i++) {
            caller_call_as(&callers[i], callers[i].bot);
            rig_run(rig, 200);
            assert_int_equal(caller_is_in(&callers[i]), i < SEATS);
        }
        assert_int_equal(callers[SEATS].place, 1);
        rig_stop(rig);
        rig_free(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            those_who_wait_are_told_their_places_and_come_in_in_order_whatever_their_cores),
        cmocka_unit_test(a_newcomer_cannot_take_a_freed_seat_from_one_who_waits),
        cmocka_unit_test(past_the_queues_limit_logins_get_full_and_one_who_leaves_frees_a_place),
        cmocka_unit_test(one_who_waits_is_not_pending_and_times_out_only_by_silence),
        cmocka_unit_test(an_account_with_a_seat_never_queues_and_one_with_a_place_keeps_it),
        cmocka_unit_test(a_login_that_comes_while_its_account_is_leaving_the_queue_joins_afresh),
        cmocka_unit_test(a_place_is_right_when_it_is_told_though_others_leave_while_places_go_out),
        cmocka_unit_test(a_password_login_that_waits_takes_no_room_from_password_checks),
        cmocka_unit_test(places_are_told_once_a_second_however_fast_a_long_queue_moves),
        cmocka_unit_test(once_the_queue_is_empty_logins_no_longer_need_its_core),
        cmocka_unit_test(no_seat_is_lost_or_made_however_logins_and_departures_race),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
