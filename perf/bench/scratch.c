#include "perf/bench/scratch.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "perf/bench/say.h"

enum { OPEN_FOLDERS_MAX = 8 };

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static _Noreturn void be_janitor(const char *path, int lease)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setpgid(0, 0);

    bool keep = false;
    for (char byte; read(lease, &byte, 1) > 0;) keep = true;
    if (!keep && nftw(path, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS) != 0)
        say("cannot remove %s: %s", path, strerror(errno));
    _exit(EXIT_SUCCESS);
}

static bool hire_janitor(struct scratch *scratch)
{
    int ends[2];
    if (pipe(ends) != 0) return false;
    pid_t janitor = fork();
    if (janitor <= 0) close(ends[1]);
    if (janitor == 0) be_janitor(scratch->path, ends[0]);
    close(ends[0]);
    if (janitor < 0) return false;
    scratch->janitor = janitor;
    scratch->lease = ends[1];
    return true;
}

bool scratch_open(struct scratch *scratch, const char *parent)
{
    if (!parent) parent = getenv("TMPDIR");
    if (!parent || !*parent) parent = "/tmp";
    snprintf(scratch->path, sizeof scratch->path, "%s/%s-XXXXXX", parent,
             program_invocation_short_name);
    if (!mkdtemp(scratch->path))
        return FAIL("cannot make a folder in %s: %s", parent, strerror(errno));
    if (hire_janitor(scratch)) return true;
    say("cannot start a process: %s", strerror(errno));
    rmdir(scratch->path);
    return false;
}

void scratch_keep(const struct scratch *scratch)
{
    if (write(scratch->lease, "", 1) != 1)
        say("cannot keep %s: %s", scratch->path, strerror(errno));
}

void scratch_close(struct scratch *scratch)
{
    if (!scratch->janitor) return;
    close(scratch->lease);
    waitpid(scratch->janitor, NULL, 0);
    scratch->janitor = 0;
}
