#include "app/config_draft.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/base/check.h"
#include "storage/text_file.h"

enum { KEY_FILE_BYTES_MAX = 4096 };

#define SETTING_OF(field) setting_at(offsetof(struct config, field))

const char origin_environment[] = "environment";
static const char variable_prefix[] = "WORLDRING_";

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
    snprintf(out, ORIGIN_BYTES_MAX + 1, "%s%s_%s", variable_prefix, setting->section, setting->key);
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

const struct setting *config_nearest(const char *section, const char *key)
{
    if (same_name(key, "port")) return SETTING_OF(listen);
    const struct setting *nearest = NULL, *end = config_table + SETTING_COUNT;
    for (const struct setting *each = config_table; each < end; each++)
        if (same_name(section, each->section) && same_name(key, each->key)) return each;

    struct guess guess = {.given = key};
    for (const struct setting *each = config_table; each < end; each++) {
        if (same_name(key, each->key)) return each;
        guess_offer(&guess, each->key);
        if (guess.nearest == each->key) nearest = each;
    }
    return nearest;
}

static bool is_section(const char *name)
{
    for (const struct setting *each = config_table; each < config_table + SETTING_COUNT; each++)
        if (same_name(name, each->section)) return true;
    return false;
}

const struct setting *config_draft_find(struct config_draft *draft, struct origin origin,
                                        const char *section, const char *key)
{
    const struct setting *near = config_nearest(section, key);
    bool exact = near && same_name(key, near->key);
    if (exact && same_name(section, near->section)) return near;

    bool bad_section = section[0] && !is_section(section);
    struct guess guess = {.given = section};
    for (size_t i = 0; bad_section && i < SETTING_COUNT; i++)
        guess_offer(&guess, config_table[i].section);
    if (bad_section && exact && (!guess.nearest || same_name(guess.nearest, near->section))) {
        complain(draft, origin, NULL, "no section is called '%s'; %s belongs in [%s]",
                 config_shown(section), near->key, near->section);
    } else if (bad_section) {
        complain(draft, origin, NULL, "no section is called '%s'%s", config_shown(section),
                 guess.hint);
    } else if (exact) {
        complain(draft, origin, NULL, "%s belongs in the section [%s]", near->key, near->section);
    } else if (near) {
        complain(draft, origin, NULL, "no setting is called '%s'; did you mean '%s'?",
                 config_shown(key), near->key);
    } else {
        complain(draft, origin, NULL, "no setting is called '%s'", config_shown(key));
    }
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
    const struct setting *other = setting->type == SETTING_KEY ? setting + 1 : setting - 1;
    if (MAX(setting, other)->type != SETTING_KEY_FILE) return;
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
    bool is_path = setting->type == SETTING_PATH || setting->type == SETTING_FILE ||
                   setting->type == SETTING_KEY_FILE;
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

/* `name` has the prefix. */
static void check_variable(struct problems *warnings, const char *name)
{
    const char *key = name + strlen(variable_prefix);
    char word[ORIGIN_BYTES_MAX + 1], meant[ORIGIN_BYTES_MAX + 1];
    size_t size = strcspn(key, "_");
    snprintf(word, sizeof word, "%.*s", (int)size, key);
    bool has_section = is_section(word);
    if (has_section) key += size + (key[size] == '_');

    const struct setting *near = config_nearest(word, key);
    if (!has_section && !(near && same_name(key, near->key))) return;
    if (!near) {
        problems_add(warnings, "warning: %s names no setting", name);
        return;
    }
    name_variable(near, meant);
    if (strcmp(name, meant) != 0)
        problems_add(warnings, "warning: %s names no setting; did you mean '%s'?", name, meant);
}

void config_check_environment(struct problems *warnings)
{
    for (char **each = environ; each && *each; each++) {
        const char *equals = strchr(*each, '=');
        if (!equals || !equals[1] || strncmp(*each, variable_prefix, strlen(variable_prefix)) != 0)
            continue;
        char name[ORIGIN_BYTES_MAX + 1] = "";
        memcpy(name, *each, MIN((size_t)(equals - *each), ORIGIN_BYTES_MAX));
        check_variable(warnings, name);
    }
}

static bool take_key(struct config *config, const struct setting *key, const char *text,
                     size_t size)
{
    while (size > 0 && (text[size - 1] == '\n' || text[size - 1] == '\r')) size--;
    if (size < key->min || size > key->max || memchr(text, '\n', size)) return false;
    char *field = (char *)config + key->offset;
    memcpy(field, text, size);
    field[size] = '\0';
    return true;
}

/* A key in place of its path is a long last part or, if it is base64 and has slashes, a long run of
 * letters and digits with capitals among them. */
static bool may_be_key(const char *path)
{
    const char *end = path + strlen(path), *run = end;
    bool capitals = false;
    while (run > path && (isalnum((uint8_t)run[-1]) || strchr("+/=", run[-1])))
        capitals |= isupper((uint8_t) * --run) != 0;
    return strlen(basename(path)) >= TICKET_KEY_BYTES_MIN ||
           (capitals && end - run >= TICKET_KEY_BYTES_MIN);
}

static void read_key_file(struct config_draft *draft, const struct setting *setting)
{
    const struct setting *key = setting - 1;
    const char *path = (const char *)draft->config + setting->offset;
    if (!path[0]) return;
    struct buffer file = {0};
    int error = text_file_read(path, KEY_FILE_BYTES_MAX, &file);
    const char *text = (const char *)file.bytes;
    size_t size = file.size;
    const char *cause = error ? strerror(error) : text_file_begin(&text, &size);

    struct origin origin = *origin_of(draft, setting);
    if (may_be_key(path)) path = "(not shown, as it looks like a key)";
    if (cause)
        complain(draft, origin, setting, "%s: %s", path, cause);
    else if (file.size > KEY_FILE_BYTES_MAX || !take_key(draft->config, key, text, size))
        complain(draft, origin, setting, "%s: the file must hold one line of %u to %u bytes", path,
                 key->min, key->max);
    memory_wipe(file.bytes, file.size);
    buffer_free(&file);
}

void config_draft_read_key_files(struct config_draft *draft)
{
    for (const struct setting *each = config_table; each < config_table + SETTING_COUNT; each++)
        if (each->type == SETTING_KEY_FILE) read_key_file(draft, each);
}

/* Complains if the first of two texts is given without the second. */
static void check_needs(struct config_draft *draft, const char *given, const char *needed)
{
    if (!given[0] || needed[0]) return;
    const char *base = (const char *)draft->config;
    const struct setting *setting = setting_at((size_t)(given - base)),
                         *other = setting_at((size_t)(needed - base));
    complain(draft, *origin_of(draft, setting), setting, "needs %s.%s too", other->section,
             other->key);
}

static void check_service(struct config_draft *draft, const struct service_config *service)
{
    check_needs(draft, service->tls_cert_file, service->tls_key_file);
    check_needs(draft, service->tls_key_file, service->tls_cert_file);
}

static void check_transport(struct config_draft *draft)
{
    const struct config *config = draft->config;
    check_needs(draft, config->tls_cert_file, config->tls_key_file);
    check_needs(draft, config->tls_key_file, config->tls_cert_file);
    const struct setting *require = SETTING_OF(net.require_tls);
    if (config->net.require_tls && !config->tls_cert_file[0])
        complain(draft, *origin_of(draft, require), require, "needs transport.tls_cert_file too");
}

/* HTTP and browsers would not carry anything else as it is. */
static void check_admin_token(struct config_draft *draft)
{
    const struct admin_config *admin = &draft->config->admin;
    const struct setting *given =
        admin->token_file[0] ? SETTING_OF(admin.token_file) : SETTING_OF(admin.token);
    const char *at = admin->token;
    while (*at > ' ' && *at <= '~') at++;
    if (*at)
        complain(draft, *origin_of(draft, given), given,
                 "byte %td of the token is a space, or is not visible ASCII",
                 at - admin->token + 1);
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

    check_transport(draft);
    check_admin_token(draft);
    check_service(draft, &draft->config->postgres);
    check_service(draft, &draft->config->nats);
    check_needs(draft, draft->config->nats.url, draft->config->postgres.url);

    /* An account made without passwords could never log in again. */
    if (!game->passwords) game->registration = false;
}
