#include "tests/world/reading.h"

#include "core/base/buffer.h"

void collect_problem(void *lines, const char *problem)
{
    buffer_append(lines, problem, strlen(problem));
    buffer_append(lines, "\n", 1);
    *buffer_reserve(lines, 1) = '\0';
}

static struct world *parse(const char *json, struct buffer *lines)
{
    size_t size = strlen(json);
    char *text = memory_new(size, 1);
    for (size_t i = 0; i < size; i++) text[i] = json[i] == '\'' ? '"' : json[i];
    *buffer_reserve(lines, 1) = '\0';
    struct world *world = world_parse("world.json", text, size, collect_problem, lines);
    free(text);
    return world;
}

struct world *accepted(const char *json)
{
    struct buffer lines = {0};
    struct world *world = parse(json, &lines);
    assert_string_equal(lines.bytes, "");
    assert_non_null(world);
    buffer_free(&lines);
    return world;
}

void assert_lines_hold(const struct buffer *lines, const char *const phrases[])
{
    const char *line = (const char *)lines->bytes;
    for (; *phrases; phrases++) {
        const char *end = strchrnul(line, '\n');
        if (!memmem(line, (size_t)(end - line), *phrases, strlen(*phrases)))
            fail_msg("wanted \"%s\" in:\n%s", *phrases, line);
        line = end + 1;
    }
    assert_string_equal(line, "");
}

void refused(const char *json, const char *const phrases[])
{
    struct buffer lines = {0};
    assert_null(parse(json, &lines));
    assert_lines_hold(&lines, phrases);
    buffer_free(&lines);
}
