/* storage/store.h, clause by clause, against every store. */
#include "tests/storage/rig.h"

/* Frees the scan. */
static void assert_page(struct store_request *scan, const uint64_t *ids, size_t count, bool more)
{
    assert_int_equal(scan->status, STORE_OK);
    assert_int_equal(scan->rows.count, count);
    for (size_t i = 0; i < count; i++) assert_int_equal(scan->rows.items[i].item.id, ids[i]);
    assert_int_equal(scan->more, more);
    store_request_free(scan);
}

#define IDS(...) (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__}))

static struct store_request *scan_bag(struct rig *rig, uint64_t after_id, uint32_t rows_max)
{
    struct store_request *scan = store_scan(key_place(&sample_bag), rows_max);
    struct record after = sample_bag_item(after_id);
    if (after_id != 0) scan->after = key_of(&after);
    return rig_ask(rig, scan);
}

static struct store_request *scan_sector(struct rig *rig, struct cell sector)
{
    return rig_ask(rig, store_scan(key_sector(&sample_field, sector), STORE_SCAN_ROWS_MAX));
}

static struct store_request *move_of(struct record from, struct record to)
{
    struct store_request *commit = store_commit(1);
    store_delete(commit, key_of(&from), from.version);
    store_put(commit, &to, VERSION_ABSENT);
    return commit;
}

RIG_TEST(a_new_store_is_empty)
{
    assert_int_equal(rig_run(rig, store_get(key_server())), STORE_NOT_FOUND);
    assert_page(rig_ask(rig, store_scan((struct key){0}, 1)), NULL, 0, false);
}

RIG_TEST(every_kind_of_record_survives_a_restart)
{
    const struct record records[] = {sample_server(9),   sample_account(),   sample_name(),
                                     sample_character(), sample_bag_item(1), sample_run(2)};
    for (size_t i = 0; i < COUNT_OF(records); i++) rig_add(rig, records[i]);
    rig_restart(rig);
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        struct store_request *get = rig_ask(rig, store_get(key_of(&records[i])));
        assert_int_equal(get->status, STORE_OK);
        uint8_t put[RECORD_BYTES_MAX], got[RECORD_BYTES_MAX];
        size_t size = record_encode(&records[i], put);
        assert_int_equal(record_encode(&get->rows.items[0], got), size);
        assert_memory_equal(got, put, size);
        store_request_free(get);
    }
}

RIG_TEST(a_move_deletes_and_puts_together)
{
    struct record ground = sample_ground_item(1, (struct cell){0, 0}), bag = sample_bag_item(1);
    rig_add(rig, ground);
    assert_int_equal(rig_run(rig, move_of(ground, bag)), STORE_OK);
    rig_restart(rig);
    assert_int_equal(rig_version(rig, ground), VERSION_ABSENT);
    assert_int_equal(rig_version(rig, bag), 1);
}

RIG_TEST(a_commit_whose_last_op_conflicts_changes_nothing)
{
    struct record old = sample_bag_item(1), new = sample_bag_item(2);
    rig_add(rig, old);
    struct store_request *commit = move_of(old, new);
    store_expect(commit, key_server(), 1);
    assert_int_equal(rig_run(rig, commit), STORE_CONFLICT);
    assert_int_equal(rig_version(rig, old), 1);
    assert_int_equal(rig_version(rig, new), VERSION_ABSENT);
}

RIG_TEST(every_kind_of_op_needs_the_exact_version)
{
    struct record item = sample_bag_item(1), later = at_version(item, 9);
    rig_add(rig, item);
    rig_add(rig, at_version(item, 2));
    const uint64_t wrong[] = {VERSION_ABSENT, 1, 3};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        struct store_request *commits[] = {store_commit(1), store_commit(2), store_commit(3)};
        store_put(commits[0], &later, wrong[i]);
        store_delete(commits[1], key_of(&item), wrong[i]);
        store_expect(commits[2], key_of(&item), wrong[i]);
        for (size_t j = 0; j < COUNT_OF(commits); j++)
            assert_int_equal(rig_run(rig, commits[j]), STORE_CONFLICT);
    }
    assert_int_equal(rig_version(rig, item), 2);
}

RIG_TEST(a_commit_may_change_nothing)
{
    struct record item = sample_bag_item(1);
    rig_add(rig, item);
    struct store_request *commit = store_commit(1);
    store_expect(commit, key_of(&item), 1);
    store_delete(commit, key_server(), VERSION_ABSENT);
    assert_int_equal(rig_run(rig, commit), STORE_OK);
    assert_int_equal(rig_run(rig, store_commit(2)), STORE_OK);
    assert_int_equal(rig_version(rig, item), 1);
}

RIG_TEST(a_record_that_could_not_be_read_back_is_not_written)
{
    struct record item = sample_bag_item(1);
    item.item.count = 0;
    assert_int_equal(rig_run(rig, commit_of(item)), STORE_FAILED);
    assert_int_equal(rig_version(rig, item), VERSION_ABSENT);
}

RIG_TEST(of_shards_that_race_for_one_item_exactly_one_wins)
{
    struct record ground = sample_ground_item(1, (struct cell){0, 0});
    rig_add(rig, ground);
    for (uint32_t shard = 0; shard < RIG_SHARDS; shard++)
        rig_send(rig, shard, move_of(ground, sample_bag_item(1 + shard)));
    uint32_t winners = 0;
    for (uint32_t shard = 0; shard < RIG_SHARDS; shard++)
        winners += rig_outcome(rig, shard) == STORE_OK;
    assert_int_equal(winners, 1);
}

RIG_TEST(a_shards_commits_apply_and_are_answered_in_order)
{
    enum { COMMITS = 20000, COMMITS_PER_FLUSH = 9000 };
    struct store_port *port = rig_port(rig, 1);
    for (uint64_t version = 1; version <= COMMITS; version++) {
        port->submit(port, commit_of(at_version(sample_bag_item(1), version)));
        if (version % COMMITS_PER_FLUSH == 0 || version == COMMITS) port->flush(port);
    }
    for (uint64_t version = 1; version <= COMMITS; version++) {
        struct store_request *commit = rig_await(rig, 1);
        assert_int_equal(commit->status, STORE_OK);
        assert_int_equal(commit->ops.items[0].record.version, version);
        store_request_free(commit);
    }
    assert_null(port->poll(port));
}

RIG_TEST(a_shard_reads_its_own_unanswered_commits)
{
    for (uint64_t id = 1; id <= 20; id++) {
        struct record item = sample_bag_item(id);
        struct store_request *requests[] = {commit_of(item), store_get(key_of(&item)),
                                            store_scan(key_place(&sample_bag), 100)};
        for (size_t i = 0; i < COUNT_OF(requests); i++) rig_send(rig, 2, requests[i]);
        for (size_t i = 0; i < COUNT_OF(requests); i++) rig_await(rig, 2);
        assert_int_equal(requests[1]->status, STORE_OK);
        assert_int_equal(requests[2]->rows.count, id);
        for (size_t i = 0; i < COUNT_OF(requests); i++) store_request_free(requests[i]);
    }
}

RIG_TEST(nothing_starts_before_a_flush)
{
    struct store_port *port = rig_port(rig, 1);
    port->submit(port, commit_of(sample_bag_item(1)));
    rig_add(rig, sample_bag_item(2));
    assert_int_equal(rig_version(rig, sample_bag_item(1)), VERSION_ABSENT);
    port->flush(port);
    assert_int_equal(rig_outcome(rig, 1), STORE_OK);
    assert_int_equal(rig_version(rig, sample_bag_item(1)), 1);
}

RIG_TEST(a_scan_pages_in_key_order)
{
    const uint64_t ids[] = {0x100, 2, UINT64_MAX, 1, 0xff};
    for (size_t i = 0; i < COUNT_OF(ids); i++) rig_add(rig, sample_bag_item(ids[i]));
    rig_add(rig, sample_run(1));
    assert_page(scan_bag(rig, 0, 2), IDS(1, 2), true);
    assert_page(scan_bag(rig, 2, 2), IDS(0xff, 0x100), true);
    assert_page(scan_bag(rig, 3, 3), IDS(0xff, 0x100, UINT64_MAX), false);
    assert_page(scan_bag(rig, UINT64_MAX, 1), NULL, 0, false);
}

RIG_TEST(a_sectors_scan_keeps_to_it_on_both_sides_of_zero)
{
    const struct cell tiles[] = {{-33, -1}, {-32, -1}, {-1, -32}, {0, -1}, {-1, 0}, {0, 0}};
    for (size_t i = 0; i < COUNT_OF(tiles); i++) rig_add(rig, sample_ground_item(i + 1, tiles[i]));
    assert_page(scan_sector(rig, (struct cell){-2, -1}), IDS(1), false);
    assert_page(scan_sector(rig, (struct cell){-1, -1}), IDS(2, 3), false);
    assert_page(scan_sector(rig, (struct cell){0, -1}), IDS(4), false);
    assert_page(scan_sector(rig, (struct cell){-1, 0}), IDS(5), false);
    assert_page(scan_sector(rig, (struct cell){1, -1}), NULL, 0, false);
    assert_page(rig_ask(rig, store_scan(key_place(&sample_field), 9)), IDS(1, 2, 3, 4, 5, 6),
                false);
}

RIG_TEST(a_containers_scan_leaves_out_one_with_a_longer_name)
{
    struct record other = sample_bag_item(2);
    TEXT_COPY(other.item.place.label, "bag2");
    rig_add(rig, sample_bag_item(1));
    rig_add(rig, other);
    assert_page(scan_bag(rig, 0, 9), IDS(1), false);
}

RIG_TEST(a_damaged_record_is_neither_missing_nor_replaced)
{
    struct record item = sample_bag_item(1), other = sample_bag_item(2);
    rig_add(rig, item);
    rig_damage(rig, key_of(&item));
    assert_int_equal(rig_run(rig, commit_of(item)), STORE_DAMAGED);
    assert_int_equal(rig_run(rig, commit_of(at_version(item, 2))), STORE_DAMAGED);
    assert_int_equal(rig_run(rig, move_of(item, other)), STORE_DAMAGED);
    assert_int_equal(rig_run(rig, store_get(key_of(&item))), STORE_DAMAGED);
    assert_int_equal(rig_version(rig, other), VERSION_ABSENT);

    struct buffer value = {0};
    uint8_t sound[RECORD_BYTES_MAX];
    assert_false(rig->store->peek(rig->store, key_of(&other), &value));
    assert_true(rig->store->peek(rig->store, key_of(&item), &value));
    assert_int_equal(value.size, record_encode(&item, sound));
    buffer_free(&value);
}

RIG_TEST(a_scan_counts_damaged_rows_and_gets_past_them)
{
    struct record second = sample_bag_item(2);
    struct key damaged = key_of(&second);
    for (uint64_t id = 1; id <= 3; id++) rig_add(rig, sample_bag_item(id));
    rig_damage(rig, damaged);
    struct store_request *scan = scan_bag(rig, 0, 2);
    assert_int_equal(scan->damaged.count, 1);
    assert_int_equal(key_compare(&scan->last, &damaged), 0);
    assert_page(scan, IDS(1), true);
    assert_page(scan_bag(rig, 2, 1), IDS(3), false);
}

RIG_TEST(the_largest_commit_fills_the_largest_scan)
{
    struct store_request *commit = store_commit(1);
    for (uint64_t id = 1; id <= STORE_BATCH_OPS_MAX; id++) {
        struct record item = sample_bag_item(id);
        item.item.extra_size = ITEM_EXTRA_BYTES_MAX;
        store_put(commit, &item, VERSION_ABSENT);
    }
    assert_int_equal(rig_run(rig, commit), STORE_OK);
    struct store_request *scan = scan_bag(rig, 0, STORE_SCAN_ROWS_MAX);
    assert_int_equal(scan->rows.count, STORE_SCAN_ROWS_MAX);
    assert_false(scan->more);
    store_request_free(scan);
}

/* LeakSanitizer is the judge. */
RIG_TEST(closing_frees_requests_at_every_stage)
{
    for (uint32_t shard = 0; shard < RIG_SHARDS; shard++) {
        struct store_port *port = rig_port(rig, shard);
        port->submit(port, store_get(key_server()));
        rig_send(rig, shard, store_get(key_server()));
        store_request_free(rig_await(rig, shard));
        rig_send(rig, shard, commit_of(sample_bag_item(1)));
        rig_send(rig, shard, store_get(key_server()));
        port->submit(port, commit_of(sample_bag_item(2)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH(a_new_store_is_empty),
        ON_EACH(every_kind_of_record_survives_a_restart),
        ON_EACH(a_move_deletes_and_puts_together),
        ON_EACH(a_commit_whose_last_op_conflicts_changes_nothing),
        ON_EACH(every_kind_of_op_needs_the_exact_version),
        ON_EACH(a_commit_may_change_nothing),
        ON_EACH(a_record_that_could_not_be_read_back_is_not_written),
        ON_EACH(of_shards_that_race_for_one_item_exactly_one_wins),
        ON_EACH(a_shards_commits_apply_and_are_answered_in_order),
        ON_EACH(a_shard_reads_its_own_unanswered_commits),
        ON_EACH(nothing_starts_before_a_flush),
        ON_EACH(a_scan_pages_in_key_order),
        ON_EACH(a_sectors_scan_keeps_to_it_on_both_sides_of_zero),
        ON_EACH(a_containers_scan_leaves_out_one_with_a_longer_name),
        ON_EACH(a_damaged_record_is_neither_missing_nor_replaced),
        ON_EACH(a_scan_counts_damaged_rows_and_gets_past_them),
        ON_EACH(the_largest_commit_fills_the_largest_scan),
        ON_EACH(closing_frees_requests_at_every_stage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
