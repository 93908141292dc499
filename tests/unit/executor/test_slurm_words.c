#include "executor/slurm_cluster.h"
#include "unit.h"

static void a_row_is_known_by_its_folder_and_index(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    slurm_rows rows = slurm_read_queue(a, "squeue: warning: a|b|c|d|e|f\n"
                                          "task|812|3|RUNNING|None|/home/a|b/slurm/0f3a\n"
                                          "task|813\n");
    assert_int_equal(rows.count, 1);
    assert_string_equal(rows.items[0].name, "0f3a.3");
    assert_string_equal(rows.items[0].id, "812_3");
}

static void states_and_reasons_give_the_fate(UNUSED_STATE)
{
    static const struct {
        const char *columns;
        slurm_fate fate;
    } cases[] = {
        {"COMPLETING|None", SLURM_ALIVE},
        {"SUSPENDED|None", SLURM_ALIVE},
        {"YET_TO_COME|None", SLURM_ALIVE},
        {"PENDING|QOSMaxJobsPerUserLimit", SLURM_ALIVE},
        {"PENDING|QOSMaxCpuPerUserLimit", SLURM_ALIVE},
        {"PENDING|JobHeldUser", SLURM_ALIVE},
        {"PENDING|AssocMaxWallDurationPerJobLimit", SLURM_STUCK},
        {"PENDING|QOSMaxMemoryPerNode", SLURM_STUCK},
        {"PENDING|PartitionTimeLimit", SLURM_STUCK},
        {"PENDING|launch failed requeued held", SLURM_LOST},
        {"REQUEUE_HOLD|launch failed requeued held", SLURM_LOST},
        {"REQUEUE_HOLD|JobHeldAdmin", SLURM_ALIVE},
        {"RESV_DEL_HOLD|Reservation night was deleted", SLURM_STUCK},
        {"PENDING|InvalidQOS", SLURM_STUCK},
        {"PENDING|InvalidAccount", SLURM_ALIVE},
        {"PENDING|ReqNodeNotAvail, UnavailableNodes:n[1-2]", SLURM_ALIVE},
        {"PENDING|Job's QOS not permitted to use this partition (cpu allows a not b)", SLURM_STUCK},
        {"NODE_FAIL|NodeDown", SLURM_LOST},
        {"TIMEOUT|TimeLimit", SLURM_OUT_OF_TIME},
        {"OUT_OF_MEMORY|OutOfMemory", SLURM_OUT_OF_MEMORY},
        {"COMPLETED|None", SLURM_COMPLETED},
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *line = text_format(a, "task|1|0|%s|/x", cases[i].columns);
        assert_int_equal(slurm_read_queue(a, line).items[0].fate, cases[i].fate);
    }
}

static void one_partitions_refusal_leaves_the_others(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    slurm_rows rows = slurm_read_queue(a, "task|1|0|PENDING|PartitionTimeLimit|/x\n"
                                          "task|1|1|PENDING|DependencyNeverSatisfied|/x\n");
    assert_true(slurm_has_ended(&rows.items[0], NULL));
    assert_true(slurm_has_ended(&rows.items[0], "short"));
    assert_false(slurm_has_ended(&rows.items[0], "short,long"));
    assert_true(slurm_has_ended(&rows.items[1], "short,long"));
}

static void the_output_tells_how_a_forgotten_task_ended(UNUSED_STATE)
{
    assert_int_equal(slurm_read_ending(SLURM_COMPLETED, ""), SLURM_COMPLETED);
    assert_int_equal(slurm_read_ending(SLURM_COMPLETED, "*** JOB 7 ON n1 CANCELLED AT 12 ***\n"),
                     SLURM_LOST);
    assert_int_equal(slurm_read_ending(SLURM_COMPLETED, "CANCELLED AT 12 DUE TO TIME LIMIT ***\n"),
                     SLURM_OUT_OF_TIME);
    assert_int_equal(slurm_read_ending(SLURM_LOST, "x\nExceeded job memory limit\nCANCELLED AT\n"),
                     SLURM_OUT_OF_MEMORY);
}

static void an_array_obeys_both_of_its_limits(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    assert_int_equal(slurm_read_array_size(a, "MaxArraySize            = 40\nMaxDBD = 7\n"), 40);
    assert_int_equal(slurm_read_array_size(a, "MaxArraySize = 0\n"), 0);
    assert_int_equal(slurm_read_array_size(a, "MaxArraySize = 100001\nSchedulerParameters = "
                                              "defer,max_array_tasks=500,bf_continue\n"),
                     500);
}

static void partitions_offer_their_largest_node_and_shortest_time(UNUSED_STATE)
{
    static const char output[] = "partition|cpu*|2-01:30:00|64000|32\n"
                                 "partition|cpu*|2-01:30:00|256000|16\n"
                                 "partition|short|30:00|8000|4\n"
                                 "partition|long|infinite|512000+|128\n";
    SCOPED_ARENA(a);
    slurm_limits usual = slurm_read_partitions(a, output, NULL);
    assert_memory_equal(&usual, &((slurm_limits){32, 256000, 2970}), sizeof usual);
    slurm_limits both = slurm_read_partitions(a, output, "long,short");
    assert_memory_equal(&both, &((slurm_limits){128, 512000, 30}), sizeof both);
    assert_int_equal(slurm_read_partitions(a, output, "long").minutes, 0);
    assert_int_equal(slurm_read_partitions(a, output, "cpu").cores, 32);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_is_known_by_its_folder_and_index),
        cmocka_unit_test(states_and_reasons_give_the_fate),
        cmocka_unit_test(one_partitions_refusal_leaves_the_others),
        cmocka_unit_test(the_output_tells_how_a_forgotten_task_ended),
        cmocka_unit_test(an_array_obeys_both_of_its_limits),
        cmocka_unit_test(partitions_offer_their_largest_node_and_shortest_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
