#include "tests/app/config_capture.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/check.h"

static int memory, real_out, real_err;

static void redirect(int out, int err)
{
    fflush(NULL);
    CHECK(dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0);
}

void capture_begin(void)
{
    memory = memfd_create("capture", 0);
    real_out = dup(STDOUT_FILENO);
    real_err = dup(STDERR_FILENO);
    redirect(memory, memory);
}

const char *capture_end(void)
{
    static char text[CAPTURE_BYTES_MAX + 1];
    redirect(real_out, real_err);
    ssize_t size = pread(memory, text, CAPTURE_BYTES_MAX, 0);
    CHECK(size >= 0);
    text[size] = '\0';
    close(memory);
    close(real_out);
    close(real_err);
    return text;
}
