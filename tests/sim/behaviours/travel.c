/* Walking, portals, and leaving. */
#include "tests/sim/behaviour.h"

enum { ROAM_TILES = 80 };

enum progress travel_wander(struct client *client)
{
    if (one_in(4))
        STEER(client, wr_stop);
    else
        STEER(client, wr_walk, (uint8_t)draw(256));
    return DONE;
}

/* The goal may be in a wall, or off the map. */
enum progress travel_roam(struct client *client)
{
    if (client->steps > 0) return one_in(10) ? DONE : GOES_ON;
    struct position goal = bot_position(client->bot);
    goal.x += (int32_t)draw(2 * ROAM_TILES * TILE_UNITS) - ROAM_TILES * TILE_UNITS;
    goal.y += (int32_t)draw(2 * ROAM_TILES * TILE_UNITS) - ROAM_TILES * TILE_UNITS;
    STEER(client, wr_go_to, goal.x, goal.y);
    return GOES_ON;
}

enum progress travel_through(struct client *client, const struct wr_portal *portal)
{
    struct position at = {portal->at.x, portal->at.y, portal->at.z};
    bool within = portal->right - portal->left > 3 && portal->bottom - portal->top > 3;
    int32_t range_units = within ? (int32_t)portal->radius * 3 / 4 : TILE_UNITS / 2;
    if (!behaviour_approach(client, at, range_units) && !one_in(30)) return GOES_ON;
    TRACE("client %u: asks for \"%s\"", client->number, portal->map);
    client->at_portal = wr_enter_map(client->sdk, portal->map) >= 0;
    return DONE;
}

enum progress travel_portal(struct client *client)
{
    size_t count;
    const struct wr_portal *portals = wr_client_portals(client->sdk, &count);
    if (count == 0 || client->target >= count) return CANNOT;
    if (client->steps == 0) client->target = draw(count);
    return travel_through(client, &portals[client->target]);
}

enum progress travel_reset(struct client *client)
{
    for (uint32_t i = 0, first = draw(sim.world->map_count); i < sim.world->map_count; i++) {
        const struct map *map = &sim.world->maps[(first + i) % sim.world->map_count];
        if (!map->group->resettable) continue;
        ACT(client, dungeon_resets, wr_reset_map, map->label);
        return DONE;
    }
    return CANNOT;
}

enum progress travel_emote(struct client *client)
{
    if (one_in(2))
        wr_emote(client->sdk, (uint16_t)draw(8));
    else
        wr_ping(client->sdk, client_now_us(client));
    return DONE;
}

enum progress travel_quit(struct client *client)
{
    if (!one_in(2)) return CANNOT;
    TRACE("client %u: leaves", client->number);
    client_leave(client, 0);
    return DONE;
}
