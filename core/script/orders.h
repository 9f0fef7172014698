/* Signals, and calls of a method of an entity that another zone owns. Both are *orders*: a name and
 * a packed value, which follow the entity to its owner and wait there as a notice. So does any
 * notice that was still waiting when its entity crossed.
 *
 * An order takes its depth along, so a chain of handlers ends across borders as it does within. */
#pragma once

#include "core/script/host.h"

enum { ORDER_VALUE_BYTES_MAX = 4000 };

struct order {
    char name[LABEL_BYTES_MAX + 1]; /* The signal's kind, the method, or the notice's subject. */
    uint32_t size;
    uint8_t value[]; /* The signal's data, or a list of the arguments. */
};

/* For a method that has checked its arguments, the first `count` with the entity. If that is
 * remote, has its owner repeat the call, and returns true. */
bool orders_forward(lua_State *lua, const char *method, int count);

/* entity:signal() */
int orders_signal(lua_State *lua);

/* The function that HOOK_ORDER calls, with the entity and the arguments. */
int orders_call_method(lua_State *lua);

/* Pushes a copy of the running call's order's value. */
void orders_push_value(lua_State *lua);

/* Sends a notice after its entity, which is now that reflection. */
void orders_pass_on(struct realm *realm, struct entity *reflection, const struct notice *notice);
