#include <stdlib.h>
#include <string.h>

#include "base/masker.h"
#include "sandbox/secrets.h"
#include "unit.h"

static text_list values_of(arena *a, const char *first, const char *second)
{
    matrix_build build = {0};
    text_list_add_all(a, &build.secrets, "FIRST_SECRET", "SECOND_SECRET", NULL);
    setenv("FIRST_SECRET", first, 1);
    setenv("SECOND_SECRET", second, 1);
    return secrets_values(a, &build);
}

static void the_mask_does_not_depend_on_where_the_reads_end(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    text_list values = values_of(a, "abcabcx", "bcxyz-123");
    static const char text[] = "abcabcabcx, abcabcxyz-123; abcabc bcxyz-123bcxyz-123 abcab";
    for (size_t first = 0; first < sizeof text; first++) {
        for (size_t second = first; second < sizeof text; second++) {
            SCOPED_ARENA(scratch);
            text_capture got = {.a = scratch};
            masker *m = masker_new(scratch, &values, capture_sink(&got));
            masker_add(m, text, first);
            masker_add(m, text + first, second - first);
            masker_add(m, text + second, strlen(text) - second);
            masker_end(m);
            assert_string_equal(buffer_text(&got.text), "abc***, ***; abcabc *** abcab");
        }
    }
}

static void only_the_unfinished_line_is_held_back(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    text_list values = values_of(a, "opensesame", "");
    text_capture got = {.a = a};
    masker_add(masker_new(a, &values, capture_sink(&got)), "done\nopen", strlen("done\nopen"));
    assert_string_equal(buffer_text(&got.text), "done\n");
}

static void each_line_of_a_key_is_masked(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    text_list values = values_of(a, "{\n  line one\r\n  line two\n}", "");
    assert_string_equal(masker_text(a, &values, "> {\n> line one\n> line two\n> }"),
                        "> {\n> ***\n> ***\n> }");
    assert_string_equal(masker_text(a, &values, "[{\n  line one\r\n  line two\n}]"), "[***]");
}

static void a_proxys_password_is_a_secret_where_builds_get_it(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    setenv("https_proxy", "http://me:p@ssword@proxy.example.org:3128", 1);
    text_list values = secrets_values(a, &(matrix_build){.network = true});
    assert_string_equal(masker_text(a, &values, getenv("https_proxy")),
                        "http://me:***@proxy.example.org:3128");
    assert_int_equal(secrets_values(a, &(matrix_build){0}).count, 0);
}

static void a_secret_is_found_anywhere_in_a_file(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    text_list values = values_of(a, "opensesame", "");
    const char *folder = unit_folder(a);
    assert_true(secrets_in_file(
        &values, unit_file(a, folder, "across", text_format(a, "%65541s", "opensesame"))));
    assert_false(secrets_in_file(&values, unit_file(a, folder, "near", "opensesam e")));
}

static void a_passed_variable_is_masked_by_its_name_or_its_url(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    matrix_build build = {0};
    text_list_add_all(a, &build.pass_env, "HF_TOKEN", "INDEX", "FLAVOUR", "PIN_SECRET", NULL);
    setenv("HF_TOKEN", "it's a/b", 1);
    setenv("INDEX", "https://me:p%40ssw0rd@example.org", 1);
    setenv("FLAVOUR", "vanilla", 1);
    setenv("PIN_SECRET", "ab", 1);
    text_list values = secrets_values(a, &build);
    assert_string_equal(
        masker_text(a, &values, "it's a/b it%27s%20a%2Fb p@ssw0rd vanilla PIN_SECRET=ab about"),
        "*** *** *** vanilla PIN_SECRET=*** about");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mask_does_not_depend_on_where_the_reads_end),
        cmocka_unit_test(only_the_unfinished_line_is_held_back),
        cmocka_unit_test(each_line_of_a_key_is_masked),
        cmocka_unit_test(a_proxys_password_is_a_secret_where_builds_get_it),
        cmocka_unit_test(a_passed_variable_is_masked_by_its_name_or_its_url),
        cmocka_unit_test(a_secret_is_found_anywhere_in_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
