/* The list of these verbs, and those of them that change one character or speak to all. */
#include "app/admin/orders.h"

#include "core/space/position.h"

static json_t *json_of_character(const struct decree *decree)
{
    return json_pack("{so}", "character", json_of_id(decree->character));
}

static json_t *json_of_stacks(const struct decree *decree)
{
    json_t *rows = json_array();
    for (const struct stack *each = decree->stacks; each < decree->stacks + decree->stack_count;
         each++)
        json_array_append_new(rows, json_pack("{so ss sI}", "id", json_of_id(each->id), "type",
                                              each->type, "count", (json_int_t)each->count));
    return rows;
}

static struct decree *decree_with_text(const struct call *call, enum decree_type type,
                                       const char *argument)
{
    struct decree *decree = decree_new(call, type);
    TEXT_COPY(decree->text, call_text(call, argument));
    return decree;
}

static json_t *announce(struct call *call)
{
    struct decree *decree = decree_issue(call, decree_with_text(call, DECREE_ANNOUNCE, "text"));
    return decree ? decree_conclude(decree, json_pack("{ss}", "announced", decree->text)) : NULL;
}

static json_t *teleport(struct call *call)
{
    int64_t x = call_number(call, "x", INT64_MAX), y = call_number(call, "y", INT64_MAX);
    if ((x == INT64_MAX) != (y == INT64_MAX))
        return call_fail(call, HTTP_BAD_REQUEST, "bad_argument", "give both x and y, or neither");
    struct decree *decree = decree_with_text(call, DECREE_TELEPORT, "map");
    decree->has_tile = x != INT64_MAX;
    if (decree->has_tile) decree->tile = (struct cell){(int32_t)x, (int32_t)y};
    if (!(decree = decree_issue(call, decree))) return NULL;
    json_t *result = json_of_character(decree);
    json_add_location(result, &decree->to);
    return decree_conclude(decree, result);
}

static json_t *grant(struct call *call)
{
    struct decree *decree = decree_with_text(call, DECREE_GRANT, "type");
    decree->amount = (uint32_t)call_number(call, "count", 1);
    if (!(decree = decree_issue(call, decree))) return NULL;
    json_t *result = json_of_character(decree);
    json_object_set_new(result, "stacks", json_of_stacks(decree));
    return decree_conclude(decree, result);
}

static json_t *rename_character(struct call *call)
{
    struct decree *decree = decree_issue(call, decree_with_text(call, DECREE_RENAME, "name"));
    if (!decree) return NULL;
    json_t *result = json_of_character(decree);
    json_object_set_new(result, "name", json_string(decree->text));
    return decree_conclude(decree, result);
}

static json_t *delete_character(struct call *call)
{
    if (!call_switch(call, "yes"))
        return call_fail(call, HTTP_BAD_REQUEST, "unconfirmed",
                         "only a backup can undo this, so confirm it with --yes");
    struct decree *decree = decree_issue(call, decree_new(call, DECREE_DELETE));
    if (!decree) return NULL;
    json_t *result = json_of_character(decree);
    json_object_set_new(result, "destroyed", json_of_stacks(decree));
    return decree_conclude(decree, result);
}

static const struct verb verb_announce = {
    .name = "announce",
    .summary = "Say a line to every player, on every server",
    .changes = true,
    .run = announce,
    .arguments = {{"text", ARGUMENT_TEXT, "The line", .min = 1, .max = CHAT_BYTES_MAX}},
};

static const struct verb verb_teleport = {
    .name = "teleport",
    .summary = "Move a character, in play or not",
    .changes = true,
    .run = teleport,
    .arguments = {ARGUMENT_CHARACTER,
                  {"map", ARGUMENT_TEXT, "Where to", .min = 1, .max = LABEL_BYTES_MAX},
                  {"x", ARGUMENT_NUMBER, "The tile's column; the map's start unless given",
                   .optional = true, .min = -TILES_LIMIT, .max = TILES_LIMIT - 1},
                  {"y", ARGUMENT_NUMBER, "Its row", .optional = true, .min = -TILES_LIMIT,
                   .max = TILES_LIMIT - 1}},
};

static const struct verb verb_grant = {
    .name = "grant",
    .summary = "Put new items into a character's bag",
    .changes = true,
    .run = grant,
    .arguments = {ARGUMENT_CHARACTER,
                  {"type", ARGUMENT_TEXT, "One of the world's item types", .min = 1,
                   .max = LABEL_BYTES_MAX},
                  {"count", ARGUMENT_NUMBER, "How many; 1 unless given", .optional = true, .min = 1,
                   .max = UINT32_MAX}},
};

static const struct verb verb_rename = {
    .name = "rename",
    .summary = "Give a character another name",
    .changes = true,
    .run = rename_character,
    .arguments = {ARGUMENT_CHARACTER,
                  {"name", ARGUMENT_TEXT, "The new name", .min = 1, .max = NAME_BYTES_MAX}},
};

static const struct verb verb_delete = {
    .name = "delete",
    .summary = "Delete a character, with all that it carries",
    .changes = true,
    .run = delete_character,
    .arguments = {ARGUMENT_CHARACTER, {.name = "yes", ARGUMENT_SWITCH, "Confirms it"}},
};

const struct verb *const orders_verbs[] = {&verb_players,
                                           &verb_kick,
                                           &verb_ban,
                                           &verb_unban,
                                           &verb_teleport,
                                           &verb_announce,
                                           &verb_reset_password,
                                           &verb_character,
                                           &verb_rename,
                                           &verb_delete,
                                           &verb_grant,
                                           &verb_item,
                                           NULL};
