/* Faults that lie in wait for the moment at which something is between two zones. */
#pragma once

/* For the table in faults.c. Each replaces the last of its kind, if that still waits. */
void ambush_server(void);
void ambush_client(void);

/* Before each slice. */
void ambushes_step(void);
