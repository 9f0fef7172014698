/* Runs handlers, and submits the deal of each that returns. */
#include "core/creature/creature.h"
#include "core/script/api.h"

enum { NOTICES_MAX = 1 << 17, DEPTH_MAX = 16, CHAINED_CALLS_MAX = 32, CHOICE_CLOSE = 255 };

#define RUNAWAY "an event is dropped: handlers go on causing each other's events"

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
        case 'd': lua_pushlstring(lua, (const char *)call->data.bytes, call->data.size); break;
        default:
            lua_pushboolean(lua, notice->numbers[0] == RESULT_OK);
            lua_pushstring(lua, result_name((unsigned)notice->numbers[0]));
        }
    }
    return lua_gettop(lua) - top;
}

static void drop(struct realm *realm, struct notice *notice, const char *complaint)
{
    realm->stats.script_events_dropped++;
    scripts_unref(realm->scripts, &notice->function);
    scripts_log(realm->scripts, LOG_ERROR, complaint);
}

void scripts_queue(struct realm *realm, struct instance *instance, struct notice notice)
{
    struct scripts *scripts = realm->scripts;
    if (scripts->call.instance) notice.depth = scripts->call.notice.depth + 1;

    /* Timers and deals have limits of their own. */
    if (!notice.function && instance->scripts.queue.count >= NOTICES_MAX)
        drop(realm, &notice, "an event is dropped: the instance has too many waiting for scripts");
    else if (notice.depth > DEPTH_MAX)
        drop(realm, &notice, RUNAWAY);
    else
        *ARRAY_PUSH(&instance->scripts.queue) = notice;
}

static void deal_done(struct realm *realm, struct deal *deal, enum result result)
{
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

static enum result run(struct realm *realm, int function, const struct call *request)
{
    struct scripts *scripts = realm->scripts;
    struct call *call = &scripts->call;
    CHECK(!call->instance);
    *call = *request;
    realm->stats.script_calls++;

    enum result result = RESULT_NOT_ALLOWED;
    enum verdict verdict =
        sandbox_call(scripts->sandbox, function, push_arguments, &call->instance->random);
    scripts->spent += COST_CALL + sandbox_spent(scripts->sandbox);
    if (verdict == VERDICT_DONE) {
        result = submit(realm, call);
    } else {
        if (call->deal) deal_free(call->deal);
        scripts_unref(scripts, &call->outcome);
    }
    if (verdict == VERDICT_FAILED) {
        result = RESULT_SCRIPT_FAILED;
        realm->stats.script_errors++;
        scripts_log(scripts, LOG_ERROR, sandbox_error(scripts->sandbox));
    }
    call->instance = NULL;
    return result;
}

/* Those that name the subject, and then the rest. Returns the first refusal, at which a veto stops.
 */
static enum result run_handlers(struct realm *realm, const struct call *call, bool is_veto)
{
    const struct notice *notice = &call->notice;
    const struct handlers *handlers = &realm->scripts->handlers;
    const struct listeners *lists[] = {handlers_find(handlers, notice->hook, notice->subject),
                                       &handlers->general[notice->hook]};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (uint32_t i = 0; lists[list] && i < lists[list]->functions.count; i++) {
            if (notice->first && !grid_find(&call->instance->grid, notice->first))
                return RESULT_NOT_FOUND;
            enum result result = run(realm, lists[list]->functions.items[i], call);
            if (is_veto && result != RESULT_OK && result != RESULT_PENDING) return result;
        }
    return RESULT_OK;
}

/* A limit on depth alone would let a handler that causes several events run millions of times. So
 * the events that handlers cause share one budget. */
void scripts_run_queue(struct realm *realm, struct instance *instance)
{
    struct playbook *playbook = &instance->scripts;
    if (playbook->queue.count == 0 || !playbook_ready(realm, instance)) return;
    struct scripts *scripts = realm->scripts;
    uint64_t chained = 0,
             chained_max = (uint64_t)realm->settings->script_instructions * CHAINED_CALLS_MAX;
    for (uint32_t i = 0; i < playbook->queue.count; i++) {
        uint64_t before = scripts->spent;
        struct call call = {.instance = instance, .notice = playbook->queue.items[i]};
        if (call.notice.function)
            run(realm, call.notice.function, &call);
        else if (call.notice.depth == 0 || chained < chained_max)
            run_handlers(realm, &call, false);
        else
            drop(realm, &call.notice, RUNAWAY);
        scripts_unref(scripts, &call.notice.function);
        if (call.notice.depth > 0) chained += scripts->spent - before;
    }
    playbook->queue.count = 0;
}

bool scripts_handle(const struct realm *realm, enum hook hook, const char *subject)
{
    return scripts_listen(realm, hook) && handlers_find(&realm->scripts->handlers, hook, subject);
}

/* Scripts hear of things in the order that they happened, so what is queued goes first. */
static bool catch_up(struct realm *realm, struct instance *instance)
{
    instance_settle(realm, instance);
    return playbook_ready(realm, instance);
}

enum result scripts_allow(struct realm *realm, struct player *player, enum hook hook,
                          const char *subject, uint64_t target)
{
    struct instance *instance = player->unit.instance;
    if (!scripts_listen(realm, hook)) return RESULT_OK;
    if (!catch_up(realm, instance)) return RESULT_BUSY;
    struct call call = {
        .instance = instance,
        .notice = {
            .hook = hook, .subject = subject, .first = player->unit.entity.id, .second = target}};
    enum result result = run_handlers(realm, &call, true);
    instance_settle(realm, instance);
    return result == RESULT_OK ? RESULT_OK : RESULT_NOT_ALLOWED;
}

/* One at a time, so that a handler sees all that the last one did. */
static bool may_ask(struct realm *realm, const struct player *player)
{
    return !realm->scripts || (catch_up(realm, player->unit.instance) && player->deals == 0);
}

/* `function` 0 is the handler of the notice's subject. */
static enum result act(struct realm *realm, struct player *player, uint16_t sequence, int function,
                       struct call call)
{
    struct notice *notice = &call.notice;
    if (!function && !scripts_handle(realm, notice->hook, notice->subject))
        return RESULT_NOT_ALLOWED;
    if (!function)
        function = handlers_find(&realm->scripts->handlers, notice->hook, notice->subject)
                       ->functions.items[0];
    call.instance = player->unit.instance;
    call.actor = player;
    call.sequence = sequence;
    enum result result = run(realm, function, &call);
    instance_settle(realm, call.instance);
    return result;
}

static enum result check_speaker(const struct realm *realm, const struct player *player,
                                 uint64_t id)
{
    const struct creature *creature = creature_of(grid_find(&player->unit.instance->grid, id));
    if (!creature || creature->life != LIFE_LIVING) return RESULT_NOT_FOUND;
    bool near = position_within(player->unit.entity.at, creature->unit.entity.at,
                                realm->world->reach_units);
    return near ? RESULT_OK : RESULT_TOO_FAR;
}

enum result scripts_interact(struct realm *realm, struct player *player,
                             const struct request *request)
{
    uint64_t id = request->target;
    bool is_free = may_ask(realm, player);
    enum result result = check_speaker(realm, player, id);
    if (result != RESULT_OK) return result;
    if (!is_free) return RESULT_BUSY;
    struct notice notice = {.hook = HOOK_INTERACT,
                            .subject = grid_find(&player->unit.instance->grid, id)->type,
                            .first = id,
                            .second = player->unit.entity.id,
                            .speaker = id};
    return act(realm, player, request->sequence, 0, (struct call){.notice = notice});
}

void scripts_close_menu(struct realm *realm, struct player *player)
{
    if (!player->menu) return;
    for (uint32_t i = 0; i < player->menu->count; i++)
        scripts_unref(realm->scripts, &player->menu->functions[i]);
    free(player->menu);
    player->menu = NULL;
}

enum result scripts_choose(struct realm *realm, struct player *player,
                           const struct request *request)
{
    bool is_free = may_ask(realm, player);
    struct menu *menu = player->menu;
    uint8_t choice = request->choose.choice;
    if (!menu || menu->id != request->choose.menu) return RESULT_EXPIRED;
    if (choice == CHOICE_CLOSE) {
        scripts_close_menu(realm, player);
        return RESULT_OK;
    }
    if (choice >= menu->count) return RESULT_NOT_FOUND;
    enum result result = menu->speaker ? check_speaker(realm, player, menu->speaker) : RESULT_OK;
    if (result != RESULT_OK) return result;
    if (!is_free) return RESULT_BUSY;

    struct notice notice = {
        .hook = HOOK_CHOICE, .first = player->unit.entity.id, .speaker = menu->speaker};
    int function = menu->functions[choice];
    menu->functions[choice] = 0;
    scripts_close_menu(realm, player);
    if (function)
        result = act(realm, player, request->sequence, function, (struct call){.notice = notice});
    scripts_unref(realm->scripts, &function);
    return result;
}

enum result scripts_receive(struct realm *realm, struct player *player,
                            const struct request *request)
{
    if (!may_ask(realm, player)) return RESULT_BUSY;
    struct call call = {.notice = {.hook = HOOK_MESSAGE,
                                   .subject = request->game.kind,
                                   .first = player->unit.entity.id},
                        .data = {request->game.bytes, request->game.size}};
    return act(realm, player, request->sequence, 0, call);
}

enum result scripts_use(struct realm *realm, struct player *player, const struct item *item,
                        const struct request *request)
{
    if (!may_ask(realm, player)) return RESULT_BUSY;
    struct call call = {.notice = {.hook = HOOK_ITEM_USE,
                                   .subject = item->type->label,
                                   .first = player->unit.entity.id,
                                   .second = request->use.target},
                        .data = {item->extra, item->extra_size},
                        .item = item->id};
    return act(realm, player, request->sequence, 0, call);
}
