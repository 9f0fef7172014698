#include "app/client_actions.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "app/client_describe.h"
#include "app/client_find.h"
#include "app/client_parse.h"
#include "app/client_talk.h"
#include "core/base/check.h"

static const struct item_search in_bag = {.in = "bag"};

static bool act(struct shell *shell, int status)
{
    return shell_ask(shell, status, WR_EVENT_OUTCOME, SHELL_ANSWER_MS);
}

static bool list_items(struct shell *shell, bool banked, const char *command)
{
    size_t count, listed = 0;
    const struct wr_item *items = wr_client_items(shell->client, &count);
    for (size_t i = 0; i < count; i++) {
        if ((strcmp(items[i].container, "bank") == 0) != banked) continue;
        print_line(&shell->printer, "item", describe_item(&items[i]));
        listed++;
    }
    print_count(&shell->printer, command, listed);
    return true;
}

static bool list_bag(struct shell *shell)
{
    return list_items(shell, false, "bag");
}

static bool list_banked(struct shell *shell)
{
    return list_items(shell, true, "banked");
}

static bool sees_id(const struct shell *shell, const void *id)
{
    return wr_view_find(shell->client, *(const uint64_t *)id) != NULL;
}

static bool misses_id(const struct shell *shell, const void *id)
{
    return !sees_id(shell, id);
}

static bool act_on_ground(struct shell *shell, int status, uint64_t id, shell_condition *shown)
{
    if (!act(shell, status)) return false;
    if (shell->result == WR_OK) shell_wait(shell, shown, &id, SHELL_SETTLE_MS);
    return true;
}

static bool run_drop(struct shell *shell, const char **words)
{
    uint64_t id;
    return find_item(shell, words[0], in_bag, &id) &&
           act_on_ground(shell, wr_drop(shell->client, id), id, sees_id);
}

static bool run_pickup(struct shell *shell, const char **words)
{
    uint64_t id;
    return find_on_ground(shell, words[0], &id) &&
           act_on_ground(shell, wr_pick_up(shell->client, id), id, misses_id);
}

static bool find_any_target(struct shell *shell, const char *word, uint64_t *id)
{
    *id = 0;
    return !*word || find_living(shell, word, id);
}

static bool run_use(struct shell *shell, const char **words)
{
    uint64_t item, target;
    return find_item(shell, words[0], in_bag, &item) && find_any_target(shell, words[1], &target) &&
           act(shell, wr_use(shell->client, item, target));
}

static bool run_move(struct shell *shell, const char **words)
{
    uint64_t id;
    return find_item(shell, words[0], (struct item_search){.outside = words[1]}, &id) &&
           act(shell, wr_move_item(shell->client, id, words[1]));
}

static bool run_split(struct shell *shell, const char **words)
{
    uint64_t id, count;
    if (!parse_unsigned(words[1], UINT32_MAX, &count))
        return shell_fail(shell, "a count is a number from 0 to %" PRIu32, UINT32_MAX);
    return find_item(shell, words[0], (struct item_search){0}, &id) &&
           act(shell, wr_split(shell->client, id, (uint32_t)count));
}

static bool run_merge(struct shell *shell, const char **words)
{
    uint64_t id, into;
    if (!find_item(shell, words[1], (struct item_search){0}, &into)) return false;
    const struct wr_item *stack = wr_client_item(shell->client, into);
    struct item_search beside = {
        .in = stack ? stack->container : "bag", .taken = &into, .taken_count = 1};
    return find_item(shell, words[0], beside, &id) && act(shell, wr_merge(shell->client, id, into));
}

static bool read_gold(const struct shell *shell, const char *word, uint64_t *gold)
{
    return parse_unsigned(word, WR_AMOUNT_MAX, gold) ||
           shell_fail(shell, "gold is a number from 0 to %" PRIu64, WR_AMOUNT_MAX);
}

static bool run_deposit(struct shell *shell, const char **words)
{
    uint64_t gold;
    return read_gold(shell, words[0], &gold) &&
           act(shell, wr_move_gold(shell->client, gold, "bank"));
}

static bool run_withdraw(struct shell *shell, const char **words)
{
    uint64_t gold;
    return read_gold(shell, words[0], &gold) &&
           act(shell, wr_move_gold(shell->client, gold, "bag"));
}

static bool run_cast(struct shell *shell, const char **words)
{
    uint64_t target;
    return find_any_target(shell, words[1], &target) &&
           act(shell, wr_cast(shell->client, target, words[0]));
}

static bool has_travelled(const struct shell *shell, const void *transitions)
{
    return shell->transitions != *(const unsigned *)transitions && shell->in_view;
}

static bool revive(struct shell *shell)
{
    unsigned transitions = shell->transitions;
    return act(shell, wr_revive(shell->client)) &&
           (shell->result != WR_OK || shell_expect(shell, has_travelled, &transitions));
}

static bool run_interact(struct shell *shell, const char **words)
{
    uint64_t target;
    return find_living(shell, words[0], &target) && act(shell, wr_interact(shell->client, target));
}

static bool has_menu(const struct shell *shell, const void *unused)
{
    (void)unused;
    return wr_client_menu(shell->client) != NULL;
}

static const struct wr_menu *await_menu(struct shell *shell)
{
    if (!shell_wait(shell, has_menu, NULL, SHELL_SETTLE_MS)) shell_fail(shell, "no menu is open");
    return wr_client_menu(shell->client);
}

static bool run_choose(struct shell *shell, const char **words)
{
    const struct wr_menu *menu = await_menu(shell);
    if (!menu) return false;
    uint64_t choice = 0;
    if (!parse_unsigned(words[0], UINT8_MAX, &choice))
        for (choice = 0; choice < menu->choice_count; choice++)
            if (strncasecmp(menu->choices[choice], words[0], strlen(words[0])) == 0) break;
    if (choice >= menu->choice_count)
        return shell_fail(shell, "the menu has no choice '%s'; numbers count from 0", words[0]);
    return act(shell, wr_choose(shell->client, menu->id, (uint8_t)choice));
}

static bool dismiss(struct shell *shell)
{
    const struct wr_menu *menu = await_menu(shell);
    return menu && act(shell, wr_choose(shell->client, menu->id, WR_CHOICE_CLOSE));
}

static bool run_trade(struct shell *shell, const char **words)
{
    uint64_t target;
    return find_living(shell, words[0], &target) &&
           act(shell, wr_trade_open(shell->client, target));
}

static bool run_offer(struct shell *shell, const char **words)
{
    uint64_t gold, items[WR_TRADE_ITEMS_MAX];
    if (!read_gold(shell, words[0], &gold)) return false;
    struct item_search search = {.in = "bag", .taken = items};
    for (const char **word = words + 1; **word; word++, search.taken_count++) {
        if (search.taken_count == WR_TRADE_ITEMS_MAX)
            return shell_fail(shell, "an offer has at most %d items", WR_TRADE_ITEMS_MAX);
        if (!find_item(shell, *word, search, &items[search.taken_count])) return false;
    }
    return act(shell, wr_trade_offer(shell->client, gold, items, search.taken_count));
}

static bool run_accept(struct shell *shell, const char **words)
{
    const struct wr_trade *trade = wr_client_trade(shell->client);
    uint64_t revision = trade ? trade->revision : 0;
    if (*words[0] && !parse_unsigned(words[0], UINT32_MAX, &revision))
        return shell_fail(shell, "a revision is a number from 0 to %" PRIu32, UINT32_MAX);
    return act(shell, wr_trade_accept(shell->client, (uint32_t)revision));
}

static bool cancel(struct shell *shell)
{
    return act(shell, wr_trade_cancel(shell->client));
}

static bool run_game(struct shell *shell, const char **words)
{
    const char *data = words[1];
    if (strncmp(data, "0x", 2) != 0)
        return act(shell, wr_game(shell->client, words[0], data, strlen(data)));
    uint8_t bytes[PARSE_LINE_BYTES_MAX / 2];
    size_t size = strlen(data + 2) / 2;
    if (!parse_hex(data + 2, bytes, size))
        return shell_fail(shell, "data that starts with 0x is pairs of hex digits");
    return act(shell, wr_game(shell->client, words[0], bytes, size));
}

static bool run_reset(struct shell *shell, const char **words)
{
    return act(shell, wr_reset_map(shell->client, words[0]));
}

static const struct client_command commands[] = {
    {"bag", "", WR_STATE_WORLD, 0, 0, NULL, list_bag, "List what you carry and wear"},
    {"banked", "", WR_STATE_WORLD, 0, 0, NULL, list_banked, "List what is in your bank"},
    {"drop", "ITEM", WR_STATE_WORLD, 1, 1, run_drop, NULL, "Put an item on the ground"},
    {"pickup", "ITEM", WR_STATE_WORLD, 1, 1, run_pickup, NULL, "Pick up the nearest such item"},
    {"use", "ITEM [TARGET]", WR_STATE_WORLD, 1, 2, run_use, NULL, "Use an item in the bag"},
    {"move", "ITEM CONTAINER", WR_STATE_WORLD, 2, 2, run_move, NULL,
     "Move an item to bag, equipment or bank"},
    {"split", "ITEM COUNT", WR_STATE_WORLD, 2, 2, run_split, NULL, "Make a new stack"},
    {"merge", "ITEM INTO", WR_STATE_WORLD, 2, 2, run_merge, NULL, "Add one stack to another"},
    {"deposit", "GOLD", WR_STATE_WORLD, 1, 1, run_deposit, NULL, "Move gold to the open bank"},
    {"withdraw", "GOLD", WR_STATE_WORLD, 1, 1, run_withdraw, NULL, "Take gold from the open bank"},
    {"cast", "SPELL [TARGET]", WR_STATE_WORLD, 1, 2, run_cast, NULL, "Begin a spell"},
    {"revive", "", WR_STATE_WORLD, 0, 0, NULL, revive, "Come back from the dead"},
    {"interact", "TARGET", WR_STATE_WORLD, 1, 1, run_interact, NULL,
     "Talk to a creature, or work it"},
    {"choose", "NUMBER|TEXT", WR_STATE_WORLD, 1, 1, run_choose, NULL, "Answer the open menu"},
    {"dismiss", "", WR_STATE_WORLD, 0, 0, NULL, dismiss, "Close the open menu"},
    {"trade", "TARGET", WR_STATE_WORLD, 1, 1, run_trade, NULL,
     "Invite a player, or take up an invitation"},
    {"offer", "GOLD [ITEM]...", WR_STATE_WORLD, 1, CLIENT_ARGUMENTS_MAX, run_offer, NULL,
     "Replace your offer"},
    {"accept", "[REVISION]", WR_STATE_WORLD, 0, 1, run_accept, NULL, "Accept both offers"},
    {"cancel", "", WR_STATE_WORLD, 0, 0, NULL, cancel, "End the trade"},
    {"game", "KIND [DATA]", WR_STATE_WORLD, 1, 2, run_game, NULL,
     "Send one of the game's own messages"},
    {"reset", "MAP", WR_STATE_WORLD, 1, 1, run_reset, NULL, "End your copy of a private map"},
};

const struct client_command *actions_command_at(size_t index)
{
    return index < COUNT_OF(commands) ? &commands[index]
                                      : talk_command_at(index - COUNT_OF(commands));
}
