/* Faults that lie in wait for the moment at which something is between two zones. */
#pragma once

/* For the table in faults.c. Each lays some, which wait for as long as it takes. */
void ambush_server(void);
void ambush_client(void);

/* Before each slice. */
void ambushes_step(void);
