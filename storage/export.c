#include "storage/export.h"

#include <inttypes.h>

#include "storage/migration.h"
#include "storage/record_json.h"
#include "storage/walk.h"

struct exporter {
    struct walker walker;
    struct store *store;
    FILE *out;
    struct problems *problems;
    struct census census;
    char text[EXPORT_LINE_BYTES_MAX];
};

static struct exporter *exporter_of(struct walker *walker)
{
    return CONTAINER_OF(walker, struct exporter, walker);
}

/* Releases `line`. After one failure nothing follows. */
static void write_line(struct exporter *exporter, json_t *line)
{
    size_t size = json_dumpb(line, exporter->text, sizeof exporter->text, JSON_COMPACT);
    CHECK(size > 0 && size < sizeof exporter->text);
    json_decref(line);
    exporter->text[size++] = '\n';
    if (!exporter->walker.stop) fwrite(exporter->text, 1, size, exporter->out);
    exporter->walker.stop = ferror(exporter->out);
}

static void write_record(struct walker *walker, const struct record *record)
{
    census_add(&exporter_of(walker)->census, record);
    write_line(exporter_of(walker), record_to_json(record));
}

static void write_damaged(struct walker *walker, const struct key *key)
{
    struct exporter *exporter = exporter_of(walker);
    struct buffer stored = {0};
    bool found = exporter->store->peek(exporter->store, *key, &stored);
    struct raw value = {stored.bytes, stored.size};
    struct record guess;
    write_line(
        exporter,
        json_pack("{ss ss so? so?}", "kind", LINE_DAMAGED, "key", key_text(key).hex, "value",
                  found ? json_hex(value) : NULL, "guess",
                  record_guess(raw_key(key), value, &guess) ? record_to_json(&guess) : NULL));
    buffer_free(&stored);
    exporter->census.damaged++;
    problems_add(exporter->problems, "key %s: the record is damaged", key_text(key).hex);
}

static void write_unreadable(struct walker *walker, const struct key *after,
                             const struct key *before)
{
    struct exporter *exporter = exporter_of(walker);
    write_line(exporter, json_pack("{ss ss ss}", "kind", LINE_UNREADABLE, "after",
                                   key_text(after).hex, "before", key_text(before).hex));
    exporter->census.unreadable++;
    problems_add(exporter->problems, "%s cannot be read", gap_text(after, before).text);
}

struct census export_store(struct store *store, FILE *out, struct problems *problems)
{
    struct exporter exporter = {
        .walker = {write_record, write_damaged, write_unreadable, false},
        .store = store,
        .out = out,
        .problems = problems,
    };
    write_line(&exporter, json_pack("{ss si}", "kind", LINE_HEADER, "format", STORE_FORMAT));
    walk_store(store, &exporter.walker);
    return exporter.census;
}

void export_finish(FILE *out, const struct census *census)
{
    if (ferror(out)) return;
    fprintf(out, "{\"kind\":\"" LINE_END "\",\"records\":%" PRIu64 "}\n", census->records);
}
