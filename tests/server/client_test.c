/* `worldring client` with the test as its server: what each command sends, and what is printed. */
#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "net/codec/frame.h"
#include "tests/server/wire.h"

#define TEXT(literal) ((struct span){(const uint8_t *)(literal), sizeof(literal) - 1})
#define TELL(...) tell(&(struct message){__VA_ARGS__})
#define SHOW(...) show((struct update[]){__VA_ARGS__}, COUNT_OF(((struct update[]){__VA_ARGS__})))
#define SPAWN(entity, ...)                                                                         \
    {                                                                                              \
        UPDATE_SPAWN, entity, .id = (entity), __VA_ARGS__                                          \
    }
#define FIELD(entity, number, text)                                                                \
    {                                                                                              \
        UPDATE_FIELD, entity, .field = (number), .value = TEXT(text)                               \
    }
#define WOLF(entity, tile_x)                                                                       \
    SPAWN(entity, .at.x = (tile_x)*TILE_UNITS, .kind = ENTITY_CREATURE, .type = TEXT("wolf"))

enum { ADA = 1, BOB, DEAD_WOLF, NEAR_WOLF, FAR_WOLF, BANKED = 10, ARROWS, MORE_ARROWS, SWORD };

static struct wire client;
static uint16_t last_input;

static void tell(const struct message *message)
{
    uint8_t bytes[2 * ENCODED_BYTES_MAX];
    struct writer writer = {.bytes = bytes, .capacity = sizeof bytes};
    message_encode(&writer, message);
    wire_send(&client, bytes, writer.size);
}

static void show(const struct update *updates, size_t count)
{
    uint8_t record_bytes[ENCODED_BYTES_MAX], block_bytes[ENCODED_BYTES_MAX];
    struct writer records = {.bytes = record_bytes, .capacity = sizeof record_bytes};
    struct writer block = {.bytes = block_bytes, .capacity = sizeof block_bytes};
    for (size_t i = 0; i < count; i++) update_write(&records, &updates[i]);
    block_write_header(&block, &(struct block){.updates.size = (uint32_t)records.size});
    write_bytes(&block, record_bytes, records.size);
    TELL(MESSAGE_FRAME, .frame = {.tick = 1,
                                  .has_ack = last_input != 0,
                                  .ack = last_input,
                                  .blocks = {block_bytes, (uint32_t)block.size}});
}

static bool take_request(struct request *request)
{
    struct buffer *input = &client.input;
    ssize_t size = recv(client.socket, buffer_reserve(input, ENCODED_BYTES_MAX), ENCODED_BYTES_MAX,
                        MSG_DONTWAIT);
    if (size > 0) input->size += (uint32_t)size;
    size_t used;
    if (request_decode(input->bytes, input->size, request, &used) != DECODE_OK) return false;
    buffer_consume(input, used);
    return true;
}

static struct request hear(enum request_type type)
{
    struct request request = {0};
    AWAIT(take_request(&request));
    assert_int_equal(request.type, type);
    return request;
}

static struct request grant(enum request_type type)
{
    struct request request = hear(type);
    TELL(MESSAGE_OUTCOME, .outcome = request.sequence);
    return request;
}

static void start_client(const char *input, const char *option)
{
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_in name = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof name;
    CHECK(listener >= 0 && bind(listener, (struct sockaddr *)&name, size) == 0);
    CHECK(getsockname(listener, (struct sockaddr *)&name, &size) == 0 && listen(listener, 1) == 0);
    snprintf(server.address, sizeof server.address, "127.0.0.1:%u", ntohs(name.sin_port));
    process_start(&server.other, WORDS("client", server.address, option),
                  (struct surroundings){.input = input});
    AWAIT((client.socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0);
    close(listener);
}

/* Ada has a few things, and sees Bob and three wolves. `option` may be NULL. */
static void play(const char *commands, const char *option)
{
    char input[ENCODED_BYTES_MAX];
    snprintf(input, sizeof input, "guest\nselect Ada\n%s", commands);
    start_client(input, option);
    last_input = 0;
    hear(REQUEST_HELLO);
    TELL(MESSAGE_WELCOME, .welcome = {.version = PROTOCOL_VERSION, .tick_hz = 20});
    hear(REQUEST_LOGIN_GUEST);
    TELL(MESSAGE_LOGGED_IN, .logged_in.account = 1);
    hear(REQUEST_LIST_CHARACTERS);
    TELL(MESSAGE_CHARACTER, .character = {.id = ADA, 1, "Ada"});
    TELL(.type = MESSAGE_LISTED);
    hear(REQUEST_SELECT_CHARACTER);
    TELL(MESSAGE_SELECTED, .character = {.id = ADA, 1, "Ada"});
    TELL(MESSAGE_ITEM, .item = {.id = BANKED, 9, "bank", "arrow"});
    TELL(MESSAGE_ITEM, .item = {.id = ARROWS, 20, "bag", "arrow"});
    TELL(MESSAGE_ITEM, .item = {.id = MORE_ARROWS, 5, "bag", "arrow"});
    TELL(MESSAGE_ITEM, .item = {.id = SWORD, 1, "equipment", "sword", 2, "\0\xff"});
    TELL(MESSAGE_GOLD, .gold = {WR_AMOUNT_MAX, "bag"});
    TELL(MESSAGE_PROGRESS, .progress = {3, 450, 900});
    TELL(MESSAGE_TRANSITION, .transition.map = "town");
    TELL(MESSAGE_DOOR, .door = {{1, 2, 3, 4}, true, "gate"});
    TELL(MESSAGE_REGION, .region = "inn");
    TELL(MESSAGE_LIGHT, .light = {200, 420, 2500});
    SHOW(SPAWN(ADA, .name = TEXT("Ada")), FIELD(ADA, FIELD_VITALS, "\x5a\x64\x03"),
         SPAWN(BOB, .name = TEXT("Bob")), WOLF(DEAD_WOLF, 1),
         FIELD(DEAD_WOLF, FIELD_VITALS, "\0\x1e\x01"), WOLF(FAR_WOLF, 9), WOLF(NEAR_WOLF, 2),
         FIELD(NEAR_WOLF, FIELD_VITALS, "\x14\x1e\x01"), FIELD(NEAR_WOLF, 40, "angry"));
}

static void finish(int status)
{
    hear(REQUEST_LOGOUT);
    TELL(MESSAGE_CLOSE, .close.reason = CLOSE_LOGGED_OUT);
    assert_exits(&server.other, status);
    wire_close(&client);
}

static void assert_in_order(struct stream *stream, const char *const *parts)
{
    for (const char *rest = stream_text(stream); *parts; parts++) {
        const char *found = strstr(rest, *parts);
        if (found)
            rest = found + strlen(*parts);
        else
            fail_msg("no '%s' in: %s", *parts, rest);
    }
}

#define assert_printed(...) assert_in_order(&server.other.out, WORDS(__VA_ARGS__))

TEST(an_item_is_found_by_its_type_where_the_command_could_use_it)
{
    play("use arrow bob\nmove arrow bank\nmove arrow bag\nsplit arrow 7\nmerge arrow arrow\n"
         "offer 25 arrow arrow 99\ndeposit 5\nwithdraw 6\n",
         NULL);
    struct request r = grant(REQUEST_USE);
    assert_true(r.use.item == ARROWS && r.use.target == BOB);
    assert_int_equal(grant(REQUEST_MOVE_ITEM).move_item.item, ARROWS);
    r = grant(REQUEST_MOVE_ITEM);
    assert_true(r.move_item.item == BANKED && strcmp(r.move_item.container, "bag") == 0);
    r = grant(REQUEST_SPLIT);
    assert_true(r.split.item == ARROWS && r.split.count == 7);
    r = grant(REQUEST_MERGE);
    assert_true(r.merge.item == MORE_ARROWS && r.merge.into == ARROWS);
    r = grant(REQUEST_TRADE_OFFER);
    assert_true(r.offer.gold == 25 && r.offer.count == 3);
    assert_memory_equal(r.offer.items, ((uint64_t[]){ARROWS, MORE_ARROWS, 99}),
                        3 * sizeof(uint64_t));
    r = grant(REQUEST_MOVE_GOLD);
    assert_true(r.move_gold.amount == 5 && strcmp(r.move_gold.container, "bank") == 0);
    r = grant(REQUEST_MOVE_GOLD);
    assert_true(r.move_gold.amount == 6 && strcmp(r.move_gold.container, "bag") == 0);
    finish(0);
}

TEST(a_cast_aims_at_the_nearest_living_match_and_a_revival_waits_for_its_transition)
{
    play("cast bolt wolf\ncast mend\nrevive\nwhere\n", "--quiet");
    assert_int_equal(grant(REQUEST_CAST).cast.target, NEAR_WOLF);
    TELL(MESSAGE_CASTING, .casting = {ADA, NEAR_WOLF, 30, "bolt"});
    TELL(MESSAGE_CAST_ENDED, .cast_ended = {ADA, RESULT_INTERRUPTED, 0});
    TELL(MESSAGE_HIT, .hit = {ADA, NEAR_WOLF, -7, 13, "bolt"});
    assert_int_equal(grant(REQUEST_CAST).cast.target, 0);
    grant(REQUEST_REVIVE);
    TELL(.type = MESSAGE_PROBE);
    hear(REQUEST_PING);
    TELL(MESSAGE_TRANSITION, .transition.map = "shrine");
    SHOW(SPAWN(ADA, .name = TEXT("Ada")));
    finish(0);
    assert_printed("casting caster=1 target=4 spell=bolt ticks=30\n",
                   "cast_ended result=interrupted caster=1 flight_ticks=0\n",
                   "hit source=1 target=4 spell=bolt change=-7 health=13\n", "where map=shrine");
    assert_null(strstr(stream_text(&server.other.out), "vitals"));
}

static void offer_menu(uint16_t id)
{
    TELL(MESSAGE_MENU, .menu = {id, BOB, 2, "Well?"});
    TELL(MESSAGE_CHOICE, .choice = "Buy");
    TELL(MESSAGE_CHOICE, .choice = "Sell pelts");
}

TEST(a_guild_is_joined_listed_and_led_by_name)
{
    play("guild accept\nguild promote bob\nguild\nchat guild hi #1\nparty invite Old Tom\n"
         "party kick nobody\n",
         NULL);
    TELL(MESSAGE_INVITED, .band = {BAND_GUILD, .id = 7, BOB, "Owls", "Bob"});
    assert_int_equal(grant(REQUEST_ACCEPT).band.id, 7);
    TELL(MESSAGE_BAND, .band = {BAND_GUILD, .member_count = 1, .id = 7, .name = "Owls"});
    TELL(MESSAGE_MEMBER, .band = {BAND_GUILD, RANK_MEMBER, .character = BOB, "", "Bob"});
    struct request r = grant(REQUEST_RANK);
    assert_true(r.band.kind == BAND_GUILD && r.band.id == BOB && r.band.rank == RANK_OFFICER);
    r = grant(REQUEST_CHAT);
    assert_true(r.chat.channel == CHANNEL_GUILD && strcmp(r.chat.text, "hi #1") == 0);
    TELL(MESSAGE_HEARD, .heard = {.channel = CHANNEL_GUILD, .name = "Bob", .text = "a b"});
    r = grant(REQUEST_INVITE);
    assert_true(r.band.kind == BAND_PARTY && strcmp(r.band.name, "Old Tom") == 0);
    assert_int_equal(grant(REQUEST_KICK).band.id, 0);
    finish(0);
    assert_printed("invited kind=guild name=Bob guild=Owls", "outcome",
                   "band kind=guild id=7 name=Owls members=[{", "\"rank\":\"member\"",
                   "chat channel=guild name=Bob text=\"a b\"");
}

TEST(a_menu_is_answered_by_text_or_by_number_or_dismissed)
{
    play("interact Bob\nchoose sell\nchoose 1\ndismiss\n", "--json");
    assert_int_equal(grant(REQUEST_INTERACT).target, BOB);
    static const uint8_t choices[] = {1, 1, WR_CHOICE_CLOSE};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        offer_menu((uint16_t)i);
        struct request r = grant(REQUEST_CHOOSE);
        assert_true(r.choose.menu == i && r.choose.choice == choices[i]);
    }
    finish(0);
    assert_printed("{\"event\":\"menu\",\"id\":0,\"speaker\":\"2\",\"text\":\"Well?\","
                   "\"choices\":[\"Buy\",\"Sell pelts\"]}\n");
}

TEST(a_trade_shows_both_offers_and_its_latest_revision_is_accepted)
{
    play("trade Bob\naccept\naccept 2\ncancel\n", NULL);
    struct request open = hear(REQUEST_TRADE_OPEN);
    assert_int_equal(open.target, BOB);
    TELL(MESSAGE_TRADE, .trade = {TRADE_OPEN, RESULT_OK, BOB, 3, false, true, 25, 7, 1});
    TELL(MESSAGE_TRADE_ITEM, .item = {.id = 50, .count = 4, .type = "pelt", .theirs = true});
    TELL(MESSAGE_OUTCOME, .outcome = open.sequence);
    assert_int_equal(grant(REQUEST_TRADE_ACCEPT).revision, 3);
    assert_int_equal(grant(REQUEST_TRADE_ACCEPT).revision, 2);
    grant(REQUEST_TRADE_CANCEL);
    TELL(MESSAGE_TRADE, .trade = {.state = TRADE_ENDED, RESULT_CANCELLED, BOB});
    finish(0);
    assert_printed(
        "trade state=open partner=2 revision=3 ",
        "mine={\"accepted\":false,\"gold\":25,\"items\":[]} ",
        "theirs={\"accepted\":true,\"gold\":7,\"items\":[{\"id\":\"50\",\"type\":\"pelt\"",
        "trade result=cancelled state=ended partner=2\n");
}

TEST(the_games_bytes_are_text_or_hex_in_both_directions)
{
    play("game say two words\ngame dice 0x00ff\n", NULL);
    struct request r = grant(REQUEST_GAME);
    assert_true(r.game.size == 9 && memcmp(r.game.bytes, "two words", 9) == 0);
    r = grant(REQUEST_GAME);
    assert_true(strcmp(r.game.kind, "dice") == 0 && r.game.size == 2 && r.game.bytes[1] == 0xff);
    TELL(MESSAGE_GAME, .game = {"say", 3, "hi\x1b"});
    TELL(MESSAGE_GAME, .game = {"dice", 2, "\0\xff"});
    TELL(MESSAGE_GAME, .game = {"say", 3, "0x1"});
    TELL(MESSAGE_NOTICE, .notice = "It opens.");
    TELL(MESSAGE_BANK, .bank = {true, 30});
    finish(0);
    assert_printed("game kind=say data=\"hi\\u001B\"\n", "game kind=dice data=0x00ff\n",
                   "game kind=say data=0x307831\n", "notice text=\"It opens.\"\n",
                   "bank open=true slots=30\n");
}

TEST(the_listings_show_what_has_been_told)
{
    play("status\nbag\nbanked\ndoors\nlook\n", NULL);
    finish(0);
    assert_printed("light level=200 minute=420 minute_ms=2500\n",
                   "vitals id=1 kind=player name=Ada health=90 health_max=100 level=3\n",
                   "field id=4 number=40 value=angry\n",
                   "status health=90 health_max=100 level=3 experience=450 next_experience=900 ",
                   "gold=9007199254740991 bank_gold=0 region=inn light=200 tier=0\n",
                   "container=equipment data=0x00ff\nbag count=3\n",
                   "container=bank\nbanked count=1\n",
                   "door name=gate open=true left=1 top=2 right=3 bottom=4\ndoors count=1\n",
                   "health=20 health_max=30 level=1 fields={\"40\":\"angry\"}\n");
}

TEST(a_walk_is_not_over_while_the_way_is_being_searched)
{
    play("goto 5 0\n", NULL);
    struct request go = hear(REQUEST_GO_TO);
    last_input = go.sequence;
    SHOW({UPDATE_PACE, ADA, .speed = 0});
    TELL(.type = MESSAGE_PROBE);
    hear(REQUEST_PING);
    SHOW({UPDATE_PACE, ADA, .speed = 1});
    SHOW({UPDATE_PLACE, ADA, .at = {go.go_to.x, go.go_to.y, 0}});
    finish(0);
    assert_printed("where map=town", "x=5.50 y=0.50");
}

TEST(a_bad_argument_stops_the_script_with_its_line_and_cause)
{
    static const char *const mistakes[][2] = {
        {"use sword", "no 'sword' in the bag"},
        {"move sword equipment", "no 'sword' outside the equipment"},
        {"split arrow -1", "a count is a number"},
        {"merge sword sword", "no other 'sword' in the equipment"},
        {"deposit 9007199254740992", "gold is a number"},
        {"offer 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17", "an offer has at most 16 items"},
        {"game dice 0x123", "data that starts with 0x"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        play(mistakes[i][0], NULL);
        finish(1);
        assert_in_order(&server.other.err, WORDS("line 3: ", mistakes[i][1]));
    }
}

TEST(quotes_make_one_word_of_any_argument)
{
    enum { KEY = 20, OTHER_KEY, TOM };
    play("deposit 1\nmove \"old key\" bank\ncast \"ice bolt\" Old Tom\nuse \"old key\"\n"
         "offer 0 \"old key\" arrow \"old key\" # all\ngoto \"Old Tom\"\n",
         NULL);
    TELL(MESSAGE_ITEM, .item = {.id = KEY, 1, "bag", "old key"});
    TELL(MESSAGE_ITEM, .item = {.id = OTHER_KEY, 1, "bag", "old key"});
    SHOW(SPAWN(TOM, .name = TEXT("Old Tom")));
    grant(REQUEST_MOVE_GOLD);
    struct request r = grant(REQUEST_MOVE_ITEM);
    assert_true(r.move_item.item == KEY && strcmp(r.move_item.container, "bank") == 0);
    r = grant(REQUEST_CAST);
    assert_true(r.cast.target == TOM && strcmp(r.cast.spell, "ice bolt") == 0);
    assert_int_equal(grant(REQUEST_USE).use.item, KEY);
    r = grant(REQUEST_TRADE_OFFER);
    assert_int_equal(r.offer.count, 3);
    assert_memory_equal(r.offer.items, ((uint64_t[]){KEY, ARROWS, OTHER_KEY}),
                        3 * sizeof(uint64_t));
    last_input = hear(REQUEST_GO_TO).sequence;
    SHOW(FIELD(TOM, 40, "met"));
    finish(0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVER_TEST(an_item_is_found_by_its_type_where_the_command_could_use_it),
        SERVER_TEST(a_cast_aims_at_the_nearest_living_match_and_a_revival_waits_for_its_transition),
        SERVER_TEST(a_guild_is_joined_listed_and_led_by_name),
        SERVER_TEST(a_menu_is_answered_by_text_or_by_number_or_dismissed),
        SERVER_TEST(a_trade_shows_both_offers_and_its_latest_revision_is_accepted),
        SERVER_TEST(the_games_bytes_are_text_or_hex_in_both_directions),
        SERVER_TEST(the_listings_show_what_has_been_told),
        SERVER_TEST(a_walk_is_not_over_while_the_way_is_being_searched),
        SERVER_TEST(a_bad_argument_stops_the_script_with_its_line_and_cause),
        cmocka_unit_test(quotes_make_one_word_of_any_argument),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
