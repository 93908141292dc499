#include "shim/command_line.h"
#include "unit.h"

static nvcc_line parse(arena *a, const char *text)
{
    text_list words = text_words(a, text);
    return nvcc_line_parse(a, &words);
}

static void every_spelling_of_a_target_is_found_and_no_value_is_taken_for_one(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    nvcc_line line = parse(
        a, "-gencode arch=compute_60,code=sm_60 -Xptxas -arch=sm_70 --gpu-code=sm_80 -I search "
           "-ccbin=g++-9 -o out.o -c a.cu");
    assert_string_equal(text_list_join(a, &line.targets, " "),
                        "-gencode=arch=compute_60,code=sm_60 --gpu-code=sm_80");
    assert_string_equal(text_list_join(a, &line.others, " "),
                        "-Xptxas=-arch=sm_70 -I search -o out.o -c a.cu");
    assert_string_equal(text_list_join(a, &line.inputs, " "), "a.cu");
    assert_string_equal(line.ccbin, "g++-9");
    assert_string_equal(line.output, "out.o");
}

static void options_files_are_read_and_a_loop_of_them_ends(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *folder = unit_folder(a);
    const char *inner = unit_file(a, folder, "inner", "-arch sm_60\n\"-DNAME=a b\"");
    const char *outer = unit_file(a, folder, "outer", text_format(a, "-optf=%s", inner));
    nvcc_line line = parse(a, text_format(a, "--options-file %s", outer));
    assert_string_equal(text_list_join(a, &line.targets, " "), "-arch=sm_60");
    assert_string_equal(text_list_join(a, &line.others, "|"), "-DNAME=a b");

    unit_file(a, folder, "inner", text_format(a, "-optf %s", outer));
    line = parse(a, text_format(a, "-optf %s", outer));
    assert_contains(text_list_join(a, &line.others, " "), "-optf");

    unit_file(a, folder, "inner", text_format(a, "-optf=%s,%s -optf=%s", inner, inner, inner));
    line = parse(a, text_format(a, "-optf %s", inner));
    assert_contains(text_list_join(a, &line.others, " "), "-optf");
    assert_in_range(line.others.count, 1, 1000);
}

static void a_mode_gets_the_flags_that_it_can_take(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    static const char *const cases[][3] = {
        {"-c a.cu", "sm_90+compute_90",
         "-gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_90,code=compute_90"},
        {"-E a.cu", "sm_75+sm_86", "-arch=sm_75"},
        {"-cubin a.cu", "compute_80", "-arch=sm_80"},
        {"-dlto -dc a.cu", "sm_90a", "-arch=sm_90a"},
        {"-lto a.cu", "sm_80", "-arch=sm_80"},
        {"--lto -dc a.cu", "sm_80", "-arch=sm_80"},
        {"-dlto a.o", "sm_80", "-gencode=arch=compute_80,code=sm_80"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        nvcc_line line = parse(a, cases[i][0]);
        text_list flags = nvcc_line_target_flags(a, &line, cases[i][1]);
        assert_string_equal(text_list_join(a, &flags, " "), cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_a_target_is_found_and_no_value_is_taken_for_one),
        cmocka_unit_test(options_files_are_read_and_a_loop_of_them_ends),
        cmocka_unit_test(a_mode_gets_the_flags_that_it_can_take),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
