/* Mistakes that a schema cannot see; examples/bad.yaml has those that it can. */
#include <string.h>

#include "base/file.h"
#include "matrix/matrix.h"
#include "sample.h"

#define AXES "source: .\nmatrix:\n  gcc: [12, 13]\n  cuda: 12.9\n  gencode: sm_80\n"
#define WITH_CUDA(value) "source: .\nmatrix:\n  gcc: 12\n  gencode: 80\n  cuda: " value "\n"

static void a_mistake_has_its_place_and_cause(UNUSED_STATE)
{
    static const char *const cases[][3] = {
        {"# nothing\n", "1:1:", "is empty"},
        {SMALLEST "---\n" SMALLEST, "4:1:", "a second document"},
        {SMALLEST "name: caf\xe9\n", "3:", "UTF-8"},
        {SMALLEST "name: \"a\\0b\"\n", "3:7:", "NUL"},
        {SMALLEST "name: [a\n", "4:1:", "from line 3"},
        {SMALLEST "source: x\n", "3:1:", "duplicate key \"source\", first on line 1"},
        {AXES "  GCC: 14\n", "6:3:", "duplicate key \"GCC\", first on line 3"},
        {AXES "\tstd: 17\n", "6:1:", "a tab indents this line"},
        {SMALLEST "build: {env: {A: 1, A: 2}}\n", "3:21:", "duplicate key"},
        {SMALLEST "build: {<<: text}\n", "3:13:", "merges mappings only"},
        {SMALLEST "build: &b {args: *b}\n", "3:18:", "no complete anchor"},
        {SMALLEST "toolchains: {gcc: {12: a, gcc-12: b}}\n", "3:27:", "given twice"},
        {WITH_CUDA("12,4"), "5:9:", "write 12.4 for one version, or [12, 4] for several"},
        {WITH_CUDA("[12,4]"), "5:10:", "write 12.4 for one version"},
        {AXES "  torch: [2,5]\n", "6:11:", "write 2.5 for one version"},
        {AXES "require: {cuda: 12,9}\n", "6:20:", "If a comma cut it off"},
        {"// nightly\n{\"source\": \".\"}\n", "2:10:", "starts with #, not // or /* as on line 1"},
        {"{\n  /* ours */\n  \"source\": \".\"\n}\n", "3:11:", "as on line 2"},
        {AXES "require: {gcc: >=12}\n", "6:16:", "in quotes"},
        {AXES "require:\n  gcc: !=12\n", "7:8:", "in quotes"},
        {AXES "require: {gcc: '>=12,13'}\n", "6:16:", "lacks its sign"},
        {AXES "require: {gcc: '>='}\n", "6:16:", "a value must follow"},
        {AXES "require: {gcc: '<latest'}\n", "6:16:", "cannot bound a range"},
        {AXES "require: {cdua: 12}\n", "6:11:", "no axis \"cdua\"; did you mean \"cuda\"?"},
        {AXES "require: {gcc: 14}\n", "6:16:", "{gcc: 14} matches no cell; gcc has 12, 13"},
        {AXES "allow-failure: {cuda: '>12'}\n", "6:23:", "matches no cell; cuda has 12.9"},
        {AXES "  exclude: {cuda: latest}\n", "6:19:", "matches no cell"},
        {AXES "  exclude: {gcc: 14}\n  include: {gcc: 14}\n", "6:12:", "what include adds"},
        {AXES "  exclude: {gcc: 12}\nrequire: {gcc: 12}\n", "7:10:", "no cell that is left"},
        {AXES "  exclude: {cuda: 12}\n", "6:12:", "leaves no cells"},
        {AXES "  include: {torch: 2.5}\n", "6:13:", "no axis \"torch\""},
        {AXES "  gencodes: sm_90\n", "6:3:", "unknown key \"gencodes\"; did you mean \"gencode\"?"},
        {AXES "  troch: 2.5\n", "6:3:", "did you mean \"torch\"?"},
        {AXES "  python-version: 3.11\n", "6:3:", "did you mean \"python\"?"},
        {AXES "  exlcudes: [{gcc: 12}]\n", "6:3:", "did you mean \"exclude\"?"},
        {AXES "build: {args: '${matrix.gc}'}\n", "6:15:", "did you mean \"gcc\"?"},
        {AXES "build: {args: '${matrix.gcc'}\n", "6:15:", "is not closed"},
        {AXES "check: {gpu: '${{ matrix.gcc }}'}\n", "6:14:", "one brace"},
        {AXES "name: ${matrix.gcc}\n", "6:7:", "the same for all cells"},
        {AXES "build: {command: 'make # all', args: [-j]}\n", "6:18:", "would swallow args"},
        {AXES "  lib: [a-b, -c]\nbuild: {packages: '${matrix.lib}'}\n", "7:19:", "\"-c\" makes"},
        {AXES "build: {timeout: 0s}\n", "6:18:", "from 1s to 30d"},
        {AXES "toolchains: {gcc: {12: ~bob/g++}}\n", "6:24:", "only \"~/\""},
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *message = sample_mistake(a, cases[i][0], NULL);
        assert_contains(message, cases[i][2]);
        if (!text_starts(message, cases[i][1])) {
            fail_msg("not at %s: %s", cases[i][1], message);
        }
    }
}

static void ordinary_names_are_free_for_axes(UNUSED_STATE)
{
    static const char *const names[] = {"nccl", "cudnn", "cub", "cxx", "arch", "option", "MODE"};
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        grid g = sample_expand(a, text_format(a, AXES "  %s: on\n", names[i]), NULL);
        assert_string_equal(grid_value(&g, &g.items[0], names[i]), "on");
    }
}

static void hyphens_in_values_keep_cells_apart(UNUSED_STATE)
{
    static const char *const ways[] = {"a=x-b,b-c=-O2", "gcc12-cuda12.9-sm_80-a=x-b-b-c=-O2"};
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        error err;
        grid g =
            sample_expand(a, AXES "  a: [x, x-b]\n  b-c: [-O2, O2]\nrequire: {a: x-b}\n", NULL);
        assert_true(grid_select(&g, &(text_list){(const char *[]){ways[i]}, 1}, NULL, &err));
        assert_true(text_starts(sample_ids(a, &g), ways[1]));
        assert_int_equal(text_split(a, sample_ids(a, &g), " ").count, i == 0 ? 2 : 1);
    }
}

/* `pattern` with each "#" replaced by 0, then 1, and so on. */
static const char *repeated(arena *a, const char *pattern, size_t count)
{
    buffer out = {0};
    for (size_t i = 0; i < count; i++) {
        SCOPED_ARENA(scratch);
        const char *number = text_format(scratch, "%zu", i);
        buffer_print(a, &out, "%s", text_replace(scratch, pattern, "#", number));
    }
    return buffer_text(&out);
}

static void limits_are_refused_by_name(UNUSED_STATE)
{
    static const struct {
        const char *before, *pattern, *after;
        size_t count;
        const char *message;
    } cases[] = {
        {"", "                                ", "", MATRIX_MAX_BYTES / 32, "limit of 1 MiB"},
        {"  x: ", "[", "", 100000, "32 levels"},
        {"  x: [", "a,", "]", MATRIX_MAX_NODES, "100000 items"},
        {"build: {env: {", "A#: 1,", "}}", MATRIX_MAX_KEYS + 1, "1000 keys"},
        {"  x: [", "&a# 1,", "]", MATRIX_MAX_ANCHORS + 1, "1000 anchors"},
        {"", "  x#: 1\n", "", MATRIX_MAX_AXES, "16 axes"},
        {"require: [", "{gcc: 12},", "]", MATRIX_MAX_SELECTORS + 1, "1000 selectors"},
        {"require: {gcc: [", "12.#,", "]}", MATRIX_MAX_CHOICES + 1, "100 choices"},
        {"  torch: '", "2.5;", "'", MATRIX_MAX_VALUE_TEXT, "1000 characters"},
        {"  torch: [", "1;2;3;4;5,", "]", MATRIX_MAX_VALUES / 5, "100000 values"},
        {"", "  a-rather-long-name#: a_rather_long_value\n", "", 6, "200 characters"},
        {"", "  x#: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]\n", "", 6, "1000000 cells"},
        {"", "  x#: [a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,0,1,2,3,4,5]\n", "", 13,
         "1000000 cells"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED_ARENA(a);
        const char *text =
            text_format(a, AXES "%s%s%s\n", cases[i].before,
                        repeated(a, cases[i].pattern, cases[i].count), cases[i].after);
        assert_contains(sample_mistake(a, text, NULL), cases[i].message);
    }
}

static void aliases_cannot_multiply_without_end(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    buffer text = {0};
    buffer_print(a, &text, "a0: &a0 [x, x]\n");
    for (int i = 1; i < 80; i++) {
        buffer_print(a, &text, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    }
    assert_contains(sample_mistake(a, text.data, NULL), "with its aliases expanded");
    const char *wide = text_format(a, SMALLEST "build: {args: [&a %s, %s]}",
                                   repeated(a, "x", 10000), repeated(a, "*a,", 500));
    assert_contains(sample_mistake(a, wide, NULL), "4 MiB");
}

/* Under the sanitizers, this is a small fuzzer that always does the same. */
static void damaged_files_are_read_or_refused(UNUSED_STATE)
{
    static const char noise[] = "\t\n ,:-[]{}&*!<>=\"'#$.0a+~\xff";
    SCOPED_ARENA(outer);
    error err;
    const char *whole =
        file_read(outer, NULL, PROJECT_DIR "/tests/unit/matrix/examples/good/full.yaml", &err);
    size_t size = strlen(whole);
    for (size_t i = 0; i / 3 < size; i++) {
        SCOPED_ARENA(a);
        char *text = text_copy(a, whole);
        text[i / 3] = noise[i * 7 % (sizeof noise - 1)];
        matrix m;
        grid g;
        if (matrix_parse(&m, a, "m", text, i % 3 ? size : i / 3, &err) &&
            matrix_expand(&g, a, &m, &sample_offer(a)->offer, &err)) {
            assert_true(g.count > 0);
        } else {
            assert_int_equal(err.status, STATUS_USAGE);
            assert_true(text_starts(err.text, "m:") && strchr("123456789", err.text[2]));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mistake_has_its_place_and_cause),
        cmocka_unit_test(ordinary_names_are_free_for_axes),
        cmocka_unit_test(hyphens_in_values_keep_cells_apart),
        cmocka_unit_test(limits_are_refused_by_name),
        cmocka_unit_test(aliases_cannot_multiply_without_end),
        cmocka_unit_test(damaged_files_are_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
