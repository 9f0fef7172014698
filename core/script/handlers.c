/* worldring.on(), and the look-up of what it registered. */
#include <string.h>
#include <xxhash.h>

#include "core/script/api.h"

enum { HANDLERS_MAX = 65536 };

static const struct {
    const char *name;
    enum subject subject;
    enum manner manner;
    const char *arguments;
} hooks[] = {
#define X(name, text, subject, manner, arguments)                                                  \
    {text, SUBJECT_##subject, MANNER_##manner, arguments},
    HOOKS(X)
#undef X
};

const char *hook_arguments(enum hook hook)
{
    if (hook < HOOK_TIMER) return hooks[hook].arguments;
    if (hook == HOOK_TIMER) return "";
    if (hook == HOOK_ORDER) return "av";
    return hook == HOOK_OUTCOME ? "r" : "a";
}

static uint64_t key_for(enum hook hook, const char *subject)
{
    return XXH3_64bits_withSeed(subject, strlen(subject), hook);
}

const struct listeners *handlers_find(const struct handlers *handlers, enum hook hook,
                                      const char *subject)
{
    return table_get(&handlers->by_subject, key_for(hook, subject));
}

static void listeners_free(struct scripts *scripts, struct listeners *listeners)
{
    for (uint32_t i = 0; i < listeners->functions.count; i++)
        scripts_unref(scripts, &listeners->functions.items[i]);
    free(listeners->functions.items);
    scripts_unref(scripts, &listeners->origin);
}

void handlers_free(struct scripts *scripts, struct handlers *handlers)
{
    struct listeners *listeners;
    TABLE_EACH (listeners, &handlers->by_subject) {
        listeners_free(scripts, listeners);
        free(listeners);
    }
    table_free(&handlers->by_subject);
    for (size_t i = 0; i < COUNT_OF(handlers->general); i++)
        listeners_free(scripts, &handlers->general[i]);
}

static enum hook check_hook(lua_State *lua, int index)
{
    const char *name = luaL_checkstring(lua, index);
    for (size_t hook = 0; hook < COUNT_OF(hooks); hook++)
        if (strcmp(hooks[hook].name, name) == 0) return (enum hook)hook;

    struct guess guess = {.given = name};
    for (size_t hook = 0; hook < COUNT_OF(hooks); hook++) api_offer(lua, &guess, hooks[hook].name);
    return (enum hook)luaL_error(lua, "there is no event '%s'%s", name, guess.hint);
}

static void check_region(lua_State *lua, const char *label)
{
    const struct world *world = api_world(lua);
    for (uint32_t i = 0; i < world->map_count; i++)
        if (regions_find(&world->maps[i].regions, label)) return;

    struct guess guess = {.given = label};
    for (uint32_t i = 0; i < world->map_count; i++) {
        const struct regions *regions = &world->maps[i].regions;
        for (uint32_t j = 0; j < regions->all.count; j++)
            if (!api_offer(lua, &guess, regions->all.items[j].label)) break;
    }
    luaL_error(lua, "no map has a region '%s'%s", label, guess.hint);
}

/* A misspelt label would otherwise be a handler that silently never runs. */
static const char *check_subject(lua_State *lua, int index, enum subject subject)
{
    const char *label = api_label(lua, index);
    switch (subject) {
    case SUBJECT_MAP: api_map(lua, index); break;
    case SUBJECT_CREATURE: api_creature_type(lua, index); break;
    case SUBJECT_SPELL: api_spell(lua, index); break;
    case SUBJECT_ITEM: api_item_type(lua, index); break;
    case SUBJECT_REGION: check_region(lua, label); break;
    case SUBJECT_CHANNEL: api_check_channel(lua, label); break;
    case SUBJECT_ANY: break;
    }
    return label;
}

static struct listeners *listeners_for(struct handlers *handlers, enum hook hook,
                                       const char *subject)
{
    if (!subject) return &handlers->general[hook];
    struct listeners *listeners = table_get(&handlers->by_subject, key_for(hook, subject));
    if (!listeners)
        table_put(&handlers->by_subject, key_for(hook, subject), listeners = NEW(struct listeners));
    return listeners;
}

/* The nearest caller that has a line: pcall() has none. */
static void push_origin(lua_State *lua)
{
    lua_Debug frame = {0};
    for (int level = 1; frame.currentline <= 0 && lua_getstack(lua, level, &frame); level++)
        lua_getinfo(lua, "Sl", &frame);
    lua_pushfstring(lua, "%s:%d", frame.source ? frame.source + 1 : "?", frame.currentline);
}

static void check_action(lua_State *lua, const struct handlers *handlers, enum hook hook,
                         const char *subject)
{
    if (!subject) {
        luaL_error(lua, "a handler of '%s' must name what it is for", hooks[hook].name);
        return;
    }
    const struct listeners *first = handlers_find(handlers, hook, subject);
    if (!first) return;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, first->origin);
    luaL_error(lua, "'%s' already has a handler of '%s', at %s", subject, hooks[hook].name,
               lua_tostring(lua, -1));
}

int handlers_register(lua_State *lua)
{
    struct handlers *handlers = api_scripts(lua)->loading;
    if (!handlers)
        return luaL_error(lua, "worldring.on works only while the scripts load, not in a handler");
    enum hook hook = check_hook(lua, 1);
    int function = lua_isfunction(lua, 2) ? 2 : 3;
    const char *subject = function == 3 ? check_subject(lua, 2, hooks[hook].subject) : NULL;
    luaL_checktype(lua, function, LUA_TFUNCTION);
    if (hooks[hook].manner == MANNER_ACTION) check_action(lua, handlers, hook, subject);
    if (handlers->count == HANDLERS_MAX)
        return luaL_error(lua, "there are over %d handlers", HANDLERS_MAX);

    sandbox_freeze_later(lua, function);
    int reference = api_reference(lua, function);
    struct listeners *listeners = listeners_for(handlers, hook, subject);
    *ARRAY_PUSH(&listeners->functions) = reference;
    handlers->hooks |= UINT64_C(1) << hook;
    handlers->count++;
    if (hooks[hook].manner == MANNER_ACTION) {
        push_origin(lua);
        listeners->origin = api_reference(lua, -1);
    }
    return 0;
}
