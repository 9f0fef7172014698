/* Bulletins go from the shards' rings and the link into one queue for each origin, and from there
 * into the stream. Nothing in here is ever dropped. When a shard stops reading, the stream fills,
 * then the queues, then the rings, and then the realms refuse to publish. */
#include "net/bus/hub.h"

#include <stdatomic.h>

#include "core/base/list.h"
#include "core/base/memory.h"
#include "net/ring.h"

enum { RETRY_MS = 5, PACKETS_PER_RUN = 4096, CACHE_LINE_BYTES = 64 };

/* A health in one word, so that it changes at once. */
enum { HEALTH_COUNT_BITS = 24, HEALTH_COUNT_MAX = (1 << HEALTH_COUNT_BITS) - 1 };
#define HEALTH_GIVEN (UINT64_C(1) << 63)

struct held {
    struct list in_origin;
    uint64_t until_ms;
    struct bulletin bulletin;
};

struct origin {
    uint32_t incarnation;
    uint64_t sequence; /* The last that came, or is known to be lost. */
    uint64_t heard_ms;
    struct list held;
};

struct lane {
    struct ring *published;
    bool unflushed;
    _Atomic uint64_t read;
    char padding[CACHE_LINE_BYTES];
};

struct hub {
    struct hub_options options;
    struct moment now;
    struct lane *lanes;
    uint32_t first_lane;

    struct origin origins[HUB_ORIGINS_MAX]; /* The first is this server. */
    uint32_t origin_count, held_count;
    bool owes_gap, cut_off; /* The second is as the shards were last told. */
    uint32_t connection;
    uint64_t beat_ms;

    struct bulletin *stream;
    uint64_t written, room;
    _Atomic uint64_t readable;

    _Atomic uint64_t health;
    atomic_bool query_wanted, linked;
    struct ring *answers;
#define X(name) _Atomic uint64_t name;
    HUB_COUNTERS(X)
#undef X
};

struct hub *hub_new(const struct hub_options *options)
{
    struct hub *hub = NEW(struct hub);
    hub->options = *options;
    hub->lanes = memory_new(options->shards, sizeof *hub->lanes);
    for (uint32_t i = 0; i < options->shards; i++)
        hub->lanes[i].published = ring_new(BULLETINS_OUT_MAX, sizeof(struct bulletin));
    for (uint32_t i = 0; i < HUB_ORIGINS_MAX; i++) list_init(&hub->origins[i].held);
    hub->origins[hub->origin_count++].incarnation = options->incarnation;
    hub->stream = memory_new(HUB_STREAM_BULLETINS, sizeof *hub->stream);
    hub->answers = ring_new(HUB_ANSWERS_MAX, sizeof(struct health));
    return hub;
}

void hub_free(struct hub *hub)
{
    for (uint32_t i = 0; i < hub->origin_count; i++)
        for (struct list *link; (link = list_pop(&hub->origins[i].held));)
            free(CONTAINER_OF(link, struct held, in_origin));
    for (uint32_t i = 0; i < hub->options.shards; i++) free(hub->lanes[i].published);
    free(hub->answers);
    free(hub->stream);
    free(hub->lanes);
    free(hub);
}

static void send_packet(struct hub *hub, struct packet *packet)
{
    struct link *link = hub->options.link;
    if (!link) return;
    struct datagram datagram;
    packet->origin = hub->options.incarnation;
    packet_encode(packet, &datagram);
    if (link->send(link, &datagram))
        hub->bus_sent++;
    else
        hub->bus_unsent++;
}

static void hold(struct hub *hub, struct origin *origin, const struct bulletin *bulletin)
{
    struct held *held = NEW(struct held);
    held->until_ms = hub->now.ms + HUB_HOLD_MS;
    held->bulletin = *bulletin;
    list_append(&origin->held, &held->in_origin);
    origin->sequence = bulletin->stamp.sequence;
    hub->held_count++;
}

/* The shards take turns at being first, so that none is starved when there is little room. */
static void take_published(struct hub *hub)
{
    struct origin *own = &hub->origins[0];
    uint32_t shards = hub->options.shards;
    struct packet packet = {.type = PACKET_BULLETIN};
    struct bulletin *bulletin = &packet.bulletin;
    hub->first_lane = (hub->first_lane + 1) % shards;
    for (uint32_t i = 0; i < shards; i++) {
        struct lane *lane = &hub->lanes[(hub->first_lane + i) % shards];
        while (hub->held_count < HUB_HELD_MAX && ring_pop(lane->published, bulletin)) {
            bulletin->stamp = (struct stamp){own->incarnation, own->sequence + 1};
            bulletin->wall_ms = hub->now.wall_ms;
            hold(hub, own, bulletin);
            send_packet(hub, &packet);
        }
    }
}

static struct origin *find_origin(struct hub *hub, uint32_t incarnation)
{
    for (uint32_t i = 0; i < hub->origin_count; i++)
        if (hub->origins[i].incarnation == incarnation) return &hub->origins[i];
    return NULL;
}

/* A new one takes the place of the longest silent. NULL if every one has bulletins held. */
static struct origin *admit_origin(struct hub *hub, uint32_t incarnation)
{
    struct origin *origin = find_origin(hub, incarnation);
    if (origin) return origin;
    if (hub->origin_count < HUB_ORIGINS_MAX) {
        origin = &hub->origins[hub->origin_count++];
    } else {
        for (struct origin *old = hub->origins + 1; old < hub->origins + HUB_ORIGINS_MAX; old++)
            if (list_empty(&old->held) && (!origin || old->heard_ms < origin->heard_ms))
                origin = old;
        if (!origin) return NULL;
    }
    origin->incarnation = incarnation;
    origin->sequence = 0;
    return origin;
}

static void take_sequenced(struct hub *hub, const struct packet *packet)
{
    struct origin *origin = admit_origin(hub, packet->origin);
    bool is_beat = packet->type == PACKET_BEAT;
    uint64_t before = is_beat ? packet->sequence : packet->bulletin.stamp.sequence - 1;
    if (!origin || before < origin->sequence) {
        hub->bus_rejected++;
        return;
    }
    hub->owes_gap |= before > origin->sequence;
    origin->sequence = before;
    origin->heard_ms = hub->now.ms;
    if (!is_beat) hold(hub, origin, &packet->bulletin);
}

static void answer(struct hub *hub, uint32_t asker)
{
    uint64_t word = hub->health;
    if (!(word & HEALTH_GIVEN)) return;
    struct health health = {.incarnation = hub->options.incarnation,
                            .players = word & HEALTH_COUNT_MAX,
                            .capacity = word >> HEALTH_COUNT_BITS & HEALTH_COUNT_MAX,
                            .status = (uint8_t)(word >> 2 * HEALTH_COUNT_BITS)};
    if (asker == hub->options.incarnation)
        hub->bus_rejected += !ring_push(hub->answers, &health);
    else
        send_packet(hub, &(struct packet){.type = PACKET_ANSWER, .answer = {asker, health}});
}

static void take_packet(struct hub *hub, const struct packet *packet)
{
    switch (packet->type) {
    case PACKET_BULLETIN:
    case PACKET_BEAT: take_sequenced(hub, packet); break;
    case PACKET_QUERY: answer(hub, packet->origin); break;
    case PACKET_ANSWER:
        if (packet->answer.asker == hub->options.incarnation)
            hub->bus_rejected += !ring_push(hub->answers, &packet->answer.health);
        break;
    }
}

/* Returns whether there may be more. A quarter of the room is kept for this server's own. */
static bool take_received(struct hub *hub, struct link *link)
{
    struct datagram datagram;
    struct packet packet;
    for (int i = 0; i < PACKETS_PER_RUN && hub->held_count < HUB_HELD_MAX / 4 * 3; i++) {
        if (!link->receive(link, &datagram)) return false;
        hub->bus_received++;
        if (packet_decode(&datagram, &packet) && packet.origin != hub->options.incarnation)
            take_packet(hub, &packet);
        else
            hub->bus_rejected++;
    }
    return true;
}

static void tend_link(struct hub *hub, struct link *link)
{
    uint32_t connection = link->connection(link);
    if (connection != hub->connection) {
        hub->bus_outages += hub->connection != 0;
        hub->owes_gap |= connection && (hub->connection || hub->cut_off);
        hub->connection = connection;
        hub->linked = connection != 0;
        hub->beat_ms = hub->now.ms;
    }
    if (hub->now.ms < hub->beat_ms) return;
    hub->beat_ms = hub->now.ms + HUB_BEAT_MS;
    struct packet beat = {.type = PACKET_BEAT, .sequence = hub->origins[0].sequence};
    if (connection) send_packet(hub, &beat);
}

static bool stream_put(struct hub *hub, const struct bulletin *bulletin)
{
    if (hub->room == 0) {
        uint64_t slowest = hub->written;
        for (uint32_t i = 0; i < hub->options.shards; i++) {
            uint64_t read = atomic_load_explicit(&hub->lanes[i].read, memory_order_acquire);
            slowest = MIN(slowest, read);
        }
        hub->room = HUB_STREAM_BULLETINS - (hub->written - slowest);
        if (hub->room == 0) return false;
    }
    struct bulletin *slot = &hub->stream[hub->written % HUB_STREAM_BULLETINS];
    *slot = *bulletin;
    slot->position = ++hub->written;
    hub->room--;
    return true;
}

/* Returns false if the stream is full. */
static bool stream_news(struct hub *hub)
{
    bool cut_off = hub->options.link && !hub->connection;
    if (cut_off == hub->cut_off && !hub->owes_gap) return true;
    struct bulletin news = {
        .kind = BULLETIN_OUTAGE, .values = {cut_off}, .wall_ms = hub->now.wall_ms};
    if (cut_off != hub->cut_off && !stream_put(hub, &news)) return false;
    hub->cut_off = cut_off;

    news = (struct bulletin){.kind = BULLETIN_GAP, .wall_ms = hub->now.wall_ms};
    if (hub->owes_gap && !stream_put(hub, &news)) return false;
    hub->bus_gaps += hub->owes_gap;
    hub->owes_gap = false;
    return true;
}

static struct held *first_held(const struct origin *origin)
{
    return list_empty(&origin->held) ? NULL
                                     : CONTAINER_OF(origin->held.next, struct held, in_origin);
}

/* Whether that bulletin is in the stream, or never will be. */
static bool is_past(struct hub *hub, struct stamp stamp)
{
    if (stamp.origin == 0) return true;
    const struct origin *origin = find_origin(hub, stamp.origin);
    if (!origin) return false;
    const struct held *first = first_held(origin);
    return first ? first->bulletin.stamp.sequence > stamp.sequence
                 : origin->sequence >= stamp.sequence;
}

/* Returns false if the stream is full. One from each origin in turn, while any has one ready. */
static bool stream_held(struct hub *hub)
{
    for (bool again = true; again && hub->held_count > 0;) {
        again = false;
        for (uint32_t i = 0; i < hub->origin_count; i++) {
            struct held *held = first_held(&hub->origins[i]);
            if (!held) continue;
            bool ready = is_past(hub, held->bulletin.after);
            bool crowded = hub->held_count >= HUB_HELD_MAX / 2;
            if (!ready && !crowded && hub->now.ms < held->until_ms) continue;
            if (!stream_put(hub, &held->bulletin)) return false;
            hub->bus_holds_expired += !ready;
            hub->held_count--;
            free(CONTAINER_OF(list_pop(&hub->origins[i].held), struct held, in_origin));
            again = true;
        }
    }
    return true;
}

uint64_t hub_run(struct hub *hub, struct moment now)
{
    struct link *link = hub->options.link;
    now.wall_ms = MAX(now.wall_ms, hub->now.wall_ms);
    hub->now = now;
    if (link) tend_link(hub, link);
    if (atomic_exchange(&hub->query_wanted, false)) {
        send_packet(hub, &(struct packet){.type = PACKET_QUERY});
        answer(hub, hub->options.incarnation);
    }
    bool more = link && take_received(hub, link);
    take_published(hub);
    more |= hub->held_count == HUB_HELD_MAX;

    uint64_t before = hub->written;
    bool stalled = !stream_news(hub) || !stream_held(hub);
    hub->bus_stalls += stalled;
    if (hub->written > before) {
        atomic_store_explicit(&hub->readable, hub->written, memory_order_release);
        for (uint32_t i = 0; i < hub->options.shards; i++)
            hub->options.wake_shard(hub->options.context, i);
    }
    if (more && !stalled) return now.ms;
    if (stalled || hub->held_count > 0) return now.ms + RETRY_MS;
    return link ? hub->beat_ms : UINT64_MAX;
}

static void wake(const struct hub *hub)
{
    if (hub->options.wake_hub) hub->options.wake_hub(hub->options.context);
}

void hub_publish(struct hub *hub, uint32_t shard, const struct bulletin *bulletin)
{
    CHECK(ring_push(hub->lanes[shard].published, bulletin));
    hub->lanes[shard].unflushed = true;
}

void hub_flush(struct hub *hub, uint32_t shard)
{
    if (!hub->lanes[shard].unflushed) return;
    hub->lanes[shard].unflushed = false;
    wake(hub);
}

bool hub_next(struct hub *hub, uint32_t shard, struct bulletin *bulletin)
{
    struct lane *lane = &hub->lanes[shard];
    uint64_t read = atomic_load_explicit(&lane->read, memory_order_relaxed);
    if (read == atomic_load_explicit(&hub->readable, memory_order_acquire)) return false;
    *bulletin = hub->stream[read % HUB_STREAM_BULLETINS];
    atomic_store_explicit(&lane->read, read + 1, memory_order_release);
    return true;
}

void hub_set_health(struct hub *hub, uint32_t players, uint32_t capacity, uint8_t status)
{
    hub->health = HEALTH_GIVEN | (uint64_t)status << 2 * HEALTH_COUNT_BITS |
                  (uint64_t)MIN(capacity, HEALTH_COUNT_MAX) << HEALTH_COUNT_BITS |
                  MIN(players, HEALTH_COUNT_MAX);
}

void hub_query_health(struct hub *hub)
{
    hub->query_wanted = true;
    wake(hub);
}

bool hub_next_health(struct hub *hub, struct health *answer)
{
    return ring_pop(hub->answers, answer);
}

bool hub_linked(const struct hub *hub)
{
    return hub->linked;
}

struct hub_stats hub_stats(const struct hub *hub)
{
#define X(name) .name = hub->name,
    return (struct hub_stats){HUB_COUNTERS(X)};
#undef X
}
