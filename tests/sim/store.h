/* Stands at the fake store: gives each request its delay or failure, and shows each commit to the
 * ledger and the checks. */
#pragma once

#include <stdint.h>

#include "core/store/request.h"

struct rig;

struct store_weather {
    uint32_t read_ms_max, commit_ms_max;
    uint32_t read_fails_one_in, commit_fails_one_in; /* 0 is never. */
    bool disk_full;
};

extern struct store_weather store_weather;

void store_watch(struct rig *server);

/* Whether a commit that changes items or gold is durable, and its shard does not know yet. */
bool store_owes_answer(const struct rig *server);

/* The server has ended. */
void store_forget(const struct rig *server);
