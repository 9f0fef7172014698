#include "app/client_commands.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "app/client_actions.h"
#include "app/client_describe.h"
#include "app/client_find.h"
#include "app/client_parse.h"
#include "core/base/check.h"

enum {
    WAIT_S_MAX = 86400,
    /* A player may stand while the server searches for the way. */
    SEARCH_MS = 1000,
    /* A server with view checks off says nothing. */
    CHECK_MS = 3000,
};

static bool ask(struct shell *shell, int status, enum wr_event_type answer)
{
    return shell_ask(shell, status, answer, SHELL_ANSWER_MS);
}

static bool run_register(struct shell *shell, const char **words)
{
    return ask(shell, wr_register(shell->client, words[0], words[1]), WR_EVENT_LOGGED_IN);
}

static bool run_login(struct shell *shell, const char **words)
{
    return ask(shell, wr_login(shell->client, words[0], words[1]), WR_EVENT_LOGGED_IN);
}

static bool run_ticket(struct shell *shell, const char **words)
{
    return ask(shell, wr_login_ticket(shell->client, words[0]), WR_EVENT_LOGGED_IN);
}

static bool run_guest(struct shell *shell, const char **words)
{
    uint8_t key[WR_SECRET_BYTES];
    if (!*words[0]) {
        if (getentropy(key, sizeof key) != 0) return shell_fail(shell, "cannot draw a key");
        char hex[2 * sizeof key + 1];
        for (size_t i = 0; i < sizeof key; i++) snprintf(hex + 2 * i, 3, "%02x", key[i]);
        print_line(&shell->printer, "guest", json_pack("{ss}", "key", hex));
    } else if (!parse_hex(words[0], key, sizeof key)) {
        return shell_fail(shell, "a guest key is %zu hex digits", 2 * sizeof key);
    }
    return ask(shell, wr_login_guest(shell->client, key), WR_EVENT_LOGGED_IN);
}

static bool list_characters(struct shell *shell)
{
    return ask(shell, wr_list_characters(shell->client), WR_EVENT_LISTED);
}

static bool run_create(struct shell *shell, const char **words)
{
    return ask(shell, wr_create_character(shell->client, words[0]), WR_EVENT_CREATED);
}

/* Sets `shell->found` to the character's id, or to 0. */
static bool find_character(struct shell *shell, const char *name)
{
    shell->wanted = name;
    shell->found = 0;
    bool listed = list_characters(shell);
    shell->wanted = NULL;
    return listed;
}

static bool has_landed(const struct shell *shell, const void *unused)
{
    (void)unused;
    return shell->in_view || shell->turned_away;
}

static bool select_found(struct shell *shell)
{
    return ask(shell, wr_select_character(shell->client, shell->found), WR_EVENT_SELECTED) &&
           shell_expect(shell, has_landed, NULL);
}

static bool run_select(struct shell *shell, const char **words)
{
    if (!find_character(shell, words[0])) return false;
    if (!shell->found) return shell_fail(shell, "this account has no character '%s'", words[0]);
    return select_found(shell);
}

static bool run_play(struct shell *shell, const char **words)
{
    if (!find_character(shell, words[0])) return false;
    if (shell->found) return select_found(shell);
    if (!run_create(shell, words)) return false;
    return shell->result != WR_OK || run_select(shell, words);
}

struct input {
    int sequence;
    unsigned transitions;
};

/* A transition cancels an input. */
static bool took_effect(const struct shell *shell, const void *argument)
{
    const struct input *input = argument;
    const struct wr_ack *ack = wr_client_ack(shell->client);
    return (ack && ack->sequence == input->sequence) || shell->transitions != input->transitions;
}

static bool steer(struct shell *shell, int sequence)
{
    struct input input = {sequence, shell->transitions};
    return shell_sent(shell, sequence) && shell_expect(shell, took_effect, &input);
}

static bool run_walk(struct shell *shell, const char **words)
{
    uint8_t heading;
    if (!parse_heading(words[0], &heading))
        return shell_fail(shell, "a heading is 0 to 255, or a compass point such as north or sw");
    return steer(shell, wr_walk(shell->client, heading));
}

static bool stop(struct shell *shell)
{
    return steer(shell, wr_stop(shell->client));
}

static bool where(struct shell *shell)
{
    print_line(&shell->printer, "where",
               describe_map(wr_client_map(shell->client), find_own_position(shell)));
    return true;
}

static bool is_standing(const struct shell *shell, const void *unused)
{
    (void)unused;
    const struct wr_entity *self = wr_view_self(shell->client);
    return !self || self->speed == 0;
}

static bool is_walking(const struct shell *shell, const void *unused)
{
    return !is_standing(shell, unused);
}

/* Only the goal, or a long enough halt, shows that a walk is over. */
static bool finish_walk(struct shell *shell, struct wr_position goal)
{
    while (shell_wait(shell, is_standing, NULL, SHELL_FOREVER)) {
        struct wr_position at = find_own_position(shell);
        if (at.x == goal.x && at.y == goal.y) return true;
        if (!shell_wait(shell, is_walking, NULL, SEARCH_MS)) return !shell_closed(shell);
    }
    return false;
}

static const struct wr_portal *find_portal(const struct shell *shell, const char *map)
{
    size_t count;
    const struct wr_portal *portals = wr_client_portals(shell->client, &count);
    for (size_t i = 0; i < count; i++)
        if (strcmp(portals[i].map, map) == 0) return &portals[i];
    return NULL;
}

static bool run_goto(struct shell *shell, const char **words)
{
    struct wr_position to = {0};
    const struct wr_portal *portal = *words[1] ? NULL : find_portal(shell, words[0]);
    if (portal)
        to = portal->at;
    else if (*words[1] ? !parse_coordinate(words[0], &to.x) || !parse_coordinate(words[1], &to.y)
                       : !find_position(shell, words[0], &to))
        return shell_fail(shell, "goto takes X and Y in tiles, a map that a portal here leads to, "
                                 "or the name or type of something in view");
    return steer(shell, wr_go_to(shell->client, to.x, to.y)) && finish_walk(shell, to) &&
           where(shell);
}

static bool run_enter(struct shell *shell, const char **words)
{
    return ask(shell, wr_enter_map(shell->client, words[0]), WR_EVENT_TRANSITION) &&
           shell_expect(shell, has_landed, NULL);
}

static bool look(struct shell *shell)
{
    uint32_t cursor = 0, tick = find_present_tick(shell);
    for (const struct wr_entity *entity; (entity = wr_view_next(shell->client, &cursor));)
        print_line(&shell->printer, "entity", describe_entity(entity, tick));
    print_count(&shell->printer, "look", wr_view_count(shell->client));
    return true;
}

static bool list_portals(struct shell *shell)
{
    size_t count;
    const struct wr_portal *portals = wr_client_portals(shell->client, &count);
    for (size_t i = 0; i < count; i++)
        print_line(&shell->printer, "portal", describe_portal(&portals[i]));
    print_count(&shell->printer, "portals", count);
    return true;
}

static bool list_doors(struct shell *shell)
{
    size_t count;
    const struct wr_door *doors = wr_client_doors(shell->client, &count);
    for (size_t i = 0; i < count; i++)
        print_line(&shell->printer, "door", describe_door(&doors[i]));
    print_count(&shell->printer, "doors", count);
    return true;
}

static bool show_status(struct shell *shell)
{
    print_line(&shell->printer, "status", describe_status(shell->client));
    return true;
}

static bool run_emote(struct shell *shell, const char **words)
{
    uint64_t emote;
    if (!parse_unsigned(words[0], UINT16_MAX, &emote))
        return shell_fail(shell, "an emote is a number from 0 to %d", UINT16_MAX);
    return shell_sent(shell, wr_emote(shell->client, (uint16_t)emote));
}

static bool check_view(struct shell *shell)
{
    if (shell_ask(shell, wr_check_view(shell->client), WR_EVENT_VIEW_CHECKED, CHECK_MS))
        return true;
    return !shell_closed(shell) &&
           shell_fail(shell, "check needs the server's view_checks setting");
}

static bool reconnect(struct shell *shell)
{
    return shell_connect(shell) && ask(shell, wr_resume(shell->client, NULL), WR_EVENT_LOGGED_IN) &&
           (shell->result != WR_OK || shell_expect(shell, has_landed, NULL));
}

static bool ping(struct shell *shell)
{
    return ask(shell, wr_ping(shell->client, wr_now_us()), WR_EVENT_PONG);
}

static bool run_wait(struct shell *shell, const char **words)
{
    double seconds;
    if (!parse_decimal(words[0], 0, WAIT_S_MAX, &seconds))
        return shell_fail(shell, "a wait is from 0 to %d seconds", WAIT_S_MAX);
    shell_wait(shell, NULL, NULL, (int)(seconds * 1000));
    return true;
}

bool client_log_out(struct shell *shell)
{
    return ask(shell, wr_logout(shell->client), WR_EVENT_CLOSED);
}

static bool help(struct shell *shell)
{
    client_list_commands(shell->printer.json ? stderr : stdout);
    fflush(stdout);
    return true;
}

static const struct client_command commands[] = {
    {"register", "NAME PASSWORD", WR_STATE_GREETED, 2, 2, run_register, NULL,
     "Create an account and log in"},
    {"login", "NAME PASSWORD", WR_STATE_GREETED, 2, 2, run_login, NULL, "Log in"},
    {"ticket", "TICKET", WR_STATE_GREETED, 1, 1, run_ticket, NULL, "Log in with a ticket"},
    {"guest", "[KEY]", WR_STATE_GREETED, 0, 1, run_guest, NULL,
     "Log in as a guest, with a new key unless one is given"},
    {"characters", "", WR_STATE_LOBBY, 0, 0, NULL, list_characters, "List your characters"},
    {"create", "NAME", WR_STATE_LOBBY, 1, 1, run_create, NULL, "Create a character"},
    {"select", "NAME|ID", WR_STATE_LOBBY, 1, 1, run_select, NULL, "Enter the world"},
    {"play", "NAME", WR_STATE_LOBBY, 1, 1, run_play, NULL, "Select, creating if need be"},
    {"walk", "HEADING", WR_STATE_WORLD, 1, 1, run_walk, NULL,
     "Set off towards north, ne, ..., or 0 to 255"},
    {"stop", "", WR_STATE_WORLD, 0, 0, NULL, stop, "Stand still"},
    {"goto", "X Y|MAP|THING", WR_STATE_WORLD, 1, 2, run_goto, NULL,
     "Find a way to a tile, or to the portal to a map"},
    {"enter", "MAP", WR_STATE_WORLD, 1, 1, run_enter, NULL, "Go through a nearby portal"},
    {"look", "", WR_STATE_WORLD, 0, 0, NULL, look, "List what is in view"},
    {"where", "", WR_STATE_WORLD, 0, 0, NULL, where, "Show your map, instance and position"},
    {"portals", "", WR_STATE_WORLD, 0, 0, NULL, list_portals, "List this map's portals"},
    {"doors", "", WR_STATE_WORLD, 0, 0, NULL, list_doors, "List this map's doors"},
    {"status", "", WR_STATE_WORLD, 0, 0, NULL, show_status, "Show your health, level and gold"},
    {"emote", "NUMBER", WR_STATE_WORLD, 1, 1, run_emote, NULL, "Make a gesture"},
    {"check", "", WR_STATE_WORLD, 0, 0, NULL, check_view, "Compare your view with the server's"},
    {"reconnect", "", WR_STATE_WORLD, 0, 0, NULL, reconnect, "Drop the connection and resume"},
    {"ping", "", WR_STATE_CLOSED, 0, 0, NULL, ping, "Time a round trip"},
    {"wait", "SECONDS", WR_STATE_CLOSED, 1, 1, run_wait, NULL, "Show events for a while"},
    {"quit", "", WR_STATE_CLOSED, 0, 0, NULL, client_log_out, "Log out"},
    {"help", "", WR_STATE_CLOSED, 0, 0, NULL, help, "Show this list"},
};

/* Each in turn, and then NULL. */
static const struct client_command *command_at(size_t index)
{
    if (index < COUNT_OF(commands)) return &commands[index];
    return actions_command_at(index - COUNT_OF(commands));
}

void client_list_commands(FILE *out)
{
    enum { SYNOPSIS_WIDTH = 23 };
    const struct client_command *each;
    for (size_t i = 0; (each = command_at(i)); i++)
        fprintf(out, "  %s %-*s%s\n", each->name, SYNOPSIS_WIDTH - (int)strlen(each->name),
                each->usage, each->summary);
}

static bool check_state(const struct shell *shell, const struct client_command *command)
{
    static const char *const hints[] = {
        [WR_STATE_GREETED] = "log in first, with guest, login, register or ticket",
        [WR_STATE_LOBBY] = "enter the world first, with play NAME",
    };
    enum wr_state state = wr_client_state(shell->client);
    if (command->state == WR_STATE_CLOSED || command->state == state) return true;
    if (state < command->state) return shell_fail(shell, "%s: %s", command->name, hints[state]);
    return shell_fail(shell, "%s: already %s", command->name,
                      state == WR_STATE_LOBBY ? "logged in" : "in the world");
}

static bool run_command(struct shell *shell, const struct client_command *command, char *rest)
{
    const char *words[CLIENT_ARGUMENTS_MAX];
    for (size_t i = 0; i < COUNT_OF(words); i++) words[i] = "";
    unsigned count = 0;
    while (*rest && count + 1 < command->most) words[count++] = parse_word(&rest);
    if (*rest) words[count++] = parse_unquote(rest);
    if (count < command->least || count > command->most)
        return shell_fail(shell, "%s takes %s", command->name,
                          command->most ? command->usage : "no arguments");

    shell_pace(shell);
    if (shell->handed_off) shell_wait(shell, has_landed, NULL, SHELL_FOREVER);
    if (shell_closed(shell) || !check_state(shell, command)) return false;
    return command->run ? command->run(shell, words) : command->act(shell);
}

bool client_run_line(struct shell *shell, char *line)
{
    char *rest = parse_strip(line);
    const char *name = parse_word(&rest);
    if (!*name) return true;
    const struct client_command *each;
    for (size_t i = 0; (each = command_at(i)); i++)
        if (strcasecmp(name, each->name) == 0) return run_command(shell, each, rest);
    return shell_fail(shell, "unknown command '%s'; help lists them", name);
}
