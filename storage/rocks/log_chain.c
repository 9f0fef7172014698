#include "storage/rocks/log_chain.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/base/check.h"
#include "core/base/text.h"
#include "storage/rocks/folder.h"

static bool note_file(void *context, const char *name)
{
    struct log_chain *chain = context;
    if (log_number(name) > 0) {
        struct log_file *log = ARRAY_PUSH(&chain->logs);
        TEXT_COPY(log->name, name);
    } else if (strcmp(name + strspn(name, "0123456789"), ".sst") == 0) {
        chain->last_table = MAX(chain->last_table, strtoull(name, NULL, 10));
    }
    return true;
}

/* RocksDB has its own words for a manifest that is not there. */
static void find_manifest(int folder, char name[NAME_MAX + 1])
{
    int current = openat(folder, "CURRENT", O_RDONLY | O_CLOEXEC);
    if (current < 0) return;
    bool named = read(current, name, NAME_MAX) > 0;
    close(current);
    name[strspn(name, "MANIFEST-0123456789")] = '\0';
    if (!named || !folder_contains(folder, name)) name[0] = '\0';
}

static int compare_logs(const void *a, const void *b)
{
    uint64_t left = log_number(((const struct log_file *)a)->name);
    uint64_t right = log_number(((const struct log_file *)b)->name);
    return (left > right) - (left < right);
}

static bool read_file(struct log_file *file, int folder, const char *path, struct refusal why)
{
    return !file->name[0] || log_check(folder, file->name, &file->check) ||
           refuse(why, "cannot read %s/%s: %s", path, file->name, strerror(errno));
}

bool log_chain_read(struct log_chain *chain, int folder, const char *path, struct refusal why)
{
    *chain = (struct log_chain){0};
    if (!folder_each(folder, note_file, chain)) return refuse(why, "cannot list %s", path);
    if (chain->logs.count > 1)
        qsort(chain->logs.items, chain->logs.count, sizeof *chain->logs.items, compare_logs);
    find_manifest(folder, chain->manifest.name);
    bool done = read_file(&chain->manifest, folder, path, why);
    for (uint32_t i = 0; done && i < chain->logs.count; i++)
        done = read_file(&chain->logs.items[i], folder, path, why);
    return done;
}

uint32_t log_chain_break(const struct log_chain *chain)
{
    if (!chain->manifest.name[0]) return chain->logs.count;
    uint64_t reached = chain->manifest.check.last_sequence;
    for (uint32_t i = 0; i < chain->logs.count; i++) {
        const struct log_check *log = &chain->logs.items[i].check;
        if (log->first_sequence > reached + 1) return i;
        reached = MAX(reached, log->last_sequence);
    }
    return chain->logs.count;
}

bool log_chain_is_behind(const struct log_chain *chain)
{
    uint64_t unknown = chain->manifest.check.next_file;
    return chain->manifest.name[0] && chain->logs.count > 0 && chain->last_table >= unknown &&
           log_number(chain->logs.items[0].name) >= unknown;
}
