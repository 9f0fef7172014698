/* A line that names a verb, and then its arguments: a JSON object, or lines of NAME=VALUE. What is
 * accepted is within the verb's ranges, a refusal can be sent, and no control character is shown.
 */
#include <string.h>

#include "app/admin/http.h"
#include "app/admin/table.h"
#include "core/base/check.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "fuzz/fuzz.h"

static json_t *read_arguments(const struct verb *verb, char *text)
{
    json_t *arguments = text[0] == '{' ? json_loads(text, 0, NULL) : NULL;
    if (arguments) return arguments;
    arguments = json_object();
    for (char *value; (value = strsep(&text, "\n"));) {
        const char *name = strsep(&value, "=");
        if (value)
            json_object_set_new(arguments, name, argument_value(verb_argument(verb, name), value));
    }
    return arguments;
}

static void check_accepted(const struct call *call, const struct argument *argument)
{
    if (!json_object_get(call->arguments, argument->name)) {
        CHECK(argument->optional || argument->kind == ARGUMENT_SWITCH);
    } else if (argument->kind == ARGUMENT_NUMBER) {
        int64_t number = call_number(call, argument->name, 0);
        CHECK(number >= argument->min && number <= argument->max);
    } else if (argument->kind != ARGUMENT_SWITCH) {
        const char *text = call_text(call, argument->name);
        CHECK(text_valid(text, strlen(text)) && text_is_line(text));
        CHECK(argument->max == 0 || (int64_t)strlen(text) <= argument->max);
    }
}

static void check_shown(const json_t *object, const char *message)
{
    char *shown;
    size_t size;
    FILE *out = open_memstream(&shown, &size);
    table_print(out, object);
    terminal_print(out, message);
    CHECK(fclose(out) == 0 && text_valid(shown, size));
    for (char *rest = shown, *line; (line = strsep(&rest, "\n"));) CHECK(text_is_line(line));
    free(shown);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memory_new(size + 1, 1), *rest = text;
    if (size > 0) memcpy(text, data, size);
    const struct verb *verb = verb_find(strsep(&rest, "\n"));
    if (verb && rest) {
        struct call call = {.arguments = read_arguments(verb, rest)};
        if (call_check(&call, verb))
            for (const struct argument *each = verb->arguments; each->name; each++)
                check_accepted(&call, each);
        else
            free(http_error(call.status, call.code, call.message).text);
        check_shown(call.arguments, call.message);
        json_decref(call.arguments);
    }
    free(text);
    return 0;
}
