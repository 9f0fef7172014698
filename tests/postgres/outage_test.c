/* A database that is cut off, down, frozen or forgetful. */
#include "tests/postgres/database.h"
#include "tests/postgres/proxy.h"

enum { QUEUED = 20 };

static struct proxy proxy;

static struct node *owner_new(struct postgres_options options)
{
    struct node *node = node_new(options);
    rig_add(&node->rig, sample_gold(10));
    return node;
}

static struct postgres_stats stats_of(struct node *node)
{
    return postgres_stats(node->rig.store);
}

/* It has sent a commit of 20 gold, and has been unable to ask about it for longer than its
 * patience. */
static struct node *owner_in_doubt(enum proxy_mode loss)
{
    proxy_start(&proxy, &database);
    struct node *owner =
        owner_new((struct postgres_options){.address.url = proxy.url, .patience_ms = 50});
    proxy.mode = loss;
    rig_send(&owner->rig, 0, gold_commit(2, 20));
    EVENTUALLY(proxy.turned_away >= 3);
    assert_unanswered(owner);
    return owner;
}

static enum store_status resolve(struct node *owner)
{
    proxy.mode = PROXY_PASSING;
    enum store_status status = rig_outcome(&owner->rig, 0);
    assert_int_equal(stats_of(owner).lost_replies, 1);
    node_free(owner);
    proxy_stop(&proxy);
    return status;
}

static void commit_elsewhere(uint64_t version, int64_t amount)
{
    struct node *other = node_new((struct postgres_options){0});
    assert_int_equal(rig_run(&other->rig, gold_commit(version, amount)), STORE_OK);
    node_free(other);
}

TEST(a_commit_whose_reply_is_lost_is_found_applied_though_its_record_has_moved_on)
{
    struct node *owner = owner_in_doubt(PROXY_LOSING_REPLY);
    commit_elsewhere(3, 30);
    assert_int_equal(resolve(owner), STORE_OK);
    assert_gold_stored(3, 30);
}

TEST(a_commit_that_never_arrived_is_applied_later)
{
    struct node *owner = owner_in_doubt(PROXY_LOSING_REQUEST);
    assert_gold_stored(1, 10);
    assert_int_equal(resolve(owner), STORE_OK);
    assert_gold_stored(2, 20);
}

TEST(a_commit_that_never_arrived_is_refused_if_another_has_made_the_same_change)
{
    struct node *owner = owner_in_doubt(PROXY_LOSING_REQUEST);
    commit_elsewhere(2, 20);
    assert_int_equal(resolve(owner), STORE_CONFLICT);
}

TEST(requests_wait_out_a_crash_of_the_database_and_keep_their_order)
{
    struct node *owner = owner_new((struct postgres_options){.patience_ms = LONG_LEASE_MS});
    struct rig *rig = &owner->rig;
    service_kill(&database);
    for (int64_t version = 2; version <= QUEUED; version++)
        rig_send(rig, 0, gold_commit((uint64_t)version, 10 * version));
    struct record gold = sample_gold(0);
    rig_send(rig, 0, store_get(key_of(&gold)));
    EVENTUALLY(!stats_of(owner).connected);
    assert_unanswered(owner);

    database_start();
    for (uint64_t version = 2; version <= QUEUED; version++) {
        struct store_request *commit = rig_await(rig, 0);
        assert_int_equal(commit->status, STORE_OK);
        assert_int_equal(commit->ops.items[0].record.version, version);
        store_request_free(commit);
    }
    struct store_request *get = rig_await(rig, 0);
    assert_int_equal(get->rows.items[0].version, QUEUED);
    store_request_free(get);
    assert_true(stats_of(owner).connected);
    node_free(owner);
}

TEST(past_its_patience_a_store_fails_requests_and_never_applies_them)
{
    struct node *owner = owner_new((struct postgres_options){.patience_ms = 50});
    struct record gold = sample_gold(0);
    service_stop(&database);
    assert_int_equal(rig_run(&owner->rig, gold_commit(2, 99)), STORE_FAILED);
    assert_int_equal(rig_run(&owner->rig, store_get(key_of(&gold))), STORE_FAILED);
    assert_int_equal(stats_of(owner).given_up, 2);

    database_start();
    assert_int_equal(rig_run(&owner->rig, gold_commit(2, 20)), STORE_OK);
    assert_gold_stored(2, 20);
    node_free(owner);
}

TEST(a_commit_to_a_frozen_database_is_applied_once_when_it_thaws)
{
    struct node *owner = owner_new((struct postgres_options){.address.timeout_ms = 1000});
    service_pause(&database);
    rig_send(&owner->rig, 0, gold_commit(2, 20));
    EVENTUALLY(!stats_of(owner).connected);
    assert_unanswered(owner);
    service_resume(&database);
    assert_int_equal(rig_outcome(&owner->rig, 0), STORE_OK);
    assert_gold_stored(2, 20);
    node_free(owner);
}

/* As when a standby that was behind is promoted. */
TEST(a_store_stops_on_a_database_that_has_lost_confirmed_commits)
{
    struct node *owner = owner_new((struct postgres_options){0});
    query("CREATE TABLE old_records AS TABLE worldring_records;"
          "CREATE TABLE old_writers AS TABLE worldring_writers");
    assert_int_equal(rig_run(&owner->rig, gold_commit(2, 20)), STORE_OK);
    query("TRUNCATE worldring_records, worldring_writers;"
          "INSERT INTO worldring_records TABLE old_records;"
          "INSERT INTO worldring_writers TABLE old_writers");

    rig_send(&owner->rig, 0, commit_of(sample_bag_item(1)));
    EVENTUALLY(owner->failure);
    assert_string_equal(owner->failure, "the database has lost commits that it had confirmed");
    assert_unanswered(owner);
    assert_int_equal(query("SELECT count(*) FROM worldring_records"), 1);
    node_free(owner);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DATABASE_TEST(a_commit_whose_reply_is_lost_is_found_applied_though_its_record_has_moved_on),
        DATABASE_TEST(a_commit_that_never_arrived_is_applied_later),
        DATABASE_TEST(a_commit_that_never_arrived_is_refused_if_another_has_made_the_same_change),
        DATABASE_TEST(requests_wait_out_a_crash_of_the_database_and_keep_their_order),
        DATABASE_TEST(past_its_patience_a_store_fails_requests_and_never_applies_them),
        DATABASE_TEST(a_commit_to_a_frozen_database_is_applied_once_when_it_thaws),
        DATABASE_TEST(a_store_stops_on_a_database_that_has_lost_confirmed_commits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
