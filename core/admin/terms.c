#include <inttypes.h>
#include <string.h>

#include "core/admin/proceeding.h"
#include "core/item/deal.h"
#include "core/session/name.h"

#define REFUSE(result, ...) (decree_answer(realm, proceeding, result, __VA_ARGS__), false)

static bool accept_sanction(struct realm *realm, struct proceeding *proceeding)
{
    const struct decree *decree = proceeding->decree;
    if (strlen(decree->text) > SANCTION_REASON_BYTES_MAX)
        return REFUSE(RESULT_NOT_ALLOWED, "a reason has at most %d bytes",
                      SANCTION_REASON_BYTES_MAX);
    return decree->amount <= BAN_SECONDS_MAX ||
           REFUSE(RESULT_NOT_ALLOWED, "a ban of over 50 years is one for good: give no time");
}

static bool accept_teleport(struct realm *realm, struct proceeding *proceeding)
{
    const struct decree *decree = proceeding->decree;
    const struct map *map = world_map(realm->world, decree->text);
    struct cell tile = decree->tile;
    if (!map) return REFUSE(RESULT_MAP_NOT_FOUND, "the world has no map \"%s\"", decree->text);
    if (decree->has_tile &&
        (!rect_contains(map->terrain.bounds, tile) || terrain_blocked(&map->terrain, tile)))
        return REFUSE(RESULT_BAD_TARGET, "%d,%d of \"%s\" is a wall, or outside it", tile.x, tile.y,
                      map->label);
    proceeding->to =
        (struct whereabouts){.map = map,
                             .at = decree->has_tile ? tile_centre(tile, map->safe_start.z)
                                                    : map_spawn(map, &realm->random)};
    proceeding->decree->to = location_of(proceeding->to);
    return true;
}

static bool accept_grant(struct realm *realm, struct proceeding *proceeding)
{
    const struct decree *decree = proceeding->decree;
    const struct item_type *type = world_item_type(realm->world, decree->text);
    if (!type) return REFUSE(RESULT_NOT_FOUND, "the world has no item type \"%s\"", decree->text);
    proceeding->item_type = type;
    uint64_t most = (uint64_t)type->stack_max * DEAL_ITEMS_MAX;
    return (decree->amount >= 1 && decree->amount <= most) ||
           REFUSE(RESULT_NOT_ALLOWED, "the count of \"%s\" must be from 1 to %" PRIu64, type->label,
                  most);
}

static bool accept_name(struct realm *realm, struct proceeding *proceeding)
{
    const char *name = proceeding->decree->text;
    return (strlen(name) <= NAME_BYTES_MAX &&
            name_fold(NAME_OF_CHARACTER, name, proceeding->folded)) ||
           REFUSE(RESULT_BAD_NAME, "a name has 2 to 24 letters and digits, with at most one space, "
                                   "-, _ or ' between any two");
}

bool terms_accept(struct realm *realm, struct proceeding *proceeding)
{
    const struct decree *decree = proceeding->decree;
    CHECK(decree->type < DECREE_LOCATE || !decree->login);
    if (!text_is_line(decree->name) || !text_is_line(decree->text))
        return REFUSE(RESULT_NOT_ALLOWED, "a text has a control character");
    /* A remark quotes these, and must not be cut within a character. */
    if ((decree->type == DECREE_TELEPORT || decree->type == DECREE_GRANT) &&
        strlen(decree->text) > LABEL_BYTES_MAX)
        return REFUSE(RESULT_NOT_ALLOWED, "the name of a map or an item type has at most %d bytes",
                      LABEL_BYTES_MAX);

    switch (decree->type) {
    case DECREE_ANNOUNCE:
        return decree->text[0] || REFUSE(RESULT_NOT_ALLOWED, "an announcement needs some text");
    case DECREE_KICK:
    case DECREE_BAN: return accept_sanction(realm, proceeding);
    case DECREE_PASSWORD:
        CHECK(strlen(decree->text) <= PASSWORD_HASH_BYTES_MAX);
        return decree->login == ACCOUNT_PASSWORD ||
               REFUSE(RESULT_NOT_ALLOWED, "an account of a ticket or a guest has no password");
    case DECREE_TELEPORT: return accept_teleport(realm, proceeding);
    case DECREE_GRANT: return accept_grant(realm, proceeding);
    case DECREE_RENAME: return accept_name(realm, proceeding);
    default: return true;
    }
}
