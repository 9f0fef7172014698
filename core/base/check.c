#include "core/base/check.h"

#undef NDEBUG
#include <assert.h>

void check_failed(const char *condition, const char *file, unsigned line)
{
    __assert_fail(condition, file, line, "CHECK");
}
