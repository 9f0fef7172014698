/* The server on the crash tests' disk, which fails on demand. */
#pragma once

#include "tests/crash/disk/disk.h"
#include "tests/server/player.h"

#define WEAK_DISK_TEST(name)                                                                       \
    cmocka_unit_test_setup_teardown(name, weak_disk_set_up, weak_disk_tear_down)

extern struct disk weak_disk;

int weak_disk_set_up(void **state);
int weak_disk_tear_down(void **state);

/* Brings a trade of the giver's item to where only the taker's acceptance is missing. */
void trade_prepare(struct player *giver, struct player *taker, uint64_t item);

/* Queues that acceptance. */
void trade_conclude(struct player *taker);

/* Waits for the end of the player's trade, and returns its result. */
unsigned trade_result(struct player *player);

uint64_t first_item(const struct player *player);
