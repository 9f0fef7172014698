/* The commands of `worldring client`. Each waits for its answer. */
#pragma once

#include "app/client_shell.h"

/* For `offer`: gold, the items, and whatever is too much. */
enum { CLIENT_ARGUMENTS_MAX = 1 + WR_TRADE_ITEMS_MAX + 1 };

/* A command has `run` if it takes arguments and `act` if not. The last argument is the rest of the
 * line, and one that was left out is empty. */
struct client_command {
    const char *name, *usage;
    enum wr_state state; /* The one that it needs. WR_STATE_CLOSED is any. */
    unsigned least, most;
    bool (*run)(struct shell *shell, const char **words);
    bool (*act)(struct shell *shell);
    const char *summary;
};

/* Carries out one line, which it may change. A refusal by the server is an answer, not a failure.
 */
bool client_run_line(struct shell *shell, char *line);

bool client_log_out(struct shell *shell);
void client_list_commands(FILE *out);
