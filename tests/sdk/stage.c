#include "tests/sdk/stage.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/base/buffer.h"
#include "tests/support/test.h"

struct stage stage;

static struct {
    struct buffer blocks, updates;
    struct block block;
    bool in_block;
} draft;

static void record(void *context, struct wr_client *client, const struct wr_event *event)
{
    static const char *const names[] = {
        "welcome",   "closed",    "pong",       "probe",    "queued",     "handoff", "logged_in",
        "character", "listed",    "created",    "selected", "transition", "portal",  "frame",
        "item",      "item_gone", "outcome",    "emoted",   "checked",    "door",    "region",
        "light",     "casting",   "cast_ended", "hit",      "progress",   "gold",    "bank",
        "trade",     "menu",      "notice",     "game",     "chat",       "band",    "member",
        "invited",   "declined",  "spawn",      "change",   "despawn",    "vitals",  "field",
    };
    _Static_assert(COUNT_OF(names) == WR_EVENT_FIELD + 1, "every event has a name");
    (void)context;
    assert_ptr_equal(client, stage.client);
    stage.last = *event;

    size_t size = strlen(stage.log);
    char detail[64] = "";
    if (event->result != WR_OK)
        snprintf(detail, sizeof detail, " %s", wr_result_name(event->result));
    if (event->type == WR_EVENT_CLOSED)
        snprintf(detail, sizeof detail, " %s", wr_close_reason_name(event->closed.reason));
    if (event->type >= WR_EVENT_SPAWN && event->type <= WR_EVENT_VITALS)
        snprintf(detail, sizeof detail, " %" PRIu64 "@%u", event->update.entity->id,
                 event->update.tick);
    if (event->type == WR_EVENT_FIELD)
        snprintf(detail, sizeof detail, " %u=%.*s", event->field.number, (int)event->field.size,
                 event->field.value);
    if (event->type == WR_EVENT_NOTICE) snprintf(detail, sizeof detail, " %s", event->notice);
    if (event->type == WR_EVENT_CASTING)
        snprintf(detail, sizeof detail, " %s", event->casting.spell);
    if (event->type == WR_EVENT_HIT) snprintf(detail, sizeof detail, " %s", event->hit.spell);
    if (event->type == WR_EVENT_GAME)
        snprintf(detail, sizeof detail, " %s=%.*s", event->game.kind, (int)event->game.size,
                 event->game.bytes);
    snprintf(stage.log + size, sizeof stage.log - size, "%s%s%s", size ? ", " : "",
             names[event->type], detail);
}

const char *stage_events(void)
{
    static char taken[STAGE_LOG_BYTES_MAX];
    memcpy(taken, stage.log, sizeof taken);
    stage.log[0] = '\0';
    return taken;
}

void stage_open(bool skip_view)
{
    stage_free(NULL);
    stage.client = wr_client_new(&(struct wr_options){.on_event = record, .skip_view = skip_view});
    wr_client_open(stage.client);
    assert_int_equal(stage_request().type, REQUEST_HELLO);
    SEND(MESSAGE_WELCOME, .welcome = {.version = PROTOCOL_VERSION, .tick_hz = TICK_HZ});
    assert_events("welcome");
}

void stage_enter(bool skip_view)
{
    stage_open(skip_view);
    SEND(MESSAGE_LOGGED_IN, .logged_in = {.account = ACCOUNT, .secret = {"fifteen letters"}});
    SEND(MESSAGE_SELECTED, .character = {.id = SELF, .name = "Ada"});
    SEND(MESSAGE_TRANSITION, .transition = {.epoch = EPOCH, .instance = 9, .map = "town"});
    assert_events("logged_in, selected, transition");
}

int stage_free(void **state)
{
    (void)state;
    wr_client_free(stage.client);
    stage = (struct stage){0};
    buffer_free(&draft.blocks);
    buffer_free(&draft.updates);
    draft.in_block = false;
    return 0;
}

static struct writer room(struct buffer *buffer, size_t size)
{
    return (struct writer){.bytes = buffer_reserve(buffer, size), .capacity = size};
}

void stage_send(const struct message *message)
{
    size_t span_bytes = 0;
    if (message->type == MESSAGE_FRAME) span_bytes = message->frame.blocks.size;
    if (message->type == MESSAGE_VIEW_TRUTH) span_bytes = message->truth.entities.size;
    struct buffer buffer = {0};
    struct writer writer = room(&buffer, ENCODED_BYTES_MAX + span_bytes);
    message_encode(&writer, message);
    wr_client_receive(stage.client, writer.bytes, writer.size, stage.now_us);
    buffer_free(&buffer);
}

struct request stage_request(void)
{
    size_t size, used;
    const uint8_t *bytes = wr_client_output(stage.client, &size);
    struct request request = {0};
    assert_int_equal(request_decode(bytes, size, &request, &used), DECODE_OK);
    wr_client_sent(stage.client, used);
    return request;
}

static void end_block(void)
{
    if (!draft.in_block) return;
    draft.block.updates.size = draft.updates.size;
    struct writer writer = room(&draft.blocks, BLOCK_HEADER_BYTES_MAX);
    block_write_header(&writer, &draft.block);
    draft.blocks.size += (uint32_t)writer.size;
    buffer_append(&draft.blocks, draft.updates.bytes, draft.updates.size);
    draft.updates.size = 0;
    draft.in_block = false;
}

void stage_block(struct block block)
{
    end_block();
    draft.block = block;
    draft.in_block = true;
}

void stage_update(struct update update)
{
    struct writer writer = room(&draft.updates, UPDATE_BYTES_MAX);
    update_write(&writer, &update);
    draft.updates.size += (uint32_t)writer.size;
}

void stage_frame(struct frame frame)
{
    end_block();
    frame.blocks = (struct span){draft.blocks.bytes, draft.blocks.size};
    SEND(MESSAGE_FRAME, .frame = frame);
    draft.blocks.size = 0;
}
