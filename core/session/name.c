#include "core/session/name.h"

#include <string.h>
#include <utf8proc.h>

enum { POINTS_MIN = 2, MARKS_IN_A_ROW_MAX = 4 };

static const struct {
    const char *punctuation;
    unsigned points_max;
} rules[] = {
    [NAME_OF_ACCOUNT] = {"-_.+@", 64},
    [NAME_OF_CHARACTER] = {" -_'", 24},
};

enum sort { SORT_OTHER, SORT_PUNCTUATION, SORT_DIGIT, SORT_LETTER, SORT_MARK };

static enum sort classify(enum name_kind kind, utf8proc_int32_t point)
{
    if (point < 0x80 && strchr(rules[kind].punctuation, point)) return SORT_PUNCTUATION;
    const utf8proc_property_t *property = utf8proc_get_property(point);
    if (property->ignorable) return SORT_OTHER; /* Letters and marks that show as nothing. */
    switch (property->category) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LT:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO: return SORT_LETTER;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC: return SORT_MARK;
    case UTF8PROC_CATEGORY_ND: return SORT_DIGIT;
    default: return SORT_OTHER;
    }
}

static bool allowed(enum name_kind kind, const utf8proc_uint8_t *bytes)
{
    enum sort last = SORT_PUNCTUATION;
    unsigned points = 0, marks = 0;
    while (*bytes) {
        utf8proc_int32_t point;
        utf8proc_ssize_t size = utf8proc_iterate(bytes, -1, &point);
        if (size < 0) return false;
        enum sort sort = classify(kind, point);
        marks = sort == SORT_MARK ? marks + 1 : 0;
        if (sort == SORT_OTHER || (sort == SORT_PUNCTUATION && last == SORT_PUNCTUATION) ||
            (sort == SORT_MARK && last < SORT_LETTER) || marks > MARKS_IN_A_ROW_MAX)
            return false;
        last = sort;
        bytes += size;
        points++;
    }
    return last != SORT_PUNCTUATION && points >= POINTS_MIN && points <= rules[kind].points_max;
}

/* Returns false if the result does not fit. */
static bool fold(const char *name, char folded[FOLDED_BYTES_MAX + 1])
{
    const utf8proc_option_t options = UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE |
                                      UTF8PROC_COMPAT | UTF8PROC_CASEFOLD;
    /* Re-encoding works in place, and needs one more element for its terminator. */
    utf8proc_int32_t points[FOLDED_BYTES_MAX + 1];
    utf8proc_ssize_t size =
        utf8proc_decompose((const utf8proc_uint8_t *)name, 0, points, FOLDED_BYTES_MAX, options);
    if (size < 0 || size > FOLDED_BYTES_MAX) return false;
    size = utf8proc_reencode(points, size, options);
    if (size < 0 || size > FOLDED_BYTES_MAX) return false;
    memcpy(folded, points, (size_t)size + 1);
    return true;
}

bool name_fold(enum name_kind kind, const char *name, char folded[FOLDED_BYTES_MAX + 1])
{
    return allowed(kind, (const utf8proc_uint8_t *)name) && fold(name, folded);
}
