#include "perf/bench/roll.h"

static bool is_in_view(const struct stand *stand, const struct stand *viewer, int32_t radius)
{
    struct rect view = rect_around(position_sector(viewer->at), radius);
    return stand->instance == viewer->instance && rect_contains(view, position_sector(stand->at));
}

struct roll roll_call(const struct testimony *testimony, const struct stand *stands, uint32_t count)
{
    const struct stand *viewer = &stands[testimony->bot];
    struct roll roll = {0};
    for (uint32_t i = 0; i < count; i++)
        roll.expected += is_in_view(&stands[i], viewer, testimony->radius_sectors);
    roll.missing = roll.expected;

    for (uint32_t i = 0; i < testimony->sightings.count; i++) {
        const struct sighting *sighting = &testimony->sightings.items[i];
        const struct stand *stand = &stands[sighting->bot];
        if (is_in_view(stand, viewer, testimony->radius_sectors)) {
            roll.missing--;
            roll.misplaced += sighting->walking || !position_equal(sighting->at, stand->at);
        } else {
            roll.ghosts += stand->instance != 0;
        }
    }
    return roll;
}
