#include "storage/postgres/values.h"

#include <endian.h>

enum { BYTEA_OID = 17, COLUMN_HEADER_BYTES = 5 * sizeof(uint32_t) };

void parameter_bytes(struct parameters *parameters, struct raw bytes)
{
    CHECK(parameters->count < PARAMETERS_MAX && bytes.size <= INT32_MAX);
    parameters->values[parameters->count] = (const char *)bytes.bytes;
    parameters->sizes[parameters->count++] = (int)bytes.size;
}

void parameter_number(struct parameters *parameters, uint64_t number)
{
    uint64_t *kept = &parameters->numbers[parameters->count];
    parameter_bytes(parameters, (struct raw){(const uint8_t *)kept, sizeof *kept});
    *kept = htobe64(number);
}

void parameter_text(struct parameters *parameters, const char *text)
{
    parameter_bytes(parameters, (struct raw){(const uint8_t *)text, strlen(text)});
}

static void leave_header(struct column *column)
{
    if (column->encoded.size > 0) return;
    buffer_reserve(&column->encoded, COLUMN_HEADER_BYTES);
    column->encoded.size = COLUMN_HEADER_BYTES;
}

void column_add(struct column *column, struct raw bytes)
{
    leave_header(column);
    uint32_t size = htobe32(bytes.bytes ? (uint32_t)bytes.size : UINT32_MAX);
    buffer_append(&column->encoded, &size, sizeof size);
    if (bytes.bytes) buffer_append(&column->encoded, bytes.bytes, bytes.size);
    column->count++;
}

void column_clear(struct column *column)
{
    column->encoded.size = column->count = 0;
}

void column_free(struct column *column)
{
    buffer_free(&column->encoded);
    column->count = 0;
}

void parameter_column(struct parameters *parameters, struct column *column)
{
    /* One dimension, that there may be NULLs, the type, the length, and the first index. */
    const uint32_t header[] = {htobe32(1), htobe32(1), htobe32(BYTEA_OID), htobe32(column->count),
                               htobe32(1)};
    leave_header(column);
    memcpy(column->encoded.bytes, header, sizeof header);
    parameter_bytes(parameters, (struct raw){column->encoded.bytes, column->encoded.size});
}

const char *result_text(const PGresult *result, int row, int field)
{
    const char *text = PQgetvalue(result, row, field);
    return text ? text : "";
}

struct raw result_bytes(const PGresult *result, int row, int field)
{
    return (struct raw){(const uint8_t *)result_text(result, row, field),
                        (size_t)PQgetlength(result, row, field)};
}

uint64_t result_number(const PGresult *result, int row, int field)
{
    struct raw value = result_bytes(result, row, field);
    uint64_t number = 0;
    for (size_t i = 0; i < value.size; i++) number = number << 8 | value.bytes[i];
    return number;
}
