/* Times are microseconds on the clock of wr_now_us(). */
#pragma once

#include <stdint.h>

#define MS UINT64_C(1000)
#define SECOND (1000 * MS)
#define NEVER UINT64_MAX
