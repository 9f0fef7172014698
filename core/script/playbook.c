/* The life of what an instance keeps for its scripts, and their timers. */
#include "core/script/host.h"

struct script_timer {
    struct timer timer;
    struct list in_instance;
    struct instance *instance;
    int function;
};

void playbook_init(struct realm *realm, struct instance *instance, const struct seat *seat)
{
    struct playbook *playbook = &instance->scripts;
    list_init(&playbook->timers);
    list_init(&playbook->timers_waiting);
    playbook->variables.place = instance->ground;
    TEXT_COPY(playbook->variables.place.label, seat->group->label);
    /* Another shard may have had zones of the map for a while. */
    playbook->ready = seat->blank && cut_zones(instance->map->cut) == 0;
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
    if (instance_deserted(instance))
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
        queue_release(realm, playbook, &playbook->queue.items[i]);
    free(playbook->queue.items);
    scripts_unref(realm->scripts, &playbook->state);
    timer_cancel(&playbook->reread);
    variables_clear(&playbook->variables);
}
