/* A configuration while it is gathered, with where each value came from. */
#pragma once

#include "app/config_table.h"
#include "storage/problems.h"

enum { CONFIG_FILE_BYTES_MAX = 1 << 20, ORIGIN_BYTES_MAX = 511 };

struct origin {
    const char *name; /* A file, a flag or "environment"; NULL for a default. Borrowed. */
    uint32_t line;    /* From 1 in a file, otherwise 0. */
};

struct config_draft {
    struct config *config;
    struct problems problems;
    struct origin origins[SETTING_COUNT];
};

/* The origin of a value from the variable WORLDRING_SECTION_KEY. */
extern const char origin_environment[];

/* Starts from the defaults. */
void config_draft_init(struct config_draft *draft, struct config *config, problem_reporter *report,
                       void *context);

/* The setting that `key` names or most likely means, in `section` or else in any; or NULL. */
const struct setting *config_nearest(const char *section, const char *key);

/* Names ignore case, and take - for _. Reports a name that is not known. */
const struct setting *config_draft_find(struct config_draft *draft, struct origin origin,
                                        const char *section, const char *key);

void config_draft_set(struct config_draft *draft, struct origin origin,
                      const struct setting *setting, const char *value);

/* `path` places messages and relative paths, and must outlive the draft. */
void config_draft_read_ini(struct config_draft *draft, const char *path, const char *text,
                           size_t size);

void config_draft_read_environment(struct config_draft *draft);

/* Reports the variables that look like settings but are none. They are not the draft's problems,
 * since other programs may share the prefix. */
void config_check_environment(struct problems *warnings);

void config_draft_read_key_files(struct config_draft *draft);

/* Checks the settings that depend on one another. */
void config_draft_finish(struct config_draft *draft);

/* What a message may repeat of text that nobody could make sense of: nothing that is long enough to
 * be a ticket key in the wrong place. */
const char *config_shown(const char *text);
