/* A map's grid and its tree of layers, and the order in which the rest is read. */
#include <math.h>

#include "storage/tiled/reader.h"

enum { TILE_PIXELS_MAX = 1 << 16, LAYER_NAME_BYTES_MAX = 1 << 16 };

struct nest {
    json_t *layers;
    size_t next;
    struct point offset;
    bool collision; /* It or a group around it has the name of a collision layer. */
};

static void read_grid(struct reader *reader, const struct node *map)
{
    struct node orientation = node_member(map, "orientation");
    reader->isometric = node_choice(orientation, NAMES("orthogonal", "isometric"), 0) == 1;
    reader->tile_size.x = node_number(node_required(map, "tilewidth"), 1, TILE_PIXELS_MAX, 1);
    reader->tile_size.y = node_number(node_required(map, "tileheight"), 1, TILE_PIXELS_MAX, 1);

    /* TMX has 0 or 1, and JSON has false or true. */
    struct node infinite = node_member(map, "infinite");
    const char *text = json_string_value(infinite.json);
    bool numeric = json_is_number(infinite.json) || (text && text[0] >= '0' && text[0] <= '9');
    reader->infinite = numeric ? node_integer(infinite, 0, 1, 0) : node_flag(infinite, false);
}

static struct point read_offset(const struct reader *reader, const struct node *layer,
                                struct point outer)
{
    struct point offset;
    offset.x = tiled_pixels(node_member(layer, "offsetx"), 0);
    offset.y = tiled_pixels(node_member(layer, "offsety"), 0);
    offset = tiled_from_screen(reader, offset);
    offset = (struct point){outer.x + offset.x, outer.y + offset.y};
    if (fabs(offset.x) < TILES_LIMIT && fabs(offset.y) < TILES_LIMIT) return offset;
    node_problem(*layer, "is offset by more than %d tiles", TILES_LIMIT);
    return outer;
}

static const char *read_name(const struct node *layer)
{
    struct node name = node_member(layer, "name");
    return json_is_string(name.json) ? node_text(name, LAYER_NAME_BYTES_MAX, "") : "";
}

static struct nest open_nest(const struct node *group, struct point offset, bool collision)
{
    struct node layers = node_member(group, "layers");
    node_length(layers, TILED_VALUES_MAX);
    return (struct nest){layers.json, 0, offset, collision};
}

/* Flattens the groups, in file order. */
static void list_layers(struct reader *reader, const struct node *map)
{
    struct nest nests[TILED_NESTING_MAX + 1] = {open_nest(map, (struct point){0}, false)};
    uint64_t depth = 0, seen = 0;
    while (!reader->exhausted) {
        json_t *json = json_array_get(nests[depth].layers, nests[depth].next++);
        if (!json && depth-- == 0) break;
        if (!json) continue;

        struct place place;
        struct node node = tiled_element(reader, &place, reader->document, json, "layer");
        const char *type = node_text(node_required(&node, "type"), LABEL_BYTES_MAX, "");
        struct layer layer = {json, read_name(&node), strcasecmp(type, "tilelayer") == 0,
                              read_offset(reader, &node, nests[depth].offset)};
        tiled_spend(reader, node, &seen, 1, TILED_LAYERS_MAX, "layers");
        bool collision = tiled_globs_match(&reader->settings->collision_layers, layer.name);
        if (layer.has_tiles && nests[depth].collision && !collision)
            problems_warn(reader->problems,
                          "%s: only its group is named as a collision layer; to make it block, "
                          "name the layer so too",
                          node.key);
        collision |= nests[depth].collision;
        if (layer.has_tiles || strcasecmp(type, "objectgroup") == 0)
            *ARRAY_PUSH(&reader->layers) = layer;
        if (strcasecmp(type, "group") == 0 &&
            tiled_spend(reader, node, &depth, 1, TILED_NESTING_MAX, "nested groups"))
            nests[depth] = open_nest(&node, layer.offset, collision);
    }
}

/* An infinite map's width and height mean nothing, unless it has no chunks to go by. */
static struct rect read_bounds(struct reader *reader, const struct node *map)
{
    static const struct rect space = {-TILES_LIMIT, -TILES_LIMIT, TILES_LIMIT, TILES_LIMIT};
    struct rect bounds = {0};
    for (uint32_t i = 0; i < reader->layers.count; i++)
        if (reader->layers.items[i].has_tiles)
            tiled_measure_layer(reader, &reader->layers.items[i], &bounds);

    if (!reader->infinite || bounds.left == bounds.right) {
        bounds = (struct rect){.right = tiled_side(node_required(map, "width"))};
        bounds.bottom = tiled_side(node_required(map, "height"));
    }
    if (MAX(bounds.right - bounds.left, bounds.bottom - bounds.top) > TERRAIN_SIDE_TILES_MAX ||
        !rect_equal(rect_clip(bounds, space), bounds))
        node_problem(*map,
                     "its chunks span the tiles %d,%d to %d,%d; a map may be %d a side, "
                     "within %d of the origin",
                     bounds.left, bounds.top, bounds.right - 1, bounds.bottom - 1,
                     TERRAIN_SIDE_TILES_MAX, TILES_LIMIT);
    return bounds;
}

static void read_map(struct reader *reader)
{
    struct place place;
    const struct document *document = reader->document;
    struct node map = tiled_element(reader, &place, document, document->json, "map");
    uint32_t before = reader->problems->count;
    read_grid(reader, &map);
    list_layers(reader, &map);
    struct rect bounds = read_bounds(reader, &map);
    bool measured = reader->problems->count == before;
    tiled_read_tilesets(reader, &map);
    if (!measured) return;

    reader->map->terrain.bounds = bounds;
    for (uint32_t i = 0; i < reader->layers.count; i++) {
        const struct layer *layer = &reader->layers.items[i];
        census_count(&reader->map->census,
                     layer->has_tiles ? CENSUS_TILE_LAYERS : CENSUS_OBJECT_LAYERS, layer->name);
        if (layer->has_tiles)
            tiled_read_walls(reader, layer);
        else
            tiled_read_objects(reader, layer);
    }
    if (reader->exhausted) reader->map->terrain.bounds = (struct rect){0};
}

const char *tiled_read(struct tiled_map *map, const char *path,
                       const struct tiled_settings *settings, const struct tiled_files *files,
                       struct problems *problems)
{
    *map = (struct tiled_map){0};
    struct reader reader = {.settings = settings, .files = files, .problems = problems, .map = map};
    int error = 0;
    reader.document = tiled_document(&reader, path, "map", &error);
    if (reader.document->json) read_map(&reader);
    free(reader.layers.items);
    tiled_tilesets_free(&reader);
    tiled_documents_free(&reader);
    return error ? tiled_error_text(error) : NULL;
}

void tiled_free(struct tiled_map *map)
{
    for (uint32_t i = 0; i < map->objects.count; i++) {
        free(map->objects.items[i].place);
        json_decref(map->objects.items[i].values);
    }
    free(map->objects.items);
    free(map->patches.items);
    census_free(&map->census);
    terrain_free(&map->terrain);
}
