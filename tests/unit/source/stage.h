/* Real repositories, made with the git program in a folder of the test's own. */
#ifndef CUSWEEP_TESTS_SOURCE_STAGE_H
#define CUSWEEP_TESTS_SOURCE_STAGE_H

#include "source/source.h"
#include "unit.h"

typedef struct {
    arena *a;
    const char *root;
} playground;

/* The test's state is a stage with the repository "origin": on main, the commit "one", tagged v1
 * with an annotation, and then "two". Each commit writes its name to the file "file". */
int stage_setup(void **state);
int stage_teardown(void **state);
#define STAGE_TEST(name) cmocka_unit_test_setup_teardown(name, stage_setup, stage_teardown)

/* Runs a shell script in the root, fails the test if it fails, and returns its trimmed output.
 * It may call `new FOLDER` for a repository with one commit, and `commit FOLDER NAME`. */
const char *shell(const playground *s, const char *script);

#define assert_prints(s, script, expected) assert_string_equal(shell((s), (script)), (expected))

/* A request's url is taken from the root, unless it is a URL. These fail the test unless it is
 * resolved, or refused with this status. The result has been through JSON, as it is for a build. */
source resolved(const playground *s, source_request request);
const char *refused(const playground *s, source_request request, status expected);

/* Into the folder "out". */
void check_out(const playground *s, const source *pinned);

#endif
