#include "tests/sim/behaviour.h"

enum { STEPS_MAX = 50, TRIES_MAX = 8, STEER_STEPS = 4 };

/* One that seldom applies is heavy, so that it is taken up when it does. */
static const struct behaviour behaviours[] = {
    {travel_wander, 6},   {travel_roam, 2},      {travel_portal, 4},    {travel_reset, 1},
    {travel_emote, 1},    {travel_quit, 1},      {combat_hunt, 8},      {combat_cast, 4},
    {combat_revive, 60},  {goods_drop, 6},       {goods_pick_up, 10},   {goods_split, 4},
    {goods_merge, 6},     {goods_equip, 5},      {goods_use, 3},        {goods_bank, 40},
    {goods_fumble, 2},    {dealings_visit, 8},   {dealings_choose, 60}, {dealings_message, 16},
    {dealings_invite, 5}, {dealings_trade, 100}, {company_chat, 24},    {company_found, 2},
    {company_invite, 16}, {company_answer, 100}, {company_leave, 1},    {company_rule, 4},
    {company_delve, 8},   {borders_gather, 10},  {borders_pace, 24},    {borders_cross, 8},
};

static uint32_t weights[COUNT_OF(behaviours)], total_weight;

void behaviours_choose(void)
{
    static const uint32_t factors[] = {0, 1, 2, 2, 2, 2, 2, 4, 8};
    for (size_t i = 0; i < COUNT_OF(behaviours); i++) {
        weights[i] = behaviours[i].weight * factors[draw(COUNT_OF(factors))];
        total_weight += weights[i];
    }
}

static const struct behaviour *draw_behaviour(void)
{
    size_t index = 0;
    for (uint32_t left = draw(total_weight); index + 1 < COUNT_OF(behaviours); index++) {
        if (left < weights[index]) break;
        left -= weights[index];
    }
    return &behaviours[index];
}

void behaviours_step(struct client *client)
{
    for (int tries = 0; tries < TRIES_MAX; tries++) {
        if (!client->behaviour) {
            client->behaviour = draw_behaviour();
            client->target = client->steps = 0;
        }
        enum progress progress = client->behaviour->step(client);
        if (progress != GOES_ON || ++client->steps == STEPS_MAX) client->behaviour = NULL;

        /* Sometimes it goes straight on, so that its actions race each other. */
        if (progress == GOES_ON || client->leaving || !client_self(client)) return;
        if (progress == DONE && !one_in(3)) return;
    }
}

const struct wr_entity *behaviour_pick(const struct client *client,
                                       bool (*suits)(const struct wr_entity *entity))
{
    const struct wr_entity *self = client_self(client), *best = NULL;
    struct position here = client_locate(client, self);
    uint64_t least = UINT64_MAX, blur = draw_scale(64 * TILE_UNITS);
    uint32_t cursor = 0;
    for (const struct wr_entity *entity; (entity = wr_view_next(client->sdk, &cursor));) {
        if (entity == self || !suits(entity)) continue;
        uint64_t squared = position_distance_squared(here, client_locate(client, entity));
        uint64_t score = (squared + blur * blur) / TILE_UNITS * (1 + draw(64));
        if (score >= least) continue;
        least = score;
        best = entity;
    }
    return best;
}

const struct wr_entity *behaviour_target(struct client *client,
                                         bool (*suits)(const struct wr_entity *entity))
{
    const struct wr_entity *entity = client->steps == 0 ? behaviour_pick(client, suits)
                                                        : wr_view_find(client->sdk, client->target);
    if (!entity || !suits(entity)) return NULL;
    client->target = entity->id;
    return entity;
}

bool behaviour_approach(struct client *client, struct position goal, int32_t range_units)
{
    /* No frame comes while all goes as reckoned, so the last one's tick may be long past. */
    uint32_t tick = wr_client_time(client->sdk, client_now_us(client)).tick;
    struct wr_position at = wr_entity_position(client_self(client), tick);
    if (position_within((struct position){at.x, at.y, goal.z}, goal, range_units)) return true;
    if (client->steps % STEER_STEPS == 0) STEER(client, wr_go_to, goal.x, goal.y);
    return false;
}

bool behaviour_reach(struct client *client, const struct wr_entity *entity)
{
    return behaviour_approach(client, client_locate(client, entity),
                              sim.world->reach_units * 3 / 4);
}

const struct wr_item *behaviour_item(const struct client *client, const char *container)
{
    size_t count;
    const struct wr_item *items = wr_client_items(client->sdk, &count);
    for (size_t i = 0, first = draw(count); i < count; i++) {
        const struct wr_item *item = &items[(first + i) % count];
        if (!container || strcmp(item->container, container) == 0) return item;
    }
    return NULL;
}
