#include "net/mailbox.h"

#include <stdatomic.h>
#include <string.h>

#include "core/base/memory.h"
#include "net/ring.h"

struct outbox {
    ARRAY(struct envelope) waiting;
    bool congested;
};

struct mailbox {
    struct post *post;
    uint32_t shard;
    _Atomic(struct ring *) *rings; /* From each shard, made by the sender at its first mail. */
    struct outbox *outboxes;       /* To each shard. */
    ARRAY(uint32_t) addressees;    /* Shards whose outbox is not empty. */
    bool busy;
    int64_t unreported; /* Sent less received, since the last flush. */
};

struct post {
    uint32_t shards, ring_capacity;
    struct mailbox **mailboxes;
    _Atomic int64_t work; /* Busy shards, and mail not yet dealt with. */
    atomic_bool quiet;
};

struct post *post_new(uint32_t shards, uint32_t ring_capacity)
{
    struct post *post = NEW(struct post);
    post->shards = shards;
    post->ring_capacity = ring_capacity;
    post->work = shards;
    post->mailboxes = memory_new(shards, sizeof(struct mailbox *));
    for (uint32_t shard = 0; shard < shards; shard++) {
        struct mailbox *mailbox = post->mailboxes[shard] = NEW(struct mailbox);
        *mailbox = (struct mailbox){.post = post, .shard = shard, .busy = true};
        mailbox->rings = memory_new(shards, sizeof *mailbox->rings);
        mailbox->outboxes = memory_new(shards, sizeof *mailbox->outboxes);
    }
    return post;
}

static void mailbox_free(struct mailbox *mailbox, void (*discard)(const struct envelope *envelope))
{
    for (uint32_t shard = 0; shard < mailbox->post->shards; shard++) {
        struct ring *ring = mailbox->rings[shard];
        for (struct envelope envelope; ring && ring_pop(ring, &envelope);) discard(&envelope);
        free(ring);

        struct outbox *outbox = &mailbox->outboxes[shard];
        for (uint32_t i = 0; i < outbox->waiting.count; i++) discard(&outbox->waiting.items[i]);
        free(outbox->waiting.items);
    }
    free((void *)mailbox->rings);
    free(mailbox->outboxes);
    free(mailbox->addressees.items);
    free(mailbox);
}

void post_free(struct post *post, void (*discard)(const struct envelope *envelope))
{
    for (uint32_t shard = 0; shard < post->shards; shard++)
        mailbox_free(post->mailboxes[shard], discard);
    free(post->mailboxes);
    free(post);
}

bool post_quiet(struct post *post)
{
    return atomic_load(&post->quiet);
}

struct mailbox *post_mailbox(struct post *post, uint32_t shard)
{
    return post->mailboxes[shard];
}

void mailbox_send(struct mailbox *mailbox, uint32_t shard, const struct envelope *envelope)
{
    struct outbox *outbox = &mailbox->outboxes[shard];
    if (outbox->waiting.count == 0) *ARRAY_PUSH(&mailbox->addressees) = shard;
    *ARRAY_PUSH(&outbox->waiting) = *envelope;
    mailbox->unreported++;
}

bool mailbox_congested(const struct mailbox *mailbox, uint32_t shard)
{
    return mailbox->outboxes[shard].congested;
}

uint32_t mailbox_receive(struct mailbox *mailbox,
                         void (*deliver)(void *context, const struct envelope *envelope),
                         void *context)
{
    const struct post *post = mailbox->post;
    uint32_t count = 0;
    for (uint32_t from = 0; from < post->shards; from++) {
        struct ring *ring = atomic_load_explicit(&mailbox->rings[from], memory_order_acquire);
        struct envelope envelope;
        for (uint32_t i = 0; ring && i < post->ring_capacity && ring_pop(ring, &envelope); i++) {
            deliver(context, &envelope);
            count++;
        }
    }
    mailbox->unreported -= count;
    return count;
}

/* Before any of the mail can be seen, so that the count of work is never too low. */
static void report_work(struct mailbox *mailbox, bool busy)
{
    int64_t change = mailbox->unreported + busy - mailbox->busy;
    mailbox->unreported = 0;
    mailbox->busy = busy;
    if (change != 0 && atomic_fetch_add(&mailbox->post->work, change) + change == 0)
        atomic_store(&mailbox->post->quiet, true);
}

/* Returns how many the ring took. */
static uint32_t fill_ring(struct mailbox *mailbox, uint32_t shard)
{
    _Atomic(struct ring *) *place = &mailbox->post->mailboxes[shard]->rings[mailbox->shard];
    struct ring *ring = atomic_load_explicit(place, memory_order_relaxed);
    if (!ring) {
        ring = ring_new(mailbox->post->ring_capacity, sizeof(struct envelope));
        atomic_store_explicit(place, ring, memory_order_release);
    }
    struct outbox *outbox = &mailbox->outboxes[shard];
    struct envelope *waiting = outbox->waiting.items;
    uint32_t taken = 0;
    while (taken < outbox->waiting.count && ring_push(ring, &waiting[taken])) taken++;
    outbox->waiting.count -= taken;
    memmove(waiting, waiting + taken, outbox->waiting.count * sizeof *waiting);
    outbox->congested = outbox->waiting.count > 0;
    return taken;
}

bool mailbox_flush(struct mailbox *mailbox, struct io *io, bool busy)
{
    report_work(mailbox, busy);
    bool to_self = false;
    uint32_t left = 0;
    for (uint32_t i = 0; i < mailbox->addressees.count; i++) {
        uint32_t shard = mailbox->addressees.items[i];
        uint32_t taken = fill_ring(mailbox, shard);
        if (shard == mailbox->shard)
            to_self = true;
        else if (taken > 0)
            io->wake(io, shard);
        if (mailbox_congested(mailbox, shard)) mailbox->addressees.items[left++] = shard;
    }
    mailbox->addressees.count = left;
    return to_self || left > 0;
}
