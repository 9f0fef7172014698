/* The game's clock, and the light that it gives. */
#pragma once

#include <stdint.h>

enum { DAY_MINUTES = 24 * 60, LIGHT_DAY = 255, LIGHT_NIGHT = 63 };

/* The minute of the day. `start_wall_ms` was a midnight, and may lie in the future. `minute_ms` is
 * at least 1. */
uint16_t daylight_minute(int64_t wall_ms, int64_t start_wall_ms, uint32_t minute_ms);

/* LIGHT_DAY from 06:00 to 22:00, and LIGHT_NIGHT from midnight to 04:00. Dawn and dusk go from one
 * to the other in twelve even steps, ten minutes apart. */
uint8_t daylight_level(uint16_t minute);
