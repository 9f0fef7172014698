#include <stdlib.h>
#include <string.h>

#include "core/base/id.h"
#include "core/world/rules.h"
#include "storage/record_format.h"
#include "tests/storage/samples.h"
#include "tests/support/test.h"

/* Spaces are ignored. Returns the size. */
static size_t from_hex(const char *hex, uint8_t *bytes)
{
    size_t size = 0;
    for (; *(hex += strspn(hex, " ")); hex += 2)
        bytes[size++] = (uint8_t)strtoul((char[]){hex[0], hex[1], '\0'}, NULL, 16);
    return size;
}

static void assert_encodes_as(const struct record *record, struct raw value)
{
    uint8_t encoded[RECORD_BYTES_MAX];
    assert_int_equal(record_encode(record, encoded), value.size);
    assert_memory_equal(encoded, value.bytes, value.size);
}

/* These bytes are on people's disks. They must decode for ever, so never edit them. */
static void assert_golden(struct record record, const char *key_hex, const char *value_hex)
{
    uint8_t key_bytes[KEY_BYTES_MAX], value_bytes[RECORD_BYTES_MAX];
    struct raw key = {key_bytes, from_hex(key_hex, key_bytes)};
    struct raw value = {value_bytes, from_hex(value_hex, value_bytes)};
    struct key own = key_of(&record);
    assert_int_equal(own.size, key.size);
    assert_memory_equal(own.bytes, key.bytes, key.size);
    assert_encodes_as(&record, value);

    struct record decoded;
    assert_int_equal(record_decode(key, value, &decoded), RECORD_SOUND);
    assert_encodes_as(&decoded, value);
}

static enum record_health health_of(struct key key, const uint8_t *value, size_t size)
{
    struct record decoded;
    return record_decode(raw_key(&key), (struct raw){value, size}, &decoded);
}

static enum record_health round_trip(struct record record)
{
    uint8_t value[RECORD_BYTES_MAX];
    size_t size = record_encode(&record, value);
    return health_of(key_of(&record), value, size);
}

TEST(a_server_record_has_its_format_1_bytes)
{
    struct record record = {RECORD_SERVER, 0x0504, .server = {0x030201, 0x0706, 2, {'P', 8}}};
    assert_golden(record, "53", "01 01 0405000000000000 01020300 0607 02 5008 3dcc7ada62ff96d0");
}

TEST(an_account_has_its_format_1_bytes)
{
    assert_golden(sample_account(), "41 01 61646100",
                  "01 02 0100000000000000 01 03616461 1100000000000000 0504030201000000 "
                  "052468617368 afa9f1aff275c9fe");
}

TEST(a_hold_and_a_token_have_their_format_1_bytes)
{
    assert_golden((struct record){RECORD_HOLD, 1, .hold = {0x11, 3}}, "48 0000000000000011",
                  "01 0d 0100000000000000 1100000000000000 03000000 d85e607ecc22ba8f");
    struct token_record token = {.incarnation = 3,
                                 .leaver = 2,
                                 .digest_size = TOKEN_DIGEST_BYTES,
                                 .digest = "0123456789abcde",
                                 .account = 0x11,
                                 .character = 0x22,
                                 .expires_wall_ms = 0x0102030405,
                                 .clearance = 6,
                                 .character_version = 7,
                                 .to = {"field", {-1, 2, 3}, 0x40},
                                 .company = 0x33,
                                 .revives = 1,
                                 .bounces = 2,
                                 .bookmark_size = 1,
                                 .bookmark = {0xff}};
    assert_golden((struct record){RECORD_TOKEN, 1, .token = token},
                  "54 00000003 30313233343536373839616263646500",
                  "01 0e 0100000000000000 03000000 02000000 1030313233343536373839616263646500 "
                  "1100000000000000 2200000000000000 0504030201000000 0600000000000000 "
                  "0700000000000000 056669656c64 ffffffff0200000003000000 40 3300000000000000 "
                  "01 02 01ff ee76f967c2cd1509");
}

TEST(a_sanction_has_its_format_1_bytes_and_a_reason_that_is_a_line)
{
    struct record record = {RECORD_SANCTION, 3, .sanction = {0x11, 0x0102030405, 2, "spam"}};
    assert_golden(record, "58 0000000000000011",
                  "01 11 0300000000000000 1100000000000000 0504030201000000 0200000000000000 "
                  "047370616d 84cbcb9beca62ba1");
    TEXT_COPY(record.sanction.reason, "\x1b[2J");
    assert_int_equal(round_trip(record), RECORD_DAMAGED);
}

TEST(a_name_has_its_format_1_bytes)
{
    assert_golden(sample_name(), "4e 7a6fc3ab00",
                  "01 03 0100000000000000 047a6fc3ab 1100000000000000 2200000000000000 "
                  "602fca07d1a80cb3");
}

TEST(a_character_has_its_format_1_bytes)
{
    assert_golden(sample_character(), "43 0000000000000011 0000000000000022",
                  "01 04 0100000000000000 1100000000000000 2200000000000000 045a6fc3ab 0701 "
                  "08020000 090000000a000000 03000000 056669656c64 ffffffff0200000003000000 40 "
                  "04746f776e 04000000fbffffff06000000 80 e0ab08408af70865");
}

TEST(an_item_in_a_container_has_its_format_1_bytes)
{
    assert_golden(sample_bag_item(0x33), "50 01 0000000000000022 62616700 69 0000000000000033",
                  "01 05 0100000000000000 3300000000000000 01 2200000000000000 03626167 "
                  "000000000000000000000000 0367656d 05000000 0000000000000000 00 "
                  "9039cbe73a842474");
}

TEST(an_item_on_the_ground_has_its_format_1_bytes)
{
    struct record item = sample_ground_item(0x33, (struct cell){-1, 64});
    item.item.decays_wall_ms = 0x0102030405;
    item.item.extra_size = (uint16_t)from_hex("00ff", item.item.extra);
    assert_golden(item, "50 03 0000000000000000 6669656c6400 80000002 7fffffff 69 0000000000000033",
                  "01 05 0100000000000000 3300000000000000 03 0000000000000000 056669656c64 "
                  "00feffff0002010007000000 0367656d 05000000 0504030201000000 0200ff "
                  "18353fb9e824eeaa");
}

TEST(each_kind_of_variable_has_its_format_1_bytes)
{
    assert_golden(sample_gold(0x0102030405), "50 01 0000000000000022 00 707572736500 676f6c6400",
                  "01 07 0100000000000000 01 2200000000000000 057075727365 04676f6c64 02 "
                  "0504030201000000 7fe2c1cf1064459e");
    assert_golden(sample_variable((struct value){VALUE_BOOLEAN, .integer = 1}),
                  "50 05 0000000000000044 00 637279707400 626f737300",
                  "01 07 0100000000000000 05 4400000000000000 056372797074 04626f7373 01 "
                  "0100000000000000 b47f74f9435826c3");
    assert_golden(sample_variable((struct value){VALUE_BYTES, .size = 2, .bytes = {0, 0xff}}),
                  "50 05 0000000000000044 00 637279707400 626f737300",
                  "01 07 0100000000000000 05 4400000000000000 056372797074 04626f7373 03 0200ff "
                  "e1884122643c502f");
}

TEST(a_creature_has_its_format_1_bytes)
{
    assert_golden(sample_npc(0x55, (struct cell){-1, 64}),
                  "50 03 0000000000000000 6669656c6400 80000002 7fffffff 63 0000000000000055",
                  "01 08 0100000000000000 5500000000000000 03 0000000000000000 056669656c64 "
                  "00feffff0002010007000000 01000000feffffff03000000 40 04776f6c66 08020000 "
                  "4a2be4d31cc54aa7");
}

TEST(a_guilds_rows_have_their_format_1_bytes)
{
    struct record guild = sample_guild(), member = sample_member();
    guild.version = 7;
    member.version = 2;
    assert_golden(
        guild, "42 0000000000000066",
        "01 0a 0700000000000000 6600000000000000 02 2200000000000000 044f776c73 237be4d29704c0dc");
    assert_golden(member, "42 0000000000000066 0000000000000022",
                  "01 10 0200000000000000 6600000000000000 2200000000000000 045a6fc3ab 02 "
                  "0500000000000000 03000000 10c33db1b0d95215");
    assert_golden(sample_membership(), "45 0000000000000022 02",
                  "01 0b 0100000000000000 2200000000000000 02 6600000000000000 0d4a54e4c5066343");
    assert_golden(sample_guild_name(), "47 6f776c7300",
                  "01 0c 0100000000000000 046f776c73 6600000000000000 f2b1cbcf5966969e");
}

TEST(a_run_has_its_format_1_bytes)
{
    assert_golden(sample_run(0x44), "52 637279707400 0000000000000011 0000000000000044",
                  "01 06 0100000000000000 056372797074 1100000000000000 4400000000000000 "
                  "0504030201000000 81844b17dd253da6");
}

TEST(a_claim_has_its_format_1_bytes)
{
    struct record claim = {RECORD_CLAIM, 0x100003, .claim = {"crypt", 0x11, 3}};
    assert_golden(claim, "56 637279707400 0000000000000011",
                  "01 0f 0300100000000000 056372797074 1100000000000000 03000000 "
                  "fa7ceaaf7dd029ee");
}

TEST(the_stored_enums_keep_their_numbers)
{
    assert_int_equal(ACCOUNT_TICKET, 2);
    assert_int_equal(ACCOUNT_GUEST, 3);
    assert_int_equal(PLACE_ACCOUNT, 2);
    assert_int_equal(PLACE_HOUSE, 4);
    assert_int_equal(PLACE_RUN, 5);
}

TEST(every_flipped_bit_and_every_cut_is_damage)
{
    struct record record = sample_character();
    struct key key = key_of(&record);
    uint8_t value[RECORD_BYTES_MAX];
    size_t size = record_encode(&record, value);
    for (size_t bit = 0; bit < 8 * size; bit++) {
        value[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_int_equal(health_of(key, value, size), RECORD_DAMAGED);
        value[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    while (size-- > 0) assert_int_equal(health_of(key, value, size), RECORD_DAMAGED);
}

TEST(a_value_under_another_key_is_damage_whatever_its_checksum)
{
    struct record record = sample_character();
    struct key other = key_character(record.character.account, record.character.id + 1);
    uint8_t value[RECORD_BYTES_MAX];
    size_t size = record_encode(&record, value);
    assert_int_equal(health_of(other, value, size), RECORD_DAMAGED);
    reseal(other, value, size);
    assert_int_equal(health_of(other, value, size), RECORD_DAMAGED);
}

TEST(a_byte_too_few_or_too_many_is_damage_whatever_its_checksum)
{
    struct record record = sample_character();
    uint8_t value[RECORD_BYTES_MAX];
    size_t size = record_encode(&record, value);
    for (size_t wrong = size - 1; wrong <= size + 1; wrong += 2) {
        record_encode(&record, value);
        reseal(key_of(&record), value, wrong);
        assert_int_equal(health_of(key_of(&record), value, wrong), RECORD_DAMAGED);
    }
}

TEST(only_a_later_format_with_its_checksum_is_newer)
{
    uint8_t value[32] = {RECORD_FORMAT + 1};
    assert_int_equal(health_of(key_server(), value, sizeof value), RECORD_DAMAGED);
    reseal(key_server(), value, sizeof value);
    assert_int_equal(health_of(key_server(), value, sizeof value), RECORD_NEWER);
    assert_int_equal(health_of(key_runs(), value, sizeof value), RECORD_DAMAGED);
    value[0] = 0;
    reseal(key_server(), value, sizeof value);
    assert_int_equal(health_of(key_server(), value, sizeof value), RECORD_DAMAGED);
}

#define ASSERT_DAMAGED(sample, field, value)                                                       \
    do {                                                                                           \
        struct record record = (sample);                                                           \
        record.field = (value);                                                                    \
        assert_int_equal(round_trip(record), RECORD_DAMAGED);                                      \
    } while (0)

TEST(a_field_out_of_range_is_damage_whatever_its_checksum)
{
    const struct record ground = sample_ground_item(1, (struct cell){0, 0});
    ASSERT_DAMAGED(sample_server(1), version, 0);
    ASSERT_DAMAGED(sample_server(1), version, RECORD_VERSION_MAX + 1);
    ASSERT_DAMAGED(sample_server(1), server.incarnation, 0);
    ASSERT_DAMAGED(sample_server(1), server.incarnation, INCARNATION_MAX + 1);
    ASSERT_DAMAGED(sample_account(), account.kind, ACCOUNT_GUEST);
    ASSERT_DAMAGED(sample_account(), account.kind, 0);
    ASSERT_DAMAGED(sample_account(), account.name[0], '\0');
    ASSERT_DAMAGED(sample_account(), account.id, 0);
    ASSERT_DAMAGED(sample_account(), account.created_wall_ms, -1);
    ASSERT_DAMAGED(sample_name(), name.folded[3], 'x');
    ASSERT_DAMAGED(sample_name(), name.account, 0);
    ASSERT_DAMAGED(sample_name(), name.character, 0);
    ASSERT_DAMAGED(sample_character(), character.account, 0);
    ASSERT_DAMAGED(sample_character(), character.id, 0);
    ASSERT_DAMAGED(sample_character(), character.name[0], '\0');
    ASSERT_DAMAGED(sample_character(), character.level, 0);
    ASSERT_DAMAGED(sample_character(), character.health, POINTS_MAX + 1);
    ASSERT_DAMAGED(sample_character(), character.experience, AMOUNT_MAX + 1);
    ASSERT_DAMAGED(sample_character(), character.owner_incarnation, INCARNATION_MAX + 1);
    ASSERT_DAMAGED(sample_character(), character.location.at.x, UNITS_LIMIT);
    ASSERT_DAMAGED(sample_character(), character.previous.at.z, -UNITS_LIMIT - 1);
    ASSERT_DAMAGED(sample_bag_item(1), item.id, 0);
    ASSERT_DAMAGED(sample_bag_item(1), item.place.kind, 0);
    ASSERT_DAMAGED(sample_bag_item(1), item.place.kind, PLACE_RUN + 1);
    ASSERT_DAMAGED(sample_bag_item(1), item.place.owner, 0);
    ASSERT_DAMAGED(sample_bag_item(1), item.place.label[0], '\0');
    ASSERT_DAMAGED(sample_bag_item(1), item.at.x, 1);
    ASSERT_DAMAGED(sample_bag_item(1), item.type[0], '\0');
    ASSERT_DAMAGED(sample_bag_item(1), item.count, 0);
    ASSERT_DAMAGED(ground, item.place.owner, 1);
    ASSERT_DAMAGED(ground, item.at.y, INT32_MAX);
    ASSERT_DAMAGED(ground, item.decays_wall_ms, -1);
    ASSERT_DAMAGED(sample_run(1), run.group[0], '\0');
    ASSERT_DAMAGED(sample_run(1), run.instance, 0);
    ASSERT_DAMAGED(sample_run(1), run.expires_wall_ms, INT64_MAX);
}

TEST(a_creature_stands_on_the_ground_within_the_bounds_of_space)
{
    const struct record npc = sample_npc(1, (struct cell){0, 0});
    ASSERT_DAMAGED(npc, npc.id, 0);
    ASSERT_DAMAGED(npc, npc.place, sample_bag);
    ASSERT_DAMAGED(npc, npc.place.label[0], '\0');
    ASSERT_DAMAGED(npc, npc.at.x, UNITS_LIMIT);
    ASSERT_DAMAGED(npc, npc.home.y, UNITS_LIMIT);
    ASSERT_DAMAGED(npc, npc.type[0], '\0');
    ASSERT_DAMAGED(npc, npc.health, POINTS_MAX + 1);
}

TEST(a_variable_has_a_place_a_name_and_a_value)
{
    const struct record flag = sample_variable((struct value){.kind = VALUE_BOOLEAN});
    ASSERT_DAMAGED(flag, variable.place.label[0], '\0');
    ASSERT_DAMAGED(flag, variable.place.kind, PLACE_ACCOUNT);
    ASSERT_DAMAGED(flag, variable.name[0], '\0');
    ASSERT_DAMAGED(flag, variable.value.kind, VALUE_NONE);
    ASSERT_DAMAGED(flag, variable.value.kind, VALUE_BYTES + 1);
    ASSERT_DAMAGED(flag, variable.value.integer, 2);

    struct record own = sample_gold(INT64_MIN);
    TEXT_COPY(own.variable.place.label, PLACE_SCRIPT);
    assert_int_equal(round_trip(own), RECORD_SOUND);
}

TEST(a_purse_holds_only_an_amount_of_gold)
{
    assert_int_equal(round_trip(sample_gold(0)), RECORD_SOUND);
    assert_int_equal(round_trip(sample_gold(AMOUNT_MAX)), RECORD_SOUND);
    assert_int_equal(round_trip(sample_gold(AMOUNT_MAX + 1)), RECORD_DAMAGED);
    assert_int_equal(round_trip(sample_gold(-1)), RECORD_DAMAGED);
    ASSERT_DAMAGED(sample_gold(1), variable.value.kind, VALUE_BOOLEAN);
    ASSERT_DAMAGED(sample_gold(1), variable.name[0], 'm');
    ASSERT_DAMAGED(sample_gold(1), variable.place.label[0], 'n');
}

#define FILL(array) memset(array, 'x', sizeof(array) - 1)

TEST(the_largest_records_fit)
{
    struct record account = sample_account(), character = sample_character();
    struct record item = at_version(sample_ground_item(1, (struct cell){0, 0}), RECORD_VERSION_MAX);
    struct record variable = sample_variable((struct value){VALUE_BYTES, .size = VALUE_BYTES_MAX});
    struct record npc = sample_npc(1, (struct cell){0, 0});
    FILL(variable.variable.place.label);
    FILL(variable.variable.name);
    FILL(npc.npc.place.label);
    FILL(npc.npc.type);
    FILL(account.account.name);
    FILL(account.account.password_hash);
    FILL(character.character.name);
    FILL(character.character.location.map);
    FILL(character.character.previous.map);
    FILL(item.item.place.label);
    FILL(item.item.type);
    item.item.extra_size = ITEM_EXTRA_BYTES_MAX;
    assert_int_equal(round_trip(account), RECORD_SOUND);
    assert_int_equal(round_trip(character), RECORD_SOUND);
    assert_int_equal(round_trip(item), RECORD_SOUND);
    assert_int_equal(round_trip(variable), RECORD_SOUND);
    assert_int_equal(round_trip(npc), RECORD_SOUND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_server_record_has_its_format_1_bytes),
        cmocka_unit_test(an_account_has_its_format_1_bytes),
        cmocka_unit_test(a_hold_and_a_token_have_their_format_1_bytes),
        cmocka_unit_test(a_sanction_has_its_format_1_bytes_and_a_reason_that_is_a_line),
        cmocka_unit_test(a_name_has_its_format_1_bytes),
        cmocka_unit_test(a_character_has_its_format_1_bytes),
        cmocka_unit_test(an_item_in_a_container_has_its_format_1_bytes),
        cmocka_unit_test(an_item_on_the_ground_has_its_format_1_bytes),
        cmocka_unit_test(each_kind_of_variable_has_its_format_1_bytes),
        cmocka_unit_test(a_creature_has_its_format_1_bytes),
        cmocka_unit_test(a_guilds_rows_have_their_format_1_bytes),
        cmocka_unit_test(a_run_has_its_format_1_bytes),
        cmocka_unit_test(a_claim_has_its_format_1_bytes),
        cmocka_unit_test(the_stored_enums_keep_their_numbers),
        cmocka_unit_test(every_flipped_bit_and_every_cut_is_damage),
        cmocka_unit_test(a_value_under_another_key_is_damage_whatever_its_checksum),
        cmocka_unit_test(a_byte_too_few_or_too_many_is_damage_whatever_its_checksum),
        cmocka_unit_test(only_a_later_format_with_its_checksum_is_newer),
        cmocka_unit_test(a_field_out_of_range_is_damage_whatever_its_checksum),
        cmocka_unit_test(a_creature_stands_on_the_ground_within_the_bounds_of_space),
        cmocka_unit_test(a_variable_has_a_place_a_name_and_a_value),
        cmocka_unit_test(a_purse_holds_only_an_amount_of_gold),
        cmocka_unit_test(the_largest_records_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
