#include "storage/postgres/group.h"

#include <endian.h>

#include "storage/rows.h"

static int compare_keys(const void *a, const void *b)
{
    return key_compare(((const struct group_key *)a)->key, ((const struct group_key *)b)->key);
}

static void find_touched(struct group *group)
{
    group->touched.count = 0;
    for (uint32_t i = 0; i < group->commits.count; i++) {
        const struct store_request *commit = group->commits.items[i];
        for (uint32_t op = 0; op < commit->ops.count; op++)
            *ARRAY_PUSH(&group->touched) = (struct group_key){.key = &commit->ops.items[op].key};
    }
    if (group->touched.count == 0) return;

    struct group_key *all = group->touched.items;
    qsort(all, group->touched.count, sizeof *all, compare_keys);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < group->touched.count; i++)
        if (compare_keys(&all[i], &all[kept - 1]) != 0) all[kept++] = all[i];
    group->touched.count = kept;
}

static struct group_key *find(struct group *group, const struct key *key)
{
    struct group_key *found = bsearch(&(struct group_key){.key = key}, group->touched.items,
                                      group->touched.count, sizeof *found, compare_keys);
    CHECK(found);
    return found;
}

static enum store_status check_op(struct group *group, const struct store_op *op, struct rows *log)
{
    if (!rows_accept_op(log, op)) return STORE_FAILED;
    struct group_key *key = find(group, &op->key);
    if (!key->known) key->before = key->after = op->expected;
    key->known = true;
    if (key->damaged) return STORE_DAMAGED;
    return key->after == op->expected ? STORE_OK : STORE_CONFLICT;
}

static enum store_status judge(struct group *group, const struct store_request *commit,
                               struct rows *log)
{
    for (uint32_t i = 0; i < commit->ops.count; i++) {
        enum store_status status = check_op(group, &commit->ops.items[i], log);
        if (status != STORE_OK) return status;
    }
    for (uint32_t i = 0; i < commit->ops.count; i++) {
        const struct store_op *op = &commit->ops.items[i];
        struct group_key *key = find(group, &op->key);
        key->needed = true;
        if (op->kind == STORE_EXPECT) continue;
        key->change = op;
        key->after = op->kind == STORE_PUT ? op->record.version : VERSION_ABSENT;
    }
    return STORE_OK;
}

struct raw version_bytes(uint64_t version, uint64_t *bytes)
{
    *bytes = htole64(version);
    return (struct raw){(const uint8_t *)bytes, version == VERSION_ABSENT ? 0 : sizeof *bytes};
}

static void add_change(struct group *group, const struct group_key *key)
{
    uint64_t version;
    uint8_t bytes[RECORD_BYTES_MAX];
    struct raw value = {0};
    if (key->after == VERSION_ABSENT)
        value = (struct raw){bytes, 0};
    else if (key->change)
        value = (struct raw){bytes, record_encode(&key->change->record, bytes)};
    column_add(&group->keys, raw_key(key->key));
    column_add(&group->versions, version_bytes(key->before, &version));
    column_add(&group->values, value);
}

/* Returns how many commits pass. */
static uint32_t judge_all(struct group *group, struct rows *log)
{
    uint32_t passed = 0;
    for (uint32_t i = 0; i < group->commits.count; i++) {
        struct store_request *commit = group->commits.items[i];
        rows_refuse(commit, judge(group, commit, log));
        passed += commit->status == STORE_OK;
    }
    column_clear(&group->keys);
    column_clear(&group->versions);
    column_clear(&group->values);
    for (uint32_t i = 0; i < group->touched.count; i++)
        if (group->touched.items[i].needed) add_change(group, &group->touched.items[i]);
    return passed;
}

bool group_guess(struct group *group)
{
    find_touched(group);
    return judge_all(group, &(struct rows){0}) == group->commits.count;
}

void group_list_keys(struct group *group)
{
    column_clear(&group->keys);
    for (uint32_t i = 0; i < group->touched.count; i++)
        column_add(&group->keys, raw_key(group->touched.items[i].key));
}

static void learn(struct group *group, struct raw stored_key, struct raw value, struct rows *log)
{
    struct key asked = {.size = (uint8_t)MIN(stored_key.size, KEY_BYTES_MAX)};
    memcpy(asked.bytes, stored_key.bytes, asked.size);
    struct group_key *key = find(group, &asked);
    struct record record;
    key->damaged = !rows_accept(log, &asked, record_decode(stored_key, value, &record));
    if (!key->damaged) key->before = key->after = record.version;
}

bool group_judge(struct group *group, const PGresult *rows, struct log_port *log)
{
    struct rows logger = {.log = log};
    for (uint32_t i = 0; i < group->touched.count; i++) {
        struct group_key *key = &group->touched.items[i];
        *key = (struct group_key){.key = key->key, .known = true};
    }
    for (int row = 0; row < PQntuples(rows); row++)
        learn(group, result_bytes(rows, row, 0), result_bytes(rows, row, 1), &logger);
    return judge_all(group, &logger) > 0;
}

void group_refuse(struct group *group, enum store_status status)
{
    for (uint32_t i = 0; i < group->commits.count; i++)
        rows_refuse(group->commits.items[i], status);
}

void group_free(struct group *group)
{
    free(group->commits.items);
    free(group->touched.items);
    column_free(&group->keys);
    column_free(&group->versions);
    column_free(&group->values);
}
