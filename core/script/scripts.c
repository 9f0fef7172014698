/* Loading, and the life of the state. */
#include <string.h>

#include "core/script/api.h"

enum { LOG_LINES_PER_S_MAX = 20 };

void scripts_log(struct scripts *scripts, enum log_level level, const char *line)
{
    struct realm *realm = scripts->realm;
    if (!realm) return;
    struct log_quota *quota = level == LOG_ERROR ? &scripts->errors : &scripts->prints;
    if (quota->second != realm->now.ms / 1000) *quota = (struct log_quota){realm->now.ms / 1000, 0};
    if (quota->lines > LOG_LINES_PER_S_MAX) return;
    bool too_many = quota->lines++ == LOG_LINES_PER_S_MAX;
    realm_log(realm, level, "%s",
              too_many ? "more lines from scripts are left out this second" : line);
}

/* Every shard loads the same files, so one speaks for all. */
static void print(void *context, const char *line)
{
    struct scripts *scripts = context;
    if (!scripts->loading || (scripts->realm && scripts->realm->shard == 0))
        scripts_log(scripts, LOG_INFO, line);
}

static struct scripts *scripts_new(const struct world *world, const struct settings *settings)
{
    struct scripts *scripts = NEW(struct scripts);
    scripts->world = world;
    scripts->sandbox = sandbox_new(&(struct sandbox_options){
        .call_instructions = settings->script_instructions,
        .call_bytes = (size_t)settings->script_call_kib << 10,
        .total_bytes = (size_t)settings->script_memory_mib << 20,
        .context = scripts,
        .print = print,
        .returned = api_take_rewrite,
    });
    return scripts;
}

void scripts_free(struct scripts *scripts)
{
    if (!scripts) return;
    handlers_free(scripts, &scripts->handlers);
    sandbox_free(scripts->sandbox);
    free(scripts->sighted.items);
    free(scripts);
}

size_t scripts_bytes(const struct scripts *scripts)
{
    return scripts ? sandbox_bytes(scripts->sandbox) : 0;
}

void scripts_unref(struct scripts *scripts, int *reference)
{
    if (*reference) sandbox_unref(scripts->sandbox, *reference);
    *reference = 0;
}

static bool load(struct scripts *scripts, const struct sources *sources)
{
    struct handlers fresh = {0};
    scripts->loading = &fresh;
    bool loaded = sandbox_load(scripts->sandbox, sources, api_install);
    scripts->loading = NULL;
    handlers_free(scripts, loaded ? &scripts->handlers : &fresh);
    if (loaded) scripts->handlers = fresh;
    return loaded;
}

bool scripts_check(const struct world *world, const struct settings *settings,
                   const struct sources *sources,
                   void (*report)(void *context, const char *problem), void *context)
{
    struct scripts *scripts = scripts_new(world, settings);
    bool sound = true;
    for (uint32_t i = 0; i < sources->files.count; i++) {
        if (sandbox_compiles(scripts->sandbox, sources->files.items[i])) continue;
        report(context, sandbox_error(scripts->sandbox));
        sound = false;
    }
    bool loaded = sound && load(scripts, sources);
    if (sound && !loaded) report(context, sandbox_error(scripts->sandbox));
    scripts_free(scripts);
    return loaded;
}

/* Instances that began without scripts have not read their variables. */
static void scripts_start(struct realm *realm)
{
    realm->scripts = scripts_new(realm->world, realm->settings);
    realm->scripts->realm = realm;
    realm->scripts->versions =
        (struct version_clock){.shard = realm->shard, .shards = realm->shards};
    lua_State *lua = sandbox_workbench(realm->scripts->sandbox);
    lua_pushcfunction(lua, orders_call_method);
    realm->scripts->call_method = luaL_ref(lua, LUA_REGISTRYINDEX);
    struct instance *instance;
    TABLE_EACH (instance, &realm->sites.by_id) playbook_ready(realm, instance);
}

bool scripts_load(struct realm *realm, const struct sources *sources)
{
    if (!realm->scripts) scripts_start(realm);
    struct scripts *scripts = realm->scripts;
    if (!load(scripts, sources)) {
        realm->stats.script_errors++;
        realm_log(realm, LOG_ERROR, "the scripts did not load: %s",
                  sandbox_error(scripts->sandbox));
        return false;
    }
    realm->hooks = scripts->handlers.hooks;
    realm->stats.script_loads++;
    return true;
}
