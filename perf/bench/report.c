#include "perf/bench/report.h"

#include "perf/bench/say.h"
#include "perf/bench/sheet.h"
#include "perf/bench/units.h"

static double mib_if(bool known, uint64_t bytes)
{
    return known_if(known, bytes) / (1 << 20);
}

static bool has_game_counters(const struct result *result)
{
    return result->own_server && !result->floor;
}

static void put_setup(struct sheet *sheet, const struct options *options,
                      const struct result *result)
{
    bool own = result->own_server;
    sheet_heading(sheet, "Run");
    sheet_word(sheet, "workload", "Workload", options->workload->name);
    sheet_flag(sheet, "floor", "The floor, not the server", true, options->floor);
    sheet_count(sheet, "players", "Players", options->players);
    sheet_word(sheet, "transport", "Transport", tunnel_kind_name(options->transport));
    sheet_flag(sheet, "epoll", "The server on epoll", own && !options->floor, options->epoll);
    sheet_word(sheet, "steer", "Steering", options_steer_name(options->steer));
    sheet_count(sheet, "seconds", "Seconds", options->seconds);
    sheet_number(sheet, "portal_seconds", "Seconds between portals", 0,
                 known_if(options->portal_s, options->portal_s));
    sheet_number(sheet, "churn_seconds", "Seconds between logins", 0,
                 known_if(options->churn_s, options->churn_s));
    sheet_count(sheet, "tick_hz", "Ticks a second", result->tick_hz);
    sheet_count(sheet, "send_hz", "Sends a second, at most", result->send_hz);
    sheet_number(sheet, "cores", "Server cores", 0, known_if(own, options->cores));
    sheet_flag(sheet, "cpus_apart", "Server and bots on separate CPUs", own, result->cpus_apart);
}

static void put_heap(struct sheet *sheet, struct heap start, struct heap end)
{
    sheet_number(sheet, "heap_mib_start", "Live heap but RocksDB's, at the start, MiB", 2,
                 mib_if(start.bytes, start.bytes - start.store_bytes));
    sheet_number(sheet, "heap_mib_end", "Live heap but RocksDB's, at the end, MiB", 2,
                 mib_if(end.bytes, end.bytes - end.store_bytes));
    sheet_number(sheet, "store_mib_start", "RocksDB's memory at the start, MiB", 2,
                 mib_if(start.store_bytes, start.store_bytes));
    sheet_number(sheet, "store_mib_end", "RocksDB's memory at the end, MiB", 2,
                 mib_if(end.store_bytes, end.store_bytes));
}

static void put_cost(struct sheet *sheet, const struct options *options,
                     const struct result *result)
{
    const struct meters *used = &result->used;
    double player_s = options_bots(options) * (double)used->elapsed_us / SECOND;
    /* A saturated server sheds work, and would look cheap. */
    double cpu_us = known_if(result_held(result) == HELD_YES, used->server_cpu_us);
    sheet_heading(sheet, "Cost");
    sheet_number(sheet, "server_cpu_us_per_player_s", "Server CPU, us a player-second", 1,
                 cpu_us / player_s);
    sheet_share(sheet, "server_cpu_share", "Server CPU, of one CPU",
                cpu_us / (double)used->elapsed_us);
    sheet_number(sheet, "bytes_per_player_s", "Bytes a player-second", 1,
                 (double)used->bytes / player_s);
    sheet_number(sheet, "frames_per_player_s", "Frames a player-second", 2,
                 (double)used->frames / player_s);
    sheet_number(sheet, "rss_mib", "Server memory, MiB", 1,
                 mib_if(result->rss_bytes, result->rss_bytes));
    put_heap(sheet, result->heap_start, result->heap_end);
    sheet_number(sheet, "socket_mib", "Kernel TCP memory, both ends, MiB", 1,
                 mib_if(result->sockets_known, result->socket_bytes));
    sheet_number(sheet, "mail_per_player_s", "Mail between cores a player-second", 3,
                 known_if(has_game_counters(result), result->server.mail_out) / player_s);
}

static void put_latency(struct sheet *sheet, const struct result *result)
{
    const struct tally *tally = &result->tally;
    const struct histogram *latency = result_latency(result);
    sheet_heading(sheet, result->floor
                             ? "Latency, from an input being due until it is acknowledged"
                             : "Latency, from an input being due until another bot has decoded it");
    sheet_percentile(sheet, "latency_p50_ms", "Median, ms", latency, 500);
    sheet_percentile(sheet, "latency_p99_ms", "99th percentile, ms", latency, 990);
    sheet_percentile(sheet, "latency_max_ms", "Worst, ms", latency, 1000);
    sheet_count(sheet, "latency_samples", "Samples", latency->count);
    sheet_number(sheet, "latency_unseen", "Of those, never seen", 0,
                 known_if(!result->floor, tally->latency_unseen));
    sheet_percentile(sheet, "ack_p99_ms", "Until acknowledged, 99th, ms", &tally->ack_us, 990);
}

static void put_correctness(struct sheet *sheet, const struct options *options,
                            const struct result *result)
{
    const struct tally *tally = &result->tally;
    bool checked = tally->views_checked > 0;
    sheet_heading(sheet, "Correctness");
    sheet_number(sheet, "view_errors", "View errors", 0,
                 known_if(checked || tally->view_errors, tally->view_errors));
    sheet_number(sheet, "view_errors_at_rest", "Of those, found once all had stopped", 0,
                 known_if(tally->rest_sightings, tally->rest_errors));
    sheet_number(sheet, "false_despawns", "Of those, despawns inside a view", 0,
                 known_if(options_cross_checked(options), tally->false_despawns));
    sheet_number(sheet, "sightings_at_rest", "Sightings checked at rest", 0,
                 known_if(options_cross_checked(options), tally->rest_sightings));
    sheet_number(sheet, "views_checked", "Views checked", 0,
                 known_if(!result->floor, tally->views_checked));
    sheet_number(sheet, "views_silent", "Of those, at a tick with no frame", 0,
                 known_if(!result->floor, tally->views_silent));
    sheet_number(sheet, "view_entities_mean", "Entities in a view", 1,
                 known_if(checked, tally->view_entities) / (double)tally->views_checked);
    sheet_count(sheet, "transitions", "Portals used", tally->transition_us.count);
    sheet_percentile(sheet, "transition_p99_ms", "Time to pass one, 99th, ms",
                     &tally->transition_us, 990);
    sheet_count(sheet, "transition_errors", "Portals failed", tally->transition_errors);
    sheet_count(sheet, "relogins", "Logouts, each with a new login", tally->relogins);
    sheet_number(sheet, "instances", "Instances at the end", 0,
                 known_if(has_game_counters(result), result->instances));
    sheet_number(sheet, "handovers", "Sockets that changed core", 0,
                 known_if(has_game_counters(result), result->server.handovers_in));
}

static void put_zones(struct sheet *sheet, const struct options *options,
                      const struct result *result)
{
    const struct histogram *across = &result->tally.across_us;
    bool own_map = !result->users_world && !result->floor;
    sheet_heading(sheet, "Zones and cores");
    sheet_number(sheet, "zones", "Zones", 0, known_if(own_map, cut_zones(options->cut)));
    sheet_number(sheet, "crossings", "Players that changed zone", 0,
                 known_if(has_game_counters(result), result->server.crossings));
    sheet_number(sheet, "across_samples", "Latency samples over a border", 0,
                 known_if(own_map, across->count));
    sheet_percentile(sheet, "across_p99_ms", "Their 99th percentile, ms", across, 990);
    sheet_share(sheet, "busiest_core_share", "The busiest core's part of the work",
                result->busiest_core_share);
}

static void put_budget(struct sheet *sheet, const struct options *options,
                       const struct result *result)
{
    const struct spending *spending = &result->spending;
    const struct tally *tally = &result->tally;
    uint32_t budget = options->budget_bytes;
    sheet_heading(sheet, "Single clients");
    sheet_number(sheet, "budget_bytes", "Budget, bytes a second", 0, known_if(budget, budget));
    sheet_count(sheet, "client_bytes_per_s_max", "Most that one got, bytes a second",
                spending->most_bytes_per_s);
    sheet_number(sheet, "clients_over_budget", "Over the budget", 0,
                 known_if(budget, spending->over_budget));
    sheet_number(sheet, "clients_thinned", "In a slower tier at the end", 0,
                 known_if(budget, spending->thinned));
    sheet_share(sheet, "positions_checked_share", "Of checked entities, positions too",
                known_if(budget, tally->view_positions) / (double)tally->view_entities);
}

static void put_town(struct sheet *sheet, const struct result *result)
{
    const struct histogram *latency = &result->tally.town_us;
    sheet_heading(sheet, "Latency in the town on the same core");
    sheet_percentile(sheet, "town_p50_ms", "Median, ms", latency, 500);
    sheet_percentile(sheet, "town_p99_ms", "99th percentile, ms", latency, 990);
    sheet_count(sheet, "town_samples", "Samples", latency->count);
}

static void put_loot(struct sheet *sheet, const struct options *options,
                     const struct result *result)
{
    const struct histogram *confirm = &result->tally.confirm_us;
    sheet_heading(sheet, "Drops and pick-ups");
    sheet_number(sheet, "moves_per_s", "Confirmed a second", 1,
                 (double)confirm->count / options->seconds);
    sheet_percentile(sheet, "confirm_p50_ms", "Median, ms", confirm, 500);
    sheet_percentile(sheet, "confirm_p99_ms", "99th percentile, ms", confirm, 990);
    sheet_count(sheet, "moves_refused", "Refused", result->tally.moves_refused);
    sheet_count(sheet, "lost", "Items lost", result->lost);
    sheet_count(sheet, "duplicated", "Items duplicated", result->duplicated);
}

static void put_rush(struct sheet *sheet, enum plot plot, const struct result *result)
{
    const struct tally *tally = &result->tally;
    sheet_heading(sheet, "Arrivals");
    sheet_count(sheet, "arrivals", "Arrived", tally->arrivals);
    sheet_count(sheet, "arrivals_failed", "Failed to", tally->arrivals_failed);
    sheet_number(sheet, "arrival_seconds", "Seconds until the last", 3,
                 known_if(result->rush_us, result->rush_us) / SECOND);
    sheet_percentile(sheet, "storm_p99_ms", "Latency meanwhile, 99th, ms", &tally->rush_us, 990);
    if (plot != PLOT_STAMPEDE) return;
    sheet_count(sheet, "stalled", "Stopped reading", tally->stalled);
    sheet_count(sheet, "stalled_dropped", "Of those, dropped", tally->stalled_dropped);
}

static void put_sectors(struct sheet *sheet, const struct options *options,
                        const struct result *result)
{
    const struct server_counters *server = &result->server;
    sheet_heading(sheet, "Sectors");
    sheet_count(sheet, "items", "Items stored", options->items);
    sheet_count(sheet, "sector_reads", "Reads", server->sector_reads);
    sheet_count(sheet, "sector_reads_shared", "Requests that joined a read",
                server->sector_reads_shared);
    sheet_count(sheet, "sector_evictions", "Evictions", server->sector_evictions);
    sheet_percentile(sheet, "load_p50_ms", "Wait for items, median, ms", &result->tally.load_us,
                     500);
    sheet_percentile(sheet, "load_p99_ms", "Wait for items, 99th, ms", &result->tally.load_us, 990);
}

static void put_hunt(struct sheet *sheet, const struct result *result)
{
    const struct server_counters *server = &result->server;
    double seconds = (double)result->used.elapsed_us / SECOND;
    sheet_heading(sheet, "The hunt");
    sheet_count(sheet, "creatures_awake", "Creatures awake, at the lower end",
                result->creatures_awake);
    sheet_number(sheet, "script_calls_per_s", "Script calls a second", 1,
                 (double)server->script_calls / seconds);
    sheet_count(sheet, "script_errors", "Script errors", server->script_errors);
    sheet_number(sheet, "casts_per_s", "Players' casts a second", 1,
                 (double)result->tally.casts / seconds);
    sheet_count(sheet, "casts_refused", "Refused", result->tally.casts_refused);
    sheet_number(sheet, "hits_per_s", "Hits a second", 1, (double)server->hits / seconds);
    sheet_number(sheet, "kills_per_s", "Kills a second", 1, (double)server->kills / seconds);
}

static void put_pool(struct sheet *sheet, const struct options *options,
                     const struct result *result)
{
    const struct meters *used = &result->used;
    const struct server_counters *server = &result->server;
    const struct histogram *handoff = &result->tally.handoff_us;
    bool pooled = options_pooled(options), held = pooled && result_held(result) == HELD_YES;
    double seconds = (double)used->elapsed_us / SECOND, player_s = options->players * seconds;
    sheet_heading(sheet, "The pool");
    sheet_count(sheet, "servers", "Maps, and in a pool game servers", options->servers);
    sheet_flag(sheet, "single", "One process in its place", true, options->single);
    sheet_count(sheet, "handoffs", "Handoffs", handoff->count);
    sheet_percentile(sheet, "handoff_p50_ms", "Until the first frame, median, ms", handoff, 500);
    sheet_percentile(sheet, "handoff_p99_ms", "Until the first frame, 99th, ms", handoff, 990);
    sheet_number(sheet, "commits_per_s", "Commits a second", 1,
                 known_if(pooled, server->commits) / seconds);
    sheet_number(sheet, "transactions_per_s", "In transactions a second", 1,
                 known_if(pooled, server->groups) / seconds);
    sheet_number(sheet, "regroups", "Transactions that were judged again", 0,
                 known_if(pooled, server->regroups));
    sheet_number(sheet, "postgres_cpu_us_per_player_s", "PostgreSQL's CPU, us a player-second", 1,
                 known_if(held, used->postgres_cpu_us) / player_s);
    sheet_share(sheet, "postgres_cpu_share", "PostgreSQL's CPU, of one CPU",
                known_if(pooled, used->postgres_cpu_us) / (double)used->elapsed_us);
    sheet_number(sheet, "nats_cpu_us_per_player_s", "NATS's CPU, us a player-second", 2,
                 known_if(held, used->nats_cpu_us) / player_s);
}

static void put_plot(struct sheet *sheet, const struct options *options,
                     const struct result *result)
{
    enum plot plot = options->workload->plot;
    if (plot == PLOT_LOOT) put_loot(sheet, options, result);
    if (plot == PLOT_STORM || plot == PLOT_STAMPEDE) put_rush(sheet, plot, result);
    if (plot == PLOT_EXPLORE) put_sectors(sheet, options, result);
    if (plot == PLOT_HUNT) put_hunt(sheet, result);
    if (options->town) put_town(sheet, result);
    if (options->servers) put_pool(sheet, options, result);
}

static void put_bots(struct sheet *sheet, const struct result *result)
{
    const struct tally *tally = &result->tally;
    sheet_heading(sheet, "Bots");
    sheet_share(sheet, "walking_share", "Time spent walking", result_walking(result));
    sheet_count(sheet, "inputs_due", "Inputs due", tally->inputs_due);
    sheet_count(sheet, "inputs_stale", "Of those, made stale", tally->inputs_stale);
    sheet_percentile(sheet, "send_delay_p99_ms", "Sent late by, 99th percentile, ms",
                     &tally->send_delay_us, 990);
    sheet_share(sheet, "bots_cpu_share", "CPU, of one CPU", result_bots_cpu(result));
    sheet_flag(sheet, "bots_limited", "The bots were a limit", true, result_bots_limited(result));
}

static void put_verdict(struct sheet *sheet, const struct result *result)
{
    enum held held = result_held(result);
    sheet_heading(sheet, "Verdict");
    sheet_share(sheet, "steps_on_time_share", "Steps on time", result_steps_on_time(result));
    sheet_share(sheet, "inputs_acknowledged_share", "Inputs acknowledged",
                result_inputs_acknowledged(result));
    sheet_number(sheet, "lags", "Times that a bot's frames were paused", 0,
                 known_if(has_game_counters(result), result->server.lags));
    sheet_count(sheet, "disconnects", "Disconnects", result->tally.disconnects);
    sheet_flag(sheet, "held", "Held", held != HELD_UNKNOWN, held == HELD_YES);
}

static void put_ramp(struct sheet *sheet, const struct result *result)
{
    sheet_heading(sheet, "Ramp");
    sheet_count(sheet, "ramp_players", "Most players that held", result->ramp.players);
    if (result->ramp.limit)
        sheet_word(sheet, "ramp_limit", "Limited by", result->ramp.limit);
    else
        sheet_put(sheet, "ramp_limit", "Limited by", "null", "-");
}

bool report_print(const struct options *options, const struct result *result)
{
    struct sheet sheet = {.json = options->json};
    put_setup(&sheet, options, result);
    put_cost(&sheet, options, result);
    put_latency(&sheet, result);
    put_correctness(&sheet, options, result);
    put_zones(&sheet, options, result);
    put_budget(&sheet, options, result);
    put_plot(&sheet, options, result);
    put_bots(&sheet, result);
    put_verdict(&sheet, result);
    if (options->ramp_p99_ms) put_ramp(&sheet, result);
    if (sheet.json) printf(",\"phases\":%s}\n", result->phases ? result->phases : "null");
    return fflush(stdout) == 0 || FAIL("cannot write the report");
}
