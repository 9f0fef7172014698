/* What a client learns of its character's belongings and surroundings, and the news of play. */
#include "sdk/c/state.h"

static const char *on_portal(struct wr_client *client, const struct message *m)
{
    if (client->portals.count == WR_PORTALS_MAX) return "too many portals";
    struct wr_portal *portal = ARRAY_PUSH(&client->portals);
    *portal = (struct wr_portal){
        .at = wr_position_from(m->portal.at),
        .radius = m->portal.radius,
        .left = m->portal.tiles.left,
        .top = m->portal.tiles.top,
        .right = m->portal.tiles.right,
        .bottom = m->portal.tiles.bottom,
    };
    TEXT_COPY(portal->map, m->portal.map);
    RAISE(client, .type = WR_EVENT_PORTAL, .portal = portal);
    return NULL;
}

static const char *on_door(struct wr_client *client, const struct message *m)
{
    uint32_t i = 0;
    while (i < client->doors.count && strcmp(client->doors.items[i].name, m->door.name) != 0) i++;
    if (i == WR_DOORS_MAX) return "too many doors";
    struct wr_door *door =
        i < client->doors.count ? &client->doors.items[i] : ARRAY_PUSH(&client->doors);
    struct rect tiles = m->door.tiles;
    *door = (struct wr_door){tiles.left, tiles.top, tiles.right, tiles.bottom, m->door.open, ""};
    TEXT_COPY(door->name, m->door.name);
    RAISE(client, .type = WR_EVENT_DOOR, .door = door);
    return NULL;
}

static void on_region(struct wr_client *client, const char *region)
{
    TEXT_COPY(client->known.region, region);
    RAISE(client, .type = WR_EVENT_REGION, .region = client->known.region);
}

static void on_light(struct wr_client *client, const struct message *m, uint64_t now_us)
{
    client->known.light =
        (struct wr_light){m->light.level, m->light.minute, m->light.minute_ms, now_us};
    client->known.has_light = true;
    RAISE(client, .type = WR_EVENT_LIGHT, .light = &client->known.light);
}

static void on_progress(struct wr_client *client, const struct message *m)
{
    client->known.progress = (struct wr_progress){m->progress.level, m->progress.experience,
                                                  m->progress.next_experience};
    client->known.has_progress = true;
    RAISE(client, .type = WR_EVENT_PROGRESS, .progress = &client->known.progress);
}

struct wr_item wr_item_from(const struct message *message)
{
    struct wr_item item = {
        .id = message->item.id, .count = message->item.count, .data_size = message->item.data_size};
    if (message->type == MESSAGE_ITEM) TEXT_COPY(item.container, message->item.container);
    TEXT_COPY(item.type, message->item.type);
    memcpy(item.data, message->item.data, item.data_size);
    return item;
}

/* Returns the count of items if the id is not among them. */
static uint32_t item_index(const struct wr_client *client, uint64_t id)
{
    uint32_t i = 0;
    while (i < client->items.count && client->items.items[i].id != id) i++;
    return i;
}

static const char *on_item(struct wr_client *client, const struct message *m)
{
    uint32_t i = item_index(client, m->item.id);
    if (i == WR_ITEMS_MAX) return "too many items";
    struct wr_item *item =
        i < client->items.count ? &client->items.items[i] : ARRAY_PUSH(&client->items);
    *item = wr_item_from(m);
    RAISE(client, .type = WR_EVENT_ITEM, .item = item);
    return NULL;
}

static void on_item_gone(struct wr_client *client, uint64_t id)
{
    struct wr_item gone = {.id = id};
    uint32_t i = item_index(client, id);
    if (i < client->items.count) {
        struct wr_item *item = &client->items.items[i];
        gone = *item;
        memmove(item, item + 1, (--client->items.count - i) * sizeof *item);
    }
    RAISE(client, .type = WR_EVENT_ITEM_GONE, .item = &gone);
}

/* Returns the count of purses if the container has none. */
static uint32_t purse_index(const struct wr_client *client, const char *container)
{
    uint32_t i = 0;
    while (i < client->purses.count && strcmp(client->purses.items[i].container, container) != 0)
        i++;
    return i;
}

static const char *on_gold(struct wr_client *client, const struct message *m)
{
    uint32_t i = purse_index(client, m->gold.container);
    if (i == WR_PURSES_MAX) return "gold in too many containers";
    struct wr_purse *purse =
        i < client->purses.count ? &client->purses.items[i] : ARRAY_PUSH(&client->purses);
    *purse = (struct wr_purse){.amount = m->gold.amount};
    TEXT_COPY(purse->container, m->gold.container);
    RAISE(client, .type = WR_EVENT_GOLD, .gold = purse);
    return NULL;
}

static void on_bank(struct wr_client *client, const struct message *m)
{
    client->known.bank = (struct wr_bank){m->bank.open, m->bank.slots};
    RAISE(client, .type = WR_EVENT_BANK, .bank = &client->known.bank);
}

const char *wr_play_handle(struct wr_client *client, const struct message *m, uint64_t now_us)
{
    switch (m->type) {
    case MESSAGE_PORTAL: return on_portal(client, m);
    case MESSAGE_DOOR: return on_door(client, m);
    case MESSAGE_REGION: on_region(client, m->region); break;
    case MESSAGE_LIGHT: on_light(client, m, now_us); break;
    case MESSAGE_PROGRESS: on_progress(client, m); break;
    case MESSAGE_ITEM: return on_item(client, m);
    case MESSAGE_ITEM_GONE: on_item_gone(client, m->item_gone); break;
    case MESSAGE_GOLD: return on_gold(client, m);
    case MESSAGE_BANK: on_bank(client, m); break;
    case MESSAGE_EMOTED:
        RAISE(client, .type = WR_EVENT_EMOTED, .emoted = {m->emoted.entity, m->emoted.emote});
        break;
    case MESSAGE_CASTING:
        RAISE(
            client, .type = WR_EVENT_CASTING,
            .casting = {m->casting.caster, m->casting.target, m->casting.ticks, m->casting.spell});
        break;
    case MESSAGE_CAST_ENDED:
        RAISE(client, .type = WR_EVENT_CAST_ENDED, .result = m->cast_ended.result,
              .cast_ended = {m->cast_ended.caster, m->cast_ended.flight_ticks});
        break;
    case MESSAGE_HIT:
        RAISE(client, .type = WR_EVENT_HIT,
              .hit = {m->hit.source, m->hit.target, m->hit.change, m->hit.health, m->hit.spell});
        break;
    case MESSAGE_HEARD:
        RAISE(client, .type = WR_EVENT_CHAT,
              .chat = {m->heard.channel, m->heard.speaker, m->heard.name, m->heard.text});
        break;
    case MESSAGE_NOTICE: RAISE(client, .type = WR_EVENT_NOTICE, .notice = m->notice); break;
    case MESSAGE_GAME:
        RAISE(client, .type = WR_EVENT_GAME, .game = {m->game.kind, m->game.bytes, m->game.size});
        break;
    case MESSAGE_BAND:
    case MESSAGE_MEMBER:
    case MESSAGE_INVITED:
    case MESSAGE_DECLINED: return wr_bands_handle(client, m);
    default: return wr_dealings_handle(client, m);
    }
    return NULL;
}

void wr_play_leave_map(struct wr_client *client)
{
    client->portals.count = client->doors.count = 0;
    client->known.region[0] = '\0';
    client->known.bank.open = false;
    wr_dealings_end(client);
}

const struct wr_portal *wr_client_portals(const struct wr_client *client, size_t *count)
{
    *count = client->portals.count;
    return *count ? client->portals.items : NULL;
}

const struct wr_item *wr_client_items(const struct wr_client *client, size_t *count)
{
    *count = client->items.count;
    return *count ? client->items.items : NULL;
}

const struct wr_item *wr_client_item(const struct wr_client *client, uint64_t id)
{
    uint32_t i = item_index(client, id);
    return i < client->items.count ? &client->items.items[i] : NULL;
}

uint64_t wr_client_gold(const struct wr_client *client, const char *container)
{
    uint32_t i = purse_index(client, container);
    return i < client->purses.count ? client->purses.items[i].amount : 0;
}

const struct wr_bank *wr_client_bank(const struct wr_client *client)
{
    return client->known.bank.open ? &client->known.bank : NULL;
}

const struct wr_door *wr_client_doors(const struct wr_client *client, size_t *count)
{
    *count = client->doors.count;
    return *count ? client->doors.items : NULL;
}

const char *wr_client_region(const struct wr_client *client)
{
    return client->known.region;
}

const struct wr_light *wr_client_light(const struct wr_client *client)
{
    return client->known.has_light ? &client->known.light : NULL;
}

const struct wr_progress *wr_client_progress(const struct wr_client *client)
{
    return client->known.has_progress ? &client->known.progress : NULL;
}
