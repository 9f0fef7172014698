/* How grave a log line is. */
#pragma once

enum log_level { LOG_ERROR, LOG_WARNING, LOG_INFO, LOG_DEBUG };

/* Where lines go, from any thread and without waiting. A line may hold any bytes, but no secret. */
struct log_port {
    void (*write)(struct log_port *port, enum log_level level, const char *line);
};
