/* An object as it was drawn: what it says, over what its template says, over what its tile says. */
#include "storage/tiled/reader.h"

static void read_points(struct sketch *sketch, struct node points, enum outline outline)
{
    if (!points.json) return;
    size_t count = node_length(points, TILED_POINTS_MAX);
    sketch->outline = count > 0 ? outline : OUTLINE_POINT;
    for (size_t i = 0; i < count; i++) {
        struct node point = node_element(&points, i);
        double x = tiled_pixels(node_member(&point, "x"), 0);
        double y = tiled_pixels(node_member(&point, "y"), 0);
        *ARRAY_PUSH(&sketch->points) = (struct point){x, y};
    }
}

static struct sketch read_over(const struct reader *reader, const struct node *object,
                               const struct sketch *template)
{
    struct sketch sketch = template ? *template : (struct sketch){0};
    sketch.template = template;
    memset(&sketch.points, 0, sizeof sketch.points);
    sketch.values = tiled_values(reader, object);
    if (template) json_object_update_missing(sketch.values, template->values);

    sketch.at.x = tiled_pixels(node_member(object, "x"), 0);
    sketch.at.y = tiled_pixels(node_member(object, "y"), 0);
    sketch.size.x = tiled_pixels(node_member(object, "width"), sketch.size.x);
    sketch.size.y = tiled_pixels(node_member(object, "height"), sketch.size.y);
    sketch.degrees = tiled_pixels(node_member(object, "rotation"), sketch.degrees);
    if (node_flag(node_member(object, "ellipse"), false)) sketch.outline = OUTLINE_ELLIPSE;
    if (node_flag(node_member(object, "point"), false)) sketch.outline = OUTLINE_POINT;
    read_points(&sketch, node_member(object, "polygon"), OUTLINE_POLYGON);
    read_points(&sketch, node_member(object, "polyline"), OUTLINE_POLYLINE);
    return sketch;
}

static uint32_t read_gid(const struct node *object)
{
    return (uint32_t)node_integer(node_member(object, "gid"), 0, UINT32_MAX, 0) & GID_MASK;
}

static void set_tile(struct sketch *sketch, struct numbering numbering, uint32_t gid)
{
    if (gid == 0) return;
    sketch->is_tile = true;
    sketch->tileset = numbering.tileset;
    sketch->tile = numbered_tile(numbering, gid);
}

/* Its gid counts from its own tileset, not from the map's. */
static struct sketch read_template(struct reader *reader, const struct document *document)
{
    struct place place;
    struct node file = {
        .problems = reader->problems, .key = document->path, .json = document->json};
    struct node object = node_required(&file, "object"), tileset = node_member(&file, "tileset");
    if (object.json) object = tiled_element(reader, &place, document, object.json, "object");

    struct sketch sketch = read_over(reader, &object, NULL);
    struct numbering numbering = {0};
    if (tileset.json) numbering = tiled_numbering(reader, document, tileset.json);
    set_tile(&sketch, numbering, read_gid(&object));
    return sketch;
}

static const struct sketch *find_template(struct reader *reader, struct node name)
{
    struct document *document = tiled_follow(reader, reader->document, name, "template");
    if (!document) return NULL;
    if (!document->template) {
        document->template = NEW(struct sketch);
        *document->template = read_template(reader, document);
    }
    return document->template;
}

struct sketch tiled_sketch(struct reader *reader, const struct node *object)
{
    const struct sketch *template = find_template(reader, node_member(object, "template"));
    struct sketch sketch = read_over(reader, object, template);
    uint32_t gid = read_gid(object);
    set_tile(&sketch, tiled_find_gid(reader, gid), gid);
    if (sketch.tile) json_object_update_missing(sketch.values, sketch.tile->values);
    tiled_drop_blanks(sketch.values);
    return sketch;
}

void sketch_free(struct sketch *sketch)
{
    json_decref(sketch->values);
    free(sketch->points.items);
}
