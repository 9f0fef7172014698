/* worldring client: commands in, one per line; events out. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "app/client_commands.h"
#include "app/client_parse.h"
#include "app/commands.h"

#define DEFAULT_ADDRESS "127.0.0.1:7400"

enum { CHUNK_BYTES = 4096 };

/* Standard input, read without stdio so that poll() knows when there is more. */
struct script {
    char chunk[CHUNK_BYTES];
    size_t at, size;
    bool ended, failed;
};

/* Returns EOF at the end of input, and once the connection has closed. */
static int next_byte(struct shell *shell, struct script *script)
{
    while (script->at == script->size) {
        if (script->ended || !shell_wait_input(shell, STDIN_FILENO)) return EOF;
        ssize_t size = read(STDIN_FILENO, script->chunk, sizeof script->chunk);
        if (size < 0 && (errno == EINTR || errno == EAGAIN)) continue;
        if (size < 0) shell_fail(shell, "cannot read standard input: %s", strerror(errno));
        script->failed = size < 0;
        script->ended = size <= 0;
        script->at = 0;
        script->size = size > 0 ? (size_t)size : 0;
    }
    return (unsigned char)script->chunk[script->at++];
}

static bool run_next_line(struct shell *shell, struct script *script)
{
    char line[PARSE_LINE_BYTES_MAX + 1];
    size_t size = 0;
    bool too_long = false;
    for (int byte; (byte = next_byte(shell, script)) != EOF && byte != '\n';) {
        if (size == PARSE_LINE_BYTES_MAX)
            too_long = true;
        else
            line[size++] = (char)byte;
    }
    line[size] = '\0';
    if (script->failed || shell_closed(shell)) return false;
    if (too_long) return shell_fail(shell, "the line is over %d bytes", PARSE_LINE_BYTES_MAX);
    if (strlen(line) != size) return shell_fail(shell, "the line has a NUL; commands are UTF-8");
    return client_run_line(shell, line);
}

/* A person may try again after a mistake. A script stops at its first. */
static bool run_script(struct shell *shell)
{
    bool by_hand = isatty(STDIN_FILENO), good = true;
    if (by_hand) fputs("Type help for the commands. To start: guest, then play NAME.\n", stderr);
    struct script script = {0};
    while (good && !script.ended && !shell_closed(shell)) {
        if (!by_hand) shell->line++;
        good = run_next_line(shell, &script) || by_hand;
    }
    shell->line = 0;
    if (!shell_closed(shell)) client_log_out(shell);
    if (!shell->logged_out && shell->socket)
        shell_fail(shell, "the connection ended without a logout");
    return good && shell->logged_out;
}

static void usage(FILE *out)
{
    fputs("Usage: worldring client [HOST:PORT] [--json] [--quiet]\n\n"
          "Reads commands from standard input, one per line, and prints what happens.\n"
          "The default address is " DEFAULT_ADDRESS ". The end of input logs out.\n\n"
          "  --json    Print each event as a JSON object\n"
          "  --quiet   Leave out spawn, change, vitals, field and despawn events\n\n"
          "Commands:\n",
          out);
    client_list_commands(out);
}

int command_client(int argc, char **argv)
{
    struct shell shell = {0};
    for (int i = 1; i < argc; i++) {
        const char *argument = argv[i];
        if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0) {
            usage(stdout);
            return 0;
        }
        if (strcmp(argument, "--json") == 0) {
            shell.printer.json = true;
        } else if (strcmp(argument, "--quiet") == 0) {
            shell.printer.quiet = true;
        } else if (argument[0] != '-' && strchr(argument, ':') && !shell.address) {
            shell.address = argument;
        } else {
            shell_fail(&shell, "unexpected argument '%s'\n", argument);
            usage(stderr);
            return EXIT_USAGE;
        }
    }
    if (!shell.address) shell.address = DEFAULT_ADDRESS;

    /* The socket would otherwise take the place of one, and be read or written as such. */
    if (fcntl(STDIN_FILENO, F_GETFD) < 0 || fcntl(STDOUT_FILENO, F_GETFD) < 0) {
        shell_fail(&shell, "standard input or output is closed");
        return EXIT_USAGE;
    }
    bool good = shell_connect(&shell) && run_script(&shell);
    shell_free(&shell);
    return good ? 0 : EXIT_BAD_INPUT;
}
