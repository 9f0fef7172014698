#include "tests/game/talk.h"

#include <stdio.h>

enum { TALKERS_MAX = 16, NOTES_BYTES = 1 << 17, NUMBERS_MAX = 4096, SETTLE_MS = 200 };

struct talker {
    char notes[NOTES_BYTES];
    size_t size;
    uint32_t counted;
    uint16_t sequences[NUMBERS_MAX];
    bool refused[NUMBERS_MAX], answered[NUMBERS_MAX];
};

static struct talker *talkers[TALKERS_MAX];
static uint32_t talker_count;

static void observe(struct bot *bot, const struct wr_event *event)
{
    struct talker *talker = bot->context;
    if (event->type == WR_EVENT_CHAT) {
        assert_true(talker->size < NOTES_BYTES - 1024);
        talker->size += (size_t)sprintf(talker->notes + talker->size, "%s %s: %s; ",
                                        wr_channel_name(event->chat.channel), event->chat.name,
                                        event->chat.text);
    }
    for (uint32_t i = 0; event->type == WR_EVENT_OUTCOME && i < talker->counted; i++) {
        if (talker->answered[i] || talker->sequences[i] != event->sequence) continue;
        talker->answered[i] = true;
        talker->refused[i] = event->result != WR_OK;
    }
}

void talk_freely(struct rig *rig)
{
    rig->game.lines_per_minute = rig->game.global_lines_per_minute = 60000;
    rig->game.line_burst = 1000;
    rig->net.messages_per_s = rig->net.message_burst = 10000;
}

void talk_listen(struct bot *bot)
{
    assert_true(talker_count < TALKERS_MAX);
    bot->context = talkers[talker_count++] = NEW(struct talker);
    bot->observe = observe;
}

struct bot *talk_join(struct rig *rig, const char *name)
{
    struct bot *bot = bot_new(rig, name);
    talk_listen(bot);
    bot_play(bot);
    return bot;
}

void talk_forget(void)
{
    while (talker_count > 0) free(talkers[--talker_count]);
}

unsigned talk_say(struct bot *bot, enum wr_channel channel, const char *line)
{
    return bot_ask(bot, wr_chat(bot->client, channel, line), WR_EVENT_OUTCOME);
}

unsigned talk_whisper(struct bot *bot, const char *name, const char *line)
{
    return bot_ask(bot, wr_whisper(bot->client, name, line), WR_EVENT_OUTCOME);
}

const char *talk_heard(struct bot *bot)
{
    struct talker *talker = bot->context;
    rig_run(bot->rig, SETTLE_MS);
    talker->notes[talker->size] = '\0';
    talker->size = 0;
    return talker->notes;
}

void talk_count(struct bot *bot, enum wr_channel channel)
{
    struct talker *talker = bot->context;
    char line[16];
    snprintf(line, sizeof line, "%u", talker->counted + 1);
    int sequence = wr_chat(bot->client, channel, line);
    if (sequence < 0) return;
    assert_true(talker->counted < NUMBERS_MAX);
    talker->sequences[talker->counted++] = (uint16_t)sequence;
}

void talk_assert_counted(const struct bot *hearer, const struct bot *speaker, uint32_t at_least)
{
    const struct talker *said = speaker->context;
    const char *at = ((const struct talker *)hearer->context)->notes;
    char mark[WR_NAME_BYTES_MAX + sizeof " : "];
    size_t mark_size = (size_t)snprintf(mark, sizeof mark, " %s: ", speaker->name);
    uint32_t accepted = 0;
    for (uint32_t i = 0; i < said->counted; i++) {
        if (!said->answered[i] || said->refused[i]) continue;
        at = strstr(at, mark);
        if (!at) {
            fail_msg("%s did not hear %s's %u", hearer->name, speaker->name, i + 1);
            return;
        }
        at += mark_size;
        assert_int_equal(strtoul(at, NULL, 10), i + 1);
        accepted++;
    }
    assert_null(strstr(at, mark));
    assert_true(accepted >= at_least);
}
