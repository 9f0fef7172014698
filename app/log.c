#include "app/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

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

struct log log_make(enum log_level level)
{
    return (struct log){{write_line}, level};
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
