/* How far a player has read, in terms that any server understands: for each origin, the last
 * bulletin. Servers interleave origins differently, so one number would not do. A plain value. */
#pragma once

#include "core/base/cursor.h"
#include "core/bus/bulletin.h"

enum {
    BOOKMARK_ORIGINS = 16,
    BOOKMARK_BYTES_MAX = 8 + 12 + 1 + 12 * BOOKMARK_ORIGINS,
};

/* Zero is none: its holder catches up on nothing. */
struct bookmark {
    int64_t wall_ms;    /* Of origins that are not listed, all up to this time counts as read. */
    struct stamp spoke; /* The player's own last line, if it may still be on its way. */
    uint8_t count;
    struct stamp read[BOOKMARK_ORIGINS];
};

bool bookmark_covers(const struct bookmark *bookmark, const struct bulletin *bulletin);

/* Turns it back to just before that bulletin, if it lists its origin. */
void bookmark_uncover(struct bookmark *bookmark, struct stamp stamp);

/* Makes it cover what `other` does too, as far as it has room. */
void bookmark_merge(struct bookmark *bookmark, const struct bookmark *other);

/* These bytes are stored. */
void bookmark_write(struct writer *writer, const struct bookmark *bookmark);
struct bookmark bookmark_read(struct reader *reader);

/* A bookmark that follows a stream. When full, it drops the origin that has been silent longest. */
struct tracker {
    struct bookmark bookmark;
    int64_t wall_ms[BOOKMARK_ORIGINS];
};

void tracker_note(struct tracker *tracker, const struct bulletin *bulletin);
