#include "tests/server/server.h"

#include <ftw.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "tests/server/player.h"
#include "tests/server/wire.h"

struct server server;
static json_t *report;

#define PORTAL(to) "{'to': '" to "', 'x': 0, 'y': 0, 'radius': 200}"
#define PORTALS PORTAL("town") "," PORTAL("field") "," PORTAL("dungeon") "," PORTAL("house")
#define WAYS_IN_AND_OUT "'start': {'x': 8, 'y': 8}, 'portals': [" PORTALS "]"

static const char first_world[] =
    "{'default_map': 'town', 'walk_speed': 60,"
    " 'item_types': {'sword': {}, 'potion': {}, 'torch': {}},"
    " 'starting_items': [{'type': 'sword'}, {'type': 'potion', 'count': 3}, {'type': 'torch'}],"
    " 'maps': {"
    "  'town': {'kind': 'town', 'width': 96, 'height': 96, 'max_players': 64," WAYS_IN_AND_OUT "},"
    "  'field': {'kind': 'open', 'width': 8192, 'height': 256, 'origin': [-128, -128],"
    "            " WAYS_IN_AND_OUT "},"
    "  'dungeon': {'kind': 'private', 'width': 48, 'height': 48," WAYS_IN_AND_OUT "},"
    "  'house': {'kind': 'private', 'keep': true, 'width': 16, 'height': 16," WAYS_IN_AND_OUT "}}}";

/* For a second run of a program, which leaves out its slow tests. */
__attribute__((constructor)) static void skip_tests(void)
{
    cmocka_set_skip_filter(getenv("SKIP_TESTS"));
}

static void join_path(char path[PATH_BYTES], const char *folder, const char *name)
{
    CHECK(snprintf(path, PATH_BYTES, "%s/%s", folder, name) < PATH_BYTES);
}

void server_write_world(const char *json)
{
    char path[PATH_BYTES];
    join_path(path, server.world, "world.json");
    FILE *file = fopen(path, "we");
    CHECK(file);
    for (; *json; json++) fputc(*json == '\'' ? '"' : *json, file);
    CHECK(fclose(file) == 0);
}

int server_set_up(void **state)
{
    (void)state;
    const char *temporary = getenv("TMPDIR");
    join_path(server.folder, temporary && *temporary ? temporary : "/tmp", "worldring-XXXXXX");
    CHECK(mkdtemp(server.folder));
    join_path(server.world, server.folder, "world");
    join_path(server.data, server.folder, "data");
    CHECK(mkdir(server.world, S_IRWXU) == 0);
    server_write_world(first_world);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

/* Asserts nothing, so that whatever follows it is still cleaned up. */
static bool stops_cleanly(void)
{
    server_signal(SIGCONT);
    server_signal(SIGTERM);
    uint64_t began_us = wr_now_us();
    while (!process_ended(&server.process) && wr_now_us() - began_us < PATIENCE_US) players_pump();
    server_signal(SIGKILL);
    int status = process_wait(&server.process);
    if (status != 0)
        fprintf(stderr, "%sThe server ended with %d.\n", stream_text(&server.process.err), status);
    return status == 0;
}

int server_tear_down(void **state)
{
    (void)state;
    players_free();
    wires_free();
    bool clean = !server.process.pid || stops_cleanly();
    process_free(&server.process);
    process_free(&server.other);
    json_decref(report);
    report = NULL;
    clean &= nftw(server.folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0;
    server = (struct server){0};
    return clean ? 0 : -1;
}

/* What follows the words on standard output, once their line is whole. */
static const char *printed_after(const char *words)
{
    const char *found = strstr(stream_text(&server.process.out), words);
    return found && strchr(found, '\n') ? found + strlen(words) : NULL;
}

static void read_address(void)
{
    struct process *process = &server.process;
    AWAIT(printed_after("listening on ") || process_ended(process));
    const char *address = printed_after("listening on "), *admin = printed_after("at http://");
    if (!address || sscanf(address, "%15s", server.address) != 1)
        fail_msg("the server did not start: %s", stream_text(&process->err));
    server.port = (uint16_t)strtoul(server.address + strlen("127.0.0.1:"), NULL, 10);
    server.admin_port = admin ? (uint16_t)strtoul(strchrnul(admin, ':') + 1, NULL, 10) : 0;
}

void server_start(unsigned cores, const char *const *settings)
{
    char count[sizeof "4294967295"];
    snprintf(count, sizeof count, "%u", cores);
    const char *arguments[48] = {"serve",
                                 "--listen=127.0.0.1:0",
                                 "--set=accounts.guests=on",
                                 "--set=server.view_checks=on",
                                 "--set=storage.reserve_mib=0",
                                 "--cores",
                                 count,
                                 "--world",
                                 server.world,
                                 "--data",
                                 server.data};
    size_t size = 0;
    while (arguments[size]) size++;
    for (; settings && *settings; settings++) {
        CHECK(size + 2 < COUNT_OF(arguments));
        arguments[size++] = "--set";
        arguments[size++] = *settings;
    }
    process_start(&server.process, arguments, server.surroundings);
    read_address();
}

void server_await_log(const char *text)
{
    AWAIT(strstr(stream_text(&server.process.err), text));
}

void server_signal(int signal)
{
    CHECK(server.process.pid > 0 && kill(server.process.pid, signal) == 0);
}

void server_stop(void)
{
    server_signal(SIGTERM);
    assert_exits(&server.process, 0);
}

void server_kill(void)
{
    server_signal(SIGKILL);
    assert_exits(&server.process, PROCESS_SIGNALLED + SIGKILL);
}

static bool report_whole(const char *text)
{
    const char *last = strstr(text, "\"event\":\"stats\"");
    return last && strchr(last, '\n');
}

const json_t *server_report(int signal)
{
    struct stream *out = &server.process.out;
    size_t start = out->size;
    server_signal(signal);
    AWAIT(report_whole(stream_text(out) + start));

    json_decref(report);
    report = json_array();
    for (const char *line = out->text + start; *line; line = strchr(line, '\n') + 1) {
        json_t *parsed = json_loadb(line, strcspn(line, "\n"), JSON_REJECT_DUPLICATES, NULL);
        if (!parsed) fail_msg("not JSON: %s", line);
        json_array_append_new(report, parsed);
    }
    return report;
}

int64_t server_figure(const char *name)
{
    const json_t *line = json_array_get(server_report(SIGUSR1), 0);
    const json_t *figure = json_object_get(json_object_get(line, "total"), name);
    assert_true(json_is_integer(figure));
    return json_integer_value(figure);
}

const char *run_expecting(int status, const char *const *arguments)
{
    process_start(&server.other, arguments, server.surroundings);
    assert_exits(&server.other, status);
    return stream_text(&server.other.out);
}

int server_dial(int receive_bytes)
{
    int peer = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    CHECK(peer >= 0);
    setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    /* Before connecting, since a window that has been offered is not taken back. */
    if (receive_bytes) setsockopt(peer, SOL_SOCKET, SO_RCVBUF, &receive_bytes, sizeof(int));
    struct sockaddr_in name = {.sin_family = AF_INET,
                               .sin_port = htons(server.port),
                               .sin_addr = {htonl(INADDR_LOOPBACK)}};
    assert_int_equal(connect(peer, (struct sockaddr *)&name, sizeof name), 0);
    return peer;
}
