/* The workloads, and the world that each is played in. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct workload {
    const char *name, *summary;
    const char *map_kind;
    int side_tiles;
    int copy_players;   /* 0 for a map with one copy. */
    uint32_t observers; /* Fewer where views are large, or decoding them would delay the bots. */
};

/* NULL if there is none of that name. */
const struct workload *workload_find(const char *name);

/* A line for each. */
void workload_list(FILE *out);

/* Writes the text of world.json. */
bool workload_print_world(const struct workload *workload, FILE *out);
