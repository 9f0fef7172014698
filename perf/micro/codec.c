/* Requests are mostly WALK and records mostly TURN, as in play. A frame carries 1 to 64 records,
 * already encoded: its figures are for the envelope and, when encoding, the copy. */
#include "net/codec/codec.h"

#include "core/base/memory.h"
#include "core/base/random.h"
#include "net/codec/frame.h"
#include "perf/micro/micro.h"

enum { COUNT = 4096, FRAME_RECORDS_MAX = 64, STREAM_BYTES = 4 << 20 };

/* An encoding pass writes the stream that the next decoding pass reads and checks. */
struct codec {
    struct random random;
    struct request requests[COUNT];
    struct update updates[COUNT];
    struct frame frames[COUNT];
    uint8_t blocks[BLOCK_HEADER_BYTES_MAX + FRAME_RECORDS_MAX * UPDATE_BYTES_MAX];
    uint8_t stream[STREAM_BYTES];
    size_t size;
};

static struct writer begin_stream(struct codec *codec)
{
    return (struct writer){.bytes = codec->stream, .capacity = STREAM_BYTES};
}

static void end_stream(struct codec *codec, const struct writer *writer)
{
    CHECK(!writer->failed);
    codec->size = writer->size;
}

static void make_requests(struct codec *codec)
{
    struct writer writer = begin_stream(codec);
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t draw = random_below(&codec->random, 10);
        struct request *request = &codec->requests[i];
        request->type = draw == 0 ? REQUEST_STOP : draw == 1 ? REQUEST_GO_TO : REQUEST_WALK;
        request->sequence = (uint16_t)random_next(&codec->random);
        request->go_to.x = (int32_t)random_below(&codec->random, UNITS_LIMIT);
        request_encode(&writer, request);
    }
    end_stream(codec, &writer);
}

static void decode_requests(void *context)
{
    const struct codec *codec = context;
    size_t at = 0, used;
    for (const struct request *sent = codec->requests; sent < codec->requests + COUNT; sent++) {
        struct request request;
        CHECK(request_decode(codec->stream + at, codec->size - at, &request, &used) == DECODE_OK);
        CHECK(request.type == sent->type && request.sequence == sent->sequence);
        at += used;
    }
    CHECK(at == codec->size);
}

static struct update draw_update(struct random *random)
{
    static const enum update_op others[] = {UPDATE_PACE, UPDATE_ARRIVE, UPDATE_SPAWN,
                                            UPDATE_DESPAWN};
    static const uint8_t name[] = "Wanderer";
    uint32_t draw = random_below(random, 20);
    struct update update = {.op = draw < COUNT_OF(others) ? others[draw] : UPDATE_TURN,
                            .speed = 512,
                            .type = {name, 0},
                            .name = {name, sizeof name - 1}};
    update.slot = random_below(random, 64);
    update.heading = (uint8_t)random_next(random);
    update.at.x = (int32_t)random_below(random, SECTOR_UNITS);
    update.at.y = (int32_t)random_below(random, SECTOR_UNITS);
    update.id = random_next(random) | 1;
    return update;
}

static void encode_records(void *context)
{
    struct codec *codec = context;
    struct writer writer = begin_stream(codec);
    for (uint32_t i = 0; i < COUNT; i++) update_write(&writer, &codec->updates[i]);
    end_stream(codec, &writer);
}

static void decode_records(void *context)
{
    const struct codec *codec = context;
    struct reader reader = {.bytes = codec->stream, .size = codec->size};
    for (const struct update *sent = codec->updates; sent < codec->updates + COUNT; sent++) {
        struct update update;
        CHECK(update_read(&reader, (struct cell){0, 0}, &update));
        CHECK(update.op == sent->op && update.slot == sent->slot);
    }
    CHECK(reader.at == codec->size);
}

/* One block a record, so that every prefix that ends on a block is a frame's worth. */
static void make_frames(struct codec *codec)
{
    uint32_t ends[FRAME_RECORDS_MAX];
    struct writer blocks = {.bytes = codec->blocks, .capacity = sizeof codec->blocks};
    for (uint32_t i = 0; i < FRAME_RECORDS_MAX; i++) {
        uint8_t bytes[UPDATE_BYTES_MAX];
        struct writer record = {.bytes = bytes, .capacity = sizeof bytes};
        update_write(&record, &codec->updates[i]);
        block_write_header(&blocks, &(struct block){.updates.size = (uint32_t)record.size});
        write_bytes(&blocks, bytes, record.size);
        ends[i] = (uint32_t)blocks.size;
    }
    CHECK(!blocks.failed);
    for (uint32_t i = 0; i < COUNT; i++) {
        uint64_t draw = random_next(&codec->random);
        codec->frames[i] = (struct frame){
            .tick = i,
            .has_ack = draw >> 63,
            .ack = (uint16_t)(draw >> 32),
            .blocks = {codec->blocks, ends[draw % FRAME_RECORDS_MAX]},
        };
    }
}

static void encode_frames(void *context)
{
    struct codec *codec = context;
    struct writer writer = begin_stream(codec);
    for (uint32_t i = 0; i < COUNT; i++) frame_encode(&writer, &codec->frames[i]);
    end_stream(codec, &writer);
}

static void decode_frames(void *context)
{
    const struct codec *codec = context;
    size_t at = 0, used;
    for (const struct frame *sent = codec->frames; sent < codec->frames + COUNT; sent++) {
        struct message message;
        CHECK(message_decode(codec->stream + at, codec->size - at, &message, &used) == DECODE_OK);
        CHECK(message.frame.tick == sent->tick && message.frame.has_ack == sent->has_ack &&
              message.frame.blocks.size == sent->blocks.size);
        at += used;
    }
    CHECK(at == codec->size);
}

static void measure(struct micro *micro, const char *name, void (*pass)(void *), void *codec)
{
    micro_measure(micro, (struct trial){.name = name, .ops = COUNT, .pass = pass}, codec);
}

void micro_codec(struct micro *micro)
{
    struct codec *codec = NEW(struct codec);
    make_requests(codec);
    measure(micro, "request_decode", decode_requests, codec);

    for (uint32_t i = 0; i < COUNT; i++) codec->updates[i] = draw_update(&codec->random);
    measure(micro, "record_encode", encode_records, codec);
    measure(micro, "record_decode", decode_records, codec);

    make_frames(codec);
    measure(micro, "frame_encode", encode_frames, codec);
    measure(micro, "frame_decode", decode_frames, codec);
    free(codec);
}
