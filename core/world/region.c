#include "core/world/region.h"

#include <string.h>

/* A patch is filed under the smallest squares of which it touches at most four: sectors, or 2, 4, 8
 * or more sectors a side. So a region of any size takes four entries at most. */
enum { SHIFT_MAX = 20 };

struct shelf {
    ARRAY(const struct region_patch *) patches;
};

struct region_index {
    uint32_t shifts_used; /* A bit for each. */
    struct table shelves;
};

static uint64_t shelf_key(struct cell square, int shift)
{
    uint64_t mask = (UINT64_C(1) << 24) - 1;
    return (uint64_t)shift << 48 | ((uint64_t)square.x & mask) << 24 | ((uint64_t)square.y & mask);
}

static struct rect squares_of(struct rect tiles, int shift)
{
    return (struct rect){tiles.left >> shift, tiles.top >> shift, ((tiles.right - 1) >> shift) + 1,
                         ((tiles.bottom - 1) >> shift) + 1};
}

static void file_patch(struct region_index *index, const struct region_patch *patch)
{
    int shift = SECTOR_SHIFT;
    struct rect squares = squares_of(patch->tiles, shift);
    while (squares.right - squares.left > 2 || squares.bottom - squares.top > 2)
        squares = squares_of(patch->tiles, ++shift);
    CHECK(shift <= SHIFT_MAX);
    index->shifts_used |= 1U << shift;

    RECT_EACH (square, squares) {
        struct shelf *shelf = table_get(&index->shelves, shelf_key(square, shift));
        if (!shelf) {
            shelf = NEW(struct shelf);
            table_put(&index->shelves, shelf_key(square, shift), shelf);
        }
        *ARRAY_PUSH(&shelf->patches) = patch;
    }
}

const struct region *regions_index(struct regions *regions)
{
    for (uint32_t i = 0; i < regions->all.count; i++) {
        struct region *region = &regions->all.items[i];
        region->depth = 0;
        region->area_tiles = 0;
        for (const struct region *above = region->parent; above; above = above->parent)
            if (++region->depth == REGION_DEPTH_MAX) return region;
    }
    if (regions->patches.count == 0) return NULL;

    regions->index = NEW(struct region_index);
    for (uint32_t i = 0; i < regions->patches.count; i++) {
        const struct region_patch *patch = &regions->patches.items[i];
        struct rect tiles = patch->tiles;
        regions->all.items[patch->region].area_tiles +=
            (uint64_t)(tiles.right - tiles.left) * (uint64_t)(tiles.bottom - tiles.top);
        file_patch(regions->index, patch);
    }
    return NULL;
}

void regions_free(struct regions *regions)
{
    if (regions->index) {
        struct shelf *shelf;
        TABLE_EACH (shelf, &regions->index->shelves) {
            free(shelf->patches.items);
            free(shelf);
        }
        table_free(&regions->index->shelves);
    }
    free(regions->index);
    free(regions->all.items);
    free(regions->patches.items);
}

static bool outranks(const struct region *a, const struct region *b)
{
    if (a->priority != b->priority) return a->priority > b->priority;
    if (a->depth != b->depth) return a->depth > b->depth;
    return a->area_tiles != b->area_tiles ? a->area_tiles < b->area_tiles : a < b;
}

const struct region *regions_at(const struct regions *regions, struct cell tile)
{
    const struct region_index *index = regions->index;
    const struct region *best = NULL;
    for (uint32_t shifts = index ? index->shifts_used : 0; shifts; shifts &= shifts - 1) {
        int shift = __builtin_ctz(shifts);
        struct cell square = {tile.x >> shift, tile.y >> shift};
        const struct shelf *shelf = table_get(&index->shelves, shelf_key(square, shift));
        for (uint32_t i = 0; shelf && i < shelf->patches.count; i++) {
            const struct region_patch *patch = shelf->patches.items[i];
            const struct region *region = &regions->all.items[patch->region];
            if (rect_contains(patch->tiles, tile) && (!best || outranks(region, best)))
                best = region;
        }
    }
    return best;
}

const struct region *regions_find(const struct regions *regions, const char *label)
{
    for (uint32_t i = 0; i < regions->all.count; i++)
        if (strcmp(regions->all.items[i].label, label) == 0) return &regions->all.items[i];
    return NULL;
}

const struct region *region_shared(const struct region *a, const struct region *b)
{
    while (a && b && a != b) {
        if (a->depth > b->depth)
            a = a->parent;
        else
            b = b->parent;
    }
    return a == b ? a : NULL;
}

int16_t region_light(const struct region *region)
{
    for (; region; region = region->parent)
        if (region->light != LIGHT_NONE) return region->light;
    return LIGHT_NONE;
}
