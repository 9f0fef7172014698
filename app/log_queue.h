/* Lines on their way to standard error, and the thread that writes them. */
#pragma once

#include <stdint.h>

#include "app/log_line.h"

enum {
    LOG_QUEUE_LINES = 1024,
    LOG_QUEUE_LAST_LINES = 8, /* Of those, kept for last words. */
    LOG_PATIENCE_S = 1,
};

struct log_queue;

/* NULL, with errno set, if the thread cannot start. */
struct log_queue *log_queue_open(enum log_style style);

/* Flushes. A thread that is still stuck in a write keeps the queue until the process ends. */
void log_queue_close(struct log_queue *queue);

/* From any thread. They take no lock and never wait. */
void log_queue_push(struct log_queue *queue, enum log_level level, const char *message);
void log_queue_push_last_words(struct log_queue *queue, const char *message);
uint64_t log_queue_dropped(const struct log_queue *queue);

/* Waits until all that was pushed so far is dealt with, for LOG_PATIENCE_S at most. */
void log_queue_flush(struct log_queue *queue);
