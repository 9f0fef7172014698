#include "storage/problems.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/base/check.h"

enum { ESCAPE_BYTES = sizeof "\\x00" - 1, UTF8_BYTES_MAX = 4 };

/* The size of the first character, or 0 if it is malformed or a control. */
static size_t printable_size(const char *text)
{
    uint8_t first = (uint8_t)text[0];
    if (first < ' ' || first == 0x7f || (first == 0xc2 && (uint8_t)text[1] < 0xa0)) return 0;
    for (size_t size = 1; size <= UTF8_BYTES_MAX && text[size - 1]; size++)
        if (text_valid(text, size)) return size;
    return 0;
}

bool text_printable(const char *text)
{
    for (size_t size; (size = printable_size(text)) > 0;) text += size;
    return *text == '\0';
}

static void escape(char *out, const char *text)
{
    while (*text) {
        size_t size = printable_size(text);
        if (size == 0) out += snprintf(out, ESCAPE_BYTES + 1, "\\x%02x", (uint8_t)*text++);
        while (size-- > 0) *out++ = *text++;
    }
    *out = '\0';
}

__attribute__((format(printf, 3, 0))) static void
report(const struct problems *problems, const char *prefix, const char *format, va_list arguments)
{
    char line[PROBLEM_BYTES_MAX + 1], escaped[PROBLEM_BYTES_MAX * ESCAPE_BYTES + 1];
    TEXT_COPY(line, prefix);
    vsnprintf(line + strlen(prefix), sizeof line - strlen(prefix), format, arguments);
    escape(escaped, line);
    problems->report(problems->context, escaped);
}

void problems_add(struct problems *problems, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (++problems->count <= PROBLEMS_REPORTED_MAX || problems->lists_all)
        report(problems, "", format, arguments);
    else if (problems->count == PROBLEMS_REPORTED_MAX + 1)
        problems->report(problems->context, "too many problems: the rest are not listed");
    va_end(arguments);
}

void problems_warn(struct problems *problems, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (++problems->warnings <= PROBLEMS_REPORTED_MAX || problems->lists_all)
        report(problems, WARNING_PREFIX, format, arguments);
    else if (problems->warnings == PROBLEMS_REPORTED_MAX + 1)
        problems->report(problems->context, WARNING_PREFIX "too many: the rest are not listed");
    va_end(arguments);
}

void problem_print(void *file, const char *problem)
{
    fprintf(file, "%s\n", problem);
}
