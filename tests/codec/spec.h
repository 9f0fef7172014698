/* proto.txt, read as data. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { EXAMPLE_WORDS_MAX = 512, EXAMPLE_BYTES_MAX = 256 };

struct example {
    char words[EXAMPLE_WORDS_MAX]; /* With single spaces. */
    uint8_t bytes[EXAMPLE_BYTES_MAX];
    size_t size;
};

/* The text from just after the first `mark` on. Fails the test if there is none. */
const char *spec_after(const char *mark);

/* Reads the next example and moves `*at` past it. Returns false at the end of its group. */
bool spec_example(const char **at, struct example *example);

/* Where each group of examples starts. */
const char *spec_numbers(void);
const char *spec_requests(void);
const char *spec_messages(void);
const char *spec_records(void);

/* Reads a decimal number after any white space. Fails the test if there is none. */
int32_t spec_number(const char **at);

/* Pairs of digits, with any spaces between pairs, up to the first other character. */
void example_append_hex(struct example *example, const char *hex);
