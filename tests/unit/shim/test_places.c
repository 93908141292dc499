#include <string.h>

#include "shim/places.h"
#include "unit.h"

#define BEGIN "# 1 \"/src/a.cu\"\n"
#define AFRESH "# 1 \"" NOWHERE "\"\n"

static void assert_moved(const char *text, const char *expected)
{
    SCOPED_ARENA(a);
    const buffer moved = places_remove(a, text, "/src");
    const char *start = strstr(buffer_text(&moved), AFRESH);
    /* Without the blank lines before the project's code. */
    assert_string_equal(start ? text_format(a, BEGIN "%s", start) : buffer_text(&moved), expected);
}

/* The line of the whole text in which the last file's code stands. */
static size_t line_after(const char *own_header, size_t system_lines)
{
    SCOPED_ARENA(a);
    buffer text = {0};
    buffer_print(a, &text, BEGIN "# 1 \"/src/b.h\" 1\n%s", own_header);
    for (size_t i = 0; i < system_lines; i++) {
        buffer_print(a, &text, "%sint s;\n", i == 0 ? "# 1 \"/usr/s.h\" 1 3\n" : "");
    }
    buffer_print(a, &text, "# 2 \"/src/a.cu\" 2\nint last;\n");
    const buffer moved = places_remove(a, text.data, "/src");
    size_t line = 0;
    for (const char *at = strstr(moved.data, "int last;"); at > moved.data; at--) {
        line += *at == '\n';
    }
    return line;
}

static void a_file_that_grows_moves_no_other(UNUSED_STATE)
{
    assert_true(line_after("int a;\n", 0) > 0);
    assert_int_equal(line_after("int a;\n", 0), line_after("int a;\n\nint b;\n", 900));
    assert_int_equal(line_after("int a;\n", 20000), line_after("int a;\nint b;\n", 50000));
}

static void code_is_the_same_wherever_it_stands(UNUSED_STATE)
{
    static const char expected[] = BEGIN AFRESH "float x= -3e38F/2;\nint y;\n";
    assert_moved(BEGIN "float x = -3e38F / 2;\nint y;\n", expected);
    assert_moved(
        BEGIN
        "\n\n  float x = -\n# 3 \"/src/a.cu\" 3 4\n   3e38F\n# 3 \"/src/a.cu\"\n  / 2;\nint y;\n",
        expected);
}

static void no_token_changes(UNUSED_STATE)
{
    assert_moved(BEGIN "a = b - -c + 0xe + 1 . x;\n", BEGIN AFRESH "a=b- -c+0xe +1 . x;\n");
    assert_moved(BEGIN "f( \"a  b\" , ' ' );\n", BEGIN AFRESH "f( \"a  b\" , ' ' );\n");
    assert_moved(BEGIN "s = R\"x(\n\n# 5 \"b\"\n)x\";\n",
                 BEGIN AFRESH "s = R\"x(\n\n# 5 \"b\"\n)x\";\n");
    assert_moved(BEGIN "a;\n# 1 \"/src/a.cu\"\n#pragma unroll 2\n# 1 \"/src/a.cu\"\nb;\n",
                 BEGIN AFRESH "a;\n#pragma unroll 2\nb;\n");
}

static void other_files_and_code_that_asks_for_its_place_stay(UNUSED_STATE)
{
    assert_moved("# 9 \"/cuda/fp16.h\" 1\n\nint  a;\n", "# 9 \"/cuda/fp16.h\" 1\n\nint  a;\n");
    assert_moved(BEGIN "int a = __builtin_LINE();\n", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_is_the_same_wherever_it_stands),
        cmocka_unit_test(no_token_changes),
        cmocka_unit_test(a_file_that_grows_moves_no_other),
        cmocka_unit_test(other_files_and_code_that_asks_for_its_place_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
