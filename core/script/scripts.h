/* A shard's scripts, as the rules see them.
 *
 * The rules never call a script from within a loop or from within another script. They queue
 * notices, which instance_settle() delivers; only a player's request asks a script at once. */
#pragma once

#include "core/base/buffer.h"
#include "core/instance/instance.h"
#include "core/script/sandbox.h"
#include "core/state.h"

/* Loads them into a state of their own, and throws it away. Reports each file that does not
 * compile, or else the error that ended the load. */
bool scripts_check(const struct world *world, const struct settings *settings,
                   const struct sources *sources,
                   void (*report)(void *context, const char *problem), void *context);

/* If they fail, that is logged and any earlier ones stay. */
bool scripts_load(struct realm *realm, const struct sources *sources);

/* Both take NULL. */
void scripts_free(struct scripts *scripts);
size_t scripts_bytes(const struct scripts *scripts);

void playbook_init(struct realm *realm, struct instance *instance, const struct seat *seat);
void playbook_free(struct realm *realm, struct instance *instance);

/* When it stops being deserted. */
void playbook_start(struct realm *realm, struct instance *instance);

/* Another shard may have stored a variable of the map, so they will be read again. Any one of this
 * shard's zones of it will do. */
void playbook_doubt(struct realm *realm, struct instance *instance);

static inline bool scripts_listen(const struct realm *realm, enum hook hook)
{
    return realm->hooks >> hook & 1;
}

/* Whether a handler names this subject. */
bool scripts_handle(const struct realm *realm, enum hook hook, const char *subject);

/* False if it is dropped. */
bool scripts_queue(struct realm *realm, struct instance *instance, struct notice notice);
void scripts_run_queue(struct realm *realm, struct instance *instance);

/* Either entity may be NULL. If the first is gone by the time of delivery, there is none. */
static inline void scripts_notify_numbers(struct realm *realm, struct instance *instance,
                                          enum hook hook, const char *subject,
                                          const struct entity *first, const struct entity *second,
                                          int32_t n, int32_t m)
{
    if (scripts_listen(realm, hook))
        scripts_queue(realm, instance,
                      (struct notice){.hook = hook,
                                      .subject = subject,
                                      .first = first ? first->id : 0,
                                      .second = second ? second->id : 0,
                                      .numbers = {n, m}});
}

static inline void scripts_notify(struct realm *realm, struct instance *instance, enum hook hook,
                                  const char *subject, const struct entity *first,
                                  const struct entity *second)
{
    scripts_notify_numbers(realm, instance, hook, subject, first, second, 0, 0);
}

/* Asks a veto's handlers. `target` is an id, or 0. */
enum result scripts_allow(struct realm *realm, struct player *player, enum hook hook,
                          const char *subject, uint64_t target);

/* The same for a line of chat, which they may also replace. */
enum result scripts_filter(struct realm *realm, struct player *player, enum channel channel,
                           char line[CHAT_BYTES_MAX + 1]);

/* Actions. For the last, scripts_handle() has said yes. */
enum result scripts_interact(struct realm *realm, struct player *player,
                             const struct request *request);
enum result scripts_choose(struct realm *realm, struct player *player,
                           const struct request *request);
enum result scripts_receive(struct realm *realm, struct player *player,
                            const struct request *request);
enum result scripts_use(struct realm *realm, struct player *player, const struct item *item,
                        const struct request *request);

void scripts_close_menu(struct realm *realm, struct player *player);

/* Whether the player has a menu that could still be chosen from. A crossing would close it. */
bool scripts_menu_binds(const struct realm *realm, const struct player *player);

/* For an entity that is leaving its instance. */
void scripts_forget(struct realm *realm, struct entity *entity);

enum { STATE_BYTES_MAX = 64 << 10 };

/* These carry `entity.state` to another zone, outside any handler. The first appends nothing if
 * there is none, and comes before scripts_forget(). The second comes once the entity is in the
 * grid. What cannot go along is logged, and counted in `script_states_cut`. */
void scripts_pack_state(struct realm *realm, struct entity *entity, struct buffer *out);
void scripts_unpack_state(struct realm *realm, struct instance *instance, struct entity *entity,
                          struct span packed);

/* Queues what a script of another zone gave errand_order(), for the next instance_settle(). */
void scripts_obey(struct realm *realm, struct instance *instance, struct entity *entity,
                  struct span order);
