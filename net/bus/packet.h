/* What hubs say to each other, to and from bytes. docs/bus.md has the layout. */
#pragma once

#include "core/bus/bulletin.h"
#include "net/bus/link.h"

enum packet_type {
    PACKET_BULLETIN = 1,
    PACKET_BEAT = 2, /* Names the last bulletin sent, so that its loss too is noticed. */
    PACKET_QUERY = 3,
    PACKET_ANSWER = 4,
};

struct health {
    uint32_t incarnation;
    uint32_t players, capacity;
    uint8_t status; /* As in core/pool.h. One from another server may be any byte. */
};

struct packet {
    enum packet_type type;
    uint32_t origin;
    union {
        struct bulletin bulletin;
        uint64_t sequence; /* BEAT. */
        struct {
            uint32_t asker;
            struct health health;
        } answer;
    };
};

void packet_encode(const struct packet *packet, struct datagram *datagram);

/* Bytes beyond a packet's fields are a later version's, and are passed over. */
bool packet_decode(const struct datagram *datagram, struct packet *packet);
