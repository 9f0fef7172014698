/* How opening a store says no. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

struct refusal {
    char *line;
    size_t size;
};

/* Returns false, for its caller to return. */
__attribute__((format(printf, 2, 3))) static inline bool refuse(struct refusal refusal,
                                                                const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal.line, refusal.size, format, arguments);
    va_end(arguments);
    return false;
}
