#include "app/admin/table.h"

#include <ctype.h>
#include <string.h>
#include <utf8proc.h>

#include "core/base/check.h"
#include "core/base/memory.h"

enum { COLUMNS_MAX = 32, GAP = 2 };

static bool is_safe(utf8proc_int32_t code)
{
    utf8proc_category_t category = utf8proc_category(code);
    return category != UTF8PROC_CATEGORY_CC && category != UTF8PROC_CATEGORY_CF &&
           category != UTF8PROC_CATEGORY_ZL && category != UTF8PROC_CATEGORY_ZP;
}

/* Returns how many columns the text takes. With no `out`, it only measures. */
static int put(FILE *out, const char *text)
{
    int width = 0;
    while (*text) {
        utf8proc_int32_t code;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text, -1, &code);
        char shown[sizeof "\\u{10ffff}"] = "";
        if (size < 0) {
            size = 1;
            width += snprintf(shown, sizeof shown, "\\x%02x", (uint8_t)*text);
        } else if (is_safe(code)) {
            memcpy(shown, text, (size_t)size);
            width += utf8proc_charwidth(code);
        } else {
            width += snprintf(shown, sizeof shown, "\\u{%x}", (unsigned)code);
        }
        if (out) fputs(shown, out);
        text += size;
    }
    return width;
}

void terminal_print(FILE *out, const char *text)
{
    put(out, text);
}

static int put_value(FILE *out, const json_t *value)
{
    if (!value || json_is_null(value)) return put(out, "-");
    if (json_is_string(value)) return put(out, json_string_value(value));
    if (json_is_boolean(value)) return put(out, json_is_true(value) ? "yes" : "no");
    if (json_is_array(value) && json_array_size(value) == 0) return put(out, "none");
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
    CHECK(text);
    int width = put(out, text);
    free(text);
    return width;
}

static int put_heading(FILE *out, const char *name)
{
    char heading[64];
    size_t size = 0;
    for (; name[size] && size < sizeof heading - 1; size++)
        heading[size] = (char)toupper((uint8_t)name[size]);
    heading[size] = '\0';
    return put(out, heading);
}

struct columns {
    const char *names[COLUMNS_MAX];
    int widths[COLUMNS_MAX];
    size_t count;
};

static void fit_row(struct columns *columns, json_t *row)
{
    for (void *at = json_object_iter(row); at; at = json_object_iter_next(row, at)) {
        const char *name = json_object_iter_key(at);
        size_t i = 0;
        while (i < columns->count && strcmp(columns->names[i], name) != 0) i++;
        if (i == COLUMNS_MAX) continue;
        if (i == columns->count) {
            columns->names[columns->count++] = name;
            columns->widths[i] = put_heading(NULL, name);
        }
        int width = put_value(NULL, json_object_iter_value(at));
        columns->widths[i] = MAX(columns->widths[i], width);
    }
}

/* With no `row`, the headings. */
static void print_row(FILE *out, const struct columns *columns, const json_t *row)
{
    for (size_t i = 0; i < columns->count; i++) {
        const char *name = columns->names[i];
        int width = row ? put_value(out, json_object_get(row, name)) : put_heading(out, name);
        if (i + 1 < columns->count) fprintf(out, "%*s", columns->widths[i] - width + GAP, "");
    }
    fputc('\n', out);
}

static void print_rows(FILE *out, const json_t *rows)
{
    struct columns columns = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) fit_row(&columns, json_array_get(rows, i));
    print_row(out, &columns, NULL);
    for (size_t i = 0; i < json_array_size(rows); i++)
        print_row(out, &columns, json_array_get(rows, i));
}

static bool is_table(const json_t *value)
{
    const json_t *first = json_array_get(value, 0);
    return json_is_object(first);
}

static bool is_field(void *at)
{
    return !is_table(json_object_iter_value(at)) &&
           strcmp(json_object_iter_key(at), "truncated") != 0;
}

void table_print(FILE *out, const json_t *object)
{
    json_t *fields = (json_t *)object; /* Jansson's iterators take no const. */
    int names_width = 0;
    for (void *at = json_object_iter(fields); at; at = json_object_iter_next(fields, at))
        if (is_field(at)) names_width = MAX(names_width, put(NULL, json_object_iter_key(at)));
    for (void *at = json_object_iter(fields); at; at = json_object_iter_next(fields, at)) {
        if (!is_field(at)) continue;
        int width = put(out, json_object_iter_key(at));
        fprintf(out, "%*s", names_width - width + GAP, "");
        put_value(out, json_object_iter_value(at));
        fputc('\n', out);
    }
    bool first = names_width == 0;
    for (void *at = json_object_iter(fields); at; at = json_object_iter_next(fields, at)) {
        if (!is_table(json_object_iter_value(at))) continue;
        if (!first) fputc('\n', out);
        first = false;
        print_rows(out, json_object_iter_value(at));
    }
    const json_t *truncated = json_object_get(object, "truncated");
    if (json_is_true(truncated)) fputs("... and more\n", out);
}
