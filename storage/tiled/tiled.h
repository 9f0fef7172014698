/* Reads what the server needs from a map that was drawn in Tiled. docs/maps.md has the rules. */
#pragma once

#include "core/world/terrain.h"
#include "storage/tiled/census.h"
#include "storage/tiled/files.h"
#include "storage/tiled/settings.h"

/* Each is for one map, together with its tilesets and templates. */
enum {
    TILED_BYTES_MAX = 64 << 20,
    TILED_FILES_MAX = 4096,
    TILED_VALUES_MAX = 1 << 22,       /* Elements and attributes, or their like in JSON. */
    TILED_LISTED_TILES_MAX = 1 << 24, /* As JSON numbers, each of which costs an allocation. */
    TILED_NESTING_MAX = 128,          /* Of groups. */
    TILED_LAYERS_MAX = 4096,
    TILED_LAYER_TILES_MAX = 1 << 26,
    TILED_TILES_MAX = 1 << 27,
    TILED_OBJECTS_MAX = 1 << 18,
    TILED_POINTS_MAX = 4096,         /* Of one polygon. */
    TILED_SHAPE_STEPS_MAX = 1 << 24, /* To turn every object into tiles. */
    TILED_PATCHES_MAX = 1 << 16,
};

struct tiled_object {
    enum tiled_role role; /* Never TILED_COLLISION: those are in the terrain. */
    char *place;          /* Its file, line, id and name, to begin a message with. */
    json_t *values;       /* Its "name", and its properties by tiled_properties[]. All are text. */
    struct rect tiles;    /* Around it. Not empty, and within TILES_LIMIT, but maybe off the map. */
    uint32_t first_patch, patch_count; /* A region's exact tiles. */
};

/* Zero is no map. */
struct tiled_map {
    struct terrain terrain;
    ARRAY(struct tiled_object) objects; /* In file order. */
    ARRAY(struct rect) patches;
    struct census census;
};

/* Reports every problem that it can. The terrain's bounds are left empty if the size is in doubt.
 * Returns NULL, or the cause, not reported, for which the map's own file could not be read. */
const char *tiled_read(struct tiled_map *map, const char *path,
                       const struct tiled_settings *settings, const struct tiled_files *files,
                       struct problems *problems);

void tiled_free(struct tiled_map *map);

/* For reading its values, with problems that name it. */
static inline struct node tiled_node(const struct tiled_object *object, struct problems *problems)
{
    return (struct node){.problems = problems, .key = object->place, .json = object->values};
}
