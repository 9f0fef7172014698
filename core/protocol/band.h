/* Parties and guilds are two kinds of band. These numbers are both sent and stored. */
#pragma once

enum band_kind { BAND_PARTY = 1, BAND_GUILD = 2 };

/* A party has no officers. RANK_LEADER is never stored: a band names its leader. */
enum rank { RANK_NONE, RANK_MEMBER, RANK_OFFICER, RANK_LEADER };

enum {
    BAND_KINDS = 2,
    BAND_MEMBERS_MAX = 500, /* Disbanding deletes two rows for each, in one batch. */
};
