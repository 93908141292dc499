#include "shim/command_line.h"
#include "unit.h"

static void check(text_list (*split)(arena *, const char *), const char *text, const char *words)
{
    SCOPED_ARENA(a);
    text_list found = split(a, text);
    assert_string_equal(text_list_join(a, &found, "|"), words);
}

static void an_options_file_is_not_read_as_by_a_shell(UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"-DA=it's -arch=sm_75", "-DA=it's|-arch=sm_75"},
        {"-DA='x y'", "-DA='x|y'"},
        {"-DA=x\\ y\r\n\t\"-DB=x y\"\n", "-DA=x y|-DB=x y"},
        {"-DA=\\\"x -arch=\"sm_75\"", "-DA=x|-arch=sm_75"},
        {"-DA=\\\\\\\"x\\\\\\\"", "-DA=\\\"x\\\""},
        {"-DA\f-DB \"\" x\\", "-DA\f-DB||x\\"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        check(nvcc_words_of_file, cases[i][0], cases[i][1]);
    }
}

static void a_variable_keeps_its_quotes_and_backslashes(UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {" -DA=it's\t-arch=sm_75 ", "-DA=it's|-arch=sm_75"},
        {"-DA=\"x y\" -DB=\"x\\\" y\" -DC", "-DA=\"x y\"|-DB=\"x\\\" y\"|-DC"},
        {"-DA=x\\\\ -DB=x\\,y", "-DA=x\\\\|-DB=x\\,y"},
        {"-DA\n-DB", "-DA\n-DB"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        check(nvcc_words_of_variable, cases[i][0], cases[i][1]);
    }
}

static void quotes_keep_a_comma_in_the_name_of_a_file(UNUSED_STATE)
{
    check(nvcc_words_of_list, "\"a,b\",c d,e\\,", "a,b|c d|e\\");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_options_file_is_not_read_as_by_a_shell),
        cmocka_unit_test(a_variable_keeps_its_quotes_and_backslashes),
        cmocka_unit_test(quotes_keep_a_comma_in_the_name_of_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
