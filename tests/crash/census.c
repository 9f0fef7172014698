#include "tests/crash/census.h"

#include <string.h>

#include "perf/bench/say.h"

bool census_add_row(census *found, struct raw key, struct raw value)
{
    struct record row;
    if (record_decode(key, value, &row) != RECORD_SOUND) return FAIL("a stored record is damaged");

    const struct variable_record *variable = &row.variable;
    if (row.kind == RECORD_ITEM)
        *ARRAY_PUSH(found) = (struct holding){row.item.id, row.item.count, row.item.place};
    if (row.kind == RECORD_VARIABLE && strcmp(variable->name, VARIABLE_GOLD) == 0)
        *ARRAY_PUSH(found) = (struct holding){variable->place.owner,
                                              (uint64_t)variable->value.integer, variable->place};
    return true;
}
