/* From a store's rows to what the ledger is audited against. */
#pragma once

#include "storage/record_format.h"
#include "tests/crash/bots/ledger.h"

/* Adds it if it is an item or a purse. False if it is damaged. */
bool census_add_row(census *found, struct raw key, struct raw value);
