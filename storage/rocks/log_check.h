/* Telling a damaged write-ahead log from one whose last write was cut short. RocksDB takes some
 * damage for the end of the log, and drops the confirmed commits beyond it without a word. Its
 * manifest is a log of the same form. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct log_check {
    bool damaged;
    uint64_t size, sound_size; /* Of the file, and of the whole records that it starts with. */
    uint64_t later_writes;     /* That end in a sound record after the first unsound one. */
    /* RocksDB numbers each put and delete from 1, and 0 is none. A manifest has only the last,
     * which is that of its tables. */
    uint64_t first_sequence, last_sequence;
    uint64_t next_file; /* A manifest knows of no file with this number or a higher. */
};

/* False, with errno set, if the file cannot be read. */
bool log_check(int folder, const char *name, struct log_check *check);

/* The number in the name of a write-ahead log, and 0 for any other name. */
uint64_t log_number(const char *name);
