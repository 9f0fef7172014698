/* An order reads the name, reads the account's mute for its version, and commits. A realm's orders
 * take turns, so the last one given is the one that stays. */
#include <string.h>

#include "core/session/name.h"
#include "core/state.h"

enum { ATTEMPTS_MAX = 8 };

struct order {
    struct list in_orders;
    char folded[FOLDED_BYTES_MAX + 1];
    uint32_t seconds, attempts;
    uint64_t account;
};

static void name_read(struct realm *realm, struct store_request *request);
static void mute_read(struct realm *realm, struct store_request *request);

void mutes_init(struct realm *realm)
{
    realm->mutes.revision = 1;
    list_init(&realm->mutes.orders);
}

void mutes_free(struct realm *realm)
{
    for (struct list *link; (link = list_pop(&realm->mutes.orders));)
        free(CONTAINER_OF(link, struct order, in_orders));
}

void mutes_changed(struct realm *realm)
{
    realm->mutes.revision++;
}

static void begin_first(struct realm *realm)
{
    struct order *order = CONTAINER_OF(realm->mutes.orders.next, struct order, in_orders);
    realm_store(realm, store_get(key_name(order->folded)), name_read, order);
}

static void finish(struct realm *realm, struct order *order, enum result result)
{
    if (result == RESULT_OK) {
        realm_log(realm, LOG_INFO, "the account of \"%s\" is muted for %u s", order->folded,
                  order->seconds);
        mutes_changed(realm);
        bus_publish(realm, &(struct bulletin){.kind = BULLETIN_MUTE, .audience = order->account});
    } else {
        realm_log(realm, result == RESULT_NOT_FOUND ? LOG_INFO : LOG_WARNING,
                  "cannot change the mute of \"%s\": %s", order->folded, result_name(result));
    }
    list_remove(&order->in_orders);
    free(order);
    if (--realm->mutes.order_count > 0) begin_first(realm);
}

static void committed(struct realm *realm, struct store_request *request)
{
    struct order *order = request->owner;
    if (request->status == STORE_CONFLICT && ++order->attempts < ATTEMPTS_MAX)
        realm_store(realm, store_get(key_mute(order->account)), mute_read, order);
    else
        finish(realm, order, result_of(request->status));
}

/* A mute that is lifted keeps its row, so that its version only grows. */
static void mute_read(struct realm *realm, struct store_request *request)
{
    struct order *order = request->owner;
    if (request->status != STORE_OK && request->status != STORE_NOT_FOUND) {
        finish(realm, order, result_of(request->status));
        return;
    }
    uint64_t version = request->status == STORE_OK ? request->rows.items[0].version : 0;
    int64_t until_wall_ms =
        order->seconds ? realm->now.wall_ms + (int64_t)order->seconds * 1000 : 0;
    struct record record = {RECORD_MUTE, version + 1, .mute = {order->account, until_wall_ms}};
    struct store_request *batch = realm_batch(realm);
    store_put(batch, &record, version);
    realm_store(realm, batch, committed, order);
}

static void name_read(struct realm *realm, struct store_request *request)
{
    struct order *order = request->owner;
    if (request->status != STORE_OK) {
        finish(realm, order, result_of(request->status));
        return;
    }
    order->account = request->rows.items[0].name.account;
    realm_store(realm, store_get(key_mute(order->account)), mute_read, order);
}

bool mutes_order(struct realm *realm, const char *name, uint32_t seconds)
{
    struct order draft = {.seconds = seconds};
    if (!name_fold(NAME_OF_CHARACTER, name, draft.folded)) return false;
    if (realm->mutes.order_count == MUTE_ORDERS_MAX) {
        realm->stats.mutes_busy++;
        return false;
    }
    struct order *order = NEW(struct order);
    *order = draft;
    list_append(&realm->mutes.orders, &order->in_orders);
    if (++realm->mutes.order_count == 1) begin_first(realm);
    return true;
}

bool mutes_impend(const struct realm *realm, const char *name)
{
    char folded[FOLDED_BYTES_MAX + 1];
    if (realm->mutes.order_count == 0 || !name_fold(NAME_OF_CHARACTER, name, folded)) return false;
    bool mutes = false;
    LIST_EACH (link, &realm->mutes.orders) {
        const struct order *order = CONTAINER_OF(link, struct order, in_orders);
        if (strcmp(order->folded, folded) == 0) mutes = order->seconds > 0;
    }
    return mutes;
}
