/* What a run needs from the machine. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Raises the limit on open files, which the server inherits. False if `players` cannot fit. */
bool host_raise_descriptors(uint32_t players, uint32_t cores);

/* The most players that the hard limit on open files allows. */
uint32_t host_players_max(uint32_t cores);

/* Picks the server's CPUs among this process's, and moves this process to the rest. With too few
 * to divide, both keep them all, and it returns false. */
bool host_divide_cpus(uint32_t cores, cpu_set_t *server);

/* The kernel's memory for all TCP sockets, so both ends over loopback. False if unknown. */
bool host_socket_bytes(uint64_t *bytes);

/* Reads a CPU-time clock. 0 if its process is gone. */
uint64_t host_cpu_us(clockid_t clock);

/* From now on SIGINT, SIGTERM and SIGHUP only make host_interrupted() true. */
void host_catch_signals(void);
bool host_interrupted(void);
