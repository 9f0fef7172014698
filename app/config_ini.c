/* The INI file. inih cuts long lines, keeps quotes and joins indented lines, so it is shown only
 * the section or the key of each line, and the value is kept here. */
#include <ini.h>
#include <stdio.h>
#include <string.h>

#include "app/config_draft.h"
#include "core/base/memory.h"
#include "storage/text_file.h"

static const char blanks[] = " \t", no_break_space[] = "\xc2\xa0";
static const char bad_syntax[] = "expected [section] or key = value";

struct ini {
    struct config_draft *draft;
    struct origin origin;
    char *rest;  /* The lines not yet read. */
    char *value; /* Of the current line, with its quotes and its comment. */
};

static void ini_problem(struct ini *ini, const char *cause)
{
    problems_add(&ini->draft->problems, "%s:%u: %s", ini->origin.name, ini->origin.line, cause);
}

static bool is_comment(char first)
{
    return first == '#' || first == ';';
}

static bool is_over(const char *text)
{
    text += strspn(text, blanks);
    return !*text || is_comment(*text);
}

static char *trim(char *text)
{
    text += strspn(text, blanks);
    size_t size = strlen(text);
    while (size > 0 && strchr(blanks, text[size - 1])) text[--size] = '\0';
    return text;
}

/* Returns NULL if a quote is not closed, or if more follows it than a comment. */
static char *bare_value(char *text)
{
    char *first = text + strspn(text, blanks);
    if (*first == '"' || *first == '\'') {
        char *close = strchr(first + 1, *first);
        if (!close || !is_over(close + 1)) return NULL;
        *close = '\0';
        return first + 1;
    }
    /* Only after a blank, so that a # can be part of a path or a key. */
    char *end = text;
    while (*end && !(strchr(blanks, *end) && is_comment(end[1]))) end++;
    *end = '\0';
    return trim(text);
}

static char *take_line(struct ini *ini)
{
    char *line = ini->rest, *end = line + strcspn(line, "\r\n");
    ini->rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
    ini->origin.line++;
    *end = '\0';
    return trim(line);
}

/* An ini_reader. A line that it has reported goes to inih as an empty one. */
static char *feed_line(char *out, int capacity, void *context)
{
    struct ini *ini = context;
    if (!*ini->rest) return NULL;
    char *line = take_line(ini);
    char *end = line + strcspn(line, *line == '[' ? "]" : "=:");
    out[0] = '\0';
    if (is_over(line)) return out;

    /* Text pasted from a web page has these, and they would hide a comment inside a path. */
    if (memmem(line, strcspn(line, "\"'#;"), no_break_space, strlen(no_break_space))) {
        ini_problem(ini, "has a no-break space (U+00A0); type an ordinary one");
        return out;
    }
    if (!*end || (*end == ']' && !is_over(end + 1))) {
        ini_problem(ini, bad_syntax);
        return out;
    }
    bool is_section = *end == ']';
    *end = '\0';
    ini->value = end + 1;
    if (is_section)
        snprintf(out, (size_t)capacity, "[%s]", config_shown(trim(line + 1)));
    else
        snprintf(out, (size_t)capacity, "%s=", config_shown(trim(line)));
    return out;
}

static int take_setting(void *context, const char *section, const char *key, const char *empty)
{
    (void)empty;
    struct ini *ini = context;
    const struct setting *setting = config_draft_find(ini->draft, ini->origin, section, key);
    const char *value = bare_value(ini->value);
    if (!value)
        ini_problem(ini, "a value that starts with a quote must end with it");
    else if (setting)
        config_draft_set(ini->draft, ini->origin, setting, value);
    return 1;
}

void config_draft_read_ini(struct config_draft *draft, const char *path, const char *text,
                           size_t size)
{
    if (size > CONFIG_FILE_BYTES_MAX) {
        problems_add(&draft->problems, "%s: the file is over %d MiB", path,
                     CONFIG_FILE_BYTES_MAX >> 20);
        return;
    }
    const char *cause = text_file_begin(&text, &size);
    if (cause) problems_add(&draft->problems, "%s: %s", path, cause);
    if (cause || size == 0) return;

    char *copy = memcpy(memory_new(size + 1, 1), text, size);
    struct ini ini = {.draft = draft, .origin = {.name = path}, .rest = copy};
    int bad_line = ini_parse_stream(feed_line, &ini, take_setting, &ini);
    if (bad_line != 0) {
        ini.origin.line = (uint32_t)bad_line;
        ini_problem(&ini, bad_syntax);
    }
    memory_wipe(copy, size);
    free(copy);
}
