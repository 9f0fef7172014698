/* The inside of a FRAME: blocks, and the records in them. No allocation, no I/O, no state. */
#pragma once

#include "core/base/cursor.h"
#include "core/protocol/message.h"

enum {
    SLOTS_MAX = 1 << 18,
    BLOCK_HEADER_BYTES_MAX = 4 * VARINT_BYTES_MAX,
    /* Room that is enough for any record. */
    UPDATE_BYTES_MAX = 192,
};

struct block {
    struct cell sector;
    uint32_t age; /* Ticks before the frame's. */
    bool refresh;
    struct span updates;
};

enum update_op {
    UPDATE_TURN,
    UPDATE_PACE,
    UPDATE_PLACE,
    UPDATE_ARRIVE,
    UPDATE_SPAWN,
    UPDATE_DESPAWN,
    UPDATE_FIELD,
};

/* One record. Only the fields of its op are read or written. */
struct update {
    enum update_op op;
    uint32_t slot;
    uint8_t heading;    /* TURN to SPAWN. */
    uint16_t speed;     /* PACE to SPAWN. */
    struct position at; /* PLACE to SPAWN. Absolute here; relative to the sector on the wire. */
    uint64_t id;        /* ARRIVE, SPAWN. */
    uint8_t kind;       /* SPAWN, like the next two lines. */
    uint32_t count;
    struct span type, name; /* Valid text, not terminated. */
    uint32_t field;         /* FIELD, like the next line. */
    struct span value;
};

/* Writes the header, for `block->updates.size` bytes that the caller appends. */
void block_write_header(struct writer *writer, const struct block *block);
void update_write(struct writer *writer, const struct update *update);

/* Each returns false at the end of the reader, and on bad bytes, which also fail the reader. */
bool block_read(struct reader *reader, struct block *block);
bool update_read(struct reader *reader, struct cell sector, struct update *update);
