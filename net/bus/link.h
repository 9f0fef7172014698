/* The way from one server's hub to all the others'. Only the hub's thread calls it, and no call
 * blocks. One sender's packets arrive in order, but any may be lost. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { PACKET_BYTES_MAX = 508 };

struct datagram {
    uint32_t size;
    uint8_t bytes[PACKET_BYTES_MAX];
};

struct link {
    /* To every other server. False if it was dropped. */
    bool (*send)(struct link *link, const struct datagram *datagram);
    bool (*receive)(struct link *link, struct datagram *datagram);
    /* 0 while it is down. Otherwise a number that is new after each outage. */
    uint32_t (*connection)(struct link *link);
    void (*close)(struct link *link);
};
