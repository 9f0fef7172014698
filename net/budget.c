#include "net/budget.h"

#include "net/outlook.h"

/* Amounts are in milliseconds of the budget. In any 15 s a client is sent at most what leaks away,
 * 13.5 s of it, and the level at the end, which the tiers keep under 1.5 s. */
enum {
    LEAK_MS_PER_S = 900,
    DEPTH_MS = 800,
    DEBT_MS_PER_TIER = 80,
    BROKEN_MS = 1500,
    /* Debt beyond this is forgiven, so that a client recovers soon after the crowd has gone. */
    LEVEL_MS_MAX = 4000,

    /* The next tier up costs about half as much again. */
    CALM_SPELL_MS = 3000,
    CALM_MS_PER_S = 650,
    CALM_LEVEL_MS = 250,
};

_Static_assert(DEPTH_MS + TIER_SLOWEST * DEBT_MS_PER_TIER < BROKEN_MS, "every tier is tried first");

void budget_charge(struct budget *budget, uint32_t bytes_per_s, uint32_t bytes, uint64_t now_ms)
{
    uint64_t spent = (uint64_t)bytes * 1000, level = budget->level + spent;
    uint64_t elapsed_ms = now_ms - MIN(now_ms, budget->charged_ms);
    uint64_t leaked = elapsed_ms * ((uint64_t)bytes_per_s * LEAK_MS_PER_S / 1000);
    budget->level = MIN(level - MIN(level, leaked), (uint64_t)bytes_per_s * LEVEL_MS_MAX);
    budget->spell_spent += spent;
    budget->charged_ms += elapsed_ms;
}

static uint8_t begin_spell(struct budget *budget, uint8_t tier)
{
    budget->spell_spent = 0;
    budget->spell_began_ms = budget->charged_ms;
    return tier;
}

/* The deeper the debt, the slower the tier. So a tier that nearly fits is given time, and a flood
 * goes through them all in a few ticks. */
static uint8_t tier_for_debt(uint64_t level_ms)
{
    if (level_ms <= DEPTH_MS) return 0;
    return (uint8_t)MIN(1 + (level_ms - DEPTH_MS) / DEBT_MS_PER_TIER, TIER_SLOWEST);
}

uint8_t budget_tier(struct budget *budget, uint32_t bytes_per_s, uint8_t tier, bool may_quicken)
{
    uint64_t level_ms = budget->level / bytes_per_s;
    if (tier_for_debt(level_ms) > tier) return begin_spell(budget, tier_for_debt(level_ms));

    uint64_t spell_ms = budget->charged_ms - budget->spell_began_ms;
    if (tier == 0 || spell_ms < CALM_SPELL_MS || !may_quicken) return tier;
    bool calm = level_ms <= CALM_LEVEL_MS &&
                budget->spell_spent / bytes_per_s <= spell_ms * CALM_MS_PER_S / 1000;
    return begin_spell(budget, calm ? tier - 1 : tier);
}

bool budget_broken(const struct budget *budget, uint32_t bytes_per_s)
{
    return budget->level > (uint64_t)bytes_per_s * BROKEN_MS;
}
