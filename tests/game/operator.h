/* Decrees, for tests. Each lasts until 64 more have been given. */
#pragma once

#include "tests/game/scene.h"
#include "tests/game/soundness.h"

/* Does not wait. As in `DECREE(rig, DECREE_GRANT, "Ann", .text = "coin", .amount = 2)`. */
#define DECREE(rig, type_, ...)                                                                    \
    operator_give(rig, &(struct terms){.type = type_, .name = __VA_ARGS__})

/* Runs until the answer, and returns its result. */
#define ENACT(rig, ...) operator_await(rig, DECREE(rig, __VA_ARGS__))->result

struct terms {
    enum decree_type type;
    const char *name, *text;
    uint32_t amount;
    enum account_kind login;
    const struct cell *tile;
};

/* To each shard in turn. */
struct decree *operator_give(struct rig *rig, const struct terms *terms);
struct decree *operator_await(struct rig *rig, struct decree *decree);
bool operator_has_answer(const struct decree *decree);

/* The last that was given. */
const struct decree *operator_last(void);

/* Keeps what the bot is told when it is closed, for farewell(). */
void keep_farewell(struct bot *bot);
const char *farewell(void);
