#include "matrix/matrix.h"
#include "sample.h"

#define FILE_WITH(axes, rest) "source: .\nmatrix: {" axes "}\n" rest

/* One character for each cell: "-" is not needed, "d" by default, and "N" by name. */
static const char *needs(arena *a, const grid *g)
{
    char *text = arena_alloc(a, g->count + 1, 1);
    for (size_t i = 0; i < g->count; i++) {
        text[i] = "-dN"[g->items[i].need];
    }
    return text;
}

static void ids_follow_the_order_of_the_axes(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    grid g = sample_expand(a,
                           FILE_WITH("std: [20, 17], python: 3.10, torch: 2.10, Abi: new, "
                                     "gencode: [[8.6, 7.5]], cuda: latest, gcc: [13, 9]",
                                     ""),
                           NULL);
    assert_string_equal(text_list_join(a, &g.axes, " "), "gcc cuda gencode torch Abi python std");
    assert_int_equal(g.count, 4);
    assert_string_equal(g.items[1].id,
                        "gcc13-cudalatest-sm_75+sm_86-torch2.10-Abi=new-python=3.10-std=17");
    assert_string_equal(grid_value(&g, &g.items[2], "gcc"), "9");
    assert_null(grid_value(&g, &g.items[2], "other"));
}

static void include_adds_after_exclude(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    grid g =
        sample_expand(a,
                      FILE_WITH("gcc: [9, 12], cuda: 12.9, gencode: [70, 80], exclude: {gcc: 9},"
                                "include: [{gcc: 14}, {gencode: 70}, {gcc: 12}]",
                                ""),
                      NULL);
    assert_string_equal(sample_ids(a, &g), "gcc12-cuda12.9-sm_70 gcc12-cuda12.9-sm_80 "
                                           "gcc14-cuda12.9-sm_70 gcc14-cuda12.9-sm_80 "
                                           "gcc9-cuda12.9-sm_70");
    assert_int_equal(g.warnings.count, 1);
    assert_contains(g.warnings.items[0], "adds no cell");
}

static void selectors_match_at_their_own_precision(UNUSED_STATE)
{
    static const char *const cases[][3] = {
        {"gencode: 80, cuda: [11.8, 12.4, 12.9, 12.10, 13.0]", "cuda: 12", "-NNN-"},
        {NULL, "cuda: '<=12'", "NNNN-"},
        {NULL, "cuda: '>12'", "----N"},
        {NULL, "cuda: '>=12.9,<13'", "--NN-"},
        {NULL, "cuda: '>= 12 != 12.9'", "-N-NN"},
        {NULL, "cuda: [cu118, '>12.9']", "N--NN"},
        {NULL, "cuda: all", "NNNNN"},
        {"cuda: 13, gencode: [70, [75, 86], 90, 90a, 9.0+PTX, 100]", "gencode: 9.0", "--N---"},
        {NULL, "gencode: [[86, 75]]", "-N----"},
        {NULL, "gencode: '>=sm_90'", "--NNNN"},
        {NULL, "gencode: '>=8.0,<9.0'", "-N----"},
        {NULL, "gencode: '!=90'", "NN-NNN"},
        {"cuda: 13, gencode: 80, std: [14, 17, 17.1, all]", "std: 17", "-N--"},
        {NULL, "std: '>14'", "-NN-"},
        {NULL, "std: all", "---N"},
    };
    SCOPED_ARENA(a);
    const char *axes = "";
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        axes = cases[i][0] ? cases[i][0] : axes;
        grid g = sample_expand(
            a, text_format(a, FILE_WITH("gcc: 12, %s", "require: {%s}"), axes, cases[i][1]), NULL);
        assert_string_equal(needs(a, &g), cases[i][2]);
    }
}

static void allow_failure_overrides_require(UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"", "ddd"},
        {"require: []", "---"},
        {"allow-failure: {gcc: 11}", "-dd"},
        {"require: {gcc: '>11'}\nallow-failure: {gcc: 13}", "-N-"},
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *file = FILE_WITH("gcc: [11, 12, 13], cuda: 12.9, gencode: 80", "");
        grid g = sample_expand(a, text_format(a, "%s%s", file, cases[i][0]), NULL);
        assert_string_equal(needs(a, &g), cases[i][1]);
    }
}

static void the_offer_is_asked_only_what_is_needed(UNUSED_STATE)
{
    static const char *const cases[][4] = {
        {"gcc: latest, cuda: 13", "", "", "d"},
        {"gcc: 12, cuda: [12.6, 13]", "require: {cuda: '>=12.8'}", "", "-N"},
        {"gcc: 12, cuda: 13", "require: {cuda: '>=13.0'}", "", "N"},
        {"gcc: 12, cuda: [12.6, latest]", "require: {cuda: latest}", "", "-N"},
        {"gcc: [12, latest], cuda: 13, exclude: {gcc: latest}", "require: {gcc: 12}", "", "N"},
        {"gcc: [11, 12], cuda: 13", "require: [{cuda: 13.2}, {cuda: '>13.1'}]", "cuda 13", "NN"},
        {"gcc: [12, latest], cuda: 13", "require: {gcc: 13}", "gcc latest", "-N"},
        {"gcc: [12, all], cuda: 13, include: {gcc: all, cuda: 9}", "", "all gcc", "dddddd"},
        {"gcc: 12, cuda: all", "allow-failure: {cuda: latest}", "all cuda", "d-"},
        {"gcc: 12, cuda: all, include: {gencode: all}", "", "all cuda, all gencode for 12.9/13.0",
         "dddd"},
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sample_shop *shop = sample_offer(a);
        const char *text =
            text_format(a, FILE_WITH("gencode: 80, %s", "%s"), cases[i][0], cases[i][1]);
        grid g = sample_expand(a, text, &shop->offer);
        assert_string_equal(text_list_join(a, &shop->questions, ", "), cases[i][2]);
        assert_string_equal(needs(a, &g), cases[i][3]);
    }
}

static void a_moving_version_makes_no_match_a_warning(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const matrix_offer *offer = &sample_offer(a)->offer;
    const char *file = FILE_WITH("gcc: all, cuda: latest, gencode: 80", "");
    grid g =
        sample_expand(a, text_format(a, "%sallow-failure: [{gcc: 7}, {cuda: 12}]", file), offer);
    assert_int_equal(g.warnings.count, 2);
    assert_contains(g.warnings.items[0],
                    "nightly.yaml:3:17: the selector {gcc: 7} matches no cell");
    assert_contains(sample_mistake(a, text_format(a, "%srequire: {gcc: 7}", file), offer),
                    "gcc has 11, 12, 13");
    assert_contains(
        sample_mistake(a, text_format(a, "%sallow-failure: {gcc: 7, gencode: 70}", file), offer),
        "gencode has sm_80");
}

static void an_unknown_version_stays_required(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    grid g = sample_expand(a,
                           FILE_WITH("gcc: 12, cuda: 12.9, gencode: 80, torch: [2.5, latest],"
                                     "exclude: {torch: 2.5}",
                                     "require: {torch: '>2.8'}"),
                           &sample_offer(a)->offer);
    assert_string_equal(needs(a, &g), "N");
    assert_int_equal(g.warnings.count, 1);
    assert_contains(g.warnings.items[0], "cannot tell which version torch latest is");
}

static void a_choice_that_matches_nothing_is_pointed_out(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    grid g = sample_expand(a, SMALLEST "require: {gcc: [12, 21]}", NULL);
    assert_int_equal(g.warnings.count, 1);
    assert_contains(g.warnings.items[0], "\"21\" matches no value; gcc has 12");
}

static void all_with_nothing_on_offer_is_no_answer(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    matrix m = sample_parse(a, FILE_WITH("gcc: all, cuda: 12.9, gencode: 80", ""));
    grid g;
    error err;
    assert_false(matrix_expand(&g, a, &m, NULL, &err));
    assert_int_equal(err.status, STATUS_NO_ANSWER);
    assert_contains(err.text, "\"gcc: all\" stands for nothing");
}

/* One digit for each cell, or the message. Several options are separated by "|". */
static const char *selection(arena *a, const char *options)
{
    grid g = sample_expand(
        a, FILE_WITH("gcc: [12, 13], cuda: [12.4, 13.0], gencode: 80, std: [17, 20]", ""), NULL);
    text_list only = text_split(a, options, "|");
    error err;
    if (!grid_select(&g, &only, NULL, &err)) {
        assert_int_equal(err.status, STATUS_USAGE);
        return text_copy(a, err.text);
    }
    char *digits = arena_alloc(a, g.count + 1, 1);
    for (size_t i = 0; i < g.count; i++) {
        digits[i] = g.items[i].selected ? '1' : '0';
    }
    return digits;
}

static void only_takes_selectors_and_globs(UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"", "11111111"},
        {"gcc=13,cuda=12.4", "00001100"},
        {"gcc=12,13, std=20", "01010101"},
        {"cuda=>=12.4,<13,gcc=gcc-12", "11000000"},
        {"cuda>12,gcc!=12", "00000011"},
        {"gencode=arch=compute_80,code=sm_80,std=17", "10101010"},
        {"gcc12-cuda13.0-sm_80-std=20", "00010000"},
        {"*-std=17|gcc13-*", "10101111"},
        {"gcc=14", "--only gcc=14: it matches no cell; gcc has 12, 13"},
        {"gcc=12|gcc14*", "such as gcc12-cuda12.4-sm_80-std=17"},
        {"gc=12", "did you mean \"gcc\"?"},
        {"gcc=", "gcc has 12, 13"},
        {"cuda=twelve", "is not a version of cuda"},
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(selection(a, cases[i][0]), cases[i][1]);
    }
}

static void a_large_matrix_is_whole(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    grid g = sample_expand(a,
                           FILE_WITH("gcc: &n [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], cuda: *n, "
                                     "gencode: 80, x: *n, y: *n, z: *n, exclude: {x: 3},"
                                     "include: {y: 10}",
                                     ""),
                           NULL);
    assert_int_equal(g.count, 91000);
    assert_string_equal(g.items[g.count - 1].id, "gcc10-cuda10-sm_80-x=3-y=10-z=10");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_follow_the_order_of_the_axes),
        cmocka_unit_test(include_adds_after_exclude),
        cmocka_unit_test(selectors_match_at_their_own_precision),
        cmocka_unit_test(allow_failure_overrides_require),
        cmocka_unit_test(the_offer_is_asked_only_what_is_needed),
        cmocka_unit_test(a_moving_version_makes_no_match_a_warning),
        cmocka_unit_test(an_unknown_version_stays_required),
        cmocka_unit_test(a_choice_that_matches_nothing_is_pointed_out),
        cmocka_unit_test(all_with_nothing_on_offer_is_no_answer),
        cmocka_unit_test(only_takes_selectors_and_globs),
        cmocka_unit_test(a_large_matrix_is_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
