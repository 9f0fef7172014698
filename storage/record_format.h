/* A record's bytes on disk. docs/storage.md has the layout. Every format, present or future, starts
 * with its number and ends with the same checksum, which is how a newer one is told from damage. */
#pragma once

#include "core/store/key.h"

enum {
    RECORD_FORMAT = 1,
    RECORD_CHECKSUM_BYTES = 8,
    RECORD_BYTES_MAX = 512, /* In this format. */
};

/* Far enough from overflow that no reader need think of it. */
#define RECORD_VERSION_MAX ((uint64_t)1 << 62)
#define RECORD_WALL_MS_MAX ((int64_t)1 << 53)

/* Borrowed bytes. */
struct raw {
    const uint8_t *bytes;
    size_t size;
};

enum record_health { RECORD_SOUND, RECORD_DAMAGED, RECORD_NEWER };

static inline struct raw raw_key(const struct key *key)
{
    return (struct raw){key->bytes, key->size};
}

struct key_text {
    char hex[2 * KEY_BYTES_MAX + 1];
};

/* How a key is shown to people. */
struct key_text key_text(const struct key *key);

/* Whether every field is in its range. Only such records decode. */
bool record_valid(const struct record *record);

/* Returns the size of the value. */
size_t record_encode(const struct record *record, uint8_t value[static RECORD_BYTES_MAX]);

/* Takes any bytes. A sound record is valid and belongs under `key`. */
enum record_health record_decode(struct raw key, struct raw value, struct record *record);

/* What a damaged value says if its checksum is ignored. False if that is no valid record. */
bool record_guess(struct raw key, struct raw value, struct record *record);

/* What follows `body` in a value stored under `key`. */
uint64_t record_checksum(struct raw key, struct raw body);
