#include "app/tool.h"

#include <inttypes.h>
#include <unistd.h>

#include "app/commands.h"
#include "app/database.h"
#include "core/base/id.h"

static const char common_usage[] =
    "  --json          Print each problem, and then the result, as a line of JSON\n"
    "  --data DIR, --postgres URL, --config FILE, --set SECTION.KEY=VALUE\n"
    "                  As for worldring serve\n"
    "\n"
    "Exits with 1 if it fails or finds a problem. docs/backup.md has more.\n";

struct run {
    const struct tool *tool;
    struct tool_arguments arguments;
    char **settings; /* For config_load(). */
    int setting_count;
    FILE *results, *findings;
};

static bool take_after(struct run *run, const char *text)
{
    char *end = NULL;
    unsigned long after = text ? strtoul(text, &end, 10) : 0;
    run->arguments.options.after = (uint32_t)after;
    if (after >= 1 && after < INCARNATION_MAX && !*end) return true;
    fprintf(stderr, "worldring: --after takes an incarnation from 1 to %d\n", INCARNATION_MAX - 1);
    return false;
}

static bool take_operand(struct tool_arguments *arguments, char *word)
{
    if (arguments->operand) {
        fputs("worldring: too many arguments; the data folder is given as --data DIR\n", stderr);
        return false;
    }
    arguments->operand = word;
    return true;
}

/* Takes `**at`, and its value if that follows. The list ends with NULL. */
static bool take_argument(struct run *run, char ***at)
{
    static const char joined[] = "--after=";
    struct tool_arguments *arguments = &run->arguments;
    char *word = *(*at)++;
    bool after = run->tool->traits & TOOL_TAKES_AFTER,
         waivers = run->tool->traits & TOOL_TAKES_WAIVERS;
    if (word[0] != '-' || word[1] == '\0') return take_operand(arguments, word);
    if (strcmp(word, "--json") == 0) return arguments->json = true;
    if (waivers && strcmp(word, "--force") == 0) return arguments->options.force = true;
    if (waivers && strcmp(word, "--drop-damaged") == 0)
        return arguments->options.drop_damaged = true;
    if (after && strncmp(word, joined, strlen(joined)) == 0)
        return take_after(run, word + strlen(joined));
    if (after && strcmp(word, "--after") == 0) return take_after(run, **at ? *(*at)++ : NULL);

    run->settings[run->setting_count++] = word;
    if (!strchr(word, '=') && **at) run->settings[run->setting_count++] = *(*at)++;
    return true;
}

static void print_usage(const struct tool *tool, FILE *out)
{
    fputs(tool->usage, out);
    if (tool->traits & TOOL_TAKES_AFTER)
        fputs("  --after N       The last incarnation that any server of this store has logged\n",
              out);
    fputs(common_usage, out);
}

/* Returns CONFIG_READY or an exit status. */
static int read_arguments(struct run *run, struct config *config, char **argv)
{
    for (char **at = argv + 1; *at; at++) {
        if (strcmp(*at, "--help") != 0 && strcmp(*at, "-h") != 0) continue;
        print_usage(run->tool, stdout);
        return 0;
    }
    bool valid = true;
    run->settings[run->setting_count++] = argv[0];
    for (char **at = argv + 1; valid && *at;) valid = take_argument(run, &at);
    int status = valid ? config_load(config, run->setting_count, run->settings) : CONFIG_READY;
    if (status != CONFIG_READY) return status;
    run->arguments.data = config->data;
    if (valid && (run->arguments.operand || run->tool->traits & TOOL_OPERAND_OPTIONAL))
        return CONFIG_READY;
    print_usage(run->tool, stderr);
    return EXIT_USAGE;
}

/* Releases `line`. */
static void print_json(json_t *line, FILE *out)
{
    json_dumpf(line, out, JSON_COMPACT);
    fputc('\n', out);
    json_decref(line);
}

static void print_finding(void *context, const char *text)
{
    const struct run *run = context;
    size_t prefix = strlen(WARNING_PREFIX);
    if (!run->arguments.json)
        problem_print(run->findings, text);
    else if (strncmp(text, WARNING_PREFIX, prefix) == 0)
        print_json(json_pack("{ss}", "warning", text + prefix), run->results);
    else
        print_json(json_pack("{ss}", "problem", text), run->results);
}

json_t *tool_result_json(const struct job *job)
{
    const struct census *census = &job->census;
    json_t *kinds = json_object();
    for (unsigned kind = 1; kind <= RECORD_KIND_LAST; kind++)
        if (record_type(kind))
            json_object_set_new(kinds, record_type(kind)->name,
                                json_integer((json_int_t)census->of_kind[kind]));
    return json_pack("{sI so sI sI sI sI sI sI}", "records", (json_int_t)census->records, "kinds",
                     kinds, "damaged", (json_int_t)census->damaged, "unreadable",
                     (json_int_t)census->unreadable, "problems", (json_int_t)job->problems->count,
                     "warnings", (json_int_t)job->problems->warnings, "format",
                     (json_int_t)census->format, "incarnation", (json_int_t)census->incarnation);
}

static void print_result(const struct run *run, const struct job *job)
{
    const struct census *census = &job->census;
    uint32_t problems = job->problems->count, warnings = job->problems->warnings;
    fprintf(run->results, "%s %" PRIu64 " record%s at incarnation %u: ", run->tool->verb,
            census->records, census->records == 1 ? "" : "s", census->incarnation);
    if (problems == 0)
        fputs("no problems", run->results);
    else
        fprintf(run->results, "%u problem%s", problems, problems == 1 ? "" : "s");
    if (warnings > 0) fprintf(run->results, ", %u warning%s", warnings, warnings == 1 ? "" : "s");
    fputc('\n', run->results);
    if (census->damaged + census->unreadable > 0)
        fputs(
            "worldring: restore a backup, drop the damage with worldring repair, or mend it in an "
            "export; see docs/backup.md\n",
            stderr);
}

/* The folder keeps its mark as partial. */
static void store_failed(void *context, const char *cause)
{
    (void)context;
    fprintf(stderr, "worldring: the new store cannot write, and must be deleted: %s\n", cause);
    _exit(EXIT_BAD_INPUT);
}

static int perform(struct run *run, const struct config *config)
{
    unsigned traits = run->tool->traits;
    const char *operand = run->arguments.operand;
    bool piped = traits & TOOL_WRITES_OPERAND && operand && strcmp(operand, "-") == 0;
    run->results = piped ? stderr : stdout;
    run->findings = traits & TOOL_LISTS_PROBLEMS ? stdout : stderr;

    struct postgres_address database = database_address(config);
    if (database.url[0]) run->arguments.database = &database;

    char error[2 * PATH_MAX + 512];
    struct problems problems = {.report = print_finding, .context = run, .lists_all = true};
    struct job job = {
        .store = {.reserve_mib = config->reserve_mib,
                  .cache_mib = config->cache_mib,
                  .fail = store_failed},
        .problems = &problems,
        .why = {error, sizeof error},
    };
    if (!run->tool->run(&job, &run->arguments)) {
        fflush(stdout);
        fprintf(stderr, "worldring: %s\n", error);
        return EXIT_BAD_INPUT;
    }
    if (run->arguments.json)
        print_json(tool_result_json(&job), run->results);
    else
        print_result(run, &job);
    return problems.count == 0 ? 0 : EXIT_BAD_INPUT;
}

int tool_main(const struct tool *tool, int argc, char **argv)
{
    struct run run = {.tool = tool, .settings = memory_new((size_t)argc, sizeof(char *))};
    struct config config;
    int status = read_arguments(&run, &config, argv);
    if (status == CONFIG_READY) status = perform(&run, &config);
    free(run.settings);
    return status;
}
