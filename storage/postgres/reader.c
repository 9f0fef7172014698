/* The thread that serves gets and scans, many in one round trip. */
#include "storage/postgres/reads.h"
#include "storage/postgres/state.h"
#include "storage/rows.h"

enum { READS_PER_TRIP_MAX = 64 };

/* The reads of one round trip. Each stays in its port's queue until it is answered. */
struct trip {
    struct postgres *postgres;
    uint32_t count;
    struct shard_port *ports[READS_PER_TRIP_MAX];
    const struct store_request *reads[READS_PER_TRIP_MAX];
    uint32_t next_port; /* Where the next trip begins, so that every shard has its turn. */
};

static void plan(struct trip *trip)
{
    struct ports *ports = &trip->postgres->ports;
    trip->count = 0;
    for (uint32_t i = 0; i < ports->count && trip->count < READS_PER_TRIP_MAX; i++) {
        struct shard_port *port = &ports->each[trip->next_port];
        trip->next_port = (trip->next_port + 1) % ports->count;
        handoff_take(&port->to_reader, &port->unread);
        for (const struct store_request *read = port->unread.first;
             read && trip->count < READS_PER_TRIP_MAX; read = read->next) {
            trip->ports[trip->count] = port;
            trip->reads[trip->count++] = read;
        }
    }
}

/* Answers the first `count` reads: from their rows if they are among the first `found`, and
 * otherwise as failed. */
static void answer(struct trip *trip, uint32_t found, uint32_t count)
{
    struct postgres *postgres = trip->postgres;
    struct store_queue answers = {0};
    for (uint32_t i = 0; i < count; i++) {
        struct shard_port *port = trip->ports[i];
        struct store_request *read = store_queue_pop(&port->unread);
        if (i < found)
            read_answer(read, sql_rows(&postgres->reader.sql, i), postgres->options.log);
        else
            rows_refuse(read, STORE_FAILED);
        store_queue_push(&answers, read);
        if (i + 1 == count || trip->ports[i + 1] != port) port_deliver(port, &answers);
    }
}

static void travel(struct trip *trip)
{
    struct line *line = &trip->postgres->reader;
    enum sql_outcome outcome = SQL_LOST;
    uint32_t found = 0;
    if (line_open(line)) {
        for (uint32_t i = 0; i < trip->count; i++) read_add(&line->sql, trip->reads[i]);
        outcome = sql_run(&line->sql);
        while (found < trip->count && sql_rows(&line->sql, found)) found++;
    }

    uint32_t failed = 0;
    if (found == trip->count) {
        line_worked(line);
    } else if (outcome == SQL_FULL || outcome == SQL_REFUSED) {
        line_refused(line);
        failed = 1; /* Those after it never ran. */
    } else {
        line_failed(line);
        failed = line_hopeless(line) ? trip->count - found : 0;
        trip->postgres->given_up += failed;
    }
    answer(trip, found, found + failed);
}

void *postgres_run_reader(void *store)
{
    struct postgres *postgres = store;
    struct trip trip = {.postgres = postgres};
    while (!atomic_load(&postgres->ports.closing)) {
        plan(&trip);
        if (trip.count > 0)
            travel(&trip);
        else
            bell_wait(&postgres->ports.reader.bell);
    }
    return NULL;
}
