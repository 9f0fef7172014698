#include "storage/world_survey.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "storage/text_file.h"
#include "storage/world_reader.h"

static bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static void read_overrides(struct tiled_settings *settings, const struct node *root,
                           const char *path)
{
    struct node maps = node_member(root, "maps");
    for (void *at = json_object_iter(maps.json); at; at = json_object_iter_next(maps.json, at)) {
        char its_path[PATH_MAX];
        struct node map = node_member(&maps, json_object_iter_key(at));
        const char *file = json_string_value(node_member(&map, "file").json);
        if (!file || !tiled_path(its_path, root->key, file) || !same_file(its_path, path)) continue;
        tiled_settings_read(settings, node_member(&map, "tiled"));
        return;
    }
}

json_t *survey_read_names(struct tiled_settings *settings, const char *folder, const char *path,
                          struct problems *problems)
{
    char world_path[PATH_MAX];
    snprintf(world_path, sizeof world_path, "%s/world.json", folder);
    struct node root = {.problems = problems, .key = world_path};
    struct buffer text = {0};
    int error = text_file_read(world_path, WORLD_FILE_BYTES_MAX, &text);
    if (error || text.size > WORLD_FILE_BYTES_MAX)
        node_problem(root, "%s", strerror(error ? error : EFBIG));
    else
        root = node_parse(problems, world_path, (const char *)text.bytes, text.size);
    buffer_free(&text);
    tiled_settings_read(settings, node_member(&root, "tiled"));
    read_overrides(settings, &root, path);
    return root.json;
}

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
