/* The value of a setting, from text and back. */
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "app/config_table.h"
#include "core/base/check.h"
#include "core/base/text.h"
#include "net/transport/origins.h"

/* The odd ones are true. */
static const char *const switch_names[] = {"off", "on", "false", "true", "no", "yes", "0", "1"};

#define ALPHANUMERICS "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static const char digits[] = "0123456789";

static int find_name(const char *text, const char *const names[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(text, names[i]) == 0) return (int)i;
    return -1;
}

static bool parse_number(const char *text, uint32_t min, uint32_t max, uint32_t *out)
{
    uint64_t number = 0;
    const char *at = text;
    for (; *at >= '0' && *at <= '9' && number <= max; at++)
        number = number * 10 + (uint64_t)(*at - '0');
    if (at == text || *at || number < min || number > max) return false;
    *out = (uint32_t)number;
    return true;
}

/* The size of ".5" and its like at the start of the text, or 0. */
static size_t fraction_size(const char *text)
{
    size_t size = text[0] == '.' ? strspn(text + 1, digits) : 0;
    return size > 0 ? 1 + size : 0;
}

static uint32_t nearest_ms(double seconds)
{
    return (uint32_t)(seconds * 2000 + 1) / 2;
}

static bool parse_seconds(const char *text, uint32_t min_ms, uint32_t max_ms, uint32_t *out_ms)
{
    const char *point = text + strspn(text, digits);
    double seconds = strtod(text, NULL);
    if (point[fraction_size(point)] || seconds < min_ms / 1e3 || seconds > max_ms / 1e3)
        return false;
    *out_ms = nearest_ms(seconds);
    return true;
}

/* Returns what follows the date and the time, of which the seconds or all may be left out. */
static const char *parse_calendar(const char *text, struct tm *fields)
{
    static const char *const forms[] = {"%FT%T", "%F %T", "%FT%R", "%F %R", "%F"};
    const char *rest = NULL;
    for (size_t i = 0; !rest && i < COUNT_OF(forms); i++) {
        *fields = (struct tm){0};
        rest = strptime(text, forms[i], fields);
    }
    return rest;
}

static bool parse_moment(const char *text, int64_t *wall_ms)
{
    struct tm fields, zone = {0};
    const char *rest = parse_calendar(text, &fields);
    if (!rest) return false;
    size_t fraction = fraction_size(rest);
    if (fraction > 0 && (rest - text != sizeof "1970-01-01T00:00:00" - 1)) return false;
    const char *end = rest[fraction] ? strptime(rest + fraction, "%z", &zone) : "";

    /* timegm() would take 30 February for a day in March. */
    int day = fields.tm_mday;
    int64_t seconds = timegm(&fields) - zone.tm_gmtoff;
    if (!end || *end || fields.tm_mday != day || seconds < 0) return false;
    char decimals[sizeof ".999"] = "";
    memcpy(decimals, rest, MIN(fraction, sizeof decimals - 1));
    *wall_ms = seconds * 1000 + nearest_ms(strtod(decimals, NULL));
    return true;
}

static bool set_address(struct sockaddr_storage *out, socklen_t *out_size, const void *address,
                        socklen_t size)
{
    *out = (struct sockaddr_storage){0};
    memcpy(out, address, size);
    *out_size = size;
    return true;
}

bool config_parse_address(const char *text, struct sockaddr_storage *address, socklen_t *size)
{
    char host[INET6_ADDRSTRLEN + sizeof "[]"] = "";
    const char *colon = strrchr(text, ':');
    size_t host_size = colon ? (size_t)(colon - text) : 0;
    uint32_t port;
    if (host_size == 0 || host_size >= sizeof host ||
        !parse_number(colon + 1, 0, UINT16_MAX, &port))
        return false;
    memcpy(host, text, host_size);

    if (host[0] == '[' && host[host_size - 1] == ']') {
        host[host_size - 1] = '\0';
        struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)port)};
        return inet_pton(AF_INET6, host + 1, &v6.sin6_addr) == 1 &&
               set_address(address, size, &v6, sizeof v6);
    }
    const char *dotted = strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : host;
    struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    return inet_pton(AF_INET, dotted, &v4.sin_addr) == 1 &&
           set_address(address, size, &v4, sizeof v4);
}

static bool parse_optional_address(const char *text, struct optional_address *out)
{
    if (strcasecmp(text, "off") == 0)
        out->size = 0;
    else if (!config_parse_address(text, &out->address, &out->size))
        return false;
    out->given = true;
    return true;
}

static bool parse_text(const char *text, size_t min, size_t max, char *out)
{
    if (strlen(text) < min || strlen(text) > max) return false;
    text_copy(out, max + 1, text);
    return true;
}

static bool parse_endpoint(const char *text, struct endpoint *out)
{
    struct endpoint endpoint = {0};
    bool bracketed = text[0] == '[';
    const char *host = text + bracketed;
    size_t size = strspn(host, bracketed ? ALPHANUMERICS ":." : ALPHANUMERICS ".-_");
    if ((size == 0 && text[0]) || size > HOST_BYTES_MAX) return false;
    memcpy(endpoint.host, host, size);

    const char *rest = host + size;
    if (bracketed && (*rest++ != ']' || !inet_pton(AF_INET6, endpoint.host, &(struct in6_addr){0})))
        return false;
    uint32_t port = 0;
    if (*rest && (*rest != ':' || !parse_number(rest + 1, 1, UINT16_MAX, &port))) return false;
    endpoint.port = (uint16_t)port;
    *out = endpoint;
    return true;
}

bool setting_parse(const struct setting *setting, const char *text, struct config *config)
{
    void *field = (char *)config + setting->offset;
    int index;
    switch (setting->type) {
    case SETTING_NUMBER: return parse_number(text, setting->min, setting->max, field);
    case SETTING_CORES:
        if (strcasecmp(text, "auto") != 0)
            return parse_number(text, setting->min, setting->max, field);
        *(uint32_t *)field = 0;
        return true;
    case SETTING_SECONDS: return parse_seconds(text, setting->min, setting->max, field);
    case SETTING_MOMENT: return parse_moment(text, field);
    case SETTING_SWITCH:
        index = find_name(text, switch_names, COUNT_OF(switch_names));
        if (index >= 0) *(bool *)field = index % 2 == 1;
        return index >= 0;
    case SETTING_CHOICE:
        index = find_name(text, setting->choices, setting->max + 1);
        if (index >= 0) *(unsigned *)field = (unsigned)index;
        return index >= 0;
    case SETTING_ADDRESS: return config_parse_address(text, field, &config->listen_size);
    case SETTING_OPTIONAL_ADDRESS: return parse_optional_address(text, field);
    case SETTING_ENDPOINT: return parse_endpoint(text, field);
    case SETTING_WORD:
        return !text[strspn(text, ALPHANUMERICS ".-_")] &&
               parse_text(text, setting->min, setting->max, field);
    case SETTING_ORIGINS: return origins_valid(text) && parse_text(text, 0, setting->max, field);
    case SETTING_NETWORKS: return proxies_parse(field, text);
    case SETTING_PATH: return parse_text(text, 1, PATH_MAX - 1, field);
    case SETTING_KEY: return parse_text(text, text[0] ? setting->min : 0, setting->max, field);
    case SETTING_FILE:
    case SETTING_KEY_FILE: return parse_text(text, 0, PATH_MAX - 1, field);
    }
    return false;
}

#define SAY(out, ...) (void)snprintf(out, SETTING_TEXT_BYTES_MAX + 1, __VA_ARGS__)

static void say_choices(const struct setting *setting, char out[SETTING_TEXT_BYTES_MAX + 1])
{
    SAY(out, "%s", setting->choices[0]);
    for (uint32_t i = 1; i <= setting->max; i++) {
        size_t size = strlen(out);
        snprintf(out + size, SETTING_TEXT_BYTES_MAX + 1 - size, "%s%s",
                 i < setting->max ? ", " : " or ", setting->choices[i]);
    }
}

void setting_range(const struct setting *setting, char out[SETTING_TEXT_BYTES_MAX + 1])
{
    switch (setting->type) {
    case SETTING_NUMBER: SAY(out, "%u to %u", setting->min, setting->max); break;
    case SETTING_CORES: SAY(out, "%u to %u, or auto", setting->min, setting->max); break;
    case SETTING_SECONDS: SAY(out, "%g to %g", setting->min / 1e3, setting->max / 1e3); break;
    case SETTING_MOMENT: SAY(out, "YYYY-MM-DDThh:mm:ssZ, from 1970"); break;
    case SETTING_SWITCH: SAY(out, "on or off"); break;
    case SETTING_CHOICE: say_choices(setting, out); break;
    case SETTING_ADDRESS: SAY(out, "IPv4:PORT, [IPv6]:PORT or localhost:PORT"); break;
    case SETTING_OPTIONAL_ADDRESS: SAY(out, "IPv4:PORT, [IPv6]:PORT, localhost:PORT or off"); break;
    case SETTING_KEY: SAY(out, "%u to %u bytes", setting->min, setting->max); break;
    case SETTING_ENDPOINT: SAY(out, "HOST or HOST:PORT"); break;
    case SETTING_WORD: SAY(out, "1 to %u letters, digits, . - or _", setting->max); break;
    case SETTING_ORIGINS: SAY(out, "a list of SCHEME://HOST[:PORT], loopback, null or *"); break;
    case SETTING_NETWORKS:
        SAY(out, "a list of up to %d IPv4[/BITS], IPv6/BITS up to 64, or ::1", PROXIES_MAX);
        break;
    case SETTING_PATH:
    case SETTING_FILE:
    case SETTING_KEY_FILE: SAY(out, "a path"); break;
    }
}

static void say_moment(int64_t wall_ms, char out[SETTING_TEXT_BYTES_MAX + 1])
{
    struct tm fields;
    CHECK(gmtime_r(&(time_t){wall_ms / 1000}, &fields));
    strftime(out, SETTING_TEXT_BYTES_MAX + 1, "%FT%TZ", &fields);
}

void setting_default(const struct setting *setting, char out[SETTING_TEXT_BYTES_MAX + 1])
{
    struct config config;
    config_defaults(&config);
    const void *field = (const char *)&config + setting->offset;
    switch (setting->type) {
    case SETTING_NUMBER: SAY(out, "%u", *(const uint32_t *)field); break;
    case SETTING_CORES: SAY(out, "auto"); break;
    case SETTING_SECONDS: SAY(out, "%g", *(const uint32_t *)field / 1e3); break;
    case SETTING_MOMENT: say_moment(*(const int64_t *)field, out); break;
    case SETTING_SWITCH: SAY(out, "%s", switch_names[*(const bool *)field]); break;
    case SETTING_CHOICE: SAY(out, "%s", setting->choices[*(const unsigned *)field]); break;
    case SETTING_ADDRESS: SAY(out, CONFIG_LISTEN_DEFAULT); break;
    case SETTING_OPTIONAL_ADDRESS: SAY(out, CONFIG_ADMIN_DEFAULT); break;
    case SETTING_ORIGINS:
    case SETTING_PATH: text_copy(out, SETTING_TEXT_BYTES_MAX + 1, field); break;
    case SETTING_WORD: SAY(out, "%s", setting->min > 0 ? (const char *)field : "none"); break;
    case SETTING_NETWORKS:
    case SETTING_ENDPOINT:
    case SETTING_FILE:
    case SETTING_KEY:
    case SETTING_KEY_FILE: SAY(out, "none"); break;
    }
}
