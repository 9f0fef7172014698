/* The output of `worldring client`: one line an event, as JSON or as `event key=value ...`. */
#pragma once

#include <jansson.h>
#include <worldring/client.h>

struct printer {
    bool json;
    bool quiet; /* Leaves out the changes of the view. */
};

/* Takes ownership of `fields`, an object. */
void print_line(const struct printer *printer, const char *event, json_t *fields);

void print_event(const struct printer *printer, const struct wr_event *event);

/* Ends a listing, so that an empty one shows too. */
void print_count(const struct printer *printer, const char *command, size_t count);
