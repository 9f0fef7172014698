/* The inside of the scripts' host, shared by the files of this folder. */
#pragma once

#include <lauxlib.h>

#include "core/item/deal.h"
#include "core/script/scripts.h"

enum { INSTANCE_TIMERS_MAX = 16384 };

struct listeners {
    ARRAY(int) functions;
    int origin; /* For an action: a reference to the "FILE:LINE" that registered it. */
};

/* What one load of the scripts registered. */
struct handlers {
    uint64_t hooks;
    uint32_t count;
    struct table by_subject;
    struct listeners general[HOOK_TIMER];
};

/* The handler that is running. */
struct call {
    struct instance *instance; /* NULL between calls. */
    struct notice notice;
    struct span data;
    char *line;    /* Of chat, which handlers may replace. */
    uint64_t item; /* That is being used. */
    struct player *actor;
    uint16_t sequence;

    struct deal *deal; /* NULL until it needs one. */
    int outcome;       /* A reference, or 0. */
};

struct sighted {
    uint64_t distance_squared;
    struct entity *entity;
};

struct log_quota {
    uint64_t second;
    uint32_t lines;
};

struct scripts {
    struct realm *realm; /* NULL in a check. */
    const struct world *world;
    struct sandbox *sandbox;
    struct handlers handlers, *loading;
    struct call call;
    int call_method;               /* A reference to orders_call_method(). */
    ARRAY(struct sighted) sighted; /* Here, since an error would leak it from the stack. */

    int64_t
        allowance; /* Instructions. It fills at `script_tick_instructions` a tick, up to as many. */
    uint64_t allowance_ms;

    struct version_clock versions; /* For the variables of maps that are cut. */

    /* Apart, so that printing cannot hide an error. */
    struct log_quota errors, prints;
};

struct menu {
    uint16_t id;
    uint8_t count;
    uint64_t speaker;
    int functions[MENU_CHOICES_MAX]; /* 0 for a choice that only closes it. */
};

/* A reload reaches the shards one by one, so another may have scripts while this has none. */
static inline bool scripts_loaded(const struct realm *realm)
{
    return realm->stats.script_loads > 0;
}

/* scripts.c. Lines beyond a few a second are left out. */
void scripts_log(struct scripts *scripts, enum log_level level, const char *line);
void scripts_unref(struct scripts *scripts, int *reference);

/* handlers.c */
const char *hook_arguments(enum hook hook);
const struct listeners *handlers_find(const struct handlers *handlers, enum hook hook,
                                      const char *subject);
void handlers_free(struct scripts *scripts, struct handlers *handlers);
int handlers_register(lua_State *lua);

/* calls.c. Each handler has a deal of its own, but those of a veto share one. */
enum result calls_run(struct realm *realm, int function, const struct call *call);
void calls_notify(struct realm *realm, const struct call *call);
enum result calls_veto(struct realm *realm, const struct call *call);

/* queue.c: whether the instance's scripts may run now, and what they have just spent. */
bool queue_has_allowance(struct realm *realm, struct instance *instance);
void queue_charge(struct realm *realm, struct instance *instance, uint32_t instructions);

/* Frees what a notice owns. */
void queue_release(struct realm *realm, struct playbook *playbook, struct notice *notice);

/* reading.c: whether the instance's variables have been read. If not, they will be. */
bool playbook_ready(struct realm *realm, struct instance *instance);

/* playbook.c. Takes the reference. */
void playbook_add_timer(struct realm *realm, struct instance *instance, uint64_t delay_ms,
                        int function);
