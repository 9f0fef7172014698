/* The server's admin port, by plain sockets. Each answer is good until the next request. */
#pragma once

#include <string.h>

#include "tests/server/folders.h"

struct answer {
    int status; /* 0 if the connection ended without one. */
    const char *head, *body;
    const json_t *json; /* NULL if the body is not JSON. */
};

/* A socket that is connected to `server.admin_port`. */
int web_dial(void);

/* Sends the bytes on a new connection, and reads until the server ends it. */
struct answer web_exchange(const void *bytes, size_t size);

/* `token` and `body` may be NULL. In the body, ' stands for ". */
struct answer web_request(const char *method, const char *path, const char *token,
                          const char *body);

/* With no token. */
struct answer web_get(const char *path);

/* The one in the server's data folder. */
const char *web_token(void);

/* These two send that token, expect the status, and return the JSON. */
const json_t *api_get(int status, const char *path);
const json_t *api_post(int status, const char *path, const char *body);

/* Runs `worldring admin` on the server's data folder, and returns its standard output. */
#define RUN_ADMIN(status, ...)                                                                     \
    run_expecting(status, WORDS("admin", "--data", server.data, __VA_ARGS__))

/* The lines of the data folder's audit log, as an array. */
const json_t *audit_lines(void);

/* The object must have that field, of that type. */
const char *text_at(const json_t *object, const char *name);
int64_t number_at(const json_t *object, const char *name);

/* The text passes `promtool check metrics`, and every metric in it has its help. */
void assert_metrics_sound(const char *text);

/* The value of the sample with exactly this name and these labels. There must be one. */
double metric_in(const char *text, const char *series);
