/* A later release is played by a table of steps of the test's own. */
#include "storage/loader.h"
#include "storage/migration.h"
#include "tests/storage/rig.h"

enum { ITEMS = 500, LATER_FORMAT = 4 };

/* Doing either of these twice, or in the other order, would show. */
static void double_count(const struct record *row, struct store_request *commit)
{
    struct record item = at_version(*row, row->version + 1);
    item.item.count *= 2;
    store_put(commit, &item, row->version);
}

static void move_to_earlier_key(const struct record *row, struct store_request *commit)
{
    struct record item = *row;
    item.item.count++;
    TEXT_COPY(item.item.place.label, "backpack");
    store_delete(commit, key_of(row), row->version);
    store_put(commit, &item, VERSION_ABSENT);
}

static const struct migration steps[LATER_FORMAT + 1] = {
    [2] = {"P", double_count}, [3] = {"", NULL}, [4] = {"", move_to_earlier_key}};

/* Dies at its second commit: in turn before that is stored, and after. */
struct mortal {
    struct store store, *real;
    unsigned commits;
    bool stores_last;
};

static void mortal_call(struct store *store, struct store_request *request)
{
    struct mortal *mortal = CONTAINER_OF(store, struct mortal, store);
    bool dies = request->call == STORE_COMMIT && ++mortal->commits == 2;
    if (!dies || mortal->stores_last) mortal->real->call(mortal->real, request);
    if (dies) request->status = STORE_FAILED;
}

static void load_items(struct rig *rig)
{
    struct loader loader = {.store = rig->store};
    for (uint64_t id = 0; id <= ITEMS; id++) {
        struct record record = id ? sample_bag_item(id) : sample_server(7);
        loader_add(&loader, &record);
    }
    assert_int_equal(loader_flush(&loader), STORE_OK);
}

static void assert_migrated(struct rig *rig)
{
    struct record server;
    assert_int_equal(server_read(rig->store, LATER_FORMAT, &server), SERVER_SOUND);
    assert_int_equal(server.server.format, LATER_FORMAT);
    assert_int_equal(server.server.incarnation, 7);
    struct store_request *scan =
        rig_ask(rig, store_scan(key_places_of(PLACE_CHARACTER, 0x22), 1000));
    assert_int_equal(scan->rows.count, ITEMS);
    for (uint32_t i = 0; i < ITEMS; i++) {
        assert_int_equal(scan->rows.items[i].item.count, 5 * 2 + 1);
        assert_string_equal(scan->rows.items[i].item.place.label, "backpack");
    }
    store_request_free(scan);
}

static bool try_migration(struct store *store)
{
    char error[RIG_LINE_BYTES];
    struct record server;
    assert_int_equal(server_read(store, LATER_FORMAT, &server), SERVER_SOUND);
    return migrate(store, &server, steps, LATER_FORMAT, (struct refusal){error, sizeof error});
}

RIG_TEST(each_step_changes_each_row_once)
{
    load_items(rig);
    assert_true(try_migration(rig->store));
    assert_true(try_migration(rig->store));
    assert_migrated(rig);
}

RIG_TEST(a_migration_that_keeps_dying_goes_on_where_it_was_and_keeps_older_releases_out)
{
    load_items(rig);
    unsigned deaths = 0;
    for (;; deaths++) {
        struct mortal mortal = {{.call = mortal_call}, rig->store, .stores_last = deaths % 2};
        if (try_migration(&mortal.store)) break;
        struct record server;
        assert_int_equal(server_read(rig->store, 1, &server), SERVER_NEWER);
        assert_true(deaths < ITEMS);
    }
    assert_true(deaths >= 4);
    assert_migrated(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(each_step_changes_each_row_once),
        ON_BOTH(a_migration_that_keeps_dying_goes_on_where_it_was_and_keeps_older_releases_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
