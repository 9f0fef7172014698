#include "core/base/timer.h"

void wheel_init(struct wheel *wheel, uint64_t now_ms)
{
    wheel->slice = now_ms / SLICE_MS;
    list_init(&wheel->due);
    for (size_t i = 0; i < WHEEL_SLOTS; i++) list_init(&wheel->slots[i]);
}

void wheel_arm(struct wheel *wheel, struct timer *timer, uint64_t due_ms)
{
    uint64_t slice = (due_ms + SLICE_MS - 1) / SLICE_MS;
    timer_cancel(timer);
    timer->due_ms = due_ms;
    list_append(slice <= wheel->slice ? &wheel->due : &wheel->slots[slice % WHEEL_SLOTS],
                &timer->link);
}

/* A slot also holds the timers of later laps, which stay. */
static void collect(struct wheel *wheel, struct list *slot, uint64_t now_ms)
{
    LIST_EACH_SAFE (link, slot) {
        if (CONTAINER_OF(link, struct timer, link)->due_ms > now_ms) continue;
        list_remove(link);
        list_append(&wheel->due, link);
    }
}

bool wheel_fire(struct wheel *wheel, uint64_t now_ms, void *context)
{
    uint64_t slice = now_ms / SLICE_MS;
    if (slice > wheel->slice + WHEEL_SLOTS) wheel->slice = slice - WHEEL_SLOTS;
    while (wheel->slice < slice)
        collect(wheel, &wheel->slots[++wheel->slice % WHEEL_SLOTS], slice * SLICE_MS);

    struct list *link = list_pop(&wheel->due);
    if (!link) return false;
    struct timer *timer = CONTAINER_OF(link, struct timer, link);
    timer->fire(context, timer);
    return true;
}

uint64_t wheel_next_ms(const struct wheel *wheel)
{
    if (!list_empty(&wheel->due)) return wheel->slice * SLICE_MS;
    uint64_t slice = wheel->slice + 1;
    while (slice < wheel->slice + WHEEL_SLOTS && list_empty(&wheel->slots[slice % WHEEL_SLOTS]))
        slice++;
    return slice * SLICE_MS;
}
