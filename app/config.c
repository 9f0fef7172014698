/* The command line, and the order in which the sources of settings apply. */
#include "app/config.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "app/commands.h"
#include "app/config_draft.h"
#include "app/installed.h"
#include "core/base/check.h"
#include "storage/text_file.h"

enum { FLAG_BYTES_MAX = 127 };

static const char config_flag[] = "--config", set_flag[] = "--set";

struct flag {
    char name[FLAG_BYTES_MAX + 1]; /* Cut short if it is too long to be any flag's. */
    const char *value;             /* NULL if there is none. */
    const struct setting *setting; /* NULL unless this is a setting's own flag. */
};

static void print_flag(const char *flag, const char *value, const char *help)
{
    printf("  %s %-*s %s\n", flag, 24 - (int)strlen(flag), value, help);
}

static void print_help(const char *command)
{
    printf("Usage: worldring %s [OPTION]...\n\nOptions:\n", command);
    print_flag(config_flag, "FILE", "Read settings from an INI file");
    for (const struct setting *each = config_table; each < config_table + SETTING_COUNT; each++)
        if (each->flag) print_flag(each->flag, each->flag_value, each->flag_help);
    print_flag(set_flag, "SECTION.KEY=VALUE", "Give any setting");

    puts("\nA flag beats the variable WORLDRING_SECTION_KEY, which beats the file."
         "\nThe settings, with their defaults and ranges (docs/configuration.md explains them):");
    for (const struct setting *each = config_table; each < config_table + SETTING_COUNT; each++) {
        char initial[SETTING_TEXT_BYTES_MAX + 1], range[SETTING_TEXT_BYTES_MAX + 1];
        setting_default(each, initial);
        setting_range(each, range);
        if (each == config_table || strcmp(each->section, each[-1].section) != 0)
            printf("\n[%s]\n", each->section);
        printf("  %-28s %-20s %s\n", each->key, initial, range);
    }
}

/* Takes --name=value or --name value from `*arguments`. */
static struct flag take_flag(char ***arguments, char **end)
{
    const char *argument = *(*arguments)++, *equals = strchrnul(argument, '=');
    struct flag flag = {.value = *equals ? equals + 1 : NULL};
    memcpy(flag.name, argument, MIN((size_t)(equals - argument), FLAG_BYTES_MAX));
    if (!flag.value && *arguments < end && strncmp(**arguments, "--", 2) != 0)
        flag.value = *(*arguments)++;

    for (const struct setting *each = config_table; each < config_table + SETTING_COUNT; each++)
        if (each->flag && strcmp(flag.name, each->flag) == 0) flag.setting = each;
    return flag;
}

static bool is_assignment(const char *text)
{
    return text[strcspn(text, ".=")] == '.' && strchr(text, '=');
}

static void refuse_assignment(struct problems *problems, const char *text)
{
    char key[FLAG_BYTES_MAX + 1] = "";
    memcpy(key, text, MIN(strcspn(text, "="), FLAG_BYTES_MAX));
    const struct setting *near = strchr(key, '.') ? NULL : config_nearest("", key);
    if (near)
        problems_add(problems, "%s takes SECTION.KEY=VALUE; did you mean '%s.%s'?", set_flag,
                     near->section, near->key);
    else
        problems_add(problems, "%s takes SECTION.KEY=VALUE", set_flag);
}

static void check_usage(struct problems *problems, const struct flag *flag)
{
    bool is_set = strcmp(flag->name, set_flag) == 0;
    if (!flag->setting && !is_set && strcmp(flag->name, config_flag) != 0)
        problems_add(problems, "unknown option '%s'%s", config_shown(flag->name),
                     strcmp(flag->name, "--port") == 0 ? "; did you mean '--listen'?" : "");
    else if (!flag->value)
        problems_add(problems, "%s needs a value", flag->name);
    else if (is_set && !is_assignment(flag->value))
        refuse_assignment(problems, flag->value);
}

static void apply_assignment(struct config_draft *draft, const char *text)
{
    const char *dot = strchrnul(text, '.'), *equals = strchrnul(text, '=');
    char section[FLAG_BYTES_MAX + 1] = "", key[FLAG_BYTES_MAX + 1] = "";
    memcpy(section, text, MIN((size_t)(dot - text), FLAG_BYTES_MAX));
    memcpy(key, dot + 1, MIN((size_t)(equals - dot - 1), FLAG_BYTES_MAX));

    struct origin origin = {.name = set_flag};
    const struct setting *setting = config_draft_find(draft, origin, section, key);
    if (setting) config_draft_set(draft, origin, setting, equals + 1);
}

static void apply_flags(struct config_draft *draft, char **arguments, char **end)
{
    while (arguments < end) {
        struct flag flag = take_flag(&arguments, end);
        CHECK(flag.value);
        if (flag.setting)
            config_draft_set(draft, (struct origin){.name = flag.setting->flag}, flag.setting,
                             flag.value);
        else if (strcmp(flag.name, set_flag) == 0)
            apply_assignment(draft, flag.value);
    }
}

static void apply_file(struct config_draft *draft, const char *path)
{
    struct buffer text = {0};
    int error = text_file_read(path, CONFIG_FILE_BYTES_MAX, &text);
    if (error)
        problems_add(&draft->problems, "%s: %s", path, strerror(error));
    else
        config_draft_read_ini(draft, path, (const char *)text.bytes, text.size);
    memory_wipe(text.bytes, text.size);
    buffer_free(&text);
}

static void print_problem(void *context, const char *problem)
{
    (void)context;
    fprintf(stderr, "worldring: %s\n", problem);
}

/* So that an installed server runs from any folder. */
static void fall_back_on_sample(struct config_draft *draft, struct config *config)
{
    size_t index = 0;
    while (config_table[index].offset != offsetof(struct config, world)) index++;
    char sample[PATH_MAX];
    if (draft->origins[index].name || access(config->world, F_OK) == 0 || !installed_sample(sample))
        return;
    TEXT_COPY(config->world, sample);
    config->world_is_sample = true;
}

int config_load(struct config *config, int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_help(argv[0]);
            return 0;
        }
    }
    struct config_draft draft;
    config_draft_init(&draft, config, print_problem, NULL);

    const char *file = NULL;
    for (char **arguments = argv + 1; arguments < argv + argc;) {
        struct flag flag = take_flag(&arguments, argv + argc);
        check_usage(&draft.problems, &flag);
        if (strcmp(flag.name, config_flag) == 0) file = flag.value;
    }
    if (draft.problems.count > 0) {
        fprintf(stderr, "Try 'worldring %s --help'.\n", argv[0]);
        return EXIT_USAGE;
    }

    if (file) apply_file(&draft, file);
    config_check_environment(&(struct problems){.report = print_problem});
    config_draft_read_environment(&draft);
    apply_flags(&draft, argv + 1, argv + argc);
    config_draft_read_key_files(&draft);
    fall_back_on_sample(&draft, config);
    /* A refused value leaves its default, which would only raise false conflicts. */
    if (draft.problems.count == 0) config_draft_finish(&draft);
    return draft.problems.count == 0 ? CONFIG_READY : EXIT_BAD_INPUT;
}
