/* Reading and writing bytes, and what counts as text. */
#include "core/base/cursor.h"

#include <utf8proc.h>

#include "core/base/random.h"
#include "tests/support/test.h"

#define READER(literal) ((struct reader){(const uint8_t *)(literal), sizeof(literal) - 1, 0, false})

TEST(numbers_are_little_endian)
{
    uint8_t bytes[14];
    struct writer writer = {.bytes = bytes, .capacity = sizeof bytes};
    write_u16(&writer, 0x0201);
    write_i32(&writer, -2);
    write_u64(&writer, 0x8807060504030201);
    assert_memory_equal(bytes, "\1\2\xfe\xff\xff\xff\1\2\3\4\5\6\7\x88", sizeof bytes);

    struct reader reader = {.bytes = bytes, .size = writer.size};
    assert_int_equal(read_u16(&reader), 0x0201);
    assert_int_equal(read_i32(&reader), -2);
    assert_int_equal(read_u64(&reader), 0x8807060504030201);
    assert_false(reader.failed);
}

TEST(varints_of_every_size_come_back_as_written)
{
    struct random random = {1};
    for (unsigned i = 0; i < 10000; i++) {
        uint32_t value = (i < 32 ? UINT32_MAX : (uint32_t)random_next(&random)) >> i % 32;
        uint8_t bytes[3 * VARINT_BYTES_MAX];
        struct writer writer = {.bytes = bytes, .capacity = sizeof bytes};
        write_varint(&writer, value);
        write_signed_varint(&writer, (int32_t)value);
        write_signed_varint(&writer, (int32_t)~value);

        struct reader reader = {.bytes = bytes, .size = writer.size};
        assert_int_equal(read_varint(&reader, value), value);
        assert_int_equal(read_signed_varint(&reader), (int32_t)value);
        assert_int_equal(read_signed_varint(&reader), (int32_t)~value);
        assert_true(!reader.failed && reader.at == reader.size);
    }
}

static bool varint_fails(struct reader reader, uint32_t max)
{
    return read_varint(&reader, max) == 0 && reader.failed;
}

TEST(a_varint_that_is_padded_too_large_or_cut_short_fails)
{
    assert_true(varint_fails(READER("\x81\0"), UINT32_MAX));
    assert_true(varint_fails(READER("\x80\x80\x80\x80\x10"), UINT32_MAX));
    assert_true(varint_fails(READER("\x80\x80\x80\x80\x80\x01"), UINT32_MAX));
    assert_true(varint_fails(READER("\x80"), UINT32_MAX));
    assert_true(varint_fails(READER("\x0b"), 10));
}

TEST(a_reader_that_has_failed_gives_only_zeros)
{
    struct reader reader = READER("\1\2\3");
    assert_int_equal(read_u32(&reader), 0);
    uint8_t byte = 1;
    read_bytes(&reader, &byte, 1);
    assert_int_equal(byte, 0);
    assert_true(reader.failed);
}

TEST(a_writer_that_has_failed_writes_nothing_more)
{
    uint8_t bytes[4] = {0};
    struct writer writer = {.bytes = bytes, .capacity = 3};
    write_u32(&writer, UINT32_MAX);
    write_u8(&writer, 1);
    assert_true(writer.failed);
    assert_memory_equal(bytes, "\0\0\0\0", sizeof bytes);
}

static bool reads_as(struct reader reader, const char *expected)
{
    char text[4] = "???";
    read_text(&reader, text, sizeof text);
    assert_string_equal(text, expected);
    return !reader.failed;
}

TEST(text_must_be_valid_and_fit_with_its_terminator)
{
    assert_true(reads_as(READER("\3xé"), "xé"));
    assert_false(reads_as(READER("\4wxyz"), ""));
    assert_false(reads_as(READER("\3xy"), ""));
    assert_false(reads_as(READER("\3x\0z"), ""));
    assert_false(reads_as(READER("\2xé"), ""));
}

static bool valid_to_utf8proc(const uint8_t *bytes, utf8proc_ssize_t size)
{
    for (utf8proc_ssize_t at = 0, used; at < size; at += used) {
        utf8proc_int32_t point;
        used = utf8proc_iterate(bytes + at, size - at, &point);
        if (used < 0 || point == 0) return false;
    }
    return true;
}

TEST(valid_text_is_what_another_decoder_accepts_less_nul)
{
    /* Past the second byte, all that matters is which side of these edges a byte is on. */
    static const uint8_t edges[] = {0, 0x7f, 0x80, 0xbf, 0xc0};
    for (unsigned head = 0; head <= UINT16_MAX; head++)
        for (size_t tail = 0; tail < sizeof edges * sizeof edges; tail++) {
            uint8_t bytes[] = {(uint8_t)(head >> 8), (uint8_t)head, edges[tail / sizeof edges],
                               edges[tail % sizeof edges]};
            for (unsigned size = 1; size <= sizeof bytes; size++)
                if (text_valid((const char *)bytes, size) != valid_to_utf8proc(bytes, size))
                    fail_msg("%u bytes of %04x%02x%02x", size, head, bytes[2], bytes[3]);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_little_endian),
        cmocka_unit_test(varints_of_every_size_come_back_as_written),
        cmocka_unit_test(a_varint_that_is_padded_too_large_or_cut_short_fails),
        cmocka_unit_test(a_reader_that_has_failed_gives_only_zeros),
        cmocka_unit_test(a_writer_that_has_failed_writes_nothing_more),
        cmocka_unit_test(text_must_be_valid_and_fit_with_its_terminator),
        cmocka_unit_test(valid_text_is_what_another_decoder_accepts_less_nul),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
