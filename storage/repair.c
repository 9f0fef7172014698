/* Copies a damaged store's files with its log cut at the damage, and that copy's sound records to a
 * new store. What follows the damage is never replayed, even where it is sound: with a commit
 * missing between them, two others could put one item in two places. */
#include <inttypes.h>
#include <unistd.h>

#include "storage/boot.h"
#include "storage/jobs.h"
#include "storage/loader.h"
#include "storage/record_format.h"
#include "storage/rocks/log_chain.h"
#include "storage/rocks/source.h"
#include "storage/rocks/target.h"
#include "storage/rocks/view.h"
#include "storage/walk.h"

struct repair {
    struct walker walker;
    struct job *job;
    struct source source;
    struct target target;
    struct loader loader;
    struct census kept;
    uint32_t logs;
    struct log_cut cut;
    struct log_check cut_log;
};

static struct repair *repair_of(struct walker *walker)
{
    return CONTAINER_OF(walker, struct repair, walker);
}

/* At the first log that is damaged, or that ends before the next begins. */
static bool find_cut(struct repair *repair)
{
    struct log_chain chain;
    bool done =
        log_chain_read(&chain, repair->source.folder, repair->source.path, repair->job->why);
    uint32_t broken = log_chain_break(&chain);
    repair->logs = chain.logs.count;
    for (uint32_t i = 0; done && i < repair->logs && repair->cut.number == 0; i++) {
        const struct log_file *log = &chain.logs.items[i];
        if (!log->check.damaged && (i + 1 != broken || broken == repair->logs)) continue;
        repair->cut = (struct log_cut){log_number(log->name), log->check.sound_size};
        repair->cut_log = log->check;
    }
    free(chain.logs.items);
    return done;
}

static bool tell_if_dropped(void *context, const char *name)
{
    const struct repair *repair = context;
    const struct log_check *log = &repair->cut_log;
    if (log_number(name) == repair->cut.number && log->size > log->sound_size)
        problems_warn(
            repair->job->problems,
            "dropped the last %" PRIu64 " of the %" PRIu64 " bytes of the write-ahead log "
            "%s: the damaged write and up to %" PRIu64 " after it, each of one or more commits",
            log->size - log->sound_size, log->size, name, log->later_writes);
    if (log_number(name) > repair->cut.number)
        problems_warn(repair->job->problems, "dropped all of the later write-ahead log %s", name);
    return true;
}

static void keep(struct walker *walker, const struct record *record)
{
    struct loader *loader = &repair_of(walker)->loader;
    census_add(&repair_of(walker)->kept, record);
    loader_add(loader, record);
    walker->stop = loader->status != STORE_OK;
}

static void drop_damaged(struct walker *walker, const struct key *key)
{
    problems_warn(repair_of(walker)->job->problems, "dropped the damaged record under key %s",
                  key_text(key).hex);
}

static void drop_unreadable(struct walker *walker, const struct key *after,
                            const struct key *before)
{
    problems_warn(repair_of(walker)->job->problems, "dropped %s, which cannot be read",
                  gap_text(after, before).text);
}

/* Nothing else shows that a backup has lost its log, as it need not have one. */
static void tell_if_changed(const struct repair *repair)
{
    const struct label *label = &repair->source.label;
    const struct census *kept = &repair->kept;
    if (kept->records == label->records && kept->digest == label->digest) return;
    problems_warn(repair->job->problems,
                  "the backup has changed since it was made: it had %" PRIu64
                  " sound records, and has %" PRIu64 ", which may be older",
                  label->records, kept->records);
}

static bool copy_records(struct repair *repair, struct store *view, uint32_t after)
{
    struct job *job = repair->job;
    struct store *store = repair->loader.store =
        target_store(&repair->target, job->store, job->why);
    if (!store) return false;
    walk_store(view, &repair->walker);
    bool done =
        loader_flush(&repair->loader) == STORE_OK ||
        refuse(job->why, "cannot store the records: %s", store_status_name(repair->loader.status));
    done = done && boot_skip(store, repair->loader.latest_incarnation, after, job->why);
    if (done) job->census = verify_store(store, job->problems, NULL);
    store->close(store);
    return done;
}

static struct store *open_copy(const struct repair *repair)
{
    char scratch[PATH_MAX + sizeof TARGET_SCRATCH], cause[PATH_MAX + PROBLEM_BYTES_MAX];
    snprintf(scratch, sizeof scratch, "%s/" TARGET_SCRATCH, repair->target.path);
    struct store *view = view_open(scratch, LOG_OPTIONAL, (struct refusal){cause, sizeof cause});
    if (!view)
        refuse(repair->job->why, "cannot repair %s, as a copy of it does not open: %s",
               repair->source.path, cause);
    return view;
}

static bool salvage(struct repair *repair, uint32_t after)
{
    struct job *job = repair->job;
    const struct source *source = &repair->source;
    if (!find_cut(repair)) return false;
    struct copy_plan plan = {source->files, TARGET_SCRATCH, (uint64_t)job->store.reserve_mib << 20,
                             repair->cut};
    struct store *view = target_copy(&repair->target, &plan, job->why) ? open_copy(repair) : NULL;
    if (!view) return false;

    if (repair->cut.number > 0) folder_each(source->folder, tell_if_dropped, repair);
    if (repair->logs == 0 && source->kind == SOURCE_STOPPED)
        problems_warn(job->problems,
                      "the write-ahead log is missing, and whatever it held is lost");
    bool done = copy_records(repair, view, after);
    if (done && source->kind == SOURCE_BACKUP) tell_if_changed(repair);
    view->close(view);
    return done;
}

bool job_repair(struct job *job, const char *from, const char *to, uint32_t after)
{
    struct repair repair = {.walker = {keep, drop_damaged, drop_unreadable, false}, .job = job};
    if (!source_open(&repair.source, from, job->why)) return false;
    bool done =
        repair.source.kind != SOURCE_SERVING ||
        refuse(job->why, "stop the server of %s first, or what it confirms next is lost", from);
    done = done && target_begin(&repair.target, to, job->why) &&
           target_end(&repair.target, salvage(&repair, after), MARKER_STORE, "", job->why);
    source_close(&repair.source);
    return done;
}
