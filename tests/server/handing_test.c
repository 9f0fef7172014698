/* One player hands an item to another, who logs out. The server dies at each boundary of each
 * commit.
 */
#include "tests/server/weak_disk.h"

#define QUICK_TICKS WORDS("server.tick_hz=100")

enum whereabouts { WITH_GIVER, ON_GROUND, WITH_TAKER };

struct scene {
    struct player *giver, *taker;
    uint64_t item;
};

/* A request that makes one commit. */
struct act {
    void (*begin)(struct scene *scene);
    enum whereabouts after;
};

static const struct boundary {
    enum step step;
    bool power_cut, stored;
} boundaries[] = {
    {STEP_BEFORE_WRITE, false, false}, {STEP_MID_WRITE, false, false},
    {STEP_BEFORE_SYNC, false, true},   {STEP_BEFORE_SYNC, true, false},
    {STEP_AFTER_SYNC, true, true},
};

static void trade(struct scene *scene)
{
    trade_prepare(scene->giver, scene->taker, scene->item);
    trade_conclude(scene->taker);
}

static void drop(struct scene *scene)
{
    assert_true(wr_drop(scene->giver->client, scene->item) >= 0);
}

static void pick_up(struct scene *scene)
{
    assert_true(wr_pick_up(scene->taker->client, scene->item) >= 0);
}

static void log_out(struct scene *scene)
{
    assert_int_equal(wr_logout(scene->taker->client), 0);
}

/* As a set, since it must not be in two places. */
static unsigned shown(const struct scene *scene)
{
    return (unsigned)player_carries(scene->giver, scene->item) << WITH_GIVER |
           (unsigned)player_sees(scene->giver, scene->item) << ON_GROUND |
           (unsigned)player_carries(scene->taker, scene->item) << WITH_TAKER;
}

static void join(struct scene *scene, unsigned number)
{
    char giver[] = {'A', (char)('a' + number), 'a', '\0'}, taker[] = {'B', giver[1], 'b', '\0'};
    players_free();
    scene->giver = player_join(giver);
    scene->taker = player_join(taker);
}

static uint64_t commits(void)
{
    return disk_passes(&weak_disk, (struct point){SITE_LOG, STEP_BEFORE_WRITE});
}

/* Each of the acts before the last must be just one commit, or a boundary would be missed. */
static void die_in(struct scene *scene, const struct act *acts, size_t last,
                   struct boundary boundary)
{
    uint64_t before = commits();
    for (size_t i = 0; i < last; i++) {
        acts[i].begin(scene);
        AWAIT(shown(scene) == 1U << acts[i].after);
    }
    disk_arm(&weak_disk, (struct point){SITE_LOG, boundary.step}, 0);
    acts[last].begin(scene);
    AWAIT(disk_holds(&weak_disk));
    assert_int_equal(commits(), before + last + 1);
    server_kill();
    assert_true(disk_mend(&weak_disk));
    if (boundary.power_cut) assert_true(disk_cut_power(&weak_disk, NULL));
}

static void die_at_each_boundary(const struct act *acts, size_t count)
{
    server_start(2, QUICK_TICKS);
    for (unsigned number = 0; number < count * COUNT_OF(boundaries); number++) {
        size_t last = number / COUNT_OF(boundaries);
        struct boundary boundary = boundaries[number % COUNT_OF(boundaries)];
        enum whereabouts before = last > 0 ? acts[last - 1].after : WITH_GIVER;
        struct scene scene;
        join(&scene, number);
        scene.item = first_item(scene.giver);
        die_in(&scene, acts, last, boundary);

        server_start(2, QUICK_TICKS);
        join(&scene, number);
        /* A drop waits for the ground to be read, so afterwards all that lies there is in view. */
        assert_plays_on(scene.giver);
        assert_int_equal(shown(&scene), 1U << (boundary.stored ? acts[last].after : before));
        player_log_out(scene.giver);
        player_log_out(scene.taker);
    }
}

TEST(a_traded_item_exists_once_whichever_commit_the_server_dies_in)
{
    static const struct act acts[] = {{trade, WITH_TAKER}, {log_out, WITH_TAKER}};
    die_at_each_boundary(acts, COUNT_OF(acts));
}

TEST(an_item_dropped_and_picked_up_exists_once_whichever_commit_the_server_dies_in)
{
    static const struct act acts[] = {
        {drop, ON_GROUND}, {pick_up, WITH_TAKER}, {log_out, WITH_TAKER}};
    die_at_each_boundary(acts, COUNT_OF(acts));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WEAK_DISK_TEST(a_traded_item_exists_once_whichever_commit_the_server_dies_in),
        WEAK_DISK_TEST(
            an_item_dropped_and_picked_up_exists_once_whichever_commit_the_server_dies_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
