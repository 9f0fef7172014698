/* The ways in which a round ends. */
#pragma once

#include "tests/crash/trial.h"

/* What becomes of all that was not synced. */
enum aftermath { AFTERMATH_POWER_CUT, AFTERMATH_NONE, AFTERMATH_TORN, AFTERMATH_EACH_IN_TURN };

struct fault {
    const char *name, *summary;
    bool (*strike)(struct trial *trial, const struct fault *fault);
    enum aftermath aftermath;
    struct point point;
    int error;
};

enum { FAULTS = 19 };

/* The first ten are one of each kind. */
extern const struct fault faults[FAULTS];

/* Takes a server in play, and leaves it down. `turn` counts this fault's earlier rounds. */
bool fault_inflict(struct trial *trial, const struct fault *fault, uint32_t turn);
