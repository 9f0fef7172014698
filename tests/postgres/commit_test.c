/* Commits among other servers: fences, races and groups. */
#include "tests/postgres/database.h"

enum { RACES = 100, GROUPED = 200 };

/* It has stored 10 gold, and waits for a lock for longer than any test takes. */
static struct node *owner_new(void)
{
    struct node *node = node_new((struct postgres_options){.address.timeout_ms = LONG_LEASE_MS});
    rig_add(&node->rig, sample_gold(10));
    return node;
}

static void await_waiters(long count)
{
    EVENTUALLY(query("SELECT count(*) FROM pg_locks WHERE NOT granted") == count);
}

/* Leaves a commit of 20 gold in flight, until the connection that it returns is finished. */
static PGconn *stall(struct node *owner)
{
    PGconn *blocker = database_connect();
    query_on(blocker, "BEGIN; SELECT 1 FROM worldring_records FOR UPDATE");
    rig_send(&owner->rig, 0, gold_commit(2, 20));
    await_waiters(1);
    return blocker;
}

static void outlive(const struct node *owner)
{
    struct registry *survivor = join(game_server("survivor", 1));
    query("UPDATE worldring_leases SET expires = now() WHERE incarnation = %u",
          owner->options.incarnation);
    struct server_pool pool;
    assert_int_equal(registry_poll(survivor, &pool), REGISTRY_OK);
    registry_leave(survivor);
}

static void assert_fenced(struct node *owner)
{
    EVENTUALLY(owner->failure);
    assert_string_equal(owner->failure, "this server's lease has been revoked");
    assert_unanswered(owner);
    assert_int_equal(registry_renew(owner->registry, MEMBER_OPEN, 0), REGISTRY_FENCED);
}

TEST(a_revoked_lease_commits_nothing)
{
    struct node *owner = owner_new();
    outlive(owner);
    rig_send(&owner->rig, 0, gold_commit(2, 20));
    assert_fenced(owner);
    assert_gold_stored(1, 10);
    node_free(owner);
}

TEST(a_revocation_waits_for_a_commit_in_flight_and_a_renewal_does_not)
{
    struct node *owner = owner_new();
    PGconn *blocker = stall(owner), *revoker = database_connect();
    assert_int_equal(registry_renew(owner->registry, MEMBER_OPEN, 0), REGISTRY_OK);
    assert_int_equal(query("SELECT 1 FROM worldring_leases FOR UPDATE SKIP LOCKED"), 0);
    assert_true(PQsendQuery(revoker, "DELETE FROM worldring_leases"));
    await_waiters(2);

    PQfinish(blocker);
    assert_int_equal(rig_outcome(&owner->rig, 0), STORE_OK);
    EVENTUALLY(query("SELECT count(*) FROM worldring_leases") == 0);
    PQfinish(revoker);
    rig_send(&owner->rig, 0, gold_commit(3, 30));
    assert_fenced(owner);
    assert_gold_stored(2, 20);
    node_free(owner);
}

TEST(a_commit_that_is_stuck_when_its_lease_runs_out_is_never_applied)
{
    struct node *owner = owner_new();
    PGconn *blocker = stall(owner);
    outlive(owner);
    PQfinish(blocker);
    assert_fenced(owner);
    assert_gold_stored(1, 10);
    node_free(owner);
}

TEST(an_incarnation_has_one_store_and_only_with_a_lease)
{
    struct node *owner = owner_new();
    char error[RIG_LINE_BYTES];
    struct postgres_options options = owner->options;
    assert_null(postgres_open(&options, error, sizeof error));
    assert_contains(error, "has had a store before");
    options.incarnation++;
    assert_null(postgres_open(&options, error, sizeof error));
    assert_contains(error, "has no lease");
    node_free(owner);
}

/* Each side changes the gold, and makes the same two new items, in an order of its own. */
static struct store_request *entry(uint64_t race, unsigned side)
{
    struct store_request *commit = gold_commit(race, side);
    for (unsigned i = 0; i < 2; i++) {
        struct record item = sample_bag_item(2 * race + (i ^ side));
        store_put(commit, &item, VERSION_ABSENT);
    }
    return commit;
}

TEST(of_two_stores_that_race_for_a_record_exactly_one_wins)
{
    struct postgres_options defaults = {0};
    struct node *sides[] = {node_new(defaults), node_new(defaults)};
    unsigned winner = 0;
    for (uint64_t race = 1; race <= RACES; race++) {
        for (unsigned i = 0; i < 2; i++) {
            unsigned side = (race + i) % 2;
            rig_send(&sides[side]->rig, 0, entry(race, side));
        }
        enum store_status outcomes[] = {rig_outcome(&sides[0]->rig, 0),
                                        rig_outcome(&sides[1]->rig, 0)};
        winner = outcomes[1] == STORE_OK;
        assert_int_equal(outcomes[winner], STORE_OK);
        assert_int_equal(outcomes[!winner], STORE_CONFLICT);
    }
    assert_gold_stored(RACES, winner);
    assert_int_equal(query("SELECT count(*) FROM worldring_records"), 1 + 2 * RACES);
    for (unsigned side = 0; side < 2; side++) {
        assert_int_equal(postgres_stats(sides[side]->rig.store).outages, 0); /* No deadlock. */
        node_free(sides[side]);
    }
}

TEST(commits_that_come_during_one_transaction_share_the_next_and_are_judged_apart)
{
    struct node *owner = owner_new();
    struct rig *rig = &owner->rig;
    PGconn *blocker = stall(owner);
    for (uint32_t i = 0; i < GROUPED; i++)
        rig_send(rig, i % RIG_SHARDS, commit_of(sample_bag_item(1 + i)));
    rig_send(rig, 1, gold_commit(2, 99));
    rig_send(rig, 1, gold_commit(3, 30));
    PQfinish(blocker);

    assert_int_equal(rig_outcome(rig, 0), STORE_OK);
    for (uint32_t i = 0; i < GROUPED; i++)
        assert_int_equal(rig_outcome(rig, i % RIG_SHARDS), STORE_OK);
    assert_int_equal(rig_outcome(rig, 1), STORE_CONFLICT);
    assert_int_equal(rig_outcome(rig, 1), STORE_OK);
    assert_int_equal(postgres_stats(rig->store).groups, 3);
    assert_int_equal(query("SELECT count(*) FROM worldring_records"), 1 + GROUPED);
    assert_gold_stored(3, 30);
    node_free(owner);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DATABASE_TEST(a_revoked_lease_commits_nothing),
        DATABASE_TEST(a_revocation_waits_for_a_commit_in_flight_and_a_renewal_does_not),
        DATABASE_TEST(a_commit_that_is_stuck_when_its_lease_runs_out_is_never_applied),
        DATABASE_TEST(an_incarnation_has_one_store_and_only_with_a_lease),
        DATABASE_TEST(of_two_stores_that_race_for_a_record_exactly_one_wins),
        DATABASE_TEST(commits_that_come_during_one_transaction_share_the_next_and_are_judged_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
