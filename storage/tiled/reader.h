/* The parts of the Tiled reader. Both formats become one tree, shaped as Tiled's JSON is, and the
 * rest reads only that. In a tree from XML every value is text, and LINE_KEY holds each element's
 * line. */
#pragma once

#include "storage/tiled/shape.h"
#include "storage/tiled/tiled.h"

#define LINE_KEY "$line"
#define SPACES " \t\r\n"
#define PIXELS_MAX 1e9

/* The top four bits of a gid say how its tile is flipped. */
enum { GID_MASK = TILED_ID_MAX };

struct tile {
    json_t *values; /* As from tiled_values(). */
    bool collides;
};

struct tileset {
    struct table tiles; /* Those that say something, by local id. */
    struct point tile_size;
    struct point anchor; /* The point of a tile object that its x and y give: 0 to 1 each way. */
};

/* A tileset as one map or template numbers it. */
struct numbering {
    uint32_t first_gid;
    const struct tileset *tileset; /* NULL if it could not be read. */
};

enum outline { OUTLINE_BOX, OUTLINE_ELLIPSE, OUTLINE_POINT, OUTLINE_POLYGON, OUTLINE_POLYLINE };

/* What an object or its template says of it, in pixels. Owns `values` and `points`. */
struct sketch {
    const struct sketch *template;
    json_t *values;
    enum outline outline;
    ARRAY(struct point) points;
    struct point at, size;
    double degrees;
    bool is_tile;
    const struct tileset *tileset; /* These two may be NULL even so. */
    const struct tile *tile;
};

struct document {
    char *path;
    json_t *json; /* NULL if it could not be read. */
    const char *kind;
    struct tileset *tileset; /* What has been made of it, by its kind. */
    struct sketch *template;
};

struct layer {
    json_t *json;
    const char *name;
    bool has_tiles;
    struct point offset; /* In tiles, with that of its groups. */
};

struct reader {
    const struct tiled_settings *settings;
    const struct tiled_files *files;
    struct problems *problems;
    struct tiled_map *map;
    const struct document *document; /* The map's own. */

    bool isometric, infinite;
    struct point tile_size;
    ARRAY(struct numbering) numberings; /* By first gid. */
    ARRAY(struct layer) layers;
    ARRAY(struct tileset *) tilesets;
    ARRAY(struct document *) documents;
    struct table documents_by_path;

    struct {
        uint64_t bytes, values, listed_tiles, tiles, objects, shape_steps;
    } spent;
    bool exhausted; /* A limit was passed and reported. Nothing more is read. */
};

/* Room for the start of a message. */
struct place {
    char text[PROBLEM_BYTES_MAX + 1];
};

static inline int32_t tiled_side(struct node tiles)
{
    return (int32_t)node_integer(tiles, 1, TERRAIN_SIDE_TILES_MAX, 1);
}

static inline double tiled_pixels(struct node pixels, double fallback)
{
    return node_number(pixels, -PIXELS_MAX, PIXELS_MAX, fallback);
}

/* document.c */

/* Counts `amount` against a limit. False, from the first time that any is passed. */
bool tiled_spend(struct reader *reader, struct node by, uint64_t *spent, uint64_t amount,
                 uint64_t limit, const char *what);

/* Reads a "map", "tileset" or "template", once. `*error` is set, the first time only, if there is
 * no reading the file at all; other problems are reported. NULL past the limit on files. */
struct document *tiled_document(struct reader *reader, const char *path, const char *kind,
                                int *error);

/* The document that `name` refers to from within `from`, or NULL after a report. */
struct document *tiled_follow(struct reader *reader, const struct document *from, struct node name,
                              const char *kind);

const char *tiled_error_text(int error);
void tiled_documents_free(struct reader *reader);

/* A node for an object in a document, whose problems give its line, `noun`, id and name. It borrows
 * `place`. Its json is NULL, after a report, if it is not an object. */
struct node tiled_element(const struct reader *reader, struct place *place,
                          const struct document *document, json_t *json, const char *noun);

/* xml.c */

/* NULL after a report. */
json_t *tiled_parse_xml(struct reader *reader, const char *path, const struct buffer *text);

/* values.c */

/* A new object with an element's "name" and "type", and those of its properties that the server
 * reads, under its own names. All are trimmed text, but for null where a property is blank. */
json_t *tiled_values(const struct reader *reader, const struct node *element);

/* Once nothing is left to inherit. */
void tiled_drop_blanks(json_t *values);

/* Whether those values have the collision property, and it is true. */
bool tiled_collides(const json_t *values);

/* tilesets.c */

struct numbering tiled_numbering(struct reader *reader, const struct document *from, json_t *json);
void tiled_read_tilesets(struct reader *reader, const struct node *map);
void tiled_tilesets_free(struct reader *reader);

/* Which of the map's tilesets has a gid, given without its flip bits. */
struct numbering tiled_find_gid(const struct reader *reader, uint32_t gid);

static inline const struct tile *numbered_tile(struct numbering numbering, uint32_t gid)
{
    if (!numbering.tileset || gid < numbering.first_gid) return NULL;
    return table_get(&numbering.tileset->tiles, gid - numbering.first_gid);
}

/* cells.c */

/* The `count` gids in the "data" of a layer or of its chunk, for free(). NULL after a report. */
uint32_t *tiled_decode(const struct node *layer, const struct node *chunk, uint32_t count);

/* walls.c */

/* Counts a tile layer against the limits, and widens `extent` to take in its chunks. */
void tiled_measure_layer(struct reader *reader, const struct layer *layer, struct rect *extent);
void tiled_read_walls(struct reader *reader, const struct layer *layer);

/* False, after a report, if the map has too many walls. */
bool tiled_block(struct reader *reader, struct node by, struct rect tiles);

/* sketch.c */

/* With what its template and its tile add. */
struct sketch tiled_sketch(struct reader *reader, const struct node *object);
void sketch_free(struct sketch *sketch);

/* outline.c */

/* A step on the screen, in pixels, as one in tiles. */
struct point tiled_from_screen(const struct reader *reader, struct point pixels);

/* Fills an empty shape. False if it lies past TILES_LIMIT. */
bool tiled_outline(const struct reader *reader, const struct sketch *sketch, struct point offset,
                   struct shape *shape);

/* objects.c */

void tiled_read_objects(struct reader *reader, const struct layer *layer);
