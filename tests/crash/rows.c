/* Reads RocksDB directly, and every row of it, so that a copy under any key is found. */
#include <rocksdb/c.h>

#include "perf/bench/say.h"
#include "tests/crash/census.h"
#include "tests/crash/subject.h"

static bool take_row(const rocksdb_iterator_t *at, census *found)
{
    struct raw key, value;
    key.bytes = (const uint8_t *)rocksdb_iter_key(at, &key.size);
    value.bytes = (const uint8_t *)rocksdb_iter_value(at, &value.size);
    return census_add_row(found, key, value);
}

static bool take_rows(rocksdb_t *db, census *found, char **error)
{
    rocksdb_readoptions_t *reading = rocksdb_readoptions_create();
    rocksdb_iterator_t *at = rocksdb_create_iterator(db, reading);
    bool sound = true;
    for (rocksdb_iter_seek_to_first(at); sound && rocksdb_iter_valid(at); rocksdb_iter_next(at))
        sound = take_row(at, found);
    rocksdb_iter_get_error(at, error);
    rocksdb_iter_destroy(at);
    rocksdb_readoptions_destroy(reading);
    return sound;
}

bool subject_read_rows(const struct subject *subject, census *found)
{
    char *error = NULL;
    rocksdb_options_t *options = rocksdb_options_create();
    rocksdb_options_set_wal_recovery_mode(options,
                                          rocksdb_tolerate_corrupted_tail_records_recovery);
    rocksdb_options_set_max_file_opening_threads(options, 1);
    rocksdb_t *db = rocksdb_open_for_read_only(options, subject->disk.panel->data, false, &error);
    bool read = db && take_rows(db, found, &error);
    if (db) rocksdb_close(db);
    rocksdb_options_destroy(options);
    if (error) read = FAIL("cannot read the store: %s", error);
    rocksdb_free(error);
    return read;
}
