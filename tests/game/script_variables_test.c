/* One shard's copy of a cut map's variables, with the store's answers in every order. */
#include "core/item/variables.h"
#include "tests/support/test.h"

enum { UNSET = -1, SHARDS = 3 };

struct write {
    struct variable_change change;
    uint64_t expected, version;
};

static struct version_clock versions;
static struct variables copy;

static struct value value_of(int64_t number)
{
    if (number == UNSET) return (struct value){.kind = VALUE_NONE};
    return (struct value){.kind = VALUE_INTEGER, .integer = number};
}

static int64_t seen(void)
{
    const struct value *value = variables_get(&copy, "n");
    return value->kind == VALUE_NONE ? UNSET : value->integer;
}

static void answer_scan(int64_t number, uint64_t version)
{
    struct record row = {.kind = RECORD_VARIABLE,
                         .version = version,
                         .variable = {.name = "n", .value = value_of(number)}};
    if (number != UNSET) variables_load(&copy, &row);
    variables_end_scan(&copy, true);
}

static struct write begin_write(int64_t number)
{
    struct write write = {.change = {.variables = &copy,
                                     .name = "n",
                                     .before = value_of(seen()),
                                     .after = value_of(number)}};
    struct store_request *batch = store_commit(1);
    variable_commit(&write.change, batch);
    write.expected = batch->ops.items[0].expected;
    write.version = write.change.version_after;
    store_request_free(batch);
    return write;
}

static struct write finish_write(int64_t number, bool stored)
{
    struct write write = begin_write(number);
    variable_settle(&write.change, stored);
    return write;
}

/* The variable is 1, at version 3000, which shard 0 wrote. */
static int set_up(void **state)
{
    (void)state;
    versions = (struct version_clock){.shard = 1, .shards = SHARDS};
    copy = (struct variables){.place = {.kind = PLACE_MAP, .label = "field"}, .clock = &versions};
    variables_begin_scan(&copy);
    answer_scan(1, 3000);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    variables_clear(&copy);
    return 0;
}

TEST(versions_are_this_shards_own_and_grow_even_over_a_deletion)
{
    static const int64_t numbers[] = {2, UNSET, 2, 3};
    uint64_t last = 3000;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uint64_t version = finish_write(numbers[i], true).version;
        assert_true(version > last);
        assert_int_equal(version % SHARDS, 1);
        last = version;
    }
}

TEST(a_scan_brings_changes_and_deletions_unless_it_fails)
{
    variables_begin_scan(&copy);
    answer_scan(5, 3003);
    assert_int_equal(seen(), 5);
    variables_begin_scan(&copy);
    variables_end_scan(&copy, false);
    assert_int_equal(seen(), 5);
    variables_begin_scan(&copy);
    answer_scan(UNSET, 0);
    assert_int_equal(seen(), UNSET);
    assert_int_equal(copy.all.count, 0);
}

TEST(a_scan_does_not_undo_what_was_stored_since_it_began)
{
    variables_begin_scan(&copy);
    struct write write = finish_write(2, true);
    answer_scan(1, 3000);
    assert_int_equal(seen(), 2);

    variables_begin_scan(&copy);
    finish_write(UNSET, true);
    answer_scan(2, write.version);
    assert_int_equal(seen(), UNSET);
    assert_int_equal(copy.all.count, 0);

    variables_begin_scan(&copy);
    finish_write(3, true);
    answer_scan(UNSET, 0);
    assert_int_equal(seen(), 3);
}

TEST(a_late_answer_to_a_write_does_not_undo_what_a_later_scan_found)
{
    struct write write = begin_write(2);
    variables_begin_scan(&copy);
    answer_scan(7, 6000);
    assert_int_equal(seen(), 2);
    variable_settle(&write.change, true);
    assert_int_equal(seen(), 7);
}

TEST(a_variable_that_always_has_a_write_under_way_still_catches_up)
{
    struct write first = begin_write(2);
    variables_begin_scan(&copy);
    struct write second = begin_write(3);
    answer_scan(10, 6000);
    variable_settle(&first.change, false);

    struct write third = begin_write(seen() + 1);
    assert_int_equal(third.expected, 6000);
    variable_settle(&second.change, false);
    assert_int_equal(seen(), 11);
    variable_settle(&third.change, true);
    assert_int_equal(seen(), 11);
}

#define COPY_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        COPY_TEST(versions_are_this_shards_own_and_grow_even_over_a_deletion),
        COPY_TEST(a_scan_brings_changes_and_deletions_unless_it_fails),
        COPY_TEST(a_scan_does_not_undo_what_was_stored_since_it_began),
        COPY_TEST(a_late_answer_to_a_write_does_not_undo_what_a_later_scan_found),
        COPY_TEST(a_variable_that_always_has_a_write_under_way_still_catches_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
