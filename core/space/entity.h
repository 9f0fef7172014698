/* Anything that has a position and can be seen. Embedded in what it stands for. */
#pragma once

#include "core/base/list.h"
#include "core/base/memory.h"
#include "core/protocol/codes.h"
#include "core/space/motion.h"

enum { ENTITY_FIELDS_MAX = 16, VITALS_BIT = 1 << ENTITY_FIELDS_MAX };

struct sector;

struct vitals {
    uint32_t health, health_max; /* With a `health_max` of 0 it takes no part in combat. */
    uint16_t level;
};

/* One of the game's own. */
struct field {
    uint16_t number;
    uint8_t size; /* 0 is unset. */
    uint8_t bytes[FIELD_BYTES_MAX];
};

struct entity {
    uint64_t id;
    struct position at;
    struct velocity velocity; /* Follows from `heading` and `speed`. */
    uint16_t speed;
    uint8_t heading;
    bool reflected; /* It only mirrors one that another zone owns: see zone/reflection.h. */
    enum entity_kind kind;

    /* Kept by the grid. */
    struct sector *sector;
    struct list in_sector;

    /* Kept by the view: what clients were last told, and reckon from. */
    struct list touched;
    struct {
        struct sector *sector; /* NULL until it has been shown. */
        uint32_t slot, tick;
        struct position at;
        struct velocity velocity;
        uint16_t speed;
        uint8_t heading;
        uint32_t changed; /* As `changed` was. */
    } shown;
    /* The view's last steps that changed it within a sector, for clients who were not told. */
    struct {
        uint64_t motion_step, vitals_step, fields_step;
    } history;
    uint32_t changed; /* VITALS_BIT, and a bit for each index of `fields`. */
    struct vitals vitals;
    ARRAY(struct field) fields;

    /* Kept by a zone: what its neighbours were last told. */
    struct {
        uint64_t term; /* Higher for each new owner. */
        struct cell sector;
        enum { TOLD_NOTHING, TOLD_BY_ANOTHER, TOLD } state;
    } told;

    const char *type, *name; /* Never NULL, and they outlive the entity. */
    uint32_t count;
    int handle; /* Kept by the scripts. 0 is none. */
};
