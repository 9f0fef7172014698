/* The server's configuration: defaults, then the INI file, then the environment, then flags. */
#pragma once

#include <limits.h>
#include <sys/socket.h>

#include "core/base/log.h"
#include "core/settings.h"
#include "net/settings.h"

struct config {
    struct sockaddr_storage listen; /* Port 0 asks the kernel for a free one. */
    socklen_t listen_size;
    char world[PATH_MAX], data[PATH_MAX];
    char ticket_key_file[PATH_MAX]; /* If not empty, `net.ticket_key` was read from it. */
    uint32_t cores;                 /* 0 means one for each CPU that the process was given. */
    enum log_level log_level;
    uint32_t shutdown_s;

    uint32_t hash_threads, hash_memory_kib, hash_passes;
    uint32_t reserve_mib, cache_mib;

    struct settings game;
    struct net_settings net;
};

/* Fills `config` for the command whose arguments these are, `argv[0]` being its name. Returns
 * CONFIG_READY; or, having printed help or the problem, the status to exit with. */
enum { CONFIG_READY = -1 };
int config_load(struct config *config, int argc, char **argv);
