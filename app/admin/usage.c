#include "app/admin/usage.h"

#include <ctype.h>
#include <string.h>

enum { NAME_COLUMNS = 18 };

static const char common[] =
    "  --json             Print the API's answer, as one line\n"
    "  --data DIR, --config FILE\n"
    "                     The server's own, from which its address and token are found\n"
    "  --name NAME        Which of a pool's servers, if several share the data folder\n"
    "  --admin HOST:PORT, --token-file FILE\n"
    "                     Or else give those two, here or as WORLDRING_ADMIN_LISTEN and\n"
    "                     WORLDRING_ADMIN_TOKEN\n"
    "\n"
    "Exits with 1 if the server refuses or cannot be reached. docs/admin.md has more.\n";

bool usage_is_operand(const struct argument *argument)
{
    return !argument->optional && argument->kind != ARGUMENT_SWITCH &&
           argument->kind != ARGUMENT_SECRET;
}

void usage_spell(const struct argument *argument, char out[OPTION_BYTES])
{
    bool operand = usage_is_operand(argument);
    snprintf(out, OPTION_BYTES, "%s%s", operand ? "" : "--", argument->name);
    for (; *out; out++) *out = (char)(operand ? toupper((uint8_t)*out) : *out == '_' ? '-' : *out);
}

static void print_argument(FILE *out, const struct argument *argument)
{
    static const char *const values[] = {
        [ARGUMENT_TEXT] = " TEXT", [ARGUMENT_PATH] = " PATH", [ARGUMENT_SECRET] = "",
        [ARGUMENT_NUMBER] = " N",  [ARGUMENT_ID] = " ID",     [ARGUMENT_SWITCH] = ""};
    char name[OPTION_BYTES];
    usage_spell(argument, name);
    bool secret = argument->kind == ARGUMENT_SECRET;
    const char *shown = secret && !argument->optional ? "Standard input" : name;
    fprintf(out, "  %s%-*s %s%s\n", shown, NAME_COLUMNS - (int)strlen(shown),
            usage_is_operand(argument) ? "" : values[argument->kind], argument->help,
            secret ? " (one line, or typed at a prompt)" : "");
}

static void print_verb(FILE *out, const struct verb *verb)
{
    fprintf(out, "Usage: worldring admin %s", verb->name);
    for (const struct argument *each = verb->arguments; each->name; each++) {
        char name[OPTION_BYTES];
        usage_spell(each, name);
        if (usage_is_operand(each)) fprintf(out, " %s", name);
    }
    fprintf(out, " [OPTION]...\n\n%s. It is %s /api/%s.\n\n", verb->summary,
            verb->changes ? "POST" : "GET", verb->name);
    for (const struct argument *each = verb->arguments; each->name; each++)
        print_argument(out, each);
}

static void print_verbs(FILE *out)
{
    fputs("Usage: worldring admin VERB [ARGUMENT]... [OPTION]...\n\n"
          "Asks a running server. Every verb has --help.\n\n",
          out);
    const struct verb *verb;
    for (uint32_t i = 0; (verb = verb_at(i)); i++)
        fprintf(out, "  %-*s %s\n", NAME_COLUMNS, verb->name, verb->summary);
    fputc('\n', out);
}

void usage_print(FILE *out, const struct verb *verb)
{
    if (verb)
        print_verb(out, verb);
    else
        print_verbs(out);
    fputs(common, out);
}
