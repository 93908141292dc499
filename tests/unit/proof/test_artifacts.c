#include <string.h>

#include "binary/fatbin.h"
#include "proof/artifacts.h"
#include "shim/calls.h"
#include "unit.h"

enum {
    CONTAINER = 16,
    ENTRY = 64
};

static void patterns_cross_folders_only_at_two_stars(UNUSED_STATE)
{
    assert_true(artifacts_match("build/**/*.so", "build/a.so"));
    assert_true(artifacts_match("./build/**/*.so", "build/x/y/a.so"));
    assert_false(artifacts_match("build/*.so", "build/x/a.so"));
    assert_false(artifacts_match("app", "tests/app"));
}

static void configure_tests_are_told_from_targets(UNUSED_STATE)
{
    assert_true(calls_is_configure_test("src/build/CMakeFiles/3.25.1/CompilerIdCUDA/a.out"));
    assert_true(calls_is_configure_test("src/build/CMakeFiles/CMakeScratch/TryCompile-x"));
    assert_false(calls_is_configure_test("src/build/CMakeFiles/3dgs.dir/a.cu.o"));
    assert_false(calls_is_configure_test("src/CheckSums/a.cu"));
}

/* One container with one PTX text for compute_90a. */
static char *container(arena *a, size_t *size)
{
    static const char ptx[] =
        "\n.target sm_90a\n.extern .entry far();\n.visible .entry near(\n)\n{\n}\n";
    *size = CONTAINER + ENTRY + sizeof ptx;
    char *data = arena_alloc(a, *size, 1);
    const uint32_t words[] = {0xBA55ED50,
                              1 | CONTAINER << 16,
                              ENTRY + sizeof ptx,
                              0,
                              1,
                              ENTRY,
                              sizeof ptx,
                              0,
                              0,
                              0,
                              0,
                              90,
                              0,
                              0,
                              0x100000};
    memcpy(data, words, sizeof words);
    memcpy(data + CONTAINER + ENTRY, ptx, sizeof ptx);
    return data;
}

static void a_container_cut_short_holds_nothing(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    size_t size = 0;
    const char *data = container(a, &size);
    image_list images = {0};
    for (size_t cut = 0; cut < size; cut++) {
        fatbin_read(&images, a, text_slice(a, data, cut), cut, false);
    }
    assert_int_equal(images.count, 0);
    fatbin_read(&images, a, data, size, false);
    assert_int_equal(images.count, 1);
    assert_string_equal(images.items[0].target, "compute_90a");
    assert_string_equal(text_list_join(a, &images.items[0].kernels, " "), "near");
}

static void a_damaged_header_never_yields_other_kernels(UNUSED_STATE)
{
    for (size_t bit = 0; bit < (size_t)8 * (CONTAINER + ENTRY); bit++) {
        SCOPED_ARENA(a);
        size_t size = 0;
        char *data = container(a, &size);
        data[bit / 8] = (char)(data[bit / 8] ^ 1 << bit % 8);
        image_list images = {0};
        fatbin_read(&images, a, data, size, false);
        assert_true(images.count <= 1);
        if (images.count == 1 && images.items[0].has_code &&
            text_starts(images.items[0].target, "compute_")) {
            assert_string_equal(text_list_join(a, &images.items[0].kernels, " "), "near");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_cross_folders_only_at_two_stars),
        cmocka_unit_test(configure_tests_are_told_from_targets),
        cmocka_unit_test(a_container_cut_short_holds_nothing),
        cmocka_unit_test(a_damaged_header_never_yields_other_kernels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
