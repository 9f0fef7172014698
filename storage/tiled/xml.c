/* Turns TMX, TSX and TX into the tree that Tiled's JSON would give, less what nothing reads. */
#include <expat.h>

#include "storage/tiled/reader.h"

/* Groups, and room for what lies around and within them. */
enum { DEPTH_MAX = TILED_NESTING_MAX + 16 };

enum treatment {
    AS_ENTRY,   /* An object, appended to the array `key`. */
    AS_MEMBER,  /* An object, under `key`. */
    AS_WRAPPER, /* Its attributes and children are its parent's. */
    AS_FLAG,
    AS_POINTS,
    AS_GID,
};

static const struct rule {
    const char *parent, *name;
    enum treatment treatment;
    const char *key, *type;
} rules[] = {
    {"data", "tile", AS_GID, NULL, NULL},
    {"chunk", "tile", AS_GID, NULL, NULL},
    {"map", "tileset", AS_ENTRY, "tilesets", NULL},
    {"map", "layer", AS_ENTRY, "layers", "tilelayer"},
    {"map", "objectgroup", AS_ENTRY, "layers", "objectgroup"},
    {"map", "group", AS_ENTRY, "layers", "group"},
    {"group", "layer", AS_ENTRY, "layers", "tilelayer"},
    {"group", "objectgroup", AS_ENTRY, "layers", "objectgroup"},
    {"group", "group", AS_ENTRY, "layers", "group"},
    {"layer", "data", AS_WRAPPER, NULL, NULL},
    {"data", "chunk", AS_ENTRY, "chunks", NULL},
    {"objectgroup", "object", AS_ENTRY, "objects", NULL},
    {"object", "properties", AS_WRAPPER, NULL, NULL},
    {"object", "ellipse", AS_FLAG, "ellipse", NULL},
    {"object", "point", AS_FLAG, "point", NULL},
    {"object", "polygon", AS_POINTS, "polygon", NULL},
    {"object", "polyline", AS_POINTS, "polyline", NULL},
    {"tileset", "tile", AS_ENTRY, "tiles", NULL},
    {"tile", "properties", AS_WRAPPER, NULL, NULL},
    {"properties", "property", AS_ENTRY, "properties", NULL},
    {"template", "tileset", AS_MEMBER, "tileset", NULL},
    {"template", "object", AS_MEMBER, "object", NULL},
};

struct element {
    const char *name; /* NULL if it is skipped, with all that it holds. */
    json_t *json;
};

struct parser {
    struct reader *reader;
    const char *path;
    XML_Parser expat;
    bool stopped;
    json_t *root;
    struct element open[DEPTH_MAX];
    uint32_t depth;
    struct buffer text; /* Of the element that is open. */
};

static void stop(struct parser *parser, const char *cause)
{
    if (cause && !parser->stopped)
        problems_add(parser->reader->problems, "%s:%lu: %s", parser->path,
                     XML_GetCurrentLineNumber(parser->expat), cause);
    parser->stopped = true;
    XML_StopParser(parser->expat, XML_FALSE);
}

static bool spend(struct parser *parser, uint64_t values)
{
    struct reader *reader = parser->reader;
    struct node file = {.problems = reader->problems, .key = parser->path};
    if (!tiled_spend(reader, file, &reader->spent.values, values, TILED_VALUES_MAX, "values"))
        stop(parser, NULL);
    return !parser->stopped;
}

static const char *attribute(const char **attributes, const char *name, const char *fallback)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0) return attributes[1];
    return fallback;
}

static void copy_attributes(struct parser *parser, json_t *json, const char **attributes)
{
    for (; *attributes && spend(parser, 1); attributes += 2)
        json_object_set_new(json, attributes[0], json_string(attributes[1]));
}

static json_t *new_object(struct parser *parser, const char **attributes, const char *type)
{
    json_t *json = json_object();
    copy_attributes(parser, json, attributes);
    json_int_t line = (json_int_t)XML_GetCurrentLineNumber(parser->expat);
    json_object_set_new(json, LINE_KEY, json_integer(line));
    if (type) json_object_set_new(json, "type", json_string(type));
    return json;
}

/* From "x,y x,y". */
static json_t *new_points(struct parser *parser, const char *text)
{
    json_t *points = json_array();
    while (*(text += strspn(text, " ")) && spend(parser, 3)) {
        size_t size = strcspn(text, " "), x_size = strcspn(text, ", ");
        size_t y_at = MIN(x_size + 1, size);
        json_array_append_new(
            points, json_pack("{ss%ss%}", "x", text, x_size, "y", text + y_at, size - y_at));
        text += size;
    }
    return points;
}

static json_t *array_in(json_t *parent, const char *key)
{
    if (!json_is_array(json_object_get(parent, key)))
        json_object_set_new(parent, key, json_array());
    return json_object_get(parent, key);
}

/* As CSV, since an object for each tile would take fifty times the room. */
static void add_gid(struct parser *parser, const char *gid)
{
    buffer_append(&parser->text, gid, strlen(gid));
    buffer_append(&parser->text, ",", 1);
}

/* Returns the object that takes the element's children, or NULL. */
static json_t *apply(struct parser *parser, const struct rule *rule, json_t *parent,
                     const char **attributes)
{
    json_t *json = NULL;
    switch (rule->treatment) {
    case AS_ENTRY:
        json = new_object(parser, attributes, rule->type);
        json_array_append_new(array_in(parent, rule->key), json);
        break;
    case AS_MEMBER:
        json = new_object(parser, attributes, rule->type);
        json_object_set_new(parent, rule->key, json);
        break;
    case AS_WRAPPER: copy_attributes(parser, json = parent, attributes); break;
    case AS_FLAG: json_object_set_new(parent, rule->key, json_true()); break;
    case AS_POINTS:
        json_object_set_new(parent, rule->key,
                            new_points(parser, attribute(attributes, "points", "")));
        break;
    case AS_GID: add_gid(parser, attribute(attributes, "gid", "0")); break;
    }
    return json;
}

static struct element open_root(struct parser *parser, const char *name, const char **attributes)
{
    parser->root = new_object(parser, attributes, name);
    return (struct element){json_string_value(json_object_get(parser->root, "type")), parser->root};
}

static struct element open_child(struct parser *parser, struct element parent, const char *name,
                                 const char **attributes)
{
    for (const struct rule *rule = rules; parent.name && rule < rules + COUNT_OF(rules); rule++) {
        if (strcmp(rule->name, name) != 0 || strcmp(rule->parent, parent.name) != 0) continue;
        if (rule->treatment != AS_GID) {
            parser->text.size = 0;
            spend(parser, 1);
        }
        json_t *json = apply(parser, rule, parent.json, attributes);
        return (struct element){json ? rule->name : NULL, json};
    }
    return (struct element){0};
}

static void on_start(void *context, const char *name, const char **attributes)
{
    struct parser *parser = context;
    if (parser->depth == DEPTH_MAX) stop(parser, "elements are nested too deeply");
    if (parser->stopped) return;
    parser->open[parser->depth] =
        parser->depth == 0 ? open_root(parser, name, attributes)
                           : open_child(parser, parser->open[parser->depth - 1], name, attributes);
    parser->depth++;
}

/* The key under which an element's text belongs, or NULL. */
static const char *text_key(struct element element)
{
    if (!element.name) return NULL;
    if (strcmp(element.name, "data") == 0 || strcmp(element.name, "chunk") == 0) return "data";
    return strcmp(element.name, "property") == 0 ? "value" : NULL;
}

static void on_text(void *context, const char *text, int size)
{
    struct parser *parser = context;
    if (!parser->stopped && text_key(parser->open[parser->depth - 1]))
        buffer_append(&parser->text, text, (size_t)size);
}

static void on_end(void *context, const char *name)
{
    (void)name;
    struct parser *parser = context;
    if (parser->stopped) return;
    struct element element = parser->open[--parser->depth];
    const char *key = text_key(element);
    if (!key) return;
    if (!json_object_get(element.json, key))
        json_object_set_new(element.json, key,
                            json_stringn_nocheck((char *)parser->text.bytes, parser->text.size));
    parser->text.size = 0;
}

/* Old maps name a DTD, which expat does not fetch. Only declarations can make a file swell. */
static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_declarations)
{
    (void)name, (void)system, (void)public;
    if (has_declarations) stop(context, "a DOCTYPE may not declare entities or anything else");
}

static const char *hint(const struct parser *parser, const struct buffer *text)
{
    enum XML_Error error = XML_GetErrorCode(parser->expat);
    if (error == XML_ERROR_NO_ELEMENTS || error == XML_ERROR_UNCLOSED_TOKEN)
        return "; is the file cut short?";
    bool miscoded =
        error == XML_ERROR_UNKNOWN_ENCODING || error == XML_ERROR_INCORRECT_ENCODING ||
        (error == XML_ERROR_INVALID_TOKEN && !text_valid((char *)text->bytes, text->size));
    return miscoded ? "; save the file as UTF-8" : "";
}

json_t *tiled_parse_xml(struct reader *reader, const char *path, const struct buffer *text)
{
    struct parser parser = {.reader = reader, .path = path, .expat = XML_ParserCreate(NULL)};
    CHECK(parser.expat);
    buffer_reserve(&parser.text, 1);
    XML_SetUserData(parser.expat, &parser);
    XML_SetElementHandler(parser.expat, on_start, on_end);
    XML_SetCharacterDataHandler(parser.expat, on_text);
    XML_SetStartDoctypeDeclHandler(parser.expat, on_doctype);

    if (XML_Parse(parser.expat, (char *)text->bytes, (int)text->size, XML_TRUE) != XML_STATUS_OK) {
        if (!parser.stopped)
            problems_add(reader->problems, "%s:%lu:%lu: %s%s", path,
                         XML_GetCurrentLineNumber(parser.expat),
                         XML_GetCurrentColumnNumber(parser.expat) + 1,
                         XML_ErrorString(XML_GetErrorCode(parser.expat)), hint(&parser, text));
        json_decref(parser.root);
        parser.root = NULL;
    }
    XML_ParserFree(parser.expat);
    buffer_free(&parser.text);
    return parser.root;
}
