#include "core/world/spawner.h"

enum { DRAWS_PER_DEN = 128, SEARCHED_TILES_MAX = 1 << 16 };

static struct cell draw_tile(struct rect tiles, struct random *random)
{
    int32_t across = (int32_t)random_below(random, (uint32_t)(tiles.right - tiles.left));
    int32_t down = (int32_t)random_below(random, (uint32_t)(tiles.bottom - tiles.top));
    return (struct cell){tiles.left + across, tiles.top + down};
}

static bool draw_open_tile(const struct terrain *terrain, struct rect tiles, uint32_t draws,
                           struct random *random, struct cell *open)
{
    for (uint32_t i = 0; i < draws; i++) {
        struct cell tile = draw_tile(tiles, random);
        if (terrain_blocked(terrain, tile)) continue;
        *open = tile;
        return true;
    }
    return false;
}

/* An area too large to search is sampled all over, since its first rows may be solid rock. */
static bool find_open_tile(const struct terrain *terrain, struct rect tiles, struct random *random,
                           struct cell *open)
{
    if ((int64_t)(tiles.right - tiles.left) * (tiles.bottom - tiles.top) > SEARCHED_TILES_MAX)
        return draw_open_tile(terrain, tiles, SEARCHED_TILES_MAX, random, open);
    RECT_EACH (tile, tiles) {
        *open = tile;
        if (!terrain_blocked(terrain, tile)) return true;
    }
    return false;
}

bool spawners_add(struct spawners *spawners, const struct terrain *terrain, struct spawner spawner)
{
    struct random random = {spawners->all.count};
    struct cell tile;
    if (!find_open_tile(terrain, spawner.tiles, &random, &tile)) return false;
    /* Where the draws all meet walls, a den shares the tile of the one before. */
    for (uint32_t i = 0; i < spawner.count; i++) {
        draw_open_tile(terrain, spawner.tiles, DRAWS_PER_DEN, &random, &tile);
        *ARRAY_PUSH(&spawners->dens) = (struct den){tile, spawners->all.count};
    }
    *ARRAY_PUSH(&spawners->all) = spawner;
    return true;
}

static uint64_t sector_key(const struct den *den)
{
    return cell_key(tile_sector(den->tile));
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_dens(const void *first, const void *second)
{
    const struct den *a = first, *b = second;
    int order = compare(sector_key(a), sector_key(b));
    if (order == 0) order = compare(a->spawner, b->spawner);
    return order != 0 ? order : compare(cell_key(a->tile), cell_key(b->tile));
}

void spawners_index(struct spawners *spawners)
{
    if (spawners->dens.count > 1)
        qsort(spawners->dens.items, spawners->dens.count, sizeof(struct den), compare_dens);
}

void spawners_free(struct spawners *spawners)
{
    free(spawners->all.items);
    free(spawners->dens.items);
}

uint32_t spawners_dens_in(const struct spawners *spawners, struct cell sector, uint32_t *first)
{
    const struct den *dens = spawners->dens.items;
    uint64_t key = cell_key(sector);
    uint32_t low = 0, high = spawners->dens.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (sector_key(&dens[middle]) < key)
            low = middle + 1;
        else
            high = middle;
    }
    *first = low;
    while (low < spawners->dens.count && sector_key(&dens[low]) == key) low++;
    return low;
}
