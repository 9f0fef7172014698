#include "core/item/variables.h"

#include <string.h>

bool value_equal(const struct value *a, const struct value *b)
{
    if (a->kind != b->kind) return false;
    if (a->kind != VALUE_BYTES) return a->kind == VALUE_NONE || a->integer == b->integer;
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

static struct variable **find(const struct variables *variables, const char *name)
{
    for (uint32_t i = 0; i < variables->all.count; i++)
        if (strcmp(variables->all.items[i]->name, name) == 0) return &variables->all.items[i];
    return NULL;
}

static struct variable *find_or_add(struct variables *variables, const char *name)
{
    struct variable **found = find(variables, name);
    if (found) return *found;
    struct variable *variable = NEW(struct variable);
    TEXT_COPY(variable->name, name);
    return *ARRAY_PUSH(&variables->all) = variable;
}

static uint64_t next_version(struct version_clock *clock, uint64_t above)
{
    uint64_t round = MAX(clock->last, above) / clock->shards + 1;
    return clock->last = round * clock->shards + clock->shard;
}

static struct variable_row row_of(const struct value *value, uint64_t version)
{
    return (struct variable_row){*value, value->kind == VALUE_NONE ? VERSION_ABSENT : version};
}

/* The answers to scans and to writes may come in any order. */
static void learn(struct variable *variable, struct variable_row row, uint64_t as_of)
{
    if (as_of >= variable->known_as_of) {
        variable->known = row;
        variable->known_as_of = as_of;
    }
    if (variable->writes == 0) variable->hoped = variable->known;
}

/* One that is deleted stays until the end of a scan, which would otherwise bring it back. */
static void drop_if_unset(struct variables *variables, struct variable **slot)
{
    struct variable *variable = *slot;
    if (variable->hoped.value.kind != VALUE_NONE || variable->writes > 0 || variable->damaged ||
        variables->scan_as_of)
        return;
    free(variable);
    *slot = variables->all.items[--variables->all.count];
}

void variables_load(struct variables *variables, const struct record *row)
{
    struct variable *variable = find_or_add(variables, row->variable.name);
    learn(variable, row_of(&row->variable.value, row->version), variables->scan_as_of);
    if (!variables->clock) variable->versions_used = row->version;
}

void variables_load_damaged(struct variables *variables, const struct key *key)
{
    struct key prefix = key_variables_of(&variables->place);
    if (!key_starts_with(key, &prefix)) return;
    const char *name = (const char *)key->bytes + prefix.size;
    size_t size = key->size - prefix.size, length = strnlen(name, size);
    if (length + 1 == size && length <= LABEL_BYTES_MAX)
        find_or_add(variables, name)->damaged = true;
}

bool variables_damaged(const struct variables *variables, const char *name)
{
    struct variable **found = find(variables, name);
    return found && (*found)->damaged;
}

void variables_begin_scan(struct variables *variables)
{
    if (variables->clock) variables->scan_as_of = next_version(variables->clock, 0);
}

void variables_end_scan(struct variables *variables, bool whole)
{
    uint64_t as_of = variables->scan_as_of;
    variables->scan_as_of = 0;
    for (uint32_t i = variables->all.count; i-- > 0;) {
        struct variable **slot = &variables->all.items[i];
        if (whole && (*slot)->known_as_of < as_of) learn(*slot, (struct variable_row){0}, as_of);
        drop_if_unset(variables, slot);
    }
}

void variables_clear(struct variables *variables)
{
    for (uint32_t i = 0; i < variables->all.count; i++) free(variables->all.items[i]);
    free(variables->all.items);
    *variables = (struct variables){.place = variables->place};
}

const struct value *variables_get(const struct variables *variables, const char *name)
{
    static const struct value none = {.kind = VALUE_NONE};
    struct variable **found = find(variables, name);
    return found ? &(*found)->hoped.value : &none;
}

bool variable_in_doubt(const struct variable_change *change)
{
    struct variable **found = find(change->variables, change->name);
    return (found && (*found)->writes > 0) || (change->assigned && change->variables->clock);
}

void variable_commit(struct variable_change *change, struct store_request *batch)
{
    struct variables *variables = change->variables;
    struct variable **found = find(variables, change->name);
    struct record row = {.kind = RECORD_VARIABLE,
                         .variable = {.place = variables->place, .value = change->after}};
    TEXT_COPY(row.variable.name, change->name);
    uint64_t expected = found ? (*found)->hoped.version : VERSION_ABSENT;
    if (!variable_written(change)) {
        store_expect(batch, key_of(&row), expected);
        return;
    }

    struct variable *variable = find_or_add(variables, change->name);
    variable->versions_used =
        variables->clock ? next_version(variables->clock, expected) : variable->versions_used + 1;
    row.version = change->version_after = variable->versions_used;
    variable->writes++;
    variable->hoped = row_of(&change->after, row.version);
    if (change->after.kind == VALUE_NONE)
        store_delete(batch, key_of(&row), expected);
    else
        store_put(batch, &row, expected);
}

void variable_settle(const struct variable_change *change, bool stored)
{
    if (!variable_written(change)) return;
    struct variable **found = find(change->variables, change->name), *variable = *found;
    variable->writes--;
    if (stored)
        learn(variable, row_of(&change->after, change->version_after), change->version_after);

    /* A failure takes back the writes after it too. One of those can still succeed, if it follows a
     * deletion and the row was absent all along. */
    bool taken_back = change->version_after <= variable->versions_void;
    if (stored == taken_back || variable->writes == 0) {
        variable->hoped = variable->known;
        variable->versions_void = variable->versions_used;
    }
    drop_if_unset(change->variables, found);
}
