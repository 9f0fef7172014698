/* Progress and problems, on standard error. */
#pragma once

#include <stdbool.h>

__attribute__((format(printf, 1, 2))) void say(const char *format, ...);

/* Says what went wrong, and is false. */
#define FAIL(...) (say(__VA_ARGS__), false)
