/* Picks a client's tier from what it is sent. Part of a connection. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A leaky bucket, in thousandths of a byte. Zero has spent nothing. */
struct budget {
    uint64_t level;
    uint64_t charged_ms;
    uint64_t spell_spent, spell_began_ms; /* A spell ends with a change of tier, or a review. */
};

/* In each, `bytes_per_s` is the budget, and above 0. */

void budget_charge(struct budget *budget, uint32_t bytes_per_s, uint32_t bytes, uint64_t now_ms);

/* The tier to go on in. It is faster than `tier` only with `may_quicken`, and then by one. */
uint8_t budget_tier(struct budget *budget, uint32_t bytes_per_s, uint8_t tier, bool may_quicken);

/* Whether the debt is too deep for the client's mean to be within the budget. */
bool budget_broken(const struct budget *budget, uint32_t bytes_per_s);
