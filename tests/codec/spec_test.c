/* proto.txt and the code say the same. */
#include <stdio.h>
#include <stdlib.h>

#include "core/space/motion.h"
#include "net/codec/codec.h"
#include "tests/codec/describe.h"
#include "tests/codec/spec.h"
#include "tests/support/test.h"

enum { TYPES = 256, FIRST_MESSAGE = 0x80, SINE_ONE = 16384 };

static struct writer fresh_writer(void)
{
    static uint8_t bytes[ENCODED_BYTES_MAX];
    return (struct writer){.bytes = bytes, .capacity = sizeof bytes};
}

static void assert_wrote(const struct writer *writer, const struct example *example)
{
    assert_false(writer->failed);
    assert_int_equal(writer->size, example->size);
    assert_memory_equal(writer->bytes, example->bytes, example->size);
}

TEST(number_examples_decode_and_encode)
{
    struct example example;
    for (const char *at = spec_numbers(); spec_example(&at, &example);) {
        struct reader reader = {.bytes = example.bytes, .size = example.size};
        struct writer writer = fresh_writer();
        long long value = strtoll(strchr(example.words, ' '), NULL, 10);
        if (example.words[0] == 's') {
            assert_int_equal(read_signed_varint(&reader), value);
            write_signed_varint(&writer, (int32_t)value);
        } else {
            assert_int_equal(read_varint(&reader, UINT32_MAX), value);
            write_varint(&writer, (uint32_t)value);
        }
        assert_wrote(&writer, &example);
    }
}

TEST(request_examples_decode_to_their_words_and_encode_to_their_bytes)
{
    struct example example;
    for (const char *at = spec_requests(); spec_example(&at, &example);) {
        struct request request;
        size_t used;
        assert_int_equal(request_decode(example.bytes, example.size, &request, &used), DECODE_OK);
        assert_int_equal(used, example.size);
        assert_string_equal(describe_request(&request), example.words);

        struct writer writer = fresh_writer();
        request_encode(&writer, &request);
        assert_wrote(&writer, &example);
    }
}

static void write_block_again(struct writer *writer, const struct block *block)
{
    block_write_header(writer, block);
    struct reader reader = {.bytes = block->updates.bytes, .size = block->updates.size};
    for (struct update update; update_read(&reader, block->sector, &update);)
        update_write(writer, &update);
}

static void assert_frame_rebuilds(struct frame frame, const struct example *example)
{
    uint8_t bytes[EXAMPLE_BYTES_MAX];
    struct writer blocks = {.bytes = bytes, .capacity = sizeof bytes};
    struct reader reader = {.bytes = frame.blocks.bytes, .size = frame.blocks.size};
    for (struct block block; block_read(&reader, &block);) write_block_again(&blocks, &block);
    frame.blocks = (struct span){bytes, (uint32_t)blocks.size};

    struct writer writer = fresh_writer();
    frame_encode(&writer, &frame);
    assert_wrote(&writer, example);
}

TEST(message_examples_decode_to_their_words_and_encode_to_their_bytes)
{
    struct example example;
    for (const char *at = spec_messages(); spec_example(&at, &example);) {
        struct message message;
        size_t used;
        assert_int_equal(message_decode(example.bytes, example.size, &message, &used), DECODE_OK);
        assert_int_equal(used, example.size);
        assert_string_equal(describe_message(&message), example.words);

        struct writer writer = fresh_writer();
        message_encode(&writer, &message);
        assert_wrote(&writer, &example);
        if (message.type == MESSAGE_FRAME) assert_frame_rebuilds(message.frame, &example);
    }
}

TEST(record_examples_decode_and_encode_and_cover_every_op)
{
    unsigned ops = 0;
    struct example example;
    for (const char *at = spec_records(); spec_example(&at, &example);) {
        struct reader reader = {.bytes = example.bytes, .size = example.size};
        struct update update;
        assert_true(update_read(&reader, (struct cell){-1, 2}, &update));
        assert_int_equal(reader.at, example.size);
        assert_string_equal(describe_update(&update), example.words);
        ops |= 1U << update.op;

        struct writer writer = fresh_writer();
        update_write(&writer, &update);
        assert_wrote(&writer, &example);
    }
    assert_int_equal(ops, (2U << UPDATE_FIELD) - 1);
}

static bool codec_knows(unsigned type)
{
    struct writer writer = fresh_writer();
    if (type < FIRST_MESSAGE)
        request_encode(&writer, &(struct request){.type = type});
    else
        message_encode(&writer, &(struct message){.type = type});
    return !writer.failed;
}

static void mark_types(const char *at, bool shown[TYPES])
{
    for (struct example example; spec_example(&at, &example);) {
        char heading[EXAMPLE_WORDS_MAX];
        snprintf(heading, sizeof heading, "\n0x%02x %.*s ", example.bytes[1],
                 (int)strcspn(example.words, " "), example.words);
        spec_after(heading);
        shown[example.bytes[1]] = true;
    }
}

TEST(the_text_the_examples_and_the_codec_have_the_same_types)
{
    bool shown[TYPES] = {0};
    mark_types(spec_requests(), shown);
    mark_types(spec_messages(), shown);
    for (unsigned type = 0; type < TYPES; type++) {
        char heading[sizeof "\n0x00 "];
        snprintf(heading, sizeof heading, "\n0x%02x ", type);
        bool defined = strstr(spec_after(""), heading) != NULL;
        if (shown[type] != defined || codec_knows(type) != defined)
            fail_msg("0x%02x: text %d, example %d, codec %d", type, defined, shown[type],
                     codec_knows(type));
    }
}

static int32_t sine(const int32_t *q, int32_t heading)
{
    int32_t half = heading % 128, value = q[half <= 64 ? half : 128 - half];
    return heading < 128 ? value : -value;
}

TEST(velocities_follow_the_printed_table_and_formula)
{
    int32_t q[65];
    const char *at = spec_after("Q[0..64] =");
    for (size_t i = 0; i < COUNT_OF(q); i++) q[i] = spec_number(&at);

    static const uint16_t speeds[] = {0, 1, 512, SINE_ONE, UINT16_MAX};
    for (int32_t heading = 0; heading < 256; heading++) {
        for (size_t i = 0; i < COUNT_OF(speeds); i++) {
            struct velocity velocity = motion_velocity((uint8_t)heading, speeds[i]);
            assert_int_equal(velocity.x, speeds[i] * sine(q, (heading + 64) % 256) / SINE_ONE);
            assert_int_equal(velocity.y, speeds[i] * sine(q, heading) / SINE_ONE);
        }
    }
}

/* Each row of the table must follow from the one before. A new heading turns the step into its row.
 */
TEST(the_reckoning_example_works_out)
{
    enum { TICK, HEADING, SPEED, VX, VY, X, Y, TILE_X, TILE_Y, COLUMNS, ROWS = 5 };
    int32_t rows[ROWS][COLUMNS];
    const char *text = spec_after("tile_x   tile_y\n");
    for (int i = 0; i < ROWS; i++) {
        int32_t *row = rows[i], *before = rows[i > 0 ? i - 1 : 0];
        for (int column = 0; column < COLUMNS; column++) row[column] = spec_number(&text);
        struct velocity velocity = motion_velocity((uint8_t)row[HEADING], (uint16_t)row[SPEED]);
        assert_int_equal(velocity.x, row[VX]);
        assert_int_equal(velocity.y, row[VY]);

        struct position at = {before[X], before[Y], 0};
        at = motion_reckon(at, (struct velocity){before[VX], before[VY]},
                           row[TICK] - 1 - before[TICK]);
        at = motion_reckon(at, velocity, 1);
        assert_true(position_equal(at, (struct position){row[X], row[Y], 0}));
        assert_true(cell_equal(position_tile(at), (struct cell){row[TILE_X], row[TILE_Y]}));
    }
}

TEST(the_tables_of_codes_are_those_of_the_code)
{
    const char *start = spec_after("  Results  "), *end = strstr(start, "\n\n");
    size_t reasons_column = (size_t)(strstr(start, "Reasons") - start) + strlen("  Results  ");
    unsigned results = 0, reasons = 0;
    for (const char *line = strchr(start, '\n'); line < end; line = strchr(line + 1, '\n')) {
        for (const char *at = line + 1; *at != '\n'; at += strcspn(at, " \n")) {
            unsigned code = (unsigned)spec_number(&at);
            bool is_reason = (size_t)(++at - line) > reasons_column;
            const char *name = is_reason ? close_reason_name(code) : result_name(code);
            assert_int_equal(strcspn(at, " \n"), strlen(name));
            assert_memory_equal(at, name, strlen(name));
            ++*(is_reason ? &reasons : &results);
        }
    }
    assert_string_equal(result_name(results), "unknown");
    assert_string_equal(close_reason_name(reasons), "unknown");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(number_examples_decode_and_encode),
        cmocka_unit_test(request_examples_decode_to_their_words_and_encode_to_their_bytes),
        cmocka_unit_test(message_examples_decode_to_their_words_and_encode_to_their_bytes),
        cmocka_unit_test(record_examples_decode_and_encode_and_cover_every_op),
        cmocka_unit_test(the_text_the_examples_and_the_codec_have_the_same_types),
        cmocka_unit_test(velocities_follow_the_printed_table_and_formula),
        cmocka_unit_test(the_reckoning_example_works_out),
        cmocka_unit_test(the_tables_of_codes_are_those_of_the_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
