#include "tests/sim/mail.h"

#include "core/base/tick.h"
#include "net/ring.h"
#include "tests/sim/patchwork.h"

TAP(mailbox_send);
TAP(ring_new);
TAP(ring_push);
TAP(ring_pop);

struct postmark {
    uint64_t sent_ms, number;
    uint32_t delay_ms;
};

/* One ring, and a stamp for each envelope in it. */
struct conduit {
    const struct ring *ring;
    uint32_t from;
    uint32_t to; /* SIM_SHARDS_MAX until it is first read. */
    ARRAY(struct postmark) stamps;
    bool held; /* Its reader has been refused the first. */
};

struct mail_weather mail_weather;

static struct office {
    struct conduit channels[SIM_SHARDS_MAX * SIM_SHARDS_MAX];
    uint32_t channel_count;
    ARRAY(struct envelope) travellers;
    ARRAY(struct mail) parcels;
    bool ring_full;                  /* In this slice. */
    uint64_t clock_ms;               /* The server's, in the last slice. */
    uint64_t delayed_ms, horizon_ms; /* By the run's clock. */
    uint64_t prompt_tick;
    uint64_t sent, pushed, delivered;
    uint64_t newest[SIM_SHARDS_MAX]; /* The highest number that each has read. */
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
        (struct conduit){.ring = ring, .from = sim_running()->running, .to = SIM_SHARDS_MAX};
    return ring;
}

static bool is_parcel(const struct mail *mail)
{
    return mail->type == MAIL_PARCEL || mail->type == MAIL_PARCEL_BACK;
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
    if (is_parcel(mail)) *ARRAY_PUSH(&office->parcels) = *mail;
    real_mailbox_send(mailbox, shard, envelope);
}

bool tap_ring_push(struct ring *ring, const void *item)
{
    struct office *office = office_here();
    struct conduit *channel = channel_of(ring);
    if (!channel) return real_ring_push(ring, item);
    if (!real_ring_push(ring, item)) {
        TALLY(rings_full);
        office->ring_full = true;
        return false;
    }
    struct postmark stamp = {.sent_ms = sim_now_ms(), .number = ++office->pushed};
    if (mail_weather.delay_ms_max > 0 && one_in(mail_weather.delay_one_in))
        stamp.delay_ms = draw_scale(mail_weather.delay_ms_max);
    *ARRAY_PUSH(&channel->stamps) = stamp;
    return true;
}

/* Parcels come in most slices, so only one that changes who has what calls for a census. */
static void note_parcel(const struct mail *mail)
{
    struct office *office = office_here();
    const struct parcel *parcel = mail->parcel;
    uint32_t index = 0;
    while (office->parcels.items[index].parcel != parcel) index++;
    office->parcels.items[index] = office->parcels.items[--office->parcels.count];
    if (mail->type == MAIL_PARCEL_BACK) return;

    for (uint32_t i = 0; sim.options->trace && i < parcel->glimpses.count; i++) {
        const struct glimpse *glimpse = &parcel->glimpses.items[i];
        TRACE("zone %u: glimpse of kind %d from zone %u, entity %" PRIu64 ", term %" PRIu64
              ", tick %" PRIu64,
              parcel->to, glimpse->kind, parcel->from, glimpse->id, glimpse->term, glimpse->tick);
    }
    ERRAND_EACH(errand, parcel)
    {
        TRACE("zone %u: errand of kind %d from zone %u", parcel->to, errand->kind, parcel->from);
        sim.stirred[sim_running()->number] |= errand->kind >= ERRAND_MIGRANT;
    }
}

static void note_arrival(const struct conduit *channel, const struct envelope *envelope)
{
    struct office *office = office_here();
    const struct mail *mail = &envelope->mail;
    office->delivered++;
    if (is_parcel(mail)) note_parcel(mail);
    if (is_parcel(mail) || mail->type == MAIL_LOAD || mail->type == MAIL_PACE) return;
    TRACE("shard %u.%u: mail of type %d from shard %u, session %" PRIu64 ", %s",
          sim_running()->number, sim_running()->running, mail->type, channel->from,
          mail->session.id, result_name(mail->result));
    sim.stirred[sim_running()->number] = true;
    for (uint32_t i = 0; mail->type == MAIL_TRAVELLER && i < office->travellers.count; i++)
        if (office->travellers.items[i].mail.traveller == mail->traveller)
            office->travellers.items[i] = office->travellers.items[--office->travellers.count];
}

/* Of the first in a ring that is not empty. A shard's own mail is never late. */
static uint64_t due_ms(const struct rig *server, const struct conduit *channel)
{
    const struct postmark *first = channel->stamps.items;
    if (channel->to == channel->from || channel->to == SIM_SHARDS_MAX) return first->sent_ms;
    const struct leg *leg = &mail_weather.legs[server->number][channel->from][channel->to];
    return MAX(first->sent_ms + first->delay_ms + leg->delay_ms, leg->shut_ms);
}

/* Mail that is not due is as if its sender had yet to write it. */
bool tap_ring_pop(struct ring *ring, void *item)
{
    struct office *office = office_here();
    struct conduit *channel = channel_of(ring);
    if (!channel || channel->stamps.count == 0 || !sim_running()->shards)
        return real_ring_pop(ring, item);
    uint32_t reader = channel->to = sim_running()->running;
    struct postmark *stamps = channel->stamps.items, first = stamps[0];
    uint64_t first_due_ms = due_ms(sim_running(), channel);
    channel->held = first_due_ms > sim_now_ms();
    if (channel->held) return false;
    memmove(stamps, stamps + 1, --channel->stamps.count * sizeof *stamps);
    if (channel->from != reader) {
        bool delayed = first_due_ms > first.sent_ms;
        if (delayed) TALLY(mail_delayed);
        if (delayed && first.number < office->newest[reader]) TALLY(mail_overtaken);
        office->newest[reader] = MAX(office->newest[reader], first.number);
    }
    CHECK(real_ring_pop(ring, item));
    note_arrival(channel, item);
    return true;
}

void mail_wake_readers(void)
{
    SERVER_EACH (server) {
        const struct office *office = &offices[server->number];
        for (uint32_t i = 0; i < office->channel_count; i++) {
            const struct conduit *channel = &office->channels[i];
            if (channel->held && due_ms(server, channel) <= sim_now_ms())
                server->network.endpoints[channel->to].woken = true;
        }
    }
}

static bool is_delayed(const struct rig *server)
{
    const struct office *office = &offices[server->number];
    bool delayed =
        server->paused || office->ring_full || server->network.now.ms > office->clock_ms + SLICE_MS;
    for (uint32_t i = 0; i < server->shard_count; i++) delayed |= server->shards[i].frozen;
    for (uint32_t i = 0; i < office->channel_count; i++) delayed |= office->channels[i].held;
    return delayed;
}

uint32_t mail_lateness_ms(void)
{
    return 2 * SECOND_MS / sim.rig->game.tick_hz;
}

void mail_note_delays(void)
{
    SERVER_EACH (server) {
        struct office *office = &offices[server->number];
        if (!server->shards) continue;
        if (is_delayed(server)) {
            office->delayed_ms = sim_now_ms();
            office->prompt_tick =
                tick_at(server->network.now.ms + mail_lateness_ms(), sim.rig->game.tick_hz) + 1;
        }
        if (sim_now_ms() > office->delayed_ms + mail_lateness_ms())
            office->horizon_ms = sim_now_ms() - mail_lateness_ms();
        office->ring_full = false;
        office->clock_ms = server->network.now.ms;
    }
}

uint64_t mail_delayed_ms(const struct rig *server)
{
    return offices[server->number].delayed_ms;
}

uint64_t mail_horizon_ms(const struct rig *server)
{
    return offices[server->number].horizon_ms;
}

bool mail_prompt_since(const struct rig *server, uint64_t tick)
{
    return server->shards && tick >= offices[server->number].prompt_tick && !is_delayed(server);
}

const struct mail *mail_parcel(const struct rig *server, uint32_t index)
{
    const struct office *office = &offices[server->number];
    return index < office->parcels.count ? &office->parcels.items[index] : NULL;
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
    free(office->parcels.items);
    *office = (struct office){0};
}
