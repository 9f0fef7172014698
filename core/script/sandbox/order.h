/* An order of a table's keys that is the same in every state. */
#pragma once

#include "core/script/sandbox/state.h"

enum key_rank { RANK_INTEGER, RANK_FLOAT, RANK_STRING, RANK_BOOLEAN, RANK_HANDLE };

/* Compared by rank, then number, then text. */
struct sort_key {
    uint64_t number;
    const char *text; /* A string, or the name of a handle's type. */
    uint32_t size;
    uint32_t rank : 3;
    uint32_t slot : 29; /* Where the key itself is kept. */
};

enum { SORT_SLOT_MASK = (1 << 29) - 1 };

/* Raises unless it is a number, a string, a boolean or a handle. Good while the value lives. */
struct sort_key order_key_at(lua_State *lua, int index);

/* For qsort(). */
int order_compare(const void *left, const void *right);
