/* The commands of `worldring client` that an OUTCOME answers, and the listings of items. */
#pragma once

#include "app/client_commands.h"

/* Each in turn, and then NULL. */
const struct client_command *actions_command_at(size_t index);
