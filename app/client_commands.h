/* The commands of `worldring client`. Each waits for its answer. */
#pragma once

#include "app/client_shell.h"

/* Carries out one line, which it may change. A refusal by the server is an answer, not a failure.
 */
bool client_run_line(struct shell *shell, char *line);

bool client_log_out(struct shell *shell);
void client_list_commands(FILE *out);
