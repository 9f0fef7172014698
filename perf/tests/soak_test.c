#include "perf/bench/result.h"

#include "core/base/check.h"
#include "tests/support/test.h"

enum { PLAYERS = 40, SECONDS = 300, HEAP_BYTES = 8 << 20, DESCRIPTORS = 70 };

static const struct options options = {.players = PLAYERS};

/* Both figures start at 0, as in a warm-up, and the heap has a spike every tenth second. */
static struct result *soaked(int64_t descriptors_per_minute, int64_t bytes_per_s)
{
    struct result *result = NEW(struct result);
    struct soak *soak = &result->soak;
    for (int64_t s = 0; s < SECONDS; s++) {
        bool warm = s >= SECONDS / 4;
        int64_t spike = s % 10 == 9 ? s * HEAP_BYTES : 0;
        level_add(&soak->descriptors, warm ? DESCRIPTORS + s * descriptors_per_minute / 60 : 0);
        level_add(&soak->heap_bytes, warm ? HEAP_BYTES + s * bytes_per_s + spike : 0);
    }
    soak->descriptors_before = soak->descriptors_after = DESCRIPTORS - PLAYERS;
#define X(name) soak->server.name = 1;
    SERVER_COUNTERS(X)
#undef X
    for (int ending = 0; ending < ENDINGS; ending++) result->tally.soak.endings[ending] = 1;
    result->tally.soak.resumes = result->tally.soak.crossings = result->tally.confirm_us.count = 1;
    return result;
}

static bool passes(struct result *result)
{
    bool passed = soak_passes(&options, result);
    result_free(result);
    return passed;
}

TEST(a_warm_up_and_spikes_are_no_growth)
{
    assert_true(passes(soaked(0, 0)));
}

TEST(a_steady_growth_fails)
{
    assert_false(passes(soaked(5, 0)));
    assert_false(passes(soaked(0, 3000)));
}

TEST(one_descriptor_left_open_fails)
{
    struct result *result = soaked(0, 0);
    result->soak.descriptors_after++;
    assert_false(passes(result));
}

TEST(a_soak_fails_without_any_one_of_its_events)
{
#define AT(member) offsetof(struct result, member)
    static const size_t counters[] = {
        AT(tally.soak.endings[ENDING_LOGOUT]),
        AT(tally.soak.endings[ENDING_HANG_UP]),
        AT(tally.soak.endings[ENDING_STALL]),
        AT(tally.soak.endings[ENDING_RESET]),
        AT(tally.soak.resumes),
        AT(tally.soak.crossings),
        AT(tally.confirm_us.count),
        AT(soak.server.closes_logged_out),
        AT(soak.server.connections_lost),
        AT(soak.server.closes_slow_reader),
        AT(soak.server.resumes),
        AT(soak.server.handovers_in),
        AT(soak.server.item_moves),
    };
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        struct result *result = soaked(0, 0);
        memset((char *)result + counters[i], 0, sizeof(uint64_t));
        assert_false(passes(result));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warm_up_and_spikes_are_no_growth),
        cmocka_unit_test(a_steady_growth_fails),
        cmocka_unit_test(one_descriptor_left_open_fails),
        cmocka_unit_test(a_soak_fails_without_any_one_of_its_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
