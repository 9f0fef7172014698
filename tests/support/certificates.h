/* Throw-away keys and certificates, made by the openssl command. */
#pragma once

#include <limits.h>

struct certificates {
    char authority[PATH_MAX];
    char stranger[PATH_MAX], stranger_key[PATH_MAX]; /* Signed by itself, and for no host. */
    char server[PATH_MAX], server_key[PATH_MAX];     /* For 127.0.0.1, and for no name. */
    char client[PATH_MAX], client_key[PATH_MAX];     /* For the name "client". */
};

void certificates_make(struct certificates *made, const char *folder);
