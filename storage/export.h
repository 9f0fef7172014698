/* A whole store as JSON Lines, and back. docs/backup.md has the format. */
#pragma once

#include "storage/refuse.h"
#include "storage/verify.h"

/* The kinds of the lines that are not records. */
#define LINE_HEADER "worldring"
#define LINE_DAMAGED "damaged"
#define LINE_UNREADABLE "unreadable"
#define LINE_END "end"

enum { EXPORT_LINE_BYTES_MAX = 64 << 10 };

/* Nothing may write to the store meanwhile. What is damaged gets a line, and is a problem. Ask
 * ferror() whether `out` took it all. */
struct census export_store(struct store *store, FILE *out, struct problems *problems);

/* Writes the closing line, on which an import takes the export for whole. So whatever could still
 * fail the export comes first: what has gone down a pipe cannot be taken back. */
void export_finish(FILE *out, const struct census *census);

struct import_options {
    const char *name;  /* Of the file, for messages. */
    bool drop_damaged; /* The lines for damage are warnings, rather than problems. */
    bool force;        /* The store is fit to use even if verify_store() finds problems. */
    uint32_t after;    /* For boot_skip(), unless 0. */
};

/* Fills an empty store from any bytes, and verifies it. False if the store is to be thrown away.
 * Keeps 16 bytes for each record, to name its line. */
bool import_store(struct store *store, FILE *in, const struct import_options *options,
                  struct problems *problems, struct census *census, struct refusal why);
