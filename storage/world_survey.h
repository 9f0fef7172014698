/* One Tiled map, read as a world would read it, but with nothing to check its labels against. */
#pragma once

#include "storage/world_map_parts.h"

struct survey {
    struct map map;                    /* Its terrain, doors and regions. */
    ARRAY(struct destination) portals; /* In file order. */
    uint32_t spawn_count;
    struct map_source source;
};

/* Reads the names that the world in `folder` has for the map at `path`. They borrow from the
 * result, which is for json_decref(). */
json_t *survey_read_names(struct tiled_settings *settings, const char *folder, const char *path,
                          struct problems *problems);

/* False after reporting problems. Either way the caller frees it. */
bool survey_read(struct survey *survey, const char *path, const struct tiled_settings *settings,
                 struct problems *problems);

void survey_free(struct survey *survey);

/* How many of its own tiles are walls. */
uint64_t survey_count_blocked(const struct survey *survey);
