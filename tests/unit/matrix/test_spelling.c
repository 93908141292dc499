#include "matrix/matrix.h"
#include "matrix/spelling.h"
#include "model/target.h"
#include "sample.h"

static void targets_are_normalised(UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"80", "sm_80"},
        {"8.0", "sm_80"},
        {"SM_80", "sm_80"},
        {"sm80", "sm_80"},
        {"80-real", "sm_80"},
        {"90-virtual", "compute_90"},
        {"compute_90", "compute_90"},
        {"9.0+PTX", "sm_90+compute_90"},
        {"9.0a", "sm_90a"},
        {"10.0f", "sm_100f"},
        {"12.0", "sm_120"},
        {"sm_86+sm_75+sm_86", "sm_75+sm_86"},
        {"arch=compute_80,code=sm_80", "sm_80"},
        {"-gencode=arch=compute_80,code=compute_80", "compute_80"},
        {"-gencode arch=compute_80,code=[sm_80, compute_80]", "sm_80+compute_80"},
        {"7.5;8.0 9.0+PTX", "sm_75 sm_80 sm_90+compute_90"},
        {"75,80", "sm_75 sm_80"},
        {"Ampere", "sm_80 sm_86"},
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text_list ids = {0};
        assert_null(target_read(&ids, a, cases[i][0]));
        assert_string_equal(text_list_join(a, &ids, " "), cases[i][1]);
    }
}

static void bad_targets_get_advice(UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"8", "did you mean 8.0?"},
        {"8,6", "not a comma"},
        {"12", "did you mean 12.0?"},
        {"native", "the machine's GPU"},
        {"Amper", "did you mean \"ampere\"?"},
        {"8.10", "like sm_80"},
        {"sm_80x", "like sm_80"},
        {"sm_80+", "like sm_80"},
        {"+PTX", "like sm_80"},
        {"sm_99999999999999999999", "like sm_80"},
        {"arch=compute_80", "in quotes"},
        {"arch=compute_80,code=sm_86", "the same number"},
        {" ; ", "no target"},
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text_list ids = {0};
        assert_contains(target_read(&ids, a, cases[i][0]), cases[i][1]);
    }
}

static void a_target_has_ordered_parts(UNUSED_STATE)
{
    static const char *const others[] = {"", "80", "sm_", "sm_8", "sm_80+", "sm_080", "sm_80 "};
    SCOPED_ARENA(a);
    target t = target_parse(a, "compute_90a+sm_100+sm_90a");
    assert_int_equal(t.count, 3);
    assert_int_equal(t.items[0].number, 90);
    assert_int_equal(t.items[0].suffix, 'a');
    assert_false(t.items[0].ptx);
    assert_string_equal(target_part_id(a, t.items[1]), "compute_90a");
    assert_string_equal(target_id(a, t), "sm_90a+compute_90a+sm_100");
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_int_equal(target_parse(a, others[i]).count, 0);
    }
}

static void targets_order_by_number(UNUSED_STATE)
{
    static const char *const ids[] = {"sm_75",  "sm_75+sm_86", "sm_90", "compute_90",
                                      "sm_90a", "sm_100",      "sm_120"};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        for (size_t j = 0; j < COUNT_OF(ids); j++) {
            assert_int_equal(target_compare(ids[i], ids[j]) < 0, i < j);
            assert_int_equal(target_compare(ids[i], ids[j]) == 0, i == j);
        }
    }
}

static void versions_are_normalised(UNUSED_STATE)
{
    static const char *const cases[][3] = {
        {"gcc", "gcc-12", "12"},
        {"gcc", "G++ 12.3", "12.3"},
        {"gcc", "12.2.0", "12.2.0"},
        {"gcc", "09", "9"},
        {"gcc", "Latest", "latest"},
        {"gcc", "clang-15", NULL},
        {"gcc", "12.", NULL},
        {"gcc", "", NULL},
        {"cuda", "v12.4", "12.4"},
        {"cuda", "12.4.1", "12.4"},
        {"cuda", "cu124", "12.4"},
        {"cuda", "cu92", "9.2"},
        {"cuda", "cuda13", "13"},
        {"cuda", "12.x", "12"},
        {"cuda", "124", NULL},
        {"cuda", "13.0", "13.0"},
        {"torch", "2.10", "2.10"},
        {"torch", "2.5.1", "2.5.1"},
        {"torch", "2.5+cu124", "2.5+cu124"},
        {"torch", "2.5+cpu", NULL},
        {"python", "cp311", "3.11"},
        {"python", "latest", NULL},
        {"std", "17", NULL},
    };
    SCOPED_ARENA(a);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *got = matrix_version(a, cases[i][0], cases[i][1]);
        if (!text_equal(got, cases[i][2])) {
            fail_msg("%s \"%s\" became %s", cases[i][0], cases[i][1], got ? got : "nothing");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(targets_are_normalised),     cmocka_unit_test(bad_targets_get_advice),
        cmocka_unit_test(a_target_has_ordered_parts), cmocka_unit_test(targets_order_by_number),
        cmocka_unit_test(versions_are_normalised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
