#include "base/arena.h"
#include "base/machine.h"
#include "unit.h"

static const machine whole = {64, 64L << 20};

static void the_tightest_group_of_version_2_counts(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *root = unit_folder(a);
    unit_file(a, root, "proc/self/cgroup", "0::/ci/job\n");
    unit_file(a, root, "sys/fs/cgroup/ci/job/cpu.max", "250000 100000\n");
    unit_file(a, root, "sys/fs/cgroup/ci/job/memory.max", "max\n");
    unit_file(a, root, "sys/fs/cgroup/ci/cpu.max", "max 100000\n");
    unit_file(a, root, "sys/fs/cgroup/ci/memory.max", "2147483648\n");
    machine limited = machine_limit(whole, root);
    assert_int_equal(limited.cores, 3);
    assert_int_equal(limited.memory_kb, 2L << 20);
}

static void a_container_of_version_1_sees_its_own_group_at_the_top(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *root = unit_folder(a);
    unit_file(a, root, "proc/self/cgroup", "4:memory:/docker/1f\n3:cpu,cpuacct:/docker/1f\n");
    unit_file(a, root, "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
    unit_file(a, root, "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    unit_file(a, root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    machine limited = machine_limit(whole, root);
    assert_int_equal(limited.cores, 4);
    assert_int_equal(limited.memory_kb, whole.memory_kb);
}

static void refused_processes_are_those_of_the_groups_that_apply(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *root = unit_folder(a);
    assert_int_equal(machine_refused_processes(root), 0);
    unit_file(a, root, "proc/self/cgroup", "0::/ci/job\n");
    unit_file(a, root, "sys/fs/cgroup/ci/job/pids.events", "max 2\n");
    unit_file(a, root, "sys/fs/cgroup/ci/other/pids.events", "max 40\n");
    assert_int_equal(machine_refused_processes(root), 2);
    unit_file(a, root, "sys/fs/cgroup/ci/pids.events", "max 45\n");
    unit_file(a, root, "sys/fs/cgroup/ci/pids.events.local", "max 3\n");
    assert_int_equal(machine_refused_processes(root), 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_group_of_version_2_counts),
        cmocka_unit_test(a_container_of_version_1_sees_its_own_group_at_the_top),
        cmocka_unit_test(refused_processes_are_those_of_the_groups_that_apply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
