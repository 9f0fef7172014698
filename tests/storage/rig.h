/* A store under test, the fake, RocksDB or PostgreSQL, behind the same few verbs. */
#pragma once

#include <pthread.h>

#include "storage/problems.h"
#include "storage/record_format.h"
#include "storage/rocks.h"
#include "tests/storage/samples.h"
#include "tests/support/test.h"

enum { RIG_SHARDS = 4, RIG_PATH_BYTES = 512, RIG_LINE_BYTES = 1024 };

struct rig;

/* What tests/postgres does its own way. */
struct rig_database {
    void (*open)(struct rig *rig);
    void (*plant)(struct rig *rig, struct raw key, struct raw value);
};

struct rig {
    struct store *store;
    bool is_fake;
    uint64_t now_ms;
    const struct rig_database *database; /* NULL unless it is PostgreSQL. */

    /* RocksDB's. The folder lies in `root`, which is temporary. */
    char root[RIG_PATH_BYTES / 2], folder[RIG_PATH_BYTES];
    struct rocks_options options;
    struct log_port log;
    pthread_mutex_t lock;
    pthread_cond_t woken;
    uint32_t wakes[RIG_SHARDS];
    char logged[RIG_LINE_BYTES]; /* The last line. */
};

#define RIG_TEST(name)                                                                             \
    static void name##_on(struct rig *rig);                                                        \
    static void name(void **state)                                                                 \
    {                                                                                              \
        name##_on(*state);                                                                         \
    }                                                                                              \
    static void name##_on(struct rig *rig)

#define ON_FAKE(name) ((struct CMUnitTest){"fake: " #name, name, rig_on_fake, rig_remove, NULL})
#define ON_ROCKS(name) ((struct CMUnitTest){"rocks: " #name, name, rig_on_rocks, rig_remove, NULL})
#define ON_BOTH(name) ON_FAKE(name), ON_ROCKS(name)
#define ON_POSTGRES(name)                                                                          \
    ((struct CMUnitTest){#name, name, rig_on_postgres, rig_off_postgres, NULL})

/* A test of every store is built a second time, for PostgreSQL. */
#ifdef RIG_ON_POSTGRES
#define ON_EACH(name) ON_POSTGRES(name)
#else
#define ON_EACH(name) ON_BOTH(name)
#endif

/* Gives a zeroed rig its log, its `options` and its means of being woken. */
void rig_init(struct rig *rig);

int rig_on_postgres(void **state);
int rig_off_postgres(void **state);
int rig_on_fake(void **state);
int rig_on_rocks(void **state);
int rig_remove(void **state);

/* Not for the fake. Closing a closed store does nothing. */
void rig_open(struct rig *rig);
void rig_close(struct rig *rig);

/* As the next server would find the store. */
void rig_restart(struct rig *rig);

/* These two go behind the store's back, and restart RocksDB to do so. The second is not for the
 * fake. */
void rig_damage(struct rig *rig, struct key key);
void rig_plant(struct rig *rig, struct raw key, struct raw value);

struct store_port *rig_port(struct rig *rig, uint32_t shard);

/* Submits and flushes. */
void rig_send(struct rig *rig, uint32_t shard, struct store_request *request);

/* Returns the shard's next answer. With RocksDB it sleeps until the store wakes that shard. */
struct store_request *rig_await(struct rig *rig, uint32_t shard);

/* Frees the next answer, and returns its status. */
enum store_status rig_outcome(struct rig *rig, uint32_t shard);

/* These make one round trip on shard 0. */
struct store_request *rig_ask(struct rig *rig, struct store_request *request);
enum store_status rig_run(struct rig *rig, struct store_request *request);
void rig_add(struct rig *rig, struct record record);
uint64_t rig_version(struct rig *rig, struct record record); /* Or VERSION_ABSENT. */

/* A commit of one record, replacing the version below its own. */
struct store_request *commit_of(struct record record);

/* Adds a record of each kind, which fit together. */
void rig_add_world(struct rig *rig);

/* Empties `findings`, and returns problems that are added to it, one a line. */
extern char findings[1 << 17];
struct problems findings_begin(void);

void assert_contains(const char *text, const char *part);
