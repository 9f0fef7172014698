/* The servers of a run: one alone, or a login server and two or three game servers. */
#pragma once

#include "tests/sim/sim.h"

/* Chooses their settings, and starts them. */
void servers_open(bool pooled);
void servers_free(void);

/* The rig's own, with the checks told. A server that has stopped is ended by a crash too. */
void server_start(struct rig *server);
void server_end(struct rig *server);

/* Ends one whose clean stop is over, and gives its lease up. */
void server_end_stopped(struct rig *server);

/* When its last start was, by the wall clock. */
int64_t server_started_wall_ms(const struct rig *server);

/* Any that is up and not paused, or NULL. */
struct rig *servers_draw(void);
