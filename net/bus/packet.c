#include "net/bus/packet.h"

#include "core/base/check.h"
#include "core/base/id.h"
#include "net/codec/fields.h"

enum { PACKET_FORMAT = 1 };

static void write_bulletin(struct writer *w, const struct bulletin *bulletin)
{
    write_u64(w, bulletin->stamp.sequence);
    write_u64(w, (uint64_t)bulletin->wall_ms);
    write_u32(w, bulletin->after.origin);
    write_u64(w, bulletin->after.sequence);
    write_u8(w, bulletin->kind);
    write_u8(w, bulletin->channel);
    write_u64(w, bulletin->audience);
    write_u64(w, bulletin->sender);
    for (int i = 0; i < BULLETIN_VALUES; i++) write_u64(w, bulletin->values[i]);
    write_text(w, bulletin->name);
    write_text(w, bulletin->text);
}

static void read_bulletin(struct reader *r, struct bulletin *bulletin)
{
    bulletin->stamp.sequence = read_u64(r);
    bulletin->wall_ms = (int64_t)read_u64(r);
    bulletin->after.origin = read_u32(r);
    bulletin->after.sequence = read_u64(r);
    bulletin->kind = read_u8(r);
    bulletin->channel = read_u8(r);
    bulletin->audience = read_u64(r);
    bulletin->sender = read_u64(r);
    for (int i = 0; i < BULLETIN_VALUES; i++) bulletin->values[i] = read_u64(r);
    READ_LINE(r, bulletin->name);
    READ_LINE(r, bulletin->text);
    read_require(r, bulletin->stamp.sequence > 0 && bulletin->kind != BULLETIN_OUTAGE);
}

void packet_encode(const struct packet *packet, struct datagram *datagram)
{
    struct writer w = {.bytes = datagram->bytes, .capacity = sizeof datagram->bytes};
    write_u8(&w, PACKET_FORMAT);
    write_u8(&w, (uint8_t)packet->type);
    write_u32(&w, packet->origin);
    switch (packet->type) {
    case PACKET_BULLETIN: write_bulletin(&w, &packet->bulletin); break;
    case PACKET_BEAT: write_u64(&w, packet->sequence); break;
    case PACKET_QUERY: break;
    case PACKET_ANSWER:
        write_u32(&w, packet->answer.asker);
        write_u32(&w, packet->answer.health.players);
        write_u32(&w, packet->answer.health.capacity);
        write_u8(&w, packet->answer.health.status);
        break;
    }
    CHECK(!w.failed);
    datagram->size = (uint32_t)w.size;
}

bool packet_decode(const struct datagram *datagram, struct packet *packet)
{
    struct reader r = {.bytes = datagram->bytes, .size = datagram->size};
    read_require(&r, read_u8(&r) == PACKET_FORMAT);
    *packet = (struct packet){.type = read_u8(&r)};
    packet->origin = read_u32(&r);
    read_require(&r, packet->origin >= 1 && packet->origin <= INCARNATION_MAX);
    switch (packet->type) {
    case PACKET_BULLETIN:
        packet->bulletin.stamp.origin = packet->origin;
        read_bulletin(&r, &packet->bulletin);
        break;
    case PACKET_BEAT: packet->sequence = read_u64(&r); break;
    case PACKET_QUERY: break;
    case PACKET_ANSWER:
        packet->answer.asker = read_u32(&r);
        packet->answer.health.incarnation = packet->origin;
        packet->answer.health.players = read_u32(&r);
        packet->answer.health.capacity = read_u32(&r);
        packet->answer.health.status = read_u8(&r);
        break;
    default: return false;
    }
    return !r.failed;
}
