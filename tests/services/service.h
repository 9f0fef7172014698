/* A throw-away PostgreSQL or nats-server on loopback, by way of scripts/service. It dies with the
 * thread that started it. What cannot be done aborts, with the service's log. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum service_kind { SERVICE_POSTGRES, SERVICE_NATS };

enum { SERVICE_TEXT_BYTES = 256 };

struct service {
    enum service_kind kind;
    pid_t pid; /* 0 while it is down. */
    uint16_t port;
    char folder[SERVICE_TEXT_BYTES];   /* Temporary. Certificates may be put here. */
    char url[SERVICE_TEXT_BYTES];      /* Known once it has started. */
    char password[SERVICE_TEXT_BYTES]; /* PostgreSQL's, for the user worldring. It is in `url`. */
};

/* Whether both are. */
bool service_is_installed(void);

/* One that no outgoing connection will take while its server restarts. */
uint16_t service_free_port(void);

/* Picks a free port, and a folder in $TMPDIR. It is in /tmp instead if PostgreSQL, which under root
 * runs as another user, could not enter that. */
void service_init(struct service *service, enum service_kind kind);

/* Returns once it answers. A later start has the same port and data. `options` are added to the
 * server's command line, end with NULL, and may be NULL. */
void service_start(struct service *service, const char *const *options);

/* These two do nothing if it is down. A killed PostgreSQL recovers from its log. */
void service_stop(struct service *service);
void service_kill(struct service *service);

/* Freezes every process of it, with its connections left open, and lets them go on. */
void service_pause(struct service *service);
void service_resume(struct service *service);

/* The CPU time that this start has used, in all its processes. */
uint64_t service_cpu_us(const struct service *service);

/* Kills it, and removes its folder. */
void service_free(struct service *service);

/* The program of that name beside this one, as when both are installed. Otherwise `built`. */
const char *service_find(char path[PATH_MAX], const char *built);
