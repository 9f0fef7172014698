/* A backup of the serving store, made in the server's own process. */
#pragma once

#include "app/admin/verb.h"
#include "app/config.h"

/* Returns what `worldring backup --json` prints, or fails the call. */
json_t *backup_make(struct call *call, const struct config *config, const char *to);
