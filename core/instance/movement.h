/* Carries out an intent, one tick at a time. */
#pragma once

#include "core/instance/instance.h"

/* Moves the entity one tick's walk at most, and returns whether it changed sector. The intent
 * becomes INTENT_STAND on arrival and at a wall. */
bool movement_step(struct instance *instance, struct entity *entity, struct intent *intent,
                   bool intent_new);
