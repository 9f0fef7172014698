/* A small world with things to own, and ways to compare what a client has with what is stored. */
#pragma once

#include "tests/game/scene.h"

#define LUA(...) #__VA_ARGS__

/* Makes a request and gives its OUTCOME, as in `ACT(ann, wr_split, item, 3)`. */
#define ACT(bot, request, ...) market_await(bot, request((bot)->client, __VA_ARGS__))

enum { MARKET_BAG_SLOTS = 6, MARKET_BANK_SLOTS = 2, MARKET_GOLD = 100, MARKET_LOOT_MS = 20000 };

/* Not yet started. A character starts with a sword, 7 coins and MARKET_GOLD. `lua` is added to a
 * script that handles the messages "bank", "give" ("TYPE COUNT DATA"), "gold" and "hurt" (amounts).
 *
 *   coin    stacks to 10          sword, axe  worn in the hand, with power 4 and 7
 *   potion  to 5, and heals 30    helm        on the head, with armor 2
 *   pelt    to 20                 relic       to 3. It and the crown can leave the world.
 *
 *   town   open, 256x32, starts at 10,10, which is within reach of portals to the others
 *   house  private, with `keep`, and freed as soon as it is empty
 *   cave   private, and ends as soon as it is empty
 *
 * The spell "zap" kills a "rat", which leaves 2 pelts and 5 gold. */
struct rig *market_new(const char *lua);
struct rig *market_start(const char *lua);

/* While the server is down. */
void market_set_world(struct rig *rig, const char *lua, bool has_relics);

unsigned market_await(struct bot *bot, int sequence);

/* A GAME message. The first returns its sequence, and the second its OUTCOME. */
int market_send(struct bot *bot, const char *kind, const char *text);
unsigned market_ask(struct bot *bot, const char *kind, const char *text);

/* What the client knows. An id is 0 for none. */
uint64_t owned(const struct bot *bot, const char *container, const char *type);
uint64_t owned_count(const struct bot *bot, const char *container, const char *type);
const struct wr_item *owned_item(const struct bot *bot, uint64_t id);
uint64_t owned_gold(const struct bot *bot);
uint64_t seen(const struct bot *bot, const char *type);

/* Over every place. A variable that is not stored counts as 0. */
uint64_t stored_count(struct rig *rig, const char *type);
int64_t stored_sum(struct rig *rig, const char *variable);

/* The client has exactly the stored items and gold, but for types that the world lacks. */
void assert_mirrors_store(const struct bot *bot);

/* That holds for each connected bot, and again after a crash and a new login. Frees the rig. */
void market_close(struct rig *rig);
