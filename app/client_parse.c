#include "app/client_parse.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <worldring/client.h>

#include "core/base/check.h"

#define BLANKS " \t\r"
#define DIGITS "0123456789"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { COORDINATE_TILES_MAX = 1 << 19, HEADINGS = 256 };

static bool is_chat(const char *line)
{
    static const char *const commands[] = {"say", "whisper", "chat"};
    size_t size = strcspn(line, BLANKS);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strlen(commands[i]) == size && strncasecmp(line, commands[i], size) == 0) return true;
    return false;
}

static char *find_comment(char *line)
{
    if (is_chat(line)) return line + strlen(line);
    bool quoted = false;
    char *at = line;
    for (; *at; at++) {
        if (*at == '"') quoted = !quoted;
        if (*at == '#' && !quoted && (at == line || strchr(BLANKS, at[-1]))) break;
    }
    return at;
}

char *parse_strip(char *line)
{
    if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        line += strlen(BYTE_ORDER_MARK);
    line += strspn(line, BLANKS);
    char *end = find_comment(line);
    while (end > line && strchr(BLANKS, end[-1])) end--;
    *end = '\0';
    return line;
}

/* NULL unless the text starts with a whole word in quotes. */
static char *find_closing_quote(char *text)
{
    char *quote = *text == '"' ? strchr(text + 1, '"') : NULL;
    return quote && quote > text + 1 && (!quote[1] || strchr(BLANKS, quote[1])) ? quote : NULL;
}

char *parse_word(char **text)
{
    char *quote = find_closing_quote(*text), *word = quote ? *text + 1 : *text;
    char *end = quote ? quote : word + strcspn(word, BLANKS), *next = quote ? end + 1 : end;
    *text = next + strspn(next, BLANKS);
    *end = '\0';
    return word;
}

char *parse_unquote(char *text)
{
    size_t size = strlen(text);
    if (size < 2 || text[0] != '"' || text[size - 1] != '"') return text;
    text[size - 1] = '\0';
    return text + 1;
}

static bool made_of(const char *text, const char *characters)
{
    return *text && text[strspn(text, characters)] == '\0';
}

bool parse_unsigned(const char *text, uint64_t max, uint64_t *value)
{
    errno = 0;
    *value = strtoull(text, NULL, 10);
    return made_of(text, DIGITS) && errno == 0 && *value <= max;
}

bool parse_decimal(const char *text, double min, double max, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return made_of(text, DIGITS "-.") && *end == '\0' && *value >= min && *value <= max;
}

bool parse_hex(const char *text, uint8_t *bytes, size_t size)
{
    if (strlen(text) != 2 * size || !made_of(text, DIGITS "abcdefABCDEF")) return false;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
    return true;
}

bool parse_heading(const char *text, uint8_t *heading)
{
    static const char *const points[][2] = {
        {"e", "east"}, {"se", "southeast"}, {"s", "south"}, {"sw", "southwest"},
        {"w", "west"}, {"nw", "northwest"}, {"n", "north"}, {"ne", "northeast"},
    };
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        if (strcasecmp(text, points[i][0]) != 0 && strcasecmp(text, points[i][1]) != 0) continue;
        *heading = (uint8_t)(i * HEADINGS / COUNT_OF(points));
        return true;
    }
    uint64_t number;
    if (!parse_unsigned(text, HEADINGS - 1, &number)) return false;
    *heading = (uint8_t)number;
    return true;
}

bool parse_coordinate(const char *text, int32_t *units)
{
    double tiles;
    if (!parse_decimal(text, -COORDINATE_TILES_MAX, COORDINATE_TILES_MAX - 1, &tiles)) return false;
    *units = (int32_t)((strchr(text, '.') ? tiles : tiles + 0.5) * WR_TILE_UNITS);
    return true;
}
