/* Connections: their bytes in and out, and their end. */
#pragma once

#include "perf/floor/floor.h"

/* Room for the frames of two flushes, and for answers. */
uint32_t conn_output_capacity(const struct options *options);

/* An io_handler, whose context is the floor. */
void conn_complete(void *context, const struct completion *completion);

/* Gives their tick to the connections of one slice, counted from the start. */
void conn_step(struct floor *floor, uint64_t slice);
