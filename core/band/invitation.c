/* Both bulletins go from one character to another. The channel is the band's kind, the first value
 * its id, and the text its name. */
#include "core/band/invitation.h"

#include <string.h>

#include "core/band/roster.h"
#include "core/session/flow.h"

enum { INVITATION_MS = 60000 };

enum result invitation_send(struct realm *realm, const struct roster *roster,
                            const struct petition *petition)
{
    struct bulletin bulletin = {.kind = BULLETIN_INVITED,
                                .channel = (uint8_t)roster->band.kind,
                                .audience = petition->other,
                                .sender = petition->actor,
                                .values = {roster->band.id}};
    TEXT_COPY(bulletin.name, roster_find(roster, petition->actor)->row.name);
    TEXT_COPY(bulletin.text, roster->band.name);
    if (bus_takes_chat(realm) && bus_publish(realm, &bulletin)) return RESULT_OK;
    realm->stats.band_requests_busy++;
    return RESULT_BUSY;
}

enum result invitation_take(const struct realm *realm, struct invitation *invitation, uint64_t band)
{
    if (!band || invitation->band != band) return RESULT_NOT_FOUND;
    invitation->band = 0;
    return realm->now.ms < invitation->expires_ms ? RESULT_OK : RESULT_EXPIRED;
}

enum result invitation_decline(struct realm *realm, struct session *session, enum band_kind kind,
                               uint64_t band)
{
    struct invitation *invitation = &tie_of(session, kind)->invitation;
    enum result result = invitation_take(realm, invitation, band);
    struct bulletin bulletin = {.kind = BULLETIN_DECLINED,
                                .channel = (uint8_t)kind,
                                .audience = invitation->inviter,
                                .sender = session->character.id,
                                .values = {band}};
    TEXT_COPY(bulletin.name, session->character.name);
    if (result == RESULT_OK && bus_takes_chat(realm)) bus_publish(realm, &bulletin);
    return result;
}

void invitation_replay(struct realm *realm, struct session *session,
                       const struct bulletin *bulletin)
{
    if (bulletin->audience != session->character.id || bulletin->channel < BAND_PARTY ||
        bulletin->channel > BAND_GUILD || strlen(bulletin->text) > NAME_BYTES_MAX)
        return;
    bool invited = bulletin->kind == BULLETIN_INVITED;
    struct message message = {.type = invited ? MESSAGE_INVITED : MESSAGE_DECLINED,
                              .band = {.kind = bulletin->channel,
                                       .id = bulletin->values[0],
                                       .character = bulletin->sender}};
    TEXT_COPY(message.band.character_name, bulletin->name);
    TEXT_COPY(message.band.name, bulletin->text);
    session_send(realm, session, &message);
    if (invited)
        tie_of(session, bulletin->channel)->invitation = (struct invitation){
            bulletin->values[0], bulletin->sender, realm->now.ms + INVITATION_MS};
}

void invitation_deliver(struct realm *realm, const struct bulletin *bulletin)
{
    struct session *session = hearing_find(realm, bulletin->audience);
    if (session) invitation_replay(realm, session, bulletin);
}
