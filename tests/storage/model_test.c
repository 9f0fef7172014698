/* Random requests, held to an array of versions. */
#include "core/base/random.h"
#include "storage/fake.h"
#include "tests/storage/rig.h"

enum { SEEDS = 4, ROUNDS = 60, ITEMS = 24, COMMITS_MAX = 12, OPS_MAX = 4, DELAY_MS_MAX = 9 };

struct model {
    struct rig *rig;
    struct random random;
    uint64_t versions[ITEMS]; /* In key order. */
};

/* Item i lies in sector i / 4 - 3, so the sectors straddle zero. */
static struct record model_item(uint32_t i)
{
    return sample_ground_item(1 + i, (struct cell){((int32_t)i - ITEMS / 2) * 8, -1});
}

static uint32_t roll(struct model *model, uint32_t bound)
{
    return random_below(&model->random, bound);
}

static void send_slowly(struct model *model, uint32_t shard, struct store_request *request)
{
    if (model->rig->is_fake)
        *fake_faults(model->rig->store) = (struct fake_faults){
            .read_delay_ms = roll(model, DELAY_MS_MAX),
            .commit_delay_ms = roll(model, DELAY_MS_MAX),
        };
    struct store_port *port = rig_port(model->rig, shard);
    port->submit(port, request);
    if (roll(model, 3) == 0) port->flush(port);
}

/* Returns the version that the op would leave. */
static uint64_t add_random_op(struct model *model, struct store_request *commit, uint32_t i,
                              uint64_t expected)
{
    struct record item = at_version(model_item(i), expected + 1 + roll(model, 2));
    switch (roll(model, 4)) {
    case 0: store_delete(commit, key_of(&item), expected); return VERSION_ABSENT;
    case 1: store_expect(commit, key_of(&item), expected); return expected;
    default: store_put(commit, &item, expected); return item.version;
    }
}

/* Applies it to the model, and carries the status that it should get in its batch id. */
static struct store_request *random_commit(struct model *model)
{
    struct store_request *commit = store_commit(STORE_OK);
    uint32_t ops = 1 + roll(model, OPS_MAX), first = roll(model, ITEMS);
    uint64_t after[OPS_MAX];
    for (uint32_t op = 0; op < ops; op++) {
        uint32_t i = (first + op) % ITEMS;
        uint64_t expected = roll(model, 8) == 0 ? roll(model, 4) : model->versions[i];
        if (expected != model->versions[i]) commit->batch_id = STORE_CONFLICT;
        after[op] = add_random_op(model, commit, i, expected);
    }
    for (uint32_t op = 0; op < ops && commit->batch_id == STORE_OK; op++)
        model->versions[(first + op) % ITEMS] = after[op];
    return commit;
}

static struct store_request *random_read(struct model *model)
{
    struct record item = model_item(roll(model, ITEMS)), after = model_item(roll(model, ITEMS));
    if (roll(model, 3) == 0) return store_get(key_of(&item));
    struct key prefix = roll(model, 2) ? key_place(&sample_field)
                                       : key_sector(&sample_field, position_sector(item.item.at));
    struct store_request *scan = store_scan(prefix, 1 + roll(model, ITEMS / 2));
    if (roll(model, 2)) scan->after = key_of(&after);
    return scan;
}

static void check_read(const struct model *model, const struct store_request *read)
{
    uint32_t rows_max = read->call == STORE_GET ? 1 : read->rows_max, found = 0;
    for (uint32_t i = 0; i < ITEMS; i++) {
        struct record item = model_item(i);
        struct key key = key_of(&item);
        if (model->versions[i] == VERSION_ABSENT || !key_starts_with(&key, &read->key)) continue;
        if (key_compare(&key, &read->after) <= 0 || ++found > rows_max) continue;
        assert_true(found <= read->rows.count);
        assert_int_equal(read->rows.items[found - 1].item.id, item.item.id);
        assert_int_equal(read->rows.items[found - 1].version, model->versions[i]);
    }
    assert_int_equal(read->status, read->call == STORE_GET && !found ? STORE_NOT_FOUND : STORE_OK);
    assert_int_equal(read->rows.count, MIN(found, rows_max));
    assert_int_equal(read->more, found > rows_max);
}

/* The reads come last, since the contract lets a read see later commits too. */
static void play_round(struct model *model)
{
    uint32_t shard = roll(model, RIG_SHARDS), commits = roll(model, COMMITS_MAX), reads = 4;
    for (uint32_t i = 0; i < commits + reads; i++)
        send_slowly(model, shard, i < commits ? random_commit(model) : random_read(model));
    struct store_port *port = rig_port(model->rig, shard);
    port->flush(port);

    for (uint32_t i = 0; i < commits + reads; i++) {
        struct store_request *answer = rig_await(model->rig, shard);
        if (answer->call == STORE_COMMIT)
            assert_int_equal(answer->status, answer->batch_id);
        else
            check_read(model, answer);
        store_request_free(answer);
    }
}

RIG_TEST(random_requests_agree_with_the_model_across_restarts)
{
    struct model model = {.rig = rig};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        model.random.state = seed;
        for (uint32_t round = 0; round < ROUNDS; round++) play_round(&model);
        rig_restart(rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH(random_requests_agree_with_the_model_across_restarts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
