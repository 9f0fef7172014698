/* An operator, who gives decrees at any shard of any server and holds each to its answer. */
#pragma once

#include "tests/sim/checks.h"

/* Each gives one, if a server is up. */
void operator_strike(void);
void operator_announce(void);

/* The decree whose own batch this is, or NULL. A grant to one who plays is a deal's instead. */
const struct decree *decree_of(const struct commit *commit);

bool operator_has_edited(uint64_t character);

/* Whether the commit is a decree's edit of a character that is in no session's hands. */
static inline bool commit_is_edit(const struct commit *commit)
{
    for (uint32_t i = 0; i < commit->count; i++)
        if (commit->rewrites[i].before.kind == RECORD_CHARACTER) return decree_of(commit) != NULL;
    return false;
}
