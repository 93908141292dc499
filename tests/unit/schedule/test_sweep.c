#include <signal.h>
#include <sqlite3.h>
#include <string.h>

#include "base/file.h"
#include "executor/executor.h"
#include "fake.h"
#include "unit.h"

#define THREE_TARGETS "gcc: 12, cuda: 12.4, gencode: [70, 80, 90]"
#define THREE_BUILDS "gcc: 12, cuda: 12.4, gencode: 80, mode: [a, b, c]"

static void slots_are_filled_and_never_exceeded(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    fake f = fake_new(a);
    f.slots = 3;
    assert_null(strchr(
        fake_sweep(&f, "gcc: [9, 10], cuda: [12.4, 12.9], gencode: 80, mode: [a, b, c]"), '-'));
    assert_true(f.finished);
    assert_int_equal(f.most_running, 3);
    assert_int_equal(f.of_kind[TASK_PROVIDE], 4);
    assert_int_equal(f.of_kind[TASK_PROBE], 4);
    assert_int_equal(f.of_kind[TASK_BUILD], 12);
}

static void any_job_that_cannot_start_costs_cells_and_not_the_run(UNUSED_STATE)
{
    for (size_t nth = 1; nth <= 6; nth++) {
        SCOPED_ARENA(a);
        fake f = fake_new(a);
        f.refuse_start = nth;
        const char *verdicts = fake_sweep(&f, THREE_BUILDS);
        assert_true(f.finished);
        assert_contains(verdicts, "worker-lost");
        assert_null(strstr(verdicts, "pending"));
    }
}

static task_answer *refuse_gcc_and_time_out_first(fake *f, const job *work)
{
    if (work->kind == TASK_PROBE) {
        static refusal gcc = {.cause = CAUSE_HOST_COMPILER_TOO_NEW, .evidence = "no"};
        return fake_answer(work->a, (task_answer){.refusals = {&gcc, 1}});
    }
    return work->kind == TASK_BUILD
               ? fake_outcome(work->a, f->of_kind[TASK_BUILD] == 1 ? CAUSE_TIMEOUT : CAUSE_UNKNOWN,
                              false)
               : NULL;
}

static void each_cell_shows_for_itself_that_its_gcc_stays_refused(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    fake f = fake_new(a);
    f.answer = refuse_gcc_and_time_out_first;
    assert_string_equal(fake_sweep(&f, THREE_TARGETS),
                        "timeout host-compiler-too-new host-compiler-too-new");
    assert_int_equal(f.of_kind[TASK_BUILD], 3);
}

static task_answer *answer_builds_with_nothing(fake *f, const job *work)
{
    (void)f;
    return work->kind == TASK_BUILD ? fake_answer(work->a, (task_answer){0}) : NULL;
}

static void an_empty_outcome_is_no_pass(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    fake f = fake_new(a);
    f.answer = answer_builds_with_nothing;
    assert_string_equal(fake_sweep(&f, THREE_BUILDS), "worker-lost worker-lost worker-lost");
}

static task_answer *pass_then_err_then_interrupt(fake *f, const job *work)
{
    if (work->kind == TASK_BUILD && f->of_kind[TASK_BUILD] == 2) {
        raise(SIGINT);
        return fake_outcome(work->a, CAUSE_DISK_FULL, true);
    }
    return NULL;
}

static void a_resumed_run_keeps_its_verdicts_and_tries_its_errors_again(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    fake f = fake_new(a);
    f.answer = pass_then_err_then_interrupt;
    assert_string_equal(fake_sweep(&f, THREE_BUILDS), "pass disk-full pending");
    assert_false(f.finished);
    assert_int_equal(f.err.status, STATUS_SIGNAL + SIGINT);

    fake again = {.a = a, .state = f.state, .slots = 1};
    assert_string_equal(fake_sweep(&again, THREE_BUILDS), "pass pass pass");
    assert_int_equal(again.of_kind[TASK_BUILD], 2);
    assert_int_equal(again.run->number, 1);
}

static task_answer *break_the_store(fake *f, const job *work)
{
    if (work->kind == TASK_BUILD && f->of_kind[TASK_BUILD] == 2) {
        sqlite3 *db = NULL;
        sqlite3_open(path_join(f->a, f->state, "results.db"), &db);
        assert_int_equal(sqlite3_exec(db,
                                      "CREATE TRIGGER fault BEFORE UPDATE ON cells BEGIN SELECT "
                                      "RAISE(FAIL, 'injected'); END",
                                      NULL, NULL, NULL),
                         SQLITE_OK);
        sqlite3_close(db);
    }
    return NULL;
}

static void a_verdict_that_cannot_be_stored_stops_the_run_and_leaves_no_half(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    fake f = fake_new(a);
    f.answer = break_the_store;
    assert_string_equal(fake_sweep(&f, THREE_BUILDS), "pass pending pending");
    assert_false(f.finished);
    assert_contains(f.err.text, "injected");
    assert_int_equal(f.run->builds.count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slots_are_filled_and_never_exceeded),
        cmocka_unit_test(any_job_that_cannot_start_costs_cells_and_not_the_run),
        cmocka_unit_test(each_cell_shows_for_itself_that_its_gcc_stays_refused),
        cmocka_unit_test(an_empty_outcome_is_no_pass),
        cmocka_unit_test(a_resumed_run_keeps_its_verdicts_and_tries_its_errors_again),
        cmocka_unit_test(a_verdict_that_cannot_be_stored_stops_the_run_and_leaves_no_half),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
