#include "job/complaint.h"
#include "unit.h"

static void a_module_that_stumbles_names_its_package(void **state)
{
    (void)state;
    SCOPED_ARENA(a);
    assert_string_equal(
        complaint_subject(a, "CMake Error at cmake/FindEigen3.cmake:9 (file): failed to open"),
        "Eigen3");
    assert_null(complaint_subject(a, "CMake Error at cmake/FindOurTiles.cmake:9 (file): failed"));
    assert_null(complaint_subject(a, "CMake Error at cmake/FindCUDA.cmake:9 (list): no index"));
}

static void what_was_sought_counts_just_before_the_error(void **state)
{
    (void)state;
    SCOPED_ARENA(a);
    assert_string_equal(complaint_last_sought(a, "checking for mpicc... no\nchecking -O2... no\n"
                                                 "configure: error: -O2 is refused\n"),
                        "mpicc");
    assert_string_equal(
        complaint_last_sought(a, "-- Could NOT find HDF5 (missing: X)\nCMake Error at a:1 (b):\n"),
        "HDF5");
    assert_null(complaint_last_sought(a, "checking for mpicc... no\na\nb\nc\nd\nconfigure: error"));
    assert_null(complaint_last_sought(a, "checking for mpicc... mpicc\nconfigure: error: no\n"));
    assert_null(complaint_last_sought(a, "-- Could NOT find Doxygen\nCMake Error at a:1 (b):\n"));
    assert_null(complaint_last_sought(a, "checking for mpicc... no\nmake: *** [all] Error 1\n"));
    assert_null(complaint_last_sought(a, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_module_that_stumbles_names_its_package),
        cmocka_unit_test(what_was_sought_counts_just_before_the_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
