#include "tests/postgres/proxy.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/check.h"

enum { LISTENER = 2 * PROXY_LINES_MAX, LOOK_MS = 5, CHUNK_BYTES = 16 << 10 };

static struct sockaddr_in loopback(uint16_t port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static void drop(struct pollfd *end)
{
    if (end->fd >= 0) close(end->fd);
    *end = (struct pollfd){.fd = -1, .events = POLLIN};
}

static void cut_all(struct proxy *proxy)
{
    for (unsigned i = 0; i < LISTENER; i++) drop(&proxy->sockets[i]);
}

static void admit(struct proxy *proxy)
{
    int client = accept4(proxy->sockets[LISTENER].fd, NULL, NULL, SOCK_CLOEXEC);
    CHECK(client >= 0);
    if (proxy->mode == PROXY_SHUT) {
        close(client);
        proxy->turned_away++;
        return;
    }
    struct pollfd *line = proxy->sockets;
    for (; line->fd >= 0; line += 2) CHECK(line + 2 < proxy->sockets + LISTENER);
    struct sockaddr_in target = loopback(proxy->target);
    line[0].fd = client;
    line[1].fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    CHECK(connect(line[1].fd, (struct sockaddr *)&target, sizeof target) == 0);
}

static void relay(struct proxy *proxy, unsigned index)
{
    struct pollfd *from = &proxy->sockets[index], *to = &proxy->sockets[index ^ 1];
    char bytes[CHUNK_BYTES];
    ssize_t size = read(from->fd, bytes, sizeof bytes);
    if (size > 0 && proxy->mode == (index % 2 ? PROXY_LOSING_REPLY : PROXY_LOSING_REQUEST)) {
        cut_all(proxy);
        proxy->mode = PROXY_SHUT;
    } else if (size <= 0 || send(to->fd, bytes, (size_t)size, MSG_NOSIGNAL) != size) {
        drop(from);
        drop(to);
    }
}

static void *run(void *argument)
{
    struct proxy *proxy = argument;
    while (proxy->mode != PROXY_ENDING) {
        if (poll(proxy->sockets, LISTENER + 1, LOOK_MS) <= 0) continue;
        for (unsigned i = 0; i < LISTENER; i++)
            if (proxy->sockets[i].revents) relay(proxy, i);
        if (proxy->sockets[LISTENER].revents) admit(proxy);
    }
    return NULL;
}

void proxy_start(struct proxy *proxy, const struct service *postgres)
{
    *proxy = (struct proxy){.target = postgres->port};
    for (unsigned i = 0; i <= LISTENER; i++) proxy->sockets[i] = (struct pollfd){-1, POLLIN, 0};
    struct sockaddr_in address = loopback(0);
    int listener = proxy->sockets[LISTENER].fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    CHECK(bind(listener, (struct sockaddr *)&address, sizeof address) == 0);
    CHECK(getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    CHECK(listen(listener, PROXY_LINES_MAX) == 0);
    snprintf(proxy->url, sizeof proxy->url, "postgresql://worldring:%.64s@127.0.0.1:%u/postgres",
             postgres->password, ntohs(address.sin_port));
    CHECK(pthread_create(&proxy->thread, NULL, run, proxy) == 0);
}

void proxy_stop(struct proxy *proxy)
{
    proxy->mode = PROXY_ENDING;
    pthread_join(proxy->thread, NULL);
    cut_all(proxy);
    drop(&proxy->sockets[LISTENER]);
}
