/* Requests that wait for their time, in a binary heap. Zero is empty. */
#pragma once

#include "core/store/request.h"

struct appointment {
    uint64_t due_ms, sequence; /* Ties go to the lower sequence. */
    struct store_request *request;
    uint32_t shard;
    enum store_status fault;
};

struct agenda {
    ARRAY(struct appointment) heap;
};

void agenda_add(struct agenda *agenda, struct appointment appointment);

/* Removes the earliest appointment, unless it is due after `now_ms`. */
bool agenda_take(struct agenda *agenda, uint64_t now_ms, struct appointment *due);

/* Frees the requests too, and leaves the agenda empty. */
void agenda_free(struct agenda *agenda);
