/* worldring migrate, and the other commands on a database. tests/pool plays on what is migrated. */
#include "tests/postgres/database.h"
#include "tests/server/folders.h"

#define ON_DATABASE(status, ...) RUN_TOOL(status, __VA_ARGS__, "--postgres", database.url)
#define COMMAND_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, server_tear_down)

enum { MANY_ITEMS = 10000 };

static int set_up(void **state)
{
    database_reset(state);
    int status = server_set_up(state);
    use_format_1();
    return status;
}

static long stored(void)
{
    return query("SELECT count(*) FROM worldring_records");
}

static void assert_database_untouched(void)
{
    assert_int_equal(query("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"), 0);
}

static void assert_same_export(void)
{
    char *original = strdup(RUN_TOOL(0, "export", "-", "--data", server.data));
    assert_string_equal(ON_DATABASE(0, "export", "-"), original);
    free(original);
}

static void open_folder(struct rig *rig)
{
    TEXT_COPY(rig->folder, server.data);
    rig_init(rig);
    rig_open(rig);
}

static struct record first_item(struct rig *rig)
{
    struct store_request *scan = rig_ask(rig, store_scan((struct key){0}, STORE_SCAN_ROWS_MAX));
    const struct record *row = scan->rows.items;
    while (row->kind != RECORD_ITEM) assert_true(++row < scan->rows.items + scan->rows.count);
    struct record item = *row;
    store_request_free(scan);
    return item;
}

TEST(migrate_moves_every_record_and_only_marks_the_folder)
{
    uint64_t before = folder_fingerprint(server.data);
    assert_includes(ON_DATABASE(0, "migrate", server.data), "migrated 15 records");
    const char *world = FORMAT_1 "/world";
    RUN_TOOL(1, "serve", "--data", server.data, "--world", world, "--listen", "127.0.0.1:0");
    assert_said("has been migrated to PostgreSQL");
    assert_int_equal(unlink(scratch_path("data/WORLDRING.migrated").text), 0);
    assert_int_equal(folder_fingerprint(server.data), before);
    assert_int_equal(stored(), 15);
    assert_includes(ON_DATABASE(0, "verify"), "15 records at incarnation 2: no problems");
    assert_same_export();

    struct registry *first = join(game_server("north", 1));
    assert_int_equal(registry_incarnation(first), 3);
    registry_leave(first);
}

TEST(migrate_moves_a_store_of_many_pages)
{
    struct rig rig = {0};
    open_folder(&rig);
    struct record item = first_item(&rig);
    item.version = 1;
    for (item.item.id = 1; item.item.id <= MANY_ITEMS; item.item.id++)
        rig_send(&rig, 0, commit_of(item));
    for (unsigned i = 0; i < MANY_ITEMS; i++) assert_int_equal(rig_outcome(&rig, 0), STORE_OK);
    rig_close(&rig);

    ON_DATABASE(0, "migrate", "--data", server.data);
    assert_int_equal(stored(), 15 + MANY_ITEMS);
    assert_same_export();
}

TEST(migrate_refuses_a_database_that_has_been_used)
{
    registry_leave(join(game_server("north", 1)));
    ON_DATABASE(1, "migrate", server.data);
    assert_said("the database already holds a world");
    assert_int_equal(stored(), 1);
}

TEST(migrate_refuses_a_folder_that_is_served_or_is_a_backup)
{
    RUN_TOOL(1, "migrate", server.data);
    assert_said("name the database");
    server_start(1, NULL);
    ON_DATABASE(1, "migrate", server.data);
    assert_said("is being served");
    struct path backup = scratch_path("backup");
    RUN_TOOL(0, "backup", backup.text, "--data", server.data);
    ON_DATABASE(1, "migrate", backup.text);
    assert_said("is a backup: restore it first");
    assert_database_untouched();
}

TEST(migrate_refuses_a_damaged_folder)
{
    struct rig rig = {0};
    open_folder(&rig);
    struct record item = first_item(&rig);
    rig_damage(&rig, key_of(&item));
    rig_close(&rig);
    ON_DATABASE(1, "migrate", server.data);
    assert_said("the record is damaged");
    assert_said("must be mended first");
    assert_database_untouched();
}

TEST(migrate_keeps_nothing_of_a_copy_that_reads_back_wrong)
{
    registry_leave(join(game_server("north", 1)));
    query("DELETE FROM worldring_records; UPDATE worldring_pool SET horizon = 0;"
          "CREATE FUNCTION lose() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';"
          "CREATE TRIGGER lose BEFORE INSERT ON worldring_records FOR EACH ROW"
          " WHEN (position('gold' IN NEW.key) > 0) EXECUTE FUNCTION lose()");
    ON_DATABASE(1, "migrate", server.data);
    assert_said("none was kept");
    assert_int_equal(stored(), 0);

    query("DROP TRIGGER lose ON worldring_records");
    ON_DATABASE(0, "migrate", server.data);
}

TEST(verify_and_export_report_damage_in_a_database)
{
    ON_DATABASE(1, "verify");
    assert_said("the database holds no Worldring store");
    ON_DATABASE(0, "migrate", server.data);
    query("UPDATE worldring_records SET value = set_byte(value, 12, get_byte(value, 12) # 1)"
          " WHERE position('gold' IN key) > 0");
    assert_includes(ON_DATABASE(1, "verify"), "the record is damaged");
    assert_includes(ON_DATABASE(1, "export", "-"), "\"damaged\"");
}

TEST(commands_for_folders_do_not_take_a_folder_for_the_database)
{
    ON_DATABASE(1, "backup", scratch_path("backup").text, "--data", server.data);
    assert_said("the store is PostgreSQL");
    ON_DATABASE(1, "repair", scratch_path("repaired").text, "--data", server.data);
    assert_said("the store is PostgreSQL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        COMMAND_TEST(migrate_moves_every_record_and_only_marks_the_folder),
        COMMAND_TEST(migrate_moves_a_store_of_many_pages),
        COMMAND_TEST(migrate_refuses_a_database_that_has_been_used),
        COMMAND_TEST(migrate_refuses_a_folder_that_is_served_or_is_a_backup),
        COMMAND_TEST(migrate_refuses_a_damaged_folder),
        COMMAND_TEST(migrate_keeps_nothing_of_a_copy_that_reads_back_wrong),
        COMMAND_TEST(verify_and_export_report_damage_in_a_database),
        COMMAND_TEST(commands_for_folders_do_not_take_a_folder_for_the_database),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
