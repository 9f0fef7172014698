#include "tests/sim/operator.h"

#include <stdio.h>

#include "tests/sim/checks/decrees.h"
#include "tests/sim/lines.h"

enum { BAN_SECONDS_DRAWN_MAX = 5 }; /* All must be back in the world at the end. */

/* One of a kind, or NULL. The ledger's order follows from the seed. */
static const struct record *draw_row(enum record_kind kind)
{
    const struct record *drawn = NULL;
    const struct row *row;
    uint32_t count = 0;
    TABLE_EACH (row, ledger_rows())
        if (row->record.kind == kind && one_in(++count)) drawn = &row->record;
    return drawn;
}

static void draw_terms(struct decree *decree)
{
    const struct world *world = sim.world;
    if (decree->type == DECREE_BAN) decree->amount = 1 + draw(BAN_SECONDS_DRAWN_MAX);
    if (decree->type == DECREE_TELEPORT)
        TEXT_COPY(decree->text, world->maps[draw(world->map_count)].label);
    if (decree->type == DECREE_RENAME)
        snprintf(decree->text, sizeof decree->text, "HERO%caa", 'a' + draw(26));
    if (decree->type == DECREE_GRANT && world->item_type_count > 0) {
        TEXT_COPY(decree->text, world->item_types[draw(world->item_type_count)].label);
        decree->amount = draw_scale(16);
    }
}

/* The last to be banned is the likeliest to be unbanned, and a password is reset to what it was. */
void operator_strike(void)
{
    static const enum decree_type types[] = {DECREE_KICK,     DECREE_BAN,    DECREE_UNBAN,
                                             DECREE_PASSWORD, DECREE_LOCATE, DECREE_TELEPORT,
                                             DECREE_TELEPORT, DECREE_GRANT,  DECREE_GRANT,
                                             DECREE_GRANT,    DECREE_RENAME, DECREE_DELETE};
    static struct decree draft;
    static char last_banned[sizeof draft.name];
    draft = (struct decree){.type = types[draw(COUNT_OF(types))]};
    const struct record *row =
        draw_row(draft.type == DECREE_PASSWORD ? RECORD_ACCOUNT : RECORD_CHARACTER);
    if (!row) return;
    if (draft.type == DECREE_PASSWORD) {
        draft.login = row->account.kind;
        TEXT_COPY(draft.name, row->account.name);
        TEXT_COPY(draft.text, row->account.password_hash);
    } else {
        TEXT_COPY(draft.name, draft.type == DECREE_UNBAN ? last_banned : row->character.name);
    }
    if (draft.type == DECREE_BAN) TEXT_COPY(last_banned, draft.name);
    draw_terms(&draft);
    decrees_give(&draft);
}

void operator_announce(void)
{
    static struct decree draft = {.type = DECREE_ANNOUNCE};
    TEXT_COPY(draft.text, lines_write(CHANNEL_SYSTEM, 0));
    decrees_give(&draft);
}
