#include "storage/record_json.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sodium.h>
#include <string.h>

#include "core/base/memory.h"
#include "storage/record_kinds.h"

#define EXACT_MAX (((int64_t)1 << 53) - 1) /* Beyond it a double may have been rounded. */

enum { PATH_BYTES = 128 };

json_t *json_hex(struct raw bytes)
{
    char *hex = memory_new(2 * bytes.size + 1, 1);
    if (bytes.size > 0) sodium_bin2hex(hex, 2 * bytes.size + 1, bytes.bytes, bytes.size);
    json_t *json = json_string(hex);
    free(hex);
    return json;
}

static json_t *bytes_to_json(const void *bytes, size_t size)
{
    if (text_valid(bytes, size)) return json_stringn(bytes, size);
    return json_pack("{so}", "hex", json_hex((struct raw){bytes, size}));
}

static json_t *value_to_json(const struct value *value)
{
    if (value->kind == VALUE_BOOLEAN) return json_boolean(value->integer);
    if (value->kind == VALUE_BYTES) return bytes_to_json(value->bytes, value->size);
    if (value->integer >= -EXACT_MAX && value->integer <= EXACT_MAX)
        return json_integer(value->integer);
    return json_pack("{so}", "integer", json_sprintf("%" PRId64, value->integer));
}

static json_t *field_to_json(const struct field *field, const struct record *record)
{
    const void *member = field_in(field, record);
    const struct position *at = field->type == FIELD_POSITION ? member : NULL;
    switch (field->type) {
    case FIELD_NUMBER:
    case FIELD_ID: {
        uint64_t number = field_number(field, record);
        bool exact = field->type == FIELD_NUMBER && number <= EXACT_MAX;
        return exact ? json_integer((json_int_t)number) : json_sprintf("%" PRIu64, number);
    }
    case FIELD_CHOICE: return json_string(field->choices[field_number(field, record)]);
    case FIELD_TEXT: return json_string(member);
    case FIELD_BYTES: return bytes_to_json(member, field_number(field, record));
    case FIELD_POSITION: return json_pack("[iii]", at->x, at->y, at->z);
    case FIELD_VALUE: return value_to_json(member);
    }
    return NULL;
}

json_t *record_to_json(const struct record *record)
{
    const struct record_type *type = record_type(record->kind);
    json_t *object = json_pack("{ss}", "kind", type->name);
    for (size_t i = 0; i < type->field_count; i++) {
        const char *name = type->fields[i].name, *dot = strchr(name, '.');
        json_t *parent = dot ? json_object_getn(object, name, (size_t)(dot - name)) : object;
        if (!parent)
            json_object_setn_new(object, name, (size_t)(dot - name), parent = json_object());
        json_t *json = field_to_json(&type->fields[i], record);
        CHECK(json_object_set_new(parent, dot ? dot + 1 : name, json) == 0);
    }
    return object;
}

static bool take_exact(const json_t *json, int64_t *integer)
{
    double number = json_number_value(json);
    if (!json_is_number(json) || fabs(number) > (double)EXACT_MAX || number != trunc(number))
        return false;
    *integer = (int64_t)number;
    return true;
}

static bool is_digits(const char *text)
{
    return text && text[0] && !text[strspn(text, "0123456789")];
}

static bool take_number(const json_t *json, const struct field *field, struct record *record)
{
    int64_t exact;
    uint64_t number;
    errno = 0;
    if (is_digits(json_string_value(json)))
        number = strtoull(json_string_value(json), NULL, 10);
    else if (field->type == FIELD_NUMBER && take_exact(json, &exact) && exact >= 0)
        number = (uint64_t)exact;
    else
        return false;
    field_set_number(field, record, number);
    return errno == 0 && number <= field->max;
}

static bool take_choice(const json_t *json, const struct field *field, struct record *record)
{
    for (uint64_t choice = field->min; json_is_string(json) && choice <= field->max; choice++) {
        if (strcmp(json_string_value(json), field->choices[choice]) != 0) continue;
        field_set_number(field, record, choice);
        return true;
    }
    return false;
}

static bool take_string(const json_t *json, void *bytes, size_t capacity, size_t *size)
{
    *size = json_string_length(json);
    if (!json_is_string(json) || *size > capacity) return false;
    memcpy(bytes, json_string_value(json), *size);
    return true;
}

/* The text in {"NAME": "text"}, or NULL. */
static const char *wrapped(const json_t *json, const char *name)
{
    return json_object_size(json) == 1 ? json_string_value(json_object_get(json, name)) : NULL;
}

static bool take_bytes(const json_t *json, void *bytes, size_t capacity, size_t *size)
{
    const char *hex = wrapped(json, "hex");
    if (!hex) return take_string(json, bytes, capacity, size);
    return sodium_hex2bin(bytes, capacity, hex, strlen(hex), NULL, size, NULL) == 0;
}

static bool take_position(const json_t *json, struct position *at)
{
    int32_t *const parts[] = {&at->x, &at->y, &at->z};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        int64_t part;
        if (!take_exact(json_array_get(json, i), &part) || part != (int32_t)part) return false;
        *parts[i] = (int32_t)part;
    }
    return json_array_size(json) == COUNT_OF(parts);
}

static bool take_value(const json_t *json, struct value *value)
{
    if (json_is_boolean(json)) {
        *value = (struct value){.kind = VALUE_BOOLEAN, .integer = json_is_true(json)};
        return true;
    }
    value->kind = VALUE_INTEGER;
    if (json_is_number(json)) return take_exact(json, &value->integer);
    const char *digits = wrapped(json, "integer");
    if (digits) {
        errno = 0;
        value->integer = strtoll(digits, NULL, 10);
        return errno == 0 && is_digits(digits + (digits[0] == '-'));
    }
    size_t size = 0;
    bool taken = take_bytes(json, value->bytes, sizeof value->bytes, &size);
    value->kind = VALUE_BYTES;
    value->size = (uint8_t)size;
    return taken;
}

static bool take_field(const json_t *json, const struct field *field, struct record *record)
{
    void *member = field_at(field, record);
    size_t size;
    switch (field->type) {
    case FIELD_NUMBER:
    case FIELD_ID: return take_number(json, field, record);
    case FIELD_CHOICE: return take_choice(json, field, record);
    case FIELD_TEXT: return take_string(json, member, field->size - 1, &size);
    case FIELD_BYTES:
        if (!take_bytes(json, member, field->size, &size)) return false;
        field_set_number(field, record, size);
        return true;
    case FIELD_POSITION: return take_position(json, member);
    case FIELD_VALUE: return take_value(json, member);
    }
    return false;
}

static bool refuse_choice(struct refusal why, const struct field *field)
{
    char list[PATH_BYTES] = "";
    for (uint64_t choice = field->min; choice <= field->max; choice++)
        snprintf(list + strlen(list), sizeof list - strlen(list), " \"%s\"",
                 field->choices[choice]);
    return refuse(why, "%s must be one of%s", field->name, list);
}

static bool refuse_field(struct refusal why, const struct field *field)
{
    const char *name = field->name;
    switch (field->type) {
    case FIELD_NUMBER:
        return refuse(why, "%s must be a whole number from %" PRIu64 " to %" PRIu64 "%s", name,
                      field->min, field->max,
                      field->max > EXACT_MAX + 1 ? ", in quotes from 2^53" : "");
    case FIELD_ID:
        return refuse(why, "%s must be an id: a number from %" PRIu64 " to 2^64 - 1, in quotes",
                      name, field->min);
    case FIELD_CHOICE: return refuse_choice(why, field);
    case FIELD_TEXT:
        return refuse(why, "%s must be text of %" PRIu64 " to %zu bytes", name, field->min,
                      field->size - 1);
    case FIELD_BYTES:
        return refuse(why, "%s must be up to %zu bytes, as text or {\"hex\":\"00ff\"}", name,
                      field->size);
    case FIELD_POSITION:
        return refuse(why, "%s must be [x,y,z], each a whole number from %d to %d", name,
                      -UNITS_LIMIT, UNITS_LIMIT - 1);
    case FIELD_VALUE: break;
    }
    return refuse(
        why,
        "%s must be true, false, a whole number (from 2^53 as {\"integer\":\"1\"}), or up "
        "to %d bytes, as text or {\"hex\":\"00ff\"}",
        name, VALUE_BYTES_MAX);
}

/* `group` is NULL at the top, where the name of a group counts too. */
static bool has_field(const struct record_type *type, const char *group, const char *name)
{
    char path[PATH_BYTES];
    size_t size =
        (size_t)snprintf(path, sizeof path, "%s%s%s", group ? group : "", group ? "." : "", name);
    for (size_t i = 0; size < sizeof path && !strchr(name, '.') && i < type->field_count; i++) {
        const char *known = type->fields[i].name;
        if (strncmp(known, path, size) == 0 && (known[size] == '\0' || known[size] == '.'))
            return true;
    }
    return false;
}

/* A misspelt field would otherwise be an edit that is silently lost. */
static bool check_names(json_t *object, const struct record_type *type, struct refusal why)
{
    const char *name, *inner;
    json_t *member, *unused;
    json_object_foreach(object, name, member)
    {
        if (strcmp(name, "kind") == 0) continue;
        if (!has_field(type, NULL, name))
            return refuse(why, "no %s has a field \"%s\"", type->name, name);
        bool is_group = true;
        for (size_t i = 0; i < type->field_count; i++)
            is_group &= strcmp(type->fields[i].name, name) != 0;
        if (!is_group) continue;
        json_object_foreach(member, inner, unused) if (!has_field(type, name, inner)) return refuse(
            why, "no %s has a field \"%s.%s\"", type->name, name, inner);
    }
    return true;
}

static const json_t *find_field(const json_t *object, const char *name)
{
    const char *dot = strchr(name, '.');
    if (!dot) return json_object_get(object, name);
    return json_object_get(json_object_getn(object, name, (size_t)(dot - name)), dot + 1);
}

bool record_from_json(json_t *object, struct record *record, struct refusal why)
{
    const char *kind = json_string_value(json_object_get(object, "kind"));
    if (!kind) return refuse(why, "kind must be text, such as \"item\"");
    memset(record, 0, sizeof *record);
    for (unsigned each = 1; each <= RECORD_KIND_LAST; each++)
        if (record_type(each) && strcmp(record_type(each)->name, kind) == 0) record->kind = each;
    const struct record_type *type = record_type(record->kind);
    if (!type) return refuse(why, "there is no kind \"%s\"", kind);
    if (!check_names(object, type, why)) return false;

    for (const struct field *field = type->fields; field < type->fields + type->field_count;
         field++) {
        const json_t *json = find_field(object, field->name);
        if (!json) return refuse(why, "this %s lacks %s", type->name, field->name);
        if (!take_field(json, field, record) || !field_valid(field, record))
            return refuse_field(why, field);
    }
    const char *rule = type->broken_rule ? type->broken_rule(record) : NULL;
    return !rule || refuse(why, "%s", rule);
}
