/* Axes that nothing reads. */
#include "matrix/unread.h"
#include "sample.h"

#define AXES "source: .\nmatrix:\n  gcc: 12\n  cuda: 12.9\n  gencode: sm_80\n"
#define STD AXES "  std: [17, 20]\n"
#define SCRIPT(lines) STD "build:\n  command: |\n    " lines "\n"

static bool answer(void *uses_torch)
{
    return *(bool *)uses_torch;
}

/* The message, or "" for a file that is accepted. `detected` stands in where it has no recipe. */
static const char *complaint(arena *a, const char *text, const char *detected, bool uses_torch)
{
    matrix m = sample_parse(a, text);
    error err = {0};
    bool read = unread_check_file(&m, &err);
    m.build.recipe = m.build.recipe ? m.build.recipe : detected;
    read = read && unread_check_project(&m, answer, &uses_torch, &err);
    assert_int_equal(err.status, read ? STATUS_OK : STATUS_USAGE);
    return text_copy(a, err.text);
}

static void an_unread_axis_is_refused_at_its_key(UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {STD, "write ${matrix.std} in"},
        {STD "  exclude: {std: 17}\nrequire: {std: 20}\n", "\"std\""},
        {STD "  stdlib: a\nbuild: {args: '${matrix.stdlib}'}\n", "\"std\""},
        {STD "build: {args: '$std matrix.std ${std}'}\n", "\"std\""},
        {SCRIPT("make # STD=${matrix.std}"), "\"std\""},
        {SCRIPT("echo \"it's\" '\"';#${matrix.std}"), "\"std\""},
        {SCRIPT("cat <<-'END' >a.h\n    it's\n    END\n    # ${matrix.std}"), "\"std\""},
        {AXES "  msvc: [99]\n", "gcc and clang"},
        {AXES "  fail-fast: false\n", "run --fail-fast"},
        {AXES "  Max-Parallel: 2\n", "run --jobs"},
        {AXES "  os: [ubuntu-24.04]\n", "on this machine"},
        {AXES "  python: 3.12\n", "these cells have none"},
        {AXES "  python: 3.12\nbuild: {command: make}\n", "these cells have none"},
        {AXES "  torch: 2.5\nbuild: {command: 'make # no torch'}\n", "name torch"},
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *message = complaint(a, cases[i][0], "cmake", false);
        assert_contains(message, SAMPLE_PATH ":6:3: nothing reads the axis");
        assert_contains(message, cases[i][1]);
    }
}

static void every_way_to_read_an_axis_counts(UNUSED_STATE)
{
    static const char *const cases[] = {
        STD "build: {args: ['#${matrix.STD}']}\n",
        STD "build: {env: {A: ' #${matrix.std}'}}\n",
        STD "build: {prepare: 'gen ${matrix.std}'}\n",
        STD "build: {packages: 'a=${matrix.std}'}\n",
        STD "build: {artifacts: '${matrix.std}.so'}\n",
        STD "build: {show: '/opt/${matrix.std}'}\n",
        STD "check: {load: './app ${matrix.std}'}\n",
        STD "check: {gpu: './app ${matrix.std}'}\n",
        SCRIPT("# it's first\n    make STD=${matrix.std}"),
        SCRIPT("echo '\n    #define STD ${matrix.std}' >a.h"),
        SCRIPT("echo \"\\\" #${matrix.std}\""),
        SCRIPT("echo $# a#b \\ # ${matrix.std}"),
        SCRIPT("echo \"$(echo \" #${matrix.std}\")\""),
        SCRIPT("cat >a.h <<END\n    #define STD ${matrix.std}\n    END"),
        AXES "  python: 3.12\nbuild: {packages: 'python=${matrix.python}'}\n",
        AXES "  python: 3.12\nbuild: {recipe: torch}\n",
        AXES "  python: 3.12\n  torch: 2.5\nbuild: {args: -DWITH_TORCH=ON}\n",
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(complaint(a, cases[i], "cmake", false), "");
    }
    assert_string_equal(complaint(a, AXES "  python: 3.12\n", "torch", false), "");
    assert_string_equal(complaint(a, AXES "  torch: 2.5\n", "torch", false), "");
    assert_string_equal(complaint(a, AXES "  torch: 2.5\n", "cmake", true), "");
}

static void a_shown_path_gets_the_cells_value(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *text = STD "build: {show: '/opt/lib${matrix.std}'}\n";
    matrix m = sample_parse(a, text);
    grid g = sample_expand(a, text, NULL);
    assert_string_equal(matrix_build_for(a, &m, &g, &g.items[1]).show.items[0], "/opt/lib20");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unread_axis_is_refused_at_its_key),
        cmocka_unit_test(every_way_to_read_an_axis_counts),
        cmocka_unit_test(a_shown_path_gets_the_cells_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
