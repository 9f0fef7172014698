#include "perf/bench/sheet.h"

#include <stdio.h>

#include "perf/bench/units.h"

enum { LABEL_COLUMNS = 38, VALUE_COLUMNS = 12, NUMBER_BYTES_MAX = 32 };

void sheet_heading(const struct sheet *sheet, const char *heading)
{
    if (!sheet->json) printf("%s%s\n", sheet->begun ? "\n" : "", heading);
}

void sheet_put(struct sheet *sheet, const char *key, const char *label, const char *in_json,
               const char *in_table)
{
    if (sheet->json)
        printf("%c\"%s\":%s", sheet->begun ? ',' : '{', key, in_json);
    else
        printf("  %-*s%*s\n", LABEL_COLUMNS, label, VALUE_COLUMNS, in_table);
    sheet->begun = true;
}

void sheet_number(struct sheet *sheet, const char *key, const char *label, int decimals,
                  double value)
{
    char text[NUMBER_BYTES_MAX];
    snprintf(text, sizeof text, "%.*f", decimals, value);
    sheet_put(sheet, key, label, isnan(value) ? "null" : text, isnan(value) ? "-" : text);
}

void sheet_count(struct sheet *sheet, const char *key, const char *label, uint64_t count)
{
    sheet_number(sheet, key, label, 0, (double)count);
}

void sheet_share(struct sheet *sheet, const char *key, const char *label, double share)
{
    char plain[NUMBER_BYTES_MAX], percent[NUMBER_BYTES_MAX];
    snprintf(plain, sizeof plain, "%.5f", share);
    snprintf(percent, sizeof percent, "%.2f%%", 100 * share);
    sheet_put(sheet, key, label, isnan(share) ? "null" : plain, isnan(share) ? "-" : percent);
}

void sheet_flag(struct sheet *sheet, const char *key, const char *label, bool known, bool flag)
{
    if (known)
        sheet_put(sheet, key, label, flag ? "true" : "false", flag ? "yes" : "no");
    else
        sheet_put(sheet, key, label, "null", "-");
}

void sheet_word(struct sheet *sheet, const char *key, const char *label, const char *word)
{
    char quoted[NUMBER_BYTES_MAX];
    snprintf(quoted, sizeof quoted, "\"%s\"", word);
    sheet_put(sheet, key, label, quoted, word);
}

void sheet_percentile(struct sheet *sheet, const char *key, const char *label,
                      const struct histogram *us, uint32_t per_mille)
{
    sheet_number(sheet, key, label, 1,
                 us->count ? (double)histogram_percentile(us, per_mille) / MS : NAN);
}
