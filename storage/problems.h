/* Telling people what is wrong with a file that they wrote. */
#pragma once

#include <stdint.h>

#include "core/base/guess.h"
#include "core/base/text.h"

enum { PROBLEMS_REPORTED_MAX = 500, PROBLEM_BYTES_MAX = 1023 };

#define WARNING_PREFIX "warning: "

/* Told of each problem, as one line that names the file, the line or key, and the cause. A line
 * that starts with WARNING_PREFIX tells of something that the reader has worked around. */
typedef void problem_reporter(void *context, const char *problem);

struct problems {
    problem_reporter *report;
    void *context;
    uint32_t count;    /* Those past PROBLEMS_REPORTED_MAX are only counted. */
    uint32_t warnings; /* Likewise. They are not in `count`. */
    bool lists_all;    /* Lifts that limit. */
};

/* The arguments may be any bytes: what is not printable is escaped. */
__attribute__((format(printf, 2, 3))) void problems_add(struct problems *problems,
                                                        const char *format, ...);

__attribute__((format(printf, 2, 3))) void problems_warn(struct problems *problems,
                                                         const char *format, ...);

/* A reporter whose context is a FILE. */
void problem_print(void *file, const char *problem);

/* Valid UTF-8 without control characters. */
bool text_printable(const char *text);
