/* A temporary folder of maps. Tests write them inline, with ' for " so that they need no escapes.
 */
#pragma once

#include "storage/world_survey.h"
#include "tests/world/reading.h"

/* Tiles are 10 pixels square. */
#define TMX_WITH(attributes, body)                                                                 \
    "<map tilewidth='10' tileheight='10' " attributes ">\n" body "</map>"
#define TMX(width, height, body) TMX_WITH("width='" #width "' height='" #height "'", body)
#define TMJ(width, height, keys)                                                                   \
    "{'tilewidth': 10, 'tileheight': 10, 'width': " #width ", 'height': " #height ", " keys "}"
#define CSV_LAYER(name, width, height, gids)                                                       \
    "<layer name='" name "' width='" #width "' height='" #height "'><data encoding='csv'>" gids    \
    "</data></layer>\n"
#define OBJECTS(objects) "<objectgroup>" objects "</objectgroup>\n"
#define OBJECT(attributes, properties)                                                             \
    "<object " attributes "><properties>" properties "</properties></object>"
#define PROPERTY(name, value) "<property name='" name "' value='" value "'/>"

struct map_folder {
    struct tiled_settings settings; /* For surveys. */
    struct survey survey;           /* The last of each that was read. */
    struct world *world;
    struct buffer lines; /* What that reported. */
};

extern struct map_folder folder;

/* Each test runs in an empty folder of its own. */
#define MAP_TEST(name) cmocka_unit_test_setup_teardown(name, map_folder_enter, map_folder_leave)
int map_folder_enter(void **state);
int map_folder_leave(void **state);

/* Makes its folder too, one level deep. */
void put_file(const char *path, const char *text);

bool survey_file(const char *path);

/* Saves it as "map", and expects no problem or warning. */
const struct survey *surveyed(const char *text);

/* Saves it as world.json. NULL if it is refused. */
const struct world *read_folder(const char *json);

/* Expects one line for each phrase, in order, and no other. */
#define assert_said(...) said(NAMES(__VA_ARGS__))
void said(const char *const phrases[]);

#define assert_map_refused(text, ...) map_refused(text, NAMES(__VA_ARGS__))
void map_refused(const char *text, const char *const phrases[]);

/* The whole map, in rows of # and . with a space between them. */
void assert_walls(const struct map *map, const char *picture);
