#include "storage/record_format.h"

#include <xxhash.h>

#include "core/base/cursor.h"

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

static void write_location(struct writer *w, const struct location *location)
{
    write_text(w, location->map);
    write_position(w, location->at);
    write_u8(w, location->heading);
}

static void read_location(struct reader *r, struct location *location)
{
    read_text(r, location->map, sizeof location->map);
    read_position(r, &location->at);
    location->heading = read_u8(r);
}

static void write_place(struct writer *w, const struct place *place)
{
    write_u8(w, (uint8_t)place->kind);
    write_u64(w, place->owner);
    write_text(w, place->label);
}

static void read_place(struct reader *r, struct place *place)
{
    place->kind = read_u8(r);
    place->owner = read_u64(r);
    read_text(r, place->label, sizeof place->label);
}

static void write_account(struct writer *w, const struct account_record *account)
{
    write_u8(w, (uint8_t)account->kind);
    write_text(w, account->name);
    write_u64(w, account->id);
    write_u64(w, (uint64_t)account->created_wall_ms);
    write_text(w, account->password_hash);
}

static void read_account(struct reader *r, struct account_record *account)
{
    account->kind = read_u8(r);
    read_text(r, account->name, sizeof account->name);
    account->id = read_u64(r);
    account->created_wall_ms = (int64_t)read_u64(r);
    read_text(r, account->password_hash, sizeof account->password_hash);
}

static void write_name(struct writer *w, const struct name_record *name)
{
    write_text(w, name->folded);
    write_u64(w, name->account);
    write_u64(w, name->character);
}

static void read_name(struct reader *r, struct name_record *name)
{
    read_text(r, name->folded, sizeof name->folded);
    name->account = read_u64(r);
    name->character = read_u64(r);
}

static void write_character(struct writer *w, const struct character_record *character)
{
    write_u64(w, character->account);
    write_u64(w, character->id);
    write_text(w, character->name);
    write_u16(w, character->level);
    write_u32(w, character->health);
    write_u64(w, character->experience);
    write_u32(w, character->owner_incarnation);
    write_location(w, &character->location);
    write_location(w, &character->previous);
}

static void read_character(struct reader *r, struct character_record *character)
{
    character->account = read_u64(r);
    character->id = read_u64(r);
    read_text(r, character->name, sizeof character->name);
    character->level = read_u16(r);
    character->health = read_u32(r);
    character->experience = read_u64(r);
    character->owner_incarnation = read_u32(r);
    read_location(r, &character->location);
    read_location(r, &character->previous);
}

static void write_item(struct writer *w, const struct item_record *item)
{
    write_u64(w, item->id);
    write_place(w, &item->place);
    write_position(w, item->at);
    write_text(w, item->type);
    write_u32(w, item->count);
    write_u64(w, (uint64_t)item->decays_wall_ms);
    write_varint(w, item->extra_size);
    write_bytes(w, item->extra, item->extra_size);
}

static void read_item(struct reader *r, struct item_record *item)
{
    item->id = read_u64(r);
    read_place(r, &item->place);
    read_position(r, &item->at);
    read_text(r, item->type, sizeof item->type);
    item->count = read_u32(r);
    item->decays_wall_ms = (int64_t)read_u64(r);
    item->extra_size = (uint16_t)read_varint(r, sizeof item->extra);
    read_bytes(r, item->extra, item->extra_size);
}

static void write_run(struct writer *w, const struct run_record *run)
{
    write_text(w, run->group);
    write_u64(w, run->owner);
    write_u64(w, run->instance);
    write_u64(w, (uint64_t)run->expires_wall_ms);
}

static void read_run(struct reader *r, struct run_record *run)
{
    read_text(r, run->group, sizeof run->group);
    run->owner = read_u64(r);
    run->instance = read_u64(r);
    run->expires_wall_ms = (int64_t)read_u64(r);
}

static void write_variable(struct writer *w, const struct variable_record *variable)
{
    const struct value *value = &variable->value;
    write_place(w, &variable->place);
    write_text(w, variable->name);
    write_u8(w, (uint8_t)value->kind);
    if (value->kind == VALUE_BYTES) {
        write_varint(w, value->size);
        write_bytes(w, value->bytes, value->size);
    } else {
        write_u64(w, (uint64_t)value->integer);
    }
}

static void read_variable(struct reader *r, struct variable_record *variable)
{
    struct value *value = &variable->value;
    read_place(r, &variable->place);
    read_text(r, variable->name, sizeof variable->name);
    value->kind = read_u8(r);
    if (value->kind == VALUE_BYTES) {
        value->size = (uint8_t)read_varint(r, sizeof value->bytes);
        read_bytes(r, value->bytes, value->size);
    } else {
        value->integer = (int64_t)read_u64(r);
    }
}

static void write_npc(struct writer *w, const struct npc_record *npc)
{
    write_u64(w, npc->id);
    write_place(w, &npc->place);
    write_position(w, npc->at);
    write_position(w, npc->home);
    write_u8(w, npc->heading);
    write_text(w, npc->type);
    write_u32(w, npc->health);
}

static void read_npc(struct reader *r, struct npc_record *npc)
{
    npc->id = read_u64(r);
    read_place(r, &npc->place);
    read_position(r, &npc->at);
    read_position(r, &npc->home);
    npc->heading = read_u8(r);
    read_text(r, npc->type, sizeof npc->type);
    npc->health = read_u32(r);
}

static void write_record(struct writer *w, const struct record *record)
{
    write_u8(w, (uint8_t)record->kind);
    write_u64(w, record->version);
    switch (record->kind) {
    case RECORD_SERVER: write_u32(w, record->server.incarnation); break;
    case RECORD_ACCOUNT: write_account(w, &record->account); break;
    case RECORD_NAME: write_name(w, &record->name); break;
    case RECORD_CHARACTER: write_character(w, &record->character); break;
    case RECORD_ITEM: write_item(w, &record->item); break;
    case RECORD_RUN: write_run(w, &record->run); break;
    case RECORD_VARIABLE: write_variable(w, &record->variable); break;
    case RECORD_NPC: write_npc(w, &record->npc); break;
    }
}

static void read_record(struct reader *r, struct record *record)
{
    memset(record, 0, sizeof *record);
    record->kind = read_u8(r);
    record->version = read_u64(r);
    switch (record->kind) {
    case RECORD_SERVER: record->server.incarnation = read_u32(r); break;
    case RECORD_ACCOUNT: read_account(r, &record->account); break;
    case RECORD_NAME: read_name(r, &record->name); break;
    case RECORD_CHARACTER: read_character(r, &record->character); break;
    case RECORD_ITEM: read_item(r, &record->item); break;
    case RECORD_RUN: read_run(r, &record->run); break;
    case RECORD_VARIABLE: read_variable(r, &record->variable); break;
    case RECORD_NPC: read_npc(r, &record->npc); break;
    }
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

enum record_health record_decode(struct raw key, struct raw value, struct record *record)
{
    if (value.size <= RECORD_CHECKSUM_BYTES) return RECORD_DAMAGED;
    struct raw body = {value.bytes, value.size - RECORD_CHECKSUM_BYTES};
    struct reader tail = {.bytes = value.bytes, .size = value.size, .at = body.size};
    if (read_u64(&tail) != record_checksum(key, body)) return RECORD_DAMAGED;

    struct reader r = {.bytes = body.bytes, .size = body.size};
    uint8_t format = read_u8(&r);
    if (format != RECORD_FORMAT) return format > RECORD_FORMAT ? RECORD_NEWER : RECORD_DAMAGED;
    read_record(&r, record);
    bool sound = !r.failed && r.at == r.size && record_valid(record) && belongs_under(record, key);
    return sound ? RECORD_SOUND : RECORD_DAMAGED;
}
