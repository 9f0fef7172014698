/* The server's statistics, with what it is and whether it is ready. */
#pragma once

#include "app/admin/verb.h"

/* What GET /api/status answers. NULL if the shards do not. */
json_t *status_take(struct server *server, uint32_t timeout_ms);
