/* The faults that take a whole server, the store or the bus away, and their ends. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct rig;

void outages_open(void);

/* Before each slice. */
void outages_step(void);

/* Runs until every server is up with its lease, and no other lease is left. */
void outages_end(void);

/* For the table in faults.c. */
void outage_crash(void);
void outage_ambush(void);
void outage_stop(void);
void outage_jump(void);

/* For one that is up. The second is false if it is leaving already. */
void outage_crash_of(struct rig *server);
bool outage_leave(struct rig *server, bool drains);

/* These are for a pool. */
void outage_drain(void);
void outage_pause(void);
void outage_store(void);
void outage_bus_cut(void);
void outage_bus_down(void);
void outage_bus_slow(void);

/* Whether from that time on the bus has lost nothing; and has also kept nothing waiting. */
bool bus_whole_since(int64_t wall_ms);
bool bus_sound_since(int64_t wall_ms);
