/* Object layers: each object that the server knows becomes walls, or an entry for the world. */
#include "storage/tiled/reader.h"

struct drawing {
    struct reader *reader;
    struct node node;
    struct shape shape;
};

static bool spend_steps(const struct drawing *drawing, uint64_t steps)
{
    struct reader *reader = drawing->reader;
    return tiled_spend(reader, drawing->node, &reader->spent.shape_steps, steps,
                       TILED_SHAPE_STEPS_MAX, "steps to turn shapes into tiles");
}

static struct rect on_map(const struct drawing *drawing, struct rect tiles)
{
    return rect_clip(tiles, drawing->reader->map->terrain.bounds);
}

static bool is_empty(struct rect rect)
{
    return rect.left >= rect.right || rect.top >= rect.bottom;
}

static void scan(struct drawing *drawing, enum shape_scan way, shape_visitor *visit)
{
    struct rect box = on_map(drawing, shape_box(&drawing->shape));
    if (is_empty(box)) return;
    int32_t lines = way == SHAPE_ROWS ? box.bottom - box.top : box.right - box.left;
    if (spend_steps(drawing, (uint64_t)lines * drawing->shape.points.count))
        shape_scan(&drawing->shape, way, box, visit, drawing);
}

static bool block(void *context, struct rect tiles)
{
    struct drawing *drawing = context;
    tiles = on_map(drawing, tiles);
    if (is_empty(tiles)) return true;
    struct rect sectors = rect_sectors(tiles);
    return spend_steps(drawing, (uint64_t)(sectors.right - sectors.left) *
                                    (uint64_t)(sectors.bottom - sectors.top)) &&
           tiled_block(drawing->reader, drawing->node, tiles);
}

static void add_walls(struct drawing *drawing)
{
    if (shape_is_box(&drawing->shape)) {
        block(drawing, shape_box(&drawing->shape));
    } else {
        scan(drawing, SHAPE_ROWS, block);
        scan(drawing, SHAPE_COLUMNS, block);
    }
}

/* To the newest object. A run that continues the patch above it joins that. */
static bool add_patch(void *context, struct rect tiles)
{
    struct drawing *drawing = context;
    struct tiled_map *map = drawing->reader->map;
    struct tiled_object *object = &map->objects.items[map->objects.count - 1];
    struct rect *last = object->patch_count ? &map->patches.items[map->patches.count - 1] : NULL;
    if (last && last->left == tiles.left && last->right == tiles.right &&
        last->bottom == tiles.top) {
        last->bottom = tiles.bottom;
        return true;
    }
    uint64_t patches = map->patches.count;
    if (!tiled_spend(drawing->reader, drawing->node, &patches, 1, TILED_PATCHES_MAX,
                     "rectangles in regions"))
        return false;
    *ARRAY_PUSH(&map->patches) = tiles;
    object->patch_count++;
    return true;
}

static void add_object(struct drawing *drawing, enum tiled_role role, json_t *values)
{
    struct tiled_map *map = drawing->reader->map;
    size_t place_size = strlen(drawing->node.key) + 1;
    *ARRAY_PUSH(&map->objects) = (struct tiled_object){
        .role = role,
        .place = memcpy(memory_new(place_size, 1), drawing->node.key, place_size),
        .values = json_incref(values),
        .tiles = shape_box(&drawing->shape),
        .first_patch = map->patches.count,
    };
    if (role != TILED_REGION) return;
    if (shape_is_box(&drawing->shape))
        add_patch(drawing, shape_box(&drawing->shape));
    else
        scan(drawing, SHAPE_ROWS, add_patch);
}

/* TILED_ROLES if it has none. */
static enum tiled_role role_of(const struct tiled_settings *settings, const struct sketch *sketch)
{
    const char *type = json_string_value(json_object_get(sketch->values, "type"));
    for (enum tiled_role role = 0; type && role < TILED_ROLES; role++)
        if (tiled_names_have(&settings->types[role], type)) return role;
    return sketch->is_tile && tiled_collides(sketch->values) ? TILED_COLLISION : TILED_ROLES;
}

static void draw(struct drawing *drawing, const struct sketch *sketch, enum tiled_role role,
                 struct point offset)
{
    bool near = tiled_outline(drawing->reader, sketch, offset, &drawing->shape);
    if (!spend_steps(drawing, drawing->shape.points.count)) return;
    if (!near)
        node_problem(drawing->node, "lies more than %d tiles from the origin", TILES_LIMIT);
    else if (role == TILED_COLLISION)
        add_walls(drawing);
    else
        add_object(drawing, role, sketch->values);
}

/* Warns of the first in the map, if its type looks like a slip. */
static void skip_typed(struct reader *reader, struct node object, const char *type)
{
    if (!census_count(&reader->map->census, CENSUS_SKIPPED_TYPES, type)) return;
    const char *near = NULL;
    for (enum tiled_role role = 0; !near && role < TILED_ROLES; role++)
        near = tiled_names_near(&reader->settings->types[role], type);
    if (near)
        problems_warn(reader->problems,
                      "%s: objects of the type '%s' are skipped; did you mean '%s'?", object.key,
                      type, near);
}

static void skip_untyped(const struct reader *reader, struct node object, const char *name)
{
    const struct tiled_names *starts = &reader->settings->types[TILED_START];
    if (!name || !starts->items[0]) return;
    if (tiled_names_have(starts, name) || strcasecmp(name, tiled_roles[TILED_START]) == 0)
        problems_warn(reader->problems, "%s: has no type, so it is skipped; give it the type '%s'",
                      object.key, starts->items[0]);
}

/* Returns whether it has no type and was passed over. */
static bool read_object(struct reader *reader, const struct layer *layer, json_t *json)
{
    struct place place;
    uint32_t before = reader->problems->count;
    struct drawing drawing = {
        .reader = reader, .node = tiled_element(reader, &place, reader->document, json, "object")};
    struct sketch sketch = tiled_sketch(reader, &drawing.node);
    enum tiled_role role = role_of(reader->settings, &sketch);
    if (role != TILED_ROLES && reader->problems->count == before)
        draw(&drawing, &sketch, role, layer->offset);

    const char *type = json_string_value(json_object_get(sketch.values, "type"));
    bool untyped = role == TILED_ROLES && !type;
    if (type) census_count(&reader->map->census, CENSUS_TYPES, type);
    if (untyped)
        skip_untyped(reader, drawing.node,
                     json_string_value(json_object_get(sketch.values, "name")));
    else if (role == TILED_ROLES)
        skip_typed(reader, drawing.node, type);
    free(drawing.shape.points.items);
    sketch_free(&sketch);
    return untyped;
}

void tiled_read_objects(struct reader *reader, const struct layer *layer)
{
    const struct tiled_settings *settings = reader->settings;
    if (!tiled_globs_match(&settings->object_layers, layer->name)) return;

    struct place place;
    struct node node = tiled_element(reader, &place, reader->document, layer->json, "layer");
    struct node objects = node_member(&node, "objects");
    size_t count = node_length(objects, TILED_VALUES_MAX), untyped = 0;
    tiled_spend(reader, node, &reader->spent.objects, count, TILED_OBJECTS_MAX, "objects");
    for (size_t i = 0; i < count && !reader->exhausted; i++)
        untyped += read_object(reader, layer, json_array_get(objects.json, i));

    const char *type = settings->types[TILED_COLLISION].items[0];
    if (untyped > 0 && type && tiled_globs_match(&settings->collision_layers, layer->name))
        problems_warn(reader->problems,
                      "%s: its objects with no type (%zu) block nothing; give them the type '%s'",
                      node.key, untyped, type);
}
