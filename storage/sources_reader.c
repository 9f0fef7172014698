#include "storage/sources_reader.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>

#include "storage/text_file.h"

static const char scripts_folder[] = "scripts", script_suffix[] = ".lua";

struct walk {
    FTS *tree;
    const char *root;
    size_t folder_bytes; /* Of each path, before "scripts". */
    struct problems problems;
    struct sources *sources;
    size_t total_bytes;
    uint32_t entries;
};

/* The first that is not UTF-8, from 1; or 0. */
static uint32_t malformed_line(const char *text, size_t size)
{
    uint32_t line = 1;
    for (size_t at = 0; at < size; line++) {
        const char *end = memchr(text + at, '\n', size - at);
        size_t length = end ? (size_t)(end - text) - at : size - at;
        if (!text_valid(text + at, length)) return line;
        at += length + 1;
    }
    return 0;
}

static char *copy_of(const char *text, size_t size)
{
    return memcpy(memory_new(size + 1, 1), text, size);
}

static void add_text(struct walk *walk, const char *path, const char *text, size_t size)
{
    const char *name = path + walk->folder_bytes, *refusal = text_file_begin(&text, &size);
    uint32_t line = malformed_line(text, size);
    if (refusal)
        problems_add(&walk->problems, "%s: %s", path, refusal);
    else if (line > 0)
        problems_add(&walk->problems, "%s:%u: not UTF-8; save the file as UTF-8", path, line);
    else
        *ARRAY_PUSH(&walk->sources->files) =
            (struct source){copy_of(name, strlen(name)), copy_of(text, size), size};
}

static void add_file(struct walk *walk, const char *path)
{
    struct buffer text = {0};
    int error = text_file_read(path, SOURCE_BYTES_MAX, &text);
    walk->total_bytes += text.size;
    if (error)
        problems_add(&walk->problems, "%s: %s", path, strerror(error));
    else if (text.size > SOURCE_BYTES_MAX)
        problems_add(&walk->problems, "%s: the file is over %d MiB", path, SOURCE_BYTES_MAX >> 20);
    else
        add_text(walk, path, (const char *)text.bytes, text.size);
    buffer_free(&text);
}

static void visit_script(struct walk *walk, const FTSENT *entry)
{
    const char *path = entry->fts_path;
    if (entry->fts_info != FTS_F)
        problems_add(&walk->problems, "%s: neither a file nor a link to one", path);
    else if (!text_printable(path + walk->folder_bytes))
        problems_add(&walk->problems, "%s: a name must be UTF-8, with no control characters", path);
    else
        add_file(walk, path);
}

static bool is_script(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix && strcmp(suffix, script_suffix) == 0;
}

static void visit(struct walk *walk, FTSENT *entry)
{
    const char *path = entry->fts_path;
    bool is_root = entry->fts_level == FTS_ROOTLEVEL;
    if (!is_root && entry->fts_name[0] == '.') {
        fts_set(walk->tree, entry, FTS_SKIP);
        return;
    }
    switch (entry->fts_info) {
    case FTS_D:
        if (entry->fts_level <= SOURCES_DEPTH_MAX) break;
        problems_add(&walk->problems, "%s: folders may nest only %d deep", path, SOURCES_DEPTH_MAX);
        fts_set(walk->tree, entry, FTS_SKIP);
        break;
    case FTS_DP: /* Leaving a folder. */
    case FTS_DC: /* A link to a folder that is being read. */ break;
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS:
        /* The folder is optional, and an editor's files come and go. */
        if (entry->fts_errno != ENOENT || is_script(entry->fts_name))
            problems_add(&walk->problems, "%s: %s", path, strerror(entry->fts_errno));
        break;
    default:
        if (is_root)
            problems_add(&walk->problems, "%s: not a folder", path);
        else if (is_script(entry->fts_name))
            visit_script(walk, entry);
    }
}

static bool within_limits(struct walk *walk)
{
    if (walk->sources->files.count > SOURCE_FILES_MAX)
        problems_add(&walk->problems, "%s: holds over %d scripts", walk->root, SOURCE_FILES_MAX);
    else if (walk->total_bytes > SOURCES_BYTES_MAX)
        problems_add(&walk->problems, "%s: holds over %d MiB of scripts", walk->root,
                     SOURCES_BYTES_MAX >> 20);
    else if (walk->entries > SOURCES_ENTRIES_MAX)
        problems_add(&walk->problems, "%s: holds over %d files and folders", walk->root,
                     SOURCES_ENTRIES_MAX);
    else
        return true;
    return false;
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Returns 0, or an errno. */
static int walk_tree(struct walk *walk, char *root)
{
    walk->tree = fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_entries);
    if (!walk->tree) return errno;
    int error = 0;
    while (within_limits(walk)) {
        errno = 0;
        FTSENT *entry = fts_read(walk->tree);
        if (!entry) {
            error = errno;
            break;
        }
        if (entry->fts_info != FTS_DP) walk->entries++;
        visit(walk, entry);
    }
    fts_close(walk->tree);
    return error;
}

static int compare_sources(const void *a, const void *b)
{
    return strcmp(((const struct source *)a)->path, ((const struct source *)b)->path);
}

bool sources_read(const char *folder, struct sources *sources, problem_reporter *report,
                  void *context)
{
    char root[PATH_MAX];
    bool fits = text_file_path(root, folder, scripts_folder);
    struct walk walk = {
        .root = root,
        .folder_bytes = strlen(root) - strlen(scripts_folder),
        .problems = {.report = report, .context = context},
        .sources = sources,
    };
    *sources = (struct sources){0};
    int error = fits ? walk_tree(&walk, root) : ENAMETOOLONG;
    if (error) problems_add(&walk.problems, "%s: %s", root, strerror(error));

    if (walk.problems.count > 0) sources_free(sources);
    if (sources->files.count > 0)
        qsort(sources->files.items, sources->files.count, sizeof(struct source), compare_sources);
    return walk.problems.count == 0;
}
