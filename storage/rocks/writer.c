/* The thread that commits. Whatever arrived during one sync shares the next. */
#include "storage/rocks/state.h"

struct group_commit {
    struct rocks *rocks;
    struct draft draft;
    enum disk_state room;
    bool begun;
};

/* RocksDB's C API cannot resume after a failed write, so it must not meet a full disk. */
static void measure_room(struct group_commit *group)
{
    static const char *const news[] = {
        [DISK_OK] = "free disk is above the reserve again",
        [DISK_LOW] = "free disk is below the reserve: only final saves and deletions go on",
        [DISK_FULL] = "the disk reserve is used up: every commit is refused",
    };
    const struct rocks_options *options = &group->rocks->options;
    enum disk_state room = rocks_health(&group->rocks->store).state;
    if (room != group->room && options->log)
        options->log->write(options->log, room == DISK_OK ? LOG_INFO : LOG_ERROR, news[room]);
    group->room = room;
}

static void stage(void *context, struct store_request *commit)
{
    struct group_commit *group = context;
    if (!group->begun) measure_room(group);
    group->begun = true;

    if (group->room == DISK_OK || (group->room == DISK_LOW && commit->uses_reserve))
        rows_answer(&group->draft.rows, commit);
    else
        rows_refuse(commit, STORE_DISK_FULL);
}

/* False if no commit was waiting. */
static bool commit_group(struct group_commit *group)
{
    struct rocks *rocks = group->rocks;
    group->begun = false;
    if (!ports_gather(&rocks->ports, stage, group)) return false;

    const char *error = draft_write(&group->draft);
    if (error) rocks->options.fail(rocks->options.context, error);
    CHECK(!error);
    ports_report(&rocks->ports);
    return true;
}

void *rocks_run_writer(void *store)
{
    struct rocks *rocks = store;
    struct group_commit group = {.rocks = rocks};
    draft_init(&group.draft, rocks->db, rocks->options.log);
    while (!atomic_load(&rocks->ports.closing))
        if (!commit_group(&group)) bell_wait(&rocks->ports.writer.bell);
    draft_free(&group.draft);
    return NULL;
}
