#include "app/client_talk.h"

#include <strings.h>

#include "app/client_describe.h"
#include "app/client_parse.h"
#include "core/base/check.h"

static bool act(struct shell *shell, int status)
{
    return shell_ask(shell, status, WR_EVENT_OUTCOME, SHELL_ANSWER_MS);
}

static bool spoken(struct shell *shell, int status)
{
    if (status != WR_ERROR_ARGUMENT) return act(shell, status);
    return shell_fail(
        shell, "a line is 1 to %d bytes of UTF-8 and a name up to %d, with no control character",
        WR_CHAT_BYTES_MAX, WR_NAME_BYTES_MAX);
}

static bool run_say(struct shell *shell, const char **words)
{
    return spoken(shell, wr_chat(shell->client, WR_CHANNEL_SAY, words[0]));
}

static bool run_whisper(struct shell *shell, const char **words)
{
    return spoken(shell, wr_whisper(shell->client, words[0], words[1]));
}

static bool run_chat(struct shell *shell, const char **words)
{
    for (enum wr_channel channel = WR_CHANNEL_PARTY; channel <= WR_CHANNEL_GLOBAL; channel++)
        if (strcasecmp(words[0], wr_channel_name(channel)) == 0)
            return spoken(shell, wr_chat(shell->client, channel, words[1]));
    return shell_fail(shell, "a channel is party, guild or global");
}

/* One command to a party or a guild. */
struct order {
    enum wr_band_kind kind;
    const char *name;
};

static bool is_invited(const struct shell *shell, const void *argument)
{
    return shell->invitations[((const struct order *)argument)->kind == WR_GUILD] != 0;
}

static bool answer(struct shell *shell, struct order order,
                   int (*request)(struct wr_client *client, enum wr_band_kind kind, uint64_t band))
{
    shell_wait(shell, is_invited, &order, SHELL_SETTLE_MS);
    uint64_t *invitation = &shell->invitations[order.kind == WR_GUILD], band = *invitation;
    *invitation = 0;
    return act(shell, request(shell->client, order.kind, band));
}

/* 0 if there is none. */
static uint64_t member_named(const struct shell *shell, const struct order *order)
{
    const struct wr_band *band = wr_client_band(shell->client, order->kind);
    for (size_t i = 0; band && i < band->member_count; i++)
        if (strcasecmp(band->members[i].name, order->name) == 0) return band->members[i].id;
    return 0;
}

static bool has_member(const struct shell *shell, const void *order)
{
    return member_named(shell, order) != 0;
}

/* The server judges an id, and refuses the 0 of a name that is no member's. */
static uint64_t find_member(struct shell *shell, struct order order)
{
    uint64_t id = member_named(shell, &order);
    if (id || parse_unsigned(order.name, UINT64_MAX, &id)) return id;
    shell_wait(shell, has_member, &order, SHELL_SETTLE_MS);
    return member_named(shell, &order);
}

static bool has_band(const struct shell *shell, const void *order)
{
    return wr_client_band(shell->client, ((const struct order *)order)->kind) != NULL;
}

static bool list(struct shell *shell, struct order order)
{
    shell_wait(shell, has_band, &order, SHELL_SETTLE_MS);
    const struct wr_band *band = wr_client_band(shell->client, order.kind);
    print_line(&shell->printer, "band",
               describe_band(band ? band : &(struct wr_band){.kind = (uint8_t)order.kind}));
    return true;
}

static bool run_band(struct shell *shell, enum wr_band_kind kind, const char **words)
{
    static const char *const raises[] = {
        [WR_RANK_MEMBER] = "demote", [WR_RANK_OFFICER] = "promote", [WR_RANK_LEADER] = "leader"};
    struct wr_client *client = shell->client;
    struct order order = {kind, words[1]};
    const char *verb = words[0];
    if (!*verb) return list(shell, order);

    if (*order.name) {
        if (strcasecmp(verb, "found") == 0)
            return act(shell, wr_band_found(client, kind, order.name));
        if (strcasecmp(verb, "invite") == 0)
            return act(shell, wr_band_invite(client, kind, order.name));
        if (strcasecmp(verb, "kick") == 0)
            return act(shell, wr_band_kick(client, kind, find_member(shell, order)));
        for (enum wr_rank rank = WR_RANK_MEMBER; rank <= WR_RANK_LEADER; rank++)
            if (strcasecmp(verb, raises[rank]) == 0)
                return act(shell, wr_band_rank(client, kind, find_member(shell, order), rank));
    } else {
        if (strcasecmp(verb, "accept") == 0) return answer(shell, order, wr_band_accept);
        if (strcasecmp(verb, "decline") == 0) return answer(shell, order, wr_band_decline);
        if (strcasecmp(verb, "leave") == 0) return act(shell, wr_band_leave(client, kind));
        if (strcasecmp(verb, "disband") == 0) return act(shell, wr_band_disband(client, kind));
    }
    return shell_fail(shell, "%s takes accept, decline, leave or disband; or %s and a name",
                      kind == WR_PARTY ? "party" : "guild",
                      kind == WR_PARTY ? "invite, kick or leader"
                                       : "found, invite, kick, promote, demote or leader");
}

static bool run_party(struct shell *shell, const char **words)
{
    return run_band(shell, WR_PARTY, words);
}

static bool run_guild(struct shell *shell, const char **words)
{
    return run_band(shell, WR_GUILD, words);
}

static const struct client_command commands[] = {
    {"say", "TEXT", WR_STATE_WORLD, 1, 1, run_say, NULL, "Speak to those nearby"},
    {"whisper", "NAME TEXT", WR_STATE_WORLD, 2, 2, run_whisper, NULL, "Speak to one character"},
    {"chat", "CHANNEL TEXT", WR_STATE_WORLD, 2, 2, run_chat, NULL,
     "Speak on party, guild or global"},
    {"party", "[VERB [NAME]]", WR_STATE_WORLD, 0, 2, run_party, NULL,
     "List, or invite, accept, decline, leave, kick, leader, disband"},
    {"guild", "[VERB [NAME]]", WR_STATE_WORLD, 0, 2, run_guild, NULL,
     "The same, and found, promote, demote"},
};

const struct client_command *talk_command_at(size_t index)
{
    return index < COUNT_OF(commands) ? &commands[index] : NULL;
}
