/* A stream of requests. Each has one encoding, and one outcome however the stream is split. */
#include "fuzz/fuzz.h"
#include "net/codec/codec.h"

static void check_encodes_to(const struct request *request, const uint8_t *bytes, size_t size)
{
    uint8_t again[ENCODED_BYTES_MAX];
    struct writer writer = {.bytes = again, .capacity = sizeof again};
    request_encode(&writer, request);
    CHECK(!writer.failed && writer.size == size && memcmp(again, bytes, size) == 0);
}

/* Offers one more byte at a time, until the decoder makes up its mind. */
static enum decode_status trickle(const uint8_t *bytes, size_t size, struct request *request,
                                  size_t *used)
{
    enum decode_status status = DECODE_MORE;
    for (size_t offered = 0; offered <= size && status == DECODE_MORE; offered++) {
        status = request_decode(bytes, offered, request, used);
        CHECK(status != DECODE_OK || *used == offered);
    }
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (size_t at = 0, used; at < size; at += used) {
        struct request whole, pieced;
        size_t pieced_used;
        enum decode_status status = request_decode(data + at, size - at, &whole, &used);
        CHECK(status != DECODE_SKIP);
        CHECK(trickle(data + at, size - at, &pieced, &pieced_used) == status);
        if (status != DECODE_OK) break;
        check_encodes_to(&whole, data + at, used);
        check_encodes_to(&pieced, data + at, used);
    }
    return 0;
}
