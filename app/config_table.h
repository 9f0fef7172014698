/* Every setting. The file, the environment, the flags and --help all work from this table, and a
 * test holds docs/configuration.md to it. */
#pragma once

#include <stddef.h>

#include "app/config.h"

enum { SETTING_COUNT = 105, SETTING_TEXT_BYTES_MAX = 127 };

enum setting_type {
    SETTING_NUMBER,
    SETTING_CORES,   /* A number, or "auto" for 0. */
    SETTING_SECONDS, /* With a fraction. The field and the range are in milliseconds. */
    SETTING_MOMENT,  /* ISO 8601. The field is in milliseconds since 1970. */
    SETTING_SWITCH,
    SETTING_CHOICE, /* One of `choices`. The field is an enum, and takes its index. */
    SETTING_ADDRESS,
    SETTING_OPTIONAL_ADDRESS, /* Or "off". */
    SETTING_ENDPOINT,         /* An address that may have a host's name. It may be empty. */
    SETTING_WORD,             /* It may be empty if its least length is 0. */
    SETTING_ORIGINS,
    SETTING_NETWORKS,
    SETTING_PATH,
    SETTING_FILE,     /* A path that may be empty. */
    SETTING_KEY,      /* Text that no message repeats. It may be empty. */
    SETTING_KEY_FILE, /* Where to read the key that is just before it in the table. */
};

struct setting {
    const char *section, *key;
    enum setting_type type;
    size_t offset; /* In struct config. */
    uint32_t min, max;
    const char *const *choices;                /* `max` + 1 of them. */
    const char *flag, *flag_value, *flag_help; /* If it has a flag of its own. */
};

/* Those of one section are together. */
extern const struct setting config_table[SETTING_COUNT];

#define CONFIG_LISTEN_DEFAULT "127.0.0.1:7400"
#define CONFIG_ADMIN_DEFAULT "127.0.0.1:7480"

void config_defaults(struct config *config);

/* False, having written nothing, if it is no address. */
bool config_parse_address(const char *text, struct sockaddr_storage *address, socklen_t *size);

/* False, with `config` as it was, if the text is not within the setting's range. */
bool setting_parse(const struct setting *setting, const char *text, struct config *config);

/* Each writes words for people. */
void setting_range(const struct setting *setting, char out[SETTING_TEXT_BYTES_MAX + 1]);
void setting_default(const struct setting *setting, char out[SETTING_TEXT_BYTES_MAX + 1]);
