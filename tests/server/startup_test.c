/* A server that cannot start says why in one line, and leaves the disk alone. */
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

#include "tests/server/player.h"

enum { DESCRIPTORS_SEARCHED = 256 };

static void assert_refusal(const char *const *arguments, const char *const *phrases)
{
    assert_string_equal(run_expecting(1, arguments), "");
    const char *line = stream_text(&server.other.err);
    for (; *phrases; phrases++)
        if (!strstr(line, *phrases)) fail_msg("no '%s' in: %s", *phrases, line);
    assert_string_equal(line + strcspn(line, "\n"), "\n");
}

/* With a data folder that no other server has, and which must not come to exist. */
static void assert_refused(const char *option, const char *value, const char *const *phrases)
{
    char data[PATH_BYTES + sizeof "/unmade"];
    snprintf(data, sizeof data, "%s/unmade", server.folder);
    assert_refusal(WORDS("serve", "--listen", "127.0.0.1:0", "--cores", "2", "--world",
                         server.world, "--data", data, option, value),
                   phrases);
    assert_int_equal(access(data, F_OK), -1);
}

TEST(a_bad_configuration_is_named_with_its_line_and_cause)
{
    char path[PATH_BYTES + sizeof "/bad.ini"];
    snprintf(path, sizeof path, "%s/bad.ini", server.folder);
    FILE *file = fopen(path, "we");
    CHECK(file);
    fputs("[server]\ntick_hz = 0\n", file);
    fclose(file);
    assert_refused("--config", path, WORDS("bad.ini:2", "tick_hz", "1 to 100"));
}

TEST(a_bad_world_is_named_with_its_key_and_cause)
{
    server_write_world("{'maps': {'town': {'kind': 'town', 'width': 8, 'height': 8,"
                       " 'portals': [{'to': 'nowhere', 'x': 1, 'y': 1}]}}}");
    assert_refused(NULL, NULL, WORDS("world.json", "maps.town.portals[0].to", "nowhere"));
}

TEST(a_port_that_another_program_has_is_refused)
{
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in name = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof name;
    assert_int_equal(bind(listener, (struct sockaddr *)&name, size), 0);
    assert_int_equal(listen(listener, 1), 0);
    assert_int_equal(getsockname(listener, (struct sockaddr *)&name, &size), 0);
    char address[sizeof server.address];
    snprintf(address, sizeof address, "127.0.0.1:%u", ntohs(name.sin_port));
    assert_refused("--listen", address, WORDS(address, "in use"));
    close(listener);
}

TEST(a_port_that_another_server_has_is_not_shared)
{
    server_start(2, NULL);
    assert_refused("--listen", server.address, WORDS(server.address, "in use"));
    assert_plays_on(player_join("Ada"));
}

TEST(a_data_folder_that_another_server_has_is_refused)
{
    server_start(1, NULL);
    struct player *ada = player_join("Ada");
    assert_refusal(WORDS("serve", "--listen", "127.0.0.1:0", "--cores", "1", "--world",
                         server.world, "--data", server.data),
                   WORDS(server.data, "in use by another server"));
    assert_plays_on(ada);
}

TEST(a_kernel_that_refuses_io_uring_is_named_with_the_cure)
{
    server.surroundings.without_io_uring = true;
    assert_refused("--io", "uring", WORDS("refuses io_uring", "seccomp"));
}

TEST(unless_io_uring_was_demanded_such_a_kernel_gets_epoll_and_a_warning)
{
    server.surroundings.without_io_uring = true;
    server_start(3, WORDS("server.io=auto"));
    server_await_log("warning: using epoll, since the kernel refuses io_uring (Operation not "
                     "permitted): allow it in the container's seccomp profile");
    struct player *ada = player_join("Ada");
    player_enter(ada, "dungeon");
    assert_plays_on(ada);
}

/* How many of the server's descriptors are of this kind. */
static unsigned descriptors_of(const char *kind)
{
    unsigned count = 0;
    for (int fd = 0; fd < DESCRIPTORS_SEARCHED; fd++) {
        char path[PATH_BYTES], target[PATH_BYTES] = "";
        snprintf(path, sizeof path, "/proc/%d/fd/%d", server.process.pid, fd);
        count += readlink(path, target, sizeof target - 1) > 0 && strstr(target, kind);
    }
    return count;
}

TEST(a_kernel_that_allows_io_uring_gets_epoll_only_on_demand)
{
    server_start(2, WORDS("server.io=auto"));
    server_await_log("info: using io_uring\n");
    assert_true(descriptors_of("[io_uring]") >= 2);
    server_stop();
    server_start(2, WORDS("server.io=epoll"));
    server_await_log("info: using epoll\n");
    assert_int_equal(descriptors_of("[eventpoll]"), 2);
}

TEST(too_few_descriptors_are_named_with_the_cure)
{
    server.surroundings.descriptors = 64;
    assert_refused(NULL, NULL, WORDS("open files is 64", "ulimit -n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(a_bad_configuration_is_named_with_its_line_and_cause),
        SERVER_TEST(a_bad_world_is_named_with_its_key_and_cause),
        SERVER_TEST(a_port_that_another_program_has_is_refused),
        SERVER_TEST(a_port_that_another_server_has_is_not_shared),
        SERVER_TEST(a_data_folder_that_another_server_has_is_refused),
        SERVER_TEST(a_kernel_that_refuses_io_uring_is_named_with_the_cure),
        SERVER_TEST(unless_io_uring_was_demanded_such_a_kernel_gets_epoll_and_a_warning),
        SERVER_TEST(a_kernel_that_allows_io_uring_gets_epoll_only_on_demand),
        SERVER_TEST(too_few_descriptors_are_named_with_the_cure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
