/* Ids, and the shards that own them. */
#include "core/base/id.h"

#include "core/base/check.h"
#include "tests/support/test.h"

TEST(no_two_shards_or_starts_of_the_server_share_an_id)
{
    static const uint32_t incarnations[] = {1, 2, 3, INCARNATION_MAX - 1, INCARNATION_MAX};
    static const uint32_t shard_counts[] = {1, 7, SHARDS_MAX, 2, 3};
    uint64_t highest = 0;
    for (size_t i = 0; i < COUNT_OF(incarnations); i++) {
        uint64_t earlier = highest, shards = shard_counts[i];
        uint64_t ids_each = ((uint64_t)1 << 44) / shards - 1;
        for (uint32_t shard = 0; shard < shards; shard++) {
            struct id_source source = id_source_make(incarnations[i], shard, shard_counts[i]);
            uint64_t first = id_next(&source);
            assert_true(first > earlier);
            assert_int_equal((first - ((uint64_t)incarnations[i] << 44)) % shards, shard);
            assert_int_equal(id_next(&source), first + shards);
            source.last += (ids_each - 3) * shards;
            highest = id_next(&source);
        }
    }
}

TEST(ids_in_a_row_spread_evenly_over_shards)
{
    enum { SHARDS = 7, EACH = 2000 };
    unsigned counts[SHARDS] = {0};
    struct id_source source = id_source_make(1, 0, SHARDS);
    for (int i = 0; i < SHARDS * EACH; i++) counts[id_shard(id_next(&source), SHARDS)]++;
    for (size_t shard = 0; shard < SHARDS; shard++)
        assert_in_range(counts[shard], EACH * 9 / 10, EACH * 11 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_two_shards_or_starts_of_the_server_share_an_id),
        cmocka_unit_test(ids_in_a_row_spread_evenly_over_shards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
