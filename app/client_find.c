#include "app/client_find.h"

#include <string.h>
#include <strings.h>

#include "app/client_parse.h"

/* A walker in a straight line gets no frames, so the last one may be long past. */
uint32_t find_present_tick(const struct shell *shell)
{
    uint32_t clock = wr_client_time(shell->client, wr_now_us()).tick;
    uint32_t frame = wr_view_tick(shell->client);
    return (int32_t)(clock - frame) > 0 ? clock : frame;
}

struct wr_position find_own_position(const struct shell *shell)
{
    const struct wr_entity *self = wr_view_self(shell->client);
    return self ? wr_entity_position(self, find_present_tick(shell))
                : wr_client_map(shell->client)->arrival;
}

struct sought {
    const char *word;
    bool on_ground;
};

static bool matches(const struct wr_entity *entity, const struct sought *sought)
{
    if ((entity->kind == WR_ENTITY_ITEM) != sought->on_ground) return false;
    if (entity->health_max > 0 && entity->health == 0) return false;
    return *sought->word &&
           (strcmp(entity->type, sought->word) == 0 || strcasecmp(entity->name, sought->word) == 0);
}

static uint64_t nearest_match(const struct shell *shell, const struct sought *sought)
{
    struct wr_position here = find_own_position(shell);
    uint64_t nearest = 0;
    double least = 0;
    uint32_t cursor = 0, tick = find_present_tick(shell);
    for (const struct wr_entity *entity; (entity = wr_view_next(shell->client, &cursor));) {
        if (!matches(entity, sought)) continue;
        struct wr_position at = wr_entity_position(entity, tick);
        double dx = (double)at.x - here.x, dy = (double)at.y - here.y;
        if (nearest && dx * dx + dy * dy >= least) continue;
        nearest = entity->id;
        least = dx * dx + dy * dy;
    }
    return nearest;
}

static bool sees_match(const struct shell *shell, const void *sought)
{
    return nearest_match(shell, sought) != 0;
}

static bool find_entity(struct shell *shell, const struct sought *sought, uint64_t *id)
{
    if (!sees_match(shell, sought) && parse_unsigned(sought->word, UINT64_MAX, id)) return true;
    shell_wait(shell, sees_match, sought, SHELL_SETTLE_MS);
    *id = nearest_match(shell, sought);
    return *id != 0 ||
           shell_fail(shell, "no %s'%s' in view", sought->on_ground ? "" : "living ", sought->word);
}

bool find_on_ground(struct shell *shell, const char *word, uint64_t *id)
{
    return find_entity(shell, &(struct sought){word, true}, id);
}

bool find_living(struct shell *shell, const char *word, uint64_t *id)
{
    return find_entity(shell, &(struct sought){word, false}, id);
}

bool find_position(const struct shell *shell, const char *word, struct wr_position *at)
{
    uint64_t id = nearest_match(shell, &(struct sought){word, false});
    if (!id) id = nearest_match(shell, &(struct sought){word, true});
    if (id) *at = wr_entity_position(wr_view_find(shell->client, id), find_present_tick(shell));
    return id != 0;
}

static bool fits(const struct wr_item *item, const struct item_search *search)
{
    for (size_t i = 0; i < search->taken_count; i++)
        if (search->taken[i] == item->id) return false;
    return (!search->in || strcmp(item->container, search->in) == 0) &&
           (!search->outside || strcmp(item->container, search->outside) != 0);
}

bool find_item(const struct shell *shell, const char *word, struct item_search search, uint64_t *id)
{
    size_t count;
    const struct wr_item *items = wr_client_items(shell->client, &count);
    *id = 0;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(items[i].type, word) != 0 || !fits(&items[i], &search)) continue;
        bool in_bag = strcmp(items[i].container, "bag") == 0;
        if (in_bag || !*id) *id = items[i].id;
        if (in_bag) break;
    }
    if (*id || parse_unsigned(word, UINT64_MAX, id)) return true;
    const char *other = search.taken_count > 0 ? "other " : "";
    if (search.in) return shell_fail(shell, "no %s'%s' in the %s", other, word, search.in);
    if (search.outside) return shell_fail(shell, "no '%s' outside the %s", word, search.outside);
    return shell_fail(shell, "you have no '%s'", word);
}
