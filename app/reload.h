/* What SIGHUP does. From any thread but a shard's; two at once take turns. */
#pragma once

#include "app/server.h"
#include "storage/problems.h"

/* Reloads the certificate if there is one, and the scripts if the server has players. What cannot
 * be loaded stays as it was. Returns whether all were. The outcome is logged, and each problem is
 * also told to `report`, which may be NULL. */
bool reload_server(struct server *server, problem_reporter *report, void *context);
