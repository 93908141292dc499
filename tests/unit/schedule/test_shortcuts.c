#include <string.h>

#include "executor/executor.h"
#include "fake.h"
#include "shim/slots.h"
#include "unit.h"

#define FOUR_TARGETS "gcc: 12, cuda: 12.4, gencode: [90, 70, 80, 86]"
#define THREE_MODES "gcc: 12, cuda: 12.4, gencode: 80, mode: [a, b, c]"

static void assert_builds(const fake *f, const char *expected)
{
    assert_string_equal(text_list_join(f->a, &f->builds, " "), expected);
}

/* Bit N of `broken` says that target N is. */
static task_answer *some_fail(fake *f, const job *work)
{
    static const char *const targets[] = {"sm_90", "sm_70", "sm_80", "sm_86"};
    static const cause causes[] = {CAUSE_SOURCE_ERROR, CAUSE_TIMEOUT, CAUSE_OUT_OF_MEMORY,
                                   CAUSE_WRONG_TARGET};
    for (size_t i = 0; work->kind == TASK_BUILD && i < COUNT_OF(targets); i++) {
        if ((f->broken >> i & 1U) && fake_mentions(work, targets[i])) {
            return fake_outcome(work->a, causes[i], true);
        }
    }
    return NULL;
}

static task_answer *needs_the_whole_machine(fake *f, const job *work)
{
    (void)f;
    return work->kind == TASK_BUILD && !fake_mentions(work, "\"slots.weight\":4")
               ? fake_outcome(work->a, CAUSE_OUT_OF_MEMORY, true)
               : NULL;
}

static void a_build_killed_for_memory_is_tried_with_every_slot(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    fake f = fake_new(a);
    f.slots = 4;
    f.answer = needs_the_whole_machine;
    assert_string_equal(fake_sweep(&f, "gcc: 12, cuda: 12.4, gencode: 80"), "pass");
    assert_builds(&f, "sm_80 sm_80");
}

static void large_compilers_take_enough_slots_to_fit_the_memory(UNUSED_STATE)
{
    for (long compiler_kb = 0; compiler_kb < 20000; compiler_kb += 137) {
        long at_once = 16 / slots_weight(16, 16000, compiler_kb);
        assert_true(at_once == 1 || (at_once > 1 && at_once * compiler_kb <= 16000));
    }
    assert_int_equal(slots_weight(16, 16000, 800), 1);
}

static task_answer *b_is_slow_and_c_fails(fake *f, const job *work)
{
    if (work->kind != TASK_BUILD) {
        return NULL;
    }
    task_answer *answer = fake_outcome(
        work->a,
        fake_mentions(work, f->broken ? "mode=a" : "mode=c") ? CAUSE_LINK_ERROR : CAUSE_NONE, true);
    answer->outcome.usage.cpu_s = fake_mentions(work, "mode=b") ? 9 : 1;
    return answer;
}

static void last_failures_come_first_and_then_the_longest(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    fake first = fake_new(a);
    first.answer = b_is_slow_and_c_fails;
    fake_sweep(&first, THREE_MODES);
    fake second = {.a = a, .state = first.state, .slots = 1, .rebuild = true};
    fake_sweep(&second, THREE_MODES);
    assert_builds(&second, "sm_80-mode=c sm_80-mode=b sm_80-mode=a");
}

static void fail_fast_leaves_the_rest_pending(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    fake f = fake_new(a);
    f.answer = b_is_slow_and_c_fails;
    f.broken = 1;
    f.fail_fast = true;
    assert_string_equal(fake_sweep(&f, THREE_MODES), "link-error pending pending");
    assert_true(f.finished);
}

static void errors_are_not_reused_and_the_latest_verdict_is(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    fake alone = fake_new(a);
    alone.answer = some_fail;
    alone.broken = 3;
    alone.isolate = true;
    assert_string_equal(fake_sweep(&alone, FOUR_TARGETS), "source-error timeout pass pass");
    fake next = {.a = a, .state = alone.state, .slots = 1};
    assert_string_equal(fake_sweep(&next, FOUR_TARGETS), "source-error pass pass pass");
    assert_builds(&next, "sm_70");
    fake fresh = {.a = a, .state = alone.state, .slots = 1, .rebuild = true};
    assert_string_equal(fake_sweep(&fresh, FOUR_TARGETS), "pass pass pass pass");
    assert_string_equal(fake_sweep(&next, FOUR_TARGETS), "pass pass pass pass");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_build_killed_for_memory_is_tried_with_every_slot),
        cmocka_unit_test(large_compilers_take_enough_slots_to_fit_the_memory),
        cmocka_unit_test(last_failures_come_first_and_then_the_longest),
        cmocka_unit_test(fail_fast_leaves_the_rest_pending),
        cmocka_unit_test(errors_are_not_reused_and_the_latest_verdict_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
