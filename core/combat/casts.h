/* An instance's queue of spells: those being cast, and projectiles in flight. */
#pragma once

#include "core/instance/instance.h"

/* It names units by id, so either may be gone when it is due. */
struct cast {
    struct list link;
    enum { CAST_PREPARING, CAST_FLYING, CAST_INTERRUPTED } stage;
    const struct spell *spell;
    uint64_t caster, target;
    enum entity_kind caster_kind;
    uint32_t power;
    uint64_t due_tick;
};

/* Whether the unit could begin now. On RESULT_OK, `*target` is the id of whom it would strike. */
enum result casts_check(const struct realm *realm, const struct unit *caster,
                        const struct spell *spell, uint64_t *target);

/* After casts_check() has allowed it. */
void casts_begin(struct realm *realm, struct unit *caster, const struct spell *spell,
                 uint64_t target);

/* The action of a living player. */
enum result casts_request(struct realm *realm, struct player *player,
                          const struct request *request);

/* Does nothing to a unit that is not casting. */
void casts_interrupt(struct realm *realm, struct unit *caster);

/* A cast with no cast time waits only for the next step, and neither a walk nor a wound stops it.
 */
static inline bool casts_takes_time(const struct unit *caster)
{
    return caster->cast && caster->cast->spell->cast_ms > 0;
}

/* The projectiles that are after a unit miss, wherever and whenever it turns up again. */
void casts_elude(const struct unit *target);

/* For a caster that changes zone. The first returns whether it was casting. */
bool casts_suspend(struct unit *caster, struct cast *cast);
void casts_resume(struct realm *realm, struct unit *caster, const struct cast *cast);

/* What another zone has aimed at a unit of this one, which decides what comes of it. */
struct strike;
void casts_receive(struct realm *realm, struct unit *target, const struct strike *strike);

void casts_step(struct realm *realm, struct instance *instance);

/* For an instance that stops stepping, where they would otherwise land on the next visit. */
void casts_cancel_all(struct realm *realm, struct instance *instance);
void casts_free(struct realm *realm, struct instance *instance);
