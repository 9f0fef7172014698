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

static struct office {
    struct conduit channels[SIM_SHARDS_MAX * SIM_SHARDS_MAX];
    uint32_t channel_count;
    ARRAY(struct envelope) travellers;
    uint64_t sent, pushed, delivered;
    uint64_t wake_ms[SIM_SHARDS_MAX]; /* 0 is never. */
    uint64_t newest[SIM_SHARDS_MAX];  /* The highest number that each has read. */
} offices[SIM_SERVERS_MAX];

static struct office *office_here(void)
{
    return &offices[sim_running()->number];
}

/* NULL for a ring of the hub's. */
static struct conduit *channel_of(const struct ring *ring)
{
    struct office *office = office_here();
    for (uint32_t i = 0; i < office->channel_count; i++)
        if (office->channels[i].ring == ring) return &office->channels[i];
    return NULL;
}

/* A ring for mail is made by its sender. */
struct ring *tap_ring_new(uint32_t capacity, size_t item_bytes)
{
    struct office *office = office_here();
    _Static_assert(sizeof(struct envelope) != sizeof(struct bulletin), "rings can be told apart");
    struct ring *ring = real_ring_new(capacity, item_bytes);
    if (item_bytes != sizeof(struct envelope)) return ring;
    CHECK(office->channel_count < COUNT_OF(office->channels));
    office->channels[office->channel_count++] =
        (struct conduit){.ring = ring, .from = sim_running()->running};
    return ring;
}

void tap_mailbox_send(struct mailbox *mailbox, uint32_t shard, const struct envelope *envelope)
{
    struct office *office = office_here();
    const struct mail *mail = &envelope->mail;
    office->sent++;
    if (mail->type == MAIL_TRAVELLER) {
        for (uint32_t i = 0; i < office->travellers.count; i++)
            REQUIRE(office->travellers.items[i].mail.traveller != mail->traveller,
                    "a session is handed over twice, the second time to shard %u", shard);
        *ARRAY_PUSH(&office->travellers) = *envelope;
    }
    real_mailbox_send(mailbox, shard, envelope);
}

bool tap_ring_push(struct ring *ring, const void *item)
{
    struct office *office = office_here();
    struct conduit *channel = channel_of(ring);
    if (!channel) return real_ring_push(ring, item);
    if (!real_ring_push(ring, item)) {
        TALLY(rings_full);
        return false;
    }
    struct postmark stamp = {.number = ++office->pushed};
    if (mail_weather.delay_ms_max > 0 && one_in(mail_weather.delay_one_in))
        stamp.due_ms = sim_now_ms() + draw_scale(mail_weather.delay_ms_max);
    *ARRAY_PUSH(&channel->stamps) = stamp;
    return true;
}

static void note_arrival(const struct conduit *channel, const struct envelope *envelope)
{
    struct office *office = office_here();
    const struct mail *mail = &envelope->mail;
    office->delivered++;
    if (mail->type == MAIL_LOAD || mail->type == MAIL_PACE) return;
    TRACE("shard %u.%u: mail of type %d from shard %u, session %" PRIu64 ", %s",
          sim_running()->number, sim_running()->running, mail->type, channel->from,
          mail->session.id, result_name(mail->result));
    sim.stirred[sim_running()->number] = true;
    for (uint32_t i = 0; mail->type == MAIL_TRAVELLER && i < office->travellers.count; i++)
        if (office->travellers.items[i].mail.traveller == mail->traveller)
            office->travellers.items[i] = office->travellers.items[--office->travellers.count];
}

/* Mail that is not due is as if its sender had yet to write it. A shard's own is never late. */
bool tap_ring_pop(struct ring *ring, void *item)
{
    struct office *office = office_here();
    struct conduit *channel = channel_of(ring);
    if (!channel || channel->stamps.count == 0 || !sim_running()->shards)
        return real_ring_pop(ring, item);
    uint32_t reader = sim_running()->running;
    struct postmark *stamps = channel->stamps.items, first = stamps[0];
    if (channel->from != reader && first.due_ms > sim_now_ms()) {
        uint64_t *wake_ms = &office->wake_ms[reader];
        *wake_ms = *wake_ms ? MIN(*wake_ms, first.due_ms) : first.due_ms;
        return false;
    }
    memmove(stamps, stamps + 1, --channel->stamps.count * sizeof *stamps);
    if (channel->from != reader) {
        if (first.due_ms > 0) TALLY(mail_delayed);
        if (first.due_ms > 0 && first.number < office->newest[reader]) TALLY(mail_overtaken);
        office->newest[reader] = MAX(office->newest[reader], first.number);
    }
    CHECK(real_ring_pop(ring, item));
    note_arrival(channel, item);
    return true;
}

void mail_wake_readers(void)
{
    SERVER_EACH (server) {
        uint64_t *wake_ms = offices[server->number].wake_ms;
        for (uint32_t shard = 0; shard < server->network.shards; shard++) {
            if (!wake_ms[shard] || wake_ms[shard] > sim_now_ms()) continue;
            wake_ms[shard] = 0;
            server->network.endpoints[shard].woken = true;
        }
    }
}

const struct envelope *mail_traveller(const struct rig *server, uint32_t index)
{
    const struct office *office = &offices[server->number];
    return index < office->travellers.count ? &office->travellers.items[index] : NULL;
}

bool mail_is_empty(const struct rig *server)
{
    return offices[server->number].sent == offices[server->number].delivered;
}

void mail_forget(const struct rig *server)
{
    struct office *office = &offices[server->number];
    for (uint32_t i = 0; i < office->channel_count; i++) free(office->channels[i].stamps.items);
    free(office->travellers.items);
    *office = (struct office){0};
}
