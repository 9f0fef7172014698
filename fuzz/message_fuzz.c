/* A stream from a hostile server, through the codec and then through the client library. */
#include <worldring/client.h>

#include "core/base/memory.h"
#include "core/base/table.h"
#include "fuzz/fuzz.h"
#include "net/codec/codec.h"
#include "net/codec/frame.h"

static struct writer writer_new(size_t capacity)
{
    return (struct writer){.bytes = memory_new(capacity, 1), .capacity = capacity};
}

static void check_wrote(struct writer writer, const uint8_t *bytes, size_t size)
{
    CHECK(!writer.failed && writer.size == size && memcmp(writer.bytes, bytes, size) == 0);
    free(writer.bytes);
}

/* Blocks and records have one encoding, so all that is read must be written back the same. */
static void check_blocks(struct span blocks)
{
    struct reader reader = {.bytes = blocks.bytes, .size = blocks.size};
    struct writer writer = writer_new(blocks.size);
    size_t valid_bytes = 0;
    for (struct block block; block_read(&reader, &block);) {
        block_write_header(&writer, &block);
        struct reader updates = {.bytes = block.updates.bytes, .size = block.updates.size};
        valid_bytes = reader.at - updates.size;
        for (struct update update; update_read(&updates, block.sector, &update);) {
            update_write(&writer, &update);
            valid_bytes = reader.at - updates.size + updates.at;
        }
        if (updates.failed) break;
    }
    check_wrote(writer, blocks.bytes, valid_bytes);
}

/* Unknown fields and flags are lost in decoding, so only the second round trip is exact. */
static void check_round_trip(const struct message *message, size_t size)
{
    struct writer first = writer_new(size), second = writer_new(size);
    message_encode(&first, message);
    CHECK(!first.failed);

    struct message again;
    size_t used;
    CHECK(message_decode(first.bytes, first.size, &again, &used) == DECODE_OK);
    if (again.type == MESSAGE_FRAME)
        frame_encode(&second, &again.frame);
    else
        message_encode(&second, &again);
    check_wrote(second, first.bytes, used);
    free(first.bytes);
}

static void check_codec(const uint8_t *data, size_t size)
{
    for (size_t at = 0, used; at < size; at += used) {
        struct message message;
        enum decode_status status = message_decode(data + at, size - at, &message, &used);
        if (status == DECODE_SKIP) continue;
        if (status != DECODE_OK) break;
        check_round_trip(&message, used);
        if (message.type == MESSAGE_FRAME) check_blocks(message.frame.blocks);
    }
}

struct watcher {
    struct table alive;
    uint64_t digest;
    unsigned closes;
};

static void note(struct watcher *watcher, uint64_t value)
{
    watcher->digest = (watcher->digest ^ value) * 0x100000001b3U;
}

static void watch_entity(struct watcher *watcher, const struct wr_event *event)
{
    const struct wr_entity *entity = event->update.entity;
    bool alive = table_get(&watcher->alive, entity->id) != NULL;
    CHECK(alive == (event->type != WR_EVENT_SPAWN));
    if (event->type == WR_EVENT_SPAWN) table_put(&watcher->alive, entity->id, watcher);
    if (event->type == WR_EVENT_DESPAWN) table_remove(&watcher->alive, entity->id);

    struct wr_position at = wr_entity_position(entity, event->update.tick);
    note(watcher, entity->id);
    note(watcher, cell_key((struct cell){at.x, at.y}));
}

static void watch_fields(struct watcher *watcher, const struct wr_entity *entity)
{
    CHECK(table_get(&watcher->alive, entity->id));
    note(watcher, entity->health);
    unsigned count = 0, last = FIELD_GAME_MIN - 1;
    for (const struct wr_field *field = entity->fields; field; field = field->next) {
        CHECK(field->number > last && field->size > 0 && ++count <= WR_ENTITY_FIELDS_MAX);
        CHECK(wr_entity_field(entity, field->number) == field);
        last = field->number;
        note(watcher, field->value[field->size - 1]);
    }
    CHECK(!wr_entity_field(entity, last + 1));
}

static void watch_view(const struct watcher *watcher, const struct wr_client *client)
{
    uint32_t cursor = 0, count = 0;
    for (const struct wr_entity *entity; (entity = wr_view_next(client, &cursor)); count++)
        CHECK(table_get(&watcher->alive, entity->id) && wr_view_find(client, entity->id) == entity);
    CHECK(count == watcher->alive.count);
    const struct wr_character *character = wr_client_character(client);
    CHECK(!wr_view_self(client) == !(character && table_get(&watcher->alive, character->id)));
}

static void watch_dealings(struct watcher *watcher, const struct wr_client *client)
{
    const struct wr_menu *menu = wr_client_menu(client);
    if (menu) {
        CHECK(menu->choice_count <= WR_MENU_CHOICES_MAX);
        for (unsigned i = 0; i < menu->choice_count; i++) note(watcher, strlen(menu->choices[i]));
    }
    const struct wr_trade *trade = wr_client_trade(client);
    if (trade) {
        CHECK(MAX(trade->mine.item_count, trade->theirs.item_count) <= WR_TRADE_ITEMS_MAX);
        note(watcher, trade->revision);
    }
}

static void watch(void *context, struct wr_client *client, const struct wr_event *event)
{
    struct watcher *watcher = context;
    note(watcher, (uint64_t)event->type << 8 | event->result);
    note(watcher, wr_client_time(client, 0).tick);
    if (event->type == WR_EVENT_CLOSED) watcher->closes++;
    if (event->type == WR_EVENT_SPAWN || event->type == WR_EVENT_CHANGE ||
        event->type == WR_EVENT_DESPAWN)
        watch_entity(watcher, event);
    if (event->type == WR_EVENT_VITALS) watch_fields(watcher, event->update.entity);
    if (event->type == WR_EVENT_FIELD) watch_fields(watcher, event->field.entity);
    if (event->type == WR_EVENT_FRAME) watch_view(watcher, client);
    watch_dealings(watcher, client);
    CHECK(wr_view_count(client) == watcher->alive.count);
}

/* Returns a digest of the events. */
static uint64_t feed_client(const uint8_t *data, size_t size, size_t piece_bytes, bool skip_view)
{
    struct watcher watcher = {0};
    struct wr_client *client = wr_client_new(
        &(struct wr_options){.on_event = watch, .context = &watcher, .skip_view = skip_view});
    wr_client_open(client);
    for (size_t at = 0; at < size; at += piece_bytes)
        wr_client_receive(client, data + at, MIN(piece_bytes, size - at), 0);

    wr_client_open(client);
    CHECK(watcher.closes == 1 && watcher.alive.count == 0);
    wr_client_free(client);
    table_free(&watcher.alive);
    return watcher.digest;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_codec(data, size);
    uint64_t digest = feed_client(data, size, size, false);
    CHECK(feed_client(data, size, 1, false) == digest);
    CHECK(feed_client(data, size, 2 + size % 29, false) == digest);
    feed_client(data, size, size, true);
    return 0;
}
