#include "storage/rocks/view.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "storage/migration.h"
#include "storage/rocks/database.h"
#include "storage/rocks/folder.h"
#include "storage/rocks/log_chain.h"

#define LOG_ADVICE                                                                                 \
    "Nothing was changed. Restore a backup, or keep the commits before that point with worldring " \
    "repair"
#define END_ADVICE                                                                                 \
    "Nothing was changed. Only its last write is affected, as a power cut can leave it: "          \
    "worldring repair keeps everything else"

struct view {
    struct store store;
    struct draft draft;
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

static bool check_file(const struct log_file *file, const char *path, const char *what,
                       const char *advice, struct refusal why)
{
    return !file->check.damaged ||
           refuse(why, "the %s %s/%s is damaged after byte %" PRIu64 " of %" PRIu64 ". %s", what,
                  path, file->name, file->check.sound_size, file->check.size, advice);
}

static bool check_chain(const struct log_chain *chain, const char *path, struct refusal why)
{
    const struct log_file *logs = chain->logs.items;
    uint32_t count = chain->logs.count, broken = log_chain_break(chain);
    if (!check_file(&chain->manifest, path, "list of files",
                    "Nothing was changed. Restore a backup", why))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        bool is_last_write = i + 1 == count && logs[i].check.later_writes == 0;
        if (!check_file(&logs[i], path, "write-ahead log", is_last_write ? END_ADVICE : LOG_ADVICE,
                        why))
            return false;
    }
    if (log_chain_is_behind(chain) || (broken == 0 && count > 0))
        return refuse(
            why,
            "commits are missing between the tables and the write-ahead log of %s: its list "
            "of files is cut short, or an earlier log is gone. Nothing was changed. Restore "
            "a backup",
            path);
    return broken == count ||
           refuse(why, "the write-ahead log %s/%s is cut short, and ends before %s begins. %s",
                  path, logs[broken - 1].name, logs[broken].name, LOG_ADVICE);
}

static bool check_logs(const char *path, enum log_need need, struct refusal why)
{
    int folder = folder_descriptor(path);
    if (folder < 0) return refuse(why, "cannot open %s: %s", path, strerror(errno));
    struct log_chain chain;
    bool sound = log_chain_read(&chain, folder, path, why) && check_chain(&chain, path, why);
    if (sound && need == LOG_EXPECTED && chain.logs.count == 0 &&
        folder_contains(folder, "CURRENT"))
        sound = refuse(
            why, "the write-ahead log, %s/*.log, is missing, and with it the latest commits. %s",
            path, LOG_ADVICE);
    free(chain.logs.items);
    close(folder);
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
