#include "tests/server/web.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/buffer.h"

enum { READ_BYTES = 1 << 16 };

static struct buffer received;
static json_t *parsed;

int web_dial(void)
{
    uint16_t game_port = server.port;
    server.port = server.admin_port;
    int peer = server_dial(0);
    server.port = game_port;
    return peer;
}

static bool has_ended(int peer)
{
    ssize_t size;
    while ((size = recv(peer, buffer_reserve(&received, READ_BYTES), READ_BYTES, MSG_DONTWAIT)) > 0)
        received.size += (uint32_t)size;
    return size == 0 || errno != EAGAIN;
}

struct answer web_exchange(const void *bytes, size_t size)
{
    int peer = web_dial();
    send(peer, bytes, size, MSG_NOSIGNAL); /* The server may hang up part of the way. */
    received.size = 0;
    AWAIT(has_ended(peer));
    close(peer);
    buffer_append(&received, "", 1);

    char *head = (char *)received.bytes, *gap = strstr(head, "\r\n\r\n");
    if (!gap) return (struct answer){.head = "", .body = ""};
    gap[2] = '\0';
    json_decref(parsed);
    parsed = json_loads(gap + 4, JSON_REJECT_DUPLICATES, NULL);
    return (struct answer){(int)strtol(head + strlen("HTTP/1.1"), NULL, 10), head, gap + 4, parsed};
}

struct answer web_request(const char *method, const char *path, const char *token, const char *body)
{
    char *text;
    body = body ? body : "";
    int size = asprintf(&text,
                        "%s %s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n%s%s%s"
                        "Content-Length: %zu\r\n\r\n%s",
                        method, path, token ? "Authorization: Bearer " : "", token ? token : "",
                        token ? "\r\n" : "", strlen(body), body);
    CHECK(size > 0);
    for (char *quote = text; (quote = strchr(quote, '\''));) *quote = '"';
    struct answer answer = web_exchange(text, (size_t)size);
    free(text);
    return answer;
}

struct answer web_get(const char *path)
{
    return web_request("GET", path, NULL, NULL);
}

const char *web_token(void)
{
    static char token[PATH_BYTES];
    char *text = file_text(scratch_path("data/admin.token").text);
    snprintf(token, sizeof token, "%.*s", (int)strcspn(text, "\n"), text);
    free(text);
    return token;
}

static const json_t *expect(int status, struct answer answer)
{
    if (answer.status != status || !answer.json)
        fail_msg("expected %d and JSON, but got:\n%s\n%s", status, answer.head, answer.body);
    return answer.json;
}

const json_t *api_get(int status, const char *path)
{
    return expect(status, web_request("GET", path, web_token(), NULL));
}

const json_t *api_post(int status, const char *path, const char *body)
{
    return expect(status, web_request("POST", path, web_token(), body));
}

const json_t *audit_lines(void)
{
    char *text = file_text(scratch_path("data/admin.audit.jsonl").text);
    json_decref(parsed);
    parsed = json_array();
    for (const char *line = text; *line; line = strchr(line, '\n') + 1)
        if (json_array_append_new(parsed, json_loadb(line, strcspn(line, "\n"), 0, NULL)) != 0)
            fail_msg("not JSON: %s", line);
    free(text);
    return parsed;
}

const char *text_at(const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    if (!json_is_string(value)) fail_msg("there is no text called %s", name);
    return json_string_value(value);
}

int64_t number_at(const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    if (!json_is_integer(value)) fail_msg("there is no number called %s", name);
    return json_integer_value(value);
}

void assert_metrics_sound(const char *text)
{
    struct path path = scratch_path("metrics.txt");
    file_write(path.text, text);
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        CHECK(freopen(path.text, "r", stdin));
        execlp("promtool", "promtool", "check", "metrics", NULL);
        execl(SOURCE_DIR "/build-tools/promtool", "promtool", "check", "metrics", NULL);
        perror("promtool, which scripts/test fetches");
        _exit(EXIT_FAILURE);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

double metric_in(const char *text, const char *series)
{
    char start[PATH_BYTES];
    snprintf(start, sizeof start, "\n%s ", series);
    const char *line = strstr(text, start);
    if (!line) fail_msg("there is no %s", series);
    return line ? strtod(line + strlen(start), NULL) : 0;
}
