#include "storage/jobs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "storage/boot.h"
#include "storage/rocks/folder.h"
#include "storage/rocks/source.h"
#include "storage/rocks/target.h"
#include "storage/rocks/view.h"
#include "storage/snapshot.h"

/* Closes the view, which may be NULL. */
static bool verify_view(struct job *job, struct store *view)
{
    if (!view) return false;
    job->census = verify_store(view, job->problems, NULL);
    view->close(view);
    return true;
}

static bool matches_label(struct job *job, const struct source *source)
{
    const struct label *label = &source->label;
    if (source->kind != SOURCE_BACKUP ||
        (job->census.records == label->records && job->census.digest == label->digest))
        return true;
    return refuse(job->why,
                  "the backup %s has changed since it was made at %s: it had %" PRIu64
                  " sound records, and has %" PRIu64 "%s. Use another, or save what is left with "
                  "worldring repair",
                  source->path, label->made, label->records, job->census.records,
                  job->census.records == label->records ? " others" : "");
}

bool job_verify(struct job *job, const char *from)
{
    struct source source;
    if (!source_open(&source, from, job->why)) return false;
    bool done = verify_view(job, source_view(&source, job->why)) &&
                source_held(&source, job->why) && matches_label(job, &source);
    source_close(&source);
    return done;
}

/* What the source would be refused for is said of the source, and before anything is made. */
static bool can_be_read(struct job *job, const struct source *source)
{
    struct store *view = source_view(source, job->why);
    if (view) view->close(view);
    return view != NULL;
}

static bool copy_files(struct job *job, const struct source *source, struct target *target)
{
    struct copy_plan plan = {.from = source->files,
                             .into = ".",
                             .reserve_bytes = (uint64_t)job->store.reserve_mib << 20};
    bool copied = target_copy(target, &plan, job->why);
    return source_held(source, job->why) && copied;
}

/* A damaged record is copied as it is, but rows that cannot be read may be the copy's own fault. */
static bool verify_copy(struct job *job, const struct source *source, const struct target *target)
{
    if (!verify_view(job, view_open(target->path, LOG_OPTIONAL, job->why)) ||
        !matches_label(job, source))
        return false;
    if (job->census.unreadable == 0) return true;
    return refuse(job->why, "the copy cannot be read in full: run worldring verify on %s",
                  source->path);
}

bool job_backup(struct job *job, const char *from, const char *to)
{
    struct label label;
    struct tm utc;
    strftime(label.made, sizeof label.made, "%Y-%m-%dT%H:%M:%SZ",
             gmtime_r(&(time_t){time(NULL)}, &utc));
    struct source source;
    struct target target;
    if (!source_open(&source, from, job->why)) return false;
    bool begun = can_be_read(job, &source) && target_begin(&target, to, job->why);
    bool copied = begun && copy_files(job, &source, &target);
    source_close(&source);
    if (!begun) return false;

    bool whole = copied && verify_copy(job, &source, &target);
    if (source.kind == SOURCE_BACKUP) TEXT_COPY(label.made, source.label.made);
    label.records = job->census.records;
    label.digest = job->census.digest;
    char *text = label_text(&label);
    whole = target_end(&target, whole, MARKER_BACKUP, text, job->why);
    free(text);
    return whole;
}

static bool skip_incarnations(struct job *job, struct target *target, uint32_t after)
{
    struct store *store = target_store(target, job->store, job->why);
    if (!store) return false;
    job->census.incarnation = boot_skip(store, job->census.incarnation, after, job->why);
    store->close(store);
    return job->census.incarnation > 0;
}

bool job_restore(struct job *job, const char *from, const char *to, uint32_t after)
{
    struct source source;
    struct target target;
    if (!source_open(&source, from, job->why)) return false;
    bool done = source.kind == SOURCE_BACKUP ||
                refuse(job->why, "%s is a data folder, not a backup", source.path);
    done = done && can_be_read(job, &source) && target_begin(&target, to, job->why);
    if (done) {
        done = copy_files(job, &source, &target) && verify_copy(job, &source, &target) &&
               skip_incarnations(job, &target, after);
        done = target_end(&target, done, MARKER_STORE, "", job->why);
    }
    source_close(&source);
    return done;
}

static bool sync_folder_of(const char *file)
{
    char path[PATH_MAX];
    TEXT_COPY(path, file);
    int fd = folder_descriptor(dirname(path));
    bool synced = fd >= 0 && fsync(fd) == 0;
    if (fd >= 0) close(fd);
    return synced;
}

/* Private, since an export holds password hashes. */
static FILE *create_file(const char *file)
{
    int fd = open(file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return fd >= 0 ? fdopen(fd, "w") : NULL;
}

static bool check_written(struct job *job, bool written, const char *file)
{
    return written ||
           refuse(job->why, "cannot write %s: %s", file ? file : "the export", strerror(errno));
}

/* `vouch` says afterwards whether what was read from `origin` can be trusted. */
static bool export_view(struct job *job, struct store *view, const char *file,
                        bool (*vouch)(struct job *job, const void *origin), const void *origin)
{
    FILE *out = file ? create_file(file) : stdout;
    if (!out) return refuse(job->why, "cannot create %s: %s", file, strerror(errno));
    job->census = export_store(view, out, job->problems);
    bool done = check_written(job, fflush(out) == 0 && !ferror(out), file) && vouch(job, origin);
    if (done) {
        export_finish(out, &job->census);
        bool flushed = fflush(out) == 0 && !ferror(out);
        done = check_written(
            job, flushed && (!file || (fsync(fileno(out)) == 0 && sync_folder_of(file))), file);
    }
    if (file) fclose(out);
    if (file && !done) unlink(file);
    return done;
}

static bool vouch_for_source(struct job *job, const void *source)
{
    return source_held(source, job->why) && matches_label(job, source);
}

bool job_export(struct job *job, const char *from, const char *file)
{
    struct source source;
    if (!source_open(&source, from, job->why)) return false;
    struct store *view = source_view(&source, job->why);
    bool done = view && export_view(job, view, file, vouch_for_source, &source);
    if (view) view->close(view);
    source_close(&source);
    return done;
}

bool job_import(struct job *job, const char *file, const char *to, struct import_options options)
{
    FILE *in = file ? fopen(file, "re") : stdin;
    if (!in) return refuse(job->why, "cannot open %s: %s", file, strerror(errno));
    options.name = file ? file : "standard input";
    struct target target;
    bool done = target_begin(&target, to, job->why);
    if (done) {
        struct store *store = target_store(&target, job->store, job->why);
        done = store && import_store(store, in, &options, job->problems, &job->census, job->why);
        if (store) store->close(store);
        done = target_end(&target, done, MARKER_STORE, "", job->why);
    }
    if (file) fclose(in);
    return done;
}

bool job_verify_database(struct job *job, const struct postgres_address *from)
{
    struct snapshot *snapshot = snapshot_open(from, job->why);
    if (!snapshot) return false;
    job->census = verify_store(snapshot_store(snapshot), job->problems, NULL);
    bool done = snapshot_held(snapshot, job->why);
    snapshot_close(snapshot);
    return done;
}

static bool vouch_for_snapshot(struct job *job, const void *snapshot)
{
    return snapshot_held(snapshot, job->why);
}

bool job_export_database(struct job *job, const struct postgres_address *from, const char *file)
{
    struct snapshot *snapshot = snapshot_open(from, job->why);
    if (!snapshot) return false;
    bool done = export_view(job, snapshot_store(snapshot), file, vouch_for_snapshot, snapshot);
    snapshot_close(snapshot);
    return done;
}

/* Each record that is read back has passed its checksum, so equal digests mean equal bytes. */
static bool verify_filled(struct job *job, struct snapshot *snapshot)
{
    struct census copy = verify_store(snapshot_store(snapshot), job->problems, NULL);
    if (!snapshot_held(snapshot, job->why)) return false;
    if (job->problems->count == 0 && copy.records == job->census.records &&
        copy.digest == job->census.digest)
        return true;
    return refuse(job->why,
                  "the database gave back %" PRIu64 " sound records, which are not the %" PRIu64
                  " that it was given: none was kept",
                  copy.records, job->census.records);
}

static bool migrate_view(struct job *job, struct store *view, const struct postgres_address *to)
{
    job->census = verify_store(view, job->problems, NULL);
    if (job->problems->count > 0)
        return refuse(job->why, "the data folder has problems, which must be mended first: see "
                                "docs/backup.md");
    struct snapshot *snapshot = snapshot_begin(to, job->why);
    if (!snapshot) return false;
    bool done = snapshot_fill(snapshot, view, job->why) && verify_filled(job, snapshot) &&
                snapshot_keep(snapshot, job->census.incarnation, job->why);
    snapshot_close(snapshot);
    return done;
}

static bool is_last_word(struct job *job, const struct source *source)
{
    if (source->kind == SOURCE_SERVING)
        return refuse(job->why,
                      "%s is being served: stop its server, or what it confirms from "
                      "now on would be left behind",
                      source->path);
    if (source->kind == SOURCE_BACKUP)
        return refuse(job->why, "%s is a backup: restore it first, so that no id is made twice",
                      source->path);
    return true;
}

bool job_migrate(struct job *job, const char *from, const struct postgres_address *to)
{
    struct source source;
    if (!source_open(&source, from, job->why)) return false;
    struct store *view = is_last_word(job, &source) ? source_view(&source, job->why) : NULL;
    bool done = view && migrate_view(job, view, to);
    if (done && !folder_retire(source.folder))
        problems_warn(job->problems,
                      "cannot mark %s as migrated (%s): see that it is not served again",
                      source.path, strerror(errno));
    if (view) view->close(view);
    source_close(&source);
    return done;
}
