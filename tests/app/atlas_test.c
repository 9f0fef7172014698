#include "app/admin/atlas.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "storage/world_reader.h"
#include "tests/support/test.h"

static struct atlas sample = {.port = 7400};

static void complain(void *context, const char *problem)
{
    (void)context;
    fail_msg("%s", problem);
}

static int read_sample(void **state)
{
    (void)state;
    sample.world = world_read(SOURCE_DIR "/examples/world", complain, NULL);
    return sample.world ? 0 : -1;
}

static int free_sample(void **state)
{
    (void)state;
    world_free((struct world *)sample.world);
    return 0;
}

/* The phrase has ' for ". */
static bool says(const struct atlas *atlas, const char *path, const char *phrase)
{
    char *text = atlas_read(atlas, path);
    assert_non_null(text);
    for (char *quote = text; (quote = strchr(quote, '"'));) *quote = '\'';
    bool found = strstr(text, phrase);
    free(text);
    return found;
}

TEST(the_world_gives_the_game_port_and_only_what_players_can_see)
{
    const char *path = "/play/world.json";
    assert_true(says(&sample, path, "'host':null,'port':7400,'tls':false,'reach':3.0"));
    assert_true(says(&(struct atlas){sample.world, "play.example.com", 443, true}, path,
                     "'host':'play.example.com','port':443,'tls':true"));
    assert_true(says(&sample, path,
                     "{'name':'mend','target':'friend','cast_ms':1500,'cooldown_ms':6000,"
                     "'range':8.0,'min_level':2}"));
    assert_true(says(&sample, path, "{'name':'sword','stack':1,'slot':'hand','power':4"));
    assert_false(says(&sample, path, "cinders"));
    assert_false(says(&sample, path, "hoard"));
}

TEST(a_map_gives_its_zones_in_tiles_and_where_its_portals_lead)
{
    const char *field = "/play/maps/field.json";
    assert_true(says(&sample, field, "'zones':[{'left':0,'top':0,'right':32,'bottom':32},"));
    assert_true(says(&sample, field, ",{'left':32,'top':32,'right':64,'bottom':40}]"));
    assert_false(says(&sample, field, "wolf"));
    const char *crypt = "/play/maps/dungeon-2.json";
    assert_true(says(&sample, crypt, "'daylight':false,'pvp':false,'zones':[]"));
    assert_true(says(&sample, crypt, "{'map':'dungeon-3','title':'The Vault','min_level':3}"));
}

TEST(the_runs_of_each_sample_map_are_its_walls)
{
    for (uint32_t i = 0; i < sample.world->map_count; i++) {
        const struct map *map = &sample.world->maps[i];
        char path[128];
        snprintf(path, sizeof path, "/play/maps/%s/0/0.json", map->label);
        char *text = atlas_read(&sample, path);
        json_t *block = json_loads(text, 0, NULL), *runs = json_object_get(block, "runs");
        size_t next = 0;
        json_int_t left = 0;
        RECT_EACH (tile, map->terrain.bounds) {
            while (left == 0 && next < json_array_size(runs))
                left = json_integer_value(json_array_get(runs, next++));
            left--;
            assert_int_equal(next % 2 == 0, terrain_blocked(&map->terrain, tile));
        }
        assert_int_equal(left, 0);
        assert_int_equal(next, json_array_size(runs));
        json_decref(block);
        free(text);
    }
}

TEST(the_largest_map_comes_a_block_at_a_time)
{
    struct map map = {.label = "a.moor", .terrain.bounds = {-100, -100, 65436, 65430}};
    terrain_block(&map.terrain, (struct rect){65434, 65429, 65436, 65430});
    struct atlas atlas = {.world = &(struct world){.maps = &map, .map_count = 1}};
    assert_true(says(&atlas, "/play/maps/a.moor.json", "'block_tiles':128"));
    assert_true(says(&atlas, "/play/maps/a.moor/0/0.json", "'bottom':28},'runs':[16384]"));
    assert_true(says(&atlas, "/play/maps/a.moor/511/511.json",
                     "{'left':65308,'top':65308,'right':65436,'bottom':65430},'runs':[15614,2]"));
    assert_null(atlas_read(&atlas, "/play/maps/a.moor/512/0.json"));
    terrain_free(&map.terrain);
}

TEST(no_other_path_has_an_answer)
{
    static const char *const endings[] = {
        "",
        ".json",
        "town",
        "town.",
        "town.jsonx",
        "moor.json",
        "town/",
        "town/0",
        "town/0.json",
        "town/0/",
        "town/0/0",
        "town//0.json",
        "town/1/0.json",
        "town/0/-1.json",
        "town/99999999999/0.json",
        "/0/0.json",
        "../world.json",
        "town/0/0.json/",
        "town/0/0/0.json",
    };
    char path[512];
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        snprintf(path, sizeof path, "/play/maps/%s", endings[i]);
        assert_null(atlas_read(&sample, path));
    }
    snprintf(path, sizeof path, "/play/maps/%0400d.json", 0);
    assert_null(atlas_read(&sample, path));
    assert_null(atlas_read(&sample, "/play/"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_world_gives_the_game_port_and_only_what_players_can_see),
        cmocka_unit_test(a_map_gives_its_zones_in_tiles_and_where_its_portals_lead),
        cmocka_unit_test(the_runs_of_each_sample_map_are_its_walls),
        cmocka_unit_test(the_largest_map_comes_a_block_at_a_time),
        cmocka_unit_test(no_other_path_has_an_answer),
    };
    return cmocka_run_group_tests(tests, read_sample, free_sample);
}
