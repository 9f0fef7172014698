#include "app/client_print.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/check.h"

/* Jansson leaves these raw, but a terminal acts on them: DEL, the C1 controls, and Unicode's line
 * separators and changes of direction. Returns the size of the one at `text`, or 0. */
static size_t control_at(const unsigned char *text, unsigned *point)
{
    if (text[0] == 0x7f) {
        *point = text[0];
        return 1;
    }
    if (text[0] == 0xc2 && text[1] < 0xa0) {
        *point = text[1];
        return 2;
    }
    if (text[0] != 0xe2) return 0;
    *point = 0x2000U | (text[1] & 0x3fU) << 6 | (text[2] & 0x3fU);
    return (*point >= 0x2028 && *point <= 0x202e) || (*point >= 0x2066 && *point <= 0x2069) ? 3 : 0;
}

static void put_json(const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    CHECK(text);
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        unsigned point;
        size_t size = control_at(at, &point);
        if (size > 0)
            printf("\\u%04X", point);
        else
            putchar(*at);
        at += MAX(size, 1);
    }
    free(text);
}

static bool is_word(const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,";
    return text && *text && text[strspn(text, plain)] == '\0';
}

static void put_pairs(json_t *fields)
{
    for (void *at = json_object_iter(fields); at; at = json_object_iter_next(fields, at)) {
        const json_t *value = json_object_iter_value(at);
        printf(" %s=", json_object_iter_key(at));
        if (json_is_real(value))
            printf("%.2f", json_real_value(value));
        else if (is_word(json_string_value(value)))
            fputs(json_string_value(value), stdout);
        else
            put_json(value);
    }
}

/* Returns `fields` with `more` moved to its end. */
static json_t *join(json_t *fields, json_t *more)
{
    CHECK(json_object_update(fields, more) == 0);
    json_decref(more);
    return fields;
}

void print_line(const struct printer *printer, const char *event, json_t *fields)
{
    if (printer->json) {
        fields = join(json_pack("{ss}", "event", event), fields);
        put_json(fields);
    } else {
        fputs(event, stdout);
        put_pairs(fields);
    }
    putchar('\n');
    fflush(stdout);
    json_decref(fields);
}

/* A string, because many readers of JSON keep only 53 bits of a number. */
static json_t *id_of(uint64_t id)
{
    return json_sprintf("%" PRIu64, id);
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

json_t *print_entity_fields(const struct wr_entity *entity, uint32_t tick)
{
    return join(join(identity_fields(entity), position_fields(wr_entity_position(entity, tick))),
                json_pack("{si si so}", "heading", entity->heading, "speed", entity->speed, "tick",
                          json_integer(tick)));
}

json_t *print_map_fields(const struct wr_map *map, struct wr_position at)
{
    static const char *const kinds[] = {
        [WR_MAP_TOWN] = "town", [WR_MAP_PRIVATE] = "private", [WR_MAP_OPEN] = "open"};
    return join(json_pack("{ss ss so}", "map", map->name, "kind",
                          map->kind < COUNT_OF(kinds) ? kinds[map->kind] : "unknown", "instance",
                          id_of(map->instance)),
                position_fields(at));
}

json_t *print_portal_fields(const struct wr_portal *portal)
{
    return join(join(json_pack("{ss}", "map", portal->map), position_fields(portal->at)),
                json_pack("{sf}", "radius", tiles(portal->radius)));
}

json_t *print_item_fields(const struct wr_item *item)
{
    return json_pack("{so ss so ss}", "id", id_of(item->id), "type", item->type, "count",
                     json_integer(item->count), "container", item->container);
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
    return json_pack("{so so so so so so}", "tick", json_integer(e->check.tick), "entities",
                     json_integer(e->check.entities), "differences",
                     json_integer(e->check.differences), "missing", json_integer(e->check.missing),
                     "extra", json_integer(e->check.extra), "misplaced",
                     json_integer(e->check.misplaced));
}

/* All but the result, which must be ok. */
static json_t *event_fields(const struct wr_event *e)
{
    switch (e->type) {
    case WR_EVENT_WELCOME: return server_fields(e->server);
    case WR_EVENT_CLOSED:
        return json_pack("{ss ss}", "reason", wr_close_reason_name(e->closed.reason), "detail",
                         e->closed.detail);
    case WR_EVENT_PONG:
        return json_pack("{so so}", "round_trip_us", json_integer(e->pong.round_trip_us), "tick",
                         json_integer(e->pong.tick));
    case WR_EVENT_LOGGED_IN: return json_pack("{so}", "account", id_of(e->logged_in.account));
    case WR_EVENT_CHARACTER:
    case WR_EVENT_CREATED:
    case WR_EVENT_SELECTED: return character_fields(e->character);
    case WR_EVENT_TRANSITION:
        return join(
            print_map_fields(e->map, e->map->arrival),
            json_pack("{ss ss}", "title", e->map->title, "description", e->map->description));
    case WR_EVENT_PORTAL: return print_portal_fields(e->portal);
    case WR_EVENT_ITEM:
    case WR_EVENT_ITEM_GONE: return print_item_fields(e->item);
    case WR_EVENT_EMOTED:
        return json_pack("{so si}", "id", id_of(e->emoted.entity), "emote", e->emoted.emote);
    case WR_EVENT_VIEW_CHECKED: return check_fields(e);
    case WR_EVENT_SPAWN:
    case WR_EVENT_CHANGE: return print_entity_fields(e->update.entity, e->update.tick);
    case WR_EVENT_DESPAWN: return identity_fields(e->update.entity);
    default: return json_object();
    }
}

/* Events that are not listed are not printed. */
static const struct {
    const char *name;
    enum { PLAIN, ANSWER, NOISE } sort;
} events[] = {
    [WR_EVENT_WELCOME] = {"welcome", PLAIN},
    [WR_EVENT_CLOSED] = {"closed", PLAIN},
    [WR_EVENT_PONG] = {"pong", PLAIN},
    [WR_EVENT_LOGGED_IN] = {"logged_in", ANSWER},
    [WR_EVENT_CHARACTER] = {"character", PLAIN},
    [WR_EVENT_LISTED] = {"listed", ANSWER},
    [WR_EVENT_CREATED] = {"created", ANSWER},
    [WR_EVENT_SELECTED] = {"selected", ANSWER},
    [WR_EVENT_TRANSITION] = {"transition", ANSWER},
    [WR_EVENT_PORTAL] = {"portal", PLAIN},
    [WR_EVENT_ITEM] = {"item", PLAIN},
    [WR_EVENT_ITEM_GONE] = {"item_gone", PLAIN},
    [WR_EVENT_OUTCOME] = {"outcome", ANSWER},
    [WR_EVENT_EMOTED] = {"emoted", PLAIN},
    [WR_EVENT_VIEW_CHECKED] = {"view_checked", PLAIN},
    [WR_EVENT_SPAWN] = {"spawn", NOISE},
    [WR_EVENT_CHANGE] = {"change", NOISE},
    [WR_EVENT_DESPAWN] = {"despawn", NOISE},
};

void print_event(const struct printer *printer, const struct wr_event *event)
{
    if (event->type >= COUNT_OF(events) || !events[event->type].name) return;
    if (printer->quiet && events[event->type].sort == NOISE) return;

    json_t *fields = event->result == WR_OK ? event_fields(event) : json_object();
    if (events[event->type].sort == ANSWER)
        fields = join(json_pack("{ss}", "result", wr_result_name(event->result)), fields);
    print_line(printer, events[event->type].name, fields);
}
