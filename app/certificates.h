/* The game port's certificate and key, from their files. */
#pragma once

#include "app/server.h"

/* Gives them to the server's identity, and notes when they expire. An expired pair never replaces
 * another; as the first it is only warned of, since a server that is down would serve nobody.
 * False, with one line in `error` and nothing changed, if the pair cannot be used. */
bool certificates_load(struct server *server, char *error, size_t error_size);
