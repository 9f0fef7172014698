/* What scripts ask of an entity that another zone owns. */
#include "core/script/api.h"

void scripts_obey(struct realm *realm, struct instance *instance, struct entity *entity,
                  struct span order)
{
    /* No script gives orders yet. */
    (void)realm, (void)instance, (void)entity, (void)order;
}
