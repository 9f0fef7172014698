/* Scripts in the real program: at its start, in `check`, and on SIGHUP. */
#include "tests/server/player.h"
#include "tests/support/scratch.h"

static void write_script(const char *name, const char *text)
{
    char path[2 * PATH_BYTES];
    snprintf(path, sizeof path, "%s/scripts/%s", server.world, name);
    scratch_text(path, text);
}

static void write_paymaster(int gold)
{
    char text[128];
    snprintf(text, sizeof text, "worldring.on('message', 'pay', function(p) p:give_gold(%d) end)",
             gold);
    write_script("pay.lua", text);
}

static uint64_t pay(struct player *player)
{
    uint64_t before = wr_client_gold(player->client, "bag");
    assert_int_equal(player_answer(player, wr_game(player->client, "pay", "", 0), WR_EVENT_OUTCOME),
                     WR_OK);
    return wr_client_gold(player->client, "bag") - before;
}

static bool has_logged(const char *text)
{
    return strstr(stream_text(&server.process.err), text) != NULL;
}

static void reload(const char *awaited)
{
    size_t before = strlen(stream_text(&server.process.err));
    server_signal(SIGHUP);
    AWAIT(strstr(stream_text(&server.process.err) + before, awaited));
}

TEST(sighup_reloads_every_core_with_players_connected)
{
    write_paymaster(1);
    server_start(2, NULL);
    struct player *ann = player_join("Ann"), *bob = player_join("Bob");
    player_enter(bob, "dungeon");
    assert_int_equal(pay(ann), 1);
    write_paymaster(20);
    reload("scripts reloaded on 2 of 2 cores");
    assert_int_equal(pay(ann), 20);
    assert_int_equal(pay(bob), 20);
    assert_int_equal(server_figure("script_loads"), 4);
    assert_plays_on(ann);
}

TEST(a_broken_reload_says_where_and_leaves_the_old_scripts)
{
    static const char *const cases[][2] = {
        {"\nif then", "scripts/z.lua:2: "},
        {"\n\nworldring.on('hurt', 'orc', print)", "scripts/z.lua:3: the world has no creature"},
        {"while true do end", "scripts/z.lua:1: out of instructions"},
        {"\n-- caf\xe9", "z.lua"},
    };
    write_paymaster(1);
    server_start(2, WORDS("scripts.call_instructions=5000"));
    struct player *ann = player_join("Ann");
    write_paymaster(20);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t before = strlen(stream_text(&server.process.err));
        write_script("z.lua", cases[i][0]);
        reload("scripts not reloaded");
        assert_non_null(strstr(stream_text(&server.process.err) + before, "need a restart"));
        assert_non_null(strstr(stream_text(&server.process.err) + before, cases[i][1]));
        assert_int_equal(pay(ann), 1);
    }
}

TEST(a_world_gets_its_first_script_by_reload)
{
    server_start(1, NULL);
    struct player *ann = player_join("Ann");
    write_paymaster(3);
    reload("scripts reloaded on 1 of 1");
    AWAIT(server_figure("store_requests") == 0);
    assert_int_equal(pay(ann), 3);
}

TEST(an_error_in_a_file_with_a_bom_and_crlf_has_the_right_line)
{
    write_script("quêtes/a.lua", "\xef\xbb\xbf-- Première\r\n"
                                 "worldring.on('player_enter', function(p)\r\n"
                                 "\r\n"
                                 "  p:tel('hello')\r\n"
                                 "end)\r\n");
    server_start(1, NULL);
    struct player *ann = player_join("Ann");
    AWAIT(has_logged("scripts/quêtes/a.lua:4: an entity has no 'tel'"));
    assert_int_equal(server_figure("script_errors"), 1);
    assert_plays_on(ann);
}

TEST(check_lists_every_script_that_does_not_compile_and_serve_refuses_them)
{
    write_script("a.lua", "\xef\xbb\xbf\r\n\r\nlocal = 1\r\n");
    write_script("b.lua", "return (");
    const char *output = run_expecting(1, WORDS("check", server.world));
    assert_non_null(strstr(output, "/scripts/a.lua:3: "));
    assert_non_null(strstr(output, "/scripts/b.lua:1: "));

    write_script("a.lua", "");
    write_script("b.lua", "\nworldring.on('player_enter', 'twon', print)");
    const char *problem = "scripts/b.lua:2: the world has no map 'twon'";
    assert_non_null(strstr(run_expecting(1, WORDS("check", server.world)), problem));
    run_expecting(1, WORDS("serve", "--world", server.world, "--data", server.data, "--listen",
                           "127.0.0.1:0"));
    assert_non_null(strstr(stream_text(&server.other.err), problem));
    assert_int_not_equal(access(server.data, F_OK), 0);

    write_script("b.lua", "");
    assert_non_null(strstr(run_expecting(0, WORDS("check", server.world)), "2 scripts"));
}

TEST(check_lists_mistakes_of_syntax_beside_those_of_the_world)
{
    char path[2 * PATH_BYTES];
    snprintf(path, sizeof path, "%s/world.json", server.world);
    scratch_text(path, "{}");
    write_script("b.lua", "return (");
    const char *output = run_expecting(1, WORDS("check", server.world));
    assert_non_null(strstr(output, "maps: is required"));
    assert_non_null(strstr(output, "/scripts/b.lua:1: "));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(sighup_reloads_every_core_with_players_connected),
        SERVER_TEST(a_broken_reload_says_where_and_leaves_the_old_scripts),
        SERVER_TEST(a_world_gets_its_first_script_by_reload),
        SERVER_TEST(an_error_in_a_file_with_a_bom_and_crlf_has_the_right_line),
        SERVER_TEST(check_lists_every_script_that_does_not_compile_and_serve_refuses_them),
        SERVER_TEST(check_lists_mistakes_of_syntax_beside_those_of_the_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
