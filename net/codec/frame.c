#include "net/codec/frame.h"

#include "net/codec/fields.h"

enum {
    OP_BITS = 3,
    OP_MASK = (1 << OP_BITS) - 1,
    SECTORS_LIMIT = TILES_LIMIT / SECTOR_TILES,
};

void block_write_header(struct writer *writer, const struct block *block)
{
    write_varint(writer, block->age << 1 | block->refresh);
    write_signed_varint(writer, block->sector.x);
    write_signed_varint(writer, block->sector.y);
    write_varint(writer, block->updates.size);
}

static int32_t read_sector_coordinate(struct reader *r)
{
    int32_t sectors = read_signed_varint(r);
    read_require(r, sectors >= -SECTORS_LIMIT && sectors < SECTORS_LIMIT);
    return sectors;
}

bool block_read(struct reader *reader, struct block *block)
{
    if (reader->at == reader->size) return false;
    uint32_t head = read_varint(reader, UINT32_MAX);
    block->refresh = head & 1;
    block->age = head >> 1;
    block->sector.x = read_sector_coordinate(reader);
    block->sector.y = read_sector_coordinate(reader);
    block->updates = read_sized(reader, UINT32_MAX);
    return !reader->failed;
}

static void write_pace(struct writer *w, const struct update *update)
{
    write_u8(w, update->heading);
    write_varint(w, update->speed);
}

static void read_pace(struct reader *r, struct update *update)
{
    update->heading = read_u8(r);
    update->speed = (uint16_t)read_varint(r, UINT16_MAX);
}

static void write_state(struct writer *w, const struct update *update)
{
    write_u16(w, (uint16_t)(update->at.x & (SECTOR_UNITS - 1)));
    write_u16(w, (uint16_t)(update->at.y & (SECTOR_UNITS - 1)));
    write_signed_varint(w, update->at.z);
    write_pace(w, update);
}

static void read_state(struct reader *r, struct cell sector, struct update *update)
{
    uint16_t x = read_u16(r);
    uint16_t y = read_u16(r);
    int32_t z = read_signed_varint(r);
    read_require(r, x < SECTOR_UNITS && y < SECTOR_UNITS && coordinate_valid(z));
    update->at = (struct position){sector.x * SECTOR_UNITS + x, sector.y * SECTOR_UNITS + y, z};
    read_pace(r, update);
}

static void write_identity(struct writer *w, const struct update *update)
{
    write_u8(w, update->kind);
    write_varint(w, update->count);
    write_sized(w, update->type);
    write_sized(w, update->name);
}

static struct span read_text_in_place(struct reader *r, uint32_t size_max)
{
    struct span text = read_sized(r, size_max);
    read_require(r, text_valid((const char *)text.bytes, text.size));
    return text;
}

static void read_identity(struct reader *r, struct update *update)
{
    update->kind = read_u8(r);
    update->count = read_varint(r, UINT32_MAX);
    update->type = read_text_in_place(r, LABEL_BYTES_MAX);
    update->name = read_text_in_place(r, NAME_BYTES_MAX);
}

void update_write(struct writer *writer, const struct update *update)
{
    write_varint(writer, update->slot << OP_BITS | update->op);
    switch (update->op) {
    case UPDATE_TURN: write_u8(writer, update->heading); break;
    case UPDATE_PACE: write_pace(writer, update); break;
    case UPDATE_PLACE: write_state(writer, update); break;
    case UPDATE_ARRIVE:
    case UPDATE_SPAWN:
        write_u64(writer, update->id);
        write_state(writer, update);
        if (update->op == UPDATE_SPAWN) write_identity(writer, update);
        break;
    case UPDATE_DESPAWN: break;
    case UPDATE_FIELD:
        write_varint(writer, update->field);
        write_sized(writer, update->value);
        break;
    }
}

bool update_read(struct reader *reader, struct cell sector, struct update *update)
{
    if (reader->at == reader->size) return false;
    uint32_t head = read_varint(reader, (SLOTS_MAX << OP_BITS) - 1);
    update->op = head & OP_MASK;
    update->slot = head >> OP_BITS;
    switch (update->op) {
    case UPDATE_TURN: update->heading = read_u8(reader); break;
    case UPDATE_PACE: read_pace(reader, update); break;
    case UPDATE_PLACE: read_state(reader, sector, update); break;
    case UPDATE_ARRIVE:
    case UPDATE_SPAWN:
        update->id = read_u64(reader);
        read_state(reader, sector, update);
        if (update->op == UPDATE_SPAWN) read_identity(reader, update);
        break;
    case UPDATE_DESPAWN: break;
    case UPDATE_FIELD:
        update->field = read_varint(reader, FIELD_GAME_MAX);
        update->value = read_sized(reader, FIELD_BYTES_MAX);
        break;
    default: reader->failed = true;
    }
    return !reader->failed;
}
