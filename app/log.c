#include "app/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "core/base/check.h"

enum { LINE_BYTES = 1024 };

static void write_line(struct log_port *port, enum log_level level, const char *line)
{
    static const char *const names[] = {[LOG_ERROR] = "error",
                                        [LOG_WARNING] = "warning",
                                        [LOG_INFO] = "info",
                                        [LOG_DEBUG] = "debug"};
    if (level > CONTAINER_OF(port, struct log, port)->level) return;

    time_t now = time(NULL);
    struct tm utc;
    char stamp[sizeof "2000-01-01T00:00:00Z"] = "";
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));

    /* Labels come from files and from the store, and must not be able to start a line. */
    char text[LINE_BYTES];
    size_t size = 0;
    for (; line[size] && size < sizeof text - 1; size++)
        text[size] = (char)((unsigned char)line[size] < ' ' ? '?' : line[size]);
    text[size] = '\0';
    fprintf(stderr, "%s %s: %s\n", stamp, names[level], text);
}

void log_open(struct log *log, enum log_level level, enum log_style style)
{
    *log = (struct log){{write_line}, level, style};
}

void log_flush(struct log *log)
{
    (void)log;
    fflush(stderr);
}

void log_close(struct log *log)
{
    log_flush(log);
}

uint64_t log_dropped(const struct log *log)
{
    (void)log;
    return 0;
}

void log_fatal(const char *format, ...)
{
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    write_line(&(struct log){0}.port, LOG_ERROR, line);
    _exit(EXIT_FAILURE);
}

void log_format(struct log *log, enum log_level level, const char *format, ...)
{
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    write_line(&log->port, level, line);
}
