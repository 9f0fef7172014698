#include "storage/rocks/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

#include "storage/migration.h"
#include "storage/rocks/folder.h"
#include "storage/rocks/lender.h"
#include "storage/rocks/view.h"
#include "storage/text_file.h"

enum { RETRY_US = 50 * 1000, RETRIES_MAX = 600, ANSWER_WAIT_S = 120, LABEL_FILE_BYTES_MAX = 4096 };

char *label_text(const struct label *label)
{
    char *text;
    CHECK(asprintf(&text,
                   "{\"format\":%d,\"made\":\"%s\",\"records\":%" PRIu64 ",\"digest\":\"%016" PRIx64
                   "\"}\n",
                   STORE_FORMAT, label->made, label->records, label->digest) > 0);
    return text;
}

static bool parse_label(json_t *json, struct label *label)
{
    const char *made, *digest;
    json_int_t records;
    if (json_unpack(json, "{ss sI ss}", "made", &made, "records", &records, "digest", &digest) !=
            0 ||
        strlen(made) >= sizeof label->made || made[strspn(made, "0123456789-:TZ")])
        return false;
    TEXT_COPY(label->made, made);
    label->records = (uint64_t)records;
    label->digest = strtoull(digest, NULL, 16);
    return true;
}

static bool read_label(struct source *source, struct refusal why)
{
    char path[PATH_MAX + sizeof MARKER_BACKUP];
    snprintf(path, sizeof path, "%s/" MARKER_BACKUP, source->path);
    struct buffer text = {0};
    int error = text_file_read(path, LABEL_FILE_BYTES_MAX, &text);
    json_t *json = error ? NULL : json_loadb((const char *)text.bytes, text.size, 0, NULL);
    json_int_t format = json_integer_value(json_object_get(json, "format"));
    bool parsed = format >= 1 && parse_label(json, &source->label);
    json_decref(json);
    buffer_free(&text);

    if (error) return refuse(why, "cannot read %s: %s", path, strerror(error));
    if (format > STORE_FORMAT) return refuse_newer(why, "the backup");
    return parsed || refuse(why, "%s is damaged: use another backup", path);
}

static bool dial(struct source *source)
{
    struct sockaddr_un address = lender_address(source->path, source->folder);
    struct timeval patience = {.tv_sec = ANSWER_WAIT_S};
    int loan = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (loan < 0) return false;
    setsockopt(loan, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(loan, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (connect(loan, (struct sockaddr *)&address, sizeof address) == 0) {
        source->loan = loan;
        return true;
    }
    int error = errno;
    close(loan);
    errno = error;
    return false;
}

static bool refuse_loan(const struct source *source, const char *packet, struct refusal why)
{
    return refuse(why, "the server of %s cannot keep a checkpoint: %s", source->path,
                  packet[0] == LOAN_REFUSED ? packet + 1 : "it has stopped, or does not answer");
}

static bool borrow(struct source *source, struct refusal why)
{
    char packet[LOAN_PACKET_BYTES_MAX + 1] = "";
    TEMP_FAILURE_RETRY(recv(source->loan, packet, LOAN_PACKET_BYTES_MAX, 0));
    if (packet[0] != LOAN_GRANTED) return refuse_loan(source, packet, why);
    source->kind = SOURCE_SERVING;
    int size = snprintf(source->files, sizeof source->files, "%s/%s", source->path, packet + 1);
    return size < PATH_MAX || refuse(why, "the path of the data folder is too long");
}

/* A server that is starting or stopping has the lock and no socket, which is worth a wait. */
static bool hold_still(struct source *source, struct refusal why)
{
    for (unsigned tries = 0; flock(source->folder, LOCK_SH | LOCK_NB) != 0; tries++) {
        if (errno != EWOULDBLOCK)
            return refuse(why, "cannot lock %s: %s", source->path, strerror(errno));
        if (dial(source)) return borrow(source, why);
        if ((errno != ENOENT && errno != ECONNREFUSED) || tries == RETRIES_MAX)
            return refuse(why, "%s is in use, and its server cannot be reached: %s", source->path,
                          strerror(errno));
        usleep(RETRY_US);
    }
    return true;
}

static bool identify(struct source *source, struct refusal why)
{
    if (!folder_check_markers(source->folder, source->path, why)) return false;
    if (folder_contains(source->folder, MARKER_BACKUP)) {
        source->kind = SOURCE_BACKUP;
        return read_label(source, why);
    }
    if (folder_contains(source->folder, MARKER_STORE)) return hold_still(source, why);
    return refuse(why, "%s holds no Worldring store or backup", source->path);
}

bool source_open(struct source *source, const char *path, struct refusal why)
{
    *source = (struct source){.path = path, .folder = folder_descriptor(path), .loan = -1};
    if (source->folder < 0)
        return refuse(why, "cannot open the folder %s: %s", path, strerror(errno));
    TEXT_COPY(source->files, path);
    if (identify(source, why)) return true;
    source_close(source);
    return false;
}

struct store *source_view(const struct source *source, struct refusal why)
{
    struct store *view =
        view_open(source->files, source->kind == SOURCE_STOPPED ? LOG_EXPECTED : LOG_OPTIONAL, why);
    if (source_held(source, why)) return view;
    if (view) view->close(view);
    return NULL;
}

bool source_held(const struct source *source, struct refusal why)
{
    if (source->kind != SOURCE_SERVING) return true;
    char packet[LOAN_PACKET_BYTES_MAX + 1] = "";
    if (recv(source->loan, packet, LOAN_PACKET_BYTES_MAX, MSG_DONTWAIT | MSG_PEEK) < 0 &&
        errno == EAGAIN)
        return true;
    return refuse_loan(source, packet, why);
}

void source_close(struct source *source)
{
    if (source->loan >= 0) close(source->loan);
    close(source->folder);
}
