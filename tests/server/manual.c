#include "tests/server/manual.h"

#include <string.h>

#include "tests/server/server.h"

#define FENCE "```"
#define INDENT "    "

enum { LINE_BYTES_MAX = 1024 };

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void note_paths(const char *line, struct code_block *block)
{
    for (const char *end; (line = strchr(line, '`')) && (end = strchr(++line, '`')); line = end + 1)
        if (memchr(line, '/', (size_t)(end - line)))
            snprintf(block->path, sizeof block->path, "%.*s", (int)(end - line), line);
}

static void append(char text[BLOCK_BYTES_MAX], const char *line)
{
    size_t size = strlen(text), added = strlen(line);
    assert_true(size + added < BLOCK_BYTES_MAX);
    memcpy(text + size, line, added + 1);
}

bool manual_next_block(FILE *page, struct code_block *block)
{
    char line[LINE_BYTES_MAX];
    *block = (struct code_block){0};
    do {
        if (!fgets(line, sizeof line, page)) return false;
        note_paths(line, block);
    } while (!starts_with(line, FENCE));

    (void)sscanf(line, FENCE "%15[a-z]", block->language);
    while (fgets(line, sizeof line, page) && !starts_with(line, FENCE)) append(block->text, line);
    return true;
}

/* Copies the line at `*text`, with its end, and moves past it. */
static bool take_line(const char **text, char line[LINE_BYTES_MAX])
{
    const char *end = strchr(*text, '\n');
    if (!end) return false;
    snprintf(line, LINE_BYTES_MAX, "%.*s", (int)(end + 1 - *text), *text);
    *text = end + 1;
    return true;
}

const char *manual_play(const struct code_block *block)
{
    char line[LINE_BYTES_MAX], input[BLOCK_BYTES_MAX] = "";
    const char *text = block->text;
    assert_true(take_line(&text, line) && strstr(line, "worldring client --quiet\n"));
    while (take_line(&text, line))
        if (!starts_with(line, INDENT)) append(input, line);

    server.surroundings.input = input;
    const char *printed = run_expecting(0, WORDS("client", server.address, "--quiet"));
    server.surroundings.input = NULL;

    const char *rest = printed;
    for (text = block->text; rest && take_line(&text, line);)
        if (starts_with(line, INDENT)) rest = strstr(rest, line + strlen(INDENT));
    if (!rest) fail_msg("the client did not print\n%sin its turn, but:\n%s", line, printed);
    return printed;
}
