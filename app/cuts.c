#include "app/cuts.h"

#include <stdio.h>

enum { EDGES_BYTES = 256 };

/* The first tile of each column, or of each row. */
static void list_edges(const struct map *map, bool of_rows, char text[EDGES_BYTES])
{
    struct rect tiles = map->terrain.bounds;
    struct cut cut = map->cut;
    int size = snprintf(text, EDGES_BYTES, "%d", of_rows ? tiles.top : tiles.left);
    for (uint32_t i = 1; i < (of_rows ? cut.rows : cut.columns) && size < EDGES_BYTES; i++) {
        struct rect home = cut_rect(cut, rect_sectors(tiles), of_rows ? i * cut.columns : i);
        size += snprintf(text + size, (size_t)(EDGES_BYTES - size), ", %d",
                         (of_rows ? home.top : home.left) * SECTOR_TILES);
    }
}

void cuts_describe(const struct world *world, void (*say)(void *context, const char *line),
                   void *context)
{
    for (const struct map *map = world->maps; map < world->maps + world->map_count; map++) {
        if (cut_zones(map->cut) == 0) continue;
        char columns[EDGES_BYTES], rows[EDGES_BYTES], line[3 * EDGES_BYTES];
        list_edges(map, false, columns);
        list_edges(map, true, rows);
        snprintf(line, sizeof line, "\"%s\" has %u zones: columns from x %s; rows from y %s",
                 map->label, cut_zones(map->cut), columns, rows);
        say(context, line);
    }
}
