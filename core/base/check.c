#include "core/base/check.h"

#undef NDEBUG
#include <assert.h>

/* Weak, so that a program with a log can put the message there. */
__attribute__((weak)) void check_failed(const char *condition, const char *file, unsigned line)
{
    __assert_fail(condition, file, line, "CHECK");
}
