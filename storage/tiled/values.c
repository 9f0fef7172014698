/* The names, types and properties of objects and tiles, whichever way they were typed. */
#include <ctype.h>
#include <stdio.h>

#include "storage/tiled/reader.h"

/* More than any label, number or likely file name, so what is cut short is refused later. */
enum { VALUE_BYTES_MAX = 1023 };

#define COLLIDES_KEY "$collides"

struct value {
    char text[VALUE_BYTES_MAX + 1];
};

/* Empty if it is absent, a list or a class. */
static const char *as_text(struct value *value, const json_t *json)
{
    char *text = value->text;
    if (json_is_number(json))
        snprintf(text, sizeof value->text, "%.15g", json_number_value(json));
    else if (json_is_boolean(json))
        TEXT_COPY(value->text, json_is_true(json) ? "true" : "false");
    else
        snprintf(text, sizeof value->text, "%s",
                 json_is_string(json) ? json_string_value(json) : "");

    while (isspace((uint8_t)*text)) text++;
    for (size_t size = strlen(text); size > 0 && isspace((uint8_t)text[size - 1]);)
        text[--size] = '\0';
    return text;
}

static void set(json_t *values, const char *key, const json_t *json)
{
    struct value value;
    const char *text = as_text(&value, json);
    if (text[0]) json_object_set_new(values, key, json_string_nocheck(text));
}

/* An empty one is kept, to hide what the object would inherit. */
static void set_or_blank(json_t *values, const char *key, const json_t *json)
{
    if (!json_object_get(values, key)) json_object_set_new(values, key, json_null());
    set(values, key, json);
}

static void set_property(const struct reader *reader, json_t *values, const char *name,
                         const json_t *json)
{
    const struct tiled_settings *settings = reader->settings;
    census_count(&reader->map->census, CENSUS_PROPERTIES, name);
    if (tiled_names_have(&settings->collision_property, name) && !tiled_collides(values))
        set_or_blank(values, COLLIDES_KEY, json);
    for (size_t i = 0; i < TILED_PROPERTIES; i++)
        if (tiled_names_have(&settings->properties[i], name))
            set_or_blank(values, tiled_properties[i], json);
}

json_t *tiled_values(const struct reader *reader, const struct node *element)
{
    json_t *values = json_object(), *property;
    set(values, "name", node_member(element, "name").json);
    /* Tiled 1.9, and no other version, wrote "class". */
    set(values, "type", node_member(element, "class").json);
    set(values, "type", node_member(element, "type").json);

    /* Before Tiled 1.2, JSON had them by name. */
    struct node properties = node_member(element, "properties");
    const char *key;
    json_object_foreach(properties.json, key, property) set_property(reader, values, key, property);

    size_t count = json_is_object(properties.json) ? 0 : node_length(properties, TILED_VALUES_MAX);
    for (size_t i = 0; i < count; i++) {
        struct value name;
        property = json_array_get(properties.json, i);
        set_property(reader, values, as_text(&name, json_object_get(property, "name")),
                     json_object_get(property, "value"));
    }
    return values;
}

void tiled_drop_blanks(json_t *values)
{
    for (const char *const *key = tiled_properties; *key; key++)
        if (json_is_null(json_object_get(values, *key))) json_object_del(values, *key);
}

bool tiled_collides(const json_t *values)
{
    const char *text = json_string_value(json_object_get(values, COLLIDES_KEY));
    return text && (strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0);
}
