#include "storage/export.h"
#include "storage/fake.h"
#include "storage/walk.h"
#include "tests/storage/rig.h"

#define HEADER "{'kind':'worldring','format':1}\n"
#define SERVER "{'kind':'server','version':1,'incarnation':1,'format':1,'migrated':''}\n"
#define END(count) "{'kind':'end','records':" #count "}\n"
#define ON_MAP "'place':{'kind':'map','owner':'0','label':'m'}"
#define ITEM(fields)                                                                               \
    "{'kind':'item','version':1,'type':'gem','decays_ms':0,'extra':''," fields "}\n"
#define GEM(id, x) ITEM("'id':'" #id "','count':1,'at':[" #x ",0,0]," ON_MAP)
#define ACCOUNT(login, name, hash)                                                                 \
    "{'kind':'account','version':1,'id':'5','created_ms':0,'login':'" login "','name':'" name      \
    "','password_hash':'" hash "'}\n"
#define VARIABLE(value) "{'kind':'variable','version':1," ON_MAP ",'name':'n','value':" value "}\n"

static char *exported;
static struct store *imported;
static char error[RIG_LINE_BYTES];

static int forget(void **state __attribute__((unused)))
{
    free(exported);
    if (imported) imported->close(imported);
    return 0;
}

static void export_from(struct store *store)
{
    size_t size;
    free(exported);
    FILE *out = open_memstream(&exported, &size);
    struct problems problems = findings_begin();
    struct census census = export_store(store, out, &problems);
    export_finish(out, &census);
    fclose(out);
}

static bool import_bytes(char *text, size_t size, struct import_options options)
{
    if (imported) imported->close(imported);
    imported = fake_open(1);
    options.name = "f";
    FILE *in = fmemopen(text, size, "r");
    struct problems problems = findings_begin();
    struct census census;
    bool done = import_store(imported, in, &options, &problems, &census,
                             (struct refusal){error, sizeof error});
    fclose(in);
    if (!done) problems_add(&problems, "%s", error);
    return done;
}

/* ' stands for ". */
static bool import_text(const char *text, struct import_options options)
{
    char *copy = strdup(text);
    for (char *at = copy; (at = strchr(at, '\''));) *at = '"';
    bool done = import_bytes(copy, strlen(copy), options);
    free(copy);
    return done;
}

static bool import_exported(struct import_options options)
{
    return import_bytes(exported, strlen(exported), options);
}

struct dump {
    struct walker walker;
    struct store *store;
    struct buffer bytes;
};

static void dump_row(struct walker *walker, const struct record *record)
{
    struct dump *dump = CONTAINER_OF(walker, struct dump, walker);
    assert_true(dump->store->peek(dump->store, key_of(record), &dump->bytes));
}

static void assert_same_bytes(struct store *a, struct store *b)
{
    struct dump dumps[] = {{{.record = dump_row}, .store = a}, {{.record = dump_row}, .store = b}};
    for (size_t i = 0; i < COUNT_OF(dumps); i++) walk_store(dumps[i].store, &dumps[i].walker);
    assert_int_equal(dumps[0].bytes.size, dumps[1].bytes.size);
    assert_memory_equal(dumps[0].bytes.bytes, dumps[1].bytes.bytes, dumps[0].bytes.size);
    for (size_t i = 0; i < COUNT_OF(dumps); i++) buffer_free(&dumps[i].bytes);
}

static void add_variable(struct rig *rig, const char *name, struct value value)
{
    struct record record = sample_variable(value);
    TEXT_COPY(record.variable.name, name);
    rig_add(rig, record);
}

RIG_TEST(a_round_trip_keeps_every_byte_of_every_record)
{
    rig_add_world(rig);
    const int64_t integers[] = {INT64_MIN, -((int64_t)1 << 53), ((int64_t)1 << 53) - 1,
                                ((int64_t)1 << 53) + 1, INT64_MAX};
    for (size_t i = 0; i < COUNT_OF(integers); i++)
        add_variable(rig, (char[]){(char)('a' + i), 0},
                     (struct value){VALUE_INTEGER, .integer = integers[i]});
    add_variable(rig, "\"\\\n\x01\xe2\x80\xa8",
                 (struct value){VALUE_BYTES, .size = 2, .bytes = "12"});
    add_variable(rig, "empty", (struct value){.kind = VALUE_BYTES});
    add_variable(rig, "zeros", (struct value){VALUE_BYTES, .size = VALUE_BYTES_MAX});

    struct record item = at_version(sample_bag_item(9), RECORD_VERSION_MAX);
    item.item.extra_size = ITEM_EXTRA_BYTES_MAX;
    for (unsigned i = 0; i < ITEM_EXTRA_BYTES_MAX; i++) item.item.extra[i] = (uint8_t)i;
    struct store_request *commit = store_commit(1);
    store_put(commit, &item, VERSION_ABSENT);
    for (uint64_t id = 100; commit->ops.count < STORE_BATCH_OPS_MAX; id++) {
        item = sample_bag_item(id);
        store_put(commit, &item, VERSION_ABSENT);
    }
    assert_int_equal(rig_run(rig, commit), STORE_OK);

    export_from(rig->store);
    assert_contains(exported, "{\"integer\":\"9007199254740993\"}");
    assert_true(import_exported((struct import_options){0}));
    assert_string_equal(findings, "");
    assert_same_bytes(rig->store, imported);
}

RIG_TEST(an_export_cut_short_at_any_byte_is_refused)
{
    rig_add_world(rig);
    export_from(rig->store);
    for (size_t size = 1; size < strlen(exported) - 1; size++)
        assert_false(import_bytes(exported, size, (struct import_options){.force = true}));
}

RIG_TEST(a_damaged_record_is_exported_with_a_guess_and_dropped_only_on_request)
{
    rig_add_world(rig);
    struct record item = sample_bag_item(1);
    struct key key = key_of(&item);
    uint8_t value[RECORD_BYTES_MAX];
    size_t size = record_encode(&item, value);
    value[size - 1] ^= 1;
    rig_plant(rig, raw_key(&key), (struct raw){value, size});

    export_from(rig->store);
    assert_contains(findings, "the record is damaged");
    assert_contains(exported, "\"guess\":{\"kind\":\"item\",\"version\":1,\"id\":\"1\"");
    assert_false(import_exported((struct import_options){.force = true}));
    assert_contains(findings, "f:11: this stands for what was damaged");
    assert_true(import_exported((struct import_options){.drop_damaged = true}));
    assert_contains(findings, "warning: f:11: dropped");
    assert_int_equal(fake_count(imported, (struct key){0}), 9);
}

TEST(a_fault_is_named_with_its_line_and_cause)
{
    static const char *const cases[][2] = {
        {ITEM("'id':5,'count':1,'at':[0,0,0]," ON_MAP), "id must be an id"},
        {GEM(18446744073709551616, 0), "id must be an id"},
        {GEM(0, 0), "id must be an id"},
        {GEM(5, 4294967296), "at must be [x,y,z]"},
        {GEM(5, 0.5), "at must be [x,y,z]"},
        {ITEM("'id':'5','count':4294967297,'at':[0,0,0]," ON_MAP), "count must be a whole number"},
        {ITEM("'id':'5','at':[0,0,0]," ON_MAP), "this item lacks count"},
        {ITEM("'id':'5','cuont':1,'at':[0,0,0]," ON_MAP), "no item has a field \"cuont\""},
        {ITEM("'place':{'onwer':1}"), "no item has a field \"place.onwer\""},
        {ITEM("'id':'5','place':{'kind':'bag'}"), "place.kind must be one of \"character\""},
        {ITEM("'id':'5','count':1,'at':[0,0,0],'place':{'kind':'map','owner':'1','label':'m'}"),
         "a place of the kind \"map\" has the owner"},
        {ITEM("'type':'twice'"), "duplicate object key"},
        {VARIABLE("9007199254740993"), "value must be"},
        {VARIABLE("{'hex':'0g'}"), "value must be"},
        {VARIABLE("{'integer':'9223372036854775808'}"), "value must be"},
        {VARIABLE("null"), "value must be"},
        {"{'kind':'guild'}\n", "there is no kind \"guild\""},
        {"[]\n", "each line must be an object"},
        {SERVER, "an earlier line has the same server"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[RIG_LINE_BYTES], expected[RIG_LINE_BYTES];
        snprintf(text, sizeof text, HEADER SERVER "%s" END(2), cases[i][0]);
        snprintf(expected, sizeof expected, "f:3: %s", cases[i][1]);
        assert_false(import_text(text, (struct import_options){.force = true}));
        assert_contains(findings, expected);
    }
}

TEST(a_file_that_is_no_export_or_a_newer_one_is_refused)
{
    static const char *const cases[][2] = {
        {"\n", "f is empty"},
        {"{\n 'kind':'worldring'\n}\n", "f:1: an export is UTF-8 with one object a line"},
        {SERVER END(1), "f:1: an export is"},
        {HEADER END(0) SERVER, "f:3: this follows the closing line"},
        {"{'kind':'worldring','format':2}\n" END(0), "f was written by a newer Worldring"},
        {HEADER "{'kind':'server','version':1,'incarnation':1,'format':2,'migrated':''}\n" END(1),
         "f was written by a newer Worldring"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(import_text(cases[i][0], (struct import_options){.force = true}));
        assert_contains(findings, cases[i][1]);
    }
}

TEST(what_editors_do_to_a_file_does_no_harm_and_a_changed_count_is_told)
{
    assert_true(import_text("\xef\xbb\xbf" HEADER
                            "\r\n" SERVER GEM(5, 1e3) "{'records':1,'kind':'end'}\r",
                            (struct import_options){0}));
    assert_string_equal(findings, "warning: f:5: 1 records were exported, and 2 are here\n");
}

TEST(an_edit_that_shuts_a_player_out_is_told)
{
    static const char *const cases[][2] = {
        {ACCOUNT("password", "Bob", "$argon2id$"),
         "warning: f:3: no login finds this account: write its name as \"bob\"\n"},
        {ACCOUNT("password", "bob", "correct-horse"),
         "warning: f:3: no password opens this account: its password_hash is not an argon2 hash\n"},
        {ACCOUNT("password", "bob", "$argon2id$"), ""},
        {ACCOUNT("password", "bob", ""), ""},
        {ACCOUNT("ticket", "Bob", ""), ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[RIG_LINE_BYTES];
        snprintf(text, sizeof text, HEADER SERVER "%s" END(2), cases[i][0]);
        assert_true(import_text(text, (struct import_options){0}));
        assert_string_equal(findings, cases[i][1]);
    }
}

TEST(a_repeated_key_is_found_across_commits)
{
    struct buffer text = {0};
    buffer_append(&text, HEADER SERVER, strlen(HEADER SERVER));
    for (unsigned i = 0; i <= 2 * STORE_BATCH_OPS_MAX; i++) {
        char line[RIG_LINE_BYTES];
        snprintf(line, sizeof line, ITEM("'id':'%u','count':1,'at':[0,0,0]," ON_MAP),
                 1 + i % (2 * STORE_BATCH_OPS_MAX));
        buffer_append(&text, line, strlen(line));
    }
    buffer_append(&text, END(0), sizeof END(0));
    assert_false(import_text((char *)text.bytes, (struct import_options){0}));
    assert_contains(findings, "f:2051: an earlier line has the same item");
    buffer_free(&text);
}

TEST(a_duplicated_item_is_refused_by_its_lines_unless_forced)
{
    const char *text = HEADER GEM(5, 0) SERVER GEM(5, 99999) END(3);
    assert_false(import_text(text, (struct import_options){0}));
    assert_contains(findings, "f:2: this item shares the id 5");
    assert_contains(findings, "f:4: this item shares the id 5");
    assert_true(import_text(text, (struct import_options){.force = true}));
}

TEST(ids_that_would_be_made_again_cannot_be_forced)
{
    const char *text = HEADER GEM(35184372088833, 0) END(1);
    assert_false(import_text(text, (struct import_options){.force = true}));
    assert_contains(findings, "give --after 2 or more");
    assert_true(import_text(text, (struct import_options){.after = 9}));
    export_from(imported);
    assert_contains(exported, "\"incarnation\":9");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(a_round_trip_keeps_every_byte_of_every_record),
        ON_FAKE(an_export_cut_short_at_any_byte_is_refused),
        ON_ROCKS(a_damaged_record_is_exported_with_a_guess_and_dropped_only_on_request),
        cmocka_unit_test(a_fault_is_named_with_its_line_and_cause),
        cmocka_unit_test(a_file_that_is_no_export_or_a_newer_one_is_refused),
        cmocka_unit_test(what_editors_do_to_a_file_does_no_harm_and_a_changed_count_is_told),
        cmocka_unit_test(an_edit_that_shuts_a_player_out_is_told),
        cmocka_unit_test(a_repeated_key_is_found_across_commits),
        cmocka_unit_test(a_duplicated_item_is_refused_by_its_lines_unless_forced),
        cmocka_unit_test(ids_that_would_be_made_again_cannot_be_forced),
    };
    return cmocka_run_group_tests(tests, NULL, forget);
}
