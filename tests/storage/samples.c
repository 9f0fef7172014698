#include "tests/storage/samples.h"

#include "core/base/cursor.h"
#include "storage/record_format.h"

const struct place sample_bag = {PLACE_CHARACTER, 0x22, "bag"};
const struct place sample_field = {PLACE_MAP, 0, "field"};

struct record sample_server(uint32_t incarnation)
{
    return (struct record){RECORD_SERVER, 1, .server = {.incarnation = incarnation, .format = 1}};
}

struct record sample_account(void)
{
    return (struct record){RECORD_ACCOUNT, 1,
                           .account = {ACCOUNT_PASSWORD, "ada", 0x11, 0x0102030405, "$hash"}};
}

struct record sample_name(void)
{
    return (struct record){RECORD_NAME, 1, .name = {"zo\xc3\xab", 0x11, 0x22}};
}

struct record sample_character(void)
{
    struct character_record character = {
        .account = 0x11,
        .id = 0x22,
        .name = "Zo\xc3\xab",
        .level = 0x0107,
        .health = 0x0208,
        .experience = 0x0a00000009,
        .owner_incarnation = 3,
        .location = {"field", {-1, 2, 3}, 0x40},
        .previous = {"town", {4, -5, 6}, 0x80},
    };
    return (struct record){RECORD_CHARACTER, 1, .character = character};
}

struct record sample_run(uint64_t instance)
{
    return (struct record){RECORD_RUN, 1, .run = {"crypt", 0x11, instance, 0x0102030405}};
}

struct record sample_bag_item(uint64_t id)
{
    return (struct record){RECORD_ITEM, 1,
                           .item = {.id = id, .place = sample_bag, .type = "gem", .count = 5}};
}

struct record sample_ground_item(uint64_t id, struct cell tile)
{
    struct record record = sample_bag_item(id);
    record.item.place = sample_field;
    record.item.at = tile_centre(tile, 7);
    return record;
}

struct record sample_gold(int64_t amount)
{
    struct variable_record gold = {
        {PLACE_CHARACTER, 0x22, PLACE_PURSE}, VARIABLE_GOLD, {VALUE_INTEGER, .integer = amount}};
    return (struct record){RECORD_VARIABLE, 1, .variable = gold};
}

struct record sample_variable(struct value value)
{
    return (struct record){RECORD_VARIABLE, 1,
                           .variable = {{PLACE_RUN, 0x44, "crypt"}, "boss", value}};
}

struct record sample_npc(uint64_t id, struct cell tile)
{
    return (struct record){
        RECORD_NPC, 1,
        .npc = {id, sample_field, tile_centre(tile, 7), {1, -2, 3}, 0x40, "wolf", 0x0208}};
}

struct record sample_guild(void)
{
    return (struct record){RECORD_BAND, 1, .band = {0x66, BAND_GUILD, 0x22, "Owls"}};
}

struct record sample_member(void)
{
    return (struct record){RECORD_MEMBER, 1,
                           .member = {0x66, 0x22, "Zo\xc3\xab", RANK_OFFICER, 5, 3}};
}

struct record sample_membership(void)
{
    return (struct record){RECORD_MEMBERSHIP, 1, .membership = {0x22, BAND_GUILD, 0x66}};
}

struct record sample_guild_name(void)
{
    return (struct record){RECORD_GUILD_NAME, 1, .guild_name = {"owls", 0x66}};
}

void reseal(struct key key, uint8_t *value, size_t size)
{
    struct raw body = {value, size - RECORD_CHECKSUM_BYTES};
    struct writer w = {.bytes = value, .capacity = size, .size = body.size};
    write_u64(&w, record_checksum(raw_key(&key), body));
}
