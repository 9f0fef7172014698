/* A temporary folder that goes however this process ends, even by a crash or SIGKILL. A janitor
 * process removes it once this one and its later children have all let go of a pipe. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

struct scratch {
    char path[PATH_MAX];
    pid_t janitor; /* 0 when there is no folder. */
    int lease;
};

/* In `parent`. If that is NULL, in $TMPDIR, or else /tmp. */
bool scratch_open(struct scratch *scratch, const char *parent);

/* Lets the folder stay after all. */
void scratch_keep(const struct scratch *scratch);

/* Returns when the janitor is done. Children started since the open must have ended. */
void scratch_close(struct scratch *scratch);
