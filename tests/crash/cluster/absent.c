/* Takes the place of this folder in a build without libpq. */
#include "tests/crash/cluster/run.h"
#include "tests/services/fleet.h"

const struct mishap mishaps[1];
const size_t mishap_count = 0;

bool cluster_run(const struct options *options, const struct scratch *scratch)
{
    (void)options, (void)scratch;
    return fleet_is_possible();
}
