#include "tests/storage/rig.h"

#include <ftw.h>
#include <rocksdb/c.h>
#include <stdio.h>
#include <string.h>

#include "storage/fake.h"

enum { FAKE_WAIT_MS_MAX = 100000, REMOVAL_FILES_MAX = 8 };

static void note_wake(void *context, uint32_t shard)
{
    struct rig *rig = context;
    pthread_mutex_lock(&rig->lock);
    rig->wakes[shard % RIG_SHARDS]++;
    pthread_cond_broadcast(&rig->woken);
    pthread_mutex_unlock(&rig->lock);
}

static void note_line(struct log_port *log, enum log_level level __attribute__((unused)),
                      const char *line)
{
    struct rig *rig = CONTAINER_OF(log, struct rig, log);
    pthread_mutex_lock(&rig->lock);
    TEXT_COPY(rig->logged, line);
    pthread_mutex_unlock(&rig->lock);
}

static void stop(void *context __attribute__((unused)), const char *cause)
{
    check_failed(cause, __FILE__, __LINE__);
}

int rig_on_fake(void **state)
{
    struct rig *rig = *state = NEW(struct rig);
    rig->is_fake = true;
    rig->store = fake_open(RIG_SHARDS);
    return 0;
}

void rig_init(struct rig *rig)
{
    pthread_mutex_init(&rig->lock, NULL);
    pthread_cond_init(&rig->woken, NULL);
    rig->log.write = note_line;
    rig->options = (struct rocks_options){
        .folder = rig->folder,
        .shards = RIG_SHARDS,
        .cache_mib = 1,
        .log = &rig->log,
        .context = rig,
        .wake = note_wake,
        .fail = stop,
    };
}

int rig_on_rocks(void **state)
{
    struct rig *rig = *state = NEW(struct rig);
    const char *temporary = getenv("TMPDIR");
    snprintf(rig->root, sizeof rig->root, "%s/worldring-XXXXXX", temporary ? temporary : "/tmp");
    assert_non_null(mkdtemp(rig->root));
    snprintf(rig->folder, sizeof rig->folder, "%s/data", rig->root);
    rig_init(rig);
    rig_open(rig);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
                        int kind __attribute__((unused)), struct FTW *at __attribute__((unused)))
{
    return remove(path);
}

int rig_remove(void **state)
{
    struct rig *rig = *state;
    rig_close(rig);
    if (!rig->is_fake) nftw(rig->root, remove_entry, REMOVAL_FILES_MAX, FTW_DEPTH | FTW_PHYS);
    free(rig);
    return 0;
}

void rig_open(struct rig *rig)
{
    if (rig->database) {
        rig->database->open(rig);
        return;
    }
    char error[RIG_LINE_BYTES];
    rig->store = rocks_open(&rig->options, error, sizeof error);
    if (!rig->store) fail_msg("%s", error);
}

void rig_close(struct rig *rig)
{
    if (rig->store) rig->store->close(rig->store);
    rig->store = NULL;
}

void rig_restart(struct rig *rig)
{
    if (rig->is_fake) {
        fake_crash(rig->store, RIG_SHARDS);
        rig->now_ms = 0;
    } else {
        rig_close(rig);
        rig_open(rig);
    }
}

void rig_plant(struct rig *rig, struct raw key, struct raw value)
{
    if (rig->database) {
        rig->database->plant(rig, key, value);
        return;
    }
    rig_close(rig);
    char *error = NULL;
    rocksdb_options_t *options = rocksdb_options_create();
    rocksdb_writeoptions_t *writing = rocksdb_writeoptions_create();
    rocksdb_t *db = rocksdb_open(options, rig->folder, &error);
    assert_null(error);
    rocksdb_put(db, writing, (const char *)key.bytes, key.size, (const char *)value.bytes,
                value.size, &error);
    assert_null(error);
    rocksdb_close(db);
    rocksdb_writeoptions_destroy(writing);
    rocksdb_options_destroy(options);
    rig_open(rig);
}

void rig_damage(struct rig *rig, struct key key)
{
    if (rig->is_fake) {
        assert_true(fake_damage(rig->store, key));
        return;
    }
    struct store_request *get = rig_ask(rig, store_get(key));
    assert_int_equal(get->status, STORE_OK);
    uint8_t value[RECORD_BYTES_MAX];
    size_t size = record_encode(&get->rows.items[0], value);
    store_request_free(get);
    value[size / 2] ^= 1;
    rig_plant(rig, raw_key(&key), (struct raw){value, size});
}

struct store_port *rig_port(struct rig *rig, uint32_t shard)
{
    return rig->store->port(rig->store, shard);
}

void rig_send(struct rig *rig, uint32_t shard, struct store_request *request)
{
    struct store_port *port = rig_port(rig, shard);
    port->submit(port, request);
    port->flush(port);
}

static struct store_request *await_fake(struct rig *rig, struct store_port *port)
{
    struct store_request *answer;
    for (uint32_t waited_ms = 0; !(answer = port->poll(port)); waited_ms++) {
        CHECK(waited_ms < FAKE_WAIT_MS_MAX);
        fake_advance(rig->store, ++rig->now_ms);
    }
    return answer;
}

struct store_request *rig_await(struct rig *rig, uint32_t shard)
{
    struct store_port *port = rig_port(rig, shard);
    if (rig->is_fake) return await_fake(rig, port);
    for (const uint32_t *wakes = &rig->wakes[shard % RIG_SHARDS];;) {
        pthread_mutex_lock(&rig->lock);
        uint32_t seen = *wakes;
        pthread_mutex_unlock(&rig->lock);
        /* Outside the lock, which would otherwise hide the store's races from TSan. */
        struct store_request *answer = port->poll(port);
        if (answer) return answer;
        pthread_mutex_lock(&rig->lock);
        while (*wakes == seen) pthread_cond_wait(&rig->woken, &rig->lock);
        pthread_mutex_unlock(&rig->lock);
    }
}

enum store_status rig_outcome(struct rig *rig, uint32_t shard)
{
    struct store_request *answer = rig_await(rig, shard);
    enum store_status status = answer->status;
    store_request_free(answer);
    return status;
}

struct store_request *rig_ask(struct rig *rig, struct store_request *request)
{
    rig_send(rig, 0, request);
    assert_ptr_equal(rig_await(rig, 0), request);
    return request;
}

enum store_status rig_run(struct rig *rig, struct store_request *request)
{
    rig_send(rig, 0, request);
    return rig_outcome(rig, 0);
}

void rig_add(struct rig *rig, struct record record)
{
    assert_int_equal(rig_run(rig, commit_of(record)), STORE_OK);
}

uint64_t rig_version(struct rig *rig, struct record record)
{
    struct store_request *get = rig_ask(rig, store_get(key_of(&record)));
    assert_int_equal(get->status, get->rows.count == 1 ? STORE_OK : STORE_NOT_FOUND);
    uint64_t version = get->rows.count == 1 ? get->rows.items[0].version : VERSION_ABSENT;
    store_request_free(get);
    return version;
}

struct store_request *commit_of(struct record record)
{
    struct store_request *commit = store_commit(1);
    store_put(commit, &record, record.version - 1);
    return commit;
}

void rig_add_world(struct rig *rig)
{
    struct record account = sample_account();
    TEXT_COPY(account.account.password_hash, "$argon2id$");
    const struct record records[] = {
        sample_server(3),
        account,
        sample_name(),
        sample_character(),
        sample_run(0x44),
        sample_bag_item(1),
        sample_ground_item(2, (struct cell){-40, 7}),
        sample_gold(30),
        sample_variable((struct value){.kind = VALUE_BOOLEAN, .integer = 1}),
        sample_npc(3, (struct cell){5, 6}),
    };
    for (size_t i = 0; i < COUNT_OF(records); i++) rig_add(rig, records[i]);
}

char findings[1 << 17];

static void note_finding(void *context __attribute__((unused)), const char *problem)
{
    size_t size = strlen(findings);
    snprintf(findings + size, sizeof findings - size, "%s\n", problem);
}

struct problems findings_begin(void)
{
    findings[0] = '\0';
    return (struct problems){.report = note_finding, .lists_all = true};
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part)) fail_msg("\"%s\" lacks \"%s\"", text, part);
}
