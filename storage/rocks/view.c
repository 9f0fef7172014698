#include "storage/rocks/view.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "storage/migration.h"
#include "storage/rocks/database.h"
#include "storage/rocks/folder.h"
#include "storage/rocks/log_check.h"

#define LOG_ADVICE                                                                                 \
    "Nothing was changed. Restore a backup, or keep the commits before that point with worldring " \
    "repair"

struct view {
    struct store store;
    struct draft draft;
};

struct survey {
    int fd;
    const char *path;
    struct refusal why;
    uint32_t logs;
    uint64_t tables_end, logs_start; /* As sequence numbers. UINT64_MAX until known. */
};

static struct view *view_of(struct store *store)
{
    return CONTAINER_OF(store, struct view, store);
}

static void view_call(struct store *store, struct store_request *request)
{
    if (request->call == STORE_COMMIT)
        rows_refuse(request, STORE_FAILED);
    else
        rows_answer(&view_of(store)->draft.rows, request);
}

static bool view_peek(struct store *store, struct key key, struct buffer *value)
{
    return rows_peek(&view_of(store)->draft.rows, &key, value);
}

static void view_close(struct store *store)
{
    struct view *view = view_of(store);
    draft_free(&view->draft);
    rocksdb_close(view->draft.db);
    free(view);
}

static bool check_file(struct survey *survey, const char *name, const char *what,
                       const char *advice)
{
    struct log_check check;
    if (!log_check(survey->fd, name, &check))
        return refuse(survey->why, "cannot read %s/%s: %s", survey->path, name, strerror(errno));
    if (log_number(name) == 0)
        survey->tables_end = check.sequence;
    else if (check.sequence > 0)
        survey->logs_start = MIN(survey->logs_start, check.sequence);
    if (!check.damaged) return true;
    return refuse(survey->why, "the %s %s/%s is damaged after byte %" PRIu64 " of %" PRIu64 ". %s",
                  what, survey->path, name, check.sound_size, check.size, advice);
}

static bool check_if_log(void *context, const char *name)
{
    struct survey *survey = context;
    if (log_number(name) == 0) return true;
    survey->logs++;
    return check_file(survey, name, "write-ahead log", LOG_ADVICE);
}

/* RocksDB has its own words for a manifest that is not there. */
static bool check_manifest(struct survey *survey)
{
    char name[NAME_MAX + 1] = "";
    int current = openat(survey->fd, "CURRENT", O_RDONLY | O_CLOEXEC);
    if (current < 0) return true;
    bool named = read(current, name, NAME_MAX) > 0;
    close(current);
    name[strspn(name, "MANIFEST-0123456789")] = '\0';
    if (!named || !folder_contains(survey->fd, name)) return true;
    return check_file(survey, name, "list of files", "Nothing was changed. Restore a backup");
}

/* RocksDB takes a manifest that has lost its end for an earlier one, replays the log on top of
 * that, and deletes the tables that were listed since. */
static bool check_no_gap(const struct survey *survey)
{
    if (survey->logs_start == UINT64_MAX || survey->logs_start - 1 <= survey->tables_end)
        return true;
    return refuse(survey->why,
                  "commits are missing between the tables and the write-ahead log of %s: its list "
                  "of files is cut short, or an earlier log is gone. Nothing was changed. Restore "
                  "a backup",
                  survey->path);
}

static bool check_logs(const char *path, enum log_need need, struct refusal why)
{
    struct survey survey = {.fd = folder_descriptor(path),
                            .path = path,
                            .why = why,
                            .tables_end = UINT64_MAX,
                            .logs_start = UINT64_MAX};
    if (survey.fd < 0) return refuse(why, "cannot open %s: %s", path, strerror(errno));
    refuse(why, "cannot list %s", path);
    bool sound = check_manifest(&survey) && folder_each(survey.fd, check_if_log, &survey) &&
                 check_no_gap(&survey);
    if (sound && need == LOG_EXPECTED && survey.logs == 0 && folder_contains(survey.fd, "CURRENT"))
        sound = refuse(
            why, "the write-ahead log, %s/*.log, is missing, and with it the latest commits. %s",
            path, LOG_ADVICE);
    close(survey.fd);
    return sound;
}

struct store *view_open(const char *path, enum log_need need, struct refusal why)
{
    rocksdb_t *db = check_logs(path, need, why) ? database_open_to_read(path, why) : NULL;
    if (!db) return NULL;
    struct view *view = NEW(struct view);
    view->store = (struct store){NULL, view_call, view_peek, view_close};
    draft_init(&view->draft, db, NULL);

    struct record server;
    if (server_read(&view->store, STORE_FORMAT, &server) != SERVER_NEWER) return &view->store;
    view_close(&view->store);
    server_accept(SERVER_NEWER, why);
    return NULL;
}
