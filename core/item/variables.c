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

static struct variable *add(struct variables *variables, const char *name)
{
    struct variable *variable = NEW(struct variable);
    TEXT_COPY(variable->name, name);
    return *ARRAY_PUSH(&variables->all) = variable;
}

void variables_load(struct variables *variables, const struct record *row)
{
    struct variable *variable = add(variables, row->variable.name);
    variable->value = row->variable.value;
    variable->version = variable->versions_used = row->version;
}

void variables_load_damaged(struct variables *variables, const struct key *key)
{
    struct key prefix = key_variables_of(&variables->place);
    if (!key_starts_with(key, &prefix)) return;
    const char *name = (const char *)key->bytes + prefix.size;
    size_t size = key->size - prefix.size, length = strnlen(name, size);
    if (length + 1 == size && length <= LABEL_BYTES_MAX) add(variables, name)->damaged = true;
}

bool variables_damaged(const struct variables *variables, const char *name)
{
    struct variable **found = find(variables, name);
    return found && (*found)->damaged;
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
    return found ? &(*found)->value : &none;
}

bool variable_in_doubt(const struct variable_change *change)
{
    struct variable **found = find(change->variables, change->name);
    return found && (*found)->writes > 0;
}

void variable_commit(struct variable_change *change, struct store_request *batch)
{
    struct variable **found = find(change->variables, change->name);
    struct record row = {.kind = RECORD_VARIABLE,
                         .variable = {.place = change->variables->place, .value = change->after}};
    TEXT_COPY(row.variable.name, change->name);
    change->version_before = found ? (*found)->version : VERSION_ABSENT;
    if (!variable_written(change)) {
        store_expect(batch, key_of(&row), change->version_before);
        return;
    }

    struct variable *variable = found ? *found : add(change->variables, change->name);
    row.version = change->version_after = ++variable->versions_used;
    variable->writes++;
    variable->value = change->after;
    variable->version = change->after.kind == VALUE_NONE ? VERSION_ABSENT : row.version;
    if (change->after.kind == VALUE_NONE)
        store_delete(batch, key_of(&row), change->version_before);
    else
        store_put(batch, &row, change->version_before);
}

void variable_settle(const struct variable_change *change, bool stored)
{
    if (!variable_written(change)) return;
    struct variables *variables = change->variables;
    struct variable **found = find(variables, change->name), *variable = *found;

    /* A failure takes back the writes after it too. One of those can still succeed, if it follows a
     * deletion and the row was absent all along. */
    bool taken_back = change->version_after <= variable->versions_void;
    if (stored == taken_back) {
        variable->value = stored ? change->after : change->before;
        variable->version = stored ? change->version_after : change->version_before;
        if (variable->value.kind == VALUE_NONE) variable->version = VERSION_ABSENT;
        variable->versions_void = variable->versions_used;
    }
    if (--variable->writes > 0 || variable->value.kind != VALUE_NONE) return;
    free(variable);
    *found = variables->all.items[--variables->all.count];
}
