#include "tests/crash/bots/ledger.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/check.h"

enum { FINDING_BYTES = 4 * HOLDING_TEXT_BYTES };

bool place_equal(const struct place *a, const struct place *b)
{
    return a->kind == b->kind && a->owner == b->owner && strcmp(a->label, b->label) == 0;
}

/* NULL is nothing. */
static bool holding_equal(const struct holding *a, const struct holding *b)
{
    uint64_t count = a ? a->count : 0;
    return count == (b ? b->count : 0) && (count == 0 || place_equal(&a->place, &b->place));
}

static const char *describe(const struct holding *holding, char text[HOLDING_TEXT_BYTES])
{
    static const char *const owners[] = {[PLACE_CHARACTER] = "character",
                                         [PLACE_ACCOUNT] = "account",
                                         [PLACE_HOUSE] = "account",
                                         [PLACE_RUN] = "instance"};
    if (!holding || holding->count == 0) return "nothing";
    const struct place *place = &holding->place;
    int size =
        snprintf(text, HOLDING_TEXT_BYTES, "%" PRIu64 " in \"%s\"", holding->count, place->label);
    if (place->kind != PLACE_MAP)
        snprintf(text + size, HOLDING_TEXT_BYTES - (size_t)size, " of %s %" PRIu64,
                 owners[place->kind], place->owner);
    return text;
}

enum verdict { LOST, DUPLICATED };

static void complain(struct ledger *ledger, enum verdict verdict, const struct holding *had,
                     const char *source, const struct holding *found)
{
    const struct holding *either = had ? had : found;
    char finding[FINDING_BYTES], had_text[HOLDING_TEXT_BYTES], found_text[HOLDING_TEXT_BYTES];
    snprintf(finding, sizeof finding, "%s: %s %" PRIu64 ": the ledger had %s, and %s %s",
             verdict == LOST ? "lost" : "duplicated",
             strcmp(either->place.label, PLACE_PURSE) == 0 ? "gold of" : "item", either->id,
             describe(had, had_text), source, describe(found, found_text));
    ++*(verdict == LOST ? &ledger->lost : &ledger->duplicated);
    if (ledger->complain) ledger->complain(ledger->context, finding);
}

void ledger_free(struct ledger *ledger)
{
    struct entry *entry;
    TABLE_EACH (entry, &ledger->entries) free(entry);
    table_free(&ledger->entries);
    for (uint32_t i = 0; i < ledger->open.count; i++) free(ledger->open.items[i]);
    free(ledger->open.items);
}

struct entry *ledger_find(const struct ledger *ledger, uint64_t id)
{
    return table_get(&ledger->entries, id);
}

void ledger_enter(struct ledger *ledger, struct holding holding, enum holding_kind kind)
{
    struct entry *entry = ledger_find(ledger, holding.id);
    if (entry) {
        complain(ledger, DUPLICATED, &entry->holding, "the server gave out", &holding);
        return;
    }
    entry = NEW(struct entry);
    *entry = (struct entry){.holding = holding, .kind = kind};
    table_put(&ledger->entries, holding.id, entry);
}

struct move *ledger_open(struct ledger *ledger, enum move_kind kind)
{
    struct move *move = NEW(struct move);
    move->kind = kind;
    return *ARRAY_PUSH(&ledger->open) = move;
}

void move_change(struct move *move, struct entry *entry, struct place to, uint64_t count)
{
    CHECK(move->change_count < MOVE_CHANGES_MAX);
    struct holding before = entry ? entry->holding : (struct holding){0};
    move->changes[move->change_count++] = (struct change){before, {before.id, count, to}};
    if (entry) entry->claims++;
}

static void close_move(struct ledger *ledger, struct move *move)
{
    uint64_t gained = 0;
    for (const struct change *each = move->changes; each < move->changes + move->change_count;
         each++) {
        struct entry *entry = ledger_find(ledger, each->before.id);
        gained += each->after.count - each->before.count;
        if (entry && --entry->claims == 0 && entry->holding.count == 0 &&
            entry->kind != HOLDING_PURSE)
            free(table_remove(&ledger->entries, each->before.id));
    }
    CHECK(gained == 0);
    uint32_t index = 0;
    while (ledger->open.items[index] != move) index++;
    ledger->open.items[index] = ledger->open.items[--ledger->open.count];
    free(move);
}

/* A change that a rival move has got to first, or NULL. */
static const struct change *overtaken(const struct ledger *ledger, const struct move *move)
{
    for (const struct change *each = move->changes; each < move->changes + move->change_count;
         each++) {
        const struct entry *entry = ledger_find(ledger, each->before.id);
        if (entry && !holding_equal(&entry->holding, &each->before)) return each;
    }
    return NULL;
}

static void apply(struct ledger *ledger, const struct move *move)
{
    for (const struct change *each = move->changes; each < move->changes + move->change_count;
         each++) {
        struct entry *entry = ledger_find(ledger, each->before.id);
        if (entry)
            entry->holding = each->after;
        else
            ledger_enter(ledger, each->after, HOLDING_STACK);
    }
}

void ledger_confirm(struct ledger *ledger, struct move *move)
{
    const struct change *twice = overtaken(ledger, move);
    if (twice)
        complain(ledger, DUPLICATED, &ledger_find(ledger, twice->before.id)->holding,
                 "the server also confirmed", &twice->after);
    else
        apply(ledger, move);
    ledger->confirmed++;
    ledger->confirmed_by_kind[move->kind]++;
    close_move(ledger, move);
}

void ledger_refuse(struct ledger *ledger, struct move *move)
{
    close_move(ledger, move);
}

uint32_t ledger_in_flight(const struct ledger *ledger)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < ledger->open.count; i++) count += ledger->open.items[i]->sent;
    return count;
}

/* The id of a stack like `made` that the ledger has not met, or 0. */
static uint64_t find_made(const struct ledger *ledger, const struct table *found,
                          const struct holding *made)
{
    const struct holding *each;
    TABLE_EACH (each, found)
        if (!ledger_find(ledger, each->id) && holding_equal(each, made)) return each->id;
    return 0;
}

static bool is_wholly_there(const struct ledger *ledger, struct move *move,
                            const struct table *found)
{
    for (struct change *each = move->changes; each < move->changes + move->change_count; each++) {
        if (!each->before.id) each->after.id = find_made(ledger, found, &each->after);
        if (!holding_equal(table_get(found, each->after.id), &each->after)) return false;
    }
    return true;
}

static void settle_open(struct ledger *ledger, const struct table *found)
{
    while (ledger->open.count > 0) {
        struct move *move = ledger->open.items[ledger->open.count - 1];
        bool applied =
            move->sent && !overtaken(ledger, move) && is_wholly_there(ledger, move, found);
        if (applied) apply(ledger, move);
        ledger->unconfirmed += move->sent;
        ledger->unconfirmed_applied += applied;
        close_move(ledger, move);
    }
}

/* Of two copies, the one where the ledger has it counts as the original. */
static void index_census(struct ledger *ledger, const census *found, const char *source,
                         struct table *by_id)
{
    for (uint32_t i = 0; i < found->count; i++) {
        struct holding *one = &found->items[i], *other = table_remove(by_id, one->id);
        const struct entry *entry = ledger_find(ledger, one->id);
        const struct holding *had = entry ? &entry->holding : NULL;
        bool other_stays = other && !holding_equal(one, had);
        table_put(by_id, one->id, other_stays ? other : one);
        if (other) complain(ledger, DUPLICATED, had, source, other_stays ? one : other);
    }
}

void ledger_audit(struct ledger *ledger, const census *found, const char *source)
{
    struct table by_id = {0};
    index_census(ledger, found, source, &by_id);
    settle_open(ledger, &by_id);

    const struct entry *entry;
    const struct holding *there;
    TABLE_EACH (entry, &ledger->entries) {
        const struct holding *had = &entry->holding;
        there = table_remove(&by_id, had->id);
        if (!holding_equal(had, there))
            complain(ledger, there && there->count > had->count ? DUPLICATED : LOST, had, source,
                     there);
    }
    TABLE_EACH (there, &by_id) complain(ledger, DUPLICATED, NULL, source, there);
    table_free(&by_id);
}
