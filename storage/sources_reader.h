/* Reads the text of a world's scripts. It compiles nothing. */
#pragma once

#include "core/world/sources.h"
#include "storage/problems.h"

enum {
    SOURCES_DEPTH_MAX = 8,       /* Folders within folders, below scripts/. */
    SOURCES_ENTRIES_MAX = 65536, /* Files and folders of any kind. */
};

/* Fills `sources` with every *.lua in or below scripts/ in the world's `folder`, but for what is
 * hidden. No such folder is no scripts. Returns false, with `sources` empty, after reporting every
 * problem found. */
bool sources_read(const char *folder, struct sources *sources, problem_reporter *report,
                  void *context);
