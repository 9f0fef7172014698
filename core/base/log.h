/* How grave a log line is. */
#pragma once

enum log_level { LOG_ERROR, LOG_WARNING, LOG_INFO, LOG_DEBUG };

/* Where lines go, from any thread. A line has no newline, no secret and no unvalidated input. */
struct log_port {
    void (*write)(struct log_port *port, enum log_level level, const char *line);
};
