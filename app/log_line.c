#include "app/log_line.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

#include "core/base/check.h"

_Static_assert(LOG_LINE_BYTES <= PIPE_BUF, "servers that share a pipe must not mix their lines");

enum { NS_PER_MS = 1000 * 1000 };

void log_entry_make(struct log_entry *entry, enum log_level level, const char *message)
{
    static const char cut[] = "...";
    clock_gettime(CLOCK_REALTIME, &entry->time);
    entry->level = level;
    if (!memccpy(entry->message, message, '\0', LOG_MESSAGE_BYTES))
        memcpy(entry->message + LOG_MESSAGE_BYTES - sizeof cut, cut, sizeof cut);
}

/* Whether it could start a line, command a terminal, or reorder the text around it. */
static bool is_unsafe(int32_t character)
{
    const utf8proc_property_t *property = utf8proc_get_property(character);
    switch (property->bidi_class) {
    case UTF8PROC_BIDI_CLASS_LRE:
    case UTF8PROC_BIDI_CLASS_RLE:
    case UTF8PROC_BIDI_CLASS_LRO:
    case UTF8PROC_BIDI_CLASS_RLO:
    case UTF8PROC_BIDI_CLASS_PDF:
    case UTF8PROC_BIDI_CLASS_LRI:
    case UTF8PROC_BIDI_CLASS_RLI:
    case UTF8PROC_BIDI_CLASS_FSI:
    case UTF8PROC_BIDI_CLASS_PDI: return true;
    default:
        return property->category == UTF8PROC_CATEGORY_CC ||
               property->category == UTF8PROC_CATEGORY_ZL ||
               property->category == UTF8PROC_CATEGORY_ZP;
    }
}

/* Returns the end of what it wrote. */
static char *put_message(char *out, const char *message, enum log_style style)
{
    for (const char *end = message + strlen(message); message < end;) {
        int32_t character;
        ptrdiff_t size = utf8proc_iterate((const uint8_t *)message, end - message, &character);
        if (size < 0 || is_unsafe(character)) {
            *out++ = '?';
        } else {
            if (style == LOG_JSON && (character == '"' || character == '\\')) *out++ = '\\';
            out = mempcpy(out, message, (size_t)size);
        }
        message += MAX(size, 1);
    }
    return out;
}

size_t log_line(char line[LOG_LINE_BYTES], const struct log_entry *entry, enum log_style style)
{
    static const char *const names[] = {[LOG_ERROR] = "error",
                                        [LOG_WARNING] = "warning",
                                        [LOG_INFO] = "info",
                                        [LOG_DEBUG] = "debug"};
    struct tm utc;
    char stamp[sizeof "2000-01-01T00:00:00"] = "";
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%S", gmtime_r(&entry->time.tv_sec, &utc));

    bool json = style == LOG_JSON;
    char *end = line + snprintf(line, LOG_LINE_BYTES,
                                json ? "{\"time\":\"%s.%03ldZ\",\"level\":\"%s\",\"message\":\""
                                     : "%s.%03ldZ %s: ",
                                stamp, entry->time.tv_nsec / NS_PER_MS, names[entry->level]);
    end = put_message(end, entry->message, style);
    return (size_t)(stpcpy(end, json ? "\"}\n" : "\n") - line);
}
