#include "perf/bench/soak.h"

#include <inttypes.h>

#include "core/base/check.h"
#include "perf/bench/result.h"
#include "perf/bench/say.h"
#include "perf/bench/sheet.h"
#include "perf/bench/units.h"

enum {
    KIB = 1024,
    /* Buffers come and go with connections, and pools grow to the busiest moment so far. */
    HEAP_SLACK_BYTES_PER_PLAYER = 8 * KIB,
    HEAP_SLACK_BYTES_MIN = 256 * KIB,
    /* Three write buffers of 16 MiB, a block cache of 32, and room for the tables' indexes. */
    STORE_BYTES_MAX = 96 * KIB * KIB,
};

void soak_sample(struct soak *soak, const struct server *server)
{
    struct heap heap = server->heap;
    level_add(&soak->descriptors, child_descriptors(&server->child));
    if (heap.bytes) level_add(&soak->heap_bytes, (int64_t)heap.bytes - (int64_t)heap.store_bytes);
    level_add(&soak->store_bytes, (int64_t)heap.store_bytes);
    soak->store_bytes_max = MAX(soak->store_bytes_max, heap.store_bytes);
}

const char *soak_lacks(const struct tally *tally, const struct server_counters *server)
{
    const uint64_t *endings = tally->soak.endings;
    if (!endings[ENDING_LOGOUT] || !server->closes_logged_out) return "a logout";
    if (!endings[ENDING_HANG_UP] || !endings[ENDING_RESET] || !server->connections_lost)
        return "an abrupt drop";
    if (!endings[ENDING_STALL] || !server->closes_slow_reader) return "a stalled reader's drop";
    if (!tally->soak.resumes || !server->resumes) return "a resume";
    if (!tally->soak.crossings || !server->handovers_in) return "a portal to another core";
    if (!tally->confirm_us.count || !server->item_moves) return "an item move";
    return NULL;
}

static void put_drift(struct sheet *sheet, const char *key, const char *label,
                      const struct level *level, double unit)
{
    struct drift drift = {0};
    bool known = level_drift(level, &drift);
    const int64_t values[] = {drift.warm, drift.end};
    for (size_t end = 0; end < COUNT_OF(values); end++) {
        char full_key[64], full_label[64];
        snprintf(full_key, sizeof full_key, "%s_%s", key, end ? "end" : "warm");
        snprintf(full_label, sizeof full_label, "%s, %s", label, end ? "at the end" : "warm");
        sheet_number(sheet, full_key, full_label, 0, known ? (double)values[end] / unit : NAN);
    }
}

static void put_events(struct sheet *sheet, const struct result *result)
{
    const struct tally *tally = &result->tally;
    const uint64_t *endings = tally->soak.endings;
    sheet_count(sheet, "logouts", "logouts", endings[ENDING_LOGOUT]);
    sheet_count(sheet, "drops", "abrupt drops", endings[ENDING_HANG_UP] + endings[ENDING_RESET]);
    sheet_count(sheet, "stalled_dropped", "stalled readers dropped", endings[ENDING_STALL]);
    sheet_count(sheet, "fell_behind", "other readers dropped as slow", tally->soak.fell_behind);
    sheet_count(sheet, "resumes", "resumes", tally->soak.resumes);
    sheet_count(sheet, "transitions", "portals", tally->transition_us.count);
    sheet_count(sheet, "crossings", "portals to another core", tally->soak.crossings);
    sheet_count(sheet, "moves", "item moves", tally->confirm_us.count);
    sheet_count(sheet, "views_checked", "views checked", tally->views_checked);
}

bool soak_print(const struct options *options, const struct result *result)
{
    const struct soak *soak = &result->soak;
    struct sheet sheet = {.json = options->json};
    sheet_heading(&sheet, "Soak");
    sheet_count(&sheet, "players", "players", options->players);
    sheet_count(&sheet, "seconds", "seconds", result->used.elapsed_us / SECOND);
    put_events(&sheet, result);

    sheet_heading(&sheet, "Errors");
    sheet_count(&sheet, "view_errors", "view errors", result->tally.view_errors);
    sheet_count(&sheet, "disconnects", "disconnects not asked for", result->tally.disconnects);
    sheet_count(&sheet, "lost", "items lost", result->lost);
    sheet_count(&sheet, "duplicated", "items duplicated", result->duplicated);

    sheet_heading(&sheet, "The server's levels");
    sheet_count(&sheet, "descriptors_before", "descriptors, before", soak->descriptors_before);
    put_drift(&sheet, "descriptors", "descriptors", &soak->descriptors, 1);
    sheet_count(&sheet, "descriptors_after", "descriptors, after", soak->descriptors_after);
    put_drift(&sheet, "heap_kib", "heap less RocksDB, KiB", &soak->heap_bytes, KIB);
    put_drift(&sheet, "store_kib", "RocksDB, KiB", &soak->store_bytes, KIB);
    if (sheet.json) puts("}");
    return fflush(stdout) == 0;
}

static bool is_level(const char *what, const struct level *level, int64_t slack)
{
    struct drift drift;
    if (!level_drift(level, &drift)) {
        say("the level of %s is not judged: that takes %d samples, a second apart", what,
            LEVEL_SAMPLES_MIN);
        return true;
    }
    return drift.end - drift.warm <= slack ||
           FAIL("failed: %s grew from %" PRId64 " to %" PRId64 ", by more than %" PRId64, what,
                drift.warm, drift.end, slack);
}

bool soak_passes(const struct options *options, const struct result *result)
{
    const struct soak *soak = &result->soak;
    int64_t players = options->players;
    bool passes = is_level("descriptors", &soak->descriptors, players / 4 + 1);
    passes &= is_level("heap bytes", &soak->heap_bytes,
                       MAX(players * HEAP_SLACK_BYTES_PER_PLAYER, HEAP_SLACK_BYTES_MIN));

    const char *lacking = soak_lacks(&result->tally, &soak->server);
    if (lacking) passes = FAIL("failed: the run went without %s", lacking);
    if (soak->heap_bytes.samples.count == 0)
        passes = FAIL("failed: the server's allocator does not count its heap");
    if (soak->store_bytes_max > STORE_BYTES_MAX)
        passes = FAIL("failed: RocksDB held %" PRIu64 " bytes, over its bound of %d",
                      soak->store_bytes_max, STORE_BYTES_MAX);
    if (soak->descriptors_before == 0)
        passes = FAIL("failed: cannot count the server's descriptors in /proc");
    if (soak->descriptors_after > soak->descriptors_before)
        passes = FAIL("failed: the server had %u descriptors before the bots came, and %u after",
                      soak->descriptors_before, soak->descriptors_after);
    if (result->tally.soak.misplaced)
        passes = FAIL("failed: %" PRIu64 " items were not as confirmed when their bot came back",
                      result->tally.soak.misplaced);
    return passes;
}

void soak_free(struct soak *soak)
{
    level_free(&soak->descriptors);
    level_free(&soak->heap_bytes);
    level_free(&soak->store_bytes);
}
