#include "storage/jobs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "storage/boot.h"
#include "storage/rocks/source.h"
#include "storage/rocks/target.h"
#include "storage/rocks/view.h"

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

static bool export_view(struct job *job, const struct source *source, struct store *view,
                        const char *file)
{
    FILE *out = file ? create_file(file) : stdout;
    if (!out) return refuse(job->why, "cannot create %s: %s", file, strerror(errno));
    job->census = export_store(view, out, job->problems);
    bool done = check_written(job, fflush(out) == 0 && !ferror(out), file) &&
                source_held(source, job->why) && matches_label(job, source);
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

bool job_export(struct job *job, const char *from, const char *file)
{
    struct source source;
    if (!source_open(&source, from, job->why)) return false;
    struct store *view = source_view(&source, job->why);
    bool done = view && export_view(job, &source, view, file);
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
