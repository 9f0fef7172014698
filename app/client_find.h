/* From the words of a command to the things that they name. */
#pragma once

#include "app/client_shell.h"

uint32_t find_present_tick(const struct shell *shell);
struct wr_position find_own_position(const struct shell *shell);

/* The rest take a word that is no name or type for an id, which is the server's to judge. Failing
 * that too, they print an error and return false. */

/* Each is the nearest in view of that name or type, and waits a little for one to appear. */
bool find_on_ground(struct shell *shell, const char *word, uint64_t *id);
bool find_living(struct shell *shell, const char *word, uint64_t *id);

/* Where the nearest living thing of that name or type is, or else such an item. Prints nothing. */
bool find_position(const struct shell *shell, const char *word, struct wr_position *at);

struct item_search {
    const char *in, *outside; /* Containers. Either may be NULL. */
    const uint64_t *taken;    /* Ids to pass over. */
    size_t taken_count;
};

/* The player's oldest item of that type, looking in the bag first. */
bool find_item(const struct shell *shell, const char *word, struct item_search search,
               uint64_t *id);
