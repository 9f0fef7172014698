#include "storage/world_survey.h"

bool survey_read(struct survey *survey, const char *path, const struct tiled_settings *settings,
                 struct problems *problems)
{
    uint32_t before = problems->count;
    *survey = (struct survey){.source.node = {.problems = problems, .key = path}};
    struct map_source *source = &survey->source;
    const char *cause = tiled_read(&source->drawn, path, settings, &tiled_disk, problems);
    if (cause) node_problem(source->node, "cannot be read: %s", cause);

    layout_terrain(&(struct layout){0}, &survey->map, &source->drawn.terrain);
    world_read_doors(&survey->map, source);
    world_read_regions(&survey->map, source);
    for (uint32_t i = 0; i < source->drawn.objects.count; i++) {
        const struct tiled_object *object = &source->drawn.objects.items[i];
        struct node node = tiled_node(object, problems);
        if (object->role == TILED_PORTAL) {
            *ARRAY_PUSH(&survey->portals) = world_read_destination(&node);
        } else if (object->role == TILED_SPAWN) {
            world_read_spawner(&node);
            survey->spawn_count++;
        }
    }
    return problems->count == before;
}

void survey_free(struct survey *survey)
{
    map_free(&survey->map);
    tiled_free(&survey->source.drawn);
    free(survey->portals.items);
}

uint64_t survey_count_blocked(const struct survey *survey)
{
    const struct terrain *terrain = &survey->map.terrain;
    struct rect sectors = rect_sectors(terrain->bounds);
    uint64_t count = 0;
    RECT_EACH (sector, sectors) {
        if (!table_get(&terrain->walled, cell_key(sector))) continue;
        int32_t left = sector.x * SECTOR_TILES, top = sector.y * SECTOR_TILES;
        struct rect tiles = {left, top, left + SECTOR_TILES, top + SECTOR_TILES};
        tiles = rect_clip(tiles, terrain->bounds);
        RECT_EACH (tile, tiles) count += terrain_blocked(terrain, tile);
    }
    return count;
}
