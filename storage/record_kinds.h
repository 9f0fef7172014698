/* What each kind of record is made of. Its bytes on disk, its ranges, its line in an export and
 * what `verify` asks of it all come from this one table. */
#pragma once

#include "core/store/record.h"

enum field_type {
    FIELD_NUMBER,   /* An integer of `size` bytes, from `min` to `max`. */
    FIELD_ID,       /* The same, made from an incarnation. */
    FIELD_CHOICE,   /* An enum from 1 to `max`, stored in a byte. */
    FIELD_TEXT,     /* An array of `size`, with at least `min` bytes before its terminator. */
    FIELD_BYTES,    /* An array of `size`, of which the uint16_t at `count_offset` are in use. */
    FIELD_POSITION, /* A struct position. */
    FIELD_VALUE,    /* A struct value. */
};

struct field {
    const char *name; /* In an export, where "place.kind" is "kind" in the object "place". */
    enum field_type type;
    size_t offset, size, count_offset; /* In a struct record. */
    uint64_t min, max;
    const char *const *choices;
};

/* What one record may be, and another may need. The first six share one series of ids. */
enum role {
    ROLE_ACCOUNT,
    ROLE_CHARACTER,
    ROLE_ITEM,
    ROLE_CREATURE,
    ROLE_RUN,
    ROLE_BAND,
    ROLES_WITH_IDS,
    ROLE_NAME = ROLES_WITH_IDS,
    ROLE_NAME_BEARER,
    ROLE_BAND_OF_KIND,
    ROLE_MEMBER,
    ROLE_MEMBERSHIP,
    ROLE_GUILD_NAME,
    ROLE_GUILD_NAME_BEARER,
    ROLE_COUNT,
};

enum { LINKS_MAX = 5 };

struct link {
    enum { LINK_IS, LINK_NEEDS } verb;
    enum role role;
    uint64_t id;     /* 0 is no link. */
    uint64_t detail; /* A hash of whatever else the two ends must agree on. */
};

struct links {
    struct link each[LINKS_MAX];
};

struct record_type {
    const char *name;
    const struct field *fields; /* In their stored order. */
    size_t field_count;
    /* Either may be NULL. The first returns the rule between fields that is broken, if one is. */
    const char *(*broken_rule)(const struct record *record);
    struct links (*links)(const struct record *record);
};

enum { RECORD_KIND_LAST = RECORD_SANCTION };

/* NULL if there is no such kind. */
const struct record_type *record_type(enum record_kind kind);

const char *role_name(enum role role);

static inline const void *field_in(const struct field *field, const struct record *record)
{
    return (const char *)record + field->offset;
}

static inline void *field_at(const struct field *field, struct record *record)
{
    return (char *)record + field->offset;
}

/* The value of a number, an id or a choice, and the count of bytes. */
uint64_t field_number(const struct field *field, const struct record *record);
void field_set_number(const struct field *field, struct record *record, uint64_t number);

bool field_valid(const struct field *field, const struct record *record);

/* The latest start of a server that the record bears witness to, by its ids or as its own. */
uint32_t record_incarnation(const struct record *record);
