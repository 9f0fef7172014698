/* A program that this one runs and reads. It is killed if this one dies. */
#pragma once

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/types.h>

#include "core/base/buffer.h"

struct child {
    pid_t pid; /* 0 when it is not running. */
    int output;
    bool ended; /* Its output has, or a line of it is too long. */
    struct buffer unread;
    uint32_t lent_bytes;
};

/* The path of a file beside this program. `name` starts with a slash. */
bool child_find_program(char path[PATH_MAX], const char *name);

/* This process's environment, less any settings of a server, and then `added`, which ends with
 * NULL. Free the list, but not its strings. */
const char **child_environment(const char *const *added);

/* `arguments[0]` is its path, and `errors` its standard error. NULL `cpus` are this process's. */
bool child_start(struct child *child, const char *const *arguments, const char *const *environment,
                 const cpu_set_t *cpus, int errors);

/* The next whole line of its output, good until the next call, or NULL. Never waits. */
const char *child_line(struct child *child);

/* Takes its status, as waitpid() gives it. False if it had to be killed after `patience_us`. */
bool child_wait(struct child *child, uint64_t patience_us, int *status);

/* Sends SIGTERM, and SIGKILL after `patience_us`. True if it exited with 0 or was not running. */
bool child_stop(struct child *child, const char *name, uint64_t patience_us);

/* Its resident memory, or 0 if that is unknown. */
uint64_t child_rss_bytes(const struct child *child);

/* Its open descriptors, or 0 if that is unknown. RocksDB's tables are left out: they come and go
 * with its flushes, under a bound of its own. So are pipes, which only a sanitizer opens, to its
 * symbolizer. */
uint32_t child_descriptors(const struct child *child);
