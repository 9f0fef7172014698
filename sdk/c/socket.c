/* A client over one non-blocking TCP socket. */
#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "sdk/c/clock.h"

enum {
    ADDRESS_BYTES_MAX = WR_HOST_BYTES_MAX + sizeof "[]:65535" - 1,
    RECEIVE_BYTES = 32 << 10,
    NS_PER_US = 1000,
    FOLLOW_MS = 10000, /* A token's life. */
    ERROR_BYTES_MAX = 511,
};

struct wr_socket {
    struct wr_client *client;
    int descriptor;
    int follow_ms;
    uint64_t answer_due_us; /* After a handoff, until the new server has said something. Or 0. */
    char address[ADDRESS_BYTES_MAX + 1];
};

uint64_t wr_now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * US_PER_S + (uint64_t)now.tv_nsec / NS_PER_US;
}

/* getaddrinfo() would take a larger number modulo 2^16. */
static bool port_valid(const char *port)
{
    if (port[strspn(port, "0123456789")] != '\0' || strlen(port) >= sizeof "65535") return false;
    unsigned long number = strtoul(port, NULL, 10);
    return number >= 1 && number <= UINT16_MAX;
}

/* Returns NULL, or the cause of failure. */
static const char *resolve(const char *address, struct addrinfo **found)
{
    const char *colon = strrchr(address, ':');
    if (!colon || colon == address || !port_valid(colon + 1)) return "expected HOST:PORT";
    size_t size = (size_t)(colon - address);
    if (address[0] == '[' && colon[-1] == ']') {
        address++;
        size -= 2;
    }
    if (size > WR_HOST_BYTES_MAX) return "the host's name is too long";
    char host[WR_HOST_BYTES_MAX + 1] = {0};
    memcpy(host, address, size);

    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = getaddrinfo(host, colon + 1, &hints, found);
    return status == 0 ? NULL : gai_strerror(status);
}

/* Returns 0 or an errno. */
static int establish(int descriptor, const struct addrinfo *peer, int timeout_ms)
{
    if (connect(descriptor, peer->ai_addr, peer->ai_addrlen) == 0) return 0;
    if (errno != EINPROGRESS) return errno;

    struct pollfd waiter = {.fd = descriptor, .events = POLLOUT};
    int ready;
    do ready = poll(&waiter, 1, timeout_ms);
    while (ready < 0 && errno == EINTR);
    if (ready <= 0) return ready == 0 ? ETIMEDOUT : errno;

    int failure = 0;
    socklen_t size = sizeof failure;
    return getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &failure, &size) == 0 ? failure : errno;
}

/* Tries each address in turn. Returns a descriptor, or -1 with the last errno in `*failure`. */
static int dial(const struct addrinfo *peer, int timeout_ms, int *failure)
{
    for (; peer; peer = peer->ai_next) {
        int descriptor = socket(peer->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        *failure = descriptor < 0 ? errno : establish(descriptor, peer, timeout_ms);
        if (*failure == 0) return descriptor;
        if (descriptor >= 0) close(descriptor);
    }
    return -1;
}

/* Returns a descriptor, or -1 with the cause in `error`. */
static int reach(const char *address, int timeout_ms, char *error, size_t error_size)
{
    struct addrinfo *found = NULL;
    const char *cause = resolve(address, &found);
    int descriptor = -1, failure = 0;
    if (!cause) {
        descriptor = dial(found, timeout_ms, &failure);
        freeaddrinfo(found);
    }
    if (descriptor < 0) {
        snprintf(error, error_size, "cannot connect to %s: %s", address,
                 cause ? cause : strerror(failure));
        return -1;
    }
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return descriptor;
}

struct wr_socket *wr_socket_connect(struct wr_client *client, const char *address, int timeout_ms,
                                    char *error, size_t error_size)
{
    int descriptor = reach(address, timeout_ms, error, error_size);
    if (descriptor < 0) return NULL;
    struct wr_socket *connection = NEW(struct wr_socket);
    *connection = (struct wr_socket){.client = client, .descriptor = descriptor};
    connection->follow_ms = timeout_ms > 0 && timeout_ms < FOLLOW_MS ? timeout_ms : FOLLOW_MS;
    snprintf(connection->address, sizeof connection->address, "%s", address);
    wr_client_open(client);
    return connection;
}

static void follow(struct wr_socket *socket, const struct wr_handoff *handoff)
{
    char address[sizeof socket->address], error[ERROR_BYTES_MAX + 1];
    snprintf(address, sizeof address, strchr(handoff->host, ':') ? "[%s]:%u" : "%s:%u",
             handoff->host, handoff->port);
    socket->answer_due_us = wr_now_us() + (uint64_t)socket->follow_ms * US_PER_MS;
    int descriptor = reach(address, socket->follow_ms, error, sizeof error);
    if (descriptor < 0) {
        wr_client_lost(socket->client, error);
        return;
    }
    close(socket->descriptor);
    socket->descriptor = descriptor;
    memcpy(socket->address, address, sizeof address);
    wr_client_follow(socket->client);
}

/* Returns whether bytes are left. An error is left for recv() to find, because a CLOSE that gives
 * the reason may still be unread. */
static bool flush(struct wr_socket *socket)
{
    size_t size;
    const uint8_t *bytes = wr_client_output(socket->client, &size);
    if (size == 0) return false;
    ssize_t sent = send(socket->descriptor, bytes, size, MSG_NOSIGNAL);
    if (sent > 0) wr_client_sent(socket->client, (size_t)sent);
    return sent < (ssize_t)size;
}

static void receive(struct wr_socket *socket)
{
    uint8_t bytes[RECEIVE_BYTES];
    ssize_t size = recv(socket->descriptor, bytes, sizeof bytes, 0);
    if (size > 0) socket->answer_due_us = 0;
    if (size > 0)
        wr_client_receive(socket->client, bytes, (size_t)size, wr_now_us());
    else if (size == 0)
        wr_client_lost(socket->client, "the server hung up");
    else if (errno != EAGAIN && errno != EINTR)
        wr_client_lost(socket->client, strerror(errno));
}

/* A frozen server's kernel still takes connections. Returns -1 if no answer is due. */
static int answer_wait_ms(const struct wr_socket *socket)
{
    if (!socket->answer_due_us) return -1;
    uint64_t now_us = wr_now_us();
    if (now_us >= socket->answer_due_us) return 0;
    return (int)((socket->answer_due_us - now_us) / US_PER_MS) + 1;
}

bool wr_socket_pump(struct wr_socket *socket, int timeout_ms)
{
    if (wr_client_state(socket->client) == WR_STATE_CLOSED) return false;
    struct pollfd waiter = {.fd = socket->descriptor, .events = POLLIN};
    if (flush(socket)) waiter.events |= POLLOUT;
    int due_ms = answer_wait_ms(socket);
    if (due_ms >= 0 && (timeout_ms < 0 || due_ms < timeout_ms)) timeout_ms = due_ms;
    if (timeout_ms == 0 || poll(&waiter, 1, timeout_ms) > 0) receive(socket);
    if (due_ms == 0 && socket->answer_due_us)
        wr_client_lost(socket->client, "the server that it was handed to does not answer");
    const struct wr_handoff *handoff = wr_client_handoff(socket->client);
    if (handoff) follow(socket, handoff);
    flush(socket);
    return wr_client_state(socket->client) != WR_STATE_CLOSED;
}

int wr_socket_descriptor(const struct wr_socket *socket)
{
    return socket->descriptor;
}

const char *wr_socket_address(const struct wr_socket *socket)
{
    return socket->address;
}

void wr_socket_close(struct wr_socket *socket)
{
    if (!socket) return;
    flush(socket);
    close(socket->descriptor);
    wr_client_lost(socket->client, "the client hung up");
    free(socket);
}
