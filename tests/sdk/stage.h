/* A client with the test as its server: messages are built by hand, and events become a line of
 * text. The functions act on one stage, which stage_open() starts afresh. */
#pragma once

#include <worldring/client.h>

#include "net/codec/codec.h"
#include "net/codec/frame.h"

enum { SELF = 1, ACCOUNT = 77, EPOCH = 5, TICK_HZ = 20, STAGE_LOG_BYTES_MAX = 1024 };

extern struct stage {
    struct wr_client *client;
    uint64_t now_us;
    struct wr_event last; /* Its pointers are stale. */
    char log[STAGE_LOG_BYTES_MAX];
} stage;

/* A client that has been welcomed, and one that is in the world. Both have nothing to report. */
void stage_open(bool skip_view);
void stage_enter(bool skip_view);

/* A cmocka teardown. */
int stage_free(void **state);

void stage_send(const struct message *message);
#define SEND(...) stage_send(&(struct message){__VA_ARGS__})

/* Takes the oldest request that the client has queued. There must be one. */
struct request stage_request(void);

/* The events since the last call, such as "spawn 1@10, frame". */
const char *stage_events(void);
#define assert_events(expected) assert_string_equal(stage_events(), expected)

/* A frame is built block by block and record by record, and then sent. */
void stage_block(struct block block);
void stage_update(struct update update);
void stage_frame(struct frame frame);
#define BLOCK(...) stage_block((struct block){__VA_ARGS__})
#define UPDATE(name, ...) stage_update((struct update){.op = UPDATE_##name, __VA_ARGS__})
#define FRAME(...) stage_frame((struct frame){__VA_ARGS__})
#define TEXT(literal) ((struct span){(const uint8_t *)(literal), sizeof(literal) - 1})
