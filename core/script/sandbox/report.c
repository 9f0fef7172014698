#include "core/script/sandbox/report.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

enum {
    FRAMES_MAX = 256, /* Lua nests at most 200 C calls, so a script's frame is among these. */
    PATH_BYTES_MAX = 160,
    SHORT_PATH_BYTES = LUA_IDSIZE - sizeof "...", /* What Lua keeps of a path that is too long. */
};

struct place {
    const char *file;
    int line;
};

static bool printable(utf8proc_int32_t point)
{
    utf8proc_category_t category = utf8proc_category(point);
    return category != UTF8PROC_CATEGORY_CC && category != UTF8PROC_CATEGORY_CF &&
           category != UTF8PROC_CATEGORY_ZL && category != UTF8PROC_CATEGORY_ZP;
}

/* Writes at most `room` bytes and a terminator, and returns the terminator's address. */
static char *append(char *out, size_t room, const char *text, size_t size)
{
    const char *full = out + room - strlen("...");
    for (size_t at = 0; at < size;) {
        utf8proc_int32_t point;
        utf8proc_ssize_t read =
            utf8proc_iterate((const uint8_t *)text + at, (utf8proc_ssize_t)(size - at), &point);
        bool keep = read > 0 && printable(point);
        size_t width = keep ? (size_t)read : 1;
        if (out + width > full) return (char *)memcpy(out, "...", sizeof "...") + strlen("...");
        memcpy(out, keep ? text + at : point >= '\t' && point <= '\r' ? " " : "?", width);
        out += width;
        at += read > 0 ? (size_t)read : 1;
    }
    *out = '\0';
    return out;
}

static void compose(char *out, struct place place, const char *text, size_t size)
{
    char *end = append(out, PATH_BYTES_MAX, place.file, strlen(place.file));
    end += snprintf(end, sizeof ":-2147483648: ", ":%d: ", place.line);
    append(end, SANDBOX_ERROR_BYTES_MAX - (size_t)(end - out), text, size);
}

/* Finds the first frame of a script from `*level` outwards, and steps past it. */
static bool next_frame(lua_State *lua, int *level, struct place *place)
{
    lua_Debug frame;
    while (*level < FRAMES_MAX && lua_getstack(lua, (*level)++, &frame)) {
        lua_getinfo(lua, "Sl", &frame);
        if (frame.currentline <= 0) continue;
        *place = (struct place){frame.source + 1, frame.currentline};
        return true;
    }
    return false;
}

/* With no script on the stack, it is the start of the file or function that was to run. */
static struct place innermost(lua_State *lua)
{
    struct sandbox *sandbox = sandbox_of(lua);
    struct place place = {sandbox->file ? sandbox->file : "scripts", 1};
    int level = 0;
    if (next_frame(lua, &level, &place) || sandbox->sources) return place;

    lua_Debug function;
    lua_rawgeti(sandbox->main, LUA_REGISTRYINDEX, sandbox->ref);
    if (!lua_isfunction(sandbox->main, -1)) {
        lua_pop(sandbox->main, 1);
        return place;
    }
    lua_getinfo(sandbox->main, ">S", &function);
    return function.linedefined > 0 ? (struct place){function.source + 1, function.linedefined}
                                    : place;
}

/* If the text starts with Lua's own mention of a line of `file`, takes that off it. */
static bool take_place(const char **text, const char *file, struct place *place)
{
    const char *at = *text, *name = file;
    size_t size = strlen(file);
    if (size >= LUA_IDSIZE && strncmp(at, "...", strlen("...")) == 0) {
        at += strlen("...");
        name += size - SHORT_PATH_BYTES;
        size = SHORT_PATH_BYTES;
    }
    if (strncmp(at, name, size) != 0 || at[size] != ':') return false;
    at += size + 1;

    size_t digits = strspn(at, "0123456789");
    if (digits == 0 || digits > 9 || strncmp(at + digits, ": ", 2) != 0) return false;
    *place = (struct place){file, 0};
    for (size_t i = 0; i < digits; i++) place->line = place->line * 10 + (at[i] - '0');
    *text = at + digits + 2;
    return true;
}

static void report_message(lua_State *lua, const char *message, size_t size)
{
    struct sandbox *sandbox = sandbox_of(lua);
    struct place place = innermost(lua), frame;
    const char *text = message;
    bool placed = sandbox->file && take_place(&text, sandbox->file, &place);
    for (int level = 0; !placed && next_frame(lua, &level, &frame);)
        placed = take_place(&text, frame.file, &place);
    compose(sandbox->error, place, text, size - (size_t)(text - message));
}

void report_here(lua_State *lua, const char *text, size_t size, char *out)
{
    compose(out, innermost(lua), text, size);
}

void report_at(struct sandbox *sandbox, const char *file, int line, const char *text)
{
    if (!sandbox->reported) compose(sandbox->error, (struct place){file, line}, text, strlen(text));
    sandbox->reported = true;
}

void report_failure(lua_State *lua)
{
    struct sandbox *sandbox = sandbox_of(lua);
    if (sandbox->reported) return;
    sandbox->reported = true;

    char text[64];
    const char *cause = sandbox->budget.stop;
    if (!cause && lua_type(lua, -1) == LUA_TSTRING) {
        report_message(lua, lua_tostring(lua, -1), lua_rawlen(lua, -1));
        return;
    }
    if (!cause) {
        if (lua_type(lua, -1) == LUA_TNUMBER)
            snprintf(text, sizeof text, "error %.14g", lua_tonumber(lua, -1));
        else
            snprintf(text, sizeof text, "error with a %s value for a message",
                     luaL_typename(lua, -1));
        cause = text;
    }
    report_here(lua, cause, strlen(cause), sandbox->error);
}
