/* The login queue, on QUEUE_SHARD.
 *
 * While nobody waits and no shard is overloaded the door is open, and logins never come here. Once
 * it is shut, every home sends its free seats and its new accounts here, so none can be passed by a
 * later one. When it opens again, the seats that are left go back. */
#include "core/state.h"

enum {
    BEAT_MS = 25,
    /* Places are told in rounds, from the front, so that neither a login nor a beat costs more in a
     * longer queue. */
    PLACES_PER_BEAT = 64,
    ROUND_MS_MIN = 1000,
    LOGIN_CREDIT = 1000,
};

struct waiter {
    struct list link;
    uint64_t account;
    uint64_t number; /* Counts up from front to back. */
    uint32_t place_told;
};

void queue_init(struct realm *realm)
{
    struct queue *queue = &realm->directory.queue;
    list_init(&queue->waiters);
    if (realm->shard != QUEUE_SHARD) return;
    queue->paces_per_s = memory_new(realm->shards, sizeof *queue->paces_per_s);
    for (uint32_t shard = 0; shard < realm->shards; shard++)
        queue->paces_per_s[shard] = PACE_PER_S_MAX;
}

void queue_free(struct realm *realm)
{
    struct queue *queue = &realm->directory.queue;
    LIST_EACH_SAFE (link, &queue->waiters) free(CONTAINER_OF(link, struct waiter, link));
    table_free(&queue->by_account);
    free(queue->paces_per_s);
}

static uint32_t slowest_pace_per_s(const struct realm *realm)
{
    uint32_t pace = PACE_PER_S_MAX;
    for (uint32_t shard = 0; shard < realm->shards; shard++)
        pace = MIN(pace, realm->directory.queue.paces_per_s[shard]);
    return pace;
}

static void answer(struct realm *realm, uint64_t account, enum result result)
{
    accounts_tell(realm, (struct mail){.type = MAIL_LENT, .account = account, .result = result});
}

static struct waiter *waiter_at(const struct queue *queue, const struct list *link)
{
    return link == &queue->waiters ? NULL : CONTAINER_OF(link, struct waiter, link);
}

static void dismiss(struct realm *realm, struct waiter *waiter, enum result result)
{
    struct queue *queue = &realm->directory.queue;
    if (queue->next_told == waiter)
        queue->next_told = waiter_at(queue, waiter->link.next);
    else if (queue->next_told && waiter->number < queue->next_told->number)
        queue->next_place--;
    queue->moved |= waiter->link.next != &queue->waiters;

    answer(realm, waiter->account, result);
    table_remove(&queue->by_account, waiter->account);
    list_remove(&waiter->link);
    free(waiter);
}

static void tell_place(struct realm *realm, struct waiter *waiter, uint32_t place)
{
    if (waiter->place_told == place) return;
    waiter->place_told = place;
    accounts_tell(realm,
                  (struct mail){.type = MAIL_PLACE, .account = waiter->account, .place = place});
}

static void tell_some_places(struct realm *realm)
{
    struct queue *queue = &realm->directory.queue;
    if (!queue->next_told && queue->moved && realm->now.ms - queue->round_ms >= ROUND_MS_MIN) {
        queue->moved = false;
        queue->round_ms = realm->now.ms;
        queue->next_told = waiter_at(queue, queue->waiters.next);
        queue->next_place = 1;
    }
    for (int i = 0; i < PLACES_PER_BEAT && queue->next_told; i++) {
        tell_place(realm, queue->next_told, queue->next_place++);
        queue->next_told = waiter_at(queue, queue->next_told->link.next);
    }
}

/* Credit is not saved up past one beat and one login, so no pause is followed by a rush. */
static void let_some_in(struct realm *realm)
{
    struct queue *queue = &realm->directory.queue;
    uint64_t pace = slowest_pace_per_s(realm);
    uint64_t earned = queue->credit + (realm->now.ms - queue->credit_ms) * pace;
    queue->credit = pace ? MIN(earned, LOGIN_CREDIT + BEAT_MS * pace) : 0;
    queue->credit_ms = realm->now.ms;

    for (; queue->credit >= LOGIN_CREDIT && queue->seats > 0 && !list_empty(&queue->waiters);
         queue->credit -= LOGIN_CREDIT, queue->seats--)
        dismiss(realm, waiter_at(queue, queue->waiters.next), RESULT_OK);
}

static void shut_door(struct realm *realm)
{
    struct queue *queue = &realm->directory.queue;
    if (queue->shut) return;
    queue->shut = true;
    for (uint32_t shard = 0; shard < realm->shards; shard++)
        realm_post(realm, shard, (struct mail){.type = MAIL_SHUT});
}

static void open_door(struct realm *realm)
{
    struct queue *queue = &realm->directory.queue;
    for (uint32_t shard = 0; shard < realm->shards; shard++)
        realm_post(realm, shard,
                   (struct mail){.type = MAIL_REOPENED,
                                 .seats = accounts_share(queue->seats, shard, realm->shards)});
    queue->shut = false;
    queue->seats = 0;
}

static void beat(void *context, struct timer *timer)
{
    struct realm *realm = context;
    struct queue *queue = &realm->directory.queue;
    if (realm->stopping) return;
    let_some_in(realm);
    tell_some_places(realm);
    if (!list_empty(&queue->waiters))
        realm_arm(realm, timer, BEAT_MS, beat);
    else if (slowest_pace_per_s(realm) > 0)
        open_door(realm);
}

static void keep_beating(struct realm *realm)
{
    struct queue *queue = &realm->directory.queue;
    if (!timer_armed(&queue->beat)) realm_arm(realm, &queue->beat, BEAT_MS, beat);
}

void queue_join(struct realm *realm, const struct mail *mail)
{
    struct queue *queue = &realm->directory.queue;
    if (queue->by_account.count >= realm->settings->login_queue) {
        answer(realm, mail->account, RESULT_FULL);
        return;
    }
    struct waiter *waiter = NEW(struct waiter);
    *waiter = (struct waiter){.account = mail->account, .number = queue->numbers++};
    list_append(&queue->waiters, &waiter->link);
    table_put(&queue->by_account, waiter->account, waiter);
    realm->stats.logins_queued++;
    tell_place(realm, waiter, queue->by_account.count);
    shut_door(realm);
    keep_beating(realm);
}

/* One that is not here has been let in, and the answer is on its way. */
void queue_leave(struct realm *realm, const struct mail *mail)
{
    struct waiter *waiter = table_get(&realm->directory.queue.by_account, mail->account);
    if (!waiter) return;
    realm->stats.logins_abandoned++;
    dismiss(realm, waiter, RESULT_CANCELLED);
}

void queue_seats(struct realm *realm, const struct mail *mail)
{
    struct queue *queue = &realm->directory.queue;
    if (queue->shut)
        queue->seats += mail->seats;
    else
        realm->directory.seats_free += mail->seats;
}

void queue_pace(struct realm *realm, const struct mail *mail)
{
    struct queue *queue = &realm->directory.queue;
    queue->paces_per_s[mail->pace.shard] = mail->pace.per_s;
    if (mail->pace.per_s == 0)
        shut_door(realm);
    else if (queue->shut)
        keep_beating(realm);
}
