#include "core/instance/movement.h"

static void steer(struct instance *instance, struct entity *entity, uint8_t heading, uint16_t speed)
{
    if (entity->heading == heading && entity->speed == speed) return;
    entity->heading = heading;
    entity->speed = speed;
    entity->velocity = motion_velocity(heading, speed);
    view_touch(&instance->view, entity);
}

static void halt(struct instance *instance, struct entity *entity, struct intent *intent)
{
    intent->kind = INTENT_STAND;
    steer(instance, entity, entity->heading, 0);
}

/* The best heading flickers between two neighbours on the way, and each change would cost every
 * viewer a record. So a walker turns only when it is two off. */
static uint8_t heading_to_goal(const struct entity *entity, struct position goal, bool intent_new)
{
    uint8_t best = motion_heading(entity->at, goal);
    bool close_enough = (uint8_t)(best - entity->heading + 1) <= 2;
    return close_enough && !intent_new ? entity->heading : best;
}

static bool stride(struct instance *instance, struct entity *entity, struct intent *intent,
                   struct position to)
{
    if (position_equal(entity->at, to) ||
        !terrain_passable(&instance->map->terrain, entity->at, to)) {
        halt(instance, entity, intent);
        return false;
    }
    if (!grid_move(&instance->grid, entity, to)) return false;
    view_touch(&instance->view, entity);
    return true;
}

bool movement_step(struct instance *instance, struct entity *entity, struct intent *intent,
                   bool intent_new)
{
    uint16_t speed = instance->walk_speed;
    switch (intent->kind) {
    case INTENT_STAND: halt(instance, entity, intent); return false;
    case INTENT_WALK: steer(instance, entity, intent->heading, speed); break;
    case INTENT_GO_TO:
        intent->goal.z = entity->at.z;
        if (position_within(entity->at, intent->goal, speed)) {
            halt(instance, entity, intent);
            view_touch(&instance->view, entity);
            return stride(instance, entity, intent, intent->goal);
        }
        steer(instance, entity, heading_to_goal(entity, intent->goal, intent_new), speed);
        break;
    }
    return stride(instance, entity, intent, motion_reckon(entity->at, entity->velocity, 1));
}
