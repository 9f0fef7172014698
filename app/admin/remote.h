/* The calling end of the API, by libevent, which adds little to a server that never uses it. */
#pragma once

#include "app/admin/verb.h"
#include "storage/refuse.h"

struct remote {
    const char *address; /* HOST:PORT, numeric. */
    const char *token;
};

/* Returns the answer, and whether it is an error in `failed`. NULL if there is none. */
json_t *remote_call(struct remote remote, const struct verb *verb, json_t *arguments, bool *failed,
                    struct refusal why);
