#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "storage/loader.h"
#include "storage/verify.h"
#include "storage/walk.h"
#include "tests/storage/rig.h"

static struct census assert_finds(struct rig *rig, uint32_t count, const char *problem)
{
    struct problems problems = findings_begin();
    struct census census = verify_store(rig->store, &problems, NULL);
    assert_contains(findings, problem);
    assert_int_equal(problems.count, count);
    return census;
}

static void take_away(struct rig *rig, struct record record)
{
    struct store_request *commit = store_commit(1);
    store_delete(commit, key_of(&record), record.version);
    assert_int_equal(rig_run(rig, commit), STORE_OK);
}

RIG_TEST(a_sound_store_has_no_problem_and_nor_has_an_empty_one)
{
    assert_int_equal(assert_finds(rig, 0, "").records, 0);
    rig_add_world(rig);
    struct census census = assert_finds(rig, 0, "");
    assert_int_equal(census.records, 10);
    assert_int_equal(census.incarnation, 3);
    for (enum record_kind kind = 1; kind <= RECORD_NPC; kind++)
        assert_true(census.of_kind[kind] > 0);
}

RIG_TEST(an_item_in_two_places_is_found_in_both)
{
    rig_add_world(rig);
    rig_add(rig, sample_ground_item(1, (struct cell){900, 900}));
    assert_finds(rig, 2,
                 "key 5001000000000000002262616700690000000000000001: this item shares the "
                 "id 1 with another item");
}

RIG_TEST(an_item_may_not_have_a_creatures_id)
{
    rig_add_world(rig);
    rig_add(rig, sample_bag_item(3));
    assert_finds(rig, 2, "this item shares the id 3 with some creature");
}

RIG_TEST(a_guilds_rows_need_each_other)
{
    const struct {
        struct record row;
        uint32_t count;
        const char *problem;
    } cases[] = {
        {sample_guild(), 3, "this member needs band 102,"},
        {sample_member(), 2, "this band needs a matching member record for character 34,"},
        {sample_membership(), 1, "this member needs a matching membership record"},
        {sample_guild_name(), 1, "this band needs a matching guild_name record"},
    };
    rig_add_world(rig);
    for (size_t i = 0; i < COUNT_OF(cases); i++) rig_add(rig, cases[i].row);
    assert_finds(rig, 0, "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        take_away(rig, cases[i].row);
        assert_finds(rig, cases[i].count, cases[i].problem);
        rig_add(rig, cases[i].row);
    }

    struct record second = sample_membership();
    second.membership.kind = BAND_PARTY;
    rig_add(rig, second);
    assert_finds(rig, 1, "this membership needs a band of that type");
}

RIG_TEST(whatever_needed_a_missing_record_is_listed)
{
    const struct {
        struct record missing;
        uint32_t count;
        const char *problem;
    } cases[] = {
        {sample_account(), 1, "this character needs account 17,"},
        {sample_name(), 1, "this character needs a matching name record"},
        {sample_character(), 3, "this item needs character 34,"},
        {sample_character(), 3, "this name needs a character of that name"},
        {sample_run(0x44), 1, "this variable needs run 68,"},
        {sample_server(3), 1, "there is no server record"},
    };
    rig_add_world(rig);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        take_away(rig, cases[i].missing);
        assert_finds(rig, cases[i].count, cases[i].problem);
        rig_add(rig, cases[i].missing);
    }
}

RIG_TEST(a_house_and_a_bank_need_their_account)
{
    rig_add_world(rig);
    struct record statue = sample_npc(8, (struct cell){0}), banked = sample_bag_item(9);
    statue.npc.place = (struct place){PLACE_HOUSE, 99, "house"};
    banked.item.place = (struct place){PLACE_ACCOUNT, 0x22, "bank"};
    rig_add(rig, statue);
    rig_add(rig, banked);
    assert_finds(rig, 2, "this creature needs account 99,");
}

RIG_TEST(a_character_renamed_without_its_name_record_is_found)
{
    rig_add_world(rig);
    struct record character = at_version(sample_character(), 2);
    TEXT_COPY(character.character.name, "Other");
    rig_add(rig, character);
    assert_finds(rig, 2, "needs a matching name record for character 34");
}

RIG_TEST(an_id_that_the_server_has_yet_to_make_is_found)
{
    rig_add_world(rig);
    rig_add(rig, sample_bag_item((uint64_t)3 << 44));
    rig_add(rig, sample_bag_item((uint64_t)4 << 44));
    assert_finds(rig, 1, "has an id of incarnation 4, and the server record is only at 3");
}

RIG_TEST(a_damaged_record_is_listed_by_its_key)
{
    rig_add_world(rig);
    struct record gold = sample_gold(30);
    rig_damage(rig, key_of(&gold));
    assert_int_equal(assert_finds(rig, 1, "676f6c6400: the record is damaged").damaged, 1);
}

enum { ITEMS = 5000 };

static void load_items(struct rig *rig)
{
    struct loader loader = {.store = rig->store};
    for (uint64_t id = 1; id <= ITEMS; id++) {
        struct record item = sample_bag_item(id);
        assert_true(loader_add(&loader, &item));
    }
    assert_int_equal(loader_flush(&loader), STORE_OK);
}

RIG_TEST(every_problem_is_listed_however_many)
{
    load_items(rig);
    assert_finds(rig, ITEMS + 1, "needs character 34");
}

/* The gaps must account for exactly the items that cannot be read. */
struct tally {
    struct walker walker;
    struct rig *rig;
    uint64_t last, gaps;
    struct key resumes_at;
};

static void tally_item(struct walker *walker, const struct record *record)
{
    struct tally *tally = CONTAINER_OF(walker, struct tally, walker);
    struct key key = key_of(record);
    assert_true(record->item.id > tally->last);
    if (record->item.id > tally->last + 1)
        assert_int_equal(key_compare(&key, &tally->resumes_at), 0);
    while (++tally->last < record->item.id) {
        struct record missed = sample_bag_item(tally->last);
        assert_int_equal(rig_run(tally->rig, store_get(key_of(&missed))), STORE_DAMAGED);
    }
}

static void tally_gap(struct walker *walker, const struct key *after, const struct key *before)
{
    struct tally *tally = CONTAINER_OF(walker, struct tally, walker);
    struct record last = sample_bag_item(tally->last);
    struct key key = key_of(&last);
    assert_int_equal(key_compare(after, &key), 0);
    tally->resumes_at = *before;
    tally->gaps++;
}

RIG_TEST(a_damaged_block_of_a_table_costs_only_its_own_rows)
{
    load_items(rig);
    rig_restart(rig);
    rig_close(rig);
    char pattern[2 * RIG_PATH_BYTES];
    glob_t tables;
    snprintf(pattern, sizeof pattern, "%s/*.sst", rig->folder);
    assert_int_equal(glob(pattern, 0, NULL, &tables), 0);
    int fd = open(tables.gl_pathv[0], O_RDWR);
    globfree(&tables);
    off_t size = lseek(fd, 0, SEEK_END);
    assert_int_equal(pwrite(fd, "rot", 3, size / 5) + pwrite(fd, "rot", 3, size * 3 / 5), 6);
    close(fd);
    rig_open(rig);

    struct tally tally = {.walker = {.record = tally_item, .unreadable = tally_gap}, .rig = rig};
    walk_store(rig->store, &tally.walker);
    assert_int_equal(tally.last, ITEMS);
    assert_int_equal(tally.gaps, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_sound_store_has_no_problem_and_nor_has_an_empty_one),
        ON_BOTH(an_item_in_two_places_is_found_in_both),
        ON_FAKE(an_item_may_not_have_a_creatures_id),
        ON_FAKE(a_guilds_rows_need_each_other),
        ON_FAKE(whatever_needed_a_missing_record_is_listed),
        ON_FAKE(a_house_and_a_bank_need_their_account),
        ON_FAKE(a_character_renamed_without_its_name_record_is_found),
        ON_FAKE(an_id_that_the_server_has_yet_to_make_is_found),
        ON_BOTH(a_damaged_record_is_listed_by_its_key),
        ON_BOTH(every_problem_is_listed_however_many),
        ON_ROCKS(a_damaged_block_of_a_table_costs_only_its_own_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
