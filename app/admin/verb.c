#include "app/admin/verb.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>

#include "app/admin/orders.h"
#include "app/admin/verbs.h"
#include "core/base/check.h"
#include "core/base/text.h"

static const struct verb *const server_verbs[] = {&verb_status, &verb_instances, &verb_sectors,
                                                  &verb_reload, &verb_backup,    &verb_drain};

const struct verb *verb_at(uint32_t index)
{
    return index < COUNT_OF(server_verbs) ? server_verbs[index]
                                          : orders_verbs[index - COUNT_OF(server_verbs)];
}

const struct verb *verb_find(const char *name)
{
    const struct verb *verb = verb_at(0);
    for (uint32_t i = 1; verb && strcmp(verb->name, name) != 0; i++) verb = verb_at(i);
    return verb;
}

const struct argument *verb_argument(const struct verb *verb, const char *name)
{
    for (const struct argument *each = verb->arguments; each->name; each++)
        if (strcmp(each->name, name) == 0) return each;
    return NULL;
}

static bool is_digits(const char *text)
{
    return text[0] && !text[strspn(text, "0123456789")];
}

json_t *argument_value(const struct argument *argument, const char *text)
{
    enum argument_kind kind = argument ? argument->kind : ARGUMENT_TEXT;
    if (kind == ARGUMENT_NUMBER && is_digits(text + (text[0] == '-'))) {
        errno = 0;
        long long number = strtoll(text, NULL, 10);
        if (errno == 0) return json_integer(number);
    }
    if (kind == ARGUMENT_SWITCH && strcmp(text, "true") == 0) return json_true();
    if (kind == ARGUMENT_SWITCH && strcmp(text, "false") == 0) return json_false();
    return text_valid(text, strlen(text)) ? json_string(text) : json_null();
}

static bool is_line(const json_t *value, int64_t min, int64_t max)
{
    int64_t size = (int64_t)json_string_length(value);
    return json_is_string(value) && size >= min && size <= max &&
           text_is_line(json_string_value(value));
}

static bool is_id(const json_t *value)
{
    if (!json_is_string(value) || !is_digits(json_string_value(value))) return false;
    errno = 0;
    return strtoull(json_string_value(value), NULL, 10) < ULLONG_MAX || errno == 0;
}

#define MUST_BE(format, ...)                                                                       \
    call_fail(call, HTTP_BAD_REQUEST, "bad_argument", "%s must be " format, __VA_ARGS__)

static void check_value(struct call *call, const struct argument *argument, const json_t *value)
{
    const char *name = argument->name;
    int64_t min = argument->min, max = argument->max, number = json_integer_value(value);
    switch (argument->kind) {
    case ARGUMENT_TEXT:
    case ARGUMENT_SECRET:
        if (!is_line(value, min, max))
            MUST_BE("a string of %" PRId64 " to %" PRId64
                    " bytes of UTF-8, with no control character",
                    name, min, max);
        break;
    case ARGUMENT_PATH:
        if (!is_line(value, 1, PATH_MAX - 1) || json_string_value(value)[0] != '/')
            MUST_BE("an absolute path", name);
        break;
    case ARGUMENT_NUMBER:
        if (!json_is_integer(value) || number < min || number > max)
            MUST_BE("a whole number from %" PRId64 " to %" PRId64, name, min, max);
        break;
    case ARGUMENT_ID:
        if (!is_id(value)) MUST_BE("an id: a string of decimal digits that fits 64 bits", name);
        break;
    case ARGUMENT_SWITCH:
        if (!json_is_boolean(value)) MUST_BE("true or false", name);
        break;
    }
}

bool call_check(struct call *call, const struct verb *verb)
{
    for (void *at = json_object_iter(call->arguments); at && !call->code;
         at = json_object_iter_next(call->arguments, at)) {
        const struct argument *argument = verb_argument(verb, json_object_iter_key(at));
        if (argument)
            check_value(call, argument, json_object_iter_value(at));
        else
            call_fail(call, HTTP_BAD_REQUEST, "bad_argument", "%s takes no '%.32s'", verb->name,
                      json_object_iter_key(at));
    }
    for (const struct argument *each = verb->arguments; each->name && !call->code; each++)
        if (!each->optional && each->kind != ARGUMENT_SWITCH &&
            !json_object_get(call->arguments, each->name))
            call_fail(call, HTTP_BAD_REQUEST, "bad_argument", "%s needs '%s'", verb->name,
                      each->name);
    return !call->code;
}

json_t *call_fail(struct call *call, enum http_status status, const char *code, const char *format,
                  ...)
{
    call->status = status;
    call->code = code;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(call->message, sizeof call->message, format, arguments);
    va_end(arguments);
    return NULL;
}

json_t *call_fail_unanswered(struct call *call)
{
    return call_fail(call, HTTP_TIMED_OUT, "no_answer",
                     "the shards did not answer in time, or have stopped");
}

const char *call_text(const struct call *call, const char *name)
{
    return json_string_value(json_object_get(call->arguments, name));
}

int64_t call_number(const struct call *call, const char *name, int64_t absent)
{
    const json_t *value = json_object_get(call->arguments, name);
    return value ? json_integer_value(value) : absent;
}

uint64_t call_id(const struct call *call, const char *name)
{
    const char *text = call_text(call, name);
    return text ? strtoull(text, NULL, 10) : 0;
}

bool call_switch(const struct call *call, const char *name)
{
    const json_t *value = json_object_get(call->arguments, name);
    return json_is_true(value);
}

void grievances_note(void *grievances, const char *problem)
{
    struct grievances *so_far = grievances;
    size_t size = strlen(so_far->text);
    snprintf(so_far->text + size, sizeof so_far->text - size, "%s%s", size ? "; " : "", problem);
}

json_t *json_of_id(uint64_t id)
{
    return json_sprintf("%" PRIu64, id);
}

json_t *json_of_text(const char *text)
{
    if (text_valid(text, strlen(text))) return json_string(text);
    char *ascii = strdup(text);
    CHECK(ascii);
    for (char *at = ascii; *at; at++)
        if ((uint8_t)*at > INT8_MAX) *at = '?';
    json_t *json = json_string(ascii);
    free(ascii);
    return json;
}
