/* The server's log, on standard error. A process has one. Any thread may write to it, and none
 * waits for the reader: lines that find no room are dropped and counted. */
#pragma once

#include <stdint.h>

#include "app/log_line.h"

struct log {
    struct log_port port;
    enum log_level level; /* Less grave lines are left out. */
    struct log_queue *queue;
};

/* Starts a thread, which inherits the signal mask. `log` may not move until it is closed. */
void log_open(struct log *log, enum log_level level, enum log_style style);

/* Flushes. No other thread may use the log any more. */
void log_close(struct log *log);

__attribute__((format(printf, 3, 4))) void log_format(struct log *log, enum log_level level,
                                                      const char *format, ...);

/* Waits until the lines so far are written, but not long for a stalled reader. Not on a shard. */
void log_flush(struct log *log);

/* Writes an error to the open log, flushes it, and ends the process with 1, cleaning nothing up. */
__attribute__((format(printf, 1, 2))) _Noreturn void log_fatal(const char *format, ...);

/* Lines, since the log was opened. */
uint64_t log_dropped(const struct log *log);
