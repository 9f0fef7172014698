/* Catches what a command prints, in this process. */
#pragma once

enum { CAPTURE_BYTES_MAX = 16 * 1024 };

/* Until capture_end(), standard output and standard error both go to memory. */
void capture_begin(void);

/* The text is good until the next capture. */
const char *capture_end(void);

#define assert_contains(text, phrase)                                                              \
    do {                                                                                           \
        if (!strstr(text, phrase)) fail_msg("wanted \"%s\" in:\n%s", phrase, text);                \
    } while (0)

/* An argc and an argv. */
#define ARGUMENTS(...)                                                                             \
    (int)(sizeof(const char *[]){__VA_ARGS__} / sizeof(char *)), (char **)(const char *[])         \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }
