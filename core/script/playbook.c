/* What an instance keeps for its scripts: its group's variables, and timers. */
#include "core/script/host.h"

enum { READ_RETRY_MS = 1000 };

struct script_timer {
    struct timer timer;
    struct list in_instance;
    struct instance *instance;
    int function;
};

static void variables_read(struct realm *realm, struct store_request *request)
{
    struct playbook *playbook = request->owner;
    if (!playbook) return;
    playbook->read = NULL;
    playbook->ready = request->status == STORE_OK;
    playbook->next_read_ms = realm->now.ms + READ_RETRY_MS;
    if (!playbook->ready) {
        realm_log(realm, LOG_ERROR, "cannot read the variables of \"%s\": %s",
                  playbook->variables.place.label, store_status_name(request->status));
        return;
    }
    for (uint32_t i = 0; i < request->rows.count; i++)
        variables_load(&playbook->variables, &request->rows.items[i]);
    for (uint32_t i = 0; i < request->damaged.count; i++)
        variables_load_damaged(&playbook->variables, &request->damaged.items[i]);
}

bool playbook_ready(struct realm *realm, struct instance *instance)
{
    _Static_assert(VARIABLES_MAX + DEAL_VARIABLES_MAX <= STORE_SCAN_ROWS_MAX,
                   "one scan reads them all");
    struct playbook *playbook = &instance->first_floor->scripts;
    if (playbook->ready || playbook->read || realm->now.ms < playbook->next_read_ms)
        return playbook->ready;
    playbook->read = store_scan(key_variables_of(&playbook->variables.place), STORE_SCAN_ROWS_MAX);
    realm_store(realm, playbook->read, variables_read, playbook);
    return false;
}

void playbook_init(struct realm *realm, struct instance *instance, const struct seat *seat)
{
    struct playbook *playbook = &instance->scripts;
    list_init(&playbook->timers);
    list_init(&playbook->timers_waiting);
    playbook->variables.place = instance->ground;
    TEXT_COPY(playbook->variables.place.label, seat->group->label);
    playbook->ready = seat->blank;
    if (realm->scripts) playbook_ready(realm, instance);
}

/* Returns its reference. */
static int timer_free(struct script_timer *timer)
{
    int function = timer->function;
    timer_cancel(&timer->timer);
    list_remove(&timer->in_instance);
    free(timer);
    return function;
}

static void timer_fired(void *context, struct timer *fired)
{
    struct script_timer *timer = CONTAINER_OF(fired, struct script_timer, timer);
    struct instance *instance = timer->instance;
    if (instance->players.count == 0)
        list_append(&instance->scripts.timers_waiting, &fired->link);
    else
        scripts_queue(context, instance,
                      (struct notice){.hook = HOOK_TIMER, .function = timer_free(timer)});
}

void playbook_start(struct realm *realm, struct instance *instance)
{
    struct playbook *playbook = &instance->scripts;
    if (!playbook->started)
        scripts_notify(realm, instance, HOOK_INSTANCE_START, instance->map->label, NULL, NULL);
    playbook->started = true;
    playbook->runs_while_empty = 0;
    for (struct list *link; (link = list_pop(&playbook->timers_waiting));)
        realm_arm(realm, CONTAINER_OF(link, struct timer, link), 0, timer_fired);
}

void playbook_add_timer(struct realm *realm, struct instance *instance, uint64_t delay_ms,
                        int function)
{
    struct script_timer *timer = NEW(struct script_timer);
    timer->instance = instance;
    timer->function = function;
    list_append(&instance->scripts.timers, &timer->in_instance);
    instance->scripts.timer_count++;
    realm_arm(realm, &timer->timer, delay_ms, timer_fired);
}

void playbook_free(struct realm *realm, struct instance *instance)
{
    struct playbook *playbook = &instance->scripts;
    LIST_EACH_SAFE (link, &playbook->timers) {
        int function = timer_free(CONTAINER_OF(link, struct script_timer, in_instance));
        scripts_unref(realm->scripts, &function);
    }
    for (uint32_t i = playbook->delivered; i < playbook->queue.count; i++)
        scripts_unref(realm->scripts, &playbook->queue.items[i].function);
    free(playbook->queue.items);
    scripts_unref(realm->scripts, &playbook->state);
    variables_clear(&playbook->variables);
}
