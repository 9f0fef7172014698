#include "core/band/roster.h"

#include <string.h>

#include "core/session/name.h"

bool roster_load(struct roster *roster, const struct store_request *scan)
{
    const struct record *rows = scan->rows.items;
    *roster = (struct roster){0};
    if (scan->damaged.count > 0 || scan->more) return false;
    if (scan->rows.count == 0) return true;
    if (rows[0].kind != RECORD_BAND) return false;

    roster->revision = rows[0].version;
    roster->band = rows[0].band;
    for (uint32_t i = 1; i < scan->rows.count; i++)
        *ARRAY_PUSH(&roster->members) = (struct member){rows[i].member, rows[i].version, false};
    if (roster_find(roster, roster->band.leader)) return true;
    roster_free(roster);
    return false;
}

struct roster roster_copy(const struct roster *roster)
{
    struct roster copy = {.revision = roster->revision, .band = roster->band};
    for (uint32_t i = 0; i < roster->members.count; i++)
        *ARRAY_PUSH(&copy.members) = roster->members.items[i];
    return copy;
}

void roster_free(struct roster *roster)
{
    free(roster->members.items);
    *roster = (struct roster){0};
}

/* Where the character is, or would go. */
static uint32_t index_of(const struct roster *roster, uint64_t character)
{
    uint32_t low = 0, high = roster->members.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (roster->members.items[middle].row.character < character)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct member *member_at(const struct roster *roster, uint32_t index)
{
    return index < roster->members.count ? &roster->members.items[index] : NULL;
}

struct member *roster_find(const struct roster *roster, uint64_t character)
{
    struct member *member = member_at(roster, index_of(roster, character));
    return member && member->row.character == character ? member : NULL;
}

enum rank roster_rank(const struct roster *roster, uint64_t character)
{
    const struct member *member = roster_find(roster, character);
    if (!member) return RANK_NONE;
    return character == roster->band.leader ? RANK_LEADER : member->row.rank;
}

void roster_put(struct roster *roster, struct member_record row)
{
    struct member *member = roster_find(roster, row.character);
    if (!member) {
        CHECK(roster->members.count < BAND_MEMBERS_MAX);
        uint32_t index = index_of(roster, row.character), later = roster->members.count - index;
        (void)ARRAY_PUSH(&roster->members);
        member = &roster->members.items[index];
        memmove(member + 1, member, later * sizeof *member);
        *member = (struct member){.row.joined = roster->revision};
    }
    row.band = roster->band.id;
    row.joined = member->row.joined;
    member->row = row;
    member->version++;
}

void roster_remove(struct roster *roster, uint64_t character)
{
    struct member *member = roster_find(roster, character);
    if (!member) return;
    const struct member *last = &roster->members.items[--roster->members.count];
    memmove(member, member + 1, (size_t)(last - member) * sizeof *member);
}

bool roster_walk(struct roster_walk *walk)
{
    const struct member *before = member_at(walk->from, walk->from_index);
    const struct member *after = member_at(walk->to, walk->to_index);
    bool both = before && after;
    walk->before = both && after->row.character < before->row.character ? NULL : before;
    walk->after = both && before->row.character < after->row.character ? NULL : after;
    walk->from_index += walk->before != NULL;
    walk->to_index += walk->after != NULL;
    return before || after;
}

bool roster_walk_writes(struct roster_walk *walk)
{
    while (roster_walk(walk))
        if (!walk->before || !walk->after || walk->before->version != walk->after->version)
            return true;
    return false;
}

/* A stored name that today's rules refuse has no claim to write. */
static void write_name(struct store_request *batch, const struct band_record *band, bool claims)
{
    struct record record = {.kind = RECORD_GUILD_NAME, .version = 1, .guild_name.band = band->id};
    if (!name_fold(NAME_OF_CHARACTER, band->name, record.guild_name.folded)) return;
    if (claims)
        store_put(batch, &record, VERSION_ABSENT);
    else
        store_delete(batch, key_of(&record), 1);
}

static void write_member(struct store_request *batch, const struct band_record *band,
                         const struct member *before, const struct member *after)
{
    if (!after) {
        store_delete(batch, key_member(band->id, before->row.character), before->version);
        store_delete(batch, key_membership(before->row.character, band->kind), 1);
        return;
    }
    struct record record = {.kind = RECORD_MEMBER, .version = after->version, .member = after->row};
    store_put(batch, &record, before ? before->version : VERSION_ABSENT);
    if (before) return;
    record = (struct record){.kind = RECORD_MEMBERSHIP,
                             .version = 1,
                             .membership = {after->row.character, band->kind, band->id}};
    store_put(batch, &record, VERSION_ABSENT);
}

void roster_write(struct store_request *batch, const struct roster *from, const struct roster *to)
{
    const struct band_record *band = to->revision ? &to->band : &from->band;
    struct record record = {.kind = RECORD_BAND, .version = to->revision, .band = *band};
    if (to->revision)
        store_put(batch, &record, from->revision);
    else
        store_delete(batch, key_band(band->id), from->revision);
    if (!from->revision || !to->revision) write_name(batch, band, to->revision != 0);

    for (struct roster_walk walk = {.from = from, .to = to}; roster_walk_writes(&walk);)
        write_member(batch, band, walk.before, walk.after);
    batch->uses_reserve = to->members.count < from->members.count;
}
