#include "net/ticket.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "app/commands.h"
#include "core/base/check.h"
#include "tests/app/config_capture.h"
#include "tests/support/test.h"

#define KEY "0123456789abcdef0123456789abcdef"

enum { EXPIRY = 1800000000, LIFE_S = 600 };

/* Each MAC here is from: printf %s TEXT | openssl dgst -sha256 -hmac KEY */
static const char vector[] = "v1.1800000000.steam:a.b@c."
                             "437e545a8e87e9395441798aa748153bf879446da98f4e41035d35e76ca746ef";

static char account[NAME_BYTES_MAX + 1];

static enum result verify(const char *ticket, int64_t now_s)
{
    return ticket_verify(ticket, KEY, now_s, LIFE_S, account);
}

TEST(a_ticket_is_what_openssl_would_sign)
{
    char ticket[TICKET_BYTES_MAX + 1];
    assert_true(ticket_mint(ticket, KEY, "steam:a.b@c", EXPIRY));
    assert_string_equal(ticket, vector);
    assert_int_equal(verify(vector, EXPIRY - 1), RESULT_OK);
    assert_string_equal(account, "steam:a.b@c");
}

TEST(a_ticket_is_good_only_for_a_limited_time_before_its_expiry)
{
    assert_int_equal(verify(vector, EXPIRY), RESULT_EXPIRED);
    assert_int_equal(verify(vector, EXPIRY - LIFE_S), RESULT_OK);
    assert_int_equal(verify(vector, EXPIRY - LIFE_S - 1), RESULT_NOT_ALLOWED);
}

TEST(any_change_or_cut_spoils_a_ticket_even_an_expired_one)
{
    for (size_t i = 0; vector[i]; i++) {
        char ticket[sizeof vector];
        memcpy(ticket, vector, sizeof vector);
        ticket[i] ^= 1;
        assert_int_equal(verify(ticket, EXPIRY + LIFE_S), RESULT_BAD_CREDENTIALS);
        ticket[i] = '\0';
        assert_int_equal(verify(ticket, EXPIRY - 1), RESULT_BAD_CREDENTIALS);
    }
}

TEST(another_key_or_none_verifies_nothing)
{
    char ticket[TICKET_BYTES_MAX + 1];
    assert_true(ticket_mint(ticket, "", "ann", EXPIRY));
    assert_int_equal(verify(ticket, EXPIRY - 1), RESULT_BAD_CREDENTIALS);
    assert_int_equal(ticket_verify(ticket, "", EXPIRY - 1, LIFE_S, account),
                     RESULT_BAD_CREDENTIALS);
}

TEST(a_right_signature_does_not_excuse_a_wrong_form)
{
    static const char *const tickets[] = {
        "v1.20bd04b79e62af453fc53bbfd674f8e0a12b9d39d9039f74663ce2e27a8152ba",
        "v1.1800000000.9644202b1bfcd2edb0d0376b2edff2fd6d0003ac34dec68b55f636d1353bbce7",
        "v1.1800000000..acf6054418a0b956dc3370fd47dc063fe531e44b450e6430d67f64953a5d222c",
        "v1..ann.db86031080acc6bb509d625c0a44712bc890d9f75e90e68f0c134201f1034688",
        "v1.1800000000.a b.1e30df065b27f086ddf3becd1a8eb5e5de94ec3881e2cbb8c4d4a327e26d1917",
        "v1.+1800000000.ann.83378a896df21e155254d8c1dfe85441cdb1d65933b906e9532fe72ecbe45862",
        "v2.1800000000.ann.0bb552b12deeca6871b171b70f08e0b886c9e5b89dd6439841edc3715a7c81a0",
    };
    for (size_t i = 0; i < COUNT_OF(tickets); i++)
        assert_int_equal(verify(tickets[i], EXPIRY - 1),
                         tickets[i][1] == '1' ? RESULT_NOT_ALLOWED : RESULT_BAD_CREDENTIALS);
}

TEST(an_account_is_up_to_64_plain_characters)
{
    char ticket[TICKET_BYTES_MAX + 1];
    assert_true(ticket_mint(ticket, KEY, KEY KEY, EXPIRY));
    assert_int_equal(verify(ticket, EXPIRY - 1), RESULT_OK);
    assert_false(ticket_mint(ticket, KEY, KEY KEY "x", EXPIRY));
    assert_false(ticket_mint(ticket, KEY, "", EXPIRY));
    assert_false(ticket_mint(ticket, KEY, "zoë", EXPIRY));
}

static char printed[CAPTURE_BYTES_MAX + 1];

static int run(int argc, char **argv)
{
    capture_begin();
    int status = command_ticket(argc, argv);
    TEXT_COPY(printed, capture_end());
    printed[strcspn(printed, "\n")] = '\0';
    return status;
}

#define RUN(...) run(ARGUMENTS("ticket", __VA_ARGS__))

TEST(the_command_signs_with_the_key_of_the_configuration)
{
    static const char setting[] = "accounts.ticket_key=" KEY;
    time_t before = time(NULL);
    assert_int_equal(RUN("--set", setting, "ann", "--seconds", "300"), 0);
    assert_int_equal(verify(printed, before + 299), RESULT_OK);
    assert_int_equal(verify(printed, time(NULL) + 300), RESULT_EXPIRED);
    assert_string_equal(account, "ann");
}

TEST(the_command_refuses_what_the_server_would)
{
    clearenv();
    assert_int_equal(RUN("ann"), EXIT_BAD_INPUT);
    assert_contains(printed, "there is no key");
    setenv("WORLDRING_ACCOUNTS_TICKET_KEY", KEY, 1);
    assert_int_equal(RUN("ann"), 0);
    assert_int_equal(RUN("ann", "--seconds=601"), EXIT_BAD_INPUT);
    assert_int_equal(RUN("ann", "--seconds=5m"), EXIT_BAD_INPUT);
    assert_int_equal(RUN("a b"), EXIT_BAD_INPUT);
    assert_int_equal(RUN("ann", "bob"), EXIT_USAGE);
    assert_int_equal(RUN("ann", "--seconds"), EXIT_USAGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ticket_is_what_openssl_would_sign),
        cmocka_unit_test(a_ticket_is_good_only_for_a_limited_time_before_its_expiry),
        cmocka_unit_test(any_change_or_cut_spoils_a_ticket_even_an_expired_one),
        cmocka_unit_test(another_key_or_none_verifies_nothing),
        cmocka_unit_test(a_right_signature_does_not_excuse_a_wrong_form),
        cmocka_unit_test(an_account_is_up_to_64_plain_characters),
        cmocka_unit_test(the_command_signs_with_the_key_of_the_configuration),
        cmocka_unit_test(the_command_refuses_what_the_server_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
