/* worldring check: reads a world as the server would, and starts nothing. */
#include <stdio.h>
#include <string.h>

#include "app/commands.h"
#include "app/cuts.h"
#include "core/script/sandbox.h"
#include "core/script/scripts.h"
#include "storage/sources_reader.h"
#include "storage/world_advice.h"
#include "storage/world_reader.h"

static const char usage[] = "Usage: worldring check WORLD_DIR\n"
                            "\n"
                            "Lists every problem in WORLD_DIR's world.json and maps, one a line, "
                            "and then loads its scripts.\n"
                            "Exits with 1 if there is a problem; warnings do not count.\n"
                            "A check that depends on a faulty value waits until that is mended.\n"
                            "docs/worlds.md has the format.\n";

static const char *plural(uint32_t count)
{
    return count == 1 ? "" : "s";
}

static void print_summary(const char *folder, const struct world *world)
{
    uint32_t portals = 0, scripts = world->scripts.files.count;
    for (uint32_t i = 0; i < world->map_count; i++) portals += world->maps[i].portal_count;
    printf("%s: no problems in %u map%s, %u portal%s, %u item type%s, %u creature%s, %u spell%s "
           "and %u script%s\n",
           folder, world->map_count, plural(world->map_count), portals, plural(portals),
           world->item_type_count, plural(world->item_type_count), world->creature_type_count,
           plural(world->creature_type_count), world->spell_count, plural(world->spell_count),
           scripts, plural(scripts));
}

static void print_in_folder(void *folder, const char *problem)
{
    printf("%s/%s\n", (const char *)folder, problem);
}

static void print_nothing(void *context, const char *problem)
{
    (void)context, (void)problem;
}

/* With no world to load them against. Files that cannot be read have been reported with it. */
static void check_syntax(char *folder, const struct settings *settings)
{
    struct sources scripts;
    sources_read(folder, &scripts, print_nothing, NULL);
    struct sandbox *sandbox = sandbox_new(
        &(struct sandbox_options){.total_bytes = (size_t)settings->script_memory_mib << 20});
    for (uint32_t i = 0; i < scripts.files.count; i++)
        if (!sandbox_compiles(sandbox, scripts.files.items[i]))
            print_in_folder(folder, sandbox_error(sandbox));
    sandbox_free(sandbox);
    sources_free(&scripts);
}

int command_check(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            fputs(usage, stdout);
            return 0;
        }
    }
    if (argc != 2 || argv[1][0] == '-') {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }

    /* Here the problems are the result, so they go to standard output. */
    struct world *world = world_read(argv[1], problem_print, stdout);
    struct settings settings = settings_default();
    if (!world) {
        check_syntax(argv[1], &settings);
        return EXIT_BAD_INPUT;
    }
    world_advise(world, argv[1], problem_print, stdout);
    bool sound = scripts_check(world, &settings, &world->scripts, print_in_folder, argv[1]);
    if (sound) cuts_describe(world, problem_print, stdout);
    if (sound) print_summary(argv[1], world);
    world_free(world);
    return sound ? 0 : EXIT_BAD_INPUT;
}
