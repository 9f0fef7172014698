/* worldring-bench. docs/benchmarks.md is its manual. */
#include <errno.h>
#include <sodium.h>

#include "core/base/check.h"
#include "perf/bench/host.h"
#include "perf/bench/ramp.h"
#include "perf/bench/report.h"
#include "perf/bench/run.h"
#include "perf/bench/say.h"
#include "perf/bench/world.h"

enum {
    KEY_BYTES_MIN = 32,
    KEY_BYTES_MAX = 255,
    KEY_LINE_BYTES = KEY_BYTES_MAX + sizeof "\r\n",
};

static void draw_key(char key[KEY_LINE_BYTES])
{
    uint8_t secret[KEY_BYTES_MIN];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(key, KEY_LINE_BYTES, secret, sizeof secret);
}

static bool read_key(const char *path, char key[KEY_LINE_BYTES])
{
    FILE *file = fopen(path, "re");
    if (!file) return FAIL("%s: %s", path, strerror(errno));
    size_t size = fgets(key, KEY_LINE_BYTES, file) ? strcspn(key, "\r\n") : 0;
    fclose(file);
    key[size] = '\0';
    return (size >= KEY_BYTES_MIN && size <= KEY_BYTES_MAX) ||
           FAIL("%s: a ticket key is one line of %d to %d bytes", path, KEY_BYTES_MIN,
                KEY_BYTES_MAX);
}

static bool judge(const struct options *options, const struct result *result)
{
    if (options->workload->plot != PLOT_SOAK)
        return report_print(options, result) && result_passes(result, options->untimed);
    bool passed = soak_print(options, result);
    passed &= result_is_correct(result);
    return soak_passes(options, result) && passed;
}

static bool bench(const struct options *options)
{
    char key[KEY_LINE_BYTES];
    CHECK(sodium_init() >= 0);
    if (!options->ticket_key_file)
        draw_key(key);
    else if (!read_key(options->ticket_key_file, key))
        return false;
    if (!host_raise_descriptors(options_bots(options), options->cores)) return false;
    host_catch_signals();
    if (options->ramp_p99_ms) return ramp_run(options, key);

    struct result *result = NEW(struct result);
    bool passed = run_workload(options, key, result) && judge(options, result);
    result_free(result);
    return passed;
}

int main(int argc, char **argv)
{
    struct options options;
    int status = options_parse(&options, argc, argv);
    if (status != OPTIONS_READY) return status;
    bool done = options.print_world ? world_print(&options, stdout) : bench(&options);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
