/* worldring-sim: plays each seed in a process of its own, and adds up the outcomes. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "tests/sim/heap.h"
#include "tests/sim/sim.h"

enum { PROGRESS_RUNS = 250 };

static const char *const tally_names[] = {
#define X(name, ...) #name,
    TALLIES(X)
#undef X
};

struct job {
    pid_t process; /* 0 while it is free. */
    uint64_t seed;
    struct outcome outcome;
};

struct campaign {
    const char *program;
    struct options options;
    struct worlds worlds;
    struct job *jobs; /* Shared with their processes. */
    uint64_t begun, ended, failures;
    struct outcome total;
};

static _Noreturn void give_up(const char *what)
{
    fprintf(stderr, "worldring-sim: %s: %s\n", what, strerror(errno));
    exit(EXIT_FAILURE);
}

static const struct playground *playground_of(const struct campaign *campaign, uint64_t seed)
{
    return &campaign->worlds.all.items[seed % campaign->worlds.all.count];
}

static struct job *job_of(const struct campaign *campaign, pid_t process)
{
    for (uint64_t i = 0; i < campaign->options.jobs; i++)
        if (campaign->jobs[i].process == process) return &campaign->jobs[i];
    return NULL;
}

static void begin_run(struct campaign *campaign)
{
    struct job *job = job_of(campaign, 0);
    CHECK(job);
    *job = (struct job){.seed = campaign->options.seed + campaign->begun++};
    fflush(stdout);
    pid_t process = fork();
    if (process < 0) give_up("cannot start a run");
    if (process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sim_run(&campaign->options, playground_of(campaign, job->seed), job->seed, &job->outcome);
        _exit(EXIT_SUCCESS);
    }
    job->process = process;
}

/* As one word of a shell's command. */
static void print_word(const char *word)
{
    bool plain = !word[strcspn(word, " \t\n!\"#$&'()*;<>?[\\]^`{|}~")];
    if (!plain) fputc('\'', stderr);
    for (; *word; word++) fprintf(stderr, *word == '\'' ? "'\\'%c" : "%c", *word);
    if (!plain) fputc('\'', stderr);
}

static void print_replay(const struct campaign *campaign, uint64_t seed)
{
    const struct options *options = &campaign->options;
    fputs("  replay: ", stderr);
    print_word(campaign->program);
    fprintf(stderr, " --seed %" PRIu64, seed);
    if (options->world) {
        fputs(" --world ", stderr);
        print_word(options->world);
    }
    if (options->layout != LAYOUT_BY_SEED)
        fputs(options->layout == LAYOUT_POOL ? " --pool" : " --alone", stderr);
    if (options->clients != OPTIONS_DEFAULT.clients)
        fprintf(stderr, " --clients %" PRIu64, options->clients);
    if (options->seconds != OPTIONS_DEFAULT.seconds)
        fprintf(stderr, " --seconds %" PRIu64, options->seconds);
    fputs(" --trace\n", stderr);
}

static void print_failure(const struct campaign *campaign, const struct job *job, int status)
{
    fprintf(stderr, "seed %" PRIu64 " failed at %.3f s in the world %s: ", job->seed,
            (double)job->outcome.ms / SECOND_MS, playground_of(campaign, job->seed)->name);
    if (job->outcome.reason[0])
        fprintf(stderr, "%s\n", job->outcome.reason);
    else if (!WIFSIGNALED(status))
        fprintf(stderr, "it exited with %d\n", WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGPROF)
        fputs("it hung\n", stderr);
    else
        fprintf(stderr, "it died of signal %d (%s)\n", WTERMSIG(status),
                strsignal(WTERMSIG(status)));
    print_replay(campaign, job->seed);
}

static void end_run(struct campaign *campaign)
{
    int status;
    pid_t process = wait(&status);
    if (process < 0) give_up("cannot wait for a run");
    struct job *job = job_of(campaign, process);
    if (!job) return; /* A child from before this program was executed. */
    job->process = 0;
    campaign->ended++;
    campaign->failures += status != 0;
    if (status != 0) print_failure(campaign, job, status);

    /* Sums, so that the order in which runs end does not matter. */
    struct outcome *total = &campaign->total, *outcome = &job->outcome;
    total->ms += outcome->ms;
    total->digest += XXH3_64bits_withSeed(&outcome->digest, sizeof outcome->digest, job->seed);
    for (int i = 0; i < TALLY_COUNT; i++) total->tallies[i] += outcome->tallies[i];

    if (outcome->script_error[0] && !total->script_error[0]) {
        TEXT_COPY(total->script_error, outcome->script_error);
        fprintf(stderr, "seed %" PRIu64 " met an error in a script, which fails no run: %s\n",
                job->seed, total->script_error);
        print_replay(campaign, job->seed);
    }
    if (campaign->ended % PROGRESS_RUNS == 0)
        fprintf(stderr, "%" PRIu64 " runs, %" PRIu64 " failed\n", campaign->ended,
                campaign->failures);
}

static uint64_t clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND_MS + (uint64_t)now.tv_nsec / 1000000;
}

static void run_all(struct campaign *campaign)
{
    const struct options *options = &campaign->options;
    uint64_t last_ms = options->budget_s ? clock_ms() + options->budget_s * SECOND_MS : UINT64_MAX;
    while (campaign->begun < options->runs && (campaign->begun == 0 || clock_ms() < last_ms)) {
        begin_run(campaign);
        while (campaign->begun - campaign->ended == options->jobs) end_run(campaign);
    }
    while (campaign->ended < campaign->begun) end_run(campaign);
}

static void print_json(const struct campaign *campaign)
{
    const struct outcome *total = &campaign->total;
    fputs("{\"tally\":{", stdout);
    for (int i = 0; i < TALLY_COUNT; i++)
        printf("%s\"%s\":%" PRIu64, i ? "," : "", tally_names[i], total->tallies[i]);
    printf("},\"runs\":%" PRIu64 ",\"failures\":%" PRIu64 ",\"simulated_seconds\":%" PRIu64
           ",\"digest\":\"%016" PRIx64 "\"}\n",
           campaign->ended, campaign->failures, total->ms / SECOND_MS, total->digest);
}

static void print_table(const struct campaign *campaign)
{
    enum { COLUMNS = 3, ROWS = (TALLY_COUNT + COLUMNS - 1) / COLUMNS };
    const struct outcome *total = &campaign->total;
    for (int row = 0; row < ROWS; row++)
        for (int i = row; i < TALLY_COUNT; i += ROWS)
            printf("%-21s %9" PRIu64 "%s", tally_names[i], total->tallies[i],
                   i + ROWS < TALLY_COUNT ? "   " : "\n");
    printf("\nruns               %" PRIu64 "\nfailures           %" PRIu64
           "\nsimulated_seconds  %" PRIu64 "\ndigest             %016" PRIx64 "\n",
           campaign->ended, campaign->failures, total->ms / SECOND_MS, total->digest);
}

int main(int argc, char **argv)
{
    static struct campaign campaign;
    campaign.program = argv[0];
    campaign.options = options_parse(argc, argv);
    if (!worlds_read(&campaign.worlds, campaign.options.world)) return EXIT_FAILURE;

    signal(SIGCHLD, SIG_DFL);
    campaign.jobs = heap_share(campaign.options.jobs * sizeof *campaign.jobs);
    if (!campaign.jobs) give_up("cannot share memory with the runs");
    run_all(&campaign);
    (campaign.options.json ? print_json : print_table)(&campaign);
    worlds_free(&campaign.worlds);
    return campaign.failures > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
