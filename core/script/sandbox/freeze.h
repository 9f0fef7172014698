/* Makes what a load leaves behind read-only.
 *
 * Lua can only trap a write to an absent key. So a frozen table is emptied, and its metatable, the
 * *guard*, leads readers to its *contents*, which scripts never get hold of. An emptied table would
 * be useless as a metatable, so a *stand-in* with its metamethods serves as that. */
#pragma once

#include "core/script/sandbox/state.h"

#define STATE_ADVICE "keep state in entity.state, instance.state or variables"

/* Between the first and the last, sandbox_freeze_later() queues values for freeze_all(). */
void freeze_begin(lua_State *lua);
void freeze_all(lua_State *lua);
void freeze_end(lua_State *lua);

/* Raises if the iterator that calls it has outlived the load that made it. */
void freeze_check_iterator(lua_State *lua, bool made_while_loading);

/* Whether a script has given the table one. */
bool freeze_has_metatable(lua_State *lua, int index);

/* The base functions that must know of all this. */
void freeze_open(lua_State *lua);
