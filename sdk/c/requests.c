/* Requests. One that would make the server close the connection is refused here instead. */
#include "net/codec/codec.h"
#include "sdk/c/state.h"

#define SET_TEXT(array, text) set_text(array, sizeof(array), text)

static bool set_text(char *out, size_t capacity, const char *text)
{
    size_t size = strnlen(text, capacity);
    if (size == capacity || !text_valid(text, size) || !text_is_line(text)) return false;
    memcpy(out, text, size + 1);
    return true;
}

static int queue(struct wr_client *client, const struct request *request)
{
    if (!wr_client_connected(client)) return WR_ERROR_STATE;
    if (client->output.size >= WR_OUTPUT_BYTES_MAX) return WR_ERROR_BACKLOG;
    uint8_t bytes[ENCODED_BYTES_MAX];
    struct writer writer = {.bytes = bytes, .capacity = sizeof bytes};
    request_encode(&writer, request);
    buffer_append(&client->output, bytes, writer.size);
    return 0;
}

/* Before the world, requests go one at a time. */
static int ask(struct wr_client *client, enum wr_state state, const struct request *request)
{
    if (client->state != state || client->waiting) return WR_ERROR_STATE;
    int error = queue(client, request);
    client->waiting = !error;
    return error;
}

static int tell_world(struct wr_client *client, struct request *request)
{
    if (client->state != WR_STATE_WORLD) return WR_ERROR_STATE;
    request->epoch = client->known.map.epoch;
    return queue(client, request);
}

static int tell_numbered(struct wr_client *client, uint16_t *last, struct request *request)
{
    request->sequence = (uint16_t)(*last + 1);
    int error = tell_world(client, request);
    if (error) return error;
    *last = request->sequence;
    return request->sequence;
}

static int act(struct wr_client *client, struct request *request)
{
    return tell_numbered(client, &client->last_action, request);
}

void wr_client_hello(struct wr_client *client)
{
    struct request hello = {.type = REQUEST_HELLO, .hello = {PROTOCOL_VERSION, PROTOCOL_VERSION}};
    queue(client, &hello);
}

int wr_ping(struct wr_client *client, uint64_t now_us)
{
    return queue(client, &(struct request){.type = REQUEST_PING, .ping = (uint32_t)now_us});
}

int wr_logout(struct wr_client *client)
{
    return queue(client, &(struct request){.type = REQUEST_LOGOUT});
}

static int ask_with_password(struct wr_client *client, enum request_type type, const char *name,
                             const char *password)
{
    struct request request = {.type = type};
    if (!SET_TEXT(request.login.name, name) || !SET_TEXT(request.login.password, password))
        return WR_ERROR_ARGUMENT;
    return ask(client, WR_STATE_GREETED, &request);
}

int wr_register(struct wr_client *client, const char *name, const char *password)
{
    return ask_with_password(client, REQUEST_REGISTER, name, password);
}

int wr_login(struct wr_client *client, const char *name, const char *password)
{
    return ask_with_password(client, REQUEST_LOGIN, name, password);
}

int wr_login_ticket(struct wr_client *client, const char *ticket)
{
    struct request request = {.type = REQUEST_LOGIN_TICKET};
    if (!SET_TEXT(request.ticket, ticket)) return WR_ERROR_ARGUMENT;
    return ask(client, WR_STATE_GREETED, &request);
}

int wr_login_guest(struct wr_client *client, const uint8_t key[WR_SECRET_BYTES])
{
    struct request request = {.type = REQUEST_LOGIN_GUEST};
    memcpy(request.guest.bytes, key, SECRET_BYTES);
    return ask(client, WR_STATE_GREETED, &request);
}

int wr_login_token(struct wr_client *client, const uint8_t token[WR_SECRET_BYTES])
{
    struct request request = {.type = REQUEST_LOGIN_TOKEN};
    memcpy(request.token.bytes, token, SECRET_BYTES);
    return ask(client, WR_STATE_GREETED, &request);
}

int wr_resume(struct wr_client *client, const struct wr_session *session)
{
    if (!session) session = wr_client_session(client);
    if (!session) return WR_ERROR_STATE;
    struct request request = {.type = REQUEST_RESUME, .resume.account = session->account};
    memcpy(request.resume.secret.bytes, session->secret, SECRET_BYTES);
    return ask(client, WR_STATE_GREETED, &request);
}

int wr_list_characters(struct wr_client *client)
{
    return ask(client, WR_STATE_LOBBY, &(struct request){.type = REQUEST_LIST_CHARACTERS});
}

int wr_create_character(struct wr_client *client, const char *name)
{
    struct request request = {.type = REQUEST_CREATE_CHARACTER};
    if (!SET_TEXT(request.name, name)) return WR_ERROR_ARGUMENT;
    return ask(client, WR_STATE_LOBBY, &request);
}

int wr_select_character(struct wr_client *client, uint64_t character)
{
    struct request request = {.type = REQUEST_SELECT_CHARACTER, .character = character};
    return ask(client, WR_STATE_LOBBY, &request);
}

int wr_walk(struct wr_client *client, uint8_t heading)
{
    struct request request = {.type = REQUEST_WALK, .heading = heading};
    return tell_numbered(client, &client->last_input, &request);
}

int wr_stop(struct wr_client *client)
{
    return tell_numbered(client, &client->last_input, &(struct request){.type = REQUEST_STOP});
}

int wr_go_to(struct wr_client *client, int32_t x, int32_t y)
{
    if (!position_valid((struct position){x, y, 0})) return WR_ERROR_ARGUMENT;
    struct request request = {.type = REQUEST_GO_TO, .go_to = {x, y}};
    return tell_numbered(client, &client->last_input, &request);
}

int wr_drop(struct wr_client *client, uint64_t item)
{
    return act(client, &(struct request){.type = REQUEST_DROP, .item = item});
}

int wr_pick_up(struct wr_client *client, uint64_t item)
{
    return act(client, &(struct request){.type = REQUEST_PICK_UP, .item = item});
}

int wr_reset_map(struct wr_client *client, const char *map)
{
    struct request request = {.type = REQUEST_RESET_MAP};
    return SET_TEXT(request.map, map) ? act(client, &request) : WR_ERROR_ARGUMENT;
}

int wr_cast(struct wr_client *client, uint64_t target, const char *spell)
{
    struct request request = {.type = REQUEST_CAST, .cast.target = target};
    return SET_TEXT(request.cast.spell, spell) ? act(client, &request) : WR_ERROR_ARGUMENT;
}

int wr_revive(struct wr_client *client)
{
    return act(client, &(struct request){.type = REQUEST_REVIVE});
}

int wr_interact(struct wr_client *client, uint64_t target)
{
    return act(client, &(struct request){.type = REQUEST_INTERACT, .target = target});
}

int wr_choose(struct wr_client *client, uint16_t menu, uint8_t choice)
{
    int sequence = act(client, &(struct request){.type = REQUEST_CHOOSE, .choose = {menu, choice}});
    if (sequence >= 0) wr_dealings_close_menu(client, menu);
    return sequence;
}

int wr_use(struct wr_client *client, uint64_t item, uint64_t target)
{
    return act(client, &(struct request){.type = REQUEST_USE, .use = {item, target}});
}

int wr_move_item(struct wr_client *client, uint64_t item, const char *container)
{
    struct request request = {.type = REQUEST_MOVE_ITEM, .move_item.item = item};
    if (!SET_TEXT(request.move_item.container, container)) return WR_ERROR_ARGUMENT;
    return act(client, &request);
}

int wr_split(struct wr_client *client, uint64_t item, uint32_t count)
{
    return act(client, &(struct request){.type = REQUEST_SPLIT, .split = {item, count}});
}

int wr_merge(struct wr_client *client, uint64_t item, uint64_t into)
{
    return act(client, &(struct request){.type = REQUEST_MERGE, .merge = {item, into}});
}

int wr_move_gold(struct wr_client *client, uint64_t amount, const char *container)
{
    struct request request = {.type = REQUEST_MOVE_GOLD, .move_gold.amount = amount};
    if (amount > WR_AMOUNT_MAX || !SET_TEXT(request.move_gold.container, container))
        return WR_ERROR_ARGUMENT;
    return act(client, &request);
}

int wr_trade_open(struct wr_client *client, uint64_t target)
{
    return act(client, &(struct request){.type = REQUEST_TRADE_OPEN, .target = target});
}

int wr_trade_offer(struct wr_client *client, uint64_t gold, const uint64_t *items, size_t count)
{
    if (gold > WR_AMOUNT_MAX || count > TRADE_ITEMS_MAX) return WR_ERROR_ARGUMENT;
    struct request request = {.type = REQUEST_TRADE_OFFER,
                              .offer = {.gold = gold, .count = (uint8_t)count}};
    if (count > 0) memcpy(request.offer.items, items, count * sizeof *items);
    return act(client, &request);
}

int wr_trade_accept(struct wr_client *client, uint32_t revision)
{
    return act(client, &(struct request){.type = REQUEST_TRADE_ACCEPT, .revision = revision});
}

int wr_trade_cancel(struct wr_client *client)
{
    return act(client, &(struct request){.type = REQUEST_TRADE_CANCEL});
}

int wr_game(struct wr_client *client, const char *kind, const void *bytes, size_t size)
{
    struct request request = {.type = REQUEST_GAME, .game.size = (uint16_t)size};
    if (size > GAME_BYTES_MAX || !SET_TEXT(request.game.kind, kind)) return WR_ERROR_ARGUMENT;
    if (size > 0) memcpy(request.game.bytes, bytes, size);
    return act(client, &request);
}

static int speak(struct wr_client *client, enum wr_channel channel, const char *to,
                 const char *line)
{
    struct request request = {.type = REQUEST_CHAT, .chat.channel = (uint8_t)channel};
    if (!SET_TEXT(request.chat.to, to) || !SET_TEXT(request.chat.text, line) || !line[0])
        return WR_ERROR_ARGUMENT;
    return act(client, &request);
}

int wr_chat(struct wr_client *client, enum wr_channel channel, const char *line)
{
    if (channel == WR_CHANNEL_WHISPER || channel > WR_CHANNEL_GLOBAL) return WR_ERROR_ARGUMENT;
    return speak(client, channel, "", line);
}

int wr_whisper(struct wr_client *client, const char *name, const char *line)
{
    return speak(client, WR_CHANNEL_WHISPER, name, line);
}

static int act_in_band(struct wr_client *client, enum wr_band_kind kind, struct request *request)
{
    if (kind != WR_PARTY && kind != WR_GUILD) return WR_ERROR_ARGUMENT;
    request->band.kind = (uint8_t)kind;
    return act(client, request);
}

int wr_band_found(struct wr_client *client, enum wr_band_kind kind, const char *name)
{
    struct request request = {.type = REQUEST_FOUND};
    if (!SET_TEXT(request.band.name, name)) return WR_ERROR_ARGUMENT;
    return act_in_band(client, kind, &request);
}

int wr_band_invite(struct wr_client *client, enum wr_band_kind kind, const char *character_name)
{
    struct request request = {.type = REQUEST_INVITE};
    if (!SET_TEXT(request.band.name, character_name)) return WR_ERROR_ARGUMENT;
    return act_in_band(client, kind, &request);
}

int wr_band_accept(struct wr_client *client, enum wr_band_kind kind, uint64_t band)
{
    return act_in_band(client, kind, &(struct request){.type = REQUEST_ACCEPT, .band.id = band});
}

int wr_band_decline(struct wr_client *client, enum wr_band_kind kind, uint64_t band)
{
    return act_in_band(client, kind, &(struct request){.type = REQUEST_DECLINE, .band.id = band});
}

int wr_band_leave(struct wr_client *client, enum wr_band_kind kind)
{
    return act_in_band(client, kind, &(struct request){.type = REQUEST_LEAVE});
}

int wr_band_kick(struct wr_client *client, enum wr_band_kind kind, uint64_t character)
{
    return act_in_band(client, kind, &(struct request){.type = REQUEST_KICK, .band.id = character});
}

int wr_band_rank(struct wr_client *client, enum wr_band_kind kind, uint64_t character,
                 enum wr_rank rank)
{
    if (rank < WR_RANK_MEMBER || rank > WR_RANK_LEADER) return WR_ERROR_ARGUMENT;
    struct request request = {.type = REQUEST_RANK,
                              .band = {.rank = (uint8_t)rank, .id = character}};
    return act_in_band(client, kind, &request);
}

int wr_band_disband(struct wr_client *client, enum wr_band_kind kind)
{
    return act_in_band(client, kind, &(struct request){.type = REQUEST_DISBAND});
}

int wr_enter_map(struct wr_client *client, const char *map)
{
    struct request request = {.type = REQUEST_ENTER_MAP};
    if (!SET_TEXT(request.map, map)) return WR_ERROR_ARGUMENT;
    return tell_world(client, &request);
}

int wr_emote(struct wr_client *client, uint16_t emote)
{
    return tell_world(client, &(struct request){.type = REQUEST_EMOTE, .emote = emote});
}

int wr_check_view(struct wr_client *client)
{
    if (client->options.skip_view) return WR_ERROR_STATE;
    return tell_world(client, &(struct request){.type = REQUEST_CHECK_VIEW});
}
