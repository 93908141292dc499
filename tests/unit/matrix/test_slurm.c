#include "matrix/matrix.h"
#include "sample.h"

static void without_the_key_there_are_defaults(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const matrix_slurm *read = sample_parse(a, SMALLEST).slurm;
    assert_int_equal(read->count, 1);
    assert_int_equal(read->jobs, 100);
    assert_int_equal(read->items[0].memory_mb, 0);
}

static void a_gpu_job_inherits_only_partition_and_account(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    matrix m = sample_parse(a, SMALLEST "slurm: {partition: cpu, account: us, memory: 1.5 GiB, "
                                        "args: --qos=low, gpu: [{}, {partition: h100, gres: none, "
                                        "time: 10m, args: [-C, h100]}]}");
    const matrix_slurm_request *asked = m.slurm->items;
    assert_int_equal(m.slurm->count, 3);
    assert_int_equal(asked[0].memory_mb, 1536);
    assert_null(asked[0].gres);
    assert_string_equal(asked[1].gres, "gpu:1");
    assert_string_equal(asked[1].partition, "cpu");
    assert_int_equal(asked[1].memory_mb + (long)asked[1].args.count, 0);
    assert_string_equal(asked[2].account, "us");
    assert_null(asked[2].gres);
    assert_int_equal(asked[2].time_s, 600);
    assert_string_equal(text_list_join(a, &asked[2].args, " "), "-C h100");
    assert_string_equal(m.digest, sample_parse(a, SMALLEST).digest);
}

static void mistakes_say_what_to_write(UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"{partiton: x}", "did you mean \"partition\""},
        {"{partition: a b}", "one word"},
        {"{partition: '${matrix.gcc}'}", "the same for all cells"},
        {"{memory: 4096}", "like 512M or 16G"},
        {"{memory: infG}", "like 512M or 16G"},
        {"{memory: 100T}", "like 512M or 16G"},
        {"{memory: [1G]}", "like 512M or 16G"},
        {"{time: '01:30:00'}", "like 90s, 45m or 2h"},
        {"{cores: 0}", "from 1 to 4096"},
        {"{jobs: 99999999999999999999}", "from 1 to 100000"},
        {"{args: [--mem=4G]}", "write memory: instead"},
        {"{args: '--qos=low -pgpu'}", "write partition: instead"},
        {"{args: [--job-name, mine]}", "must control --job-name"},
        {"{args: qos=low}", "options of sbatch"},
        {"{scratch: tmp}", "absolute path"},
        {"{scratch: '/tmp/$(id -u)'}", "only variables"},
        {"{gres: 'gpu:1'}", "unknown key"},
        {"{gpu: {jobs: 2}}", "unknown key"},
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *message =
            sample_mistake(a, text_format(a, SMALLEST "slurm: %s", cases[i][0]), NULL);
        assert_true(text_starts(message, "3:"));
        assert_contains(message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_the_key_there_are_defaults),
        cmocka_unit_test(a_gpu_job_inherits_only_partition_and_account),
        cmocka_unit_test(mistakes_say_what_to_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
