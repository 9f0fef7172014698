/* The output of `worldring client`: one line an event, as JSON or as `event key=value ...`. */
#pragma once

#include <jansson.h>
#include <worldring/client.h>

struct printer {
    bool json;
    bool quiet; /* Leaves out spawn, change and despawn. */
};

/* Takes ownership of `fields`, an object. */
void print_line(const struct printer *printer, const char *event, json_t *fields);

void print_event(const struct printer *printer, const struct wr_event *event);

/* Each returns a new object. Positions are in tiles. */
json_t *print_entity_fields(const struct wr_entity *entity, uint32_t tick);
json_t *print_map_fields(const struct wr_map *map, struct wr_position at);
json_t *print_portal_fields(const struct wr_portal *portal);
json_t *print_item_fields(const struct wr_item *item);
