#include "shim/command_line.h"
#include "unit.h"

static gcc_line parse(arena *a, const char *text)
{
    text_list words = text_words(a, text);
    return gcc_line_parse(a, &words);
}

static void no_value_is_taken_for_an_input(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    gcc_line line = parse(a, "-Xlinker -L -Xlinker one -Xpreprocessor -Itwo -isystem three -MF a.c "
                             "-Wl,-rpath,four,--library-path=five,-lsix -l seven a.o -o app");
    assert_string_equal(text_list_join(a, &line.inputs, " "), "a.o");
    assert_string_equal(text_list_join(a, &line.libraries, " "), "one five");
    assert_string_equal(text_list_join(a, &line.linked, " "), "seven six");
    assert_string_equal(line.output, "app");
    assert_true(line.links);
    assert_false(line.reads_source);
    assert_true(parse(a, "-x c++ kernel.txt -o app").reads_source);
}

static void a_call_can_be_repeated_without_writing_anything(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    gcc_line line =
        parse(a, "-MMD -MF a.d -MTa.o -Wp,-MD,b.d -D -o -iquote in -c a.cpp -o a.o -O2");
    assert_string_equal(text_list_join(a, &line.reading, " "), "-D -o -iquote in a.cpp -O2");
    assert_false(parse(a, "-MM a.cpp").reads_source);
}

static void a_loop_of_response_files_ends(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *folder = unit_folder(a);
    const char *loop = unit_file(a, folder, "loop", "");
    unit_file(a, folder, "loop", text_format(a, "-Linside @%s @%s", loop, loop));
    gcc_line line = parse(a, text_format(a, "@%s -o app", loop));
    assert_in_range(line.libraries.count, 2, 2000);
    assert_string_equal(line.output, "app");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_value_is_taken_for_an_input),
        cmocka_unit_test(a_call_can_be_repeated_without_writing_anything),
        cmocka_unit_test(a_loop_of_response_files_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
