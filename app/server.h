/* The parts of one running server, of any role. Called from the main thread. */
#pragma once

#include "app/config.h"
#include "app/courier.h"
#include "app/membership.h"
#include "net/listener.h"
#include "storage/boot.h"

enum server_stage { STAGE_STARTING, STAGE_SERVING, STAGE_DRAINING, STAGE_STOPPING };

/* The admin threads read it too. Past STAGE_STARTING only `error` and the atomics change. */
struct server {
    /* The caller's. */
    struct config config;
    enum server_role role;
    struct log log;
    struct world *world;

    _Atomic(enum server_stage) stage;
    uint64_t started_ms;
    struct admin *admin; /* NULL if it is off. */
    struct admission admission;
    struct listener_options listening;
    int *listeners;
    struct tls_identity *identity; /* NULL without TLS. */
    _Atomic int64_t certificate_expiry_s;
    struct cores *cores;
    struct hasher *hasher;
    struct courier *courier;
    struct hub *hub;
    struct membership *membership; /* NULL for ROLE_WHOLE. */
    struct membership_view joined; /* From before the store was read. */
    struct store *store;
    struct lender *lender;
    struct boot boot;
    char error[PATH_MAX + 512];
};

/* Whatever can be refused is tried before the store is touched. False, with one line in `error`. */
bool server_open(struct server *server);

void server_start(struct server *server);

struct report_sources server_sources(const struct server *server);

/* After cores_end(), or without server_start(). */
void server_close(struct server *server);
