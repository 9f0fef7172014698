/* From an object's pixels to its outline in tiles. */
#include <math.h>

#include "storage/tiled/reader.h"

enum { ELLIPSE_POINTS = 64 };

struct point tiled_from_screen(const struct reader *reader, struct point pixels)
{
    struct point p = {pixels.x / reader->tile_size.x, pixels.y / reader->tile_size.y};
    return reader->isometric ? (struct point){p.y + p.x, p.y - p.x} : p;
}

static struct point to_screen(const struct reader *reader, struct point tiles)
{
    if (reader->isometric) tiles = (struct point){(tiles.x - tiles.y) / 2, (tiles.x + tiles.y) / 2};
    return (struct point){tiles.x * reader->tile_size.x, tiles.y * reader->tile_size.y};
}

/* On an isometric map, objects are measured along the grid, in tile heights both ways. */
static struct point from_object(const struct reader *reader, struct point pixels)
{
    double width = reader->isometric ? reader->tile_size.y : reader->tile_size.x;
    return (struct point){pixels.x / width, pixels.y / reader->tile_size.y};
}

static void add_box(struct shape *shape, struct point corner, struct point size)
{
    *ARRAY_PUSH(&shape->points) = corner;
    *ARRAY_PUSH(&shape->points) = (struct point){corner.x + size.x, corner.y};
    *ARRAY_PUSH(&shape->points) = (struct point){corner.x + size.x, corner.y + size.y};
    *ARRAY_PUSH(&shape->points) = (struct point){corner.x, corner.y + size.y};
}

static void add_ellipse(struct shape *shape, struct point size)
{
    for (int i = 0; i < ELLIPSE_POINTS; i++) {
        double angle = 2 * M_PI * i / ELLIPSE_POINTS;
        *ARRAY_PUSH(&shape->points) =
            (struct point){size.x * (1 + cos(angle)) / 2, size.y * (1 + sin(angle)) / 2};
    }
}

/* An isometric picture stands upright, so it takes the square of ground at its foot. */
static void add_picture(const struct reader *reader, const struct sketch *sketch,
                        struct shape *shape)
{
    const struct tileset *tileset = sketch->tileset;
    struct point size = sketch->size, anchor = {reader->isometric ? 0.5 : 0, 1};
    if (tileset) anchor = tileset->anchor;
    if (size.x == 0 || size.y == 0) size = tileset ? tileset->tile_size : reader->tile_size;

    if (reader->isometric) {
        struct point foot = {(0.5 - anchor.x) * size.x, (1 - anchor.y) * size.y};
        double side = size.x / reader->tile_size.x;
        foot = tiled_from_screen(reader, foot);
        add_box(shape, (struct point){foot.x - side, foot.y - side}, (struct point){side, side});
    } else {
        size = from_object(reader, size);
        add_box(shape, (struct point){-anchor.x * size.x, -anchor.y * size.y}, size);
    }
}

/* Measured from the object's own x and y, before it is turned. */
static void add_points(const struct reader *reader, const struct sketch *sketch,
                       struct shape *shape)
{
    struct point size = from_object(reader, sketch->size);
    if (sketch->is_tile) {
        add_picture(reader, sketch, shape);
    } else if (sketch->outline == OUTLINE_BOX) {
        add_box(shape, (struct point){0}, size);
    } else if (sketch->outline == OUTLINE_ELLIPSE) {
        add_ellipse(shape, size);
    } else if (sketch->outline == OUTLINE_POINT) {
        *ARRAY_PUSH(&shape->points) = (struct point){0};
    } else {
        const struct sketch *owner = sketch->points.count > 0 ? sketch : sketch->template;
        for (uint32_t i = 0; i < owner->points.count; i++)
            *ARRAY_PUSH(&shape->points) = from_object(reader, owner->points.items[i]);
        shape->open = sketch->outline == OUTLINE_POLYLINE;
    }
}

/* Clockwise, on the screen. */
static struct point rotated(const struct reader *reader, struct point tiles, double degrees)
{
    double sine = sin(degrees * M_PI / 180), cosine = cos(degrees * M_PI / 180);
    struct point p = to_screen(reader, tiles);
    return tiled_from_screen(reader,
                             (struct point){p.x * cosine - p.y * sine, p.x * sine + p.y * cosine});
}

/* So that a quarter turn leaves a rectangle square to the grid, and a TMX file's six digits agree
 * with JSON's fifteen. */
static double snapped(double tiles)
{
    return round(tiles * TILE_UNITS) / TILE_UNITS;
}

bool tiled_outline(const struct reader *reader, const struct sketch *sketch, struct point offset,
                   struct shape *shape)
{
    add_points(reader, sketch, shape);
    struct point at = from_object(reader, sketch->at);
    for (uint32_t i = 0; i < shape->points.count; i++) {
        struct point *point = &shape->points.items[i];
        if (sketch->degrees != 0) *point = rotated(reader, *point, sketch->degrees);
        point->x = snapped(point->x + at.x + offset.x);
        point->y = snapped(point->y + at.y + offset.y);
        if (fabs(point->x) >= TILES_LIMIT || fabs(point->y) >= TILES_LIMIT) return false;
    }
    return true;
}
