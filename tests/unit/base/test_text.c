#include "base/document.h"
#include "base/file.h"
#include "unit.h"

static void words_resolve_quotes_and_quote_undoes_it(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    text_list words = text_words(a, " -I\"a b\" 'it''s'\f\v c\\ d \"\"\n");
    assert_string_equal(text_list_join(a, &words, "|"), "-Ia b|its|c d|");
    static const char *const awkward[] = {"plain", "", "it's $(x) \\ \"y\"\n"};
    for (size_t i = 0; i < COUNT_OF(awkward); i++) {
        words = text_words(a, text_quote(a, awkward[i]));
        assert_int_equal(words.count, 1);
        assert_string_equal(words.items[0], awkward[i]);
    }
}

static void a_list_stays_terminated_as_it_grows(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    text_list list = {0};
    for (size_t i = 0; i < 70; i++) {
        text_list_add(a, &list, "x");
        assert_null(list.items[list.count]);
    }
}

static void only_a_near_word_is_suggested(UNUSED_STATE)
{
    static const char *const choices[] = {"gencode", "gcc", "cuda", NULL};
    assert_string_equal(text_suggest("gencodes", choices), "gencode");
    assert_string_equal(text_suggest("CUAD", choices), "cuda");
    assert_null(text_suggest("std", choices));
}

static void versions_are_numbers_not_decimals(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    assert_true(version_compare("2.10", "2.9") > 0);
    assert_int_equal(version_compare("13", "13.0.0"), 0);
    assert_true(version_within("2.5.1+cu124", "2.5"));
    assert_false(version_within("2.10.0", "2.1"));
    assert_false(version_within("12.9", "latest"));
    assert_string_equal(version_cut(a, "12.9.86", 2), "12.9");
}

static void paths_are_compared_by_whole_names(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    assert_string_equal(path_absolute(a, "/a/b", "../../../c/./d/"), "/c/d");
    assert_string_equal(path_below("/usr/local/cuda/bin", "/usr/local/cuda"), "bin");
    assert_null(path_below("/usr/local/cuda-13.0", "/usr/local/cuda"));
}

static void bytes_that_are_not_utf8_do_not_lose_a_string(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    assert_string_equal(
        json_string_value(document_own(a, document_string("\xe2\x80\x98x\xff\xe2\x80"))),
        "\xe2\x80\x98x???");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_resolve_quotes_and_quote_undoes_it),
        cmocka_unit_test(a_list_stays_terminated_as_it_grows),
        cmocka_unit_test(only_a_near_word_is_suggested),
        cmocka_unit_test(versions_are_numbers_not_decimals),
        cmocka_unit_test(paths_are_compared_by_whole_names),
        cmocka_unit_test(bytes_that_are_not_utf8_do_not_lose_a_string),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
