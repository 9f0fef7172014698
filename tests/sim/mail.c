#include "tests/sim/mail.h"

#include "net/ring.h"
#include "tests/sim/sim.h"

TAP(mailbox_send);
TAP(ring_new);
TAP(ring_push);
TAP(ring_pop);

struct postmark {
    uint64_t due_ms, number;
};

/* One ring, and a stamp for each envelope in it. */
struct conduit {
    const struct ring *ring;
    uint32_t from;
    ARRAY(struct postmark) stamps;
};

struct mail_weather mail_weather;

static struct {
    struct conduit channels[SIM_SHARDS_MAX * SIM_SHARDS_MAX];
    uint32_t channel_count;
    ARRAY(struct envelope) travellers;
    uint64_t sent, pushed, delivered;
    uint64_t wake_ms[SIM_SHARDS_MAX]; /* 0 is never. */
    uint64_t newest[SIM_SHARDS_MAX];  /* The highest number that each has read. */
} post;

/* NULL for a ring of the hub's. */
static struct conduit *channel_of(const struct ring *ring)
{
    for (uint32_t i = 0; i < post.channel_count; i++)
        if (post.channels[i].ring == ring) return &post.channels[i];
    return NULL;
}

/* A ring for mail is made by its sender. */
struct ring *tap_ring_new(uint32_t capacity, size_t item_bytes)
{
    _Static_assert(sizeof(struct envelope) != sizeof(struct bulletin), "rings can be told apart");
    struct ring *ring = real_ring_new(capacity, item_bytes);
    if (item_bytes != sizeof(struct envelope)) return ring;
    CHECK(post.channel_count < COUNT_OF(post.channels));
    post.channels[post.channel_count++] = (struct conduit){.ring = ring, .from = sim.rig->running};
    return ring;
}

void tap_mailbox_send(struct mailbox *mailbox, uint32_t shard, const struct envelope *envelope)
{
    const struct mail *mail = &envelope->mail;
    post.sent++;
    if (mail->type == MAIL_TRAVELLER) {
        for (uint32_t i = 0; i < post.travellers.count; i++)
            REQUIRE(post.travellers.items[i].mail.traveller != mail->traveller,
                    "a session is handed over twice, the second time to shard %u", shard);
        *ARRAY_PUSH(&post.travellers) = *envelope;
    }
    real_mailbox_send(mailbox, shard, envelope);
}

bool tap_ring_push(struct ring *ring, const void *item)
{
    struct conduit *channel = channel_of(ring);
    if (!channel) return real_ring_push(ring, item);
    if (!real_ring_push(ring, item)) {
        TALLY(rings_full);
        return false;
    }
    struct postmark stamp = {.number = ++post.pushed};
    if (mail_weather.delay_ms_max > 0 && one_in(mail_weather.delay_one_in))
        stamp.due_ms = sim_now_ms() + draw_scale(mail_weather.delay_ms_max);
    *ARRAY_PUSH(&channel->stamps) = stamp;
    return true;
}

static void note_arrival(const struct conduit *channel, const struct envelope *envelope)
{
    const struct mail *mail = &envelope->mail;
    post.delivered++;
    if (mail->type == MAIL_LOAD || mail->type == MAIL_PACE) return;
    TRACE("shard %u: mail of type %d from shard %u, session %" PRIu64 ", %s", sim.rig->running,
          mail->type, channel->from, mail->session.id, result_name(mail->result));
    sim.stirred = true;
    for (uint32_t i = 0; mail->type == MAIL_TRAVELLER && i < post.travellers.count; i++)
        if (post.travellers.items[i].mail.traveller == mail->traveller)
            post.travellers.items[i] = post.travellers.items[--post.travellers.count];
}

/* Mail that is not due is as if its sender had yet to write it. A shard's own is never late. */
bool tap_ring_pop(struct ring *ring, void *item)
{
    struct conduit *channel = channel_of(ring);
    if (!channel || channel->stamps.count == 0 || !sim.rig->shards) return real_ring_pop(ring, item);
    uint32_t reader = sim.rig->running;
    struct postmark *stamps = channel->stamps.items, first = stamps[0];
    if (channel->from != reader && first.due_ms > sim_now_ms()) {
        uint64_t *wake_ms = &post.wake_ms[reader];
        *wake_ms = *wake_ms ? MIN(*wake_ms, first.due_ms) : first.due_ms;
        return false;
    }
    memmove(stamps, stamps + 1, --channel->stamps.count * sizeof *stamps);
    if (channel->from != reader) {
        if (first.due_ms > 0) TALLY(mail_delayed);
        if (first.due_ms > 0 && first.number < post.newest[reader]) TALLY(mail_overtaken);
        post.newest[reader] = MAX(post.newest[reader], first.number);
    }
    CHECK(real_ring_pop(ring, item));
    note_arrival(channel, item);
    return true;
}

void mail_wake_readers(void)
{
    for (uint32_t shard = 0; shard < sim.rig->shard_count; shard++) {
        if (!post.wake_ms[shard] || post.wake_ms[shard] > sim_now_ms()) continue;
        post.wake_ms[shard] = 0;
        sim.rig->network.endpoints[shard].woken = true;
    }
}

const struct envelope *mail_traveller(uint32_t index)
{
    return index < post.travellers.count ? &post.travellers.items[index] : NULL;
}

bool mail_is_empty(void)
{
    return post.sent == post.delivered;
}

void mail_forget(void)
{
    for (uint32_t i = 0; i < post.channel_count; i++) free(post.channels[i].stamps.items);
    free(post.travellers.items);
    memset(&post, 0, sizeof post);
}
