/* Occupancy, and which kernels of two builds are the same one. */
#include "history/kernels.h"
#include "unit.h"

static void occupancy_is_bound_by_registers_and_shared_memory(UNUSED_STATE)
{
    static const struct {
        kernel k;
        long percent;
    } cases[] = {
        {{.target = "sm_80", .registers = 32}, 100},
        {{.target = "sm_80", .registers = 33}, 75},
        {{.target = "sm_80", .registers = 64}, 50},
        {{.target = "sm_80", .registers = 255}, 12},
        {{.target = "sm_80", .registers = 40, .threads = 1024}, 50},
        {{.target = "sm_75", .registers = 64}, 100},
        {{.target = "sm_86", .registers = 40}, 100},
        {{.target = "sm_80", .registers = 16, .shared_bytes = 49152}, 37},
        {{.target = "sm_90a", .registers = 128}, 25},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(kernel_occupancy(&cases[i].k), cases[i].percent);
    }
}

static heavier_kernels weigh(arena *a, const char *old, const char *new)
{
    const kernel_list before = kernels_from_table(a, old);
    const kernel_list after = kernels_from_table(a, new);
    return kernels_heavier(a, &before, &after);
}

static void only_a_spill_or_lost_occupancy_is_heavier(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *light = "k()\tsm_80\t20\t0\t0\t0\t100\t0\n";
    assert_int_equal(weigh(a, light, "k()\tsm_80\t32\t0\t0\t0\t900\t0\n").total, 0);
    assert_int_equal(weigh(a, light, "other()\tsm_80\t255\t8\t8\t0\t100\t0\n").total, 0);
    assert_int_equal(weigh(a, light, "k()\tsm_80\t20\t0\t0\t0\t100\t96\n").total, 0);
    assert_contains(weigh(a, light, "k()\tsm_80\t33\t0\t0\t0\t100\t0\n").items->text,
                    "from 100% to 75%, with 33 registers");
    assert_contains(weigh(a, light, "k()\tsm_80\t20\t8\t8\t0\t100\t0\n").items->text,
                    "began to spill 8 bytes");
}

static void a_kernel_keeps_its_identity_across_versions_of_cub(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const heavier_kernels found =
        weigh(a, "void cub::CUB_200301_800_NS::sum<int>()\tsm_80\t20\t0\t0\t0\t1\t0\n",
              "void cub::CUB_300001_SM_800::sum<int>()\tsm_80\t64\t0\t0\t0\t1\t0\n");
    assert_int_equal(found.total, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(occupancy_is_bound_by_registers_and_shared_memory),
        cmocka_unit_test(only_a_spill_or_lost_occupancy_is_heavier),
        cmocka_unit_test(a_kernel_keeps_its_identity_across_versions_of_cub),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
