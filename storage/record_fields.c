/* Reaching a record's fields through the table of kinds, and holding them to their ranges. */
#include <string.h>

#include "core/base/id.h"
#include "storage/record_format.h"
#include "storage/record_kinds.h"

union number {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
};

static size_t number_offset(const struct field *field)
{
    return field->type == FIELD_BYTES ? field->count_offset : field->offset;
}

static size_t number_size(const struct field *field)
{
    return field->type == FIELD_BYTES ? sizeof(uint16_t) : field->size;
}

uint64_t field_number(const struct field *field, const struct record *record)
{
    const char *at = (const char *)record + number_offset(field);
    union number number;
    switch (number_size(field)) {
    case sizeof number.u8: memcpy(&number, at, sizeof number.u8); return number.u8;
    case sizeof number.u16: memcpy(&number, at, sizeof number.u16); return number.u16;
    case sizeof number.u32: memcpy(&number, at, sizeof number.u32); return number.u32;
    default: memcpy(&number, at, sizeof number.u64); return number.u64;
    }
}

void field_set_number(const struct field *field, struct record *record, uint64_t number)
{
    char *at = (char *)record + number_offset(field);
    switch (number_size(field)) {
    case sizeof(uint8_t): memcpy(at, &(uint8_t){(uint8_t)number}, sizeof(uint8_t)); break;
    case sizeof(uint16_t): memcpy(at, &(uint16_t){(uint16_t)number}, sizeof(uint16_t)); break;
    case sizeof(uint32_t): memcpy(at, &(uint32_t){(uint32_t)number}, sizeof(uint32_t)); break;
    default: memcpy(at, &number, sizeof number); break;
    }
}

static bool text_in_range(const struct field *field, const char *text)
{
    size_t size = strnlen(text, field->size);
    return size >= field->min && size < field->size && text_valid(text, size);
}

static bool value_valid(const struct value *value)
{
    if (value->kind == VALUE_BOOLEAN) return value->integer == 0 || value->integer == 1;
    return value->kind == VALUE_INTEGER || value->kind == VALUE_BYTES;
}

bool field_valid(const struct field *field, const struct record *record)
{
    switch (field->type) {
    case FIELD_NUMBER:
    case FIELD_ID:
    case FIELD_CHOICE: {
        uint64_t number = field_number(field, record);
        return number >= field->min && number <= field->max;
    }
    case FIELD_TEXT: return text_in_range(field, field_in(field, record));
    case FIELD_BYTES: return field_number(field, record) <= field->size;
    case FIELD_POSITION: return position_valid(*(const struct position *)field_in(field, record));
    case FIELD_VALUE: return value_valid(field_in(field, record));
    }
    return false;
}

bool record_valid(const struct record *record)
{
    const struct record_type *type = record_type(record->kind);
    if (!type) return false;
    for (size_t i = 0; i < type->field_count; i++)
        if (!field_valid(&type->fields[i], record)) return false;
    return !type->broken_rule || !type->broken_rule(record);
}

uint32_t record_incarnation(const struct record *record)
{
    if (record->kind == RECORD_SERVER) return record->server.incarnation;
    const struct record_type *type = record_type(record->kind);
    uint64_t latest = 0;
    for (const struct field *field = type->fields; field < type->fields + type->field_count;
         field++)
        if (field->type == FIELD_ID) latest = MAX(latest, field_number(field, record));
    return id_incarnation(latest);
}
