#include "perf/bench/audit.h"

#include "perf/bench/loot.h"
#include "perf/bench/scratch.h"
#include "perf/bench/stock.h"
#include "tests/support/test.h"

enum { CHARACTER = 77 };

static const struct place bag = {PLACE_CHARACTER, CHARACTER, "bag"},
                          ground = {PLACE_MAP, 0, "loot"};

static void add_item(struct store *store, uint64_t id, struct place place)
{
    struct record record = {.kind = RECORD_ITEM,
                            .version = 1,
                            .item = {.id = id, .place = place, .type = "coin", .count = 1}};
    struct store_request *commit = store_commit(2 * id + place_is_ground(&place));
    store_put(commit, &record, VERSION_ABSENT);
    store->call(store, commit);
    assert_int_equal(commit->status, STORE_OK);
    store_request_free(commit);
}

/* By the ledger, item 1 is on the ground and the others are in the bag. */
static void expect(struct store *store, uint64_t lost, uint64_t duplicated)
{
    struct ledger ledger = {.count = LOOT_ITEMS};
    for (uint32_t i = 0; i < LOOT_ITEMS; i++)
        ledger.entries[i] = (struct loot_entry){.id = i + 1, .on_ground = i == 0};
    struct bot bot = {.ledger = &ledger, .character = CHARACTER};
    struct swarm swarm = {.bots = &bot, .count = 1};
    uint64_t found_lost, found_duplicated;
    assert_true(audit_ledgers(&swarm, store, &found_lost, &found_duplicated));
    assert_int_equal(found_lost, lost);
    assert_int_equal(found_duplicated, duplicated);
}

TEST(a_missing_item_is_lost_and_a_second_row_is_a_duplicate)
{
    struct scratch scratch = {0};
    assert_true(scratch_open(&scratch, NULL));
    struct store *store = stock_open(scratch.path);
    assert_non_null(store);
    for (uint64_t id = 2; id <= LOOT_ITEMS; id++) add_item(store, id, bag);
    expect(store, 1, 0);
    add_item(store, 1, ground);
    expect(store, 0, 0);
    add_item(store, 2, ground);
    expect(store, 0, 1);
    store->close(store);
    scratch_close(&scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_item_is_lost_and_a_second_row_is_a_duplicate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
