#include "storage/tiled/census.h"

#include <stdio.h>
#include <string.h>

#include "core/base/check.h"
#include "storage/world_suggestion.h"

/* What one key of a "tiled" object is compared with. */
struct search {
    json_t *names;
    bool globs;
    const char *noun, *among;
};

bool census_count(struct census *census, enum census_list list, const char *name)
{
    if (!census->lists[list]) census->lists[list] = json_object();
    json_int_t count = json_integer_value(json_object_get(census->lists[list], name));
    json_object_set_new_nocheck(census->lists[list], name, json_integer(count + 1));
    return count == 0;
}

void census_merge(struct census *whole, const struct census *part)
{
    for (size_t i = 0; i < CENSUS_LISTS; i++) {
        if (!whole->lists[i]) whole->lists[i] = json_object();
        json_object_update(whole->lists[i], part->lists[i]);
    }
}

static bool is_found(const struct search *search, const char *wanted)
{
    struct tiled_names one = {{wanted}};
    const char *name;
    json_t *count;
    json_object_foreach(search->names, name, count)
    {
        if (search->globs ? tiled_globs_match(&one, name) : tiled_names_have(&one, name))
            return true;
    }
    return false;
}

static void check_name(const struct search *search, struct node node)
{
    const char *wanted = json_string_value(node.json);
    if (!wanted || node.problems->warnings > PROBLEMS_REPORTED_MAX || is_found(search, wanted))
        return;

    /* The stars round a glob would count as edits. */
    char stem[TITLE_BYTES_MAX + 1];
    const char *start = wanted + strspn(wanted, "*");
    snprintf(stem, sizeof stem, "%.*s", (int)strcspn(start, "*"), start);
    struct suggestion suggestion = {.guess.given = stem};
    const char *name;
    json_t *count;
    json_object_foreach(search->names, name, count)
    {
        if (!suggestion_offer(&suggestion, name)) break;
    }
    node_warning(node, "no %s in %s matches '%s'%s", search->noun, search->among, wanted,
                 suggestion.text);
}

/* One name, or a list of them. */
static void check_names(const struct search *search, struct node node)
{
    check_name(search, node);
    for (size_t i = 0; i < MIN(json_array_size(node.json), TILED_NAMES_MAX); i++)
        check_name(search, node_element(&node, i));
}

static void check_renamings(const struct search *search, struct node node, const char *const keys[])
{
    for (size_t i = 0; keys[i]; i++) check_names(search, node_member(&node, keys[i]));
}

void census_check(const struct census *census, struct node tiled, const char *among)
{
    json_t *const *lists = census->lists;
    struct search tile_layers = {lists[CENSUS_TILE_LAYERS], true, "tile layer", among};
    struct search object_layers = {lists[CENSUS_OBJECT_LAYERS], true, "object layer", among};
    struct search types = {lists[CENSUS_TYPES], false, "object type", among};
    struct search properties = {lists[CENSUS_PROPERTIES], false, "property", among};
    check_names(&tile_layers, node_member(&tiled, "collision_layers"));
    check_names(&properties, node_member(&tiled, "collision_property"));
    check_names(&object_layers, node_member(&tiled, "object_layers"));
    check_renamings(&types, node_member(&tiled, "types"), tiled_roles);
    check_renamings(&properties, node_member(&tiled, "properties"), tiled_properties);
}

void census_free(struct census *census)
{
    for (size_t i = 0; i < CENSUS_LISTS; i++) json_decref(census->lists[i]);
}
