/* A tile layer's gids, from each of the forms that Tiled saves them in. Nothing is unpacked beyond
 * the size that the layer claims, and that has been counted against the limits. */
#include <endian.h>
#include <sodium/utils.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "storage/tiled/reader.h"

enum encoding { ENCODING_CSV, ENCODING_BASE64 };
enum compression { COMPRESSION_NONE, COMPRESSION_ZLIB, COMPRESSION_GZIP, COMPRESSION_ZSTD };

/* With this added to its window size, zlib takes either header. */
enum { ZLIB_OR_GZIP = 32 };

struct cells {
    struct node data;
    uint32_t *gids;
    uint32_t count;
};

static void check_count(const struct cells *cells, size_t found)
{
    if (found != cells->count)
        node_problem(cells->data, "has %zu tiles, but its width and height make %u", found,
                     cells->count);
}

static void report_excess(const struct cells *cells)
{
    node_problem(cells->data, "unpacks to more than the %u tiles that its width and height make",
                 cells->count);
}

static void read_array(const struct cells *cells)
{
    const struct problems *problems = cells->data.problems;
    uint32_t before = problems->count;
    check_count(cells, json_array_size(cells->data.json));
    for (uint32_t i = 0; i < cells->count && problems->count == before; i++)
        cells->gids[i] = (uint32_t)node_integer(node_element(&cells->data, i), 0, UINT32_MAX, 0);
}

static void read_csv(const struct cells *cells, const char *text)
{
    size_t found = 0;
    for (text += strspn(text, SPACES); *text; found++) {
        const char *start = text;
        uint64_t gid = 0;
        while (*text >= '0' && *text <= '9' && gid <= UINT32_MAX)
            gid = gid * 10 + (uint64_t)(*text++ - '0');
        if (text == start || gid > UINT32_MAX || !strchr("," SPACES, *text)) {
            int size = (int)MIN(strcspn(start, "," SPACES), LABEL_BYTES_MAX);
            node_problem(node_element(&cells->data, found), "must be a tile's number, not \"%.*s\"",
                         size, start);
            return;
        }
        if (found < cells->count) cells->gids[found] = (uint32_t)gid;
        text += strspn(text, SPACES);
        if (*text == ',') text += 1 + strspn(text + 1, SPACES);
    }
    check_count(cells, found);
}

static void check_size(const struct cells *cells, size_t size)
{
    if (size % sizeof *cells->gids != 0)
        node_problem(cells->data, "has %zu bytes, which is not 4 for each tile", size);
    else
        check_count(cells, size / sizeof *cells->gids);
}

static void unpack_zlib(const struct cells *cells, uint8_t *bytes, size_t size)
{
    z_stream stream = {.next_in = bytes,
                       .avail_in = (uInt)size,
                       .next_out = (Bytef *)cells->gids,
                       .avail_out = cells->count * (uInt)sizeof *cells->gids};
    CHECK(inflateInit2(&stream, MAX_WBITS + ZLIB_OR_GZIP) == Z_OK);
    int result = inflate(&stream, Z_FINISH);
    if (result == Z_STREAM_END)
        check_size(cells, stream.total_out);
    else if (result == Z_BUF_ERROR && stream.avail_in > 0)
        report_excess(cells);
    else
        node_problem(cells->data, "cannot be unpacked: %s", stream.msg ? stream.msg : "cut short");
    inflateEnd(&stream);
}

static void unpack_zstd(const struct cells *cells, const uint8_t *bytes, size_t size)
{
    size_t result = ZSTD_decompress(cells->gids, cells->count * sizeof *cells->gids, bytes, size);
    if (!ZSTD_isError(result))
        check_size(cells, result);
    else if (ZSTD_getErrorCode(result) == ZSTD_error_dstSize_tooSmall)
        report_excess(cells);
    else
        node_problem(cells->data, "cannot be unpacked: %s", ZSTD_getErrorName(result));
}

static void read_base64(const struct cells *cells, const char *text, enum compression compression)
{
    size_t text_size = strlen(text), size;
    uint8_t *bytes = memory_new(text_size, 1);
    if (sodium_base642bin(bytes, text_size, text, text_size, SPACES "=", &size, NULL,
                          sodium_base64_VARIANT_ORIGINAL_NO_PADDING) != 0) {
        node_problem(cells->data, "is not valid Base64");
    } else if (compression == COMPRESSION_NONE) {
        check_size(cells, size);
        memcpy(cells->gids, bytes, MIN(size, cells->count * sizeof *cells->gids));
    } else if (compression == COMPRESSION_ZSTD) {
        unpack_zstd(cells, bytes, size);
    } else {
        unpack_zlib(cells, bytes, size);
    }
    free(bytes);
}

/* Tiled writes "" for none. */
static int read_choice(struct node node, const char *const names[])
{
    bool empty = json_is_string(node.json) && json_string_length(node.json) == 0;
    return empty ? 0 : node_choice(node, names, 0);
}

uint32_t *tiled_decode(const struct node *layer, const struct node *chunk, uint32_t count)
{
    const struct problems *problems = layer->problems;
    uint32_t before = problems->count;
    int encoding = read_choice(node_member(layer, "encoding"), NAMES("csv", "base64"));
    int compression =
        read_choice(node_member(layer, "compression"), NAMES("none", "zlib", "gzip", "zstd"));
    struct cells cells = {node_required(chunk, "data"), NULL, count};
    if (problems->count > before) return NULL;

    cells.gids = memory_new(count, sizeof *cells.gids);
    const char *text = json_string_value(cells.data.json);
    bool binary = text && encoding == ENCODING_BASE64;
    if (binary)
        read_base64(&cells, text, (enum compression)compression);
    else if (text)
        read_csv(&cells, text);
    else
        read_array(&cells);

    if (problems->count > before) {
        free(cells.gids);
        return NULL;
    }
    for (uint32_t i = 0; binary && i < count; i++) cells.gids[i] = le32toh(cells.gids[i]);
    return cells.gids;
}
