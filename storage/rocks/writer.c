/* The thread that commits. Whatever arrived during one sync shares the next. */
#include "storage/rocks/state.h"

enum { GROUP_OPS_MAX = 8 * STORE_BATCH_OPS_MAX };

struct group_commit {
    struct rocks *rocks;
    struct draft draft;
    enum disk_state room;
    uint32_t ops;        /* An empty commit counts as one. */
    uint32_t first_port; /* Moves on, so that a full group does not always leave out the same. */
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

/* False if the group is too full. */
static bool stage(struct group_commit *group, struct store_request *commit)
{
    uint32_t ops = MAX(commit->ops.count, 1);
    if (ops > GROUP_OPS_MAX - group->ops) return false;
    if (group->ops == 0) measure_room(group);
    group->ops += ops;

    if (group->room == DISK_OK || (group->room == DISK_LOW && commit->uses_reserve))
        rows_answer(&group->draft.rows, commit);
    else
        rows_refuse(commit, STORE_DISK_FULL);
    return true;
}

static void release_reads(struct rocks_port *port, struct store_queue *reads)
{
    if (handoff_give(&port->to_reader, reads)) bell_ring(&port->rocks->reader.bell);
}

static void gather(struct group_commit *group, struct rocks_port *port)
{
    struct store_queue reads = {0};
    handoff_take(&port->to_writer, &port->ungrouped);
    for (struct store_request *request; (request = port->ungrouped.first);) {
        bool commit = request->call == STORE_COMMIT;
        if (commit && !stage(group, request)) break;
        store_queue_pop(&port->ungrouped);
        store_queue_push(commit || port->grouped.first ? &port->grouped : &reads, request);
    }
    release_reads(port, &reads);
}

/* Refusals wait for the sync too: a conflict may be with a write of the same group. */
static void report(struct rocks_port *port)
{
    struct store_queue commits = {0}, reads = {0};
    for (struct store_request *request; (request = store_queue_pop(&port->grouped));) {
        bool commit = request->call == STORE_COMMIT;
        if (commit) atomic_fetch_sub(&port->commits_out, 1);
        store_queue_push(commit ? &commits : &reads, request);
    }
    rocks_deliver(port, &commits);
    release_reads(port, &reads);
}

/* False if no commit was waiting. */
static bool commit_group(struct group_commit *group)
{
    struct rocks *rocks = group->rocks;
    group->ops = 0;
    for (uint32_t i = 0; i < rocks->port_count; i++)
        gather(group, &rocks->ports[(group->first_port + i) % rocks->port_count]);
    if (group->ops == 0) return false;
    group->first_port = (group->first_port + 1) % rocks->port_count;

    const char *error = draft_write(&group->draft);
    if (error) rocks->options.fail(rocks->options.context, error);
    CHECK(!error);
    for (uint32_t i = 0; i < rocks->port_count; i++) report(&rocks->ports[i]);
    return true;
}

void *rocks_run_writer(void *store)
{
    struct rocks *rocks = store;
    struct group_commit group = {.rocks = rocks};
    draft_init(&group.draft, rocks->db, rocks->options.log);
    while (!atomic_load(&rocks->closing))
        if (!commit_group(&group)) bell_wait(&rocks->writer.bell);
    draft_free(&group.draft);
    return NULL;
}
