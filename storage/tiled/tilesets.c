/* What tilesets say of their tiles, and which tileset a gid is in. */
#include "storage/tiled/reader.h"

/* After "unspecified", three rows of three. */
static const char *const alignments[] = {
    "unspecified", "topleft",    "top",    "topright",    "left", "center",
    "right",       "bottomleft", "bottom", "bottomright", NULL,
};

static struct point read_anchor(const struct reader *reader, struct node alignment)
{
    int index = node_choice(alignment, alignments, 0) - 1;
    if (index < 0) return (struct point){reader->isometric ? 0.5 : 0, 1};
    div_t cell = div(index, 3);
    return (struct point){cell.rem / 2.0, cell.quot / 2.0};
}

static void add_tile(const struct reader *reader, struct tileset *tileset, const struct node *node,
                     struct node id_node)
{
    int64_t id = node_integer(id_node, 0, TILED_ID_MAX, -1);
    if (id < 0) return;
    struct tile *tile = table_get(&tileset->tiles, (uint64_t)id);
    if (!tile) {
        tile = NEW(struct tile);
        tile->values = json_object();
        table_put(&tileset->tiles, (uint64_t)id, tile);
    }
    json_object_update_new(tile->values, tiled_values(reader, node));
    tile->collides = tiled_collides(tile->values);
}

/* Before Tiled 1.2, JSON had tiles by id, and their properties apart from them. */
static void read_tiles_by_id(const struct reader *reader, struct tileset *tileset,
                             struct node tiles, bool properties_only)
{
    const char *key;
    json_t *value;
    json_object_foreach(tiles.json, key, value)
    {
        struct node tile = node_member(&tiles, key), id = tile;
        tile.json = properties_only ? json_pack("{sO}", "properties", value) : json_incref(value);
        id.json = json_string(key);
        add_tile(reader, tileset, &tile, id);
        json_decref(id.json);
        json_decref(tile.json);
    }
}

static struct tileset *read_tileset(struct reader *reader, const struct document *document,
                                    json_t *json)
{
    struct place place, tile_place;
    struct node node = tiled_element(reader, &place, document, json, "tileset");
    struct tileset *tileset = NEW(struct tileset);
    *ARRAY_PUSH(&reader->tilesets) = tileset;
    tileset->tile_size.x = node_number(node_member(&node, "tilewidth"), 0, PIXELS_MAX, 0);
    tileset->tile_size.y = node_number(node_member(&node, "tileheight"), 0, PIXELS_MAX, 0);
    tileset->anchor = read_anchor(reader, node_member(&node, "objectalignment"));

    struct node tiles = node_member(&node, "tiles");
    read_tiles_by_id(reader, tileset, tiles, false);
    read_tiles_by_id(reader, tileset, node_member(&node, "tileproperties"), true);
    size_t count = json_is_object(tiles.json) ? 0 : node_length(tiles, TILED_VALUES_MAX);
    for (size_t i = 0; i < count; i++) {
        struct node tile =
            tiled_element(reader, &tile_place, document, json_array_get(tiles.json, i), "tile");
        add_tile(reader, tileset, &tile, node_required(&tile, "id"));
    }
    return tileset;
}

struct numbering tiled_numbering(struct reader *reader, const struct document *from, json_t *json)
{
    struct place place;
    struct node node = tiled_element(reader, &place, from, json, "tileset");
    struct node source = node_member(&node, "source");
    struct numbering numbering = {
        .first_gid = (uint32_t)node_integer(node_required(&node, "firstgid"), 1, GID_MASK, 1)};
    if (node.json && !source.json) numbering.tileset = read_tileset(reader, from, json);

    struct document *document = tiled_follow(reader, from, source, "tileset");
    if (!document) return numbering;
    if (!document->tileset) document->tileset = read_tileset(reader, document, document->json);
    numbering.tileset = document->tileset;
    return numbering;
}

static int compare_numberings(const void *first, const void *second)
{
    const struct numbering *a = first, *b = second;
    return (a->first_gid > b->first_gid) - (a->first_gid < b->first_gid);
}

void tiled_read_tilesets(struct reader *reader, const struct node *map)
{
    struct node tilesets = node_member(map, "tilesets");
    size_t count = node_length(tilesets, TILED_FILES_MAX);
    for (size_t i = 0; i < count && !reader->exhausted; i++)
        *ARRAY_PUSH(&reader->numberings) =
            tiled_numbering(reader, reader->document, json_array_get(tilesets.json, i));
    if (reader->numberings.count > 1)
        qsort(reader->numberings.items, reader->numberings.count, sizeof(struct numbering),
              compare_numberings);
}

struct numbering tiled_find_gid(const struct reader *reader, uint32_t gid)
{
    uint32_t low = 0, high = reader->numberings.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (reader->numberings.items[middle].first_gid <= gid)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? reader->numberings.items[low - 1] : (struct numbering){.first_gid = 1};
}

void tiled_tilesets_free(struct reader *reader)
{
    for (uint32_t i = 0; i < reader->tilesets.count; i++) {
        struct tileset *tileset = reader->tilesets.items[i];
        struct tile *tile;
        TABLE_EACH (tile, &tileset->tiles) {
            json_decref(tile->values);
            free(tile);
        }
        table_free(&tileset->tiles);
        free(tileset);
    }
    free(reader->tilesets.items);
    free(reader->numberings.items);
}
