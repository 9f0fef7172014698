/* Chat, parties and guilds. Clients learn each other's names outside the game. */
#include <stdio.h>

#include "tests/sim/behaviour.h"
#include "tests/sim/lines.h"

enum { GUILD_NAMES = 8, LINES_IN_A_ROW_MAX = 4 };

static enum wr_band_kind draw_kind(void)
{
    return one_in(2) ? WR_PARTY : WR_GUILD;
}

/* Of a character that may well be offline, or the client's own. */
static const char *draw_name(void)
{
    const struct wr_character *character =
        wr_client_character(clients[draw(sim.options->clients)].sdk);
    return character ? character->name : "Nobody";
}

static void say(struct client *client, enum channel channel)
{
    static const enum tally tallies[] = {[CHANNEL_SAY] = TALLY_lines_nearby,
                                         [CHANNEL_WHISPER] = TALLY_whispers,
                                         [CHANNEL_PARTY] = TALLY_party_lines,
                                         [CHANNEL_GUILD] = TALLY_guild_lines,
                                         [CHANNEL_GLOBAL] = TALLY_global_lines};
    const char *text = lines_write(channel, bot_id(client->bot));
    TRACE("client %u: says %s on the channel %s", client->number, text, channel_name(channel));
    client_act(client, tallies[channel],
               channel == CHANNEL_WHISPER ? wr_whisper(client->sdk, draw_name(), text)
                                          : wr_chat(client->sdk, (enum wr_channel)channel, text));
}

static enum channel channel_of(enum wr_band_kind kind)
{
    return kind == WR_PARTY ? CHANNEL_PARTY : CHANNEL_GUILD;
}

enum progress company_chat(struct client *client)
{
    for (uint32_t left = draw_scale(LINES_IN_A_ROW_MAX); left > 0; left--) {
        enum wr_band_kind kind = draw_kind();
        bool to_band = wr_client_band(client->sdk, kind) && one_in(2);
        say(client, to_band ? channel_of(kind) : (enum channel)draw(CHANNEL_SYSTEM));
    }
    return DONE;
}

enum progress company_found(struct client *client)
{
    enum wr_band_kind kind = one_in(4) ? WR_PARTY : WR_GUILD;
    if (wr_client_band(client->sdk, kind) && !one_in(10)) return CANNOT;
    char name[16] = "";
    if (kind == WR_GUILD) snprintf(name, sizeof name, "Order%c", 'a' + draw(GUILD_NAMES));
    ACT(client, foundings, wr_band_found, kind, name);
    return DONE;
}

/* NULL unless it is in one, and mostly only if it has at least that rank. */
static const struct wr_band *band_with_rank(const struct client *client, enum wr_band_kind kind,
                                            enum wr_rank rank)
{
    const struct wr_band *band = wr_client_band(client->sdk, kind);
    for (size_t i = 0; band && i < band->member_count; i++)
        if (band->members[i].id == bot_id(client->bot) && band->members[i].rank >= rank)
            return band;
    return one_in(8) ? band : NULL;
}

enum progress company_invite(struct client *client)
{
    enum wr_band_kind kind = draw_kind();
    bool founds = kind == WR_PARTY && !wr_client_band(client->sdk, kind) && one_in(4);
    if (!founds && !band_with_rank(client, kind, WR_RANK_OFFICER)) return CANNOT;
    ACT(client, invitations, wr_band_invite, kind, draw_name());
    return DONE;
}

enum progress company_answer(struct client *client)
{
    enum wr_band_kind kind = client->invited_to[0] ? WR_PARTY : WR_GUILD;
    uint64_t band = client->invited_to[kind - WR_PARTY];
    if (!band) return CANNOT;
    client->invited_to[kind - WR_PARTY] = 0;
    if (one_in(6))
        ACT(client, declines, wr_band_decline, kind, band);
    else
        ACT(client, acceptances, wr_band_accept, kind, band);
    return DONE;
}

enum progress company_leave(struct client *client)
{
    enum wr_band_kind kind = draw_kind();
    if (!wr_client_band(client->sdk, kind)) return CANNOT;
    if (one_in(3))
        ACT(client, disbandings, wr_band_disband, kind);
    else
        ACT(client, leavings, wr_band_leave, kind);
    return DONE;
}

/* After a kick it goes on talking to the band, which the kicked must not hear. */
enum progress company_rule(struct client *client)
{
    if (client->steps > 0) {
        say(client, (enum channel)client->target);
        return one_in(3) ? DONE : GOES_ON;
    }
    enum wr_band_kind kind = draw_kind();
    const struct wr_band *band = band_with_rank(client, kind, WR_RANK_OFFICER);
    if (!band || band->member_count < 2) return CANNOT;
    uint64_t member = band->members[draw(band->member_count)].id;
    if (one_in(2)) {
        enum wr_rank rank = (enum wr_rank)(WR_RANK_MEMBER + draw(WR_RANK_LEADER));
        ACT(client, rankings, wr_band_rank, kind, member, rank);
        return DONE;
    }
    ACT(client, kicks, wr_band_kick, kind, member);
    client->target = channel_of(kind);
    return GOES_ON;
}

static bool leads_to_dungeon(const struct wr_portal *portal)
{
    const struct group *group = world_map(sim.world, portal->map)->group;
    return group->kind == MAP_PRIVATE && !group->keep;
}

/* Members of a party head for the same dungeon. */
enum progress company_delve(struct client *client)
{
    size_t count;
    const struct wr_portal *portals = wr_client_portals(client->sdk, &count);
    if (!wr_client_band(client->sdk, WR_PARTY)) return CANNOT;
    for (size_t i = 0; i < count; i++)
        if (leads_to_dungeon(&portals[i])) return travel_through(client, &portals[i]);
    return CANNOT;
}
