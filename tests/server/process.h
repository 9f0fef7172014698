/* One run of the worldring program. It is killed if the test program dies. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* A list of strings that ends with NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { PROCESS_SIGNALLED = 128 };

struct surroundings {
    const char *input;    /* Piped to it. */
    unsigned descriptors; /* Its soft and hard limit, unless 0. */
    int errors;           /* Its standard error instead of `err`, unless 0. */
    bool without_io_uring;
    const char *const *environment; /* NAME=VALUE to add, ending with NULL. May be NULL. */
};

struct stream {
    int file;
    char *text; /* All that has been read from `file`. */
    size_t size;
};

/* Zero is one that never ran. */
struct process {
    pid_t pid; /* 0 once it has been waited for. */
    struct stream out, err;
};

/* Frees what an earlier run left in `process`. */
void process_start(struct process *process, const char *const *arguments,
                   struct surroundings surroundings);

/* Whether it has ended. It must still be waited for. */
bool process_ended(const struct process *process);

/* Its exit status, or PROCESS_SIGNALLED plus the signal that ended it. */
int process_wait(struct process *process);

/* Waits, and shows its standard error if the status is another. */
void assert_exits(struct process *process, int status);

/* Kills it if need be. */
void process_free(struct process *process);

/* Everything written so far, good until the next call. */
const char *stream_text(struct stream *stream);
