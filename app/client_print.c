#include "app/client_print.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/client_describe.h"
#include "core/base/check.h"

/* Jansson leaves these raw, but a terminal acts on them: DEL, the C1 controls, and Unicode's line
 * separators and changes of direction. Returns the size of the one at `text`, or 0. */
static size_t control_at(const unsigned char *text, unsigned *point)
{
    if (text[0] == 0x7f) {
        *point = text[0];
        return 1;
    }
    if (text[0] == 0xc2 && text[1] < 0xa0) {
        *point = text[1];
        return 2;
    }
    if (text[0] != 0xe2) return 0;
    *point = 0x2000U | (text[1] & 0x3fU) << 6 | (text[2] & 0x3fU);
    return (*point >= 0x2028 && *point <= 0x202e) || (*point >= 0x2066 && *point <= 0x2069) ? 3 : 0;
}

static void put_json(const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    CHECK(text);
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        unsigned point;
        size_t size = control_at(at, &point);
        if (size > 0)
            printf("\\u%04X", point);
        else
            putchar(*at);
        at += MAX(size, 1);
    }
    free(text);
}

static bool is_word(const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,";
    return text && *text && text[strspn(text, plain)] == '\0';
}

static void put_pairs(json_t *fields)
{
    for (void *at = json_object_iter(fields); at; at = json_object_iter_next(fields, at)) {
        const json_t *value = json_object_iter_value(at);
        printf(" %s=", json_object_iter_key(at));
        if (json_is_real(value))
            printf("%.2f", json_real_value(value));
        else if (is_word(json_string_value(value)))
            fputs(json_string_value(value), stdout);
        else
            put_json(value);
    }
}

void print_line(const struct printer *printer, const char *event, json_t *fields)
{
    if (printer->json) {
        fields = describe_join(json_pack("{ss}", "event", event), fields);
        put_json(fields);
    } else {
        fputs(event, stdout);
        put_pairs(fields);
    }
    putchar('\n');
    fflush(stdout);
    json_decref(fields);
}

/* Events that are not listed are not printed. */
static const struct {
    const char *name;
    enum { PLAIN, ANSWER, NOISE } sort;
} events[] = {
    [WR_EVENT_WELCOME] = {"welcome", PLAIN},
    [WR_EVENT_CLOSED] = {"closed", PLAIN},
    [WR_EVENT_PONG] = {"pong", PLAIN},
    [WR_EVENT_QUEUED] = {"queued", PLAIN},
    [WR_EVENT_HANDOFF] = {"handoff", PLAIN},
    [WR_EVENT_LOGGED_IN] = {"logged_in", ANSWER},
    [WR_EVENT_CHARACTER] = {"character", PLAIN},
    [WR_EVENT_LISTED] = {"listed", ANSWER},
    [WR_EVENT_CREATED] = {"created", ANSWER},
    [WR_EVENT_SELECTED] = {"selected", ANSWER},
    [WR_EVENT_TRANSITION] = {"transition", ANSWER},
    [WR_EVENT_PORTAL] = {"portal", PLAIN},
    [WR_EVENT_ITEM] = {"item", PLAIN},
    [WR_EVENT_ITEM_GONE] = {"item_gone", PLAIN},
    [WR_EVENT_OUTCOME] = {"outcome", ANSWER},
    [WR_EVENT_EMOTED] = {"emoted", PLAIN},
    [WR_EVENT_VIEW_CHECKED] = {"view_checked", PLAIN},
    [WR_EVENT_DOOR] = {"door", PLAIN},
    [WR_EVENT_REGION] = {"region", PLAIN},
    [WR_EVENT_LIGHT] = {"light", PLAIN},
    [WR_EVENT_CASTING] = {"casting", PLAIN},
    [WR_EVENT_CAST_ENDED] = {"cast_ended", PLAIN},
    [WR_EVENT_HIT] = {"hit", PLAIN},
    [WR_EVENT_PROGRESS] = {"progress", PLAIN},
    [WR_EVENT_GOLD] = {"gold", PLAIN},
    [WR_EVENT_BANK] = {"bank", PLAIN},
    [WR_EVENT_TRADE] = {"trade", PLAIN},
    [WR_EVENT_MENU] = {"menu", PLAIN},
    [WR_EVENT_NOTICE] = {"notice", PLAIN},
    [WR_EVENT_CHAT] = {"chat", PLAIN},
    [WR_EVENT_BAND] = {"band", PLAIN},
    [WR_EVENT_MEMBER] = {"member", PLAIN},
    [WR_EVENT_INVITED] = {"invited", PLAIN},
    [WR_EVENT_DECLINED] = {"declined", PLAIN},
    [WR_EVENT_GAME] = {"game", PLAIN},
    [WR_EVENT_SPAWN] = {"spawn", NOISE},
    [WR_EVENT_CHANGE] = {"change", NOISE},
    [WR_EVENT_DESPAWN] = {"despawn", NOISE},
    [WR_EVENT_VITALS] = {"vitals", NOISE},
    [WR_EVENT_FIELD] = {"field", NOISE},
};

static bool has_result(const struct wr_event *event)
{
    if (event->type == WR_EVENT_TRADE) return event->trade->state == WR_TRADE_ENDED;
    return event->type == WR_EVENT_CAST_ENDED || events[event->type].sort == ANSWER;
}

void print_event(const struct printer *printer, const struct wr_event *event)
{
    if (event->type >= COUNT_OF(events) || !events[event->type].name) return;
    if (printer->quiet && events[event->type].sort == NOISE) return;

    bool refused = events[event->type].sort == ANSWER && event->result != WR_OK;
    json_t *fields = refused ? json_object() : describe_event(event);
    if (has_result(event))
        fields = describe_join(json_pack("{ss}", "result", wr_result_name(event->result)), fields);
    print_line(printer, events[event->type].name, fields);
}

void print_count(const struct printer *printer, const char *command, size_t count)
{
    print_line(printer, command, json_pack("{sI}", "count", (json_int_t)count));
}
