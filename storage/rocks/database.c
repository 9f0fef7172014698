#include "storage/rocks/database.h"

#include <string.h>

enum {
    MIB = 1 << 20,
    WRITE_BUFFER_BYTES = 16 * MIB,
    WRITE_BUFFERS_MAX = 3,
    /* RocksDB leaves the unused part of a block out of the memory that it reports. */
    WRITE_BLOCK_BYTES = 64 << 10,
    BACKGROUND_JOBS_MAX = 2,
    BLOOM_BITS_PER_KEY = 10,
    /* RocksDB's own limit leaves out the tables that a scan or a compaction has pinned. */
    CACHED_FILES_MAX = ROCKS_OPEN_FILES_MAX * 3 / 4,
    MANIFEST_BYTES_MAX = 16 * MIB,
    INFO_LOG_HEADERS_ONLY = 5, /* The C API has no name for this level. */
    INFO_LOGS_MAX = 4,
    READING_CACHE_MIB = 8,
};

static bool is_corruption(const char *error)
{
    static const char prefix[] = "Corruption";
    return strncmp(error, prefix, sizeof prefix - 1) == 0;
}

static void tune_tables(rocksdb_options_t *tuning, uint32_t cache_mib)
{
    rocksdb_block_based_table_options_t *tables = rocksdb_block_based_options_create();
    rocksdb_cache_t *cache = rocksdb_cache_create_lru((size_t)cache_mib * MIB);
    rocksdb_block_based_options_set_block_cache(tables, cache);
    /* Every new item is first looked up, to show that its key is absent. */
    rocksdb_block_based_options_set_filter_policy(
        tables, rocksdb_filterpolicy_create_bloom_full(BLOOM_BITS_PER_KEY));
    rocksdb_options_set_block_based_table_factory(tuning, tables);
    rocksdb_cache_destroy(cache);
    rocksdb_block_based_options_destroy(tables);
}

static void bound_resources(rocksdb_options_t *tuning)
{
    rocksdb_options_set_write_buffer_size(tuning, WRITE_BUFFER_BYTES);
    rocksdb_options_set_max_write_buffer_number(tuning, WRITE_BUFFERS_MAX);
    rocksdb_options_set_arena_block_size(tuning, WRITE_BLOCK_BYTES);
    rocksdb_options_set_max_background_jobs(tuning, BACKGROUND_JOBS_MAX);
    rocksdb_options_set_max_file_opening_threads(tuning, 1);
    rocksdb_options_set_max_open_files(tuning, CACHED_FILES_MAX);
    /* Each part of a divided cache would round its share of the limit up. */
    rocksdb_options_set_table_cache_numshardbits(tuning, 0);
    rocksdb_options_set_max_manifest_file_size(tuning, MANIFEST_BYTES_MAX);
    /* Debian's build asserts on the line after one that it could not write. So on a full or failing
     * disk it would abort while logging the error, rather than return it. */
    rocksdb_options_set_info_log_level(tuning, INFO_LOG_HEADERS_ONLY);
    rocksdb_options_set_keep_log_file_num(tuning, INFO_LOGS_MAX);
    rocksdb_options_set_stats_dump_period_sec(tuning, 0);
    rocksdb_options_set_stats_persist_period_sec(tuning, 0);
}

static rocksdb_options_t *tune(uint32_t cache_mib)
{
    rocksdb_options_t *tuning = rocksdb_options_create();
    /* The default mode silently drops every commit that follows damage in the middle of the log. */
    rocksdb_options_set_wal_recovery_mode(tuning, rocksdb_tolerate_corrupted_tail_records_recovery);
    rocksdb_options_set_level_compaction_dynamic_level_bytes(tuning, true);
    tune_tables(tuning, cache_mib);
    bound_resources(tuning);
    return tuning;
}

/* Frees `error`. */
static void explain(char *error, const char *folder, struct refusal why)
{
    if (!error) return;
    bool damaged = is_corruption(error);
    refuse(why, "the store in %s %s: %.*s%s", folder, damaged ? "is damaged" : "cannot be opened",
           (int)strcspn(error, "\n"), error, damaged ? "; restore a backup" : "");
    rocksdb_free(error);
}

rocksdb_t *database_open(const struct rocks_options *options, bool create, struct refusal why)
{
    rocksdb_options_t *tuning = tune(options->cache_mib);
    rocksdb_options_set_create_if_missing(tuning, create);
    char *error = NULL;
    rocksdb_t *db = rocksdb_open(tuning, options->folder, &error);
    rocksdb_options_destroy(tuning);
    explain(error, options->folder, why);
    return db;
}

rocksdb_t *database_open_to_read(const char *folder, struct refusal why)
{
    rocksdb_options_t *tuning = tune(READING_CACHE_MIB);
    char *error = NULL;
    rocksdb_t *db = rocksdb_open_for_read_only(tuning, folder, false, &error);
    rocksdb_options_destroy(tuning);
    explain(error, folder, why);
    return db;
}

static struct draft *draft_of(struct rows *rows)
{
    return CONTAINER_OF(rows, struct draft, rows);
}

static const char *chars(const uint8_t *bytes)
{
    return (const char *)bytes;
}

static enum store_status read_row(struct rows *rows, const struct key *key, struct raw *value)
{
    struct draft *draft = draft_of(rows);
    char *error = NULL;
    rocksdb_free(draft->value);
    draft->value = rocksdb_writebatch_wi_get_from_batch_and_db(draft->staged, draft->db,
                                                               draft->reading, chars(key->bytes),
                                                               key->size, &value->size, &error);
    value->bytes = (const uint8_t *)draft->value;
    if (!error) return draft->value ? STORE_OK : STORE_NOT_FOUND;

    enum store_status status = is_corruption(error) ? STORE_DAMAGED : STORE_FAILED;
    rows_report(rows, key, error);
    rocksdb_free(error);
    return status;
}

/* The least key above all that start with `prefix`. Empty if there is none. */
static struct key key_beyond(struct key prefix)
{
    while (prefix.size > 0 && prefix.bytes[prefix.size - 1] == UINT8_MAX) prefix.size--;
    if (prefix.size > 0) prefix.bytes[prefix.size - 1]++;
    return prefix;
}

static bool visit_row(struct rows *rows, struct store_request *scan, const rocksdb_iterator_t *at)
{
    struct raw key, value;
    key.bytes = (const uint8_t *)rocksdb_iter_key(at, &key.size);
    value.bytes = (const uint8_t *)rocksdb_iter_value(at, &value.size);
    return rows_visit(rows, scan, key, value);
}

static enum store_status walk_rows(struct rows *rows, const struct key *start,
                                   struct store_request *scan)
{
    /* Without a bound, the scan of an empty sector would step over every deletion beyond it. */
    struct key end = key_beyond(scan->key);
    rocksdb_readoptions_t *bounded = rocksdb_readoptions_create();
    if (end.size > 0)
        rocksdb_readoptions_set_iterate_upper_bound(bounded, chars(end.bytes), end.size);

    const struct draft *draft = draft_of(rows);
    if (draft->moment) {
        rocksdb_readoptions_set_snapshot(bounded, draft->moment);
        rocksdb_readoptions_set_fill_cache(bounded, false);
    }

    rocksdb_iterator_t *at = rocksdb_create_iterator(draft->db, bounded);
    rocksdb_iter_seek(at, chars(start->bytes), start->size);
    while (rocksdb_iter_valid(at) && visit_row(rows, scan, at)) rocksdb_iter_next(at);
    char *error = NULL;
    rocksdb_iter_get_error(at, &error);
    rocksdb_iter_destroy(at);
    rocksdb_readoptions_destroy(bounded);
    if (!error) return STORE_OK;

    rows_report(rows, start, error);
    rocksdb_free(error);
    /* Damage that lies beyond a full page is the next page's trouble. */
    scan->more = scan->rows.count + scan->damaged.count == scan->rows_max;
    return scan->more ? STORE_OK : STORE_FAILED;
}

static void put_row(struct rows *rows, const struct key *key, struct raw value)
{
    rocksdb_writebatch_wi_put(draft_of(rows)->staged, chars(key->bytes), key->size,
                              chars(value.bytes), value.size);
}

static void erase_row(struct rows *rows, const struct key *key)
{
    rocksdb_writebatch_wi_delete(draft_of(rows)->staged, chars(key->bytes), key->size);
}

void draft_init(struct draft *draft, rocksdb_t *db, struct log_port *log)
{
    *draft = (struct draft){
        .rows = {read_row, walk_rows, put_row, erase_row, log},
        .db = db,
        .staged = rocksdb_writebatch_wi_create(0, true),
        .reading = rocksdb_readoptions_create(),
        .writing = rocksdb_writeoptions_create(),
    };
    rocksdb_writeoptions_set_sync(draft->writing, true);
}

void draft_freeze(struct draft *draft)
{
    draft->moment = rocksdb_create_snapshot(draft->db);
    rocksdb_readoptions_set_snapshot(draft->reading, draft->moment);
}

void draft_free(struct draft *draft)
{
    if (draft->moment) rocksdb_release_snapshot(draft->db, draft->moment);
    rocksdb_free(draft->value);
    rocksdb_writeoptions_destroy(draft->writing);
    rocksdb_readoptions_destroy(draft->reading);
    rocksdb_writebatch_wi_destroy(draft->staged);
}

char *draft_write(struct draft *draft)
{
    if (rocksdb_writebatch_wi_count(draft->staged) == 0) return NULL;
    char *error = NULL;
    rocksdb_write_writebatch_wi(draft->db, draft->writing, draft->staged, &error);
    rocksdb_writebatch_wi_clear(draft->staged);
    return error;
}
