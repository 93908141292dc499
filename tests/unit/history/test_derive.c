#include "history/history.h"
#include "unit.h"

/* Each line is "GCC CUDA TARGET VERDICT [CAUSE EVIDENCE]". */
static run_record *derived(arena *a, const char *needed, const char *text)
{
    text_list lines = text_split(a, text, "\n");
    run_record *run = arena_alloc(a, 1, sizeof *run);
    run->axes = text_split(a, "gcc cuda gencode", " ");
    EACH(line, &lines) {
        text_list words = text_words(a, *line);
        text_list_add_all(a, &words, "", "", NULL);
        const char **w = words.items;
        const json_t *row =
            document_own(a, json_pack("{ss s{ss ss ss} ss ss ss ss sb}", "id",
                                      text_format(a, "%s/%s/%s", w[0], w[1], w[2]), "axes", "gcc",
                                      w[0], "cuda", w[1], "gencode", w[2], "verdict", w[3], "cause",
                                      w[4], "evidence", w[5], "need", needed, "selected", true));
        record_from_json(record_append(&run->cells, a, sizeof(run_cell)), a, row, run_cell_fields);
    }
    history_derive(run, a);
    return run;
}

static const run_cell *first_cell(const run_record *run)
{
    return run->cells.items;
}

static void the_required_cells_give_the_status(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    static const struct {
        const char *need, *second;
        status expected;
    } cases[] = {
        {"default", "pass", STATUS_OK},
        {"default", "unsupported", STATUS_OK},
        {"named", "unsupported", STATUS_FAILED},
        {"default", "unproven", STATUS_FAILED},
        {"default", "error", STATUS_NO_ANSWER},
        {"named", "pending", STATUS_NO_ANSWER},
        {"none", "fail", STATUS_NO_ANSWER},
        {"default", "error\n9 12 sm_100 fail", STATUS_FAILED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const run_record *run = derived(
            a, cases[i].need, text_format(a, "9 12 sm_80 pass\n9 12 sm_90 %s", cases[i].second));
        assert_int_equal(run->summary.status, cases[i].expected);
    }
}

static void a_source_error_is_put_down_to_the_axis_on_which_it_vanishes(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    static const char *const cases[][3] = {
        {"10 12.9 sm_90 pass", "host-compiler-too-old", "builds with gcc 10"},
        {"8 12.9 sm_90 pass\n7 12.9 sm_90 pass", "host-compiler-too-new", "builds with gcc 8"},
        {"9 12.9 sm_100 pass", "arch-feature-missing", "builds for sm_100"},
        {"9 12.4 sm_90 pass", "api-removed", "builds with CUDA 12.4"},
        {"9 12.10 sm_90 pass", "toolkit-too-old", "builds with CUDA 12.10"},
        {"8 12.9 sm_90 pass\n10 12.9 sm_90 pass", "source-error", "builds with gcc 8"},
        {"10 13.0 sm_90 pass\n10 12.9 sm_80 pass", "source-error",
         "builds with gcc 10 and CUDA 13.0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const run_cell *failed = first_cell(derived(
            a, "default", text_format(a, "9 12.9 sm_90 fail source-error\n%s", cases[i][0])));
        assert_string_equal(cause_id(failed->result.cause), cases[i][1]);
        assert_string_equal(failed->nearest_pass.text, cases[i][2]);
    }
}

static void the_same_error_is_explained_where_a_second_fault_hides_the_pass(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const run_record *run = derived(a, "default",
                                    "9 12 sm_60 fail source-error x\n9 12 sm_90 fail source-error "
                                    "x\n10 12 sm_60 fail link-error y\n10 12 sm_90 pass");
    assert_string_equal(cause_id(first_cell(run)->result.cause), "host-compiler-too-old");
    assert_string_equal(cause_id(first_cell(run)->cause_in_log), "source-error");
}

static void a_cause_that_the_log_shows_is_not_overruled(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const run_cell *failed =
        first_cell(derived(a, "default", "9 12 sm_90 fail cxx-standard\n10 12 sm_90 pass"));
    assert_string_equal(cause_id(failed->result.cause), "cxx-standard");
    assert_string_equal(text_list_join(a, &failed->varies_with, " "), "gcc");
}

static void one_reason_is_one_finding_whatever_the_paths(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const run_record *run =
        derived(a, "default",
                "9 12 sm_80 fail link-error 'other: undefined'\n"
                "10 12 sm_80 fail link-error '/gcc-10/bin/ld: tmpxft_1a.o: undefined x for sm_80'\n"
                "11 12 sm_90 fail link-error '/usr/bin/ld: tmpxft_ff.o: undefined x for sm_90'");
    assert_int_equal(run->findings.count, 2);
    assert_string_equal(run->findings.items[0].extent, "gcc 10, 11");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_required_cells_give_the_status),
        cmocka_unit_test(a_source_error_is_put_down_to_the_axis_on_which_it_vanishes),
        cmocka_unit_test(the_same_error_is_explained_where_a_second_fault_hides_the_pass),
        cmocka_unit_test(a_cause_that_the_log_shows_is_not_overruled),
        cmocka_unit_test(one_reason_is_one_finding_whatever_the_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
