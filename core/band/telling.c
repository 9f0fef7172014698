/* Each message is encoded once for all who get it, so a change costs its size and not that times
 * the members. */
#include <string.h>

#include "core/band/band.h"
#include "core/session/flow.h"

/* A range of the effects' recipients. */
struct listeners {
    uint32_t first, count;
};

static bool has_been_told(const struct tie *tie, const struct roster *roster)
{
    return tie->told_revision == roster->revision && tie->told_online_count == roster->online_count;
}

static void enlist(struct realm *realm, struct listeners *listeners, struct tie *tie)
{
    const struct roster *roster = &tie->copy->roster;
    if (!roster->revision || roster->revision != tie->revision) return;
    tie->told_revision = roster->revision;
    tie->told_online_count = roster->online_count;
    *ARRAY_PUSH(&realm->effects->recipients) = tie->session->conn;
    listeners->count++;
}

static struct band_message *tell(struct realm *realm, struct listeners listeners,
                                 enum message_type type, const struct roster *roster)
{
    struct effect *effect = realm_emit(realm, EFFECT_MULTICAST, NULL);
    effect->first_recipient = listeners.first;
    effect->recipient_count = listeners.count;
    effect->message = (struct message){.type = type, .band.kind = (uint8_t)roster->band.kind};
    return &effect->message.band;
}

static void tell_member(struct realm *realm, struct listeners listeners,
                        const struct roster *roster, const struct member *member)
{
    struct band_message *message = tell(realm, listeners, MESSAGE_MEMBER, roster);
    message->character = member->row.character;
    message->rank = (uint8_t)roster_rank(roster, member->row.character);
    message->online = member->online && message->rank != RANK_NONE;
    TEXT_COPY(message->character_name, member->row.name);
}

static bool looks_changed(const struct roster_walk *walk)
{
    if (!walk->before || !walk->after) return true;
    uint64_t character = walk->after->row.character;
    return walk->before->online != walk->after->online ||
           strcmp(walk->before->row.name, walk->after->row.name) != 0 ||
           roster_rank(walk->from, character) != roster_rank(walk->to, character);
}

void telling_changes(struct realm *realm, struct band *band, const struct roster *old)
{
    const struct roster *roster = &band->roster;
    struct listeners listeners = {.first = realm->effects->recipients.count};
    LIST_EACH (link, &band->ties) {
        struct tie *tie = CONTAINER_OF(link, struct tie, in_copy);
        if (old->revision && has_been_told(tie, old)) enlist(realm, &listeners, tie);
    }
    if (listeners.count == 0) return;

    /* The leader goes last, so that a client never has two. */
    const struct member *leader = NULL;
    for (struct roster_walk walk = {.from = old, .to = roster}; roster_walk(&walk);) {
        const struct member *member = walk.after ? walk.after : walk.before;
        if (!looks_changed(&walk)) continue;
        if (member->row.character == roster->band.leader)
            leader = member;
        else
            tell_member(realm, listeners, roster, member);
    }
    if (leader) tell_member(realm, listeners, roster, leader);
}

void telling_whole(struct realm *realm, struct band *band, struct tie *one)
{
    const struct roster *roster = &band->roster;
    struct listeners listeners = {.first = realm->effects->recipients.count};
    LIST_EACH (link, &band->ties) {
        struct tie *tie = CONTAINER_OF(link, struct tie, in_copy);
        if ((!one || tie == one) && !has_been_told(tie, roster)) enlist(realm, &listeners, tie);
    }
    if (listeners.count == 0) return;

    struct band_message *message = tell(realm, listeners, MESSAGE_BAND, roster);
    message->id = roster->band.id;
    message->member_count = (uint16_t)roster->members.count;
    TEXT_COPY(message->name, roster->band.name);
    for (uint32_t i = 0; i < roster->members.count; i++)
        tell_member(realm, listeners, roster, &roster->members.items[i]);
}
