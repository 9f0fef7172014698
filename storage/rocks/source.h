/* What a command reads: a store's files, held still. They are a backup's, a stopped store's under
 * its lock, or a checkpoint on loan from the server. Nothing is written to any of them. */
#pragma once

#include <limits.h>

#include "storage/refuse.h"
#include "storage/store.h"

enum { STAMP_BYTES = sizeof "2000-01-01T00:00:00Z" };

/* What a backup says of itself, by which a lost file shows. */
struct label {
    char made[STAMP_BYTES];
    uint64_t records, digest; /* As in a census. */
};

enum source_kind { SOURCE_STOPPED, SOURCE_SERVING, SOURCE_BACKUP };

struct source {
    enum source_kind kind;
    const char *path;     /* As it was given, and only lent. */
    char files[PATH_MAX]; /* The folder that holds them. */
    int folder, loan;
    struct label label; /* A backup's. */
};

bool source_open(struct source *source, const char *path, struct refusal why);

/* See view.h. */
struct store *source_view(const struct source *source, struct refusal why);

/* Whether the files are still there, and so were for all that has been read. Ask before trusting
 * it. `why` is left alone if they are. */
bool source_held(const struct source *source, struct refusal why);

void source_close(struct source *source);

/* One line, for MARKER_BACKUP. The caller frees it. */
char *label_text(const struct label *label);
