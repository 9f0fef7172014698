#include "tests/game/soundness.h"

#include <stdio.h>

#include "storage/verify.h"
#include "tests/support/test.h"

void assert_sound(struct store *store)
{
    struct problems problems = {.report = problem_print, .context = stderr};
    verify_store(store, &problems, NULL);
    assert_int_equal(problems.count, 0);
}
