/* What clients do in the world. behaviour.c has the table, and behaviours/ the steps. */
#pragma once

#include "tests/sim/client.h"

enum progress {
    CANNOT, /* Nothing was sent, so another behaviour may have the turn. */
    DONE,
    GOES_ON,
};

/* One turn of a client that sees itself. */
typedef enum progress behaviour_step(struct client *client);

struct behaviour {
    behaviour_step *step;
    uint32_t weight;
};

/* Each seed favours some and drops others. */
void behaviours_choose(void);
void behaviours_step(struct client *client);

/* Any entity in view that suits, other than itself, and more likely a near one. NULL if none. */
const struct wr_entity *behaviour_pick(const struct client *client,
                                       bool (*suits)(const struct wr_entity *entity));

/* The entity that is the client's target. In the first step it picks one. */
const struct wr_entity *behaviour_target(struct client *client,
                                         bool (*suits)(const struct wr_entity *entity));

/* Whether it is that near. If not, it heads there. */
bool behaviour_approach(struct client *client, struct position goal, int32_t range_units);
bool behaviour_reach(struct client *client, const struct wr_entity *entity);

/* Any of its items in a container, or with NULL in any. NULL if there is none. */
const struct wr_item *behaviour_item(const struct client *client, const char *container);

/* behaviours/travel.c */
behaviour_step travel_wander, travel_roam, travel_portal, travel_reset, travel_emote, travel_quit;
enum progress travel_through(struct client *client, const struct wr_portal *portal);

/* behaviours/borders.c */
behaviour_step borders_gather, borders_pace, borders_cross;

/* behaviours/combat.c */
behaviour_step combat_hunt, combat_cast, combat_revive;

/* behaviours/goods.c */
behaviour_step goods_drop, goods_pick_up, goods_split, goods_merge, goods_equip, goods_use,
    goods_bank, goods_fumble;

/* behaviours/dealings.c */
behaviour_step dealings_visit, dealings_choose, dealings_message, dealings_invite, dealings_trade;

/* behaviours/company.c */
behaviour_step company_chat, company_found, company_invite, company_answer, company_leave,
    company_rule, company_delve;
