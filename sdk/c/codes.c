/* Names of codes, and proof that the public header repeats the protocol's numbers faithfully. */
#include <worldring/client.h>

#include "core/protocol/message.h"
#include "core/world/rules.h"

#define SAME(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #ours);
#define SAME_RESULT(name, value, text) SAME(WR_##name, value)
#define SAME_REASON(name, value, text) SAME(WR_CLOSE_##name, value)

RESULTS(SAME_RESULT)
CLOSE_REASONS(SAME_REASON)
SAME(WR_METHOD_LOGIN, METHOD_PASSWORD)
SAME(WR_METHOD_REGISTER, METHOD_REGISTER)
SAME(WR_METHOD_TICKET, METHOD_TICKET)
SAME(WR_METHOD_GUEST, METHOD_GUEST)
SAME(WR_ENTITY_PLAYER, ENTITY_PLAYER)
SAME(WR_ENTITY_CREATURE, ENTITY_CREATURE)
SAME(WR_ENTITY_ITEM, ENTITY_ITEM)
SAME(WR_TRADE_INVITED, TRADE_INVITED)
SAME(WR_TRADE_OPEN, TRADE_OPEN)
SAME(WR_TRADE_ENDED, TRADE_ENDED)
SAME(WR_PARTY, BAND_PARTY)
SAME(WR_GUILD, BAND_GUILD)
SAME(WR_RANK_NONE, RANK_NONE)
SAME(WR_RANK_MEMBER, RANK_MEMBER)
SAME(WR_RANK_OFFICER, RANK_OFFICER)
SAME(WR_RANK_LEADER, RANK_LEADER)
SAME(WR_MEMBERS_MAX, BAND_MEMBERS_MAX)
SAME(WR_TILE_UNITS, TILE_UNITS)
SAME(WR_SECRET_BYTES, SECRET_BYTES)
SAME(WR_HOST_BYTES_MAX, HOST_BYTES_MAX)
SAME(WR_LABEL_BYTES_MAX, LABEL_BYTES_MAX)
SAME(WR_NAME_BYTES_MAX, NAME_BYTES_MAX)
SAME(WR_TITLE_BYTES_MAX, TITLE_BYTES_MAX)
SAME(WR_DESCRIPTION_BYTES_MAX, DESCRIPTION_BYTES_MAX)
SAME(WR_ITEM_DATA_BYTES_MAX, ITEM_DATA_BYTES_MAX)
SAME(WR_GAME_BYTES_MAX, GAME_BYTES_MAX)
SAME(WR_FIELD_BYTES_MAX, FIELD_BYTES_MAX)
SAME(WR_TRADE_ITEMS_MAX, TRADE_ITEMS_MAX)
SAME(WR_MENU_CHOICES_MAX, MENU_CHOICES_MAX)
_Static_assert(WR_AMOUNT_MAX == AMOUNT_MAX, "WR_AMOUNT_MAX");

const char *wr_result_name(unsigned result)
{
    return result_name(result);
}

const char *wr_close_reason_name(unsigned reason)
{
    switch (reason) {
    case WR_CLOSE_LOST: return "lost";
    case WR_CLOSE_BAD_SERVER: return "bad_server";
    default: return close_reason_name(reason);
    }
}

const char *wr_error_text(int error)
{
    switch (error) {
    case WR_ERROR_STATE: return "not allowed in this state";
    case WR_ERROR_ARGUMENT: return "an argument is too long, out of range or not UTF-8";
    case WR_ERROR_BACKLOG: return "the server is not reading";
    default: return error < 0 ? "unknown error" : "no error";
    }
}

SAME(WR_CHAT_BYTES_MAX, CHAT_BYTES_MAX)
SAME(WR_CHANNEL_SAY, CHANNEL_SAY)
SAME(WR_CHANNEL_WHISPER, CHANNEL_WHISPER)
SAME(WR_CHANNEL_PARTY, CHANNEL_PARTY)
SAME(WR_CHANNEL_GUILD, CHANNEL_GUILD)
SAME(WR_CHANNEL_GLOBAL, CHANNEL_GLOBAL)
SAME(WR_CHANNEL_SYSTEM, CHANNEL_SYSTEM)

const char *wr_channel_name(unsigned channel)
{
    return channel_name(channel);
}

const char *wr_rank_name(unsigned rank)
{
    return rank_name(rank);
}
