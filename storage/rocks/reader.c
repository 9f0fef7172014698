/* The thread that serves gets and scans, so that a slow one delays no commit. */
#include "storage/rocks/state.h"

enum { READS_PER_TURN_MAX = 32 }; /* Then the next shard has its turn. */

static bool serve_port(struct shard_port *port, struct draft *draft)
{
    handoff_take(&port->to_reader, &port->unread);
    if (!port->unread.first) return false;
    struct store_queue answers = {0};
    for (unsigned i = 0; i < READS_PER_TURN_MAX && port->unread.first; i++) {
        struct store_request *read = store_queue_pop(&port->unread);
        rows_answer(&draft->rows, read);
        store_queue_push(&answers, read);
    }
    port_deliver(port, &answers);
    return true;
}

void *rocks_run_reader(void *store)
{
    struct rocks *rocks = store;
    struct draft draft;
    draft_init(&draft, rocks->db, rocks->options.log);
    while (!atomic_load(&rocks->ports.closing)) {
        bool busy = false;
        for (uint32_t i = 0; i < rocks->ports.count; i++)
            busy |= serve_port(&rocks->ports.each[i], &draft);
        if (!busy) bell_wait(&rocks->ports.reader.bell);
    }
    draft_free(&draft);
    return NULL;
}
