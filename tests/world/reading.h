/* Reads worlds that tests write inline, with ' for " so that they need no escapes. */
#pragma once

#include "core/base/buffer.h"
#include "storage/world_reader.h"
#include "tests/support/test.h"

#define TOWN "'kind': 'town', 'width': 10, 'height': 10"
#define PRIVATE "'kind': 'private', 'width': 10, 'height': 10"
#define OPEN "'kind': 'open', 'width': 10, 'height': 10"

/* A world of one town, with more keys in the town or at the top. */
#define TOWN_WITH(keys) "{'maps': {'town': {" TOWN ", " keys "}}}"
#define WORLD_WITH(keys) "{" keys ", 'maps': {'town': {" TOWN "}}}"

/* A reporter whose context is a struct buffer of lines, which it keeps terminated. */
void collect_problem(void *lines, const char *problem);

struct world *accepted(const char *json);

/* Expects one problem for each phrase, in order, and no other. */
#define assert_refused(json, ...) refused(json, (const char *const[]){__VA_ARGS__, NULL})
void refused(const char *json, const char *const phrases[]);

/* One line for each phrase, in order, and no more. */
void assert_lines_hold(const struct buffer *lines, const char *const phrases[]);
