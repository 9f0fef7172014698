#include "core/protocol/codes.h"

#include "core/base/check.h"

#define X(name, value, text) [value] = (text),
static const char *const results[] = {RESULTS(X)};
static const char *const close_reasons[] = {CLOSE_REASONS(X)};
#undef X

const char *result_name(unsigned result)
{
    return result < COUNT_OF(results) ? results[result] : "unknown";
}

const char *close_reason_name(unsigned reason)
{
    return reason < COUNT_OF(close_reasons) ? close_reasons[reason] : "unknown";
}

const char *channel_name(unsigned channel)
{
    static const char *const names[] = {"say", "whisper", "party", "guild", "global", "system"};
    return channel < COUNT_OF(names) ? names[channel] : "unknown";
}

const char *rank_name(unsigned rank)
{
    static const char *const names[] = {"none", "member", "officer", "leader"};
    return rank < COUNT_OF(names) ? names[rank] : "unknown";
}
