#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "matrix/matrix.h"
#include "sample.h"

static const char clean[] = "source: .\n"
                            "matrix:\n"
                            "  gcc: [12, 13]\n"
                            "  cuda: [12.4]\n"
                            "  gencode: [sm_80, sm_86]\n"
                            "  exclude:\n"
                            "    - gcc: 13\n"
                            "      gencode: sm_86\n";

static void every_key_is_read(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    setenv("HOME", "/home/ada", 1);
    matrix m = sample_parse(
        a, "name: fast-ops\n"
           "source: {url: ../ops, ref: 1.10, subdir: ./cuda/}\n"
           "build: {recipe: CMake, prepare: ./gen.sh, args: [-DA=1, two words], env: {B: 010, A: "
           "''},\n"
           "  packages: ['cmake>=3.28', 'x 1.2 h*'], artifacts: 'b/**/*.so', force-targets: true,\n"
           "  network: yes, timeout: 1h 30m}\n"
           "check: {load: load it, gpu: run it}\n"
           "matrix: {gcc: 12, cuda: 12.9, gencode: sm_80}\n"
           "toolchains: {gcc: {gcc-12: g++-12}, torch: {2.10: ~/env},\n"
           "  cuda: {12.9: kits/12.9, 9.0: {image: 'nvidia/cuda:9.0-devel'}}}\n");
    assert_string_equal(m.name, "fast-ops");
    assert_string_equal(m.url, "/project/ops");
    assert_string_equal(m.ref, "1.10");
    assert_string_equal(m.subdir, "cuda");
    assert_string_equal(m.build.recipe, "cmake");
    assert_string_equal(m.build.prepare, "./gen.sh");
    assert_string_equal(text_list_join(a, &m.build.args, "|"), "-DA=1|two words");
    assert_string_equal(text_list_join(a, &m.build.env, "|"), "A=|B=010");
    assert_string_equal(text_list_join(a, &m.build.packages, "|"), "cmake>=3.28|x 1.2 h*");
    assert_string_equal(text_list_join(a, &m.build.artifacts, "|"), "b/**/*.so");
    assert_true(m.build.force_targets && m.build.network);
    assert_int_equal(m.build.timeout_s, 5400);
    assert_string_equal(m.build.check_load, "load it");
    assert_string_equal(m.build.check_gpu, "run it");
    assert_int_equal(m.pins.count, 4);
    assert_string_equal(m.pins.items[0].version, "12");
    assert_string_equal(m.pins.items[0].path, "g++-12");
    assert_string_equal(m.pins.items[1].path, "/project/ci/kits/12.9");
    assert_string_equal(m.pins.items[2].image, "nvidia/cuda:9.0-devel");
    assert_null(m.pins.items[2].path);
    assert_string_equal(m.pins.items[3].version, "2.10");
    assert_string_equal(m.pins.items[3].path, "/home/ada/env");
}

static void absent_keys_have_defaults(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    matrix m = sample_parse(a, SMALLEST);
    assert_string_equal(m.name, "nightly");
    assert_string_equal(m.url, "/project/ci");
    assert_string_equal(m.subdir, "");
    assert_null(m.ref);
    assert_null(m.build.recipe);
    assert_false(m.build.network || m.build.force_targets);
    assert_int_equal(m.build.timeout_s, 7200);
    assert_string_equal(sample_parse(a, SMALLEST "build: {command: x}").build.recipe, "command");
    const char *remote = text_replace(a, SMALLEST, "source: .", "source: git@example.org:ops.git");
    assert_string_equal(sample_parse(a, remote).url, "git@example.org:ops.git");
}

static void placeholders_take_each_cells_values(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *text = "source: .\n"
                       "matrix: {gcc: 12, cuda: 12.9, gencode: sm_80, std: [17, 20]}\n"
                       "check: {load: 'l${matrix.std}', gpu: 'g${matrix.gencode}'}\n"
                       "build:\n"
                       "  prepare: p ${matrix.std} ${HOME} ${matrix.gcc}\n"
                       "  command: c${matrix.std}\n"
                       "  args: -a '-b ${matrix.std}'\n"
                       "  env: {STD: 'c++${matrix.std}'}\n"
                       "  packages: lib=${matrix.cuda}\n"
                       "  artifacts: out${matrix.std}/*\n";
    matrix m = sample_parse(a, text);
    grid g = sample_expand(a, text, NULL);
    matrix_build b = matrix_build_for(a, &m, &g, &g.items[1]);
    assert_string_equal(b.prepare, "p 20 ${HOME} 12");
    assert_string_equal(b.command, "c20");
    assert_string_equal(text_list_join(a, &b.args, "|"), "-a|-b 20");
    assert_string_equal(b.env.items[0], "STD=c++20");
    assert_string_equal(b.packages.items[0], "lib=12.9");
    assert_string_equal(b.artifacts.items[0], "out20/*");
    assert_string_equal(b.check_load, "l20");
    assert_string_equal(b.check_gpu, "gsm_80");
    assert_string_equal(matrix_build_for(a, &m, &g, &g.items[0]).env.items[0], "STD=c++17");
}

static void untidy_files_mean_the_same(UNUSED_STATE)
{
    static const char *const edits[][2] = {
        {"source", "\xef\xbb\xbfsource"},
        {"\n", "\r\n"},
        {"\n", "  # why\n"},
        {"source: .", "---\nsource: {url: ./}\nbuild:\ncheck:"},
        {"[12.4]", "12.4"},
        {"[12.4]", "[v12.4, 12.4.1, cu124, \"12.4\"]"},
        {"[12, 13]", "[gcc-12, 12, GCC13]"},
        {"[12, 13]", "12, 13"},
        {"[12, 13]", "[12,13]"},
        {"[sm_80, sm_86]", "Ampere"},
        {"[sm_80, sm_86]", "\"8.0;8.6\""},
        {"[sm_80, sm_86]", "[arch=compute_80,code=sm_80, SM_86]"},
        {"cuda:", "CUDA:"},
        {"  cuda: [12.4]", "  <<: [{cuda: 12.4, gcc: 7}, {cuda: 11.8}]"},
        {"gcc: [12, 13]\n", "gcc: [12, &new 13]\n  <<: {gcc: *new}\n"},
        {"    - gcc: 13\n      gencode: sm_86", "    {gencode: 8.6, gcc: \"==13\"}"},
        {clean, "{\n\t\"$schema\": \"x\",\n\t\"source\":\".\",\"matrix\":{\"gcc\":[12,13],\"cuda\":"
                "[12.4],\"gencode\":[80,86],\"exclude\":[{\"gcc\":13,\"gencode\":86}]}}"},
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        const char *text = text_replace(a, clean, edits[i][0], edits[i][1]);
        assert_string_not_equal(text, clean);
        if (!text_equal(sample_parse(a, text).digest, sample_parse(a, clean).digest)) {
            fail_msg("this means something else:\n%s", text);
        }
    }
}

static void json_is_read_where_yaml_differs(UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"\"\\ud83d\\uDE80 \\u00e9\\/\"", "\xf0\x9f\x9a\x80 \xc3\xa9/"},
        {"\"\\\\ud83d\\\\ude80\\\"\"", "\\ud83d\\ude80\""},
        {"\"a\xe2\x80\xa8 b\xc2\x85\x7f\xef\xbf\xbf\"", "a\xe2\x80\xa8 b\xc2\x85\x7f\xef\xbf\xbf"},
    };
    static const char form[] =
        "\xef\xbb\xbf\t{\"source\"\r\n:\".\",\n  \"build\":{\"command\":%s},\n\t"
        "\"matrix\":{\"gcc\":12,\"cuda\":12.10,\"gencode\":[80]}}\t\n";
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        matrix m = sample_parse(a, text_replace(a, form, "%s", cases[i][0]));
        assert_string_equal(m.build.command, cases[i][1]);
        assert_int_equal(m.warnings.count, 0);
    }
    assert_contains(sample_mistake(a, "{\"name\":\"\\ud83d\\ude80\",\"nme\":1}", NULL), "1:24: ");
    assert_contains(sample_mistake(a, "{\"name\":\"\\ud83d\"}", NULL), "the character itself");
}

static void utf16_is_read_in_both_orders_if_it_has_a_mark(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    for (size_t form = 0; form < 4; form++) {
        size_t low = form % 2;
        size_t mark = form / 2 * 2;
        size_t size = mark + 2 * strlen(clean);
        unsigned char *wide = arena_alloc(a, size, 1);
        wide[low] = mark ? 0xff : 0;
        wide[1 - low] = mark ? 0xfe : 0;
        for (size_t i = 0; clean[i]; i++) {
            wide[mark + 2 * i + low] = (unsigned char)clean[i];
        }
        matrix m;
        error err;
        assert_int_equal(matrix_parse(&m, a, SAMPLE_PATH, (const char *)wide, size, &err),
                         mark > 0);
        assert_contains(mark ? m.digest : err.text,
                        mark ? sample_parse(a, clean).digest : "without a byte order mark");
    }
}

static void each_change_of_meaning_changes_the_digest(UNUSED_STATE)
{
    static const char *const additions[] = {
        "",
        "  include: {gcc: 14}",
        "  include: {cuda: 14}",
        "  torch: 2.10",
        "  torch: 2.1",
        "name: other",
        "require: []",
        "require: {gcc: 12}",
        "require: {gcc: '>=12'}",
        "allow-failure: {gcc: 12}",
        "build: {recipe: make}",
        "build: {prepare: x}",
        "build: {command: x}",
        "build: {args: [a, b]}",
        "build: {args: [a b]}",
        "build: {env: {A: b}}",
        "build: {packages: x}",
        "build: {artifacts: x}",
        "build: {network: true}",
        "build: {force-targets: true}",
        "build: {timeout: 1h}",
        "check: {load: x}",
        "check: {gpu: x}",
        "toolchains: {gcc: {12: x}}",
        "toolchains: {gcc: {12: {image: x}}}",
    };
    SCOPED_ARENA(a);
    text_list digests = {0};
    for (size_t i = 0; i < COUNT_OF(additions); i++) {
        const char *text = text_format(a, "%s%s\n", clean, additions[i]);
        text_list_add_once(a, &digests, sample_parse(a, text).digest);
    }
    assert_int_equal(digests.count, COUNT_OF(additions));
}

/* Each file of the folder that the schema is tested with. A bad one starts with a comment that
 * holds the message for it. */
static void shared_examples_are_judged_as_labelled(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    error err;
    const char *folder = PROJECT_DIR "/tests/unit/matrix/examples";
    text_list good = path_glob(a, path_join(a, folder, "good/*"));
    assert_true(good.count > 0);
    for (size_t i = 0; i < good.count; i++) {
        grid g = sample_expand(a, file_read(a, NULL, good.items[i], &err), NULL);
        assert_int_equal(g.warnings.count, 0);
    }
    const char *all = file_read(a, NULL, path_join(a, folder, "bad.yaml"), &err);
    text_list bad = text_split(a, text_replace(a, all, "---\n", "\f"), "\f");
    assert_true(bad.count > 1);
    for (size_t i = 1; i < bad.count; i++) {
        assert_contains(sample_mistake(a, bad.items[i], NULL),
                        text_after(a, bad.items[i], "# ", "\n"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_is_read),
        cmocka_unit_test(absent_keys_have_defaults),
        cmocka_unit_test(placeholders_take_each_cells_values),
        cmocka_unit_test(untidy_files_mean_the_same),
        cmocka_unit_test(json_is_read_where_yaml_differs),
        cmocka_unit_test(utf16_is_read_in_both_orders_if_it_has_a_mark),
        cmocka_unit_test(each_change_of_meaning_changes_the_digest),
        cmocka_unit_test(shared_examples_are_judged_as_labelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
