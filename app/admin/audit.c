#include "app/admin/audit.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/admin/files.h"
#include "app/clock.h"
#include "core/base/buffer.h"

enum { MINUTE_MS = 60 * 1000 };

static json_t *time_json(void)
{
    struct timespec now;
    struct tm fields;
    char text[sizeof "1970-01-01T00:00:00"];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(text, sizeof text, "%FT%T", gmtime_r(&now.tv_sec, &fields));
    return json_sprintf("%s.%03ldZ", text, now.tv_nsec / 1000000);
}

/* A secret that the server drew comes back under its argument's name. */
static json_t *public_result(const struct verb *verb, json_t *result)
{
    json_t *shown = json_copy(result);
    for (const struct argument *each = verb->arguments; each->name; each++)
        if (each->kind == ARGUMENT_SECRET) json_object_del(shown, each->name);
    return shown;
}

static json_t *public_arguments(struct audit_subject subject)
{
    json_t *shown = json_object();
    for (const struct argument *each = subject.verb->arguments; each->name; each++) {
        json_t *value = json_object_get(subject.call->arguments, each->name);
        if (value && each->kind != ARGUMENT_SECRET) json_object_set(shown, each->name, value);
    }
    return shown;
}

/* A line that a crash or a full disk cut short is ended first, so that it spoils no other. */
static bool write_line(int fd, const char *path, const char *text)
{
    off_t size = lseek(fd, 0, SEEK_END);
    char last = '\n';
    if (size > 0 && pread(fd, &last, 1, size - 1) != 1) return false;
    struct buffer line = {0};
    buffer_append(&line, "\n", last != '\n');
    buffer_append(&line, text, strlen(text));
    buffer_append(&line, "\n", 1);
    errno = ENOSPC; /* For a short write. */
    bool whole = write(fd, line.bytes, line.size) == line.size;
    buffer_free(&line);
    return whole && fdatasync(fd) == 0 && (size > 0 || files_sync_parent(path));
}

/* Releases `arguments` and `result`, which may be NULL. */
static int append(struct audit *audit, struct audit_subject subject, json_t *arguments,
                  const char *outcome, json_t *result)
{
    const struct call *call = subject.call;
    pthread_mutex_lock(&audit->lock);
    json_t *entry = json_pack(
        "{so ss* ss ss so* ss so* so* so*}", "time", time_json(), "server",
        audit->server[0] ? audit->server : NULL, "peer", subject.peer, "verb", subject.verb->name,
        "arguments", arguments, "outcome", outcome, "result", result, "message",
        arguments && call->code ? json_of_text(call->message) : NULL, "refusals_unlisted",
        audit->unlisted ? json_integer((json_int_t)audit->unlisted) : NULL);
    char *text = json_dumps(entry, JSON_COMPACT | JSON_ENSURE_ASCII);
    CHECK(text);
    int fd = open(audit->path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    int error = fd >= 0 && write_line(fd, audit->path, text) ? 0 : errno;
    if (fd >= 0) close(fd);
    if (!error) audit->unlisted = 0;
    pthread_mutex_unlock(&audit->lock);
    free(text);
    json_decref(entry);
    return error;
}

int audit_begin(struct audit *audit, struct audit_subject subject)
{
    return append(audit, subject, public_arguments(subject), "begun", NULL);
}

int audit_end(struct audit *audit, struct audit_subject subject, json_t *result)
{
    const char *code = subject.call->code;
    return append(audit, subject, public_arguments(subject), code ? code : "ok",
                  public_result(subject.verb, result));
}

int audit_refusal(struct audit *audit, struct audit_subject subject)
{
    pthread_mutex_lock(&audit->lock);
    uint64_t now_ms = clock_ms();
    if (audit->refusals == 0 || now_ms - audit->minute_began_ms >= MINUTE_MS) {
        audit->minute_began_ms = now_ms;
        audit->refusals = 0;
    }
    bool listed = audit->refusals < AUDIT_REFUSALS_PER_MINUTE;
    audit->refusals += listed;
    audit->unlisted += !listed;
    pthread_mutex_unlock(&audit->lock);
    return listed ? append(audit, subject, NULL, subject.call->code, NULL) : 0;
}
