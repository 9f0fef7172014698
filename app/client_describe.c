#include "app/client_describe.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/check.h"
#include "core/base/text.h"

json_t *describe_join(json_t *fields, json_t *more)
{
    CHECK(json_object_update(fields, more) == 0);
    json_decref(more);
    return fields;
}

/* A string, because many readers of JSON keep only 53 bits of a number. */
static json_t *id_of(uint64_t id)
{
    return json_sprintf("%" PRIu64, id);
}

static json_t *amount_of(uint64_t amount)
{
    return json_integer((json_int_t)amount);
}

/* The game's own bytes: as text if they are text and cannot be taken for hex. */
static json_t *data_of(const uint8_t *bytes, size_t size)
{
    const char *text = (const char *)bytes;
    if (text_valid(text, size) && !(size >= 2 && memcmp(text, "0x", 2) == 0))
        return json_stringn(text, size);
    char hex[sizeof "0x" + 2 * WR_GAME_BYTES_MAX] = "0x";
    for (size_t i = 0; i < size; i++) snprintf(hex + 2 + 2 * i, 3, "%02x", bytes[i]);
    return json_string(hex);
}

static double tiles(double units)
{
    return units / WR_TILE_UNITS;
}

static json_t *position_fields(struct wr_position at)
{
    return json_pack("{sf sf sf}", "x", tiles(at.x), "y", tiles(at.y), "z", tiles(at.z));
}

static json_t *identity_fields(const struct wr_entity *entity)
{
    static const char *const kinds[] = {[WR_ENTITY_PLAYER] = "player",
                                        [WR_ENTITY_CREATURE] = "creature",
                                        [WR_ENTITY_ITEM] = "item"};
    json_t *fields = json_pack("{so ss}", "id", id_of(entity->id), "kind",
                               entity->kind < COUNT_OF(kinds) ? kinds[entity->kind] : "unknown");
    if (entity->name[0]) json_object_set_new(fields, "name", json_string(entity->name));
    if (entity->type[0]) json_object_set_new(fields, "type", json_string(entity->type));
    if (entity->count) json_object_set_new(fields, "count", json_integer(entity->count));
    return fields;
}

static json_t *vitals_fields(const struct wr_entity *entity)
{
    return json_pack("{so so si}", "health", json_integer(entity->health), "health_max",
                     json_integer(entity->health_max), "level", entity->level);
}

static json_t *game_fields(const struct wr_entity *entity)
{
    json_t *fields = json_object();
    for (const struct wr_field *field = entity->fields; field; field = field->next) {
        char number[sizeof "65535"];
        snprintf(number, sizeof number, "%u", field->number);
        json_object_set_new(fields, number, data_of(field->value, field->size));
    }
    return fields;
}

json_t *describe_entity(const struct wr_entity *entity, uint32_t tick)
{
    json_t *fields = identity_fields(entity);
    describe_join(fields, position_fields(wr_entity_position(entity, tick)));
    describe_join(fields, json_pack("{si si so}", "heading", entity->heading, "speed",
                                    entity->speed, "tick", json_integer(tick)));
    if (entity->health_max) describe_join(fields, vitals_fields(entity));
    if (entity->fields) json_object_set_new(fields, "fields", game_fields(entity));
    return fields;
}

json_t *describe_map(const struct wr_map *map, struct wr_position at)
{
    static const char *const kinds[] = {
        [WR_MAP_TOWN] = "town", [WR_MAP_PRIVATE] = "private", [WR_MAP_OPEN] = "open"};
    return describe_join(json_pack("{ss ss so}", "map", map->name, "kind",
                                   map->kind < COUNT_OF(kinds) ? kinds[map->kind] : "unknown",
                                   "instance", id_of(map->instance)),
                         position_fields(at));
}

json_t *describe_portal(const struct wr_portal *portal)
{
    return describe_join(
        describe_join(json_pack("{ss}", "map", portal->map), position_fields(portal->at)),
        json_pack("{sf si si si si}", "radius", tiles(portal->radius), "left", portal->left, "top",
                  portal->top, "right", portal->right, "bottom", portal->bottom));
}

json_t *describe_door(const struct wr_door *door)
{
    return json_pack("{ss sb si si si si}", "name", door->name, "open", door->open, "left",
                     door->left, "top", door->top, "right", door->right, "bottom", door->bottom);
}

json_t *describe_item(const struct wr_item *item)
{
    json_t *fields = json_pack("{so ss so}", "id", id_of(item->id), "type", item->type, "count",
                               json_integer(item->count));
    if (item->container[0]) json_object_set_new(fields, "container", json_string(item->container));
    if (item->data_size) json_object_set_new(fields, "data", data_of(item->data, item->data_size));
    return fields;
}

static json_t *progress_fields(const struct wr_progress *progress)
{
    return json_pack("{si so so}", "level", progress->level, "experience",
                     amount_of(progress->experience), "next_experience",
                     amount_of(progress->next_experience));
}

json_t *describe_status(const struct wr_client *client)
{
    const struct wr_entity *self = wr_view_self(client);
    const struct wr_progress *progress = wr_client_progress(client);
    const struct wr_light *light = wr_client_light(client);
    json_t *fields = self ? vitals_fields(self) : json_object();
    if (progress) describe_join(fields, progress_fields(progress));
    describe_join(fields, json_pack("{so so ss}", "gold", amount_of(wr_client_gold(client, "bag")),
                                    "bank_gold", amount_of(wr_client_gold(client, "bank")),
                                    "region", wr_client_region(client)));
    if (light) json_object_set_new(fields, "light", json_integer(light->level));
    json_object_set_new(fields, "tier", json_integer(wr_view_tier(client)));
    return fields;
}

static json_t *offer_fields(const struct wr_offer *offer)
{
    json_t *items = json_array();
    for (size_t i = 0; i < offer->item_count; i++)
        json_array_append_new(items, describe_item(&offer->items[i]));
    return json_pack("{sb so so}", "accepted", offer->accepted, "gold", amount_of(offer->gold),
                     "items", items);
}

static json_t *trade_fields(const struct wr_trade *trade)
{
    static const char *const states[] = {
        [WR_TRADE_INVITED] = "invited", [WR_TRADE_OPEN] = "open", [WR_TRADE_ENDED] = "ended"};
    json_t *fields =
        json_pack("{ss so}", "state", states[trade->state], "partner", id_of(trade->partner));
    if (trade->state != WR_TRADE_OPEN) return fields;
    return describe_join(fields, json_pack("{so so so}", "revision", json_integer(trade->revision),
                                           "mine", offer_fields(&trade->mine), "theirs",
                                           offer_fields(&trade->theirs)));
}

static json_t *menu_fields(const struct wr_menu *menu)
{
    json_t *choices = json_array();
    for (size_t i = 0; i < menu->choice_count; i++)
        json_array_append_new(choices, json_string(menu->choices[i]));
    return json_pack("{si so ss so}", "id", menu->id, "speaker", id_of(menu->speaker), "text",
                     menu->text, "choices", choices);
}

static json_t *server_fields(const struct wr_server *server)
{
    static const char *const names[] = {"login", "register", "ticket", "guest"};
    json_t *methods = json_array();
    for (size_t bit = 0; bit < COUNT_OF(names); bit++)
        if (server->methods >> bit & 1) json_array_append_new(methods, json_string(names[bit]));
    return json_pack("{ss si si so}", "world", server->world, "version", server->version, "tick_hz",
                     server->tick_hz, "methods", methods);
}

static json_t *character_fields(const struct wr_character *character)
{
    return json_pack("{so ss si ss}", "id", id_of(character->id), "name", character->name, "level",
                     character->level, "map", character->map);
}

static json_t *check_fields(const struct wr_event *e)
{
    return json_pack("{so so so so so so so}", "tick", json_integer(e->check.tick), "entities",
                     json_integer(e->check.entities), "positions", json_integer(e->check.positions),
                     "differences", json_integer(e->check.differences), "missing",
                     json_integer(e->check.missing), "extra", json_integer(e->check.extra),
                     "misplaced", json_integer(e->check.misplaced));
}

static json_t *kind_field(unsigned kind)
{
    return json_pack("{ss}", "kind", kind == WR_PARTY ? "party" : "guild");
}

static json_t *member_fields(const struct wr_member *member)
{
    return json_pack("{so ss ss sb}", "id", id_of(member->id), "name", member->name, "rank",
                     wr_rank_name(member->rank), "online", member->online);
}

json_t *describe_band(const struct wr_band *band)
{
    json_t *fields = kind_field(band->kind), *members = json_array();
    for (size_t i = 0; i < band->member_count; i++)
        json_array_append_new(members, member_fields(&band->members[i]));
    if (band->id) json_object_set_new(fields, "id", id_of(band->id));
    if (band->name[0]) json_object_set_new(fields, "name", json_string(band->name));
    json_object_set_new(fields, "members", members);
    return fields;
}

static json_t *invitation_fields(const struct wr_event *e)
{
    json_t *fields = kind_field(e->invitation.kind);
    json_object_set_new(fields, "name", json_string(e->invitation.character_name));
    if (e->invitation.band_name[0])
        json_object_set_new(fields, "guild", json_string(e->invitation.band_name));
    return fields;
}

static json_t *play_fields(const struct wr_event *e)
{
    switch (e->type) {
    case WR_EVENT_PORTAL: return describe_portal(e->portal);
    case WR_EVENT_DOOR: return describe_door(e->door);
    case WR_EVENT_REGION: return json_pack("{ss}", "name", e->region);
    case WR_EVENT_LIGHT:
        return json_pack("{si si so}", "level", e->light->level, "minute", e->light->minute,
                         "minute_ms", json_integer(e->light->minute_ms));
    case WR_EVENT_PROGRESS: return progress_fields(e->progress);
    case WR_EVENT_ITEM:
    case WR_EVENT_ITEM_GONE: return describe_item(e->item);
    case WR_EVENT_GOLD:
        return json_pack("{so ss}", "amount", amount_of(e->gold->amount), "container",
                         e->gold->container);
    case WR_EVENT_BANK: return json_pack("{sb si}", "open", e->bank->open, "slots", e->bank->slots);
    case WR_EVENT_EMOTED:
        return json_pack("{so si}", "id", id_of(e->emoted.entity), "emote", e->emoted.emote);
    case WR_EVENT_CASTING:
        return json_pack("{so so ss so}", "caster", id_of(e->casting.caster), "target",
                         id_of(e->casting.target), "spell", e->casting.spell, "ticks",
                         json_integer(e->casting.ticks));
    case WR_EVENT_CAST_ENDED:
        return json_pack("{so so}", "caster", id_of(e->cast_ended.caster), "flight_ticks",
                         json_integer(e->cast_ended.flight_ticks));
    case WR_EVENT_HIT:
        return json_pack("{so so ss si so}", "source", id_of(e->hit.source), "target",
                         id_of(e->hit.target), "spell", e->hit.spell, "change", e->hit.change,
                         "health", json_integer(e->hit.health));
    case WR_EVENT_TRADE: return trade_fields(e->trade);
    case WR_EVENT_MENU: return menu_fields(e->menu);
    case WR_EVENT_CHAT:
        return json_pack("{ss ss ss}", "channel", wr_channel_name(e->chat.channel), "name",
                         e->chat.name, "text", e->chat.text);
    case WR_EVENT_BAND: return describe_band(e->band);
    case WR_EVENT_MEMBER:
        return describe_join(kind_field(e->member.band->kind), member_fields(e->member.member));
    case WR_EVENT_INVITED:
    case WR_EVENT_DECLINED: return invitation_fields(e);
    case WR_EVENT_NOTICE: return json_pack("{ss}", "text", e->notice);
    case WR_EVENT_GAME:
        return json_pack("{ss so}", "kind", e->game.kind, "data",
                         data_of(e->game.bytes, e->game.size));
    default: return json_object();
    }
}

json_t *describe_event(const struct wr_event *e)
{
    switch (e->type) {
    case WR_EVENT_WELCOME: return server_fields(e->server);
    case WR_EVENT_CLOSED:
        return json_pack("{ss ss}", "reason", wr_close_reason_name(e->closed.reason), "detail",
                         e->closed.detail);
    case WR_EVENT_PONG:
        return json_pack("{so so}", "round_trip_us", json_integer(e->pong.round_trip_us), "tick",
                         json_integer(e->pong.tick));
    case WR_EVENT_QUEUED: return json_pack("{so}", "place", json_integer(e->place));
    case WR_EVENT_HANDOFF:
        return json_pack("{ss so}", "host", e->handoff->host, "port",
                         json_integer(e->handoff->port));
    case WR_EVENT_LOGGED_IN: return json_pack("{so}", "account", id_of(e->logged_in.account));
    case WR_EVENT_CHARACTER:
    case WR_EVENT_CREATED:
    case WR_EVENT_SELECTED: return character_fields(e->character);
    case WR_EVENT_TRANSITION:
        return describe_join(
            describe_map(e->map, e->map->arrival),
            json_pack("{ss ss}", "title", e->map->title, "description", e->map->description));
    case WR_EVENT_VIEW_CHECKED: return check_fields(e);
    case WR_EVENT_SPAWN:
    case WR_EVENT_CHANGE: return describe_entity(e->update.entity, e->update.tick);
    case WR_EVENT_DESPAWN: return identity_fields(e->update.entity);
    case WR_EVENT_VITALS:
        return describe_join(identity_fields(e->update.entity), vitals_fields(e->update.entity));
    case WR_EVENT_FIELD:
        return json_pack("{so so so}", "id", id_of(e->field.entity->id), "number",
                         json_integer(e->field.number), "value",
                         data_of(e->field.value, e->field.size));
    default: return play_fields(e);
    }
}
