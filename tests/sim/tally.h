/* Counts of what really happened in runs. docs/simulator.md says how to read them. */
#pragma once

#include <stdint.h>

/* clang-format off */

/* Counted by the simulator: play, then faults, then checks. */
#define SIM_TALLIES(X)                                                                             \
    X(guest_logins) X(password_logins) X(ticket_logins) X(token_logins) X(portals)                 \
    X(dungeon_entries) X(dungeon_resets) X(revivals) X(drops) X(pick_ups) X(splits) X(merges)      \
    X(equips) X(uses) X(bank_moves) X(gold_moves) X(menu_choices) X(game_messages)                 \
    X(moves_confirmed) X(purchases) X(sales) X(loots) X(decays) X(lines_nearby) X(whispers)        \
    X(party_lines) X(guild_lines) X(global_lines) X(announcements) X(foundings) X(invitations)     \
    X(acceptances) X(declines) X(leavings) X(kicks) X(rankings) X(disbandings) X(dungeons_shared)  \
    X(sweeps) X(mail_delayed) X(mail_overtaken) X(rings_full) X(network_mishaps) X(client_stalls)  \
    X(clients_vanished) X(double_logins) X(shard_stalls) X(hasher_stalls) X(store_delays)          \
    X(answers_held) X(reads_failed) X(commits_failed) X(disk_full) X(crashes) X(commits_forgotten) \
    X(commits_unanswered) X(restarts) X(reshards) X(reloads) X(idle_jumps) X(pools)                \
    X(tokens_hoarded) X(tokens_stolen) X(login_restarts) X(drains) X(pauses) X(commits_fenced)     \
    X(fenced_stops) X(holds_inherited) X(claims_inherited) X(store_outages) X(bus_cuts)            \
    X(bus_downs) X(bus_delays) X(worlds_cut) X(recuts) X(npc_crossings) X(bounties)                \
    X(neighbours_slowed) X(neighbours_stalled) X(crashes_in_crossings) X(crashes_in_migrations)    \
    X(crashes_in_bookings) X(stops_in_crossings) X(stops_in_migrations) X(stops_in_bookings)       \
    X(hang_ups_in_crossings) X(hang_ups_in_bookings) X(logins_in_crossings) X(logins_in_bookings)  \
    X(players_kicked) X(bans) X(unbans) X(password_resets) X(teleports) X(grants) X(renames)       \
    X(deletions) X(edits_checked)                                                                  \
    X(commits_checked) X(confirmations_checked) X(trades_checked) X(reflections_checked)           \
    X(strides_checked) X(despawns_checked) X(lines_over_borders) X(catch_ups_checked)                                   \
    X(views_checked) X(mirrors_checked) X(lines_checked) X(lines_owed) X(bands_checked)            \
    X(rosters_checked) X(censuses)

/* The server's own counters, of core/stats.h, net/stats.h and net/bus/hub.h. */
#define REALM_TALLIES(X)                                                                           \
    X(resumes) X(trades) X(kills) X(player_deaths) X(script_calls) X(sector_evictions)             \
    X(copies_ended) X(stale_requests) X(overloads) X(logins_queued) X(logins_abandoned)            \
    X(logins_throttled) X(logins_busy) X(logins_full) X(characters_full) X(actions_busy)           \
    X(deals_busy) X(containers_full) X(sectors_full) X(sector_entities_full)                       \
    X(instance_entities_full) X(maps_full) X(copies_refused) X(spawns_refused)                     \
    X(sector_read_waits) X(paths_short) X(path_waits) X(script_delays) X(lines_caught_up)          \
    X(lines_throttled) X(bands_full) X(party_evictions) X(band_conflicts) X(handoffs)              \
    X(handoffs_failed) X(tokens_refused) X(tokens_swept) X(no_server) X(evictions)                 \
    X(maps_elsewhere) X(claim_waits) X(crossings) X(creature_crossings) X(crossings_for_actions)   \
    X(crossing_waits) X(border_refreshes) X(border_errands_dropped) X(border_bookings)
#define NET_TALLIES(X)                                                                             \
    X(handovers_in) X(lags) X(send_queues_full) X(readers_timed_out) X(tiers_slowed)                \
    X(tiers_quickened) X(snapshots_spread)
#define HUB_TALLIES(X) X(bus_gaps)

#define CLOSE_TALLIES(X)                                                                           \
    X(closed_logged_out, CLOSE_LOGGED_OUT) X(closed_flooding, CLOSE_FLOODING)                      \
    X(closed_login_timeout, CLOSE_LOGIN_TIMEOUT) X(closed_idle_timeout, CLOSE_IDLE_TIMEOUT)        \
    X(closed_server_full, CLOSE_SERVER_FULL) X(closed_address_full, CLOSE_ADDRESS_FULL)            \
    X(closed_busy, CLOSE_BUSY) X(closed_replaced, CLOSE_REPLACED)                                  \
    X(closed_shutdown, CLOSE_SHUTDOWN) X(closed_handed_off, CLOSE_HANDED_OFF)                      \
    X(closed_kicked, CLOSE_KICKED) X(closed_banned, CLOSE_BANNED)

#define TALLIES(X) SIM_TALLIES(X) REALM_TALLIES(X) NET_TALLIES(X) HUB_TALLIES(X) CLOSE_TALLIES(X)

enum tally {
#define X(name, ...) TALLY_##name,
    TALLIES(X)
#undef X
    TALLY_COUNT,
    TALLY_NONE = TALLY_COUNT,
};
/* clang-format on */
