#include "storage/world_suggestion.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static bool look_the_same(const char *a, const char *b)
{
    char *first = (char *)utf8proc_NFC((const utf8proc_uint8_t *)a);
    char *second = (char *)utf8proc_NFC((const utf8proc_uint8_t *)b);
    bool same = first && second && strcmp(first, second) == 0;
    free(first);
    free(second);
    return same;
}

bool suggestion_offer(struct suggestion *suggestion, const char *name)
{
    if (strlen(name) > LABEL_BYTES_MAX) return true;
    const char *given = suggestion->guess.given;
    if (strcmp(given, name) != 0 && look_the_same(given, name)) {
        snprintf(suggestion->text, sizeof suggestion->text,
                 "; did you mean '%s'? The two look the same, but differ in Unicode "
                 "normalisation (NFC against NFD)",
                 name);
        return false;
    }
    bool more = guess_offer(&suggestion->guess, name);
    TEXT_COPY(suggestion->text, suggestion->guess.hint);
    return more;
}
