#include "tests/codec/spec.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/test.h"

enum { SPEC_BYTES_MAX = 256 << 10 };

const char *spec_after(const char *mark)
{
    static char text[SPEC_BYTES_MAX];
    if (!text[0]) {
        FILE *file = fopen(SOURCE_DIR "/proto.txt", "r");
        assert_non_null(file);
        assert_in_range(fread(text, 1, sizeof text - 1, file), 1, sizeof text - 2);
        fclose(file);
    }
    const char *found = strstr(text, mark);
    if (!found) fail_msg("proto.txt lacks \"%s\"", mark);
    return found + strlen(mark);
}

static const char *group(const char *heading)
{
    return strstr(spec_after(heading), "\n  ") + 1;
}

const char *spec_numbers(void)
{
    return group("\nNumbers\n");
}

const char *spec_requests(void)
{
    return group("\nRequests\n");
}

const char *spec_messages(void)
{
    return group("\nServer messages\n");
}

const char *spec_records(void)
{
    return group("\nRecords\n");
}

int32_t spec_number(const char **at)
{
    char *end;
    long number = strtol(*at, &end, 10);
    assert_ptr_not_equal(end, *at);
    *at = end;
    return (int32_t)number;
}

void example_append_hex(struct example *example, const char *hex)
{
    for (hex += strspn(hex, " "); isxdigit(hex[0]); hex += 2 + strspn(hex + 2, " ")) {
        assert_true(isxdigit(hex[1]) && example->size < EXAMPLE_BYTES_MAX);
        example->bytes[example->size++] = (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
    }
}

/* The line must be indented. */
static void append_words(struct example *example, const char *line)
{
    size_t size = strlen(example->words);
    for (; *line != '\n'; line++) {
        if (*line == ' ' && (size == 0 || example->words[size - 1] == ' ')) continue;
        assert_true(size < EXAMPLE_WORDS_MAX - 1);
        example->words[size++] = *line;
    }
}

bool spec_example(const char **at, struct example *example)
{
    *example = (struct example){0};
    for (; **at == ' '; *at = strchr(*at, '\n') + 1) {
        const char *start = *at + strspn(*at, " ");
        if (*start == '=')
            example_append_hex(example, start + 1);
        else if (example->size == 0)
            append_words(example, *at);
        else
            break;
    }
    return example->words[0] != '\0';
}
