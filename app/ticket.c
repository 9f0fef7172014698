/* worldring ticket: mints what a studio's backend would. */
#include "net/ticket.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "app/commands.h"
#include "app/config.h"
#include "core/base/check.h"
#include "core/base/memory.h"

static const char usage[] =
    "Usage: worldring ticket ACCOUNT [--seconds N] [--config FILE] [--set SECTION.KEY=VALUE]...\n"
    "\n"
    "Prints a login ticket for ACCOUNT that is good for N seconds (60).\n"
    "The key is the server's: accounts.ticket_key or accounts.ticket_key_file, from the file, the\n"
    "environment (WORLDRING_ACCOUNTS_TICKET_KEY) or --set. docs/accounts.md has the format.\n";

enum { LIFE_S = 60 };

struct arguments {
    const char *account, *seconds;
    char **others; /* For config_load(). */
    int other_count;
};

/* Returns CONFIG_READY or an exit status. Every option takes a value, the configuration's too. */
static int sort_arguments(struct arguments *sorted, int argc, char **argv)
{
    static const char joined[] = "--seconds=";
    bool valid = true;
    sorted->others[sorted->other_count++] = argv[0];
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            fputs(usage, stdout);
            return 0;
        }
        if (strncmp(argv[i], "--", 2) != 0) {
            valid = valid && !sorted->account;
            sorted->account = argv[i];
        } else if (strncmp(argv[i], joined, strlen(joined)) == 0) {
            sorted->seconds = argv[i] + strlen(joined);
        } else if (strcmp(argv[i], "--seconds") == 0) {
            valid = valid && ++i < argc;
            if (valid) sorted->seconds = argv[i];
        } else {
            sorted->others[sorted->other_count++] = argv[i];
            if (!strchr(argv[i], '=') && i + 1 < argc)
                sorted->others[sorted->other_count++] = argv[++i];
        }
    }
    if (valid && sorted->account) return CONFIG_READY;
    fputs(usage, stderr);
    return EXIT_USAGE;
}

static int print_ticket(const struct net_settings *net, const struct arguments *arguments)
{
    if (!net->ticket_key[0]) {
        fputs("worldring: there is no key to sign with; set accounts.ticket_key_file or "
              "WORLDRING_ACCOUNTS_TICKET_KEY\n",
              stderr);
        return EXIT_BAD_INPUT;
    }
    char *end = NULL;
    long long life_s = arguments->seconds ? strtoll(arguments->seconds, &end, 10)
                                          : MIN(LIFE_S, net->ticket_life_s_max);
    if ((end && *end) || life_s < 1 || life_s > net->ticket_life_s_max) {
        fprintf(stderr, "worldring: --seconds: must be 1 to %u (accounts.ticket_life_seconds)\n",
                net->ticket_life_s_max);
        return EXIT_BAD_INPUT;
    }
    char ticket[TICKET_BYTES_MAX + 1];
    if (!ticket_mint(ticket, net->ticket_key, arguments->account, time(NULL) + life_s)) {
        fprintf(stderr, "worldring: an account is 1 to %d of A-Z a-z 0-9 _ - . : + @\n",
                NAME_BYTES_MAX);
        return EXIT_BAD_INPUT;
    }
    puts(ticket);
    return 0;
}

int command_ticket(int argc, char **argv)
{
    struct arguments arguments = {.others = memory_new((size_t)argc, sizeof(char *))};
    struct config config;
    int status = sort_arguments(&arguments, argc, argv);
    if (status == CONFIG_READY)
        status = config_load(&config, arguments.other_count, arguments.others);
    if (status == CONFIG_READY) status = print_ticket(&config.net, &arguments);
    free(arguments.others);
    return status;
}
