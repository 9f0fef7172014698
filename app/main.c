/* worldring: picks the subcommand. */
#include <stdio.h>
#include <string.h>

#include "app/commands.h"
#include "core/base/check.h"

static const struct command {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"new", "Start a world from a copy of the sample", command_new},
    {"serve", "Serve a world", command_serve},
    {"login", "Log players in to a pool of game servers", command_login},
    {"admin", "Watch and steer a running server", command_admin},
    {"client", "Play from the command line", command_client},
    {"check", "List every problem in a world folder", command_check},
    {"inspect", "Show what the server reads from a Tiled map", command_inspect},
    {"ticket", "Mint a login ticket", command_ticket},
    {"backup", "Copy the store, while it serves or not", command_backup},
    {"restore", "Make a data folder from a backup", command_restore},
    {"verify", "List every problem in a store or a backup", command_verify},
    {"export", "Write a store as JSON Lines", command_export},
    {"import", "Make a data folder from JSON Lines", command_import},
    {"repair", "Copy what is sound in a damaged store", command_repair},
    {"migrate", "Move a data folder into PostgreSQL", command_migrate},
};

static void usage(FILE *out)
{
    fputs("Usage: worldring COMMAND [OPTION]...\n\nCommands:\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].summary);
    fputs("\nEvery command has --help. worldring --version prints the version.\n", out);
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(name, commands[i].name) == 0) return commands[i].run(argc - 1, argv + 1);

    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) {
        usage(stdout);
        return 0;
    }
    if (strcmp(name, "--version") == 0) {
        puts("worldring " WORLDRING_VERSION);
        return 0;
    }
    if (argc > 1) fprintf(stderr, "worldring: unknown command '%s'\n\n", name);
    usage(stderr);
    return EXIT_USAGE;
}
