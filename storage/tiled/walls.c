/* Tile layers: how far they reach, and which of their tiles block. */
#include <math.h>

#include "storage/tiled/reader.h"

/* A finite layer is read as its own single chunk. */
struct chunks {
    struct place place;
    struct node layer, list;
    size_t count;
    struct cell shift;
};

static int32_t read_coordinate(struct node node)
{
    return (int32_t)node_integer(node, -TILES_LIMIT, TILES_LIMIT - 1, 0);
}

/* An empty layer of an infinite map has a blank where its chunks would be. */
static bool has_data(const struct layer *layer)
{
    const json_t *data = json_object_get(layer->json, "data");
    const char *text = json_string_value(data);
    return text ? text[strspn(text, SPACES)] != '\0' : json_array_size(data) > 0;
}

static void chunks_open(struct chunks *chunks, const struct reader *reader,
                        const struct layer *layer)
{
    chunks->layer = tiled_element(reader, &chunks->place, reader->document, layer->json, "layer");
    chunks->list = node_member(&chunks->layer, "chunks");
    chunks->count = node_length(chunks->list, TILED_VALUES_MAX);
    if (!chunks->list.json && (!reader->infinite || has_data(layer))) chunks->count = 1;
    chunks->shift.x = (int32_t)floor(layer->offset.x + 0.5);
    chunks->shift.y = (int32_t)floor(layer->offset.y + 0.5);
}

static struct node chunk_at(const struct chunks *chunks, size_t index, struct rect *tiles)
{
    struct node chunk = chunks->list.json ? node_element(&chunks->list, index) : chunks->layer;
    if (!json_is_object(chunk.json)) node_problem(chunk, "must be a JSON object");
    tiles->left = chunks->shift.x + read_coordinate(node_member(&chunk, "x"));
    tiles->top = chunks->shift.y + read_coordinate(node_member(&chunk, "y"));
    tiles->right = tiles->left + tiled_side(node_required(&chunk, "width"));
    tiles->bottom = tiles->top + tiled_side(node_required(&chunk, "height"));
    return chunk;
}

static uint64_t area_of(struct rect tiles)
{
    return (uint64_t)(tiles.right - tiles.left) * (uint64_t)(tiles.bottom - tiles.top);
}

static struct rect joined(struct rect a, struct rect b)
{
    if (area_of(a) == 0) return b;
    return (struct rect){MIN(a.left, b.left), MIN(a.top, b.top), MAX(a.right, b.right),
                         MAX(a.bottom, b.bottom)};
}

void tiled_measure_layer(struct reader *reader, const struct layer *layer, struct rect *extent)
{
    struct chunks chunks;
    chunks_open(&chunks, reader, layer);
    uint64_t in_layer = 0;
    for (size_t i = 0; i < chunks.count && !reader->exhausted; i++) {
        struct rect tiles;
        chunk_at(&chunks, i, &tiles);
        *extent = joined(*extent, tiles);
        tiled_spend(reader, chunks.layer, &in_layer, area_of(tiles), TILED_LAYER_TILES_MAX,
                    "tiles in a layer");
        tiled_spend(reader, chunks.layer, &reader->spent.tiles, area_of(tiles), TILED_TILES_MAX,
                    "tiles in all layers");
    }
}

bool tiled_block(struct reader *reader, struct node by, struct rect tiles)
{
    uint64_t sectors = TERRAIN_WALLED_SECTORS_MAX;
    return terrain_block(&reader->map->terrain, tiles) ||
           tiled_spend(reader, by, &sectors, 1, TERRAIN_WALLED_SECTORS_MAX, "sectors with walls");
}

static bool gid_blocks(const struct reader *reader, uint32_t gid, bool in_collision_layer)
{
    if (gid == 0) return false;
    struct numbering numbering = tiled_find_gid(reader, gid);
    if (in_collision_layer && !tiled_walkable(reader->settings, gid - numbering.first_gid))
        return true;
    const struct tile *tile = numbered_tile(numbering, gid);
    return tile && tile->collides;
}

static void block_row(struct reader *reader, struct node layer, struct rect row,
                      const uint32_t *gids, bool in_collision_layer)
{
    struct rect run = row;
    uint32_t last_gid = 0;
    bool blocking = false;
    for (int32_t x = row.left; x <= row.right; x++) {
        uint32_t gid = x < row.right ? *gids++ & GID_MASK : 0;
        if (gid == last_gid) continue;
        last_gid = gid;
        if (gid_blocks(reader, gid, in_collision_layer) == blocking) continue;
        run.right = x;
        if (blocking && !tiled_block(reader, layer, run)) return;
        run.left = x;
        blocking = !blocking;
    }
}

void tiled_read_walls(struct reader *reader, const struct layer *layer)
{
    struct chunks chunks;
    chunks_open(&chunks, reader, layer);
    bool is_collision = tiled_globs_match(&reader->settings->collision_layers, layer->name);
    for (size_t i = 0; i < chunks.count && !reader->exhausted; i++) {
        struct rect tiles;
        struct node chunk = chunk_at(&chunks, i, &tiles);
        uint32_t *gids = tiled_decode(&chunks.layer, &chunk, (uint32_t)area_of(tiles));
        if (!gids) return;
        for (int32_t y = tiles.top; y < tiles.bottom; y++)
            block_row(reader, chunks.layer, (struct rect){tiles.left, y, tiles.right, y + 1},
                      gids + (y - tiles.top) * (tiles.right - tiles.left), is_collision);
        free(gids);
    }
}
