/* The floor's command line. */
#pragma once

#include "net/listener.h"

enum { TICK_HZ = 20, TICK_MS = 1000 / TICK_HZ };

struct options {
    struct listener_options listener;
    double frame_hz;
    uint32_t frame_bytes, send_hz;
};

/* Exits with 0 after --help, and with 2 on wrong usage. */
struct options options_parse(int argc, char **argv);
