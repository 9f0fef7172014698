/* Bad bytes, bytes that arrive in pieces, bytes of a later server, and the largest values. */
#include <stdio.h>
#include <stdlib.h>

#include "net/codec/codec.h"
#include "net/codec/frame.h"
#include "tests/codec/spec.h"
#include "tests/support/test.h"

typedef enum decode_status decoder(const uint8_t *bytes, size_t size, size_t *used);

static enum decode_status as_request(const uint8_t *bytes, size_t size, size_t *used)
{
    struct request request;
    return request_decode(bytes, size, &request, used);
}

static enum decode_status as_message(const uint8_t *bytes, size_t size, size_t *used)
{
    struct message message;
    return message_decode(bytes, size, &message, used);
}

static struct example from_hex(const char *hex)
{
    struct example example = {0};
    example_append_hex(&example, hex);
    return example;
}

/* Decodes a copy of the exact size, so that the sanitizer sees a read past the end. */
static enum decode_status status_of(decoder *decode, const uint8_t *bytes, size_t size)
{
    uint8_t *copy = malloc(MAX(size, 1));
    size_t used;
    enum decode_status status = decode(memcpy(copy, bytes, size), size, &used);
    free(copy);
    return status;
}

static enum decode_status hex_status(decoder *decode, const char *hex)
{
    struct example example = from_hex(hex);
    return status_of(decode, example.bytes, example.size);
}

#define assert_request(hex, status) assert_int_equal(hex_status(as_request, hex), status)
#define assert_message(hex, status) assert_int_equal(hex_status(as_message, hex), status)

static void check_every_cut(const char *at, decoder *decode)
{
    for (struct example example; spec_example(&at, &example);) {
        for (size_t size = 0; size < example.size; size++)
            assert_int_equal(status_of(decode, example.bytes, size), DECODE_MORE);
        for (size_t size = 1; size < example.size; size++) {
            example.bytes[0] = (uint8_t)(size - 1);
            assert_int_equal(status_of(decode, example.bytes, size), DECODE_MALFORMED);
        }
    }
}

TEST(a_cut_stream_needs_more_and_a_cut_body_is_malformed)
{
    check_every_cut(spec_requests(), as_request);
    check_every_cut(spec_messages(), as_message);
}

static void check_one_more_byte(const char *at, decoder *decode, enum decode_status inside)
{
    for (struct example example; spec_example(&at, &example);) {
        size_t used;
        assert_int_equal(decode(example.bytes, example.size + 1, &used), DECODE_OK);
        assert_int_equal(used, example.size);
        example.bytes[0]++;
        assert_int_equal(decode(example.bytes, example.size + 1, &used), inside);
        if (inside == DECODE_OK) assert_int_equal(used, example.size + 1);
    }
}

TEST(a_byte_after_the_last_field_is_refused_in_a_request_and_ignored_in_a_message)
{
    check_one_more_byte(spec_requests(), as_request, DECODE_MALFORMED);
    check_one_more_byte(spec_messages(), as_message, DECODE_OK);
}

TEST(a_length_is_judged_before_its_body_arrives)
{
    assert_request("00", DECODE_MALFORMED);
    assert_request("8100", DECODE_MALFORMED);
    assert_request("80808080", DECODE_MORE);
    assert_request("8080808080", DECODE_MALFORMED);
    assert_request("ffffffff10", DECODE_MALFORMED);
    assert_request("ffffffff0f", DECODE_OVERSIZED);
    assert_request("8008", DECODE_MORE);
    assert_request("8108", DECODE_OVERSIZED);
    assert_message("80808010", DECODE_MORE);
    assert_message("81808010", DECODE_OVERSIZED);
}

TEST(a_type_of_the_wrong_direction_or_an_unknown_request_is_malformed)
{
    assert_request("01 00", DECODE_MALFORMED);
    assert_request("05 37 0100 0100", DECODE_MALFORMED);
    assert_request("01 84", DECODE_MALFORMED);
    assert_message("01 03", DECODE_MALFORMED);
}

TEST(fields_out_of_range_are_malformed)
{
    assert_request("09 01 57524e48 0100 0100", DECODE_MALFORMED);
    assert_request("09 01 57524e47 0200 0100", DECODE_MALFORMED);
    assert_request("0d 22 0100 0100 ffffff1f 000000e0", DECODE_OK);
    assert_request("0d 22 0100 0100 00000020 00000000", DECODE_MALFORMED);
    assert_request("0d 22 0100 0100 00000000 ffffffdf", DECODE_MALFORMED);
    assert_message("0b 81 0100 64 01 00 0000 0000 00", DECODE_OK);
    assert_message("0b 81 0100 65 01 00 0000 0000 00", DECODE_MALFORMED);
    assert_message("0b 81 0100 00 01 00 0000 0000 00", DECODE_MALFORMED);
    assert_message("12 a1 00000000 00000000 00000020 00000000 00", DECODE_MALFORMED);
    assert_message("08 a7 00000000 01 00 00", DECODE_MALFORMED);
    assert_message("07 a7 00000000 00 00", DECODE_OK);
    assert_message("07 a7 00000000 00 01", DECODE_MALFORMED);
}

TEST(amounts_flags_and_counts_are_held_to_their_ranges)
{
    assert_request("0e 31 0100 0100 ffffffffffff1f00 00", DECODE_OK);
    assert_request("0e 31 0100 0100 0000000000002000 00", DECODE_MALFORMED);
    assert_request("0e 33 0100 0100 0000000000002000 00", DECODE_MALFORMED);
    assert_message("0a af 0000000000002000 00", DECODE_MALFORMED);
    assert_message("04 b0 02 0000", DECODE_MALFORMED);
    assert_message("0d b3 0100 0000000000000000 20 00", DECODE_OK);
    assert_message("0d b3 0100 0000000000000000 21 00", DECODE_MALFORMED);
#define TRADE(state, count)                                                                        \
    "22 b1 " state " 00 0100000000000000 00000000 00 00 0000000000000000 0000000000000000 " count
    assert_message(TRADE("02", "20"), DECODE_OK);
    assert_message(TRADE("03", "20"), DECODE_MALFORMED);
    assert_message(TRADE("02", "21"), DECODE_MALFORMED);
}

/* The body is `head` and then zeros. */
static enum decode_status padded_status(decoder *decode, const char *head, size_t zeros)
{
    struct example example = from_hex(head);
    uint8_t bytes[ENCODED_BYTES_MAX] = {0};
    struct writer writer = {.bytes = bytes, .capacity = sizeof bytes};
    write_varint(&writer, (uint32_t)(example.size + zeros));
    write_bytes(&writer, example.bytes, example.size);
    return status_of(decode, bytes, writer.size + zeros);
}

TEST(an_offer_and_the_games_data_may_fill_their_bounds_but_not_pass_them)
{
    static const struct {
        decoder *decode;
        const char *full, *over;
        size_t count, each_bytes;
    } cases[] = {
        {as_request, "33 0100 0100 0000000000000000 10", "33 0100 0100 0000000000000000 11", 16, 8},
        {as_request, "36 0100 0100 00 8004", "36 0100 0100 00 8104", 512, 1},
        {as_message, "b6 00 8004", "b6 00 8104", 512, 1},
        {as_message, "a3 0100000000000000 01000000 00 00 8002",
         "a3 0100000000000000 01000000 00 00 8102", 256, 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t full_bytes = cases[i].count * cases[i].each_bytes;
        size_t over_bytes = full_bytes + cases[i].each_bytes;
        assert_int_equal(padded_status(cases[i].decode, cases[i].full, full_bytes), DECODE_OK);
        assert_int_equal(padded_status(cases[i].decode, cases[i].over, over_bytes),
                         DECODE_MALFORMED);
    }
}

TEST(text_must_be_utf8_without_nul_and_within_its_bound)
{
    assert_request("03 19 01 00", DECODE_MALFORMED);
    assert_request("03 19 01 c3", DECODE_MALFORMED);
    assert_request("04 19 02 c080", DECODE_MALFORMED);
    assert_request("05 19 03 eda080", DECODE_MALFORMED);

    uint8_t bytes[3 + NAME_BYTES_MAX + 1];
    memset(bytes, 'a', sizeof bytes);
    for (size_t size = NAME_BYTES_MAX; size <= NAME_BYTES_MAX + 1; size++) {
        memcpy(bytes, (uint8_t[]){(uint8_t)(size + 2), REQUEST_CREATE_CHARACTER, (uint8_t)size}, 3);
        assert_int_equal(status_of(as_request, bytes, 3 + size),
                         size == NAME_BYTES_MAX ? DECODE_OK : DECODE_MALFORMED);
    }
}

TEST(no_text_of_a_request_may_have_a_control_character)
{
    /* Each has a text of three bytes. */
    static const char *const shapes[][2] = {
        {"06 10 03", "00"},
        {"06 10 00 03", ""},
        {"06 11 03", "00"},
        {"06 11 00 03", ""},
        {"05 12 03", ""},
        {"05 19 03", ""},
        {"07 23 0100 03", ""},
        {"09 24 0100 0200 03", ""},
        {"11 29 0100 0200 0100000000000000 03", ""},
        {"11 2e 0100 0200 0100000000000000 03", ""},
        {"11 31 0100 0200 0100000000000000 03", ""},
        {"0a 36 0100 0200 03", "00"},
        {"0a 40 0200 01 03", "01 61"},
        {"09 40 0200 00 00 03", ""},
        {"08 48 0200 02 03", ""},
        {"08 49 0200 02 03", ""},
    };
    static const char *const texts[] = {"61c3ab", "611b62", "610a62", "61627f",
                                        "61c29b", "e280a8", "61ff62"};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        for (size_t j = 0; j < COUNT_OF(texts); j++) {
            char hex[80];
            snprintf(hex, sizeof hex, "%s %s %s", shapes[i][0], texts[j], shapes[i][1]);
            assert_request(hex, j == 0 ? DECODE_OK : DECODE_MALFORMED);
        }
}

TEST(an_unknown_message_is_skipped_by_its_length)
{
    struct example example = from_hex("03 f0 0102 01 84");
    size_t used;
    assert_int_equal(as_message(example.bytes, example.size, &used), DECODE_SKIP);
    assert_int_equal(used, 4);
}

static struct message decoded(const char *hex)
{
    static struct example example;
    example = from_hex(hex);
    struct message message;
    size_t used;
    assert_int_equal(message_decode(example.bytes, example.size, &message, &used), DECODE_OK);
    return message;
}

TEST(unknown_codes_are_passed_on_and_unknown_flags_ignored)
{
    assert_int_equal(decoded("02 a0 c8").result, 200);
    assert_int_equal(decoded("03 82 c8 00").close.reason, 200);
    assert_int_equal(decoded("0b 81 0100 14 14 ff 0000 0000 00").welcome.methods, 0xff);
    struct frame frame = decoded("07 a2 fc 01000000 00").frame;
    assert_false(frame.reset || frame.has_ack);
}

static bool record_reads(const struct example *example, size_t size)
{
    struct reader reader = {.bytes = example->bytes, .size = size};
    struct update update;
    bool read = update_read(&reader, (struct cell){0, 0}, &update);
    assert_int_equal(read, !reader.failed);
    return read;
}

static bool record_valid(const char *hex)
{
    struct example example = from_hex(hex);
    return record_reads(&example, example.size);
}

TEST(a_cut_record_fails_its_reader)
{
    struct example example;
    for (const char *at = spec_records(); spec_example(&at, &example);)
        for (size_t size = 1; size < example.size; size++)
            assert_false(record_reads(&example, size));
}

TEST(records_are_held_to_their_ranges_but_may_have_a_new_kind)
{
    assert_false(record_valid("07"));
    assert_true(record_valid("fdff7f"));
    assert_false(record_valid("85808001"));
    assert_true(record_valid("01 00 ffff03"));
    assert_false(record_valid("01 00 808004"));
    assert_false(record_valid("02 0080 0000 00 00 00"));
    assert_false(record_valid("02 0000 0080 00 00 00"));
    assert_true(record_valid("02 0000 0000 ffffffff03 00 00"));
    assert_false(record_valid("02 0000 0000 8080808004 00 00"));
    assert_true(record_valid("04 0100000000000000 0000 0000 00 00 00 c8 00 00 00"));
    assert_false(record_valid("04 0100000000000000 0000 0000 00 00 00 00 00 00 01 ff"));
}

TEST(a_fields_number_and_value_are_bounded)
{
    assert_true(record_valid("06 ffff03 00"));
    assert_false(record_valid("06 808004 00"));
    struct example full = from_hex("06 20 7f"), over = from_hex("06 20 8001");
    assert_true(record_reads(&full, full.size + FIELD_BYTES_MAX));
    assert_false(record_reads(&over, over.size + FIELD_BYTES_MAX + 1));
}

static bool block_valid(const char *hex)
{
    struct example example = from_hex(hex);
    struct reader reader = {.bytes = example.bytes, .size = example.size};
    struct block block;
    bool read = block_read(&reader, &block);
    assert_int_equal(read, !reader.failed);
    return read;
}

TEST(a_block_lies_within_the_grid_and_within_its_frame)
{
    assert_true(block_valid("00 feff01 ffff01 00"));
    assert_false(block_valid("00 808002 00 00"));
    assert_false(block_valid("00 00 818002 00"));
    assert_false(block_valid("00 00 00 02 05"));
}

TEST(both_frame_encoders_agree_wherever_a_length_grows)
{
    enum { BLOCKS_MAX = 16400 };
    static uint8_t blocks[BLOCKS_MAX], fast[2 * BLOCKS_MAX], general[2 * BLOCKS_MAX];
    for (size_t i = 0; i < BLOCKS_MAX; i++) blocks[i] = (uint8_t)i;
    for (uint32_t size = 0; size < BLOCKS_MAX; size = size == 140 ? 16360 : size + 1) {
        struct message message = {
            .type = MESSAGE_FRAME,
            .frame = {7, size & 2, size & 1, 9, {blocks, size}, size & 4, size % 8}};
        struct writer a = {.bytes = fast, .capacity = sizeof fast};
        struct writer b = {.bytes = general, .capacity = sizeof general};
        frame_encode(&a, &message.frame);
        message_encode(&b, &message);
        assert_int_equal(a.size, b.size);
        assert_memory_equal(fast, general, a.size);
    }
}

#define FILL(array) memset(array, 'a', sizeof(array) - 1)

TEST(the_largest_message_fits_its_named_room_and_fails_a_writer_one_byte_short)
{
    struct message message = {.type = MESSAGE_TRANSITION}, back;
    FILL(message.transition.map);
    FILL(message.transition.title);
    FILL(message.transition.description);
    uint8_t bytes[ENCODED_BYTES_MAX];
    struct writer writer = {.bytes = bytes, .capacity = sizeof bytes};
    message_encode(&writer, &message);
    size_t used;
    assert_int_equal(message_decode(bytes, writer.size, &back, &used), DECODE_OK);
    assert_string_equal(back.transition.description, message.transition.description);

    writer = (struct writer){.bytes = bytes, .capacity = used - 1};
    message_encode(&writer, &message);
    assert_true(writer.failed);
}

TEST(the_largest_request_is_within_the_length_that_a_server_takes)
{
    struct request request = {.type = REQUEST_GAME, .game.size = GAME_BYTES_MAX};
    FILL(request.game.kind);
    uint8_t bytes[ENCODED_BYTES_MAX];
    struct writer writer = {.bytes = bytes, .capacity = sizeof bytes};
    request_encode(&writer, &request);
    assert_int_equal(status_of(as_request, bytes, writer.size), DECODE_OK);
}

TEST(the_largest_record_fits_its_named_room)
{
    uint8_t text[NAME_BYTES_MAX] = {0}, bytes[UPDATE_BYTES_MAX];
    struct update update = {
        .op = UPDATE_SPAWN,
        .slot = SLOTS_MAX - 1,
        .speed = UINT16_MAX,
        .at.z = -UNITS_LIMIT,
        .count = UINT32_MAX,
        .type = {text, LABEL_BYTES_MAX},
        .name = {text, NAME_BYTES_MAX},
    };
    struct writer writer = {.bytes = bytes, .capacity = sizeof bytes};
    update_write(&writer, &update);
    assert_false(writer.failed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_stream_needs_more_and_a_cut_body_is_malformed),
        cmocka_unit_test(
            a_byte_after_the_last_field_is_refused_in_a_request_and_ignored_in_a_message),
        cmocka_unit_test(a_length_is_judged_before_its_body_arrives),
        cmocka_unit_test(a_type_of_the_wrong_direction_or_an_unknown_request_is_malformed),
        cmocka_unit_test(fields_out_of_range_are_malformed),
        cmocka_unit_test(amounts_flags_and_counts_are_held_to_their_ranges),
        cmocka_unit_test(an_offer_and_the_games_data_may_fill_their_bounds_but_not_pass_them),
        cmocka_unit_test(text_must_be_utf8_without_nul_and_within_its_bound),
        cmocka_unit_test(no_text_of_a_request_may_have_a_control_character),
        cmocka_unit_test(an_unknown_message_is_skipped_by_its_length),
        cmocka_unit_test(unknown_codes_are_passed_on_and_unknown_flags_ignored),
        cmocka_unit_test(a_cut_record_fails_its_reader),
        cmocka_unit_test(records_are_held_to_their_ranges_but_may_have_a_new_kind),
        cmocka_unit_test(a_fields_number_and_value_are_bounded),
        cmocka_unit_test(a_block_lies_within_the_grid_and_within_its_frame),
        cmocka_unit_test(both_frame_encoders_agree_wherever_a_length_grows),
        cmocka_unit_test(the_largest_message_fits_its_named_room_and_fails_a_writer_one_byte_short),
        cmocka_unit_test(the_largest_record_fits_its_named_room),
        cmocka_unit_test(the_largest_request_is_within_the_length_that_a_server_takes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
