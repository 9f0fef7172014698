/* A character hears a line at most once, and a speaker's in order. While the bus is sound it misses
 * none, and hears none of a band's that is said after it was kicked out.
 *
 * All this holds within a *stay*, which begins with a login and goes on through handoffs and
 * resumptions. A line counts as heard when a server gives it to the character's connection. */
#include "net/conn.h"
#include "tests/sim/checks.h"
#include "tests/sim/client.h"
#include "tests/sim/lines.h"
#include "tests/sim/mail.h"
#include "tests/sim/outages.h"
#include "tests/sim/past.h"
#include "tests/sim/servers.h"

TAP(bus_publish);
TAP(crossing_land);
TAP(effects_apply);

enum { CATCH_UP_MS = 10000 }; /* A character that comes back is owed no older line. */

enum mark { UNOWED, OWED, HEARD };

struct kick {
    uint64_t band, moment; /* Of its confirmation. */
    uint32_t origin;
    int64_t wall_ms;
};

struct ear {
    uint64_t character;
    ARRAY(struct kick) kicks; /* From bands that it has not joined again. */

    /* Of this stay. */
    uint32_t entered_at; /* The incarnation, last. */
    bool arrived;
    uint64_t bands[BAND_KINDS];         /* As it has been told. */
    struct buffer marks;                /* By line. */
    uint32_t last_said, last_published; /* Nearby, and over the bus. */
    uint64_t leaves_at_version;         /* Of its record, when it was last handed off. */
    uint8_t token[TOKEN_DIGEST_BYTES];  /* The last that goes on with the stay. */
};

static struct table ears, ears_by_socket;
static uint64_t moments;

static struct ear *ear_of(uint64_t character)
{
    struct ear *ear = table_get(&ears, character);
    if (!ear) table_put(&ears, character, ear = NEW(struct ear));
    ear->character = character;
    return ear;
}

static uint8_t *mark_of(struct ear *ear, uint32_t line)
{
    while (ear->marks.size <= line) buffer_append(&ear->marks, &(uint8_t){UNOWED}, 1);
    return &ear->marks.bytes[line];
}

bool chat_has_heard(uint64_t character, uint32_t line)
{
    return *mark_of(ear_of(character), line) == HEARD;
}

static bool is_owed(struct ear *ear, const struct line *line)
{
    return *mark_of(ear, line->number) == OWED && bus_sound_since(line->wall_ms);
}

/* Forgives the lines up to a time, and those of a band. */
static void forgive(struct ear *ear, int64_t wall_ms, uint64_t band)
{
    for (uint32_t number = 1; number < ear->marks.size; number++) {
        const struct line *line = lines_get(number);
        if (ear->marks.bytes[number] == OWED &&
            (line->wall_ms <= wall_ms || (band && line->audience == band)))
            ear->marks.bytes[number] = UNOWED;
    }
}

static bool is_meant_for(const struct ear *ear, const struct line *line)
{
    if (line->channel == CHANNEL_WHISPER) return line->audience == ear->character;
    if (line->channel != CHANNEL_PARTY && line->channel != CHANNEL_GUILD) return true;
    enum band_kind kind = line->channel == CHANNEL_PARTY ? BAND_PARTY : BAND_GUILD;
    return ear->bands[kind - BAND_PARTY] == line->audience &&
           ledger_band_of(ear->character, kind) == line->audience;
}

static void let_pass(struct line *line, uint64_t audience)
{
    REQUIRE(!line->moment, "line %u is said twice", line->number);
    line->moment = ++moments;
    line->audience = audience;
    line->origin = sim_running()->incarnation;
    line->wall_ms = sim_wall_ms();
    line->horizon_ms = mail_horizon_ms(sim_running());
    if (!line->speaker || !sim_leased(line->origin)) return;
    struct ear *speaker = ear_of(line->speaker);
    uint32_t *last = line->channel == CHANNEL_SAY ? &speaker->last_said : &speaker->last_published;
    REQUIRE(*last < line->number, "line %u is said after line %u", line->number, *last);
    line->previous = *last;
    if (*last) lines_get(*last)->next = line->number;
    *last = line->number;
}

bool tap_bus_publish(struct realm *realm, const struct bulletin *bulletin)
{
    struct line *line = bulletin->kind == BULLETIN_LINE ? lines_read(bulletin->text) : NULL;
    if (!real_bus_publish(realm, bulletin)) return false;
    if (!line) return true;
    TRACE("server %u: publishes line %u of %" PRIu64 " to %" PRIu64, sim_running()->number,
          line->number, line->speaker, bulletin->audience);
    let_pass(line, bulletin->audience);
    struct ear *ear;
    TABLE_EACH (ear, &ears)
        if (ear->arrived && is_meant_for(ear, line)) *mark_of(ear, line->number) = OWED;
    return true;
}

/* What is said nearby takes another way between zones once its speaker or its hearer has crossed.
 */
static bool may_be_overtaken(const struct ear *ear, const struct line *line)
{
    const struct rig *server = sim_running();
    return line->channel == CHANNEL_SAY &&
           (past_moved_since(past_of(server, line->speaker), line->horizon_ms) ||
            past_moved_since(past_of(server, ear->character), line->horizon_ms));
}

/* A line that might have been missed altogether may come after a later one from another server. */
static void check_order(struct ear *ear, const struct line *line)
{
    for (const struct line *later = line; (later = lines_get(later->next));)
        REQUIRE(*mark_of(ear, later->number) != HEARD || may_be_overtaken(ear, line) ||
                    (later->origin != line->origin && !is_owed(ear, line)),
                "character %" PRIu64 " hears line %u after line %u", ear->character, line->number,
                later->number);
    for (const struct line *earlier = line; (earlier = lines_get(earlier->previous));)
        REQUIRE(!is_owed(ear, earlier), "character %" PRIu64 " misses line %u, and hears line %u",
                ear->character, earlier->number, line->number);
}

/* On a slow bus, only what is said at the kicker's server is sure to come after the news. */
static void check_kicks(const struct ear *ear, const struct line *line)
{
    for (uint32_t i = 0; i < ear->kicks.count; i++) {
        const struct kick *kick = &ear->kicks.items[i];
        bool binds = line->origin == kick->origin ? bus_whole_since(kick->wall_ms)
                                                  : bus_sound_since(kick->wall_ms);
        REQUIRE(!binds || kick->band != line->audience || line->moment < kick->moment,
                "character %" PRIu64 " hears line %u of a band that it was kicked from",
                ear->character, line->number);
    }
}

static void hear(struct ear *ear, struct line *line)
{
    TRACE("server %u: character %" PRIu64 " hears line %u", sim_running()->number, ear->character,
          line->number);
    if (line->channel == CHANNEL_SAY && !line->moment) let_pass(line, 0);
    REQUIRE(*mark_of(ear, line->number) != HEARD, "character %" PRIu64 " hears line %u twice",
            ear->character, line->number);
    REQUIRE(line->channel != CHANNEL_WHISPER || line->audience == ear->character,
            "character %" PRIu64 " overhears line %u", ear->character, line->number);
    check_order(ear, line);
    check_kicks(ear, line);
    if (is_owed(ear, line)) TALLY(lines_owed);
    *mark_of(ear, line->number) = HEARD;
}

static void give(const struct conn *conn, const struct message *message)
{
    if (message->type != MESSAGE_HEARD && message->type != MESSAGE_BAND) return;
    struct ear *ear = table_get(&ears_by_socket, (uint64_t)conn->socket);
    REQUIRE(ear, "socket %d gets chat or a roster before it is in the world", conn->socket);
    if (message->type == MESSAGE_BAND) {
        ear->bands[message->band.kind - BAND_PARTY] = message->band.id;
        return;
    }
    struct line *line = lines_read(message->heard.text);
    if (line) hear(ear, line);
}

void tap_effects_apply(struct shard *shard)
{
    const struct effects *effects = &shard->effects;
    for (uint32_t i = 0; i < effects->list.count && sim_is_live(sim_running()); i++) {
        const struct effect *effect = &effects->list.items[i];
        if (effect->type == EFFECT_SEND) give(effect->conn, &effect->message);
        if (effect->type != EFFECT_BROADCAST && effect->type != EFFECT_MULTICAST) continue;
        for (uint32_t k = 0; k < effect->recipient_count; k++)
            give(effects->recipients.items[effect->first_recipient + k], &effect->message);
    }
    real_effects_apply(shard);
}

static void note_arrival(const struct session *session)
{
    struct ear *ear = ear_of(session->character.id);
    uint64_t socket = (uint64_t)session->conn->socket;
    ear->arrived = true;
    if (!table_get(&ears_by_socket, socket)) table_put(&ears_by_socket, socket, ear);
    forgive(ear, MAX(sim_wall_ms() - CATCH_UP_MS, server_started_wall_ms(sim_running())), 0);
}

void tap_crossing_land(struct realm *realm, struct session *session)
{
    forgive(ear_of(session->character.id), sim_wall_ms() - CATCH_UP_MS, 0);
    real_crossing_land(realm, session);
}

static void note_kick(const struct realm *realm, const struct session *session)
{
    const struct petition *petition = &session->ties.petition;
    if (ledger_band_of(petition->other, session->ties.kind) == petition->band) return; /* Back. */
    TRACE("character %" PRIu64 " is kicked from band %" PRIu64, petition->other, petition->band);
    *ARRAY_PUSH(&ear_of(petition->other)->kicks) =
        (struct kick){petition->band, ++moments, realm->incarnation, sim_wall_ms()};
}

static void note_message(const struct realm *realm, const struct session *session,
                         const struct message *message)
{
    if (message->result != RESULT_OK || !sim_leased(realm->incarnation)) return;
    if (message->type == MESSAGE_TRANSITION) note_arrival(session);
    if (message->type == MESSAGE_OUTCOME && message->outcome == session->ties.sequence &&
        session->ties.petition.type == REQUEST_KICK)
        note_kick(realm, session);
}

/* Whether it has come by handoffs from where the character last played. */
static bool carries_on(const struct ear *ear, const struct session *session)
{
    return session->pass && memcmp(session->pass->digest, ear->token, sizeof ear->token) == 0 &&
           session->character_version == ear->leaves_at_version;
}

static void note_token(const struct session *session, const struct token_record *token)
{
    struct ear *ear = ear_of(token->character);
    if (session->stage != STAGE_WORLD && !carries_on(ear, session)) return;
    memcpy(ear->token, token->digest, sizeof ear->token);
    ear->leaves_at_version = token->character_version;
}

/* Only a session that has been resumed has a seat already. While it waited for the account, another
 * server may have had that. */
static void note_entry(const struct commit *commit, const struct session *session)
{
    struct ear *ear = ear_of(session->character.id);
    bool resumes = session->seat.group && ear->entered_at == commit->server->incarnation;
    if (!resumes && !carries_on(ear, session)) {
        TRACE("character %" PRIu64 " begins a stay", ear->character);
        buffer_free(&ear->marks);
        *ear = (struct ear){.character = ear->character, .kicks = ear->kicks};
    }
    ear->entered_at = commit->server->incarnation;
}

static void note_membership(const struct membership_record *membership)
{
    struct ear *ear = ear_of(membership->character);
    forgive(ear, 0, membership->band);
    ear->bands[membership->kind - BAND_PARTY] = 0;
    for (uint32_t i = ear->kicks.count; i-- > 0;)
        if (ear->kicks.items[i].band == membership->band)
            ear->kicks.items[i] = ear->kicks.items[--ear->kicks.count];
}

static void note_commit(const struct commit *commit)
{
    if (commit_entrant(commit)) note_entry(commit, commit_entrant(commit));
    for (uint32_t i = 0; i < commit->count; i++) {
        const struct record *record = rewrite_either(&commit->rewrites[i]);
        if (record->kind == RECORD_MEMBERSHIP) note_membership(&record->membership);
        if (record->kind == RECORD_TOKEN && !commit->rewrites[i].before.kind)
            note_token(commit->request->owner, &record->token);
        /* A server that only sends the character on has no older line either. */
        if (record->kind == RECORD_TOKEN && !commit->rewrites[i].after.kind &&
            record->token.incarnation == commit->server->incarnation)
            forgive(ear_of(record->token.character), server_started_wall_ms(commit->server), 0);
    }
}

static void check_event(struct client *client, const struct wr_event *event)
{
    const struct line *line = event->type == WR_EVENT_CHAT ? lines_read(event->chat.text) : NULL;
    if (!line) return;
    REQUIRE(event->chat.channel == line->channel && event->chat.speaker == line->speaker,
            "client %u gets line %u on the wrong channel, or from the wrong speaker",
            client->number, line->number);
    TALLY(lines_checked);
}

static const char *find_missed(const struct client *client)
{
    struct ear *ear = ear_of(bot_id(client->bot));
    for (uint32_t number = 1; number < ear->marks.size; number++)
        if (is_owed(ear, lines_get(number))) return "it has missed a line";
    return NULL;
}

static void free_ears(void)
{
    struct ear *ear;
    TABLE_EACH (ear, &ears) {
        buffer_free(&ear->marks);
        free(ear->kicks.items);
        free(ear);
    }
    table_free(&ears);
    table_free(&ears_by_socket);
}

const struct check chat_check = {.durable = note_commit,
                                 .told = note_message,
                                 .heard = check_event,
                                 .unsettled = find_missed,
                                 .free = free_ears};
