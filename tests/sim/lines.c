#include "tests/sim/lines.h"

#include <stdio.h>
#include <stdlib.h>

static ARRAY(struct line) lines;

const char *lines_write(enum channel channel, uint64_t speaker)
{
    static char text[16];
    uint32_t number = lines.count + 1;
    *ARRAY_PUSH(&lines) = (struct line){.number = number, .channel = channel, .speaker = speaker};
    snprintf(text, sizeof text, "#%u", number);
    return text;
}

struct line *lines_get(uint32_t number)
{
    return number >= 1 && number <= lines.count ? &lines.items[number - 1] : NULL;
}

/* A user's script may add to a line, or say its own. */
struct line *lines_read(const char *text)
{
    char *end = NULL;
    unsigned long number = text[0] == '#' ? strtoul(text + 1, &end, 10) : 0;
    return end && !*end && number <= lines.count ? lines_get((uint32_t)number) : NULL;
}

void lines_free(void)
{
    free(lines.items);
}
