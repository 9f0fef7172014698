/* Folders and files in the test's scratch folder, and the commands that work on them. */
#pragma once

#include "tests/server/server.h"

#define FORMAT_1 SOURCE_DIR "/tests/server/format1"

/* Runs a command that takes settings, and returns its standard output. */
#define RUN_TOOL(status, ...)                                                                      \
    run_expecting(status, WORDS(__VA_ARGS__, "--set=storage.reserve_mib=0"))

struct path {
    char text[2 * PATH_BYTES];
};

struct path scratch_path(const char *name);

/* The last that matches the pattern, inside the scratch folder. There must be one. */
struct path scratch_match(const char *pattern);

bool path_exists(const char *path);

/* Of the name, time and bytes of every file in the folder. */
uint64_t folder_fingerprint(const char *folder);

/* The caller frees it. */
char *file_text(const char *path);
void file_write(const char *path, const char *text);
void file_flip(const char *path, off_t at, unsigned bits);

/* Makes the server's data folder and world those of format1/. */
void use_format_1(void);

/* Logs in to its account, and plays. */
struct player *format_1_player(void);

/* What the last command wrote to standard error. */
void assert_said(const char *part);
void assert_includes(const char *text, const char *part);
