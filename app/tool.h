/* What the commands that work on a whole store share: their arguments and their reports. */
#pragma once

#include <jansson.h>

#include "app/config.h"
#include "storage/jobs.h"

enum tool_trait {
    TOOL_OPERAND_OPTIONAL = 1 << 0,
    TOOL_TAKES_AFTER = 1 << 1,
    TOOL_TAKES_WAIVERS = 1 << 2,  /* --drop-damaged and --force. */
    TOOL_WRITES_OPERAND = 1 << 3, /* With "-", standard output is taken. */
    TOOL_LISTS_PROBLEMS = 1 << 4, /* They are its result, and so go to standard output. */
};

struct tool_arguments {
    const char *operand, *data;
    const struct postgres_address *database; /* NULL unless one is configured. */
    struct import_options options;
    bool json;
};

struct tool {
    const char *usage;
    unsigned traits;
    const char *verb; /* For the last line, as in "exported 5 records". */
    bool (*run)(struct job *job, const struct tool_arguments *arguments);
};

/* What a finished job read or made, as --json prints it. */
json_t *tool_result_json(const struct job *job);

/* Returns the exit status. */
int tool_main(const struct tool *tool, int argc, char **argv);
