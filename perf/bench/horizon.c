#include "perf/bench/horizon.h"

static struct horizon_sector *place_of(struct horizon *horizon, struct cell cell)
{
    return &horizon->sectors[cell.y & (HORIZON_SIDE - 1)][cell.x & (HORIZON_SIDE - 1)];
}

static void end_wait(struct horizon_sector *sector, struct window window, struct histogram *load_us)
{
    if (sector->waiting && window_contains(window, sector->since_us))
        histogram_add(load_us, wr_now_us() - sector->since_us);
    sector->waiting = false;
}

void horizon_see_item(struct horizon *horizon, const struct wr_entity *item)
{
    struct position at = {item->origin.x, item->origin.y, 0};
    place_of(horizon, position_sector(at))->stocked = true;
}

static struct rect view_of(const struct wr_client *client, const struct wr_entity *self)
{
    const struct wr_map *map = wr_client_map(client);
    struct wr_position at = wr_entity_position(self, wr_view_tick(client));
    struct cell centre = position_sector((struct position){at.x, at.y, 0});
    return rect_clip(rect_around(centre, map->view_radius),
                     rect_sectors((struct rect){map->left, map->top, map->right, map->bottom}));
}

void horizon_update(struct horizon *horizon, const struct wr_client *client, struct window window,
                    struct histogram *load_us)
{
    const struct wr_entity *self = wr_view_self(client);
    if (!self) return;
    struct rect view = view_of(client, self);
    RECT_EACH (cell, horizon->view)
        if (!rect_contains(view, cell)) end_wait(place_of(horizon, cell), window, load_us);
    RECT_EACH (cell, view) {
        struct horizon_sector *sector = place_of(horizon, cell);
        if (!rect_contains(horizon->view, cell)) {
            sector->since_us = wr_now_us();
            sector->waiting = true;
        }
        if (sector->stocked) end_wait(sector, window, load_us);
        sector->stocked = false;
    }
    horizon->view = view;
}

void horizon_time_awaited(struct horizon *horizon, struct window window, struct histogram *load_us)
{
    RECT_EACH (cell, horizon->view) end_wait(place_of(horizon, cell), window, load_us);
}
