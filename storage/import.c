#include <errno.h>
#include <inttypes.h>
#include <xxhash.h>

#include "core/session/name.h"
#include "storage/boot.h"
#include "storage/export.h"
#include "storage/loader.h"
#include "storage/migration.h"
#include "storage/record_json.h"
#include "storage/text_file.h"

struct origin {
    uint64_t key_hash, line;
};

struct importer {
    struct locator locator;
    FILE *in;
    const struct import_options *options;
    struct problems *problems;
    struct loader loader;
    ARRAY(struct origin) origins; /* Sorted once the file has been read. */
    enum { BEFORE_HEADER, IN_BODY, AFTER_END } stage;
    uint64_t line, faults;
    size_t size; /* Of the line. One that is too long fills `text`. */
    char text[EXPORT_LINE_BYTES_MAX + 1];
};

#define AT_LINE(importer) (importer)->options->name, (importer)->line

static void complain(struct importer *importer, const char *cause)
{
    importer->faults++;
    problems_add(importer->problems, "%s:%" PRIu64 ": %s", AT_LINE(importer), cause);
}

static bool read_line(struct importer *importer)
{
    int byte = 0;
    importer->size = 0;
    while (importer->size < sizeof importer->text && (byte = getc_unlocked(importer->in)) != EOF &&
           byte != '\n')
        importer->text[importer->size++] = (char)byte;
    if (byte == EOF && importer->size == 0) return false;
    importer->line++;
    return true;
}

static bool is_blank(const char *text, size_t size)
{
    while (size > 0 && (*text == ' ' || *text == '\t' || *text == '\r')) text++, size--;
    return size == 0;
}

static bool is_kind(const json_t *line, const char *kind)
{
    const char *own = json_string_value(json_object_get(line, "kind"));
    return own && strcmp(own, kind) == 0;
}

static bool take_header(struct importer *importer, const json_t *line, struct refusal why)
{
    double format = json_number_value(json_object_get(line, "format"));
    importer->stage = IN_BODY;
    if (is_kind(line, LINE_HEADER) && format > STORE_FORMAT)
        return refuse_newer(why, importer->options->name);
    if (is_kind(line, LINE_HEADER) && format >= 1) return true;
    return refuse(why,
                  "%s:%" PRIu64 ": an export is UTF-8 with one object a line, as from jq -c, and "
                  "starts with {\"kind\":\"" LINE_HEADER "\",\"format\":%d}",
                  AT_LINE(importer), STORE_FORMAT);
}

/* Lines are added and removed on purpose too, so another count is only worth a warning. */
static void take_end(struct importer *importer, const json_t *line)
{
    const json_t *count = json_object_get(line, "records");
    importer->stage = AFTER_END;
    if (!json_is_number(count))
        complain(importer, "the closing line must count the records");
    else if (importer->faults == 0 && json_number_value(count) != importer->origins.count)
        problems_warn(importer->problems,
                      "%s:%" PRIu64 ": %.0f records were exported, and %u are here",
                      AT_LINE(importer), json_number_value(count), importer->origins.count);
}

static void take_damage(struct importer *importer)
{
    if (importer->options->drop_damaged)
        problems_warn(importer->problems, "%s:%" PRIu64 ": dropped what was damaged",
                      AT_LINE(importer));
    else
        complain(importer, "this stands for what was damaged: put a mended record in its place, or "
                           "give it up with --drop-damaged");
}

static uint64_t hash_key(const struct key *key)
{
    return XXH3_64bits(key->bytes, key->size);
}

/* Only a warning, since such an account is sound and may have been shut on purpose. The hash is not
 * repeated: it may be a password. */
static void warn_if_shut_out(struct importer *importer, const struct account_record *account)
{
    static const char scheme[] = "$argon2";
    if (account->kind != ACCOUNT_PASSWORD) return;
    char folded[FOLDED_BYTES_MAX + 1];
    if (name_fold(NAME_OF_ACCOUNT, account->name, folded) && strcmp(folded, account->name) != 0)
        problems_warn(importer->problems,
                      "%s:%" PRIu64 ": no login finds this account: write its name as \"%s\"",
                      AT_LINE(importer), folded);
    if (account->password_hash[0] && strncmp(account->password_hash, scheme, strlen(scheme)) != 0)
        problems_warn(importer->problems,
                      "%s:%" PRIu64 ": no password opens this account: its password_hash is not an "
                      "argon2 hash",
                      AT_LINE(importer));
}

static bool take_record(struct importer *importer, json_t *line, struct refusal why)
{
    char cause[PROBLEM_BYTES_MAX];
    struct record record;
    if (!record_from_json(line, &record, (struct refusal){cause, sizeof cause})) {
        complain(importer, cause);
    } else if (record.kind == RECORD_SERVER && record.server.format > STORE_FORMAT) {
        return refuse_newer(why, importer->options->name);
    } else if (loader_add(&importer->loader, &record)) {
        struct key key = key_of(&record);
        *ARRAY_PUSH(&importer->origins) = (struct origin){hash_key(&key), importer->line};
        if (record.kind == RECORD_ACCOUNT) warn_if_shut_out(importer, &record.account);
    } else {
        snprintf(cause, sizeof cause, "an earlier line has the same %s",
                 record_type(record.kind)->name);
        complain(importer, cause);
    }
    return true;
}

/* False if there is no use in reading on. */
static bool take_line(struct importer *importer, struct refusal why)
{
    const char *text = importer->text;
    size_t size = importer->size;
    const char *trouble = importer->line == 1 ? text_file_begin(&text, &size) : NULL;
    if (trouble) return refuse(why, "%s: %s", importer->options->name, trouble);
    if (importer->size > EXPORT_LINE_BYTES_MAX)
        return refuse(why, "%s:%" PRIu64 ": the line is longer than %d bytes", AT_LINE(importer),
                      EXPORT_LINE_BYTES_MAX);
    if (is_blank(text, size)) return true;

    json_error_t error;
    json_t *line = json_loadb(text, size, JSON_REJECT_DUPLICATES, &error);
    bool goes_on = true;
    if (importer->stage == BEFORE_HEADER)
        goes_on = take_header(importer, line, why);
    else if (importer->stage == AFTER_END)
        goes_on =
            refuse(why, "%s:%" PRIu64 ": this follows the closing line, which must be the last",
                   AT_LINE(importer));
    else if (!json_is_object(line))
        complain(importer, line ? "each line must be an object" : error.text);
    else if (is_kind(line, LINE_END))
        take_end(importer, line);
    else if (is_kind(line, LINE_DAMAGED) || is_kind(line, LINE_UNREADABLE))
        take_damage(importer);
    else
        goes_on = take_record(importer, line, why);
    json_decref(line);
    return goes_on;
}

static bool read_file(struct importer *importer, struct refusal why)
{
    const char *name = importer->options->name;
    while (importer->loader.status == STORE_OK && read_line(importer)) {
        if (!take_line(importer, why)) return false;
        if (importer->faults == PROBLEMS_REPORTED_MAX)
            return refuse(why, "%s has too many faulty lines to read on", name);
    }
    if (ferror(importer->in)) return refuse(why, "cannot read %s: %s", name, strerror(errno));
    if (loader_flush(&importer->loader) != STORE_OK)
        return refuse(why, "cannot store the records: %s",
                      store_status_name(importer->loader.status));
    if (importer->stage == BEFORE_HEADER) return refuse(why, "%s is empty", name);
    if (importer->stage == IN_BODY)
        return refuse(why, "%s:%" PRIu64 ": the file is cut short: it has no closing line",
                      AT_LINE(importer));
    return importer->faults == 0 || refuse(why, "%s has faulty lines", name);
}

static int compare_origins(const void *a, const void *b)
{
    const struct origin *left = a, *right = b;
    return (left->key_hash > right->key_hash) - (left->key_hash < right->key_hash);
}

static bool locate(struct locator *locator, const struct key *key, char where[WHERE_BYTES])
{
    struct importer *importer = CONTAINER_OF(locator, struct importer, locator);
    const struct origin *origin =
        bsearch(&(struct origin){.key_hash = hash_key(key)}, importer->origins.items,
                importer->origins.count, sizeof *origin, compare_origins);
    if (origin) snprintf(where, WHERE_BYTES, "%s:%" PRIu64, importer->options->name, origin->line);
    return origin != NULL;
}

static bool check(struct importer *importer, struct census *census, struct refusal why)
{
    const struct import_options *options = importer->options;
    struct loader *loader = &importer->loader;
    if (options->after &&
        !boot_skip(loader->store, loader->latest_incarnation, options->after, why))
        return false;
    if (importer->origins.count > 0)
        qsort(importer->origins.items, importer->origins.count, sizeof(struct origin),
              compare_origins);
    uint32_t before = importer->problems->count;
    *census = verify_store(loader->store, importer->problems,
                           importer->origins.count > 0 ? &importer->locator : NULL);
    /* Not to be forced: the next start would hand out the stored ids again. */
    if (census->incarnation < loader->latest_incarnation)
        return refuse(why, "%s has ids that the server would make again: give --after %u or more",
                      options->name, loader->latest_incarnation);
    if (importer->problems->count == before || options->force) return true;
    return refuse(why, "the records of %s do not fit together: mend them, or give --force",
                  options->name);
}

bool import_store(struct store *store, FILE *in, const struct import_options *options,
                  struct problems *problems, struct census *census, struct refusal why)
{
    struct importer *importer = NEW(struct importer);
    importer->locator.locate = locate;
    importer->in = in;
    importer->options = options;
    importer->problems = problems;
    importer->loader.store = store;
    bool imported = read_file(importer, why) && check(importer, census, why);
    loader_flush(&importer->loader);
    free(importer->origins.items);
    free(importer);
    return imported;
}
