#include "gpu/check.h"
#include "unit.h"

static gpu_code vouch(arena *a, const char *target_id, const char *fatbins, long capability)
{
    text_list held = text_split(a, fatbins, " ");
    return gpu_code_for(a, target_id, &held, &(device){.name = "It", .capability = capability});
}

static void a_run_vouches_only_for_what_is_loaded(UNUSED_STATE)
{
    static const struct {
        const char *target, *fatbins;
        long gpu;
        const char *loaded;
    } cases[] = {
        {"sm_90", "sm_90", 90, "sm_90"},
        {"sm_90a", "sm_90a", 90, "sm_90a"},
        {"sm_80", "sm_80", 90, ""},
        {"sm_100", "sm_100", 90, ""},
        {"compute_80", "compute_80", 90, "compute_80"},
        {"compute_100", "compute_100", 90, ""},
        {"sm_80", "sm_80", 89, "sm_80"},
        {"sm_86", "sm_86", 80, ""},
        {"sm_80", "sm_80", 87, ""},
        {"sm_87", "sm_87", 89, ""},
        {"sm_100a", "sm_100a", 103, ""},
        {"sm_100f", "sm_100f", 103, "sm_100f"},
        {"compute_90a", "compute_90a", 100, ""},
        {"compute_100f", "compute_100f", 120, ""},
        {"sm_90", "sm_80+sm_90+compute_90", 90, "sm_90"},
        {"sm_80", "sm_80+compute_90", 90, ""},
        {"sm_80", "sm_80+sm_86", 86, ""},
        {"sm_80", "sm_80+sm_86", 80, "sm_80"},
        {"sm_80", "sm_80+compute_86", 86, ""},
        {"compute_80", "compute_80+sm_90", 90, ""},
        {"compute_80", "compute_80+sm_90", 89, "compute_80"},
        {"compute_80", "compute_80+sm_80", 90, "compute_80"},
        {"compute_80", "compute_80+compute_86", 90, ""},
        {"compute_80", "compute_80 compute_80+sm_90", 90, ""},
        {"sm_90", "sm_90+sm_90a", 90, ""},
        {"sm_90", "sm_90 sm_90a", 90, "sm_90"},
        {"sm_80+compute_80", "sm_80+compute_80", 90, "compute_80"},
        {"sm_75+sm_90", "sm_75+sm_90", 90, "sm_90"},
        {"sm_90", "", 90, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED_ARENA(a);
        gpu_code v = vouch(a, cases[i].target, cases[i].fatbins, cases[i].gpu);
        const char *name =
            text_format(a, "%s in %s on %ld", cases[i].target, cases[i].fatbins, cases[i].gpu);
        assert_string_equal(text_format(a, "%s: %s", name, text_list_join(a, &v.loaded, " ")),
                            text_format(a, "%s: %s", name, cases[i].loaded));
        assert_int_equal(v.refusal != NULL, !*cases[i].loaded);
    }
}

static void ptx_needs_a_newer_driver_than_a_cubin(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const device gpu = {.driver = "13.0"};
    const gpu_code cubin = vouch(a, "sm_90", "sm_90", 90);
    const gpu_code ptx = vouch(a, "compute_80", "compute_80", 90);
    assert_null(gpu_code_old_driver(a, &cubin, "13.2.51", &gpu));
    assert_non_null(gpu_code_old_driver(a, &cubin, "14.0.1", &gpu));
    assert_null(gpu_code_old_driver(a, &ptx, "12.4.131", &gpu));
    assert_null(gpu_code_old_driver(a, &ptx, "13.0.88", &gpu));
    assert_non_null(gpu_code_old_driver(a, &ptx, "13.2.51", &gpu));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_run_vouches_only_for_what_is_loaded),
                                       cmocka_unit_test(ptx_needs_a_newer_driver_than_a_cubin)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
