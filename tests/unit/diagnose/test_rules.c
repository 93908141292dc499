/* Every rule against its own examples. */
#include <string.h>

#include "diagnose/scan.h"
#include "logs.h"
#include "unit.h"

static size_t complain(const rule *r, const char *what, const char *detail)
{
    print_error("%s: %s: %s\n", r->name, what, detail ? detail : "nothing");
    return 1;
}

static size_t count_faulty(const rule *r, const pattern_list *patterns)
{
    size_t wrong = 0;
    for (size_t i = 0; i < patterns->count; i++) {
        const char *fault = pattern_fault(patterns->items[i]);
        wrong += fault ? complain(r, "does not compile", fault) : 0;
    }
    return wrong;
}

static void patterns_compile_and_have_keys(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    rule_list rules = log_rules(a);
    size_t wrong = 0;
    for (const rule *r = rules.items; r < rules.items + rules.count; r++) {
        const pattern_list *lists[] = {&r->texts,  &r->errors, &r->undeclared, &r->files,
                                       &r->before, &r->near,   &r->unless};
        for (size_t i = 0; i < COUNT_OF(lists); i++) {
            wrong += count_faulty(r, lists[i]);
        }
        for (size_t i = 0; i < r->texts.count; i++) {
            const char *key = pattern_key(a, r->texts.items[i]);
            wrong += strlen(key) < KEY_SHORTEST ? complain(r, "too short a key", key) : 0;
        }
    }
    assert_int_equal(wrong, 0);
}

static void each_rule_has_its_own_name_and_an_example(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    rule_list rules = log_rules(a);
    text_list names = {0};
    size_t wrong = 0;
    for (const rule *r = rules.items; r < rules.items + rules.count; r++) {
        wrong += text_list_has(&names, r->name) ? complain(r, "name", "used twice") : 0;
        wrong += r->examples.count == 0 ? complain(r, "example", NULL) : 0;
        text_list_add(a, &names, r->name);
    }
    assert_int_equal(wrong, 0);
}

static size_t check_fault(const rule_list *rules, const rule *r, const char *example)
{
    SCOPED_ARENA(a);
    diagnosis found = log_diagnose_by(a, rules, example, strlen(example));
    if (!text_equal(found.rule, r->name)) {
        return complain(r, example, found.rule);
    }
    bool unfilled = strchr(found.advice, '{') || strstr(found.advice, "[[");
    return unfilled ? complain(r, "advice has a gap", found.advice) : 0;
}

static size_t check_version(const rule_list *rules, const rule *r, const char *example)
{
    SCOPED_ARENA(a);
    const char *arrow = strstr(example, " => ");
    if (!arrow) {
        return complain(r, example, "no \" => \"");
    }
    diagnosis found = log_diagnose_by(a, rules, example, (size_t)(arrow - example));
    const char *revealed[] = {found.gcc, found.cuda, found.torch,
                              text_list_join(a, &found.targets, " ")};
    const char *value = revealed[r->role - ROLE_GCC];
    return text_equal(value, arrow + strlen(" => ")) ? 0 : complain(r, example, value);
}

static const char *outcome(arena *a, const rule_list *rules, const char *example)
{
    diagnosis found = log_diagnose_by(a, rules, example, strlen(example));
    return text_format(a, "%s %s", cause_id(found.cause), text_list_join(a, &found.also, ","));
}

/* A rule on how to read a log shows in what changes when it is taken away. */
static size_t check_reading(const rule_list *rules, const rule *r, const char *example)
{
    SCOPED_ARENA(a);
    rule_list others = {0};
    for (const rule *other = rules->items; other < rules->items + rules->count; other++) {
        if (other != r) {
            LIST_ADD(a, &others, *other);
        }
    }
    const char *with = outcome(a, rules, example);
    return text_equal(with, outcome(a, &others, example)) ? complain(r, example, with) : 0;
}

static void examples_get_their_rule(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    rule_list rules = log_rules(a);
    size_t wrong = 0;
    for (const rule *r = rules.items; r < rules.items + rules.count; r++) {
        for (size_t i = 0; i < r->examples.count; i++) {
            const char *example = r->examples.items[i];
            wrong += r->role == ROLE_FAULT ? check_fault(&rules, r, example)
                     : r->role >= ROLE_GCC ? check_version(&rules, r, example)
                                           : check_reading(&rules, r, example);
        }
    }
    assert_int_equal(wrong, 0);
}

static void counterexamples_do_not_get_its_cause(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    rule_list rules = log_rules(a);
    size_t wrong = 0;
    for (const rule *r = rules.items; r < rules.items + rules.count; r++) {
        for (size_t i = 0; i < r->counterexamples.count; i++) {
            const char *text = r->counterexamples.items[i];
            diagnosis found = log_diagnose_by(a, &rules, text, strlen(text));
            wrong += found.cause == r->cause ? complain(r, text, found.rule) : 0;
        }
    }
    assert_int_equal(wrong, 0);
}

static void each_cause_that_a_log_can_show_has_a_rule(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    rule_list rules = log_rules(a);
    /* Only a sweep can tell these. */
    bool covered[CAUSE_COUNT] = {[CAUSE_WRONG_TARGET] = true,
                                 [CAUSE_WRONG_TOOLCHAIN] = true,
                                 [CAUSE_PATH_BLOCKED] = true,
                                 [CAUSE_DEPENDENCY_MISSING] = true};
    for (size_t i = 0; i < rules.count; i++) {
        covered[rules.items[i].cause] = true;
    }
    for (cause c = CAUSE_UNKNOWN; c < CAUSE_COUNT; c++) {
        if (!covered[c]) {
            fail_msg("no rule gives %s", cause_id(c));
        }
    }
}

static void a_bad_rule_is_refused_with_its_place(UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"- name: a\n  txt: b\n", "r.yaml:2: unknown key"},
        {"- name: a\n  cause: bad-luck\n", "r.yaml:2: not a value for \"cause\""},
        {"- name: a\n  role: [stop]\n", "r.yaml:2: not a value for \"role\""},
        {"- name: a\n  weight: heavy\n", "r.yaml:2: not a value for \"weight\""},
        {"- name: a\n  role: stop\n", "r.yaml:1: a rule needs a name and a pattern"},
        {"- name: a\n  text: boom\n", "r.yaml:1: a fault needs a cause and advice"},
        {"- boom\n", "r.yaml:1: a rule must be a mapping"},
        {"name: a\n", "r.yaml: expected a list of rules"},
        {"- name: 'a\n", "r.yaml:2: "},
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rule_list rules = {0};
        error err;
        assert_false(rules_parse(&rules, a, "r.yaml", cases[i][0], &err));
        assert_contains(err.text, cases[i][1]);
    }
}

static void a_key_is_the_literal_start_of_a_pattern(UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"ld returned \\d+", "ld returned "}, {"g\\+\\+ \\(", "g++ ("}, {"errors? found", "error"},
        {"(?-i)Killed\\b", "Killed"},         {"(?:a|b)", ""},
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pattern *p = pattern_new(a, cases[i][0], PATTERN_AT_START);
        assert_string_equal(pattern_key(a, p), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_compile_and_have_keys),
        cmocka_unit_test(each_rule_has_its_own_name_and_an_example),
        cmocka_unit_test(examples_get_their_rule),
        cmocka_unit_test(counterexamples_do_not_get_its_cause),
        cmocka_unit_test(each_cause_that_a_log_can_show_has_a_rule),
        cmocka_unit_test(a_bad_rule_is_refused_with_its_place),
        cmocka_unit_test(a_key_is_the_literal_start_of_a_pattern),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
