/* All that one zone has to say to another at one time. It holds values, and pointers only to the
 * world's content. It is mailed there and mailed back, to be filled again. */
#pragma once

#include "core/base/buffer.h"
#include "core/mail.h"
#include "core/protocol/message.h"
#include "core/space/entity.h"

struct deal;

/* Some of a parcel's cargo. */
struct extent {
    uint32_t offset, size;
};

enum glimpse_kind {
    GLIMPSE_WHOLE,
    GLIMPSE_CHANGE, /* Of motion or vitals. */
    GLIMPSE_GONE,   /* From the world, or from the addressee's band. */
    GLIMPSE_PASSED, /* To the zone `heir`, which will say more. */
};

/* News of one entity. Two owners' words may arrive in either order, and the higher term wins. */
struct glimpse {
    enum glimpse_kind kind;
    uint32_t heir;
    uint64_t id, term;

    uint64_t tick;
    struct position at;
    uint16_t speed;
    uint8_t heading;
    struct vitals vitals;

    /* GLIMPSE_WHOLE */
    enum entity_kind entity_kind;
    uint32_t count;
    const char *type;
    struct extent name, fields;
};

enum errand_kind {
    /* For whichever zone owns `target`. These may be dropped. */
    ERRAND_STRIKE,
    ERRAND_REWARD,
    ERRAND_SUMMONS,
    ERRAND_ORDER,
    ERRAND_SHOW, /* Its cargo is a message, and then the ids of its targets. */
    /* For the addressee. These never are. */
    ERRAND_MIGRANT,
    ERRAND_DEN_FREED,
    ERRAND_UNANCHOR,
    ERRAND_BOOK,
    ERRAND_BOOKED,
    ERRAND_CHECK_OUT, /* Its cargo is the records that were stored. */
    ERRAND_DOOR,
    ERRAND_VARIABLES,
};

struct strike {
    uint64_t source;
    const struct spell *spell; /* Without one, it is a plain `change` of health. */
    uint32_t power;
    int32_t change;
    struct position aimed_at; /* Where the striker saw its target. */
};

struct errand {
    enum errand_kind kind;
    uint64_t target, expires_ms;
    struct extent cargo;
    union {
        struct strike strike;
        struct {
            uint64_t experience;
            int64_t gold;
        } reward;
        uint32_t summoner, den;
        struct {
            bool has_scene;
            struct cell scene;
        } show;
        struct {
            struct cell sector;
            bool row_left;
        } anchor;
        struct {
            struct deal *deal; /* The asker's, which alone follows it. */
            struct cell sector;
            uint32_t rows;
            bool upkeep;
            enum result result;
        } booking;
        struct {
            uint32_t index;
            uint64_t stamp;
            bool open;
        } door;
    };
};

struct parcel {
    struct seat seat;
    const struct map *map;
    uint32_t from, to;
    bool refresh; /* Its glimpses are all that the sender owns in the addressee's band. */
    bool unread;  /* It has come back from a zone that has ended. */
    ARRAY(struct glimpse) glimpses;
    ARRAY(struct errand) errands;
    struct buffer cargo;
    struct parcel *next_spare;
};

/* Aligned for any type. `bytes` must lie outside this parcel. */
struct extent parcel_stow(struct parcel *parcel, const void *bytes, size_t size);

static inline struct span parcel_cargo(const struct parcel *parcel, struct extent extent)
{
    return (struct span){extent.size ? parcel->cargo.bytes + extent.offset : NULL, extent.size};
}

/* Takes NULL. */
void parcel_free(struct parcel *parcel);
