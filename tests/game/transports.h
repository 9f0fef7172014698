/* For the tests of what carries the protocol. */
#pragma once

#include <stdio.h>

#include "tests/game/scene.h"

#define BYTES(literal) literal, sizeof(literal) - 1
#define HELLO "\x09\x01WRNG\x01\x00\x01\x00"
#define PING "\x05\x02\x07\0\0\0"
#define KIND_EACH(kind) for (enum tunnel_kind kind = TUNNEL_TCP; (kind) < TUNNEL_KINDS; (kind)++)

static inline struct rig *rig_with_tls(void)
{
    struct rig *rig = rig_new(SCENE);
    rig_certify(rig);
    return rig;
}

static inline struct rig *started(struct rig *rig)
{
    rig_start(rig);
    return rig;
}

static inline struct bot *bot_over(struct rig *rig, enum tunnel_kind kind)
{
    char name[] = {'V', 'i', (char)('a' + rig->bots.count % 26), '\0'};
    struct bot *bot = bot_new(rig, name);
    bot->transport = kind;
    return bot;
}

static inline struct bot *join_over(struct rig *rig, enum tunnel_kind kind)
{
    struct bot *bot = bot_over(rig, kind);
    bot_play(bot);
    return bot;
}

static inline struct bot *greet_over(struct rig *rig, enum tunnel_kind kind)
{
    struct bot *bot = bot_over(rig, kind);
    bot_connect(bot);
    rig_run(rig, 100);
    return bot;
}

/* Returns all that the server answers, good until the next call. */
static inline const char *answer_to(struct rig *rig, uint64_t address, const void *bytes,
                                    size_t size)
{
    static char text[1024];
    struct wire *wire = network_connect(&rig->network, 0, address);
    buffer_append(&wire->to_server, bytes, size);
    rig_run(rig, 200);
    buffer_append(&wire->to_client, "", 1);
    snprintf(text, sizeof text, "%s%s", wire->to_client.bytes, wire->ended ? "<end>" : "");
    wire_hang_up(wire);
    return text;
}

static inline void assert_has(const char *text, const char *part)
{
    if (!strstr(text, part)) fail_msg("no '%s' in '%s'", part, text);
}

#define ASSERT_ANSWERS(rig, request, part) assert_has(answer_to(rig, 1, BYTES(request)), part)
