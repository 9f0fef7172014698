/* Typed reading of JSON. A wrong value is reported with its key path and then read as the fallback,
 * so one pass finds every problem. A null counts as absent. */
#pragma once

#include <jansson.h>

#include "storage/problems.h"

/* A value and the way to it. It borrows its parent. */
struct node {
    struct problems *problems;
    const struct node *parent; /* NULL at the root. */
    const char *key;           /* NULL in an array. At the root, the file's path. */
    size_t index;
    json_t *json; /* NULL if absent. */
};

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The caller releases the root's `json`, which is NULL if the text cannot be parsed. */
struct node node_parse(struct problems *problems, const char *path, const char *text, size_t size);

struct node node_member(const struct node *object, const char *key);
struct node node_required(const struct node *object, const char *key);
struct node node_element(const struct node *array, size_t index);

__attribute__((format(printf, 2, 3))) void node_problem(struct node node, const char *format, ...);
__attribute__((format(printf, 2, 3))) void node_warning(struct node node, const char *format, ...);

/* Whether there is an object. Reports its keys that are neither listed nor the studio's own. */
bool node_object(struct node node, const char *const keys[]);

/* Reports each of `keys` that is there and is not 0, unless the object also has `needed`. */
void node_needs(const struct node *object, const char *const keys[], const char *needed);

/* The length of an array, or 0. */
size_t node_length(struct node node, size_t max);

bool node_flag(struct node node, bool fallback);
double node_number(struct node node, double min, double max, double fallback);
int64_t node_integer(struct node node, int64_t min, int64_t max, int64_t fallback);
const char *node_text(struct node node, size_t bytes_max, const char *fallback);

/* A number that is not negative, times `scale`, to the nearest whole. */
int64_t node_scaled(struct node node, double min, double max, double fallback, uint32_t scale);

/* Reports nothing. */
bool node_is_zero(struct node node);

/* A label that names nothing else in the file, or NULL. */
const char *node_label(struct node node);

/* The index of the name that is given. */
int node_choice(struct node node, const char *const names[], int fallback);

/* Elements that start with their label, in strcmp() order. */
struct labelled {
    void *items;
    uint32_t count;
    size_t item_bytes;
};

#define LABELLED(items, count) ((struct labelled){(items), (count), sizeof *(items)})

/* Allocates an element for each key of an object, zeroed but for its label. */
struct labelled node_labels(struct node node, uint32_t count_max, size_t item_bytes);

/* The element whose label is given, or NULL. `noun` says what the elements are. */
const void *node_reference(struct node node, struct labelled among, const char *noun);

void labelled_sort(struct labelled labelled);
void *labelled_find(struct labelled labelled, const char *label);
