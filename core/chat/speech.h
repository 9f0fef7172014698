/* What a player says, from its request to its OUTCOME. A session's lines take turns, and it awaits
 * each until the bus has brought it back. So they keep their order when it changes shard. */
#pragma once

#include "core/bus/bulletin.h"
#include "core/protocol/request.h"

struct realm;
struct session;

/* A session's part. */
struct speaker {
    struct utterance *first; /* Under way, with the rest behind it. */
    int64_t muted_until_wall_ms;
    uint64_t mutes_revision;              /* The realm's, when that was read. 0 if it never was. */
    uint64_t rested_ms, rested_global_ms; /* When each allowance is whole again. */
    struct stamp last;
    uint64_t last_ms;
};

void speech_request(struct realm *realm, struct session *session, const struct request *request);

/* A line of the system's, to everybody. False if the bus has no room. */
bool speech_announce(struct realm *realm, const char *text);

/* A line that a session here awaits. May free or move the session. */
void speech_returned(struct realm *realm, const struct bulletin *line);

void speech_arrived(struct session *session);

/* Its last line, if that is recent enough to be overtaken by one from another server. */
struct stamp speech_last(const struct realm *realm, const struct session *session);
void speech_inherit(const struct realm *realm, struct session *session, struct stamp last);

void speech_free(struct speaker *speaker);
