#include "core/base/guess.h"

#include <stdio.h>
#include <string.h>

#include "core/base/check.h"

/* The C library's would depend on the locale. */
static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool contains(const char *text, const char *part)
{
    for (; *text; text++) {
        size_t same = 0;
        while (part[same] && lower(text[same]) == lower(part[same])) same++;
        if (!part[same]) return true;
    }
    return false;
}

/* As "cols" is for "columns". */
static bool shortens_plural(const char *given, const char *name)
{
    size_t size = strlen(given), name_size = strlen(name);
    return size >= 4 && size < name_size && given[size - 1] == 's' && name[name_size - 1] == 's' &&
           memcmp(given, name, size - 1) == 0;
}

/* Levenshtein's distance, whatever the case. Both names have at most LABEL_BYTES_MAX. */
static uint32_t count_edits(const char *a, const char *b)
{
    uint32_t row[LABEL_BYTES_MAX + 1], size = (uint32_t)strlen(b);
    for (uint32_t j = 0; j <= size; j++) row[j] = j;
    for (; *a; a++) {
        uint32_t diagonal = row[0]++;
        for (uint32_t j = 1; j <= size; j++) {
            uint32_t replace = diagonal + (lower(*a) != lower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[size];
}

bool guess_offer(struct guess *guess, const char *name)
{
    size_t given_size = strnlen(guess->given, LABEL_BYTES_MAX + 1), size = strlen(name);
    if (given_size > LABEL_BYTES_MAX || guess->offers++ >= GUESS_OFFERS_MAX) return false;
    CHECK(size <= LABEL_BYTES_MAX);

    uint32_t edits = shortens_plural(guess->given, name) ? 1 : count_edits(guess->given, name);
    bool near = edits * 2 <= MIN(given_size, size) && edits <= 2 + size / 6;
    bool part = MIN(given_size, size) >= 4 &&
                (contains(name, guess->given) || contains(guess->given, name));
    if ((near || part) && (!guess->hint[0] || edits < guess->edits)) {
        guess->nearest = name;
        guess->edits = edits;
        snprintf(guess->hint, sizeof guess->hint, "; did you mean '%s'?", name);
    }
    return true;
}
