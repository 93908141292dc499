#include <sqlite3.h>

#include "base/digest.h"
#include "base/file.h"
#include "store/store.h"
#include "unit.h"

static void assert_refused_untouched(arena *a, const char *folder, const char *message)
{
    const char *path = path_join(a, folder, "results.db");
    const char *before = digest_file(a, path);
    error err;
    arena *connection = arena_new();
    assert_null(store_open(connection, folder, true, &err));
    arena_free(connection);
    assert_contains(err.text, message);
    assert_string_equal(digest_file(a, path), before);
}

static void a_file_that_is_no_database_is_left_alone(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *folder = unit_folder(a);
    unit_file(a, folder, "results.db", text_format(a, "%500s", "not a database"));
    assert_refused_untouched(a, folder, "left as it is");
}

static void another_programs_database_is_left_alone(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const char *folder = unit_folder(a);
    sqlite3 *db = NULL;
    sqlite3_open(path_join(a, folder, "results.db"), &db);
    sqlite3_exec(db, "CREATE TABLE theirs (x)", NULL, NULL, NULL);
    sqlite3_close(db);
    assert_refused_untouched(a, folder, "not a database of cusweep's");
}

static void a_new_database_opens_again_and_has_no_run(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    error err;
    const char *folder = unit_folder(a);
    assert_null(store_open(a, folder, false, &err));
    assert_non_null(store_open(a, folder, true, &err));
    store *s = store_open(a, folder, false, &err);
    assert_non_null(s);
    assert_null(store_read_run(a, s, 0, NULL, &err));
    assert_contains(err.text, "no run yet");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_that_is_no_database_is_left_alone),
        cmocka_unit_test(another_programs_database_is_left_alone),
        cmocka_unit_test(a_new_database_opens_again_and_has_no_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
