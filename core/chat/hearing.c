#include "core/session/flow.h"

/* Those present who are tuned to one audience. */
struct circle {
    struct list tunings;
};

static bool is_tunable(unsigned channel)
{
    return channel == CHANNEL_PARTY || channel == CHANNEL_GUILD;
}

static unsigned tuning_of(enum channel channel)
{
    CHECK(is_tunable(channel));
    return channel == CHANNEL_GUILD;
}

void hearing_free(struct realm *realm)
{
    table_free(&realm->hearing.by_character);
    for (unsigned i = 0; i < TUNINGS; i++) {
        struct circle *circle;
        TABLE_EACH (circle, &realm->hearing.circles[i]) free(circle);
        table_free(&realm->hearing.circles[i]);
    }
}

static void join_circle(struct realm *realm, struct session *session, unsigned which)
{
    struct tuning *tuning = &session->hearer.tunings[which];
    if (!tuning->audience) return;
    struct circle *circle = table_get(&realm->hearing.circles[which], tuning->audience);
    if (!circle) {
        circle = NEW(struct circle);
        list_init(&circle->tunings);
        table_put(&realm->hearing.circles[which], tuning->audience, circle);
    }
    tuning->session = session;
    list_append(&circle->tunings, &tuning->in_circle);
}

static void leave_circle(struct realm *realm, struct session *session, unsigned which)
{
    struct tuning *tuning = &session->hearer.tunings[which];
    if (!list_linked(&tuning->in_circle)) return;
    list_remove(&tuning->in_circle);
    struct table *circles = &realm->hearing.circles[which];
    struct circle *circle = table_get(circles, tuning->audience);
    if (list_empty(&circle->tunings)) free(table_remove(circles, tuning->audience));
}

void hearing_begin(struct realm *realm, struct session *session)
{
    struct hearer *hearer = &session->hearer;
    if (hearer->present || session_is_leaving(session)) return;
    hearer->present = true;
    table_put(&realm->hearing.by_character, session->character.id, session);
    for (unsigned i = 0; i < TUNINGS; i++) join_circle(realm, session, i);
    speech_arrived(session);
    if (hearer->position) bus_catch_up(realm, session, hearer->position, hearer->bookmark);
}

void hearing_pause(struct realm *realm, struct session *session)
{
    struct hearer *hearer = &session->hearer;
    if (!hearer->present) return;
    hearer->present = false;
    hearer->position = realm->bus.position + 1;
    table_remove(&realm->hearing.by_character, session->character.id);
    for (unsigned i = 0; i < TUNINGS; i++) leave_circle(realm, session, i);
}

struct bookmark hearing_depart(struct realm *realm, struct session *session)
{
    const struct hearer *hearer = &session->hearer;
    hearing_pause(realm, session);
    struct bookmark bookmark = {0};
    if (hearer->position) bookmark = bus_bookmark(realm, hearer->position);
    if (hearer->bookmark) bookmark_merge(&bookmark, hearer->bookmark);
    bookmark.spoke = speech_last(realm, session);
    return bookmark;
}

void hearing_inherit(struct realm *realm, struct session *session, const struct bookmark *bookmark)
{
    struct hearer *hearer = &session->hearer;
    CHECK(!hearer->present);
    if (bookmark->wall_ms == 0) return;
    if (!hearer->bookmark) hearer->bookmark = NEW(struct bookmark);
    *hearer->bookmark = *bookmark;
    hearer->position = 1;
    speech_inherit(realm, session, bookmark->spoke);
}

void hearing_expect(const struct realm *realm, struct session *session)
{
    if (!session->hearer.position) session->hearer.position = realm->bus.position + 1;
}

void hearing_forget(struct session *session)
{
    free(session->hearer.bookmark);
    session->hearer.bookmark = NULL;
    session->hearer.position = 0;
}

void hearing_tune(struct realm *realm, struct session *session, enum channel channel,
                  uint64_t audience)
{
    unsigned which = tuning_of(channel);
    if (session->hearer.tunings[which].audience == audience) return;
    leave_circle(realm, session, which);
    session->hearer.tunings[which].audience = audience;
    if (session->hearer.present) join_circle(realm, session, which);
}

uint64_t hearing_tuned(const struct session *session, enum channel channel)
{
    return session->hearer.tunings[tuning_of(channel)].audience;
}

struct session *hearing_find(const struct realm *realm, uint64_t character)
{
    return table_get(&realm->hearing.by_character, character);
}

void hearing_each(struct realm *realm, enum channel channel, uint64_t audience,
                  void (*visit)(struct realm *realm, struct session *session, void *context),
                  void *context)
{
    struct circle *circle = table_get(&realm->hearing.circles[tuning_of(channel)], audience);
    if (!circle) return;
    /* The circle goes with its last member, so the end is known before that one's visit. */
    for (struct list *link = circle->tunings.next, *next; link; link = next) {
        next = link->next == &circle->tunings ? NULL : link->next;
        visit(realm, CONTAINER_OF(link, struct tuning, in_circle)->session, context);
    }
}

static struct message message_of(const struct bulletin *line)
{
    struct message message = {.type = MESSAGE_HEARD,
                              .heard = {.channel = line->channel, .speaker = line->sender}};
    TEXT_COPY(message.heard.name, line->name);
    TEXT_COPY(message.heard.text, line->text);
    return message;
}

static bool is_for_all(const struct bulletin *line)
{
    return line->channel == CHANNEL_GLOBAL || line->channel == CHANNEL_SYSTEM;
}

struct fanout {
    const struct bulletin *line;
    struct effect *effect;
};

static void add_hearer(struct realm *realm, struct session *session, void *context)
{
    struct fanout *fanout = context;
    const struct hearer *hearer = &session->hearer;
    if (hearer->bookmark && bookmark_covers(hearer->bookmark, fanout->line)) return;
    if (ties_withhold(realm, session, fanout->line)) return;

    if (!fanout->effect) {
        fanout->effect = realm_emit(realm, EFFECT_MULTICAST, NULL);
        fanout->effect->message = message_of(fanout->line);
        fanout->effect->first_recipient = realm->effects->recipients.count;
    }
    *ARRAY_PUSH(&realm->effects->recipients) = session->conn;
    fanout->effect->recipient_count++;
    realm->stats.lines_heard++;
}

void hearing_deliver(struct realm *realm, const struct bulletin *line)
{
    struct fanout fanout = {.line = line};
    struct session *session;
    if (is_for_all(line)) {
        TABLE_EACH (session, &realm->hearing.by_character) add_hearer(realm, session, &fanout);
    } else if (line->channel == CHANNEL_WHISPER) {
        session = hearing_find(realm, line->audience);
        if (session) add_hearer(realm, session, &fanout);
    } else if (is_tunable(line->channel)) {
        hearing_each(realm, line->channel, line->audience, add_hearer, &fanout);
    }
}

void hearing_replay(struct realm *realm, struct session *session, const struct bulletin *line)
{
    uint64_t own = line->channel == CHANNEL_WHISPER ? session->character.id
                   : is_tunable(line->channel)      ? hearing_tuned(session, line->channel)
                                                    : 0;
    if (!is_for_all(line) && (!own || own != line->audience)) return;
    if (ties_withhold(realm, session, line)) return;
    struct message message = message_of(line);
    session_send(realm, session, &message);
    realm->stats.lines_heard++;
    realm->stats.lines_caught_up++;
}
