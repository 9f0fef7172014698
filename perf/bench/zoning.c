#include "perf/bench/zoning.h"

enum { EVEN_PERCENT_MAX = 110 };

/* Zones are dealt round the cores. */
static uint32_t busiest_sectors(struct cut cut, uint32_t cores, int32_t side)
{
    uint32_t sectors[ZONES_MAX] = {0}, most = 0;
    for (uint32_t zone = 0; zone < cut_zones(cut); zone++) {
        struct rect home = cut_rect(cut, (struct rect){0, 0, side, side}, zone);
        sectors[zone % cores] += (uint32_t)((home.right - home.left) * (home.bottom - home.top));
        most = MAX(most, sectors[zone % cores]);
    }
    return most;
}

struct cut zoning_for(uint32_t cores, int32_t side_sectors)
{
    uint32_t side = (uint32_t)side_sectors, least = UINT32_MAX;
    struct cut best = {1, 1};
    for (uint32_t zones = 1; zones <= ZONES_MAX; zones++) {
        for (uint32_t columns = 1; columns <= side; columns++) {
            if (zones % columns != 0 || zones / columns > columns) continue;
            struct cut cut = {(uint16_t)columns, (uint16_t)(zones / columns)};
            uint32_t sectors = busiest_sectors(cut, cores, side_sectors);
            if (100 * sectors * cores <= EVEN_PERCENT_MAX * side * side) return cut;
            if (sectors < least) best = cut;
            least = MIN(least, sectors);
        }
    }
    return best;
}
