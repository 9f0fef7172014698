/* The audit log: lines of JSON, each durable before the call returns. The file is opened anew for
 * each, so renaming it starts another. From any thread but a shard's. docs/admin.md has the form.
 */
#pragma once

#include <limits.h>
#include <pthread.h>

#include "app/admin/verb.h"

enum { AUDIT_REFUSALS_PER_MINUTE = 20 };

struct audit {
    char path[PATH_MAX];
    const char *server; /* Its name in a pool, or empty. */
    pthread_mutex_t lock;
    uint64_t minute_began_ms;
    uint32_t refusals; /* In that minute. */
    uint64_t unlisted; /* Refusals past the bound, which the next line tells of. */
};

/* One request to change something. */
struct audit_subject {
    const char *peer;
    const struct verb *verb;
    const struct call *call;
};

/* Each returns 0 or an errno. A change has a line before it is tried, and one after. */
int audit_begin(struct audit *audit, struct audit_subject subject);
int audit_end(struct audit *audit, struct audit_subject subject, json_t *result);

/* For one that was never tried. Its arguments are left out, since nothing vouches for them. */
int audit_refusal(struct audit *audit, struct audit_subject subject);
