#include "core/session/flow.h"

enum { RECENT_MS = 10000 };

void speech_request(struct realm *realm, struct session *session, const struct request *request)
{
    session_send(realm, session,
                 &(struct message){.type = MESSAGE_OUTCOME,
                                   .result = RESULT_NOT_ALLOWED,
                                   .outcome = request->sequence});
}

void speech_returned(struct realm *realm, const struct bulletin *line)
{
    struct session *session = table_get(&realm->sessions, line->session);
    CHECK(session);
    speech_inherit(realm, session, line->stamp);
    session_answered(realm, session);
}

void speech_arrived(struct session *session)
{
    session->speaker.mutes_revision = 0;
}

struct stamp speech_last(const struct realm *realm, const struct session *session)
{
    const struct speaker *speaker = &session->speaker;
    return realm->now.ms <= speaker->last_ms + RECENT_MS ? speaker->last : (struct stamp){0};
}

void speech_inherit(const struct realm *realm, struct session *session, struct stamp last)
{
    session->speaker.last = last;
    session->speaker.last_ms = realm->now.ms;
}

void mutes_changed(struct realm *realm)
{
    realm->mutes_revision++;
}
