/* What a game calls the things in its Tiled maps. */
#pragma once

#include "storage/world_node.h"

enum { TILED_NAMES_MAX = 8, TILED_WALKABLE_MAX = 256, TILED_ID_MAX = (1 << 28) - 1 };

/* What an object is for. */
enum tiled_role {
    TILED_PORTAL,
    TILED_SPAWN,
    TILED_START,
    TILED_REGION,
    TILED_DOOR,
    TILED_COLLISION,
    TILED_ROLES,
};

enum { TILED_PROPERTIES = 11 };

/* The server's own names for the types and the properties that it reads, and then NULL. */
extern const char *const tiled_roles[TILED_ROLES + 1];
extern const char *const tiled_properties[TILED_PROPERTIES + 1];

/* Any one of these, in any case. They end at the first NULL. */
struct tiled_names {
    const char *items[TILED_NAMES_MAX + 1];
};

/* Borrows its text. */
struct tiled_settings {
    struct tiled_names collision_layers, object_layers; /* Globs. */
    struct tiled_names collision_property;
    struct tiled_names types[TILED_ROLES];
    struct tiled_names properties[TILED_PROPERTIES];
    uint32_t walkable[TILED_WALKABLE_MAX]; /* Local tile ids, ascending. */
    uint32_t walkable_count;
};

struct tiled_settings tiled_settings_default(void);

/* Replaces the settings that a "tiled" object gives. It may be absent. */
void tiled_settings_read(struct tiled_settings *settings, struct node node);

/* False if there is no room for another. */
bool tiled_walkable_add(struct tiled_settings *settings, uint32_t id);
bool tiled_walkable(const struct tiled_settings *settings, uint32_t id);

bool tiled_names_have(const struct tiled_names *names, const char *name);
bool tiled_globs_match(const struct tiled_names *globs, const char *name);

/* The first that `name` misses by one letter added, dropped or changed, or two swapped. Or NULL. */
const char *tiled_names_near(const struct tiled_names *names, const char *name);
