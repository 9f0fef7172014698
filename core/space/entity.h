/* Anything that has a position and can be seen. Embedded in what it stands for. */
#pragma once

#include "core/base/list.h"
#include "core/protocol/codes.h"
#include "core/space/motion.h"

struct sector;

struct entity {
    uint64_t id;
    struct position at;
    struct velocity velocity; /* Follows from `heading` and `speed`. */
    uint16_t speed;
    uint8_t heading;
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
    } shown;

    const char *type, *name; /* Never NULL, and they outlive the entity. */
    uint32_t count;
};
