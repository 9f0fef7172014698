#include "storage/verify.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <xxhash.h>

#include "storage/record_format.h"
#include "storage/walk.h"

struct verifier {
    struct walker walker;
    struct problems *problems;
    struct locator *locator;
    struct census census;
    uint32_t latest_incarnation;
    ARRAY(uint64_t) held[ROLE_COUNT]; /* Sorted after the first reading. */
};

static struct verifier *verifier_of(struct walker *walker)
{
    return CONTAINER_OF(walker, struct verifier, walker);
}

void census_add(struct census *census, const struct record *record)
{
    struct key key = key_of(record);
    census->records++;
    census->of_kind[record->kind]++;
    census->digest += XXH3_64bits_withSeed(key.bytes, key.size, record->version);
    if (record->kind != RECORD_SERVER) return;
    census->incarnation = record->server.incarnation;
    census->format = record->server.format;
}

static struct links links_of(const struct record *record)
{
    const struct record_type *type = record_type(record->kind);
    return type->links ? type->links(record) : (struct links){0};
}

static uint64_t token_of(const struct link *link)
{
    return link->id ^ link->detail;
}

static void note_record(struct walker *walker, const struct record *record)
{
    struct verifier *verifier = verifier_of(walker);
    census_add(&verifier->census, record);
    verifier->latest_incarnation = MAX(verifier->latest_incarnation, record_incarnation(record));
    struct links links = links_of(record);
    for (const struct link *link = links.each; link < links.each + LINKS_MAX; link++)
        if (link->id && link->verb == LINK_IS)
            *ARRAY_PUSH(&verifier->held[link->role]) = token_of(link);
}

static void note_damaged(struct walker *walker, const struct key *key)
{
    struct verifier *verifier = verifier_of(walker);
    verifier->census.damaged++;
    problems_add(verifier->problems, "key %s: the record is damaged", key_text(key).hex);
}

static void note_unreadable(struct walker *walker, const struct key *after,
                            const struct key *before)
{
    struct verifier *verifier = verifier_of(walker);
    verifier->census.unreadable++;
    problems_add(verifier->problems, "%s cannot be read", gap_text(after, before).text);
}

static int compare_tokens(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

/* 0, 1, or 2 for more. */
static unsigned holders(const struct verifier *verifier, enum role role, uint64_t token)
{
    const uint64_t *all = verifier->held[role].items;
    uint32_t count = verifier->held[role].count;
    const uint64_t *found =
        count ? bsearch(&token, all, count, sizeof token, compare_tokens) : NULL;
    if (!found) return 0;
    return (found > all && found[-1] == token) || (found + 1 < all + count && found[1] == token)
               ? 2
               : 1;
}

__attribute__((format(printf, 3, 4))) static void
complain(struct verifier *verifier, const struct record *record, const char *format, ...)
{
    char where[WHERE_BYTES], cause[PROBLEM_BYTES_MAX];
    struct key key = key_of(record);
    if (!verifier->locator || !verifier->locator->locate(verifier->locator, &key, where))
        snprintf(where, sizeof where, "key %s", key_text(&key).hex);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    problems_add(verifier->problems, "%s: this %s %s", where, record_type(record->kind)->name,
                 cause);
}

static void check_link(struct verifier *verifier, const struct record *record,
                       const struct link *link)
{
    if (link->verb == LINK_NEEDS) {
        if (holders(verifier, link->role, token_of(link)) == 0)
            complain(verifier, record, "needs %s %" PRIu64 ", which is missing",
                     role_name(link->role), link->id);
        return;
    }
    for (enum role role = 0; link->role < ROLES_WITH_IDS && role < ROLES_WITH_IDS; role++)
        if (holders(verifier, role, link->id) > (role == link->role ? 1U : 0U))
            complain(verifier, record, "shares the id %" PRIu64 " with %s %s", link->id,
                     role == link->role ? "another" : "some", role_name(role));
}

static void check_record(struct walker *walker, const struct record *record)
{
    struct verifier *verifier = verifier_of(walker);
    struct links links = links_of(record);
    for (const struct link *link = links.each; link < links.each + LINKS_MAX; link++)
        if (link->id) check_link(verifier, record, link);

    uint32_t started = verifier->census.incarnation, made = record_incarnation(record);
    if (started > 0 && made > started)
        complain(verifier, record,
                 "has an id of incarnation %u, and the server record is only at %u, so that id "
                 "could be made again",
                 made, started);
}

struct census verify_store(struct store *store, struct problems *problems, struct locator *locator)
{
    struct verifier verifier = {
        .walker = {note_record, note_damaged, note_unreadable, false},
        .problems = problems,
        .locator = locator,
    };
    walk_store(store, &verifier.walker);
    if (verifier.census.records > 0 && verifier.census.incarnation == 0)
        problems_add(problems, "there is no server record, and ids go up to incarnation %u",
                     verifier.latest_incarnation);

    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (verifier.held[role].count > 0)
            qsort(verifier.held[role].items, verifier.held[role].count, sizeof(uint64_t),
                  compare_tokens);
    verifier.walker = (struct walker){.record = check_record};
    walk_store(store, &verifier.walker);

    for (enum role role = 0; role < ROLE_COUNT; role++) free(verifier.held[role].items);
    return verifier.census;
}
