/* The JSON API: the token, a verb's arguments, and its lines in the audit log. */
#pragma once

#include <sodium.h>

#include "app/admin/audit.h"
#include "app/admin/http.h"

struct api {
    struct server *server;
    uint8_t token_hash[crypto_generichash_BYTES]; /* Zeroes match no token. */
    struct audit audit;
};

void api_set_token(struct api *api, const char *token);

/* Answers a request for /api/`name`, once the server has started. */
struct http_response api_answer(struct api *api, const struct http_request *request,
                                const char *name);
