/* The standard library that scripts get. */
#pragma once

#include "core/script/sandbox/state.h"

/* Pushes a new table of globals, and gives strings a new metatable. */
void library_open(lua_State *lua);

/* Each sets its functions in the table on top of the stack. */
void library_open_order(lua_State *lua);    /* pairs and next. */
void library_open_tables(lua_State *lua);   /* What loops in `table`. */
void library_open_patterns(lua_State *lua); /* What searches in `string`. */
