#include "core/bus/bookmark.h"

#include "core/base/check.h"

/* Returns the count if it is not listed. */
static uint8_t find(const struct bookmark *bookmark, uint32_t origin)
{
    uint8_t i = 0;
    while (i < bookmark->count && bookmark->read[i].origin != origin) i++;
    return i;
}

bool bookmark_covers(const struct bookmark *bookmark, const struct bulletin *bulletin)
{
    uint8_t i = find(bookmark, bulletin->stamp.origin);
    return i < bookmark->count ? bulletin->stamp.sequence <= bookmark->read[i].sequence
                               : bulletin->wall_ms <= bookmark->wall_ms;
}

void bookmark_uncover(struct bookmark *bookmark, struct stamp stamp)
{
    uint8_t i = find(bookmark, stamp.origin);
    if (i < bookmark->count) bookmark->read[i].sequence = stamp.sequence - 1;
}

void bookmark_merge(struct bookmark *bookmark, const struct bookmark *other)
{
    bookmark->wall_ms = MAX(bookmark->wall_ms, other->wall_ms);
    for (const struct stamp *stamp = other->read; stamp < other->read + other->count; stamp++) {
        uint8_t i = find(bookmark, stamp->origin);
        if (i < bookmark->count)
            bookmark->read[i].sequence = MAX(bookmark->read[i].sequence, stamp->sequence);
        else if (i < BOOKMARK_ORIGINS)
            bookmark->read[bookmark->count++] = *stamp;
    }
}

static void write_stamp(struct writer *writer, struct stamp stamp)
{
    write_u32(writer, stamp.origin);
    write_u64(writer, stamp.sequence);
}

static struct stamp read_stamp(struct reader *reader)
{
    struct stamp stamp = {.origin = read_u32(reader)};
    stamp.sequence = read_u64(reader);
    return stamp;
}

void bookmark_write(struct writer *writer, const struct bookmark *bookmark)
{
    write_u64(writer, (uint64_t)bookmark->wall_ms);
    write_stamp(writer, bookmark->spoke);
    write_varint(writer, bookmark->count);
    for (uint8_t i = 0; i < bookmark->count; i++) write_stamp(writer, bookmark->read[i]);
}

struct bookmark bookmark_read(struct reader *reader)
{
    struct bookmark bookmark = {.wall_ms = (int64_t)read_u64(reader)};
    bookmark.spoke = read_stamp(reader);
    bookmark.count = (uint8_t)read_varint(reader, BOOKMARK_ORIGINS);
    for (uint8_t i = 0; i < bookmark.count; i++) bookmark.read[i] = read_stamp(reader);
    return bookmark;
}

void tracker_note(struct tracker *tracker, const struct bulletin *bulletin)
{
    struct bookmark *bookmark = &tracker->bookmark;
    uint8_t slot = find(bookmark, bulletin->stamp.origin);
    if (slot == BOOKMARK_ORIGINS) {
        slot = 0;
        for (uint8_t i = 1; i < bookmark->count; i++)
            if (tracker->wall_ms[i] < tracker->wall_ms[slot]) slot = i;
        bookmark->wall_ms = MAX(bookmark->wall_ms, tracker->wall_ms[slot]);
    } else if (slot == bookmark->count) {
        bookmark->count++;
    }
    bookmark->read[slot] = bulletin->stamp;
    tracker->wall_ms[slot] = bulletin->wall_ms;
}
