#include "tests/world/map_folder.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct map_folder folder;

static char root[PATH_MAX];

int map_folder_enter(void **state)
{
    (void)state;
    folder = (struct map_folder){.settings = tiled_settings_default()};
    const char *temporary = getenv("TMPDIR");
    snprintf(root, sizeof root, "%s/worldring-maps-XXXXXX", temporary ? temporary : "/tmp");
    return mkdtemp(root) ? chdir(root) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int map_folder_leave(void **state)
{
    (void)state;
    survey_free(&folder.survey);
    world_free(folder.world);
    buffer_free(&folder.lines);
    return chdir("/") || nftw(root, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void put_bytes(const char *path, const void *bytes, size_t size)
{
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%.*s", (int)strcspn(path, "/"), path);
    if (strchr(path, '/')) mkdir(parent, 0700);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void put_file(const char *path, const char *text)
{
    size_t size = strlen(text);
    char *quoted = memory_new(size, 1);
    for (size_t i = 0; i < size; i++) quoted[i] = text[i] == '\'' ? '"' : text[i];
    put_bytes(path, quoted, size);
    free(quoted);
}

static void forget_lines(void)
{
    folder.lines.size = 0;
    *buffer_reserve(&folder.lines, 1) = '\0';
}

bool survey_file(const char *path)
{
    static struct problems problems;
    problems = (struct problems){.report = collect_problem, .context = &folder.lines};
    forget_lines();
    survey_free(&folder.survey);
    return survey_read(&folder.survey, path, &folder.settings, &problems);
}

const struct survey *surveyed(const char *text)
{
    put_file("map", text);
    bool sound = survey_file("map");
    assert_string_equal(folder.lines.bytes, "");
    assert_true(sound);
    return &folder.survey;
}

const struct world *read_folder(const char *json)
{
    put_file("world.json", json);
    forget_lines();
    world_free(folder.world);
    folder.world = world_read(".", collect_problem, &folder.lines);
    return folder.world;
}

void said(const char *const phrases[])
{
    assert_lines_hold(&folder.lines, phrases);
}

void map_refused(const char *text, const char *const phrases[])
{
    put_file("map", text);
    assert_false(survey_file("map"));
    said(phrases);
}

void assert_walls(const struct map *map, const char *picture)
{
    struct rect bounds = map->terrain.bounds;
    struct buffer drawn = {0};
    RECT_EACH (tile, bounds) {
        if (tile.x == bounds.left && tile.y > bounds.top) buffer_append(&drawn, " ", 1);
        buffer_append(&drawn, terrain_blocked(&map->terrain, tile) ? "#" : ".", 1);
    }
    buffer_append(&drawn, "", 1);
    assert_string_equal(drawn.bytes, picture);
    buffer_free(&drawn);
}
