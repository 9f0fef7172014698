/* Every line of chat of a run. Its text is its number, so that it is known wherever it turns up. */
#pragma once

#include "core/base/memory.h"
#include "core/bus/bulletin.h"

struct line {
    uint32_t number; /* From 1, in the order in which they were sent. */
    enum channel channel;
    uint64_t speaker;

    /* checks/chat.c fills these in once a server has let it pass. */
    uint64_t moment; /* Orders it among other events. 0 until then. */
    uint64_t audience;
    uint32_t origin;
    int64_t wall_ms;
    uint64_t horizon_ms;     /* The mail's, then. */
    uint32_t previous, next; /* Of the same speaker, who has played on in between. */
};

/* Returns the text, which is good until the next call. */
const char *lines_write(enum channel channel, uint64_t speaker);

/* Each is NULL if there is none, and good until the next is written. */
struct line *lines_read(const char *text);
struct line *lines_get(uint32_t number);

void lines_free(void);
