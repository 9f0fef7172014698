/* The rules for names in proto.txt. */
#include "core/session/name.h"

#include <string.h>

#include "core/base/check.h"
#include "tests/support/test.h"

#define ACUTE "\u0301"
#define EACH(...) ((const char *const[]){__VA_ARGS__, NULL})

static void assert_allowed(enum name_kind kind, bool allowed, const char *const *names)
{
    char folded[FOLDED_BYTES_MAX + 1];
    for (; *names; names++)
        if (name_fold(kind, *names, folded) != allowed)
            fail_msg("'%s' was %s", *names, allowed ? "refused" : "allowed");
}

static void assert_all_fold_to(const char *expected, const char *const *names)
{
    char folded[FOLDED_BYTES_MAX + 1];
    for (; *names; names++) {
        assert_true(name_fold(NAME_OF_CHARACTER, *names, folded));
        assert_string_equal(folded, expected);
    }
}

static bool repeated_is_allowed(enum name_kind kind, const char *letter, size_t count)
{
    char name[256] = "", folded[FOLDED_BYTES_MAX + 1], *end = name;
    for (size_t i = 0; i < count; i++) end = stpcpy(end, letter);
    return name_fold(kind, name, folded);
}

TEST(letters_and_digits_of_any_script_make_a_name)
{
    assert_allowed(NAME_OF_CHARACTER, true, EACH("Zoë", "R2D2", "42", "Иван", "太郎", "हिन्दी"));
}

TEST(symbols_controls_and_invisible_letters_do_not)
{
    assert_allowed(
        NAME_OF_CHARACTER, false,
        EACH("a!b", "a\tb", "a😀b", "a\u00a0b", "a\u200bb", "a\u3164b", "a\ufe0fb", "ab\xff"));
}

TEST(accounts_and_characters_each_have_their_own_punctuation)
{
    assert_allowed(NAME_OF_CHARACTER, true, EACH("Ada d'Or-Ka_z"));
    assert_allowed(NAME_OF_CHARACTER, false, EACH("a.b", "a+b", "a@b"));
    assert_allowed(NAME_OF_ACCOUNT, true, EACH("a-b_c+d@example.org"));
    assert_allowed(NAME_OF_ACCOUNT, false, EACH("a b", "a'b"));
}

TEST(punctuation_is_never_first_last_or_doubled)
{
    assert_allowed(NAME_OF_CHARACTER, false, EACH(" Ada", "Ada ", "A  da", "A-'da", "--"));
}

TEST(up_to_four_marks_may_follow_a_letter_and_nothing_else)
{
    assert_allowed(NAME_OF_CHARACTER, true, EACH("a" ACUTE ACUTE ACUTE ACUTE "b" ACUTE));
    assert_allowed(NAME_OF_CHARACTER, false,
                   EACH("a" ACUTE ACUTE ACUTE ACUTE ACUTE, ACUTE "ab", "a1" ACUTE, "a-" ACUTE "b"));
}

TEST(length_is_counted_in_code_points)
{
    assert_allowed(NAME_OF_CHARACTER, false, EACH("", "a", "é"));
    assert_true(repeated_is_allowed(NAME_OF_CHARACTER, "é", 24));
    assert_false(repeated_is_allowed(NAME_OF_CHARACTER, "a", 25));
    assert_true(repeated_is_allowed(NAME_OF_ACCOUNT, "a", 64));
    assert_false(repeated_is_allowed(NAME_OF_ACCOUNT, "a", 65));
}

TEST(a_name_that_folds_to_too_many_bytes_is_refused)
{
    const char *ligature = "\ufdfa"; /* 18 code points in 33 bytes, once folded. */
    assert_true(repeated_is_allowed(NAME_OF_CHARACTER, ligature, 3));
    assert_false(repeated_is_allowed(NAME_OF_CHARACTER, ligature, 4));
    assert_false(repeated_is_allowed(NAME_OF_CHARACTER, ligature, 21));
}

TEST(names_are_the_same_whatever_their_case_or_form)
{
    assert_all_fold_to("ada", EACH("Ada", "ADA", "Ａｄａ"));
    assert_all_fold_to("ren\u00e9", EACH("Ren\u00e9", "Rene" ACUTE, "REN\u00c9", "RENE" ACUTE));
    assert_all_fold_to("strasse", EACH("Straße", "STRASSE", "STRAẞE"));
    assert_all_fold_to("οδοσ", EACH("ΟΔΟΣ", "οδος"));
}

TEST(styled_capitals_are_the_same_as_plain_letters)
{
    assert_all_fold_to("ada", EACH("𝐀da", "ᴬda"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(letters_and_digits_of_any_script_make_a_name),
        cmocka_unit_test(symbols_controls_and_invisible_letters_do_not),
        cmocka_unit_test(accounts_and_characters_each_have_their_own_punctuation),
        cmocka_unit_test(punctuation_is_never_first_last_or_doubled),
        cmocka_unit_test(up_to_four_marks_may_follow_a_letter_and_nothing_else),
        cmocka_unit_test(length_is_counted_in_code_points),
        cmocka_unit_test(a_name_that_folds_to_too_many_bytes_is_refused),
        cmocka_unit_test(names_are_the_same_whatever_their_case_or_form),
        cmocka_unit_test(styled_capitals_are_the_same_as_plain_letters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
