/* The rate and the scripts judge a line when it comes, while its speaker is sure to be in an
 * instance. It then waits its turn for the steps that may need an answer:
 *
 *   the mute, if that is not known; for a whisper, the name and then the character; the bus
 *
 * While a session has lines, it awaits an answer for the first. */
#include "core/instance/broadcast.h"
#include "core/script/scripts.h"
#include "core/session/flow.h"
#include "core/session/name.h"

enum { UTTERANCES_MAX = 8, RECENT_MS = 10000, MINUTE_MS = 60000 };

struct utterance {
    struct utterance *next;
    uint16_t sequence;
    enum channel channel;
    uint64_t mutes_revision; /* The realm's, when the mute was read for this line. */
    uint64_t addressee;      /* Once it is known to be in play. */
    char to[FOLDED_BYTES_MAX + 1];
    char text[CHAT_BYTES_MAX + 1];
};

static void advance(struct realm *realm, struct session *session);

static void answer(struct realm *realm, const struct session *session, uint16_t sequence,
                   enum result result)
{
    realm->stats.lines_said += result == RESULT_OK;
    realm->stats.lines_busy += result == RESULT_BUSY;
    realm->stats.lines_muted += result == RESULT_MUTED;
    realm->stats.lines_throttled += result == RESULT_THROTTLED;
    session_send(
        realm, session,
        &(struct message){.type = MESSAGE_OUTCOME, .result = (uint8_t)result, .outcome = sequence});
}

static void finish_first(struct realm *realm, struct session *session, enum result result)
{
    struct utterance *first = session->speaker.first;
    answer(realm, session, first->sequence, result);
    session->speaker.first = first->next;
    free(first);
}

/* After an answer for the first line: its result, or RESULT_PENDING if it has further to go. */
static void resume(struct realm *realm, struct session *session, enum result result)
{
    if (result != RESULT_PENDING) finish_first(realm, session, result);
    advance(realm, session);
    session_answered(realm, session);
}

static void mute_read(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    struct speaker *speaker = &session->speaker;
    bool known = request->status == STORE_OK || request->status == STORE_NOT_FOUND;
    if (known) {
        speaker->mutes_revision = speaker->first->mutes_revision;
        speaker->muted_until_wall_ms =
            request->status == STORE_OK ? request->rows.items[0].mute.until_wall_ms : 0;
    }
    resume(realm, session, known ? RESULT_PENDING : result_of(request->status));
}

static enum result reach(const struct realm *realm, uint32_t server)
{
    if (!server || realm_is_gone(realm, server)) return RESULT_OFFLINE;
    return server != realm->incarnation && realm->bus.cut_off ? RESULT_BUSY : RESULT_PENDING;
}

static void addressee_read(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    if (request->status != STORE_OK) {
        resume(realm, session, result_of(request->status));
        return;
    }
    const struct character_record *character = &request->rows.items[0].character;
    session->speaker.first->addressee = character->id;
    resume(realm, session, reach(realm, character->owner_incarnation));
}

static void name_read(struct realm *realm, struct store_request *request)
{
    struct session *session = request->owner;
    if (request->status != STORE_OK) {
        resume(realm, session, result_of(request->status));
        return;
    }
    const struct name_record *name = &request->rows.items[0].name;
    session_store(realm, session, store_get(key_character(name->account, name->character)),
                  addressee_read);
    session_answered(realm, session);
}

static enum result say_nearby(struct realm *realm, const struct session *session, const char *text)
{
    const struct unit *unit = &session->player.unit;
    if (!unit->instance) return RESULT_CANCELLED;
    struct message message = {.type = MESSAGE_HEARD,
                              .heard = {.channel = CHANNEL_SAY, .speaker = session->character.id}};
    TEXT_COPY(message.heard.name, session->character.name);
    TEXT_COPY(message.heard.text, text);
    broadcast_tiles(realm, unit->instance, unit->entity.at, realm->settings->say_range_tiles,
                    &message, NULL);
    return RESULT_OK;
}

static struct bulletin line_of(const struct realm *realm, const struct session *session,
                               const struct utterance *utterance, uint64_t audience)
{
    struct bulletin line = {.kind = BULLETIN_LINE,
                            .channel = (uint8_t)utterance->channel,
                            .audience = audience,
                            .sender = session->character.id,
                            .after = speech_last(realm, session),
                            .session = session->id};
    TEXT_COPY(line.name, session->character.name);
    TEXT_COPY(line.text, utterance->text);
    ties_mark(realm, session, &line);
    return line;
}

static enum result publish(struct realm *realm, struct session *session, uint64_t audience)
{
    if (!bus_takes_chat(realm)) return RESULT_BUSY;
    struct bulletin line = line_of(realm, session, session->speaker.first, audience);
    CHECK(bus_publish(realm, &line));
    session->awaited++;
    return RESULT_PENDING;
}

static enum result take_step(struct realm *realm, struct session *session)
{
    const struct speaker *speaker = &session->speaker;
    struct utterance *first = speaker->first;
    if (speaker->mutes_revision != realm->mutes.revision && !first->mutes_revision) {
        first->mutes_revision = realm->mutes.revision;
        session_store(realm, session, store_get(key_mute(session->account)), mute_read);
        return RESULT_PENDING;
    }
    if (realm->now.wall_ms < speaker->muted_until_wall_ms) return RESULT_MUTED;

    if (first->channel == CHANNEL_SAY) return say_nearby(realm, session, first->text);
    if (first->channel == CHANNEL_GLOBAL) return publish(realm, session, 0);
    if (first->channel != CHANNEL_WHISPER) {
        uint64_t band = hearing_tuned(session, first->channel);
        return band ? publish(realm, session, band) : RESULT_NOT_MEMBER;
    }
    if (first->addressee) return publish(realm, session, first->addressee);
    if (!first->to[0]) return RESULT_NOT_FOUND;
    session_store(realm, session, store_get(key_name(first->to)), name_read);
    return RESULT_PENDING;
}

static void advance(struct realm *realm, struct session *session)
{
    while (session->speaker.first) {
        enum result result = take_step(realm, session);
        if (result == RESULT_PENDING) return;
        finish_first(realm, session, result);
    }
}

void speech_returned(struct realm *realm, const struct bulletin *line)
{
    struct session *session = table_get(&realm->sessions, line->session);
    CHECK(session);
    speech_inherit(realm, session, line->stamp);
    resume(realm, session, RESULT_OK);
}

/* Each line puts off by its share of a minute the moment at which the allowance is whole again.
 * Returns that moment, or 0 if the line is one too many. */
static uint64_t rested_after(const struct realm *realm, uint64_t rested_ms, uint32_t per_minute)
{
    uint64_t share_ms = MINUTE_MS / per_minute;
    rested_ms = MAX(rested_ms, realm->now.ms) + share_ms;
    return rested_ms - realm->now.ms <= share_ms * realm->settings->line_burst ? rested_ms : 0;
}

static enum result charge(const struct realm *realm, struct speaker *speaker, enum channel channel)
{
    const struct settings *settings = realm->settings;
    uint64_t rested_ms = rested_after(realm, speaker->rested_ms, settings->lines_per_minute);
    if (!rested_ms) return RESULT_THROTTLED;
    if (channel == CHANNEL_GLOBAL) {
        if (settings->global_lines_per_minute == 0) return RESULT_NOT_ALLOWED;
        uint64_t global_ms =
            rested_after(realm, speaker->rested_global_ms, settings->global_lines_per_minute);
        if (!global_ms) return RESULT_THROTTLED;
        speaker->rested_global_ms = global_ms;
    }
    speaker->rested_ms = rested_ms;
    return RESULT_OK;
}

static enum result admit(struct realm *realm, struct session *session, struct utterance *draft)
{
    uint32_t waiting = 0;
    for (const struct utterance *each = session->speaker.first; each; each = each->next) waiting++;
    if (mutes_impend(realm, session->character.name)) return RESULT_MUTED;
    if (waiting == UTTERANCES_MAX || !session->hearer.present || !session->player.unit.instance ||
        !player_may_linger(&session->player))
        return RESULT_BUSY;
    enum result result = charge(realm, &session->speaker, draft->channel);
    if (result != RESULT_OK) return result;
    return scripts_filter(realm, &session->player, draft->channel, draft->text);
}

void speech_request(struct realm *realm, struct session *session, const struct request *request)
{
    struct utterance draft = {.sequence = request->sequence, .channel = request->chat.channel};
    TEXT_COPY(draft.text, request->chat.text);
    if (!name_fold(NAME_OF_CHARACTER, request->chat.to, draft.to)) draft.to[0] = '\0';
    enum result result = admit(realm, session, &draft);
    if (result != RESULT_OK) {
        answer(realm, session, request->sequence, result);
        return;
    }
    struct utterance **end = &session->speaker.first;
    while (*end) end = &(*end)->next;
    *end = NEW(struct utterance);
    **end = draft;
    if (end == &session->speaker.first) advance(realm, session);
}

bool speech_announce(struct realm *realm, const char *text)
{
    struct bulletin line = {.kind = BULLETIN_LINE, .channel = CHANNEL_SYSTEM};
    TEXT_COPY(line.text, text);
    if (bus_takes_chat(realm)) return bus_publish(realm, &line);
    realm->stats.lines_busy++;
    return false;
}

/* A revision means something only in the realm that counted it. */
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

void speech_free(struct speaker *speaker)
{
    for (struct utterance *each = speaker->first, *next; each; each = next) {
        next = each->next;
        free(each);
    }
}
