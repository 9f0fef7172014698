#include "perf/bench/vanishing.h"

#include "perf/bench/observer.h"
#include "perf/bench/swarm.h"

/* Over a second's walk, and so many times what a border delays. */
enum { MARGIN_UNITS = 12 * TILE_UNITS };

static bool has_stayed(const struct bot *bot, uint32_t tick)
{
    return wr_client_state(bot->link.client) == WR_STATE_WORLD && !bot->leaving && !bot->stalls &&
           bot->churn == CHURN_NONE && !bot->journey.begun && bot->landed &&
           (int32_t)(tick - bot->landed_tick) > 0;
}

static bool is_well_inside(struct rect view, struct position at)
{
    struct position low = {at.x - MARGIN_UNITS, at.y - MARGIN_UNITS, 0};
    struct position high = {at.x + MARGIN_UNITS, at.y + MARGIN_UNITS, 0};
    return rect_contains(view, position_sector(low)) && rect_contains(view, position_sector(high));
}

/* Two reckonings must agree. The viewer's is stale after a pause or under a budget, and the other
 * bot's own drifts. */
bool vanishing_is_false(const struct bot *viewer, const struct bot *other,
                        const struct wr_entity *entity)
{
    const struct wr_client *client = viewer->link.client;
    uint32_t tick = wr_view_tick(client);
    if (!options_cross_checked(viewer->swarm->options) || !has_stayed(viewer, tick) ||
        !has_stayed(other, tick))
        return false;
    const struct wr_map *map = wr_client_map(client);
    const struct wr_entity *self = wr_view_self(client);
    if (!self) return other == viewer;

    struct rect view = rect_around(position_sector(observer_reckon(self, tick)), map->view_radius);
    return wr_client_map(other->link.client)->instance == map->instance &&
           is_well_inside(view, observer_reckon(entity, tick)) &&
           is_well_inside(view, walker_position(&other->walker, tick));
}
