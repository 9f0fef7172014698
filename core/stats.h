/* One shard's figures. docs/operations.md and docs/limits.md explain them. */
#pragma once

#include "core/space/sector.h"

/* Counted from the start. */
/* clang-format off */
#define REALM_COUNTERS(X)                                                                          \
    X(bulletins_out) X(bulletins_in) X(bulletins_refused) X(catch_ups_short) X(lines_heard)        \
    X(lines_caught_up) X(lines_said) X(lines_throttled) X(lines_muted) X(lines_busy) X(mutes_busy) \
    X(logins) X(logins_refused) X(logins_throttled) X(logins_busy) X(logins_full) X(resumes)       \
    X(throttle_overflows) X(transitions) X(transitions_refused) X(stale_requests) X(actions_busy)  \
    X(item_moves) X(sectors_full) X(saves) X(commits_refused) X(damaged_rows) X(unknown_items)     \
    X(copies_made) X(copies_ended) X(copies_refused) X(ticks_skipped) X(sector_reads)              \
    X(sector_reads_shared) X(sector_reads_failed) X(sector_evictions) X(deals_busy) X(trades)      \
    X(paths) X(paths_short) X(spawns_refused) X(unknown_creatures) X(casts) X(hits) X(kills)       \
    X(player_deaths) X(script_calls) X(script_errors) X(script_events_dropped) X(script_loads)      \
    X(logins_queued) X(logins_abandoned) X(overloads) X(characters_full) X(maps_full)              \
    X(sector_entities_full) X(instance_entities_full) X(containers_full) X(variables_full)         \
    X(deals_oversized) X(paths_cut) X(path_waits) X(sector_read_waits) X(commits_disk_full)        \
    X(handoffs) X(handoffs_failed) X(tokens_redeemed) X(tokens_refused) X(tokens_swept)            \
    X(no_server) X(evictions) X(holds_timed_out)                                                   \
    X(script_overruns) X(script_events_skipped) X(script_delays)                                   \
    X(claims_taken) X(claim_waits) X(claim_waits_expired) X(maps_elsewhere)                      \
    X(band_commits) X(band_conflicts) X(band_requests_busy) X(band_requests_throttled)             \
    X(roster_reads) X(party_evictions) X(lines_withheld) X(bands_full)                            \
    X(band_requests_outrun) X(crossings) X(creature_crossings) X(crossings_for_actions)            \
    X(crossing_waits) X(border_parcels) X(border_refreshes) X(border_errands)                      \
    X(border_errands_dropped) X(border_bookings) X(script_states_cut)                              \
    X(decrees) X(decrees_refused)
/* clang-format on */

/* As of now. */
/* clang-format off */
#define REALM_GAUGES(X)                                                                            \
    X(sessions) X(accounts) X(players) X(copies) X(instances) X(sectors) X(sectors_loading)        \
    X(entities) X(sector_entities_max) X(store_requests) X(deals) X(creatures) X(creatures_awake)  \
    X(script_bytes) X(queued) X(overloaded) X(load_permille) X(claims) X(bands) X(reflections)
/* clang-format on */

struct realm_stats {
#define X(name) uint64_t name;
    REALM_COUNTERS(X)
    REALM_GAUGES(X)
#undef X
};

struct sector_stats {
    const char *map; /* Lasts as long as the world. */
    uint64_t instance;
    int32_t zone; /* -1 on a map that is whole. */
    struct cell sector;
    struct rect tiles;
    enum sector_state state;
    uint32_t counts[ENTITY_KINDS], watchers;
};
