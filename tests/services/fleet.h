/* A real pool on loopback, for tests and tools: PostgreSQL, nats-server, and `worldring` processes.
 * All of it dies with the thread that started it. What returns false has said why. */
#pragma once

#include <jansson.h>

#include "core/pool.h"
#include "perf/bench/child.h"
#include "tests/services/service.h"

enum { FLEET_NODES_MAX = 8 };

/* One server, through all its starts. */
struct node {
    struct fleet *fleet;
    enum server_role role; /* ROLE_LOGIN or ROLE_GAME. */
    char name[SERVER_NAME_BYTES_MAX + 1];
    uint16_t port;
    char address[sizeof "127.0.0.1:65535"];
    const cpu_set_t *cpus; /* NULL for this process's. */
    struct child child;    /* Its pid is 0 while it is down. */
    int log;               /* Its standard error, from every start. */
    struct buffer log_text;

    /* From what this start has printed. */
    bool listening;
    uint16_t admin_port;
    uint32_t reports; /* How many lines of statistics. */
    json_t *report;   /* The last of them. */
};

/* Set any of the first four, which are only borrowed, and leave the rest zero. */
struct fleet {
    const char *const *arguments; /* For every server, such as --world. They end with NULL. */
    void (*idle)(void *context);  /* Called over and over during waits, unless NULL. May block. */
    void *context;
    const char *ticket_key; /* For every server, unless NULL. */

    struct service postgres, nats; /* See service.h for how to kill and restart them. */
    struct node nodes[FLEET_NODES_MAX];
    uint32_t count;
};

/* Whether this build has both client libraries, and this machine both services. */
bool fleet_is_possible(void);

/* Starts the two services, with an empty database. */
void fleet_open(struct fleet *fleet);

/* Gives it a port, which it keeps. It is not started. */
struct node *fleet_add(struct fleet *fleet, enum server_role role, const char *name);

/* Waits until every server that runs knows of exactly the game servers that run, all of them open.
 * None may be paused. */
bool fleet_settle(struct fleet *fleet);

/* Stops every server, without draining, and forgets them. True if all that ran exited with 0. */
bool fleet_clear(struct fleet *fleet);

/* The same, and removes the services. */
bool fleet_close(struct fleet *fleet);

/* The server on that port, or NULL. */
struct node *fleet_find(struct fleet *fleet, uint16_t port);

/* Returns at once: poll until it is listening. `arguments` follow the fleet's, and may be NULL. */
bool node_launch(struct node *node, const char *const *arguments);

/* The same, but waits until it listens. */
bool node_start(struct node *node, const char *const *arguments);

/* Takes in what it has printed, without waiting. False once it has ended, or if it is down. */
bool node_poll(struct node *node);

/* SIGUSR1 asks for statistics, which a later poll brings. */
void node_signal(const struct node *node, int signal);

/* Asks, and waits. NULL if it ends or stays silent. Good until the next poll. */
const json_t *node_report(struct node *node);

/* Waits for its end, and kills it if that is long in coming. Returns the exit status, or minus the
 * signal. */
int node_reap(struct node *node);

/* All that it has logged, good until the next call. */
const char *node_log(struct node *node);
