/* The admin port: where it listens, what needs no token, and HTTP that is broken. */
#include <glob.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app/admin/http.h"
#include "core/stats.h"
#include "net/stats.h"
#include "tests/server/weak_disk.h"
#include "tests/server/web.h"
#include "tests/services/service.h"

static bool answers(const char *path, int status, const char *body)
{
    struct answer answer = web_get(path);
    return answer.status == status && strcmp(answer.body, body) == 0;
}

TEST(readiness_follows_the_disk_and_says_why_while_health_holds)
{
    server_start(2, WORDS("storage.reserve_mib=16"));
    assert_true(answers("/readyz", 200, "ok\n"));
    disk_claim_free(&weak_disk, 8 << 20);
    assert_true(answers("/readyz", 503, "disk_low\n") && answers("/healthz", 200, "ok\n"));
    assert_string_equal(text_at(api_get(200, "/api/status"), "unready"), "disk_low");
    disk_claim_free(&weak_disk, 64 << 20);
    assert_true(answers("/readyz", 200, "ok\n"));
}

TEST(a_server_whose_store_is_opening_is_healthy_but_not_ready)
{
    char admin[PATH_BYTES];
    snprintf(admin, sizeof admin, "--admin=127.0.0.1:%u", server.admin_port = service_free_port());
    disk_arm(&weak_disk, (struct point){SITE_FOLDER, STEP_BEFORE_SYNC}, 0);
    process_start(&server.process,
                  WORDS("serve", "--listen=127.0.0.1:0", admin, "--world", server.world, "--data",
                        server.data, "--set=storage.reserve_mib=0"),
                  server.surroundings);
    AWAIT(disk_holds(&weak_disk));
    assert_true(answers("/healthz", 200, "starting\n") && answers("/readyz", 503, "starting\n"));
    assert_true(answers("/metrics", 503, "starting\n"));
    assert_int_equal(web_get("/api/status").status, 503);
    disk_release(&weak_disk, 0);
    AWAIT(answers("/readyz", 200, "ok\n"));
}

TEST(a_server_that_is_saving_its_last_is_not_ready_and_takes_no_changes)
{
    server_start(1, WORDS("server.shutdown_seconds=100"));
    player_go_to(player_join("Ada"), 12, 12);
    disk_arm(&weak_disk, (struct point){SITE_LOG, STEP_BEFORE_SYNC}, 0);
    server_signal(SIGTERM);
    AWAIT(disk_holds(&weak_disk) && answers("/readyz", 503, "stopping\n"));
    assert_string_equal(text_at(api_post(503, "/api/reload", NULL), "error"), "stopping");
    assert_int_equal(web_get("/metrics").status, 200);
    disk_release(&weak_disk, 0);
    assert_exits(&server.process, 0);
}

static pid_t thread_called(const char *comm)
{
    char pattern[PATH_BYTES];
    int prefix = snprintf(pattern, sizeof pattern, "/proc/%d/task/", server.process.pid);
    snprintf(pattern + prefix, sizeof pattern - (size_t)prefix, "*/comm");
    glob_t found;
    CHECK(glob(pattern, 0, NULL, &found) == 0);
    pid_t thread = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char name[PATH_BYTES] = "";
        FILE *file = fopen(found.gl_pathv[i], "re");
        if (file && fgets(name, sizeof name, file) && strcmp(name, comm) == 0)
            thread = (pid_t)strtol(found.gl_pathv[i] + prefix, NULL, 10);
        if (file) fclose(file);
    }
    globfree(&found);
    assert_true(thread > 0);
    return thread;
}

/* Only a debugger can stop one thread, and some containers allow none. */
TEST(a_core_that_is_stuck_fails_both_probes_until_it_goes_on)
{
    server_start(2, NULL);
    api_get(200, "/api/status");
    pid_t core = thread_called("shard-1\n");
    if (ptrace(PTRACE_SEIZE, core, NULL, NULL) != 0) skip();
    CHECK(ptrace(PTRACE_INTERRUPT, core, NULL, NULL) == 0 && waitpid(core, NULL, __WALL) == core);
    bool noticed =
        answers("/healthz", 503, "unresponsive\n") && answers("/readyz", 503, "unresponsive\n");
    CHECK(ptrace(PTRACE_DETACH, core, NULL, NULL) == 0);
    assert_true(noticed);
    AWAIT(answers("/healthz", 200, "ok\n"));
    assert_plays_on(player_join("Ada"));
}

static void assert_buckets_add_up(const char *text, const char *name, const char *labels)
{
    char series[PATH_BYTES];
    snprintf(series, sizeof series, "\nworldring_%s_seconds_bucket{%s,le=\"", name, labels);
    double count = 0, least_s = 0, most_s = 0, last_bound_s = 0;
    for (const char *line = text; (line = strstr(line, series)); line++) {
        double bound_s = strtod(line + strlen(series), NULL);
        double added = strtod(strchr(line, ' '), NULL) - count;
        assert_true(added >= 0 && bound_s > last_bound_s);
        least_s += added * last_bound_s;
        most_s += added > 0 ? added * bound_s : 0;
        count += added;
        last_bound_s = bound_s;
    }
    snprintf(series, sizeof series, "worldring_%s_seconds_count{%s}", name, labels);
    assert_true(count > 0 && metric_in(text, series) == count);
    snprintf(series, sizeof series, "worldring_%s_seconds_sum{%s}", name, labels);
    assert_true(metric_in(text, series) >= least_s - 1e-9 && metric_in(text, series) <= most_s);
}

TEST(metrics_pass_promtool_and_have_every_statistic)
{
    server_write_world("{'title': 'A \\'b\\' \\\\ c', 'item_types': {'sword': {}},"
                       " 'starting_items': [{'type': 'sword'}],"
                       " 'maps': {'town': {'kind': 'town', 'width': 8, 'height': 8}}}");
    server_start(1, NULL);
    player_drop(player_join("Ada"));
    AWAIT(server_figure("steps") > 2);
    struct answer answer = web_get("/metrics");
    const char *text = answer.body;
    assert_includes(answer.head, "Content-Type: text/plain; version=0.0.4");
    assert_metrics_sound(text);
    assert_includes(text, "world=\"A \\\"b\\\" \\\\ c\"");
    assert_true(metric_in(text, "worldring_players{core=\"0\"}") == 1);
    assert_true(metric_in(text, "worldring_item_moves_total{core=\"0\"}") == 1);
    assert_true(metric_in(text, "worldring_sent_bytes_total{core=\"0\"}") > 0);
    assert_true(metric_in(text, "worldring_closes_total{core=\"0\",reason=\"flooding\"}") == 0);
    assert_true(metric_in(text, "worldring_health{state=\"ok\"}") == 1);
    assert_true(metric_in(text, "worldring_ready") == 1);
    assert_buckets_add_up(text, "tick_phase", "core=\"0\",phase=\"total\"");
    assert_buckets_add_up(text, "store_latency", "call=\"commit\"");

    size_t of_core = 0;
    for (const char *at = text; (at = strstr(at, "{core=\"0\"} ")); at++) of_core++;
#define X(name) #name,
    const char *const all[] = {REALM_COUNTERS(X) REALM_GAUGES(X) NET_COUNTERS(X) NET_GAUGES(X)};
#undef X
    assert_int_equal(of_core, COUNT_OF(all));
}

TEST(callers_without_a_token_cannot_keep_a_core_awake)
{
    enum { ROUNDS = 100, WAKES_A_SECOND_MAX = 20 };
    server_start(1, NULL);
    uint64_t began_us = wr_now_us();
    int64_t before = server_figure("wakes");
    for (int i = 0; i < ROUNDS; i++) {
        assert_int_equal(web_get("/metrics").status, 200);
        assert_int_equal(web_get("/healthz").status, 200);
        assert_int_equal(web_get("/readyz").status, 200);
    }
    int64_t wakes = server_figure("wakes") - before;
    assert_in_range(wakes, 1, WAKES_A_SECOND_MAX * (1 + (wr_now_us() - began_us) / 1000000));
}

TEST(pages_need_no_token_and_may_load_nothing_from_elsewhere)
{
    server_start(1, NULL);
    assert_includes(stream_text(&server.process.out), "/play/\nlistening on ");
    struct answer answer = web_get("/");
    assert_int_equal(answer.status, 200);
    assert_includes(answer.head, "Content-Type: text/html");
    assert_includes(answer.head, "default-src 'none'; script-src 'self';");
    assert_includes(answer.head, "connect-src 'self'\r\n");
    assert_includes(answer.head, "X-Content-Type-Options: nosniff");
    assert_null(strcasestr(answer.head, "Access-Control"));
    assert_includes(web_get("/play/").head, "connect-src 'self' ws: wss:\r\n");
    assert_includes(web_get("/play").head, "Location: play/\r\n");
    assert_int_equal(number_at(web_get("/play/world.json").json, "port"), server.port);
    assert_true(json_is_null(json_object_get(web_get("/play/world.json").json, "host")));
    assert_int_equal(web_get("/play/../admin.token").status, 404);
    assert_int_equal(web_request("POST", "/", NULL, NULL).status, 405);
}

TEST(the_game_page_and_the_whole_port_can_each_be_turned_off)
{
    server_start(1, WORDS("admin.play=off"));
    assert_null(strstr(stream_text(&server.process.out), "play at"));
    assert_int_equal(web_get("/play/").status, 404);
    assert_int_equal(web_get("/play/world.json").status, 404);
    assert_int_equal(web_get("/").status, 200);
    server_stop();
    server_start(1, WORDS("admin.listen=off"));
    assert_int_equal(server.admin_port, 0);
    RUN_ADMIN(1, "status");
    assert_said("no server with an admin address is running");
}

TEST(a_public_address_gets_a_warning_and_no_game_page)
{
    server_start(1, WORDS("admin.listen=0.0.0.0:0"));
    server_await_log("has no TLS: whoever can reach it");
    assert_int_equal(web_get("/play/world.json").status, 404);
    RUN_ADMIN(0, "status");
}

TEST(a_page_from_another_address_is_told_the_games)
{
    server_start(1, WORDS("admin.listen=0.0.0.0:0", "admin.play=on"));
    assert_string_equal(text_at(web_get("/play/world.json").json, "host"), "127.0.0.1");
}

TEST(a_port_that_was_asked_for_and_is_taken_is_an_error)
{
    server_start(1, NULL);
    char address[PATH_BYTES];
    snprintf(address, sizeof address, "127.0.0.1:%u", server.admin_port);
    struct path data = scratch_path("unmade");
    RUN_TOOL(1, "serve", "--listen=127.0.0.1:0", "--admin", address, "--world", server.world,
             "--data", data.text);
    assert_said("for --admin: the port is in use");
    assert_false(path_exists(data.text));
}

/* Whoever has the default port, the first server or another program, the second does not. */
TEST(two_servers_start_with_no_admin_setting)
{
    char first[PATH_BYTES], second[PATH_BYTES];
    snprintf(first, sizeof first, "server.listen=127.0.0.1:%u", service_free_port());
    server_start(1, WORDS(first));
    snprintf(second, sizeof second, "--listen=127.0.0.1:%u", service_free_port());
    process_start(&server.other,
                  WORDS("serve", second, "--world", server.world, "--data",
                        scratch_path("second").text, "--set=storage.reserve_mib=0"),
                  server.surroundings);
    AWAIT(strstr(stream_text(&server.other.out), "listening on") || process_ended(&server.other));
    assert_said("warning: 127.0.0.1:7480 is in use, so the admin server takes another port");
    assert_includes(stream_text(&server.other.out), "dashboard at http://127.0.0.1:");
}

/* Of the answer to `start`, that many letters, and `end`. */
static int status_of(const char *start, size_t filler, const char *end)
{
    size_t size = strlen(start) + filler + strlen(end);
    char *bytes = memory_new(size + 1, 1), *middle = stpcpy(bytes, start);
    memset(middle, 'a', filler);
    stpcpy(middle + filler, end);
    int status = web_exchange(bytes, size).status;
    free(bytes);
    return status;
}

TEST(broken_or_oversized_http_closes_that_one_connection)
{
    server_start(1, NULL);
    struct player *ada = player_join("Ada");
    int patient = web_dial();
    static const char *const broken[] = {
        "\x16\x03\x01\xff\r\n\r\n",
        "GET / HTTP/9.9\r\n\r\n",
        "GET / HTTP/1.1\r\nno colon\r\n\r\n",
        "POST /api/drain HTTP/1.1\r\nHost: a\r\nContent-Length: -1\r\n\r\n",
        "POST /api/drain HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
    };
    for (size_t i = 0; i < COUNT_OF(broken); i++)
        assert_not_in_range(status_of(broken[i], 0, ""), 1, 399);
    assert_int_equal(status_of("GET /", HTTP_HEAD_BYTES_MAX, " HTTP/1.0\r\n\r\n"), 414);
    assert_int_equal(status_of("POST / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n"
                               "Transfer-Encoding: chunked\r\n\r\n4001\r\n",
                               HTTP_BODY_BYTES_MAX + 1, "\r\n0\r\n\r\n"),
                     0);
    char large[2 * PATH_BYTES];
    snprintf(large, sizeof large,
             "POST /api/drain HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer %s\r\n"
             "Content-Length: %d\r\n\r\n",
             web_token(), HTTP_BODY_BYTES_MAX + 1);
    assert_int_equal(status_of(large, 0, ""), 413);

    assert_plays_on(ada);
    assert_true(answers("/readyz", 200, "ok\n"));
    server_stop(); /* With a connection still open. */
    close(patient);
}

static bool is_closed(int peer)
{
    char byte;
    return recv(peer, &byte, 1, MSG_DONTWAIT) == 0;
}

static void assert_healthy_on(int peer)
{
    static const char request[] = "GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n";
    char answer[1024] = "";
    send(peer, request, strlen(request), MSG_NOSIGNAL);
    for (size_t size = 0; !strstr(answer, "\r\n\r\nok\n");) {
        ssize_t more = recv(peer, answer + size, sizeof answer - 1 - size, 0);
        assert_true(more > 0);
        size += (size_t)more;
    }
}

TEST(the_longest_idle_connections_make_room_for_new_ones)
{
    server_start(1, NULL);
    int regular = web_dial(), peers[2 * HTTP_CONNECTIONS_MAX];
    for (size_t i = 0; i < COUNT_OF(peers); i++) {
        assert_healthy_on(regular);
        peers[i] = web_dial();
        assert_healthy_on(peers[i]);
        if (i + 1 < HTTP_CONNECTIONS_KEPT) continue;
        const int *idlest = &peers[i + 1 - HTTP_CONNECTIONS_KEPT];
        AWAIT(is_closed(*idlest));
        assert_false(is_closed(idlest[HTTP_CONNECTIONS_KEPT / 2])); /* So it was no timeout. */
    }
    for (size_t i = 0; i < COUNT_OF(peers); i++) close(peers[i]);
    close(regular);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WEAK_DISK_TEST(readiness_follows_the_disk_and_says_why_while_health_holds),
        WEAK_DISK_TEST(a_server_whose_store_is_opening_is_healthy_but_not_ready),
        WEAK_DISK_TEST(a_server_that_is_saving_its_last_is_not_ready_and_takes_no_changes),
        SERVER_TEST(a_core_that_is_stuck_fails_both_probes_until_it_goes_on),
        SERVER_TEST(metrics_pass_promtool_and_have_every_statistic),
        SERVER_TEST(callers_without_a_token_cannot_keep_a_core_awake),
        SERVER_TEST(pages_need_no_token_and_may_load_nothing_from_elsewhere),
        SERVER_TEST(the_game_page_and_the_whole_port_can_each_be_turned_off),
        SERVER_TEST(a_public_address_gets_a_warning_and_no_game_page),
        SERVER_TEST(a_page_from_another_address_is_told_the_games),
        SERVER_TEST(a_port_that_was_asked_for_and_is_taken_is_an_error),
        SERVER_TEST(two_servers_start_with_no_admin_setting),
        SERVER_TEST(broken_or_oversized_http_closes_that_one_connection),
        SERVER_TEST(the_longest_idle_connections_make_room_for_new_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
