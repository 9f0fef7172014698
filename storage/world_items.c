#include <string.h>

#include "storage/world_rules.h"

enum { BAG_SLOTS = 40, BANK_SLOTS = 100, LOOT_S = 120, STACK_FAULTY = 0 };

struct slots {
    const char *labels[EQUIPMENT_SLOTS_MAX];
    uint32_t count;
};

struct roll world_read_roll(struct node node, uint32_t least)
{
    if (!json_is_array(node.json)) {
        uint32_t number = world_read_points(node, least, least);
        return (struct roll){number, number};
    }
    if (json_array_size(node.json) != 2) {
        node_problem(node, "must be one number, or two as in [1, 6]");
        return (struct roll){least, least};
    }
    uint32_t min = world_read_points(node_element(&node, 0), least, least);
    return (struct roll){min, world_read_points(node_element(&node, 1), min, min)};
}

static void read_slot(struct node node, struct item_type *type, struct slots *slots)
{
    const char *label = node_label(node);
    if (!label) return;
    TEXT_COPY(type->slot, label);
    for (uint32_t i = 0; i < slots->count; i++)
        if (strcmp(slots->labels[i], label) == 0) return;
    if (slots->count < EQUIPMENT_SLOTS_MAX)
        slots->labels[slots->count++] = type->slot;
    else
        node_problem(node, "is a new slot, and a world may have only %d", EQUIPMENT_SLOTS_MAX);
}

static void read_item_type(struct node node, struct item_type *type, struct slots *slots)
{
    node_object(node, NAMES("stack", "slot", "power", "armor", "heals"));
    struct node stack = node_member(&node, "stack");
    type->stack_max = world_read_points(stack, 1, stack.json ? STACK_FAULTY : 1);
    read_slot(node_member(&node, "slot"), type, slots);
    if (type->slot[0] && type->stack_max > 1)
        node_problem(stack, "must be 1, as an item with a \"slot\" cannot stack");
    type->power = world_read_points(node_member(&node, "power"), 0, 0);
    type->armor = world_read_points(node_member(&node, "armor"), 0, 0);
    type->heals = world_read_points(node_member(&node, "heals"), 0, 0);
    node_needs(&node, NAMES("power", "armor"), "slot");
}

static void read_item_types(struct world *world, const struct node *types)
{
    struct labelled labelled = node_labels(*types, WORLD_TYPES_MAX, sizeof(struct item_type));
    world->item_types = labelled.items;
    world->item_type_count = labelled.count;
    struct slots slots = {0};
    for (uint32_t i = 0; i < labelled.count; i++) {
        struct item_type *type = &world->item_types[i];
        read_item_type(node_member(types, type->label), type, &slots);
    }
}

static const struct item_type *read_item_label(const struct world *world, struct node node)
{
    return node_reference(node, LABELLED(world->item_types, world->item_type_count), "item type");
}

static void check_stack(struct node node, uint32_t count, const struct item_type *type)
{
    if (type->stack_max != STACK_FAULTY && count > type->stack_max)
        node_problem(node, "cannot be %u, as a \"stack\" of '%s' holds %u", count, type->label,
                     type->stack_max);
}

static void read_starting_items(struct world *world, struct node items, const struct node *types)
{
    uint32_t count = (uint32_t)node_length(items, WORLD_STARTING_ITEMS_MAX);
    if (count > world->bag_slots)
        node_problem(items, "has %u entries, and bag_slots is only %u", count, world->bag_slots);
    world->starting_items = memory_new(count, sizeof *world->starting_items);
    world->starting_item_count = count;
    for (uint32_t i = 0; i < count; i++) {
        struct starting_item *item = &world->starting_items[i];
        struct node node = node_element(&items, i);
        node_object(node, NAMES("type", "count"));
        item->type = read_item_label(world, node_required(&node, "type"));
        item->count = (uint32_t)node_integer(node_member(&node, "count"), 1, UINT32_MAX, 1);
        if (!item->type) continue;

        struct node type = node_member(types, item->type->label);
        if (item->type->slot[0] || node_member(&type, "stack").json)
            check_stack(node_member(&node, "count"), item->count, item->type);
    }
}

static void read_loot_entry(const struct world *world, struct node node, struct loot_entry *entry)
{
    if (!node_object(node, NAMES("item", "gold", "count", "chance"))) return;
    struct node item = node_member(&node, "item"), gold = node_member(&node, "gold");
    struct node count = node_member(&node, "count");
    if (!item.json == !gold.json)
        node_problem(node, "must have either \"item\" or \"gold\"");
    else if (gold.json && count.json)
        node_problem(count, "cannot go with \"gold\", which is the amount itself");

    entry->type = read_item_label(world, item);
    entry->count = world_read_roll(item.json ? count : gold, 1);
    if (entry->type) check_stack(count, entry->count.max, entry->type);
    entry->chance = (uint32_t)node_scaled(node_member(&node, "chance"), 0, 1, 1, CHANCE_ONE);
}

static void read_loot_tables(struct world *world, struct node tables)
{
    struct labelled labelled = node_labels(tables, WORLD_TYPES_MAX, sizeof(struct loot_table));
    world->loot_tables = labelled.items;
    world->loot_table_count = labelled.count;
    for (uint32_t i = 0; i < labelled.count; i++) {
        struct loot_table *table = &world->loot_tables[i];
        struct node entries = node_member(&tables, table->label);
        table->entry_count = (uint32_t)node_length(entries, LOOT_ENTRIES_MAX);
        for (uint32_t j = 0; j < table->entry_count; j++)
            read_loot_entry(world, node_element(&entries, j), &table->entries[j]);
    }
}

/* Rounded up, so that a moment does not become for ever. */
static uint32_t read_loot_s(struct node node)
{
    double seconds = node_number(node, 0, DURATION_MS_MAX / 1000.0, LOOT_S);
    uint32_t whole = (uint32_t)seconds;
    return whole < seconds ? whole + 1 : whole;
}

void world_read_items(struct world *world, const struct node *root)
{
    struct node types = node_member(root, "item_types");
    read_item_types(world, &types);
    world->bag_slots =
        (uint32_t)node_integer(node_member(root, "bag_slots"), 1, BAG_SLOTS_MAX, BAG_SLOTS);
    world->bank_slots =
        (uint32_t)node_integer(node_member(root, "bank_slots"), 0, BANK_SLOTS_MAX, BANK_SLOTS);
    read_starting_items(world, node_member(root, "starting_items"), &types);
    world->starting_gold =
        (uint32_t)node_integer(node_member(root, "starting_gold"), 0, UINT32_MAX, 0);
    read_loot_tables(world, node_member(root, "loot_tables"));
    world->loot_s = read_loot_s(node_member(root, "loot_seconds"));
}
