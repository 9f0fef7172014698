#include "perf/bench/walker.h"

#include "perf/bench/units.h"

/* A turn is sent this long before the edge would stop the walker, and then lasts at least a leg. */
#define LEAD_US (300 * MS)
#define LEG_US_MIN (200 * MS)

/* In a corner one draw in four will do. On a map too small for any, the last is taken. */
enum { DRAWS_MAX = 64 };

struct walker walker_make(const struct wr_map *map, uint8_t tick_hz)
{
    return (struct walker){
        .bounds = {map->left * TILE_UNITS, map->top * TILE_UNITS, map->right * TILE_UNITS,
                   map->bottom * TILE_UNITS},
        .speed = map->speed,
        .tick_hz = tick_hz,
        .course.origin = {map->arrival.x, map->arrival.y, map->arrival.z},
    };
}

static int32_t steps_on_axis(int32_t at, int32_t velocity, int32_t low, int32_t high)
{
    if (velocity == 0) return INT32_MAX;
    return MAX(((velocity > 0 ? high - 1 : low) - at) / velocity, 0);
}

static int32_t steps_to_edge(const struct walker *walker, struct position at, struct velocity v)
{
    int32_t across = steps_on_axis(at.x, v.x, walker->bounds.left, walker->bounds.right);
    int32_t down = steps_on_axis(at.y, v.y, walker->bounds.top, walker->bounds.bottom);
    return MIN(across, down);
}

static struct position position_at(const struct walker *walker, struct course course, uint32_t tick)
{
    int32_t steps = MAX((int32_t)(tick - course.tick), 0);
    int32_t room = steps_to_edge(walker, course.origin, course.velocity);
    return motion_reckon(course.origin, course.velocity, MIN(steps, room));
}

static struct course turn_after(const struct walker *walker, struct course course, uint32_t tick,
                                uint8_t heading)
{
    return (struct course){position_at(walker, course, tick), tick,
                           motion_velocity(heading, walker->speed)};
}

void walker_confirm(struct walker *walker, uint8_t heading, uint32_t tick)
{
    walker->course = turn_after(walker, walker->course, tick - 1, heading);
}

struct position walker_position(const struct walker *walker, uint32_t tick)
{
    return position_at(walker, walker->course, tick);
}

/* Supposes that each input still on its way took effect when it was due. */
static struct position predict(const struct walker *walker, const struct inputs *inputs,
                               uint32_t tick, uint64_t now_us)
{
    struct course course = walker->course;
    for (uint32_t i = inputs_kept_from(inputs, inputs->settled); i < inputs->count; i++) {
        const struct input *input = inputs_at(inputs, i);
        uint32_t ticks_ago = (uint32_t)((now_us - input->due_us) * walker->tick_hz / SECOND);
        course = turn_after(walker, course, tick - ticks_ago, input->heading);
    }
    return position_at(walker, course, tick);
}

struct turn walker_turn(const struct walker *walker, const struct inputs *inputs, uint32_t tick,
                        uint64_t now_us, struct random *random)
{
    struct position at = predict(walker, inputs, tick, now_us);
    for (int draws = 1;; draws++) {
        uint8_t heading = (uint8_t)random_next(random);
        if (inputs_heading_taken(inputs, heading)) continue;
        int32_t steps = steps_to_edge(walker, at, motion_velocity(heading, walker->speed));
        uint64_t room_us = (uint64_t)steps * SECOND / walker->tick_hz;
        if (room_us >= LEAD_US + LEG_US_MIN) return (struct turn){heading, room_us - LEAD_US};
        if (draws >= DRAWS_MAX) return (struct turn){heading, LEG_US_MIN};
    }
}
