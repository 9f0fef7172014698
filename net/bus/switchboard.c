#include "net/bus/switchboard.h"

#include "core/base/list.h"
#include "core/base/memory.h"
#include "core/base/random.h"

struct parcel {
    struct list in_inbox;
    uint32_t sender;
    uint64_t due_ms;
    struct datagram datagram;
};

struct jack {
    struct link link;
    struct switchboard *board;
    struct list in_board;
    struct list inbox; /* By when they are due. */
    uint32_t number, backlog, outages;
    uint32_t least_ms, most_ms;
    bool cut;
};

struct switchboard {
    struct list jacks;
    struct random random;
    uint64_t now_ms;
    uint32_t jacks_made;
    bool down;
};

static struct jack *jack_of(struct link *link)
{
    return CONTAINER_OF(link, struct jack, link);
}

static uint32_t connection(struct link *link)
{
    const struct jack *jack = jack_of(link);
    return jack->cut || jack->board->down ? 0 : jack->outages + 1;
}

static void post(const struct jack *from, struct jack *to, const struct datagram *datagram)
{
    struct switchboard *board = from->board;
    struct parcel *parcel = NEW(struct parcel);
    parcel->sender = from->number;
    parcel->datagram = *datagram;
    parcel->due_ms = board->now_ms + from->least_ms +
                     random_below(&board->random, from->most_ms - from->least_ms + 1);

    struct list *next = &to->inbox;
    for (; next->previous != &to->inbox; next = next->previous) {
        const struct parcel *ahead = CONTAINER_OF(next->previous, struct parcel, in_inbox);
        if (ahead->sender == parcel->sender) parcel->due_ms = MAX(parcel->due_ms, ahead->due_ms);
        if (ahead->due_ms <= parcel->due_ms) break;
    }
    list_append(next, &parcel->in_inbox);
    to->backlog++;
}

static bool send_to_all(struct link *link, const struct datagram *datagram)
{
    struct jack *from = jack_of(link);
    if (!connection(link)) return false;
    LIST_EACH (each, &from->board->jacks) {
        struct jack *to = CONTAINER_OF(each, struct jack, in_board);
        if (to != from && !to->cut && to->backlog < SWITCHBOARD_BACKLOG_MAX)
            post(from, to, datagram);
    }
    return true;
}

static bool receive(struct link *link, struct datagram *datagram)
{
    struct jack *jack = jack_of(link);
    if (list_empty(&jack->inbox)) return false;
    struct parcel *parcel = CONTAINER_OF(jack->inbox.next, struct parcel, in_inbox);
    if (parcel->due_ms > jack->board->now_ms) return false;
    *datagram = parcel->datagram;
    list_pop(&jack->inbox);
    jack->backlog--;
    free(parcel);
    return true;
}

static void disconnect(struct jack *jack)
{
    for (struct list *link; (link = list_pop(&jack->inbox));)
        free(CONTAINER_OF(link, struct parcel, in_inbox));
    jack->backlog = 0;
    jack->outages++;
}

static void unplug(struct link *link)
{
    struct jack *jack = jack_of(link);
    disconnect(jack);
    list_remove(&jack->in_board);
    free(jack);
}

struct switchboard *switchboard_new(uint64_t seed)
{
    struct switchboard *board = NEW(struct switchboard);
    board->random.state = seed;
    list_init(&board->jacks);
    return board;
}

void switchboard_free(struct switchboard *board)
{
    CHECK(list_empty(&board->jacks));
    free(board);
}

struct link *switchboard_link(struct switchboard *board)
{
    struct jack *jack = NEW(struct jack);
    jack->link = (struct link){send_to_all, receive, connection, unplug};
    jack->board = board;
    jack->number = board->jacks_made++;
    list_init(&jack->inbox);
    list_append(&board->jacks, &jack->in_board);
    return &jack->link;
}

void switchboard_set_time(struct switchboard *board, uint64_t now_ms)
{
    CHECK(now_ms >= board->now_ms);
    board->now_ms = now_ms;
}

void switchboard_set_down(struct switchboard *board, bool down)
{
    board->down = down;
    if (!down) return;
    LIST_EACH (each, &board->jacks) disconnect(CONTAINER_OF(each, struct jack, in_board));
}

void switchboard_cut(struct link *link, bool cut)
{
    jack_of(link)->cut = cut;
    if (cut) disconnect(jack_of(link));
}

void switchboard_delay(struct link *link, uint32_t least_ms, uint32_t most_ms)
{
    CHECK(least_ms <= most_ms && most_ms < UINT32_MAX);
    jack_of(link)->least_ms = least_ms;
    jack_of(link)->most_ms = most_ms;
}
