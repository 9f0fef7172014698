/* The lives of an instance's creatures. A den is filled when its sector comes into someone's view,
 * and a creature is awake only while someone has its sector in view. */
#pragma once

#include "core/instance/instance.h"

#define DEN_NONE UINT32_MAX
#define ASLEEP UINT32_MAX

enum life {
    LIFE_LIVING,
    LIFE_CORPSE,
    LIFE_GONE, /* Out of the grid. It keeps its den empty until the respawn. */
};

struct creature {
    struct unit unit;
    uint32_t awake_index; /* Or ASLEEP. */
    enum life life;
    const struct creature_type *type;
    struct position home;

    /* creature/mind */
    uint64_t think_tick, target;
    uint64_t rival;      /* The last other to hurt it in this fight. */
    uint64_t pursued_ms; /* When it took its target, or last cast at it. */
    bool returning;

    struct list in_instance, in_due, in_strays;
    struct timer timer; /* Makes it due at `until_ms`. */
    uint64_t died_ms, until_ms;
    uint64_t killer;
    bool loot_owed;
    uint32_t den;    /* Its index in the map, or DEN_NONE. */
    struct npc *npc; /* NULL unless it is stored. */
};

/* NULL for any other entity, for a reflection, and for NULL. */
static inline struct creature *creature_of(struct entity *entity)
{
    return entity && entity->kind == ENTITY_CREATURE && !entity->reflected
               ? CONTAINER_OF(entity, struct creature, unit.entity)
               : NULL;
}

/* At home and in full health. The caller has checked creatures_have_room(). */
struct creature *creature_new(struct realm *realm, struct instance *instance,
                              const struct creature_type *type, uint64_t id, struct position at);

/* For one that changes zone: the first two take it off its instance's books and put it on the
 * next's. The third follows once it is in the grid. */
void creature_unlist(struct realm *realm, struct creature *creature);
void creature_enlist(struct realm *realm, struct instance *instance, struct creature *creature);
void creature_resume(struct realm *realm, struct creature *creature, bool was_awake);

/* The den's creature has ended in another zone, and it is time for the next. */
void creatures_free_den(struct realm *realm, struct instance *instance, uint32_t den);

/* Counts a refusal. */
bool creatures_have_room(struct realm *realm, const struct instance *instance);

/* Tries again the dens that were left empty for lack of room. */
void creatures_refill(struct realm *realm, struct instance *instance);

/* NULL if the instance has too many. */
struct creature *creature_spawn(struct realm *realm, struct instance *instance,
                                const struct creature_type *type, struct position at);

/* Its health has reached 0. `killer` may be NULL. */
void creature_die(struct realm *realm, struct creature *creature, struct entity *killer);

/* Takes it out of the grid with no corpse or loot. Its den respawns, and its row is deleted. */
void creature_remove(struct realm *realm, struct creature *creature);

/* After a change of its sector, health or home. */
void creature_changed(struct realm *realm, struct creature *creature);

/* Has creatures_tend() look at it. */
void creature_make_due(struct creature *creature);

/* Whether it can walk or be put into the sector of `to`, which is not its own. */
bool creature_may_enter(struct realm *realm, const struct creature *creature, struct position to);

/* A player's view went from one rectangle of sectors to another. Both are open. */
void creatures_watch(struct realm *realm, struct instance *instance, struct rect before,
                     struct rect after);

/* Drops loot, stores NPCs, clears corpses and respawns, for those that are due. */
void creatures_tend(struct realm *realm, struct instance *instance);

/* Moves those that are awake, or lets them fall asleep. */
void creatures_move(struct realm *realm, struct instance *instance);

void creatures_think(struct realm *realm, struct instance *instance);

/* Clears a sector that is about to be freed. False, having done nothing, if one of its creatures is
 * not stored, could not be made again, or is another zone's. */
bool creatures_evict(struct realm *realm, struct sector *sector);

void creatures_free(struct realm *realm, struct instance *instance);
