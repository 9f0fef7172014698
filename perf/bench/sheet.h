/* Figures on standard output, as a table or as JSON. Both forms come from the same calls, so they
 * cannot disagree. NAN is what could not be measured. */
#pragma once

#include <math.h>
#include <stdbool.h>

#include "perf/bench/histogram.h"

struct sheet {
    bool json, begun;
};

static inline double known_if(bool known, uint64_t value)
{
    return known ? (double)value : NAN;
}

void sheet_heading(const struct sheet *sheet, const char *heading);
void sheet_put(struct sheet *sheet, const char *key, const char *label, const char *in_json,
               const char *in_table);
void sheet_number(struct sheet *sheet, const char *key, const char *label, int decimals,
                  double value);
void sheet_count(struct sheet *sheet, const char *key, const char *label, uint64_t count);
void sheet_share(struct sheet *sheet, const char *key, const char *label, double share);
void sheet_flag(struct sheet *sheet, const char *key, const char *label, bool known, bool flag);

/* The word must need no escapes. */
void sheet_word(struct sheet *sheet, const char *key, const char *label, const char *word);

/* In milliseconds. */
void sheet_percentile(struct sheet *sheet, const char *key, const char *label,
                      const struct histogram *us, uint32_t per_mille);
