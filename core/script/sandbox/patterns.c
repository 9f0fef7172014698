/* string.find, match, gmatch and gsub. */
#include <string.h>

#include "core/base/check.h"
#include "core/script/sandbox/budget.h"
#include "core/script/sandbox/freeze.h"
#include "core/script/sandbox/library.h"
#include "core/script/sandbox/matcher.h"

enum { SUBJECT = 1, PATTERN, REPLACEMENT };

struct search {
    struct matcher matcher;
    bool anchored;
    size_t from;             /* Where the next try starts. Past the end, there is none. */
    const char *start, *end; /* Of the last match. */
};

static void search_begin(lua_State *lua, struct search *search, int subject, int pattern)
{
    size_t size;
    struct matcher *matcher = &search->matcher;
    matcher->lua = lua;
    matcher->subject = luaL_checklstring(lua, subject, &size);
    matcher->subject_end = matcher->subject + size;
    matcher->pattern = luaL_checklstring(lua, pattern, &size);
    matcher->pattern_end = matcher->pattern + size;
    matcher->count = 0;
    search->anchored = false;
    search->from = 0;
    search->start = search->end = NULL;
}

static void take_anchor(struct search *search)
{
    search->anchored = *search->matcher.pattern == '^';
    search->matcher.pattern += search->anchored;
}

/* From the optional third argument, which counts from 1, or back from the end. */
static size_t first_offset(lua_State *lua)
{
    lua_Integer first = luaL_optinteger(lua, 3, 1), size = (lua_Integer)lua_rawlen(lua, SUBJECT);
    return (size_t)(first >= 0 ? MAX(first - 1, 0) : MAX(size + first, 0));
}

/* An empty match where the last one ended does not count. */
static bool search_next(struct search *search)
{
    struct matcher *matcher = &search->matcher;
    size_t size = (size_t)(matcher->subject_end - matcher->subject);
    while (search->from <= size) {
        const char *start = matcher->subject + search->from, *end = matcher_match(matcher, start);
        bool found = end && end != search->end;
        search->from = search->anchored ? SIZE_MAX
                       : found          ? (size_t)(end - matcher->subject)
                                        : search->from + 1;
        if (!found) continue;
        search->start = start;
        search->end = end;
        return true;
    }
    return false;
}

static bool search_plain(struct search *search)
{
    const struct matcher *matcher = &search->matcher;
    size_t size = (size_t)(matcher->subject_end - matcher->subject);
    size_t wanted = (size_t)(matcher->pattern_end - matcher->pattern);
    if (wanted > size || search->from > size - wanted) return false;

    const char *at = matcher->subject + search->from, *end = matcher->subject_end - wanted + 1;
    for (; at < end; at++) {
        const char *hit = wanted ? memchr(at, *matcher->pattern, (size_t)(end - at)) : at;
        size_t read = (size_t)((hit ? hit : end) - at) + wanted;
        sandbox_charge(matcher->lua, 1 + read / (4 * (size_t)BYTES_PER_INSTRUCTION));
        if (!hit) return false;
        at = search->start = hit;
        search->end = hit + wanted;
        if (memcmp(hit, matcher->pattern, wanted) == 0) return true;
    }
    return false;
}

static bool is_plain(const struct matcher *matcher)
{
    static const char specials[] = "^$*+?.([%-";
    sandbox_charge(matcher->lua, (size_t)(matcher->pattern_end - matcher->pattern) / 2);
    for (const char *at = matcher->pattern; at < matcher->pattern_end; at++)
        if (memchr(specials, *at, sizeof specials - 1)) return false;
    return true;
}

/* A pattern with no captures has the whole match as its first. */
static void push_capture(const struct search *search, int index)
{
    const struct matcher *matcher = &search->matcher;
    struct matcher_capture capture = {search->start, search->end};
    if (index < matcher->count) {
        if (matcher->open >> index & 1) luaL_error(matcher->lua, "unfinished capture");
        capture = matcher->captures[index];
    } else if (index > 0) {
        luaL_error(matcher->lua, "invalid capture index %%%d", index + 1);
    }
    if (capture.end)
        lua_pushlstring(matcher->lua, capture.start, (size_t)(capture.end - capture.start));
    else
        lua_pushinteger(matcher->lua, capture.start - matcher->subject + 1);
}

static int push_captures(const struct search *search, int at_least)
{
    int count = MAX(search->matcher.count, at_least);
    luaL_checkstack(search->matcher.lua, count, "too many captures");
    for (int i = 0; i < count; i++) push_capture(search, i);
    return count;
}

static int push_failure(lua_State *lua)
{
    lua_pushnil(lua);
    return 1;
}

static int find(lua_State *lua)
{
    struct search search;
    search_begin(lua, &search, SUBJECT, PATTERN);
    search.from = first_offset(lua);
    bool plain = lua_toboolean(lua, 4) || is_plain(&search.matcher);
    if (!plain) take_anchor(&search);
    if (!(plain ? search_plain(&search) : search_next(&search))) return push_failure(lua);
    lua_pushinteger(lua, search.start - search.matcher.subject + 1);
    lua_pushinteger(lua, search.end - search.matcher.subject);
    return 2 + push_captures(&search, 0);
}

static int match(lua_State *lua)
{
    struct search search;
    search_begin(lua, &search, SUBJECT, PATTERN);
    search.from = first_offset(lua);
    take_anchor(&search);
    return search_next(&search) ? push_captures(&search, 1) : push_failure(lua);
}

/* The third upvalue of gmatch's iterator, after the subject and the pattern. */
struct progress {
    size_t from;
    const char *end;
    bool made_while_loading;
};

static int gmatch_step(lua_State *lua)
{
    struct progress *progress = lua_touserdata(lua, lua_upvalueindex(3));
    freeze_check_iterator(lua, progress->made_while_loading);
    struct search search;
    search_begin(lua, &search, lua_upvalueindex(SUBJECT), lua_upvalueindex(PATTERN));
    search.from = progress->from;
    search.end = progress->end;
    bool found = search_next(&search);
    progress->from = search.from;
    progress->end = search.end;
    return found ? push_captures(&search, 1) : 0;
}

static int gmatch(lua_State *lua)
{
    luaL_checkstring(lua, SUBJECT);
    luaL_checkstring(lua, PATTERN);
    struct progress progress = {first_offset(lua), NULL, sandbox_loading(lua)};
    lua_settop(lua, PATTERN);
    *(struct progress *)lua_newuserdatauv(lua, sizeof progress, 0) = progress;
    lua_pushcclosure(lua, gmatch_step, 3);
    return 1;
}

static void add_template(const struct search *search, luaL_Buffer *out)
{
    lua_State *lua = search->matcher.lua;
    size_t size;
    const char *template = lua_tolstring(lua, REPLACEMENT, &size);
    sandbox_charge(lua, size);
    for (size_t i = 0; i < size; i++) {
        if (template[i] != '%' || template[++i] == '%') {
            luaL_addchar(out, template[i]);
        } else if (template[i] == '0') {
            luaL_addlstring(out, search->start, (size_t)(search->end - search->start));
        } else if (template[i] >= '1' && template[i] <= '9') {
            push_capture(search, template[i] - '1');
            luaL_addvalue(out);
        } else {
            luaL_error(lua, "invalid use of '%%' in replacement string");
        }
        budget_check_string(lua, luaL_bufflen(out));
    }
}

static void add_lookup(const struct search *search, luaL_Buffer *out)
{
    lua_State *lua = search->matcher.lua;
    if (lua_isfunction(lua, REPLACEMENT)) {
        lua_pushvalue(lua, REPLACEMENT);
        lua_call(lua, push_captures(search, 1), 1);
    } else {
        push_capture(search, 0);
        lua_gettable(lua, REPLACEMENT);
    }
    if (lua_isstring(lua, -1)) {
        luaL_addvalue(out);
    } else if (lua_toboolean(lua, -1)) {
        luaL_error(lua, "invalid replacement value (a %s)", luaL_typename(lua, -1));
    } else {
        lua_pop(lua, 1);
        luaL_addlstring(out, search->start, (size_t)(search->end - search->start));
    }
    budget_check_string(lua, luaL_bufflen(out));
}

static int gsub(lua_State *lua)
{
    struct search search;
    search_begin(lua, &search, SUBJECT, PATTERN);
    take_anchor(&search);
    lua_Integer most = luaL_optinteger(lua, 4, LUA_MAXINTEGER), count = 0;
    bool template = lua_isstring(lua, REPLACEMENT);
    luaL_argexpected(lua,
                     template || lua_isfunction(lua, REPLACEMENT) || lua_istable(lua, REPLACEMENT),
                     REPLACEMENT, "string/function/table");

    luaL_Buffer out;
    luaL_buffinit(lua, &out);
    const char *copied = search.matcher.subject;
    for (; count < most && search_next(&search); count++) {
        luaL_addlstring(&out, copied, (size_t)(search.start - copied));
        (template ? add_template : add_lookup)(&search, &out);
        copied = search.end;
    }
    luaL_addlstring(&out, copied, (size_t)(search.matcher.subject_end - copied));
    luaL_pushresult(&out);
    lua_pushinteger(lua, count);
    return 2;
}

void library_open_patterns(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"find", find}, {"match", match}, {"gmatch", gmatch}, {"gsub", gsub}, {NULL, NULL},
    };
    luaL_setfuncs(lua, functions, 0);
}
