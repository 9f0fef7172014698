#include "perf/floor/options.h"

#include <getopt.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LISTEN_DEFAULT "127.0.0.1:7400"

/* The least is a frame with an acknowledgement and nothing else. */
enum { FRAME_BYTES_MIN = 10, FRAME_BYTES_MAX = 65536 };

static const char usage[] =
    "Usage: worldring-floor [OPTION]...\n"
    "\n"
    "A server that does the I/O of a game and nothing else, for worldring-bench to measure.\n"
    "It lets anybody in, on up to 65,536 descriptors.\n"
    "\n"
    "  --listen HOST:PORT  A numeric address; port 0 is any free one (" LISTEN_DEFAULT ")\n"
    "  --frame-hz F        Frames a second to each player, 0 to 20, on average. A tick with\n"
    "                      an input to acknowledge always has one (20)\n"
    "  --frame-bytes B     The size of a frame on the wire, 10 to 65536 (120)\n"
    "  --send-hz N         Flushes a second; it must divide 20 (20)\n"
    "  --help\n"
    "\n"
    "SIGUSR1 prints statistics, and SIGTERM or SIGINT stops it.\n";

static _Noreturn void refuse(const char *problem)
{
    if (problem) fprintf(stderr, "worldring-floor: %s\n", problem);
    fputs("Try worldring-floor --help.\n", stderr);
    exit(2);
}

static double number(const char *text, double min, double max, const char *problem)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= min && value <= max)) refuse(problem);
    return value;
}

static uint32_t whole(const char *text, uint32_t min, uint32_t max, const char *problem)
{
    if (text[strspn(text, "0123456789")]) refuse(problem);
    return (uint32_t)number(text, min, max, problem);
}

static struct listener_options listener_at(const char *text)
{
    static const char problem[] = "--listen takes IPv4:PORT or [IPv6]:PORT";
    const char *colon = strrchr(text, ':');
    if (!colon || colon - text >= ADDRESS_TEXT_BYTES) refuse(problem);
    whole(colon + 1, 0, UINT16_MAX, problem);

    char host[ADDRESS_TEXT_BYTES];
    int bracket = text[0] == '[' && colon[-1] == ']';
    snprintf(host, sizeof host, "%.*s", (int)(colon - text) - 2 * bracket, text + bracket);
    struct addrinfo *found, hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    if (getaddrinfo(host, colon + 1, &hints, &found) != 0) refuse(problem);

    struct listener_options listener = {.address_size = found->ai_addrlen, .count = 1};
    memcpy(&listener.address, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return listener;
}

struct options options_parse(int argc, char **argv)
{
    static const char send_problem[] = "--send-hz must divide 20";
    static const struct option known[] = {
        {"listen", required_argument, NULL, 'l'},
        {"frame-hz", required_argument, NULL, 'f'},
        {"frame-bytes", required_argument, NULL, 'b'},
        {"send-hz", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct options options = {listener_at(LISTEN_DEFAULT), TICK_HZ, 120, TICK_HZ};
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        switch (option) {
        case 'l': options.listener = listener_at(optarg); break;
        case 'f': options.frame_hz = number(optarg, 0, TICK_HZ, "--frame-hz is 0 to 20"); break;
        case 'b':
            options.frame_bytes = whole(optarg, FRAME_BYTES_MIN, FRAME_BYTES_MAX,
                                        "--frame-bytes is a whole number from 10 to 65536");
            break;
        case 's': options.send_hz = whole(optarg, 1, TICK_HZ, send_problem); break;
        case 'h': fputs(usage, stdout); exit(0);
        default: refuse(NULL);
        }
    }
    if (optind < argc) refuse("it takes only options");
    if (TICK_HZ % options.send_hz != 0) refuse(send_problem);
    return options;
}
