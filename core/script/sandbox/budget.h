/* Counts a run's instructions and memory. Past either budget the run is *stopped*: from then on
 * every instruction and every charge raises, and pcall passes the error on. */
#pragma once

#include "core/script/sandbox/state.h"

/* How many bytes a C function may read for the price of one instruction. */
enum { BYTES_PER_INSTRUCTION = 16 };

/* The state's lua_Alloc. Outside a run it never fails. */
void *budget_allocate(void *context, void *block, size_t old_size, size_t size);

void budget_start(struct sandbox *sandbox, int64_t instructions, size_t bytes);

/* The first cause stands. It must outlive the run. */
void budget_stop(struct sandbox *sandbox, const char *cause);

/* Raises if the run is stopped, or the state is full even without its garbage. */
void budget_enforce(lua_State *lua);

/* Stops the run and raises if a string of that size is too long. */
void budget_check_string(lua_State *lua, size_t size);

#define STATE_IS_FULL "out of memory: the scripts together hold too much"
