#include "executor/slurm_cluster.h"
#include "unit.h"

#define GB (1024L * 1024)

static const job_demand unknown = {.timeout_s = 7200};
static const job_demand recorded = {
    .timeout_s = 7200, .longest_s = 400, .peak_kb = 5 * GB, .largest_kb = 3 * GB};

static void assert_limits(slurm_limits found, long cores, long memory_mb, long minutes)
{
    assert_int_equal(found.cores, cores);
    assert_int_equal(found.memory_mb, memory_mb);
    assert_int_equal(found.minutes, minutes);
}

static void the_file_wins_over_the_records_and_those_over_the_defaults(UNUSED_STATE)
{
    const slurm_place open = {0};
    assert_limits(slurm_limits_first(&open, &unknown), 4, 12288, 125);
    assert_limits(slurm_limits_first(&open, &recorded), 4, 7680, 20);
    const slurm_place given = {.asked = {.cores = 8, .memory_mb = 100, .time_s = 61}};
    assert_limits(slurm_limits_first(&given, &recorded), 8, 100, 2);
}

static void a_peak_from_a_wider_machine_is_scaled_down(UNUSED_STATE)
{
    const job_demand wide = {.timeout_s = 7200, .peak_kb = 60 * GB, .largest_kb = GB};
    assert_int_equal(slurm_limits_first(&(slurm_place){.asked.cores = 1}, &wide).memory_mb, 3072);
}

static void nothing_is_asked_that_the_partition_lacks(UNUSED_STATE)
{
    const slurm_place small = {.most = {2, 4000, 15}};
    slurm_limits limits = slurm_limits_first(&small, &recorded);
    assert_limits(limits, 2, 4000, 15);
    assert_false(slurm_limits_more_memory(&limits, &small));
    assert_false(slurm_limits_more_time(&limits, &small, &recorded, true));

    const slurm_place uncounted = {.most = {16, 1, 0}};
    limits = slurm_limits_first(&uncounted, &recorded);
    assert_int_equal(limits.memory_mb, 0);
    assert_false(slurm_limits_more_memory(&limits, &uncounted));
}

static void limits_double_and_the_last_try_has_all_the_time(UNUSED_STATE)
{
    const slurm_place open = {0};
    slurm_limits limits = slurm_limits_first(&open, &recorded);
    assert_true(slurm_limits_more_memory(&limits, &open));
    assert_true(slurm_limits_more_time(&limits, &open, &recorded, false));
    assert_limits(limits, 4, 15360, 40);
    assert_true(slurm_limits_more_time(&limits, &open, &recorded, true));
    assert_int_equal(limits.minutes, 125);
    assert_false(slurm_limits_more_time(&limits, &open, &recorded, true));
}

static void only_a_raised_limit_is_learnt(UNUSED_STATE)
{
    slurm_place place = {0};
    slurm_limits_learn(&place, &(slurm_limits){4, 12288, 125}, &unknown);
    assert_limits(slurm_limits_first(&place, &recorded), 4, 7680, 20);
    slurm_limits_learn(&place, &(slurm_limits){4, 15360, 20}, &recorded);
    assert_limits(slurm_limits_first(&place, &recorded), 4, 15360, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_file_wins_over_the_records_and_those_over_the_defaults),
        cmocka_unit_test(a_peak_from_a_wider_machine_is_scaled_down),
        cmocka_unit_test(nothing_is_asked_that_the_partition_lacks),
        cmocka_unit_test(limits_double_and_the_last_try_has_all_the_time),
        cmocka_unit_test(only_a_raised_limit_is_learnt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
