#include "storage/world_node.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "core/base/check.h"
#include "core/base/memory.h"
#include "storage/world_suggestion.h"

/* Of a key or a value in a message: enough to show that a label is too long. */
enum { SHOWN_BYTES_MAX = LABEL_BYTES_MAX + 1 };

struct line {
    char text[PROBLEM_BYTES_MAX + 1];
};

__attribute__((format(printf, 2, 3))) static void append(struct line *line, const char *format, ...)
{
    size_t size = strlen(line->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->text + size, sizeof line->text - size, format, arguments);
    va_end(arguments);
}

/* NOLINTNEXTLINE(misc-no-recursion): only as deep as the format nests, whatever the file holds. */
static void append_path(struct line *line, const struct node *node)
{
    if (!node->parent) {
        append(line, "%s", node->key);
        return;
    }
    append_path(line, node->parent);
    if (node->key)
        append(line, "%s%.*s", node->parent->parent ? "." : ": ", SHOWN_BYTES_MAX, node->key);
    else
        append(line, "[%zu]", node->index);
}

__attribute__((format(printf, 2, 0))) static struct line
describe(struct node node, const char *format, va_list arguments)
{
    struct line line = {""}, cause;
    append_path(&line, &node);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    append(&line, ": %s", cause.text);
    return line;
}

void node_problem(struct node node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct line line = describe(node, format, arguments);
    va_end(arguments);
    problems_add(node.problems, "%s", line.text);
}

void node_warning(struct node node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct line line = describe(node, format, arguments);
    va_end(arguments);
    problems_warn(node.problems, "%s", line.text);
}

static void mismatch(struct node node, const char *wanted)
{
    static const char *const types[] = {[JSON_OBJECT] = "an object",
                                        [JSON_ARRAY] = "an array",
                                        [JSON_TRUE] = "true",
                                        [JSON_FALSE] = "false",
                                        [JSON_NULL] = "null"};
    if (json_is_string(node.json))
        node_problem(node, "must be %s, not \"%.*s\"", wanted, SHOWN_BYTES_MAX,
                     json_string_value(node.json));
    else if (json_is_number(node.json))
        node_problem(node, "must be %s, not %.15g", wanted, json_number_value(node.json));
    else
        node_problem(node, "must be %s, not %s", wanted, types[json_typeof(node.json)]);
}

struct node node_member(const struct node *object, const char *key)
{
    json_t *json = json_object_get(object->json, key);
    return (struct node){object->problems, object, key, .json = json_is_null(json) ? NULL : json};
}

struct node node_required(const struct node *object, const char *key)
{
    struct node member = node_member(object, key);
    if (!member.json && json_is_object(object->json)) node_problem(member, "is required");
    return member;
}

struct node node_element(const struct node *array, size_t index)
{
    return (struct node){array->problems, array, NULL, index, json_array_get(array->json, index)};
}

static bool left_to_studio(const char *key)
{
    return key[0] == '$' || strncmp(key, "x_", 2) == 0;
}

static bool is_object(struct node node)
{
    if (node.json && !json_is_object(node.json)) mismatch(node, "an object");
    return json_is_object(node.json);
}

/* As "items" is for "item_types", though it is spelt more like "starting_items". */
static bool is_short_for(const char *plural, const char *key)
{
    size_t stem = strlen(plural) - 1;
    return plural[0] && plural[stem] == 's' && strncmp(plural, key, stem) == 0 &&
           strcmp(key + stem, "_types") == 0;
}

static void check_key(const struct node *object, const char *key, const char *const keys[])
{
    for (size_t i = 0; keys[i]; i++)
        if (strcmp(key, keys[i]) == 0) return;

    struct guess guess = {.given = key};
    for (size_t i = 0; keys[i]; i++)
        if (is_short_for(key, keys[i])) guess.given = keys[i];
    struct line advice = {""};
    for (size_t i = 0; keys[i] && object->problems->count < PROBLEMS_REPORTED_MAX; i++) {
        guess_offer(&guess, keys[i]);
        append(&advice, "%s%s", i == 0 ? "; the keys here are " : ", ", keys[i]);
    }
    append(&advice, "; start keys of your own with x_");
    node_problem(node_member(object, key), "unknown key%s",
                 guess.nearest ? guess.hint : advice.text);
}

bool node_object(struct node node, const char *const keys[])
{
    if (!is_object(node)) return false;
    for (void *at = json_object_iter(node.json); at; at = json_object_iter_next(node.json, at)) {
        const char *key = json_object_iter_key(at);
        if (!left_to_studio(key)) check_key(&node, key, keys);
    }
    return true;
}

void node_needs(const struct node *object, const char *const keys[], const char *needed)
{
    if (node_member(object, needed).json) return;
    for (size_t i = 0; keys[i]; i++) {
        struct node member = node_member(object, keys[i]);
        if (member.json && !node_is_zero(member))
            node_problem(member, "means nothing without \"%s\"", needed);
    }
}

size_t node_length(struct node node, size_t max)
{
    if (node.json && !json_is_array(node.json)) mismatch(node, "an array");
    size_t length = json_array_size(node.json);
    if (length > max) node_problem(node, "has %zu entries, and the limit is %zu", length, max);
    return MIN(length, max);
}

bool node_flag(struct node node, bool fallback)
{
    const char *text = json_is_string(node.json) ? json_string_value(node.json) : "";
    if (json_is_true(node.json) || strcasecmp(text, "true") == 0) return true;
    if (json_is_false(node.json) || strcasecmp(text, "false") == 0) return false;
    if (node.json) mismatch(node, "true or false");
    return fallback;
}

/* Exporters often quote their numbers. */
static bool to_number(json_t *json, double *number)
{
    json_t *value = json_is_string(json)
                        ? json_loads(json_string_value(json), JSON_DECODE_ANY, NULL)
                        : json_incref(json);
    bool valid = json_is_number(value);
    *number = json_number_value(value);
    json_decref(value);
    return valid;
}

double node_number(struct node node, double min, double max, double fallback)
{
    double number;
    if (!node.json) return fallback;
    if (to_number(node.json, &number) && number >= min && number <= max) return number;

    struct line wanted = {""};
    append(&wanted, "a number from %.15g to %.15g", min, max);
    mismatch(node, wanted.text);
    return fallback;
}

int64_t node_scaled(struct node node, double min, double max, double fallback, uint32_t scale)
{
    return (int64_t)(node_number(node, min, max, fallback) * scale * 2 + 1) / 2;
}

bool node_is_zero(struct node node)
{
    double number;
    return to_number(node.json, &number) && number == 0;
}

int64_t node_integer(struct node node, int64_t min, int64_t max, int64_t fallback)
{
    double number;
    if (!node.json) return fallback;
    if (to_number(node.json, &number) && number >= (double)min && number <= (double)max &&
        number == (double)(int64_t)number)
        return (int64_t)number;

    struct line wanted = {""};
    append(&wanted, "a whole number from %" PRId64 " to %" PRId64, min, max);
    mismatch(node, wanted.text);
    return fallback;
}

const char *node_text(struct node node, size_t bytes_max, const char *fallback)
{
    if (!node.json) return fallback;
    size_t size = json_string_length(node.json);
    if (!json_is_string(node.json))
        mismatch(node, "text in quotes");
    else if (size > bytes_max)
        node_problem(node, "has %zu bytes, and the limit is %zu", size, bytes_max);
    else
        return json_string_value(node.json);
    return fallback;
}

int node_choice(struct node node, const char *const names[], int fallback)
{
    if (!node.json) return fallback;
    for (int i = 0; json_is_string(node.json) && names[i]; i++)
        if (strcasecmp(json_string_value(node.json), names[i]) == 0) return i;

    struct line wanted = {""};
    for (int i = 0; names[i]; i++)
        append(&wanted, "%s\"%s\"", i == 0 ? "" : names[i + 1] ? ", " : " or ", names[i]);
    mismatch(node, wanted.text);
    return fallback;
}

static bool check_label(struct node node, const char *label)
{
    if (label[0] && strlen(label) <= LABEL_BYTES_MAX && text_printable(label)) return true;
    node_problem(node, "a label must be 1 to %d bytes, with no control characters",
                 LABEL_BYTES_MAX);
    return false;
}

const char *node_label(struct node node)
{
    const char *label = node_text(node, LABEL_BYTES_MAX, NULL);
    return label && check_label(node, label) ? label : NULL;
}

static char *label_at(struct labelled labelled, uint32_t index)
{
    return (char *)labelled.items + index * labelled.item_bytes;
}

static int compare_labels(const void *a, const void *b)
{
    return strcmp(a, b);
}

void labelled_sort(struct labelled labelled)
{
    qsort(labelled.items, labelled.count, labelled.item_bytes, compare_labels);
}

void *labelled_find(struct labelled labelled, const char *label)
{
    return bsearch(label, labelled.items, labelled.count, labelled.item_bytes, compare_labels);
}

struct labelled node_labels(struct node node, uint32_t count_max, size_t item_bytes)
{
    size_t keys = is_object(node) ? json_object_size(node.json) : 0;
    struct labelled labelled = {memory_new(MIN(keys, count_max), item_bytes), 0, item_bytes};

    for (void *at = json_object_iter(node.json); at; at = json_object_iter_next(node.json, at)) {
        const char *label = json_object_iter_key(at);
        if (left_to_studio(label)) continue;
        if (labelled.count == count_max) {
            node_problem(node, "has more than %" PRIu32 " entries", count_max);
            break;
        }
        if (check_label(node_member(&node, label), label))
            text_copy(label_at(labelled, labelled.count++), LABEL_BYTES_MAX + 1, label);
    }
    labelled_sort(labelled);
    return labelled;
}

const void *node_reference(struct node node, struct labelled among, const char *noun)
{
    const char *label = node_text(node, LABEL_BYTES_MAX, NULL);
    if (!label) return NULL;
    const void *found = labelled_find(among, label);
    if (found) return found;

    struct suggestion suggestion = {.guess.given = label};
    for (uint32_t i = 0; i < among.count && node.problems->count < PROBLEMS_REPORTED_MAX; i++)
        if (!suggestion_offer(&suggestion, label_at(among, i))) break;
    node_problem(node, "no %s is called '%s'%s", noun, label,
                 left_to_studio(label) ? "; a label cannot start with x_ or $" : suggestion.text);
    return NULL;
}
