/* What `worldring client` says of each thing. Each returns a new object. Positions are in tiles. */
#pragma once

#include <jansson.h>
#include <worldring/client.h>

/* All but its result. An answer that is a refusal has nothing to describe, and must not come here.
 */
json_t *describe_event(const struct wr_event *e);

json_t *describe_entity(const struct wr_entity *entity, uint32_t tick);
json_t *describe_map(const struct wr_map *map, struct wr_position at);
json_t *describe_portal(const struct wr_portal *portal);
json_t *describe_door(const struct wr_door *door);
json_t *describe_item(const struct wr_item *item);
json_t *describe_band(const struct wr_band *band);
json_t *describe_status(const struct wr_client *client);

/* Returns `fields` with `more` moved to its end. */
json_t *describe_join(json_t *fields, json_t *more);
