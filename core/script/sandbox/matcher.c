#include "core/script/sandbox/matcher.h"

#include <string.h>

#include "core/script/sandbox/budget.h"

enum { CHOICES_MAX = 200 };

/* One character of a pattern, a class such as %a, or a set in brackets. */
struct item {
    const char *start, *end;
};

/* A repetition that could yet take fewer characters, or with `-` more. */
struct choice {
    struct item item;
    const char *at, *least;
    int count;
    uint32_t open;
};

struct machine {
    struct matcher *matcher;
    const char *at;   /* In the subject. */
    const char *next; /* In the pattern. */
    size_t depth;
    struct choice choices[CHOICES_MAX];
};

static bool within(int c, int low, int high)
{
    return c >= low && c <= high;
}

/* As in the C locale. */
static bool in_class(int c, int class)
{
    bool letter = within(c | 0x20, 'a', 'z'), digit = within(c, '0', '9'), found;
    switch (within(class, 'A', 'Z') ? class | 0x20 : class) {
    case 'a': found = letter; break;
    case 'c': found = c < ' ' || c == 0x7f; break;
    case 'd': found = digit; break;
    case 'g': found = within(c, '!', '~'); break;
    case 'l': found = within(c, 'a', 'z'); break;
    case 'p': found = within(c, '!', '~') && !letter && !digit; break;
    case 's': found = c == ' ' || within(c, '\t', '\r'); break;
    case 'u': found = within(c, 'A', 'Z'); break;
    case 'w': found = letter || digit; break;
    case 'x': found = digit || within(c | 0x20, 'a', 'f'); break;
    case 'z': found = c == 0; break;
    default: return c == class;
    }
    return found != within(class, 'A', 'Z');
}

static bool in_set(int c, struct item set)
{
    const uint8_t *at = (const uint8_t *)set.start + 1, *end = (const uint8_t *)set.end - 1;
    bool negated = *at == '^', found = false;
    for (at += negated; at < end && !found; at++) {
        if (*at == '%') {
            found = in_class(c, *++at);
        } else if (at[1] == '-' && at + 2 < end) {
            found = within(c, at[0], at[2]);
            at += 2;
        } else {
            found = c == *at;
        }
    }
    return found != negated;
}

static void pay_for(const struct matcher *matcher, struct item item)
{
    sandbox_charge(matcher->lua, 1 + (size_t)(item.end - item.start) / 4);
}

static bool accepts(const struct matcher *matcher, struct item item, const char *at)
{
    pay_for(matcher, item);
    if (at == matcher->subject_end) return false;
    switch (*item.start) {
    case '.': return true;
    case '%': return in_class((uint8_t)*at, (uint8_t)item.start[1]);
    case '[': return in_set((uint8_t)*at, item);
    default: return *at == *item.start;
    }
}

static struct item item_at(const struct matcher *matcher, const char *start)
{
    const char *at = start + 1, *end = matcher->pattern_end;
    if (*start == '%') {
        if (at == end) luaL_error(matcher->lua, "malformed pattern (ends with '%%')");
        at++;
    } else if (*start == '[') {
        at += *at == '^';
        do { /* The first is never the closing bracket. */
            if (at == end) luaL_error(matcher->lua, "malformed pattern (missing ']')");
            at += *at == '%' && at + 1 < end ? 2 : 1;
        } while (*at != ']');
        at++;
    }
    return (struct item){start, at};
}

static void open_capture(struct machine *machine)
{
    struct matcher *matcher = machine->matcher;
    bool position = machine->next[1] == ')';
    if (matcher->count == MATCHER_CAPTURES_MAX) luaL_error(matcher->lua, "too many captures");
    if (!position) matcher->open |= 1U << matcher->count;
    matcher->captures[matcher->count++] = (struct matcher_capture){machine->at, NULL};
    machine->next += 1 + position;
}

static void close_capture(struct machine *machine)
{
    struct matcher *matcher = machine->matcher;
    int last = matcher->count - 1;
    while (last >= 0 && !(matcher->open >> last & 1)) last--;
    if (last < 0) {
        luaL_error(matcher->lua, "invalid pattern capture");
        return;
    }
    matcher->open &= ~(1U << last);
    matcher->captures[last].end = machine->at;
    machine->next++;
}

static bool match_balanced(struct machine *machine)
{
    const struct matcher *matcher = machine->matcher;
    if (matcher->pattern_end - machine->next < 4)
        luaL_error(matcher->lua, "malformed pattern (missing arguments to '%%b')");
    char left = machine->next[2], right = machine->next[3];
    const char *start = machine->at;
    if (start == matcher->subject_end || *start != left) return false;

    size_t depth = 1;
    for (machine->at++; depth > 0 && machine->at < matcher->subject_end; machine->at++) {
        if (*machine->at == right)
            depth--;
        else if (*machine->at == left)
            depth++;
    }
    sandbox_charge(matcher->lua, (size_t)(machine->at - start) / 4);
    machine->next += 4;
    return depth == 0;
}

static bool match_frontier(struct machine *machine)
{
    const struct matcher *matcher = machine->matcher;
    if (machine->next[2] != '[') luaL_error(matcher->lua, "missing '[' after '%%f' in pattern");
    struct item set = item_at(matcher, machine->next + 2);
    pay_for(matcher, set);
    machine->next = set.end;
    uint8_t before = machine->at == matcher->subject ? 0 : (uint8_t)machine->at[-1];
    return !in_set(before, set) && in_set((uint8_t)*machine->at, set);
}

static bool match_again(struct machine *machine)
{
    const struct matcher *matcher = machine->matcher;
    int index = machine->next[1] - '1';
    if (index < 0 || index >= matcher->count || matcher->open >> index & 1)
        return luaL_error(matcher->lua, "invalid capture index %%%d", index + 1);
    struct matcher_capture capture = matcher->captures[index];
    if (!capture.end || capture.end - capture.start > matcher->subject_end - machine->at)
        return false;

    size_t size = (size_t)(capture.end - capture.start);
    sandbox_charge(matcher->lua, size / BYTES_PER_INSTRUCTION);
    machine->at += size;
    machine->next += 2;
    return memcmp(capture.start, machine->at - size, size) == 0;
}

static bool match_item(struct machine *machine)
{
    const struct matcher *matcher = machine->matcher;
    struct item item = item_at(matcher, machine->next);
    char suffix = *item.end;
    bool optional = suffix == '*' || suffix == '-' || suffix == '?';
    bool repeated = optional || suffix == '+';
    machine->next = item.end + repeated;
    if (!accepts(matcher, item, machine->at)) return optional;

    const char *least = machine->at + !optional;
    if (suffix != '-') machine->at++;
    if (!repeated) return true;
    if (suffix == '*' || suffix == '+')
        while (accepts(matcher, item, machine->at)) machine->at++;

    if (machine->depth == CHOICES_MAX) return luaL_error(matcher->lua, "pattern too complex");
    machine->choices[machine->depth++] =
        (struct choice){item, machine->at, least, matcher->count, matcher->open};
    return true;
}

static bool advance(struct machine *machine)
{
    const struct matcher *matcher = machine->matcher;
    const char *next = machine->next;
    if (*next == '(') {
        open_capture(machine);
        return true;
    }
    if (*next == ')') {
        close_capture(machine);
        return true;
    }
    if (*next == '$' && next + 1 == matcher->pattern_end) {
        machine->next++;
        return machine->at == matcher->subject_end;
    }
    if (*next == '%' && next[1] == 'b') return match_balanced(machine);
    if (*next == '%' && next[1] == 'f') return match_frontier(machine);
    if (*next == '%' && within(next[1], '0', '9')) return match_again(machine);
    return match_item(machine);
}

/* Takes the next way of the latest choice that has one. */
static bool backtrack(struct machine *machine)
{
    struct matcher *matcher = machine->matcher;
    for (; machine->depth > 0; machine->depth--) {
        struct choice *choice = &machine->choices[machine->depth - 1];
        bool lazy = *choice->item.end == '-';
        if (lazy ? !accepts(matcher, choice->item, choice->at) : choice->at == choice->least)
            continue;
        choice->at += lazy ? 1 : -1;
        machine->at = choice->at;
        machine->next = choice->item.end + 1;
        matcher->count = choice->count;
        matcher->open = choice->open;
        return true;
    }
    return false;
}

const char *matcher_match(struct matcher *matcher, const char *start)
{
    struct machine machine; /* Its choices are too many to clear at each start. */
    machine.matcher = matcher;
    machine.at = start;
    machine.next = matcher->pattern;
    machine.depth = 0;
    matcher->count = 0;
    matcher->open = 0;
    for (;;) {
        sandbox_charge(matcher->lua, 1);
        if (machine.next == matcher->pattern_end) return machine.at;
        if (!advance(&machine) && !backtrack(&machine)) return NULL;
    }
}
