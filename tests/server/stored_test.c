/* The program on data folders that it did not leave so: old, newer and damaged ones. */
#include <fcntl.h>
#include <rocksdb/c.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "core/base/cursor.h"
#include "storage/migration.h"
#include "storage/record_format.h"
#include "tests/server/folders.h"
#include "tests/server/player.h"
#include "tests/server/web.h"

/* What format1/export.jsonl shows. */
#define ADA 17592186044419
#define SWORD 17592186044420
#define POTION 17592186044421
#define TORCH 17592186044422
#define RUNE 17592186044423
#define STATUE 17592186044424

enum { GOLD_IN_BAG = 30, GOLD_IN_BANK = 12 };

static struct player *assert_plays_as_stored(void)
{
    server_start(2, NULL);
    struct player *ada = format_1_player();
    assert_int_equal(player_id(ada), ADA);
    assert_true(player_carries(ada, SWORD) && player_carries(ada, RUNE));
    assert_int_equal(wr_client_gold(ada->client, "bag"), GOLD_IN_BAG);
    AWAIT(player_sees(ada, STATUE));
    return ada;
}

static void assert_finds_all_of_format_1(void)
{
    assert_includes(RUN_TOOL(0, "verify", server.data, "--json"),
                    "{\"server\":1,\"account\":1,\"name\":1,\"character\":1,\"item\":4,\"run\":1,"
                    "\"variable\":5,\"creature\":1");
    struct player *ada = assert_plays_as_stored();
    player_answer(ada, wr_game(ada->client, "settle", "", 0), WR_EVENT_OUTCOME);
    AWAIT(wr_client_gold(ada->client, "bank") == GOLD_IN_BANK && player_carries(ada, POTION));
    player_enter(ada, "house");
    AWAIT(player_sees(ada, TORCH));
    player_pick_up(ada, TORCH);
    RUN_TOOL(0, "verify", server.data);
}

TEST(a_data_folder_of_format_1_is_sound_and_can_be_played_on)
{
    use_format_1();
    assert_finds_all_of_format_1();
}

TEST(an_export_of_format_1_imports_to_the_same_records)
{
    TEXT_COPY(server.world, FORMAT_1 "/world");
    RUN_TOOL(0, "import", (FORMAT_1 "/export.jsonl"), "--data", server.data);
    char *original = strdup(RUN_TOOL(0, "export", "-", "--data", (FORMAT_1 "/data")));
    assert_string_equal(RUN_TOOL(0, "export", "-", "--data", server.data), original);
    free(original);
    assert_finds_all_of_format_1();
}

static void plant(struct key key, const uint8_t *value, size_t size)
{
    char *error = NULL;
    rocksdb_options_t *options = rocksdb_options_create();
    rocksdb_writeoptions_t *writing = rocksdb_writeoptions_create();
    rocksdb_t *db = rocksdb_open(options, server.data, &error);
    assert_null(error);
    rocksdb_put(db, writing, (const char *)key.bytes, key.size, (const char *)value, size, &error);
    assert_null(error);
    rocksdb_close(db);
    rocksdb_writeoptions_destroy(writing);
    rocksdb_options_destroy(options);
}

static void assert_will_not_start(const char *cause)
{
    uint64_t print = folder_fingerprint(server.data);
    RUN_TOOL(1, "serve", "--listen=127.0.0.1:0", "--world", server.world, "--data", server.data);
    assert_said(cause);
    assert_int_equal(folder_fingerprint(server.data), print);
}

static void assert_refused_as_newer(const char *folder, const char *command)
{
    struct path made = scratch_path("made");
    uint64_t print = folder_fingerprint(folder);
    if (strcmp(command, "verify") == 0)
        RUN_TOOL(1, command, folder);
    else if (strcmp(command, "restore") == 0)
        RUN_TOOL(1, command, folder, "--data", made.text);
    else
        RUN_TOOL(1, command, made.text, "--data", folder);
    assert_said("was written by a newer Worldring: upgrade this one");
    assert_int_equal(folder_fingerprint(folder), print);
    assert_false(path_exists(made.text));
}

static void assert_all_refuse(const char *folder)
{
    for (const char *const *each = WORDS("verify", "backup", "export", "repair"); *each; each++)
        assert_refused_as_newer(folder, *each);
    if (folder == server.data) assert_will_not_start("newer Worldring");
}

TEST(a_newer_store_is_refused_by_every_command_and_left_as_it_is)
{
    use_format_1();
    struct key key = key_server();
    uint8_t value[RECORD_BYTES_MAX];
    struct record later = {RECORD_SERVER, 9,
                           .server = {.incarnation = 9, .format = STORE_FORMAT + 1}};
    size_t size = record_encode(&later, value);
    plant(key, value, size);
    assert_all_refuse(server.data);

    value[0] = RECORD_FORMAT + 1;
    struct writer w = {.bytes = value, .capacity = sizeof value, .size = size};
    write_u64(&w, record_checksum(raw_key(&key), (struct raw){value, size}));
    plant(key, value, w.size);
    assert_all_refuse(server.data);

    file_write(scratch_path("data/CURRENT").text, "of another engine");
    file_write(scratch_path("data/WORLDRING").text, "2\n");
    assert_all_refuse(server.data);
}

TEST(a_newer_backup_is_refused_too)
{
    use_format_1();
    struct path backup = scratch_path("b");
    RUN_TOOL(0, "backup", backup.text, "--data", server.data);
    file_write(scratch_path("b/WORLDRING.backup").text, "{\"format\":2}");
    assert_all_refuse(backup.text);
    assert_refused_as_newer(backup.text, "restore");
}

static void plant_damaged(struct record record)
{
    uint8_t value[RECORD_BYTES_MAX];
    size_t size = record_encode(&record, value);
    value[size - 1] ^= 1;
    plant(key_of(&record), value, size);
}

TEST(a_damaged_record_costs_only_itself_and_can_be_mended_in_an_export)
{
    use_format_1();
    plant_damaged((struct record){RECORD_VARIABLE, 3,
                                  .variable = {{PLACE_CHARACTER, ADA, PLACE_PURSE},
                                               VARIABLE_GOLD,
                                               {VALUE_INTEGER, .integer = GOLD_IN_BAG}}});
    server_start(1, NULL);
    struct player *ada = format_1_player();
    assert_true(player_carries(ada, SWORD) && player_carries(ada, RUNE));
    server_await_log("is damaged, and is left as it is; run worldring verify");
    assert_includes(RUN_TOOL(1, "verify", server.data), "676f6c6400: the record is damaged");
    assert_said("worldring repair");
    assert_includes(RUN_TOOL(1, "backup", scratch_path("b").text, "--data", server.data),
                    "backed up");
    server_stop();

    struct path file = scratch_path("export");
    RUN_TOOL(1, "export", file.text, "--data", server.data);
    TEXT_COPY(server.data, scratch_path("mended").text);
    RUN_TOOL(1, "import", file.text, "--data", server.data);
    assert_said("--drop-damaged");

    /* Blanks out all of the line but its guess. */
    char *text = file_text(file.text), *line = strstr(text, "{\"kind\":\"damaged\"");
    memset(line, ' ', (size_t)(strchr(line + 1, '{') - line));
    strchr(line, '\n')[-1] = ' ';
    file_write(file.text, text);
    free(text);
    RUN_TOOL(0, "import", file.text, "--data", server.data);
    assert_plays_as_stored();
}

TEST(support_is_told_of_a_characters_own_damaged_rows_only)
{
    use_format_1();
    plant_damaged((struct record){RECORD_ACCOUNT, 1,
                                  .account = {.kind = ACCOUNT_PASSWORD, .name = "abe", .id = 7}});
    plant_damaged((struct record){
        RECORD_ITEM, 1,
        .item = {.id = RUNE, .place = {PLACE_CHARACTER, ADA, "bag"}, .type = "rune", .count = 1}});
    server_start(1, NULL);
    assert_includes(RUN_ADMIN(0, "character", "Ada", "--json"), "\"damaged_rows\":1}");
    RUN_ADMIN(1, "item", "17592186044423");
    assert_said("no sound row has that item (damaged rows: 1)");
}

static const char *repair(int status)
{
    struct path repaired = scratch_path("repaired");
    uint64_t print = folder_fingerprint(server.data);
    const char *printed = RUN_TOOL(status, "repair", repaired.text, "--data", server.data);
    assert_int_equal(folder_fingerprint(server.data), print);
    TEXT_COPY(server.data, repaired.text);
    return printed;
}

TEST(a_damaged_server_record_stops_the_start_and_repair_makes_another)
{
    use_format_1();
    plant_damaged((struct record){RECORD_SERVER, 2, .server = {.incarnation = 2, .format = 1}});
    assert_will_not_start("server record is damaged: copy the rest to a new folder");
    assert_includes(repair(0), "dropped the damaged record under key 53\n");
    assert_finds_all_of_format_1();
}

/* Where a write in the log starts, counting back from the last, which is 1. */
static off_t write_start(const char *log, unsigned from_end)
{
    enum { HEADER_BYTES = 7, WRITES_MAX = 64 };
    off_t starts[WRITES_MAX] = {0};
    unsigned count = 0;
    FILE *file = fopen(log, "re");
    for (uint8_t header[HEADER_BYTES];
         count < WRITES_MAX && fread(header, HEADER_BYTES, 1, file);) {
        starts[count++] = ftell(file) - HEADER_BYTES;
        fseek(file, header[4] | header[5] << 8, SEEK_CUR);
    }
    fclose(file);
    assert_in_range(from_end, 1, count);
    return starts[count - from_end];
}

static void damage_the_second_of_three_drops(off_t byte)
{
    server_start(1, WORDS("sessions.autosave_seconds=86400"));
    struct player *ann = player_join("Ann");
    uint64_t items[STARTING_ITEMS];
    for (size_t i = 0; i < STARTING_ITEMS; i++) items[i] = player_drop(ann);
    server_kill();
    struct path log = scratch_match("data/*.log");
    file_flip(log.text, write_start(log.text, 2) + byte, 0x40);

    assert_will_not_start("is damaged after byte");
    assert_will_not_start("worldring repair");
    RUN_TOOL(1, "backup", scratch_path("b").text, "--data", server.data);
    assert_said("is damaged after byte");
    assert_includes(repair(0), "the damaged write and up to 1 after it");

    server_start(1, NULL);
    ann = player_join("Ann");
    AWAIT(player_sees(ann, items[0]));
    assert_true(!player_carries(ann, items[0]) && player_carries(ann, items[1]) &&
                player_carries(ann, items[2]));
    RUN_TOOL(1, "repair", scratch_path("again").text, "--data", server.data);
    assert_said("stop the server");
}

TEST(a_damaged_log_stops_the_start_and_repair_keeps_what_came_before)
{
    damage_the_second_of_three_drops(30);
}

TEST(so_does_a_damaged_length_near_its_end)
{
    damage_the_second_of_three_drops(5);
}

/* RocksDB would go back to the list before, and delete the table that it lacks. */
TEST(a_manifest_that_has_lost_its_last_table_stops_the_start)
{
    use_format_1();
    struct path manifest = scratch_match("data/MANIFEST-*");
    off_t table_listed = write_start(manifest.text, 2);
    for (off_t size = table_listed + 10; size >= table_listed; size -= 10) {
        assert_int_equal(truncate(manifest.text, size), 0);
        RUN_TOOL(1, "verify", server.data);
        assert_said("commits are missing");
        assert_will_not_start("commits are missing");
    }
}

TEST(so_does_one_whose_log_is_empty)
{
    server_start(1, WORDS("sessions.autosave_seconds=86400"));
    player_join("Ann");
    RUN_TOOL(0, "verify", server.data); /* This makes a table of the log. */
    server_kill();
    struct path manifest = scratch_match("data/MANIFEST-*");
    assert_int_equal(truncate(scratch_match("data/*.log").text, 0), 0);
    RUN_TOOL(0, "verify", server.data);
    assert_int_equal(truncate(manifest.text, write_start(manifest.text, 2)), 0);
    assert_will_not_start("commits are missing");
}

/* Two logs, as after a crash during a flush. With the drop gone, Bob's item would be Ann's too. */
TEST(a_log_that_ends_before_the_next_begins_stops_the_start_and_is_repaired_up_to_there)
{
    server_start(1, WORDS("sessions.autosave_seconds=86400"));
    struct player *ann = player_join("Ann"), *bob = player_join("Bob");
    uint64_t item = player_drop(ann);
    AWAIT(player_sees(bob, item));
    player_pick_up(bob, item);
    server_kill();
    struct path log = scratch_match("data/*.log");
    off_t drop = write_start(log.text, 2), pick_up = write_start(log.text, 1);
    int from = open(log.text, O_RDONLY | O_CLOEXEC);
    int to = open(scratch_path("data/000099.log").text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    assert_true(sendfile(to, from, &(off_t){pick_up}, 1 << 20) > 0);
    close(from);
    close(to);
    assert_int_equal(truncate(log.text, pick_up), 0);
    RUN_TOOL(0, "verify", server.data);

    assert_int_equal(truncate(log.text, drop + 20), 0);
    assert_will_not_start("ends before 000099.log begins");
    assert_includes(repair(0), "dropped all of the later write-ahead log");
    server_start(1, NULL);
    assert_true(player_carries(player_join("Ann"), item));
    assert_false(player_carries(player_join("Bob"), item));
}

TEST(a_last_write_that_is_half_there_is_told_from_worse)
{
    server_start(1, WORDS("sessions.autosave_seconds=86400"));
    player_drop(player_join("Ann"));
    server_kill();
    struct path log = scratch_match("data/*.log");
    file_flip(log.text, write_start(log.text, 1) + 30, 1);
    assert_will_not_start("Only its last write is affected");
}

TEST(a_damaged_table_is_named_and_is_not_backed_up)
{
    use_format_1();
    file_flip(scratch_match("data/*.sst").text, 10, 1);
    assert_includes(RUN_TOOL(1, "verify", server.data), "cannot be read");
    RUN_TOOL(1, "backup", scratch_path("b").text, "--data", server.data);
    assert_false(path_exists(scratch_path("b").text));
    assert_includes(RUN_TOOL(1, "export", "-", "--data", server.data), "\"kind\":\"unreadable\"");
    const char *told = repair(0);
    assert_includes(told, "dropped the rows between the start and");
    assert_includes(told, "no problems, 1 warning\n");
}

TEST(repair_says_which_store_is_beyond_it)
{
    use_format_1();
    file_flip(scratch_match("data/MANIFEST-*").text, 10, 1);
    struct path made = scratch_path("made");
    RUN_TOOL(1, "repair", made.text, "--data", server.data);
    char expected[sizeof made.text];
    snprintf(expected, sizeof expected, "cannot repair %s,", server.data);
    assert_said(expected);
    assert_false(path_exists(made.text));
}

TEST(a_data_folder_given_without_its_option_is_refused_with_the_cure)
{
    use_format_1();
    RUN_TOOL(2, "backup", server.data, scratch_path("made").text);
    assert_said("too many arguments; the data folder is given as --data DIR");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(a_data_folder_of_format_1_is_sound_and_can_be_played_on),
        SERVER_TEST(an_export_of_format_1_imports_to_the_same_records),
        SERVER_TEST(a_newer_store_is_refused_by_every_command_and_left_as_it_is),
        SERVER_TEST(a_newer_backup_is_refused_too),
        SERVER_TEST(a_damaged_record_costs_only_itself_and_can_be_mended_in_an_export),
        SERVER_TEST(support_is_told_of_a_characters_own_damaged_rows_only),
        SERVER_TEST(a_damaged_server_record_stops_the_start_and_repair_makes_another),
        SERVER_TEST(a_damaged_log_stops_the_start_and_repair_keeps_what_came_before),
        SERVER_TEST(so_does_a_damaged_length_near_its_end),
        SERVER_TEST(a_manifest_that_has_lost_its_last_table_stops_the_start),
        SERVER_TEST(so_does_one_whose_log_is_empty),
        SERVER_TEST(
            a_log_that_ends_before_the_next_begins_stops_the_start_and_is_repaired_up_to_there),
        SERVER_TEST(a_last_write_that_is_half_there_is_told_from_worse),
        SERVER_TEST(a_damaged_table_is_named_and_is_not_backed_up),
        SERVER_TEST(repair_says_which_store_is_beyond_it),
        SERVER_TEST(a_data_folder_given_without_its_option_is_refused_with_the_cure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
