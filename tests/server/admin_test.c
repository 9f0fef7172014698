/* The admin API of a server on its own: its token, its verbs and its audit log. */
#include <sys/stat.h>
#include <unistd.h>

#include "tests/server/player.h"
#include "tests/server/web.h"
#include "tests/support/scratch.h"

#define TOKEN "0123456789abcdefghijklmnopqrstuvwxyz"

static void assert_private(const char *name)
{
    struct stat status;
    assert_int_equal(stat(scratch_path(name).text, &status), 0);
    assert_int_equal(status.st_mode & ALLPERMS, S_IRUSR | S_IWUSR);
}

TEST(the_api_needs_the_token_on_loopback_too)
{
    server_start(1, NULL);
    char longer[PATH_BYTES], shorter[PATH_BYTES];
    snprintf(longer, sizeof longer, "%s0", web_token());
    snprintf(shorter, sizeof shorter, "%.*s", (int)strlen(web_token()) - 1, web_token());
    const char *const wrong[] = {NULL, "", TOKEN, longer, shorter};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        struct answer answer = web_request("GET", "/api/status", wrong[i], NULL);
        assert_int_equal(answer.status, 401);
        assert_includes(answer.head, "WWW-Authenticate: Bearer\r\n");
        assert_string_equal(text_at(answer.json, "error"), "unauthorized");
        assert_int_equal(web_request("POST", "/api/drain", wrong[i], NULL).status, 401);
        assert_int_equal(web_request("GET", "/api/nothing", wrong[i], NULL).status, 401);
    }
    assert_true(json_is_true(json_object_get(api_get(200, "/api/status"), "ready")));
}

TEST(the_token_is_private_outlasts_a_crash_and_reaches_no_log)
{
    server_start(1, WORDS("server.log_level=debug"));
    char first[PATH_BYTES];
    snprintf(first, sizeof first, "%s", web_token());
    assert_private("data/admin.token");
    api_post(200, "/api/reload", NULL);
    assert_private("data/admin.audit.jsonl");
    server_kill();
    char *audit = file_text(scratch_path("data/admin.audit.jsonl").text);
    assert_false(strstr(audit, first) || strstr(stream_text(&server.process.err), first) ||
                 strstr(stream_text(&server.process.out), first));
    free(audit);
    server_start(1, NULL);
    assert_int_equal(web_request("GET", "/api/status", first, NULL).status, 200);
}

TEST(a_token_from_the_settings_replaces_the_folders)
{
    server_start(1, NULL);
    server_stop();
    server_start(1, WORDS("admin.token=" TOKEN));
    api_get(401, "/api/status");
    assert_int_equal(web_request("GET", "/api/status", TOKEN, NULL).status, 200);
}

TEST(a_token_that_no_header_could_carry_stops_the_start)
{
    struct path file = scratch_path("token");
    scratch_text(file.text, TOKEN " \n");
    RUN_TOOL(1, "serve", "--token-file", file.text);
    assert_said("of the token is a space");
}

TEST(a_token_file_that_was_emptied_stops_the_start)
{
    server_start(1, NULL);
    server_stop();
    file_write(scratch_path("data/admin.token").text, "\n");
    RUN_TOOL(1, "serve", "--listen=127.0.0.1:0", "--world", server.world, "--data", server.data);
    assert_said("admin.token must hold a line of 32 to 255 bytes");
}

TEST(status_has_the_statistics_and_the_stores_latency)
{
    server_start(2, WORDS("server.tick_hz=25", "server.io=epoll"));
    player_drop(player_join("Ada"));
    const json_t *status = api_get(200, "/api/status");
    assert_string_equal(text_at(status, "version"), WORLDRING_VERSION);
    assert_string_equal(text_at(status, "io"), "epoll");
    assert_int_equal(number_at(status, "tick_hz"), 25);
    assert_int_equal(number_at(json_object_get(status, "total"), "players"), 1);
    assert_int_equal(json_array_size(json_object_get(status, "shards")), 2);

    const json_t *commits = json_object_get(json_object_get(status, "store_latency"), "commits");
    int64_t before = number_at(commits, "count");
    assert_in_range(number_at(commits, "max_us"), 1, PATIENCE_US);
    player_drop(player_join("Bob"));
    status = api_get(200, "/api/status");
    commits = json_object_get(json_object_get(status, "store_latency"), "commits");
    assert_true(number_at(commits, "count") >= before + 2);
}

TEST(instances_come_busiest_first_and_each_has_its_sectors)
{
    server_start(2, NULL);
    struct player *ada = player_join("Ada");
    player_join("Cy");
    player_enter(ada, "field");
    player_enter(player_join("Bob"), "field");
    player_drop(ada);

    const json_t *answer = api_get(200, "/api/instances");
    const json_t *rows = json_object_get(answer, "instances"), *field = json_array_get(rows, 0);
    assert_true(json_is_false(json_object_get(answer, "truncated")));
    assert_string_equal(text_at(field, "map"), "field");
    assert_string_equal(text_at(field, "kind"), "open");
    assert_int_equal(number_at(field, "players"), 2);
    assert_int_equal(number_at(field, "entities"), 3);
    assert_string_equal(text_at(json_array_get(rows, 1), "map"), "town");

    char path[PATH_BYTES];
    size_t sectors = (size_t)number_at(field, "sectors");
    int size = snprintf(path, sizeof path, "/api/sectors?instance=%s", text_at(field, "id"));
    answer = api_get(200, path);
    rows = json_object_get(answer, "sectors");
    assert_int_equal(json_array_size(rows), sectors);
    assert_int_equal(number_at(json_array_get(rows, 0), "items"), 1);
    assert_int_equal(json_integer_value(json_array_get(json_object_get(answer, "bounds"), 0)), -4);
    snprintf(path + size, sizeof path - (size_t)size, "&map=town");
    assert_string_equal(text_at(api_get(404, path), "error"), "no_instance");
    api_get(404, "/api/sectors?instance=0");

    answer = api_get(200, "/api/instances?limit=1");
    assert_int_equal(json_array_size(json_object_get(answer, "instances")), 1);
    assert_true(json_is_true(json_object_get(answer, "truncated")));
}

TEST(bad_arguments_are_refused_with_their_cause)
{
    static const char *const cases[][3] = {
        {"/api/sectors", NULL, "sectors needs 'instance'"},
        {"/api/sectors?instance=-1", NULL, "instance must be an id"},
        {"/api/sectors?instance=18446744073709551616", NULL, "instance must be an id"},
        {"/api/sectors?instance=1&instance=2", NULL, "repeated"},
        {"/api/sectors?instance=1&map=a%0Ab", NULL, "no control character"},
        {"/api/sectors?instance=1&map=%FF", NULL, "UTF-8"},
        {"/api/sectors?%FF=1", NULL, "UTF-8"},
        {"/api/instances?limit=0", NULL, "from 1 to 10000"},
        {"/api/instances?limit=99999999999999999999", NULL, "from 1 to 10000"},
        {"/api/instances?colour=red", NULL, "instances takes no 'colour'"},
        {"/api/backup", "{'folder': 'near'}", "absolute path"},
        {"/api/backup", "{'folder': 7}", "absolute path"},
        {"/api/backup", "{'folder': '/a\\u0000'}", "not valid JSON"},
        {"/api/backup", "{'folder'", "not valid JSON"},
        {"/api/backup", "[]", "must be a JSON object"},
        {"/api/drain?now=true", "", "in the body"},
    };
    server_start(1, NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = cases[i][0], *body = cases[i][1];
        assert_includes(text_at(body ? api_post(400, path, body) : api_get(400, path), "message"),
                        cases[i][2]);
    }
    assert_string_equal(text_at(api_get(405, "/api/drain"), "error"), "bad_method");
    assert_string_equal(text_at(api_get(404, "/api/nothing"), "error"), "no_verb");
    assert_plays_on(player_join("Ada"));
}

TEST(reload_says_why_it_failed_and_the_audit_log_has_both_outcomes)
{
    server_start(2, NULL);
    scratch_text(scratch_path("world/scripts/good.lua").text, "");
    api_post(200, "/api/reload", "{}");
    assert_int_equal(server_figure("script_loads"), 2);
    scratch_text(scratch_path("world/scripts/bad.lua").text, "\nif then");
    assert_includes(text_at(api_post(409, "/api/reload", NULL), "message"), "scripts/bad.lua:2: ");
    api_get(200, "/api/status");

    static const char *const outcomes[] = {"begun", "ok", "begun", "not_reloaded"};
    const json_t *lines = audit_lines();
    assert_int_equal(json_array_size(lines), COUNT_OF(outcomes));
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        const json_t *line = json_array_get(lines, i);
        assert_string_equal(text_at(line, "verb"), "reload");
        assert_string_equal(text_at(line, "outcome"), outcomes[i]);
        assert_includes(text_at(line, "peer"), "127.0.0.1:");
        assert_int_equal(strlen(text_at(line, "time")), strlen("1970-01-01T00:00:00.000Z"));
    }
}

TEST(refused_changes_are_audited_up_to_a_bound_and_then_counted)
{
    server_start(1, NULL);
    for (int i = 0; i < 25; i++) web_request("POST", "/api/backup", TOKEN, "{'folder': '/x'}");
    api_post(200, "/api/reload", NULL);
    const json_t *lines = audit_lines();
    assert_int_equal(json_array_size(lines), 20 + 2);
    assert_string_equal(text_at(json_array_get(lines, 0), "outcome"), "unauthorized");
    assert_null(json_object_get(json_array_get(lines, 0), "arguments"));
    assert_int_equal(number_at(json_array_get(lines, 20), "refusals_unlisted"), 5);
    assert_null(json_object_get(json_array_get(lines, 21), "refusals_unlisted"));
}

TEST(nothing_changes_while_the_audit_log_cannot_be_written)
{
    server_start(1, NULL);
    struct path audit = scratch_path("data/admin.audit.jsonl");
    assert_int_equal(mkdir(audit.text, S_IRWXU), 0);
    assert_string_equal(text_at(api_post(503, "/api/reload", NULL), "error"), "audit_failed");
    assert_int_equal(server_figure("script_loads"), 0);
    server_await_log("error: cannot write the audit log");

    assert_int_equal(rmdir(audit.text), 0);
    file_write(audit.text, "{\"its line\": \"was never ended\"}");
    api_post(200, "/api/reload", NULL);
    assert_int_equal(server_figure("script_loads"), 1);
    assert_int_equal(json_array_size(audit_lines()), 3);
}

TEST(a_backup_holds_what_was_confirmed_and_none_of_the_admin_files)
{
    server_start(2, NULL);
    uint64_t item = player_drop(player_join("Ada"));
    struct path backup = scratch_path("backup");
    assert_includes(RUN_ADMIN(0, "backup", backup.text), "no problems");
    RUN_ADMIN(1, "backup", backup.text);
    assert_said("is not empty");
    assert_false(path_exists(scratch_path("backup/admin.token").text));
    server_stop();
    RUN_TOOL(0, "backup", scratch_path("cold").text, "--data", server.data);
    assert_false(path_exists(scratch_path("cold/admin.token").text));

    assert_int_equal(rename(server.data, scratch_path("old").text), 0);
    scratch_text(scratch_path("data/admin.token").text, TOKEN "\n");
    RUN_TOOL(0, "restore", backup.text, "--data", server.data);
    server_start(2, NULL);
    assert_int_equal(web_request("GET", "/api/status", TOKEN, NULL).status, 200);
    struct player *bob = player_join("Bob");
    AWAIT(player_sees(bob, item));
}

TEST(drain_answers_and_then_saves_everyone_and_exits)
{
    server_start(2, NULL);
    struct player *ada = player_join("Ada");
    player_go_to(ada, 20, 21);
    assert_int_equal(number_at(api_post(200, "/api/drain", NULL), "players"), 1);
    assert_exits(&server.process, 0);
    assert_closed(ada, WR_CLOSE_SHUTDOWN);
    assert_string_equal(text_at(json_array_get(audit_lines(), 1), "outcome"), "ok");
    assert_int_equal(
        number_at(json_object_get(json_array_get(audit_lines(), 1), "result"), "players"), 1);
    server_start(2, NULL);
    assert_stands(player_join("Ada"), "town", 20, 21);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(the_api_needs_the_token_on_loopback_too),
        SERVER_TEST(the_token_is_private_outlasts_a_crash_and_reaches_no_log),
        SERVER_TEST(a_token_from_the_settings_replaces_the_folders),
        SERVER_TEST(a_token_that_no_header_could_carry_stops_the_start),
        SERVER_TEST(a_token_file_that_was_emptied_stops_the_start),
        SERVER_TEST(status_has_the_statistics_and_the_stores_latency),
        SERVER_TEST(instances_come_busiest_first_and_each_has_its_sectors),
        SERVER_TEST(bad_arguments_are_refused_with_their_cause),
        SERVER_TEST(reload_says_why_it_failed_and_the_audit_log_has_both_outcomes),
        SERVER_TEST(refused_changes_are_audited_up_to_a_bound_and_then_counted),
        SERVER_TEST(nothing_changes_while_the_audit_log_cannot_be_written),
        SERVER_TEST(a_backup_holds_what_was_confirmed_and_none_of_the_admin_files),
        SERVER_TEST(drain_answers_and_then_saves_everyone_and_exits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
