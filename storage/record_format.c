#include "storage/record_format.h"

#include <sodium.h>
#include <xxhash.h>

#include "core/base/cursor.h"
#include "storage/record_kinds.h"

static void write_position(struct writer *w, struct position at)
{
    write_i32(w, at.x);
    write_i32(w, at.y);
    write_i32(w, at.z);
}

static void read_position(struct reader *r, struct position *at)
{
    at->x = read_i32(r);
    at->y = read_i32(r);
    at->z = read_i32(r);
}

static void write_value(struct writer *w, const struct value *value)
{
    write_u8(w, (uint8_t)value->kind);
    if (value->kind == VALUE_BYTES) {
        write_varint(w, value->size);
        write_bytes(w, value->bytes, value->size);
    } else {
        write_u64(w, (uint64_t)value->integer);
    }
}

static void read_value(struct reader *r, struct value *value)
{
    value->kind = read_u8(r);
    if (value->kind == VALUE_BYTES) {
        value->size = (uint8_t)read_varint(r, sizeof value->bytes);
        read_bytes(r, value->bytes, value->size);
    } else {
        value->integer = (int64_t)read_u64(r);
    }
}

static void write_field(struct writer *w, const struct field *field, const struct record *record)
{
    const void *member = field_in(field, record);
    switch (field->type) {
    case FIELD_NUMBER:
    case FIELD_ID: write_fixed(w, field_number(field, record), (unsigned)field->size); break;
    case FIELD_CHOICE: write_u8(w, (uint8_t)field_number(field, record)); break;
    case FIELD_TEXT: write_text(w, member); break;
    case FIELD_BYTES:
        write_varint(w, (uint32_t)field_number(field, record));
        write_bytes(w, member, field_number(field, record));
        break;
    case FIELD_POSITION: write_position(w, *(const struct position *)member); break;
    case FIELD_VALUE: write_value(w, member); break;
    }
}

static void read_field(struct reader *r, const struct field *field, struct record *record)
{
    void *member = field_at(field, record);
    switch (field->type) {
    case FIELD_NUMBER:
    case FIELD_ID: field_set_number(field, record, read_fixed(r, (unsigned)field->size)); break;
    case FIELD_CHOICE: field_set_number(field, record, read_u8(r)); break;
    case FIELD_TEXT: read_text(r, member, field->size); break;
    case FIELD_BYTES:
        field_set_number(field, record, read_varint(r, (uint32_t)field->size));
        read_bytes(r, member, field_number(field, record));
        break;
    case FIELD_POSITION: read_position(r, member); break;
    case FIELD_VALUE: read_value(r, member); break;
    }
}

static void write_record(struct writer *w, const struct record *record)
{
    const struct record_type *type = record_type(record->kind);
    write_u8(w, (uint8_t)record->kind);
    for (size_t i = 0; i < type->field_count; i++) write_field(w, &type->fields[i], record);
}

static void read_record(struct reader *r, struct record *record)
{
    memset(record, 0, sizeof *record);
    record->kind = read_u8(r);
    const struct record_type *type = record_type(record->kind);
    for (size_t i = 0; type && i < type->field_count; i++) read_field(r, &type->fields[i], record);
}

struct key_text key_text(const struct key *key)
{
    struct key_text text;
    sodium_bin2hex(text.hex, sizeof text.hex, key->bytes, key->size);
    return text;
}

uint64_t record_checksum(struct raw key, struct raw body)
{
    return XXH3_64bits_withSeed(body.bytes, body.size, XXH3_64bits(key.bytes, key.size));
}

size_t record_encode(const struct record *record, uint8_t value[static RECORD_BYTES_MAX])
{
    struct key key = key_of(record);
    struct writer w = {.bytes = value, .capacity = RECORD_BYTES_MAX};
    write_u8(&w, RECORD_FORMAT);
    write_record(&w, record);
    write_u64(&w, record_checksum(raw_key(&key), (struct raw){value, w.size}));
    CHECK(!w.failed);
    return w.size;
}

static bool belongs_under(const struct record *record, struct raw key)
{
    struct key own = key_of(record);
    return own.size == key.size && memcmp(own.bytes, key.bytes, key.size) == 0;
}

static enum record_health decode_body(struct raw key, struct raw value, struct record *record)
{
    struct reader r = {.bytes = value.bytes, .size = value.size - RECORD_CHECKSUM_BYTES};
    uint8_t format = read_u8(&r);
    if (format != RECORD_FORMAT) return format > RECORD_FORMAT ? RECORD_NEWER : RECORD_DAMAGED;
    read_record(&r, record);
    bool sound = !r.failed && r.at == r.size && record_valid(record) && belongs_under(record, key);
    return sound ? RECORD_SOUND : RECORD_DAMAGED;
}

enum record_health record_decode(struct raw key, struct raw value, struct record *record)
{
    if (value.size <= RECORD_CHECKSUM_BYTES) return RECORD_DAMAGED;
    struct raw body = {value.bytes, value.size - RECORD_CHECKSUM_BYTES};
    struct reader tail = {.bytes = value.bytes, .size = value.size, .at = body.size};
    if (read_u64(&tail) != record_checksum(key, body)) return RECORD_DAMAGED;
    return decode_body(key, value, record);
}

bool record_guess(struct raw key, struct raw value, struct record *record)
{
    return value.size > RECORD_CHECKSUM_BYTES && decode_body(key, value, record) == RECORD_SOUND;
}
