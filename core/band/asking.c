/* A session has one request under way. The steps, each awaiting one answer:
 *
 *   FOUND     commit
 *   INVITE    get the name, the character, and its membership; commit if a party must be founded;
 *             petition
 *   DECLINE   none
 *   the rest  petition
 */
#include "core/band/band.h"
#include "core/session/flow.h"
#include "core/session/name.h"

enum { REQUEST_GAP_MS = 500, REQUEST_BURST = 20 };

static void reply(struct realm *realm, const struct session *session, uint16_t sequence,
                  enum result result)
{
    session_send(
        realm, session,
        &(struct message){.type = MESSAGE_OUTCOME, .result = (uint8_t)result, .outcome = sequence});
}

static void step_taken(struct realm *realm, struct session *session, enum result result)
{
    session->ties.asking = result == RESULT_PENDING;
    if (result != RESULT_PENDING) reply(realm, session, session->ties.sequence, result);
}

static uint64_t own_band(struct session *session)
{
    return tie_of(session, session->ties.kind)->band.id;
}

static enum result send_petition(struct realm *realm, struct session *session, uint64_t band)
{
    if (!band) return RESULT_NOT_MEMBER;
    session->ties.petition.band = band;
    session->awaited++;
    home_tell(realm, band,
              (struct mail){.type = MAIL_PETITION,
                            .session = session_ref(realm, session),
                            .petition = session->ties.petition});
    return RESULT_PENDING;
}

/* Its row says that it is online, which the home must look into even if the client has gone. */
static void enter_band(struct realm *realm, struct session *session, struct standing standing)
{
    presence_tell(realm, standing.band.id, session->character.id, 0);
    tie_set(realm, session, standing.band.kind, &standing);
}

void asking_ruled(struct realm *realm, struct session *session, const struct mail *mail)
{
    const struct ties *ties = &session->ties;
    const struct tie *tie = tie_of(session, ties->kind);
    enum request_type type = ties->petition.type;
    bool granted = mail->result == RESULT_OK;
    struct standing standing = {mail->ruling.revision, mail->ruling.band, tie->rank};

    if (mail->result == RESULT_NOT_MEMBER ||
        (granted && (type == REQUEST_LEAVE || type == REQUEST_DISBAND))) {
        tie_set(realm, session, ties->kind, NULL);
    } else if (granted && type == REQUEST_ACCEPT) {
        standing.rank = RANK_MEMBER;
        if (standing.band.id) enter_band(realm, session, standing);
    } else if (granted && type == REQUEST_KICK && standing.band.id == tie->band.id &&
               tie->band.id) {
        /* Its next line must bear this revision, even if the news is still on its way. */
        tie_set(realm, session, ties->kind, &standing);
    }
    step_taken(realm, session, mail->result);
    session_answered(realm, session);
}

static void founded(struct realm *realm, struct store_request *batch)
{
    struct session *session = batch->owner;
    enum result result = result_of(batch->status);
    if (batch->status == STORE_CONFLICT)
        result = session->ties.kind == BAND_GUILD ? RESULT_NAME_TAKEN : RESULT_ALREADY_MEMBER;
    if (result == RESULT_OK) {
        const struct record *record = &batch->ops.items[0].record;
        realm->stats.band_commits++;
        enter_band(realm, session, (struct standing){record->version, record->band, RANK_LEADER});
        if (session->ties.petition.type == REQUEST_INVITE)
            result = send_petition(realm, session, record->band.id);
    }
    step_taken(realm, session, result);
    session_answered(realm, session);
}

static enum result found(struct realm *realm, struct session *session, const char *name)
{
    enum band_kind kind = session->ties.kind;
    char folded[FOLDED_BYTES_MAX + 1];
    if (own_band(session)) return RESULT_ALREADY_MEMBER;
    if (kind == BAND_GUILD ? !name_fold(NAME_OF_CHARACTER, name, folded) : name[0] != '\0')
        return RESULT_BAD_NAME;

    uint64_t founder = session->character.id;
    struct roster roster = {.revision = 1,
                            .band = {.id = id_next(&realm->ids), .kind = kind, .leader = founder}};
    TEXT_COPY(roster.band.name, name);
    struct member_record row = {.character = founder,
                                .rank = kind == BAND_GUILD ? RANK_OFFICER : RANK_MEMBER,
                                .server = realm->incarnation};
    TEXT_COPY(row.name, session->character.name);
    roster_put(&roster, row);

    struct store_request *batch = realm_batch(realm);
    roster_write(batch, &(struct roster){0}, &roster);
    roster_free(&roster);
    session_store(realm, session, batch, founded);
    return RESULT_PENDING;
}

static void guest_membership_read(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    enum result result;
    if (request->status != STORE_NOT_FOUND)
        result = request->status == STORE_OK ? RESULT_ALREADY_MEMBER : result_of(request->status);
    else if (!own_band(session) && session->ties.kind == BAND_PARTY)
        result = found(realm, session, "");
    else
        result = send_petition(realm, session, own_band(session));
    step_taken(realm, session, result);
    session_answered(realm, session);
}

static void guest_read(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    const struct ties *ties = &session->ties;
    bool exists = request->status == STORE_OK;
    uint32_t server = exists ? request->rows.items[0].character.owner_incarnation : 0;
    bool plays = server && !realm_is_gone(realm, server);
    if (plays && server != realm->incarnation && realm->bus.cut_off)
        step_taken(realm, session, RESULT_BUSY);
    else if (plays)
        session_store(realm, session, store_get(key_membership(ties->petition.other, ties->kind)),
                      guest_membership_read);
    else
        step_taken(realm, session, exists ? RESULT_OFFLINE : result_of(request->status));
    session_answered(realm, session);
}

static void guest_name_read(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    const struct name_record *name =
        request->status == STORE_OK ? &request->rows.items[0].name : NULL;
    if (name && name->character != session->character.id) {
        session->ties.petition.other = name->character;
        session_store(realm, session, store_get(key_character(name->account, name->character)),
                      guest_read);
    } else {
        step_taken(realm, session, name ? RESULT_BAD_TARGET : result_of(request->status));
    }
    session_answered(realm, session);
}

static enum result invite(struct realm *realm, struct session *session, const char *name)
{
    char folded[FOLDED_BYTES_MAX + 1];
    if (session->ties.kind == BAND_GUILD && !own_band(session)) return RESULT_NOT_MEMBER;
    if (!name_fold(NAME_OF_CHARACTER, name, folded)) return RESULT_NOT_FOUND;
    session_store(realm, session, store_get(key_name(folded)), guest_name_read);
    return RESULT_PENDING;
}

static enum result take_up(struct realm *realm, struct session *session, uint64_t band)
{
    struct invitation *invitation = &tie_of(session, session->ties.kind)->invitation;
    if (own_band(session)) return RESULT_ALREADY_MEMBER;
    enum result result = invitation_take(realm, invitation, band);
    if (result != RESULT_OK) return result;
    session->ties.petition.other = invitation->inviter;
    TEXT_COPY(session->ties.petition.name, session->character.name);
    return send_petition(realm, session, band);
}

static enum result begin(struct realm *realm, struct session *session,
                         const struct request *request)
{
    const struct band_request *band = &request->band;
    switch (request->type) {
    case REQUEST_FOUND: return found(realm, session, band->name);
    case REQUEST_INVITE: return invite(realm, session, band->name);
    case REQUEST_ACCEPT: return take_up(realm, session, band->id);
    case REQUEST_DECLINE: return invitation_decline(realm, session, band->kind, band->id);
    case REQUEST_RANK: session->ties.petition.rank = band->rank; __attribute__((fallthrough));
    case REQUEST_KICK: session->ties.petition.other = band->id; break;
    default: break;
    }
    return send_petition(realm, session, own_band(session));
}

void asking_request(struct realm *realm, struct session *session, const struct request *request)
{
    struct ties *ties = &session->ties;
    uint64_t rested_ms = MAX(ties->rested_ms, realm->now.ms) + REQUEST_GAP_MS;
    /* One that has left its instance may be at another server before a commit is done. */
    if (ties->asking || ties->reads_out > 0 || !session->player.unit.instance) {
        realm->stats.band_requests_busy++;
        reply(realm, session, request->sequence, RESULT_BUSY);
    } else if (rested_ms > realm->now.ms + (uint64_t)REQUEST_BURST * REQUEST_GAP_MS) {
        realm->stats.band_requests_throttled++;
        reply(realm, session, request->sequence, RESULT_THROTTLED);
    } else {
        ties->rested_ms = rested_ms;
        ties->sequence = request->sequence;
        ties->kind = request->band.kind;
        ties->petition =
            (struct petition){.type = (uint8_t)request->type, .actor = session->character.id};
        step_taken(realm, session, begin(realm, session, request));
    }
}
