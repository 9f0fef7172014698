/* worldring backup, restore, verify, export, import, repair and migrate. */
#include "app/commands.h"
#include "app/tool.h"

static const char *file_of(const struct tool_arguments *arguments)
{
    return strcmp(arguments->operand, "-") == 0 ? NULL : arguments->operand;
}

/* Lest a folder that was left behind be taken for the world. */
static bool works_on_folder(struct job *job, const struct tool_arguments *arguments)
{
    return !arguments->database ||
           refuse(job->why, "this command reads a data folder, and the store is PostgreSQL: use "
                            "worldring export or PostgreSQL's own tools, or give --postgres ''");
}

static bool backup(struct job *job, const struct tool_arguments *arguments)
{
    return works_on_folder(job, arguments) && job_backup(job, arguments->data, arguments->operand);
}

int command_backup(int argc, char **argv)
{
    static const char usage[] =
        "Usage: worldring backup NEW_DIR [OPTION]...\n\n"
        "Copies the store in the data folder, serving or stopped, to a new or empty folder, and\n"
        "verifies the copy. It holds every change that was confirmed before it began.\n\n";
    return tool_main(&(struct tool){usage, 0, "backed up", backup}, argc, argv);
}

static bool restore(struct job *job, const struct tool_arguments *arguments)
{
    return job_restore(job, arguments->operand, arguments->data, arguments->options.after);
}

int command_restore(int argc, char **argv)
{
    static const char usage[] =
        "Usage: worldring restore BACKUP_DIR [OPTION]...\n\n"
        "Fills the data folder, which must be new or empty, from a backup, and verifies it. It\n"
        "skips incarnations, so that the ids made since the backup are not made again.\n\n";
    return tool_main(&(struct tool){usage, TOOL_TAKES_AFTER, "restored", restore}, argc, argv);
}

static bool verify(struct job *job, const struct tool_arguments *arguments)
{
    if (arguments->database && !arguments->operand)
        return job_verify_database(job, arguments->database);
    return job_verify(job, arguments->operand ? arguments->operand : arguments->data);
}

int command_verify(int argc, char **argv)
{
    static const char usage[] =
        "Usage: worldring verify [DIR] [OPTION]...\n\n"
        "Lists every damaged record, repeated id and broken reference in a store, serving or\n"
        "stopped, or in a backup. Without DIR, the store is PostgreSQL if that is configured, and\n"
        "otherwise the data folder. Changes nothing.\n\n";
    unsigned traits = TOOL_OPERAND_OPTIONAL | TOOL_LISTS_PROBLEMS;
    return tool_main(&(struct tool){usage, traits, "verified", verify}, argc, argv);
}

static bool export_file(struct job *job, const struct tool_arguments *arguments)
{
    if (arguments->database)
        return job_export_database(job, arguments->database, file_of(arguments));
    return job_export(job, arguments->data, file_of(arguments));
}

int command_export(int argc, char **argv)
{
    static const char usage[] =
        "Usage: worldring export NEW_FILE [OPTION]...\n\n"
        "Writes the store as JSON Lines; to standard output if NEW_FILE is -. It is PostgreSQL if\n"
        "that is configured, and otherwise the data folder, which may be serving, stopped or a\n"
        "backup. The export holds password hashes.\n\n";
    return tool_main(&(struct tool){usage, TOOL_WRITES_OPERAND, "exported", export_file}, argc,
                     argv);
}

static bool import_file(struct job *job, const struct tool_arguments *arguments)
{
    return job_import(job, file_of(arguments), arguments->data, arguments->options);
}

int command_import(int argc, char **argv)
{
    static const char usage[] =
        "Usage: worldring import FILE [OPTION]...\n\n"
        "Fills the data folder, which must be new or empty, from an export, and verifies it. FILE\n"
        "may be - for standard input. If a server has started since the export, give --after.\n\n"
        "  --drop-damaged  Leave out the lines that stand for damage\n"
        "  --force         Keep the store even if its records do not fit together\n";
    unsigned traits = TOOL_TAKES_AFTER | TOOL_TAKES_WAIVERS;
    return tool_main(&(struct tool){usage, traits, "imported", import_file}, argc, argv);
}

static bool repair(struct job *job, const struct tool_arguments *arguments)
{
    return works_on_folder(job, arguments) &&
           job_repair(job, arguments->data, arguments->operand, arguments->options.after);
}

int command_repair(int argc, char **argv)
{
    static const char usage[] =
        "Usage: worldring repair NEW_DIR [OPTION]...\n\n"
        "Makes a data folder, NEW_DIR, of all that is sound in a stopped store, and lists what it\n"
        "drops. Confirmed changes may be among that. The damaged folder is left as it is.\n\n";
    unsigned traits = TOOL_TAKES_AFTER | TOOL_LISTS_PROBLEMS;
    return tool_main(&(struct tool){usage, traits, "kept", repair}, argc, argv);
}

static bool migrate_folder(struct job *job, const struct tool_arguments *arguments)
{
    if (!arguments->database) return refuse(job->why, "name the database, with --postgres URL");
    return job_migrate(job, arguments->operand ? arguments->operand : arguments->data,
                       arguments->database);
}

int command_migrate(int argc, char **argv)
{
    static const char usage[] =
        "Usage: worldring migrate [DIR] --postgres URL [OPTION]...\n\n"
        "Copies a stopped store into a database that no server has used, and verifies the copy.\n"
        "The database gets all of it or nothing. DIR is the data folder unless it is given. It is\n"
        "then marked, so that no server opens it. docs/postgres.md has more.\n\n";
    return tool_main(&(struct tool){usage, TOOL_OPERAND_OPTIONAL, "migrated", migrate_folder}, argc,
                     argv);
}
