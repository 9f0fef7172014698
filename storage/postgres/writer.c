/* The thread that commits. Whatever arrived during one transaction shares the next.
 *
 * Nearly every commit finds its records as it expects, so a group is first sent on that guess, in
 * one round trip. If the guess is wrong, the rows are read, each commit is judged by them, and what
 * passes is sent. */
#include "storage/postgres/group.h"
#include "storage/postgres/state.h"

/* A round is lost only to another server's commit, which usually refuses one more of this group. */
enum { ROUNDS_MAX = 64 };

static const struct statement commit = {"commit",
                                        "SELECT worldring_commit($1, $2, $3, $4, $5, $6, $7)"};

static const struct statement fetch = {
    "fetch", "SELECT key, substr(value, 1, 16384) FROM worldring_records WHERE key = ANY ($1)"};

struct committer {
    struct postgres *postgres;
    struct line *line;
    struct group group;
    uint64_t attempt, confirmed; /* As for worldring_commit(). */
};

enum step {
    STEP_NEXT,    /* Go on with this group. */
    STEP_SETTLED, /* Every commit has its verdict. */
    STEP_STOP,    /* Nothing is known, and nothing more is answered. */
};

static enum step refuse_all(struct committer *committer, enum store_status status)
{
    group_refuse(&committer->group, status);
    return STEP_SETTLED;
}

/* Tries until there is an answer. Once a statement that writes may have been committed, nothing but
 * an answer will do. */
static enum step insist(struct committer *committer, const struct statement *statement,
                        const struct parameters *parameters)
{
    struct postgres *postgres = committer->postgres;
    struct line *line = committer->line;
    for (bool in_doubt = false; !atomic_load(&postgres->ports.closing);) {
        enum sql_outcome outcome =
            line_open(line) ? sql_ask(&line->sql, statement, parameters) : SQL_BUSY;
        if (outcome == SQL_DONE) {
            line_worked(line);
            return STEP_NEXT;
        }
        if (outcome == SQL_LOST && statement == &commit) {
            in_doubt = true;
            postgres->lost_replies++;
        }
        if (!in_doubt && (outcome == SQL_FULL || outcome == SQL_REFUSED)) {
            line_refused(line);
            return refuse_all(committer, outcome == SQL_FULL ? STORE_DISK_FULL : STORE_FAILED);
        }
        line_failed(line);
        if (!in_doubt && line_hopeless(line)) {
            postgres->given_up += committer->group.commits.count;
            return refuse_all(committer, STORE_FAILED);
        }
    }
    return STEP_STOP;
}

static enum step take_verdict(struct committer *committer, const char *verdict)
{
    struct postgres *postgres = committer->postgres;
    if (strcmp(verdict, "stale") == 0) return STEP_NEXT;
    if (strcmp(verdict, "applied") == 0) {
        committer->confirmed = committer->attempt;
        postgres->groups++;
        return STEP_SETTLED;
    }
    postgres->options.fail(postgres->options.context,
                           strcmp(verdict, "behind") == 0
                               ? "the database has lost commits that it had confirmed"
                               : "this server's lease has been revoked");
    return STEP_STOP;
}

static enum step send_change(struct committer *committer, bool guessed)
{
    static const uint8_t format = RECORD_FORMAT;
    struct group *group = &committer->group;
    struct parameters parameters = {0};
    parameter_number(&parameters, committer->postgres->options.incarnation);
    parameter_number(&parameters, ++committer->attempt);
    parameter_number(&parameters, committer->confirmed);
    parameter_column(&parameters, &group->keys);
    parameter_column(&parameters, &group->versions);
    parameter_column(&parameters, &group->values);
    parameter_bytes(&parameters, (struct raw){guessed ? &format : NULL, sizeof format});

    enum step step = insist(committer, &commit, &parameters);
    if (step != STEP_NEXT) return step;
    return take_verdict(committer, result_text(sql_rows(&committer->line->sql, 0), 0, 0));
}

static enum step judge_and_send(struct committer *committer)
{
    struct group *group = &committer->group;
    struct parameters parameters = {0};
    committer->postgres->regroups++;
    group_list_keys(group);
    parameter_column(&parameters, &group->keys);

    enum step step = insist(committer, &fetch, &parameters);
    if (step != STEP_NEXT) return step;
    if (!group_judge(group, sql_rows(&committer->line->sql, 0), committer->postgres->options.log))
        return STEP_SETTLED;
    return send_change(committer, false);
}

static enum step settle(struct committer *committer)
{
    enum step step = group_guess(&committer->group) ? send_change(committer, true) : STEP_NEXT;
    for (unsigned round = 0; step == STEP_NEXT && round < ROUNDS_MAX; round++)
        step = judge_and_send(committer);
    if (step != STEP_NEXT) return step;
    committer->postgres->given_up += committer->group.commits.count;
    return refuse_all(committer, STORE_FAILED);
}

static void stage(void *context, struct store_request *request)
{
    struct group *group = context;
    *ARRAY_PUSH(&group->commits) = request;
}

void *postgres_run_writer(void *store)
{
    struct postgres *postgres = store;
    struct ports *ports = &postgres->ports;
    struct committer committer = {.postgres = postgres, .line = &postgres->writer};
    while (!atomic_load(&ports->closing)) {
        committer.group.commits.count = 0;
        if (!ports_gather(ports, stage, &committer.group)) {
            bell_wait(&ports->writer.bell);
            continue;
        }
        if (settle(&committer) == STEP_STOP) break;
        postgres->commits += committer.group.commits.count;
        ports_report(ports);
    }
    group_free(&committer.group);
    return NULL;
}
