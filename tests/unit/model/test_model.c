#include "model/run.h"
#include "unit.h"

static run_cell cell_from(arena *a, const char *text)
{
    run_cell c = {0};
    record_from_json(&c, a, document_parse(a, text_replace(a, text, "'", "\"")), run_cell_fields);
    return c;
}

static const char *shown(arena *a, const run_cell *c, const char *keys)
{
    return text_replace(a, document_dump(a, document_own(a, record_pick(c, run_cell_fields, keys))),
                        "\"", "'");
}

static void a_cell_comes_back_from_json_as_it_was(UNUSED_STATE)
{
    static const char text[] =
        "{'id':'a','axes':{'gcc':'12','cuda':'12.9'},'need':'named','selected':true,'verdict':'"
        "fail','cause':'link-error','basis':'built','stage':'load','line':7,'notes':['x'],'files':["
        "{'path':'k.so','size':3,'sha256':'ab','glibc':'2.17','glibcxx':null,'cxxabi':null}],'"
        "first_bad':{'commit':'c0','subject':null}}";
    SCOPED_ARENA(a);
    const run_cell c = cell_from(a, text);
    assert_int_equal(c.result.cause, CAUSE_LINK_ERROR);
    assert_int_equal(c.result.stage, STAGE_LOAD);
    assert_string_equal(pairs_get(&c.axes, "cuda"), "12.9");
    assert_string_equal(
        shown(a, &c, "id axes need selected verdict cause basis stage line notes files first_bad"),
        text);
}

static void what_is_absent_or_of_another_type_is_nothing(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const run_cell c = cell_from(
        a,
        "{'verdict':'great','cause':3,'stage':[],'line':'x','notes':{},'axes':1,'first_bad':[]}");
    assert_string_equal(
        shown(a, &c, "verdict cause basis stage line notes axes first_bad reused_from"),
        "{'verdict':'pending','cause':null,'basis':null,'stage':null,'line':null,'notes':[],'axes':"
        "{},'first_bad':null,'reused_from':null}");
}

static void each_cause_has_a_name_a_title_and_a_verdict(UNUSED_STATE)
{
    for (cause why = CAUSE_UNKNOWN; why < CAUSE_COUNT; why++) {
        cause read = CAUSE_NONE;
        assert_true(cause_parse(&read, cause_id(why)) && read == why && cause_title(why));
        verdict v = result_from_cause(why, "", "").verdict;
        assert_int_equal(v == VERDICT_ERROR, cause_family_of(why) == FAMILY_MACHINE);
        assert_int_equal(verdict_is_bad(v), v != VERDICT_ERROR);
    }
}

static void a_refusal_breaks_only_a_cell_that_is_named(UNUSED_STATE)
{
    assert_false(verdict_breaks(VERDICT_UNSUPPORTED, NEED_DEFAULT));
    assert_true(verdict_breaks(VERDICT_UNSUPPORTED, NEED_NAMED));
    assert_true(verdict_breaks(VERDICT_UNPROVEN, NEED_DEFAULT));
    assert_false(verdict_breaks(VERDICT_FAIL, NEED_NONE));
    assert_false(verdict_breaks(VERDICT_ERROR, NEED_NAMED));
}

static void a_check_replaces_what_an_earlier_one_noted(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    run_cell c = cell_from(a, "{'verdict':'pass','stage':'build','notes':['own']}");
    cell_note_check(&c, a, &(result){.notes = text_split(a, "no GPU", ",")});
    assert_true(cell_awaits_check(&c));
    assert_string_equal(
        shown(a, &c, "stage unchecked notes"),
        "{'stage':'build','unchecked':true,'notes':['own','built, not run','check.gpu: no GPU']}");
    cell_note_check(&c, a, &(result){.verdict = VERDICT_ERROR, .cause = CAUSE_TIMEOUT});
    assert_true(cell_awaits_check(&c));
    cell_note_check(&c, a, &(result){.verdict = VERDICT_PASS, .notes = text_split(a, "ran", ",")});
    assert_false(cell_awaits_check(&c));
    assert_string_equal(shown(a, &c, "verdict cause stage unchecked notes"),
                        "{'verdict':'pass','cause':null,'stage':'gpu','unchecked':false,'notes':['"
                        "own','check.gpu: ran']}");
}

static void an_answer_crosses_to_another_process(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    refusal found[] = {{CAUSE_ARCH_UNSUPPORTED, "sm_35", "no", NULL},
                       {CAUSE_HOST_COMPILER_TOO_NEW, NULL, "too new", NULL}};
    const task_answer sent = {.refusals = {found, COUNT_OF(found)}, .outcome.usage.cpu_s = 1.5};
    const task_answer got = answer_from_json(a, answer_to_json(a, &sent));
    assert_int_equal(got.failure.verdict, VERDICT_PENDING);
    assert_null(got.toolchain.kind);
    assert_true(got.outcome.usage.cpu_s == 1.5);
    assert_string_equal(refusal_for(&got.refusals, NULL)->evidence, "too new");
    assert_int_equal(refusal_for(&got.refusals, "sm_35")->cause, CAUSE_ARCH_UNSUPPORTED);
    assert_null(refusal_for(&got.refusals, "sm_80"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cell_comes_back_from_json_as_it_was),
        cmocka_unit_test(what_is_absent_or_of_another_type_is_nothing),
        cmocka_unit_test(each_cause_has_a_name_a_title_and_a_verdict),
        cmocka_unit_test(a_refusal_breaks_only_a_cell_that_is_named),
        cmocka_unit_test(a_check_replaces_what_an_earlier_one_noted),
        cmocka_unit_test(an_answer_crosses_to_another_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
