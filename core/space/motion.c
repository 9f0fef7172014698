#include "core/space/motion.h"

enum { SINE_ONE = 16384, QUARTER = 64 };

/* floor(16384 * sin(i * pi / 128)) */
static const int16_t quarter_sine[QUARTER + 1] = {
    0,     402,   803,   1205,  1605,  2005,  2404,  2801,  3196,  3589,  3980,  4369,  4756,
    5139,  5519,  5896,  6269,  6639,  7005,  7366,  7723,  8075,  8423,  8765,  9102,  9434,
    9759,  10079, 10393, 10701, 11002, 11297, 11585, 11866, 12139, 12406, 12665, 12916, 13159,
    13395, 13622, 13842, 14053, 14255, 14449, 14634, 14810, 14978, 15136, 15286, 15426, 15557,
    15678, 15790, 15892, 15985, 16069, 16142, 16206, 16260, 16305, 16339, 16364, 16379, 16384,
};

static int32_t sine(uint8_t heading)
{
    int32_t half = heading % (2 * QUARTER);
    int32_t value = quarter_sine[half <= QUARTER ? half : 2 * QUARTER - half];
    return heading < 2 * QUARTER ? value : -value;
}

struct velocity motion_velocity(uint8_t heading, uint16_t speed)
{
    return (struct velocity){speed * sine((uint8_t)(heading + QUARTER)) / SINE_ONE,
                             speed * sine(heading) / SINE_ONE};
}

uint8_t motion_heading(struct position from, struct position to)
{
    int64_t dx = (int64_t)to.x - from.x, dy = (int64_t)to.y - from.y;
    int64_t across = dx < 0 ? -dx : dx, down = dy < 0 ? -dy : dy;

    /* In the first quadrant, find the first heading at or past the direction, then take its
     * predecessor if that is nearer. The cross product gives both the side and the distance. */
    int32_t low = 0, high = QUARTER;
    while (low < high) {
        int32_t middle = (low + high) / 2;
        if (across * quarter_sine[middle] >= down * quarter_sine[QUARTER - middle])
            high = middle;
        else
            low = middle + 1;
    }
    if (low > 0 && down * quarter_sine[QUARTER - low + 1] - across * quarter_sine[low - 1] <
                       across * quarter_sine[low] - down * quarter_sine[QUARTER - low])
        low--;

    if (dx < 0) low = 2 * QUARTER - low;
    return (uint8_t)(dy < 0 ? -low : low);
}
