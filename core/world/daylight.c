#include "core/world/daylight.h"

enum { STEPS = 12, STEP_MINUTES = 10, DAWN_MINUTE = 4 * 60, DUSK_MINUTE = 22 * 60 };

uint16_t daylight_minute(int64_t wall_ms, int64_t start_wall_ms, uint32_t minute_ms)
{
    int64_t day_ms = (int64_t)minute_ms * DAY_MINUTES;
    return (uint16_t)(((wall_ms - start_wall_ms) % day_ms + day_ms) % day_ms / minute_ms);
}

uint8_t daylight_level(uint16_t minute)
{
    int steps = STEPS;
    if (minute < DAWN_MINUTE)
        steps = 0;
    else if (minute < DAWN_MINUTE + STEPS * STEP_MINUTES)
        steps = (minute - DAWN_MINUTE) / STEP_MINUTES;
    else if (minute >= DUSK_MINUTE)
        steps -= (minute - DUSK_MINUTE) / STEP_MINUTES;
    return (uint8_t)(LIGHT_NIGHT + (LIGHT_DAY - LIGHT_NIGHT) * steps / STEPS);
}
