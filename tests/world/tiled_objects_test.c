/* Objects: their shapes, their templates and their properties. */
#include "tests/world/map_folder.h"

#define WALL(attributes, inside) "<object type='collision' " attributes ">" inside "</object>"

static const char *region_at(int32_t x, int32_t y)
{
    const struct region *region = regions_at(&folder.survey.map.regions, (struct cell){x, y});
    return region ? region->label : "";
}

TEST(a_few_stray_pixels_do_not_change_what_a_rectangle_blocks)
{
    assert_walls(
        &surveyed(TMX(4, 3, OBJECTS(WALL("x='10' y='10' width='20' height='10'", ""))))->map,
        ".... .##. ....");
    assert_walls(
        &surveyed(TMX(4, 3, OBJECTS(WALL("x='9.25' y='10.5' width='22.5' height='10.75'", ""))))
             ->map,
        ".... .##. ....");
}

TEST(a_point_and_a_thin_rectangle_still_block)
{
    const char *map =
        TMX(4, 3,
            OBJECTS(WALL("x='0' y='11' width='30' height='2'", "") WALL("x='39' y='20'", "<point/>")
                        WALL("x='-90' y='0' width='20' height='20'", "")));
    assert_walls(&surveyed(map)->map, ".... ###. ...#");
}

TEST(an_ellipse_and_a_polygon_block_their_insides)
{
    assert_walls(&surveyed(TMX(4, 4, OBJECTS(WALL("width='40' height='40'", "<ellipse/>"))))->map,
                 ".##. #### #### .##.");
    const char *cup = TMX(
        4, 3,
        OBJECTS(WALL("x='10'", "<polygon points='-10,0 0,0 0,20 20,20 20,0 30,0 30,30 -10,30'/>")));
    assert_walls(&surveyed(cup)->map, "#..# #..# ####");
}

TEST(a_line_blocks_what_it_runs_through_and_is_not_closed)
{
    const char *map =
        TMJ(4, 3,
            "'layers': [{'type': 'objectgroup', 'objects': [{'class': 'collision', 'x': 2, 'y': 2, "
            "'polyline': [{'x': 0, 'y': 0}, {'x': 35, 'y': 0}, {'x': 35, 'y': 26}]}]}]");
    assert_walls(&surveyed(map)->map, "#### ...# ...#");
}

TEST(rotation_is_clockwise_about_the_origin_and_leaves_no_gap)
{
    assert_walls(
        &surveyed(TMX(3, 3, OBJECTS(WALL("x='20' width='20' height='10' rotation='90'", ""))))->map,
        ".#. .#. ...");
    assert_walls(
        &surveyed(TMX(4, 4, OBJECTS(WALL("x='2' width='52' height='1' rotation='45'", ""))))->map,
        "#... .#.. ..#. ...#");
}

TEST(a_tile_object_stands_on_its_anchor_and_inherits_from_its_tile)
{
    const char *map = TMX(
        5, 3,
        "<tileset firstgid='1' tilewidth='10' tileheight='20'><tile id='0' "
        "type='collision'/></tileset>"
        "<tileset firstgid='5' objectalignment='topright'><tile id='1'><properties>" PROPERTY(
            "collides",
            "true") "</properties></tile></tileset>" OBJECTS("<object gid='2147483649' x='0' "
                                                             "y='30'/><object gid='6' x='50' y='0' "
                                                             "width='20' height='10'/><object "
                                                             "gid='5' x='50' y='20' width='10' "
                                                             "height='10'/>"));
    assert_walls(&surveyed(map)->map, "...## #.... #....");
}

#define ISOMETRIC(body)                                                                            \
    "<map orientation='isometric' width='3' height='3' tilewidth='20' tileheight='10'>" body       \
    "</map>"

TEST(isometric_objects_follow_the_grid_and_offsets_the_screen)
{
    assert_walls(
        &surveyed(ISOMETRIC(OBJECTS(WALL("x='10' y='0' width='20' height='10'", ""))))->map,
        ".## ... ...");
    assert_walls(&surveyed(ISOMETRIC("<objectgroup offsetx='-10' offsety='15'>" WALL(
                               "width='10' height='10'", "") "</objectgroup>"))
                      ->map,
                 "... ... .#.");
    assert_walls(
        &surveyed(ISOMETRIC(OBJECTS(WALL("gid='1' x='30' y='20' width='20' height='50'", ""))))
             ->map,
        "... ..# ...");
}

TEST(an_object_overrides_its_template_which_overrides_its_tile)
{
    put_file("parts/set.tsx",
             "<tileset><tile id='2' class='warp'><properties>" PROPERTY("dest_map", "cave")
                 PROPERTY("dest_x", "1") PROPERTY("dest_y", "1") "</properties></tile></tileset>");
    put_file("parts/stairs.tx", "<template><tileset firstgid='1' source='set.tsx'/>" OBJECT(
                                    "gid='3' width='10' height='10'",
                                    PROPERTY("dest_x", "2") PROPERTY("dest_y", "2")) "</template>");
    put_file("parts/rock.tj",
             "{'type': 'template', 'object': {'type': 'collision', 'polygon': [{'x': 0, 'y': 0}, "
             "{'x': 20, 'y': 0}, {'x': 20, 'y': 10}, {'x': 0, 'y': 10}]}}");
    const struct survey *survey = surveyed(TMX(
        3, 2,
        "<tileset firstgid='1'/>" OBJECTS(OBJECT(
            "template='parts/stairs.tx' y='10'",
            PROPERTY(
                "dest_y",
                "3")) "<object template='parts/rock.tj' x='10'/><object template='parts/rock.tj' "
                      "y='10'/><object template='parts/rock.tj' type='flower'/>")));
    assert_walls(&survey->map, ".## ##.");
    assert_int_equal(survey->portals.count, 1);
    assert_string_equal(survey->portals.items[0].name, "cave");
    assert_true(cell_equal(survey->portals.items[0].tile, (struct cell){2, 3}));
}

TEST(a_property_that_an_object_empties_is_not_inherited)
{
    put_file("exit.tx",
             "<template>" OBJECT("type='warp'", PROPERTY("dest_map", "cave") PROPERTY("dest_x", "2")
                                                    PROPERTY("dest_y", "2")) "</template>");
    const struct survey *survey = surveyed(
        TMX(1, 1,
            OBJECTS(OBJECT("template='exit.tx'", PROPERTY("dest_x", "") PROPERTY("dest_y", "")))));
    assert_string_equal(survey->portals.items[0].name, "cave");
    assert_false(survey->portals.items[0].has_tile);
}

#define TILE(id, properties) "<tile id='" #id "'><properties>" properties "</properties></tile>"

TEST(one_true_collision_property_blocks_whatever_the_others_say)
{
    put_file("set.tsx",
             "<tileset>" TILE(0, PROPERTY("blocked", "true") PROPERTY("collides", "false"))
                 TILE(1, PROPERTY("blocked", "false") PROPERTY("collides", "true"))
                     TILE(2, PROPERTY("blocked", "false")) "</tileset>");
    const char *map =
        TMX(3, 1, "<tileset firstgid='1' source='set.tsx'/>" CSV_LAYER("ground", 3, 1, "1,2,3"));
    assert_walls(&surveyed(map)->map, "##.");
}

TEST(case_does_not_matter_in_any_alphabet)
{
    folder.settings.types[TILED_COLLISION].items[0] = "стена";
    const char *map = TMX(4, 1,
                          OBJECTS("<object type='Стена'/><object type='стен' x='10'/>"
                                  "<object type='стенам' x='20'/><object type='СТЕНА' x='30'/>"));
    put_file("map", map);
    assert_true(survey_file("map"));
    assert_said("'стен' are skipped; did you mean 'стена'?", "'стенам' are skipped");
    assert_walls(&folder.survey.map, "#..#");
}

TEST(a_group_named_for_collision_does_not_pass_for_its_layers)
{
    put_file("map", TMX(2, 1,
                        "<group name='Collision'><group>" CSV_LAYER("rocks", 2, 1, "1,0")
                            CSV_LAYER("collision 2", 2, 1,
                                      "0,1") "</group></group>" CSV_LAYER("grass", 2, 1, "1,1")));
    assert_true(survey_file("map"));
    assert_said("layer 'rocks': only its group is named as a collision layer");
    assert_walls(&folder.survey.map, ".#");
}

TEST(a_missing_template_is_one_problem_however_often_it_is_used)
{
    assert_map_refused(
        TMX(1, 1, OBJECTS("<object id='7' template='a.tx'/><object template='a.tx'/>")),
        "map:2: object 7: template: cannot read a.tx: No such file");
}

TEST(properties_read_alike_however_they_were_typed)
{
    static const char *const maps[] = {
        TMX(1, 1,
            OBJECTS(OBJECT(
                "type=' Warp'",
                "<property name='DEST_MAP'> 12\n</property>" PROPERTY("dest_x ", "3.0")
                    PROPERTY("dest_y", " -4 ") "<property name='look' "
                                               "type='class'><properties>" PROPERTY(
                                                   "dest_x", "9") "</properties></property>"))),
        TMJ(1, 1,
            "'layers': [{'type': 'objectgroup', 'objects': [{'type': '', 'class': 'portal', "
            "'properties': [{'name': 'dest_map', 'value': 12}, {'name': 'dest_x', 'value': 3.5}, "
            "{'name': 'dest_y', 'value': '-4'}]}]}]"),
        TMJ(1, 1,
            "'layers': [{'type': 'objectgroup', 'objects': [{'type': 'warp', 'properties': "
            "{'dest_map': '12', 'dest_x': 3, 'dest_y': -4}}]}]"),
    };
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        const struct survey *survey = surveyed(maps[i]);
        assert_int_equal(survey->portals.count, 1);
        assert_string_equal(survey->portals.items[0].name, "12");
        assert_true(cell_equal(survey->portals.items[0].tile, (struct cell){3, -4}));
    }
}

#define REGION(name, attributes, properties)                                                       \
    OBJECT("type='region' name='" name "' " attributes, properties)

TEST(shapes_that_share_a_name_are_one_region)
{
    const struct survey *survey = surveyed(TMX(
        9, 9,
        OBJECTS(REGION("Café", "width='20' height='10'", "")
                    REGION("町", "width='90' height='90'", PROPERTY("light", "7"))
                        REGION("Café", "y='50' width='10' height='10'", PROPERTY("parent", "町"))
                            REGION("fog", "x='10' width='80' height='10'",
                                   PROPERTY("priority",
                                            "1")) "<object type='region' name='pond' x='50' y='50' "
                                                  "width='40' height='40'><ellipse/></object>")));
    assert_int_equal(survey->map.regions.all.count, 4);
    assert_string_equal(region_at(0, 0), "Café");
    assert_string_equal(region_at(0, 5), "Café");
    assert_string_equal(region_at(1, 0), "fog");
    assert_string_equal(region_at(5, 5), "町");
    assert_string_equal(region_at(6, 5), "pond");
    assert_string_equal(region_at(9, 0), "");
    assert_int_equal(region_light(regions_find(&survey->map.regions, "Café")), 7);
    assert_int_equal(regions_find(&survey->map.regions, "pond")->area_tiles, 12);
}

TEST(every_faulty_object_is_named)
{
    assert_map_refused(
        TMX(9, 9,
            OBJECTS("<object id='1' x='1,5'/>\n" WALL("x='1e9'", "") "\n" REGION(
                "inn", "", PROPERTY("parent", "towm") PROPERTY("priority", "1"))
                        REGION("inn", "", PROPERTY("priority", "2"))
                            REGION("town", "", PROPERTY("parent", "town"))
                                OBJECT("id='5' name='Exit' type='warp'", PROPERTY("dest_x", "1"))
                                    OBJECT("type='spawn'", PROPERTY("count", "0") PROPERTY(
                                                               "respawn_seconds", "soon")))),
        "map:2: object 1: x: must be a number", "map:3: object: lies more than 524288 tiles",
        "parent: no region of this map is called 'towm'; did you mean 'town'?",
        "priority: differs from that of another part", "the parents of 'town' form a loop",
        "map:4: object 5 'Exit': dest_map: is required", "dest_y: is required",
        "count: must be a whole number from 1", "respawn_seconds: must be a number or \"never\"");
}

TEST(what_was_probably_meant_to_count_earns_a_warning)
{
    put_file(
        "map",
        TMX(1, 1,
            "<objectgroup name='Collision'><object width='10' height='10'/></objectgroup>" OBJECTS(
                "<object type='region'/><object type='door' name='far' x='50'/>")));
    assert_true(survey_file("map"));
    assert_said("warning: map:2: layer 'Collision': its objects with no type (1) block nothing",
                "'far': is outside the map, so it is left out", "has no name");
    assert_walls(&folder.survey.map, ".");
}

TEST(shapes_cannot_take_unbounded_time_or_memory)
{
    assert_map_refused(TMX(65536, 65536, OBJECTS(WALL("width='655360' height='655360'", ""))),
                       "limit of 262144 sectors with walls");
#define SLIVER "<object type='region' name='a' width='20' height='655360'><ellipse/></object>"
    assert_map_refused(TMX(2, 65536, OBJECTS(SLIVER SLIVER SLIVER SLIVER SLIVER)),
                       "limit of 16777216 steps");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MAP_TEST(a_few_stray_pixels_do_not_change_what_a_rectangle_blocks),
        MAP_TEST(a_point_and_a_thin_rectangle_still_block),
        MAP_TEST(an_ellipse_and_a_polygon_block_their_insides),
        MAP_TEST(a_line_blocks_what_it_runs_through_and_is_not_closed),
        MAP_TEST(rotation_is_clockwise_about_the_origin_and_leaves_no_gap),
        MAP_TEST(a_tile_object_stands_on_its_anchor_and_inherits_from_its_tile),
        MAP_TEST(isometric_objects_follow_the_grid_and_offsets_the_screen),
        MAP_TEST(an_object_overrides_its_template_which_overrides_its_tile),
        MAP_TEST(a_property_that_an_object_empties_is_not_inherited),
        MAP_TEST(one_true_collision_property_blocks_whatever_the_others_say),
        MAP_TEST(case_does_not_matter_in_any_alphabet),
        MAP_TEST(a_group_named_for_collision_does_not_pass_for_its_layers),
        MAP_TEST(a_missing_template_is_one_problem_however_often_it_is_used),
        MAP_TEST(properties_read_alike_however_they_were_typed),
        MAP_TEST(shapes_that_share_a_name_are_one_region),
        MAP_TEST(every_faulty_object_is_named),
        MAP_TEST(what_was_probably_meant_to_count_earns_a_warning),
        MAP_TEST(shapes_cannot_take_unbounded_time_or_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
