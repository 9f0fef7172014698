/* Makes "FILE:LINE: text", as one line of printable UTF-8 that is cut short to fit. */
#pragma once

#include "core/script/sandbox/state.h"

/* At the innermost line of a script on the stack. `out` is as large as the sandbox's error. */
void report_here(lua_State *lua, const char *text, size_t size, char *out);

/* These set the run's error, unless it has one. They never raise. */
void report_at(struct sandbox *sandbox, const char *file, int line, const char *text);

/* From why the run was stopped, or else from the error value on top of the stack. */
void report_failure(lua_State *lua);
