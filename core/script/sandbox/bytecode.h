/* Reads compiled functions. Lua has no trap for an assignment to a captured variable, but the
 * instruction that makes one can be found beforehand. */
#pragma once

#include "core/script/sandbox/state.h"

struct assignment {
    int upvalue; /* As lua_getupvalue() counts. */
    int line;
};

/* Whether the Lua function on top of the stack, or any written inside it, assigns to one of the
 * variables that it has captured. Charges for the search. */
bool bytecode_find_assignment(lua_State *lua, struct assignment *found);
