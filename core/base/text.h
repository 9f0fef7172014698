/* Text is UTF-8 without NUL, held in terminated arrays. Sizes here leave the terminator out. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    LABEL_BYTES_MAX = 63,   /* What a world calls a map, a group, an item type or a container. */
    NAME_BYTES_MAX = 64,    /* An account's or a character's name. */
    FOLDED_BYTES_MAX = 127, /* A name with its case folded. */
    TITLE_BYTES_MAX = 127,
    DESCRIPTION_BYTES_MAX = 511,
};

/* Well-formed UTF-8: no overlong form, surrogate, value above U+10FFFF or NUL. */
bool text_valid(const char *bytes, size_t size);

/* Whether valid text is one line that is safe to show: no control character, and no separator of
 * lines or paragraphs. */
bool text_is_line(const char *text);

/* What follows the prefix, or NULL if the text does not start with it. */
const char *text_after(const char *text, const char *prefix);

/* The text must fit: nothing is cut short. */
void text_copy(char *out, size_t capacity, const char *text);

#define TEXT_COPY(array, text) text_copy(array, sizeof(array), text)
