/* Creatures that are stored in their sectors.
 *
 * A row follows its creature into a new sector at once, in one batch that holds both sectors. Other
 * changes are stored when it falls asleep, and every autosave until then. So a sector that nobody
 * watches has nothing to save, and a read never meets a row that is on its way.
 *
 * A row is written only into a zone's own sectors. While its creature is outside them, or another
 * zone has it, the row stays behind and its sector is held: reading that again would make two. */
#pragma once

#include "core/creature/creature.h"
#include "core/item/deal.h"

struct npc {
    struct npc_record stored;
    uint64_t version; /* VERSION_ABSENT once it has been deleted, or given up on. */
    uint64_t stored_ms;
    bool writing;
    bool anchored;
    struct cell anchor; /* The sector that is held for it. */
};

/* Makes the creature of a row, and tells the scripts by that hook. A row that the world has no type
 * for is reported, and stays stored. */
void npc_load(struct realm *realm, struct instance *instance, const struct record *row,
              enum hook hook);

/* Plans a new one, which appears when the deal is applied. */
void npc_create(struct deal *deal, const struct creature_type *type, struct position at);

/* Brings the row up to date, if it is time. A dead one's loot comes in the batch that deletes it.
 */
void npc_tend(struct realm *realm, struct creature *creature);

/* Holds or lets go of its row's sector, as is now needed. `row_left` says that a commit has just
 * replaced or deleted the row. */
void npc_anchor(struct realm *realm, struct creature *creature, bool row_left);

/* In the zone that has the sector. */
void npc_unanchor(struct realm *realm, struct instance *instance, struct cell sector,
                  bool row_left);

/* Whether its row is as it is now, with no write under way. */
bool npc_is_stored(const struct creature *creature);

/* Whether it is a stored creature with changes that have waited for long enough. */
bool npc_wants_autosave(const struct realm *realm, const struct creature *creature);

static inline bool npc_is_writing(const struct creature *creature)
{
    return creature->npc && creature->npc->writing;
}

static inline struct record npc_row_after(const struct npc_change *change)
{
    return (struct record){
        .kind = RECORD_NPC, .version = change->version + 1, .npc = change->after};
}
