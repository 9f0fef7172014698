/* The path of a URL under /play/. A block of walls that it names lies within its map, and its runs
 * cover the block exactly. */
#include <jansson.h>
#include <string.h>

#include "app/admin/atlas.h"
#include "core/base/check.h"
#include "core/base/memory.h"
#include "fuzz/fuzz.h"
#include "storage/world_reader.h"

enum { WIDTH = 130, HEIGHT = 260 }; /* So that the last blocks are cut short. */

static void complain(void *context, const char *problem)
{
    (void)context;
    CHECK(!problem);
}

static const struct world *the_world(void)
{
    static struct world *world;
    if (world) return world;
    char text[256];
    int size = snprintf(text, sizeof text,
                        "{\"default_map\":\"moor\",\"maps\":{\"moor\":"
                        "{\"kind\":\"open\",\"width\":%d,\"height\":%d}}}",
                        WIDTH, HEIGHT);
    return world = world_parse("world.json", text, (size_t)size, complain, NULL);
}

static void check_block(json_t *block)
{
    int left, top, right, bottom;
    json_t *runs;
    CHECK(json_unpack(block, "{s{si si si si} so}", "bounds", "left", &left, "top", &top, "right",
                      &right, "bottom", &bottom, "runs", &runs) == 0);
    CHECK(0 <= left && left < right && right <= WIDTH && 0 <= top && top < bottom &&
          bottom <= HEIGHT);
    json_int_t tiles = 0;
    for (size_t i = 0; i < json_array_size(runs); i++)
        tiles += json_integer_value(json_array_get(runs, i));
    CHECK(tiles == (json_int_t)(right - left) * (bottom - top));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *path = memory_new(size + 1, 1);
    if (size > 0) memcpy(path, data, size);
    char *text = atlas_read(&(struct atlas){.world = the_world()}, path);
    json_t *answer = text ? json_loads(text, 0, NULL) : NULL;
    CHECK(!text || answer);
    if (json_object_get(answer, "runs")) check_block(answer);
    json_decref(answer);
    free(text);
    free(path);
    return 0;
}
