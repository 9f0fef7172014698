/* A pool of real servers on real services, with an empty database for each test.
 *
 * The world has a town, a dungeon, and two open maps. Once both game servers run, north has the
 * field and south the marsh. Leases and health queries last an hour unless a test says otherwise.
 */
#pragma once

#include "tests/server/folders.h"
#include "tests/server/player.h"
#include "tests/services/fleet.h"

/* Afterwards the servers that are left must stop with status 0, and the store must be sound. */
#define POOL_TEST(name) cmocka_unit_test_setup_teardown(name, pool_set_up, pool_tear_down)
#define POOL_RUN(tests) cmocka_run_group_tests(tests, pool_open, pool_close)

extern struct fleet fleet;
extern struct node *login, *north, *south; /* Not yet started. */

int pool_open(void **state);
int pool_close(void **state);
int pool_set_up(void **state);
int pool_tear_down(void **state);

/* Replaces the world with one of this title, whose second open map has this name. */
void pool_write_world(const char *title, const char *second_map);

/* Starts one, and waits until all know of it. `arguments` may be NULL. */
void pool_start(struct node *node, const char *const *arguments);

/* Starts those of the three that are down, and waits until each has its map. */
void pool_start_all(void);

/* It exits with 1 and has said this. */
void assert_refused(struct node *node, const char *const *arguments, const char *cause);

void pool_start_postgres(void);
void pool_query(const char *statements);
void node_kill(struct node *node);
bool node_is_linked(struct node *node);
bool node_said(struct node *node, const char *part);

/* Of its statistics as of now. `part` is NULL for the top level. */
const json_t *node_figure(struct node *node, const char *part, const char *name);
int64_t node_total(struct node *node, const char *name);

/* Through that login server, to the first frame. The same name is the same character. */
struct player *pool_join_at(const struct node *door, const char *name);
struct player *pool_join(const char *name);
struct player *pool_join_in(const char *name, const char *map);

/* A player that does not follow handoffs, and has asked for its character. */
struct player *pool_select(const char *name);

struct wr_handoff pool_take_token(const char *name);

/* A new connection, whose login is queued. */
struct player *pool_show_token(const struct node *node, const struct wr_handoff *handoff);

struct node *player_server(const struct player *player);

/* Takes the sequence of an action just queued. */
void player_succeed(struct player *player, int sequence);

uint64_t player_first_item(const struct player *player);
