#include "tests/crash/bots/troupe.h"

#include <poll.h>

#include "perf/bench/host.h"
#include "perf/bench/say.h"
#include "perf/bench/units.h"
#include "tests/crash/bots/bot.h"

#define PATIENCE_US (120 * SECOND)

enum { PAUSE_MS = 1, FINDINGS_SHOWN_MAX = 20 };

static void show_finding(void *context, const char *finding)
{
    const struct ledger *ledger = context;
    uint64_t count = ledger->lost + ledger->duplicated;
    if (count <= FINDINGS_SHOWN_MAX) say("%s", finding);
    if (count == FINDINGS_SHOWN_MAX + 1) say("further findings are only counted");
}

struct troupe *troupe_new(uint64_t seed)
{
    struct troupe *troupe = NEW(struct troupe);
    troupe->random.state = seed;
    troupe->ledger.complain = show_finding;
    troupe->ledger.context = &troupe->ledger;
    for (struct bot *bot = troupe->bots; bot < troupe->bots + TROUPE_BOTS; bot++) {
        bot->troupe = troupe;
        bot->client = wr_client_new(&(struct wr_options){.on_event = bot_see, .context = bot});
    }
    return troupe;
}

void troupe_free(struct troupe *troupe)
{
    for (struct bot *bot = troupe->bots; bot < troupe->bots + TROUPE_BOTS; bot++) {
        wr_socket_close(bot->socket);
        wr_client_free(bot->client);
    }
    ledger_free(&troupe->ledger);
    free(troupe->seen.items);
    free(troupe);
}

bool troupe_connect(struct troupe *troupe, const char *address)
{
    troupe->mode = TROUPE_SURVEYING;
    troupe->seen.count = 0;
    for (struct bot *bot = troupe->bots; bot < troupe->bots + TROUPE_BOTS; bot++) {
        char error[TROUBLE_BYTES];
        bot->stop = STOP_LOGIN;
        if (!bot_log_in(bot, address, error)) return FAIL("%s", error);
    }
    return true;
}

static bool has_output(const struct bot *bot)
{
    size_t size;
    wr_client_output(bot->client, &size);
    return size > 0;
}

static void serve(struct bot *bot)
{
    if (!bot->socket || wr_socket_pump(bot->socket, 0)) return;
    wr_socket_close(bot->socket);
    bot->socket = NULL;
}

/* They act last, so that whoever pumps finds their newest moves sent and unanswered. */
void troupe_pump(struct troupe *troupe)
{
    struct pollfd waiters[TROUPE_BOTS];
    for (size_t i = 0; i < TROUPE_BOTS; i++) {
        const struct wr_socket *socket = troupe->bots[i].socket;
        waiters[i] = (struct pollfd){socket ? wr_socket_descriptor(socket) : -1, POLLIN, 0};
    }
    poll(waiters, TROUPE_BOTS, PAUSE_MS);
    for (size_t i = 0; i < TROUPE_BOTS; i++)
        if (waiters[i].revents) serve(&troupe->bots[i]);

    for (struct bot *bot = troupe->bots; bot < troupe->bots + TROUPE_BOTS; bot++) {
        if (troupe->login) roam_step(bot);
        if (troupe->mode == TROUPE_PLAYING) errands_step(bot);
        if (troupe->mode == TROUPE_SURVEYING && bot->socket && bot->settled) survey_step(bot);
    }
    for (struct bot *bot = troupe->bots; bot < troupe->bots + TROUPE_BOTS; bot++)
        if (has_output(bot)) serve(bot);
}

bool troupe_balanced(const struct troupe *troupe)
{
    return troupe->ledger.lost + troupe->ledger.duplicated == 0;
}

bool troupe_wait(struct troupe *troupe, uint64_t began_us, const char *what)
{
    troupe_pump(troupe);
    if (host_interrupted()) return FAIL("interrupted");
    if (troupe->trouble[0]) return FAIL("%s", troupe->trouble);
    if (wr_now_us() - began_us > PATIENCE_US) return FAIL("time ran out before %s", what);
    return troupe_balanced(troupe);
}

uint32_t troupe_connected(const struct troupe *troupe)
{
    uint32_t count = 0;
    for (size_t i = 0; i < TROUPE_BOTS; i++) count += troupe->bots[i].socket != NULL;
    return count;
}

bool troupe_surveyed(const struct troupe *troupe)
{
    for (size_t i = 0; i < TROUPE_BOTS; i++)
        if (troupe->bots[i].stop != STOP_DONE) return false;
    return true;
}

void troupe_ping(struct troupe *troupe)
{
    for (struct bot *bot = troupe->bots; bot < troupe->bots + TROUPE_BOTS; bot++)
        bot->pongs_due += wr_ping(bot->client, wr_now_us()) >= 0;
}

bool troupe_ponged(const struct troupe *troupe)
{
    for (size_t i = 0; i < TROUPE_BOTS; i++)
        if (troupe->bots[i].socket && troupe->bots[i].pongs_due > 0) return false;
    return true;
}
