#include "core/base/text.h"

#include <stdint.h>
#include <string.h>

#include "core/base/check.h"

bool text_valid(const char *bytes, size_t size)
{
    static const uint32_t least[] = {1, 0x80, 0x800, 0x10000};
    for (size_t at = 0; at < size;) {
        uint32_t point = (uint8_t)bytes[at++];
        if ((point >= 0x80 && point < 0xc0) || point >= 0xf8) return false;
        size_t following = (size_t)(point >= 0xc0) + (point >= 0xe0) + (point >= 0xf0);
        if (following > size - at) return false;
        if (following > 0) point &= 0x3fU >> following;
        for (size_t i = 0; i < following; i++) {
            uint8_t byte = (uint8_t)bytes[at++];
            if ((byte & 0xc0) != 0x80) return false;
            point = point << 6 | (byte & 0x3f);
        }
        if (point < least[following] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
            return false;
    }
    return true;
}

bool text_is_line(const char *text)
{
    for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
        bool is_c1 = at[0] == 0xc2 && at[1] < 0xa0;
        bool separates = at[0] == 0xe2 && at[1] == 0x80 && (at[2] == 0xa8 || at[2] == 0xa9);
        if (*at < 0x20 || *at == 0x7f || is_c1 || separates) return false;
    }
    return true;
}

void text_copy(char *out, size_t capacity, const char *text)
{
    size_t size = strlen(text) + 1;
    CHECK(size <= capacity);
    memcpy(out, text, size);
}

const char *text_after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}
