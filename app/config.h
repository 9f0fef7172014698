/* The server's configuration: defaults, then the INI file, then the environment, then flags. */
#pragma once

#include <limits.h>
#include <sys/socket.h>

#include "app/log.h"
#include "core/pool.h"
#include "core/settings.h"
#include "net/backend.h"
#include "net/settings.h"

enum { URL_BYTES_MAX = 1023, SECRET_BYTES_MAX = 255, WORD_BYTES_MAX = SERVER_NAME_BYTES_MAX };

/* How to reach PostgreSQL or NATS. What was not given is empty. A secret was read from its file,
 * if it has one. */
struct service_config {
    char url[URL_BYTES_MAX + 1];
    char user[WORD_BYTES_MAX + 1];
    char password[SECRET_BYTES_MAX + 1], password_file[PATH_MAX];
    char tls_ca_file[PATH_MAX], tls_cert_file[PATH_MAX], tls_key_file[PATH_MAX];
};

struct endpoint {
    char host[HOST_BYTES_MAX + 1]; /* An IPv6 address has no brackets. */
    uint16_t port;
};

struct pool_config {
    char name[WORD_BYTES_MAX + 1]; /* Empty for one that is made from the address. */
    struct endpoint advertise;     /* With no host for `listen`, and no port for its port. */
    uint32_t game_servers_max;
    uint32_t players_per_server; /* 0 leaves it to `game.players`. */
    uint32_t query_timeout_ms, lease_ms, beat_ms, drain_s;
};

enum { ADMIN_TOKEN_BYTES_MIN = 32 };

struct optional_address {
    struct sockaddr_storage address;
    socklen_t size; /* 0 for off. */
    bool given;     /* Rather than the default. */
};

enum play_page { PLAY_AUTO, PLAY_ON, PLAY_OFF };

struct admin_config {
    struct optional_address listen;
    char token[SECRET_BYTES_MAX + 1], token_file[PATH_MAX]; /* Empty for the data folder's. */
    char audit_file[PATH_MAX];                              /* Likewise. */
    enum play_page play;
};

struct config {
    struct sockaddr_storage listen; /* Port 0 asks the kernel for a free one. */
    socklen_t listen_size;
    char world[PATH_MAX], data[PATH_MAX];
    bool world_is_sample;           /* None was given, and there is no ./world. */
    char ticket_key_file[PATH_MAX]; /* If not empty, `net.ticket_key` was read from it. */
    char tls_cert_file[PATH_MAX], tls_key_file[PATH_MAX]; /* Both empty for no TLS. */
    uint32_t cores; /* 0 means one for each CPU that the process was given. */
    enum backend_kind io;
    enum log_level log_level;
    enum log_style log_style;
    uint32_t shutdown_s;
    struct admin_config admin;

    uint32_t hash_threads, hash_memory_kib, hash_passes;
    uint32_t reserve_mib, cache_mib;

    struct pool_config pool;
    struct service_config postgres, nats; /* Without a URL for the first, the store is RocksDB. */
    char nats_token[SECRET_BYTES_MAX + 1], nats_token_file[PATH_MAX];
    char nats_prefix[WORD_BYTES_MAX + 1];

    struct settings game;
    struct net_settings net;
};

/* Fills `config` for the command whose arguments these are, `argv[0]` being its name. Returns
 * CONFIG_READY; or, having printed help or the problem, the status to exit with. */
enum { CONFIG_READY = -1 };
int config_load(struct config *config, int argc, char **argv);
