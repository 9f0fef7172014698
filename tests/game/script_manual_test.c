/* The manual and the annotations name what the API has, and nothing else. */
#include <stdio.h>

#include "core/script/api.h"
#include "tests/game/script_scene.h"

enum { FILE_BYTES_MAX = 1 << 16 };

static char manual[FILE_BYTES_MAX], annotations[FILE_BYTES_MAX];

static void read_file(const char *path, char *text)
{
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    assert_in_range(fread(text, 1, FILE_BYTES_MAX, file), 1, FILE_BYTES_MAX - 1);
    fclose(file);
}

static void read_files(void)
{
    read_file(SOURCE_DIR "/docs/scripting.md", manual);
    read_file(SOURCE_DIR "/sdk/lua/worldring.lua", annotations);
}

static uint32_t occurrences(const char *text, const char *part)
{
    uint32_t count = 0;
    for (const char *at = text; (at = strstr(at, part)); at++) count++;
    return count;
}

/* Returns what follows it. */
__attribute__((format(printf, 2, 3))) static const char *expect(const char *text,
                                                                const char *format, ...)
{
    char part[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(part, sizeof part, format, arguments);
    va_end(arguments);
    const char *found = strstr(text, part);
    if (!found) fail_msg("%s lacks: %s", text == manual ? "the manual" : "worldring.lua", part);
    return found ? found + strlen(part) : "";
}

/* Of a list with commas, up to one of the characters in `ends`. */
static size_t list_length(const char *list, const char *ends)
{
    size_t size = strcspn(list, ends), length = size > strspn(list, " ");
    for (size_t i = 0; i < size; i++) length += list[i] == ',';
    return length;
}

TEST(every_event_is_described_with_its_subject_kind_and_arguments)
{
    static const char *const subjects[] = {"map",    "creature", "spell",  "item",
                                           "region", "kind",     "channel"};
    static const char *const manners[] = {"notice", "veto", "action"};
    static const struct {
        const char *name, *arguments;
        enum subject subject;
        enum manner manner;
    } events[] = {
#define X(name, text, subject, manner, arguments)                                                  \
    {text, arguments, SUBJECT_##subject, MANNER_##manner},
        HOOKS(X)
#undef X
    };
    read_files();
    uint32_t overloads = 0;
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        const char *name = events[i].name, *subject = subjects[events[i].subject];
        size_t count = strlen(events[i].arguments);
        const char *list =
            expect(manual, "| `%s` | %s | %s |", name, subject, manners[events[i].manner]);
        assert_int_equal(list_length(list, "|"), count);
        expect(annotations, "---| \"%s\"", name);
        list = expect(annotations, "fun(event: \"%s\", %s: string, handler: fun(", name, subject);
        assert_int_equal(list_length(list, ")"), count);
        overloads++;
        if (events[i].manner == MANNER_ACTION) continue;
        list = expect(annotations, "fun(event: \"%s\", handler: fun(", name);
        assert_int_equal(list_length(list, ")"), count);
        overloads++;
    }
    assert_int_equal(occurrences(annotations, "---@overload"), overloads);
    assert_int_equal(occurrences(manual, "| notice |") + occurrences(manual, "| veto |") +
                         occurrences(manual, "| action |"),
                     COUNT_OF(events));
}

/* The name by which both files call the owner of an entity's method. */
static const char *owner_of(const char *method)
{
    static const char *const owners[] = {"unit", "creature", "player"};
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        char text[64];
        snprintf(text, sizeof text, "function %s:%s(", owners[i], method);
        if (strstr(annotations, text)) return owners[i];
    }
    return "entity";
}

struct tally {
    uint32_t functions, properties;
};

/* Takes the table of members from the stack. `class` is the annotations from the owner's on. */
static void expect_members(lua_State *lua, const char *kind, const char *class, struct tally *tally)
{
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        const char *name = lua_tostring(lua, -2);
        if (!lua_isfunction(lua, -1)) {
            expect(manual, "`%s.%s`", kind, name);
            expect(class, "---@field %s ", name);
            tally->properties++;
            continue;
        }
        const char *owner = strcmp(kind, "entity") == 0 ? owner_of(name) : kind;
        char mark = strcmp(kind, "worldring") == 0 ? '.' : ':';
        assert_int_equal(
            list_length(expect(manual, "| `%s%c%s(", owner, mark, name), ")"),
            list_length(expect(annotations, "function %s%c%s(", owner, mark, name), ")"));
        tally->functions++;
    }
    lua_pop(lua, 1);
}

static void push_members(lua_State *lua, const char *kind)
{
    luaL_getmetatable(lua, kind);
    lua_getfield(lua, -1, "__index");
    assert_non_null(lua_getupvalue(lua, -1, 1));
}

static uint32_t manual_names(const char *const *starts)
{
    uint32_t count = 0;
    for (; *starts; starts++) count += occurrences(manual, *starts);
    return count;
}

TEST(every_property_and_function_is_described_and_no_others)
{
    read_files();
    lua_State *lua = luaL_newstate();
    lua_newtable(lua);
    api_install(lua);
    struct tally tally = {0};
    lua_getfield(lua, 1, "worldring");
    expect_members(lua, "worldring", annotations, &tally);
    push_members(lua, "entity");
    expect_members(lua, "entity", expect(annotations, "@class worldring.Entity"), &tally);
    push_members(lua, "instance");
    expect_members(lua, "instance", expect(annotations, "@class worldring.Instance"), &tally);
    lua_close(lua);

    assert_int_equal(occurrences(annotations, "\nfunction "), tally.functions);
    assert_int_equal(occurrences(annotations, "---@field "), tally.properties);
    assert_int_equal(
        manual_names((const char *const[]){"| `worldring.", "| `entity:", "| `unit:",
                                           "| `creature:", "| `player:", "| `instance:", NULL}),
        tally.functions);
}

TEST(the_manuals_examples_load_and_its_merchant_sells)
{
    read_files();
    static char script[FILE_BYTES_MAX];
    for (const char *at = manual; (at = strstr(at, "```lua\n"));) {
        at += strlen("```lua\n");
        strncat(script, at, strcspn(at, "`"));
    }
    struct bot *ann = script_start(script);
    bot_ask(ann, wr_interact(ann->client, script_find(ann, "merchant")), WR_EVENT_OUTCOME);
    bot_ask(ann, wr_choose(ann->client, wr_client_menu(ann->client)->id, 0), WR_EVENT_OUTCOME);
    assert_journal(ann->rig, "Enjoy.;");
    assert_int_equal(script_send(ann, "dye", "rgb"), WR_OK);
    rig_free(ann->rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_event_is_described_with_its_subject_kind_and_arguments),
        cmocka_unit_test(every_property_and_function_is_described_and_no_others),
        cmocka_unit_test(the_manuals_examples_load_and_its_merchant_sells),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
