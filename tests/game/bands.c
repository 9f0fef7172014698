#include "tests/game/bands.h"

#include <stdio.h>

enum { SPREAD_MS = 200, LISTED_MAX = 16 };

unsigned band_outcome(struct bot *bot, int made)
{
    unsigned result = bot_ask(bot, made, WR_EVENT_OUTCOME);
    rig_run(bot->rig, SPREAD_MS);
    return result;
}

void band_recruit(struct bot *inviter, enum wr_band_kind kind, struct bot *guest)
{
    assert_int_equal(band_outcome(inviter, wr_band_invite(inviter->client, kind, guest->name)),
                     WR_OK);
    assert_int_equal(
        band_outcome(guest, wr_band_accept(guest->client, kind, band_of(inviter, kind))), WR_OK);
}

uint64_t band_of(const struct bot *bot, enum wr_band_kind kind)
{
    const struct wr_band *band = wr_client_band(bot->client, kind);
    return band ? band->id : 0;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct wr_member *)a)->name, ((const struct wr_member *)b)->name);
}

const char *band_roster(const struct bot *bot, enum wr_band_kind kind)
{
    static char text[LISTED_MAX * (WR_NAME_BYTES_MAX + sizeof ":3- ")];
    const struct wr_band *band = wr_client_band(bot->client, kind);
    if (!band) return "";
    struct wr_member members[LISTED_MAX];
    assert_in_range(band->member_count, 1, LISTED_MAX);
    memcpy(members, band->members, band->member_count * sizeof *members);
    qsort(members, band->member_count, sizeof *members, compare_names);
    char *at = text;
    for (size_t i = 0; i < band->member_count; i++)
        at +=
            sprintf(at, "%s:%u%s ", members[i].name, members[i].rank, members[i].online ? "" : "-");
    return text;
}
