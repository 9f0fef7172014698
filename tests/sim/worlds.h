/* The worlds that runs are played in. They are read once, and each run's process has a copy. */
#pragma once

#include "core/world/world.h"

/* What an item type or an integer variable is worth in gold. A NULL name ends a list. */
struct price {
    const char *name;
    int64_t gold;
};

struct playground {
    const char *name;
    struct world *world;
    bool built_in;
    const struct price *prices; /* If not NULL, its scripts only exchange things of equal worth. */
    ARRAY(char *) messages;     /* The kinds of GAME message that its scripts handle. */
};

struct worlds {
    ARRAY(struct playground) all;
};

/* The user's world in `folder`, or with NULL the built-in ones. False after saying why. */
bool worlds_read(struct worlds *worlds, const char *folder);
void worlds_free(struct worlds *worlds);
