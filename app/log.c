#include "app/log.h"

#undef NDEBUG
#include <assert.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "app/log_queue.h"
#include "core/base/check.h"

/* One more than fits, so that a message that was cut short is marked. */
enum { FORMATTED_BYTES = LOG_MESSAGE_BYTES + 1 };

/* For last words, which may come from anywhere. */
static struct log_queue *_Atomic open_queue;

static void write_line(struct log_port *port, enum log_level level, const char *line)
{
    struct log *log = CONTAINER_OF(port, struct log, port);
    if (level <= log->level) log_queue_push(log->queue, level, line);
}

void log_open(struct log *log, enum log_level level, enum log_style style)
{
    CHECK(!open_queue);
    *log = (struct log){{write_line}, level, log_queue_open(style)};
    if (!log->queue) log_fatal("cannot start the log's thread: %s", strerror(errno));
    open_queue = log->queue;
}

void log_close(struct log *log)
{
    open_queue = NULL;
    log_queue_close(log->queue);
    log->queue = NULL;
}

void log_format(struct log *log, enum log_level level, const char *format, ...)
{
    char line[FORMATTED_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    write_line(&log->port, level, line);
}

void log_flush(struct log *log)
{
    log_queue_flush(log->queue);
}

uint64_t log_dropped(const struct log *log)
{
    return log_queue_dropped(log->queue);
}

/* Returns false if no log is open. */
static bool say_last_words(const char *line)
{
    struct log_queue *queue = open_queue;
    if (!queue) return false;
    log_queue_push_last_words(queue, line);
    log_queue_flush(queue);
    return true;
}

void log_fatal(const char *format, ...)
{
    char line[FORMATTED_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (!say_last_words(line)) fprintf(stderr, "worldring: %s\n", line);
    _exit(EXIT_FAILURE);
}

/* In place of core's, whose message would pass the queued lines or wait on a stalled reader. */
void check_failed(const char *condition, const char *file, unsigned line)
{
    char message[FORMATTED_BYTES];
    snprintf(message, sizeof message, "%s:%u: CHECK(%s) failed", file, line, condition);
    if (say_last_words(message)) abort();
    __assert_fail(condition, file, line, "CHECK");
}
