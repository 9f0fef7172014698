/* The world of the script tests, and ways to run Lua in it. */
#pragma once

#include "tests/game/scene.h"

/* Each map's start is within reach of its portals. A character starts with 10 gold, and 5 potions
 * in one of the bag's 3 slots.
 *
 *   town    starts at 10,10, with a merchant at 11,10, a wall at 20,0-7, the door `gate` at 20,8
 *           and the region `inn` at 14-15,10-11, inside `market` at 12-19,8-15
 *   field   open;  crypt  private, with a second floor, `vault`
 */
extern const char *const SCRIPT_SCENE;

/* A started rig with that script, which may be NULL, and Ann in town. Scripts that are loaded by
 * these functions have `note(...)`, which tells its arguments to everyone in the instance, and
 * `fails(text, f, ...)`, which asserts that a call raises an error with that text. */
struct bot *script_start(const char *lua);
struct bot *script_start_on(struct rig *rig, const char *lua);
void script_load(struct rig *rig, const char *lua);

/* Reloads the last script with one more handler, a function of the player `p` that starts on line
 * 1, and has the bot call it. Returns the outcome. */
unsigned script_run(struct bot *bot, const char *body);
unsigned script_send(struct bot *bot, const char *kind, const char *data);

/* Runs for a few ticks and takes the journal, in which each entry ends with ';'. */
const char *script_journal(struct rig *rig);

uint64_t script_find(struct bot *bot, const char *type); /* Waits until it sees one. */

/* For a handler that must succeed. A failure shows its error. */
#define assert_runs(bot, body)                                                                     \
    assert_string_equal(script_run(bot, body) == WR_OK ? "ok" : (bot)->rig->complaint, "ok")
#define assert_journal(rig, text) assert_string_equal(script_journal(rig), text)
