/* worldring admin: one verb, from the command line to the server and back. */
#include <signal.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "app/admin/files.h"
#include "app/admin/remote.h"
#include "app/admin/table.h"
#include "app/admin/usage.h"
#include "app/commands.h"
#include "core/base/guess.h"
#include "storage/text_file.h"

enum { SECRET_LINE_BYTES = 4096 };

struct command {
    const struct verb *verb;
    json_t *arguments; /* A secret that has yet to be read is true. */
    bool json, help;
    bool only_operands;     /* After "--". */
    ARRAY(char *) settings; /* For config_load(). */
    char error[PATH_MAX + 512];
};

static struct refusal why(struct command *command)
{
    return (struct refusal){command->error, sizeof command->error};
}

static void give(struct command *command, const struct argument *argument, const char *text)
{
    char here[PATH_MAX], path[PATH_MAX];
    if (argument->kind == ARGUMENT_PATH && text[0] && text[0] != '/' && getcwd(here, sizeof here) &&
        text_file_path(path, here, text))
        text = path;
    json_object_set_new(command->arguments, argument->name, argument_value(argument, text));
}

static const struct argument *next_operand(const struct command *command)
{
    for (const struct argument *each = command->verb->arguments; each->name; each++)
        if (usage_is_operand(each) && !json_object_get(command->arguments, each->name)) return each;
    return NULL;
}

static bool take_verb(struct command *command, const char *word)
{
    if ((command->verb = verb_find(word))) return true;
    struct guess guess = {.given = word};
    for (uint32_t i = 0; verb_at(i); i++) guess_offer(&guess, verb_at(i)->name);
    return refuse(why(command), "unknown verb '%s'%s", word, guess.hint);
}

static bool take_operand(struct command *command, const char *word)
{
    if (!command->verb) return take_verb(command, word);
    const struct argument *argument = next_operand(command);
    if (!argument)
        return refuse(
            why(command),
            "too many arguments: name an option with --, and quote a text that has spaces");
    give(command, argument, word);
    return true;
}

static const struct argument *find_option(const struct verb *verb, const char *word, size_t size)
{
    for (const struct argument *each = verb->arguments; each->name; each++) {
        char name[OPTION_BYTES];
        usage_spell(each, name);
        if (strlen(name) == size && memcmp(name, word, size) == 0) return each;
    }
    return NULL;
}

/* Takes the option's value from `*rest` if it is not joined on. That list ends with NULL. */
static bool take_option(struct command *command, char *word, char ***rest)
{
    char *equals = strchrnul(word, '=');
    int size = (int)(equals - word);
    const struct argument *argument =
        command->verb ? find_option(command->verb, word, (size_t)size) : NULL;
    if (argument && (argument->kind == ARGUMENT_SWITCH || argument->kind == ARGUMENT_SECRET)) {
        json_object_set_new(command->arguments, argument->name, json_true());
        return !*equals ||
               refuse(why(command), "%.*s takes no value%s", size, word,
                      argument->kind == ARGUMENT_SECRET ? ": a secret is read from standard input"
                                                        : "");
    }
    char *value = *equals ? equals + 1 : **rest ? *(*rest)++ : NULL;
    if (argument) {
        if (value) give(command, argument, value);
        return value || refuse(why(command), "%s needs a value", word);
    }
    *ARRAY_PUSH(&command->settings) = word;
    if (value && !*equals) *ARRAY_PUSH(&command->settings) = value;
    return true;
}

static bool take_word(struct command *command, char ***rest)
{
    char *word = *(*rest)++;
    if (command->only_operands) return take_operand(command, word);
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) return command->help = true;
    if (strcmp(word, "--json") == 0) return command->json = true;
    if (strcmp(word, "--") == 0) return command->only_operands = true;
    return strncmp(word, "--", 2) == 0 ? take_option(command, word, rest)
                                       : take_operand(command, word);
}

static bool read_words(struct command *command, char **argv)
{
    *ARRAY_PUSH(&command->settings) = *argv++;
    while (*argv && !command->help)
        if (!take_word(command, &argv)) return false;
    if (command->help) return true;
    if (!command->verb) return refuse(why(command), "admin needs a verb");
    const struct argument *missing = next_operand(command);
    if (!missing) return true;
    char name[OPTION_BYTES];
    usage_spell(missing, name);
    return refuse(why(command), "%s needs %s", command->verb->name, name);
}

static bool read_secret(struct command *command, const struct argument *argument)
{
    struct termios usual;
    bool typed = tcgetattr(STDIN_FILENO, &usual) == 0;
    if (typed) {
        struct termios hidden = usual;
        hidden.c_lflag = (hidden.c_lflag & ~(tcflag_t)ECHO) | ECHONL;
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &hidden);
        fprintf(stderr, "%s: ", argument->name);
    }
    char line[SECRET_LINE_BYTES] = "";
    bool given = fgets(line, sizeof line, stdin);
    if (typed) tcsetattr(STDIN_FILENO, TCSAFLUSH, &usual);
    line[strcspn(line, "\r\n")] = '\0';
    give(command, argument, line);
    memory_wipe(line, sizeof line);
    return given || refuse(why(command), "the %s is read from standard input, which is empty",
                           argument->name);
}

static bool complete_arguments(struct command *command)
{
    for (const struct argument *each = command->verb->arguments; each->name; each++) {
        bool wanted = !each->optional || json_object_get(command->arguments, each->name);
        if (each->kind == ARGUMENT_SECRET && wanted && !read_secret(command, each)) return false;
    }
    struct call call = {.arguments = command->arguments};
    return call_check(&call, command->verb) || refuse(why(command), "%s", call.message);
}

static bool find_server(struct command *command, struct config *config,
                        char address[ADDRESS_TEXT_BYTES])
{
    const struct optional_address *set = &config->admin.listen;
    const struct listener_options given = {.address = set->address, .address_size = set->size};
    if (set->size == 0) return refuse(why(command), "admin.listen is off");
    listener_name(&given, address);
    bool chosen = set->given && strcmp(strrchr(address, ':'), ":0") != 0;
    return (chosen || files_address(config->data, config->pool.name, address, why(command))) &&
           (config->admin.token[0] ||
            files_token(config->data, false, config->admin.token, why(command)));
}

static bool ask(struct command *command, struct config *config)
{
    char address[ADDRESS_TEXT_BYTES];
    if (!find_server(command, config, address) || !complete_arguments(command)) return false;
    const struct verb *verb = command->verb;
    bool failed;
    signal(SIGPIPE, SIG_IGN);
    json_t *answer = remote_call((struct remote){address, config->admin.token}, verb,
                                 command->arguments, &failed, why(command));
    signal(SIGPIPE, SIG_DFL);
    if (!answer) return false;
    if (command->json) {
        json_dumpf(answer, stdout, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
        putchar('\n');
    } else if (!failed) {
        (verb->print ? verb->print : table_print)(stdout, answer);
    }
    if (failed) refuse(why(command), "%s", json_string_value(json_object_get(answer, "message")));
    json_decref(answer);
    return !failed;
}

static int complain(const struct command *command, int status)
{
    fputs("worldring: ", stderr);
    terminal_print(stderr, command->error);
    fputc('\n', stderr);
    if (status == EXIT_USAGE)
        fprintf(stderr, "Try 'worldring admin %s%s--help'.\n",
                command->verb ? command->verb->name : "", command->verb ? " " : "");
    return status;
}

static int run(struct command *command, char **argv)
{
    if (!read_words(command, argv)) return complain(command, EXIT_USAGE);
    if (command->help) {
        usage_print(stdout, command->verb);
        return 0;
    }
    struct config config;
    int status = config_load(&config, (int)command->settings.count, command->settings.items);
    if (status != CONFIG_READY) return status;
    return ask(command, &config) ? 0 : complain(command, EXIT_BAD_INPUT);
}

int command_admin(int argc, char **argv)
{
    (void)argc;
    struct command command = {.arguments = json_object()};
    int status = run(&command, argv);
    json_decref(command.arguments);
    free(command.settings.items);
    return status;
}
