/* The real server, on a scratch folder and a free loopback port. */
#pragma once

#include <jansson.h>
#include <signal.h>

#include "core/base/check.h"
#include "tests/server/await.h"
#include "tests/server/process.h"

/* Gives the test its scratch folder. A server that is left running must then stop with status 0,
 * which it does not after a sanitizer's report. */
#define SERVER_TEST(name) cmocka_unit_test_setup_teardown(name, server_set_up, server_tear_down)

enum { PATH_BYTES = 512, STARTING_ITEMS = 3 };

extern struct server {
    struct process process;
    struct process other; /* For any second run of the program. */
    struct surroundings surroundings;
    char folder[PATH_BYTES], world[PATH_BYTES], data[PATH_BYTES];
    char address[sizeof "127.0.0.1:65535"];
    uint16_t port, admin_port;
} server;

int server_set_up(void **state);
int server_tear_down(void **state);

/* Replaces the world; ' stands for ". The first has a town, a field, a dungeon and a house. Portals
 * lead from each to all, from within 200 tiles of (0, 0), and players appear on tile (8, 8). */
void server_write_world(const char *json);

/* Guests and view checks are on, unless the settings, each SECTION.KEY=VALUE, say otherwise. */
void server_start(unsigned cores, const char *const *settings);

/* Waits for the text to appear in the log, which a thread of its own writes. */
void server_await_log(const char *text);

void server_signal(int signal);
void server_stop(void);
void server_kill(void);

/* Sends SIGUSR1 or SIGUSR2. Returns an array of the lines printed, good until the next call. */
const json_t *server_report(int signal);

/* One of the totals, as of now. */
int64_t server_figure(const char *name);

/* Runs the program to its end as `server.other`, and returns its standard output. */
const char *run_expecting(int status, const char *const *arguments);

/* A connected socket. The size of its receive buffer is the system's if `receive_bytes` is 0. */
int server_dial(int receive_bytes);
