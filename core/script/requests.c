/* What a player asks of the scripts, which answer at once. */
#include "core/script/host.h"

enum { CHOICE_CLOSE = 255 };

bool scripts_handle(const struct realm *realm, enum hook hook, const char *subject)
{
    return scripts_listen(realm, hook) && handlers_find(&realm->scripts->handlers, hook, subject);
}

/* Scripts hear of things in the order that they happened, so what is queued goes first. */
static bool catch_up(struct realm *realm, struct instance *instance)
{
    instance_settle(realm, instance);
    return playbook_ready(realm, instance) && !instance->scripts.behind &&
           queue_has_allowance(realm, instance);
}

static enum result ask_veto(struct realm *realm, const struct player *player, struct call call)
{
    if (!scripts_listen(realm, call.notice.hook)) return RESULT_OK;
    call.instance = player->unit.instance;
    call.notice.first = player->unit.entity.id;
    if (!catch_up(realm, call.instance)) return RESULT_BUSY;
    enum result result = calls_veto(realm, &call);
    instance_settle(realm, call.instance);
    return result;
}

enum result scripts_allow(struct realm *realm, struct player *player, enum hook hook,
                          const char *subject, uint64_t target)
{
    return ask_veto(realm, player,
                    (struct call){.notice = {.hook = hook, .subject = subject, .second = target}});
}

enum result scripts_filter(struct realm *realm, struct player *player, enum channel channel,
                           char line[CHAT_BYTES_MAX + 1])
{
    struct notice notice = {.hook = HOOK_CHAT, .subject = channel_name(channel)};
    return ask_veto(realm, player, (struct call){.notice = notice, .line = line});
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
    enum result result = calls_run(realm, function, &call);
    instance_settle(realm, call.instance);
    return result;
}

static enum result check_speaker(const struct realm *realm, const struct player *player,
                                 uint64_t id)
{
    const struct unit *speaker = instance_unit(player->unit.instance, id);
    if (!speaker || speaker->entity.kind != ENTITY_CREATURE || unit_dead(speaker))
        return RESULT_NOT_FOUND;
    bool near =
        position_within(player->unit.entity.at, speaker->entity.at, realm->world->reach_units);
    return near ? RESULT_OK : RESULT_TOO_FAR;
}

static enum result check_menu(const struct realm *realm, const struct player *player)
{
    return player->menu->speaker ? check_speaker(realm, player, player->menu->speaker) : RESULT_OK;
}

bool scripts_menu_binds(const struct realm *realm, const struct player *player)
{
    return player->menu && check_menu(realm, player) == RESULT_OK;
}

enum result scripts_interact(struct realm *realm, struct player *player,
                             const struct request *request)
{
    uint64_t id = request->target;
    bool is_free = may_ask(realm, player);
    enum result result = check_speaker(realm, player, id);
    if (result != RESULT_OK) return result;
    const struct entity *speaker = grid_find(&player->unit.instance->grid, id);
    if (speaker->reflected) return RESULT_TOO_FAR;
    if (!is_free) return RESULT_BUSY;
    struct notice notice = {.hook = HOOK_INTERACT,
                            .subject = speaker->type,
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
    enum result result = check_menu(realm, player);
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
