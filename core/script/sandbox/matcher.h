/* Lua's patterns, matched by a machine that pays for each step. */
#pragma once

#include "core/script/sandbox/state.h"

enum { MATCHER_CAPTURES_MAX = 32 };

struct matcher_capture {
    const char *start;
    const char *end; /* NULL if it captures a position. */
};

/* Both strings are Lua's own, so each is terminated beyond its end. */
struct matcher {
    lua_State *lua;
    const char *subject, *subject_end;
    const char *pattern, *pattern_end;

    /* Of the last match. */
    int count;
    uint32_t open; /* A bit for each capture that has not been closed. */
    struct matcher_capture captures[MATCHER_CAPTURES_MAX];
};

/* Returns the end of a match that starts just there, or NULL. A leading ^ is the caller's to take
 * off. Raises when it reaches a malformed part of the pattern. */
const char *matcher_match(struct matcher *matcher, const char *start);
