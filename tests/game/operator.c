#include "tests/game/operator.h"

static struct decree decrees[64];
static uint32_t given;
static char last_farewell[WR_TITLE_BYTES_MAX + 1];

static void answered(struct decree *decree)
{
    assert_false(operator_has_answer(decree));
    decree->answered = NULL;
}

bool operator_has_answer(const struct decree *decree)
{
    return !decree->answered;
}

struct decree *operator_give(struct rig *rig, const struct terms *terms)
{
    struct decree *decree = &decrees[++given % COUNT_OF(decrees)];
    *decree = (struct decree){.type = terms->type,
                              .login = terms->login,
                              .amount = terms->amount,
                              .has_tile = terms->tile != NULL,
                              .answered = answered};
    if (terms->tile) decree->tile = *terms->tile;
    TEXT_COPY(decree->name, terms->name);
    TEXT_COPY(decree->text, terms->text ? terms->text : "");
    rig_decree(rig, given % rig->shard_count, decree);
    return decree;
}

struct decree *operator_await(struct rig *rig, struct decree *decree)
{
    RIG_UNTIL(rig, operator_has_answer(decree));
    return decree;
}

const struct decree *operator_last(void)
{
    return &decrees[given % COUNT_OF(decrees)];
}

static void note_farewell(struct bot *bot, const struct wr_event *event)
{
    (void)bot;
    if (event->type == WR_EVENT_CLOSED) TEXT_COPY(last_farewell, event->closed.detail);
}

void keep_farewell(struct bot *bot)
{
    bot->observe = note_farewell;
}

const char *farewell(void)
{
    return last_farewell;
}
