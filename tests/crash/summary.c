#include "tests/crash/summary.h"

#include <inttypes.h>
#include <string.h>

#include "perf/bench/say.h"

void summary_add_round(struct summary *summary, const struct options *options, size_t fault,
                       uint64_t confirmed, uint32_t in_flight)
{
    summary->rounds_by_fault[fault]++;
    if (++summary->rounds == 1) summary->confirmed_min = summary->in_flight_min = UINT64_MAX;
    summary->confirmed_min = MIN(summary->confirmed_min, confirmed);
    summary->in_flight_min = MIN(summary->in_flight_min, in_flight);
    say("round %u, %s: %" PRIu64 " moves confirmed, %u in flight", summary->rounds,
        options_fault_name(options, fault), confirmed, in_flight);
}

static void add(json_t *object, const char *name, uint64_t value)
{
    json_object_set_new(object, name, json_integer((json_int_t)value));
}

static json_t *add_group(json_t *object, const char *name)
{
    json_t *group = json_object();
    json_object_set_new(object, name, group);
    return group;
}

static void add_coverage(json_t *result, const struct summary *summary,
                         const struct options *options, const struct troupe *troupe)
{
    static const char *const moves[MOVE_KINDS] = {
        [MOVE_DROP] = "drop",   [MOVE_PICK_UP] = "pick_up", [MOVE_BANK] = "bank",
        [MOVE_GOLD] = "gold",   [MOVE_SPLIT] = "split",     [MOVE_MERGE] = "merge",
        [MOVE_TRADE] = "trade",
    };
    json_t *group = add_group(result, "faults");
    for (size_t i = 0; i < FAULTS; i++)
        if (summary->rounds_by_fault[i])
            add(group, options_fault_name(options, i), summary->rounds_by_fault[i]);
    group = add_group(result, "moves");
    for (size_t i = 0; i < MOVE_KINDS; i++)
        add(group, moves[i], troupe->ledger.confirmed_by_kind[i]);
    add(result, "contests", troupe->contests);
    add(result, "portals", troupe->portals);
}

static void print_value(const char *indent, const char *name, const json_t *value)
{
    printf("%s%-*s ", indent, 22 - (int)strlen(indent), name);
    json_dumpf(value, stdout, JSON_ENCODE_ANY);
    putchar('\n');
}

static void print_text(json_t *result)
{
    const char *name, *member;
    json_t *value, *count;
    json_object_foreach(result, name, value)
    {
        if (json_is_object(value))
            puts(name);
        else
            print_value("", name, value);
        json_object_foreach(value, member, count) print_value("  ", member, count);
    }
}

bool summary_print(const struct summary *summary, const struct options *options,
                   const struct troupe *troupe, json_t *figures)
{
    const struct ledger *ledger = &troupe->ledger;
    json_t *result = json_pack("{sb}", "passed", summary->passed);
    add(result, "seed", options->seed);
    add_coverage(result, summary, options, troupe);
    json_object_update_new(result, figures);
    add(result, "unconfirmed", ledger->unconfirmed);
    add(result, "unconfirmed_applied", ledger->unconfirmed_applied);
    add(result, "in_flight_min", summary->in_flight_min);
    add(result, "confirmed_min", summary->confirmed_min);
    add(result, "rounds", summary->rounds);
    add(result, "confirmed", ledger->confirmed);
    add(result, "lost", ledger->lost);
    add(result, "duplicated", ledger->duplicated);
    if (options->json) {
        json_dumpf(result, stdout, JSON_COMPACT);
        putchar('\n');
    } else {
        print_text(result);
    }
    json_decref(result);
    return fflush(stdout) == 0;
}
