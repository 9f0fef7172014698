#include <stdio.h>
#include <string.h>

#include "perf/micro/micro.h"

static const char usage[] = "Usage: worldring-micro [--json] [--quick]\n"
                            "\n"
                            "Times the codec, the grid and the ring between cores.\n"
                            "\n"
                            "  --json   Print one line of JSON instead of the table\n"
                            "  --quick  Fewer and shorter repeats\n";

int main(int argc, char **argv)
{
    struct micro micro = {0};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--json") == 0) {
            micro.json = true;
        } else if (strcmp(argv[i], "--quick") == 0) {
            micro.quick = true;
        } else {
            bool asked = strcmp(argv[i], "--help") == 0;
            fputs(usage, asked ? stdout : stderr);
            return asked ? 0 : 2;
        }
    }
    if (micro.json)
        fputs("{\"micro\":[", stdout);
    else
        printf("%-16s %8s %10s\n", "Operation", "Entities", "ns each");
    micro_codec(&micro);
    micro_grid(&micro);
    micro_ring(&micro);
    if (micro.json) puts("]}");
    return 0;
}
