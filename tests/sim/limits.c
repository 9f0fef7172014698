#include "tests/sim/limits.h"

#include "tests/sim/sim.h"

#define SHRINK(setting, chance, low, high) shrink(#setting, &rig->setting, chance, low, high)

static void shrink(const char *name, uint32_t *setting, uint32_t chance, uint32_t low,
                   uint32_t high)
{
    if (!one_in(chance)) return;
    *setting = low + draw(high - low + 1);
    TRACE("%s = %u", name, *setting);
}

static void choose_times(struct rig *rig)
{
    static const uint32_t rates_hz[] = {20, 20, 20, 20, 30, 10, 4};
    rig->game.tick_hz = rates_hz[draw(COUNT_OF(rates_hz))];
    rig->net.send_hz = one_in(4) ? rig->game.tick_hz / 2 : 0;
    TRACE("tick_hz = %u, send_hz = %u", rig->game.tick_hz, rig->net.send_hz);
    SHRINK(game.evict_s, 1, 1, 3);
    SHRINK(game.autosave_s, 2, 1, 4);
    SHRINK(game.resume_s, 3, 0, 3);
    SHRINK(net.login_timeout_s, 3, 2, 5);
    SHRINK(net.idle_timeout_s, 3, 2, 6);
    SHRINK(net.slow_reader_s, 3, 1, 3);
}

static void choose_game(struct rig *rig, uint32_t clients)
{
    rig->game.lazy_load = !one_in(5);
    TRACE("game.lazy_load = %d", rig->game.lazy_load);
    SHRINK(game.view_radius, 2, 0, 2);
    SHRINK(game.load_radius, 2, 0, 2);
    SHRINK(game.warmup_radius, 4, 0, 0);
    SHRINK(game.players, 4, clients / 2 + 1, clients);
    SHRINK(game.login_queue, 2, 0, 3);
    SHRINK(game.overload_percent, 6, 0, 50);
    SHRINK(game.characters_per_account, 3, 1, 2);
    SHRINK(game.account_failures_per_minute, 4, 1, 3);
    SHRINK(game.address_failures_per_minute, 4, 2, 10);
    SHRINK(game.hashes_per_core, 3, 1, 2);
    SHRINK(game.instances_per_core, 3, 1, 5);
    SHRINK(game.loads_per_core, 2, 1, 8);
    SHRINK(game.sector_items, 4, 1, 12);
    SHRINK(game.sector_entities, 4, 2, 12);
    SHRINK(game.instance_entities, 5, clients / 2 + 1, 2 * clients);
    SHRINK(game.instance_creatures, 4, 1, 12);
    SHRINK(game.deals_per_core, 4, 1, 6);
    SHRINK(game.path_nodes, 4, 64, 2000);
    SHRINK(game.path_nodes_per_tick, 2, 64, 2000);
    SHRINK(game.script_instructions, 2, 20000, 30000);
    SHRINK(game.script_tick_instructions, 2, 1000, 2000);
}

static void choose_groups(struct rig *rig)
{
    SHRINK(game.lines_per_minute, 2, 200, 600);
    SHRINK(game.global_lines_per_minute, 2, 0, 120);
    SHRINK(game.party_members, 3, 2, 3);
    SHRINK(game.guild_members, 4, 2, 5);
}

static void choose_net(struct rig *rig, uint32_t clients)
{
    SHRINK(net.connections, 5, clients / 2 + 1, clients);
    SHRINK(net.connections_per_address, 5, 1, 3);
    SHRINK(net.pending_logins_per_core, 5, 1, 4);
    SHRINK(net.request_bytes, 4, REQUEST_BYTES_MIN, REQUEST_BYTES_MIN);
    SHRINK(sockets_max, 6, clients, 2 * clients);
    SHRINK(net.messages_per_s, 6, 20, 40);
    SHRINK(net.message_burst, 6, 10, 40);
    SHRINK(net.budget_bytes, 3, 100, 1200);
    SHRINK(net.lag_bytes, 1, 256, 2048);
    SHRINK(net.send_queue_bytes, 2, rig->net.lag_bytes + 1, 2 * rig->net.lag_bytes);
}

void limits_choose(struct rig *rig, struct world *world)
{
    uint32_t clients = (uint32_t)sim.options->clients;
    rig->ring_capacity = 1U << draw(6);
    TRACE("ring_capacity = %u", rig->ring_capacity);
    TEXT_COPY(rig->net.ticket_key, TICKET_KEY);
    choose_times(rig);
    choose_game(rig, clients);
    choose_groups(rig);
    choose_net(rig, clients);
    if (!sim.playground->built_in) return;
    world->loot_s = draw(6);
    if (one_in(3)) world->bag_slots = world->starting_item_count + 1;
    if (one_in(3)) world->bank_slots = 2;
}
