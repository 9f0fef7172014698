#include "storage/tiled/settings.h"

#include <fnmatch.h>
#include <string.h>
#include <utf8proc.h>

#include "core/base/check.h"

const char *const tiled_properties[] = {
    "dest_map",   "dest_x",   "dest_y", "creature", "count", "respawn_seconds",
    "respawn_ms", "priority", "parent", "light",    "open",  NULL,
};

const char *const tiled_roles[TILED_ROLES + 1] = {
    [TILED_PORTAL] = "portal", [TILED_SPAWN] = "spawn", [TILED_START] = "start",
    [TILED_REGION] = "region", [TILED_DOOR] = "door",   [TILED_COLLISION] = "collision",
};

struct tiled_settings tiled_settings_default(void)
{
    struct tiled_settings settings = {
        .collision_layers = {{"*collision*"}},
        .object_layers = {{"*"}},
        .collision_property = {{"collides", "collision", "blocked"}},
    };
    for (size_t i = 0; tiled_roles[i]; i++) settings.types[i].items[0] = tiled_roles[i];
    settings.types[TILED_PORTAL].items[1] = "warp";
    for (size_t i = 0; tiled_properties[i]; i++)
        settings.properties[i].items[0] = tiled_properties[i];
    return settings;
}

/* One name, or a list of them. */
static void read_names(struct tiled_names *names, struct node node)
{
    if (!node.json) return;
    *names = (struct tiled_names){0};
    if (json_is_string(node.json)) {
        names->items[0] = node_text(node, TITLE_BYTES_MAX, NULL);
    } else if (json_is_array(node.json)) {
        size_t count = node_length(node, TILED_NAMES_MAX);
        for (size_t i = 0; i < count; i++)
            names->items[i] = node_text(node_element(&node, i), TITLE_BYTES_MAX, NULL);
    } else {
        node_problem(node, "must be a name in quotes, a list of names, or [] for none");
    }
}

static void read_renamings(struct tiled_names names[], struct node node, const char *const keys[])
{
    if (!node_object(node, keys)) return;
    for (size_t i = 0; keys[i]; i++) read_names(&names[i], node_member(&node, keys[i]));
}

static void read_walkable(struct tiled_settings *settings, struct node ids)
{
    if (ids.json) settings->walkable_count = 0;
    size_t count = node_length(ids, TILED_WALKABLE_MAX);
    for (size_t i = 0; i < count; i++) {
        int64_t id = node_integer(node_element(&ids, i), 0, TILED_ID_MAX, 0);
        tiled_walkable_add(settings, (uint32_t)id);
    }
}

void tiled_settings_read(struct tiled_settings *settings, struct node node)
{
    if (!node_object(node, NAMES("collision_layers", "walkable", "collision_property",
                                 "object_layers", "types", "properties")))
        return;
    read_names(&settings->collision_layers, node_member(&node, "collision_layers"));
    read_walkable(settings, node_member(&node, "walkable"));
    read_names(&settings->collision_property, node_member(&node, "collision_property"));
    read_names(&settings->object_layers, node_member(&node, "object_layers"));
    read_renamings(settings->types, node_member(&node, "types"), tiled_roles);
    read_renamings(settings->properties, node_member(&node, "properties"), tiled_properties);
}

static int compare_ids(const void *first, const void *second)
{
    const uint32_t *a = first, *b = second;
    return (*a > *b) - (*a < *b);
}

bool tiled_walkable_add(struct tiled_settings *settings, uint32_t id)
{
    if (settings->walkable_count == TILED_WALKABLE_MAX) return false;
    uint32_t at = settings->walkable_count++;
    for (; at > 0 && settings->walkable[at - 1] > id; at--)
        settings->walkable[at] = settings->walkable[at - 1];
    settings->walkable[at] = id;
    return true;
}

bool tiled_walkable(const struct tiled_settings *settings, uint32_t id)
{
    return bsearch(&id, settings->walkable, settings->walkable_count, sizeof id, compare_ids);
}

/* Steps over a character, and returns it in one case. A byte that is not UTF-8 is negative. */
static int32_t take_letter(const char **text)
{
    utf8proc_int32_t point;
    utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)*text, -1, &point);
    if (size < 1) return -(uint8_t) * (*text)++;
    *text += size;
    return utf8proc_tolower(utf8proc_toupper(point));
}

static bool same_name(const char *a, const char *b)
{
    while (*a && *b)
        if (take_letter(&a) != take_letter(&b)) return false;
    return *a == *b;
}

bool tiled_names_have(const struct tiled_names *names, const char *name)
{
    for (const char *const *item = names->items; *item; item++)
        if (same_name(*item, name)) return true;
    return false;
}

static bool one_slip_apart(const char *a, const char *b)
{
    while (*a || *b) {
        const char *rest_a = a, *rest_b = b;
        int32_t first = *a ? take_letter(&rest_a) : 0, second = *b ? take_letter(&rest_b) : 0;
        if (first != second)
            return same_name(rest_a, rest_b) || same_name(rest_a, b) || same_name(a, rest_b) ||
                   (*rest_a && *rest_b && take_letter(&rest_a) == second &&
                    take_letter(&rest_b) == first && same_name(rest_a, rest_b));
        a = rest_a;
        b = rest_b;
    }
    return false;
}

const char *tiled_names_near(const struct tiled_names *names, const char *name)
{
    /* Too many words are one slip from a shorter one. */
    enum { NEAR_BYTES_MIN = 4 };
    for (const char *const *item = names->items; *item; item++)
        if (strlen(*item) >= NEAR_BYTES_MIN && one_slip_apart(*item, name)) return *item;
    return NULL;
}

/* FNM_CASEFOLD knows only ASCII. NULL if the text is not UTF-8. */
static char *fold(const char *text)
{
    return (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)text);
}

bool tiled_globs_match(const struct tiled_names *globs, const char *name)
{
    char *folded = fold(name);
    bool matches = false;
    for (const char *const *item = globs->items; folded && *item && !matches; item++) {
        char *glob = fold(*item);
        matches = glob && fnmatch(glob, folded, 0) == 0;
        free(glob);
    }
    free(folded);
    return matches;
}
