#include "storage/fake/memory_rows.h"

#include "core/base/buffer.h"

struct memory_row {
    struct buffer value;
    struct key key;
    struct memory_row *next[]; /* One for each level that it is on. */
};

/* On each level, the link to the first row at or above some key. */
struct path {
    struct memory_row **links[MEMORY_LEVELS_MAX];
};

static struct memory_rows *memory_of(struct rows *rows)
{
    return CONTAINER_OF(rows, struct memory_rows, rows);
}

static struct path path_to(struct memory_rows *memory, const struct key *key)
{
    struct path path;
    struct memory_row **next = memory->first;
    for (unsigned level = MEMORY_LEVELS_MAX; level-- > 0;) {
        while (next[level] && key_compare(&next[level]->key, key) < 0) next = next[level]->next;
        path.links[level] = &next[level];
    }
    return path;
}

static struct memory_row *row_from(struct memory_rows *memory, const struct key *key)
{
    struct path path = path_to(memory, key);
    return *path.links[0];
}

static struct memory_row *row_at(struct memory_rows *memory, const struct key *key)
{
    struct memory_row *row = row_from(memory, key);
    return row && key_compare(&row->key, key) == 0 ? row : NULL;
}

static struct memory_row *row_insert(struct memory_rows *memory, const struct key *key)
{
    unsigned levels = 1;
    while (levels < MEMORY_LEVELS_MAX && random_below(&memory->random, 4) == 0) levels++;
    struct memory_row *row = memory_new(1, sizeof *row + levels * sizeof(struct memory_row *));
    row->key = *key;

    struct path path = path_to(memory, key);
    for (unsigned level = 0; level < levels; level++) {
        row->next[level] = *path.links[level];
        *path.links[level] = row;
    }
    return row;
}

static void row_free(struct memory_row *row)
{
    buffer_free(&row->value);
    free(row);
}

static struct raw row_value(const struct memory_row *row)
{
    return (struct raw){row->value.bytes, row->value.size};
}

static enum store_status read_row(struct rows *rows, const struct key *key, struct raw *value)
{
    const struct memory_row *row = row_at(memory_of(rows), key);
    if (!row) return STORE_NOT_FOUND;
    *value = row_value(row);
    return STORE_OK;
}

static enum store_status walk_rows(struct rows *rows, const struct key *start,
                                   struct store_request *scan)
{
    const struct memory_row *row = row_from(memory_of(rows), start);
    while (row && rows_visit(rows, scan, raw_key(&row->key), row_value(row))) row = row->next[0];
    return STORE_OK;
}

static void put_row(struct rows *rows, const struct key *key, struct raw value)
{
    struct memory_row *row = row_at(memory_of(rows), key);
    if (!row) row = row_insert(memory_of(rows), key);
    row->value.size = 0;
    buffer_append(&row->value, value.bytes, value.size);
}

static void erase_row(struct rows *rows, const struct key *key)
{
    struct path path = path_to(memory_of(rows), key);
    struct memory_row *row = *path.links[0];
    if (!row || key_compare(&row->key, key) != 0) return;
    for (unsigned level = 0; level < MEMORY_LEVELS_MAX && *path.links[level] == row; level++)
        *path.links[level] = row->next[level];
    row_free(row);
}

void memory_rows_init(struct memory_rows *memory)
{
    *memory = (struct memory_rows){
        .rows = {.read = read_row, .walk = walk_rows, .put = put_row, .erase = erase_row},
    };
}

void memory_rows_free(struct memory_rows *memory)
{
    for (struct memory_row *row = memory->first[0], *next; row; row = next) {
        next = row->next[0];
        row_free(row);
    }
}

bool memory_rows_damage(struct memory_rows *memory, const struct key *key)
{
    struct memory_row *row = row_at(memory, key);
    if (row) row->value.bytes[row->value.size / 2] ^= 1;
    return row != NULL;
}

uint32_t memory_rows_count(struct memory_rows *memory, const struct key *prefix)
{
    uint32_t count = 0;
    const struct memory_row *row = row_from(memory, prefix);
    for (; row && key_starts_with(&row->key, prefix); row = row->next[0]) count++;
    return count;
}
