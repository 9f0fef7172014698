/* An input is a mode, a key's size, the key and the value. An odd mode mends the checksum, without
 * which next to nothing would reach the fields. */
#include "core/base/cursor.h"
#include "core/base/memory.h"
#include "fuzz/fuzz.h"
#include "storage/record_format.h"

static void mend_checksum(struct raw key, uint8_t *value, size_t size)
{
    if (size < RECORD_CHECKSUM_BYTES) return;
    struct raw body = {value, size - RECORD_CHECKSUM_BYTES};
    struct writer w = {.bytes = value, .capacity = size, .size = body.size};
    write_u64(&w, record_checksum(key, body));
}

/* A record has one encoding, so whatever decodes must encode to the bytes that it came from. */
static void check_round_trip(struct raw key, struct raw value)
{
    struct record record;
    if (record_decode(key, value, &record) != RECORD_SOUND) return;
    uint8_t again[RECORD_BYTES_MAX];
    CHECK(record_encode(&record, again) == value.size);
    CHECK(memcmp(again, value.bytes, value.size) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader r = {.bytes = data, .size = size};
    bool mend = read_u8(&r) & 1;
    struct raw key = {.size = read_u8(&r)};
    key.bytes = read_span(&r, key.size);
    if (r.failed) return 0;

    size_t value_size = r.size - r.at;
    uint8_t *value = memory_new(value_size, 1);
    read_bytes(&r, value, value_size);
    if (mend) mend_checksum(key, value, value_size);
    check_round_trip(key, (struct raw){value, value_size});
    free(value);
    return 0;
}
