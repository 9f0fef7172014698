#include "core/world/cut.h"

static int32_t edge(int32_t first, int32_t end, uint32_t parts, uint32_t part)
{
    return first + (int32_t)(((uint32_t)(end - first) * part + parts - 1) / parts);
}

static uint32_t part_at(int32_t first, int32_t end, uint32_t parts, int32_t at)
{
    return (uint32_t)(MIN(MAX(at, first), end - 1) - first) * parts / (uint32_t)(end - first);
}

struct rect cut_rect(struct cut cut, struct rect sectors, uint32_t zone)
{
    uint32_t column = zone % cut.columns, row = zone / cut.columns;
    return (struct rect){edge(sectors.left, sectors.right, cut.columns, column),
                         edge(sectors.top, sectors.bottom, cut.rows, row),
                         edge(sectors.left, sectors.right, cut.columns, column + 1),
                         edge(sectors.top, sectors.bottom, cut.rows, row + 1)};
}

uint32_t cut_zone_at(struct cut cut, struct rect sectors, struct cell sector)
{
    if (cut_zones(cut) == 0) return 0;
    return part_at(sectors.top, sectors.bottom, cut.rows, sector.y) * cut.columns +
           part_at(sectors.left, sectors.right, cut.columns, sector.x);
}
