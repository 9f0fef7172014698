/* Waiting for something to become true. Every player goes on reading and writing meanwhile. */
#pragma once

#include <worldring/client.h>

#include "tests/support/test.h"

enum { PATIENCE_US = 30 * 1000 * 1000 };

/* Serves every player's socket, waiting a moment if none has input. */
void players_pump(void);

#define AWAIT(condition)                                                                           \
    for (uint64_t began_us = wr_now_us(); !(condition); players_pump())                            \
    (wr_now_us() - began_us < PATIENCE_US                                                          \
         ? (void)0                                                                                 \
         : _assert_true(0, "waited in vain for " #condition, __FILE__, __LINE__))
