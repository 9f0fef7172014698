#include "app/lookout.h"
#include "tests/support/test.h"

enum { TIMEOUT_MS = 10000, A = 3, B = 5 };

static struct lookout lookout;
static struct server_pool leases;

static int watch_two(void **state)
{
    (void)state;
    lookout = (struct lookout){.timeout_ms = TIMEOUT_MS};
    leases = (struct server_pool){
        .horizon = B,
        .count = 2,
        .members = {{.incarnation = A, .status = MEMBER_OPEN, .players = 1, .capacity = 10},
                    {.incarnation = B, .status = MEMBER_OPEN, .players = 2, .capacity = 10}}};
    leases.members[0].healthy = leases.members[1].healthy = true;
    lookout_set_leases(&lookout, &leases);
    return 0;
}

static struct pool_member seen(uint32_t incarnation, uint64_t now_ms)
{
    struct server_pool pool;
    lookout_view(&lookout, now_ms, &pool);
    const struct pool_member *member = pool_find(&pool, incarnation);
    assert_non_null(member);
    return *member;
}

static void hear(uint32_t incarnation, uint32_t players, uint8_t status)
{
    lookout_heard(&lookout, &(struct health){incarnation, players, 20, status});
}

TEST(answers_do_not_make_up_for_a_late_lease)
{
    leases.members[0].healthy = false;
    lookout_set_leases(&lookout, &leases);
    lookout_asked(&lookout, 50000);
    hear(A, 0, MEMBER_OPEN);
    assert_false(seen(A, 50000).healthy);
    assert_true(seen(B, 50000).healthy);
}

TEST(the_timeout_runs_from_the_first_query_left_unanswered)
{
    assert_true(seen(A, 50000).healthy);
    lookout_asked(&lookout, 50000);
    hear(B, 0, MEMBER_OPEN);
    lookout_asked(&lookout, 51000);
    assert_true(seen(A, 50000 + TIMEOUT_MS - 1).healthy);
    assert_false(seen(A, 50000 + TIMEOUT_MS).healthy);
    assert_true(seen(B, 50000 + TIMEOUT_MS).healthy);
    hear(A, 0, MEMBER_OPEN);
    assert_true(seen(A, 90000).healthy);
}

TEST(an_answer_beats_the_lease_until_the_next_query)
{
    lookout_asked(&lookout, 0);
    hear(A, 7, MEMBER_DRAINING);
    assert_int_equal(seen(A, 0).players, 7);
    assert_int_equal(seen(A, 0).capacity, 20);
    assert_int_equal(seen(A, 0).status, MEMBER_DRAINING);
    assert_int_equal(seen(B, 0).players, 2);
    lookout_asked(&lookout, 1000);
    assert_int_equal(seen(A, 1000).players, 1);
}

TEST(a_late_answer_does_not_open_a_server_that_drains)
{
    leases.members[0].status = MEMBER_DRAINING;
    lookout_set_leases(&lookout, &leases);
    hear(A, 1, MEMBER_OPEN);
    assert_int_equal(seen(A, 0).status, MEMBER_DRAINING);
}

TEST(an_answer_from_a_stranger_or_with_no_known_status_counts_for_nothing)
{
    lookout_asked(&lookout, 0);
    hear(A, 7, MEMBER_DRAINING + 1);
    hear(B + 1, 7, MEMBER_OPEN);
    assert_false(seen(A, TIMEOUT_MS).healthy || seen(B, TIMEOUT_MS).healthy);
}

TEST(what_is_known_of_a_member_outlasts_the_leaving_of_another)
{
    lookout_asked(&lookout, 0);
    hear(A, 0, MEMBER_OPEN);
    leases.members[0] = leases.members[1];
    leases.members[1].incarnation = B + 1;
    lookout_set_leases(&lookout, &leases);
    assert_false(seen(B, TIMEOUT_MS).healthy);
    assert_true(seen(B + 1, TIMEOUT_MS).healthy);
}

TEST(nobody_is_blamed_for_a_slow_start_or_for_the_askers_own_outage)
{
    leases.members[0].status = MEMBER_STARTING;
    lookout_set_leases(&lookout, &leases);
    lookout_asked(&lookout, 0);
    assert_true(seen(A, TIMEOUT_MS).healthy);
    assert_false(seen(B, TIMEOUT_MS).healthy);
    lookout_forgive(&lookout);
    assert_true(seen(B, TIMEOUT_MS).healthy);
}

#define CASE(name) cmocka_unit_test_setup(name, watch_two)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(answers_do_not_make_up_for_a_late_lease),
        CASE(the_timeout_runs_from_the_first_query_left_unanswered),
        CASE(an_answer_beats_the_lease_until_the_next_query),
        CASE(a_late_answer_does_not_open_a_server_that_drains),
        CASE(an_answer_from_a_stranger_or_with_no_known_status_counts_for_nothing),
        CASE(what_is_known_of_a_member_outlasts_the_leaving_of_another),
        CASE(nobody_is_blamed_for_a_slow_start_or_for_the_askers_own_outage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
