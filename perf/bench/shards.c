#include "perf/bench/shards.h"

#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/check.h"

/* The number that follows `prefix` at the start of one of a thread's files. */
static bool read_number(const char *tasks, const char *thread, const char *name, const char *prefix,
                        uint64_t *number)
{
    char path[PATH_MAX], line[64];
    snprintf(path, sizeof path, "%s/%s/%s", tasks, thread, name);
    FILE *file = fopen(path, "re");
    if (!file) return false;
    bool found = fgets(line, sizeof line, file) && strncmp(line, prefix, strlen(prefix)) == 0;
    fclose(file);
    if (found) *number = strtoull(line + strlen(prefix), NULL, 10);
    return found;
}

void shards_read(pid_t server, struct shard_times *times)
{
    char tasks[sizeof "/proc/4294967295/task"];
    snprintf(tasks, sizeof tasks, "/proc/%u/task", (unsigned)server);
    *times = (struct shard_times){0};
    DIR *folder = opendir(tasks);
    if (!folder) return;
    for (const struct dirent *thread; (thread = readdir(folder));) {
        uint64_t shard, ns;
        if (read_number(tasks, thread->d_name, "comm", "shard-", &shard) && shard < SHARDS_MAX &&
            read_number(tasks, thread->d_name, "schedstat", "", &ns))
            times->ns[shard] += ns;
    }
    closedir(folder);
}

double shards_busiest_share(const struct shard_times *before, const struct shard_times *after)
{
    uint64_t most_ns = 0, all_ns = 0;
    for (size_t i = 0; i < SHARDS_MAX; i++) {
        if (after->ns[i] < before->ns[i]) return NAN;
        most_ns = MAX(most_ns, after->ns[i] - before->ns[i]);
        all_ns += after->ns[i] - before->ns[i];
    }
    return all_ns ? (double)most_ns / (double)all_ns : NAN;
}
