/* The form of a line of the log. docs/logs.md describes it. */
#pragma once

#include <stddef.h>
#include <time.h>

#include "core/base/log.h"

enum log_style { LOG_TEXT, LOG_JSON };

enum {
    LOG_MESSAGE_BYTES = 1024,
    LOG_LINE_BYTES = 2 * LOG_MESSAGE_BYTES + 128, /* JSON may double each byte. */
};

struct log_entry {
    struct timespec time; /* CLOCK_REALTIME. */
    enum log_level level;
    char message[LOG_MESSAGE_BYTES]; /* Any bytes, terminated. */
};

/* As of now. A message that is too long is cut short, and ends with "...". */
void log_entry_make(struct log_entry *entry, enum log_level level, const char *message);

/* Writes valid UTF-8 whose only control character is the newline that ends it. Returns its size. */
size_t log_line(char line[LOG_LINE_BYTES], const struct log_entry *entry, enum log_style style);
