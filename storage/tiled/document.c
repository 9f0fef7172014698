/* From a path to a tree, in either format and within the limits. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "storage/text_file.h"
#include "storage/tiled/reader.h"

bool tiled_spend(struct reader *reader, struct node by, uint64_t *spent, uint64_t amount,
                 uint64_t limit, const char *what)
{
    *spent += amount;
    if (*spent > limit && !reader->exhausted) {
        node_problem(by, "takes the map past its limit of %" PRIu64 " %s", limit, what);
        reader->exhausted = true;
    }
    return !reader->exhausted;
}

/* By content, since people rename files. Steps over a byte order mark, in UTF-8 or UTF-16. */
static int first_sign(const struct buffer *text)
{
    for (uint32_t i = 0; i < text->size; i++)
        if (text->bytes[i] > ' ' && text->bytes[i] < 0x80) return text->bytes[i];
    return 0;
}

/* jansson has no limits of its own, and a value takes many times the room of its text. */
static bool json_fits(struct reader *reader, struct node file, const struct buffer *text)
{
    uint64_t seen[UINT8_MAX + 1] = {0};
    for (uint32_t i = 0; i < text->size; i++) seen[text->bytes[i]]++;
    uint64_t listed = seen[','] - MIN(seen[','], seen[':']);
    return tiled_spend(reader, file, &reader->spent.values, seen['{'] + seen['['] + seen[':'],
                       TILED_VALUES_MAX, "values") &&
           tiled_spend(reader, file, &reader->spent.listed_tiles, listed, TILED_LISTED_TILES_MAX,
                       "tiles in JSON arrays; choose a Base64 tile layer format");
}

static json_t *parse_json(struct reader *reader, struct node file, const struct buffer *text)
{
    if (!json_fits(reader, file, text)) return NULL;
    const char *start = (const char *)text->bytes;
    size_t size = text->size;
    json_t *json = NULL;
    if (!text_file_begin(&start, &size))
        json = json_loadb(start, size, JSON_REJECT_DUPLICATES, NULL);
    /* This explains a mistake, but it reads the text twice. */
    return json ? json
                : node_parse(file.problems, file.key, (const char *)text->bytes, text->size).json;
}

static json_t *parse(struct reader *reader, struct node file, const struct buffer *text)
{
    int sign = first_sign(text);
    if (sign == '<') return tiled_parse_xml(reader, file.key, text);
    /* Someone's comment above the JSON gets a better message there. */
    if (sign == '{' || sign == '/' || sign == '#') return parse_json(reader, file, text);
    node_problem(file, text->size == 0 ? "the file is empty"
                                       : "is not a Tiled file, which begins with < or {");
    return NULL;
}

/* Early versions of Tiled's JSON do not say what they are. */
static bool is_kind(struct node file, const char *kind)
{
    const char *type = json_string_value(node_member(&file, "type").json);
    if (type && strcmp(type, kind) != 0)
        node_problem(file, "is not a Tiled %s: it calls itself '%.64s'", kind, type);
    else if (!type && strcmp(kind, "map") == 0 && !node_member(&file, "layers").json)
        node_problem(file, "is not a Tiled map: it has no layers");
    else
        return true;
    return false;
}

static int load(struct reader *reader, struct document *document)
{
    struct node file = {.problems = reader->problems, .key = document->path};
    struct buffer text = {0};
    size_t left = TILED_BYTES_MAX - reader->spent.bytes;
    int error = reader->files->read(reader->files->context, document->path, left, &text);
    if (!error && text.size > left) error = EFBIG;
    if (!error) {
        reader->spent.bytes += text.size;
        file.json = parse(reader, file, &text);
    }
    buffer_free(&text);
    if (file.json && is_kind(file, document->kind))
        document->json = file.json;
    else
        json_decref(file.json);
    return error;
}

struct document *tiled_document(struct reader *reader, const char *path, const char *kind,
                                int *error)
{
    uint64_t key = XXH3_64bits(path, strlen(path));
    struct document *document;
    while ((document = table_get(&reader->documents_by_path, key))) {
        if (strcmp(document->path, path) == 0 && strcmp(document->kind, kind) == 0) return document;
        key++;
    }
    if (reader->documents.count == TILED_FILES_MAX) return NULL;

    document = NEW(struct document);
    document->path = memcpy(memory_new(strlen(path) + 1, 1), path, strlen(path) + 1);
    document->kind = kind;
    *ARRAY_PUSH(&reader->documents) = document;
    table_put(&reader->documents_by_path, key, document);
    *error = load(reader, document);
    return document;
}

const char *tiled_error_text(int error)
{
    _Static_assert(TILED_BYTES_MAX == 64 << 20, "as in the message");
    if (error == EFBIG) return "a map with its tilesets and templates may have up to 64 MiB";
    return error == TILED_NOT_REGULAR ? "it is not a regular file" : strerror(error);
}

struct document *tiled_follow(struct reader *reader, const struct document *from, struct node name,
                              const char *kind)
{
    char path[PATH_MAX];
    const char *given = node_text(name, PATH_MAX, NULL);
    if (!given) return NULL;
    if (!tiled_path(path, from->path, given)) {
        node_problem(name, "makes too long a path");
        return NULL;
    }
    int error = 0;
    struct document *document = tiled_document(reader, path, kind, &error);
    if (!document) {
        uint64_t files = TILED_FILES_MAX;
        tiled_spend(reader, name, &files, 1, TILED_FILES_MAX, "files");
    } else if (error == ENOENT && strcmp(kind, "tileset") == 0) {
        /* Most tilesets only describe pictures, and many a server is given none. */
        problems_warn(reader->problems, "%s: %s is missing, so its tiles have no properties",
                      name.parent->key, path);
    } else if (error) {
        node_problem(name, "cannot read %s: %s", path, tiled_error_text(error));
    }
    return document && document->json ? document : NULL;
}

void tiled_documents_free(struct reader *reader)
{
    for (uint32_t i = 0; i < reader->documents.count; i++) {
        struct document *document = reader->documents.items[i];
        if (document->template) sketch_free(document->template);
        free(document->template);
        json_decref(document->json);
        free(document->path);
        free(document);
    }
    free(reader->documents.items);
    table_free(&reader->documents_by_path);
}

struct node tiled_element(const struct reader *reader, struct place *place,
                          const struct document *document, json_t *json, const char *noun)
{
    char line[32] = "", id[32] = "", name[LABEL_BYTES_MAX + 4] = "";
    const json_t *value = json_object_get(json, LINE_KEY);
    if (json_is_integer(value)) snprintf(line, sizeof line, ":%lld", json_integer_value(value));
    value = json_object_get(json, "id");
    if (json_is_number(value)) snprintf(id, sizeof id, " %.15g", json_number_value(value));
    if (json_is_string(value)) snprintf(id, sizeof id, " %.16s", json_string_value(value));
    value = json_object_get(json, "name");
    if (json_string_length(value) > 0)
        snprintf(name, sizeof name, " '%.*s'", LABEL_BYTES_MAX, json_string_value(value));
    snprintf(place->text, sizeof place->text, "%s%s: %s%s%s", document->path, line, noun, id, name);

    struct node node = {.problems = reader->problems, .key = place->text};
    if (json_is_object(json))
        node.json = json;
    else
        node_problem(node, "must be a JSON object");
    return node;
}
