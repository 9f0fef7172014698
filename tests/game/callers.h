/* Bots that log in without waiting for the answer, and remember their place in the queue. */
#pragma once

#include "tests/game/scene.h"

struct caller {
    struct bot *bot;
    uint32_t place; /* As last told. 0 is never. */
    bool plays;     /* Once logged in, it makes a character and enters the world. */
};

/* Makes the bot, named and given a shard by how many the rig has, and sends its guest login. */
void caller_call(struct caller *caller, struct rig *rig);

/* The same for a bot that exists, and is connected anew. */
void caller_call_as(struct caller *caller, struct bot *bot);

bool caller_is_in(const struct caller *caller);
