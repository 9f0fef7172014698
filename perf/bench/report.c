#include "perf/bench/report.h"

#include <math.h>

#include "perf/bench/say.h"
#include "perf/bench/units.h"

enum { LABEL_COLUMNS = 38, VALUE_COLUMNS = 10, NUMBER_BYTES_MAX = 32 };

/* Both forms come from the same calls, so they cannot disagree. */
struct sheet {
    bool json, begun;
};

static void put_heading(const struct sheet *sheet, const char *heading)
{
    if (!sheet->json) printf("%s%s\n", sheet->begun ? "\n" : "", heading);
}

static void put(struct sheet *sheet, const char *key, const char *label, const char *in_json,
                const char *in_table)
{
    if (sheet->json)
        printf("%c\"%s\":%s", sheet->begun ? ',' : '{', key, in_json);
    else
        printf("  %-*s%*s\n", LABEL_COLUMNS, label, VALUE_COLUMNS, in_table);
    sheet->begun = true;
}

/* NAN is what could not be measured, here and below. */
static void put_number(struct sheet *sheet, const char *key, const char *label, int decimals,
                       double value)
{
    char text[NUMBER_BYTES_MAX];
    snprintf(text, sizeof text, "%.*f", decimals, value);
    put(sheet, key, label, isnan(value) ? "null" : text, isnan(value) ? "-" : text);
}

static void put_count(struct sheet *sheet, const char *key, const char *label, uint64_t count)
{
    put_number(sheet, key, label, 0, (double)count);
}

static void put_share(struct sheet *sheet, const char *key, const char *label, double share)
{
    char plain[NUMBER_BYTES_MAX], percent[NUMBER_BYTES_MAX];
    snprintf(plain, sizeof plain, "%.5f", share);
    snprintf(percent, sizeof percent, "%.2f%%", 100 * share);
    put(sheet, key, label, isnan(share) ? "null" : plain, isnan(share) ? "-" : percent);
}

static void put_flag(struct sheet *sheet, const char *key, const char *label, bool known, bool flag)
{
    if (known)
        put(sheet, key, label, flag ? "true" : "false", flag ? "yes" : "no");
    else
        put(sheet, key, label, "null", "-");
}

/* The word must need no escapes. */
static void put_word(struct sheet *sheet, const char *key, const char *label, const char *word)
{
    char quoted[NUMBER_BYTES_MAX];
    snprintf(quoted, sizeof quoted, "\"%s\"", word);
    put(sheet, key, label, quoted, word);
}

static double known_if(bool known, uint64_t value)
{
    return known ? (double)value : NAN;
}

static double percentile_ms(const struct histogram *us, uint32_t per_mille)
{
    return us->count ? (double)histogram_percentile(us, per_mille) / MS : NAN;
}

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
    put_heading(sheet, "Run");
    put_word(sheet, "workload", "Workload", options->workload->name);
    put_flag(sheet, "floor", "The floor, not the server", true, options->floor);
    put_count(sheet, "players", "Players", options->players);
    put_word(sheet, "steer", "Steering", options_steer_name(options->steer));
    put_count(sheet, "seconds", "Seconds", options->seconds);
    put_number(sheet, "portal_seconds", "Seconds between portals", 0,
               known_if(options->portal_s, options->portal_s));
    put_count(sheet, "tick_hz", "Ticks a second", result->tick_hz);
    put_count(sheet, "send_hz", "Sends a second, at most", result->send_hz);
    put_number(sheet, "cores", "Server cores", 0, known_if(own, options->cores));
    put_flag(sheet, "cpus_apart", "Server and bots on separate CPUs", own, result->cpus_apart);
}

static void put_cost(struct sheet *sheet, const struct options *options,
                     const struct result *result)
{
    const struct meters *used = &result->used;
    double player_s = options->players * (double)used->elapsed_us / SECOND;
    /* A saturated server sheds work, and would look cheap. */
    double cpu_us = known_if(result_held(result) == HELD_YES, used->server_cpu_us);
    put_heading(sheet, "Cost");
    put_number(sheet, "server_cpu_us_per_player_s", "Server CPU, us a player-second", 1,
               cpu_us / player_s);
    put_share(sheet, "server_cpu_share", "Server CPU, of one CPU",
              cpu_us / (double)used->elapsed_us);
    put_number(sheet, "bytes_per_player_s", "Bytes a player-second", 1,
               (double)used->bytes / player_s);
    put_number(sheet, "frames_per_player_s", "Frames a player-second", 2,
               (double)used->frames / player_s);
    put_number(sheet, "rss_mib", "Server memory, MiB", 1,
               mib_if(result->rss_bytes, result->rss_bytes));
    put_number(sheet, "heap_mib_start", "Live heap at the start, MiB", 2,
               mib_if(result->heap_bytes_start, result->heap_bytes_start));
    put_number(sheet, "heap_mib_end", "Live heap at the end, MiB", 2,
               mib_if(result->heap_bytes_end, result->heap_bytes_end));
    put_number(sheet, "socket_mib", "Kernel TCP memory, both ends, MiB", 1,
               mib_if(result->sockets_known, result->socket_bytes));
    put_number(sheet, "mail_per_player_s", "Mail between cores a player-second", 3,
               known_if(has_game_counters(result), result->server.mail_out) / player_s);
}

static void put_latency(struct sheet *sheet, const struct result *result)
{
    const struct tally *tally = &result->tally;
    const struct histogram *latency = result_latency(result);
    put_heading(sheet, result->floor
                           ? "Latency, from an input being due until it is acknowledged"
                           : "Latency, from an input being due until another bot has decoded it");
    put_number(sheet, "latency_p50_ms", "Median, ms", 1, percentile_ms(latency, 500));
    put_number(sheet, "latency_p99_ms", "99th percentile, ms", 1, percentile_ms(latency, 990));
    put_number(sheet, "latency_max_ms", "Worst, ms", 1, percentile_ms(latency, 1000));
    put_count(sheet, "latency_samples", "Samples", latency->count);
    put_number(sheet, "latency_unseen", "Of those, never seen", 0,
               known_if(!result->floor, tally->latency_unseen));
    put_number(sheet, "ack_p99_ms", "Until acknowledged, 99th, ms", 1,
               percentile_ms(&tally->ack_us, 990));
}

static void put_correctness(struct sheet *sheet, const struct result *result)
{
    const struct tally *tally = &result->tally;
    bool checked = tally->views_checked > 0;
    put_heading(sheet, "Correctness");
    put_number(sheet, "view_errors", "View errors", 0,
               known_if(checked || tally->view_errors, tally->view_errors));
    put_number(sheet, "views_checked", "Views checked", 0,
               known_if(!result->floor, tally->views_checked));
    put_number(sheet, "views_silent", "Of those, at a tick with no frame", 0,
               known_if(!result->floor, tally->views_silent));
    put_number(sheet, "view_entities_mean", "Entities in a view", 1,
               known_if(checked, tally->view_entities) / (double)tally->views_checked);
    put_count(sheet, "transitions", "Portals used", tally->transitions);
    put_count(sheet, "transition_errors", "Portals failed", tally->transition_errors);
    put_number(sheet, "handovers", "Sockets that changed core", 0,
               known_if(has_game_counters(result), result->server.handovers_in));
}

static void put_bots(struct sheet *sheet, const struct result *result)
{
    const struct tally *tally = &result->tally;
    put_heading(sheet, "Bots");
    put_share(sheet, "walking_share", "Time spent walking", result_walking(result));
    put_count(sheet, "inputs_due", "Inputs due", tally->inputs_due);
    put_count(sheet, "inputs_stale", "Of those, made stale by a portal", tally->inputs_stale);
    put_number(sheet, "send_delay_p99_ms", "Sent late by, 99th percentile, ms", 1,
               percentile_ms(&tally->send_delay_us, 990));
    put_share(sheet, "bots_cpu_share", "CPU, of one CPU", result_bots_cpu(result));
    put_flag(sheet, "bots_limited", "The bots were a limit", true, result_bots_limited(result));
}

static void put_verdict(struct sheet *sheet, const struct result *result)
{
    enum held held = result_held(result);
    put_heading(sheet, "Verdict");
    put_share(sheet, "steps_on_time_share", "Steps on time", result_steps_on_time(result));
    put_share(sheet, "inputs_acknowledged_share", "Inputs acknowledged",
              result_inputs_acknowledged(result));
    put_number(sheet, "lags", "Times that a bot's frames were paused", 0,
               known_if(has_game_counters(result), result->server.lags));
    put_count(sheet, "disconnects", "Disconnects", result->tally.disconnects);
    put_flag(sheet, "held", "Held", held != HELD_UNKNOWN, held == HELD_YES);
}

static void put_ramp(struct sheet *sheet, const struct result *result)
{
    put_heading(sheet, "Ramp");
    put_count(sheet, "ramp_players", "Most players that held", result->ramp.players);
    if (result->ramp.limit)
        put_word(sheet, "ramp_limit", "Limited by", result->ramp.limit);
    else
        put(sheet, "ramp_limit", "Limited by", "null", "-");
}

bool report_print(const struct options *options, const struct result *result)
{
    struct sheet sheet = {.json = options->json};
    put_setup(&sheet, options, result);
    put_cost(&sheet, options, result);
    put_latency(&sheet, result);
    put_correctness(&sheet, result);
    put_bots(&sheet, result);
    put_verdict(&sheet, result);
    if (options->ramp_p99_ms) put_ramp(&sheet, result);
    if (sheet.json) printf(",\"phases\":%s}\n", result->phases ? result->phases : "null");
    return fflush(stdout) == 0 || FAIL("cannot write the report");
}
