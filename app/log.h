/* The server's log, on standard error. */
#pragma once

#include "core/base/log.h"

struct log {
    struct log_port port;
    enum log_level level; /* Less grave lines are dropped. */
};

struct log log_make(enum log_level level);

__attribute__((format(printf, 3, 4))) void log_format(struct log *log, enum log_level level,
                                                      const char *format, ...);
