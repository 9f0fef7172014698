/* Runs handlers, and submits the deal of each that returns. */
#include "core/script/api.h"
#include "core/zone/errand.h"

static int push_arguments(lua_State *lua)
{
    const struct call *call = api_call(lua);
    const struct notice *notice = &call->notice;
    int top = lua_gettop(lua);
    for (const char *argument = hook_arguments(notice->hook); *argument; argument++) {
        switch (*argument) {
        case 'a': api_push_entity(lua, grid_find(&call->instance->grid, notice->first)); break;
        case 'b': api_push_entity(lua, grid_find(&call->instance->grid, notice->second)); break;
        case 's': lua_pushstring(lua, notice->subject); break;
        case 'n': lua_pushinteger(lua, notice->numbers[0]); break;
        case 'm': lua_pushinteger(lua, notice->numbers[1]); break;
        case 'l': lua_pushstring(lua, call->line); break;
        case 'v': orders_push_value(lua); break;
        case 'd': lua_pushlstring(lua, (const char *)call->data.bytes, call->data.size); break;
        default:
            lua_pushboolean(lua, notice->numbers[0] == RESULT_OK);
            lua_pushstring(lua, result_name((unsigned)notice->numbers[0]));
        }
    }
    return lua_gettop(lua) - top;
}

/* A refusal may mean that this shard's copy is stale, and a write makes the others' so. */
static void share_variables(struct realm *realm, const struct deal *deal, bool stored)
{
    bool read = false, written = false;
    for (uint32_t i = 0; i < deal->variables.count; i++) {
        const struct variable_change *change = &deal->variables.items[i];
        read |= change->variables->clock != NULL;
        written |= change->variables->clock && variable_written(change);
    }
    if (stored && written) errand_variables_changed(realm, deal->instance->zone);
    if (!stored && read) playbook_doubt(realm, deal->instance);
}

static void deal_done(struct realm *realm, struct deal *deal, enum result result)
{
    if (deal->instance->zone) share_variables(realm, deal, result == RESULT_OK);
    deal->sequel.numbers[0] = (int32_t)result;
    if (deal->sequel.function) scripts_queue(realm, deal->instance, deal->sequel);
}

static enum result submit(struct realm *realm, const struct call *call)
{
    struct notice sequel = {
        .hook = HOOK_OUTCOME, .function = call->outcome, .speaker = call->notice.speaker};
    struct deal *deal = call->deal;
    enum result result = RESULT_OK;
    if (deal) {
        deal->done = deal_done;
        deal->sequel = sequel;
        deal->actor = call->actor;
        deal->sequence = call->sequence;
        if (call->actor) deal_party(deal, call->actor);
        result = deal_submit(realm, deal);
    }
    sequel.numbers[0] = (int32_t)result;
    if (result != RESULT_PENDING && sequel.function) scripts_queue(realm, call->instance, sequel);
    return result;
}

static void begin(struct realm *realm, const struct call *call)
{
    CHECK(!realm->scripts->call.instance);
    realm->scripts->call = *call;
}

static enum result invoke(struct realm *realm, int function)
{
    struct scripts *scripts = realm->scripts;
    struct instance *instance = scripts->call.instance;
    enum verdict verdict =
        sandbox_call(scripts->sandbox, function, push_arguments, &instance->random);
    queue_charge(realm, instance, COST_CALL + sandbox_spent(scripts->sandbox));
    realm->stats.script_calls++;
    if (verdict != VERDICT_FAILED) return verdict == VERDICT_DONE ? RESULT_OK : RESULT_NOT_ALLOWED;
    realm->stats.script_errors++;
    realm->stats.script_overruns += sandbox_overran(scripts->sandbox);
    scripts_log(scripts, LOG_ERROR, sandbox_error(scripts->sandbox));
    return RESULT_SCRIPT_FAILED;
}

static enum result end(struct realm *realm, enum result result)
{
    struct call *call = &realm->scripts->call;
    if (result == RESULT_OK) {
        result = submit(realm, call);
    } else {
        if (call->deal) deal_free(call->deal);
        scripts_unref(realm->scripts, &call->outcome);
    }
    call->instance = NULL;
    return result;
}

enum result calls_run(struct realm *realm, int function, const struct call *call)
{
    begin(realm, call);
    return end(realm, invoke(realm, function));
}

/* Those that name the subject, and then the rest. 0 after the last. */
static int nth_handler(const struct realm *realm, const struct listeners *named, enum hook hook,
                       uint32_t n)
{
    const struct listeners *general = &realm->scripts->handlers.general[hook];
    uint32_t named_count = named ? named->functions.count : 0;
    if (n < named_count) return named->functions.items[n];
    return n - named_count < general->functions.count ? general->functions.items[n - named_count]
                                                      : 0;
}

void calls_notify(struct realm *realm, const struct call *call)
{
    const struct notice *notice = &call->notice;
    const struct listeners *named =
        handlers_find(&realm->scripts->handlers, notice->hook, notice->subject);
    for (uint32_t n = 0;; n++) {
        int function = nth_handler(realm, named, notice->hook, n);
        if (!function || (notice->first && !grid_find(&call->instance->grid, notice->first)))
            return;
        calls_run(realm, function, call);
    }
}

enum result calls_veto(struct realm *realm, const struct call *call)
{
    const struct notice *notice = &call->notice;
    const struct listeners *named =
        handlers_find(&realm->scripts->handlers, notice->hook, notice->subject);
    enum result result = RESULT_OK;
    begin(realm, call);
    for (uint32_t n = 0; result == RESULT_OK && nth_handler(realm, named, notice->hook, n); n++)
        result = invoke(realm, nth_handler(realm, named, notice->hook, n));
    result = end(realm, result);
    return result == RESULT_OK || result == RESULT_PENDING ? RESULT_OK : RESULT_NOT_ALLOWED;
}
