#include "net/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/base/check.h"
#include "net/addresses.h"

enum {
    BACKLOG_ALL = 4096,
    BACKLOG_EACH_MIN = 128,
    /* A killed server's port stays bound until the kernel has torn down its rings. */
    BIND_TRIES = 25,
    BIND_PAUSE_US = 20000,
};

uint32_t listener_backlog(uint32_t count)
{
    return MAX(BACKLOG_ALL / count, BACKLOG_EACH_MIN) * count;
}

static bool set_option(int socket, int level, int name, int value)
{
    return setsockopt(socket, level, name, &value, sizeof value) == 0;
}

/* Accepted sockets inherit the options. Returns the socket, or a negated errno. */
static int bind_socket(struct listener_options *options, bool listening)
{
    struct sockaddr *address = (struct sockaddr *)&options->address;
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0) return -errno;
    if (set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1) &&
        set_option(fd, SOL_SOCKET, SO_REUSEPORT, listening) &&
        set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1) &&
        set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, (int)options->kernel_send_bytes) &&
        bind(fd, address, options->address_size) == 0 &&
        getsockname(fd, address, &options->address_size) == 0 &&
        (!listening || listen(fd, (int)(listener_backlog(options->count) / options->count)) == 0))
        return fd;
    int cause = errno;
    close(fd);
    return -cause;
}

bool listener_open(struct listener_options *options, int *sockets, char *error, size_t error_size)
{
    /* A socket that shares its port would bind beside another server without complaint, so one
     * that does not goes first. */
    int result = bind_socket(options, false);
    for (int i = 1; i < BIND_TRIES && result == -EADDRINUSE; i++) {
        usleep(BIND_PAUSE_US);
        result = bind_socket(options, false);
    }
    int probe = result;

    uint32_t opened = 0;
    while (result >= 0 && opened < options->count) {
        result = bind_socket(options, true);
        if (result >= 0) sockets[opened++] = result;
    }
    if (probe >= 0) close(probe);
    if (result >= 0) return true;

    while (opened > 0) close(sockets[--opened]);
    char name[ADDRESS_TEXT_BYTES];
    listener_name(options, name);
    snprintf(error, error_size, "cannot listen on %s: %s", name,
             result == -EADDRINUSE ? "the port is in use" : strerror(-result));
    return false;
}

void listener_name(const struct listener_options *options, char text[ADDRESS_TEXT_BYTES])
{
    char host[INET6_ADDRSTRLEN] = "?", port[sizeof "65535"] = "?";
    getnameinfo((const struct sockaddr *)&options->address, options->address_size, host,
                sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    bool bracketed = options->address.ss_family == AF_INET6;
    snprintf(text, ADDRESS_TEXT_BYTES, bracketed ? "[%s]:%s" : "%s:%s", host, port);
}

bool listener_is_loopback(const struct listener_options *options)
{
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    memcpy(&v4, &options->address, sizeof v4);
    memcpy(&v6, &options->address, sizeof v6);
    return v4.sin_family == AF_INET
               ? ntohl(v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
               : IN6_IS_ADDR_LOOPBACK(&v6.sin6_addr);
}

uint64_t listener_address(const struct sockaddr_storage *peer)
{
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    memcpy(&v4, peer, sizeof v4);
    memcpy(&v6, peer, sizeof v6);
    return peer->ss_family == AF_INET6 ? address_of_ipv6(v6.sin6_addr.s6_addr)
                                       : address_of_ipv4((const uint8_t *)&v4.sin_addr);
}

uint64_t listener_peer(int socket)
{
    struct sockaddr_storage peer = {0};
    socklen_t size = sizeof peer;
    if (getpeername(socket, (struct sockaddr *)&peer, &size) != 0) return ADDRESS_UNKNOWN;
    return listener_address(&peer);
}
