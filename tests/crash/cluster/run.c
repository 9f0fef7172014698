#include "tests/crash/cluster/run.h"

#include "perf/bench/host.h"
#include "perf/bench/say.h"
#include "perf/bench/units.h"
#include "tests/crash/cluster/cluster.h"
#include "tests/crash/summary.h"

/* Begins and ends with a whole pool whose clients have been audited. */
static bool play_round(struct cluster *cluster, const struct options *options, size_t fault,
                       struct summary *summary)
{
    const struct ledger *ledger = &cluster->troupe->ledger;
    uint64_t before = ledger->confirmed;
    uint32_t moves = ROUND_MOVES_MIN + random_below(&cluster->random, ROUND_EXTRA_MOVES_MAX);
    if (!cluster_play(cluster, moves) ||
        !mishaps[fault].strike(cluster, summary->rounds_by_fault[fault]) ||
        !cluster_play(cluster, ROUND_MOVES_MIN))
        return false;
    summary_add_round(summary, options, fault, ledger->confirmed - before, cluster->in_flight);
    return cluster_log_out(cluster) && cluster_audit_rows(cluster) && cluster_survey(cluster);
}

/* A trespass or a lost row may be why a round has failed, so both are looked for either way. */
static bool play_rounds(struct cluster *cluster, const struct options *options,
                        struct summary *summary)
{
    if (!cluster_survey(cluster)) return false;
    for (size_t fault = 0; summary->rounds < options->rounds; fault++) {
        fault = options_next_fault(options, fault);
        uint32_t round = summary->rounds + 1;
        bool played = play_round(cluster, options, fault, summary);
        if (host_interrupted()) return false;
        witness_hang_up(&cluster->witness);
        if (!played && troupe_balanced(cluster->troupe)) cluster_audit_rows(cluster);
        if (!witness_hear(&cluster->witness) || !played)
            return FAIL("round %u, %s, has failed", round, mishaps[fault].name);
    }
    return true;
}

static json_t *figures_of(const struct cluster *cluster)
{
    const struct troupe *troupe = cluster->troupe;
    const struct {
        const char *name;
        uint64_t value;
    } all[] = {
        {"handoffs", troupe->handoffs},
        {"cut_off", troupe->cut_off},
        {"cut_off_in_drains", cluster->drain_cut_offs},
        {"leases_lapsed", cluster->lapses},
        {"writes_witnessed", cluster->witness.writes},
        {"trespasses", cluster->witness.trespasses},
        {"asked_after_fence", troupe->doomed},
        {"confirmed_after_fence", troupe->doomed_confirmed},
    };
    json_t *figures = json_object();
    for (size_t i = 0; i < COUNT_OF(all); i++)
        json_object_set_new(figures, all[i].name, json_integer((json_int_t)all[i].value));
    return figures;
}

bool cluster_run(const struct options *options, const struct scratch *scratch)
{
    if (!fleet_is_possible()) return false;
    struct cluster cluster = {.random = {options->seed}, .lease_us = options->lease_s * SECOND};
    struct summary summary = {0};
    cluster.troupe = troupe_new(random_next(&cluster.random));

    bool opened = cluster_open(&cluster, scratch->path, (uint32_t)options->cores);
    summary.passed = opened && play_rounds(&cluster, options, &summary);
    bool keep = options->keep || (opened && !summary.passed && !host_interrupted());
    summary.passed &= cluster_close(&cluster, keep ? scratch->path : NULL);
    if (keep) {
        scratch_keep(scratch);
        say("the servers' logs are kept in %s", scratch->path);
    }
    bool printed = opened && summary_print(&summary, options, cluster.troupe, figures_of(&cluster));
    troupe_free(cluster.troupe);
    return summary.passed && printed;
}
