#include "app/config_draft.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/base/check.h"
#include "storage/text_file.h"

enum { KEY_FILE_BYTES_MAX = 4096 };

#define SETTING_OF(field) setting_at(offsetof(struct config, field))

const char origin_environment[] = "environment";

void config_draft_init(struct config_draft *draft, struct config *config, problem_reporter *report,
                       void *context)
{
    *draft =
        (struct config_draft){.config = config, .problems = {.report = report, .context = context}};
    config_defaults(config);
}

const char *config_shown(const char *text)
{
    return strlen(text) < TICKET_KEY_BYTES_MIN ? text : "...";
}

static const struct setting *setting_at(size_t offset)
{
    const struct setting *setting = config_table;
    while (setting->offset != offset) CHECK(++setting < config_table + SETTING_COUNT);
    return setting;
}

static struct origin *origin_of(struct config_draft *draft, const struct setting *setting)
{
    return &draft->origins[setting - config_table];
}

static void name_variable(const struct setting *setting, char out[ORIGIN_BYTES_MAX + 1])
{
    snprintf(out, ORIGIN_BYTES_MAX + 1, "WORLDRING_%s_%s", setting->section, setting->key);
    for (; *out; out++) *out = (char)toupper((uint8_t)*out);
}

/* `setting` may be NULL. */
__attribute__((format(printf, 4, 5))) static void complain(struct config_draft *draft,
                                                           struct origin origin,
                                                           const struct setting *setting,
                                                           const char *format, ...)
{
    char place[ORIGIN_BYTES_MAX + 1], cause[PROBLEM_BYTES_MAX + 1];
    if (origin.line > 0)
        snprintf(place, sizeof place, "%s:%u", origin.name, origin.line);
    else if (origin.name == origin_environment && setting)
        name_variable(setting, place);
    else
        snprintf(place, sizeof place, "%s", origin.name ? origin.name : "default");

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (setting)
        problems_add(&draft->problems, "%s: %s.%s: %s", place, setting->section, setting->key,
                     cause);
    else
        problems_add(&draft->problems, "%s: %s", place, cause);
}

static bool same_name(const char *given, const char *name)
{
    for (; *name; given++, name++)
        if (tolower((uint8_t)*given) != *name && !(*given == '-' && *name == '_')) return false;
    return *given == '\0';
}

const struct setting *config_draft_find(struct config_draft *draft, struct origin origin,
                                        const char *section, const char *key)
{
    struct guess guess = {.given = key};
    for (const struct setting *each = config_table; each < config_table + SETTING_COUNT; each++) {
        guess_offer(&guess, each->key);
        if (!same_name(key, each->key)) continue;
        if (same_name(section, each->section)) return each;
        complain(draft, origin, NULL, "%s belongs in the section [%s]", each->key, each->section);
        return NULL;
    }
    complain(draft, origin, NULL, "no setting is called '%s'%s", config_shown(key), guess.hint);
    return NULL;
}

static void parse_or_complain(struct config_draft *draft, struct origin origin,
                              const struct setting *setting, const char *value)
{
    if (setting_parse(setting, value, draft->config)) return;
    char range[SETTING_TEXT_BYTES_MAX + 1];
    setting_range(setting, range);
    if (setting->type == SETTING_KEY)
        complain(draft, origin, setting, "must be %s, not %zu", range, strlen(value));
    else
        complain(draft, origin, setting, "must be %s, not '%s'", range, config_shown(value));
}

/* The key and its file are two ways to give one thing, so the later source replaces both. */
static void drop_other_key(struct config_draft *draft, struct origin origin,
                           const struct setting *setting)
{
    const struct setting *other =
        setting->type == SETTING_KEY ? SETTING_OF(ticket_key_file) : SETTING_OF(net.ticket_key);
    char *text = (char *)draft->config + other->offset;
    bool ordered = origin.line == 0 && origin.name != origin_environment;
    if (text[0] && !ordered && origin_of(draft, other)->name == origin.name)
        complain(draft, origin, setting, "cannot go with %s; keep one of them", other->key);
    text[0] = '\0';
}

void config_draft_set(struct config_draft *draft, struct origin origin,
                      const struct setting *setting, const char *value)
{
    struct origin earlier = *origin_of(draft, setting);
    if (origin.line > 0 && earlier.line > 0)
        complain(draft, origin, setting, "was already set on line %u", earlier.line);
    *origin_of(draft, setting) = origin;

    if ((setting->type == SETTING_KEY || setting->type == SETTING_KEY_FILE) && value[0])
        drop_other_key(draft, origin, setting);

    /* One byte more than a path may have, so that one that is cut short is refused. */
    char path[PATH_MAX + 1];
    const char *slash = origin.line > 0 ? strrchr(origin.name, '/') : NULL;
    bool is_path = setting->type == SETTING_PATH || setting->type == SETTING_KEY_FILE;
    if (is_path && slash && value[0] && value[0] != '/') {
        snprintf(path, sizeof path, "%.*s/%s", (int)(slash - origin.name), origin.name, value);
        value = path;
    }
    parse_or_complain(draft, origin, setting, value);
}

void config_draft_read_environment(struct config_draft *draft)
{
    for (const struct setting *each = config_table; each < config_table + SETTING_COUNT; each++) {
        char name[ORIGIN_BYTES_MAX + 1];
        name_variable(each, name);
        const char *value = getenv(name);
        if (value && value[0])
            config_draft_set(draft, (struct origin){origin_environment, 0}, each, value);
    }
}

/* Returns NULL, or the cause. */
static const char *take_key(struct config *config, const char *text, size_t size)
{
    _Static_assert(TICKET_KEY_BYTES_MIN == 32 && TICKET_KEY_BYTES_MAX == 255, "as in the message");
    bool whole = size <= KEY_FILE_BYTES_MAX;
    const char *cause = text_file_begin(&text, &size);
    if (cause) return cause;

    while (size > 0 && (text[size - 1] == '\n' || text[size - 1] == '\r')) size--;
    if (!whole || size < TICKET_KEY_BYTES_MIN || size > TICKET_KEY_BYTES_MAX ||
        memchr(text, '\n', size))
        return "the file must hold one line of 32 to 255 bytes";
    memcpy(config->net.ticket_key, text, size);
    config->net.ticket_key[size] = '\0';
    return NULL;
}

void config_draft_read_key_file(struct config_draft *draft)
{
    if (!draft->config->ticket_key_file[0]) return;
    struct buffer file = {0};
    int error = text_file_read(draft->config->ticket_key_file, KEY_FILE_BYTES_MAX, &file);
    const char *cause =
        error ? strerror(error) : take_key(draft->config, (const char *)file.bytes, file.size);
    memory_wipe(file.bytes, file.size);
    buffer_free(&file);

    /* Not naming the path, which may be the key itself by mistake. */
    const struct setting *setting = SETTING_OF(ticket_key_file);
    if (cause) complain(draft, *origin_of(draft, setting), setting, "%s", cause);
}

void config_draft_finish(struct config_draft *draft)
{
    struct settings *game = &draft->config->game;
    const struct net_settings *net = &draft->config->net;

    const struct setting *send = SETTING_OF(net.send_hz);
    if (net->send_hz > 0 && game->tick_hz % net->send_hz != 0)
        complain(draft, *origin_of(draft, send), send, "must divide tick_hz (%u), and %u does not",
                 game->tick_hz, net->send_hz);

    const struct setting *lag = SETTING_OF(net.lag_bytes);
    if (!origin_of(draft, lag)->name) lag = SETTING_OF(net.send_queue_bytes);
    if (net->lag_bytes >= net->send_queue_bytes)
        complain(draft, *origin_of(draft, lag), lag,
                 "lag_bytes (%u) must be below send_queue_bytes (%u)", net->lag_bytes,
                 net->send_queue_bytes);

    const struct setting *passwords = SETTING_OF(game.passwords);
    if (!game->passwords && !game->guests && !net->ticket_key[0] &&
        !draft->config->ticket_key_file[0])
        complain(draft, *origin_of(draft, passwords), passwords,
                 "is off, with no guests and no ticket key, so nobody could log in");

    /* An account made without passwords could never log in again. */
    if (!game->passwords) game->registration = false;
}
