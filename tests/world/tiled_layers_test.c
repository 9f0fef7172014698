/* Tile layers and tilesets, in both formats, and files that are untidy, broken or too large. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/world/map_folder.h"

/* The gids 1 0 2 0 1 0, the last two of those tiles flipped. */
#define RAW "AQAAAAAAAAACAACAAAAAAAEAADAAAAAA"
#define ZLIB "eJxjZIAAJgaGBhDNyMBgAKIBB8gAtQ=="
#define GZIP "H4sIAAAAAAACA2NkgAAmBoYGEM3IwGAAogFrF6VoGAAAAA=="
#define ZSTD "KLUv/SAYwQAAAQAAAAAAAAACAACAAAAAAAEAADAAAAAA"

#define XML_DATA(attributes, data)                                                                 \
    TMX(3, 2,                                                                                      \
        "<layer name='collision' width='3' height='2'><data " attributes ">" data                  \
        "</data></layer>")
#define XML_BASE64(compression, data)                                                              \
    XML_DATA("encoding='base64' compression='" compression "'", "\n  " data "\n ")
#define JSON_DATA(keys)                                                                            \
    TMJ(3, 2,                                                                                      \
        "'layers': [{'type': 'tilelayer', 'name': 'collision', 'width': 3, 'height': 2, " keys     \
        "}]")
#define JSON_BASE64(compression, data)                                                             \
    JSON_DATA("'encoding': 'base64', 'compression': '" compression "', 'data': '" data "'")

TEST(every_encoding_in_either_format_gives_the_same_walls)
{
    static const char *const maps[] = {
        XML_DATA("encoding='csv'", "\n1,0,2147483650,\n0,805306369,0\n"),
        XML_DATA("", "<tile gid='1'/><tile/><tile gid='2147483650'/>\n<tile gid='0'/><tile "
                     "gid='1'/><tile/>"),
        XML_DATA("encoding='base64'", RAW),
        XML_BASE64("zlib", ZLIB),
        XML_BASE64("gzip", GZIP),
        XML_BASE64("zstd", ZSTD),
        JSON_DATA("'data': [1, 0, 2147483650, 0, 805306369, 0]"),
        JSON_BASE64("", RAW),
        JSON_BASE64("zlib", ZLIB),
        JSON_BASE64("gzip", GZIP),
        JSON_BASE64("zstd", ZSTD),
    };
    for (size_t i = 0; i < COUNT_OF(maps); i++) assert_walls(&surveyed(maps[i])->map, "#.# .#.");
    tiled_walkable_add(&folder.settings, 1);
    for (size_t i = 0; i < COUNT_OF(maps); i++) assert_walls(&surveyed(maps[i])->map, "#.. .#.");
}

TEST(layers_block_by_name_in_any_case_hidden_or_not)
{
    const char *map =
        TMX(4, 1,
            CSV_LAYER("Tree COLLISIONS' visible='0", 4, 1, "1,0,0,0")
                CSV_LAYER("ground", 4, 1, "1,1,1,1") CSV_LAYER("collision", 4, 1, "0,1,0,0")
                    CSV_LAYER("СТЕНЫ", 4, 1, "0,0,0,1"));
    assert_walls(&surveyed(map)->map, "##..");
    folder.settings.collision_layers = (struct tiled_names){{"стен*", "tree*"}};
    assert_walls(&surveyed(map)->map, "#..#");
}

TEST(walkable_ids_count_from_the_start_of_their_tileset)
{
    tiled_walkable_add(&folder.settings, 4);
    tiled_walkable_add(&folder.settings, 0);
    const char *map = TMX(6, 1,
                          "<tileset firstgid='20'/><tileset firstgid='1'/>" CSV_LAYER(
                              "collision", 6, 1, "20,21,24,4,5,19"));
    assert_walls(&surveyed(map)->map, ".#.#.#");
}

TEST(a_tile_with_the_property_blocks_in_any_layer_from_any_tileset)
{
    put_file("sets/a.tsx", "<tileset><tile id='1'><properties>" PROPERTY(
                               "Collides", "true") "</properties></tile></tileset>");
    put_file("sets/b.tsj",
             "{'tiles': [{'id': 0, 'properties': [{'name': 'collides', 'value': true}]}, {'id': 1, "
             "'properties': [{'name': 'collides', 'value': false}]}]}");
    const char *map = TMJ(7, 1,
                          "'tilesets': [{'firstgid': 1, 'source': 'sets/a.tsx'}, {'firstgid': 3, "
                          "'source': 'sets/../sets/b.tsj'}, {'firstgid': 5, 'tileproperties': "
                          "{'1': {'collides': true}}}], 'layers': [{'type': 'tilelayer', 'width': "
                          "7, 'height': 1, 'data': [1, 2, 3, 4, 5, 6, 0]}]");
    assert_walls(&surveyed(map)->map, ".##..#.");
}

TEST(an_infinite_map_is_as_large_as_its_chunks)
{
    static const char *const twins[] = {
        TMX_WITH("infinite='1' width='9' height='9'",
                 "<layer name='collision' width='9' height='9'><data encoding='csv'><chunk x='-2' "
                 "y='-1' width='2' height='1'>1,0</chunk>\n<chunk x='0' y='1' width='2' "
                 "height='1'>0,1</chunk></data></layer><layer width='9' height='9'><data "
                 "encoding='csv'/></layer>"),
        TMJ(9, 9,
            "'infinite': true, 'layers': [{'type': 'tilelayer', 'name': 'collision', 'chunks': "
            "[{'x': -2, 'y': -1, 'width': 2, 'height': 1, 'data': [1, 0]}, {'x': 0, 'y': 1, "
            "'width': 2, 'height': 1, 'data': [0, 1]}]}]"),
    };
    for (size_t i = 0; i < COUNT_OF(twins); i++) {
        const struct survey *survey = surveyed(twins[i]);
        assert_true(rect_equal(survey->map.terrain.bounds, (struct rect){-2, -1, 2, 2}));
        assert_walls(&survey->map, "#... .... ...#");
        assert_int_equal(survey_count_blocked(survey), 2);
    }
    assert_walls(&surveyed(TMX_WITH("infinite='1'", CSV_LAYER("collision", 2, 1, "0,1")))->map,
                 ".#");
}

TEST(the_offsets_of_nested_groups_add_up)
{
    const char *map = TMX(
        4, 2,
        "<group offsetx='10'><group offsetx='9.5' offsety='10'>" CSV_LAYER(
            "collision", 4, 2,
            "1,0,0,1,0,0,0,0") "</group>" OBJECTS("<object type='collision' x='0' y='0' width='10' "
                                                  "height='10'/>") "</group>" CSV_LAYER("collision",
                                                                                        4, 2,
                                                                                        "0,0,0,0,1,"
                                                                                        "0,0,0"));
    assert_walls(&surveyed(map)->map, ".#.. #.#.");
}

TEST(an_untidy_file_reads_as_a_clean_one)
{
    static const char *const maps[] = {
        "\xef\xbb\xbf<?xml version='1.0'?>\r\n<!DOCTYPE map SYSTEM 'map.dtd'>\r\n<!-- é "
        "-->" XML_DATA("encoding='csv' mood='calm'", "\r\n1, 0, 1,\r\n0, 1, 0,\r\n"),
        "<?xml version='1.0' encoding='ISO-8859-1'?><!-- \xe9 -->" XML_BASE64("zlib", ZLIB),
        "\xef\xbb\xbf\r\n{'tilewidth': '10', 'tileheight': 10.0, 'width': '3', 'height': 2.0, "
        "'infinite': 'false', 'tilesets': null, 'layers': [{'type': 'imagelayer'}, {'type': "
        "'tilelayer', 'name': 'collision', 'width': '3', 'height': '2', 'data': ['1', 0, 1.0, '0', "
        "1, 0]}]}\r\n",
    };
    for (size_t i = 0; i < COUNT_OF(maps); i++) assert_walls(&surveyed(maps[i])->map, "#.# .#.");
}

TEST(a_broken_file_names_its_place_and_the_cause)
{
    assert_map_refused("", "map: the file is empty");
    assert_map_refused("\x89PNG", "map: is not a Tiled file");
    assert_map_refused("<tileset/>", "map: is not a Tiled map: it calls itself 'tileset'");
    assert_map_refused("{'maps': {}}", "map: is not a Tiled map: it has no layers");
    assert_map_refused("<map>\n<layer>", "map:2:8: no element found; is the file cut short?");
    assert_map_refused("<map name='caf\xe9'/>", "save the file as UTF-8");
    assert_map_refused("// Mine\n{}", "JSON has no comments");
    assert_map_refused("{'layers': [],\n}", "map:2:1: ");
    assert_map_refused(
        TMX_WITH("orientation='hexagonal' width='x'", ""),
        "map:1: map: orientation: must be \"orthogonal\" or \"isometric\", not \"hexagonal\"",
        "width: must be a whole number from 1 to 65536, not \"x\"", "height: is required");
}

TEST(every_broken_layer_is_named)
{
    assert_map_refused(TMX(2, 1,
                           CSV_LAYER("a", 2, 1, "1") CSV_LAYER("b", 2, 1, "1,2,3")
                               CSV_LAYER("c", 2, 1, "1,-2") CSV_LAYER("d", 2, 1, "4294967296,1")),
                       "map:2: layer 'a': data: has 1 tiles, but its width and height make 2",
                       "map:3: layer 'b': data: has 3 tiles",
                       "data[1]: must be a tile's number, not \"-2\"",
                       "map:5: layer 'd': data[0]: must be");
    assert_map_refused(JSON_DATA("'data': [1, 0, 1, 0, 1.5, 0]"),
                       "map: layer 'collision': data[4]: must be a whole number");
    assert_map_refused(XML_BASE64("lzma", RAW), "compression: must be");
    assert_map_refused(XML_BASE64("zlib", "e!"), "is not valid Base64");
    assert_map_refused(XML_BASE64("zlib", RAW), "cannot be unpacked");
    assert_map_refused(XML_BASE64("zlib", "eJxj"), "cannot be unpacked: cut short");
    assert_map_refused(XML_BASE64("zstd", RAW), "cannot be unpacked");
    assert_map_refused(XML_BASE64("", "AAAA"), "has 3 bytes");
}

#define PACKED(compression, data)                                                                  \
    "<layer width='1' height='1'><data encoding='base64' compression='" compression "'>" data      \
    "</data></layer>"

TEST(nothing_is_unpacked_past_the_size_of_its_layer)
{
    assert_map_refused(TMX(1, 1, PACKED("zlib", ZLIB) PACKED("zstd", ZSTD)),
                       "unpacks to more than the 1 tiles", "unpacks to more than the 1 tiles");
}

TEST(sizes_are_refused_before_anything_is_unpacked)
{
    assert_map_refused(TMX(9000, 9000, CSV_LAYER("a", 9000, 9000, "x")),
                       "layer 'a': takes the map past its limit of 67108864 tiles in a layer");
    assert_map_refused(TMX(8000, 8000,
                           CSV_LAYER("a", 8000, 8000, "x") CSV_LAYER("b", 8000, 8000, "x")
                               CSV_LAYER("c", 8000, 8000, "x")),
                       "layer 'c': takes the map past its limit of 134217728 tiles in all layers");
    assert_map_refused(TMX_WITH("infinite='1'",
                                "<layer><data><chunk x='-70000' width='1' height='1'/><chunk "
                                "width='1' height='1'/></data></layer>"),
                       "its chunks span the tiles -70000,0 to 0,0");

    assert_int_equal(truncate("map", TILED_BYTES_MAX + 1), 0);
    assert_false(survey_file("map"));
    assert_said("may have up to 64 MiB");
}

static void put_repeated(const char *head, const char *opening, const char *closing,
                         const char *tail, size_t count)
{
    struct buffer text = {0};
    buffer_append(&text, head, strlen(head));
    for (size_t i = 0; i < count; i++) buffer_append(&text, opening, strlen(opening));
    for (size_t i = 0; i < count; i++) buffer_append(&text, closing, strlen(closing));
    buffer_append(&text, tail, strlen(tail) + 1);
    put_file("map", (const char *)text.bytes);
    buffer_free(&text);
}

TEST(nesting_and_the_count_of_values_are_limited)
{
    const char *head = "<map width='1' height='1' tilewidth='1' tileheight='1'>";
    put_repeated(head, "<group>", "</group>", "</map>", TILED_NESTING_MAX);
    assert_true(survey_file("map"));
    put_repeated(head, "<group>", "</group>", "</map>", TILED_NESTING_MAX + 1);
    assert_false(survey_file("map"));
    assert_said("limit of 128 nested groups");
    put_repeated(head, "<a>", "</a>", "</map>", 100000);
    assert_false(survey_file("map"));
    assert_said("map:1: elements are nested too deeply");
    put_repeated("{'layers': ", "[", "]", "}", 100000);
    assert_false(survey_file("map"));
    assert_said("maximum parsing depth");
    put_repeated("{'layers': [", "[],", "", "0]}", TILED_VALUES_MAX);
    assert_false(survey_file("map"));
    assert_said("limit of 4194304 values");
}

TEST(no_entity_is_fetched_or_expanded)
{
    put_file("gids", "1");
    assert_map_refused(
        "<!DOCTYPE map [<!ENTITY e SYSTEM 'gids'>]>" TMX(1, 1, CSV_LAYER("a", 1, 1, "&e;")),
        "map:1: a DOCTYPE may not declare entities");
    put_file("map.dtd", "<!ENTITY e '1'>");
    assert_map_refused("<!DOCTYPE map SYSTEM 'map.dtd'>" TMX(1, 1, CSV_LAYER("a", 1, 1, "&e;")),
                       "has 0 tiles");
}

TEST(a_missing_tileset_is_a_warning_and_a_broken_one_a_problem)
{
    put_file("map",
             TMX(2, 1, "<tileset firstgid='1' source='set'/>" CSV_LAYER("collision", 2, 1, "0,1")));
    assert_true(survey_file("map"));
    assert_said("warning: map:2: tileset: set is missing");
    assert_walls(&folder.survey.map, ".#");

    put_file("set", "<tileset>\n<tile id='x'/></tileset>");
    assert_false(survey_file("map"));
    assert_said("set:2: tile x: id: must be a whole number");
}

TEST(only_regular_files_are_opened)
{
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_map_refused(
        TMX(1, 1, "<tileset firstgid='1' source='pipe'/><tileset firstgid='2' source='map'/>"),
        "source: cannot read pipe: it is not a regular file", "is not a Tiled tileset");
    assert_false(survey_file("pipe"));
    assert_said("pipe: cannot be read: it is not a regular file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MAP_TEST(every_encoding_in_either_format_gives_the_same_walls),
        MAP_TEST(layers_block_by_name_in_any_case_hidden_or_not),
        MAP_TEST(walkable_ids_count_from_the_start_of_their_tileset),
        MAP_TEST(a_tile_with_the_property_blocks_in_any_layer_from_any_tileset),
        MAP_TEST(an_infinite_map_is_as_large_as_its_chunks),
        MAP_TEST(the_offsets_of_nested_groups_add_up),
        MAP_TEST(an_untidy_file_reads_as_a_clean_one),
        MAP_TEST(a_broken_file_names_its_place_and_the_cause),
        MAP_TEST(every_broken_layer_is_named),
        MAP_TEST(nothing_is_unpacked_past_the_size_of_its_layer),
        MAP_TEST(sizes_are_refused_before_anything_is_unpacked),
        MAP_TEST(nesting_and_the_count_of_values_are_limited),
        MAP_TEST(no_entity_is_fetched_or_expanded),
        MAP_TEST(a_missing_tileset_is_a_warning_and_a_broken_one_a_problem),
        MAP_TEST(only_regular_files_are_opened),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
