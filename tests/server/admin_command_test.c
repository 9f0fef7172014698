/* worldring admin: how it finds a server, and what it prints. */
#include <unistd.h>

#include "tests/server/player.h"
#include "tests/server/web.h"

TEST(help_lists_the_verbs_and_each_verbs_arguments)
{
    assert_includes(run_expecting(0, WORDS("admin", "--help")), "\n  backup ");
    const char *help = run_expecting(0, WORDS("admin", "sectors", "--help"));
    assert_includes(help, "Usage: worldring admin sectors INSTANCE [OPTION]...\n");
    assert_includes(help, "\n  --map TEXT ");
}

TEST(wrong_usage_exits_with_2_and_a_bad_value_with_1)
{
    server_start(1, NULL);
    run_expecting(2, WORDS("admin"));
    RUN_ADMIN(2, "\x1b[2Jfly");
    assert_said("unknown verb '\\u{1b}[2Jfly'");
    RUN_ADMIN(2, "stauts");
    assert_said("did you mean 'status'");
    RUN_ADMIN(2, "sectors");
    assert_said("sectors needs INSTANCE");
    RUN_ADMIN(2, "drain", "now");
    RUN_ADMIN(2, "instances", "--limit");
    RUN_ADMIN(2, "drain", "--colour", "red");
    assert_said("unknown option '--colour'");
    RUN_ADMIN(1, "instances", "--limit=many");
    assert_said("limit must be a whole number");
    assert_string_equal(RUN_ADMIN(1, "sectors", "--map", "a&b c", "--", "7"), "");
    assert_said("no instance 7 of the map a&b c\n");
    assert_includes(RUN_ADMIN(1, "sectors", "7", "--json"), "{\"error\":\"no_instance\",");
}

TEST(it_prints_tables_or_the_apis_json)
{
    server_start(2, NULL);
    player_join("Ada");
    const char *status = RUN_ADMIN(0, "status");
    assert_includes(status, "\nready            yes\n");
    assert_includes(status, "\nplayers          1\n");
    assert_includes(status, "\nCORE  PLAYERS  CONNECTIONS");
    assert_includes(RUN_ADMIN(0, "instances", "--limit", "1"), "\n... and more\n");

    json_t *answer = json_loads(RUN_ADMIN(0, "--json", "instances"), 0, NULL);
    const char *id = text_at(json_array_get(json_object_get(answer, "instances"), 0), "id");
    assert_includes(RUN_ADMIN(0, "sectors", id), "  [0,0]   ready ");
    json_decref(answer);
}

TEST(the_address_and_the_token_can_be_given_instead)
{
    server_start(1, NULL);
    char address[PATH_BYTES], listen[2 * PATH_BYTES], token[2 * PATH_BYTES];
    snprintf(address, sizeof address, "localhost:%u", server.admin_port);
    struct path file = scratch_path("data/admin.token"), wrong = scratch_path("wrong");
    run_expecting(0, WORDS("admin", "status", "--admin", address, "--token-file", file.text));
    file_write(wrong.text, "0123456789abcdefghijklmnopqrstuvwxyz");
    RUN_ADMIN(1, "status", "--token-file", wrong.text);
    assert_said("that is not this server's token");

    snprintf(listen, sizeof listen, "WORLDRING_ADMIN_LISTEN=%s", address);
    snprintf(token, sizeof token, "WORLDRING_ADMIN_TOKEN=%s", web_token());
    server.surroundings.environment = WORDS(listen, token);
    run_expecting(0, WORDS("admin", "status"));
}

TEST(it_follows_the_servers_configuration_file_and_makes_paths_absolute)
{
    server_start(1, WORDS("admin.listen=127.0.0.1:0"));
    file_write(scratch_path("my.ini").text, "[admin]\nlisten = 127.0.0.1:0\n");
    assert_int_equal(chdir(server.folder), 0);
    RUN_TOOL(0, "admin", "backup", "monday", "--config", "my.ini");
    assert_int_equal(chdir(BINARY_DIR), 0);
    assert_true(path_exists(scratch_path("monday/WORLDRING.backup").text));
}

TEST(the_token_is_not_sent_to_where_a_dead_server_was)
{
    server_start(1, NULL);
    server_kill();
    assert_true(path_exists(scratch_path("data/admin.address").text));
    RUN_ADMIN(1, "status");
    assert_said("no server with an admin address is running");
}

TEST(a_port_that_is_not_an_admin_servers_is_named)
{
    server_start(1, NULL);
    RUN_ADMIN(1, "status", "--admin", server.address);
    assert_said(server.address);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(help_lists_the_verbs_and_each_verbs_arguments),
        SERVER_TEST(wrong_usage_exits_with_2_and_a_bad_value_with_1),
        SERVER_TEST(it_prints_tables_or_the_apis_json),
        SERVER_TEST(the_address_and_the_token_can_be_given_instead),
        SERVER_TEST(it_follows_the_servers_configuration_file_and_makes_paths_absolute),
        SERVER_TEST(the_token_is_not_sent_to_where_a_dead_server_was),
        SERVER_TEST(a_port_that_is_not_an_admin_servers_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
