#include "perf/micro/micro.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define NS_PER_MS INT64_C(1000000)

enum { REPEATS = 9, REPEAT_MS = 25, QUICK_REPEATS = 3, QUICK_REPEAT_MS = 4 };

static int64_t clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

/* Returns nanoseconds an operation. */
static double repeat(const struct trial *trial, void *context, int64_t for_ms)
{
    int64_t until_ns = clock_ns() + for_ms * NS_PER_MS, spent_ns = 0, passes = 0;
    do {
        int64_t start_ns = clock_ns();
        trial->pass(context);
        spent_ns += clock_ns() - start_ns;
        passes++;
        if (trial->after) trial->after(context);
    } while (clock_ns() < until_ns);
    return (double)spent_ns / (double)(passes * trial->ops);
}

static int compare_figures(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static void print(struct micro *micro, const struct trial *trial, double ns_per_op)
{
    char entities[16];
    snprintf(entities, sizeof entities, "%u", trial->entities);
    if (micro->json)
        printf("%s{\"name\":\"%s\",\"entities\":%s,\"ns_per_op\":%.1f}", micro->printed ? "," : "",
               trial->name, trial->entities ? entities : "null", ns_per_op);
    else
        printf("%-16s %8s %10.1f\n", trial->name, trial->entities ? entities : "", ns_per_op);
    micro->printed++;
}

void micro_measure(struct micro *micro, struct trial trial, void *context)
{
    size_t repeats = micro->quick ? QUICK_REPEATS : REPEATS;
    int64_t for_ms = micro->quick ? QUICK_REPEAT_MS : REPEAT_MS;
    double figures[REPEATS];
    repeat(&trial, context, for_ms);
    for (size_t i = 0; i < repeats; i++) figures[i] = repeat(&trial, context, for_ms);
    qsort(figures, repeats, sizeof *figures, compare_figures);
    print(micro, &trial, figures[repeats / 2]);
}
