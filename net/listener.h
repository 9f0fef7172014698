/* Listening sockets: one for each shard, on one port, which the kernel shares connections among. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

enum { ADDRESS_TEXT_BYTES = 64 };

struct listener_options {
    struct sockaddr_storage address; /* Port 0 is replaced by the port that was given. */
    socklen_t address_size;
    uint32_t count;
    uint32_t kernel_send_bytes;
};

/* Fills `sockets`. False, with one plain line in `error` and nothing left open, on failure. */
bool listener_open(struct listener_options *options, int *sockets, char *error, size_t error_size);

/* How many connections can be waiting on `count` listeners together. */
uint32_t listener_backlog(uint32_t count);

/* As HOST:PORT. */
void listener_name(const struct listener_options *options, char text[ADDRESS_TEXT_BYTES]);

/* Whether only this machine can connect. */
bool listener_is_loopback(const struct listener_options *options);

/* What stands for a peer, as in net/addresses.h. */
uint64_t listener_address(const struct sockaddr_storage *peer);

/* The same, for an accepted socket. */
uint64_t listener_peer(int socket);
