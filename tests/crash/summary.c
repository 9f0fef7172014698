#include "tests/crash/summary.h"

#include <jansson.h>
#include <string.h>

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

static void add_coverage(json_t *result, const struct summary *summary, const struct trial *trial)
{
    static const char *const moves[MOVE_KINDS] = {
        [MOVE_DROP] = "drop",   [MOVE_PICK_UP] = "pick_up", [MOVE_BANK] = "bank",
        [MOVE_GOLD] = "gold",   [MOVE_SPLIT] = "split",     [MOVE_MERGE] = "merge",
        [MOVE_TRADE] = "trade",
    };
    static const char *const tables[SITES] = {
        [SITE_FLUSH] = "flush", [SITE_COMPACTION] = "compaction", [SITE_RECOVERY] = "recovery"};
    const struct troupe *troupe = trial->troupe;
    json_t *group = add_group(result, "faults");
    for (size_t i = 0; i < FAULTS; i++)
        if (summary->rounds_by_fault[i]) add(group, faults[i].name, summary->rounds_by_fault[i]);
    group = add_group(result, "moves");
    for (size_t i = 0; i < MOVE_KINDS; i++)
        add(group, moves[i], troupe->ledger.confirmed_by_kind[i]);
    group = add_group(result, "tables");
    for (enum site site = 0; site < SITES; site++)
        if (tables[site])
            add(group, tables[site],
                disk_passes(&trial->subject.disk, (struct point){site, STEP_BEFORE_SYNC}));
    add(result, "contests", troupe->contests);
    add(result, "portals", troupe->portals);
    add(result, "handovers", summary->handovers);
    add(result, "refused_disk_full", troupe->refused_disk_full);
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
                   const struct trial *trial)
{
    const struct ledger *ledger = &trial->troupe->ledger;
    json_t *result = json_pack("{sb}", "passed", summary->passed);
    add(result, "seed", options->seed);
    add_coverage(result, summary, trial);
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
