/* What the other checks must know of an operator's decrees. */
#pragma once

#include "tests/sim/checks.h"

/* Gives a copy to any shard of any server that is up, and holds it to its answer. */
void decrees_give(const struct decree *draft);

/* The decree whose own batch this is, or NULL. A grant to one who plays is a deal's instead. */
const struct decree *decree_of(const struct commit *commit);

bool decrees_have_edited(uint64_t character);

/* Whether the commit is a decree's edit of a character that is in no session's hands. */
static inline bool commit_is_edit(const struct commit *commit)
{
    for (uint32_t i = 0; i < commit->count; i++)
        if (commit->rewrites[i].before.kind == RECORD_CHARACTER) return decree_of(commit) != NULL;
    return false;
}
