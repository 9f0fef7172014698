/* The admin side of a server: its port, and what is at each path. Called from the main thread.
 * docs/admin.md describes it. */
#pragma once

#include "app/admin/http.h"
#include "storage/refuse.h"

/* Its connections; the listener, the library's bell, the address, and the files of a verb. */
enum { ADMIN_DESCRIPTORS = HTTP_CONNECTIONS_MAX + 8 };

struct admin;

/* Listens, so that the probes answer while the store opens. The game port is open already. */
struct admin *admin_open(struct server *server, struct refusal why);

/* Finds or makes the token, once the store is open and before the server leaves STAGE_STARTING. */
bool admin_prepare(struct admin *admin, struct refusal why);

/* Prints its addresses on standard output. */
void admin_announce(const struct admin *admin);

/* Waits for the verbs under way, so it comes before the closing of all that they use. */
void admin_close(struct admin *admin);
