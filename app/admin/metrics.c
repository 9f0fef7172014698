#include "app/admin/metrics.h"

#include <string.h>

#include "app/membership.h"

/* A phase's buckets end just short of each power of two, so these bounds are exact. */
enum { BOUND_FIRST_US = 1 << 6, TICK_BOUND_LAST_US = 1 << 18, STORE_BOUND_LAST_US = 1 << 23 };
enum { NAME_BYTES = 96, LABELS_BYTES = 96 };

enum metric_type { COUNTER, GAUGE, HISTOGRAM };

/* The statistics whose names or units are not what Prometheus expects. */
static const struct conversion {
    const char *statistic, *name;
    double divisor;
} conversions[] = {
    {"bytes_in", "received_bytes", 1},
    {"bytes_out", "sent_bytes", 1},
    {"load_permille", "load_ratio", 1000},
    {"uptime_s", "uptime_seconds", 1},
    {"tick_hz", "tick_hertz", 1},
    {"linked", "bus_linked", 1},
    {"certificate_expiry_s", "certificate_expiry_timestamp_seconds", 1},
};

struct family {
    FILE *out;
    char name[NAME_BYTES];
    double divisor;
};

static struct family begin(FILE *out, enum metric_type type, const char *prefix,
                           const char *statistic)
{
    static const char *const types[] = {"counter", "gauge", "histogram"};
    struct conversion conversion = {statistic, statistic, 1};
    for (size_t i = 0; i < COUNT_OF(conversions); i++)
        if (strcmp(conversions[i].statistic, statistic) == 0) conversion = conversions[i];
    struct family family = {.out = out, .divisor = conversion.divisor};
    snprintf(family.name, sizeof family.name, "worldring_%s%s%s", prefix, conversion.name,
             type == COUNTER ? "_total" : "");
    const char *help = metrics_help(statistic);
    if (help) fprintf(out, "# HELP %s %s.\n", family.name, help);
    fprintf(out, "# TYPE %s %s\n", family.name, types[type]);
    return family;
}

static void sample(const struct family *family, const char *labels, const json_t *value)
{
    double number = json_is_true(value) ? 1 : json_number_value(value) / family->divisor;
    fprintf(family->out, labels[0] ? "%s{%s} %.16g\n" : "%s%s %.16g\n", family->name, labels,
            number);
}

/* Of the whole server. One that this server lacks is left out. */
static void single(FILE *out, enum metric_type type, const char *prefix, const json_t *figures,
                   const char *statistic)
{
    const json_t *value = json_object_get(figures, statistic);
    if (!value) return;
    struct family family = begin(out, type, prefix, statistic);
    sample(&family, "", value);
}

static void sample_cores(const struct family *family, const json_t *shards, const char *statistic,
                         const char *more_labels)
{
    for (size_t core = 0; core < json_array_size(shards); core++) {
        char labels[LABELS_BYTES];
        snprintf(labels, sizeof labels, "core=\"%zu\"%s", core, more_labels);
        sample(family, labels, json_object_get(json_array_get(shards, core), statistic));
    }
}

static void per_core(FILE *out, enum metric_type type, const json_t *shards, const char *statistic)
{
    struct family family = begin(out, type, "", statistic);
    sample_cores(&family, shards, statistic, "");
}

static void write_shards(FILE *out, const json_t *shards)
{
#define X(name) #name,
    static const char *const counters[] = {REALM_COUNTERS(X) NET_COUNTERS(X)};
    static const char *const gauges[] = {REALM_GAUGES(X) NET_GAUGES(X)};
#undef X
    for (size_t i = 0; i < COUNT_OF(counters); i++) per_core(out, COUNTER, shards, counters[i]);
    for (size_t i = 0; i < COUNT_OF(gauges); i++) per_core(out, GAUGE, shards, gauges[i]);
    struct family closes = begin(out, COUNTER, "", "closes");
#define X(name, value, text) sample_cores(&closes, shards, "closes_" text, ",reason=\"" text "\"");
    CLOSE_REASONS(X)
#undef X
}

static void write_histogram(const struct family *family, const char *labels,
                            const json_t *histogram, json_int_t last_us)
{
    const json_t *buckets = json_object_get(histogram, "buckets");
    json_int_t count = 0, bound_us = BOUND_FIRST_US;
    for (size_t i = 0; i <= json_array_size(buckets); i++) {
        const json_t *bucket = json_array_get(buckets, i);
        json_int_t most_us = bucket ? json_integer_value(json_array_get(bucket, 0)) : last_us;
        for (; bound_us <= MIN(most_us, last_us); bound_us *= 2)
            fprintf(family->out, "%s_bucket{%s,le=\"%.7g\"} %lld\n", family->name, labels,
                    (double)bound_us / 1e6, count);
        count += json_integer_value(json_array_get(bucket, 1));
    }
    fprintf(family->out, "%s_bucket{%s,le=\"+Inf\"} %lld\n", family->name, labels, count);
    fprintf(family->out, "%s_sum{%s} %.6f\n", family->name, labels,
            json_number_value(json_object_get(histogram, "sum_us")) / 1e6);
    fprintf(family->out, "%s_count{%s} %lld\n", family->name, labels, count);
}

static void write_histograms(FILE *out, const json_t *status)
{
#define X(name, text) text,
    static const char *const names[] = {PHASES(X)};
#undef X
    const json_t *shards = json_object_get(status, "shards");
    struct family ticks = begin(out, HISTOGRAM, "", "tick_phase_seconds");
    for (size_t core = 0; core < json_array_size(shards); core++) {
        const json_t *phases = json_object_get(json_array_get(shards, core), "phases");
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            char labels[LABELS_BYTES];
            snprintf(labels, sizeof labels, "core=\"%zu\",phase=\"%s\"", core, names[i]);
            write_histogram(&ticks, labels, json_object_get(phases, names[i]), TICK_BOUND_LAST_US);
        }
    }
    const json_t *latency = json_object_get(status, "store_latency");
    struct family store = begin(out, HISTOGRAM, "", "store_latency_seconds");
    write_histogram(&store, "call=\"read\"", json_object_get(latency, "reads"),
                    STORE_BOUND_LAST_US);
    write_histogram(&store, "call=\"commit\"", json_object_get(latency, "commits"),
                    STORE_BOUND_LAST_US);
}

static void write_label(FILE *out, char before, const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    if (!text) return;
    fprintf(out, "%c%s=\"", before, name);
    for (; *text; text++) {
        if (strchr("\\\"\n", *text)) fputc('\\', out);
        fputc(*text == '\n' ? 'n' : *text, out);
    }
    fputc('"', out);
}

static void write_server(FILE *out, const json_t *status)
{
    static const char *const gauges[] = {"ready",
                                         "uptime_s",
                                         "tick_hz",
                                         "heap_bytes",
                                         "store_bytes",
                                         "disk_free_bytes",
                                         "certificate_expiry_s"};
    struct family info = begin(out, GAUGE, "", "info");
    fputs(info.name, out);
    write_label(out, '{', status, "version");
    write_label(out, ',', status, "world");
    write_label(out, ',', status, "io");
    write_label(out, ',', json_object_get(status, "pool"), "role");
    write_label(out, ',', json_object_get(status, "pool"), "name");
    fputs("} 1\n", out);

    static const char *const healths[] = {"ok", "disk_low", "disk_full", "database_down"};
    const char *now = json_string_value(json_object_get(status, "health"));
    struct family health = begin(out, GAUGE, "", "health");
    for (size_t i = 0; i < COUNT_OF(healths); i++)
        fprintf(out, "%s{state=\"%s\"} %d\n", health.name, healths[i],
                strcmp(now, healths[i]) == 0);
    for (size_t i = 0; i < COUNT_OF(gauges); i++) single(out, GAUGE, "", status, gauges[i]);
    single(out, COUNTER, "", status, "log_lines_dropped");
}

static void write_members(FILE *out, const json_t *members)
{
    size_t all = json_array_size(members), healthy = 0;
    for (size_t i = 0; i < all; i++) {
        const json_t *value = json_object_get(json_array_get(members, i), "healthy");
        healthy += json_is_true(value);
    }
    struct family family = begin(out, GAUGE, "pool_", "members");
    fprintf(out, "%s{healthy=\"true\"} %zu\n%s{healthy=\"false\"} %zu\n", family.name, healthy,
            family.name, all - healthy);
}

static void write_services(FILE *out, const json_t *status)
{
    json_t *bus = json_object_get(status, "bus"), *pool = json_object_get(status, "pool"),
           *postgres = json_object_get(status, "postgres");
    single(out, GAUGE, "", bus, "linked");
#define X(name) single(out, COUNTER, "", bus, #name);
    HUB_COUNTERS(X)
#undef X
#define X(name) single(out, COUNTER, "pool_", pool, #name);
    MEMBERSHIP_COUNTERS(X)
#undef X
    if (pool) write_members(out, json_object_get(pool, "members"));
    for (void *at = json_object_iter(postgres); at; at = json_object_iter_next(postgres, at))
        single(out, json_typeof(json_object_iter_value(at)) == JSON_INTEGER ? COUNTER : GAUGE,
               "postgres_", postgres, json_object_iter_key(at));
}

char *metrics_text(const json_t *status)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    CHECK(out);
    write_server(out, status);
    write_shards(out, json_object_get(status, "shards"));
    write_histograms(out, status);
    write_services(out, status);
    CHECK(fclose(out) == 0);
    return text;
}
