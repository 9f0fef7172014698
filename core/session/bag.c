/* Moves items between a bag and the ground: hold, commit, apply. A held item looks unchanged and
 * refuses other uses; its sector is not evicted, and its session does not move. Only the store's
 * answer ends a hold. */
#include "core/instance/ground.h"
#include "core/session/flow.h"

struct move {
    struct list link; /* In its session. */
    struct sector_waiter waiter;
    struct session *session;
    struct sector *sector;
    uint64_t item;
    struct position at;
    uint16_t sequence;
};

struct place bag_place(uint64_t character)
{
    return (struct place){.kind = PLACE_CHARACTER, .owner = character, .label = BAG};
}

void bag_announce(struct realm *realm, const struct session *session, const struct item *item)
{
    struct message message = {.type = MESSAGE_ITEM,
                              .item = {.id = item->id, .count = item->count, .container = BAG}};
    TEXT_COPY(message.item.type, item->type->label);
    session_send(realm, session, &message);
}

void bag_free(struct session *session)
{
    for (struct list *link; (link = list_pop(&session->moves));)
        free(CONTAINER_OF(link, struct move, link));
    for (uint32_t i = 0; i < session->bag.count; i++) item_free(&session->bag.items[i]);
    free(session->bag.items);
    session->bag.items = NULL;
    session->bag.count = session->bag.capacity = 0;
}

static struct item *bag_find(const struct session *session, uint64_t id)
{
    for (uint32_t i = 0; i < session->bag.count; i++)
        if (session->bag.items[i].id == id) return &session->bag.items[i];
    return NULL;
}

static struct move *hold(struct session *session, const struct request *request, struct item *item,
                         const struct entity *where)
{
    struct move *move = NEW(struct move);
    *move = (struct move){.session = session,
                          .sector = where->sector,
                          .item = item->id,
                          .at = where->at,
                          .sequence = request->sequence};
    list_append(&session->moves, &move->link);
    item->held = true;
    ground_hold(move->sector);
    return move;
}

static void finish(struct realm *realm, struct move *move, enum result result)
{
    struct session *session = move->session;
    uint16_t sequence = move->sequence;
    realm->stats.item_moves += result == RESULT_OK;
    ground_release(realm, move->sector);
    list_remove(&move->link);
    free(move);
    action_finish(realm, session, sequence, result);
}

/* One batch deletes the row from where it is and puts it where it goes. */
static struct store_request *move_batch(struct realm *realm, const struct move *move,
                                        const struct item *item, bool to_ground)
{
    struct place bag = bag_place(move->session->character.id);
    struct record carried = item_record(item, &bag, (struct position){0});
    struct record lying = item_record(item, &move->sector->instance->ground, move->at);
    struct record *from = to_ground ? &carried : &lying, *to = to_ground ? &lying : &carried;
    to->version++;

    struct store_request *batch = realm_batch(realm);
    store_delete(batch, key_of(from), from->version);
    store_put(batch, to, VERSION_ABSENT);
    return batch;
}

static void dropped(struct realm *realm, struct store_request *request)
{
    struct move *move = request->owner;
    struct session *session = move->session;
    struct item *item = bag_find(session, move->item);
    item->held = false;
    move->sector->incoming--;
    if (request->status == STORE_OK) {
        item->version++;
        ground_put(realm, move->sector->instance, *item, move->at);
        *item = session->bag.items[--session->bag.count];
        session_send(realm, session,
                     &(struct message){.type = MESSAGE_ITEM_GONE, .item_gone = move->item});
    }
    finish(realm, move, result_of(request->status));
}

static bool has_room(struct realm *realm, const struct sector *sector)
{
    bool room = sector->counts[ENTITY_ITEM] + sector->incoming + sector->unusable <
                realm->settings->sector_items;
    realm->stats.sectors_full += !room;
    return room;
}

static void commit_drop(struct realm *realm, struct move *move)
{
    move->sector->incoming++;
    realm_store(realm, move_batch(realm, move, bag_find(move->session, move->item), true), dropped,
                move);
}

static void sector_ready(struct realm *realm, struct sector_waiter *waiter, enum result result)
{
    struct move *move = CONTAINER_OF(waiter, struct move, waiter);
    if (result == RESULT_OK && !has_room(realm, move->sector)) result = RESULT_FULL;
    if (result == RESULT_OK) {
        commit_drop(realm, move);
        return;
    }
    bag_find(move->session, move->item)->held = false;
    finish(realm, move, result);
}

enum result bag_drop(struct realm *realm, struct session *session, const struct request *request)
{
    const struct entity *player = &session->player.entity;
    bool ready = player->sector->state == SECTOR_READY;
    struct item *item = bag_find(session, request->item);
    if (!item) return RESULT_NOT_FOUND;
    if (item->held) return RESULT_BUSY;
    if (ready && !has_room(realm, player->sector)) return RESULT_FULL;

    struct move *move = hold(session, request, item, player);
    move->waiter.ready = sector_ready;
    if (ready)
        commit_drop(realm, move);
    else
        ground_await(realm, move->sector, &move->waiter);
    return RESULT_OK;
}

static void picked_up(struct realm *realm, struct store_request *request)
{
    struct move *move = request->owner;
    struct session *session = move->session;
    struct ground_item *lying = ground_find(move->sector->instance, move->item);
    lying->item.held = false;
    session->bag_incoming--;
    if (request->status == STORE_OK) {
        struct item *item = ARRAY_PUSH(&session->bag);
        *item = ground_take(realm, move->sector->instance, lying);
        item->version++;
        bag_announce(realm, session, item);
    }
    finish(realm, move, result_of(request->status));
}

enum result bag_pick_up(struct realm *realm, struct session *session, const struct request *request)
{
    const struct player *player = &session->player;
    struct ground_item *lying = ground_find(player->instance, request->item);
    if (!lying) return RESULT_NOT_FOUND;
    if (!position_within(player->entity.at, lying->entity.at, realm->world->reach_units))
        return RESULT_TOO_FAR;
    if (lying->item.held) return RESULT_BUSY;
    if (session->bag.count + session->bag_incoming >= realm->world->bag_slots) return RESULT_FULL;

    struct move *move = hold(session, request, &lying->item, &lying->entity);
    session->bag_incoming++;
    realm_store(realm, move_batch(realm, move, &lying->item, false), picked_up, move);
    return RESULT_OK;
}
