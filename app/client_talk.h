/* The commands of `worldring client` for chat, parties and guilds. */
#pragma once

#include "app/client_commands.h"

const struct client_command *talk_command_at(size_t index); /* NULL past the last. */
