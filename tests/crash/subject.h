/* What is under test: the `worldring` beside this program, with its store on a disk that fails. */
#pragma once

#include <jansson.h>

#include "net/listener.h"
#include "perf/bench/child.h"
#include "tests/crash/bots/ledger.h"
#include "tests/crash/disk/disk.h"

enum { SUBJECT_RESERVE_MIB = 16, SUBJECT_LOG_BYTES = 4096, HEALTH_BYTES = 16 };

/* Over cores and borders, by the server's count. */
struct passages {
    json_int_t handovers, crossings, crossings_for_actions, border_bookings;
};

struct subject {
    struct disk disk;
    struct child child;
    char program[PATH_MAX], world[PATH_MAX + sizeof "/world"];
    uint32_t cores, starts;
    int log; /* Its standard error, from every start. */
    off_t log_start;

    /* From what this start has printed. */
    char address[ADDRESS_TEXT_BYTES]; /* Empty until it listens. */
    char health[HEALTH_BYTES];        /* Empty from subject_ask() until the answer. */
    struct passages passages;
};

/* Puts a world, a store and a log in `folder`. Close it even if this fails. */
bool subject_open(struct subject *subject, const char *folder, uint32_t cores);
void subject_close(struct subject *subject);

/* Returns at once: poll until there is an address. Starts differ in their cut and their cores. */
bool subject_start(struct subject *subject);

/* Takes in what it has printed, without waiting. False once it has ended. */
bool subject_poll(struct subject *subject);

void subject_signal(const struct subject *subject, int signal);

/* For its statistics. */
void subject_ask(struct subject *subject);

/* Waits for its end. Returns the exit status, or minus the signal. */
int subject_reap(struct subject *subject);

/* The end of what this start has logged. */
const char *subject_log(const struct subject *subject, char text[SUBJECT_LOG_BYTES]);

/* Adds every item and purse in the store, while no server runs. It changes no file, so that the
 * recovery is left to the server. */
bool subject_read_rows(const struct subject *subject, census *found);
