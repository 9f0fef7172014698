#include "app/log_queue.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "app/clock.h"
#include "core/base/memory.h"

enum { FLUSH_LOOK_US = 500 };

struct slot {
    atomic_bool filled;
    uint64_t dropped_before; /* So that a gap is reported where it is. */
    struct log_entry entry;
};

struct log_queue {
    enum log_style style;
    pthread_t writer;
    sem_t news;
    atomic_bool posted, closing;
    _Atomic uint64_t claimed, written; /* Lines ever. Those between them have the slots. */
    _Atomic uint64_t dropped, noticed; /* Lines ever, and how many the writer has dealt with. */
    uint64_t reported;                 /* Less than `noticed` if the report could not be written. */
    struct slot slots[LOG_QUEUE_LINES];
};

static void wake_writer(struct log_queue *queue)
{
    if (!atomic_exchange(&queue->posted, true)) sem_post(&queue->news);
}

static struct slot *claim(struct log_queue *queue, uint32_t lines_max)
{
    uint64_t line = queue->claimed;
    while (line < queue->written + lines_max)
        if (atomic_compare_exchange_weak(&queue->claimed, &line, line + 1))
            return &queue->slots[line % LOG_QUEUE_LINES];
    return NULL;
}

static void push(struct log_queue *queue, uint32_t lines_max, enum log_level level,
                 const char *message)
{
    struct slot *slot = claim(queue, lines_max);
    if (slot) {
        log_entry_make(&slot->entry, level, message);
        slot->dropped_before = queue->dropped;
        slot->filled = true;
    } else {
        queue->dropped++;
    }
    wake_writer(queue);
}

void log_queue_push(struct log_queue *queue, enum log_level level, const char *message)
{
    push(queue, LOG_QUEUE_LINES - LOG_QUEUE_LAST_LINES, level, message);
}

void log_queue_push_last_words(struct log_queue *queue, const char *message)
{
    push(queue, LOG_QUEUE_LINES, LOG_ERROR, message);
}

/* Not through stdio, whose lock a stalled write would hold against exit(). Whoever shares standard
 * error may have made it non-blocking. */
static bool write_entry(const struct log_queue *queue, const struct log_entry *entry)
{
    char line[LOG_LINE_BYTES];
    for (size_t at = 0, size = log_line(line, entry, queue->style); at < size;) {
        ssize_t wrote = write(STDERR_FILENO, line + at, size - at);
        if (wrote > 0)
            at += (size_t)wrote;
        else if (wrote < 0 && (errno == EAGAIN || errno == EINTR))
            poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, -1);
        else
            return false;
    }
    return true;
}

static void report_gap(struct log_queue *queue, uint64_t dropped)
{
    if (dropped <= queue->reported) return;
    char message[LOG_MESSAGE_BYTES];
    snprintf(message, sizeof message,
             "%" PRIu64 " lines of the log were dropped, since standard error did not take them",
             dropped - queue->reported);
    struct log_entry entry;
    log_entry_make(&entry, LOG_WARNING, message);
    if (write_entry(queue, &entry)) queue->reported = dropped;
    if (dropped > queue->noticed) queue->noticed = dropped;
}

static void write_filled(struct log_queue *queue)
{
    for (struct slot *slot; (slot = &queue->slots[queue->written % LOG_QUEUE_LINES])->filled;) {
        report_gap(queue, slot->dropped_before);
        if (!write_entry(queue, &slot->entry)) queue->dropped++;
        slot->filled = false;
        queue->written++;
    }
    report_gap(queue, queue->dropped);
}

static void *run(void *argument)
{
    struct log_queue *queue = argument;
    pthread_setname_np(pthread_self(), "log");
    for (bool closing = false; !closing;) {
        sem_wait(&queue->news);
        queue->posted = false;
        closing = queue->closing;
        write_filled(queue);
    }
    return NULL;
}

void log_queue_flush(struct log_queue *queue)
{
    uint64_t claimed = queue->claimed, dropped = queue->dropped;
    uint64_t deadline_ms = clock_ms() + LOG_PATIENCE_S * UINT64_C(1000);
    while ((queue->written < claimed || queue->noticed < dropped) && clock_ms() < deadline_ms)
        usleep(FLUSH_LOOK_US);
}

uint64_t log_queue_dropped(const struct log_queue *queue)
{
    return queue->dropped;
}

static void release(struct log_queue *queue)
{
    sem_destroy(&queue->news);
    free(queue);
}

struct log_queue *log_queue_open(enum log_style style)
{
    struct log_queue *queue = NEW(struct log_queue);
    queue->style = style;
    sem_init(&queue->news, 0, 0);
    int error = pthread_create(&queue->writer, NULL, run, queue);
    if (!error) return queue;
    release(queue);
    errno = error;
    return NULL;
}

void log_queue_close(struct log_queue *queue)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LOG_PATIENCE_S;
    queue->closing = true;
    sem_post(&queue->news);
    if (pthread_timedjoin_np(queue->writer, NULL, &deadline) == 0)
        release(queue);
    else
        pthread_detach(queue->writer);
}
