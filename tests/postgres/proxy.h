/* Stands between a store and the database, on a thread of its own, and cuts the line on demand. */
#pragma once

#include <poll.h>
#include <pthread.h>

#include "tests/services/service.h"

enum { PROXY_LINES_MAX = 8 };

enum proxy_mode {
    PROXY_PASSING,
    PROXY_LOSING_REQUEST, /* These two drop the next bytes that go their way, and then shut. */
    PROXY_LOSING_REPLY,
    PROXY_SHUT, /* It has cut every line, and hangs up on new ones. */
    PROXY_ENDING,
};

struct proxy {
    _Atomic enum proxy_mode mode;
    _Atomic unsigned turned_away;
    char url[SERVICE_TEXT_BYTES];

    pthread_t thread;
    uint16_t target;
    /* Each line is its client and then its server. The last is the listener. */
    struct pollfd sockets[2 * PROXY_LINES_MAX + 1];
};

void proxy_start(struct proxy *proxy, const struct service *postgres);
void proxy_stop(struct proxy *proxy);
