#include "plan/bisection.h"
#include "unit.h"

enum {
    LONGEST = 9
};

/* Searches a line that breaks at `guilty`, where the commits of two bit sets are undecidable and
 * stored. */
static bisection search(size_t *builds, arena *a, size_t count, size_t guilty, unsigned skipped,
                        unsigned known)
{
    bisection b = bisection_begin(a, count);
    for (size_t i = 0; i < count && i < LONGEST; i++) {
        b.states[i] = known >> i & 1 ? COMMIT_KNOWN : COMMIT_UNTRIED;
    }
    *builds = 0;
    for (size_t next; (next = bisection_next(&b));) {
        assert_in_range(next, b.good + 1, b.bad - 1);
        *builds += b.states[next] != COMMIT_KNOWN;
        bool undecidable = next < LONGEST && skipped >> next & 1;
        bisection_learn(&b, next,
                        undecidable     ? VERDICT_ERROR
                        : next < guilty ? VERDICT_PASS
                                        : VERDICT_FAIL);
    }
    return b;
}

static void only_undecidable_commits_stay_between_the_ends(UNUSED_STATE)
{
    for (size_t guilty = 1; guilty < LONGEST; guilty++) {
        for (unsigned skipped = 0; skipped < 1U << LONGEST; skipped++) {
            SCOPED_ARENA(a);
            size_t builds = 0;
            bisection b = search(&builds, a, LONGEST, guilty, skipped, skipped * 7);
            assert_true(b.good < guilty && guilty <= b.bad);
            for (size_t i = b.good + 1; i < b.bad; i++) {
                assert_true(skipped >> i & 1);
            }
        }
    }
}

static void a_long_line_takes_few_builds(UNUSED_STATE)
{
    for (size_t guilty = 1; guilty <= 1024; guilty += 31) {
        SCOPED_ARENA(a);
        size_t builds = 0;
        assert_int_equal(search(&builds, a, 1025, guilty, 0, 0).bad, guilty);
        assert_int_equal(builds, 10);
    }
}

static void stored_verdicts_come_first(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    size_t builds = 0;
    assert_int_equal(search(&builds, a, 1000, 3, 0, 1U << 2 | 1U << 3).bad, 3);
    assert_int_equal(builds, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_undecidable_commits_stay_between_the_ends),
        cmocka_unit_test(a_long_line_takes_few_builds),
        cmocka_unit_test(stored_verdicts_come_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
