/* One Lua state, in which a script's mistakes are contained: it knows nothing of the game. Touched
 * by one thread.
 *
 * Scripts get a part of the standard library, made deterministic and bounded. Whatever their files
 * leave behind, in globals or in locals, is read-only from then on. Once a call has spent its
 * instructions or its memory, it ends, whatever it tries. */
#pragma once

#include <lua.h>
#include <stdbool.h>

#include "core/base/cursor.h"
#include "core/base/random.h"
#include "core/world/sources.h"

enum { SANDBOX_ERROR_BYTES_MAX = 383, SANDBOX_STRING_BYTES_MAX = 64 << 10 };

struct sandbox;

struct sandbox_options {
    uint32_t call_instructions;
    size_t call_bytes;  /* What a call may allocate, garbage included. */
    size_t total_bytes; /* What the state may hold. It can pass this by a quarter, briefly. */
    void *context;
    void (*print)(void *context, const char *line); /* Printable UTF-8, after "FILE:LINE: ". */
    void (*returned)(lua_State *lua); /* Or NULL. Sees a call's result, on top, and may raise. */
};

struct sandbox *sandbox_new(const struct sandbox_options *options);
void sandbox_free(struct sandbox *sandbox);

/* The `context` of the options, from any of the state's threads. Cheap. */
void *sandbox_context(lua_State *lua);

/* Runs every file once, in order, with new globals. `install` is first called with the table of
 * those as its argument, to add to them; `require "a.b"` runs scripts/a/b.lua early and gives its
 * result. Loading has budgets of its own, far above a call's. Functions of earlier loads go on
 * working. Returns false, with sandbox_error() set, if any file fails. */
bool sandbox_load(struct sandbox *sandbox, const struct sources *sources, lua_CFunction install);

/* Checks one file's syntax, and runs nothing. Returns as sandbox_load() does. */
bool sandbox_compiles(struct sandbox *sandbox, struct source source);

/* For a C function, while files load: the value becomes read-only with the rest, as does all that
 * it leads to, except through userdata and C functions. Does nothing in a call. Never give it a
 * table that C code uses as a metatable, or will write to. */
void sandbox_freeze_later(lua_State *lua, int index);

/* A read-only table works with lua_geti(), lua_getfield() and luaL_len(), but looks empty to
 * lua_next() and the raw functions. This pushes a table that those can read: the same one, if it is
 * not read-only. Neither write to it nor give it to a script. lua_next()'s order varies by state.
 */
void sandbox_push_contents(lua_State *lua, int index);

enum verdict {
    VERDICT_DONE,
    VERDICT_REFUSED, /* It returned false. */
    VERDICT_FAILED,  /* An error, or a budget. See sandbox_error(). */
};

/* Calls the function that the registry holds under `ref`. `push` pushes up to 8 arguments and
 * returns their count; it may allocate and raise, and may be NULL. math.random draws from
 * `random`. Calls do not nest. */
enum verdict sandbox_call(struct sandbox *sandbox, int ref, int (*push)(lua_State *lua),
                          struct random *random);

/* For a C function: counts its work as that many instructions. Raises if they run out. */
void sandbox_charge(lua_State *lua, size_t instructions);

/* The instructions of the last call. */
uint32_t sandbox_spent(const struct sandbox *sandbox);

/* Whether the last call was ended by a limit on instructions or memory. */
bool sandbox_overran(const struct sandbox *sandbox);

/* Frees a reference in the registry, in a call or outside one. Never raises. */
void sandbox_unref(struct sandbox *sandbox, int ref);

/* Clears the user value of the userdata that a reference holds. Never raises. */
void sandbox_clear_value(struct sandbox *sandbox, int ref);

/* A stack for use between calls, to be left as it was found. No allocation fails there, so ask
 * sandbox_has_room() before making what will stay. Nothing may raise on it, or run a script. */
lua_State *sandbox_workbench(struct sandbox *sandbox);
bool sandbox_has_room(struct sandbox *sandbox);

/* The one kind of userdata that can be packed. It holds an id. */
struct handle_kind {
    const char *name; /* Of its metatable. */
    void (*push)(lua_State *lua, void *context, uint64_t id);
    void *context;
};

/* Writes a value and the tables that it leads to, as bytes that are the same in every state. An
 * entry that cannot be written is left out, and so is a metatable: then this returns what such a
 * thing was, and otherwise NULL. The work is bounded by the writer, which fails if it is too
 * small. Neither this nor the next runs a metamethod, or raises on the workbench. */
const char *sandbox_pack(lua_State *lua, int index, const char *handle_name, struct writer *out);

/* Pushes a copy of what was packed, in any state. */
void sandbox_unpack(lua_State *lua, struct reader *in, const struct handle_kind *handles);

/* Of the last failure: one line of printable UTF-8, "FILE:LINE: cause". */
const char *sandbox_error(const struct sandbox *sandbox);

size_t sandbox_bytes(const struct sandbox *sandbox);
