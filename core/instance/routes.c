#include "core/instance/routes.h"

#include "core/base/tick.h"
#include "core/instance/instance.h"
#include "core/state.h"

enum { QUICK_NODES = 1024, SLOW_SHARE_DIVISOR = 4 };

static void lane_init(struct lane *lane, uint32_t nodes_max)
{
    lane->navigator = navigator_of_tiles(nodes_max);
    list_init(&lane->queue);
}

void routes_init(struct routes *routes, const struct settings *settings)
{
    lane_init(&routes->quick, MIN(QUICK_NODES, settings->path_nodes));
    lane_init(&routes->slow, settings->path_nodes);
    routes->pool = POOL_OF(struct route);
    routes->budget = settings->path_nodes_per_tick;
}

void routes_free(struct routes *routes)
{
    routes->quick.navigator->free(routes->quick.navigator);
    routes->slow.navigator->free(routes->slow.navigator);
    pool_free(&routes->pool);
}

void routes_drop(struct realm *realm, struct unit *unit)
{
    struct routes *routes = &realm->routes;
    struct walker *walker = &unit->walker;
    if (walker->route) pool_give(&routes->pool, walker->route);
    walker->route = NULL;
    if (!list_linked(&walker->in_queue)) return;
    list_remove(&walker->in_queue);
    if (routes->quick.searcher == unit) routes->quick.searcher = NULL;
    if (routes->slow.searcher == unit) routes->slow.searcher = NULL;
}

void routes_ask(struct realm *realm, struct unit *unit)
{
    routes_drop(realm, unit);
    list_append(&realm->routes.quick.queue, &unit->walker.in_queue);
    realm->stats.paths++;
}

void routes_resume(struct realm *realm, struct unit *unit, const struct route *route)
{
    unit->walker.route = pool_take(&realm->routes.pool);
    *unit->walker.route = *route;
}

static void hand_over(struct realm *realm, struct lane *lane, struct unit *unit,
                      const struct route *route)
{
    struct routes *routes = &realm->routes;
    struct walker *walker = &unit->walker;
    routes_drop(realm, unit);
    if (route->end == ROUTE_NEAREST && lane == &routes->quick &&
        unit->entity.kind == ENTITY_PLAYER) {
        list_append(&routes->slow.queue, &walker->in_queue);
        return;
    }
    realm->stats.paths_short += route->end == ROUTE_NEAREST;
    realm->stats.paths_cut += route->cut;
    if (route->count == 0) {
        walker->intent.kind = INTENT_STAND;
        return;
    }
    routes_resume(realm, unit, route);
    walker->point = 0;
    walker->aimed = false;
}

/* Returns what is left of the budget. */
static uint32_t run_lane(struct realm *realm, struct lane *lane, uint32_t budget)
{
    struct navigator *navigator = lane->navigator;
    while (budget > 0 && !list_empty(&lane->queue)) {
        struct unit *unit = CONTAINER_OF(lane->queue.next, struct unit, walker.in_queue);
        if (lane->searcher != unit)
            navigator->begin(navigator, &unit->instance->terrain, unit->entity.at,
                             unit->walker.intent.goal);
        lane->searcher = unit;
        struct route route;
        if (!navigator->advance(navigator, &budget, &route)) break;
        hand_over(realm, lane, unit, &route);
    }
    return budget;
}

void routes_search(struct realm *realm)
{
    struct routes *routes = &realm->routes;
    if (list_empty(&routes->quick.queue) && list_empty(&routes->slow.queue)) return;
    uint64_t tick = tick_at(realm->now.ms, realm->settings->tick_hz);
    if (tick != routes->tick) routes->budget = realm->settings->path_nodes_per_tick;
    routes->tick = tick;

    /* The slow lane is sure of a share, and leaves some for the quick searches of later steps. */
    uint32_t share = realm->settings->path_nodes_per_tick / SLOW_SHARE_DIVISOR;
    uint32_t set_aside = list_empty(&routes->slow.queue) || routes->budget <= share ? 0 : share;
    uint32_t left = run_lane(realm, &routes->quick, routes->budget - set_aside) + set_aside;
    uint32_t spared = MIN(share, left - set_aside);
    routes->budget = run_lane(realm, &routes->slow, left - spared) + spared;
    realm->stats.path_waits +=
        !list_empty(&routes->quick.queue) || !list_empty(&routes->slow.queue);
}
