/* The input is lua_dump()'s own output, so it is trusted. */
#include "core/script/sandbox/bytecode.h"

#include <string.h>

#include "core/base/check.h"
#include "core/script/sandbox/budget.h"

_Static_assert(LUA_VERSION_NUM == 504, "Every version of Lua has a bytecode of its own");

enum {
    HEADER_BYTES = 16 + sizeof(lua_Integer) + sizeof(lua_Number),
    NESTING_MAX = 200, /* The parser's limit. */
    OP_SETUPVAL = 10,
};

struct dump {
    ARRAY(uint8_t) bytes;
    size_t at;
};

struct capture {
    uint8_t is_local; /* Of the enclosing function. Otherwise it is one of that one's captures. */
    uint8_t index, kind;
};

struct function {
    size_t first_line;
    const uint8_t *code;
    size_t instructions;
    const struct capture *captures;
    size_t children_left;
};

static int write_dump(lua_State *lua, const void *bytes, size_t size, void *context)
{
    (void)lua;
    struct dump *dump = context;
    size_t count = dump->bytes.count;
    dump->bytes.items = memory_grow(dump->bytes.items, &dump->bytes.capacity, count + size, 1);
    memcpy(dump->bytes.items + count, bytes, size);
    dump->bytes.count += (uint32_t)size;
    return 0;
}

static const uint8_t *take(struct dump *dump, size_t size)
{
    CHECK(size <= dump->bytes.count - dump->at);
    dump->at += size;
    return dump->bytes.items + dump->at - size;
}

static size_t take_number(struct dump *dump)
{
    for (size_t number = 0;;) {
        uint8_t byte = *take(dump, 1);
        number = number << 7 | (byte & 0x7f);
        if (byte & 0x80) return number;
    }
}

static void skip_string(struct dump *dump)
{
    size_t size = take_number(dump);
    if (size > 0) take(dump, size - 1);
}

/* Reads what comes before a function's children. */
static struct function take_head(struct dump *dump)
{
    struct function function;
    skip_string(dump); /* The source. */
    function.first_line = take_number(dump);
    take_number(dump); /* The last line. */
    take(dump, 3);     /* The parameters and the frame's size. */
    function.instructions = take_number(dump);
    function.code = take(dump, function.instructions * sizeof(uint32_t));
    for (size_t constants = take_number(dump); constants > 0; constants--) {
        int type = *take(dump, 1) & 0x0f;
        if (type == LUA_TNUMBER) take(dump, sizeof(lua_Number));
        if (type == LUA_TSTRING) skip_string(dump);
    }
    size_t captures = take_number(dump);
    function.captures = (const struct capture *)take(dump, captures * sizeof(struct capture));
    function.children_left = take_number(dump);
    return function;
}

/* Reads what comes after them, and returns the line of one instruction. */
static int take_tail(struct dump *dump, const struct function *function, size_t instruction)
{
    size_t count = take_number(dump), from = 0;
    const uint8_t *steps = take(dump, count);
    int line = (int)function->first_line;
    for (size_t marks = take_number(dump); marks > 0; marks--) {
        size_t marked = take_number(dump), marked_line = take_number(dump);
        if (marked > instruction) continue;
        from = marked + 1;
        line = (int)marked_line;
    }
    for (; from <= instruction && from < count; from++) line += (int8_t)steps[from];

    for (size_t locals = take_number(dump); locals > 0; locals--) {
        skip_string(dump);
        take_number(dump);
        take_number(dump);
    }
    for (size_t names = take_number(dump); names > 0; names--) skip_string(dump);
    return line;
}

/* Which upvalue of the outermost function the instruction sets, from 1, or 0 if none. */
static int upvalue_set_by(const struct function *nest, size_t depth, size_t instruction)
{
    uint32_t word;
    memcpy(&word, nest[depth].code + instruction * sizeof word, sizeof word);
    if ((word & 0x7f) != OP_SETUPVAL) return 0;
    uint8_t index = (uint8_t)(word >> 16);
    for (; depth > 0; depth--) {
        if (nest[depth].captures[index].is_local) return 0;
        index = nest[depth].captures[index].index;
    }
    return index + 1;
}

static bool search(struct dump *dump, struct assignment *found)
{
    struct function nest[NESTING_MAX];
    take(dump, HEADER_BYTES);
    nest[0] = take_head(dump);
    for (size_t depth = 0;;) {
        struct function *function = &nest[depth];
        if (function->children_left > 0) {
            function->children_left--;
            CHECK(depth + 1 < NESTING_MAX);
            nest[++depth] = take_head(dump);
            continue;
        }
        for (size_t i = 0; i < function->instructions; i++) {
            found->upvalue = upvalue_set_by(nest, depth, i);
            if (!found->upvalue) continue;
            found->line = take_tail(dump, function, i);
            return true;
        }
        if (depth-- == 0) return false;
        take_tail(dump, function, 0);
    }
}

bool bytecode_find_assignment(lua_State *lua, struct assignment *found)
{
    struct dump dump = {0};
    CHECK(lua_dump(lua, write_dump, &dump, false) == 0);
    bool assigns = search(&dump, found);
    free(dump.bytes.items);
    sandbox_charge(lua, dump.bytes.count / BYTES_PER_INSTRUCTION);
    return assigns;
}
