/* All that the floor says. Each appends to the connection's output. */
#pragma once

#include "core/protocol/request.h"
#include "perf/floor/floor.h"

/* A connection with no room for its answer is closed. */
void talk_answer(struct floor *floor, struct conn *conn, const struct request *request);
void talk_close(const struct floor *floor, struct conn *conn, enum close_reason reason);

/* The tick's frame, if it has one. A connection that is two flushes behind goes without. */
void talk_tick(struct floor *floor, struct conn *conn, uint32_t tick);
