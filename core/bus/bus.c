#include "core/state.h"

enum {
    CHAT_OUT_MAX = BULLETINS_OUT_MAX / 2,
    /* Beyond the time to resume. It is more than a token lives. */
    HISTORY_EXTRA_S = 15,
};

struct past {
    struct list in_history;
    uint64_t came_ms;
    struct bulletin bulletin;
};

void bus_init(struct realm *realm)
{
    list_init(&realm->bus.history);
    realm->bus.tracker.bookmark.wall_ms = realm->now.wall_ms;
}

void bus_free(struct realm *realm)
{
    for (struct list *link; (link = list_pop(&realm->bus.history));)
        free(CONTAINER_OF(link, struct past, in_history));
}

bool bus_takes_chat(const struct realm *realm)
{
    return realm->bus.out < CHAT_OUT_MAX;
}

bool bus_publish(struct realm *realm, const struct bulletin *bulletin)
{
    if (realm->bus.out == BULLETINS_OUT_MAX) {
        realm->bus.owes_gap = true;
        realm->stats.bulletins_refused++;
        return false;
    }
    realm->bus.out++;
    realm->stats.bulletins_out++;
    struct effect *effect = realm_emit(realm, EFFECT_PUBLISH, NULL);
    effect->bulletin = *bulletin;
    effect->bulletin.shard = realm->shard;
    return true;
}

static void forget(struct realm *realm)
{
    struct bus *bus = &realm->bus;
    uint64_t kept_ms = ((uint64_t)realm->settings->resume_s + HISTORY_EXTRA_S) * 1000;
    while (bus->history_count > 0) {
        struct past *oldest = CONTAINER_OF(bus->history.next, struct past, in_history);
        if (bus->history_count <= HISTORY_BULLETINS_MAX &&
            realm->now.ms - oldest->came_ms <= kept_ms)
            return;
        bus->forgotten = oldest->bulletin;
        bus->history_count--;
        free(CONTAINER_OF(list_pop(&bus->history), struct past, in_history));
    }
}

static void remember(struct realm *realm, const struct bulletin *bulletin)
{
    struct bus *bus = &realm->bus;
    struct past *past = NEW(struct past);
    past->came_ms = realm->now.ms;
    past->bulletin = *bulletin;
    list_append(&bus->history, &past->in_history);
    bus->history_count++;
    bus->position = bulletin->position;
    if (bulletin->stamp.origin) tracker_note(&bus->tracker, bulletin);
    forget(realm);
}

void realm_bulletin(struct realm *realm, const struct bulletin *bulletin)
{
    struct bus *bus = &realm->bus;
    bool is_own = bulletin->stamp.origin == realm->incarnation && bulletin->shard == realm->shard;
    CHECK(bulletin->position == bus->position + 1 && bus->out >= is_own);
    bus->out -= is_own;
    realm->stats.bulletins_in++;
    remember(realm, bulletin);
    bulletin_deliver(realm, bulletin);

    if (is_own && bulletin->session) speech_returned(realm, bulletin);
    if (bus->owes_gap && bus_takes_chat(realm)) {
        bus->owes_gap = false;
        bus_publish(realm, &(struct bulletin){.kind = BULLETIN_GAP});
    }
}

static bool is_news(const struct bulletin *bulletin, uint64_t position,
                    const struct bookmark *bookmark)
{
    return bulletin->position >= position && !(bookmark && bookmark_covers(bookmark, bulletin));
}

void bus_catch_up(struct realm *realm, struct session *session, uint64_t position,
                  const struct bookmark *bookmark)
{
    struct bus *bus = &realm->bus;
    forget(realm);
    if (is_news(&bus->forgotten, position, bookmark)) {
        realm->stats.catch_ups_short++;
        bulletin_replay(
            realm, session,
            &(struct bulletin){.kind = BULLETIN_GAP, .position = bus->forgotten.position});
    }
    /* From the newest back, since a move between shards has missed next to nothing. */
    struct list *link = &bus->history;
    while (link->previous != &bus->history &&
           CONTAINER_OF(link->previous, struct past, in_history)->bulletin.position >= position)
        link = link->previous;
    for (; link != &bus->history; link = link->next) {
        const struct bulletin *bulletin = &CONTAINER_OF(link, struct past, in_history)->bulletin;
        if (is_news(bulletin, position, bookmark)) bulletin_replay(realm, session, bulletin);
    }
}

struct bookmark bus_bookmark(const struct realm *realm, uint64_t position)
{
    const struct bus *bus = &realm->bus;
    struct bookmark bookmark = bus->tracker.bookmark;
    for (struct list *link = bus->history.previous; link != &bus->history; link = link->previous) {
        const struct bulletin *bulletin = &CONTAINER_OF(link, struct past, in_history)->bulletin;
        if (bulletin->position < position) break;
        bookmark_uncover(&bookmark, bulletin->stamp);
    }
    return bookmark;
}
