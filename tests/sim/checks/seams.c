/* A client cannot tell where the borders are. Its frames' ticks rise, its inputs are acknowledged
 * once, and it never jumps. Unless mail is late, nothing that stays in its view disappears. */
#include "core/zone/luggage.h"
#include "tests/sim/checks.h"
#include "tests/sim/client.h"
#include "tests/sim/mail.h"
#include "tests/sim/past.h"

TAP(player_resume);

enum { LATE_TICKS = 3 };

/* One client's frames since its last transition. */
struct reel {
    bool begun, acknowledged;
    uint32_t tick;
    uint16_t ack;
    struct position at;
    ARRAY(uint64_t) despawned; /* In the frame under way. */
};

static struct reel *reels;

/* One who walks on has taken a step for each tick between its zones: no more, and no fewer.
 * After a long stall it has stood still instead. */
void tap_player_resume(struct realm *realm, struct instance *instance, struct player *player,
                       struct buffer *luggage, bool seamless)
{
    struct unit *unit = &player->unit;
    struct episode left = *past_latest(past_of(sim_running(), unit->entity.id));
    real_player_resume(realm, instance, player, luggage, seamless);
    past_note_zone(sim_running(), instance);
    bool walks_on =
        seamless && unit->walker.intent.kind == INTENT_WALK && left.speed > 0 &&
        unit->entity.speed == left.speed &&
        instance->tick <= left.tick + (uint64_t)MISSED_SECONDS_MAX * realm->settings->tick_hz;
    if (!walks_on) return;
    REQUIRE(position_equal(unit->entity.at, episode_at(&left, unit_tick(unit))),
            "character %" PRIu64 " loses or gains a step as it crosses", unit->entity.id);
    TALLY(strides_checked);
}

static struct rect tiles_in_view(const struct client *client, struct position at)
{
    struct rect view = rect_around(position_sector(at), wr_client_map(client->sdk)->view_radius);
    return (struct rect){view.left * SECTOR_TILES, view.top * SECTOR_TILES,
                         view.right * SECTOR_TILES, view.bottom * SECTOR_TILES};
}

static void check_despawns(const struct client *client, const struct reel *reel)
{
    const struct rig *server = client->bot->rig;
    if (reel->tick < LATE_TICKS || !mail_prompt_since(server, reel->tick - LATE_TICKS)) return;
    for (uint32_t i = 0; i < reel->despawned.count; i++) {
        const struct past *past = past_of(server, reel->despawned.items[i]);
        REQUIRE(!past_stayed(past, bot_instance(client->bot), tiles_in_view(client, reel->at),
                             reel->tick - LATE_TICKS, reel->tick + LATE_TICKS),
                "client %u sees entity %" PRIu64 " go at tick %u, though it stays in view",
                client->number, past->id, reel->tick);
        if (past) TALLY(despawns_checked);
    }
}

static void check_frame(const struct client *client, struct reel *reel,
                        const struct wr_event *event)
{
    const struct wr_entity *self = client_self(client);
    REQUIRE(self, "client %u does not see itself", client->number);
    struct position at = client_locate(client, self);
    int64_t ticks = (int32_t)(event->frame.tick - reel->tick);
    REQUIRE(!reel->begun || ticks > 0, "client %u gets a frame of tick %u after one of tick %u",
            client->number, event->frame.tick, reel->tick);
    REQUIRE(!reel->begun ||
                position_distance(reel->at, at) <= ticks * wr_client_map(client->sdk)->speed,
            "client %u jumps at tick %u", client->number, event->frame.tick);
    reel->begun = true;
    reel->tick = event->frame.tick;
    reel->at = at;
    check_despawns(client, reel);
    reel->despawned.count = 0;

    if (!event->frame.has_ack) return;
    REQUIRE(!reel->acknowledged || (int16_t)(event->frame.ack - reel->ack) > 0,
            "client %u has input %u acknowledged after input %u", client->number, event->frame.ack,
            reel->ack);
    reel->acknowledged = true;
    reel->ack = event->frame.ack;
}

/* A view's check follows a step, which has applied whatever was sent before it was asked for. */
static void check_acknowledged(const struct client *client, const struct reel *reel)
{
    REQUIRE(client->input_before_check < 0 ||
                (reel->acknowledged && (int16_t)(reel->ack - client->input_before_check) >= 0),
            "input %d of client %u is lost", client->input_before_check, client->number);
}

static bool is_leaving(const struct client *client)
{
    const struct session *session = session_of_client(client);
    return !session || session->ending;
}

static void check_event(struct client *client, const struct wr_event *event)
{
    if (!reels) reels = memory_new(sim.options->clients, sizeof *reels);
    struct reel *reel = &reels[client->number];
    if (event->type == WR_EVENT_DESPAWN) *ARRAY_PUSH(&reel->despawned) = event->update.entity->id;
    if (event->type == WR_EVENT_FRAME) check_frame(client, reel, event);
    if (event->type == WR_EVENT_VIEW_CHECKED && !is_leaving(client))
        check_acknowledged(client, reel);
    if (event->type != WR_EVENT_TRANSITION || event->result != WR_OK) return;
    reel->begun = reel->acknowledged = false;
    reel->despawned.count = 0;
}

static void free_reels(void)
{
    for (uint32_t i = 0; reels && i < sim.options->clients; i++) free(reels[i].despawned.items);
    free(reels);
}

const struct check seams_check = {.heard = check_event, .free = free_reels};
