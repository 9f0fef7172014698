/* What the sandbox's files share. A *run* is one call or one load. */
#pragma once

#include <lauxlib.h>

#include "core/script/sandbox.h"

struct budget {
    int64_t instructions; /* Left. Negative once the run is stopped. */
    size_t bytes_max;
    size_t bytes;         /* Allocated by the run, whether or not freed since. */
    size_t largest_bytes; /* The part of those that is not counted. */
    const char *stop;     /* Why the run must end, or NULL. */
    bool short_of_memory; /* The state has passed its total, perhaps only in garbage. */
    uint32_t pcalls;      /* In progress. */
};

struct sandbox {
    struct sandbox_options options;
    lua_State *main;   /* Holds `thread` at index 1, and never runs a script. */
    lua_State *thread; /* Serves every run until one fails. */
    size_t bytes;
    uint32_t shortages; /* Runs in a row that found the state full. */

    bool running;
    bool reported; /* `error` is of this run. */
    struct budget budget;
    uint32_t prints;

    /* Of a call. */
    int ref;
    int (*push)(lua_State *lua);
    struct random *random;

    /* Of a load, and NULL otherwise. */
    const struct sources *sources;
    lua_CFunction install;
    const char *file; /* The innermost that is being compiled or run. */

    char error[SANDBOX_ERROR_BYTES_MAX + 1];
};

static inline struct sandbox *sandbox_of(lua_State *lua)
{
    return *(struct sandbox **)lua_getextraspace(lua);
}

static inline bool sandbox_loading(lua_State *lua)
{
    return sandbox_of(lua)->sources != NULL;
}

/* Runs `body` under these budgets. It fails, or returns whether it refused. */
enum verdict sandbox_run(struct sandbox *sandbox, lua_CFunction body, int64_t instructions,
                         size_t bytes);
