/* From text to a tree, with problems placed by line and column. */
#include <stdio.h>

#include "core/base/check.h"
#include "storage/text_file.h"
#include "storage/world_node.h"

enum { DUPLICATES_REPORTED_MAX = 16 };

/* As reals, integers of any size reach the range checks, which know their key. */
enum { LOAD_FLAGS = JSON_DECODE_INT_AS_REAL | JSON_DECODE_ANY };

static bool lacks_comma(const json_error_t *error)
{
    bool unclosed = strstr(error->text, "'}' expected") == error->text ||
                    strstr(error->text, "']' expected") == error->text;
    return unclosed && json_error_code(error) != json_error_premature_end_of_input;
}

/* jansson says what it expected. These are the usual reasons why that was not there. */
static const char *syntax_hint(const json_error_t *error, const char *text, size_t size)
{
    if (json_error_code(error) == json_error_invalid_utf8) return "; save the file as UTF-8";
    if (error->position < 1 || (size_t)error->position > size) return "";

    const char *last = text + error->position - 1;
    if (*last == '/' || *last == '#')
        return "; JSON has no comments, but a \"$comment\" key will do";
    if (*last == '\'') return "; JSON takes only double quotes";
    if (*last != '}' && *last != ']')
        return lacks_comma(error) ? "; is a comma missing before it?" : "";
    while (last > text && strchr(" \t\r\n", last[-1])) last--;
    return last > text && last[-1] == ',' ? "; JSON allows no comma after the last entry" : "";
}

/* `end` is the offset of the key's closing quote. */
static void report_duplicate(struct node root, int line, const char *text, size_t end)
{
    size_t start = end;
    while (start > 1 && (text[start - 1] != '"' || text[start - 2] == '\\')) start--;
    problems_add(root.problems, "%s:%d: duplicate key '%.*s'", root.key, line,
                 (int)MIN(end - start, LABEL_BYTES_MAX), text + start);
}

/* jansson stops at the first duplicate, so each one found is renamed in a copy to reach the next.
 */
static void report_duplicates(struct node root, const char *text, size_t size)
{
    struct buffer copy = {0};
    size_t copied = 0;
    for (unsigned i = 0; i < DUPLICATES_REPORTED_MAX; i++) {
        uint32_t renamed = copy.size;
        buffer_append(&copy, text + copied, size - copied);

        json_error_t error;
        json_t *json =
            json_loadb((char *)copy.bytes, copy.size, LOAD_FLAGS | JSON_REJECT_DUPLICATES, &error);
        json_decref(json);
        if (json || (uint32_t)error.position <= renamed) break;

        copy.size = (uint32_t)error.position - 1;
        copied += copy.size - renamed;
        report_duplicate(root, error.line, text, copied);
        char suffix[sizeof "\\u0001" + 10];
        buffer_append(&copy, suffix, (size_t)snprintf(suffix, sizeof suffix, "\\u0001%u", i));
    }
    buffer_free(&copy);
}

struct node node_parse(struct problems *problems, const char *path, const char *text, size_t size)
{
    struct node root = {.problems = problems, .key = path};
    const char *cause = text_file_begin(&text, &size);
    if (cause || size == 0) {
        node_problem(root, "%s", cause ? cause : "the file is empty");
        return root;
    }

    json_error_t error;
    root.json = json_loadb(text, size, LOAD_FLAGS, &error);
    if (root.json)
        report_duplicates(root, text, size);
    else
        problems_add(problems, "%s:%d:%d: %s%s", path, error.line, error.column, error.text,
                     syntax_hint(&error, text, size));
    return root;
}
