/* A shard's instances, in figures. */
#pragma once

#include "core/realm.h"

/* A floor or a zone is an instance of its own, with its copy's id. */
struct instance_survey {
    uint64_t id;
    const struct map *map;
    int32_t zone;       /* -1 on a map that is whole. */
    struct rect bounds; /* The map's, in sectors. */
    uint32_t sectors, counts[ENTITY_KINDS];
};

/* Walks every sector. On a cut map each counts in its home zone, with all that is in it. */
void survey_instances(const struct realm *realm,
                      void (*visit)(void *context, const struct instance_survey *instance),
                      void *context);
