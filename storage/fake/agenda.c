#include "storage/fake/agenda.h"

static bool earlier(const struct appointment *a, const struct appointment *b)
{
    return a->due_ms != b->due_ms ? a->due_ms < b->due_ms : a->sequence < b->sequence;
}

void agenda_add(struct agenda *agenda, struct appointment appointment)
{
    uint32_t at = agenda->heap.count;
    *ARRAY_PUSH(&agenda->heap) = appointment;
    struct appointment *heap = agenda->heap.items;
    for (; at > 0 && earlier(&appointment, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = appointment;
}

bool agenda_take(struct agenda *agenda, uint64_t now_ms, struct appointment *due)
{
    struct appointment *heap = agenda->heap.items;
    if (agenda->heap.count == 0 || heap[0].due_ms > now_ms) return false;
    *due = heap[0];

    uint32_t last = --agenda->heap.count, at = 0;
    for (uint32_t child = 1; child < last; at = child, child = 2 * at + 1) {
        if (child + 1 < last && earlier(&heap[child + 1], &heap[child])) child++;
        if (earlier(&heap[last], &heap[child])) break;
        heap[at] = heap[child];
    }
    heap[at] = heap[last];
    return true;
}

void agenda_free(struct agenda *agenda)
{
    for (uint32_t i = 0; i < agenda->heap.count; i++)
        store_request_free(agenda->heap.items[i].request);
    free(agenda->heap.items);
    *agenda = (struct agenda){0};
}
